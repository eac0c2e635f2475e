import numpy as np
import pytest

from jointlab.data.signals import noise_level, spikes, unwrapped, without_overflow

TIME = np.arange(4000) / 200
SWING = np.exp(-0.1 * TIME) * np.cos(3 * TIME)
NOISE = np.random.default_rng(0).normal(0, 1e-3, len(TIME))


@pytest.mark.parametrize(("order", "robust"), [(2, False), (4, True), (6, True)])
def test_the_noise_is_found_under_the_motion(order, robust):
    assert noise_level(SWING + NOISE, order, robust=robust) == pytest.approx(1e-3, rel=0.05)


@pytest.mark.parametrize("leap", [0, 10])
def test_spikes_are_found_and_a_step_is_none(leap):
    signal = SWING + NOISE + (TIME > 12)
    signal[[500, 900, 901]] += 2
    assert np.flatnonzero(spikes(TIME, signal, 0.0, leap=leap)).tolist() == [500, 900, 901]


@pytest.mark.parametrize("bits", [16, 32])
@pytest.mark.parametrize("counts", [np.round(30_000 * SWING), 5.0 * np.arange(-2000, 2000)])
def test_a_counter_is_bridged_whether_it_swings_or_climbs(counts, bits):
    assert np.ptp(without_overflow(counts % 2**bits) - counts) == 0


def test_a_clock_that_is_reset_is_no_overflow():
    stamps = np.r_[np.arange(0.0, 50_000, 10), np.arange(0.0, 9000, 10)]
    np.testing.assert_array_equal(without_overflow(stamps), stamps)


def test_an_angle_is_unwrapped_into_the_turn_of_its_command():
    np.testing.assert_allclose(unwrapped(-SWING % (2 * np.pi), near=-SWING), -SWING, atol=1e-12)
