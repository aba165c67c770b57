"""Small and wide tables, and the process without noise."""

import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from core import IntervalRegressor
from core.performance.regression import metropolis
from core.performance.regression.averaging import Draws
from core.performance.regression.kernel import Views
from core.performance.regression.latent import Latent
from core.performance.regression.posterior import solve


def scores(model, inputs, actual):
    low, high = model.predict_interval(inputs).T
    return np.sqrt(np.mean((model.predict(inputs) - actual) ** 2)), np.mean(
        (low <= actual) & (actual <= high)
    )


def test_the_chain_scores_the_kernel_that_its_state_becomes():
    random = np.random.default_rng(0)
    inputs, gaps, y = (
        random.normal(size=(20, 3)),
        random.integers(2, size=(20, 1)) * 1.0,
        random.lognormal(size=20),
    )
    points, state = Views.of(inputs)(inputs, gaps), random.normal(size=metropolis.SHARED + 3)
    sums, relevances = np.zeros((3, 20, 20)), np.exp(state[metropolis.SHARED :])
    for at, relevance in enumerate(relevances):
        metropolis._add_input(sums, points[:, at].copy(), points[:, 3 + at].copy(), relevance)
    kernel = Draws(state[None], points, y, True).kernel
    solution = solve(kernel, points, y)
    volume = np.log(solution.factor.diagonal()).sum() + np.log(solution.ones.sum()) / 2
    expected = (kernel.power - 1) * np.log(y).sum() - volume - 19 / 2 * np.log(solution.misfit)
    assert metropolis._log_likelihood(state, relevances.sum(), sums, gaps[:, 0], y, True) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(("rows", "width"), [(6, 2), (12, 5), (25, 6)])
def test_few_rows_of_a_plane_get_intervals_that_hold(rows, width):
    random, held = np.random.default_rng(0), []
    for _ in range(12):
        inputs = random.normal(size=(rows + 100, width))
        y = inputs @ random.normal(size=width) + random.normal(size=len(inputs))
        held.append(scores(IntervalRegressor().fit(inputs[:rows], y[:rows]), inputs[rows:], y[rows:])[1])
    assert 0.92 < np.mean(held) < 0.995


def test_three_inputs_are_found_among_three_hundred():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(400, 300))
    y = inputs[:, [7, 150, 299]] @ [3, -2, 2] + random.normal(size=400)
    model = IntervalRegressor().fit(inputs[:100], y[:100])
    error, held = scores(model, inputs[100:], y[100:])
    assert error < 1.5 and held > 0.92
    assert set(np.argsort(-model.effects_)[:3]) == {7, 150, 299}
    assert model.extrapolates(inputs[100:].clip(-1.5, 1.5)).mean() < 0.15


def test_the_latent_process_agrees_with_the_fit_and_with_kriging():
    inputs, y = make_friedman1(45, 5, noise=0.5, random_state=0)
    model, new = IntervalRegressor().fit(inputs[:40], y[:40]), inputs[40:]
    for latent in (model.latent, Latent.fit(model.schema_, inputs[:5], y[:5])):
        kernel, known, points = latent.kernel, latent.points, latent.views(*latent.inputs(new))
        own, ones = kernel(known, known) + np.diag(kernel.noise(known)), np.ones((len(known), 1))
        across = np.c_[kernel(points, known), np.ones(len(new))]
        weights = np.linalg.solve(np.block([[own, ones], [ones.T, 0]]), across.T)
        covariance = (kernel(points, points) - across @ weights) * latent.noise / kernel.noise(known).min()
        mean, variance = latent.predict(new)
        assert mean == pytest.approx(latent.targets @ weights[:-1])
        assert variance == pytest.approx(covariance.diagonal())
        assert latent.covariance(new) == pytest.approx(covariance)
    assert model.latent.scale.back(model.latent.predict(new)[0]) == pytest.approx(model.predict(new))
