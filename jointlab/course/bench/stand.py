"""The simulated test stand: several servos, each through the same trajectories."""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from jointlab.course.actuator import Servo
from jointlab.course.bench.servo import drive, log_with_sensors
from jointlab.data import JointLog, Trajectory


def record_logs(
    servos: Sequence[Servo], trajectories: Sequence[Trajectory]
) -> list[list[JointLog]]:
    """For each servo its logs, with the sensors' noise and the encoder's steps."""
    logs, count = log_with_sensors(drive(servos, trajectories)), len(trajectories)
    return [logs[start : start + count] for start in range(0, len(logs), count)]


def replay_mjcf(mjcf: str, log: JointLog) -> JointLog:
    """The exact log of a one-joint model whose first control gets the commands of `log`.

    It starts at rest at zero. The rows must be a whole number of the model's steps apart.
    """
    model = mujoco.MjModel.from_xml_string(mjcf)
    data = mujoco.MjData(model)
    steps = round((log.time[1] - log.time[0]) / model.opt.timestep)
    angles = []
    for command in np.asarray(log.command):
        angles.append(data.qpos[0])
        data.ctrl[0] = command
        mujoco.mj_step(model, data, nstep=steps)
    return replace(log, position=np.array(angles), velocity=None)
