import ast
import re
from dataclasses import replace
from xml.etree import ElementTree

import mujoco
import numpy as np
import pytest

from jointlab.course.actuator import ONE_SIDED, Servo, TorqueEnvelope
from jointlab.course.bench.servo import drive
from jointlab.data.errors import InputError
from jointlab.data.identification import Identification, Score, Trace
from jointlab.data.parameters import Joint
from jointlab.data.servo import JointLog
from jointlab.data.trajectory import Trajectory
from jointlab.export.joint import export_joint

TIME = np.arange(150) / 50
WAVE = Trajectory("wave", TIME, 0.8 * np.sin(4 * TIME) * np.sin(9 * TIME))
RICH = Joint(
    0.06, friction=0.1, breakaway=0.25, damping=0.02, stribeck_speed=0.05, load_motor=0.1,
    offset=-0.03, droop=0.5,
    delay=0.005, effort_limit=36, saturation_effort=72, velocity_limit=53,
)  # fmt: skip


def replay(text, commands):
    model = mujoco.MjModel.from_xml_string(text)
    data = mujoco.MjData(model)
    angles = []
    for command in commands:
        angles.append(data.qpos[0])
        data.ctrl[0] = command
        mujoco.mj_step(model, data, nstep=10)
    return np.array(angles)


def isaac_fields(export):
    call = ast.parse(export.text).body[-1].value
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


@pytest.mark.parametrize("limits", [(), (3.0, 6.0, 4.0)])
@pytest.mark.parametrize("delay", [0.0, 0.002, 0.0053])
def test_mjcf_replays_the_bench(limits, delay):
    envelope = TorqueEnvelope(*limits) if limits else None
    servo = Servo(40, 0.8, ONE_SIDED, damping=0.02, friction=0.1, delay=delay, envelope=envelope)
    joint = Joint(
        servo.inertia, friction=0.1, damping=0.02, gravity_torque=ONE_SIDED.gravity_torque,
        armature=servo.armature, delay=delay, gain_scale=0.8, **(vars(envelope) if limits else {}),
    )  # fmt: skip
    export = export_joint(joint, "mjcf", kp=50, kd=1.0)
    assert export.lost == ()
    (log,) = drive(servo, [WAVE])
    assert np.abs(replay(export.text, WAVE.command) - log.position).max() < 1e-6


def test_exported_friction_holds_without_creep():
    text = export_joint(Joint(0.05, friction=0.2), "mjcf").text
    assert abs(replay(text, np.full(500, 0.19))[-1]) < 1e-5
    assert replay(text, np.full(51, 0.3))[-1] == pytest.approx(0.5 * 0.1 / 0.05, rel=0.01)


def test_a_voltage_servo_tops_out_at_its_no_load_speed():
    joint = Joint(0.005, duty_gain=0.003, stall_torque=0.6, back_emf=0.05)
    angles = replay(export_joint(joint, "mjcf", kp=400).text, np.full(100, 1000.0))
    assert np.diff(angles)[-1] / 0.02 == pytest.approx(12.0, rel=1e-4)
    fields = isaac_fields(export_joint(joint, "isaaclab", kp=400))
    assert (fields["stiffness"], fields["damping"], fields["velocity_limit"]) == (0.72, 0.05, 12)


@pytest.mark.parametrize(
    ("format", "lost", "kept"),
    [
        ("mjcf", "breakaway Stribeck load droop constant armature", "delay"),
        ("urdf", "breakaway Stribeck load droop constant armature delay drive", ""),
        ("isaaclab", "Stribeck load droop constant armature delay", "breakaway"),
    ],
)
def test_each_format_says_what_it_loses(format, lost, kept):
    export = export_joint(RICH, format, kp=50, kd=3)
    assert all(word in " ".join(export.lost) and word in export.text for word in lost.split())
    assert not any(word in " ".join(export.lost) for word in kept.split())


def test_isaac_lab_gets_the_documented_fields_and_says_it_was_not_run():
    export = export_joint(replace(RICH, armature=0.001), "isaaclab", kp=50, kd=3)
    assert "Not run" in export.text
    assert isaac_fields(export) == {
        "joint_names_expr": ["joint"], "stiffness": 50, "damping": 3, "armature": 0.001,
        "friction": 0.25, "dynamic_friction": 0.1, "viscous_friction": 0.02,
        "effort_limit": 36, "saturation_effort": 72, "velocity_limit": 53,
    }  # fmt: skip


def test_a_name_stays_text():
    name = """knee"/>'<!-- .* & -->"""
    model = mujoco.MjModel.from_xml_string(export_joint(RICH, "mjcf", kp=1, name=name).text)
    assert model.joint(0).name == name
    element = ElementTree.fromstring(export_joint(RICH, "urdf", name=name).text)
    assert element.get("name") == name
    assert element.find("dynamics").attrib == {"damping": "0.02", "friction": "0.1"}
    (pattern,) = isaac_fields(export_joint(RICH, "isaaclab", name=name))["joint_names_expr"]
    assert re.fullmatch(pattern, name) and not re.fullmatch(pattern, name.replace(".*", "x"))


def test_gains_default_to_the_first_log():
    log = JointLog(TIME, TIME, command=TIME, kp=np.full(len(TIME), 70.0), kd=2.0)
    result = Identification("coulomb", {}, RICH, (), Score(0, 0), None, (Trace(log, TIME, TIME),))
    fields = isaac_fields(export_joint(result, "isaaclab", kd=1.5))
    assert (fields["stiffness"], fields["damping"]) == (70, 1.5)


@pytest.mark.parametrize("bad", [{"format": "sdf"}, {"name": "a\nb"}, {"kp": -1.0}])
def test_bad_requests_are_refused(bad):
    with pytest.raises(InputError):
        export_joint(RICH, **{"format": "mjcf", **bad})
