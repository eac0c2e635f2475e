import numpy as np
import pytest

from jointlab.cli import main
from jointlab.control.excitation import excitation_trajectories


def test_writes_what_the_function_gives_and_can_be_run_again(tmp_path):
    folder = tmp_path / "new" / "runs"
    arguments = ["excite", str(folder), "--travel", "0.5", "--max-speed", "2", "--centre", "-1"]
    assert main(arguments) == main(arguments) == 0
    for one in excitation_trajectories(travel=0.5, max_speed=2, centre=-1):
        table = np.genfromtxt(folder / f"{one.name}.csv", delimiter=",", names=True)
        assert table["time"] == pytest.approx(one.time)
        assert table["command"] == pytest.approx(one.command, abs=1e-9)


def test_other_work_is_never_overwritten(tmp_path, capsys):
    mine = tmp_path / "R13_smooth_clipped_sine.csv"
    mine.write_text("my log")
    assert main(["excite", str(tmp_path)]) == 2
    assert list(tmp_path.iterdir()) == [mine] and mine.read_text() == "my log"
    assert mine.name in capsys.readouterr().err


def test_a_file_is_not_a_folder(tmp_path, capsys):
    (tmp_path / "runs").write_text("notes")
    assert main(["excite", str(tmp_path / "runs")]) == 2
    assert "cannot be written" in capsys.readouterr().err


def test_bad_limits_leave_no_folder(tmp_path):
    assert main(["excite", str(tmp_path / "runs"), "--travel", "-1"]) == 2
    assert not any(tmp_path.iterdir())
