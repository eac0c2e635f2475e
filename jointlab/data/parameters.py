"""The parameter table, and the driven joint that holds a value for each of its terms."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from jointlab.data.errors import Bound, InputError, require, require_choice
from jointlab.data.search import Axis, Scales, either_sign, from_zero, logarithmic

MODELS = ("coulomb", "breakaway", "stribeck", "load", "stribeck+load")
Integrator = Literal["Euler", "implicitfast", "centred"]
Side = Literal["motor", "output"]


@dataclass(frozen=True)
class Parameter:
    """All that the fits, reports and exports know of one parameter."""

    unit: str
    symbol: str = ""  # its name in the formula records
    bound: Bound = "not negative"
    search: Callable[[Scales], Axis] | None = None  # its range in `identify`
    models: tuple[str, ...] = ()  # those that always fit it
    optional: bool = False  # whether the caller may free it beside any model
    torque_power: int = 0  # how it changes when all torques are scaled alike
    capped: bool = False  # whether the top of that range is the model's own, and never widened
    signed: bool = False  # whether the kernel can run just below zero, for a finite difference
    threshold: bool = False  # whether the cost is flat in it until an event is gained or lost
    twin: str = ""  # a parameter that nearly stands in for it, which makes a second minimum
    remedy: str = ""  # which logs would determine it
    names: Mapping[str, str] = field(default_factory=dict)  # what each simulator calls it
    lost: str = ""  # what an export says if its format has no name for it

    @property
    def linear_unit(self) -> str:
        """The unit on a linear axis."""
        return re.sub(r"\(N·m\)|N·m", "N", self.unit).replace("kg·m²", "kg").replace("rad", "m")

    def unit_on(self, *, linear: bool) -> str:
        return self.linear_unit if linear else self.unit


_SLOW = "Add slow motions of small amplitude, with stops and reversals."
_LOADS = "Add logs with another payload."
_ACCELERATE = "Add logs with sharp accelerations."
_WIDER = "Add motion over a wider range of angles."
_BOTH_SIDES = "Log an encoder on each side of the gears, with reversals under a light load."
_RING = "Add a chirp or sharp steps that make the link ring, logged on both sides of the gears."
_TOO_FREE = "a loaded joint moves too freely."

# A fit of a driven joint reports in this order. Of a confounded group, the last gives the remedy.
# fmt: off
PARAMETERS = {
    "breakaway": Parameter(
        "N·m", "tau_s", search=lambda s: from_zero(s.torque), torque_power=1, threshold=True,
        models=("breakaway", "stribeck", "stribeck+load"), remedy=_SLOW,
        names={"isaaclab": "friction"},
        lost="The breakaway of {:.4g} N·m: the joint starts to move at its sliding friction.",
    ),
    "friction": Parameter(
        "N·m", "tau_c", search=lambda s: from_zero(s.torque, s.friction), torque_power=1,
        models=MODELS, remedy="Add slow sweeps at constant speed, in both directions.",
        names={"mjcf": "frictionloss", "urdf": "friction", "isaaclab": "dynamic_friction"},
    ),
    "damping": Parameter(
        "N·m·s/rad", "b", search=lambda s: from_zero(3 * s.torque / s.speed, s.damping),
        torque_power=1, signed=True, models=MODELS, remedy="Add fast sweeps at a low gain.",
        names={"mjcf": "damping", "urdf": "damping", "isaaclab": "viscous_friction"},
    ),
    "stribeck_speed": Parameter(
        "rad/s", "omega_s", search=lambda s: logarithmic(s.speed / 1000, s.speed / 2, s.speed / 30),
        models=("stribeck", "stribeck+load"), remedy=_SLOW, capped=True,
        lost="The Stribeck speed of {:.4g} rad/s: friction is too low in slow motion.",
    ),
    "load_motor": Parameter(
        "1", "mu_m", search=lambda s: from_zero(1.0, span=10), twin="load_external",
        capped=True, models=("load", "stribeck+load"), remedy=_LOADS,
        lost="Friction that grows by {:.4g} of the motor's torque: " + _TOO_FREE,
    ),
    "load_external": Parameter(
        "1", "mu_e", search=lambda s: from_zero(1.0, span=10), capped=True,
        models=("load", "stribeck+load"), remedy=_LOADS,
        lost="Friction that grows by {:.4g} of the external load: " + _TOO_FREE,
    ),
    "inertia": Parameter(
        "kg·m²", "I", "positive", torque_power=1, optional=True, remedy=_ACCELERATE,
        search=lambda s: logarithmic(
            min(s.inertia, s.given_inertia) / 20, max(s.inertia, s.given_inertia) * 20,
            s.given_inertia,
        ),
    ),
    "armature": Parameter(
        "kg·m²", search=lambda s: from_zero(30 * max(s.inertia, s.given_inertia), span=300),
        remedy=_ACCELERATE, names={"mjcf": "armature", "isaaclab": "armature"},
    ),
    "stall_torque": Parameter(
        "N·m", search=lambda s: logarithmic(s.torque / 5, 100 * s.torque, 3 * s.torque),
        remedy=_LOADS,
    ),
    "back_emf": Parameter(
        "N·m·s/rad", search=lambda s: from_zero(30 * s.torque / s.speed, span=300), signed=True,
        remedy="Add a log in which the joint swings with the drive off.",
    ),
    "delay": Parameter(
        "s", search=lambda s: from_zero(max(0.08, 3 * s.row), span=20), signed=True,
        optional=True, remedy="Add logs at another gain setting.",
    ),
    "offset": Parameter(
        "N·m", bound="finite", search=lambda s: either_sign(s.torque),
        torque_power=1, optional=True, remedy="Add motion in both directions.",
        lost="The constant torque of {:.4g} N·m: apply it yourself if it is real.",
    ),
    "effort_limit": Parameter(
        "N·m", "tau_max", torque_power=1, threshold=True, optional=True, capped=True,
        search=lambda s: logarithmic(s.weakest, s.strongest, min(s.effort_limit, s.torque)),
        remedy="Add logs that drive the joint into its limit, or do not fit it.",
        names={"isaaclab": "effort_limit"},
    ),
    "droop": Parameter(
        "1/(N·m)", "c_droop", search=lambda s: from_zero(3 / s.torque, span=10), torque_power=-1,
        optional=True, remedy="Add logs in which the motor works near its stall torque.",
        lost="The motor's droop of {:.4g} per N·m: it is too strong under load.",
    ),
    "gain_scale": Parameter(
        "1", bound="positive", search=lambda s: logarithmic(0.2, 5.0, 1.0), torque_power=1,
        optional=True, remedy="Give the inertia or the gravity torque, and do not fit it.",
    ),
    "gravity_torque": Parameter(
        "N·m", bound="finite", search=lambda s: either_sign(2 * s.torque), torque_power=1,
        remedy=_WIDER,
    ),
    "gravity_angle": Parameter(
        "rad", bound="finite", search=lambda s: Axis(-2 * math.pi, 2 * math.pi, 1.0, 0.0),
        optional=True, capped=True, remedy=_WIDER,
    ),
    "velocity_filter": Parameter(
        "s", search=lambda s: from_zero(0.05, span=50), optional=True,
        remedy="Give the filter's time constant, or add logs at another kd.",
        lost="The filter of {:.4g} s on the speed that kd acts on: the joint rings too little.",
    ),
    "command_offset": Parameter(
        "rad", bound="finite", search=lambda s: either_sign(s.error), optional=True,
        remedy="Add logs at another gain setting.",
        lost="The offset of {:.4g} rad that the drive adds to its command: add it yourself.",
    ),
    # Of the gears. `fit/gearbox` searches them.
    "backlash": Parameter("rad", optional=True, remedy=_BOTH_SIDES),
    "gear_stiffness": Parameter(
        "N·m/rad", bound="positive", torque_power=1, optional=True,
        remedy="Log an encoder on each side of the gears, under a heavier load.",
    ),
    "gear_damping": Parameter("N·m·s/rad", torque_power=1, remedy=_RING),
    "link_inertia": Parameter("kg·m²", torque_power=1, remedy=_RING),
    "link_friction": Parameter(
        "N·m", torque_power=1, remedy=_BOTH_SIDES,
        lost="That {:.4g} N·m of the friction acts on the link: it coasts across the gap.",
    ),
    "output_offset": Parameter("rad", bound="finite", remedy=_BOTH_SIDES),
    # Given, and never fitted.
    "duty_limit": Parameter("1", bound="positive"),
    "supply": Parameter("V", bound="positive"),
    "saturation_effort": Parameter("N·m", "tau_stall", "positive"),
    "velocity_limit": Parameter("rad/s", "omega_0", "positive"),
    "duty_gain": Parameter("1/rad", bound="positive"),
    "time_step": Parameter("s", bound="positive"),
    "lead": Parameter("1"),
    "load": Parameter("N·m", bound="finite"),
    "goal": Parameter("rad", bound="finite"),
    "release_deg": Parameter("°", bound="finite"),
    # Of a free swing.
    "period": Parameter("s", bound="positive"),
    "decay_rate": Parameter("1/s", "sigma"),
    "dead_band": Parameter("rad", "Delta"),
    "drag_rate": Parameter("1/rad", "kappa"),
    "stiffness": Parameter("N·m/rad", "k"),
    "drag": Parameter("N·m·s²/rad²"),
    # Of a motor's friction map. The last are the higher terms of its efficiency.
    "width": Parameter("N·m", "w", "positive"),
    "efficiency": Parameter("1", "eta", "positive"),
    "efficiency_2": Parameter("1/(N·m)", bound="finite"),
    **{f"efficiency_{n}": Parameter(f"1/(N·m)^{n - 1}", bound="finite") for n in (3, 4, 5)},
}
# fmt: on
GRAVITY_TERMS = ("gravity_torque", "gravity_angle")  # what "gravity" frees
FREEABLE = (*(name for name, row in PARAMETERS.items() if row.optional), "gravity")
GEAR_TERMS = (
    *("backlash", "gear_stiffness", "gear_damping"),
    *("link_inertia", "link_friction", "output_offset"),
)
# Infinite if there is none.
_LIMITS = ("effort_limit", "saturation_effort", "velocity_limit", "gear_stiffness")


class Physical:
    """A record that refuses impossible numbers: by the table's bound, or else negative ones."""

    def __post_init__(self) -> None:
        for name, declared in self.__dataclass_fields__.items():  # type: ignore[attr-defined]
            value = getattr(self, name)
            if declared.type in (float, float | None) and not (
                name in _LIMITS and value == math.inf
            ):
                row = PARAMETERS.get(name)
                require(row.bound if row else "not negative", **{name: value})


