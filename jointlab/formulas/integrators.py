"""The formulas of the chapter on what the integrator adds."""

from sympy import asin, atan, log, sqrt

from jointlab.formulas import Equation, Formula, Quantity, as_written, positive
from jointlab.formulas.symbols import I, h, k, omega_n, sigma_num, tau, theta, theta_dot

G_h = positive("G_h", "G_h", "gain: what one step multiplies the amplitude by", "1")
phi_h = Quantity("phi_h", r"\varphi_h", "phase: how far round the cycle one step goes", "rad")
omega_num = Quantity("omega_num", r"\omega_\mathrm{num}", "frequency in the simulation", "rad/s")
b_num = Quantity("b_num", r"b_\mathrm{num}", "damping that the simulation shows", "N·m·s/rad")
h_max = positive("h_max", r"h_\mathrm{max}", "longest stable time step", "s")
theta_next = Quantity("theta_next", r"\theta^+", "joint angle one step later", "rad")
theta_dot_next = Quantity("theta_dot_next", r"\dot\theta^+", "joint speed one step later", "rad/s")
b_imp = Quantity("b_imp", r"b_\mathrm{imp}", "damping that is taken implicitly", "N·m·s/rad")
k_imp = Quantity("k_imp", r"k_\mathrm{imp}", "stiffness that is taken implicitly", "N·m/rad")
d_0 = positive("d_0", "d_0", "impedance: first number of `solimpfriction`", "1")
d_w = positive("d_w", "d_w", "second number of `solimpfriction`", "1")
t_ref = positive("t_ref", r"t_\mathrm{ref}", "first number of `solreffriction`", "s")
t_creep = Quantity(
    "t_creep", r"t_\mathrm{creep}", "creep speed for each unit of unopposed acceleration", "s"
)

_LINEAR = "The spring is linear and there is no real loss."

with as_written():
    step_to_swing = Formula(
        "step-to-swing",
        "From one step to the whole swing",
        (
            Equation(sigma_num, -log(G_h) / h),
            Equation(omega_num, phi_h / h),
            Equation(b_num, 2 * I * sigma_num),
        ),
        holds_when="The joint is linear, the step is fixed, and the simulation still swings.",
    )
    explicit_euler = Formula(
        "explicit-euler",
        "Explicit Euler feeds the swing",
        (
            Equation(G_h, sqrt(1 + (h * omega_n) ** 2)),
            Equation(phi_h, atan(h * omega_n)),
            Equation(b_num, -h * k, "≈"),
        ),
        holds_when=_LINEAR + r" The last line needs $h\omega_n$ well below 1.",
        sources=("mujoco-integration",),
    )
    implicit_euler = Formula(
        "implicit-euler",
        "Implicit Euler drains the swing",
        (
            Equation(G_h, 1 / sqrt(1 + (h * omega_n) ** 2)),
            Equation(phi_h, atan(h * omega_n)),
            Equation(b_num, h * k, "≈"),
        ),
        holds_when=_LINEAR + r" The last line needs $h\omega_n$ well below 1.",
        sources=("mujoco-integration",),
    )
    semi_implicit_euler = Formula(
        "semi-implicit-euler",
        "Semi-implicit Euler keeps the swing",
        (
            Equation(G_h, 1),
            Equation(phi_h, 2 * asin(h * omega_n / 2)),
            Equation(omega_num, omega_n * (1 + (h * omega_n) ** 2 / 24), "≈"),
            Equation(h_max, 2 / omega_n),
        ),
        holds_when=_LINEAR + r" The step is shorter than $h_\mathrm{max}$.",
        sources=("mujoco-integration",),
    )
    runge_kutta = Formula(
        "runge-kutta",
        "Runge–Kutta adds almost nothing",
        (
            Equation(G_h, sqrt(1 - (h * omega_n) ** 6 / 72 + (h * omega_n) ** 8 / 576)),
            Equation(omega_num, omega_n * (1 - (h * omega_n) ** 4 / 120), "≈"),
            Equation(h_max, 2 * sqrt(2) / omega_n),
        ),
        holds_when=_LINEAR + " The torque is computed afresh at each of the four stages.",
    )
    mujoco_step = Formula(
        "mujoco-step",
        "One step of MuJoCo",
        (
            Equation(
                theta_dot_next,
                theta_dot + h * (tau - h * k_imp * theta_dot) / (I + h * b_imp + h**2 * k_imp),
            ),
            Equation(theta_next, theta + h * theta_dot_next),
        ),
        holds_when="There is one joint with no dry friction, and the integrator is any but `RK4`. "
        r"Here $\tau$ is the whole torque at the start of the step, gravity's too.",
        sources=("mujoco-integration",),
    )
    friction_creep = Formula(
        "friction-creep",
        "How fast a stuck joint creeps",
        (
            Equation(t_creep, (1 - d_0) / d_0 * (d_w * t_ref / 2)),
            Equation(theta_dot, t_creep * (tau / I)),
        ),
        holds_when=r"The load $\tau$ is steady and below `frictionloss`, "
        r"$t_\mathrm{ref}$ is at least two steps, and noslip is off. Under `discrete` "
        "a very hard constraint creeps somewhat faster.",
        sources=("mujoco-solver",),
    )
