"""Warnings: what a fit cannot be trusted on, and what to do about it."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from jointlab.data import PARAMETERS, Estimate, Joint, JointLog, Notice
from jointlab.data.identification import Score
from jointlab.fit.identify.motion import gravity_of, position_noise
from jointlab.fit.identify.search import Solution
from jointlab.fit.identify.uncertainty import Uncertainty

_WITHOUT_GAINS = {"damping": "Add faster motion.", "delay": "Add sharp steps of torque."}


def _remedy(name: str, solution: Solution) -> str:
    has_gains = any(run.inputs[:, 1].any() for run in solution.problem.runs)
    return (not has_gains and _WITHOUT_GAINS.get(name)) or PARAMETERS[name].remedy


def _amount(value: float, unit: str) -> str:
    return f"{value:.3g}" if unit == "1" else f"{value:.3g} {unit}"


def _loose(estimate: Estimate, share: float) -> bool:
    return estimate.high - estimate.low > 2 * share * abs(estimate.value)


def parameter_warnings(solution: Solution, found: Uncertainty) -> Iterator[Notice]:
    """Parameters that sit on a bound, may be zero, or are left open."""
    estimates, space = found.estimates, solution.problem.space
    for (name, axis), at in zip(space.axes.items(), space.place_of(solution.point), strict=True):
        estimate, remedy = estimates[name], _remedy(name, solution)
        floored = at < 0.005 and (name == "breakaway" or axis.low != 0 or estimate.low <= 0)
        absent = partial(
            Notice, "on-floor" if floored else "maybe-absent", name=name, remedy=remedy
        )
        if name == "breakaway" and (floored or estimate.low <= estimates["friction"].value):
            yield absent(floor="the sliding friction")
        elif name == "effort_limit" and estimate.high >= 0.999 * axis.high:
            yield Notice("limit-unreached", name=name, remedy=remedy)
        elif axis.low == 0 and estimate.low <= 0:
            yield absent(floor=f"zero: it is at most {_amount(estimate.high, estimate.unit)}")
        elif floored or at > 0.995:
            side, amount = "lower" if floored else "upper", _amount(estimate.value, estimate.unit)
            yield Notice("on-bound", name=name, side=side, amount=amount)
        elif axis.low > 0 and _loose(estimate, 0.75):
            yield Notice("undetermined", name=name, remedy=remedy)


def confounding_warnings(solution: Solution, found: Uncertainty) -> Iterator[Notice]:
    """Groups of parameters that can stand in for one another, where that leaves one loose."""
    names = list(found.estimates)
    linked = np.abs(found.correlation) > 0.8
    reachable = np.linalg.matrix_power(linked, len(names))
    for members in dict.fromkeys(tuple(np.flatnonzero(row)) for row in reachable):
        group = [names[i] for i in members]
        if len(group) > 1 and any(_loose(found.estimates[name], 0.3) for name in group):
            # Every model has a friction, so it is another parameter that needs more logs.
            culprit = [name for name in group if name != "friction"][-1]
            yield Notice("confounded", names=group, remedy=_remedy(culprit, solution))


def load_varies(logs: Sequence[JointLog], joint: Joint, friction: float) -> bool:
    """Whether the size of gravity's torque changes by a fair share of `friction`."""
    loads = [np.abs(gravity_of(log, joint) * np.sin(log.position)) for log in logs]
    return bool(max(map(np.max, loads)) - min(map(np.min, loads)) > 0.5 * friction)


def misfit_warnings(
    logs: Sequence[JointLog], fit: Score, validation: Score | None, remedies: Sequence[str]
) -> Iterator[Notice]:
    """Errors that are large beside the motion, the sensor's noise, or each other.

    Every real joint leaves more than noise, so that is worth a warning only with `remedies` to try.
    """
    motion = np.mean([log.position.std() for log in logs])
    noise = max(np.mean([position_noise(log.position) for log in logs]), 3e-4 * motion)
    if fit.rmse > 0.3 * motion:
        yield Notice("gross-misfit", error=fit.rmse, motion=motion)
    elif fit.rmse > 3 * noise and remedies:
        yield Notice("misfit", ratio=fit.rmse / noise, remedies=remedies)
    if validation is not None and validation.rmse > 2 * max(fit.rmse, noise):
        yield Notice("poor-validation", validation=validation.rmse, fit=fit.rmse)


def reader_notes(logs: Sequence[JointLog]) -> Iterator[str]:
    """What the readers assumed, each thing once."""
    for note in dict.fromkeys(note for log in logs for note in log.notes):
        names = [log.name for log in logs if note in log.notes]
        yield note if len(names) == len(logs) else Notice("in-some-logs", names=names, note=note)
