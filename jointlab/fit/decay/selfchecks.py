"""Tests of a user's own result: plant and recover, null test, halved step."""

from dataclasses import replace

import numpy as np

from jointlab.data import Array, Estimate
from jointlab.data.decay import SelfCheck
from jointlab.fit.decay.motion import TERMS, Motion
from jointlab.fit.decay.parameters import estimates
from jointlab.fit.decay.samples import Samples
from jointlab.fit.decay.search import find_swing
from jointlab.fit.decay.solver import Fit, Terms, reduced, solve
from jointlab.models.swing import ANGLE, RATE

# Twice a 95 % interval, or χ² = 16: chance alone trips a check about once in a thousand.
_INTERVALS_ALLOWED = 2.0
_FALSE_EVIDENCE = 16.0
_NEGLIGIBLE = 4e-4
_SAMPLES_A_CYCLE = 30
_HIGHEST_RELEASE = 2.5  # rad: with no losses, a pendulum released near the top lingers there
_Sensor = tuple[Array, float]  # the times of its samples, and its noise


def self_checks(fit: Fit, rest: Samples) -> tuple[SelfCheck, ...]:
    """`fit` is the chosen model on the moving part, and `rest` the stillness after it."""
    time = fit.samples.time
    time = np.r_[time, rest.time[rest.time < time[-1] + fit.motion.period]]
    motion = fit.motion.centred().spanning(time[0], time[-1], drifting=False)
    # Of a dense record, fewer samples with less noise hold the same information.
    stride = max(int(len(time) * motion.period / np.ptp(time) / _SAMPLES_A_CYCLE), 1)
    sensor = time[::stride], fit.noise / np.sqrt(stride)
    planted = estimates(fit)
    return (
        _plant_and_recover(motion, sensor, fit.terms, planted),
        _null_test(
            motion,
            sensor,
            min(fit.turns.amplitude[0], _HIGHEST_RELEASE if motion.gravity else np.inf),
        ),
        _halved_step(fit),
    )


def _fit_a_copy(motion: Motion, sensor: _Sensor) -> Fit | None:
    """Simulate `motion` with the recording's noise, and fit it as if it came from a file."""
    time, deviation = sensor
    noise = deviation * np.random.default_rng(0).standard_normal(len(time))
    signal = motion.path(time).value
    # The sensor's sign is a convention, and the checks should not depend on it.
    signal = signal * np.sign(signal[np.argmax(np.abs(signal))])
    found = find_swing(Samples(time, signal + noise, motion.is_rate), motion.gravity)
    return found.fit if found else None


def _plant_and_recover(
    motion: Motion, sensor: _Sensor, terms: Terms, planted: dict[str, Estimate]
) -> SelfCheck:
    name = "plant and recover"
    full = _fit_a_copy(motion, sensor)
    if full is None:
        return SelfCheck(name, False, "A simulated copy with the same noise could not be fitted.")
    got = estimates(solve(full.samples, reduced(full, terms), terms, full.noise))
    share, intervals = _furthest(got, planted)
    return SelfCheck(
        name,
        intervals <= _INTERVALS_ALLOWED,
        f"A simulated copy with the same noise gave every value back within {_percent(share)}, "
        f"which is {intervals:.1f} of its 95 % margin.",
    )


def _null_test(motion: Motion, sensor: _Sensor, release: float) -> SelfCheck:
    name = "null test"
    coefficients = motion.coefficients.copy()
    coefficients[[*TERMS.values(), RATE]] = 0
    coefficients[ANGLE] = release
    full = _fit_a_copy(replace(motion, coefficients=coefficients), sensor)
    if full is None:
        return SelfCheck(name, False, "A simulated copy with no losses could not be fitted.")
    lossless = solve(full.samples, reduced(full, ()), (), full.noise)
    passed = bool(lossless.cost - full.cost < _FALSE_EVIDENCE * full.noise**2)
    lost = max(1 - full.turns.amplitude[-1] / full.turns.amplitude[0], 0)
    return SelfCheck(
        name,
        passed,
        f"A simulated copy with no losses seemed to lose {_percent(lost)} of its amplitude, "
        f"which is {'within' if passed else 'beyond'} the noise.",
    )


def _halved_step(fit: Fit) -> SelfCheck:
    finer = replace(fit.motion, steps_per_cycle=2 * fit.motion.steps_per_cycle)
    # Both get the same further search, so that only the step differs.
    after, before = (
        estimates(solve(fit.samples, motion, fit.terms, fit.noise, tolerance=0, iterations=1))
        for motion in (finer, fit.motion)
    )
    share, intervals = _furthest(after, before)
    return SelfCheck(
        "halved step",
        intervals <= 0.25,
        f"Halving the integration step moved no value by more than {_percent(share)}.",
    )


def _furthest(got: dict[str, Estimate], wanted: dict[str, Estimate]) -> tuple[float, float]:
    """The largest error as a share of the value, and in units of the 95 % margin."""
    share = intervals = 0.0
    for name, target in wanted.items():
        if target.value:
            error = abs(got[name].value - target.value)
            margin = got[name].high - got[name].value + _NEGLIGIBLE * target.value
            share, intervals = max(share, error / target.value), max(intervals, error / margin)
    return share, intervals


def _percent(share: float) -> str:
    return f"{np.format_float_positional(max(100 * share, 1e-4), 2, fractional=False, trim='-')} %"
