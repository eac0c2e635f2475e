"""MuJoCo's own `dcmotor` actuator: its LuGre friction, its cogging and its winding."""

from dataclasses import dataclass

import mujoco
import numpy as np

from jointlab.course.bench.stepping import actuator_torques, shaft
from jointlab.data import Array, Joint

# A `dcmotor` with no input is a shorted winding, and would brake if it had a motor constant.
OPEN_WINDING = {"input": "none", "motorconst": 0, "resistance": 1}


@dataclass(frozen=True, eq=False)
class Dragged:
    """A joint moved at given speeds: rad, rad/s and N·m at each step. `friction` resists."""

    angle: Array
    speed: Array
    deflection: Array
    friction: Array


def drag(
    joint: Joint, speeds: Array, step: float, *, stiffness: float, damping: float = 0.0
) -> Dragged:
    """Move a joint with LuGre friction at one speed for each `step`, from straight bristles.

    The Stribeck curve is that of `joint`; `stiffness` and `damping` are the bristles'.
    """
    lugre = stiffness, damping, joint.friction, joint.breakaway, joint.stribeck_speed
    model = shaft(("dcmotor", OPEN_WINDING | {"lugre": lugre}), damping=joint.damping, step=step)
    data = mujoco.MjData(model)
    angle, deflection, friction = np.empty((3, len(speeds)))
    for index, speed in enumerate(speeds):
        data.qvel[0] = speed
        angle[index], deflection[index] = data.qpos[0], data.act[0]
        mujoco.mj_step(model, data)
        friction[index] = -data.qfrc_actuator[0] - data.qfrc_passive[0]
    return Dragged(angle, speeds, deflection, friction)


def steady_friction(joint: Joint, speeds: Array) -> Array:
    """The torque that keeps a joint with LuGre friction at each speed, once it has settled."""
    # MuJoCo steps the bristles exactly, so one step may cover a whole radian.
    # Their stiffness has no effect on the settled torque.
    runs = (drag(joint, np.full(3, one), 1 / abs(one), stiffness=100.0) for one in speeds)
    return np.array([run.friction[-1] for run in runs])


def cogging_torque(peak: float, count: int, angles: Array) -> Array:
    """The torque in N·m on a motor with no current, held at each angle."""
    model = shaft(("dcmotor", OPEN_WINDING | {"cogging": (peak, count, 0)}))
    zeros = np.zeros_like(angles)
    return actuator_torques(model, angles, zeros, zeros)


def winding_torque(
    volts: Array, speeds: Array, *, constant: float, resistance: float, supply: float
) -> Array:
    """The motor's torque in N·m at each pair of a speed and a voltage asked of the `supply`."""
    winding = {"motorconst": constant, "resistance": resistance, "ctrlrange": (-supply, supply)}
    model = shaft(("dcmotor", winding))
    return actuator_torques(model, np.zeros_like(speeds), speeds, volts)
