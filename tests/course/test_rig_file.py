import pytest

from jointlab.course.book_inputs import check_rig
from jointlab.data.errors import InputError


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("[pendulum]\ndamping = 1", "overdamped"),
        ("[pendulum]\nfriction = 0.1", "stuck at release"),
        ("[pendulum]\nbar_lenght = 1", "unknown key 'bar_lenght'.*bar_length"),
        ("damping = 0.002", r"unknown key 'damping'.*\[pendulum\]"),
        ("", r"no \[pendulum\] table"),
        ("[pendulum\n", "not TOML"),
        ("[pendulum]\ntip_mass = -1", "not negative"),
        ("[pendulum]\ntip_mass = nan", "Give a number"),
        ("[pendulum]\ntip_mass = '85 g'", "no unit"),
        ("[pendulum]\nbar_length = 0", "nothing to pull on"),
        ("[pendulum]\nrelease_deg = 200", "between 0 and 180"),
        ("[pendulum]\nrelease_deg = 80", "assumes a small swing"),
        ("[pendulum]\nfriction = 0", "both losses"),
        ("[pendulum]\nfriction = 0.01", "stop after 1 half-swings"),
        ("[pendulum]\nfriction = 1e-9", "too long to simulate"),
    ],
)
def test_a_rig_that_cannot_work_is_refused_with_the_reason(tmp_path, text, reason):
    (tmp_path / "my.toml").write_text(text)
    with pytest.raises(InputError, match=f"my.toml: .*{reason}"):
        check_rig(tmp_path / "my.toml", "free-decay")
