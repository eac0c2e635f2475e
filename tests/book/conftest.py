"""Tests of the built book, in the folder that JOINTLAB_SITE names."""

import json
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="module", autouse=True)
def serial_builds():
    """The tests already fill the cores, so a build inside one gains nothing from workers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_XDIST_AUTO_NUM_WORKERS", "0")
        yield


@pytest.fixture(scope="session")
def site():
    folder = Path(os.environ.get("JOINTLAB_SITE") or "_build/html").resolve()
    if not (folder / "book/index.html").exists():
        pytest.skip(f"There is no whole site in {folder}: run `make book`.")
    return folder


@pytest.fixture(scope="session")
def ledger(site):
    return json.loads((site.parent / "checks.json").read_text())
