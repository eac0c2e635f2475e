import pytest

from jointlab.course.figures.pendulum import rig_drawing, shares
from jointlab.course.pendulum import Pendulum


@pytest.mark.parametrize(("missing", "label"), [("tip_mass", "tip"), ("rotor_inertia", "rotor")])
def test_the_drawing_names_only_the_parts_that_the_rig_has(missing, label):
    def words(pendulum):
        return " ".join(text.get_text() for text in rig_drawing(pendulum).axes[0].texts)

    assert label in words(Pendulum())
    assert label not in words(Pendulum(**{missing: 0}))


def test_a_rotor_has_a_share_of_the_inertia_alone():
    half_rotor = Pendulum(bar_mass=3, bar_length=1, tip_mass=0, rotor_inertia=1)
    bar, tip, rotor = (list(bars.datavalues) for bars in shares(half_rotor).axes[0].containers)
    assert (bar, tip, rotor) == ([100, 100, 50], [0, 0, 0], [0, 0, 50])
