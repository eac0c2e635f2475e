"""Find the turning points of a swing, and fit straight lines to them."""

from dataclasses import dataclass

import numpy as np

from jointlab.data import Array, InputError, Peaks, Recording


def turning_points(
    recording: Recording, *, rest: float = 0.0, noise: float = 0.0, window: float = 0.0
) -> Peaks:
    """Where the joint reverses, each refined by a parabola. The release itself is not one.

    A reversal counts once the angle has come back by more than `noise` (rad). The parabola goes
    through three samples, or is fitted to all within `window` (s) of the peak.
    """
    if recording.angle is None:
        raise InputError("Turning points need an angle, and this recording has only a rate.")
    time, angle = recording.time, recording.angle - rest
    vertices = [_vertex(time, angle, index, window) for index in _reversals(angle, noise)]
    return Peaks(*np.array(vertices).reshape(-1, 2).T)


def _reversals(angle: Array, noise: float) -> list[int]:
    steps = np.diff(angle)
    moving = np.flatnonzero(steps)
    turns = moving[:-1][np.diff(np.sign(steps[moving])) != 0] + 1
    found: list[int] = []
    extreme, direction = 0, 0.0
    for index in (*turns, len(angle) - 1):
        change = angle[index] - angle[extreme]
        if change * direction > 0:
            extreme = index
        elif abs(change) > noise:
            if direction:
                found.append(extreme)
            extreme, direction = index, np.sign(change)
    return found


def _vertex(time: Array, angle: Array, index: int, window: float) -> tuple[float, float]:
    first, last = np.searchsorted(time, [time[index] - window, time[index] + window])
    near = slice(min(first, index - 1), max(last, index + 2))
    offsets = time[near] - time[index]
    powers = np.vander(offsets, 3)
    curvature, slope, height = np.linalg.lstsq(powers, angle[near], rcond=None)[0]
    if curvature == 0 or not offsets[0] <= -slope / (2 * curvature) <= offsets[-1]:
        return time[index], angle[index]
    shift = -slope / (2 * curvature)
    return time[index] + shift, height + slope * shift / 2


@dataclass(frozen=True, eq=False)
class Line:
    """A least-squares line through the points (x, y)."""

    x: Array
    y: Array
    slope: float
    intercept: float

    @property
    def fitted(self) -> Array:
        return self.slope * self.x + self.intercept

    @property
    def residuals(self) -> Array:
        return self.y - self.fitted

    @property
    def r_squared(self) -> float:
        return float(1 - np.var(self.residuals) / np.var(self.y))


def _line(x: Array, y: Array) -> Line:
    if len(x) < 2:
        raise InputError("Too few turning points for a line: record more swings.")
    slope, intercept = np.polyfit(x, y, 1)
    return Line(x, y, float(slope), float(intercept))


def fit_log_peaks(peaks: Peaks) -> Line:
    """The line through ln(amplitude) against time. For viscous damping its slope is -σ."""
    return _line(peaks.time, np.log(peaks.amplitude))


def fit_return_map(peaks: Peaks) -> Line:
    """The line through each amplitude against the one before: slope q, intercept -Δ(1 + q)."""
    return _line(peaks.amplitude[:-1], peaks.amplitude[1:])


def decay_from_return_map(peaks: Peaks) -> tuple[float, float]:
    """The decay rate σ (1/s) and dead band Δ (rad) that the return map gives. Small angles only."""
    line = fit_return_map(peaks)
    return float(-2 * np.log(line.slope) / peaks.period), -line.intercept / (1 + line.slope)
