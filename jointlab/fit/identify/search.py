"""The global search by CMA-ES, and the local one by Levenberg-Marquardt steps.

The cost is the mean over logs of the RMS position error of a free run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from cmaes import CMA
from numpy.typing import NDArray

from jointlab.data import Array, Joint
from jointlab.fit.identify.simulator import Run, for_each, population_errors, population_motion
from jointlab.fit.identify.space import Space
from jointlab.fit.least_squares import batch_of_steps
from jointlab.models.joint import LANES

BLOCKS = 48


@dataclass(frozen=True, eq=False)
class Problem:
    space: Space
    runs: Sequence[Run]

    @property
    def rows(self) -> int:
        return sum(len(run.time) for run in self.runs)

    def costs(self, points: Array) -> Array:
        candidates = self.space.candidates(points)
        return population_errors(self.space.joint, candidates, self.runs)[0].mean(axis=0)

    def explore(
        self, place: Array, spread: float, rng: np.random.Generator, generations: int, within: float
    ) -> Array:
        """The best point that CMA-ES finds from a place."""

        def costs(places: Array) -> Array:
            return self.costs(self.space.point_at(places))

        best = evolve(costs, place, spread, rng, generations=generations, tolerance=within)
        return self.space.point_at(best)


def evolve(
    costs: Callable[[Array], Array],
    start: Array,
    spread: float,
    rng: np.random.Generator,
    *,
    generations: int,
    tolerance: float,
) -> Array:
    """The best point of CMA-ES in the unit box, once half a generation costs within `tolerance`."""
    strategy = CMA(start, spread, seed=int(rng.integers(2**31)), population_size=LANES)
    best, least = start, np.inf
    for _ in range(generations):
        samples = np.array([strategy.ask() for _ in range(LANES)])
        # Mirrored at the walls: drawing again until a sample is inside would shun the bounds.
        points = 1 - np.abs(1 - samples % 2)
        values = costs(points)
        strategy.tell(list(zip(samples, values, strict=True)))
        if values.min() < least:
            best, least = points[values.argmin()], values.min()
        if np.median(values) <= least * (1 + tolerance):
            break
    return best


@dataclass(frozen=True, eq=False)
class Linearisation:
    """How the residuals change near a point, summed over blocks of rows.

    `blocks[k]` is ZᵀZ for Z = [Jacobian, residual], weighted as its run is in the
    cost. `run_of` gives each block's run. `whiteness` is one minus the
    correlation of neighbouring residuals: 1 for pure noise, near 0 for a smooth misfit.
    """

    blocks: Array
    run_of: NDArray[np.intp]
    cost: float
    whiteness: float

    @property
    def curvature(self) -> Array:
        return self.blocks[:, :-1, :-1].sum(axis=0)

    @property
    def gradient(self) -> Array:
        return self.blocks[:, :-1, -1].sum(axis=0)


def _difference_steps(local: Linearisation, stride: Array) -> Array:
    """Steps for the next differences, one a row, each moving the run by about half its error.

    They lie along the principal axes. Sticking makes the runs rough, and steps along each
    parameter alone would mistake that roughness for a slope along a flat valley.
    """
    curvatures, axes = np.linalg.eigh(local.curvature * np.outer(stride, stride) / local.cost)
    return (stride[:, None] * axes / np.sqrt(1 + 4 * curvatures.clip(0))).T


def linearise(problem: Problem, point: Array, earlier: Linearisation | None) -> Linearisation:
    """Central differences, side by side in the lanes. `earlier` tells how far to step."""
    space, size, runs, rows = problem.space, len(point), problem.runs, problem.rows
    stride = space.stride(point)
    steps = np.diag(stride / 20) if earlier is None else _difference_steps(earlier, stride)
    above, below = space.simulable(point + steps), space.simulable(point - steps)
    candidates = space.candidates(np.vstack([above, below, point]))
    mixing = np.zeros((2 * size + 1, size + 1))
    mixing[:size, :size] = np.linalg.pinv(above - below, 1e-14).T
    mixing[size:-1], mixing[-1, -1] = -mixing[:size], -1

    # A log in which nothing moves may be fitted exactly, and must not then outweigh the rest.
    least_error = np.mean([run.noise for run in runs]) / 2

    def summarise(run: Run) -> tuple[Array, float, float]:
        positions, _ = population_motion(space.joint, candidates, run)
        if not np.abs(positions[-1]).max() < 1e30:  # an unstable run has no slope to follow
            return np.zeros((1, size + 1, size + 1)), 1e30, 0.0
        terms = positions @ mixing
        terms[:, -1] += run.position
        if not run.scored.all():
            terms = terms[run.scored > 0]
        parts = np.array_split(terms, max(1, round(BLOCKS * len(terms) / rows)))
        blocks = np.array([part.T @ part for part in parts]) / len(terms)
        error = np.sqrt(blocks[:, -1, -1].sum()) + 1e-30
        whiteness = np.mean(np.diff(terms[:, -1]) ** 2) / (2 * error**2)
        return blocks / (max(error, least_error) * len(runs)), error, whiteness

    blocks, errors, whiteness = zip(*for_each(runs, summarise), strict=True)
    run_of = np.repeat(np.arange(len(runs)), [len(part) for part in blocks])
    mean_whiteness = float(np.average(whiteness, weights=errors))
    return Linearisation(np.concatenate(blocks), run_of, float(np.mean(errors)), mean_whiteness)


@dataclass(frozen=True, eq=False)
class Solution:
    """A point of a problem, its cost, and the last linearisation on the way there."""

    problem: Problem
    point: Array
    cost: float
    local: Linearisation

    @property
    def joint(self) -> Joint:
        return self.problem.space.joint_at(self.point)

    @property
    def only_noise_left(self) -> bool:
        floor = np.median([run.noise for run in self.problem.runs])
        return bool(self.local.whiteness > 0.6 or self.cost < 1.3 * floor)


def polish(
    problem: Problem,
    start: Array,
    earlier: Linearisation | None = None,
    *,
    iterations: int = 25,
    tolerance: float = 5e-4,
) -> Solution:
    """Descend from `start` until a step gains less than `tolerance` of the cost."""
    point = start
    for _ in range(iterations):
        local = linearise(problem, point, earlier)
        trials = batch_of_steps(local, point)
        costs, cost = problem.costs(trials), local.cost
        if costs.min() < cost:
            point, cost = trials[costs.argmin()], float(costs.min())
        if earlier is not None and cost > local.cost * (1 - tolerance):
            break
        earlier = local
    return Solution(problem, point, cost, local)
