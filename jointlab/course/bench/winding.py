"""A pendulum on the shaft of an unpowered motor."""

from jointlab.course.bench.pendulum import pendulum_xml
from jointlab.course.bench.stepping import record
from jointlab.course.pendulum import Pendulum
from jointlab.data import Recording
from jointlab.export.mjcf import element, readable


def braked_swing(
    pendulum: Pendulum,
    duration: float,
    *,
    motor_constant: float,
    resistance: float,
    inductance: float = 0.0,
    step: float = 0.002,
) -> Recording:
    """A swing with MuJoCo's `dcmotor` at zero volts, which closes the winding on itself.

    Units: N·m/A, Ω and H. With an inductance, keep `step` no longer than L/R.
    """
    winding = {"motorconst": motor_constant, "resistance": resistance, "inductance": inductance}
    motor = readable(element("actuator", element("dcmotor", joint="hinge", **winding)))
    xml = pendulum_xml(pendulum, step=step).replace("</mujoco>", f"{motor}</mujoco>")
    return record(xml, duration, angle=pendulum.release)
