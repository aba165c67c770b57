import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from core.preprocessing import Scaler
from core.svm import SVM, Calibration, CrossValidation, Kernel, SearchSettings, TunedSVM, sharpness, votes
from core.svm._spaces import Sample
from core.validation import Splitter

PEERS = {
    "gaussian": "rbf",
    "laplacian": "laplacian",
    "linear": "linear",
    "sigmoid": "sigmoid",
    "polynomial": "poly",
}


def problem(classes, rows=150):
    return make_classification(rows, 6, n_informative=4, n_classes=classes, flip_y=0.05, random_state=classes)


def peer_kernel(family, rows, others):
    return pairwise_kernels(
        rows, others, PEERS[family], filter_params=True, gamma=0.05, coef0=family == "polynomial", degree=3
    )


@pytest.mark.parametrize("family", PEERS)
def test_kernels_agree_with_scikit_learn(family):
    X, _ = problem(2)
    np.testing.assert_allclose(Kernel(family, 0.05)(X[:20], X), peer_kernel(family, X[:20], X), atol=1e-10)


@pytest.mark.parametrize("family", ["gaussian", "laplacian", "linear", "polynomial"])
@pytest.mark.parametrize("classes", [2, 4])
def test_out_of_fold_decisions_are_those_of_libsvm(family, classes):
    X, y = problem(classes)
    folds = np.arange(len(y)) % 3
    decisions = CrossValidation(family, X, y, folds).decisions(2.0, 0.05)
    for fold in range(3):
        train, test = folds != fold, folds == fold
        svc = SVC(C=2.0, kernel="precomputed", decision_function_shape="ovo").fit(
            peer_kernel(family, X[train], X[train]), y[train]
        )
        kernel = peer_kernel(family, X[test], X[train])
        expected = svc.decision_function(kernel).reshape(test.sum(), -1) * (-1 if classes == 2 else 1)
        np.testing.assert_allclose(decisions[test], expected, atol=0.03)
        assert np.mean(votes(decisions[test]) == svc.predict(kernel)) > 0.97


@pytest.mark.parametrize("classes", [2, 4])
def test_the_stored_svm_votes_as_svc_does(classes):
    X, y = problem(classes)
    svm = SVM.fit(Kernel("gaussian", 0.2), 3.0, X[:100], y[:100])
    np.testing.assert_array_equal(
        votes(svm.decisions(X)), SVC(C=3.0, gamma=0.2).fit(X[:100], y[:100]).predict(X)
    )


def test_class_weights_are_those_of_libsvm():
    X, y = problem(3)
    weights, train = np.array([1.0, 6.0, 0.3]), np.arange(len(y)) < 100
    svc = SVC(gamma=0.2, class_weight=dict(enumerate(weights)), decision_function_shape="ovo")
    expected = svc.fit(X[train], y[train]).decision_function(X[~train])
    trials = CrossValidation("gaussian", X, y, np.where(train, -1, 0), class_weight=weights)
    svm = SVM.fit(Kernel("gaussian", 0.2), 1.0, X[train], y[train], weights)
    for decisions in (trials.decisions(1.0, 0.2)[~train], svm.decisions(X[~train])):
        np.testing.assert_allclose(decisions, expected, atol=0.01)


def test_the_low_rank_svm_is_about_as_accurate_as_the_exact_one():
    X, y = problem(3, 1500)
    svm, _, _ = SVM.fit_low_rank(Kernel("gaussian", 0.2), X[:700], y[:700], np.arange(700) % 5)
    exact = SVC(C=3.0, gamma=0.2).fit(X[:700], y[:700]).score(X[700:], y[700:])
    assert np.mean(votes(svm.decisions(X[700:])) == y[700:]) > exact - 0.03


def test_the_sigmoid_minimises_platts_loss():
    random = np.random.default_rng(0)
    y = (random.random(200) < 0.3).astype(int)
    values = random.normal(1 - 2 * y, 1.5)
    targets = np.where(y == 0, ((y == 0).sum() + 1) / ((y == 0).sum() + 2), 1 / (y.sum() + 2))
    best = minimize(
        lambda w: np.sum(np.logaddexp(0, w[0] * values + w[1]) - targets * (w[0] * values + w[1])), [0, 0]
    ).x
    fitted = Calibration.fit(values[:, None], y)
    np.testing.assert_allclose([fitted.slopes[0], fitted.offsets[0]], best, atol=1e-2)


def test_coupling_recovers_probabilities_from_their_own_pairwise_odds():
    truth = np.random.default_rng(0).dirichlet(np.ones(5), 50)
    first, second = np.triu_indices(5, 1)
    coupled = Calibration(np.ones(10), np.zeros(10)).probabilities(np.log(truth[:, first] / truth[:, second]))
    np.testing.assert_allclose(coupled, truth, atol=1e-8)


def test_sharpness_undoes_a_known_flattening():
    random = np.random.default_rng(0)
    truth = random.dirichlet(np.full(4, 0.5), 4000)
    classes = (random.random((4000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    timid = np.sqrt(truth) / np.sqrt(truth).sum(axis=1, keepdims=True)
    assert sharpness(timid, classes) == pytest.approx(2, rel=0.12)


def test_compiled_kernels_equal_numpy_to_rounding():
    rows = np.random.default_rng(0).normal(size=(60, 3)) * np.geomspace(1e-4, 30, 60)[:, None]
    squares = np.sum((rows[:, None] - rows) ** 2, axis=2)
    np.testing.assert_allclose(Kernel("gaussian", 0.3)(rows, rows), np.exp(-0.3 * squares), 1e-11, 1e-17)
    np.testing.assert_allclose(Kernel("sigmoid", 0.3)(rows, rows), np.tanh(0.3 * rows @ rows.T), 0, 1e-13)


@pytest.mark.parametrize(("family", "metric"), [("gaussian", "sqeuclidean"), ("laplacian", "cityblock")])
@pytest.mark.parametrize("changed", [0.02, 1])
@pytest.mark.parametrize("first", [0.5, 1e12])
def test_kernels_are_exact_whether_or_not_rows_share_most_cells(family, metric, changed, first):
    random = np.random.default_rng(0)
    others, usual = random.normal(size=(30, 43)), np.r_[first, random.normal(size=42)]
    rows = np.where(random.random((60, 43)) < changed, random.normal(size=(60, 43)), usual)
    rows[-1] = others[0]
    expected = np.exp(-0.01 * cdist(rows, others, metric))
    assert Kernel(family, 0.01)(rows, others) == pytest.approx(expected, abs=1e-11)


def test_many_classes_are_tuned_beside_their_neighbours_and_predicted_near_the_best_possible():
    random = np.random.default_rng(0)
    centres, y = random.normal(size=(30, 5)), np.arange(900) % 30
    centres[::2] += 20
    X = centres[y] + 0.4 * random.normal(size=(900, 5))
    scaler = Scaler.standard(X)
    groups = Sample(X, y, y * 0).by_similar_classes(scaler)
    assert sorted(np.mean(group.X > 10) for group in groups) == [0, 1]
    svm = TunedSVM.fit(X[:450], y[:450], scaler, Splitter.of(X[:450]), SearchSettings())
    best = np.mean(cdist(X[450:], centres).argmin(axis=1) == y[450:])
    assert np.mean(svm.predict_proba(X[450:]).argmax(axis=1) == y[450:]) > best - 0.06
