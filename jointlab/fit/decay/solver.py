"""The least-squares fit of a motion, with no loss allowed below zero."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from jointlab.data import Array, Peaks
from jointlab.fit import intervals
from jointlab.fit.decay.motion import TERMS, Motion
from jointlab.fit.decay.samples import Samples
from jointlab.fit.decay.scatter import Scatter, measure_scatter
from jointlab.fit.least_squares import LEAST_DAMPING, bounded_step, levenberg_marquardt
from jointlab.models.swing import KAPPA, OMEGA, SIGMA, UNKNOWNS, normal_equations

Terms = tuple[str, ...]
ALL_TERMS: Terms = tuple(TERMS)
_LOSSES = np.array(list(TERMS.values()))
# A weak belief that the frequency stays within this share of its mean. It holds the clock's
# knots in gaps and where the swing has sunk into the noise, and makes ω_n the mean frequency.
_LIKELY_DRIFT = 0.005
# Below this share of the swing a residual is rounding and integration error, so it is no evidence.
_FINEST_DETAIL = 1e-5


@dataclass(frozen=True, eq=False)
class Fit:
    """A motion set against samples. `cost` is the sum of squares, with the drift's penalty."""

    samples: Samples
    motion: Motion
    terms: Terms
    residuals: Array
    turns: Peaks
    sticks: bool
    cost: float
    curvature: Array
    gradient: Array

    @cached_property
    def free(self) -> NDArray[np.bool_]:
        return _free(self.motion, self.terms)

    @cached_property
    def size(self) -> float:
        """Half the range of the fitted signal."""
        return float(np.ptp(self.signal)) / 2

    @cached_property
    def signal(self) -> Array:
        return self.samples.value - self.residuals - self.motion.level_at(self.samples.time)

    @cached_property
    def noise(self) -> float:
        """The standard deviation of one sample about the model."""
        spare = max(len(self.residuals) - int(self.free.sum()), 1)
        deviation = float(np.sqrt(self.residuals @ self.residuals / spare))
        return max(deviation, _FINEST_DETAIL * self.size, 1e-100)

    @cached_property
    def scatter(self) -> Scatter:
        path = self.motion.path(self.samples.time)
        half_swing = np.searchsorted(path.turns.time, self.samples.time)
        return measure_scatter(self.residuals, self.noise**2, path, half_swing, len(self.terms))

    @cached_property
    def unit_work(self) -> dict[str, float]:
        """In proportion to each term's work on this motion, if its coefficient were 1."""
        motion, time = replace(self.motion, is_rate=True), self.samples.time
        speed = np.abs(motion.path(np.linspace(time[0], time[-1], 17 * len(self.turns) + 17)).value)
        powers = {"viscous": 2 * speed**2, "coulomb": motion.omega**2 * speed, "drag": speed**3}
        return {term: float(power.sum()) for term, power in powers.items()}

    @cached_property
    def unit_covariance(self) -> Array:
        """Of the six coefficients, if each sample had an independent error of variance 1."""
        inverse = np.zeros_like(self.curvature)
        block = np.ix_(self.free, self.free)
        inverse[block] = intervals.unit_covariance(self.curvature[block])
        return inverse[:UNKNOWNS, :UNKNOWNS]


def evaluate(samples: Samples, motion: Motion, terms: Terms, noise: float) -> Fit:
    """The residuals and normal equations of a motion. `noise` weighs the drift's penalty."""
    path = motion.path(samples.time)
    residuals = samples.value - path.value - motion.level_at(samples.time)
    count = len(motion.unknowns)
    curvature, gradient = np.zeros((count, count)), np.zeros(count)
    normal_equations(
        path.table, residuals, samples.time, motion.jumps, motion.knots, curvature, gradient
    )
    cost = float(residuals @ residuals)
    if knots := len(motion.knots):
        weight = (noise / _LIKELY_DRIFT / (motion.knots[1] - motion.knots[0])) ** 2
        differences = np.diff(np.eye(knots), axis=0)
        penalty = weight * differences.T @ differences
        curvature[-knots:, -knots:] += penalty
        gradient[-knots:] -= penalty @ motion.shifts
        cost += float(motion.shifts @ penalty @ motion.shifts)
    cost = cost if math.isfinite(cost) else math.inf  # so that a runaway loses every comparison
    return Fit(
        samples, motion, terms, residuals, path.turns, path.sticks, cost, curvature, gradient
    )


def solve(
    samples: Samples,
    motion: Motion,
    terms: Terms,
    noise: float,
    *,
    tolerance: float = 1e-3,
    iterations: int = 40,
) -> Fit:
    """Descend from `motion` until the predicted reduction is under `tolerance` of one variance."""

    def linearise(unknowns: Array) -> Fit | None:
        moved = motion.with_unknowns(unknowns)
        return evaluate(samples, moved, terms, noise) if _is_sane(moved, motion) else None

    fit, share = evaluate(samples, motion, terms, noise), tolerance / len(samples)
    return levenberg_marquardt(
        linearise, motion.unknowns, fit, _bounds(fit.free), tolerance=share, iterations=iterations
    )


def reduced(fit: Fit, terms: Terms, *, steady: bool = False) -> Motion:
    """A start for a smaller model, in which what remains makes up for what is taken out."""
    free = _free(fit.motion, terms)
    if steady:
        free[len(free) - len(fit.motion.knots) :] = False
    unknowns, (low, high) = fit.motion.unknowns, _bounds(free)
    damping = LEAST_DAMPING * fit.curvature.diagonal()
    step = bounded_step(fit.curvature, fit.gradient, low - unknowns, high - unknowns, damping)
    motion = fit.motion.with_unknowns(unknowns + step)
    if not _is_sane(motion, fit.motion):
        motion = fit.motion.with_unknowns(unknowns * free)
    return replace(motion, knots=np.empty(0), shifts=np.empty(0)) if steady else motion


def _free(motion: Motion, terms: Terms) -> NDArray[np.bool_]:
    free = np.ones(len(motion.unknowns), bool)
    free[_LOSSES] = [term in terms for term in TERMS]
    if len(motion.knots):
        free[-len(motion.knots)] = False
    return free


def _bounds(free: NDArray[np.bool_]) -> tuple[Array, Array]:
    """An unknown that is not free is held at zero."""
    high = np.where(free, np.inf, 0.0)
    low = -high
    low[_LOSSES] = 0.0
    return low, high


def _is_sane(motion: Motion, origin: Motion) -> bool:
    """Whether a trial is near enough to a swing to be worth integrating."""
    coefficients = motion.coefficients
    return bool(
        0.4 < coefficients[OMEGA] / origin.omega < 2.5
        and coefficients[SIGMA] < 2 * motion.omega
        and coefficients[KAPPA] < 1e4
        and (not len(motion.knots) or np.abs(motion.drift).max() < 0.5)
    )
