import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def rerun_chapter(rig, build):
    command = [sys.executable, "-m", "verify", "--build", build, "--rig", rig]
    command += ["book", "--chapter", "free-decay"]
    no_data = os.environ | {"JOINTLAB_DATA": str(build / "no-data")}
    return subprocess.run(command, cwd=ROOT, env=no_data, capture_output=True, text=True)


def test_a_refused_rig_runs_and_writes_nothing(tmp_path):
    (tmp_path / "my.toml").write_text("[pendulum]\ndamping = 1")
    result = rerun_chapter(tmp_path / "my.toml", tmp_path / "build")
    assert result.returncode == 1
    assert "overdamped" in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "build").exists()


def test_the_chapter_follows_another_pendulum(tmp_path):
    parts = "bar_length = 0.3\ntip_mass = 0.2\ndamping = 0.004\nfriction = 0.002\nrelease_deg = 8"
    (tmp_path / "my.toml").write_text(f"[pendulum]\n{parts}")
    result = rerun_chapter(tmp_path / "my.toml", tmp_path / "build")
    assert result.returncode == 0, result.stdout + result.stderr

    ledger = json.loads((tmp_path / "build/checks.json").read_text())
    checks = {check["id"]: check for check in ledger["checks"]}
    assert checks["viscous-recovered"]["got"] == pytest.approx(0.004, rel=1e-3)
    assert checks["mixed-friction"]["got"] == pytest.approx(0.002, rel=1e-2)
    assert checks["wrong-model-factor"]["status"] == "not run"
    # I = 0.0234 kg·m², so the amplitude halves in 2 I ln 2 / b = 8.11 s.
    lesson = (tmp_path / "build/html/book/free-decay/index.html").read_text()
    assert "half its amplitude every 8.11 s" in lesson
    assert "from rest at 8°" in lesson
