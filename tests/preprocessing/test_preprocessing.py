import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.impute import KNNImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import laplacian_kernel, nan_euclidean_distances
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from core.preprocessing import (
    Neighbourhood,
    Nystroem,
    Ranges,
    Ranks,
    Scaler,
    impute_by_neighbours,
    impute_by_regression,
)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("fit", "peer"),
    [
        (Scaler.standard, StandardScaler()),
        (Scaler.min_max, MinMaxScaler()),
        (Scaler.robust, RobustScaler(quantile_range=(10, 90), unit_variance=True)),
    ],
)
def test_scalers_agree_with_scikit_learn(random, fit, peer):
    X = np.column_stack([random.lognormal(size=(50, 3)), np.full(50, 0.1)])
    X[random.random(X.shape) < 0.1] = np.nan
    np.testing.assert_allclose(fit(X)(X), peer.fit_transform(X), rtol=1e-4, atol=1e-12)
    np.testing.assert_allclose(fit(X).inverse(fit(X)(X)), X)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_standard_scores_do_not_depend_on_the_unit(random, unit):
    X = random.normal(size=(20, 2))
    np.testing.assert_allclose(Scaler.standard(X * unit)(X * unit), Scaler.standard(X)(X))


@pytest.mark.parametrize("observed", [False, True])
def test_ranks_are_midranks(random, observed):
    X = random.integers(12, size=(40, 3)) ** 3.0
    np.testing.assert_allclose(Ranks.fit(X, 101, observed=observed)(X), (rankdata(X, axis=0) - 0.5) / 40)


def test_imputation_agrees_with_scikit_learn(random):
    donors = random.normal(size=(80, 3)) @ random.normal(size=(3, 3))
    donors -= donors.mean(axis=0)
    X = random.normal(size=(10, 3))
    X[:6, 0] = np.nan
    np.testing.assert_allclose(
        impute_by_neighbours(X, donors), KNNImputer(n_neighbors=10).fit(donors).transform(X)
    )
    expected = LinearRegression().fit(donors[:, 1:], donors[:, 0]).predict(X[:6, 1:])
    np.testing.assert_allclose(impute_by_regression(X, np.cov(donors.T))[:, 0], [*expected, *X[6:, 0]])


def test_empty_cells_and_constant_columns_are_never_outside_a_widened_range():
    ranges, X = (
        Ranges.of(np.array([[0, 5], [10, 5], [np.nan, 5]])),
        np.array([[-2, 9], [10.5, 5], [np.nan, 5]]),
    )
    assert ranges.excess(X).tolist() == [[-2, 4], [0.5, 0], [0, 0]]
    assert np.argwhere(ranges.widened(0.1).outside(X)).tolist() == [[0, 0]]


def test_nearest_rows_agree_with_scikit_learn_when_cells_are_empty(random):
    points, rows = random.normal(size=(60, 5)), random.normal(size=(20, 5))
    rows[:, 1:][random.random((20, 4)) < 0.3] = np.nan
    numbers, gaps = Neighbourhood.of(points).nearest(rows, 3)
    expected = nan_euclidean_distances(rows, points) / np.sqrt(5)
    np.testing.assert_array_equal(numbers, expected.argsort(axis=1)[:, :3])
    np.testing.assert_allclose(gaps, np.sort(expected, axis=1)[:, :3], atol=1e-7)


@pytest.mark.parametrize("tolerance", [1e-7, 1e-12])
def test_nystroem_on_every_row_is_kernel_ridge_regression(random, tolerance):
    X, y, noise = random.normal(size=(40, 3)), random.normal(size=(40, 2)), random.uniform(0.1, 2, 40)
    features = Nystroem.fit(laplacian_kernel, X, tolerance)
    weights = features.solve(*features.normal_equations(X, y, noise), ridge=0.5)
    np.testing.assert_allclose(weights, KernelRidge(0.5, kernel="laplacian").fit(X, y, 1 / noise).dual_coef_)
