import numpy as np
import pytest

from jointlab.course.bench.wheel import Wheel, hold, ring, stability_limit, step_eigenvalue

WHEEL = Wheel(inertia=0.5, stiffness=2.0)  # 2 rad/s


@pytest.mark.parametrize("owner", ["joint", "servo"])
def test_the_wheel_rings_as_a_damped_oscillator(owner):
    run = ring(Wheel(0.5, 2.5, 1.0, owner), 3, rate=2, integrator="RK4")
    np.testing.assert_allclose(run.angle, np.exp(-run.time) * np.sin(2 * run.time), atol=1e-9)


def test_an_explicit_step_uses_only_the_old_state():
    run = ring(WHEEL, 0.1, angle=1, rate=3, step=0.1, integrator="explicit")
    assert (run.angle[1], run.rate[1]) == pytest.approx((1.3, 2.6))


def test_a_fine_step_has_the_eigenvalue_of_the_true_motion():
    assert step_eigenvalue(WHEEL, step=0.01, integrator="RK4") == pytest.approx(np.exp(0.02j))


def test_the_stability_limit_parts_bounded_runs_from_growing_ones():
    limit = stability_limit(WHEEL, integrator="Euler", longest=5)
    inside, beyond = (ring(WHEEL, 40, angle=1, step=share * limit) for share in (0.98, 1.02))
    assert np.abs(inside.angle).max() < 10 < 1000 < np.abs(beyond.angle).max()


def test_an_integrator_that_never_blows_up_has_no_limit():
    assert stability_limit(WHEEL, integrator="discrete", longest=5) == 5


def test_a_load_above_the_friction_accelerates_the_wheel():
    assert hold(0.5, 1, friction=1, load=3).rate[-1] == pytest.approx(4)
