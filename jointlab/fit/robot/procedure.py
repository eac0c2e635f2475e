"""The fit of a whole robot, from its logs to a result."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from jointlab.data import PARAMETERS, Array, Estimate, InputError, Notice, require_choice
from jointlab.data.result import Covariance
from jointlab.data.robot import TERMS, Robot, RobotFit, RobotJoint, RobotLog, RobotTrace
from jointlab.fit import intervals
from jointlab.fit.identify.simulator import one_blas_thread
from jointlab.fit.robot import diagnosis
from jointlab.fit.robot.estimation import Estimation, corrected_links, given_terms
from jointlab.fit.robot.scoring import (
    Candidate,
    given_and_written,
    joint_score,
    robot_score,
    traces_of,
)
from jointlab.fit.robot.screening import CORRECTIONS, check_alike, chosen_joints, screened
from jointlab.fit.robot.uncertainty import Z95, Blocks

_CURVE_POINTS = 1500
_WORSE = 2.0  # a validation error over the fit's
_WORTH_SAYING = 0.8  # the error with the offsets and the delay, over that without


def _confirmed(fit: Estimation, blocks: Blocks, torques: Array) -> dict[int, tuple[Array, Array]]:
    """Those of the refined joints that a replay of the whole robot in MuJoCo also finds better."""
    if not (refined := fit.refined(blocks, torques)):
        return {}
    solution, terms = blocks.solution, np.array([given_terms(fit.robot)] * 2)
    terms[:, fit.joints] = solution.terms
    terms[1, [fit.joints[index] for index in refined]] = [values for values, _ in refined.values()]
    candidates = [Candidate(one, corrected_links(solution), solution.delay) for one in terms]
    (traces,) = traces_of(fit.robot, fit.logs, fit.driven, fit.joints, candidates)

    def is_better(joint: int) -> bool:
        before, after = (joint_score(traces, which, joint) for which in ("before", "fit"))
        return bool(before and after and after.rmse < before.rmse)

    return {index: one for index, one in refined.items() if is_better(fit.joints[index])}


def _terms(fit: Estimation, blocks: Blocks, torques: Array, notes: list[str]) -> Array:
    """Values, and two ends that also hold the fullest fit's, by measured joint and term."""
    values, ends = blocks.solution.terms.copy(), []
    for one in (blocks, fit.fullest):
        ends += [one.solution.terms + side * Z95 * fit.deviations(one) for side in (-1, 1)]
    low, high = np.min(ends, axis=0), np.max(ends, axis=0)
    refined = {} if fit.logs[0].command is None else _confirmed(fit, blocks, torques)
    for index, (terms, half) in refined.items():
        values[index] = terms
        low[index], high[index] = (
            np.minimum(low[index], terms - half),
            np.maximum(high[index], terms + half),
        )
    if refined:
        names = [fit.robot.joints[fit.joints[index]] for index in refined]
        notes.append(Notice("robot-refined", joints=names))
    return np.array([values, low, high])


