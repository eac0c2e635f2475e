import json

import numpy as np
import pytest

from jointlab.data.errors import InputError
from jointlab.readers import read_log

TIME = np.arange(50) * 0.01
WAVE = np.sin(9 * TIME)
LOG = {"time": TIME, "position": WAVE, "command": 2 * WAVE}


def test_gains_come_from_columns_before_flags():
    log = read_log(LOG | {"kp": 3 + TIME}, kp=1, kd=2)
    np.testing.assert_array_equal(log.kp, 3 + TIME)
    assert (log.kd, log.torque) == (2, None)
    assert log.notes == ("The log has its own kp, so `kp` was not used.",)


def test_other_headings_are_mapped_and_share_the_unit_of_the_position():
    table = {"t_ms": 1e3 * TIME, "enc (deg)": 10 * WAVE, "want": 20 * WAVE, "vel (rpm)": 60 * WAVE}
    log = read_log(table, columns={"position": "enc", "command": 3})
    np.testing.assert_allclose(log.time, TIME)
    np.testing.assert_allclose(log.command, np.radians(20 * WAVE))
    np.testing.assert_allclose(log.velocity, 2 * np.pi * WAVE)


def test_a_linear_axis_is_read_in_metres_and_newtons():
    log = read_log({"time": TIME, "position (mm)": WAVE, "force (kN)": WAVE})
    np.testing.assert_allclose([log.position, log.torque], [WAVE / 1000, WAVE * 1000])


def test_an_empty_command_holds_the_one_before():
    command = np.where(np.arange(50) % 10, np.nan, TIME)
    log = read_log(LOG | {"command": command})
    np.testing.assert_array_equal(log.command, np.repeat(TIME[::10], 10))


@pytest.mark.parametrize(("kp", "uses_command"), [(5, True), (None, False)])
def test_with_both_drives_the_gains_decide(kp, uses_command):
    log = read_log(LOG | {"torque": WAVE}, kp=kp)
    assert (log.command is not None, log.torque is None) == (uses_command, uses_command)
    assert "drives the model" in log.notes[0]


@pytest.mark.parametrize("missing", ["position", "command"])
def test_a_missing_column_names_its_option(missing):
    with pytest.raises(InputError, match=rf"`columns\['{missing}'\]`"):
        read_log({name: values for name, values in LOG.items() if name != missing})


@pytest.mark.parametrize("arm", ["arm_mass", "arm-mass"])
def test_a_bam_log(arm, tmp_path):
    entries = [
        {"position": q, "speed": 0, "timestamp": 3 + t**2, "goal_position": 1, "torque_enable": on}
        for t, q, on in zip(TIME, WAVE, (TIME < 0.2).tolist(), strict=True)
    ]
    header = {"mass": 2, arm: 0.6, "length": 0.5, "kp": 32, "motor": "mx64", "dt": 0.005}
    (tmp_path / "log.json").write_text(json.dumps(header | {"entries": entries}))
    log = read_log(tmp_path / "log.json")
    assert (log.kp, log.inertia) == (32, pytest.approx(0.55))
    assert log.gravity_torque == pytest.approx(1.15 * 9.81)
    np.testing.assert_allclose(log.time, TIME**2, atol=1e-12)
    np.testing.assert_array_equal(log.enabled, TIME < 0.2)


def test_of_two_rows_with_one_time_the_later_is_kept():
    log = read_log(LOG | {"time": np.where(np.arange(50) == 8, TIME[7], TIME)})
    np.testing.assert_array_equal(log.position, np.delete(WAVE, 7))
    assert "1 of 50" in log.notes[0]


def test_header_numbers_may_be_text(tmp_path):
    samples = {name: values.tolist() for name, values in LOG.items()}
    (tmp_path / "log.json").write_text(json.dumps(samples | {"kp": "8", "mass": "2", "length": 1}))
    log = read_log(tmp_path / "log.json")
    assert (log.kp, log.inertia) == (8, 2)
