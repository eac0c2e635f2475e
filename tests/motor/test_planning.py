import subprocess
import sys

import numpy as np
import pytest

from jointlab import Motor, VirtualSpring
from jointlab.control.planning import Planner, PlanningError, RecedingHorizon
from jointlab.course.bench.motor import drive
from jointlab.data.errors import InputError
from jointlab.data.sprung_joint import SprungJoint

JOINT, MOTOR = SprungJoint(1.0, 1.5), Motor(0.3, 0.3, 0.02)
SPRING = VirtualSpring(1.0, 1.0, 1.0, MOTOR.compensation(0.7))
LIMIT = 1.2


@pytest.fixture(scope="module")
def planner():
    return Planner(JOINT, MOTOR, SPRING, torque_limit=LIMIT)


def test_the_prediction_is_mujocos_closed_loop_with_spring_load_and_efficiency():
    joint, motor = SprungJoint(0.5, 1.0, 0.4, -0.1), Motor(0.3, 0.2, 0.02, (0.8, 0.05))
    planner = Planner(joint, motor, SPRING)
    run = drive(joint, motor, SPRING, 3, rate=planner.rate, angle=-0.2, speed=0.3)
    assert planner.predict(-0.2, 0.3).angle == pytest.approx(run.angle[::5], abs=1e-8)


def test_the_aware_plan_ends_five_times_closer_than_the_blind_one(planner):
    aware = planner.plan()
    blind = Planner(JOINT, Motor(), VirtualSpring(1.0, 1.0, 1.0), torque_limit=LIMIT).plan()
    runs = [drive(JOINT, MOTOR, plan, 3, rate=planner.rate) for plan in (aware, blind)]
    assert 5 * abs(runs[0].angle[-1] - 1) < abs(runs[1].angle[-1] - 1)
    # The plan's own clipping would hide a broken limit, but the replay would then stray from it.
    assert runs[0].angle[::5] == pytest.approx(aware.angle, abs=1e-7)
    assert np.abs(runs[0].command).max() == pytest.approx(LIMIT, abs=1e-3)


def test_a_solver_that_does_not_converge_raises():
    hurried = Planner(JOINT, MOTOR, SPRING, torque_limit=LIMIT, max_iterations=2)
    with pytest.raises(PlanningError, match="no plan.*Maximum_Iterations_Exceeded"):
        hurried.plan()
    with pytest.raises(PlanningError):
        RecedingHorizon(hurried)(0.0, 0.0, 0.0)


def test_a_plan_shows_that_a_goal_is_out_of_reach():
    assert Planner(JOINT, MOTOR, SPRING, torque_limit=0.5).plan().angle[-1] < 0.5


@pytest.mark.parametrize(("sticks", "error"), [(False, 0.002), (True, 0.03)])
def test_mpc_arrives_and_its_warm_starts_are_quicker(planner, sticks, error):
    mpc = RecedingHorizon(planner)
    run = drive(JOINT, MOTOR, mpc, 6, rate=planner.rate, sticks=sticks)
    assert run.angle[-1] == pytest.approx(1, abs=error)
    assert len(mpc.plans) == len(mpc.solve_times) == 21
    assert np.median([plan.iterations for plan in mpc.plans]) < mpc.plans[0].iterations / 3


@pytest.mark.parametrize(
    "options",
    [{"torque_limit": -1}, {"horizon": 0}, {"knots": 2}, {"substeps": 1.5}, {"effort": -1}],
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError):
        Planner(JOINT, MOTOR, SPRING, **options)


def test_a_joint_too_quick_for_the_ticks_is_refused():
    with pytest.raises(InputError, match="give 60 substeps"):
        Planner(SprungJoint(0.01, 0.99), MOTOR, SPRING)


def test_without_casadi_the_module_imports_and_the_planner_names_the_extra():
    script = """import sys
sys.modules["casadi"] = None
from jointlab.control.planning import Motor, Planner, SprungJoint, VirtualSpring
Planner(SprungJoint(1.0), Motor(), VirtualSpring(1.0, 1.0, 1.0))"""
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[planning]"' in failed.stderr.splitlines()[-1]
