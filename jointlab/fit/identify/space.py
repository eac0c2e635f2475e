"""The box in which the search runs, with bounds taken from the scales of the logs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from jointlab.data import PARAMETERS, Array, Joint, JointLog
from jointlab.data.search import Axis, Scales
from jointlab.fit.identify.motion import drive_inputs


def _peak_request(log: JointLog) -> float:
    """More than the drive ever asks for. Held commands make spikes that smoothing hides."""
    demand, kp, kd, _ = drive_inputs(log, None).T
    speed = np.gradient(log.position, log.time)
    return 1.5 * float(np.abs(demand - kp * log.position - kd * speed).max())


def axes_for(logs: Sequence[JointLog], joint: Joint, scales: Scales) -> dict[str, Axis]:
    """An axis for every parameter. That of `breakaway` holds its excess over `friction`."""
    torque = scales.torque
    scales = replace(
        scales,
        given_inertia=joint.inertia,
        effort_limit=joint.effort_limit,
        # A saturated controller asks for far more than it gets.
        weakest=torque / 5 if joint.duty_gain else torque / 30,
        # Logs of a voltage-driven servo show its load, which may be well below what it can give.
        strongest=8 * torque if joint.duty_gain else max(2 * torque, *map(_peak_request, logs)),
        row=max(float(np.median(np.diff(log.time))) for log in logs),
    )
    return {name: row.search(scales) for name, row in PARAMETERS.items() if row.search}


@dataclass(frozen=True, eq=False)
class Space:
    """The free parameters of `joint`.

    A *point* runs linearly from 0 to 1 along each axis, so that parameters which trade off do so
    along a straight line. A *place* runs from 0 to 1 on the search's own, warped scale.
    """

    joint: Joint
    axes: dict[str, Axis]

    def __len__(self) -> int:
        return len(self.axes)

    @cached_property
    def _shape(self) -> Array:
        return np.array([(a.low, a.high - a.low, a.knee) for a in self.axes.values()]).T

    @cached_property
    def _warped_ends(self) -> Array:
        low, width, knee = self._shape
        return np.arcsinh([low / knee, (low + width) / knee])

    def _nearest(self, values: Sequence[float]) -> Array:
        low, width, _ = self._shape
        return np.clip((values - low) / width, 0, 1)

    @property
    def guess(self) -> Array:
        return self._nearest([axis.guess for axis in self.axes.values()])

    def point_of(self, joint: Joint, **changes: float) -> Array:
        """The nearest point to a joint, which may be of another model, with `changes` made."""
        values = vars(joint) | changes
        values["breakaway"] = max(values["breakaway"] - values["friction"], 0.0)
        return self._nearest([values[name] for name in self.axes])

    def place_of(self, points: Array) -> Array:
        (low, width, knee), (start, end) = self._shape, self._warped_ends
        return (np.arcsinh((low + points * width) / knee) - start) / (end - start)

    def point_at(self, places: Array) -> Array:
        (low, width, knee), (start, end) = self._shape, self._warped_ends
        return np.clip((knee * np.sinh(start + places * (end - start)) - low) / width, 0, 1)

    def stride(self, point: Array) -> Array:
        """How far along each axis a difference may reach before it stops being local."""
        low, width, knee = self._shape
        return (0.3 * np.abs(low + point * width) + knee) / width

    def along(self, name: str, point: Array, count: int) -> Array:
        """Copies of a point, spread over the whole range of one parameter."""
        places = np.tile(self.place_of(point), (count, 1))
        places[:, list(self.axes).index(name)] = np.linspace(0, 1, count)
        return self.point_at(places)

    def simulable(self, points: Array) -> Array:
        return np.maximum(
            points, [-np.inf if PARAMETERS[name].signed else 0.0 for name in self.axes]
        )

    def candidates(self, points: Array) -> dict[str, Array]:
        """The parameters at `points`, one point a row."""
        low, width, _ = self._shape
        values = dict(zip(self.axes, (low + points * width).T, strict=True))
        if "breakaway" in values:
            values["breakaway"] = values["breakaway"] + values["friction"]
        return values

    def joint_at(self, point: Array) -> Joint:
        values = {name: float(value[0]) for name, value in self.candidates(point[None]).items()}
        if self.joint.armature is not None:
            values["inertia"] = self.joint.inertia - self.joint.armature + values["armature"]
        return replace(self.joint, **values)  # type: ignore[arg-type]
