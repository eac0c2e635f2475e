"""The free swing and its sensitivities, compiled.

θ'' + 2σθ' + κθ'|θ'| + ω²(sin θ + Δ sgn θ') = 0 is smooth between turning points, so each
half-swing is integrated by RK4 with the direction held fixed, and cut where the speed vanishes.
The steps follow the period and the samples are interpolated, so dense sampling costs little.
"""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from jointlab.data import Array

# The order of the coefficients, and of the derivatives with respect to them.
OMEGA, SIGMA, DELTA, KAPPA, ANGLE, RATE = range(6)
UNKNOWNS = 6
# The state is the angle and its six derivatives, then the rate and its six.
_HALF = UNKNOWNS + 1
_SIZE = 2 * _HALF
_RUNAWAY = 1e4  # in units of ω: only an integration backwards in time gets there


@njit(cache=True, error_model="numpy", forceinline=True)
def _derivative(y: Array, p: Array, direction: float, gravity: bool, out: Array) -> None:
    angle, rate = y[0], y[_HALF]
    omega = p[OMEGA]
    restoring = (math.sin(angle) if gravity else angle) + direction * p[DELTA]
    by_angle = -omega * omega * (math.cos(angle) if gravity else 1.0)
    by_rate = -2 * (p[SIGMA] + direction * p[KAPPA] * rate)
    for i in range(_HALF):
        out[i] = y[_HALF + i]
        out[_HALF + i] = by_angle * y[i] + by_rate * y[_HALF + i]
    out[_HALF] = -omega * omega * restoring - (2 * p[SIGMA] + direction * p[KAPPA] * rate) * rate
    out[_HALF + 1 + OMEGA] -= 2 * omega * restoring
    out[_HALF + 1 + SIGMA] -= 2 * rate
    out[_HALF + 1 + DELTA] -= direction * omega * omega
    out[_HALF + 1 + KAPPA] -= direction * rate * rate


@njit(cache=True, error_model="numpy", forceinline=True)
def _step(
    y: Array,
    f: Array,
    h: float,
    p: Array,
    direction: float,
    gravity: bool,
    z: Array,
    slope: Array,
    total: Array,
) -> None:
    """One RK4 step from y, whose derivative is f, to z and its `slope`. `total` is scratch."""
    for i in range(_SIZE):
        slope[i] = total[i] = f[i]
    for stage in range(3):
        span, weight = (h, 1.0) if stage == 2 else (h / 2, 2.0)
        for i in range(_SIZE):
            z[i] = y[i] + span * slope[i]
        _derivative(z, p, direction, gravity, slope)
        for i in range(_SIZE):
            total[i] += weight * slope[i]
    for i in range(_SIZE):
        z[i] = y[i] + h / 6 * total[i]
    _derivative(z, p, direction, gravity, slope)


