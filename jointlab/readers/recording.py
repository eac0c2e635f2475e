"""A free swing, from a file or a table in memory."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jointlab.data import Array, InputError, Notice, Recording, naming
from jointlab.data.signals import without_overflow
from jointlab.readers.angles import given_factor, radians_per_unit
from jointlab.readers.clock import read_time
from jointlab.readers.files import TableSource, read_table, short_name
from jointlab.readers.signal import about_the_pivot, choose_signal, is_no_angle
from jointlab.readers.table import ColumnChoice
from jointlab.readers.tracking import tracked_angle

# Instruments write a huge number, such as 9.9e37, where they have no reading.
_OVERFLOW = 1e12


def read_recording(
    source: TableSource,
    *,
    time: ColumnChoice | None = None,
    angle: ColumnChoice | None = None,
    rate: ColumnChoice | None = None,
    xy: Sequence[ColumnChoice] | None = None,
    time_unit: str | None = None,
    angle_unit: str | None = None,
    counts_per_turn: float | None = None,
    sample_rate: float | None = None,
) -> Recording:
    """Read a swing from `source`, a file or a table, in s from the first sample and rad or rad/s.

    Columns are chosen by heading or by number from 1: the `time`, and the `angle`, a gyro's `rate`
    or the `xy` of a bob measured from the pivot. `time_unit` is "s", "ms", "us" or "ns", and
    `sample_rate` (Hz) stands in for a clock. `angle_unit` is "rad" or "deg", or `counts_per_turn`
    scales an encoder. What is not given is read from the headings, or guessed and noted.
    Rows with an empty cell are left out. The angle may still wrap, and the clock start again.
    """
    with naming(source):
        given = given_factor(angle_unit, counts_per_turn)
        table = read_table(source)
        notes = list(table.notes)
        warnings: list[str] = []
        kind, columns = choose_signal(table, time, angle, rate, xy, notes)
        seconds = read_time(table, columns, notes, time, time_unit, sample_rate)
        other_scale = None
        if kind == "xy":
            signal = tracked_angle(columns[0].values, columns[1].values, notes, warnings)
        else:
            column = about_the_pivot(columns, notes) if len(columns) > 1 else columns[0]
            factor, other_scale = radians_per_unit(column, kind, given, notes)
            # A counter of a turn or two may wrap with the angle, which the fit mends.
            signal = without_overflow(column.values, smallest=4 * np.pi / factor) * factor
            if given is None and column.unit is None and kind == "angle" and is_no_angle(column):
                other_scale = None
                warnings.append(Notice("no-angle", column=str(column)))
        keep = complete_rows(seconds, signal, notes)
        seconds, signal = seconds[keep], signal[keep]
        if np.median(np.diff(seconds)) < 0:
            seconds, signal = seconds[::-1], signal[::-1]
            notes.append(Notice("newest-first"))
    angles, rates = (None, signal) if kind == "rate" else (signal, None)
    name = short_name(source, "recording")
    return Recording(
        seconds - seconds[0], angles, rates, name, tuple(notes), tuple(warnings), other_scale
    )


def complete_rows(time: Array, signal: Array, notes: list[str]) -> NDArray[np.bool]:
    """Which rows have both a time and a measurement. The loss of others is added to `notes`."""
    has_time, has_signal = np.isfinite(time), np.abs(signal) < _OVERFLOW
    keep = has_time & has_signal
    if keep.sum() < 2:
        raise InputError("It is too short: fewer than two rows are complete. Record for longer.")
    if lost := int(np.sum(has_time ^ has_signal)):
        notes.append(Notice("incomplete-rows", count=lost, rows=len(keep)))
    return keep
