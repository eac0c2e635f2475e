"""Download the real recordings that the case studies use.

Each comes from its author's repository and is checked against its SHA-256. They go into the
folder that JOINTLAB_DATA names, else into the download cache.
"""

import argparse
from itertools import groupby

from jointlab.course import recordings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--list", action="store_true", help="show what is there and what is missing; fetch nothing"
    )


def run(args: argparse.Namespace) -> int:
    if not args.list:
        import pooch

        pooch.get_logger().setLevel("WARNING")
    by_author = groupby(recordings.sources(), lambda source: (source.credit, source.licence))
    for (credit, licence), sources in by_author:
        print(f"{credit} ({licence})")
        for source in sources:
            if not args.list:
                recordings.download(source)
            state = "present" if recordings.find_recording(source.name) else "missing"
            print(f"  {state}  {source.name}", flush=True)
    print(f"Folder: {recordings.recordings_folder()}")
    return 0
