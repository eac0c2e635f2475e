"""The library's sentences, with its options turned into flags."""

import argparse
import re
import sys

from jointlab.data import InputError

BAD_INPUT = 2
# `angle_unit`, `angle_unit='deg'` or `columns['kp']`
_OPTION = re.compile(r"`(?:columns\['(?P<column>\w+)'\]|(?P<name>\w+)(?:='(?P<value>[\w,]+)')?)`")


def with_flags(args: argparse.Namespace, sentence: str) -> str:
    """An option that this command has no flag for stays as it is."""

    def flag(option: re.Match[str]) -> str:
        names = [f"{option['column']}_column", option["column"] or option["name"]]
        flags = [one for name in names if (one := f"--{name.replace('_', '-')}") in args.flags]
        return f"{flags[0]} {option['value'] or ''}".strip() if flags else option[0]

    return _OPTION.sub(flag, sentence)


def complain(args: argparse.Namespace, error: InputError) -> None:
    print(f"jointlab: {with_flags(args, str(error))}", file=sys.stderr)
