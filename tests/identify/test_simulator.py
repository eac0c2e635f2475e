import platform
from dataclasses import replace

import numpy as np
import pytest

from jointlab.course.actuator import BALANCED, ONE_SIDED, Servo, TorqueEnvelope
from jointlab.course.bench.servo import drive
from jointlab.data.parameters import PARAMETERS, Joint, Parameter
from jointlab.data.search import from_zero
from jointlab.data.servo import JointLog
from jointlab.fit.identify import simulate, simulator
from jointlab.fit.identify.search import Problem, polish
from jointlab.fit.identify.simulator import Run, population_errors
from jointlab.fit.identify.space import Space

TIME = np.arange(200) * 0.01
STILL = np.zeros_like(TIME)
WEAK = TorqueEnvelope(effort_limit=2.5, saturation_effort=4.0, velocity_limit=5.0)


def pushed(torque, **more):
    return JointLog(TIME, STILL, torque=STILL + torque, **more)


@pytest.mark.parametrize("payload", [BALANCED, ONE_SIDED], ids=["balanced", "one-sided"])
@pytest.mark.parametrize(
    "changes",
    [{}, {"breakaway": 0.24}, {"delay": 0.0053}, {"delay": 0.031}, {"envelope": WEAK}],
    ids=str,
)
def test_it_follows_mujoco(payload, changes, moves):
    servo = replace(Servo(payload=payload, friction=0.12, breakaway=0.12, damping=0.02), **changes)
    joint = Joint(
        servo.inertia,
        servo.friction,
        servo.breakaway,
        servo.damping,
        gravity_torque=payload.gravity_torque,
        delay=servo.delay,
        **vars(servo.envelope),
    )
    for log in drive(servo, moves[1:3], send_velocity=True):
        assert simulate(joint, log).score.rmse < 1e-5


def test_the_weak_envelope_of_that_test_is_reached(moves):
    (log,) = drive(Servo(envelope=WEAK), moves[2:3])
    assert simulate(Joint(Servo().inertia), log).score.rmse > 1e-2


def test_it_sticks_exactly_until_the_breakaway_and_then_slides():
    joint = Joint(2.0, friction=1.0, breakaway=3.0, time_step=1e-4)
    assert not simulate(joint, pushed(2.999)).position.any()
    assert simulate(joint, pushed(3.001)).position == pytest.approx(TIME**2 / 2, abs=2e-3)


def test_a_joint_that_turns_round_below_its_breakaway_stays():
    log = pushed(-2.0, velocity=np.linspace(1, 0, len(TIME)))
    trace = simulate(Joint(1.0, friction=0.001, breakaway=3.0), log)
    assert trace.position[-1] == pytest.approx(0.25, rel=0.01)
    assert trace.velocity[-1] == 0


@pytest.mark.parametrize("delay", [0.0, 0.0007, 0.0133, 0.25])
def test_a_delay_of_any_fraction_of_a_step_shifts_the_impulse(delay):
    trace = simulate(Joint(1.0, delay=delay), pushed(1.0 * (TIME > 0.995)))
    assert trace.velocity[-1] == pytest.approx(TIME[-1] - 1 - delay)


def test_the_centred_integrator_is_of_second_order():
    log = JointLog(TIME, STILL, command=STILL + 1, kp=100.0, kd=2.0)
    exact = 1 - np.exp(-TIME) * (np.cos(99**0.5 * TIME) + np.sin(99**0.5 * TIME) / 99**0.5)
    joints = (Joint(1.0, time_step=step, integrator="centred") for step in (0.002, 0.001))
    coarse, fine = (np.abs(simulate(joint, log).position - exact).max() for joint in joints)
    assert coarse < 1e-4
    assert coarse / fine > 3  # 2 at first order, 4 at second


@pytest.mark.parametrize("breakaway", [1.1, 2.0, 2.9])
def test_a_jump_within_a_step_breaks_the_joint_away_at_its_own_time(breakaway):
    joint = Joint(1.0, 1.0, breakaway, delay=0.0013, time_step=0.004, integrator="centred")
    position = simulate(joint, pushed(np.where(TIME > 0.995, 3.0, 0.5))).position
    assert position[-1] == pytest.approx((TIME[-1] - 1.0013) ** 2, abs=1e-5)


def test_a_lead_brings_the_command_forward_by_a_share_of_a_row():
    trace = simulate(Joint(1.0, lead=0.5), pushed(1.0 * (TIME > 0.995)))
    assert trace.velocity[-1] == pytest.approx(TIME[-1] - 0.995)


def test_uneven_stamps_far_from_zero_sample_the_same_motion():
    elapsed = np.r_[0, np.cumsum(np.random.default_rng(0).uniform(0.0003, 0.009, 300))]
    log = JointLog(1e4 + elapsed, 0 * elapsed, torque=np.ones_like(elapsed))
    position = simulate(Joint(1.0, time_step=1e-4), log).position
    assert position == pytest.approx(elapsed**2 / 2, abs=1e-4)


