"""What is said of the gears: what was found, what is only suspected, and what would settle it."""

import math
from collections.abc import Iterator, Mapping

from jointlab.data import PARAMETERS, Estimate, Notice
from jointlab.fit.gearbox.choice import Choice
from jointlab.fit.gearbox.solver import Fit
from jointlab.fit.gearbox.uncertainty import ends, lost_motion

_MINOR = 0.5  # of the gap: a smaller bend under the peak torque is only that of the teeth's contact
_LOOSE = 0.5  # half an interval, over its value
_WRONG_RATIO = 0.003  # one tooth in a few hundred
_BIASED = 0.05  # of the friction
_SKEWED = 2e-4  # s
_MAY_BE_ANY = ("offset", "command_offset", "gravity_angle", "delay", "breakaway", "output_offset")


def unit_of(fit: Fit, name: str) -> str:
    return PARAMETERS[name].unit_on(linear=fit.problem.stretches[0].run.log.linear)


def named(fit: Fit) -> list[Notice]:
    """Backlash, flex or both, with their sizes. One that was only asked for may not be there."""
    joint, found, reach = fit.joint, [], ends(fit)[0]
    unseen = {name for name, (low, high) in reach.items() if low <= 0 or math.isinf(high)}
    if "backlash" in fit.terms and "backlash" not in unseen & {*fit.problem.plan.always}:
        found.append(Notice("some-backlash", gap=joint.backlash, unit=unit_of(fit, "backlash")))
    bends = fit.problem.plan.scales.torque / joint.gear_stiffness > _MINOR * joint.backlash
    if bends and "gear_stiffness" not in unseen & {*fit.problem.plan.always}:
        unit = unit_of(fit, "gear_stiffness")
        found.append(Notice("some-flex", stiffness=joint.gear_stiffness, unit=unit))
    return found


def ratio_warnings(slant: float) -> Iterator[Notice]:
    if abs(slant) > _WRONG_RATIO:
        yield Notice("ratio-off", percent=100 * slant)


def skew_notes(skew: float) -> Iterator[Notice]:
    if abs(skew) > _SKEWED:
        yield Notice("encoders-skewed", milliseconds=1000 * abs(skew))


def sensor_notes(fit: Fit, by_torque: bool) -> Iterator[Notice]:
    values = fit.values
    yield from skew_notes(values["skew"])
    if abs(values["bias"]) > _BIASED * values["friction"]:
        yield Notice("torque-biased", torque=-values["bias"], unit=unit_of(fit, "friction"))
    if values["delay"] < 0:
        code = "torque-lags" if by_torque else "command-leads"
        yield Notice(code, milliseconds=-1000 * values["delay"])


def fit_warnings(choice: Choice, found: Mapping[str, Estimate]) -> Iterator[Notice]:
    fit, problem = choice.fit, choice.fit.problem
    yield from ratio_warnings(fit.values["slant"])
    if not choice.is_seen:
        yield Notice("gears-unseen")
    elif lost := lost_motion(fit):
        yield Notice("lost-motion", lost=lost, unit=unit_of(fit, "backlash"))
    elif (causes := named(fit)) and not problem.has_two:
        yield Notice("gears-inferred", causes=causes, encoder=problem.encoder)
    if choice.is_seen and any(one.problem.layout != problem.layout for one in choice.rivals):
        yield Notice("sides-open", feedback=problem.feedback, encoder=problem.encoder)
    if choice.is_poor:
        yield Notice("gears-misfit", ratio=float(f"{fit.cost / fit.noise:.2g}"))
    for name in (name for name in fit.names if name in found and name not in _MAY_BE_ANY):
        one, remedy = found[name], PARAMETERS[name].remedy
        if name == "backlash" and math.isinf(one.high):
            continue  # "gap-uncrossed" says so
        if one.low <= 0 and PARAMETERS[name].bound == "not negative":
            floor = f"zero: it is at most {one.high:.3g} {unit_of(fit, name)}".removesuffix(" 1")
            yield Notice("maybe-absent", name=name, floor=floor, remedy=remedy)
        elif one.high - one.low > 2 * _LOOSE * abs(one.value) and name != "gear_damping":
            yield Notice("undetermined", name=name, remedy=remedy)
