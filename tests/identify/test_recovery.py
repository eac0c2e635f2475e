from dataclasses import replace

import mujoco
import numpy as np
import pytest

from jointlab.course.actuator import Servo
from jointlab.course.bench.geared import follow
from jointlab.course.bench.servo import drive, log_with_sensors, servo_xml
from jointlab.data.parameters import Joint
from jointlab.data.servo import JointLog
from jointlab.fit.identify import identify_logs, simulate

COULOMB = {"friction": 0.12, "damping": 0.05}
STRIBECK = {"breakaway": 0.24, "stribeck_speed": 0.1}
LOAD = {"load_motor": 0.1, "load_external": 0.2}
MODELS = {
    "coulomb": COULOMB,
    "breakaway": COULOMB | {"breakaway": 0.24},
    "stribeck": COULOMB | STRIBECK,
    "load": COULOMB | LOAD,
    "stribeck+load": COULOMB | STRIBECK | LOAD,
}
ARM = {"inertia": 0.033, "gravity_torque": 1.47}


def covers(estimate, value):
    return estimate.low <= value <= estimate.high


def values(result, names):
    return {name: result.parameters[name].value for name in names}


def geared_logs(model, moves):
    joint = Joint(**ARM, **MODELS[model])
    return log_with_sensors([follow(joint, m.time, m.command, kp=20, kd=0.5) for m in moves])


def test_one_fit_to_two_gains_finds_friction_and_a_hidden_delay(planted, logs):
    result = identify_logs(logs, model="breakaway", fit=["delay"], inertia=planted.inertia)
    found = result.parameters
    assert list(found) == ["breakaway", "friction", "damping", "delay"]
    assert found["friction"].value == pytest.approx(0.12, rel=0.05)
    assert found["breakaway"].value == pytest.approx(0.24, rel=0.1)
    assert found["delay"].value == pytest.approx(0.0053, abs=1e-4)
    assert result.warnings == ()


@pytest.mark.slow
def test_intervals_cover_the_truth_and_are_not_vague(planted, exact_logs):
    hits, widths = [], []
    for seed in range(12):
        noisy = log_with_sensors(exact_logs, seed=seed)
        result = identify_logs(noisy, model="breakaway", fit=["delay"], inertia=planted.inertia)
        hits.append([covers(one, getattr(planted, n)) for n, one in result.parameters.items()])
        widths.append(result.parameters["damping"].high - result.parameters["damping"].low)
    assert np.sum(hits, axis=0).min() >= 10
    assert np.median(widths) < planted.damping / 2


def test_with_the_published_values_it_says_what_may_be_zero(moves):
    servo = Servo(breakaway=0.2384995, friction=0.00126408, damping=2.37991e-5)
    logs = log_with_sensors(drive([servo, replace(servo, kp=100, kd=1.95)], moves))
    result = identify_logs(logs, model="breakaway", fit=["delay"], inertia=servo.inertia)
    assert result.joint.breakaway == pytest.approx(servo.breakaway, rel=0.1)
    assert any(w.startswith("damping") and "told from zero" in w for w in result.warnings)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_is_recovered(model, moves):
    result = identify_logs(geared_logs(model, moves), model=model, **ARM)
    assert values(result, MODELS[model]) == pytest.approx(MODELS[model], rel=0.1)


@pytest.mark.parametrize(("model", "count"), [("coulomb", 4), ("coulomb", 1), ("stribeck+load", 4)])
def test_auto_chooses_what_was_planted_and_no_more(model, count, moves):
    result = identify_logs(geared_logs(model, moves[-count:]), **ARM)
    assert result.model == model
    assert [rung.label for rung in result.ladder if rung.chosen] == [model]
    assert result.ladder[0].label == "coulomb"
    assert len(result.ladder) > 2


def test_a_finer_step_is_noticed_and_costs_no_accuracy(planted, moves):
    logs = log_with_sensors(drive([planted, replace(planted, kp=100, kd=1.95)], moves, step=2e-4))
    result = identify_logs(logs, model="breakaway", fit=["delay"], inertia=planted.inertia)
    assert result.joint.time_step < 0.001
    assert result.joint.delay == pytest.approx(planted.delay, abs=3e-4)
    assert covers(result.parameters["damping"], planted.damping)


