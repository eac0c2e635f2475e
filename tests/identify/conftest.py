import numpy as np
import pytest

from jointlab.course.actuator import Servo
from jointlab.course.bench.servo import drive, log_with_sensors
from jointlab.data.trajectory import Trajectory


@pytest.fixture(scope="session")
def moves():
    """Short motions that creep, stop, reverse and accelerate."""
    time = np.arange(400) * 0.02
    rise = np.minimum(time, 1) ** 2
    shapes = {
        "creep": 0.03 * np.sin(1.5 * time),
        "sweep": 1.2 * rise * np.sin(1.3 * time),
        "chirp": 0.3 * np.sin(time**2),
        "steps": 0.2 * rise * np.tanh(8 * np.sin(2 * time)),
    }
    return [Trajectory(name, time, command) for name, command in shapes.items()]


@pytest.fixture(scope="session")
def planted():
    return Servo(damping=0.02, friction=0.12, breakaway=0.24, delay=0.0053)


@pytest.fixture(scope="session")
def exact_logs(planted, moves):
    """MuJoCo's logs at two gain settings."""
    return drive([planted, Servo(**vars(planted) | {"kp": 100, "kd": 1.95})], moves)


@pytest.fixture(scope="session")
def logs(exact_logs):
    return log_with_sensors(exact_logs)
