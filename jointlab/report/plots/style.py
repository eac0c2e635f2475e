"""One look for every figure, and the parts that figures share."""

from typing import Any

import matplotlib as mpl
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from jointlab.data import Array, Recording
from jointlab.report.plots.palette import BLUE, GOLD, GREEN, GREY, ORANGE, PURPLE

_STYLE: dict[Any, Any] = {
    "font.size": 11.5,
    "axes.titlesize": 11.5,
    "axes.titlelocation": "left",
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, GOLD, GREY]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#E5E7EB",
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "legend.fontsize": 10.5,
}


def panels(rows: int = 1, columns: int = 1, *, height: float | None = None, **options: Any) -> Any:
    """A figure and its axes, like `pyplot.subplots`, narrow enough to read on a phone."""
    mpl.rcParams.update(_STYLE)
    figure = Figure(figsize=(6.0, height or 1.2 + 2.1 * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


def panel(height: float | None = None) -> Any:
    """The axes of a figure with one panel, for `finish` to complete."""
    return panels(height=height)[1]


def finish(axes: Any, xlabel: str, ylabel: str, legend: str = "", **limits: Any) -> Figure:
    """Label `axes` and return its figure. Named curves get a legend, above or at `legend`."""
    axes.set(xlabel=xlabel, ylabel=ylabel, **limits)
    if legend:
        axes.legend(loc=legend)
    elif any(one.get_legend_handles_labels()[1] for one in axes.figure.axes):
        legend_above(axes.figure)
    return axes.figure


def drawing(height: float = 3.0) -> Any:
    """A figure and bare axes with equal scales, for a sketch of a rig."""
    figure, axes = panels(height=height)
    axes.set_aspect("equal")
    axes.set_axis_off()
    return figure, axes


def legend_above(figure: Figure, columns: int = 3, **options: Any) -> Figure:
    """The figure with one legend, where it can cover no data. Each label appears once."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    options.setdefault("columnspacing", 1.2)
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, **options)
    return figure


def trace(axes: Axes, run: Recording, **style: Any) -> None:
    """Draw a recording's angle in degrees against time."""
    assert run.angle is not None
    axes.plot(run.time, np.degrees(run.angle), **style)
    axes.set(xlabel="time (s)", ylabel="angle (°)")
    axes.set_xmargin(0)


def arrow(axes: Axes, tail: Array, head: Array, colour: str, **style: Any) -> None:
    """An arrow that runs exactly from `tail` to `head`."""
    shape = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0} | style
    axes.annotate("", tuple(head), tuple(tail), arrowprops=shape)


def plain_log_scale(axes: Axes, *, every_digit: bool = False) -> None:
    """A logarithmic y axis marked 1, 2, 5, 10 and so on, or at every digit for a narrow range."""
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs="all" if every_digit else (1, 2, 5)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
