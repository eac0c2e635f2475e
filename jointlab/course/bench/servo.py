"""A one-joint servo in MuJoCo, following trajectories under PD control."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from math import atan2, pi

import mujoco
import numpy as np
from numpy.typing import NDArray

from jointlab.course.actuator import Servo
from jointlab.course.bench.sensor import rounded_to_counts
from jointlab.course.bench.stepping import creep_speed
from jointlab.data import GRAVITY, Array, InputError, JointLog, Trajectory
from jointlab.export.mjcf import element, hard_friction, readable

_STUCK = np.array([-1.0, 1.0])  # speed, in units of a stuck joint's creep
_ROUNDING = 1e-12  # rad/s
_SPEED_NOISE = 0.02  # rad/s


def servo_xml(*servos: Servo, step: float = 0.002) -> str:
    """Independent servos as one MJCF model, with hinges `joint0`, `joint1` and so on.

    Control i is the target angle of servo i. Each envelope adds, after those, one more control that
    does nothing. MJCF has one dry friction, so the breakaway is left to `drive`, as is the delay.
    """
    bodies = [_body(index, servo, step) for index, servo in enumerate(servos)]
    drives = [_drive(f"joint{index}", servo) for index, servo in enumerate(servos)]
    flags = element("flag", contact="disable", island="disable")
    xml = element(
        "mujoco",
        element("compiler", angle="radian"),
        element("option", flags, timestep=step, gravity=(0, -GRAVITY, 0)),
        element("worldbody", *bodies),
        element("actuator", *(one for one, _ in drives), *(back_emf for _, back_emf in drives)),
        model="servo",
    )
    return readable(xml)


def _body(index: int, servo: Servo, step: float) -> str:
    payload, effort = servo.payload, servo.envelope and servo.envelope.effort_limit
    hanging = -pi / 2 - atan2(payload.centre[1], payload.centre[0])
    losses = {"damping": servo.damping, "frictionloss": servo.friction} | hard_friction(step)
    limit = (-effort, effort) if effort else None
    rotor = {"armature": servo.armature, "actuatorfrcrange": limit}
    hinge = element("joint", name=f"joint{index}", axis="0 0 1", **rotor, **losses)
    mass = element("inertial", pos=payload.centre, mass=payload.mass, fullinertia=payload.tensor)
    return element("body", hinge, mass, name=f"payload{index}", euler=(0, 0, hanging))


def _drive(joint: str, servo: Servo) -> tuple[str, str]:
    """The PD torque plus what back emf will take from it, which the supply limits; the back emf."""
    general = partial(element, "general", joint=joint, biastype="affine")
    slope, limit, back_emf = 0.0, None, ""
    if servo.envelope:
        stall = servo.envelope.saturation_effort
        slope, limit = stall / servo.envelope.velocity_limit, (-stall, stall)
        back_emf = general(gainprm=0, biasprm=(0, 0, -slope))
    # Written with gear 1, MuJoCo would read a positive speed term as a damping ratio.
    bias = 0, -servo.kp, slope - servo.kd
    return general(gear=-1, gainprm=-servo.kp, biasprm=bias, forcerange=limit), back_emf


def drive(
    servos: Servo | Sequence[Servo],
    trajectories: Sequence[Trajectory],
    *,
    step: float = 0.002,
    send_velocity: bool = False,
) -> list[JointLog]:
    """The exact log of each servo on each trajectory, servo by servo, starting at rest.

    All run side by side in one model, so one call is much cheaper than several. The commanded speed
    is zero unless `send_velocity`. `log_with_sensors` adds what a real encoder would.
    """
    runs = list(product([servos] if isinstance(servos, Servo) else servos, trajectories))
    strides = [_steps_per_command(trajectory, step) for _, trajectory in runs]
    targets = [
        _held_targets(servo, trajectory, stride, step, send_velocity)
        for (servo, trajectory), stride in zip(runs, strides, strict=True)
    ]
    state = np.array([[trajectory.command[0], 0.0] for _, trajectory in runs])
    histories: list[list[Array]] = [[] for _ in runs]
    start = 0
    for stop in sorted({len(target) for target in targets}):  # a finished run leaves the model
        going = [index for index, target in enumerate(targets) if len(target) >= stop]
        controls = np.column_stack([targets[index][start:stop] for index in going])
        states = _simulate([runs[index][0] for index in going], state[going], controls, step)
        state[going] = states[-1]
        for column, index in enumerate(going):
            stride = strides[index]
            histories[index].append(states[-start % stride : -1 : stride, column].copy())
        start = stop
    return [
        _log(servo, trajectory, np.concatenate(history), send_velocity)
        for (servo, trajectory), history in zip(runs, histories, strict=True)
    ]


def _steps_per_command(trajectory: Trajectory, step: float) -> int:
    steps = np.diff(trajectory.time) / step
    if len(steps) == 0 or steps[0] < 0.5 or not np.allclose(steps, round(steps[0])):
        raise InputError(
            f"{trajectory.name}: the commands are not a whole number of {step:g} s steps apart. "
            "Space them evenly, and choose a step that divides the spacing."
        )
    return round(steps[0])


def _held_targets(
    servo: Servo, trajectory: Trajectory, stride: int, step: float, send_velocity: bool
) -> Array:
    """The target during each step. A command that arrives within a step counts for its share."""
    target = trajectory.command
    if send_velocity:
        target = target + servo.kd / servo.kp * trajectory.command_velocity
    held = np.repeat(target, stride)
    steps = np.arange(len(held))
    return np.interp(steps - servo.delay / step, steps, held)


def _simulate(servos: list[Servo], start: Array, controls: Array, step: float) -> Array:
    """Angle and speed before each step and after the last, indexed by step, servo, quantity."""
    model = mujoco.MjModel.from_xml_string(servo_xml(*servos, step=step))
    data = mujoco.MjData(model)
    position, velocity, control = data.qpos, data.qvel, data.ctrl[: len(servos)]
    position[:], velocity[:] = start.T
    sliding = np.array([servo.friction for servo in servos])
    holding = np.array([max(servo.breakaway or 0.0, servo.friction) for servo in servos])
    inertia = np.array([servo.inertia for servo in servos])
    creep = creep_speed(holding, step, inertia) + _ROUNDING
    switching = bool((holding > sliding).any())

    def motion_now() -> NDArray[np.intp]:
        """0 backwards, 1 stuck, 2 forwards."""
        return _STUCK.searchsorted(velocity / creep)

    angles, speeds = np.empty((2, len(controls) + 1, len(servos)))
    angles[0], speeds[0] = position, velocity
    motion = motion_now()
    model.dof_frictionloss = np.where(motion == 1, holding, sliding)
    for index, target in enumerate(controls, start=1):
        control[:] = target
        mujoco.mj_step(model, data)
        if switching and (now := motion_now()).tobytes() != motion.tobytes():
            reversing = np.abs(now - motion) == 2
            if reversing.any():  # it passed through rest, where the breakaway might have held it
                model.dof_frictionloss[reversing] = holding[reversing]
                position[:], velocity[:] = angles[index - 1], speeds[index - 1]
                mujoco.mj_step(model, data)
            motion = motion_now()
            model.dof_frictionloss = np.where(motion == 1, holding, sliding)
        angles[index], speeds[index] = position, velocity
    if data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number:
        raise InputError(f"The servo is unstable at a step of {step:g} s. Choose a shorter one.")
    return np.stack([angles, speeds], axis=-1)


def _log(servo: Servo, trajectory: Trajectory, states: Array, send_velocity: bool) -> JointLog:
    return JointLog(
        trajectory.time,
        position=states[:, 0].copy(),
        velocity=states[:, 1].copy(),
        command=trajectory.command,
        command_velocity=trajectory.command_velocity if send_velocity else None,
        kp=servo.kp,
        kd=servo.kd,
        name=trajectory.name,
    )


def log_with_sensors(
    logs: Sequence[JointLog],
    *,
    noise: float = 2e-4,
    counts_per_turn: int | None = 16384,
    seed: int = 0,
) -> list[JointLog]:
    """Exact logs as sensors report them: Gaussian `noise` in rad, encoder steps, noisy speed."""
    random = np.random.default_rng(seed)
    measured = []
    for log in logs:
        position = rounded_to_counts(random.normal(log.position, noise), counts_per_turn)
        velocity = None if log.velocity is None else random.normal(log.velocity, _SPEED_NOISE)
        measured.append(replace(log, position=position, velocity=velocity))
    return measured
