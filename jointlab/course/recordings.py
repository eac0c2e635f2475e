"""The real recordings that the case studies use: where they come from, and where they are kept."""

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from jointlab.data import InputError

_RAW_FILES = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Source:
    """One file of someone else's, as `path` at `commit` of their GitHub `repository`."""

    name: str
    repository: str
    commit: str
    path: str
    sha256: str
    licence: str
    credit: str


def sources() -> list[Source]:
    """Every recording that the book uses."""
    registry = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [
        Source(name=f"{folder}/{PurePosixPath(path).name}", path=path, **entry | {"sha256": sha256})
        for folder, entry in registry.items()
        for path, sha256 in entry["sha256"].items()
    ]


def recordings_folder() -> Path:
    """The folder that JOINTLAB_DATA names, else the download cache."""
    if named := os.environ.get("JOINTLAB_DATA"):
        return Path(named).expanduser()
    import pooch

    return Path(pooch.os_cache("jointlab"))


def find_recording(name: str) -> Path | None:
    """The path of a recording, or of a folder of them such as "xl330"; None if any is missing."""
    known = [source.name for source in sources()]
    wanted = [file for file in known if name in (file, file.partition("/")[0])]
    if not wanted:
        raise InputError(f"No recording is called {name!r}. Choose from: {', '.join(known)}.")
    folder = recordings_folder()
    return folder / name if all((folder / file).is_file() for file in wanted) else None


def recording_path(name: str) -> Path:
    """Like `find_recording`, but a missing recording is an error that says how to get it."""
    path = find_recording(name)
    if path is None:
        raise InputError(
            f"The recording {name} is not in {recordings_folder()}. Download it with "
            "`make data` or `jointlab data`, or set JOINTLAB_DATA to a folder that holds it."
        )
    return path


def download(source: Source, server: str = _RAW_FILES) -> Path:
    """Fetch one recording into the recordings folder, unless it is there already."""
    import pooch

    target = recordings_folder() / source.name
    if target.exists():
        if pooch.file_hash(str(target)) != source.sha256:
            raise InputError(
                f"{target} differs from its author's file. Move it away, then download again."
            )
        return target
    url = f"{server}/{source.repository}/{source.commit}/{source.path}"
    try:
        pooch.retrieve(url, f"sha256:{source.sha256}", fname=target.name, path=target.parent)
    except OSError as error:
        raise InputError(
            f"{source.name} could not be downloaded ({type(error).__name__}). Check the "
            f"connection and try again, or save {url} as {target}."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{source.name} arrived with the wrong SHA-256 and was discarded. "
            "A proxy or a login page may be in the way: try from another network."
        ) from error
    return target
