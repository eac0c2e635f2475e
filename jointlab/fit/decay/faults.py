"""Sensor faults too small to see in the raw signal, which stand out in a fit's residuals."""

from dataclasses import replace

import numpy as np

from jointlab.data import Array
from jointlab.data.signals import quantile, running_median
from jointlab.fit.decay.samples import FEWEST_SAMPLES
from jointlab.fit.decay.solver import Fit, solve

_MOST_JUMPS = 12


def mended(fit: Fit) -> Fit:
    """Refitted with a new level after each jump of the sensor's zero, and without outliers."""
    for _ in range(_MOST_JUMPS):
        if len(fit.samples) < 2 * FEWEST_SAMPLES or not np.isfinite(fit.cost):
            break
        better = _with_a_jump(fit) or _without_outliers(fit)
        if better is None:
            break
        fit = better
    return fit


def _with_a_jump(fit: Fit) -> Fit | None:
    motion, time, residuals = fit.motion, fit.samples.time, fit.residuals
    if len(motion.jumps) >= _MOST_JUMPS:
        return None
    # A jump is sharp, and it lasts: the mean over a cycle changes by as much as the next sample.
    cycle = max(int(motion.period * len(time) / (time[-1] - time[0])), 8)
    if len(time) < 3 * cycle:
        return None
    total = np.r_[0, np.cumsum(residuals)]
    index = np.arange(cycle, len(time) - cycle)

    def change(width: int) -> Array:
        return (total[index + width] - 2 * total[index] + total[index - width]) / width

    lasting, sharp = change(cycle), change(max(cycle // 20, 2))
    agreed = np.where(lasting * sharp > 0, np.minimum(np.abs(lasting), np.abs(sharp)), 0)
    best = int(np.argmax(agreed * np.abs(sharp)))
    floor = max(6 * quantile(np.abs(sharp), 0.5), 8 * quantile(np.abs(lasting), 0.3))
    if agreed[best] <= max(floor, 1.5 * fit.samples.resolution, 1e-3 * fit.size):
        return None
    when = time[index[best]]
    jumps = np.unique(np.r_[motion.jumps, when])
    motion = replace(motion, jumps=jumps, levels=motion.level_at(np.r_[time[0], jumps]))
    trial = solve(fit.samples, motion, fit.terms, fit.noise)
    return trial if trial.cost < 0.9 * fit.cost else None


def _without_outliers(fit: Fit) -> Fit | None:
    residuals = fit.residuals
    spread = max(quantile(np.abs(residuals), 0.8) / 1.28, fit.samples.resolution / 3)
    spread = max(spread, 1e-4 * fit.size)
    if np.abs(residuals).max() < 6 * spread:
        return None
    brief = np.abs(residuals - running_median(residuals, 5)) > 6 * spread
    stray = brief | (np.abs(residuals) > 6 * spread + 0.1 * fit.size)
    stray[[0, -1]] = False
    if not stray.any():
        return None
    return solve(fit.samples[~stray], fit.motion, fit.terms, fit.noise)
