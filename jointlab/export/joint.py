"""A fitted joint as MJCF, URDF or Isaac Lab's `DCMotorCfg`, with what each format loses."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from functools import partial
from math import ceil, inf, isfinite
from typing import Any

import numpy as np

from jointlab.data import GRAVITY, PARAMETERS, Identification, Joint
from jointlab.data.errors import InputError, require, require_choice
from jointlab.export.mjcf import element, hard_friction, inertial, one_joint

_COMMENT_WIDTH = 71  # 80 columns with the marks that open and close an XML comment
_NO_LIMIT = 1e9  # what Isaac Lab itself uses


@dataclass(frozen=True)
class Export:
    """`text` is ready to paste. It opens with `lost` as a comment: what the format cannot hold."""

    text: str
    lost: tuple[str, ...]


@dataclass(frozen=True)
class _Drive:
    """Every kind of drive in one form:

    clip(gain·control - stiffness·θ - damping·θ̇, ±stall - back_emf·θ̇), within the effort limit.
    """

    gain: float
    stiffness: float
    damping: float
    stall: float
    back_emf: float


def export_joint(
    fitted: Identification | Joint,
    format: str,
    *,
    kp: float | None = None,
    kd: float | None = None,
    name: str = "joint",
) -> Export:
    """Write the `fitted` joint, as `name`, in the `format` "mjcf", "urdf" or "isaaclab".

    `kp` and `kd` are the gains as you would send them to the real drive. For an `Identification`
    they default to those that its first log starts with. Without `kp` the control is a torque.
    """
    writers = {"mjcf": _mjcf, "urdf": _urdf, "isaaclab": _isaaclab}
    require_choice(writers, format=format)
    if not name or not name.isprintable():
        raise InputError(f"{name!r} cannot name a joint. Use printable characters.")
    if isinstance(fitted, Identification):
        log = fitted.traces[0].log
        if log.command is not None:
            kp, kd = _first(kp, log.kp), _first(kd, log.kd)
        fitted = fitted.joint
    require("not negative", kp=kp, kd=kd)
    return writers[format](fitted, _drive(fitted, kp, kd or 0.0), name)


def _first(given: float | None, logged: Any) -> float | None:
    return given if given is not None or logged is None else float(np.ravel(logged)[0])


def _drive(joint: Joint, kp: float | None, kd: float) -> _Drive:
    if joint.duty_gain is not None:
        if kp is None:
            raise InputError("A voltage-driven servo has no stiffness without its gain. Give kp.")
        stiffness = joint.stall_torque * joint.duty_gain * kp
        return _Drive(stiffness, stiffness, joint.back_emf, joint.stall_torque, joint.back_emf)
    stall, scale = joint.saturation_effort, joint.gain_scale
    back_emf = stall / joint.velocity_limit if isfinite(stall) else 0.0
    if kp is None:
        return _Drive(scale, 0.0, 0.0, stall, back_emf)
    return _Drive(scale * kp, scale * kp, scale * kd, stall, back_emf)


def _kept(joint: Joint, format: str) -> dict[str, Any]:
    """The parameters that `format` has a name for, under those names."""
    named = {name: row.names[format] for name, row in PARAMETERS.items() if format in row.names}
    return {theirs: getattr(joint, ours) for ours, theirs in named.items()}


def _lost(joint: Joint, format: str) -> Iterator[str]:
    """The terms of the joint that `format` has no name for."""
    values = vars(joint)
    if joint.breakaway == joint.friction:
        values = values | {"breakaway": 0.0, "stribeck_speed": 0.0}
    for name, row in PARAMETERS.items():
        if row.lost and values[name] and format not in row.names:
            yield row.lost.format(values[name])
    if joint.duty_gain is not None and isfinite(joint.saturation_effort):
        yield "The separate torque-speed envelope: only the servo's own voltage limit is kept."


def rounded(*numbers: float) -> list[float]:
    """To more digits than any fit supports, and fewer than clutter a snippet."""
    return [float(f"{number:.9g}") for number in numbers]


def _lost_armature(joint: Joint) -> Iterator[str]:
    if joint.armature is None:
        yield (
            f"The armature: only the total inertia, {joint.inertia:.6g} kg·m², is known. Set the "
            "armature to that minus the inertia of the tested link about the joint."
        )


def _lost_delay(joint: Joint, remedy: str) -> Iterator[str]:
    if joint.delay:
        yield f"The delay of {1000 * joint.delay:.3g} ms: {remedy}."


def with_comment(about: str, lost: list[str], body: str, *, xml: bool) -> Export:
    """`body` under an XML or Python comment that holds `about` and `lost`, but no user's text."""
    lines = textwrap.wrap(f"{about} {'Lost:' if lost else 'Nothing is lost.'}", _COMMENT_WIDTH)
    for sentence in lost:
        lines += textwrap.wrap(
            sentence, _COMMENT_WIDTH, initial_indent="* ", subsequent_indent="  "
        )
    comment = "<!-- " + "\n     ".join(lines) + " -->" if xml else "# " + "\n# ".join(lines)
    return Export(f"{comment}\n{body}\n", tuple(lost))


