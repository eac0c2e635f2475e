"""Where a fit's data came from, and the options that it was given."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from jointlab.data import InputError, JointLog, Recording, naming
from jointlab.data.result import Source
from jointlab.data.robot import RobotLog

_RECORDS = (JointLog, Recording, RobotLog)


def listed(sources: Any) -> list[Any]:
    """One source, or several, as a list."""
    is_one = isinstance(sources, (str, os.PathLike, np.ndarray, *_RECORDS))
    return [sources] if is_one or hasattr(sources, "items") else list(sources)


def fitted_and_held_out(logs: Any, validate: Any) -> tuple[list[Any], list[Any]]:
    """Each as a list of distinct sources. A wildcard often matches the validation log too."""
    given, held_out = _distinct(logs), _distinct(validate)
    fitted = [source for key, source in given.items() if key not in held_out]
    if given and not fitted:
        raise InputError("Every log is also a validation log, which is never fitted. Add others.")
    return fitted, list(held_out.values())


def sources_of(given: Iterable[Any], use: str = "fit") -> tuple[Source, ...]:
    """Files by name and hash, as they are now. Data in memory have no hash."""
    return tuple(
        Source(os.fspath(one), _sha256(one), use)
        if isinstance(one, str | os.PathLike)
        else Source(one.name if isinstance(one, _RECORDS) else "table", None, use)
        for one in given
    )


def model_sources(model: str | os.PathLike[str]) -> tuple[Source, ...]:
    """A robot's model file, and each file that it includes."""
    from jointlab.models.description.files import ModelFiles

    with naming(model):
        included = [document.path for document in ModelFiles(Path(model)).documents[1:]]
    return sources_of([model, *included], "model")


def options_given(options: Mapping[str, Any]) -> dict[str, Any]:
    """Without those that were left out, and without arrays of samples."""
    return {
        name: value
        for name, value in options.items()
        if value is not None and (np.isscalar(value) or _are_columns(value))
    }


def as_settings(value: Any) -> Any:
    """Options as values that JSON holds, without those that were left out."""
    if isinstance(value, Mapping):
        plain = {str(name): as_settings(one) for name, one in value.items()}
        return {name: one for name, one in plain.items() if one is not None} or None
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return [as_settings(one) for one in value] if isinstance(value, list | tuple | range) else value


def _distinct(sources: Any) -> dict[str | int, Any]:
    return {
        os.path.realpath(one) if isinstance(one, str | os.PathLike) else id(one): one
        for one in ([] if sources is None else listed(sources))
    }


def _are_columns(value: Any) -> bool:
    is_pair = isinstance(value, list | tuple) and len(value) == 2
    return is_pair and all(isinstance(one, str | int) for one in value)


def _sha256(path: str | os.PathLike[str]) -> str | None:
    """A folder, such as a ROS 2 bag, has the hash of its files' hashes, in the order of names."""
    try:
        if os.path.isdir(path):
            parts = [_sha256(one) or "" for one in sorted(Path(path).iterdir()) if one.is_file()]
            return hashlib.sha256("".join(parts).encode()).hexdigest()
        if not os.path.isfile(path):  # a pipe cannot be read twice
            return None
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
