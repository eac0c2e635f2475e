import numpy as np
import pytest
from scipy.integrate import solve_ivp

from jointlab.course.bench.pendulum import pose, swing
from jointlab.course.pendulum import Pendulum

# The default pendulum, worked by hand.
INERTIA, STIFFNESS = 0.0058208, 0.344331


def test_a_pose_has_the_inertia_and_weight_of_the_parts():
    level = pose(Pendulum(), np.pi / 2)
    assert level.M[0] == pytest.approx(INERTIA, rel=1e-8)
    assert level.qfrc_bias[0] == pytest.approx(STIFFNESS, rel=1e-8)


@pytest.mark.parametrize(("missing", "inertia"), [("tip_mass", 0.0024008), ("bar_mass", 0.0034208)])
def test_a_part_may_weigh_nothing(missing, inertia):
    assert pose(Pendulum(**{missing: 0}), 0).M[0] == pytest.approx(inertia, rel=1e-8)


def test_a_swing_with_damping_and_drag_follows_its_equation():
    pendulum, drag = Pendulum(friction=0, release_deg=80), 2e-4

    def slope(_, state):
        angle, rate = state
        loss = pendulum.damping * rate + drag * rate * abs(rate)
        return rate, -(STIFFNESS * np.sin(angle) + loss) / INERTIA

    run = swing(pendulum, 3, integrator="RK4", drag=drag)
    exact = solve_ivp(slope, (0, 3), (pendulum.release, 0), t_eval=run.time, rtol=1e-10, atol=1e-12)
    np.testing.assert_allclose([run.angle, run.rate], exact.y, atol=1e-5)


def test_hard_friction_holds_where_soft_friction_creeps():
    parked = Pendulum(friction=0.05)
    assert swing(parked, 5).angle[-1] < 0.8 * parked.release
    assert swing(parked, 5, hard=True).angle[-1] == pytest.approx(parked.release, rel=1e-3)
