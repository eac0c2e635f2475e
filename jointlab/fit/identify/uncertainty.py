"""Intervals that allow for correlated residuals, and for what the choice of model leaves open.

A misfit lasts for many samples, so the textbook covariance is far too small. Each parameter gets
the widest of three intervals: the textbook one for the effective number of samples, a jackknife
over blocks of rows, and a jackknife over logs.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointlab.data import PARAMETERS, Array, Estimate
from jointlab.data.parameters import GRAVITY_TERMS
from jointlab.data.result import Covariance
from jointlab.data.search import Axis
from jointlab.fit import intervals
from jointlab.fit.identify.search import Solution
from jointlab.fit.identify.simulator import population_errors
from jointlab.fit.identify.stepping import Stepping, room_of
from jointlab.models.joint import VECTOR

_Z = intervals.t_quantile(math.inf)
_LOGS_FOR_JACKKNIFE = 6
_NO_EXCESS = 0.1  # of the friction: a bound on the breakaway that needs no closer look
_CHARGE = 2.0  # in χ², Akaike's, against a model with terms that the logs do not ask for


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """The free parameters, in the order of the rows of their `correlation`.

    `own_share` is the part of each interval that holds under the fit's own stepping.
    """

    estimates: dict[str, Estimate]
    correlation: Array
    own_share: Array | float = 1.0


def _tolerated(solution: Solution) -> float:
    """The cost at the end of a 95 % interval."""
    floor = solution.problem.resolution
    rise = (solution.cost**2 + floor**2) * _Z**2 / solution.local.samples
    return math.sqrt(solution.cost**2 + rise)


def _plateau(solution: Solution, name: str) -> list[float]:
    """The values on either side beyond which one parameter alone clearly worsens the fit."""
    problem, space = solution.problem, solution.problem.space
    index, ends = space.index(name), []
    for side in (-1, 1):
        between = np.array([1e-5, 1.0])
        for count in (2 * VECTOR, VECTOR):  # the second scan looks between two points of the first
            offsets = np.geomspace(between[0], between[1], count + 2)
            points = np.tile(solution.point, (count + 2, 1))
            points[:, index] = np.clip(points[:, index] + side * offsets, 0, 1)
            as_good = np.flatnonzero(problem.costs(points[1:-1]) <= _tolerated(solution))
            last = as_good.max(initial=-1) + 1
            between = offsets[last : last + 2]
        ends.append(space.candidates(points)[name][last + 1])
    return ends


def centred_on_plateau(solution: Solution) -> Solution:
    """A whole range of breakaways gives the same motion. Its middle is the least far from any."""
    space, point = solution.problem.space, solution.point.copy()
    if "breakaway" not in space.axes or "stribeck_speed" in space.axes:
        return solution
    index, ends = space.index("breakaway"), _plateau(solution, "breakaway")
    if ends[1] > 2 * ends[0]:  # the logs bound it on one side only
        return solution
    point[index] = space.point_of(solution.joint, breakaway=float(np.mean(ends)))[index]
    rise = solution.problem.costs(point[None])[0] - solution.cost
    is_flat = rise < (_tolerated(solution) - solution.cost) / 2
    return replace(solution, point=point) if is_flat else solution


def unmeasured_breakaway(solution: Solution, friction: Estimate) -> Estimate:
    """For a model that has none: from the friction up to the largest that the logs allow."""
    joint, runs = solution.joint, solution.problem.runs
    excess = np.array([4e-3, 30]) * max(friction.high, 1e-12)
    for _ in range(2):  # the second scan looks between two points of the first
        tried = np.geomspace(excess[0], excess[1], VECTOR + 2)
        costs = population_errors(joint, {"breakaway": joint.friction + tried[1:-1]}, runs)[0]
        last = np.flatnonzero(costs.mean(axis=0) <= _tolerated(solution)).max(initial=-1) + 1
        excess = tried[last : last + 2]
        if excess[1] < _NO_EXCESS * friction.high:
            break
    return intervals.covering(friction, [joint.friction + excess[1]])


def _values(solution: Solution) -> dict[str, float]:
    return {name: getattr(solution.joint, name) for name in solution.problem.space.axes}


def _to_parameters(solution: Solution) -> Array:
    """The slopes of the parameters against the point. Gravity's angle is taken times its torque."""
    space = solution.problem.space
    slopes = np.diag(space.widths)
    if "breakaway" in space.axes:
        slopes[space.index("breakaway")] += slopes[space.index("friction")]
    if space.frees_gravity:
        pair, angle = [space.index(name) for name in GRAVITY_TERMS], solution.joint.gravity_angle
        turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
        slopes[pair] = turn @ slopes[pair]
    return slopes


