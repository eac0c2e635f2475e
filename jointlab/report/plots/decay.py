"""Four views of a fitted free swing."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from jointlab.data import Array, DecayResult, Peaks
from jointlab.report.plots.palette import BLUE, GREY, LIGHT, ORANGE
from jointlab.report.plots.style import finish, legend_above, panel, panels, plain_log_scale

_MOST_POINTS = 6000
_CLOSE_UP_CYCLES = 3
_PALE_BLUE = "#8EC3E6"  # so that the fit shows on top of it


def swing_and_fit(result: DecayResult) -> Figure:
    """The swing, with a long rest cut short, and its first cycles if it is too dense to read."""
    swing = result.swing
    close_up = swing.time[0] + _CLOSE_UP_CYCLES * result.parameters["period"].value
    moved = result.fitted_peaks.time[-1] - swing.time[0]
    last = min(swing.time[-1], swing.time[0] + 1.5 * moved)
    is_dense = last - swing.time[0] > 4 * (close_up - swing.time[0])
    figure, axes = panels(2 if is_dense else 1, squeeze=False)
    for row, end in zip(axes[:, 0], (last, close_up), strict=False):
        shown = swing.time <= end
        width = 0.6 if end - swing.time[0] > 8 * (close_up - swing.time[0]) else 1.2
        measured = _thinned(swing.time[shown], np.degrees(swing.measured[shown]))
        row.plot(*measured, color=_PALE_BLUE, linewidth=3.2 * width, label="measured")
        fitted = _thinned(swing.time[shown], np.degrees(swing.fitted[shown]))
        row.plot(*fitted, color=ORANGE, linewidth=width, label=f"fit: {result.model}")
        row.set(xlabel="time (s)", ylabel=_signal_label(result))
    if is_dense:
        axes[1, 0].set_title("The first cycles")
    return legend_above(figure)


def log_peaks(result: DecayResult) -> Figure:
    """Amplitude on a logarithmic scale: straight for viscous damping alone."""
    figure, axes = panels()
    draw_log_peaks(axes, result.peaks, BLUE, "measured peaks")
    fitted = result.fitted_peaks
    if len(result.peaks):
        fitted = fitted.above(result.peaks.amplitude.min() / 2)
    axes.plot(fitted.time, np.degrees(fitted.amplitude), color=ORANGE, label=f"fit: {result.model}")
    axes.legend(loc="lower left")
    return figure


def draw_log_peaks(axes: Any, peaks: Peaks, colour: str, label: str) -> None:
    """Dots on a logarithmic axis that is labelled in plain degrees."""
    axes.plot(peaks.time, np.degrees(peaks.amplitude), "o", color=colour, ms=3.5, label=label)
    axes.set(xlabel="time (s)", ylabel="amplitude (°)")
    is_narrow = len(peaks) > 0 and peaks.amplitude.max() < 4 * peaks.amplitude.min()
    plain_log_scale(axes, every_digit=is_narrow)


def return_map(result: DecayResult) -> Figure:
    """Each amplitude against the one before, and beside it the drop, where the shape shows."""
    _, (whole, drop) = panels(1, 2)
    for peaks, style in (
        (result.peaks, {"marker": "o", "ls": "", "ms": 3.5, "color": BLUE, "label": "measured"}),
        (result.fitted_peaks, {"color": ORANGE, "label": f"fit: {result.model}"}),
    ):
        pairs = peaks.successive
        before, after = np.degrees([peaks.amplitude[:-1][pairs], peaks.amplitude[1:][pairs]])
        whole.plot(before, after, **style)
        drop.plot(before, before - after, **style)
    whole.axline((0, 0), slope=1, color=LIGHT, zorder=0, label="no loss")
    whole.set(xlabel="amplitude (°)", ylabel="next amplitude (°)", xlim=0, ylim=0)
    drop.axhline(0, color=LIGHT, zorder=0)
    return finish(drop, "amplitude (°)", "drop in a half-swing (°)", xlim=0)


def residuals(result: DecayResult) -> Figure:
    """Measured less fitted. A band of even width is noise; a pattern is missing physics."""
    axes = panel()
    swing = result.swing
    axes.plot(*_thinned(swing.time, np.degrees(swing.residuals)), color=BLUE, linewidth=0.6)
    axes.axhline(0, color=GREY, linewidth=0.8)
    unit = "°" if swing.signal == "angle" else "°/s"
    return finish(axes, "time (s)", f"measured − fitted ({unit})")


def _signal_label(result: DecayResult) -> str:
    return "angle from rest (°)" if result.swing.signal == "angle" else "rate (°/s)"


def _thinned(time: Array, value: Array) -> tuple[Array, Array]:
    """The lowest and highest sample of each block, which draws the same as all of them."""
    block = 2 * len(time) // _MOST_POINTS
    if block < 3:
        return time, value
    rows = value[: len(value) // block * block].reshape(-1, block)
    starts = block * np.arange(len(rows))
    keep = np.unique(np.r_[starts + rows.argmin(axis=1), starts + rows.argmax(axis=1)])
    return time[keep], value[keep]
