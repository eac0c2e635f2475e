import re

import mujoco
import numpy as np
import pandas as pd
import pytest

from jointlab.api import identify
from jointlab.course.actuator import Servo
from jointlab.course.bench.servo import drive, log_with_sensors
from jointlab.data.errors import InputError
from jointlab.data.trajectory import Trajectory

SERVO = Servo(kp=10, kd=0.5, damping=0.05, friction=0.2, envelope=None)
KNOWN = ["--kp", SERVO.kp, "--kd", SERVO.kd, "--inertia", SERVO.inertia]
QUICK = [*KNOWN, "--model", "coulomb"]


@pytest.fixture(scope="module")
def frames():
    time = np.arange(250) / 50
    sweeps = [Trajectory("sweep", time, 0.8 * np.sin(pace * time**2)) for pace in (0.3, 1.2, 0.7)]
    return [
        pd.DataFrame({"time": log.time, "position": log.position, "command": log.command})
        for log in log_with_sensors(drive(SERVO, sweeps))
    ]


@pytest.fixture
def save(tmp_path):
    def save(frame, name="log.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


@pytest.fixture
def files(frames, save):
    return [save(frame, f"log{number}.csv") for number, frame in enumerate(frames)]


def test_json_has_the_planted_values_and_both_scores(jointlab, files):
    outcome = jointlab("identify", *files, *QUICK, "--validate", files[2], "--json")
    (record,) = outcome.records
    assert (outcome.status, record["model"]) == (0, "coulomb")
    assert record["files"] == [str(file) for file in files[:2]]
    assert outcome.values["friction"] == pytest.approx(SERVO.friction, rel=0.02)
    assert outcome.values["damping"] == pytest.approx(SERVO.damping, rel=0.05)
    for score in (record["fit"], record["validation"]):
        assert 0 < score["mae"] < score["rmse"] < 1e-3
    assert "%" in outcome.err


def test_the_seed_fixes_the_result_and_validation_never_changes_it(jointlab, files):
    flags = [*QUICK, "--fit", "delay,offset", "--seed", 3, "--json"]
    alone = jointlab("identify", files[0], *flags)
    assert {"delay", "offset"} <= set(alone.values)
    assert jointlab("identify", files[0], *flags, "--validate", files[1]).values == alone.values


def test_a_log_that_is_given_twice_counts_once(files):
    options = {"kp": SERVO.kp, "kd": SERVO.kd, "inertia": SERVO.inertia, "model": "coulomb"}
    again = files[0].parent / ".." / files[0].parent.name / files[0].name
    once, twice = (identify(some, **options) for some in (files[:2], [*files[:2], again]))
    assert len(twice.traces) == len(twice.sources) == 2
    assert twice.parameters == once.parameters


def test_mapped_columns_in_other_units_match_dataframes(jointlab, frames, save):
    frame = frames[1]
    other = pd.DataFrame(
        {"want": np.degrees(frame.command), "got": np.degrees(frame.position), "P": SERVO.kp}
    )
    flags = ["--command", 1, "--position", "got", "--kp-column", "P", "--angle-unit", "deg"]
    outcome = jointlab("identify", save(other), *flags, "--sample-rate", 50, *QUICK[2:], "--json")
    direct = identify(frame, kp=SERVO.kp, kd=SERVO.kd, inertia=SERVO.inertia, model="coulomb")
    values = {name: estimate.value for name, estimate in direct.parameters.items()}
    assert outcome.values == pytest.approx(values, rel=1e-3)


def test_auto_reports_its_ladder_and_exports_a_model(jointlab, files, tmp_path):
    report = tmp_path / "report.html"
    outcome = jointlab("identify", *files, *KNOWN, "--report", report, "--export", "mjcf")
    model = mujoco.MjModel.from_xml_string(outcome.out)
    assert model.dof_frictionloss[0] == pytest.approx(SERVO.friction, rel=0.02)
    assert "held out" in outcome.err
    page = report.read_text(encoding="utf-8")
    assert "coulomb (chosen)" in page and 'alt="The ladder of models"' in page
    assert not re.search(r'(src|href)="(?!data:)', page)


FAULTS = {
    "--position": lambda frame: frame.drop(columns="position"),
    "--command": lambda frame: frame.drop(columns="command"),
    "backwards": lambda frame: frame[::-1],
    "no motion": lambda frame: frame.assign(position=0.1),
    "degrees": lambda frame: frame * [1, 57.3, 57.3],
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_log_gets_a_message_and_no_number(cause, jointlab, frames, save):
    file = save(FAULTS[cause](frames[0]))
    outcome = jointlab("identify", file, *QUICK)
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith(f"jointlab: {file}: ") and cause in outcome.err


def test_missing_gains_are_asked_for(jointlab, files):
    outcome = jointlab("identify", files[0])
    assert outcome.status == 2 and "--kp" in outcome.err


def test_a_table_in_memory_is_named_by_its_place(frames):
    with pytest.raises(InputError, match="^log 2: No column is called position"):
        identify([frames[0], frames[1].drop(columns="position")], kp=1, kd=0)
