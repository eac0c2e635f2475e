"""The flags and the output that `decay` and `identify` share."""

import argparse
import sys
from functools import partial
from pathlib import Path
from typing import Any

from jointlab.cli.messages import with_flags
from jointlab.data import Result
from jointlab.data.constants import ANGLE_UNITS, TIME_UNITS
from jointlab.report.summary import Report


def add_unit_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("units", "needed where the headings do not say")
    group.add_argument("--time-unit", choices=TIME_UNITS)
    group.add_argument("--angle-unit", choices=ANGLE_UNITS, help="a rate is this a second")
    group.add_argument("--counts-per-turn", type=float, metavar="N", help="for encoder counts")
    group.add_argument("--sample-rate", type=float, metavar="HZ", help="in place of a time column")


def unit_options(args: argparse.Namespace) -> dict[str, Any]:
    return options(args, "time_unit", "angle_unit", "counts_per_turn", "sample_rate")


def options(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Flags as the keyword arguments of the same names."""
    return {name: getattr(args, name) for name in names}


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("output", "by default a table")
    group.add_argument("--json", action="store_true", help="print one JSON object a line")
    group.add_argument("--report", type=Path, metavar="FILE.html", help="write a page with plots")
    group.add_argument(
        "--export", choices=["mjcf", "urdf", "isaaclab"], help="print a snippet for a simulator"
    )


def show(args: argparse.Namespace, result: Result, snippet: str | None) -> Report:
    """Standard output gets one thing only, so that it can be piped: JSON, a snippet or a table."""
    report = Report(result, partial(with_flags, args))
    if args.json:
        print(report.as_json(export=snippet) if snippet else report.as_json(), flush=True)
    elif snippet is None:
        print(report.as_text(), end="\n\n", flush=True)
    else:
        print(report.as_text(), end="\n\n", file=sys.stderr)
        print(snippet, end="", flush=True)
    return report
