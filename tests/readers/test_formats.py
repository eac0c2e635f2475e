"""One swing, saved in many ways, reads the same."""

import datetime
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from jointlab.data.errors import InputError
from jointlab.readers import read_recording

TIME = np.arange(120) * 0.02
DEGREES = np.round(30 * np.exp(-0.1 * TIME) * np.cos(5 * TIME), 3)
SAMPLES = list(zip(TIME, DEGREES, strict=True))
NOON = datetime.datetime(2024, 3, 5, 12)


def rows(pattern, scale=1.0, offset=0):
    return "".join(pattern.format(t=offset + t * scale, a=a) + "\n" for t, a in SAMPLES)


def clock(pattern, start=NOON):
    stamps = (start + datetime.timedelta(seconds=t) for t in TIME)
    return "".join(f"{s:{pattern}},{a}\n" for s, a in zip(stamps, DEGREES, strict=True))


def assert_is_the_swing(recording):
    np.testing.assert_allclose(recording.time, TIME, atol=1e-6)
    np.testing.assert_allclose(np.degrees(recording.angle), DEGREES, atol=1e-9)


PLAIN = rows("{t:.2f},{a}")
TEXTS = {
    "no header": PLAIN,
    "angle first, no header": rows("{a},{t:.2f}"),
    "numpy header": "# time angle\n" + rows("{t:.18e} {a:.18e}"),
    "rostopic": "%time,field.position\n" + rows("{t:.0f},{a}", 1e9, 1_700_000_000e9),
    "epoch ms": "timestamp,theta\n" + rows("{t:.0f},{a}", 1e3, 1_700_000_000e3),
    "millis": "millis,angleDeg\n" + rows("{t:.0f},{a}", 1e3, 5123),
    "bare ms": rows("{t:.0f},{a}", 1e3),
    "bare us": rows("{t:.0f},{a}", 1e6),
    "full counter": "t_ms,a\n"
    + "".join(f"{round(65e3 + t * 1e3) % 65536},{a}\n" for t, a in SAMPLES),
    "slash units": "t/s\tθ/°\n" + rows("{t:.2f}\t{a}"),
    "row of units": "Time,Angle\nms,deg\n" + rows("{t:.1f},{a}", 1e3),
    "units for a header": "ms,deg\n" + rows("{t:.1f},{a}", 1e3),
    "units in cells": "time,angle\n" + rows("{t:.0f} ms,{a}°", 1e3),
    "aligned": "  Time (s)    Angle (deg)\n  --------    -----------\n" + rows("{t:10.2f}{a:15}"),
    "spaced names": "Elapsed time    Shaft angle\n" + rows("{t:10.2f}{a:15}"),
    "comma header over spaces": "angle, time\n" + rows("{a} {t:.2f}"),
    "markdown": "| time | angle |\n|---|---|\n" + rows("| {t:.2f} | {a} |"),
    "quoted decimal commas": rows('"{t:.2f}","{a}"').replace(".", ","),
    "spaces and decimal commas": rows("{t:.2f} {a}").replace(".", ","),
    "settings above": "Logger 2\nGain,3\nrate,duration\n50,2.4\n\nangle,time\n"
    + rows("{a},{t:.2f}"),
    "footer": "time,angle\n" + PLAIN + "Done\n",
    "comments between": "time,angle\n" + PLAIN.replace("\n0.50", "\n# released\n0.50"),
    "boot noise": "\ufffd\ufffdets Jun 8\nReady\ntime,angle\n" + PLAIN,
    "row numbers": ",time,angle\n" + "".join(f"{n},{r}\n" for n, r in enumerate(PLAIN.split())),
    "serial plotter": rows("time:{t:.2f},angle:{a}"),
    "labels with units": rows("t = {t:.0f} ms  angle = {a} deg", 1e3),
    "serial monitor": "10:00:00.001 -> time,angle\n" + rows("10:00:01.250 -> {t:.2f},{a}"),
    "monitor and labels": rows("10:00:0{t:.3f} -> Angle: {a}"),
    "iso": "when,angle\n" + clock("%Y-%m-%dT%H:%M:%S.%f+01:00"),
    "day first": "Date,angle\n" + clock("%d/%m/%Y %H:%M:%S.%f"),
    "over midnight": clock("%H:%M:%S.%f", NOON.replace(hour=23, minute=59, second=59)),
    "twelve hours": clock("%I:%M:%S.%f %p", NOON.replace(minute=59, second=59)),
    "minutes": "time,angle\n" + clock("%M:%S.%f", NOON.replace(minute=59, second=59)),
    "newest first": "time,angle\n" + "\n".join(reversed(PLAIN.split())),
    "stated rate": "Sample rate: 50 Hz\nangle\n" + rows("{a}"),
    "rate under its name": "start, sample_rate, duration\n90, 50, 5 \n" + rows("{a}"),
    "one column, decimal commas": "fs = 50\n" + rows("{a:.3f}").replace(".", ","),
    "tracker": "mass A\nt\tθ\t\n" + rows("{t:.6E}\t{a:.6E}\t").replace(".", ","),
    "logger pro": '"Latest: Time (s)","Latest: Velocity (°/s)","Latest: Angle (°)"\n'
    + rows("{t:.2f},,{a}"),
    "capstone": "Date and Time,Time (s) Run #1,Angle (°) Run #1\n"
    + rows("03/05/2024 10:00:00 AM,{t:.3f},{a}"),
    "labview": "LabVIEW Measurement\t\nWriter_Version\t2\nTime\t10:00:00.5\n***End_of_Header***\t\n"
    "\nChannels\t1\t\nDelta_X\t0.02\t\n***End_of_Header***\t\t\nX_Value\tUntitled\tComment\n"
    + rows("{t:.6f}\t{a}"),
    "settings beside": "Record Length,120,," + rows(",,,{t:.2f},{a},")[3:],
    "tuples": rows("({t:.2f}, {a})"),
    "bytes": rows("b'{t:.2f},{a}\\r\\n'"),
    "signals in rows": "time,"
    + rows("{t:.2f}").replace("\n", ",")
    + "\nangle,"
    + rows("{a}").replace("\n", ","),
    "json columns": json.dumps({"t": TIME.tolist(), "angle": DEGREES.tolist()}),
    "json rows": json.dumps([[t, a] for t, a in SAMPLES]),
    "json lines": rows('{{"time": {t}, "angle": {a}}}'),
}


