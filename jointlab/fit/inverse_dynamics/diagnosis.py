"""Warnings: what the model misses, and what the logs leave open."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc

from jointlab.data import PARAMETERS, Array, Estimate, Notice, Trace
from jointlab.data.result import Covariance
from jointlab.fit.inverse_dynamics.estimation import Found
from jointlab.fit.inverse_dynamics.plan import Plan
from jointlab.fit.inverse_dynamics.regression import Regression
from jointlab.fit.inverse_dynamics.selection import ORDINARY, Candidate
from jointlab.fit.inverse_dynamics.solver import GRAVITY_PARTS, Values, moved
from jointlab.fit.inverse_dynamics.uncertainty import Z95, spread

_MISFIT = 2.0  # times the RMS error that noise would leave
_GROSS = 0.3  # of the motion within a window
_GROSS_TORQUE = 0.5  # of the torque: a real current's noise and ripple alone can be a third of it
_SLIGHT = 0.005  # of either: a misfit below this is that of another integrator
_SMALL = 0.03  # of the friction: a pattern below this biases nothing that matters
_CHANCE = 1e-4
_LOOSE = 0.3  # half an interval, over its value
_WIDEST = {"gravity_angle": 1.0, "delay": 0.02}  # rad and s, of a whole interval
_AGREES = 1.05  # a given inertia may be this far from the logs' own
_WANTED = {
    "gravity": "a torque like gravity's",
    "gravity_angle": "gravity that vanishes at another angle",
    "offset": "a constant torque",
    "delay": "a delay",
    "breakaway": "a breakaway above the sliding friction",
}
_REMEDIES = {
    "damping": "Add faster motion, at several speeds.",
    "friction": "Add slow and fast motion, in both directions.",
    "delay": "Add sharp steps of torque.",
}


def _unexplained_torques(problem: Regression, values: Values) -> Array:
    """Rows of the torque that the model lacks, then speed, angle, torque and time, in sliding.

    They are a filter's width apart, so that their noise is independent.
    """
    rows = []
    for one in problem.sliding:
        log, lacking = one.log, one.lacking(problem.joint, [values])
        state = np.column_stack([log.speed, log.angle, log.torque, log.time])[one.rows]
        # The torque that the motion needs has none of the logged one's noise.
        state[:, 2] = np.interp(state[:, 3] - values["delay"], log.time, log.torque) - lacking[:, 0]
        rows.append(np.hstack([lacking, state])[:: log.width // one.hop])
    return np.vstack(rows)


def _bins(values: Array, count: int) -> Array:
    ranks = values.argsort().argsort()
    return np.eye(count)[ranks * count // len(values)]


def _pattern(rows: Array) -> tuple[str, float]:
    """What the unexplained torque follows most closely, beyond chance, and the RMS of that part."""
    if len(rows) < 30:
        return "nothing", 0.0
    lacking, speed, angle, torque, time = rows.T
    way, one = np.sign(speed)[:, None], np.ones_like(speed)
    shapes = {
        "direction": np.column_stack([one, abs(speed), way, speed]),
        "speed": way * _bins(abs(speed), 8),
        "load": np.column_stack([way, speed, way * abs(torque)[:, None]]),
        "angle": _bins(angle, min(len(rows) // 8, 16)),
        "time": way * _bins(time, 5),
    }
    found = [("nothing", 0.0)]
    for name, shape in shapes.items():
        explained = float(np.sum((shape @ np.linalg.lstsq(shape, lacking)[0]) ** 2))
        count, freedom = shape.shape[1], len(rows) - shape.shape[1]
        variance = (lacking @ lacking - explained) / freedom + 1e-300
        if fdtrc(count, freedom, explained / count / variance) < _CHANCE:
            found.append((name, math.sqrt(max(explained - count * variance, 0) / len(rows))))
    return max(found, key=lambda pair: pair[1])


def _misfit_warnings(found: Found, untried: Collection[str], unit: str) -> Iterator[Notice]:
    """`untried` are the causes, such as "speed", for which the caller could still free a term."""
    fit, sizes = found.best.fit, found.runs.sizes
    # Short runs also see the stops and starts, so they judge if they were fitted.
    runs = found.refined.fit.noise if found.refined else None
    noise = runs or fit.noise
    ratio, cause, size, lacking = math.sqrt(noise.square / noise.sensors), "", 0.0, 0.0
    drift = share = math.sqrt(noise.misfit) / found.runs.motion if runs else 0.0
    if found.sliding and not found.best.has("effort_limit") and (ratio > 1.2 or not runs):
        rows = _unexplained_torques(found.sliding, fit.values)
        lacking, torque = np.sqrt(np.mean(rows**2, axis=0))[[0, 3]]
        cause, size = _pattern(rows)
        share = max(share, lacking / torque * math.sqrt(noise.misfit / noise.square))
    friction = fit.values["friction"] + fit.values["damping"] * sizes.speed / 3
    if drift > _GROSS or share > _GROSS_TORQUE:
        yield Notice("torque-gross-misfit")
    is_misfit = ratio > _MISFIT and share > _SLIGHT
    if size > _SMALL * friction + 1e-3 * sizes.torque or (is_misfit and size > lacking / 2):
        advice = Notice(f"torque-follows-{cause}{'-untried' * (cause in untried)}")
        yield Notice("torque-pattern", size=size, unit=unit, cause=cause, advice=advice)
    elif is_misfit:
        yield Notice("torque-misfit", ratio=ratio)


def _inertia_warnings(best: Candidate, plan: Plan, unit: str) -> Iterator[Notice]:
    """A given inertia that the logs contradict, or a fitted one that gravity could stand in for."""
    fit, inertia = best.fit, best.fit.problem.inertia(best.fit.values)
    name = "armature" if "armature" in plan.always else "inertia"
    if not {name, "gain_scale"} & {*plan.always}:
        freer = moved(replace(fit, values={**fit.values, name: inertia}), {}, (*fit.names, name))
        own = spread(freer, (*best.free, name))
        low, high = own.centre[-1] + np.array([-Z95, Z95]) * math.sqrt(own.covariance[-1, -1])
        if not low / _AGREES < inertia < high * _AGREES:
            yield Notice("torque-other-inertia", low=max(low, 0), high=high, unit=unit)
    elif name in plan.always and "gravity" in plan.ordinary and not best.has("gravity"):
        level, swung = (
            np.ptp(spread(fit, (*best.free, *x)).ends(name)) for x in ((), GRAVITY_PARTS)
        )
        if swung > 2 * inertia and level < 2 * _LOOSE * inertia:
            yield Notice("gravity-open")


def model_warnings(
    found: Found, plan: Plan, unasked: Sequence[str], traces: Sequence[Trace]
) -> Iterator[Notice]:
    """`unasked` are the terms that the logs support, and the model that was asked for lacks."""
    best, is_linear = found.best, traces[0].log.linear
    torque, inertia = (PARAMETERS[n].unit_on(linear=is_linear) for n in ("friction", "inertia"))
    if unasked:
        freed = ",".join(term.removesuffix("_angle") for term in unasked if term in ORDINARY)
        options = [f"`fit='{freed}'`"] * bool(freed)
        options += ["`model='breakaway'`"] * ("breakaway" in unasked)
        yield Notice("torque-wants", causes=[_WANTED[term] for term in unasked], options=options)
    yield from _inertia_warnings(best, plan, inertia)
    terms = {"speed": "stribeck", "load": "load"} | ({} if is_linear else {"angle": "gravity"})
    tried = (*plan.asked, *plan.ordinary, *plan.richer)
    untried = [cause for cause, term in terms.items() if term not in tried]
    yield from _misfit_warnings(found, untried, torque)
    # The filter can hide a quick vibration, which the model's own speeds show.
    speeds = np.concatenate([trace.velocity for trace in traces])
    vibrates = min(speeds.clip(0).sum(), -speeds.clip(max=0).sum()) > 0.1 * np.abs(speeds).sum()
    if found.runs.sizes.is_one_way and not vibrates and "offset" not in plan.asked:
        yield Notice("one-way")


def _is_open(name: str, found: Mapping[str, Estimate]) -> bool:
    """Whether its interval is wide. What may be near zero is not judged by its own value."""
    one = found[name]
    size = max(abs(one.value), found["friction"].value * (name == "offset"))
    return one.high - one.low > _WIDEST.get(name, 2 * _LOOSE * size)


def _remedy(name: str) -> str:
    return _REMEDIES.get(name, PARAMETERS[name].remedy)


def parameter_warnings(
    found: Mapping[str, Estimate], covariance: Covariance, peak_torque: float
) -> Iterator[Notice]:
    """Parameters that stand in for one another, may be absent, or are left open."""
    names, deviations = covariance.names, np.sqrt(covariance.matrix.diagonal())
    loose = np.array([_is_open(name, found) for name in names])
    linked = np.abs(covariance.matrix) >= 0.8 * np.outer(deviations, deviations)
    reachable = np.linalg.matrix_power(linked & np.outer(loose, loose), len(names))
    groups = dict.fromkeys(
        tuple(np.array(names)[row].tolist()) for row in reachable if row.sum() > 1
    )
    for group in groups:
        culprit = "damping" if "damping" in group and "friction" in group else group[-1]
        yield Notice("confounded", names=list(group), remedy=_remedy(culprit))
    for name in (name for name in names if not any(name in group for group in groups)):
        one, remedy = found[name], _remedy(name)
        if name == "breakaway" and one.low <= found["friction"].value:
            yield Notice("maybe-absent", name=name, floor="the sliding friction", remedy=remedy)
        elif name == "effort_limit" and one.high >= peak_torque:
            yield Notice("limit-unreached", name=name, remedy=remedy)
        elif PARAMETERS[name].bound == "not negative" and one.low <= 0:
            floor = f"zero: it is at most {one.high:.3g} {one.unit}".removesuffix(" 1")
            yield Notice("maybe-absent", name=name, floor=floor, remedy=remedy)
        elif _is_open(name, found):
            yield Notice("undetermined", name=name, remedy=remedy)
