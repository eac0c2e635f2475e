"""The pendulum that the book runs on: its own, or an instructor's from a rig file."""

import dataclasses
import math
import os
import tomllib
from pathlib import Path
from typing import Any

from jointlab.course.pendulum import Pendulum
from jointlab.data import GRAVITY, InputError, naming
from jointlab.formulas.pendulum import gravity_stiffness, pivot_inertia

_MUJOCO_STEP = 0.002  # s
_LONGEST_STEP_PHASE = 0.02  # rad of the cycle
_CYCLES_RECORDED = 49


class Rig(Pendulum):
    """A pendulum, with what the book's formulas predict from its parts."""

    @property
    def inertia(self) -> float:
        """About the pivot, in kg·m²."""
        return pivot_inertia.I(
            m_b=self.bar_mass, m_t=self.tip_mass, ell=self.bar_length, I_r=self.rotor_inertia
        )

    @property
    def stiffness(self) -> float:
        """Gravity's, in N·m/rad."""
        return gravity_stiffness.k(
            m_b=self.bar_mass, m_t=self.tip_mass, ell=self.bar_length, g=GRAVITY
        )

    @property
    def natural_frequency(self) -> float:
        """In rad/s."""
        return math.sqrt(self.stiffness / self.inertia)

    @property
    def period(self) -> float:
        """Of a small undamped swing, in s."""
        return 2 * math.pi / self.natural_frequency

    @property
    def critical_damping(self) -> float:
        """The damping at which it no longer swings, in N·m·s/rad."""
        return 2 * self.inertia * self.natural_frequency

    @property
    def step(self) -> float:
        """MuJoCo's default time step in s, halved as often as a fast pendulum needs."""
        excess = _MUJOCO_STEP * self.natural_frequency / _LONGEST_STEP_PHASE
        return _MUJOCO_STEP / 2 ** max(math.ceil(math.log2(excess)), 0)

    @property
    def duration(self) -> float:
        """How long to record, in s: some fifty cycles, or less if damping ends the swing first."""
        fades_in = 16 * self.inertia / self.damping if self.damping else math.inf
        return float(f"{min(_CYCLES_RECORDED * self.period, fades_in):.2g}")

    @property
    def time_to_stop(self) -> float:
        """A time in s by which dry friction alone has surely stopped a small swing."""
        return (self.release * self.stiffness / (4 * self.friction) + 3) * self.period

    @property
    def is_default(self) -> bool:
        """Whether this is the book's own pendulum, to which its reference figures belong."""
        return self == Rig()

    def but(self, **changes: float) -> "Rig":
        """The same pendulum with some parts changed."""
        return dataclasses.replace(self, **changes)


def load_rig(path: str | Path | None = None) -> Rig:
    """The rig in a TOML file; by default the one that JOINTLAB_RIG names, else the book's own."""
    path = path or os.environ.get("JOINTLAB_RIG")
    if not path:
        return Rig()
    with naming(path):
        rig = Rig(**_parts(Path(path)))
        _refuse_what_cannot_swing(rig)
    return rig


def _parts(path: Path) -> dict[str, float]:
    try:
        content: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}. Check the path.") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"it is not TOML in UTF-8: {error}.") from None
    if strangers := sorted(set(content) - {"pendulum"}):
        raise InputError(f"unknown key {strangers[0]!r}. Put every part under [pendulum].")
    if not isinstance(content.get("pendulum"), dict):
        raise InputError("it has no [pendulum] table. Add one, with the parts that differ.")
    known = [field.name for field in dataclasses.fields(Pendulum)]
    for key, value in content["pendulum"].items():
        if key not in known:
            raise InputError(f"unknown key {key!r}. The keys are: {', '.join(known)}.")
        if type(value) not in (int, float) or not 0 <= value < math.inf:
            raise InputError(f"{key} is {value!r}. Give a number, not negative and with no unit.")
    return {key: float(value) for key, value in content["pendulum"].items()}


def _refuse_what_cannot_swing(rig: Rig) -> None:
    if rig.bar_length == 0 or rig.bar_mass + rig.tip_mass == 0:
        raise InputError("gravity has nothing to pull on. Give a bar_length and some mass.")
    if not 0 < rig.release_deg < 180:
        raise InputError(f"release_deg is {rig.release_deg:g}. Choose one between 0 and 180.")
    if rig.damping >= rig.critical_damping:
        raise InputError(
            f"the pendulum is overdamped, and never swings. Keep damping well below the "
            f"critical {rig.critical_damping:.3g} N·m·s/rad."
        )
    pull = rig.stiffness * math.sin(rig.release)
    if rig.friction >= pull:
        raise InputError(
            f"the pendulum is stuck at release, where gravity pulls with {pull:.3g} N·m against "
            f"{rig.friction:.3g} N·m of friction. Lower friction or change release_deg."
        )
