"""The identification results published in the notes on the asimpledog quadruped."""

from dataclasses import dataclass

from jointlab.course.actuator import Servo


@dataclass(frozen=True)
class PublishedResult:
    """The fit at one gain setting. `good` counts the logs within 0.02 rad; errors are in rad."""

    servo: Servo
    objective: float
    good: int
    median: float
    ninetieth: float
    held_out: float


HIP = PublishedResult(
    Servo(50, 3.38, breakaway=0.2384995, friction=0.00126408, damping=2.37991e-5),
    objective=0.8486,
    good=9,
    median=0.00894,
    ninetieth=0.02249,
    held_out=0.02581,
)
KNEE = PublishedResult(
    Servo(100, 1.95, breakaway=0.1074789, friction=0.000537669, damping=1.04118e-5),
    objective=1.0022,
    good=9,
    median=0.01402,
    ninetieth=0.03210,
    held_out=0.03186,
)
