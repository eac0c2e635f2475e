"""The errors of a joint of two masses, with an observer that holds it near the logs.

A link that rattles in its gap soon forgets how it started, and a run on a logged torque drifts. So
after each row the model is drawn a little towards what was measured, and the fit lowers the error
with which it foretells the next row: a prediction-error method.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from jointlab.data import Array, Joint
from jointlab.data.parameters import Side
from jointlab.data.signals import noise_level
from jointlab.fit.gearbox.plan import Plan
from jointlab.fit.identify.motion import is_torque_log, position_noise
from jointlab.fit.identify.simulator import Run, table_of
from jointlab.fit.identify.two_mass import step_of, two_mass_motion
from jointlab.models.joint import LANES, VECTOR

Lanes = Mapping[str, Any]  # each unknown's value, or an array with one for every candidate
_WILD = 1e3  # rad: the error of a run that has blown up
_RESOLUTION = 5e-5  # of the motion: an error within that of the stepping
_SHORTEST = 2.5e-4  # s: a shorter step is not worth its cost
_SETTLING = 0.2  # s of motion, by when the unknown start in the gap is forgotten


def zero_of(log: int) -> str:
    """The unknown for what a log's second encoder reads more than its first."""
    return f"zero {log}"


def _gains(bandwidth: float, row: float) -> tuple[float, float]:
    """Of a critically damped observer: the shares of an error that go to the angle and speed."""
    kept = math.exp(-bandwidth * row)
    return 1 - kept**2, (1 - kept) ** 2 / row


