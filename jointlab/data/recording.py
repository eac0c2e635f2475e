"""What a sensor on a swinging joint gives."""

from dataclasses import dataclass, replace

from jointlab.data.arrays import Array
from jointlab.data.errors import InputError


@dataclass(frozen=True, eq=False)
class Recording:
    """A swing called `name`: at each `time` in s, the `angle` in rad, `rate` in rad/s, or both.

    `notes` are sentences on what a reader assumed or left out, and `warnings` on what it doubts.
    If the unit was guessed, `other_scale` multiplies the signal to give the other reading of it.
    """

    time: Array
    angle: Array | None = None
    rate: Array | None = None
    name: str = "recording"
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    other_scale: float | None = None

    def __post_init__(self) -> None:
        signals = [signal for signal in (self.angle, self.rate) if signal is not None]
        if not signals:
            raise InputError("A recording needs an angle or a rate: give one of them.")
        for signal in signals:
            if len(signal) != len(self.time):
                raise InputError(
                    f"There are {len(self.time)} times but {len(signal)} samples: "
                    "give one time for each sample."
                )

    def between(self, start: float, stop: float) -> "Recording":
        """The samples from `start` to `stop`, in seconds from the first sample."""
        elapsed = self.time - self.time[0]
        keep = (elapsed >= start) & (elapsed <= stop)
        angle = None if self.angle is None else self.angle[keep]
        rate = None if self.rate is None else self.rate[keep]
        return replace(self, time=self.time[keep], angle=angle, rate=rate)
