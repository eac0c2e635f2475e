from dataclasses import replace

import numpy as np
import pytest

from jointlab.course.actuator import ONE_SIDED, Servo, TorqueEnvelope
from jointlab.course.bench.servo import drive, log_with_sensors
from jointlab.data.errors import InputError
from jointlab.data.trajectory import Trajectory

TIME = np.arange(200) / 50
SINE = Trajectory("sine", TIME, 0.3 * np.sin(5 * TIME))


def step_to(angle):
    return Trajectory("step", TIME, np.where(TIME > 0.1, angle, 0.0))


def test_sticks_below_the_breakaway_and_slides_above():
    servo = Servo(friction=0.1, breakaway=0.3)
    below, above = drive(servo, [step_to(0.29 / servo.kp), step_to(0.31 / servo.kp)])
    assert np.abs(below.position).max() < 1e-5
    assert above.position[-1] == pytest.approx((0.31 - 0.1) / servo.kp, rel=0.01)


def test_a_reversal_sticks_even_without_sliding_friction():
    servo = Servo(kd=0.5, breakaway=0.3)
    (log,) = drive(servo, [step_to(0.05)])
    assert np.abs(log.velocity[-100:]).max() < 1e-5
    assert 1e-3 < abs(log.position[-1] - 0.05) < 0.3 / servo.kp


def test_gravity_makes_the_one_sided_payload_sag():
    (log,) = drive(Servo(payload=ONE_SIDED), [step_to(1.0)])
    rest = log.position[-1]
    assert 50 * (1 - rest) == pytest.approx(1.4703566 * np.sin(rest), rel=1e-6)


def test_a_delay_of_one_command_shifts_the_log_by_one_row():
    prompt, late = drive([Servo(), Servo(delay=0.02)], [SINE])
    assert np.allclose(late.position[1:], prompt.position[:-1], atol=1e-12)


def test_a_fraction_of_a_step_of_delay_counts():
    early, between, late = drive([Servo(delay=delay) for delay in (0.002, 0.003, 0.004)], [SINE])
    assert np.allclose(between.position, (early.position + late.position) / 2, atol=1e-9)


def test_the_envelope_limits_acceleration_and_speed():
    servo = Servo(envelope=TorqueEnvelope(1.0, 2.0, 4.0))
    (log,) = drive(servo, [step_to(100.0)])
    assert np.diff(log.velocity).max() / 0.02 == pytest.approx(1.0 / servo.inertia, rel=1e-3)
    assert log.velocity[-1] == pytest.approx(4.0, rel=1e-3)


def test_a_sent_velocity_removes_the_lag():
    ramp = Trajectory("ramp", TIME, 0.5 * TIME)
    (without,), (sent,) = drive(Servo(), [ramp]), drive(Servo(), [ramp], send_velocity=True)
    assert sent.position[-1] - without.position[-1] == pytest.approx(3.38 * 0.5 / 50, rel=1e-3)


def test_company_changes_nothing():
    servo = Servo(friction=0.1, breakaway=0.2, delay=0.003)
    short = Trajectory("short", 0.014 * np.arange(31), SINE.command[:31])
    together = drive([replace(servo, kp=100.0), servo], [short, SINE])
    assert np.allclose(together[3].position, drive(servo, [SINE])[0].position, atol=1e-9)


def test_uneven_commands_are_refused():
    with pytest.raises(InputError, match="whole number"):
        drive(Servo(), [SINE], step=0.003)


def test_sensors_add_seeded_noise_in_encoder_steps():
    exact = drive(Servo(), [SINE])
    (first,), (again,) = (log_with_sensors(exact, noise=0.01, counts_per_turn=4096) for _ in "ab")
    counts = first.position * 4096 / (2 * np.pi)
    assert np.allclose(counts, np.round(counts))
    assert np.array_equal(first.position, again.position)
    assert np.std(first.position - exact[0].position) == pytest.approx(0.01, rel=0.2)
