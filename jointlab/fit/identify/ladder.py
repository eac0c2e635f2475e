"""Choose a model by cross-validation, preferring the simpler one within the scatter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jointlab.data import Array
from jointlab.data.identification import Rung
from jointlab.fit.identify.search import Problem, Solution, polish
from jointlab.fit.identify.simulator import Run, population_errors
from jointlab.fit.identify.solve import refine, restepped, settle_stepping, solve
from jointlab.fit.identify.space import Space

_FOLDS = 4
# A richer model must also gain this share of the error, however small the scatter.
_WORTHWHILE = 0.03
# A gain below this share of the motion is within the error of the stepping itself.
_RESOLUTION = 5e-5
# One wild log can make the scatter of a few logs huge. It allows no more than this share.
_MOST_SCATTER = 0.1

Choice = tuple[str, tuple[str, ...]]  # a model, and the extras freed beside it


@dataclass(frozen=True, eq=False)
class Fold:
    fitted: list[Run]
    held_out: list[Run]


def _folds_in_time(runs: Sequence[Run]) -> list[Fold]:
    """Each log still runs from its start, but two eighths of it count only for the score."""
    folds = [Fold([], []) for _ in range(_FOLDS)]
    for run in runs:
        eighth = np.arange(len(run.time)) * 2 * _FOLDS // len(run.time)
        for index, fold in enumerate(folds):
            fold.fitted.append(replace(run, scored=1.0 * (eighth % _FOLDS != index)))
            for hidden in (index, index + _FOLDS):
                fold.held_out.append(replace(run, scored=1.0 * (eighth == hidden)))
    return folds


def split_into_folds(runs: Sequence[Run]) -> list[Fold]:
    """Spread each gain setting over the folds. Too few logs are split in time instead.

    Leaving out a whole gain setting would test extrapolation, and reject a limit that only the
    highest gain reaches. Each setting starts one fold later, so that no motion is left out whole.
    """
    if len(runs) < _FOLDS:
        return _folds_in_time(runs)
    settings: dict[tuple[float, ...], list[Run]] = {}
    for run in runs:
        settings.setdefault(tuple(run.inputs[:, 1:3].max(axis=0)), []).append(run)
    ordered: list[Run] = []
    for index, gains in enumerate(sorted(settings)):
        turn = 0 if len(settings[gains]) % _FOLDS else index % _FOLDS
        ordered += settings[gains][turn:] + settings[gains][:turn]
    groups = [ordered[fold::_FOLDS] for fold in range(_FOLDS)]
    return [Fold([run for run in runs if run not in group], group) for group in groups]


def _errors(solution: Solution, runs: Sequence[Run]) -> Array:
    return population_errors(solution.joint, {}, runs)[1][:, 0]


def _held_out_errors(
    solution: Solution, folds: Sequence[Fold], rng: np.random.Generator, *, could_win: bool
) -> Array:
    """Each run's mean absolute error, under a refit that did not see it.

    A polish that stalls keeps what the full fit learnt from that run, which flatters the model.
    So a model that could win is searched afresh around its optimum.
    """
    errors = []
    for fold in folds:
        problem = Problem(solution.problem.space, fold.fitted)
        refit = polish(problem, solution.point, solution.local, iterations=8)
        errors.append(_errors(refine(refit, rng) if could_win else refit, fold.held_out))
    return np.concatenate(errors)


@dataclass(frozen=True, eq=False)
class _Entry:
    solution: Solution
    held_out: Array


def _scatter(entry: _Entry, best: _Entry) -> float:
    difference = entry.held_out - best.held_out
    return float(difference.std(ddof=1) / math.sqrt(len(difference)))


def _rank(entries: dict[Choice, _Entry]) -> tuple[list[Choice], Choice, _Entry]:
    """The choices from simple to rich, the first that is as good as the best, and the best."""
    order = sorted(
        entries, key=lambda key: (len(entries[key].solution.point), entries[key].held_out.mean())
    )
    best = min(entries.values(), key=lambda entry: entry.held_out.mean())
    least = best.held_out.mean()
    floor = _RESOLUTION * np.median([run.position.std() for run in best.solution.problem.runs])

    def good_enough(entry: _Entry) -> bool:
        scatter = min(_scatter(entry, best), _MOST_SCATTER * least)
        allowance = max(scatter, _WORTHWHILE * least, float(floor))
        return bool(entry.held_out.mean() <= least + allowance)

    return order, next(key for key in order if good_enough(entries[key])), best


def cross_validate(
    space_of: Callable[[str, Sequence[str]], Space],
    runs: Sequence[Run],
    models: Sequence[str],
    extras: tuple[str, ...],
    rng: np.random.Generator,
    progress: Callable[[float, str], None],
) -> tuple[Solution, tuple[Rung, ...]]:
    """Compare the `models` with all `extras` free, then try the winner without each in turn."""
    solutions: dict[Choice, Solution] = {}
    entries: dict[Choice, _Entry] = {}
    first = list(dict.fromkeys([(models[0], ()), *((model, extras) for model in models)]))
    tasks = 2 * (len(first) + len(extras))
    folds = split_into_folds(runs)

    def fit(choice: Choice, space: Space, restarts: int) -> None:
        progress((len(solutions) + len(entries)) / tasks, f"fitting {choice[0]}")
        known = [solution.joint for solution in solutions.values()]
        solutions[choice] = solve(Problem(space, runs), rng, restarts, known)

    def score(choice: Choice) -> None:
        progress((len(solutions) + len(entries)) / tasks, f"cross-validating {choice[0]}")
        solution = solutions[choice]
        could_win = solution.cost < 1.6 * min(other.cost for other in solutions.values())
        errors = _held_out_errors(solution, folds, rng, could_win=could_win)
        entries[choice] = _Entry(solution, errors)

    for choice in first:
        fit(choice, space_of(*choice), 1 if choice == first[0] else 2)
    # A wrong step is a misfit that a richer model could win by imitating, so it is settled first.
    closest = min(solutions.values(), key=lambda solution: solution.cost)
    first_step = closest.joint.time_step
    settled, _ = settle_stepping(closest, first_step)
    for choice in first:
        if settled is not closest:
            solutions[choice] = restepped(solutions[choice], settled.joint)
        score(choice)

    for extra in extras:
        _, (model, kept), _ = _rank(entries)
        choice = (model, tuple(name for name in kept if name != extra))
        if choice not in entries:
            winner = solutions[model, kept].problem.space
            fit(choice, Space(winner.joint, space_of(*choice).axes), 1)
            if extra == "delay":  # it may only have been making up for the lead of a coarse step
                solutions[choice], _ = settle_stepping(solutions[choice], first_step)
            score(choice)

    order, chosen, best = _rank(entries)
    ladder = tuple(
        Rung(
            *choice,
            joint=solutions[choice].joint,
            fit=float(_errors(solutions[choice], runs).mean()),
            held_out=float(entries[choice].held_out.mean()),
            scatter=_scatter(entries[choice], best),
            chosen=choice == chosen,
        )
        for choice in order
    )
    return solutions[chosen], ladder
