"""The free-decay fit against `solve_ivp` with `least_squares`, and as the record grows.

The fit's time is that of the whole call: finding the swing, eight models and three self-checks.
SciPy fits the planted model once. It is given the free swing, events at the turning points,
and a start with the right period, release and zero, and losses 10 % off.
"""

import resource
import subprocess
import sys

import numpy as np
from decay_accuracy import COUNTS, NOISE, RELEASES, TIME, book_pendulum
from measure import Targets, best_time
from scipy.optimize import least_squares

from jointlab.course.bench.exact_swing import ExactSwing
from jointlab.course.bench.sensor import measure
from jointlab.data.arrays import Array
from jointlab.data.recording import Recording
from jointlab.fit.decay import fit_recording


def fit_by_scipy(recording: Recording, near: ExactSwing) -> Array:
    def residuals(unknowns: Array) -> Array:
        period, decay_rate, dead_band, angle, rate, zero = unknowns
        swing = ExactSwing(period, decay_rate, dead_band, 0.0, angle, rate)
        return swing.record(recording.time, 1e-8).angle + zero - recording.angle

    start = [near.period, 1.1 * near.decay_rate, 0.9 * near.dead_band, near.angle, 0, 0]
    return least_squares(residuals, start, x_scale="jac").x


def compare(release: float, targets: Targets) -> None:
    swing = book_pendulum(release)
    recording = measure(swing.record(TIME), noise=NOISE, counts_per_turn=COUNTS)
    ours = fit_recording(recording).parameters["decay_rate"]
    theirs: list[Array] = []
    slow = best_time(lambda: theirs.append(fit_by_scipy(recording, swing)), repeats=2)
    fast = best_time(lambda: fit_recording(recording), repeats=5)
    apart = abs(theirs[0][1] - ours.value) / (ours.high - ours.value)
    # No target: from some starts SciPy ends in a false minimum, set by the angle at rest.
    targets.report(f"{release}°: the two decay rates differ, in 95 % margins", apart)
    targets.report(f"{release}°: seconds for one fit", fast)
    targets.report(f"{release}°: times faster than SciPy", slow / fast, at_least=20)


def long_record(samples: int) -> Recording:
    """A swing that moves for all of its 100 s, so that no sample is idle."""
    swing = ExactSwing(0.817, 0.02, 0.0005, 0.005, 1.0)
    return measure(swing.record(np.linspace(0, 100, samples), 1e-9), noise=NOISE)


def main() -> int:
    if sys.argv[1:] == ["--one-million"]:
        fit_recording(long_record(1_000_000))
        return 0
    targets = Targets()
    # First, while this process is small: a child's peak memory starts from its parent's.
    subprocess.run([sys.executable, __file__, "--one-million"], check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    targets.report("GB of memory for a million samples", peak / 1e9, at_most=1)
    for release in RELEASES:
        compare(release, targets)
    seconds = []
    for samples in (10_000, 100_000, 1_000_000):
        recording = long_record(samples)
        seconds.append(best_time(lambda: fit_recording(recording), repeats=2))  # noqa: B023
        targets.report(f"seconds for {samples:,} samples", seconds[-1])
        if seconds[1:]:
            targets.report(
                "  times as long as a tenth of them", seconds[-1] / seconds[-2], at_most=12
            )
    return targets.exit_status


if __name__ == "__main__":
    raise SystemExit(main())
