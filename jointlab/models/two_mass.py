"""The compiled simulator of a motor and a link with a gap and a spring between them.

The law is that of `jointlab.Joint`. The drive, and the layout in lanes, are the rigid kernel's.
Speeds lie half a step from angles, which makes the stepping of second order. The spring is taken
at the mean of three steps (Newmark's rule with β = 1/4), so no stiffness makes it unstable.
"""

import math

import numpy as np
from numba import njit

from jointlab.data import Array
from jointlab.models import joint as rigid
from jointlab.models.joint import (
    FAST_MATH,
    LANES,
    bell,
    clip,
    in_rows,
    inlined,
    motor_torque,
    sine,
)
from jointlab.models.processor import FLUSH_SUBNORMALS, prefer_wide_vectors, swap_flush_flags

# The rows of `gears`. `bias` is a constant torque on the motor. The link's encoder reads
# zero + (1 + slant)·angle + skew·speed. The last four are the state at the first row.
GEARS = (
    *("half_gap", "stiffness", "damping", "link_inertia", "link_friction", "bias"),
    *("zero", "slant", "skew", "motor", "link", "motor_speed", "link_speed"),
)
HALF_GAP, STIFFNESS, GEAR_DAMPING, LINK_INERTIA = range(rigid.ROWS, rigid.ROWS + 4)
LINK_FRICTION, BIAS, ZERO, SLANT, SKEW = range(LINK_INERTIA + 1, LINK_INERTIA + 6)
MOTOR, LINK, MOTOR_SPEED, LINK_SPEED = range(SKEW + 1, SKEW + 5)
# Working memory: each side's last change of speed, the place in the gap, the motor's and the
# gears' torques, and what the two encoders read.
MOTOR_GAIN, LINK_GAIN, PLAY, TORQUE, PASSED = range(LINK_SPEED + 1, LINK_SPEED + 6)
READ, LINK_READ = range(PASSED + 1, PASSED + 3)
# The speed that each side gains in a step for one N·m, and its speed after the step.
MOTOR_RATE, LINK_RATE, NEXT_MOTOR, NEXT_LINK = range(LINK_READ + 1, LINK_READ + 5)
KNOWN, ROWS = range(NEXT_LINK + 1, NEXT_LINK + 3)


@inlined
def _advance(w: Array, lanes: int, h: float) -> None:
    """One step, in which the motor's friction and the gap are solved together.

    The gears pass KNOWN + steep·(the motor's next speed) - firm·(the next place in the gap), over
    a factor for what that torque itself changes. One loop would be too long to vectorise.
    """
    for i in range(lanes):
        motor, link, rate = w[MOTOR_SPEED, i], w[LINK_SPEED, i], w[LINK_RATE, i]
        coasting, drag = link + rate * w[rigid.EXTERNAL, i], rate * w[LINK_FRICTION, i]
        # Which way the link's friction acts is first judged by the last step's torque in the gears.
        free = coasting - clip(coasting + rate * w[PASSED, i], -drag, drag)
        stiffness, damping = w[STIFFNESS, i], w[GEAR_DAMPING, i]
        steep = 0.25 * h * stiffness + 0.5 * damping
        known = stiffness * (w[MOTOR, i] - w[LINK, i]) + damping / h * w[PLAY, i]
        w[KNOWN, i] = known + (damping - steep) * (motor - link) - steep * free
        w[NEXT_LINK, i] = coasting
    for i in range(lanes):
        motor, torque, rate = w[MOTOR_SPEED, i], w[TORQUE, i], w[MOTOR_RATE, i]
        stiffness, damping, known = w[STIFFNESS, i], w[GEAR_DAMPING, i], w[KNOWN, i]
        steep, firm = 0.25 * h * stiffness + 0.5 * damping, stiffness + damping / h
        slack, softened = firm * w[HALF_GAP, i], 1 + steep * w[LINK_RATE, i]
        free = motor + rate * (torque + w[BIAS, i] - w[rigid.DAMPING, i] * motor)
        push = free - rate * (known - clip(known, -slack, slack)) / softened
        load = w[rigid.LOAD_MOTOR, i] * torque - w[rigid.LOAD_EXTERNAL, i] * w[rigid.EXTERNAL, i]
        dry, static = w[rigid.SLIDING, i] + abs(load), w[rigid.BREAKAWAY, i] + abs(load)
        slides = 1.0 if abs(push) > rate * (dry if push * motor > 0 else static) else 0.0
        free = slides * (free - math.copysign(rate * dry, push))
        known += steep * free
        taken_up = clip(known, -slack, slack)
        passed = (known - taken_up) / (softened + steep * rate * slides)
        w[NEXT_MOTOR, i] = free - rate * slides * passed
        w[PLAY, i], w[PASSED, i] = taken_up / firm, passed
    for i in range(lanes):
        motor, rate = w[NEXT_MOTOR, i], w[LINK_RATE, i]
        link, drag = w[NEXT_LINK, i] + rate * w[PASSED, i], rate * w[LINK_FRICTION, i]
        link -= clip(link, -drag, drag)
        w[MOTOR_GAIN, i] = motor - w[MOTOR_SPEED, i] if motor != 0 else 0.0
        w[LINK_GAIN, i] = link - w[LINK_SPEED, i]
        w[MOTOR_SPEED, i], w[LINK_SPEED, i] = motor, link
        w[MOTOR, i] += h * motor
        w[LINK, i] += h * link


@njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy")
def _run(
    memory: Array,
    time: Array,
    inputs: Array,
    measured: Array,
    pull: Array,
    on_output: float,
    cap: float,
    saturation: float,
    slope: float,
    h: float,
    soonest: float,
    latest: float,
    motion: Array,
) -> None:
    prefer_wide_vectors()  # type: ignore[call-arg]
    w, lanes = in_rows(memory, ROWS), min(motion.shape[2], LANES)
    rows, pending, sample, step = len(time), 1, 0, 0
    callers_flags = swap_flush_flags(FLUSH_SUBNORMALS)
    while True:
        now = step * h
        while sample < rows and time[sample] <= now + 1e-6 * h:
            ago = now - time[sample]
            for i in range(lanes):
                w[READ, i] = w[MOTOR, i] - ago * w[MOTOR_SPEED, i]
                link = (1 + w[SLANT, i]) * w[LINK, i] + (w[SKEW, i] - ago) * w[LINK_SPEED, i]
                w[LINK_READ, i] = link + w[ZERO, i]
            for side in range(motion.shape[0]):
                source = READ + side if side < 2 else MOTOR_SPEED + side - 2
                for i in range(lanes):
                    motion[side, sample, i] = w[source, i]
            for state in range(len(pull)):
                by_motor, by_link, by_twist = pull[state, 0], pull[state, 1], pull[state, 2]
                of_motor, of_link = measured[0, sample], measured[1, sample]
                for i in range(lanes):
                    motor, link = of_motor - w[READ, i], of_link - w[LINK_READ, i]
                    twist = link - motor if w[PASSED, i] == 0 else 0.0
                    w[MOTOR + state, i] += by_motor * motor + by_link * link + by_twist * twist
            sample += 1
        if sample == rows:
            break

        # Each lane takes the share that is due of every jump of the inputs that is under way.
        while step and pending < rows and time[pending] + latest <= now - h:
            pending += 1
        row = pending
        while row < rows and time[row] + soonest < now + h:
            age = now - time[row]
            for column in range(4):
                jump = inputs[row, column] - inputs[row - 1, column]
                if jump != 0:
                    for i in range(lanes):
                        due = (age - w[rigid.DELAY, i]) / h
                        share = clip(due + 1, 0.0, 1.0) - clip(due if step else 0.0, 0.0, 1.0)
                        w[rigid.DEMAND + column, i] += jump * share
            row += 1

        for i in range(lanes):
            lever = sine(w[LINK, i] - w[rigid.GRAVITY_ANGLE, i])
            w[rigid.EXTERNAL, i] = w[rigid.OFFSET, i] - w[rigid.GRAVITY, i] * lever
            hump = bell(w[MOTOR_SPEED, i] * w[rigid.STRIBECK, i])
            excess = w[rigid.BREAKAWAY, i] - w[rigid.FRICTION, i]
            w[rigid.SLIDING, i] = w[rigid.FRICTION, i] + excess * hump
        for i in range(lanes):
            motor = w[MOTOR_SPEED, i] + 0.5 * w[MOTOR_GAIN, i]
            link = w[LINK_SPEED, i] + 0.5 * w[LINK_GAIN, i]
            filtered = w[rigid.FILTERED, i]
            seen = filtered + w[rigid.FILTER, i] * (motor + on_output * (link - motor) - filtered)
            w[rigid.FILTERED, i] = 2 * seen - filtered
            w[rigid.SPEED, i], w[rigid.LAG, i] = motor, seen - motor
            angle = w[MOTOR, i] + on_output * (w[LINK, i] - w[MOTOR, i])
            w[rigid.ANGLE, i] = angle - w[rigid.COMMAND_OFFSET, i]
            w[TORQUE, i], _ = motor_torque(w, i, w[rigid.DEMAND, i], cap, saturation, slope, True)
        _advance(w, lanes, h)
        if not step:  # the speeds have only half a step to go from the start
            for state in range(2):
                for i in range(lanes):
                    w[MOTOR_SPEED + state, i] -= 0.5 * w[MOTOR_GAIN + state, i]
                    w[MOTOR + state, i] -= 0.5 * h * w[MOTOR_GAIN + state, i]
        step += 1
    swap_flush_flags(callers_flags)


