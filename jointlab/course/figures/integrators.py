"""Figures for the chapter on what the integrator adds."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from jointlab.data import Array, Recording
from jointlab.report.plots.palette import BLUE, GREEN, GREY, INK, ORANGE, PURPLE
from jointlab.report.plots.style import finish, legend_above, panel, panels, trace

_COLOURS = (ORANGE, PURPLE, BLUE, GREEN)


def stacked_swings(runs: Mapping[str, Recording], *, compare_methods: bool = False) -> Figure:
    """One panel for each recording, with dashed lines at its starting amplitude.

    `compare_methods` puts all on one scale, and gives each the colour of its phase portrait.
    """
    colours = _COLOURS if compare_methods else [BLUE] * len(runs)
    height = 0.7 + 1.35 * len(runs)
    figure, column = panels(len(runs), height=height, sharex=True, sharey=compare_methods)
    for axes, (title, run), colour in zip(column, runs.items(), colours, strict=False):
        assert run.angle is not None
        few_steps = len(run.time) < 100
        trace(axes, run, color=colour, lw=1.1, marker="o" if few_steps else "", ms=3)
        for side in (-1, 1):
            axes.axhline(side * np.degrees(run.angle[0]), color=GREY, ls="--", lw=0.8)
        axes.set_title(title)
        axes.label_outer()
    return figure


def phase_portraits(runs: Mapping[str, Recording], frequency: float) -> Figure:
    """Four runs as angle against scaled speed, in which the true motion is a circle."""
    figure, grid = panels(2, 2, height=5.3, sharex=True, sharey=True)
    for axes, (title, run), colour in zip(grid.flat, runs.items(), _COLOURS, strict=True):
        assert run.angle is not None and run.rate is not None
        angle, speed = np.degrees([run.angle, run.rate / frequency])
        axes.add_patch(Circle((0, 0), angle[0], fill=False, ec=GREY, ls="--"))
        axes.plot(angle, speed, "o-", color=colour, ms=3.5, lw=1.1)
        axes.plot(angle[0], speed[0], "o", color=INK, ms=6)
        axes.set(title=title, xlabel=r"$\theta$ (°)", ylabel=r"$\dot\theta/\omega_n$ (°)")
        axes.set_aspect("equal")
        axes.label_outer()
    return figure


def period_errors(steps_per_cycle: Array, errors: Mapping[str, Array]) -> Figure:
    """The size of two methods' relative error in period, against the steps in a cycle."""
    figure, axes = panels()
    for (label, error), marks, colour in zip(
        errors.items(), ("s-", "o-"), (BLUE, GREEN), strict=True
    ):
        axes.loglog(steps_per_cycle, np.abs(error), marks, color=colour, label=label)
    axes.set(xlabel="steps in one cycle", ylabel="relative error in the period")
    axes.set_xticks(steps_per_cycle, map(str, steps_per_cycle))
    axes.minorticks_off()
    return legend_above(figure)


def damping_against_step(
    steps: Array, dampings: Mapping[str, Sequence[float]], planted: float
) -> Figure:
    """Measured damping against the step, each with its straight line carried back to no step."""
    axes = panel()
    axes.axhline(planted, color=GREY, ls="--", lw=1, label="planted")
    span = np.array([0, steps.max()])
    for (label, damping), mark, colour in zip(dampings.items(), "so", (ORANGE, BLUE), strict=False):
        axes.plot(1e3 * span, np.polyval(np.polyfit(steps, damping, 1), span), color=colour, lw=1)
        axes.plot(1e3 * steps, damping, mark, color=colour, label=label, ms=6)
    return finish(axes, "time step (ms)", "measured $b$ (N·m·s/rad)", xlim=0)
