"""Write the 13 excitation trajectories as CSV.

Send each row's command to the joint at 50 Hz, log the position, and give the logs to
`jointlab identify`. Keep R13 for --validate. No existing file is ever overwritten.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="made if it is missing")
    add(
        "--travel",
        type=float,
        default=1.0,
        metavar="RAD",
        help="how far the target may go to either side of the centre (default 1)",
    )
    add("--max-speed", type=float, metavar="RAD/S", help="how fast the target may move")
    add("--centre", type=float, default=0.0, metavar="RAD", help="the angle to move about")


def run(args: argparse.Namespace) -> int:
    from jointlab.control.excitation import excitation_trajectories
    from jointlab.export.trajectories import write_trajectories

    trajectories = excitation_trajectories(
        travel=args.travel, max_speed=args.max_speed, centre=args.centre
    )
    paths = write_trajectories(trajectories, args.folder)
    width = max(len(path.name) for path in paths)
    print(f"{'file':{width}}  seconds    ±rad   rad/s  reveals")
    for path, one in zip(paths, trajectories, strict=True):
        seconds = len(one.time) * one.time[1]
        reach, speed = abs(one.command - args.centre).max(), abs(one.command_velocity).max()
        purpose = f"{one.reveals} (keep for --validate)" if one.held_out else one.reveals
        print(f"{path.name:{width}}  {seconds:7.2f} {reach:7.3g} {speed:7.3g}  {purpose}")
    print(f"Folder: {args.folder}")
    return 0