@pytest.mark.parametrize("angle", [-20.0, -3.0, 0.4, 1.6, 3.1, 7.0])
def test_gravity_is_a_sine_at_any_angle(angle):
    log = JointLog(np.array([0, 0.002]), np.full(2, angle), torque=np.zeros(2))
    speed = simulate(Joint(1.0, gravity_torque=1.0), log).velocity[1]
    assert speed / 0.002 == pytest.approx(-np.sin(angle), abs=1e-8)


def test_with_the_drive_off_there_is_no_torque_and_no_back_emf():
    joint = Joint(0.001, duty_gain=0.01, stall_torque=1.0, back_emf=0.1)
    log = JointLog(TIME, STILL, command=STILL + 1e3, kp=100.0, enabled=1.0 * (TIME < 1))
    speed = simulate(joint, log).velocity
    assert speed[90:] == pytest.approx(10.0)


def test_gains_that_change_within_a_log_are_delayed_with_the_command():
    log = JointLog(TIME, STILL + 1, command=STILL + 1, kp=np.where(TIME < 1, 10.0, 80.0), kd=0.0)
    assert simulate(Joint(0.1, delay=0.013), log).score.rmse < 1e-12


def test_a_log_brings_its_own_payload():
    joint = Joint(3.0, armature=1.0)
    speeds = [simulate(joint, pushed(6.0, inertia=i)).velocity[100] for i in (None, 5.0)]
    assert speeds == pytest.approx([2.0, 1.0])


def test_lanes_and_cores_give_what_single_runs_do(logs, monkeypatch):
    rng = np.random.default_rng(0)
    ranges = {"friction": 0.3, "delay": 0.05, "stribeck_speed": 1.0, "load_motor": 0.2, "droop": 1}
    candidates = {name: rng.uniform(0, top, 37) for name, top in ranges.items()}
    joint, runs = Joint(0.06, breakaway=0.4), [Run.of(log, None) for log in logs]
    monkeypatch.setattr(simulator, "_WORTH_SHARING", 0.0)
    rmse, mae = population_errors(joint, candidates, runs)
    for lane in (0, 17, 36):
        one = replace(joint, **{name: values[lane] for name, values in candidates.items()})
        scores = [simulate(one, log).score for log in logs]
        assert rmse[:, lane] == pytest.approx([score.rmse for score in scores], rel=1e-6)
        assert mae[:, lane] == pytest.approx([score.mae for score in scores], rel=1e-6)


def test_an_unstable_candidate_loses_and_spoils_no_other(logs):
    candidates = {"inertia": np.array([1e-6, 0.06])}
    rmse, _ = population_errors(Joint(1.0), candidates, [Run.of(logs[2], None)])
    assert rmse[0, 0] > 1e10
    assert rmse[0, 1] < 0.1


def test_more_free_parameters_than_one_batch_of_lanes_holds(logs, monkeypatch):
    """Sixteen need 33 runs for their differences. The kernel ignores the spare ones."""
    real = {"friction": from_zero(1.0, 0.3), "damping": from_zero(0.5), "delay": from_zero(0.02)}
    spare = {f"spare_{index}": from_zero(1.0) for index in range(20)}
    for name in spare:
        monkeypatch.setitem(PARAMETERS, name, Parameter("1"))
    runs, found = [Run.of(log, None) for log in logs[1::4]], []
    for axes in (real, spare | real):
        space = Space(Joint(Servo().inertia, breakaway=0.24), axes)
        point = polish(Problem(space, runs), space.guess).point
        found.append([space.candidates(point[None])[name][0] for name in real])
    assert found[1] == pytest.approx(found[0], rel=0.02)
    assert found[1] == pytest.approx([0.12, 0.02, 0.0053], rel=0.1)


@pytest.mark.parametrize("gears", [{}, {"backlash": 0.01, "link_inertia": 0.005}], ids=str)
def test_the_caller_keeps_its_subnormal_numbers(gears):
    simulate(Joint(0.02, friction=0.1, **gears), pushed(1.0))
    tiny = np.full(1, np.finfo(float).smallest_normal) / 4
    assert tiny.view(np.uint64)[0] and 4 * tiny[0] == np.finfo(float).smallest_normal


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 is slow with subnormals")
def test_a_speed_that_dies_away_is_never_subnormal():
    kicked = JointLog(TIME, STILL, torque=1.0 * (TIME < 0.1))
    speed = np.abs(simulate(Joint(0.001, damping=1.0, time_step=1e-4), kicked).velocity)
    assert speed[speed > 0].min() < 1e-290
    assert speed[speed > 0].min() >= np.finfo(float).smallest_normal
