"""The fit of a driven joint, from files, DataFrames or arrays."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, TypeAlias

import numpy as np

from jointlab.api.controller import overruled_gains, sampled_loop, sampled_torque
from jointlab.api.sources import as_settings, fitted_and_held_out, listed, sources_of
from jointlab.data import Identification, InputError, JointLog, Notice, naming
from jointlab.data.notices import has_code
from jointlab.data.parameters import PARAMETERS, Parameter
from jointlab.data.signals import looks_like_degrees
from jointlab.fit.gearbox import GEAR_CHOICES, check_encoders, with_gears
from jointlab.fit.identify import identify_logs
from jointlab.fit.identify.motion import is_torque_log
from jointlab.fit.inverse_dynamics import identify_torque_logs
from jointlab.readers.files import TableSource, is_file
from jointlab.readers.log import Reading, read_runs
from jointlab.readers.table import ColumnChoice

LogSource: TypeAlias = "TableSource | JointLog"
READING_OPTIONS = tuple(field.name for field in fields(Reading))
_RIGID = 0.8  # the share of the progress that goes to the rigid joint
# Guesses that would put the values far off, and so ask the user to act.
_DOUBTS = (
    *("taken-for-turns", "makers-unit", "torque-as-joints"),
    *("whole-torques", "strange-torque", "torque-as-force", "maybe-feedforward"),
    *("gain-overruled", "torque-sampled", "loop-sampled"),
)


def identify(
    logs: "LogSource | Iterable[LogSource]",
    *,
    validate: "LogSource | Iterable[LogSource]" = (),
    model: str = "auto",
    fit: str | Sequence[str] = (),
    seed: int = 0,
    kp: float | None = None,
    kd: float | None = None,
    inertia: float | None = None,
    gravity_torque: float | None = None,
    effort_limit: float | None = None,
    saturation_effort: float | None = None,
    velocity_limit: float | None = None,
    duty_gain: float | None = None,
    velocity_filter: float | None = None,
    columns: Mapping[str, ColumnChoice] | None = None,
    time_unit: str | None = None,
    angle_unit: str | None = None,
    counts_per_turn: float | None = None,
    sample_rate: float | None = None,
    torque_constant: float | None = None,
    gear_ratio: float | None = None,
    linear: bool = False,
    progress: Callable[[float, str], None] | None = None,
) -> Identification:
    """Fit one friction model to the logs of a driven joint. The options are the command's, in SI.

        identify(["slow.csv", "fast.csv"], kp=40, kd=1, inertia=0.02, fit=["delay"])
        identify({"time": t, "position": angle, "torque": torque}, model="coulomb")

    Each of `logs` is a file, a DataFrame, a dict of arrays or a JointLog, and may hold several
    runs. One that is given twice counts once. The `validate` logs are scored and never fitted,
    even if they are among `logs` too.
    `columns`, `kp`, `kd`, `time_unit`, `angle_unit`, `counts_per_turn`, `sample_rate`,
    `torque_constant`, `gear_ratio` and `linear` say how to read them, as for `read_log`.

    `model` is "coulomb", "breakaway", "stribeck", "load", "stribeck+load", or "auto" to choose by
    cross-validation. `fit` also frees any of inertia, delay, offset, gravity, velocity_filter,
    command_offset, effort_limit, droop, gain_scale, backlash and gear_stiffness. The last two are
    also tried if the logs have an `output_position`, or if "auto" leaves a misfit.
    `inertia`, `gravity_torque`, `effort_limit`, `saturation_effort`, `velocity_limit`,
    `duty_gain` and `velocity_filter` are what you know of the `Joint`, at the output of any gears;
    an inertia that is not given is fitted.
    The same `seed` gives the same result. `progress` is called with the share done and the stage.
    Input that cannot be fitted raises `InputError`.
    """
    reading: dict[str, Any] = {"columns": columns, "kp": kp, "kd": kd, "time_unit": time_unit}
    reading |= {"angle_unit": angle_unit, "counts_per_turn": counts_per_turn}
    reading |= {"sample_rate": sample_rate, "torque_constant": torque_constant}
    reading |= {"gear_ratio": gear_ratio, "linear": linear}
    known: dict[str, Any] = {"inertia": inertia, "gravity_torque": gravity_torque}
    known |= {"effort_limit": effort_limit, "saturation_effort": saturation_effort}
    known |= {"velocity_limit": velocity_limit, "duty_gain": duty_gain}
    known |= {"velocity_filter": velocity_filter}
    freed = fit.replace(",", " ").split() if isinstance(fit, str) else list(fit)
    given = reading | known | {"fit": freed or None, "seed": seed or None}
    given |= {"model": None if model == "auto" else model, "linear": linear or None}

    unseen, held_out = fitted_and_held_out(logs, validate)
    how = Reading(**reading)
    training, testing = _read(unseen, how, "log"), _read(held_out, how, "validation log")
    every = training + testing
    linear = _is_linear(every)
    notes: list[str] = []
    if duty_gain is None:
        known["duty_gain"] = _stated_duty_gain(
            every, kd is not None or "gain_scale" in freed, notes
        )
    if any(has_code(note, "erob-in-amperes") for log in every for note in log.notes):
        freed = list(dict.fromkeys([*freed, "gain_scale"]))
    # A free run of a measured torque drifts, as no controller holds it to the log.
    estimator = identify_torque_logs if all(map(is_torque_log, training)) else identify_logs
    report = progress or (lambda share, stage: None)
    check_encoders(every)
    rigid = estimator(
        training,
        validate=testing,
        model=model,
        fit=tuple(name for name in freed if name not in GEAR_CHOICES),
        seed=seed,
        multi_turn=angle_unit is not None
        or counts_per_turn is not None
        or not _maybe_degrees(every),
        progress=lambda share, stage: report(_RIGID * share, stage) if share < 1 else None,
        **known,
    )
    result = with_gears(
        rigid,
        model=model,
        fit=freed,
        given=[name for name, value in known.items() if value is not None],
        seed=seed,
        progress=lambda share, stage: report(_RIGID + (1 - _RIGID) * share, stage),
    )
    report(1.0, "done")
    notes += result.notes
    result = _in_linear_units(result) if linear else result
    if estimator is identify_torque_logs:
        notes += sampled_torque(training, _by_command(unseen, how), result.parameters["damping"])
    else:
        notes += [*overruled_gains(every, {"kp": kp, "kd": kd}), *sampled_loop(training, result)]
    doubts = [note for note in notes if _is_doubt(note)]
    return replace(
        result,
        warnings=(*doubts, *result.warnings),
        notes=tuple(note for note in notes if note not in doubts),
        settings=as_settings(given) or {},
        sources=sources_of(unseen) + sources_of(held_out, "validation"),
    )


def read_logs(sources: "LogSource | Iterable[LogSource]", **options: Any) -> list[JointLog]:
    """Every run in `sources`: files, DataFrames, dicts of arrays or JointLogs.

    The `options` are those of `read_log`. A source holds several runs where its clock starts
    again or pauses, where a column such as "episode" changes, or as parts of a nested file.
    """
    return _read(listed(sources), Reading(**options), "log")


def _read(sources: Sequence[LogSource], how: Reading, label: str) -> list[JointLog]:
    logs = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, JointLog):
            if how.torque_constant is not None or how.gear_ratio is not None:
                raise InputError(
                    f"{source.name}: A JointLog is in SI units at the joint already. "
                    "Give the torque constant and the gear ratio to read_log instead."
                )
            gains = {g: getattr(how, g) for g in ("kp", "kd") if getattr(source, g) is None}
            logs.append(replace(source, **gains, linear=source.linear or how.linear))
        else:
            name = os.fspath(source) if is_file(source) else f"{label} {number}"
            with naming(name):
                logs += read_runs(source, name, how)
    return logs


def _by_command(sources: Sequence[LogSource], how: Reading) -> list[JointLog]:
    """The runs with the commands that a fit of their torques left unread, if they can be read."""
    columns = {signal: one for signal, one in (how.columns or {}).items() if signal != "torque"}
    try:
        return _read(sources, replace(how, columns=columns, kp=1.0), "log")
    except InputError:
        return []


def _is_linear(logs: Sequence[JointLog]) -> bool:
    names = {log.linear: log.name for log in logs}
    if len(names) > 1:
        raise InputError(
            f"{names[True]} is of a linear axis, and {names[False]} is not. Fit one joint at a "
            "time, or give `linear` if both are in metres."
        )
    return True in names


def _maybe_degrees(logs: Sequence[JointLog]) -> bool:
    """Whether a log that states no unit goes far enough for that to be in doubt."""
    unsure = [log for log in logs if not (log.unit_is_known or log.linear)]
    angles = [a for log in unsure for a in (log.position, log.command) if a is not None]
    return any(looks_like_degrees(np.abs(angle).max(initial=0), 0.5) for angle in angles)


def _stated_duty_gain(logs: Sequence[JointLog], as_pd: bool, notes: list[str]) -> float | None:
    names = {log.duty_gain: log.name for log in logs if not is_torque_log(log)}
    gain = next(iter(names), None)
    if len(names) > 1:
        one, other, *_ = names.values()
        raise InputError(
            f"{one} and {other} do not name the same motor. Fit one at a time, or give `duty_gain`."
        )
    if gain is not None:
        notes.append(Notice("duty-gain-unused" if as_pd else "duty-gain-stated", gain=gain))
    return None if as_pd else gain


def _is_doubt(note: str) -> bool:
    if has_code(note, "in-some-logs"):
        return _is_doubt(note.values["note"])  # type: ignore[attr-defined]
    return any(has_code(note, code) for code in _DOUBTS)


def _in_linear_units(result: Identification) -> Identification:
    parameters = {
        name: replace(estimate, unit=PARAMETERS[name].linear_unit)
        for name, estimate in result.parameters.items()
    }
    held_out = result.held_out
    if held_out is not None:
        held_out = replace(held_out, unit=Parameter(held_out.unit).linear_unit)
    return replace(result, parameters=parameters, held_out=held_out, linear=True)
