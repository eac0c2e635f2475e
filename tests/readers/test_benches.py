"""Files as video trackers, phones, lab software and microcontrollers save them."""

import numpy as np
import pandas as pd
import pytest

from jointlab.data.errors import InputError
from jointlab.readers import read_log, read_recording

TIME = np.arange(900) / 30
SHAPE = np.exp(-0.08 * TIME) * np.cos(5 * TIME)


def noise(size, seed=0):
    return np.random.default_rng(seed).normal(0, size, len(TIME))


def tracked(degrees, pivot, strays=False):
    """The reading of a bob 700 pixels below the pivot, and its scale against the truth."""
    angle = np.radians(degrees) * SHAPE
    x = pivot[0] + 700 * np.sin(angle) + noise(0.5)
    y = pivot[1] + 700 * np.cos(angle) + noise(0.5, seed=1)
    good = np.arange(len(TIME)) % 60 != 7
    if strays:
        x[~good], y[~good] = 30, 200
    recording = read_recording({"t": TIME, "x": x, "y": y})
    return recording, abs(np.polyfit(angle[good], recording.angle[good], 1)[0])


@pytest.mark.parametrize("strays", [False, True])
@pytest.mark.parametrize(
    ("degrees", "pivot"), [(3, (0, 0)), (10, (640, -100)), (10, (0, -700)), (40, (10, 50))]
)
def test_the_angle_keeps_its_scale_wherever_the_origin_is(degrees, pivot, strays):
    recording, scale = tracked(degrees, pivot, strays)
    assert scale == pytest.approx(1, abs=0.03)
    assert recording.warnings == ()


def test_a_short_arc_far_from_the_origin_is_doubted():
    assert "too short to place the pivot" in tracked(3, (640, -100))[0].warnings[0]


@pytest.mark.parametrize("heading", ["x", "pot", "Acceleration x (m/s^2)"])
def test_a_column_that_is_no_angle_by_name_is_doubted_until_it_has_a_scale(heading):
    table = {"t": TIME, heading: 0.3 * SHAPE}
    assert "`counts_per_turn`" in read_recording(table).warnings[0]
    assert read_recording(table, counts_per_turn=3).warnings == ()


@pytest.mark.parametrize("heading", ["Gyroscope {} (rad/s)", "g{}", "gyro_{}"])
@pytest.mark.parametrize("axis", [(0, 1, 0), (0.36, -0.48, 0.8)])
def test_a_gyro_gives_the_rate_about_the_pivot_however_it_is_mounted(heading, axis):
    rates = {heading.format(name): share * SHAPE for name, share in zip("xyz", axis, strict=True)}
    table = {"Time (s)": TIME, **rates, "Absolute (rad/s)": np.abs(SHAPE)}
    np.testing.assert_allclose(read_recording(table).rate, SHAPE, atol=1e-9)


def test_a_systems_output_is_not_doubted():
    assert read_recording({"t": TIME, "Y_id.1": SHAPE}).warnings == ()


def test_runs_side_by_side_each_have_their_own_clock():
    table = {"Time (s) Run #1": TIME, "Angle (rad) Run #1": SHAPE}
    table |= {"Time (s) Run #2": 2 * TIME, "Angle (rad) Run #2": SHAPE}
    np.testing.assert_allclose(read_recording(table, angle=2).time, TIME)
    np.testing.assert_allclose(read_recording(table, angle=4).time, 2 * TIME)


def test_one_angle_in_two_units_needs_no_choice():
    table = {"t": TIME, "angle_rad": SHAPE.round(2), "angle_deg": np.degrees(SHAPE).round(2)}
    np.testing.assert_allclose(read_recording(table).angle, SHAPE, atol=1e-4)


@pytest.mark.parametrize("bits", [16, 32])
def test_an_unsigned_counter_may_pass_below_zero(bits):
    counts = np.round(300 * SHAPE)
    recording = read_recording({"t": TIME, "n": counts % 2**bits}, counts_per_turn=2400)
    np.testing.assert_allclose(recording.angle, counts * 2 * np.pi / 2400)


