"""One page of the book, read as a notebook."""

import ast
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from myst_nb.core.read import is_myst_markdown_notebook, read_myst_markdown_notebook
from nbformat import NotebookNode, validate
from nbformat.v4 import nbbase

from verify.records import NOT_RUN, Check

# Any other tag might tell nbval to skip a cell or to forgive its exception.
_TAGS = ("hide-input", "hide-cell", "remove-input", "remove-cell")
_parsed = cache(read_myst_markdown_notebook)  # the build and Sphinx each read every page
# Each new cell would be validated alone, and slowly. The notebook that holds them still is.
nbbase.validate = lambda node, ref=None: None if ref else validate(node)


@dataclass(frozen=True)
class Page:
    """`name` is its path in the book's folder, less `.md`: "book/free-decay/example"."""

    root: Path
    name: str

    @property
    def path(self) -> Path:
        return self.root / f"{self.name}.md"

    @property
    def chapter(self) -> str:
        """Its folder under `book/`; empty for the home page."""
        folders = self.name.split("/")[1:-1]
        return folders[0] if folders else ""

    @property
    def is_card(self) -> bool:
        return self.path.parent.name == "cards"

    @cached_property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @cached_property
    def notebook(self) -> NotebookNode:
        return _parsed(self.text, add_source_map=True)

    @cached_property
    def cell_lines(self) -> list[tuple[NotebookNode, int]]:
        """Each cell, with the line of the file on which its source begins."""
        located, position = [], 0
        for cell in self.notebook.cells:
            position = max(self.text.find(cell.source, position), position)
            located.append((cell, self.text.count("\n", 0, position) + 1))
            position += len(cell.source)
        return located

    @cached_property
    def trees(self) -> list[ast.Module]:
        """The code of each cell, with the file's own line numbers."""
        return [
            ast.parse("\n" * (line - 1) + re.sub(r"(?m)^[!%]", "#", cell.source), f"{self.name}.md")
            for cell, line in self.cell_lines
            if cell.cell_type == "code"
        ]

    def at(self, text: str) -> str:
        """The file, and the first line that holds `text`, as an editor takes them."""
        line = self.text.count("\n", 0, max(self.text.find(text), 0)) + 1
        return f"{self.name}.md:{line}"

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)$", self.text, re.MULTILINE)
        return heading[1] if heading else self.name

    @property
    def code(self) -> list[NotebookNode]:
        return [cell for cell in self.notebook.cells if cell.cell_type == "code"]

    @property
    def recordings(self) -> list[str]:
        """The real data that it needs, from its front matter."""
        return list(self.notebook.metadata.get("recordings", []))

    def faults(self) -> list[str]:
        """Whatever would let a cell or a value on this page go unrun."""
        faults = []
        prose = [cell.source for cell in self.notebook.cells if cell.cell_type != "code"]
        if any("{code-cell}" in source for source in prose):
            faults.append("a {code-cell} is nested in another block, where it would never run")
        if self.code and not is_myst_markdown_notebook(self.text):
            faults.append("it has cells, but no `file_format: mystnb` in its front matter")
        if not self.code and any("{{ " in source for source in prose):
            faults.append("it has a {{ value }}, but no cell to compute it")
        for tag in {tag for cell in self.code for tag in cell.metadata.get("tags", [])}:
            if tag not in _TAGS:
                faults.append(f"a cell has the tag {tag!r}; the tags are {', '.join(_TAGS)}")
        try:
            _ = self.trees
        except SyntaxError as error:
            faults.append(f"line {error.lineno} is not Python ({error.msg})")
        return [f"{self.name}: {fault}." for fault in faults]

    def declared_checks(self) -> list[Check]:
        """Its checks as the source spells them, to list them when the page cannot run."""
        calls = (
            node
            for tree in self.trees
            for node in ast.walk(tree)
            if isinstance(node, ast.Call) and ast.unparse(node.func) in ("check", "derived")
        )
        checks = []
        for call in calls:
            id, claim = ([getattr(node, "value", None) for node in call.args] + [None, None])[:2]
            kinds = [
                getattr(word.value, "value", "") for word in call.keywords if word.arg == "kind"
            ]
            default = "symbolic" if ast.unparse(call.func) == "derived" else "simulation"
            if isinstance(id, str):
                claim = claim if isinstance(claim, str) else id
                kind, because = (kinds or [default])[0], "The recording is missing."
                checks.append(Check(id, claim, kind, NOT_RUN, because=because, page=self.name))
        return checks
