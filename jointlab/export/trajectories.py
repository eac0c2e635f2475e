"""Trajectories as CSV files, for a robot to play."""

from collections.abc import Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path

import numpy as np

from jointlab.data import InputError, Trajectory, writing


def write_trajectories(
    trajectories: Sequence[Trajectory], folder: str | PathLike[str]
) -> list[Path]:
    """Write each of `trajectories` to `folder`, with columns `time` (s) and `command` (rad).

    If any of the files is already there with other contents, nothing at all is written.
    """
    folder = Path(folder)
    contents = {folder / f"{one.name}.csv": _csv(one) for one in trajectories}
    if len(contents) < len(trajectories):
        raise InputError("Two trajectories share a name, and so a file. Rename one.")
    with writing(folder), ExitStack() as undo:
        for path, content in contents.items():
            if path.exists() and not (path.is_file() and path.read_bytes() == content):
                raise InputError(
                    f"{path} is already there and differs, so nothing was written. "
                    "Choose another folder, or move it away."
                )
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in contents.items():
            if not path.exists():
                with path.open("xb") as file:
                    undo.callback(path.unlink)  # cut short, it would stop the joint in mid-move
                    file.write(content)
        undo.pop_all()
    return list(contents)


def _csv(trajectory: Trajectory) -> bytes:
    rows = np.column_stack([trajectory.time, trajectory.command]).round(9) + 0.0  # no "-0"
    lines = (f"{time:.12g},{command:.9f}\n" for time, command in rows.tolist())
    return ("time,command\n" + "".join(lines)).encode()
