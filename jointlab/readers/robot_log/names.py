"""A model's joints as a log may spell them, and which of them a list of some length is for."""

import re
from collections.abc import Mapping, Sequence
from os.path import commonprefix
from typing import Any, TypeAlias

import numpy as np

from jointlab.data import Array, InputError, require
from jointlab.data.errors import Bound

JointNumbers: TypeAlias = "float | str | Sequence[float] | Array | Mapping[str, float]"
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\d_A-Za-z]+")
_GRIPPER = re.compile(r"finger|gripper|jaw|knuckle|claw", re.I)
_MOST_WORDS = 40  # of a heading that are searched, from its end
_LISTED = 12


def names_in(given: str | Sequence[str] | None) -> list[str] | None:
    """A text holds them with commas between."""
    if isinstance(given, str):
        given = given.split(",")
    return None if given is None else [name.strip() for name in given if name.strip()]


class JointNames:
    """The joints of a model, in its order. `chosen` are those that the user's lists may follow."""

    def __init__(self, joints: Sequence[str], chosen: str | Sequence[str] | None = None) -> None:
        self.all = tuple(joints)
        self.chosen = [self.index(name, "joints") for name in names_in(chosen) or ()]
        if len(set(self.chosen)) < len(self.chosen):
            raise InputError("A joint is named twice in `joints`. Name each once.")
        self._spellings = _spellings(self.all)

    def index(self, name: str, option: str) -> int:
        if name not in self.all:
            raise InputError(
                f"The model has no joint {name!r}. In `{option}`, choose from: {some(self.all)}."
            )
        return self.all.index(name)

    def find(self, text: str) -> tuple[int, slice] | None:
        """The joint that `text` names, and where. The longest name wins, and then the last."""
        found = list(_WORD.finditer(text))[-_MOST_WORDS:]
        keys = [_key(word[0]) for word in found]
        for length in range(len(keys), 0, -1):
            for end in range(len(keys), length - 1, -1):
                joint = self._spellings.get("".join(keys[end - length : end]))
                # "wrist_2" is another joint than "wrist".
                if joint is not None and not (end < len(keys) and found[end][0].isdigit()):
                    return joint, slice(found[end - length].start(), found[end - 1].end())
        return None

    def order(self, count: int) -> list[int] | None:
        """The joints that `count` things in a row stand for: the chosen, all, or all but a hand."""
        every = list(range(len(self.all)))
        arm = [joint for joint in every if not is_gripper(self.all[joint])]
        return next((one for one in (self.chosen, every, arm) if 0 < count == len(one)), None)

    def misfit(self, count: int) -> str:
        """The second half of the refusal of `count` things in a row."""
        remedy = "Give one for each, in that order"
        if count < len(self.all):
            remedy += ", or name the joints that they are for with `joints`"
        return f"the model has {len(self.all)} joints: {some(self.all)}. {remedy}."

    def numbers(
        self, option: str, given: "JointNumbers | None", bound: Bound, logged: Sequence[int] = ()
    ) -> Array:
        """A number for each joint, NaN where none is `given`. A list may be for those `logged`."""
        numbers = np.full(len(self.all), np.nan)
        if given is None:
            return numbers
        if isinstance(given, Mapping):
            joints, items = [self.index(name, option) for name in given], list(given.values())
        else:
            listed = given.split(",") if isinstance(given, str) else given
            items = list(np.ravel(np.asarray(listed, dtype=object)))
            joints = self.order(len(items)) or sorted(logged)
            if len(items) == 1:
                joints, items = list(range(len(numbers))), items * len(numbers)
            if len(items) != len(joints) or not items:
                count = len(items)
                raise InputError(f"`{option}` has {count} numbers, and {self.misfit(count)}")
        for joint, item in zip(joints, items, strict=True):
            numbers[joint] = _number(option, item, bound)
        return numbers

    def of(self, joints: Any) -> str:
        """The names of these joints, for a message."""
        return some([self.all[joint] for joint in joints])


def is_gripper(name: str) -> bool:
    return _GRIPPER.search(name) is not None


def some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _LISTED} more" if len(names) > _LISTED else ""
    return ", ".join(names[:_LISTED]) + rest


def _number(option: str, item: Any, bound: Bound) -> float:
    try:
        number = float(item)
    except (TypeError, ValueError):
        raise InputError(
            f"`{option}` holds {item!r}, which is no number. Give one, or a list with commas."
        ) from None
    require(bound, **{option: number})
    return number


def _key(word: str) -> str:
    """Numbers are marked off, so that joint 1 is no part of joint 10 and is the same as 01."""
    return f"#{word.lstrip('0')}#" if word.isdigit() else word.casefold()


def _spellings(joints: Sequence[str]) -> dict[str, int | None]:
    """Each name in full, without the word "joint", and without the prefix that all share."""
    spelt = [[_key(word) for word in _WORD.findall(name)] for name in joints]
    shared = list(commonprefix(spelt)) if len(spelt) > 1 else []
    # A log of the right arm is not one of the left.
    starts = [n for n in range(len(shared) + 1) if not {"left", "right"} & set(shared[:n])]
    short: dict[str, int | None] = {}
    full: dict[str, int | None] = {}
    for joint, name in enumerate(spelt):
        tails = [name[start:] for start in starts]
        for words in (*tails, *([w for w in tail if w != "joint"] for tail in tails)):
            key, table = "".join(words), full if words == name else short
            # A bare number counts from 0 in one log and from 1 in the next.
            if any(map(str.isalpha, key)) and (table is full or len(key) > 1):
                table[key] = joint if table.get(key, joint) == joint else None
    return short | full