def _reach(covariance: Array, index: int, side: int, room: dict[int, float]) -> float:
    """The share of its half-width that a parameter reaches, if others can fall by only `room`."""
    mean, left, deviation = np.zeros(len(covariance)), _Z**2, math.sqrt(covariance[index, index])
    room = dict(room)
    while True:
        scale = math.sqrt(max(left, 0.0) / max(covariance[index, index], 1e-300))
        end = mean + side * scale * covariance[index]
        blocked = [other for other, most in room.items() if end[other] < -most]
        if not blocked or not covariance[blocked[0], blocked[0]] > 0:
            return min(max(side * end[index] / (_Z * deviation), 0.0), 1.0)
        column, other = covariance[blocked[0]], blocked[0]
        gap = -room.pop(other) - mean[other]
        mean, left = mean + column * gap / column[other], left - gap**2 / column[other]
        covariance = covariance - np.outer(column, column) / column[other]


def _local_intervals(solution: Solution, doubted: Sequence[str] = ()) -> Uncertainty:
    """From the linearisation. The `doubted` terms that cannot be negative are kept from it."""
    space, local, values = solution.problem.space, solution.local, _values(solution)
    # From here on each parameter is in its own unit, divided by the width of its range.
    widths = space.widths
    change = np.eye(len(space) + 1)
    change[:-1, :-1] = np.linalg.inv(_to_parameters(solution) / widths[:, None])
    variance = local.cost + solution.problem.resolution**2 / local.cost
    blocks = change.T @ local.blocks @ change * local.samples / variance

    # The prior gives a parameter that the logs say nothing about its whole range.
    curvature = blocks[:, :-1, :-1].sum(axis=0)
    prior = np.diag(1 + 1e-12 * np.diag(curvature))
    covariance = intervals.unit_covariance(curvature + prior)
    deviations = np.sqrt(np.diag(covariance))
    halves = [_Z * deviations]
    if len(blocks) > 1:
        halves.append(intervals.jackknife(blocks, prior))
    if (runs := len(solution.problem.runs)) >= _LOGS_FOR_JACKKNIFE:
        by_run = [blocks[local.run_of == run].sum(axis=0) for run in range(runs)]
        halves.append(intervals.jackknife(np.array(by_run), prior))

    floored = [space.index(name) for name in doubted if space.axes[name].low == 0]
    room, estimates = {index: solution.point[index] for index in floored}, {}
    for index, (name, half) in enumerate(zip(values, np.max(halves, axis=0) * widths, strict=True)):
        if name == "gravity_angle" and space.frees_gravity:
            size = values["gravity_torque"]
            half = math.asin(half / size) if half < size else math.pi
        half = min(half, math.pi) if name == "gravity_angle" else half
        low, high = (values[name] + s * half * _reach(covariance, index, s, room) for s in (-1, 1))
        if PARAMETERS[name].threshold and not doubted:
            # Its slope may be none at all, and then says only how much the others widen its range.
            stretch = deviations[index] * math.sqrt((curvature + prior)[index, index])
            near = np.subtract(_plateau(solution, name), values[name])
            low = min(values[name] + near[0], max(low, values[name] + stretch * near[0]))
            high = max(values[name] + near[1], min(high, values[name] + stretch * near[1]))
        if name == "gravity_torque" and space.frees_gravity:
            low = max(low, 0.0)
        elif PARAMETERS[name].capped and name != "gravity_angle":
            high = min(high, max(space.axes[name].high, values[name]))
        estimates[name] = intervals.estimate(name, values[name], low, high)
    return Uncertainty(estimates, covariance / np.outer(deviations, deviations))


