"""A recorded torque ramp: whether it shows a breakaway, and how a sprung joint would answer it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from jointlab.data import Array, InputError
from jointlab.data.errors import finite_samples
from jointlab.data.signals import noise_level, resolution
from jointlab.fit.breakaway import UNSEEN

FEWEST_SAMPLES = 30
_LEAST_TRAVEL = 1e-4  # rad: less than this is creep or give, whatever the sensor can resolve
_LARGEST_JUMP = 0.15  # of the peak command: a larger one is a step


def unseen(cause: str) -> InputError:
    """The refusal of a record that hides the breakaway."""
    return InputError(
        f"{UNSEEN}: {cause}. Record a slow ramp that starts at rest from zero torque and goes on "
        "to about twice the torque that moves the joint."
    )


def _resampled(signals: Array, time: Array, new_time: Array) -> Array:
    return np.apply_along_axis(lambda signal: np.interp(new_time, time, signal), -1, signals)


@dataclass(frozen=True, eq=False)
class Ramp:
    """Time in s from the first sample, the command in N·m held from each, and the angle in rad."""

    time: Array
    command: Array
    angle: Array

    @classmethod
    def checked(cls, time: ArrayLike, command: ArrayLike, angle: ArrayLike) -> "Ramp":
        named = {"time": time, "command": command, "angle": angle}
        columns = [finite_samples(name, values) for name, values in named.items()]
        if any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
            shapes = ", ".join(str(column.shape) for column in columns)
            raise InputError(
                f"Time, command and angle have the shapes {shapes}: give three flat arrays of one "
                "length, for one joint."
            )
        times = columns[0]
        if len(times) < FEWEST_SAMPLES:
            raise InputError(f"There are {len(times)} samples: record at least {FEWEST_SAMPLES}.")
        if (backwards := np.flatnonzero(np.diff(times) <= 0)).size:
            raise InputError(
                f"Time does not increase at row {backwards[0] + 2}: sort the rows and remove "
                "repeats."
            )
        return cls(times - times[0], *columns[1:])

    @cached_property
    def peak(self) -> float:
        return float(np.abs(self.command).max())

    @cached_property
    def count(self) -> float:
        """The encoder's step in rad, or next to nothing if the angle is not rounded."""
        return resolution(np.sort(self.angle))

    @cached_property
    def increment(self) -> float:
        """The usual gap, in N·m, from one size of command to the next."""
        return float(np.median(np.diff(np.unique(np.append(np.abs(self.command), 0.0).round(12)))))

    @property
    def _window(self) -> int:
        return max(3, len(self.angle) // 100)

    @cached_property
    def _travel(self) -> Array:
        """How far the joint is from its rest, averaged over the window that ends at each sample."""
        smooth = np.convolve(self.angle, np.ones(self._window) / self._window, "valid")
        return np.pad(smooth - smooth[0], (self._window - 1, 0))

    @cached_property
    def _noise_travel(self) -> float:
        """The largest travel that the sensor alone could show."""
        return max(
            7 * noise_level(self.angle, 2, robust=False) / np.sqrt(self._window), 1.1 * self.count
        )

    @cached_property
    def _first_movement(self) -> int:
        distance = np.abs(self._travel)
        return int(np.argmax(distance > max(self._noise_travel, 0.01 * distance.max())))

    def first_command(self) -> float:
        """The largest command sent before the joint is seen to move, if that says anything."""
        if self.peak == 0 or np.abs(self._travel).max() < max(
            1.5 * self._noise_travel, _LEAST_TRAVEL
        ):
            raise unseen(f"the joint never moves, up to a command of {self.peak:.3g} N·m")
        sent = self.command[: self._first_movement + 1]
        levels = np.unique(np.abs(np.append(sent, 0.0)))
        if len(levels) < 2:
            raise unseen("the joint moves before any torque is sent")
        jump = np.argmax(np.diff(levels))
        before, after = levels[jump : jump + 2]
        if after - before > _LARGEST_JUMP * self.peak and levels[-1] < 1.5 * after:
            raise unseen(
                f"the command steps from {before:.3g} to {after:.3g} N·m, and the breakaway could "
                "be anywhere between"
            )
        if levels[-1] > 0.95 * self.peak:
            raise unseen(f"the joint only starts to move as the ramp ends, at {self.peak:.3g} N·m")
        if self._travel[self._first_movement] * sent[np.argmax(np.abs(sent))] < 0:
            raise InputError("The angle falls as the command rises: change the sign of one.")
        return float(levels[-1])

    def first_slip(self) -> "Ramp | None":
        """The samples until the joint first stops, or None if they are too few to fit."""
        onward = np.abs(self._travel[self._first_movement :])
        # Judge the advance over a span in which the moving joint outruns the sensor's noise.
        span = max(self._window, int(np.argmax(onward > onward[0] + self._noise_travel)))
        advance = onward[span:] - onward[:-span]
        stopped = np.flatnonzero(advance < 0.1 * np.maximum.accumulate(advance))
        if not stopped.size or stopped[0] < FEWEST_SAMPLES // 2:
            return None
        end = self._first_movement + stopped[0]
        return Ramp(self.time[:end], self.command[:end], self.angle[:end])

    def response(self, torque: Array, frequency: Any, decay: Any) -> Array:
        """The angle of a joint of unit stiffness under held torques, along the last axis.

        It is the sum of one exact step response for each change of torque, so it has no
        integration error. Torques at uneven times are first averaged over even steps.
        """
        even = np.linspace(0.0, self.time[-1], len(self.time))
        uneven = np.abs(self.time - even).max() > 1e-6 * even[1]
        held = torque[..., :-1]
        if uneven:
            impulse = np.insert(np.cumsum(held * np.diff(self.time), axis=-1), 0, 0.0, axis=-1)
            held = np.diff(_resampled(impulse, self.time, even)) / even[1]
        spread = np.sqrt(decay**2 - frequency**2 + 1e-12j * frequency**2)  # not zero even at ζ = 1
        slow, fast = spread - decay, -spread - decay
        step = 1 - ((fast * np.exp(slow * even) - slow * np.exp(fast * even)) / (fast - slow)).real
        size = 1 << (2 * len(even)).bit_length()
        spectrum = np.fft.rfft(np.diff(held, prepend=0.0), size) * np.fft.rfft(step, size)
        angle = np.fft.irfft(spectrum, size)[..., : len(even)]
        return _resampled(angle, even, self.time) if uneven else angle
