"""The symbols that several chapters share. A chapter's own symbols stand beside its formulas."""

from jointlab.formulas.quantity import Quantity, positive

t = Quantity("t", "t", "time", "s")
h = positive("h", "h", "time step of a simulation", "s")
n = Quantity("n", "n", "count of half-swings", "1", integer=True, nonnegative=True)

theta = Quantity("theta", r"\theta", "joint angle", "rad")
theta_dot = Quantity("theta_dot", r"\dot\theta", "joint speed", "rad/s")
theta_ddot = Quantity("theta_ddot", r"\ddot\theta", "joint acceleration", "rad/s²")
theta_0 = positive("theta_0", r"\theta_0", "release angle", "rad")
theta_d = Quantity("theta_d", r"\theta_d", "desired angle", "rad")
A = positive("A", "A", "amplitude", "rad")
A_n = positive("A_n", "A_n", "amplitude after $n$ half-swings", "rad")
A_next = positive("A_next", "A_{n+1}", "amplitude one half-swing later", "rad")

I = positive("I", "I", "inertia about the joint's axis", "kg·m²")
I_r = positive("I_r", "I_r", "inertia of the motor's rotor", "kg·m²")
m = positive("m", "m", "mass", "kg")
g = positive("g", "g", "acceleration of gravity", "m/s²")
d = positive("d", "d", "distance from the axis to the centre of mass", "m")
k = positive("k", "k", "stiffness, of gravity or a spring", "N·m/rad")

tau = Quantity("tau", r"\tau", "torque on the joint", "N·m")
u = Quantity("u", "u", "commanded torque", "N·m")
b = positive("b", "b", "viscous damping", "N·m·s/rad")
tau_f = Quantity("tau_f", r"\tau_f", "friction torque", "N·m")
tau_c = positive("tau_c", r"\tau_c", "dry (Coulomb) friction while sliding", "N·m")
tau_s = positive("tau_s", r"\tau_s", "breakaway (static) friction", "N·m")

T = positive("T", "T", "period of the swing", "s")
T_0 = positive("T_0", "T_0", "period of a small undamped swing", "s")
T_d = positive("T_d", "T_d", "period of the damped swing", "s")
omega_n = positive("omega_n", r"\omega_n", "natural frequency", "rad/s")
omega_d = positive("omega_d", r"\omega_d", "damped frequency", "rad/s")
sigma = positive("sigma", r"\sigma", "decay rate", "1/s")
sigma_num = Quantity("sigma_num", r"\sigma_\mathrm{num}", "decay rate in the simulation", "1/s")
zeta = positive("zeta", r"\zeta", "damping ratio", "1")
Delta = Quantity("Delta", r"\Delta", "dead band: how far from rest friction can hold", "rad")

K_p = positive("K_p", "K_p", "controller's stiffness (proportional gain)", "N·m/rad")
K_d = positive("K_d", "K_d", "controller's damping (derivative gain)", "N·m·s/rad")
K_t = positive("K_t", "K_t", "motor's torque constant", "N·m/A")
K_e = positive("K_e", "K_e", "motor's back-emf constant", "V·s/rad")
R = positive("R", "R", "resistance of the winding's circuit", "Ω")
