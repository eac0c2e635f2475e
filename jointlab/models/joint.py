"""The compiled simulator of one driven joint, for many candidate models side by side.

The law is that of `jointlab.Joint`. One step of one candidate is a chain of
operations that each wait for the last, so the inner loops run across candidates instead. They have
no calls and no jumps, which lets the compiler put them in SIMD lanes.
"""

import math

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import as_strided

from jointlab.data import Array
from jointlab.models.processor import FLUSH_SUBNORMALS, prefer_wide_vectors, swap_flush_flags

LANES = 32
VECTOR = 8  # lanes in the widest register, which run in the time of one

# The rows of the table of candidates: fields of `Joint`, and the drive's `scale`. They are listed
# here, as numba would not compile this file again for a change in another.
COEFFICIENTS = (
    *("inertia", "friction", "breakaway", "damping", "stribeck_speed", "load_motor"),
    *("load_external", "offset", "delay", "scale", "back_emf", "effort_limit", "droop"),
    *("gravity_torque", "gravity_angle", "velocity_filter", "command_offset"),
)
INERTIA, FRICTION, BREAKAWAY, DAMPING, STRIBECK, LOAD_MOTOR, LOAD_EXTERNAL = range(7)
OFFSET, DELAY, SCALE, BACK_EMF, EFFORT, DROOP = range(7, 13)
GRAVITY, GRAVITY_ANGLE, FILTER, COMMAND_OFFSET = range(13, len(COEFFICIENTS))
# The rows of working memory after them. The first four follow the columns of `inputs`.
DEMAND, KP, KD, ON, ANGLE, SPEED, EXTERNAL = range(len(COEFFICIENTS), len(COEFFICIENTS) + 7)
SLIDING, SHARE, SQUARES, SIZES, FILTERED, LAG, SEEN = range(EXTERNAL + 1, EXTERNAL + 8)
AFTER, AHEAD, ONSET, ROWS = range(SEEN + 1, SEEN + 5)
# How much of the drive's damping each integrator takes implicitly. MuJoCo's two are of first order.
# "centred" is of second order, and stands for continuous time.
IMPLICIT = {"Euler": 0.0, "implicitfast": 1.0, "centred": 0.5}

# No flag that assumes finite numbers: a wild candidate may overflow, and must then lose.
FAST_MATH = {"contract", "nsz", "arcp"}
inlined = njit(inline="always", fastmath=FAST_MATH, error_model="numpy")


@inlined
def in_rows(memory: Array, rows: int) -> Array:
    """`reshape` hides the strides from the compiler, which then fears that the rows overlap."""
    return as_strided(memory, (rows, LANES), (8 * LANES, 8))


@inlined
def clip(x: float, low: float, high: float) -> float:
    x = x if x > low else low
    return x if x < high else high


@inlined
def sine(angle: float) -> float:
    """Good to 1e-9. The library's sine is a call, which would end the SIMD loop."""
    x = angle - 2 * math.pi * np.rint(angle * (0.5 / math.pi))
    x = clip(x, -math.pi - x, math.inf)
    x = clip(x, -math.inf, math.pi - x)
    x2 = x * x
    x4 = x2 * x2
    low = 1 - x2 * (1 / 6) + x4 * (1 / 120 - x2 * (1 / 5040))
    high = 1 / 362880 - x2 * (1 / 39916800) + x4 * (1 / 6227020800)
    return x * (low + x4 * x4 * high)


@inlined
def bell(x: float) -> float:
    """exp(-x²) to 1e-7, as the 32nd power of a short series."""
    z = clip(x * x * (1 / 32), 0.0, 1.0)
    z2 = z * z
    y = 1 - z + z2 * (1 / 2 - z * (1 / 6) + z2 * (1 / 24 - z * (1 / 120)))
    y *= y
    y *= y
    y *= y
    y *= y
    return y * y


@inlined
def motor_torque(
    w: Array, i: int, demand: float, cap: float, saturation: float, slope: float, droops: bool
) -> tuple[float, float]:
    """The drive's torque in one lane, and how steeply it falls with speed."""
    speed, limit, emf = w[SPEED, i], w[EFFORT, i], w[ON, i] * w[BACK_EMF, i]
    control = demand - w[KP, i] * w[ANGLE, i] - w[KD, i] * (speed + w[LAG, i])
    request = w[SCALE, i] * clip(control, -cap, cap) - emf * speed
    if droops:
        request /= 1 + w[DROOP, i] * abs(request)
    motor = clip(request, -saturation - slope * speed, saturation - slope * speed)
    motor = clip(motor, -limit, limit)
    damping = w[SCALE, i] * w[KD, i] * w[FILTER, i] + emf
    return motor, damping if motor == request else 0.0


