"""The identification of the *asimpledog* notes, as published, computed from the book's cards.

It fits breakaway, sliding friction and damping at one gain setting, with everything else fixed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointlab.data import Array, Joint, JointLog, Trace
from jointlab.fit.identify.search import evolve
from jointlab.fit.identify.simulator import Candidates, Run, for_each, population_motion, simulate
from jointlab.formulas.identification import fit_objective, huber_loss, log_scaling, position_rmse

# `ratio` is sliding friction over breakaway.
BOUNDS = {"breakaway": (0.02, 0.45), "ratio": (0.005, 0.6), "damping": (1e-5, 0.05)}
HUBER_DELTA = 1.5
GOOD_RMSE = 0.02  # rad
SPEED_SCALE = 0.1  # rad/s. The notes do not give it, so this is our choice.


@dataclass(frozen=True, eq=False)
class PublishedFit:
    """The best joint and its objective.

    `place` is each parameter of `BOUNDS` on its log scale from 0 to 1. `history` is the least
    objective in each generation.
    """

    joint: Joint
    objective: float
    place: dict[str, float]
    history: Array
    traces: tuple[Trace, ...]
    validation_traces: tuple[Trace, ...]

    @property
    def rmse(self) -> Array:
        """Of each fitted log, in rad."""
        return np.array([trace.score.rmse for trace in self.traces])

    @property
    def on_bounds(self) -> tuple[str, ...]:
        """The parameters within 2 % of an end of their log scale."""
        return tuple(name for name, place in self.place.items() if abs(place - 0.5) > 0.48)


def _candidates(points: Array) -> dict[str, Array]:
    low, high = np.array(list(BOUNDS.values())).T
    breakaway, ratio, damping = log_scaling.x_p(xi=points, x_min=low, x_max=high).T
    return {"breakaway": breakaway, "friction": ratio * breakaway, "damping": damping}


def _objectives(
    joint: Joint, candidates: Candidates, runs: Sequence[Run], speed_scale: float
) -> Array:
    def terms(run: Run) -> tuple[Array, Array]:
        log, rows = run.log, len(run.time)
        speed = np.gradient(log.position, log.time) if log.velocity is None else log.velocity
        positions, speeds = population_motion(joint, candidates, run, with_speeds=True)
        errors = position_rmse.e_j(theta=log.position[:, None], theta_sim=positions)
        losses = huber_loss.H_j(
            theta_dot=speed[:, None], theta_dot_sim=speeds, sigma_v=speed_scale, delta_H=HUBER_DELTA
        )
        return (
            position_rmse.R_i(squares=(errors**2).sum(axis=0), N_i=rows),
            huber_loss.H_i(losses=losses.sum(axis=0), N_i=rows),
        )

    rmse, huber = np.array(for_each(runs, terms)).swapaxes(0, 1)
    return fit_objective.L_fit(
        R_mean=rmse.mean(axis=0),
        R_worst=np.sort(rmse, axis=0)[-3:].mean(axis=0),
        R_good=GOOD_RMSE,
        H_mean=huber.mean(axis=0),
    )


def published_objective(
    logs: Sequence[JointLog], joint: Joint, *, speed_scale: float = SPEED_SCALE
) -> float:
    """The three-term objective of one joint."""
    runs = [Run.of(log, joint.duty_gain) for log in logs]
    return float(_objectives(joint, {}, runs, speed_scale)[0])


def fit_published(
    logs: Sequence[JointLog],
    joint: Joint,
    *,
    validate: Sequence[JointLog] = (),
    seed: int = 0,
    speed_scale: float = SPEED_SCALE,
) -> PublishedFit:
    """Search `BOUNDS` by CMA-ES. `joint` gives what is fixed: inertia, gravity, limits, delay."""
    runs = [Run.of(log, joint.duty_gain) for log in logs]
    history = []

    def objectives(points: Array) -> Array:
        values = _objectives(joint, _candidates(points), runs, speed_scale)
        history.append(values.min())
        return values

    rng = np.random.default_rng(seed)
    point = evolve(objectives, np.full(3, 0.5), 0.25, rng, generations=40, tolerance=2e-4)
    found = {name: float(values[0]) for name, values in _candidates(point[None]).items()}
    best = replace(joint, **found)  # type: ignore[arg-type]
    return PublishedFit(
        best,
        float(min(history)),
        dict(zip(BOUNDS, point.tolist(), strict=True)),
        np.array(history),
        tuple(simulate(best, log) for log in logs),
        tuple(simulate(best, log) for log in validate),
    )
