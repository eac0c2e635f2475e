from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import least_squares, lsq_linear
from scipy.stats import linregress

from jointlab.fit import intervals
from jointlab.fit.least_squares import bounded_step, levenberg_marquardt


@pytest.mark.parametrize("seed", range(40))
def test_the_bounded_step_solves_a_linear_problem_at_once(seed):
    rng = np.random.default_rng(seed)
    size = 5 if seed < 8 else 20
    design, wanted = rng.normal(size=(2 * size + 2, size)), rng.normal(size=2 * size + 2)
    design += rng.normal(size=(len(design), 1)) * (seed % 2)  # so that the bounds interact
    low, high = (
        np.r_[-np.inf, np.zeros(size - 2), -np.inf],
        np.full(size, np.inf if seed < 8 else 0.4),
    )
    start = np.full(size, 0.3)
    gradient = design.T @ (wanted - design @ start)
    step = bounded_step(design.T @ design, gradient, low - start, high - start, 0.0)
    best = lsq_linear(design, wanted, (low, high), method="bvls").x
    assert start + step == pytest.approx(best, abs=1e-9)


def test_it_descends_to_scipys_minimum_on_a_bound():
    time = np.linspace(0, 3, 50)
    data = 2 * np.exp(-1.5 * time) - 0.1

    def linearise(point):
        size, rate, level = point
        decay = np.exp(-rate * time)
        residuals = data - size * decay - level
        jacobian = np.c_[decay, -size * time * decay, np.ones_like(time)]
        return SimpleNamespace(
            point=point, residuals=residuals, cost=residuals @ residuals,
            curvature=jacobian.T @ jacobian, gradient=jacobian.T @ residuals,
        )  # fmt: skip

    start, bounds = np.array([0.5, 6.0, 1.0]), (np.zeros(3), np.full(3, np.inf))
    found = levenberg_marquardt(
        linearise, start, linearise(start), bounds, tolerance=1e-14, iterations=99
    )
    scipy = least_squares(
        lambda point: linearise(point).residuals, start, bounds=bounds, ftol=1e-14, gtol=1e-14
    )
    assert found.point == pytest.approx(scipy.x, abs=1e-5)
    assert found.point[2] == 0


def test_the_interval_of_a_slope_is_the_textbook_one():
    x = np.arange(12.0)
    y = 3 * x + np.random.default_rng(0).normal(size=12)
    line, design = linregress(x, y), np.c_[x, np.ones(12)]
    variance = np.sum((y - line.slope * x - line.intercept) ** 2) / 10
    covariance = variance * intervals.unit_covariance(design.T @ design)
    assert intervals.deviation(np.array([1.0, 0.0]), covariance) == pytest.approx(line.stderr)
    assert intervals.t_quantile(10) == pytest.approx(2.228, abs=1e-3)
