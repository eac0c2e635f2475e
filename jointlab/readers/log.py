"""The log of a driven joint, from a table or a BAM file."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from jointlab.data import GRAVITY, Array, InputError, JointLog, Notice, naming, require
from jointlab.data.notices import has_code
from jointlab.data.signals import resolution, spikes, unwrapped, wraps
from jointlab.readers.angles import given_factor
from jointlab.readers.clock import read_time
from jointlab.readers.files import TableSource, read_table, short_name
from jointlab.readers.recording import complete_rows
from jointlab.readers.table import Column, ColumnChoice, Table, listing, only

# Each signal, and the other headings under which it is recognised.
_SIGNALS = {
    "position": {"angle", "pos", "q", "qpos", "theta"},
    "command": {"goal position", "target", "target position", "setpoint", "position command"}
    | {"q des", "q ref", "q cmd", "cmd", "goal", "reference", "desired position"},
    "torque": {"force", "tau"},
    "velocity": {"speed", "vel", "qvel", "dq"},
    "command_velocity": {"goal velocity", "target velocity", "velocity command"},
    "feedforward": {"feed forward", "tau ff"},
    "kp": set(),
    "kd": set(),
    "enabled": {"torque enable"},
}
_UNIT_KINDS = {
    "position": ("angle", "length"),
    "command": ("angle", "length"),
    "velocity": ("rate", "speed"),
    "command_velocity": ("rate", "speed"),
    "torque": ("torque", "force"),
    "feedforward": ("torque", "force"),
}


def read_log(
    source: TableSource,
    *,
    columns: Mapping[str, ColumnChoice] | None = None,
    kp: float | None = None,
    kd: float | None = None,
    time_unit: str | None = None,
    angle_unit: str | None = None,
    counts_per_turn: float | None = None,
    sample_rate: float | None = None,
) -> JointLog:
    """Read one run of a driven joint from `source`, in SI units and in s from the first sample.

    `columns` says where a field of `JointLog` is, by heading or number from 1, if it is not under
    its own name. `kp` and `kd` serve where the log has none, and are per radian whatever the log's
    unit. `time_unit`, `angle_unit`, `counts_per_turn` and `sample_rate` are `read_recording`'s.
    From a BAM header come the gain and the payload's inertia and gravity torque.
    """
    with naming(source):
        factor = given_factor(angle_unit, counts_per_turn)
        chosen = dict(columns or {})
        clock = chosen.pop("time", None)
        table = read_table(source)
        notes = list(table.notes)
        gains = {"kp": _gain(table, "kp", kp, notes), "kd": _gain(table, "kd", kd, notes)}
        found = _find_signals(table, chosen, gains["kp"] is not None, notes)
        time = read_time(table, list(found.values()), notes, clock, time_unit, sample_rate)
        values = {name: _in_si(name, found, factor) for name in found}
        keep = _without_repeats(time, complete_rows(time, values["position"], notes), notes)
        signals = {name: _held(column)[keep] for name, column in values.items()}
        time, unit = time[keep] - time[keep][0], found["position"].unit
        is_linear = unit is not None and unit.kind == "length"
        if is_linear:
            notes.append(Notice("linear-axis"))
        if did_wrap := not is_linear and wraps(signals["position"]):
            if "command" in signals and wraps(signals["command"]):
                signals["command"] = np.unwrap(signals["command"])
            signals["position"] = unwrapped(signals["position"], near=signals.get("command"))
            notes.append(Notice("unwrapped"))
        signals["position"] = _without_spikes(time, signals["position"], notes)
        inertia, gravity_torque = _payload(table.settings, notes)
    return JointLog(
        time,
        **(gains | signals),  # type: ignore[arg-type]
        inertia=inertia,
        gravity_torque=gravity_torque,
        name=short_name(source, "log"),
        unit_is_known=unit is not None or did_wrap,
        # Seconds are what a log is documented to hold, so they are no guess.
        notes=tuple(note for note in notes if not has_code(note, "time-unit-guessed", unit="s")),
    )


def _without_spikes(time: Array, position: Array, notes: list[str]) -> Array:
    """A reading that no inertia could reach and leave is replaced from its neighbours."""
    stray = spikes(time, position, resolution(position), leap=10)
    if not stray.any():
        return position
    notes.append(Notice("spikes-replaced", count=int(stray.sum())))
    return np.where(stray, np.interp(time, time[~stray], position[~stray]), position)


def _gain(table: Table, name: str, given: float | None, notes: list[str]) -> float | None:
    """The gain in the header, else the one given. A column, if there is one, overrides both."""
    require("not negative", **{name: given})
    stated = table.settings.get(name, given)
    if given is not None and (stated != given or table.named({name})):
        notes.append(Notice("own-gain", gain=name))
    return stated


def _option(signal: str) -> str:
    return f"`columns['{signal}']`"


def _find_signals(
    table: Table, chosen: Mapping[str, ColumnChoice], has_gain: bool, notes: list[str]
) -> dict[str, Column]:
    if unknown := set(chosen) - set(_SIGNALS):
        raise InputError(f"A log has no {min(unknown)!r}. Choose from time, {', '.join(_SIGNALS)}.")
    found = {signal: table.column(choice) for signal, choice in chosen.items()}
    for signal, aliases in _SIGNALS.items():
        if signal not in found:
            named = table.named({signal.replace("_", " ")}) or table.named(aliases)
            free = [column for column in named if column not in found.values()]
            free = [column for column in free if not column.is_empty]
            if column := only(free, signal, _option(signal)):
                found[signal] = column
    if "position" not in found:
        raise InputError(
            f"No column is called position ({listing(table.columns)}). "
            f"Name it with {_option('position')}."
        )
    if "command" not in found and "torque" not in found:
        raise InputError(
            f"No column is called command or torque ({listing(table.columns)}). Name the target "
            f"angle with {_option('command')}, or the applied torque with {_option('torque')}."
        )
    if "command" in found and "torque" in found:
        by_command = "command" in chosen or ("torque" not in chosen and (has_gain or "kp" in found))
        used, unused = ("command", "torque") if by_command else ("torque", "command")
        del found[unused]
        if used not in chosen:
            notes.append(Notice("drive-chosen", used=used, unused=unused))
    if len({len(column.cells) for column in found.values()}) > 1:
        raise InputError("Its signals differ in length. Give one value of each for every time.")
    return found


def _in_si(signal: str, found: Mapping[str, Column], given: float | None) -> Array:
    column = found[signal]
    kinds = _UNIT_KINDS.get(signal)
    if kinds is None:
        return column.values
    is_motion = "torque" not in kinds
    # A command or a velocity with no unit of its own shares that of the position.
    unit = column.unit or (found["position"].unit if is_motion else None)
    if is_motion and given is not None:
        own_unit = column.unit not in (None, found["position"].unit) and signal != "position"
        if not own_unit or unit is None or math.isnan(unit.factor):
            return column.values * given
    if unit is None:
        return column.values
    if column.unit is not None and unit.kind not in kinds:
        raise InputError(
            f"The unit of {column} is {unit.symbol}, which is no {kinds[0]}. "
            f"Convert it, or choose another column with {_option(signal)}."
        )
    if math.isnan(unit.factor):
        raise InputError(f"The unit of {column} is {unit.symbol}. Give `counts_per_turn`.")
    return column.values * unit.factor


def _without_repeats(time: Array, keep: NDArray[np.bool], notes: list[str]) -> NDArray[np.intp]:
    """The rows to keep. Of two with one stamp, the later has the command that then holds."""
    rows = np.flatnonzero(keep)
    repeated = np.flatnonzero(np.diff(time[rows]) == 0)
    if 2 * len(repeated) > len(rows):
        raise InputError(
            "Most rows repeat the time of the row before. Log a finer clock, or give `sample_rate`."
        )
    if len(repeated):
        notes.append(Notice("repeated-times", count=len(repeated), rows=len(rows)))
    return np.delete(rows, repeated)


def _held(values: Array) -> Array:
    """An empty cell keeps the value above it, as a controller would."""
    known = np.isfinite(values)
    return values[np.maximum.accumulate(np.where(known, np.arange(len(values)), known.argmax()))]


def _payload(settings: Mapping[str, float], notes: list[str]) -> tuple[float | None, float | None]:
    """BAM's bench is a point mass at the end of a uniform arm."""
    if "mass" not in settings or "length" not in settings:
        if "mass" in settings or "length" in settings:
            notes.append(Notice("half-a-payload"))
        return None, None
    mass, arm, length = settings["mass"], settings.get("arm mass", 0.0), settings["length"]
    if not all(0 <= value < math.inf for value in (mass, arm, length)):
        raise InputError("Its mass or length is negative or not finite. Mend the header.")
    return (mass + arm / 3) * length**2, (mass + arm / 2) * GRAVITY * length
