"""What cannot be read for sure is refused with the remedy, and what is guessed is stated."""

import numpy as np
import pytest

from jointlab.data.errors import InputError
from jointlab.readers import files, read_recording

TIME = np.arange(300) * 0.02
SWING = np.exp(-0.1 * TIME) * np.cos(5 * TIME)


def table(header="time,angle", pattern="{t:.2f},{a:.4f}", size=0.5, clock=1):
    samples = zip(TIME * clock, size * SWING, strict=True)
    return "\n".join([header, *(pattern.format(t=t, a=a) for t, a in samples)]) + "\n"


def read(text, tmp_path, **options):
    (tmp_path / "swing.csv").write_text(text)
    return read_recording(tmp_path / "swing.csv", **options)


REFUSALS = {
    "empty": ("", {}, "is empty"),
    "header alone": ("time,angle\n", {}, "no rows of numbers"),
    "one row": ("time,angle\n0,0.5\n", {}, "too short"),
    "words": (table(pattern="{t:.2f},left"), {}, "not numbers, such as 'left'"),
    "unknown column": (table(), {"angle": "theta"}, "Choose from: 1 'time', 2 'angle'"),
    "column zero": (table(), {"angle": 0}, "no column '0'"),
    "same column": (table(), {"time": 1, "angle": 1}, "two columns"),
    "two angles": (table("t,angle1,angle2", "{t},{a},{a}"), {}, "Choose one with `angle`"),
    "no time": (table("angle", "{a}"), {}, "`sample_rate`"),
    "row numbers": (table("n,angle", "{t:.0f},{a}", clock=50), {}, "`sample_rate` if it counts"),
    "counts": (table(pattern="{t:.2f},{a:.0f}", size=300), {}, "`counts_per_turn`"),
    "volts": (table("time,angle (V)"), {}, "`counts_per_turn`"),
    "accountant": (table().replace(",-", ",-/"), {}, "not numbers"),
    "sideways": (table("t,x (m)"), {}, "distance from the pivot"),
    "three axes": (table("t,x,y,z", "{t},{a},{a},{a}"), {}, "a gyro's or a bob's"),
    "no arc": (table("t,x,y", "{t},{a},{a}"), {}, "from the pivot"),
    "commas twice": (table().replace(".", ","), {}, "both decimals and columns"),
    "thousands points": (
        table("ms;rad", "{t:,.0f};{a}", clock=1000).replace(",", "."),
        {},
        "thousands",
    ),
    "damaged json": ('{"entries": [{"position": 1', {}, "JSON is damaged"),
    "binary": ("\x01\x02\x03" * 50, {}, "not a text file"),
    "swapped": (table(), {"time": 2, "angle": 1}, "goes up and down"),
    "driven": (table("t,position,torque_enable", "{t},{a},true"), {}, "jointlab identify"),
    "bad rate": (table(), {"sample_rate": -5}, "positive"),
    "bad counts": (table(), {"counts_per_turn": 0}, "positive"),
    "two signals": (table(), {"angle": 2, "rate": 2}, "Give one"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal_names_the_file_and_the_remedy(case, tmp_path):
    text, options, remedy = REFUSALS[case]
    with pytest.raises(InputError, match=remedy) as refusal:
        read(text, tmp_path, **options)
    assert str(refusal.value).count("swing.csv") == 1


def test_a_huge_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(files.SIZE_LIMIT * 50)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_recording(tmp_path / "huge.csv")


@pytest.mark.parametrize(("name", "cause"), [("gone.csv", "no such file"), (".", "folder")])
def test_a_path_that_is_no_file(name, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_recording(tmp_path / name)


def test_guesses_are_stated_and_stated_units_are_not_guessed(tmp_path):
    notes = " ".join(read(table(size=40, clock=1000), tmp_path).notes)
    assert "in ms" in notes and "in degrees" in notes
    small = read(table("time (s),angle (deg)", size=2), tmp_path)
    assert small.notes == ()
    assert small.angle[0] == pytest.approx(np.radians(2))


@pytest.mark.parametrize(
    "broken", ["1.00,", "1.00,n/a", "1.00,#DIV/0!", "1.00,0.3#x", "1.00,inf", "1.00,9.9e37"]
)
def test_a_broken_cell_costs_its_row_and_is_noted(broken, tmp_path):
    lines = table().splitlines()
    lines[51] = broken
    recording = read("\n".join(lines), tmp_path)
    np.testing.assert_allclose(recording.time, np.delete(TIME, 50))
    assert "1 of 300" in recording.notes[-1]


def test_two_lines_run_together_are_left_out(tmp_path):
    recording = read(table().replace("\n1.00,", "1.00,"), tmp_path)
    np.testing.assert_allclose(recording.time, np.delete(TIME, [49, 50]))


def test_an_empty_cell_keeps_its_place_in_time(tmp_path):
    lines = table("angle", "{a}").splitlines()
    lines[51] = "nan"
    recording = read("\n".join(lines), tmp_path, sample_rate=50)
    np.testing.assert_allclose(recording.time, np.delete(TIME, 50))
