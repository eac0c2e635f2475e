"""Tables in MATLAB, NumPy and JSON files, whose columns are found by their dotted paths."""

import json
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from jointlab.data import InputError
from jointlab.readers.cells import Cells
from jointlab.readers.table import Column, Table
from jointlab.readers.units import words

# More channels than this is an image or a map, not a recording.
_MOST_CHANNELS = 200


def read_matlab(path: Path) -> Table:
    """A matrix gives `name.1`, `name.2`, ...; a cell array `name{1}`, ..., and all end to end."""
    from scipy.io import loadmat

    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            variables = loadmat(file, simplify_cells=True)
    except NotImplementedError:
        raise InputError("It is a version 7.3 file. In MATLAB, save it with '-v7'.") from None
    except Exception as error:  # SciPy raises many kinds on a damaged file
        raise InputError("It is not a readable MATLAB file. Save it with '-v7'.") from error
    return _table({name: value for name, value in variables.items() if not name.startswith("__")})


def read_numpy(path: Path) -> Table:
    """An `.npy` matrix, or the named arrays of an `.npz` file. Pickled objects are not loaded."""
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=False)
            if not isinstance(content, np.ndarray):
                content = dict(content)
            elif content.dtype.names:
                content = {name: content[name] for name in content.dtype.names}
    except Exception as error:  # NumPy passes on whatever its zip and header parsers raise
        raise InputError("It is not a file of plain NumPy arrays. Save it as CSV.") from error
    return _table(content)


def read_json(text: str) -> Table:
    """Lists of numbers, or a list of samples as in a BAM log, or one sample a line."""
    try:
        try:
            return _table(json.loads(text))
        except json.JSONDecodeError as error:
            if error.msg != "Extra data":
                raise
            return _table([json.loads(line) for line in text.splitlines() if line.strip()])
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"Its JSON is damaged ({error}). Mend it or record it again.") from None


def _table(content: Any) -> Table:
    columns: list[Column] = []
    settings = {}
    for path, cells in _leaves(content, ""):
        if cells.ndim == 1:
            columns.append(Column(len(columns) + 1, path, cells))
        else:
            with suppress(TypeError, ValueError):
                settings[" ".join(words(path))] = float(cells.item())
    if not columns:
        raise InputError("It holds no list of numbers. Save the samples as plain numeric arrays.")
    return Table(columns, settings)


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Cells]]:
    """Every single value and every vector below `value`, with its path."""
    if isinstance(value, Mapping):
        for key, inner in value.items():
            # A BAM log keeps its samples under "entries", which adds nothing to their names.
            yield from _leaves(inner, path if key == "entries" else _join(path, key))
    elif isinstance(value, list) and value and all(isinstance(row, Mapping) for row in value):
        keys = dict.fromkeys(key for row in value for key in row)
        yield from _leaves({key: [row.get(key) for row in value] for key in keys}, path)
    elif _is_cell_array(value):
        pieces = [_samples_down(piece) for piece in value]
        if len({piece.shape[1:] for piece in pieces}) == 1:
            yield from _leaves(np.concatenate(pieces), path)
        for number, piece in enumerate(value, 1):
            yield from _leaves(piece, f"{path}{{{number}}}")
    elif (array := _array(value)) is not None:
        if array.ndim < 2:
            yield path, array
        elif array.ndim == 2 and min(array.shape) <= _MOST_CHANNELS:
            for number, channel in enumerate(_samples_down(array).T, 1):
                yield _join(path, number), channel


def _join(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _is_cell_array(value: Any) -> bool:
    return (
        isinstance(value, list | np.ndarray)
        and (isinstance(value, list) or (value.dtype == object and value.ndim == 1))
        and len(value) > 0
        and all(isinstance(piece, np.ndarray) and piece.ndim in (1, 2) for piece in value)
    )


def _samples_down(array: Cells) -> Cells:
    return array.T if array.ndim == 2 and array.shape[0] < array.shape[1] else array


def _array(value: Any) -> Cells | None:
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array if array.size and array.dtype.kind in "biufOU" else None
