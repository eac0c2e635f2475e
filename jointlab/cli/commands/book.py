"""Write an editable copy of the book's sources, and build the verified book there.

The folder must be new or empty. In a folder that this command wrote before, it writes nothing and
builds what is there, with your changes. Needs the `book` extra.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from jointlab.course.book_copy import write_copy


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the copy goes")
    parser.add_argument("--chapter", default="", metavar="NAME", help="build this chapter alone")
    parser.add_argument("--rig", type=Path, metavar="FILE", help="a TOML file with your pendulum")


def run(args: argparse.Namespace) -> int:
    written = write_copy(args.folder)
    print(f"{'Wrote the' if written else 'Kept your'} copy in {args.folder}.", flush=True)
    rig = ["--rig", str(args.rig.resolve())] if args.rig else []
    # Started in the copy, Python imports the copy's library, so edits to a formula count.
    command = [sys.executable, "-m", "verify", *rig, "book", "--chapter", args.chapter]
    return subprocess.run(command, cwd=args.folder).returncode
