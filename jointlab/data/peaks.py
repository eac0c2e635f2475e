"""The turning points of a swing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from jointlab.data.arrays import Array


@dataclass(frozen=True, eq=False)
class Peaks:
    """Successive turning points, one a half-swing: times in s, angles from rest in rad."""

    time: Array
    angle: Array

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, which: slice) -> "Peaks":
        return Peaks(self.time[which], self.angle[which])

    @property
    def amplitude(self) -> Array:
        return np.abs(self.angle)

    @property
    def period(self) -> float:
        """The mean time of a full cycle."""
        return 2 * float(np.polyfit(np.arange(len(self)), self.time, 1)[0])

    @property
    def successive(self) -> NDArray[np.bool_]:
        """For each peak but the last: whether the next is one half-swing on, across the centre."""
        beats = np.diff(self.time)
        usual = np.median(beats) if len(beats) else 0
        return (self.angle[1:] * self.angle[:-1] < 0) & (beats < 2.5 * usual)

    def above(self, floor: float) -> "Peaks":
        """The peaks before the first one that is no larger than `floor`."""
        small = np.flatnonzero(self.amplitude <= floor)
        return self[: small[0]] if len(small) else self
