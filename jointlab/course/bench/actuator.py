"""Short MuJoCo experiments on one actuator: a step, a dynamometer, a gearbox, a weighing."""

from collections.abc import Sequence

import mujoco
import numpy as np

from jointlab.course.actuator import Payload, Servo, TorqueEnvelope
from jointlab.course.bench.servo import drive, servo_xml
from jointlab.course.bench.stepping import actuator_torques, shaft
from jointlab.data import Array, JointLog, Trajectory
from jointlab.data.constants import SOLIMP
from jointlab.export.mjcf import element, inertial, one_joint, readable


def step_test(
    servos: Sequence[Servo], target: float, duration: float = 1.0, *, step: float = 1e-4
) -> list[JointLog]:
    """Each servo rests at zero for one step, and is then sent to `target`. Every step is logged."""
    time = step * np.arange(-1, round(duration / step), dtype=np.float64)
    return drive(servos, [Trajectory("step", time, np.where(time < 0, 0.0, target))], step=step)


def pd_torques(kp: float, kd: float, angle: Array, speed: Array, commands: Array) -> Array:
    """The torque of MuJoCo's `position`, `velocity` and `motor` actuators on one shaft.

    Each row of `commands` holds their controls: an angle, a speed and a torque.
    """
    model = shaft(("position", {"kp": kp}), ("velocity", {"kv": kd}), ("motor", {}))
    return actuator_torques(model, angle, speed, commands)


def dynamometer(envelope: TorqueEnvelope, speed: Array, request: Array) -> Array:
    """The torque that MuJoCo's `dcmotor` gives when held at `speed` and asked for `request`.

    An ideal current loop sets the voltage, which the supply limits; the current is limited too.
    """
    supply = 48.0  # V. Any other would do, since the winding is chosen to match it.
    constant = supply / envelope.velocity_limit
    resistance = supply * constant / envelope.saturation_effort
    winding = {"motorconst": (constant, constant), "resistance": resistance}
    limits = {"ctrlrange": (-supply, supply), "saturation": (envelope.effort_limit, 0, 0)}
    model = shaft(("dcmotor", winding | limits))
    voltage = resistance * request / constant + constant * speed
    return actuator_torques(model, np.zeros_like(speed), speed, voltage)


def solid_cylinder(radius: float, length: float, density: float) -> tuple[float, float]:
    """Mass and inertia about the axis, as MuJoCo's compiler finds them."""
    geom = element("geom", type="cylinder", size=(radius, length / 2), density=density)
    model = mujoco.MjModel.from_xml_string(one_joint({}, geom))
    return float(model.body_mass[1]), float(model.body_inertia[1, 2])


def geared_acceleration(rotor_inertia: float, load_inertia: float, ratio: float) -> float:
    """The load's acceleration in rad/s² under 1 N·m on the *rotor*, through rigid gears.

    Rotor and load are two bodies, tied by a constraint. There is no `armature` in this model.
    """
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
  <worldbody>
    <body><joint name="load"/>{readable(inertial(load_inertia))}</body>
    <body><joint name="rotor"/>{readable(inertial(rotor_inertia))}</body>
  </worldbody>
  <equality>
    <joint joint1="rotor" joint2="load" polycoef="0 {ratio} 0 0 0" solimp="{SOLIMP}"/>
  </equality>
</mujoco>""")
    data = mujoco.MjData(model)
    data.joint("rotor").qfrc_applied[0] = 1.0
    mujoco.mj_step(model, data, nstep=200)  # until the teeth have taken up the load
    return float(data.joint("load").qacc[0])


def weigh(payload: Payload) -> tuple[float, float]:
    """The payload's inertia about the joint, and the largest torque that holds it still.

    Both come from MuJoCo's inverse dynamics, at every degree of a full turn.
    """
    model = mujoco.MjModel.from_xml_string(servo_xml(Servo(payload=payload, armature=0.0)))
    data = mujoco.MjData(model)

    def torque(angle: float, acceleration: float) -> float:
        data.qpos[0], data.qacc[0] = angle, acceleration
        mujoco.mj_inverse(model, data)
        return float(data.qfrc_inverse[0])

    holding = max(torque(angle, 0.0) for angle in np.radians(np.arange(360)))
    return torque(0.0, 1.0) - torque(0.0, 0.0), holding
