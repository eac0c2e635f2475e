"""A pytest plugin: nbval runs MyST pages, and each run is saved for the site to be built from."""

import copy
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile, NbCellError

from verify.book import FEW_PAGES, Book
from verify.kernel import Kernel
from verify.pages import Page
from verify.records import attached
from verify.runs import Run, Runs

_RUNS = pytest.StashKey[Runs]()


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_RUNS] = Runs(Book.from_environment(config.rootpath))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return PageFile.from_parent(parent, path=file_path) if file_path.suffix == ".md" else None


class PageFile(IPyNbFile):
    def collect(self) -> Iterator[pytest.Item]:
        self.runs = self.config.stash[_RUNS]
        root = self.runs.book.root
        self.page = Page(root, self.path.relative_to(root).with_suffix("").as_posix())
        self.runs.remember(self.page)
        self.nb = copy.deepcopy(self.page.notebook)
        self.failures: list[str] = []
        self.broken, self.seconds, self.cells_to_run = False, 0.0, 0
        for cell, line in zip(self.nb.cells, self.nb.metadata.source_map, strict=True):
            if cell.cell_type == "code":
                code = new_code_cell(cell.source)
            elif "{{ " in cell.source:
                report = "__import__('verify.prose').prose.report"
                code = new_code_cell(f"{report}({cell.source!r}, globals())")
            else:
                continue
            # Fresh options: no comment in a cell can have nbval skip it or forgive an error.
            item = PageCell.from_parent(
                self, name=f"line {line}", cell_num=line, cell=code, options=defaultdict(bool)
            )
            item.original = cell
            self.cells_to_run += 1
            yield item

    def setup(self) -> None:
        preload = self.runs.book.settings.get("preload", [])
        self.kernel = Kernel(self.path.parent, preload if len(self.config.args) > FEW_PAGES else [])

    def teardown(self) -> None:
        super().teardown()
        if self.kernel and (self.failures or not self.cells_to_run):
            run = Run(self.nb, self.failures, self.seconds)
            self.runs.save(self.page, run, self.kernel.used_files())


class PageCell(IPyNbCell):
    original: NotebookNode

    def runtest(self) -> None:
        file = self.parent
        if file.broken:
            pytest.skip("an earlier cell of this page failed")
        self.output_timeout = 60  # nbval's five seconds are too few on a busy machine
        start = time.perf_counter()
        try:
            super().runtest()
            self._keep_prose_or_refuse_warnings()
        except Exception as error:
            reason = self._reason(error)
            file.failures.append(f"{self.name}: {reason}")
            # Go on after a failed check or value, so that the report names every check affected.
            file.broken = self.original.cell_type == "code" and not reason.startswith("CheckFailed")
            raise
        finally:
            file.seconds += time.perf_counter() - start
            if self.original.cell_type == "code":
                outputs = self.test_outputs or []
                shown = [from_dict(one) for one in outputs if one.get("name") != "stderr"]
                self.original.outputs = shown
        file.cells_to_run -= 1

    def _keep_prose_or_refuse_warnings(self) -> None:
        for output in self.test_outputs:
            if (prose := attached(output, "prose")) is not None:
                self.original.source = prose
            elif output.get("name") == "stderr" and re.search(r"\wWarning: ", output.text):
                raise NbCellError(self.cell_num, output.text.strip(), self.cell.source)
            elif "image/png" in output.get("data", {}) and not attached(output, "figure"):
                message = "Show an image with `figure`, which gives it a caption and alt text."
                raise NbCellError(self.cell_num, message, self.cell.source)

    def _reason(self, error: Exception) -> str:
        raised = [one for one in self.test_outputs or [] if one.output_type == "error"]
        return f"{raised[0].ename}: {raised[0].evalue}" if raised else str(error)