@dataclass(frozen=True, eq=False)
class Stretch:
    """All or part of the log with this `number`. Rows count from `first` on."""

    run: Run
    number: int
    first: int

    @classmethod
    def of(cls, run: Run, number: int) -> "Stretch":
        moved = np.abs(run.position - run.position[0]) > 0.05 * np.ptp(run.position)
        settled = run.time[moved.argmax()] + min(_SETTLING, run.time[-1] / 20)
        return cls(run, number, min(int(run.time.searchsorted(settled)), len(run.time) // 2))


@dataclass(frozen=True, eq=False)
class Problem:
    """The observer has one bandwidth for the whole joint and one for the twist, in rad/s."""

    plan: Plan
    stretches: Sequence[Stretch]
    step: float
    bandwidths: tuple[float, float]
    feedback: Side = "motor"
    encoder: Side = "motor"

    @cached_property
    def joint(self) -> Joint:
        return replace(self.plan.joint, feedback=self.feedback, encoder=self.encoder)

    @cached_property
    def sides(self) -> slice:
        """Which of the motor and the link are read."""
        if self.stretches[0].run.log.output_position is not None:
            return slice(0, 2)
        return slice(1, 2) if self.encoder == "output" else slice(0, 1)

    @property
    def layout(self) -> tuple[Side, Side]:
        return self.feedback, self.encoder

    @property
    def has_two(self) -> bool:
        return self.sides == slice(0, 2)

    @cached_property
    def zeros(self) -> tuple[str, ...]:
        """Each log has its own, as a motor's encoder often starts again from zero."""
        return tuple(dict.fromkeys(zero_of(one.number) for one in self.stretches if self.has_two))

    @cached_property
    def rows(self) -> int:
        return sum(len(one.run.time) - one.first for one in self.stretches)

    @cached_property
    def floor(self) -> Array:
        """Added to the errors' covariance, so that no fit goes beyond its own stepping."""
        motion = np.mean([one.run.motion for one in self.stretches])
        return (_RESOLUTION * motion) ** 2 * np.eye(1 + self.has_two)

    @cached_property
    def sensors(self) -> Array:
        """The variance of each encoder's noise."""
        angles = [one.run.angles[self.sides] for one in self.stretches]
        return np.mean([[position_noise(angle) ** 2 for angle in pair] for pair in angles], axis=0)

    @cached_property
    def echoes(self) -> float:
        """By what factor the observer, in following that noise, raises the errors' variance."""
        row = self.stretches[0].run.row
        angle, speed = np.multiply(_gains(self.bandwidths[0], row), (1, row))
        return 1 + (2 * angle**2 + speed * (2 + angle)) / (angle * (4 - 2 * angle - speed) + 1e-300)

    @cached_property
    def torque_noise(self) -> float:
        runs = [one.run for one in self.stretches]
        return max(noise_level(run.inputs[:, 0], 4) * is_torque_log(run.log) for run in runs)

    @cached_property
    def drift(self) -> float:
        """The variance that the noise of a logged torque adds, before the observer corrects it."""
        row, bandwidth = self.stretches[0].run.row, max(self.bandwidths[0], 1.0)
        return (self.torque_noise / self.plan.joint.inertia) ** 2 * row / (4 * bandwidth**3)

    def cost_of(self, covariance: Array) -> Array:
        """The geometric mean of the RMS errors, which weighs each encoder by its own scatter."""
        size = len(self.floor)
        return np.abs(np.linalg.det(covariance + self.floor)) ** (0.5 / size)

    def stepped_for(self, joint: Joint) -> "Problem":
        """With a shorter step, if these gears need one."""
        step = max(step_of(joint, [one.run for one in self.stretches]), _SHORTEST)
        return replace(self, step=min(step, self.step))

    def zero(self, values: Lanes, numbers: Sequence[int], otherwise: float = 0.0) -> float:
        """That of the first of these logs."""
        return values.get(zero_of(numbers[0]), otherwise) if numbers else otherwise

    def joint_at(self, unknowns: Lanes) -> Joint:
        """With the first log's zero. A command that acts early is a `lead`."""
        values, run = self.plan.physical(unknowns), self.stretches[0].run
        changes: dict[str, Any] = {n: float(x) for n, x in values.items() if n in vars(self.joint)}
        early = 0.0 if is_torque_log(run.log) else max(-changes["delay"], 0.0)
        changes |= {"delay": max(changes["delay"], 0.0), "lead": early / run.row}
        changes["output_offset"] = float(self.zero(unknowns, [0])) * self.has_two
        return replace(self.joint, **changes)

    def _pull(self, row: float) -> Array:
        """The position's error moves both masses, and that of the twist the link."""
        pull = np.zeros((4, 3))
        pull[:, self.sides.start] = np.repeat(_gains(self.bandwidths[0], row), 2)
        if self.has_two:
            pull[1::2, 2] = _gains(self.bandwidths[1], row)
        return pull

    def errors(self, stretch: Stretch, lanes: Lanes) -> Array:
        """Measured less foretold, by encoder, row and candidate."""
        run, count = stretch.run, max(map(np.size, lanes.values()))
        values = self.plan.physical(lanes)
        values["output_offset"] = lanes.get(zero_of(stretch.number), 0.0)
        parts, pull = [], self._pull(run.row)
        for start in range(0, count, LANES):
            # Whole vectors, since a ragged end would run outside the SIMD lanes. The last repeats.
            width = min(count - start, LANES)
            width += -width % VECTOR if count > 1 else 0
            which = np.minimum(start + np.arange(width), count - 1)
            batch = {n: x[which] if np.ndim(x) else x for n, x in values.items()}
            table = table_of(self.joint, batch | {"friction": batch["friction"] + 0 * which})
            motion = two_mass_motion(self.joint, table, run, batch, step=self.step, pull=pull)
            parts.append(motion[self.sides, stretch.first :, : count - start])
        foretold = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)
        errors = run.angles[self.sides, stretch.first :, None] - foretold
        errors[:, :, ~(np.abs(errors[:, -1]).max(axis=0) < _WILD)] = _WILD
        return errors

    def costs(self, lanes: Lanes) -> Array:
        errors = (self.errors(one, lanes) for one in self.stretches)
        covariance = np.sum([np.einsum("irl,jrl->lij", x, x) for x in errors], axis=0) / self.rows
        # Two runs that have blown up agree perfectly, which must not count as a small determinant.
        return np.where(covariance[:, 0, 0] < 1e-4 * _WILD**2, self.cost_of(covariance), _WILD)
