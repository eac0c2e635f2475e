"""The fit of a whole robot, from its model and from files, DataFrames or arrays."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from jointlab.api.sources import as_settings, fitted_and_held_out, model_sources, sources_of
from jointlab.data import InputError, Notice
from jointlab.data.robot import Robot, RobotFit, RobotLog
from jointlab.data.wording.robot_log import WARNINGS
from jointlab.fit.robot import fit_robot_logs
from jointlab.fit.robot.screening import CORRECTIONS
from jointlab.readers.files import TableSource, is_file
from jointlab.readers.robot_log import Columns, JointNumbers, read_robot_logs
from jointlab.readers.robot_log.names import names_in
from jointlab.readers.robot_model import read_robot

RobotSource: TypeAlias = "TableSource | RobotLog"


def fit_robot(
    model: str | os.PathLike[str],
    logs: "RobotSource | Iterable[RobotSource]",
    *,
    validate: "RobotSource | Iterable[RobotSource]" = (),
    joints: str | Sequence[str] | None = None,
    fit: str | Sequence[str] | None = None,
    kp: "JointNumbers | None" = None,
    kd: "JointNumbers | None" = None,
    columns: "Mapping[str, Columns] | None" = None,
    torque_constant: "JointNumbers | None" = None,
    gear_ratio: "JointNumbers | None" = None,
    time_unit: str | None = None,
    angle_unit: str | None = None,
    counts_per_turn: float | None = None,
    sample_rate: float | None = None,
    topic: str | Sequence[str] | None = None,
    progress: Callable[[float, str], None] | None = None,
) -> RobotFit:
    """Fit the friction, damping, armature and offset of every joint of a robot.

        result = fit_robot("arm.xml", ["slow.csv", "fast.csv"], kp=40, kd=1)
        result.joints["elbow"].parameters["friction"]

    `model` is an MJCF or URDF file. Each of `logs` is a file, a ROS 2 bag's folder, a DataFrame, a
    dict of arrays or a `RobotLog`. The `validate` logs are scored and never fitted, even if they
    are among `logs` too. `joints` names the only ones to fit and report. `fit` names the
    corrections to make, of "links" and "delay", or is "none". By default each is tried, and kept
    if held-out data support it.

    `columns` says where "time", "position", "command", "torque" and "velocity" are, if the headings
    do not: a range of column numbers ("2-7"), a list, a matrix's name or a pattern ("{joint}_pos").
    `kp`, `kd`, `torque_constant` and `gear_ratio` are each one number, a list in the model's order
    or a dict by joint. The gains default to the model's position actuators. `time_unit`,
    `angle_unit`, `counts_per_turn` and `sample_rate` are as for `read_log`, and `topic` is a bag's
    topic of joint states. `progress` is called with the share done and the stage.
    Input that cannot be fitted raises `InputError`.
    """
    if not is_file(model):
        raise InputError("Give the path of the robot's MJCF or URDF file first, and then the logs.")
    joints, corrections = names_in(joints), names_in(fit)
    if corrections == ["none"]:
        corrections = []
    for name in corrections or ():
        if name not in CORRECTIONS:
            raise InputError(f"`fit` cannot hold {name!r}. Give links, delay, both, or none alone.")
    reading: dict[str, Any] = {"joints": joints, "columns": columns, "kp": kp, "kd": kd}
    reading |= {"torque_constant": torque_constant, "gear_ratio": gear_ratio, "topic": topic}
    reading |= {"time_unit": time_unit, "angle_unit": angle_unit}
    reading |= {"counts_per_turn": counts_per_turn, "sample_rate": sample_rate}
    fitted, held_out = fitted_and_held_out(logs, validate)
    robot = read_robot(model, joints=joints)
    sources = model_sources(model)
    if progress:
        progress(0.0, "reading the logs")
    result = fit_robot_logs(
        robot,
        read_all(fitted, robot, "log", reading),
        validate=read_all(held_out, robot, "validation log", reading),
        joints=joints,
        fit=corrections,
        progress=progress,
    )
    doubts, notes = doubts_apart(result.notes)
    if robot.format == "urdf":
        notes += (Notice("urdf-no-armature"),)
    return replace(
        result,
        warnings=(*doubts, *result.warnings),
        notes=notes,
        settings=as_settings(reading | {"fit": corrections}) or {},
        sources=sources + sources_of(fitted) + sources_of(held_out, "validation"),
    )


def read_all(
    sources: Sequence[RobotSource], robot: Robot, label: str, reading: Mapping[str, Any]
) -> list[RobotLog]:
    """Every run in `sources`. What has no name of its own is called `label`, with a number."""
    logs = []
    for number, source in enumerate(sources, 1):
        name = source.name if isinstance(source, RobotLog) else f"{label} {number}"
        name = os.fspath(source) if is_file(source) else name
        logs += read_robot_logs(source, robot, name, **reading)
    return logs


def doubts_apart(notes: Sequence[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The readers' guesses that ask the user to act, and so are warnings; and the other notes."""
    doubts = tuple(note for note in notes if getattr(note, "code", None) in WARNINGS)
    return doubts, tuple(note for note in notes if note not in doubts)
