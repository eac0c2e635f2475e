"""Figures of the quadruped: its poses, and what they ask of its joints."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jointlab.data import Array
from jointlab.report.plots.palette import BLUE, GREY, INK, LIGHT, ORANGE
from jointlab.report.plots.style import legend_above, panels

_OUTLINE = [0, 1, 3, 2]  # front left, front right, rear right, rear left
# Seen from the right, a little from behind and above.
_VIEW = np.array([[0.92, -0.39, 0.0], [0.12, 0.28, 0.95]])


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _robot(axes: Axes, points: Array, flat: Array) -> None:
    """`points` are hip, knee and foot of each leg; `flat` projects them onto the page."""
    seen = points @ flat.T
    axes.fill(*seen[_OUTLINE, 2].T, color=LIGHT, alpha=0.45, lw=0, zorder=0)
    axes.fill(*seen[_OUTLINE, 0].T, fc=LIGHT, ec=INK, lw=1.2, zorder=2)
    for leg, near in zip(seen, points[:, 0, 1] < 0, strict=True):
        layer, strength = (3, 1.0) if near else (1, 0.5)
        axes.plot(*leg.T, color=BLUE, lw=3, alpha=strength, solid_capstyle="round", zorder=layer)
        axes.plot(*leg[1], "o", color=ORANGE, ms=5, zorder=layer)
        axes.plot(*leg[2], "o", color=INK, ms=4, zorder=layer)


def poses(skeletons: Mapping[str, Array]) -> Figure:
    """Each pose in perspective, beside a smaller view from above."""
    figure, grid = panels((len(skeletons) + 1) // 2, 2, height=6.4)
    for axes, (name, points) in zip(grid.flat, skeletons.items(), strict=False):
        _robot(axes, points, _VIEW)
        plan = 0.5 * points[..., :2] + (0.68, 0.16)
        axes.fill(*plan[_OUTLINE, 0].T, fc=LIGHT, ec=INK, lw=0.8)
        for leg in plan:
            axes.plot(*leg.T, color=BLUE, lw=1.8)
            axes.plot(*leg[1], "o", color=ORANGE, ms=3.5)
            axes.plot(*leg[2], "o", color=INK, ms=3)
        axes.set(xlim=(-0.52, 0.92), ylim=(-0.15, 0.42), aspect="equal", title=name)
        axes.set_axis_off()
    return figure


def by_pose(
    names: Sequence[str],
    series: Mapping[str, Sequence[float]],
    label: str,
    *,
    limit: float | None = None,
) -> Figure:
    """One row a pose and one marker a series, with a dashed line at `limit`."""
    figure, axes = panels(height=3.9)
    shifts = 0.16 * (np.arange(len(series)) - (len(series) - 1) / 2)
    for (name, values), marker, shift in zip(series.items(), "osD^", shifts, strict=False):
        axes.plot(values, np.arange(len(names)) + shift, marker, ms=6, label=_spaced(name))
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color=LIGHT, alpha=0.3, lw=0, zorder=0)
    axes.grid(False, axis="y")
    if limit is not None:
        axes.axvline(limit, color=GREY, ls="--", lw=1.2)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel=label, ylim=(len(names) - 0.5, -0.5))
    return legend_above(figure, 4, columnspacing=0.8, handletextpad=0.1)
