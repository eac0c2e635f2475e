"""A balanced wheel in MuJoCo. It is exactly linear, so any surprise is the integrator's."""

from dataclasses import dataclass
from typing import Literal

import mujoco
import numpy as np

from jointlab.course.bench.stepping import record
from jointlab.data import Array, Physical, Recording
from jointlab.export.mjcf import element, inertial, one_joint


@dataclass(frozen=True)
class Wheel(Physical):
    """A wheel on a spring and a damper, which belong to its joint or to a position servo."""

    inertia: float  # kg·m²
    stiffness: float = 0.0  # N·m/rad
    damping: float = 0.0  # N·m·s/rad
    owner: Literal["joint", "servo"] = "joint"


def wheel_xml(wheel: Wheel, *, step: float = 0.002, integrator: str = "Euler") -> str:
    """The wheel as MJCF."""
    hinge, after = {"stiffness": wheel.stiffness, "damping": wheel.damping}, ""
    if wheel.owner == "servo":
        servo = element("position", joint="hinge", kp=wheel.stiffness, kv=wheel.damping)
        hinge, after = {}, element("actuator", servo)
    body = inertial(wheel.inertia)
    return one_joint(hinge, body, after=after, timestep=step, integrator=integrator)


def _explicit_euler(model: mujoco.MjModel, data: mujoco.MjData) -> None:
    mujoco.mj_forward(model, data)
    data.qpos += model.opt.timestep * data.qvel
    data.qvel += model.opt.timestep * data.qacc


def ring(
    wheel: Wheel,
    duration: float,
    *,
    angle: float = 0.0,
    rate: float = 0.0,
    step: float = 0.002,
    integrator: str = "Euler",
) -> Recording:
    """Start the wheel at `angle` (rad) and `rate` (rad/s), and record every step.

    `integrator` is one of MuJoCo's, or "explicit": explicit Euler on MuJoCo's accelerations.
    """
    explicit = integrator == "explicit"
    xml = wheel_xml(wheel, step=step, integrator="Euler" if explicit else integrator)
    advance = _explicit_euler if explicit else mujoco.mj_step
    return record(xml, duration, angle=angle, rate=rate, advance=advance)


def step_eigenvalue(wheel: Wheel, *, step: float, integrator: str) -> complex:
    """The largest eigenvalue of one step's matrix, found by taking a step from two states.

    Its size is the gain of a step, and its angle, never negative, is the phase of a step.
    """
    columns: list[Array] = []
    for angle, rate in np.eye(2):
        run = ring(wheel, step, angle=angle, rate=rate, step=step, integrator=integrator)
        assert run.angle is not None and run.rate is not None
        columns.append(np.array([run.angle[1], run.rate[1]]))
    largest = max(np.linalg.eigvals(np.column_stack(columns)), key=abs)
    return complex(largest.real, abs(largest.imag))


def stability_limit(wheel: Wheel, *, integrator: str, longest: float) -> float:
    """The step (s) beyond which a swing grows, by bisection. `longest` if none up to it does."""
    stable, unstable = 0.0, longest
    for _ in range(30):
        step = (stable + unstable) / 2
        # Rounding must not count as growth where the gain is exactly 1.
        if abs(step_eigenvalue(wheel, step=step, integrator=integrator)) > 1 + 1e-9:
            unstable = step
        else:
            stable = step
    return unstable


def hold(
    inertia: float,
    duration: float,
    *,
    friction: float,
    load: float,
    solimp: tuple[float, float] = (0.9, 0.95),
    timeconst: float = 0.02,
    noslip: int = 0,
) -> Recording:
    """Push a wheel with a steady `load` against its `frictionloss`, both in N·m.

    The other options are MuJoCo's, with its defaults: `solimpfriction`, the first number of
    `solreffriction` (s), and `noslip_iterations`.
    """
    softness = {"solimpfriction": (*solimp, 0.001), "solreffriction": (timeconst, 1)}

    def push(model: mujoco.MjModel, data: mujoco.MjData) -> None:
        data.qfrc_applied[0] = load
        mujoco.mj_step(model, data)

    xml = one_joint(
        {"frictionloss": friction, **softness}, inertial(inertia), noslip_iterations=noslip
    )
    return record(xml, duration, advance=push)
