import numpy as np
import pytest

from jointlab.control.excitation import excitation_trajectories
from jointlab.data.errors import InputError

LENGTHS = [1400, 3075, 1800, 2000, 6103, 1372, 2250, 2250, 2500, 2500, 2000, 4556, 1250]


def test_lengths_are_the_published_ones_and_only_the_last_is_held_out():
    trajectories = excitation_trajectories()
    assert [len(one.command) for one in trajectories] == LENGTHS
    assert [one.held_out for one in trajectories] == [False] * 12 + [True]
    assert np.allclose(np.diff(trajectories[0].time), 0.02)


def test_each_starts_and_ends_at_rest_and_never_jumps():
    for one in excitation_trajectories(centre=0.4):
        assert np.allclose(one.command[:20], 0.4, atol=1e-12), one.name
        assert np.allclose(one.command[-20:], 0.4, atol=1e-12), one.name
        assert np.abs(np.diff(one.command, 2)).max() / 0.02**2 < 100, one.name


def test_round_trips_cruise_both_ways_from_slowest_to_fastest():
    speed = excitation_trajectories()[4].command_velocity
    for cruise in (0.1, -0.1, 4.0, -4.0):
        assert np.isclose(speed, cruise, rtol=1e-6).sum() >= 3


def test_the_multisines_differ_only_in_size():
    small, large = excitation_trajectories()[8:10]
    assert np.abs(small.command).max() == pytest.approx(0.15)
    assert np.allclose(large.command, 3 * small.command)


@pytest.mark.parametrize(("travel", "max_speed"), [(0.3, 0.5), (2.0, 9.0), (0.01, 0.02)])
def test_limits_are_reached_and_kept(travel, max_speed):
    widest = max(np.abs(one.command).max() for one in excitation_trajectories(travel=travel))
    assert widest == pytest.approx(travel)
    limited = excitation_trajectories(travel=travel, max_speed=max_speed)
    assert [len(one.command) for one in limited] == LENGTHS
    assert max(np.abs(one.command).max() for one in limited) <= travel
    fastest = max(np.abs(np.diff(one.command)).max() / 0.02 for one in limited)
    assert fastest == pytest.approx(max_speed)


@pytest.mark.parametrize("limits", [{"travel": 0}, {"max_speed": -1}, {"centre": np.nan}])
def test_impossible_limits_are_refused(limits):
    with pytest.raises(InputError):
        excitation_trajectories(**limits)
