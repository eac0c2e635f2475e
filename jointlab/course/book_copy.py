"""An editable copy of the whole project, from a checkout or from an installed wheel."""

import importlib.util
import shutil
from pathlib import Path

from jointlab.data import InputError, writing

_PACKAGES = ("jointlab", "verify")
# A wheel carries these in jointlab_book/: see force-include in pyproject.toml.
_SOURCES = (
    *("book", "docs", "tests", "benchmarks", "_config.yml", "_toc.yml"),
    *("Makefile", "README.md", "LICENSE", "pyproject.toml", "requirements.txt"),
)
_MARKER = ".jointlab-book"
_BOOK_EXTRA = ("jupyter_book", "nbval", "xdist", "casadi")


def write_copy(folder: Path) -> bool:
    """Copy the project into a new or empty `folder`. False if it is such a copy already."""
    if not all(importlib.util.find_spec(module) for module in _BOOK_EXTRA):
        raise InputError(
            "Building the book needs the `book` extra. Install jointlab again with [book] after "
            'its name, as in: pip install ".[book]"'
        )
    if (folder / _MARKER).exists():
        return False
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} already holds other work. Name a new or empty folder.")
    home = Path(__file__).resolve().parents[2]
    data = home if (home / "_toc.yml").exists() else home / "jointlab_book"
    originals = [home / name for name in _PACKAGES] + [data / name for name in _SOURCES]
    if any(folder.resolve().is_relative_to(original) for original in originals):
        raise InputError(f"{folder} is inside the sources to be copied. Name a folder elsewhere.")
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for original in originals:
            if original.is_dir():
                skip = shutil.ignore_patterns("__pycache__")
                shutil.copytree(original, folder / original.name, ignore=skip)
            else:
                shutil.copyfile(original, folder / original.name)
        (folder / _MARKER).touch()
    return True
