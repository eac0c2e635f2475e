import re
from pathlib import Path

import jointlab

ROOT = Path(__file__).parents[2]


def test_every_public_name_loads_and_is_documented():
    assert [name for name in jointlab.__all__ if not getattr(jointlab, name).__doc__] == []


def test_the_manual_imports_only_names_that_exist():
    manual = "\n".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    imported = re.findall(r"\w+", " ".join(re.findall(r"from jointlab import (.+)", manual)))
    assert imported
    assert set(imported) <= set(jointlab.__all__)
