"""A fitted joint in MuJoCo moves as it does in the simulator that fitted it."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from jointlab.data.errors import InputError
from jointlab.data.parameters import Joint
from jointlab.data.servo import JointLog
from jointlab.export.simulation import FittedJoint
from jointlab.fit.identify import simulate

ARM = """<mujoco>
  <option integrator="{integrator}"/>
  <worldbody>
    <body pos="0 5 0"><freejoint name="loose"/><geom size="0.1" contype="0" conaffinity="0"/></body>
    <body>
      <joint name="elbow" axis="0 1 0" {attributes}/>
      <inertial pos="0 0 -0.1" mass="0.5" diaginertia="1e-9 1e-9 1e-9"/>
    </body>
  </worldbody>
  <actuator>{actuator}</actuator>
</mujoco>"""
PLAIN = Joint(inertia=0.02, armature=0.015, gravity_torque=0.4905, friction=0.05, damping=0.02)
STRIBECK = replace(PLAIN, breakaway=0.1, stribeck_speed=0.2)
LOAD = replace(PLAIN, load_motor=0.25, load_external=0.1)
RICHEST = replace(STRIBECK, load_motor=0.25, load_external=0.1)
VOLTAGE = replace(RICHEST, duty_gain=1.0, stall_torque=0.9, back_emf=0.1, effort_limit=0.6)
JOINTS = {
    "coulomb": PLAIN,
    "breakaway": replace(PLAIN, breakaway=0.1),
    "stribeck": STRIBECK,
    "load": LOAD,
    "stribeck+load": RICHEST,
    "delay, offset, scale": replace(RICHEST, delay=0.0071, offset=0.03, gain_scale=0.8),
    "envelope": replace(LOAD, effort_limit=0.5, saturation_effort=0.8, velocity_limit=3.0),
    "envelope with no limit": replace(LOAD, saturation_effort=0.8, velocity_limit=3.0),
    "voltage": VOLTAGE,
    "droop": replace(VOLTAGE, droop=1.0, integrator="implicitfast"),
    "implicit drive": replace(RICHEST, integrator="implicitfast"),
}


def arm(joint, integrator="Euler", attributes="", actuator=""):
    xml = ARM.format(integrator=integrator, attributes=attributes, actuator=actuator)
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    return model, data, FittedJoint(model, data, "elbow", joint)


def commands():
    """Unevenly spaced, on whole steps. The joint with a delay meets them within a step."""
    time = 0.002 * np.cumsum(np.random.default_rng(0).integers(2, 7, 500))
    target = 0.9 * np.sin(time**2)
    enabled = 1.0 * (np.abs(time - 2.6) > 0.3)
    return JointLog(time, np.zeros_like(time), command=target, kp=3.0, kd=0.15, enabled=enabled)


def gap(trace, joint):
    return np.abs(trace.position - simulate(joint, trace.log).position).max()


@pytest.mark.parametrize("name", JOINTS)
def test_replay_agrees_with_the_compiled_simulator(name):
    joint = JOINTS[name]
    log = commands() if joint.duty_gain is None else replace(commands(), kd=0.0)
    trace = arm(joint)[2].replay(log)
    # The load is one step old, which only load-dependent friction feels.
    allowed = 1e-3 if joint.load_external else 1e-4
    assert gap(trace, joint) < allowed
    assert joint is PLAIN or gap(trace, PLAIN) > 10 * allowed


def test_replay_of_a_torque_log_under_another_integrator():
    log = commands()
    log = JointLog(log.time, log.position, torque=0.3 * log.command)
    assert gap(arm(STRIBECK, integrator="implicitfast")[2].replay(log), STRIBECK) < 1e-4


def test_mj_forward_before_the_update_makes_the_load_current():
    model, data, elbow = arm(RICHEST)
    time = np.arange(2000) * model.opt.timestep
    torque, angle = 0.3 * np.sin(time**2), np.empty_like(time)
    for index, request in enumerate(torque):
        angle[index] = data.joint("elbow").qpos[0]
        elbow.set_torque(request)
        mujoco.mj_forward(model, data)
        run(model, data, elbow, 1)
    assert np.abs(simulate(RICHEST, JointLog(time, angle, torque=torque)).residual).max() < 1e-4


@pytest.mark.parametrize(("joint", "updated"), [(PLAIN, False), (RICHEST, True)])
def test_the_readers_own_actuator_can_drive_it(joint, updated):
    model, data, elbow = arm(joint, actuator='<position joint="elbow" kp="3" kv="0.15"/>')
    time = np.arange(2000) * model.opt.timestep
    target, angle = 0.9 * np.sin(time**2), np.empty_like(time)
    for index, data.ctrl[0] in enumerate(target):
        angle[index] = data.joint("elbow").qpos[0]
        if updated:
            elbow.update()
        mujoco.mj_step(model, data)
    log = JointLog(time, angle, command=target, kp=3.0, kd=0.15)
    assert np.abs(simulate(joint, log).residual).max() < 2e-3


def run(model, data, elbow, steps):
    for _ in range(steps):
        elbow.update()
        mujoco.mj_step(model, data)
    return data.joint("elbow").qpos[0]


def test_a_constraint_counts_as_load():
    model, data, elbow = arm(LOAD, attributes='range="-1 0.01"')
    elbow.set_torque(1.0)
    run(model, data, elbow, 500)
    dof = model.joint("elbow").dofadr[0]
    stop = data.efc_force[data.efc_type == mujoco.mjtConstraint.mjCNSTR_LIMIT_JOINT].sum()
    assert stop > 0.5
    assert model.dof_frictionloss[dof] == pytest.approx(0.05 + 0.25 + 0.1 * stop, rel=0.01)


def test_commands_wait_for_the_delay_and_a_reset_forgets_them():
    model, data, elbow = arm(replace(PLAIN, delay=0.1))
    elbow.set_target(0.5, kp=3.0, kd=0.3)
    assert run(model, data, elbow, 49) == pytest.approx(0, abs=1e-12)
    assert run(model, data, elbow, 500) > 0.4
    mujoco.mj_resetData(model, data)
    assert run(model, data, elbow, 200) == pytest.approx(0, abs=1e-12)


def test_switching_off_lets_the_arm_fall():
    model, data, elbow = arm(VOLTAGE)
    elbow.set_target(1.0, kp=3.0)
    assert run(model, data, elbow, 1000) > 0.5
    elbow.switch_off()
    assert abs(run(model, data, elbow, 2000)) < 0.25


def test_it_leaves_the_state_alone():
    model, data, _ = arm(PLAIN)
    data.joint("elbow").qpos[0] = 0.3
    FittedJoint(model, data, "elbow", PLAIN)
    assert data.joint("elbow").qpos[0] == 0.3


@pytest.mark.parametrize("name", ["knee", "loose"])
def test_a_wrong_joint_is_refused_with_the_choices(name):
    model, data, _ = arm(PLAIN)
    with pytest.raises(InputError, match="Choose one of: elbow"):
        FittedJoint(model, data, name, PLAIN)


def test_commands_that_the_drive_cannot_take_are_refused():
    with pytest.raises(InputError, match="use set_target"):
        arm(VOLTAGE)[2].set_torque(0.1)
    with pytest.raises(InputError, match="kp"):
        arm(PLAIN)[2].replay(replace(commands(), kp=None))


@pytest.mark.parametrize(("breakaway", "holds"), [(1.6, True), (1.3, False)])
def test_two_joints_of_one_arm_hold_up_to_their_breakaway(breakaway, holds):
    link = '<inertial pos="0.1 0 0" mass="0.5" diaginertia="1e-3 1e-3 1e-3"/>'
    model = mujoco.MjModel.from_xml_string(f"""<mujoco><worldbody><body>
      <joint name="shoulder" axis="0 1 0"/>{link}
      <body pos="0.1 0 0"><joint name="elbow" axis="0 1 0"/>{link}</body>
    </body></worldbody></mujoco>""")
    data = mujoco.MjData(model)
    joint = replace(PLAIN, breakaway=breakaway)  # gravity puts 1.47 N·m on the shoulder
    fitted = [FittedJoint(model, data, name, joint) for name in ("shoulder", "elbow")]
    for _ in range(250):
        for one in fitted:
            one.update()
        mujoco.mj_step(model, data)
    assert (np.abs(data.qpos).max() < 1e-4) == holds
