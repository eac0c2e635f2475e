"""The MPC's solve time against its period, and the ramp fit beside `virtualmodelcontrol`."""

from functools import partial

import numpy as np
import virtualmodelcontrol as vmc
from measure import Targets, best_time
from virtualmodelcontrol.identification import fit_params
from virtualmodelcontrol.models import Direct, Efficiency, JointSpace

from jointlab import Motor, VirtualSpring
from jointlab.control.planning import Planner, RecedingHorizon
from jointlab.course.bench.motor import drive, play, torque_ramp
from jointlab.data.arrays import Array
from jointlab.data.sprung_joint import Run, SprungJoint
from jointlab.fit.ramp import fit_ramp

INERTIA, DAMPING, WIDTH = 1.0, 1.5, 0.002
PLANTED = {"breakaway": 0.3, "kinetic": 0.1, "stiffness": 40.0}
TUTORIAL_START = {"breakaway": 0.2, "kinetic": 0.05, "stiffness": 30.0}
NOISE, NOISY_RUNS = 2e-5, 10  # rad


def time_mpc(targets: Targets) -> None:
    joint, motor = SprungJoint(INERTIA, DAMPING), Motor(0.3, 0.3, 0.02)
    spring = VirtualSpring(1.0, 1.0, 1.0, motor.compensation(0.7))
    planner = Planner(joint, motor, spring, torque_limit=1.2)
    for sticks, plant in ((False, "friction map"), (True, "sticking joint")):
        repeats = [RecedingHorizon(planner) for _ in range(3)]
        for controller in repeats:
            drive(joint, motor, controller, 6.0, rate=planner.rate, sticks=sticks)
        # Each repeat solves the same problems, so the shortest time is the least disturbed.
        shares = np.min([one.solve_times for one in repeats], axis=0) / planner.interval
        what = f"MPC on the {plant}, solve time / {planner.interval:g} s period"
        targets.report(f"{what}, median", float(np.median(shares)), at_most=0.5)
        targets.report(f"{what}, worst (cold start included)", shares.max(), at_most=0.5)


def fit_ours(run: Run) -> Array:
    known = {"inertia": INERTIA, "damping": DAMPING, "width": WIDTH}
    fit = fit_ramp(run.time, run.command, run.angle, **known)
    return np.array([getattr(fit, name).value for name in PLANTED])


def fit_peer(start: dict[str, float], run: Run) -> Array:
    """As in its friction tutorial. Unlike ours it needs a start, and it also gets the speed."""
    friction = vmc.StaticFriction(start["breakaway"], start["kinetic"], WIDTH)
    actuation = Direct(Efficiency(1.0, friction=friction))
    robot = vmc.Mechanism("robot", model=JointSpace(1, unit="rad"), actuation=actuation)
    robot.add("inertia", vmc.Inertance(robot.joint(0), INERTIA))
    robot.add("damper", vmc.LinearDamper(robot.joint(0), DAMPING))
    robot.add("spring", vmc.LinearSpring(robot.joint(0), start["stiffness"]))
    names = ["efficiency.friction.breakaway", "efficiency.friction.kinetic", "spring.stiffness"]
    signals = {"q": run.angle, "v": run.speed, "u": run.command}
    log = {"t": run.time} | {key: signal[:, None] for key, signal in signals.items()}
    fit = fit_params(robot, names, [log], smoothing=11)
    return np.array([fit.values[name].item() for name in names])


def with_noise(run: Run, seed: int) -> Run:
    """What an encoder gives: a noisy angle, and the speed by differencing it."""
    angle = run.angle + NOISE * np.random.default_rng(seed).standard_normal(len(run.time))
    return Run(run.time, angle, np.gradient(angle, run.time), run.command)


def compare_ramp_fits(targets: Targets) -> None:
    joint = SprungJoint(INERTIA, DAMPING, PLANTED["stiffness"])
    motor = Motor(PLANTED["breakaway"], PLANTED["kinetic"], WIDTH)
    clean = play(joint, motor, torque_ramp(), rate=330)
    noisy = [with_noise(clean, seed) for seed in range(NOISY_RUNS)]
    planted = np.array(list(PLANTED.values()))
    # With noise the tutorial's start leads the peer to a wrong minimum, so it is given the truth.
    cases = ("clean ramp", [clean], TUTORIAL_START), ("noisy ramps", noisy, PLANTED)
    for label, runs, start in cases:
        fits = fit_ours, partial(fit_peer, start)
        ours, peer = (best_time(partial(fit, runs[0]), 5) for fit in fits)
        targets.report(f"{label}, our time in ms", 1e3 * ours)
        targets.report(f"{label}, the peer's time in ms", 1e3 * peer)
        targets.report(f"{label}, our time / the peer's", ours / peer, at_most=1)
        our_errors, peer_errors = (
            np.sqrt(np.mean([(fit(run) / planted - 1) ** 2 for run in runs], axis=0))
            for fit in fits
        )
        for name, our_error, peer_error in zip(PLANTED, our_errors, peer_errors, strict=True):
            what = f"{label}, relative error in {name}, ours against the peer's"
            targets.report(what, our_error, at_most=peer_error)


if __name__ == "__main__":
    figures = Targets()
    time_mpc(figures)
    compare_ramp_fits(figures)
    raise SystemExit(figures.exit_status)