def test_a_driven_joint_is_unwrapped_onto_its_command():
    log = read_log({"time": TIME, "position": -SHAPE % (2 * np.pi), "command": -SHAPE}, kp=1)
    np.testing.assert_allclose(log.position, -SHAPE, atol=1e-9)


def test_only_lone_stray_positions_are_replaced():
    true = 0.1 * SHAPE + 0.5 * (TIME > 20)
    position = np.where(np.arange(len(TIME)) == 300, 3, true)
    log = read_log({"time": TIME, "position": position, "torque": SHAPE})
    np.testing.assert_allclose(log.position, true, atol=1e-3)
    assert "Stray positions" in log.notes[-1]


def test_a_stated_unit_vouches_for_many_turns():
    assert read_log({"time": TIME, "position (rad)": TIME, "torque": SHAPE}).unit_is_known
    assert not read_log({"time": TIME, "position": TIME, "torque": SHAPE}).unit_is_known


@pytest.mark.parametrize(
    "table",
    [
        np.c_[TIME, SHAPE],
        np.array([TIME, SHAPE]),
        pd.Series(SHAPE, TIME),
        {"time": TIME[:, None], "angle": SHAPE[:, None]},
    ],
    ids=["columns", "rows", "series", "column vectors"],
)
def test_arrays_in_any_usual_shape(table):
    recording = read_recording(table)
    np.testing.assert_allclose([recording.time, recording.angle], [TIME, SHAPE])


@pytest.mark.parametrize(
    "row",
    [
        "<{t:.5f},{a:.5f}>",
        '"{t:.5f},{a:.5f}"',
        "{t:.5f}, {a:.5f};",
        "{t:.5f} {a:.5f};",
        "Time: {t:.5f}\nAngle: {a:.5f}",
        "{t:.5f},{a:.5f}{message}",
        "{t:.5f} {a:.5f}{message}",
    ],
)
def test_rows_as_a_program_prints_them(row, tmp_path):
    lines = [
        row.format(t=t, a=a, message="\nPeak at 12.5 deg" * (index % 19 == 18))
        for index, (t, a) in enumerate(zip(TIME, SHAPE, strict=True))
    ]
    (tmp_path / "serial.txt").write_text("\n".join(lines))
    recording = read_recording(tmp_path / "serial.txt")
    np.testing.assert_allclose([recording.time, recording.angle], [TIME, SHAPE], atol=1e-5)


def test_numpy_files(tmp_path):
    np.save(tmp_path / "matrix.npy", np.c_[TIME, SHAPE])
    np.savez(tmp_path / "named.npz", theta=SHAPE, t=TIME)
    for file in tmp_path.iterdir():
        recording = read_recording(file)
        np.testing.assert_allclose([recording.time, recording.angle], [TIME, SHAPE])


def test_intervals_are_added_up_and_never_taken_for_times():
    intervals = 10 + noise(0.1)
    recording = read_recording({"dt (ms)": intervals, "angle": SHAPE})
    np.testing.assert_allclose(np.diff(recording.time), intervals[1:] / 1000)
    with pytest.raises(InputError, match="goes up and down"):
        read_recording({"loop (ms)": intervals, "angle": SHAPE})


def test_frames_that_were_skipped_or_lost_keep_their_place():
    frame = np.delete(np.arange(len(TIME)), np.s_[100:107])
    x, y = 320 + 300 * np.sin(SHAPE[frame]), 20 + 300 * np.cos(SHAPE[frame])
    found = frame % 50 > 4
    table = {"frame": frame, "bob_x": x * found, "bob_y": y * found}
    recording = read_recording(table, sample_rate=30)
    np.testing.assert_allclose(recording.time, TIME[frame[found]] - TIME[5])
    assert np.ptp(recording.angle + SHAPE[frame[found]]) < 1e-6