def _mjcf(joint: Joint, drive: _Drive, name: str) -> Export:
    beyond_mjcf = list(_lost(joint, "mjcf"))
    lost = [*beyond_mjcf, *_lost_armature(joint)]
    step, limit = joint.time_step, joint.effort_limit
    delay: dict[str, Any] = {}
    if joint.delay >= step / 2:
        samples = ceil(joint.delay / step) + 1
        delay = {"delay": rounded(max(joint.delay, step)), "nsample": samples, "interp": "linear"}
    if joint.delay < step:
        lost += _lost_delay(joint, "MuJoCo's shortest is one step, so it is rounded to one or none")
    attributes: dict[str, Any] = {"name": name}
    attributes |= {k: rounded(v or 0) for k, v in _kept(joint, "mjcf").items()}
    attributes["actuatorfrcrange"] = rounded(-limit, limit) if isfinite(limit) else None
    actuators = element("actuator", *_actuators(drive, name, delay))
    about = (
        "Copy the joint's attributes and the actuators into your model; the body stands in for the "
        f"tested payload. The control is {'the target angle' if drive.stiffness else 'a torque'}."
    )
    if beyond_mjcf:
        about += " For what MJCF cannot express, use jointlab.FittedJoint in your simulation."
    model = stand_in(joint, attributes, actuators, joint.integrator)
    return with_comment(about, lost, model, xml=True)


def stand_in(joint: Joint, attributes: dict[str, Any], after: str, integrator: str) -> str:
    """A whole model: the joint, and any body with the payload's inertia and gravity torque."""
    inertia = max(joint.inertia - (joint.armature or 0.0), 1e-9 * joint.inertia)
    mass, depth = 1.0, 0.0
    if joint.gravity_torque:
        # Half of the inertia comes from the mass's distance, half from its spread.
        depth = inertia * GRAVITY / (2 * joint.gravity_torque)
        depth = float(np.clip(depth, -0.1, 0.1))
        mass = joint.gravity_torque / (GRAVITY * depth)
    body = inertial(*rounded(inertia - mass * depth**2, mass, depth))
    remark = "<!-- solreffriction and solimpfriction stop a stuck joint creeping. -->"
    hinge, step = attributes | hard_friction(joint.time_step), joint.time_step
    return one_joint(hinge, remark, body, after=after, timestep=step, integrator=integrator)


def _actuators(drive: _Drive, name: str, delay: dict[str, Any]) -> list[str]:
    gain, stiffness, damping, stall, back_emf = rounded(*astuple(drive))
    actuator = partial(element, name=name, joint=name)
    if stall == inf and stiffness:
        return [actuator("position", kp=gain, kv=damping, **delay)]
    if stall == inf:
        return [actuator("motor", gear=gain, **delay)]
    general = partial(actuator, "general", biastype="affine")
    bias = rounded(0, -stiffness, back_emf - damping)
    return [
        "<!-- These two make the torque-speed envelope; the second ignores its\n     control. With "
        "gear 1, MuJoCo would read a positive speed term as a\n     damping ratio. -->",
        general(gear=-1, gainprm=-gain, biasprm=bias, forcerange=(-stall, stall), **delay),
        general(name=f"{name}_back_emf", gainprm=0, biasprm=(0, 0, -back_emf)),
    ]


def _urdf(joint: Joint, drive: _Drive, name: str) -> Export:
    rotor = "" if joint.armature is None else f" of {joint.armature:.4g} kg·m²"
    controller = f" (stiffness {drive.stiffness:.4g}, damping {drive.damping:.4g})"
    lost = [
        *_lost(joint, "urdf"),
        *_lost_delay(joint, "delay the commands yourself"),
        f"The armature{rotor}: set it in the simulator.",
        f"The drive{controller if drive.stiffness else ''} and its limits: "
        "set them in the simulator.",
    ]
    dynamics = element("dynamics", **{k: rounded(v) for k, v in _kept(joint, "urdf").items()})
    body = element("joint", dynamics, name=name, type="revolute")
    return with_comment("Copy the dynamics element into your joint.", lost, body, xml=True)


def _isaaclab(joint: Joint, drive: _Drive, name: str) -> Export:
    lost = [
        *_lost(joint, "isaaclab"),
        *_lost_delay(joint, "DCMotorCfg has none, so delay the actions yourself"),
        *_lost_armature(joint),
    ]
    if not drive.stiffness and joint.gain_scale != 1:
        lost.append(f"The gain scale: multiply your torques by {joint.gain_scale:.4g}.")
    fields = {
        "stiffness": drive.stiffness,
        "damping": drive.damping,
        **_kept(joint, "isaaclab"),
        "saturation_effort": drive.stall,
        "velocity_limit": drive.stall / drive.back_emf if drive.back_emf else inf,
    }
    values = "".join(
        f"    {field}={rounded(min(value, _NO_LIMIT))[0]!r},\n"
        for field, value in fields.items()
        if value is not None
    )
    body = f"""from isaaclab.actuators import DCMotorCfg

actuator = DCMotorCfg(
    joint_names_expr=[{re.escape(name)!r}],
{values})"""
    about = (
        "Not run in Isaac Lab: only the field names were checked, against its documentation. "
        "The frictions are torques, which needs Isaac Sim 5.0 or later (4.5 reads coefficients). "
        "Isaac Lab 3 calls effort_limit actuator_effort_limit. A limit of 1e9 means none."
    )
    return with_comment(about, lost, body, xml=False)
