"""How near the free-decay fit comes to the best precision possible, and how honest it is.

The book's pendulum is simulated by SciPy and sampled at 100 Hz for 40 s, with 0.05° of noise and
4096 counts a turn. Every fit is the default one: it finds the swing and chooses the model itself.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from measure import Targets

from jointlab.course.bench.exact_swing import ExactSwing
from jointlab.course.bench.sensor import measure
from jointlab.course.rig import Rig
from jointlab.data.recording import Recording
from jointlab.data.result import Estimate
from jointlab.fit.decay import fit_recording

TIME = np.arange(4001) / 100
NOISE, COUNTS = np.radians(0.05), 4096
RELEASES = (5, 20, 60, 150)
TERMS = {"viscous": "decay_rate", "coulomb": "dead_band", "drag": "drag_rate"}


def book_pendulum(release_deg: float) -> ExactSwing:
    rig = Rig()
    decay_rate, dead_band = rig.damping / (2 * rig.inertia), rig.friction / rig.stiffness
    return ExactSwing(rig.period, decay_rate, dead_band, 0.0, np.radians(release_deg))


def bound(swing: ExactSwing) -> dict[str, float]:
    """Cramér-Rao, by differences of SciPy's solution: it shares no code with the fit."""
    steps = {"decay_rate": 1e-7, "dead_band": 1e-8, "period": 1e-7, "angle": 1e-7, "rate": 1e-6}
    columns = []
    for name, step in steps.items():
        above, below = (
            np.asarray(
                replace(swing, **{name: getattr(swing, name) + way}).record(TIME, 1e-12).angle
            )
            for way in (step, -step)
        )
        columns.append((above - below) / (2 * step))
    jacobian = np.column_stack([*columns, np.ones(len(TIME))])
    variance = NOISE**2 + (2 * np.pi / COUNTS) ** 2 / 12
    deviations = np.sqrt(variance * np.diag(np.linalg.inv(jacobian.T @ jacobian)))
    return {"decay_rate": deviations[0], "dead_band": deviations[1]}


def trial(truth: Recording, seed: int) -> tuple[str, dict[str, Estimate]]:
    result = fit_recording(measure(truth, noise=NOISE, counts_per_turn=COUNTS, seed=seed))
    return result.model, result.parameters


def trials(
    pool: ProcessPoolExecutor, swing: ExactSwing, count: int
) -> list[tuple[str, dict[str, Estimate]]]:
    return list(pool.map(trial, [swing.record(TIME)] * count, range(count), chunksize=10))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    targets = Targets()
    with ProcessPoolExecutor(options.workers) as pool:
        for release in RELEASES:
            swing = book_pendulum(release)
            results = trials(pool, swing, options.trials)
            for name, least in bound(swing).items():
                planted = getattr(swing, name)
                found = [parameters[name] for _, parameters in results]
                error = np.sqrt(np.mean([(one.value - planted) ** 2 for one in found]))
                covered = np.mean([one.low <= planted <= one.high for one in found])
                what = f"{release}°, {name}"
                targets.report(f"{what}: bound in %", 100 * least / planted)
                targets.report(f"{what}: RMS error over the bound", error / least, at_most=1.5)
                targets.report(f"{what}: coverage", float(covered), at_least=0.9, at_most=0.99)
            named = np.mean([model == "viscous+coulomb" for model, _ in results])
            targets.report(f"{release}°: names viscous+coulomb", float(named), at_least=0.9)
        for release, model in [
            *((5, model) for model in ("viscous", "coulomb")),
            *((60, model) for model in ("drag", "viscous+drag", "coulomb+drag")),
            (150, "viscous+coulomb+drag"),
        ]:
            absent = {name: 0.0 for term, name in TERMS.items() if term not in model}
            swing = replace(book_pendulum(release), **{"drag_rate": 0.01, **absent})  # type: ignore[arg-type]
            results = trials(pool, swing, max(options.trials // 5, 1))
            named = np.mean([chosen == model for chosen, _ in results])
            targets.report(f"{release}°: names {model}", float(named), at_least=0.9)
    return targets.exit_status


if __name__ == "__main__":
    raise SystemExit(main())
