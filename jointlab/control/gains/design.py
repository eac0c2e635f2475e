"""From each joint's loads to one pair of gains for each family of joints."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import pi, radians
from os import PathLike
from pathlib import Path
from typing import Literal

import mujoco
import numpy as np

from jointlab.control.gains.loads import solve_statics
from jointlab.data import Array, InputError, Notice, require, require_choice
from jointlab.data.gains import FamilyGains, GainDesign, JointLoad, Range
from jointlab.formulas.actuator import holding_stiffness, servo_damping, servo_frequency

_SIDE = re.compile(r"left|right|front|fore|rear|hind|back|[lr]|[fhrb][lr]|[lr][fhrb]", re.I)
_WORD_BREAK = re.compile(r"[_\-/. ]+|(?<=[a-z])(?=[A-Z])")
_SAG = radians(5)
_LIMP = 0.5  # Hz: a servo slower than this hardly resists a push
_RINGING = 0.7  # share of the damping ratio that was asked for
_NO_TORQUE = 1e-9  # N·m, the rounding error of a joint that carries nothing


def design_gains(
    model: str | PathLike[str] | mujoco.MjSpec,
    *,
    sag: float = _SAG,
    slide_sag: float = 0.005,
    zeta: float = 1.0,
    inertia: Literal["locked", "free"] = "locked",
    support: Literal["ground", "held"] = "ground",
    feet: Sequence[str] = (),
    min_frequency: float = 0.0,
    each_joint: bool = False,
) -> GainDesign:
    """PD gains for a `model`, in MJCF, whose keyframes are the poses that the robot must hold.

    In each pose, a joint asks for the K_p that lets it sag by `sag` rad (`slide_sag` m for a
    slide), or that gives it `min_frequency` Hz if that is more, and for the K_d that makes the
    damping ratio `zeta`, with the `inertia` that it feels when the others are locked or free.
    Joints whose names differ only by side (`FL_knee`, `right_knee`) form a family, unless
    `each_joint`. A family gets the largest K_p and the largest K_d asked for.

    By its `support` a floating base is "held" in the air, or stands on the "ground" on its `feet`:
    names of sites, geoms or bodies, by default its lowest points.
    """
    require("positive", sag=sag, slide_sag=slide_sag, zeta=zeta)
    require("not negative", min_frequency=min_frequency)
    require_choice(("locked", "free"), inertia=inertia)
    require_choice(("ground", "held"), support=support)
    spec = model if isinstance(model, mujoco.MjSpec) else _read(Path(model))
    try:
        statics = solve_statics(spec, held=support == "held", feet=feet)
    except InputError:
        raise
    except ValueError as error:
        raise _unreadable(error) from None
    families = {
        name: _gains(loads, slide_sag if loads[0].sliding else sag, zeta, inertia, min_frequency)
        for name, loads in _families(statics.loads, each_joint).items()
    }
    warnings = (*statics.warnings, *_warnings(families, zeta, min_frequency))
    return GainDesign(families, statics.loads, statics.support, warnings)


def _read(path: Path) -> mujoco.MjSpec:
    if not path.is_file():
        raise InputError("There is no such file. Give the path of an MJCF model.")
    if path.suffix.lower() not in (".xml", ".urdf"):
        raise InputError("MuJoCo reads MJCF from files that end in .xml. Give such a file.")
    try:
        return mujoco.MjSpec.from_file(str(path))
    except ValueError as error:
        raise _unreadable(error) from None


def _unreadable(error: ValueError) -> InputError:
    cause = " ".join(str(error).split()).rstrip(".")
    return InputError(f"MuJoCo cannot load the model ({cause}). Correct it and try again.")


def _families(loads: Sequence[JointLoad], each_joint: bool) -> dict[str, list[JointLoad]]:
    grouped: dict[tuple[str, bool], list[JointLoad]] = defaultdict(list)
    for load in loads:
        words = [word for word in _WORD_BREAK.split(load.joint) if not _SIDE.fullmatch(word)]
        job = load.joint if each_joint else "_".join(words) or load.joint
        grouped[job, load.sliding].append(load)
    families = {}
    for (job, sliding), members in grouped.items():
        if len({load.joint for load in members}) == 1:
            job = members[0].joint
        families[f"{job} (slide)" if sliding else job] = members
    return families


def _gains(
    loads: list[JointLoad], sag: float, zeta: float, which: str, min_frequency: float
) -> FamilyGains:
    torque = np.array([load.torque if abs(load.torque) > _NO_TORQUE else 0.0 for load in loads])
    inertia = np.array(
        [load.locked_inertia if which == "locked" else load.free_inertia for load in loads]
    )
    kp = np.maximum(
        holding_stiffness.K_p(tau_hold=torque, theta_sag=sag),
        inertia * (2 * pi * min_frequency) ** 2,
    )
    kd = servo_damping.K_d(zeta=zeta, K_p=kp, I=inertia)
    ratios = servo_damping.zeta(K_d=kd.max(), K_p=kp.max(), I=inertia) if kp.any() else kd
    return FamilyGains(
        joints=tuple(dict.fromkeys(load.joint for load in loads)),
        kp=float(kp.max()),
        kd=float(kd.max()),
        kp_range=_span(kp),
        kd_range=_span(kd),
        zeta_range=_span(ratios),
        frequency_range=_span(servo_frequency.f_n(K_p=kp.max(), I=inertia)),
        sliding=loads[0].sliding,
    )


def _span(values: Array) -> Range:
    return float(values.min()), float(values.max())


def _warnings(families: dict[str, FamilyGains], zeta: float, min_frequency: float) -> Iterator[str]:
    limp = [name for name, gains in families.items() if gains.frequency_range[0] < _LIMP]
    if limp and not min_frequency:
        yield Notice("limp", families=limp, frequency=_LIMP)
    for name, gains in families.items():
        if 0 < (lowest := gains.zeta_range[0]) < _RINGING * zeta:
            kd = gains.kd * zeta / lowest
            yield Notice("ringing", family=name, lowest=lowest, kd=kd, zeta=zeta)
