"""Each numerical step against a peer library, a formula or brute force."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import qmc
from sklearn.gaussian_process.kernels import Matern
from sklearn.neighbors import LocalOutlierFactor

from core.performance.experiments.hypercube import maximin_hypercube, spread_rows
from core.performance.preparation.information import kraskov, mutual_information
from core.performance.regression import published
from core.performance.regression.forecast import Errors, Forecast, Scale
from core.performance.regression.kernel import Kernel, Views
from core.performance.regression.outliers import local_outlier_factor, robust_scaler, stray_cells
from core.performance.regression.posterior import Solution
from core.performance.regression.tuning import marginal_likelihood


@pytest.fixture
def random():
    return np.random.default_rng(0)


def bordered_solve(similarity, targets, penalty):
    """The paper's equation 8, as one linear system: the bias, then α."""
    ones = np.ones((len(targets), 1))
    system = np.block([[np.zeros((1, 1)), ones.T], [ones, similarity + np.eye(len(targets)) / penalty]])
    return np.linalg.solve(system, np.r_[0, targets])


def test_the_solve_and_its_left_out_residuals_equal_refits(random):
    points, targets = random.normal(size=(15, 2)), random.normal(size=15)
    similarity = np.exp(-cdist(points, points, "sqeuclidean") / 2)
    solution = Solution(similarity.copy(), 1 / 40, targets)
    assert np.r_[solution.bias, solution.alpha] == pytest.approx(bordered_solve(similarity, targets, 40))
    for row in range(15):
        others = np.delete(np.arange(15), row)
        bias, *alpha = bordered_solve(similarity[np.ix_(others, others)], targets[others], 40)
        assert solution.left_out[row] == pytest.approx(targets[row] - bias - similarity[row, others] @ alpha)


def test_a_weighted_refit_equals_one_on_the_repeated_rows(random):
    points, targets, drawn = random.normal(size=(20, 2)), random.normal(size=20), random.integers(20, size=20)
    similarity = published.gaussian(cdist(points, points, "sqeuclidean"), 1.5)
    refit = published.bootstrap(similarity, targets, 30, np.bincount(drawn, minlength=20)[None])[:, 0]
    bias, *alpha = bordered_solve(similarity[np.ix_(drawn, drawn)], targets[drawn], 30)
    assert similarity @ refit[:-1] + refit[-1] == pytest.approx(similarity[:, drawn] @ alpha + bias)


def test_the_kernel_is_the_sum_of_two_of_scikit_learns(random):
    inputs = random.normal(size=(12, 2))
    points = Views.of(inputs)(inputs, np.zeros((12, 0)))
    kernel = Kernel(np.log([0.5, 2, 1, 3, 0.1, 0.25, 1]), np.ones(2, dtype=bool))
    smooth = Matern(np.sqrt(5) / np.array([0.5, 2]), nu=2.5)(points[:, :2])
    rough = Matern(np.sqrt(3) / np.array([1, 3]), nu=1.5)(points[:, 2:4])
    assert kernel(points, points) == pytest.approx(smooth + 0.25 * rough)


def test_the_marginal_likelihoods_gradient_equals_finite_differences(random):
    inputs, gaps = random.normal(size=(40, 3)), random.integers(2, size=(40, 1))
    points, response = Views.of(inputs)(inputs, gaps), np.exp(inputs[:, 0] + random.normal(0, 0.2, 40))
    kernel = Kernel(random.normal(-1, 0.5, 10), np.array([True, False, True]), powered=True)
    blocks = [(points[:25], response[:25]), (points[25:], response[25:])]
    slopes = [
        (
            marginal_likelihood(kernel.at(kernel.parameters + step), blocks).loss
            - marginal_likelihood(kernel.at(kernel.parameters - step), blocks).loss
        )
        / 2e-5
        for step in 1e-5 * np.eye(10)
    ]
    assert marginal_likelihood(kernel, blocks).gradient == pytest.approx(slopes, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize("correlation", [0.0, 0.6, 0.9])
def test_kraskov_recovers_the_information_of_a_normal_pair(random, correlation):
    pair = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], 3000)
    assert kraskov(*pair.T, 6) == pytest.approx(-np.log(1 - correlation**2) / 2, abs=0.04)


def test_ties_neither_invent_nor_hide_information(random):
    coins = random.integers(2, size=(1000, 2)).astype(float)
    assert mutual_information(coins, np.arange(2), coins[:, 0], 0) == pytest.approx([np.log(2), 0], abs=0.08)


def test_the_local_outlier_factor_equals_scikit_learns(random):
    table = random.standard_t(3, (150, 3))
    expected = -LocalOutlierFactor(20).fit(robust_scaler(table)(table)).negative_outlier_factor_
    assert local_outlier_factor(table) == pytest.approx(expected)


def test_a_slipped_decimal_is_stray_but_a_long_tail_or_a_real_giant_is_not(random):
    values = np.c_[random.uniform(670, 800, 500), random.lognormal(0, 2, 500), random.random(500) < 0.01]
    values[[3, 4, 5], 0] = 7350, 73.5, -999
    values[6, 0], response = 5000, np.r_[np.zeros(6), 9, random.normal(size=493)]
    assert np.argwhere(stray_cells(values, response)).tolist() == [[3, 0], [4, 0], [5, 0]]


def test_a_hypercube_is_latin_and_more_spread_than_a_hundred_random_ones():
    design = maximin_hypercube(20, 4)
    assert (np.sort(np.floor(design * 20), axis=0) == np.arange(20)[:, None]).all()
    assert pdist(design).min() > max(
        pdist(qmc.LatinHypercube(4, rng=seed).random(20)).min() for seed in range(100)
    )


def test_selected_rows_are_distinct_and_avoid_a_crowd(random):
    unit = np.r_[random.normal(0.5, 0.01, (60, 2)), random.random((60, 2))]
    chosen = spread_rows(unit, 40, 0)
    assert len(set(chosen)) == 40
    assert (chosen < 60).sum() < 12


@pytest.mark.parametrize("errors", [Errors(np.linspace(0.1, 3, 99)), Errors(freedom=5)])
@pytest.mark.parametrize("scale", [Scale(5, 2), Scale(0, 3, 0.3)])
def test_an_interval_holds_its_level_of_probability(errors, scale):
    forecast = Forecast(np.array([0.4]), np.array([0.2]), errors, scale)
    low, high = forecast.interval(0.9)[0]
    assert forecast.probability_between(low, high) == pytest.approx(0.9)
    assert forecast.probability_between(-np.inf, high) == pytest.approx(0.95)
    assert forecast.probability_between(forecast.prediction[0], np.inf) == pytest.approx(0.5)