def test_logs_of_the_implicit_integrator_are_recognised(moves):
    servo = Servo(friction=0.12, damping=0.05, envelope=None)
    model = mujoco.MjModel.from_xml_string(servo_xml(servo))
    model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    data, move, angles = mujoco.MjData(model), moves[2], []
    for target in move.command:
        angles.append(data.qpos[0])
        data.ctrl[0] = target
        mujoco.mj_step(model, data, nstep=10)
    log = JointLog(move.time, np.array(angles), move.command, kp=servo.kp, kd=servo.kd)
    joint = identify_logs(log_with_sensors([log]), model="coulomb", inertia=servo.inertia).joint
    assert joint.integrator == "implicitfast"
    assert joint.damping == pytest.approx(0.05, rel=0.1)


def test_a_heavy_linear_axis_needs_no_guess_however_far_it_goes():
    truth = {"inertia": 100.0, "friction": 20.0, "damping": 200.0, "offset": -3.0}
    time = np.arange(0, 20, 0.01)
    force = time.clip(0, 1) * (200 + 400 * np.sin(1.1 * time) + 200 * np.sin(5 * time))
    log = JointLog(time, 0 * time, torque=force)
    log = replace(log, position=simulate(Joint(**truth), log).position)
    assert np.ptp(log.position) > 15
    logs = log_with_sensors([log], noise=1e-5, counts_per_turn=None)
    for guess in (None, 30.0):
        result = identify_logs(logs, model="coulomb", fit=["offset", "inertia"], inertia=guess)
        assert values(result, truth) == pytest.approx(truth, rel=0.01)
        assert result.warnings == ()


def test_a_voltage_driven_servo_with_two_payloads_needs_only_its_duty_gain(moves):
    truth = {"friction": 0.02, "stall_torque": 1.0, "back_emf": 0.05, "armature": 0.002}
    joint, logs = Joint(0.007, damping=0.003, duty_gain=0.003, **truth), []
    for move, mass in zip(moves, (0.2, 0.5, 0.2, 0.5), strict=True):
        payload = {"inertia": mass * 0.01, "gravity_torque": mass * 0.981}
        on = 1.0 * (move.time < 6)
        log = JointLog(move.time, 0 * on, 3 * move.command, kp=300.0, enabled=on, **payload)
        logs.append(replace(log, position=simulate(joint, log).position))
    result = identify_logs(log_with_sensors(logs), model="coulomb", duty_gain=0.003)
    assert values(result, truth) == pytest.approx(truth, rel=0.02)


def test_a_gain_scale_and_an_effort_limit_are_recovered(logs):
    truth = {"friction": 0.1, "gain_scale": 0.8, "effort_limit": 4.5}
    made = [replace(log, position=simulate(Joint(0.06, **truth), log).position) for log in logs]
    result = identify_logs(
        log_with_sensors(made), model="coulomb", fit=["gain_scale", "effort_limit"], inertia=0.06
    )
    assert values(result, truth) == pytest.approx(truth, rel=0.02)


def test_the_seed_fixes_the_result_and_progress_only_rises(logs):
    shares = []
    first = identify_logs(logs, model="coulomb", seed=3, progress=lambda x, _: shares.append(x))
    again = identify_logs(logs, model="coulomb", seed=3, validate=logs[:1])
    assert first.parameters == again.parameters
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_log_in_which_the_joint_never_breaks_away_does_no_harm(planted, logs):
    time = logs[0].time
    stuck = JointLog(time, 0 * time, 0.0045 * np.sin(time), kp=50.0, kd=3.38)
    result = identify_logs(
        [stuck, *logs], model="breakaway", fit=["delay"], inertia=planted.inertia
    )
    assert covers(result.parameters["breakaway"], 0.24)
    assert result.joint.friction == pytest.approx(0.12, rel=0.01)