def _joint(
    fit: Estimation, joint: int, terms: Array, left: Array | None, traces: Sequence[RobotTrace]
) -> RobotJoint:
    """`terms` are the values and their two ends, and `left` the torque that friction takes."""
    linear, parameters, speed, torque = fit.robot.linear[joint], {}, np.empty(0), np.empty(0)
    if left is not None:
        for name, numbers in zip(TERMS, terms.T, strict=True):
            unit = PARAMETERS[name].unit_on(linear=linear)
            parameters[name] = replace(intervals.estimate(name, *numbers), unit=unit)
        one = fit.fullest.solution.problem.equations[fit.joints.index(joint)]
        rows = np.flatnonzero(one.doubt <= np.quantile(one.doubt, 0.8))
        rows = rows[:: len(rows) // _CURVE_POINTS + 1]
        speed, torque = one.own[rows, 1], (one.windows @ left)[rows]
    given = dict(zip(TERMS[:3], given_terms(fit.robot)[joint].tolist(), strict=False))
    scores = [joint_score(traces, which, joint) for which in ("before", "fit")]
    return RobotJoint(
        parameters, given, left is not None, linear, scores[0], scores[1], speed, torque
    )


def _covariance(fit: Estimation, blocks: Blocks, parameters: dict[str, Estimate]) -> Covariance:
    """The fit's own correlations, with deviations as wide as the intervals."""
    places = np.r_[: blocks.solution.terms.size, -1][: len(parameters)]
    own = fit.fullest.covariance if blocks.solution.held else blocks.covariance
    own = own[np.ix_(places, places)]
    reach = np.array([max(e.high - e.value, e.value - e.low) for e in parameters.values()])
    scale = reach / Z95 / np.sqrt(own.diagonal())
    return Covariance(tuple(parameters), own * np.outer(scale, scale))


def _corrections(fit: Estimation, asked: Sequence[str] | None, notes: list[str]) -> list[str]:
    supported = [name for name in CORRECTIONS if fit.fullest.supports(name)]
    if asked is None:
        if "links" not in supported:
            notes.append(Notice("robot-links-kept"))
        return supported
    if lacking := [name for name in supported if name not in asked]:
        fit.warnings.append(Notice("robot-wants", corrections=lacking))
    return [name for name in CORRECTIONS if name in asked]


@one_blas_thread()
def fit_robot_logs(
    robot: Robot,
    logs: Sequence[RobotLog],
    *,
    validate: Sequence[RobotLog] = (),
    joints: Sequence[str] | None = None,
    fit: Sequence[str] | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> RobotFit:
    """Fit the friction, damping, armature and offset of each of the `joints` of `robot` to `logs`.

    `fit` names the corrections to make, of "links" and "delay". By default each is tried, and kept
    if held-out rows support it. The `validate` logs are only scored. `progress` is called with the
    share done and the stage.
    """
    for name in fit or ():
        require_choice(CORRECTIONS, fit=name)
    if not logs:
        raise InputError("There is no log to fit. Give at least one.")
    wanted, progress = chosen_joints(robot, joints), progress or (lambda share, stage: None)
    progress(0.0, "filtering the logs")
    logs, driven = zip(*(screened(robot, log) for log in logs), strict=True)
    others = [screened(robot, log) for log in validate]
    check_alike([*logs, *validate])
    steps = Estimation(robot, logs, np.array(driven), wanted, progress)
    notes = list(
        dict.fromkeys([*robot.notes, *(n for log in (*logs, *validate) for n in log.notes)])
    )
    free = _corrections(steps, fit, notes)
    progress(0.5, "checking the model against the logs")
    warnings = diagnosis.mismatch_warnings(steps)
    blocks = steps.chosen(free)
    solution, torques = blocks.solution, steps.link_torques(blocks.solution)
    notes += [*diagnosis.link_notes(steps, solution), *diagnosis.delay_notes(steps, solution)]

    given, links = given_terms(robot), corrected_links(solution)
    terms = np.array([given] * 3)
    terms[:, steps.joints] = _terms(steps, blocks, torques, notes)
    candidates = given_and_written(robot, terms[0], links)
    if robot.format == "urdf" or solution.delay or np.any(terms[1, :, 3] * terms[2, :, 3] > 0):
        candidates.append(Candidate(terms[0], links, solution.delay))
    progress(0.75, "scoring the model before and after")
    traces, *richer = traces_of(robot, logs, steps.driven, wanted, candidates, steps.motion)
    before, after = robot_score(traces, "before"), robot_score(traces, "fit")
    full = robot_score(richer[0], "fit") if richer else after
    assert before and after and full

    found = {}
    for joint in wanted:
        left = steps.holding(joint, terms[0, joint], solution.delay, torques)
        left = left if joint in steps.joints else None  # type: ignore[assignment]
        found[robot.joints[joint]] = _joint(steps, joint, terms[:, joint], left, traces)
    parameters = {
        f"{n}.{term}": e for n, one in found.items() for term, e in one.parameters.items()
    }
    of_torques = logs[0].command is None
    if "delay" in free:
        half = Z95 * float(np.sqrt(blocks.covariance[-1, -1]))
        parameters["delay"] = Estimate(
            solution.delay, solution.delay - half, solution.delay + half, "s"
        )
    if full.mae < _WORTH_SAYING * after.mae:
        notes.append(Notice("robot-unwritten", share=1 - full.mae / after.mae))
    if not warnings:  # after a mismatch, all else would be its symptoms
        warnings += diagnosis.model_warnings(steps) + steps.warnings
        warnings += diagnosis.joint_warnings(steps, blocks)
    result = RobotFit(
        robot,
        ", ".join(["coulomb", *free]),
        found,
        {robot.model.body(body).name or f"#{body}": link for body, link in links.items()},
        parameters,
        "torque" if of_torques else "position",
        before,
        after,
        full,
        tuple(traces),
        (*warnings, *[Notice("robot-no-better")] * (after.mae > before.mae)),
        tuple(notes),
        name=robot.name,
        kp=None if of_torques else logs[0].kp,
        kd=None if of_torques else logs[0].kd,
        covariance=_covariance(steps, blocks, parameters),
    )
    if not others:
        return result
    progress(0.9, "scoring the validation logs")
    unseen, known = zip(*others, strict=True)
    (traces,) = traces_of(robot, unseen, np.array(known), wanted, candidates[:2])
    return _validated(result, traces)


def _validated(result: RobotFit, traces: Sequence[RobotTrace]) -> RobotFit:
    before, after = robot_score(traces, "before"), robot_score(traces, "fit")
    if after is None:
        raise InputError(f"{traces[0].name}: No fitted joint moves in it. Validate on another log.")
    ratio = after.mae / result.fit.mae
    return replace(
        result,
        validation_before=before,
        validation=after,
        validation_traces=tuple(traces),
        warnings=(*result.warnings, *[Notice("robot-validation", ratio=ratio)] * (ratio > _WORSE)),
    )