@pytest.mark.parametrize("style", TEXTS)
def test_text_needs_no_flags(style, tmp_path):
    (tmp_path / "swing.txt").write_text(TEXTS[style], encoding="utf-8")
    assert_is_the_swing(read_recording(tmp_path / "swing.txt"))


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    separator=st.sampled_from([",", ", ", ";", "\t", " ", "   ", "|"]),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"]),
    above=st.lists(st.sampled_from(["Run 3, rig B", "# note", "", "=======", "Mass: 0.2 kg"])),
    time_unit=st.sampled_from([("Time (s)", 1), ("t_ms", 1e3), ("time[µs]", 1e6), (None, 1)]),
    order=st.permutations([0, 1, 2]),
    quoted=st.booleans(),
)
def test_any_way_of_saving_reads_the_same(
    tmp_path_factory, separator, decimal, encoding, newline, above, time_unit, order, quoted
):
    heading, scale = time_unit
    quoted = quoted or decimal in separator
    table = [[f"{t * scale:.2f}", f"{a:.3f}", "ok"] for t, a in SAMPLES]
    table = [[cell.replace(".", decimal) for cell in row] for row in table]
    if heading:
        table.insert(0, [heading, "Angle (°)", "état"])
    lines = [separator.join(f'"{r[i]}"' if quoted else r[i] for i in order) for r in table]
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(newline.join(above + lines).encode(encoding))
    assert_is_the_swing(read_recording(path))


