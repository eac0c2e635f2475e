"""The error that bad input raises, and the checks of a single argument.

A message names an option in backticks, as Python spells it. The command turns that into its flag.
"""

import math
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from jointlab.data.arrays import Array

Bound = Literal["positive", "not negative", "finite"]
_LEAST = {"positive": math.ulp(0.0), "not negative": 0.0, "finite": -math.inf}


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


def require(bound: Bound, **numbers: Any) -> None:
    """Refuse any of `numbers` that is given and is not one finite number within `bound`."""
    for name, value in numbers.items():
        if value is None:
            continue
        number = value.item() if getattr(value, "size", 0) == 1 else value
        if not (
            isinstance(number, Real) and math.isfinite(number) and float(number) >= _LEAST[bound]
        ):
            words, above = name.replace("_", " "), " above zero" * (bound == "positive")
            raise InputError(
                f"The {words} is {number!r}, and must be {bound}: give one finite number{above}."
            )


def require_choice(choices: Collection[str], **given: str | None) -> None:
    """Refuse any of `given` that is neither None nor among `choices`."""
    for name, value in given.items():
        if value is not None and value not in choices:
            raise InputError(f"`{name}` cannot be {value!r}. Choose from {', '.join(choices)}.")


def finite_samples(name: str, values: ArrayLike) -> Array:
    """`values` as an array of floats, refused if any is missing or is no number."""
    try:
        samples = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"The {name} is not an array of numbers: give one a sample.") from None
    if not np.isfinite(samples).all():
        row = np.argwhere(~np.isfinite(np.atleast_1d(samples)))[0, 0] + 1
        raise InputError(f"The {name} is missing or infinite in row {row}: remove that row.")
    return samples


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the file's name, once, before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        if not isinstance(source, str | os.PathLike) or str(error).startswith(f"{source}: "):
            raise
        raise InputError(f"{source}: {error}") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write at or below `path` into an InputError."""
    try:
        yield
    except OSError as error:
        where, cause = error.filename or path, error.strerror or error
        raise InputError(
            f"{where}: It cannot be written ({cause}). Choose another place."
        ) from None