def _drawn_in(one: Estimate, shift: float, room: float) -> list[float]:
    """The ends of a shifted interval that has only this share of its χ² left."""
    return [one.value + shift + math.sqrt(room) * (end - one.value) for end in (one.low, one.high)]


def uncertainty(
    solution: Solution, rivals: Sequence[Solution] = (), widest: Solution | None = None
) -> Uncertainty:
    """Intervals that also cover the `rivals` under other steppings, and the `widest` model's.

    A term that was dropped may yet be there, too small to prove but large enough to bias another.
    """
    found, space = _local_intervals(solution), solution.problem.space
    ends: dict[str, list[float]] = {name: [] for name in space.axes}
    stepped: dict[str, list[float]] = {name: [] for name in space.axes}
    for rival in rivals:
        # As in a profile of the likelihood, a worse fit has less room to move.
        if (room := room_of(rival, solution)) < 0:
            continue
        for name, one in found.estimates.items():
            shift = getattr(rival.joint, name) - one.value
            shift = math.remainder(shift, math.tau) if name == "gravity_angle" else shift
            is_own = Stepping.of(rival) == Stepping.of(solution)
            (ends if is_own else stepped)[name] += _drawn_in(one, shift, room)
    if widest is not None and (doubted := set(widest.problem.space.axes) - set(space.axes)):
        wide = _local_intervals(widest, sorted(doubted)).estimates
        lead = max(widest.evidence_over(solution), 0.0) - _CHARGE
        # Over a small range gravity is a constant torque. An offset alone stands for both.
        steady = {"offset", "command_offset"} if "gravity_torque" in doubted else set()
        smooth = {name for name in set(ends) & set(wide) if not PARAMETERS[name].threshold}
        for name in smooth - steady:
            apart = wide[name].value - found.estimates[name].value
            turns = apart - math.remainder(apart, math.tau) if name == "gravity_angle" else 0.0
            ends[name] += _drawn_in(wide[name], -turns, min(lead / _Z**2 + 1, 1.0))
    estimates, is_linear = {}, solution.problem.runs[0].log.linear
    shares = []
    for name, local in found.estimates.items():
        own = intervals.covering(local, ends[name])
        own, one = (
            intervals.estimate(name, each.value, each.low, each.high)
            for each in (own, intervals.covering(own, stepped[name]))
        )
        width = one.high - one.low
        shares.append((own.high - own.low) / width if 0 < width < math.inf else 1.0)
        estimates[name] = replace(one, unit=PARAMETERS[name].unit_on(linear=is_linear))
    return replace(found, estimates=estimates, own_share=np.array(shares))


def covariance_of(estimates: dict[str, Estimate], found: Uncertainty) -> Covariance:
    """The correlations of the fit, with deviations as wide as the intervals in `estimates`.

    A sample keeps the fit's stepping, so the values that suit only another are left out.
    """
    names = tuple(found.estimates)
    deviations = np.array([estimates[n].high - estimates[n].low for n in names]) / (2 * _Z)
    deviations *= found.own_share
    return Covariance(names, found.correlation * np.outer(deviations, deviations))


def at_any_scale(estimates: dict[str, Estimate], scale: Axis) -> dict[str, Estimate]:
    """Estimates made at a gain scale of 1, widened to every gain scale in its range."""
    widened = estimates | {"gain_scale": intervals.estimate("gain_scale", 1.0, 1.0, 1.0)}
    for name, one in widened.items():
        factors = np.array([scale.low, scale.high]) ** PARAMETERS[name].torque_power
        widened[name] = intervals.covering(one, np.outer(factors, [one.low, one.high]).flat)
    return widened
