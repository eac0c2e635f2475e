"""The mechanics that a motor drives, and the record of one run."""

import math
from dataclasses import dataclass

from jointlab.data.arrays import Array
from jointlab.data.parameters import Physical


@dataclass(frozen=True)
class SprungJoint(Physical):
    """I θ̈ + b θ̇ + k θ = τ + load, where τ is the torque that the motor delivers.

    `inertia` is in kg·m², `damping` in N·m·s/rad, `stiffness` in N·m/rad, and `load` is a
    constant outside torque in N·m, positive towards positive angles.
    """

    inertia: float
    damping: float = 0.0
    stiffness: float = 0.0
    load: float = 0.0

    def steps_in(self, seconds: float) -> int:
        """How many RK4 steps it takes to follow the joint's quickest motion for `seconds`."""
        quickest = max(self.damping / self.inertia, math.sqrt(self.stiffness / self.inertia))
        return max(1, math.ceil(2 * quickest * seconds))


@dataclass(frozen=True, eq=False)
class Run:
    """Time (s), angle (rad) and speed (rad/s) at each tick, and the command (N·m) held from it."""

    time: Array
    angle: Array
    speed: Array
    command: Array
