import numpy as np
import pytest

from jointlab.data.errors import InputError
from jointlab.data.recording import Recording
from jointlab.fit.peaks import fit_log_peaks, turning_points

TIME = np.arange(0, 10.2, 0.013)
SWING = np.exp(-0.1 * TIME) * np.cos(2 * np.pi * TIME)


def test_peaks_between_samples_are_found():
    peaks = turning_points(Recording(TIME, SWING + 3), rest=3)
    assert len(peaks) == 20
    assert peaks.period == pytest.approx(1, rel=1e-5)
    assert fit_log_peaks(peaks).slope == pytest.approx(-0.1, rel=1e-5)


def test_noise_and_encoder_steps_make_no_extra_peaks():
    noisy = np.round(SWING + 0.01 * np.random.default_rng(0).standard_normal(len(TIME)), 2)
    peaks = turning_points(Recording(TIME, noisy), noise=0.1, window=0.1)
    assert len(peaks) == 20
    assert fit_log_peaks(peaks).slope == pytest.approx(-0.1, rel=0.02)


def test_a_flat_record_has_too_few_peaks_for_a_line():
    with pytest.raises(InputError, match="Too few"):
        fit_log_peaks(turning_points(Recording(TIME, 0 * TIME)))
