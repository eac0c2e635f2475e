"""Step a model with one joint and record it, or hold it and read its torque."""

from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from jointlab.data import Array, Recording
from jointlab.data.constants import IMPEDANCE
from jointlab.export.mjcf import element, inertial, one_joint

Advance = Callable[[mujoco.MjModel, mujoco.MjData], None]


def record(
    xml: str,
    duration: float,
    *,
    angle: float = 0.0,
    rate: float = 0.0,
    advance: Advance = mujoco.mj_step,
) -> Recording:
    """Start the joint at `angle` (rad) and `rate` (rad/s), and record both at every step."""
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    position, velocity = data.qpos, data.qvel
    position[0], velocity[0] = angle, rate
    step = model.opt.timestep
    samples = round(duration / step) + 1
    angles, rates = np.empty(samples), np.empty(samples)
    for sample in range(samples):
        if sample:
            advance(model, data)
        angles[sample], rates[sample] = position[0], velocity[0]
    return Recording(step * np.arange(samples), angles, rates, name="simulated swing")


def shaft(
    *actuators: tuple[str, dict[str, Any]], damping: float = 0.0, step: float = 0.002
) -> mujoco.MjModel:
    """A shaft so heavy that it keeps any speed that it is given, with actuators by their tags."""
    drives = element("actuator", *(element(tag, joint="hinge", **more) for tag, more in actuators))
    xml = one_joint({"damping": damping}, inertial(1e12), after=drives, timestep=step)
    return mujoco.MjModel.from_xml_string(xml)


def creep_speed(holding: Any, step: float, inertia: Any) -> Any:
    """Twice the speed that hard friction of `holding` N·m lets through. A slower joint is stuck."""
    return 2 * (1 - IMPEDANCE) * holding * step / inertia


def actuator_torques(model: mujoco.MjModel, angle: Array, speed: Array, control: Array) -> Array:
    """The actuators' torque in N·m at each `angle` (rad), `speed` (rad/s) and row of `control`."""
    data = mujoco.MjData(model)
    torques = np.empty(len(angle))
    for index, state in enumerate(zip(angle, speed, control, strict=True)):
        data.qpos[0], data.qvel[0], data.ctrl[:] = state
        mujoco.mj_forward(model, data)
        torques[index] = data.qfrc_actuator[0]
    return torques