@dataclass(frozen=True)
class Joint(Physical):
    """Every parameter of every model. A term at its default is absent.

    On a linear axis read m for rad, N for N·m and kg for kg·m². The joint obeys

        I θ̈ = u + τ_e - damping θ̇ - τ_f,     τ_e = offset - gravity_torque sin(θ - gravity_angle).

    **Drive.** Each row of a log (command, gains, torque, on or off) takes effect `delay` after its
    time and holds until the next row does. The drive asks for

        gain_scale (kp (θ_d - θ) + kd (θ̇_d - θ̇) + feedforward)    if the log has a command,
        gain_scale torque                                           if it has the applied torque,
        stall_torque clip(duty_gain kp (θ_d - θ), ±duty_limit) - back_emf θ̇   with a `duty_gain`.

    θ_d is the command plus `command_offset`. The θ̇ that kd acts on has passed a first-order filter
    with the time constant `velocity_filter`. `stall_torque` holds at the voltage `supply`, and is
    scaled for a log that states another.
    A motor that weakens under load turns a request r into r/(1 + droop |r|).
    With E = `effort_limit`, S = `saturation_effort` and v = θ̇/`velocity_limit`, first clipped to
    ±(1 + E/S), u is that request kept between max(-E, S (-1 - v)) and min(E, S (1 - v)).
    While the drive is off u = 0, so there is no back emf either.

    **Dry friction** opposes sliding with the torque

        F = friction + (breakaway - friction) s + |load_motor u - load_external τ_e|,

    where s = exp(-(θ̇/stribeck_speed)²), or, without a Stribeck speed, 1 at rest and 0 in motion.
    A joint that comes to rest stays exactly there while |u + τ_e| ≤ F.

    **Payload.** A log that states its own `gravity_torque` overrides the joint's. If it states its
    payload's `inertia` and `armature` is known, I is their sum; otherwise I is `inertia`.

    **Gears.** With a `backlash` or a finite `gear_stiffness` the joint is two masses, the motor at
    θ and the link at φ, both measured at the output. Gravity in τ_e then follows φ:

        (I - link_inertia) θ̈ = u - damping θ̇ - τ_f - τ_g,     link_inertia φ̈ = τ_g + τ_e,
        τ_g = gear_stiffness s + gear_damping ṡ,     s = θ - φ - p,     |p| ≤ backlash/2.

    The play p moves freely, so that τ_g = 0, until it meets an end of the gap: teeth push and never
    pull. Infinitely stiff teeth do not bounce. The motor sticks while |u - τ_g| ≤ F.
    `link_friction` is taken out of F, and opposes the link's own sliding instead. A log's own
    payload changes the link's inertia. kp and kd act on θ if `feedback` is "motor", and on φ if it
    is "output"; back emf always acts on θ. A log with two encoders holds θ as its `position`, and
    φ + `output_offset` as its `output_position`. In a log with one, `position` is read on the side
    that `encoder` names. Two masses are always stepped to second order, in steps that are as far
    below `time_step` as the gears need.

    **Stepping** of a rigid joint is MuJoCo's: speed first, then angle, every `time_step`, with
    `damping` implicit. The "implicitfast" `integrator` also takes kd and `back_emf` implicitly. A
    row that takes effect within a step counts for its share of that step. The "centred" integrator
    is not MuJoCo's: it is of second order, and a joint that has it holds the values of continuous
    time.
    `lead` is the logger's doing: by how many rows a command acts before its time stamp. It is 0.5
    if the drive gets a smooth command more often than it is logged, and 1 if each row's position
    was read after its command had acted.
    """

    inertia: float  # kg·m², in total: rotor, gears and payload
    friction: float = 0.0  # N·m, while sliding
    breakaway: float = 0.0  # N·m, at rest; raised to `friction` if it is less
    damping: float = 0.0  # N·m·s/rad
    stribeck_speed: float = 0.0  # rad/s
    load_motor: float = 0.0  # friction per unit of the motor's torque
    load_external: float = 0.0  # friction per unit of the external torque
    gravity_torque: float = 0.0  # N·m, the m g d of the payload
    offset: float = 0.0  # N·m
    armature: float | None = None  # kg·m², the part of `inertia` that is not payload
    delay: float = 0.0  # s
    gain_scale: float = 1.0
    droop: float = 0.0  # 1/(N·m)
    effort_limit: float = math.inf  # N·m
    saturation_effort: float = math.inf  # N·m
    velocity_limit: float = math.inf  # rad/s
    duty_gain: float | None = None  # duty per unit of kp and per rad of error
    stall_torque: float = 0.0  # N·m, at full duty and no speed
    back_emf: float = 0.0  # N·m·s/rad, the torque that back emf takes away
    time_step: float = 0.002  # s
    integrator: Integrator = "Euler"
    gravity_angle: float = 0.0  # rad, at which the payload hangs straight down
    velocity_filter: float = 0.0  # s
    command_offset: float = 0.0  # rad
    duty_limit: float = 1.0
    supply: float | None = None  # V
    lead: float = 0.0  # rows
    backlash: float = 0.0  # rad, the whole gap
    gear_stiffness: float = math.inf  # N·m/rad
    gear_damping: float = 0.0  # N·m·s/rad
    link_inertia: float = 0.0  # kg·m², the part of `inertia` beyond the gears
    output_offset: float = 0.0  # rad
    feedback: Side = "motor"
    encoder: Side = "motor"
    link_friction: float = 0.0  # N·m, the part of `friction` beyond the gears

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice(get_args(Integrator), integrator=self.integrator)
        if (self.armature or 0.0) > self.inertia:
            raise InputError("`armature` is part of `inertia`, so it cannot be more. Lower it.")
        require_choice(get_args(Side), feedback=self.feedback, encoder=self.encoder)
        if not self.is_rigid and not 0 < self.link_inertia < self.inertia:
            raise InputError(
                "With `backlash` or `gear_stiffness` the joint is two masses. Give a "
                "`link_inertia` above 0 and below `inertia`, which is the sum of both."
            )
        if self.link_friction > self.friction:
            raise InputError(
                "`link_friction` is part of `friction`, so it cannot be more. Lower it."
            )
        object.__setattr__(self, "breakaway", max(self.breakaway, self.friction))

    @property
    def is_rigid(self) -> bool:
        """Whether motor and link move as one."""
        return not self.backlash and self.gear_stiffness == math.inf
