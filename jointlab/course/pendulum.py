"""The parts of a pendulum."""

import math
from dataclasses import dataclass

from jointlab.data import Physical


@dataclass(frozen=True)
class Pendulum(Physical):
    """A thin bar hinged at one end, with a point mass at the other. Defaults: the book's own."""

    bar_mass: float = 0.18  # kg
    bar_length: float = 0.2  # m
    tip_mass: float = 0.0855  # kg
    rotor_inertia: float = 8e-7  # kg·m²
    damping: float = 1e-3  # N·m·s/rad
    friction: float = 5e-4  # N·m
    release_deg: float = 5.0

    @property
    def release(self) -> float:
        """The release angle in rad."""
        return math.radians(self.release_deg)
