"""Saved runs of pages. A run counts only while everything that went into it is unchanged."""

import hashlib
import importlib.metadata
import importlib.util
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from verify.book import Book
from verify.pages import Page
from verify.records import ANY_FILE, attached


@dataclass(frozen=True)
class Run:
    """A page with its outputs and its values filled in. It passed if it has no `failures`."""

    notebook: nbformat.NotebookNode
    failures: list[str]
    seconds: float

    def records(self, kind: str) -> Iterator[Any]:
        outputs = (output for cell in self.notebook.cells for output in cell.get("outputs", []))
        return (record for output in outputs if (record := attached(output, kind)) is not None)


def _digest(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _content(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "absent"


def _files(path: Path) -> list[Path]:
    found = (one for one in (path, *path.rglob("*")) if "__pycache__" not in one.parts)
    return sorted(one for one in found if one.is_file())


@cache
def _installed() -> str:
    headers = (one.metadata for one in importlib.metadata.distributions())  # parsed at each use
    versions = {f"{one['Name']}=={one['Version']}" for one in headers}
    return _digest(sys.version, *sorted(versions))


def _package_folder(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"The package {name} is not installed.")
    return Path(spec.origin).resolve().parent


class Runs:
    """Each file is read once, so an edit that comes later outdates the runs that are saved here."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self._packages = [_package_folder(name) for name in ("verify", book.settings["library"])]
        self._content = cache(_content)
        self._resolved = cache(Path.resolve)
        self._key = cache(self._key_of)
        self._sources = [file for folder in self._packages for file in _files(folder)]
        self._machine = _digest(_installed(), *map(self._name, self._packages))

    def _name(self, path: Path) -> str:
        """Relative where it can be, so that the book's folder may move."""
        root = self.book.root.resolve()
        return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()

    def _key_of(self, page: Page) -> str:
        """What a page depends on whatever it does. Compiled code may open files unseen."""
        recordings = filter(None, map(self.book.inputs.find_recording, page.recordings))
        beside = sorted(set(page.path.parent.glob("*")) - {page.path.with_name("sources.toml")})
        inputs = [file for path in recordings for file in _files(path)]
        inputs += [one for one in beside if one.is_file() and one.suffix != ".md"]
        inputs += [self.book.rig] if self.book.rig else []
        return _digest(self._machine, page.text, *(one.name + self._content(one) for one in inputs))

    def remember(self, page: Page) -> None:
        """Read the inputs before the page runs, so that an edit meanwhile outdates its run."""
        self._key(page)
        for file in self._sources:
            self._content(file)

    def _dependencies(self, used: set[str]) -> set[Path]:
        """Of the files that a kernel used, those that an author can change; and the checker's."""
        files = {self._resolved(Path(name)) for name in used - {ANY_FILE}}
        files |= set(self._sources) if ANY_FILE in used else set()
        files |= set(self._packages[0].glob("*.py"))
        # A new package would be imported in place of the module of that name.
        files |= {file.with_suffix("") / "__init__.py" for file in files if file.suffix == ".py"}
        installed, build = Path(sys.prefix).resolve(), self.book.build.resolve()
        inputs = [self.book.root.resolve(), self.book.inputs.recordings_folder().resolve()]

        def is_ours(file: Path) -> bool:
            is_input = any(map(file.is_relative_to, inputs)) and not file.is_relative_to(installed)
            is_product = "__pycache__" in file.parts or file.is_relative_to(build)
            return not is_product and (is_input or any(map(file.is_relative_to, self._packages)))

        return set(filter(is_ours, files))

    def _path(self, page: Page) -> Path:
        # Apart, so that an instructor's rig does not cost the author's runs.
        return self.book.build / "runs" / ("rig" if self.book.rig else "") / f"{page.name}.json"

    def save(self, page: Page, run: Run, used: set[str]) -> None:
        """`used` names every file that the page's kernel imported or opened."""
        files = {self._name(file): self._content(file) for file in self._dependencies(used)}
        path = self._path(page)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".part")
        saved = {"key": self._key(page), "files": files, **vars(run)}
        draft.write_text(json.dumps(saved), encoding="utf-8")
        draft.replace(path)

    def forget(self, page: Page) -> None:
        self._path(page).unlink(missing_ok=True)

    def current(self, page: Page) -> Run | None:
        """The page's run, passed or failed, unless there is none or it is out of date."""
        try:
            saved = json.loads(self._path(page).read_text(encoding="utf-8"))
        except (FileNotFoundError, json.JSONDecodeError):
            return None
        if saved.get("key") != self._key(page):
            return None
        if any(self._content(self.book.root / name) != was for name, was in saved["files"].items()):
            return None
        return Run(nbformat.from_dict(saved["notebook"]), saved["failures"], saved["seconds"])
