"""The book on disk: its pages in reading order, and what one build covers."""

import importlib
import os
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from verify.pages import Page

# A one-chapter site keeps these, since they list whatever was run, or say how to run it.
_LISTS = ("{formula-sheet}", "{notation}", "{all-checks}", "{tick-counts}", "{install}")
FEW_PAGES = 3  # no more than this run sooner one by one than by starting workers and preloading


class BuildError(Exception):
    """Why the book cannot be published, one reason a line."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("\n".join(reasons))


def _files(entry: dict[str, Any]) -> list[str]:
    own = entry.get("root") or entry.get("file")
    children = [child for key in ("parts", "chapters", "sections") for child in entry.get(key, [])]
    names = [own.removesuffix(".md")] if own else []
    return names + [name for child in children for name in _files(child)]


@dataclass(frozen=True)
class Book:
    """With `chapter`, a build covers that chapter alone; with `rig`, on other inputs."""

    root: Path
    build: Path
    chapter: str = ""
    rig: Path | None = None

    @classmethod
    def from_environment(cls, root: Path) -> "Book":
        """The book that `environment` describes: how pytest's workers and Sphinx learn of it."""
        rig = os.environ.get("JOINTLAB_RIG")
        build = Path(os.environ.get("VERIFY_BUILD") or root / "_build")
        return cls(root, build, os.environ.get("VERIFY_CHAPTER", ""), Path(rig) if rig else None)

    @property
    def environment(self) -> dict[str, str]:
        return {
            "VERIFY_BUILD": str(self.build),
            "VERIFY_CHAPTER": self.chapter,
            "JOINTLAB_RIG": str(self.rig or ""),
        }

    @cached_property
    def settings(self) -> dict[str, Any]:
        """`[tool.verify]` of pyproject.toml: `library`, `inputs`, `precompile` and `preload`."""
        project = tomllib.loads((self.root / "pyproject.toml").read_text(encoding="utf-8"))
        return dict(project["tool"]["verify"])

    @property
    def inputs(self) -> ModuleType:
        """The library's side of the build: its recordings, rigs, formulas and units."""
        return importlib.import_module(self.settings["inputs"])

    @cached_property
    def toc(self) -> dict[str, Any]:
        return dict(yaml.safe_load((self.root / "_toc.yml").read_text(encoding="utf-8")))

    @cached_property
    def all_pages(self) -> dict[str, Page]:
        pages = {name: Page(self.root, name) for name in _files(self.toc)}
        if absent := [name for name, page in pages.items() if not page.path.is_file()]:
            raise BuildError(*(f"{name}: _toc.yml lists it, but it is missing." for name in absent))
        return pages

    @property
    def home(self) -> str:
        return next(iter(self.all_pages))

    @cached_property
    def chapters(self) -> list[str]:
        """The folders of the numbered chapters, in order."""
        parts = [part for part in self.toc.get("parts", []) if part.get("numbered")]
        return [Page(self.root, one["file"]).chapter for part in parts for one in part["chapters"]]

    def pages_of(self, chapter: str) -> list[Page]:
        return [page for page in self.all_pages.values() if page.chapter == chapter]

    @cached_property
    def pages(self) -> list[Page]:
        """The pages of this build."""
        if not self.chapter:
            return list(self.all_pages.values())
        if not self.pages_of(self.chapter):
            choices = ", ".join(self.chapters)
            raise BuildError(f"There is no chapter {self.chapter!r}. Choose from: {choices}.")
        lists = [
            page
            for page in self.all_pages.values()
            if page.chapter != self.chapter and any(name in page.text for name in _LISTS)
        ]
        return self.pages_of(self.chapter) + lists

    @cached_property
    def card_pages(self) -> dict[str, Page]:
        return {page.path.stem: page for page in self.all_pages.values() if page.is_card}

    def card_number(self, id: str) -> str:
        """Such as F3.02: its chapter and its place there."""
        page = self.card_pages[id]
        siblings = [other for other in self.pages_of(page.chapter) if other.is_card]
        return f"F{self.chapters.index(page.chapter) + 1}.{siblings.index(page) + 1:02}"

    def missing_recordings(self, page: Page) -> list[str]:
        return [name for name in page.recordings if self.inputs.find_recording(name) is None]

    @cached_property
    def runnable(self) -> list[Page]:
        return [page for page in self.pages if page.code and not self.missing_recordings(page)]

    def faults(self) -> list[str]:
        """What is wrong with the pages, before any runs."""
        faults = [fault for page in self.pages for fault in page.faults()]
        for path in sorted((self.root / "book" / self.chapter).rglob("*.md")):
            name = path.relative_to(self.root).with_suffix("").as_posix()
            if name not in self.all_pages and "/." not in name:
                faults.append(f"{name}: _toc.yml does not list it, so nbval would not collect it.")
        return faults