GREEK = ("t (s),θ (°)\n" + PLAIN).encode()
DAMAGED = {
    "utf-32": GREEK.decode().encode("utf-32"),
    "utf-16 with no mark": GREEK.decode().encode("utf-16-be"),
    "utf-16, cut short": (GREEK.decode() + " ").encode("utf-16")[:-1],
    "padded by an SD card": GREEK + bytes(512),
    "colour codes": ("t,angle (°)\n" + PLAIN).replace("\n", "\x1b[0m\n").encode("cp1252"),
    "noise at boot": b"\x8f\xfe\x03\x81l\x9c\x1c\xe2\nt,angle (deg)\n" + PLAIN.encode(),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_bytes_as_loggers_leave_them(damage, tmp_path):
    (tmp_path / "swing.txt").write_bytes(DAMAGED[damage])
    recording = read_recording(tmp_path / "swing.txt")
    assert_is_the_swing(recording)
    assert not any(note.code == "angle-unit-guessed" for note in recording.notes)


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.binary() | st.text('0123456789.,;:-e \t\n"#tx[]{}=').map(str.encode))
def test_any_bytes_are_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "junk.csv"
    path.write_bytes(content)
    try:
        recording = read_recording(path)
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert np.isfinite(recording.time).all() and np.isfinite(recording.angle).all()


@pytest.mark.parametrize(
    "stamp", [float, str, lambda t: NOON + datetime.timedelta(seconds=t)], ids=["s", "text", "date"]
)
def test_a_workbook_is_read_from_its_longest_sheet(stamp, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes from run 3"])
    sheet = book.create_sheet("Data")
    for row in [["A title"], [], [None, "Time", "Angle [deg]"]]:
        sheet.append(row)
    for t, a in SAMPLES:
        sheet.append([None, stamp(t), a])
    book.save(tmp_path / "swing.xlsx")
    recording = read_recording(tmp_path / "swing.xlsx")
    assert_is_the_swing(recording)
    assert "'Data'" in recording.notes[0]


@pytest.mark.parametrize(
    ("variables", "choices"),
    [
        ({"t": TIME, "theta": DEGREES[:, None]}, {}),
        ({"fs": 50, "theta": DEGREES}, {}),
        ({"data": np.vstack([TIME, DEGREES, TIME])}, {"time": "data.1", "angle": 2}),
        ({"run": {"time": TIME, "signals": {"values": DEGREES}}}, {"angle": "run.signals.values"}),
        ({"t": TIME, "y": np.array([DEGREES[:50], DEGREES[50:]], dtype=object)}, {"angle": "y"}),
    ],
)
def test_matlab_variables(variables, choices, tmp_path):
    savemat(tmp_path / "swing.mat", variables)
    assert_is_the_swing(read_recording(tmp_path / "swing.mat", **choices))


def test_tables_in_memory():
    assert_is_the_swing(read_recording({"time": TIME, "angle_deg": DEGREES}))
    frame = pd.DataFrame({"angle": DEGREES}, index=NOON + pd.to_timedelta(TIME, unit="s"))
    assert_is_the_swing(read_recording(frame))
    assert_is_the_swing(read_recording(frame.tz_localize("UTC")))


@pytest.mark.parametrize("up", [1, -1])
@pytest.mark.parametrize("pivot", [(0, 0), (320, 40)])
def test_a_tracked_bob_gives_its_angle(up, pivot):
    angle = np.radians(DEGREES)
    x, y = pivot[0] + 200 * np.sin(angle), pivot[1] - up * 200 * np.cos(angle)
    recording = read_recording({"t": TIME, "x": x, "y": y})
    assert np.ptp(up * recording.angle - angle) < 1e-9
    assert any("circle" in note for note in recording.notes) == any(pivot)
