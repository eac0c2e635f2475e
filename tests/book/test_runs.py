"""A saved run counts while all that its page used is unchanged, and depends on nothing else."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from verify.book import Book
from verify.runs import Runs

CELLS = {
    "imports": "from toy.used import VALUE",
    "imports-late": "import toy\ntoy.later()",
    "opens": "from pathlib import Path\nPath('../../table.txt').read_text()",
    "looks-for": "try:\n    open('../../maybe.txt')\nexcept OSError:\n    pass",
    "starts": "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'pass'])",
    "edits": "import toy.edited\nopen(toy.edited.__file__, 'a').write('# more')",
}
FILES = {
    "pyproject.toml": '[tool.verify]\nlibrary = "toy"\ninputs = "toy.inputs"\n',
    "table.txt": "1",
    "toy/__init__.py": "def later():\n    import toy.late\n",
    "toy/inputs.py": "from pathlib import Path\nfind_recording = None\n"
    "def recordings_folder():\n    return Path('nowhere')\n",
    "toy/used.py": "from toy.deep import VALUE\n",
    **{f"toy/{name}.py": "VALUE = 1\n" for name in ("deep", "late", "unused", "edited")},
    **{
        f"book/part/{name}.md": f"---\nfile_format: mystnb\n---\n\n```{{code-cell}}\n{cell}\n```\n"
        for name, cell in CELLS.items()
    },
    "_toc.yml": "chapters:\n" + "".join(f"  - file: book/part/{name}\n" for name in CELLS),
}


def importable(root, patch):
    patch.syspath_prepend(root)
    for name in ("toy", "toy.inputs"):
        patch.delitem(sys.modules, name, raising=False)
    return Book(root, root / "_build")


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    root = tmp_path_factory.mktemp("toy")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    pages = [f"book/part/{name}.md" for name in CELLS]
    subprocess.run([sys.executable, "-m", "verify", "run", *pages], cwd=root, capture_output=True)
    return root


@pytest.mark.parametrize(
    ("changed", "outdated"),
    [
        ("notes.txt", ""),
        ("toy/unused.py", "starts"),
        ("toy/deep.py", "imports starts"),
        ("toy/used/__init__.py", "imports starts"),
        ("toy/late.py", "imports-late starts"),
        ("table.txt", "opens"),
        ("maybe.txt", "looks-for"),
        ("book/part/opens.md", "opens"),
        ("book/part/robot.xml", " ".join(CELLS)),
    ],
)
def test_a_change_outdates_just_the_runs_that_used_it(
    ran, tmp_path, monkeypatch, changed, outdated
):
    root = Path(shutil.copytree(ran, tmp_path / "moved"))
    (root / "toy/edited.py").write_text(FILES["toy/edited.py"])
    (root / changed).parent.mkdir(exist_ok=True)
    with (root / changed).open("a") as file:
        file.write("\n# changed\n")
    book = importable(root, monkeypatch)
    runs = Runs(book)
    assert {page.path.stem for page in book.pages if not runs.current(page)} == set(
        outdated.split()
    )


def test_an_edit_while_the_page_runs_outdates_it(ran, monkeypatch):
    book = importable(ran, monkeypatch)
    assert Runs(book).current(book.all_pages["book/part/imports"]).failures == []
    assert Runs(book).current(book.all_pages["book/part/edits"]) is None
