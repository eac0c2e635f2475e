"""An imperfect angle sensor."""

import numpy as np

from jointlab.data import Array, InputError, Recording


def measure(
    truth: Recording,
    *,
    sample_rate: float | None = None,
    noise: float = 0.0,
    counts_per_turn: int | None = None,
    seed: int = 0,
) -> Recording:
    """The angle alone: sampled at `sample_rate` Hz, with Gaussian `noise` in rad, then rounded."""
    if truth.angle is None:
        raise InputError("An angle sensor needs a recording with an angle.")
    time = truth.time
    if sample_rate is not None:
        time = time[0] + np.arange(int((time[-1] - time[0]) * sample_rate + 1e-9) + 1) / sample_rate
    angle = np.interp(time, truth.time, truth.angle)
    angle += noise * np.random.default_rng(seed).standard_normal(len(time))
    return Recording(time, rounded_to_counts(angle, counts_per_turn), name=truth.name)


def rounded_to_counts(angle: Array, counts_per_turn: int | None) -> Array:
    """Each angle in rad at an encoder's nearest count; unchanged if there is no encoder."""
    if counts_per_turn is None:
        return angle
    count = 2 * np.pi / counts_per_turn
    return count * np.round(angle / count)
