import numpy as np
import pytest

from jointlab import fit_load_cell_file
from jointlab.data.errors import InputError
from jointlab.fit.load_cell import fit_load_cell
from jointlab.models.motor import Motor

COMMANDS = np.linspace(-1, 1, 81)
MOTORS = [Motor(0.25, 0.05, 0.01, 0.8), Motor(0.15, 0.05, 0.01, 0.6)]
READINGS = np.column_stack([motor.delivered(COMMANDS) for motor in MOTORS])


def values(fit):
    return [fit.breakaway.value, fit.kinetic.value, fit.efficiency.value]


def test_each_motor_gets_its_own_values_whatever_the_cells_zero():
    first, second = fit_load_cell(COMMANDS, READINGS + [0.1, -0.3], width=0.01)
    assert values(first) == pytest.approx([0.25, 0.05, 0.8])
    assert values(second) == pytest.approx([0.15, 0.05, 0.6])
    assert first.motor.delivered(COMMANDS) == pytest.approx(READINGS[:, 0], abs=1e-8)


def test_a_curved_transmission_is_pointed_out_and_fitted_by_a_polynomial():
    readings = Motor(0.25, 0.05, 0.01, (0.8, 0.0, -0.2)).delivered(COMMANDS)
    assert "Raise the degree" in fit_load_cell(COMMANDS, readings, width=0.01)[0].warnings[0]
    (fit,) = fit_load_cell(COMMANDS, readings, degree=3, width=0.01)
    assert fit.motor.efficiency == pytest.approx((0.8, 0.0, -0.2), abs=1e-6)
    assert not fit.warnings


def test_intervals_cover_a_sharp_breakaway_that_falls_between_commands():
    random, covered = np.random.default_rng(0), []
    for breakaway in random.uniform(0.15, 0.4, 60):
        readings = Motor(breakaway, 0.05, 1e-5, 0.8).delivered(COMMANDS)
        (fit,) = fit_load_cell(COMMANDS, readings + 0.005 * random.standard_normal(81))
        assert fit.breakaway.high - fit.breakaway.low < 0.06
        pairs = (fit.breakaway, breakaway), (fit.kinetic, 0.05), (fit.efficiency, 0.8)
        covered.append([found.low <= planted <= found.high for found, planted in pairs])
    assert np.mean(covered, axis=0).min() >= 0.87  # 2.8 standard errors below 95 % in 60 runs


@pytest.mark.parametrize("noise", [0.0, 0.005])
@pytest.mark.parametrize(
    "keep",
    [
        np.abs(COMMANDS) > 0.39,
        (np.abs(COMMANDS) > 0.39) | (COMMANDS == 0),
        np.abs(COMMANDS) < 0.21,
        COMMANDS >= 0,
        COMMANDS > -0.2,
        (np.abs(COMMANDS) < 0.11) | (np.abs(COMMANDS) > 0.59),
        np.arange(81) % 20 == 0,
    ],
    ids=["outside", "outside and zero", "inside", "one way", "half a side", "hole", "few"],
)
def test_points_that_miss_the_dead_band_say_what_to_record(keep, noise):
    readings = READINGS[:, 0] + noise * np.random.default_rng(1).standard_normal(81)
    with pytest.raises(InputError, match="Motor 1: The breakaway cannot be seen.*Record steady"):
        fit_load_cell(COMMANDS[keep], readings[keep])


def test_bad_points_and_settings_are_refused():
    for readings, options, message in [
        (READINGS * [1, -1], {}, "Motor 2: .*change the sign"),
        (READINGS[1:], {}, "shapes"),
        (READINGS * np.nan, {}, "missing"),
        (READINGS, {"width": -0.01}, "width"),
        (READINGS, {"degree": 0}, "degree"),
    ]:
        with pytest.raises(InputError, match=message):
            fit_load_cell(COMMANDS, readings, **options)


def test_a_file_with_two_motors_and_an_empty_cell(tmp_path):
    path = tmp_path / "cell.csv"
    rows = [f"{u},{1e3 * a},{1e3 * b}\n" for u, (a, b) in zip(COMMANDS, READINGS, strict=True)]
    rows[3] = f"{COMMANDS[3]},,0\n"
    path.write_text("commanded,delivered 1 (mNm),delivered 2 (mNm)\n" + "".join(rows))
    first, second = fit_load_cell_file(path, width=0.01)
    assert values(first) + values(second) == pytest.approx([0.25, 0.05, 0.8, 0.15, 0.05, 0.6])
    assert "1 of 81" in first.warnings[-1]
    assert len(fit_load_cell_file(path, commanded=1, delivered=[3])) == 1


def test_a_table_without_torques_is_refused():
    with pytest.raises(InputError, match="No column is called delivered"):
        fit_load_cell_file({"commanded": COMMANDS, "y": READINGS[:, 0]})
    with pytest.raises(InputError, match="Convert it to a torque"):
        fit_load_cell_file({"commanded": COMMANDS, "measured (N)": READINGS[:, 0]})
