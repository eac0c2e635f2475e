"""From pages to site: run what is out of date, write the ledger, and build only if all is well."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from verify import gate
from verify.book import FEW_PAGES, Book, BuildError
from verify.ledger import Ledger
from verify.pages import Page
from verify.runs import Runs

_CELL_TIMEOUT = 900  # s
_WORTH_PRECOMPILING = 20  # pages
_CORES = min(os.cpu_count() or 1, 8)


def run_pages(book: Book, pages: list[Page], *, tracebacks: bool = False) -> None:
    """Run the pages under nbval, each whole in one worker. The outcome is in the saved runs."""
    runs = Runs(book)
    for page in pages:
        runs.forget(page)
    options = ["-p", "verify.collector", "-p", "nbval.plugin", "-q", "--nbval-lax"]
    options += ["--tb=short"] if tracebacks else ["--tb=no", "--no-summary"]
    options += [f"--nbval-cell-timeout={_CELL_TIMEOUT}", f"--rootdir={book.root}"]
    options += ["--disable-plugin-autoload", "--disable-warnings"]
    if len(pages) > FEW_PAGES:
        options += ["-p", "xdist.plugin", "-n", "logical", f"--maxprocesses={_CORES}"]
        options += ["--dist=loadscope", "--no-loadscope-reorder"]
    # The longest first, so that none runs alone at the end: case studies, then the later chapters.
    ordered = sorted(pages[::-1], key=lambda page: (page.is_card, not page.recordings))
    os.environ.update(book.environment)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the workers already fill the cores
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"  # as in any notebook
    # Kernels start in the page's folder, and must import the very sources that key their runs.
    os.environ["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    pytest.main([*options, *(str(page.path) for page in ordered)])


@contextmanager
def _precompiling(book: Book) -> Iterator[None]:
    """Fill the library's cache meanwhile. Nothing waits for it: a page compiles what it lacks."""
    module = book.settings.get("precompile")
    if not module or book.chapter or len(book.pages) < _WORTH_PRECOMPILING:
        yield
        return
    with subprocess.Popen([sys.executable, "-m", module], cwd=book.root) as compiler:
        try:
            yield
        finally:
            compiler.kill()


def build_site(book: Book, **overrides: object) -> None:
    """A strict build of every page from its saved run. A failed one leaves no site."""
    from jupyter_book.sphinx import build_sphinx  # slow to import, and a refused book needs none

    toc = book.root / "_toc.yml"
    if book.chapter:
        first, *rest = (page.name for page in book.pages)
        outline = {"format": "jb-book", "root": first, "chapters": [{"file": one} for one in rest]}
        toc = book.build / "chapter-toc.yml"
        toc.write_text(yaml.safe_dump(outline), encoding="utf-8")
    os.environ.update(book.environment)
    settings = {"external_toc_path": str(toc), "latex_individualpages": False, **overrides}
    failed = build_sphinx(
        book.root,
        book.build / "html",
        noconfig=True,
        path_config=book.root / "_config.yml",
        confoverrides=settings,
        freshenv=True,
        warningiserror=True,
        keep_going=True,
        quiet=True,
        jobs=_CORES,
    )
    if failed:
        _remove(book.build / "html")
        raise BuildError("Jupyter Book reported the problems above.")


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


_MARKER = ".verified-book"
_PUBLISHED = ("html", "checks.json")
_PRODUCTS = (*_PUBLISHED, "runs", "pdf", "cells", "jupyter_execute", ".doctrees", "chapter-toc.yml")


def claim(folder: Path) -> None:
    """Make `folder` a build folder, unless that would put someone's files at risk."""
    at_risk = [name for name in _PRODUCTS if (folder / name).exists()]
    if at_risk and not (folder / _MARKER).exists():
        raise BuildError(f"{folder} already holds `{at_risk[0]}`, not from this book. Move it.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()


def clean(folder: Path) -> None:
    """Remove what builds wrote, and nothing else."""
    claim(folder)
    for name in (*_PRODUCTS, _MARKER):
        _remove(folder / name)
    if not any(folder.iterdir()):
        folder.rmdir()


def make_book(book: Book, *, fresh: bool = False, complete: bool = False) -> Ledger:
    """`fresh` reruns every page; `complete` allows no check to be not run."""
    if book.rig:
        try:
            book.inputs.check_rig(book.rig, book.chapter)
        except ValueError as error:
            raise BuildError(str(error)) from None
    pages = book.pages
    claim(book.build)
    if book.chapter and (book.build / "html" / f"{book.home}.html").exists():
        print(
            f"This replaces the whole site in {book.build / 'html'} with chapter {book.chapter} "
            "alone. `make book` brings it back."
        )
    # First, so that whatever goes wrong from here, no earlier ✓ is left to publish.
    for name in _PUBLISHED:
        _remove(book.build / name)
    with _precompiling(book):
        if faults := gate.before_running(book):
            raise BuildError(*faults)
        runs = Runs(book)
        due = [
            page
            for page in book.runnable
            if fresh or not (run := runs.current(page)) or run.failures
        ]
        print(f"Running {len(due)} of {len(book.runnable)} notebooks under nbval.", flush=True)
        if due:
            run_pages(book, due)
    ledger = Ledger(book)
    ledger.write()
    faults = gate.after_running(ledger)
    if complete:
        faults += [
            f"{one.page}: check {one.id} was not run. {one.because}" for one in ledger.not_run()
        ]
    if faults:
        raise BuildError(*faults)
    print(f"Building {len(pages)} pages.", flush=True)
    build_site(book)
    return ledger