def run_two_masses(
    table: Array,
    gears: Array,
    time: Array,
    inputs: Array,
    measured: Array,
    pull: Array,
    on_output: float,
    cap: float,
    saturation: float,
    slope: float,
    h: float,
    motion: Array,
) -> None:
    """Run the candidates in the columns of `table` and `gears` through one log.

    `table` has the rows of the rigid kernel's, with the motor side's inertia and friction.
    `time`, `inputs`, `cap`, `saturation` and `slope` are that kernel's too. The loop closes on the
    link if `on_output` is 1. Fills `motion`, by row of the log, with what the two encoders read
    and, if it has room, the two speeds.

    After each row the state may be drawn towards the two angles in `measured`, as in an observer:
    `pull` times the errors of the motor, the link and the twist is added to the two angles and the
    two speeds. The twist's counts only within the gap, as its noise would set the teeth ringing.
    """
    memory = np.zeros((ROWS, LANES))
    w = memory[:, : table.shape[1]]
    w[: rigid.DEMAND], w[HALF_GAP:MOTOR_GAIN] = table, gears
    w[rigid.DEMAND : rigid.ANGLE] = inputs[0, :, None]
    w[rigid.DELAY] += h / 2  # a step's torque acts from half a step before it
    w[rigid.FILTER] = h / (h + 2 * w[rigid.FILTER])
    w[rigid.STRIBECK] = 1 / (w[rigid.STRIBECK] + 1e-100)
    w[rigid.FILTERED] = w[MOTOR_SPEED]
    w[PLAY] = np.clip(w[MOTOR] - w[LINK], -w[HALF_GAP], w[HALF_GAP])
    w[MOTOR_RATE] = h / (w[rigid.INERTIA] + 0.5 * h * w[rigid.DAMPING])
    w[LINK_RATE] = h / w[LINK_INERTIA]
    drive, delays = (
        (on_output, cap, saturation, slope),
        (w[rigid.DELAY].min(), w[rigid.DELAY].max()),
    )
    _run(memory.ravel(), time, inputs, measured, pull, *drive, h, *delays, motion)
