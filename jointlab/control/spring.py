"""A spring made in software."""

from dataclasses import dataclass
from typing import Any

from jointlab.data import Physical
from jointlab.models.motor import Compensation


@dataclass(frozen=True)
class VirtualSpring(Physical):
    """The control law K_p (goal − θ) − K_d θ̇, followed by the `output` stage.

    `stiffness` is in N·m/rad, `damping` in N·m·s/rad and `goal` in rad.
    """

    stiffness: float
    damping: float
    goal: float
    output: Compensation = Compensation()

    def __call__(self, time: float, angle: Any, speed: Any, feedforward: Any = 0.0) -> Any:
        """The command in N·m at this `angle` and `speed`, plus `feedforward`. `time` is unused."""
        law = self.stiffness * (self.goal - angle) - self.damping * speed + feedforward
        return self.output(law)