@inlined
def _onset(w: Array, i: int, before: float, after: float) -> float:
    """The mean net torque on a joint at rest, if the drive's jumps within the step.

    The mean torque would pass the breakaway a part of a step early or late, and that would split
    the range of breakaways which all give the same motion.
    """
    external, share = w[EXTERNAL, i], w[AFTER, i]
    load = abs(w[LOAD_MOTOR, i] * after - w[LOAD_EXTERNAL, i] * external)
    grip, dry = w[BREAKAWAY, i] + load, w[SLIDING, i] + load
    before, after = before + external, after + external
    early = (1 - share) * (before - math.copysign(dry, before)) if abs(before) > grip else 0.0
    late = share * (after - math.copysign(dry, after))
    return early + late if max(abs(before), abs(after)) > grip and abs(after) > dry else early


@njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy")
def run_lanes(
    table: Array,
    time: Array,
    measured: Array,
    scored: Array,
    inputs: Array,
    start_angle: float,
    start_speed: float,
    payload: float,
    gravity: float,
    strength: float,
    cap: float,
    saturation: float,
    slope: float,
    h: float,
    implicit: float,
    errors: Array,
    positions: Array,
    speeds: Array,
) -> None:
    """Run the `LANES` candidates in the columns of `table` freely through one log.

    `time` starts at 0. The columns of `inputs` are demand, kp, kd and on: the drive asks for
    scale·clip(demand - kp θ - kd θ̇, ±cap) - on·back_emf·θ̇, and gets it, less the droop, within
    ±saturation - slope·θ̇ and the effort limit. `payload` adds to each inertia, `strength`
    multiplies each scale, and `gravity` replaces each gravity torque unless it is NaN. `implicit`
    is a value of `IMPLICIT`.

    Fills `errors` with each lane's sums of squared and of absolute errors over the rows where
    `scored` is 1, and `positions` and `speeds` with a row for each of the log's, unless empty.
    """
    prefer_wide_vectors()  # type: ignore[call-arg]
    # Rows that start on a cache line are a fifth faster.
    memory = np.zeros(ROWS * LANES + 8)
    skip = -np.int64(memory.ctypes.data) % 64 // 8
    w = in_rows(memory[skip:], ROWS)
    # With a constant count the compiler would unroll the short loops, and leave them scalar.
    lanes = min(table.shape[1], LANES)
    soonest, latest, centred = math.inf, -math.inf, implicit == 0.5
    stribeck = droops = weighs = filters = sticks = False
    for i in range(lanes):
        for row in range(DEMAND):
            w[row, i] = table[row, i]
        for column in range(4):
            w[DEMAND + column, i] = inputs[0, column]
        w[INERTIA, i] += payload
        w[SCALE, i] *= strength
        w[DEMAND, i] += w[KP, i] * w[COMMAND_OFFSET, i]
        if not math.isnan(gravity):
            w[GRAVITY, i] = gravity
        if centred:  # a step's torque acts from half a step before it to half a step after
            w[DELAY, i] += h / 2
        w[ANGLE, i], w[SPEED, i], w[FILTERED, i] = start_angle, start_speed, start_speed
        w[EXTERNAL, i], w[SLIDING, i] = w[OFFSET, i], w[FRICTION, i]
        soonest, latest = min(soonest, w[DELAY, i]), max(latest, w[DELAY, i])
        stribeck = stribeck or w[STRIBECK, i] > 0
        droops = droops or w[DROOP, i] > 0
        weighs = weighs or w[GRAVITY, i] != 0
        filters = filters or w[FILTER, i] != 0
        sticks = sticks or (centred and w[BREAKAWAY, i] > w[FRICTION, i])
        # From here on, the share of the way to the speed that the filter goes in a step.
        w[FILTER, i] = h / (h + (2 if centred else 1) * w[FILTER, i])
        w[STRIBECK, i] = 1 / (w[STRIBECK, i] + 1e-100)

    rows, per_step = len(time), 1 / h
    pending, sample, step = 1, 0, 0
    callers_flags = swap_flush_flags(FLUSH_SUBNORMALS)
    while True:
        now = step * h
        while sample < rows and time[sample] <= now + 1e-6 * h:
            ago, target, counts = now - time[sample], measured[sample], scored[sample]
            for i in range(lanes):
                error = counts * (w[ANGLE, i] - ago * w[SPEED, i] - target)
                w[SQUARES, i] += error * error
                w[SIZES, i] += abs(error)
            if len(positions):
                for i in range(lanes):
                    positions[sample, i] = w[ANGLE, i] - ago * w[SPEED, i]
            if len(speeds):
                for i in range(lanes):
                    speeds[sample, i] = w[SPEED, i]
            sample += 1
        if sample == rows:
            break

        # Each lane has its own delay. Looking its row up would be a slow gather, so every jump of
        # the inputs that is under way is added to all lanes, each taking the share that is due.
        while pending < rows and time[pending] + latest <= now - h:
            pending += 1
        row, jumps = pending, False
        while row < rows and time[row] + soonest < now + h:
            age = now - time[row]
            for i in range(lanes):
                due = (age - w[DELAY, i]) * per_step
                w[SHARE, i] = clip(due + 1, 0.0, 1.0) - clip(due if step else 0.0, 0.0, 1.0)
            jump, stiffer = inputs[row, 0] - inputs[row - 1, 0], inputs[row, 1] - inputs[row - 1, 1]
            for i in range(lanes):
                w[DEMAND, i] += (jump + stiffer * w[COMMAND_OFFSET, i]) * w[SHARE, i]
            if sticks and step and jump != 0 and age < latest:
                for i in range(lanes):
                    share = (age - w[DELAY, i]) * per_step + 1
                    is_within = (share > 0) & (share < 1)
                    w[AFTER, i] = share if is_within else w[AFTER, i]
                    w[AHEAD, i] = jump if is_within else w[AHEAD, i]
                jumps = True
            for column in range(1, 4):
                jump = inputs[row, column] - inputs[row - 1, column]
                if jump != 0:
                    for i in range(lanes):
                        w[DEMAND + column, i] += jump * w[SHARE, i]
            row += 1

        if weighs:
            for i in range(lanes):
                lever = sine(w[ANGLE, i] - w[GRAVITY_ANGLE, i])
                w[EXTERNAL, i] = w[OFFSET, i] - w[GRAVITY, i] * lever
        if stribeck:
            for i in range(lanes):
                hump = bell(w[SPEED, i] * w[STRIBECK, i])
                w[SLIDING, i] = w[FRICTION, i] + (w[BREAKAWAY, i] - w[FRICTION, i]) * hump
        if filters:
            for i in range(lanes):
                w[LAG, i] = (1 - w[FILTER, i]) * (w[FILTERED, i] - w[SPEED, i])
                w[SEEN, i] = w[LAG, i] + (1 - implicit * w[FILTER, i]) * w[SPEED, i]

        if jumps:
            for i in range(lanes):
                first = w[DEMAND, i] - w[AFTER, i] * w[AHEAD, i]
                before, _ = motor_torque(w, i, first, cap, saturation, slope, droops)
                after, braking = motor_torque(
                    w, i, first + w[AHEAD, i], cap, saturation, slope, droops
                )
                inertia = w[INERTIA, i] + 0.5 * h * (braking + w[DAMPING, i])
                w[ONSET, i] = h * _onset(w, i, before, after) / inertia
                w[AFTER, i] = w[AFTER, i] if w[SPEED, i] == 0 else 0.0
        if centred:
            span = h if step else h / 2
            for i in range(lanes):
                speed, external = w[SPEED, i], w[EXTERNAL, i]
                motor, drive_damping = motor_torque(
                    w, i, w[DEMAND, i], cap, saturation, slope, droops
                )
                damping = drive_damping + w[DAMPING, i]
                load = abs(w[LOAD_MOTOR, i] * motor - w[LOAD_EXTERNAL, i] * external)
                dry, at_rest = w[SLIDING, i] + load, motor + external + drive_damping * speed
                rate = span / (w[INERTIA, i] + 0.5 * span * damping)
                sliding = speed + rate * (at_rest - damping * speed - math.copysign(dry, speed))
                # A joint that stops within the step may set off again for the rest of it.
                left = abs(sliding) / (abs(sliding) + abs(speed) + 1e-300)
                away = left * rate * (at_rest - math.copysign(dry, at_rest))
                away = away if abs(at_rest) > w[BREAKAWAY, i] + load else 0.0
                away = w[ONSET, i] if w[AFTER, i] > 0 else away
                speed = sliding if sliding * speed > 0 else away
                w[AFTER, i] = 0.0
                w[SPEED, i] = speed
                w[ANGLE, i] += h * speed
        else:
            for i in range(lanes):
                speed, external = w[SPEED, i], w[EXTERNAL, i]
                motor, drive_damping = motor_torque(
                    w, i, w[DEMAND, i], cap, saturation, slope, droops
                )
                inertia = w[INERTIA, i] + h * implicit * drive_damping
                momentum = inertia * speed + h * (motor + external)
                # A joint that turns round within the step passes through rest, and may stick there.
                at_rest, in_motion = w[BREAKAWAY, i], w[SLIDING, i]
                dry = at_rest if momentum * speed <= 0 else in_motion
                load = abs(w[LOAD_MOTOR, i] * motor - w[LOAD_EXTERNAL, i] * external)
                grip = h * (dry + load)
                speed = (momentum - clip(momentum, -grip, grip)) / (inertia + h * w[DAMPING, i])
                w[SPEED, i] = speed
                w[ANGLE, i] += h * speed
        if filters:
            for i in range(lanes):
                seen = w[SEEN, i] + implicit * w[FILTER, i] * w[SPEED, i]
                w[FILTERED, i] = 2 * seen - w[FILTERED, i] if centred else seen
        step += 1
    swap_flush_flags(callers_flags)

    for i in range(lanes):
        errors[0, i], errors[1, i] = w[SQUARES, i], w[SIZES, i]
