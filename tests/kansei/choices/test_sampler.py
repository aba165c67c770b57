import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.special import expit, log_softmax, logsumexp
from statsmodels.discrete.conditional_models import ConditionalLogit

from core import ChoiceModel
from core.kansei.choices.chain import Chain
from core.kansei.choices.likelihood import Likelihood
from core.kansei.choices.posterior import convergence
from core.kansei.choices.tasks import Choices
from core.tables import Schema
from tests.kansei.mugs import ELEMENTS, mug_choices


def bare_choices(sizes, chosen, respondent):
    keys = np.zeros(respondent.max() + 1, np.uint64)
    return Choices(Schema(()), np.empty((sizes.sum(), 0)), sizes, chosen, respondent, keys, {})


def test_likelihood_equals_the_plain_sum_for_unequal_tasks_and_people():
    random = np.random.default_rng(0)
    respondent = np.repeat(np.arange(5), [3, 1, 450, 7, 3])
    sizes = random.integers(2, 9, len(respondent))
    choices = bare_choices(sizes, random.integers(sizes), respondent)
    matrix, tastes = random.normal(size=(sizes.sum(), 3)), random.normal(0, 3, (5, 3))

    def plain(tastes):
        tasks = zip(np.split(matrix, choices.starts[1:]), respondent, choices.chosen, strict=True)
        return np.bincount(respondent, [log_softmax(rows @ tastes[who])[at] for rows, who, at in tasks])

    likelihood = Likelihood(matrix, choices)
    total, gradient = likelihood(tastes[likelihood.order].T.astype(np.float32, order="C"))
    slopes = np.array([(plain(tastes + step) - plain(tastes - step)) / 2e-5 for step in 1e-5 * np.eye(3)])
    assert total == pytest.approx(plain(tastes)[likelihood.order], rel=1e-5, abs=1e-4)
    assert gradient == pytest.approx(slopes[:, likelihood.order], rel=1e-3, abs=1e-3)


def test_the_chain_draws_from_the_posterior_that_quadrature_gives():
    # Twelve people each choose eight times between two levels, so a person's data are one count.
    wins, tasks = np.array([8, 7, 7, 6, 6, 6, 5, 5, 4, 3, 2, 8]), 8
    chosen = (np.arange(tasks) >= wins[:, None]).ravel().astype(int)
    choices = bare_choices(np.full(len(chosen), 2), chosen, np.repeat(np.arange(12), tasks))
    random = np.random.default_rng(0)
    chain = Chain(Likelihood(np.tile([[1.0], [0.0]], (len(chosen), 1)), choices), np.zeros(1), random)
    chain.warm_up(200)
    drawn = np.array([(chain.step() and chain.mean[0], chain.precision[0, 0] ** -0.5) for _ in range(5000)])

    means = random.uniform(-2, 4, 40_000)
    typical, scale, wishart = (random.chisquare(freedom, len(means)) for freedom in (1, 3, 12))
    deviations = np.sqrt(2 / typical * scale / wishart)
    nodes, weights = np.polynomial.hermite_e.hermegauss(30)
    chance = expit(means[:, None] + deviations[:, None] * nodes)
    fit = sum(np.log(chance**won * (1 - chance) ** (tasks - won) @ weights + 1e-300) for won in wins)
    weight = np.exp((fit := fit - means**2 / 50) - logsumexp(fit))
    for found, exact in zip(drawn.T, (means, deviations), strict=True):
        assert found.mean() == pytest.approx(weight @ exact, abs=0.04)
        assert found.std() == pytest.approx(np.sqrt(weight @ (exact - weight @ exact) ** 2), rel=0.1)


def test_effective_draws_match_an_autoregression_and_r_hat_sees_chains_apart():
    draws = lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=(2, 20_000, 2)), axis=1)
    draws[0, :, 1] += 2
    r_hat, effective = convergence(draws)
    assert effective[0] == pytest.approx(40_000 * 0.2 / 1.8, rel=0.12)
    assert r_hat[0] < 1.01 and r_hat[1] > 1.15


def test_plain_logit_equals_statsmodels():
    table = mug_choices(25, 6)
    model = ChoiceModel().fit(table, respondent="Respondent", task="Task", chosen="Chosen", elements=ELEMENTS)
    columns = [
        table["Body"] == "Glass",
        table["Body"] == "Steel",
        table["Lid"] == "Open",
        table["Price"] / 1000,
    ]
    groups = table["Respondent"] * 10 + table["Task"]
    peer = ConditionalLogit(table["Chosen"], np.column_stack(columns), groups=groups).fit(
        method="newton", disp=0
    )
    plain = model.plain_logit()
    clay, glass, steel, lid, without, price = plain["estimate"]
    assert [glass - clay, steel - clay, without - lid, price * 1000] == pytest.approx(
        list(peer.params), abs=1e-5
    )
    assert plain["error"].iloc[-1] * 1000 == pytest.approx(peer.bse.iloc[-1], rel=1e-3)
    assert plain.attrs["log_likelihood"] == pytest.approx(peer.llf)