@njit(cache=True, error_model="numpy")
def integrate(
    p: Array,
    gravity: bool,
    observe_rate: bool,
    time: Array,
    steps_per_cycle: int,
    signal: Array,
    turns: Array,
) -> tuple[int, bool]:
    """Fill `signal` at the sorted `time`, counted from the initial state.

    A row of `signal` is the angle (or rate), its six derivatives by `p`, and its slope in time.
    A row of `turns` is the time and angle of a turning point. Returns how many of those there
    were, and whether the joint stuck at the last.
    """
    y, z, f, g = np.zeros(_SIZE), np.zeros(_SIZE), np.zeros(_SIZE), np.zeros(_SIZE)
    scratch = np.zeros(_SIZE)
    y[0], y[1 + ANGLE], y[_HALF], y[_HALF + 1 + RATE] = p[ANGLE], 1.0, p[RATE], 1.0
    row = _HALF if observe_rate else 0
    full_step = 2 * math.pi / steps_per_cycle / max(p[OMEGA], abs(p[SIGMA]))
    restoring = math.sin(y[0]) if gravity else y[0]
    direction = math.copysign(1.0, p[RATE] if p[RATE] != 0 else -restoring)
    stuck = p[RATE] == 0 and abs(restoring) <= p[DELTA]
    _derivative(y, p, direction, gravity, f)
    now, sample, count = 0.0, 0, 0
    while sample < len(time) and not stuck:
        h = full_step
        turning = False
        for attempt in range(4):
            _step(y, f, h, p, direction, gravity, z, g, scratch)
            if attempt == 0:
                turning = direction * z[_HALF] < 0
                if not turning:
                    break
                h *= y[_HALF] / (y[_HALF] - z[_HALF])
            elif attempt < 3 and g[_HALF] != 0:
                h = min(max(h - z[_HALF] / g[_HALF], 0.0), full_step)
        if not abs(z[_HALF]) < _RUNAWAY * p[OMEGA]:
            for i in range(_SIZE):
                y[i] = math.nan
            break
        while sample < len(time) and time[sample] < now + h and h > 0:
            u = (time[sample] - now) / h
            blend, early, late = u * u * (3 - 2 * u), h * u * (1 - u) ** 2, h * u * u * (u - 1)
            for i in range(_HALF):
                j = row + i
                signal[sample, i] = y[j] + blend * (z[j] - y[j]) + early * f[j] + late * g[j]
            signal[sample, _HALF] = (
                6 * u * (1 - u) * (z[row] - y[row]) / h
                + (1 - u) * (1 - 3 * u) * f[row]
                + u * (3 * u - 2) * g[row]
            )
            sample += 1
        now += h
        for i in range(_SIZE):
            y[i], f[i] = z[i], g[i]
        if turning:
            if count < len(turns):
                turns[count, 0], turns[count, 1] = now, y[0]
                count += 1
            restoring = math.sin(y[0]) if gravity else y[0]
            stuck = abs(restoring) <= p[DELTA] or restoring * direction + p[DELTA] <= 0
            # Friction flips here, so a turning point that comes earlier or later changes the
            # rate's derivatives in the ratio of the accelerations after and before.
            ratio = (
                0.0
                if stuck
                else (restoring - direction * p[DELTA]) / (restoring + direction * p[DELTA])
            )
            y[_HALF] = 0.0
            for i in range(_HALF + 1, _SIZE):
                y[i] *= ratio
            direction = -direction
            _derivative(y, p, direction, gravity, f)
    for rest in range(sample, len(time)):
        for i in range(_HALF):
            signal[rest, i] = y[row + i]
        signal[rest, _HALF] = 0.0
    return count, stuck


@njit(cache=True, error_model="numpy")
def normal_equations(
    signal: Array,
    residuals: Array,
    time: Array,
    jumps: Array,
    knots: Array,
    curvature: Array,
    gradient: Array,
) -> None:
    """Add JᵀJ to `curvature` and Jᵀr to `gradient`, without ever storing J.

    The unknowns are the six coefficients, the sensor's level before and after each of `jumps`,
    and the shift of the model's clock at each of `knots`, linear in between.
    """
    used = UNKNOWNS + (3 if len(knots) else 1)
    column: NDArray[np.int64] = np.zeros(used, np.int64)
    entry = np.ones(used)
    for i in range(UNKNOWNS):
        column[i] = i
    level, knot = 0, 0
    for sample in range(len(time)):
        while level < len(jumps) and time[sample] >= jumps[level]:
            level += 1
        column[UNKNOWNS] = UNKNOWNS + level
        for i in range(UNKNOWNS):
            entry[i] = signal[sample, 1 + i]
        if len(knots):
            while knot < len(knots) - 2 and time[sample] >= knots[knot + 1]:
                knot += 1
            share = (time[sample] - knots[knot]) / (knots[knot + 1] - knots[knot])
            column[used - 2] = UNKNOWNS + len(jumps) + 1 + knot
            column[used - 1] = column[used - 2] + 1
            entry[used - 2] = (1 - share) * signal[sample, _HALF]
            entry[used - 1] = share * signal[sample, _HALF]
        for i in range(used):
            gradient[column[i]] += entry[i] * residuals[sample]
            for j in range(i + 1):
                curvature[column[i], column[j]] += entry[i] * entry[j]
    for i in range(len(gradient)):
        for j in range(i):
            curvature[j, i] = curvature[i, j]
