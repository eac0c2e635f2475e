"""From the fit of a rigid joint to one with backlash and flex, if the logs show them."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from jointlab.data import PARAMETERS, Estimate, Identification, InputError, JointLog, Notice
from jointlab.data.identification import mean_score
from jointlab.data.notices import has_code
from jointlab.fit import intervals
from jointlab.fit.gearbox import diagnosis, outcome, signs
from jointlab.fit.gearbox.choice import Choice, choose
from jointlab.fit.gearbox.plan import GEAR_CHOICES, planned
from jointlab.fit.gearbox.uncertainty import ends, estimates, gap_is_crossed
from jointlab.fit.identify.diagnosis import reader_notes, validation_warnings
from jointlab.fit.identify.motion import is_torque_log
from jointlab.fit.identify.simulator import Run, one_blas_thread
from jointlab.fit.identify.uncertainty import at_any_scale

# What the rigid fit said that holds for two masses as well.
_STILL_TRUE = ("looks-like-degrees", "free-scale", "load-unseen", "one-way", "short-runs")
_MISFITS = ("misfit", "misfit-remains", "torque-misfit", "torque-pattern")
_FEWEST_ROWS = 200  # ten for each unknown that the search frees
_GROSS = 0.3  # of the motion


@one_blas_thread()
def with_gears(
    rigid: Identification,
    *,
    model: str,
    fit: Sequence[str],
    given: Collection[str],
    seed: int,
    progress: Callable[[float, str], None],
) -> Identification:
    """`rigid` itself if nothing speaks of the gears, or else with what the logs show of them.

    `model`, `fit` and `seed` are those of `identify`, and `given` names what the caller knew.
    """
    is_asked = any(name in fit for name in GEAR_CHOICES)
    paired = [one for one in rigid.traces if one.log.output_position is not None]
    if not (paired or is_asked or model == "auto"):
        return rigid
    used = replace(rigid, traces=tuple(paired or rigid.traces))
    runs = [Run.of(trace.log, rigid.joint.duty_gain) for trace in used.traces]
    if not is_asked and not (signs.twist_of(runs) if paired else signs.misfits(runs, used)):
        return _rigid_between_encoders(rigid, runs) if paired else rigid
    if (rows := sum(len(run.time) for run in runs)) < _FEWEST_ROWS:
        if is_asked:
            raise InputError(
                f"{rigid.name}: {rows} rows are too few to fit a motor and a link. Record at least "
                f"{_FEWEST_ROWS}, or leave backlash and gear_stiffness out of `fit`."
            )
        if paired:
            return _rigid_between_encoders(rigid, runs)
        return _saying(rigid, [], [Notice("gears-untried", rows=_FEWEST_ROWS)] * _is_misfit(rigid))
    progress(0.0, "trying backlash and flex")
    choice = choose(planned(used, runs, model, fit, given), runs, used, np.random.default_rng(seed))
    progress(0.8, "finding the intervals")
    if choice.is_taken:
        return _two_masses(rigid, used, choice)
    if paired:
        faults = {name: choice.fit.values[name] for name in ("slant", "skew")}
        return _rigid_between_encoders(rigid, runs, **faults)
    if choice.is_seen:
        return _in_doubt(rigid, choice)
    return _saying(rigid, [], [Notice("gears-unhelpful")] * _is_misfit(rigid))


def _is_misfit(rigid: Identification) -> bool:
    return any(has_code(one, code) for one in rigid.warnings for code in _MISFITS)


def _rigid_between_encoders(
    rigid: Identification, runs: Sequence[Run], slant: float = 0.0, skew: float = 0.0
) -> Identification:
    """With what the twist allows of the gears, or a warning if it is there and unexplained."""
    if twist := signs.twist_of(runs, slant, skew):
        return _saying(rigid, [Notice("twist-unexplained", twist=twist, unit=runs[0].unit)], [])
    bounded = _bounded(rigid, *signs.rigid_bounds(runs, rigid, slant, skew))
    return _saying(bounded, [*diagnosis.ratio_warnings(slant)], [*diagnosis.skew_notes(skew)])


def _saying(result: Identification, warnings: list[Notice], notes: list[Notice]) -> Identification:
    return replace(result, warnings=(*warnings, *result.warnings), notes=(*result.notes, *notes))


def _units(result: Identification) -> dict[str, str]:
    is_linear = result.traces[0].log.linear
    return {name: row.unit_on(linear=is_linear) for name, row in PARAMETERS.items()}


def _bounded(result: Identification, gap: float, stiffness: float) -> Identification:
    """Says how much of a gap, and of flex, could hide from two encoders in a joint without them."""
    units, joint, found, notes = _units(result), result.joint, dict(result.parameters), []
    own = found.get("backlash", intervals.estimate("backlash", 0.0, 0.0, 0.0))
    found["backlash"] = intervals.covering(own, [gap])
    if not joint.backlash and math.isfinite(gap):
        notes.append(Notice("no-backlash", gap=gap, unit=units["backlash"]))
    if math.isinf(joint.gear_stiffness):
        notes.append(Notice("no-flex", stiffness=stiffness, unit=units["gear_stiffness"]))
    result = replace(result, parameters={n: found[n] for n in PARAMETERS if n in found})
    return _saying(result, [Notice("gap-uncrossed")] * math.isinf(gap), notes)


def _in_doubt(rigid: Identification, choice: Choice) -> Identification:
    """The rigid joint, in intervals that also hold the values of the one with loose gears."""
    other, joint = ends(choice.fit)[0], choice.fit.joint

    def widened(name: str, own: Estimate) -> Estimate:
        reach = [x for x in other.get(name, [getattr(joint, name)]) if math.isfinite(x)]
        both = intervals.covering(own, reach)
        return intervals.estimate(name, both.value, both.low, both.high)

    found = {name: widened(name, own) for name, own in rigid.parameters.items()}
    warning = Notice("gears-suspected", causes=diagnosis.named(choice.fit))
    return _saying(replace(rigid, parameters=found), [warning], [])


def _two_masses(rigid: Identification, used: Identification, choice: Choice) -> Identification:
    fit, logs = choice.fit, [trace.log for trace in rigid.traces]
    tests: list[JointLog] = [trace.log for trace in rigid.validation_traces]
    found, covariance = estimates(choice)
    traces, held = outcome.traces(fit, logs, rigid), outcome.traces(fit, tests, rigid)
    score, validation = mean_score(traces), mean_score(held) if held else None
    held_out, ladder = outcome.cross_validated(fit, used, score.mae)
    runs = [one.run for one in fit.problem.stretches]
    motion = float(np.mean([run.motion for run in runs]))
    kept = (*_STILL_TRUE, *["torque-gross-misfit"] * choice.is_poor)
    warnings, notes = (
        [one for one in said if any(has_code(one, code) for code in kept)]
        for said in (rigid.warnings, rigid.notes)
    )
    if not score.rmse < _GROSS * motion:
        warnings.append(Notice("gross-misfit", error=score.rmse, motion=motion, unit=runs[0].unit))
    warnings += diagnosis.fit_warnings(choice, found)
    if any(has_code(one, "free-scale") for one in rigid.warnings):
        found = at_any_scale(found, PARAMETERS["gain_scale"].search(fit.problem.plan.scales))  # type: ignore[misc]
    warnings += validation_warnings(runs, score, validation)
    notes += diagnosis.sensor_notes(fit, all(map(is_torque_log, logs)))
    if "breakaway" not in fit.terms:
        most, unit = found["breakaway"].high, _units(rigid)["breakaway"]
        notes.append(Notice("breakaway-unmeasured", most=most, unit=unit))
    if len(used.traces) < len(logs):
        notes.append(Notice("unpaired-logs", count=len(logs) - len(used.traces)))
    result = replace(
        rigid,
        model=outcome.model_of(fit),
        parameters={name: found[name] for name in PARAMETERS if name in found},
        joint=fit.joint,
        warnings=tuple(warnings),
        notes=(*reader_notes([*logs, *tests]), *notes),
        fit=score,
        validation=validation,
        traces=traces,
        validation_traces=held,
        ladder=ladder,
        covariance=covariance,
        held_out=held_out,
    )
    if not fit.problem.has_two:
        return result
    wide = ends(choice.widest)[0]
    gap = wide["backlash"][1] if gap_is_crossed(choice.widest) else math.inf
    return _bounded(result, gap, wide["gear_stiffness"][0])
