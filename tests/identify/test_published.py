from dataclasses import replace

import numpy as np
import pytest
from scipy.special import huber

from jointlab.course.bench.servo import drive, log_with_sensors
from jointlab.course.published import SPEED_SCALE, fit_published, published_objective
from jointlab.data.parameters import Joint
from jointlab.fit.identify import simulate


def test_the_objective_has_its_three_terms(logs):
    joint = Joint(0.04, friction=0.3)
    traces = [simulate(joint, log) for log in logs]
    rmse = np.sort([trace.score.rmse for trace in traces]) / 0.02
    losses = [huber(1.5, (t.log.velocity - t.velocity) / SPEED_SCALE).mean() for t in traces]
    expected = 0.7 * rmse.mean() + 0.3 * rmse[-3:].mean() + 0.01 * np.mean(losses)
    assert published_objective(logs, joint) == pytest.approx(expected)


def test_it_recovers_friction_when_nothing_is_hidden(planted, moves):
    logs = log_with_sensors(drive(replace(planted, delay=0.0), moves))
    found = fit_published(logs, Joint(planted.inertia))
    assert found.joint.breakaway == pytest.approx(0.24, rel=0.1)
    assert found.joint.friction == pytest.approx(0.12, rel=0.05)
    assert found.on_bounds == ()


def test_a_hidden_delay_drives_it_onto_its_bounds(planted, logs):
    assert "damping" in fit_published(logs[4:], Joint(planted.inertia)).on_bounds
