"""The kernels' Levenberg-Marquardt loop against SciPy's `least_squares`, on the same kernel.

Both fit all three losses to one swing, from the same start, with the kernel's own derivatives and
the same bounds. A solver of our own is kept only while SciPy's takes over twice as long.
"""

from functools import lru_cache, partial

import numpy as np
from decay_accuracy import COUNTS, NOISE, RELEASES, TIME, book_pendulum
from measure import Targets, best_time
from scipy.optimize import least_squares

from jointlab.course.bench.sensor import measure
from jointlab.data import Array
from jointlab.fit.decay.motion import Motion, Path
from jointlab.fit.decay.samples import Samples
from jointlab.fit.decay.solver import ALL_TERMS, solve

TOLERANCE = 1e-3  # of one sample's variance, as in the fit itself


def cost_by_scipy(samples: Samples, start: Motion, method: str) -> float:
    @lru_cache(1)  # so that the residuals and the Jacobian share one integration
    def path(*unknowns: float) -> Path:
        return start.with_unknowns(np.array(unknowns)).path(samples.time)

    def residuals(unknowns: Array) -> Array:
        return path(*unknowns).value + unknowns[-1] - samples.value

    def jacobian(unknowns: Array) -> Array:
        return np.column_stack([path(*unknowns).derivatives, np.ones(len(samples))])

    bounds = ([0, 0, 0, 0, -np.inf, -np.inf, -np.inf], np.inf)
    options = {"x_scale": "jac", "ftol": TOLERANCE / len(samples)}
    found = least_squares(residuals, start.unknowns, jacobian, bounds, method, **options)
    return 2 * float(found.cost)


def compare(release: float, targets: Targets) -> None:
    swing = book_pendulum(release)
    exact = swing.record(TIME)
    moving = slice(np.flatnonzero(np.diff(np.asarray(exact.angle)))[-1] + 1)
    angle = np.asarray(measure(exact, noise=NOISE, counts_per_turn=COUNTS).angle)
    samples = Samples(TIME[moving], angle[moving], is_rate=False)
    near = [2 * np.pi / swing.period, 1.02 * swing.decay_rate, 0.98 * swing.dead_band]
    start = Motion(np.array([*near, 1e-4, swing.angle, 0]), 0.0, True, False, np.zeros(1))

    def ours() -> float:
        return solve(samples, start, ALL_TERMS, NOISE, tolerance=TOLERANCE).cost

    for method in ("trf", "dogbox"):
        theirs = partial(cost_by_scipy, samples, start, method)
        excess, ratio = (ours() - theirs()) / NOISE**2, best_time(theirs, 20) / best_time(ours, 20)
        targets.report(f"{release}°: our cost less {method}'s, in variances", excess, at_most=0.1)
        targets.report(f"{release}°: {method}'s time over ours", ratio, at_least=2)


def main() -> int:
    targets = Targets()
    for release in RELEASES:
        compare(release, targets)
    return targets.exit_status


if __name__ == "__main__":
    raise SystemExit(main())
