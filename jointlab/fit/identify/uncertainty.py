"""Intervals that allow for correlated residuals.

A misfit lasts for many samples, so the textbook covariance is far too small. Each parameter gets
the widest of three intervals: the textbook one for the effective number of samples, a jackknife
over blocks of rows, and a jackknife over logs. What the choice of time step leaves open is added.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jointlab.data import PARAMETERS, Array, Estimate
from jointlab.data.search import Axis
from jointlab.fit import intervals
from jointlab.fit.identify.search import Solution, linearise
from jointlab.fit.identify.solve import Restepping, effective_samples
from jointlab.models.joint import LANES

# However long the logs, the correlated part of the residual counts as this many samples.
_MISFIT_SAMPLES = 30


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The free parameters, in the order of the rows of their `correlation`."""

    estimates: dict[str, Estimate]
    correlation: Array


def _independent_samples(solution: Solution) -> float:
    """A misfit repeats whenever the motion does, so even a small one outweighs much white noise."""
    rows = solution.problem.rows
    misfit_share = max(1 - solution.local.whiteness - 2 / np.sqrt(rows), 0.0)
    return min(effective_samples(solution), 1 / (1 / rows + misfit_share / _MISFIT_SAMPLES))


def _plateau(solution: Solution, name: str) -> Array:
    """The points on either side beyond which one parameter alone clearly worsens the fit."""
    index = list(solution.problem.space.axes).index(name)
    offsets = np.geomspace(1e-5, 1, LANES)
    tolerated = solution.cost * (1 + 2 / _independent_samples(solution))
    ends = []
    for side in (-1, 1):
        points = np.tile(solution.point, (LANES, 1))
        points[:, index] = np.clip(points[:, index] + side * offsets, 0, 1)
        as_good = np.flatnonzero(solution.problem.costs(points) <= tolerated)
        ends.append(points[min(as_good.max(initial=-1) + 1, LANES - 1)])
    return np.array(ends)


def uncertainty(solution: Solution, steppings: Sequence[Restepping]) -> Uncertainty:
    space, point = solution.problem.space, solution.point
    local = linearise(solution.problem, point, solution.local)

    def values_at(points: Array) -> Array:
        return np.array(list(space.candidates(points).values()))

    # From here on each parameter is in its own unit, divided by the width of its range.
    lows, highs = values_at(np.array([np.zeros(len(point)), np.ones(len(point))])).T
    values, widths = values_at(point[None])[:, 0], highs - lows
    slopes = values_at(np.eye(len(point))) - lows[:, None]  # not diagonal for the breakaway
    change = np.eye(len(point) + 1)
    change[:-1, :-1] = np.linalg.inv(slopes / widths[:, None])
    blocks = change.T @ local.blocks @ change * _independent_samples(solution) / local.cost

    # The prior gives a parameter that the logs say nothing about its whole range.
    curvature = blocks[:, :-1, :-1].sum(axis=0)
    prior = np.diag(1 + 1e-12 * np.diag(curvature))
    covariance = intervals.unit_covariance(curvature + prior)
    halves = [
        intervals.t_quantile(np.inf) * np.sqrt(np.diag(covariance)),
        intervals.jackknife(blocks, prior),
    ]
    if (runs := len(solution.problem.runs)) >= 6:
        by_run = [blocks[local.run_of == run].sum(axis=0) for run in range(runs)]
        halves.append(intervals.jackknife(np.array(by_run), prior))
    half = np.max(halves, axis=0) * widths

    low, high = values - half, values + half
    for other, factor in steppings:
        shift = factor * (values_at(other.point[None])[:, 0] - values)
        low, high = low + shift.clip(max=0), high + shift.clip(min=0)
        covariance += np.outer(shift / widths, shift / widths) / 4
    for index, name in enumerate(space.axes):
        if PARAMETERS[name].threshold:
            ends = values_at(_plateau(solution, name))[index]
            low[index], high[index] = min(low[index], ends[0]), max(high[index], ends[1])
    low, high = low.clip(lows, values), high.clip(values, highs)
    estimates = {
        name: intervals.estimate(name, values[i], low[i], high[i])
        for i, name in enumerate(space.axes)
    }
    deviations = np.sqrt(np.diag(covariance))
    return Uncertainty(estimates, covariance / np.outer(deviations, deviations))


def at_any_scale(estimates: dict[str, Estimate], scale: Axis) -> dict[str, Estimate]:
    """Estimates made at a gain scale of 1, widened to every gain scale in its range."""
    widened = estimates | {"gain_scale": intervals.estimate("gain_scale", 1.0, 1.0, 1.0)}
    for name, one in widened.items():
        factors = np.array([scale.low, scale.high]) ** PARAMETERS[name].torque_power
        widened[name] = intervals.covering(one, np.outer(factors, [one.low, one.high]).flat)
    return widened
