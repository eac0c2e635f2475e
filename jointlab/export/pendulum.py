"""A fitted free swing as a model for a simulator."""

from jointlab.data import DecayResult, InputError, Joint
from jointlab.export.joint import Export, export_joint, rounded, stand_in, with_comment
from jointlab.export.mjcf import element

NEEDS_SCALE = (
    "An export needs torques, and a swing alone gives only rates. "
    "Give `inertia`, or `stiffness`, or `mass` with `distance`."
)
# Euler's error in the period is (2π/steps)²/24, and it adds up over hundreds of cycles.
_STEPS_A_PERIOD = 1000


def export_pendulum(result: DecayResult, format: str) -> Export:
    """Write a `result` that was fitted with a scale in the `format` "mjcf", "urdf" or "isaaclab".

    The MJCF is a whole model: from its keyframe "release" it repeats the fitted swing.
    """
    if "inertia" not in result.parameters:
        raise InputError(NEEDS_SCALE)
    value = {name: estimate.value for name, estimate in result.parameters.items()}
    spring = value["stiffness"] if result.restoring == "spring" else 0.0
    joint = Joint(
        inertia=value["inertia"],
        friction=value["friction"],
        damping=value["damping"],
        gravity_torque=value["stiffness"] - spring,
        time_step=float(f"{value['period'] / _STEPS_A_PERIOD:.1g}"),
    )
    if format == "mjcf":
        return _mjcf(result, joint, spring, value["drag"])
    exported = export_joint(joint, format)
    lost = []
    if value["drag"]:
        lost.append(f"The drag of {value['drag']:.4g} N·m·s²/rad²: large swings last too long.")
    if spring:
        lost.append(f"The spring of {spring:.6g} N·m/rad: set it in the simulator.")
    if not lost:
        return exported
    about = "From a free swing."
    text = with_comment(about, lost, exported.text.rstrip(), xml=format == "urdf").text
    return Export(text, (*lost, *exported.lost))


def _mjcf(result: DecayResult, joint: Joint, spring: float, drag: float) -> Export:
    swing = result.swing
    attributes = {
        "name": "joint",
        "stiffness": rounded(spring) if spring else None,
        "damping": rounded(joint.damping, drag) if drag else rounded(joint.damping),
        "frictionloss": rounded(joint.friction),
    }
    time, angle, rate = rounded(swing.time[0], swing.initial_angle, swing.initial_rate)
    release = element("keyframe", element("key", name="release", time=time, qpos=angle, qvel=rate))
    body = stand_in(joint, attributes, release, "RK4")
    about = (
        "Copy the joint's attributes into your model. The body stands in for all that swung, rotor "
        "included; from the keyframe it repeats the swing, as an angle from rest and with no "
        "drift in frequency."
    )
    if drag:
        about += " The second number in damping is the drag, which goes with the speed squared."
    return with_comment(about, [], body, xml=True)
