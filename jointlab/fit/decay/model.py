"""The fit's pendulum on its own: its motion, and the best precision that a fit of it can have."""

import numpy as np

from jointlab.data import Array
from jointlab.fit.decay.motion import Motion
from jointlab.fit.decay.samples import Samples
from jointlab.fit.decay.solver import evaluate
from jointlab.models.swing import DELTA, SIGMA


def _pendulum(time: Array, period: float, *rest: float) -> Motion:
    coefficients = np.array([2 * np.pi / period, *rest])
    return Motion(coefficients, time[0], gravity=True, is_rate=False, levels=np.zeros(1))


def swing_angle(
    time: Array,
    period: float,
    decay_rate: float,
    dead_band: float,
    drag_rate: float,
    angle: float,
    rate: float = 0.0,
) -> Array:
    """The angle in rad at rising times in s, from `angle` and `rate` at the first of them."""
    motion = _pendulum(time, period, decay_rate, dead_band, drag_rate, angle, rate)
    return motion.path(time).value.copy()


def cramer_rao(
    time: Array, *, period: float, decay_rate: float, dead_band: float, release: float, noise: float
) -> tuple[float, float]:
    """The least standard deviations of σ (1/s) and Δ (rad), for a pendulum released at `time[0]`.

    Each angle has an independent Gaussian error of `noise` rad. The period, the initial angle and
    rate, and the sensor's zero are unknown too.
    """
    motion = _pendulum(time, period, decay_rate, dead_band, 0.0, release, 0.0)
    samples = Samples(time, np.zeros(len(time)), is_rate=False)
    covariance = evaluate(samples, motion, ("viscous", "coulomb"), noise).unit_covariance
    deviations = noise * np.sqrt(np.diag(covariance))
    return float(deviations[SIGMA]), float(deviations[DELTA])
