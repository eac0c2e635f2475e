"""The measured peaks, and what straight lines through them give."""

import numpy as np
from scipy.special import ellipk

from jointlab.data import Array, Peaks
from jointlab.data.decay import SimpleEstimate
from jointlab.fit.decay.solver import Fit
from jointlab.fit.peaks import decay_from_return_map, fit_log_peaks, fit_return_map

_FEWEST_TO_TIME = 10
_SLIGHT_SLOWING = 0.002  # less than this is lost in the drift of a real rig


def measured_peaks(fit: Fit) -> Peaks:
    """The model's turning points, each moved to suit the half-cycle of samples around it.

    That is quieter than a parabola through the top samples, and works for a gyro too. Peaks in
    a gap, or lost in the noise, are left out.
    """
    time, turns = fit.samples.time, fit.turns
    path = fit.motion.path(time)
    nearest = np.searchsorted((turns.time[1:] + turns.time[:-1]) / 2, time)
    is_near = np.abs(time - turns.time[nearest]) < 0.3 * fit.motion.period

    def total(weights: Array) -> Array:
        return np.asarray(np.bincount(nearest, weights * is_near, len(turns)), float)

    power, motion = total(path.value**2), total(path.slope**2)
    is_seen = (power > (5 * fit.noise) ** 2) & (motion > 0)
    is_seen &= (turns.time >= time[0]) & (turns.time <= time[-1])
    gain = total(fit.residuals * path.value)[is_seen] / power[is_seen]
    lead = total(fit.residuals * path.slope)[is_seen] / motion[is_seen]
    lead = np.clip(lead, -fit.motion.period / 8, fit.motion.period / 8)
    return Peaks(turns.time[is_seen] - lead, turns.angle[is_seen] * (1 + gain))


def simple_estimates(peaks: Peaks) -> tuple[SimpleEstimate, ...]:
    """By the two straight-line methods, on the longest unbroken run of peaks."""
    if len(peaks) < 3:
        return ()
    breaks = np.flatnonzero(~peaks.successive) + 1
    first, last = max(
        zip([0, *breaks], [*breaks, len(peaks)], strict=True), key=lambda run: run[1] - run[0]
    )
    peaks = peaks[first:last]
    if len(peaks) < 3:
        return ()
    simple = [SimpleEstimate("log of the peaks", peaks.period, -fit_log_peaks(peaks).slope, None)]
    is_decaying = peaks.amplitude[-2] < 0.99 * peaks.amplitude[0]
    if is_decaying and fit_return_map(peaks).slope > 0:
        simple.append(SimpleEstimate("return map", peaks.period, *decay_from_return_map(peaks)))
    return tuple(simple)


def slowing_with_amplitude(peaks: Peaks) -> tuple[float, float]:
    """How much wide swings are slowed, as a multiple of what gravity does, and its standard error.

    It is 1 for a pendulum and 0 for a spring. Angles read at half their size make it about 4.
    """
    peaks = peaks.above(peaks.amplitude.max() / 5) if len(peaks) else peaks
    if len(peaks) < _FEWEST_TO_TIME or peaks.amplitude.max() >= np.pi:
        return 0.0, np.inf
    pairs = peaks.successive
    whole = pairs[1:] & pairs[:-1]
    cycles = np.log(peaks.time[2:] - peaks.time[:-2])[whole]
    by_gravity = np.log(ellipk(np.sin(peaks.amplitude[1:-1] / 2) ** 2))[whole]
    if len(cycles) < 4 or np.ptp(by_gravity) < _SLIGHT_SLOWING:
        return 0.0, np.inf
    (slope, _), covariance = np.polyfit(by_gravity, cycles, 1, cov=True)
    return float(slope), float(np.sqrt(covariance[0, 0]))
