"""Fit one model: restart the search until it agrees with itself, then settle the time step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from jointlab.data import PARAMETERS, Joint
from jointlab.data.parameters import Integrator
from jointlab.fit.identify.search import Problem, Solution, polish
from jointlab.fit.identify.simulator import population_errors
from jointlab.fit.identify.space import Space
from jointlab.fit.intervals import inflation
from jointlab.models.joint import LANES

_SAME_COST = 0.005
_WHITE = 0.9
_FINEST = 1 / 8
_OTHER_INTEGRATOR: dict[str, Integrator] = {"Euler": "implicitfast", "implicitfast": "Euler"}

# The same fit with another stepping, and how many times as far as it the truth may lie.
Restepping = tuple[Solution, float]


def solve(
    problem: Problem,
    rng: np.random.Generator,
    restarts: int,
    known: Sequence[Joint] = (),
    tick: Callable[[float], None] = lambda share: None,
) -> Solution:
    """Polish the best `known` joint or the guess, then run CMA-ES up to `restarts` times.

    No search is needed once the residual is white noise, as no other minimum can be lower.
    """
    space = problem.space
    points = np.array([space.point_of(joint) for joint in known] + [space.guess])
    start = points[problem.costs(points).argmin() if known else 0]
    # A limit that is not reached has no slope, and a starting inertia may be far out.
    for name in ("inertia", "effort_limit"):
        if name in space.axes and not (known and name == "inertia"):
            points = np.vstack([start, space.along(name, start, LANES - 1)])
            start = points[problem.costs(points).argmin()]
    found = [polish(problem, start)]
    if found[0].local.whiteness > _WHITE:
        return found[0]
    for restart in range(restarts):
        found.sort(key=lambda solution: solution.cost)
        agreed = len(found) > 2 and found[2].cost < found[0].cost * (1 + _SAME_COST)
        if agreed or (restart and found[0].only_noise_left):
            break
        start = space.place_of(space.guess) + (rng.normal(0, 0.1, len(space)) if restart else 0)
        generations = len(space) * min(len(space), 6) + 3
        point = problem.explore(start, 0.15, rng, generations, within=0.03)
        found.append(refine(polish(problem, point), rng))
        tick((restart + 1) / restarts)
    best = min(found, key=lambda solution: solution.cost)
    for name in space.axes:
        if (twin := PARAMETERS[name].twin) and not best.only_noise_left:
            swapped = {name: getattr(best.joint, twin), twin: getattr(best.joint, name)}
            other = polish(problem, space.point_of(best.joint, **swapped))
            best = min(best, other, key=lambda one: one.cost)
    return best


def refine(solution: Solution, rng: np.random.Generator) -> Solution:
    """Sticking makes the cost rough, so a polish can stall: search its neighbourhood as well."""
    if solution.only_noise_left:
        return solution
    problem = solution.problem
    point = problem.explore(problem.space.place_of(solution.point), 0.02, rng, 12, within=0.002)
    again = polish(problem, point, solution.local)
    return min(solution, again, key=lambda one: one.cost)


def without_free_scale(solution: Solution) -> Solution | None:
    """The same fit at a gain scale of 1, if the logs cannot tell one scale from another.

    Scaling the drive, the inertia and every friction alike leaves the motion as it was. Only a
    known torque, such as gravity's or a limit that is reached, breaks the tie.
    """
    space, joint = solution.problem.space, solution.joint
    if not {"gain_scale", "inertia"} <= set(space.axes):
        return None
    factors = np.array([1 / joint.gain_scale, 0.7, 1.4])
    powers = {name: PARAMETERS[name].torque_power for name in space.axes}
    scaled = {name: getattr(joint, name) * factors**power for name, power in powers.items()}
    costs = population_errors(joint, scaled, solution.problem.runs)[0].mean(axis=0)
    if costs[1:].min() > 1.05 * solution.cost:
        return None
    pinned = Space(space.joint, {n: axis for n, axis in space.axes.items() if n != "gain_scale"})
    start = pinned.point_of(joint, **{name: row[0] for name, row in scaled.items()})
    return polish(Problem(pinned, solution.problem.runs), start)


def restepped(solution: Solution, like: Joint, *, iterations: int = 25) -> Solution:
    """The same fit, polished with the time step and the integrator of `like`."""
    space = solution.problem.space
    joint = replace(space.joint, time_step=like.time_step, integrator=like.integrator)
    problem = Problem(Space(joint, space.axes), solution.problem.runs)
    return polish(problem, solution.point, solution.local, iterations=iterations)


def settle_stepping(solution: Solution, first_step: float) -> tuple[Solution, list[Restepping]]:
    """Change the stepping while that clearly fits better, down to an eighth of `first_step`.

    A step of h acts like a lead of h/2, and changes the inertia by kd·h/2. That is far more than
    the error of a good fit, so the logs decide: a real joint wants a fine step, and a simulated
    one the step that made it. Also returns the steppings that the logs do not rule out.
    """
    joint, former = solution.joint, None
    trials = []
    if joint.back_emf or any(run.inputs[:, 2].any() for run in solution.problem.runs):
        trials.append(replace(joint, integrator=_OTHER_INTEGRATOR[joint.integrator]))
    while solution.joint.time_step > 1.01 * _FINEST * first_step:
        step = solution.joint.time_step
        trials.append(replace(solution.joint, time_step=step / 2))
        others = [restepped(solution, trial, iterations=3) for trial in trials]
        winners = [other for other in others if _worth_switching(other, solution)]
        if not winners:
            others += [former] if former else []
            ruled_out = 0.02 if solution.only_noise_left else 0.15
            # Halving the step goes half of the way to continuous time.
            return solution, [
                (other, max(step / other.joint.time_step, 1.0))
                for other in others
                if not _better(solution, other, ruled_out)
            ]
        best = min(winners, key=lambda other: other.cost)
        former, solution, trials = solution, polish(best.problem, best.point, best.local), []
    twice = replace(joint, time_step=2 * joint.time_step)
    return solution, [(former or restepped(solution, twice, iterations=2), -1.0)]


def _worth_switching(other: Solution, solution: Solution) -> bool:
    """A finer step is nearer to a real joint, so it needs less proof than another integrator."""
    finer = other.joint.time_step < solution.joint.time_step
    return _better(other, solution, 0.002 if finer and solution.only_noise_left else 0.03)


def effective_samples(solution: Solution) -> float:
    """How many independent samples the residuals are worth, were they a first-order process."""
    correlation = max(1 - solution.local.whiteness, 0.0)
    return max(solution.problem.rows / inflation(correlation), 2.0 * len(solution.point))


def _better(one: Solution, other: Solution, least_gain: float) -> bool:
    """By a likelihood ratio, and by more than the polish itself leaves unsettled."""
    margin = max(10 / effective_samples(one), least_gain)
    return one.cost * (1 + margin) < other.cost
