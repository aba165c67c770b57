from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.base import clone
from sklearn.datasets import load_wine, make_classification
from sklearn.decomposition import PCA
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import SVC
from statsmodels.stats.proportion import proportion_confint

from core import Configurator, InputError, read_table, studies
from core.brief import design_of
from core.configurator import ConfiguratorBrief, recommend
from core.configurator import model as estimator
from core.configurator.orders import explanation
from core.configurator.sections import answer_section
from core.configurator.study import CASE, STUDY
from core.study import Task
from core.svm import _tuned
from core.tables import Schema
from core.validation import Splitter
from sample_data.air_conditioning.generate import orders


@pytest.fixture(scope="module")
def sample():
    return STUDY.fit(STUDY.sample())


@pytest.fixture(scope="module")
def threshold():
    """The scheme is whether `signal` is positive. `echo` correlates with it at 0.9, and `noise` not at all."""
    signal, other, noise = np.random.default_rng(0).normal(size=(3, 800))
    table = pd.DataFrame({"signal": signal, "echo": 0.9 * signal + np.sqrt(0.19) * other, "noise": noise})
    return Configurator().fit(table, np.where(signal > 0, "high", "low"))


def test_the_sample_is_what_its_generator_writes():
    pd.testing.assert_frame_equal(read_table(CASE / "synthetic_orders.csv"), orders())


def test_the_published_search_scores_candidates_as_scikit_learn_does():
    X, y = make_classification(75, 6, n_informative=4, n_classes=3, random_state=0)
    model = Configurator.as_published().fit(X, y)
    search = model.search_
    assert search.evaluations == 2500
    assert len(search.history) == 50
    assert (np.diff(search.history) <= 0).all()
    seed = int(np.random.default_rng(0).integers(2**31))
    folds = Splitter.of(X).folds(2, y, seed)
    scores = cross_val_score(
        SVC(C=search.cost, gamma=search.width**-2), PCA(2).fit_transform(X), y, cv=PredefinedSplit(folds)
    )
    assert 1 - search.history[-1] == pytest.approx(np.average(scores, weights=np.bincount(folds)))


def test_the_default_beats_two_unscaled_components_on_wine():
    X, y = load_wine(return_X_y=True)
    assert cross_val_score(Configurator(), X, y, cv=3).mean() > 0.94
    assert cross_val_score(Configurator.as_published(particles=10, iterations=10), X, y, cv=3).mean() < 0.8


def test_confidence_matches_accuracy_on_new_rows():
    X, y = make_classification(3500, 8, n_informative=5, n_classes=4, flip_y=0.1, random_state=1)
    model = Configurator().fit(X[:500], y[:500])
    probabilities = model.predict_proba(X[500:])
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(X[500:]), probabilities.argmax(axis=1))
    assert probabilities.max(axis=1).mean() == pytest.approx(model.score(X[500:], y[500:]), abs=0.05)


def test_noise_is_not_mistaken_for_signal():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60, 200))).add_prefix("c").assign(y=np.arange(60) % 2)
    model = STUDY.fit(Task(table, {"target": ["y"], "inputs": list(table.columns[:-1])}))
    assert "no_better_than_majority" in [notice.name for notice in STUDY.validate(model).notices]


def test_an_unstated_requirement_follows_the_stated_ones(threshold):
    echo = np.array([-1.5, -0.5, 0.5, 1.5])
    probabilities = threshold.predict_proba(pd.DataFrame({"signal": np.nan, "echo": echo, "noise": np.nan}))
    np.testing.assert_allclose(probabilities[:, 0], norm.cdf(0.9 * echo / np.sqrt(0.19)), atol=0.12)
    np.testing.assert_allclose(threshold.predict_proba([[None, None, None]])[0], threshold.class_shares_)


def test_explanations_find_the_requirement_that_decides(threshold):
    assert explanation.pushes(threshold, np.array([1.0, 1.0, 1.0]), 0).index[0] == "signal"
    assert explanation.worth_asking(threshold, np.array([np.nan, 0.0, np.nan])).index[0] == "signal"
    assert explanation.fewest_moves(threshold, np.array([1.0, 1.0, 1.0]), 1)["Requirement"].tolist() == [
        "signal"
    ]


def test_the_moves_found_reach_the_scheme_and_one_is_used_where_one_suffices(sample):
    for row, target in product(sample.values_[:6], range(5)):
        if recommend(sample, row).ranking[0] != target:
            moves, moved = explanation.fewest_moves(sample, row, target), row.copy()
            moved[moves["column"].to_numpy(dtype=int)] = moves["value"]
            assert recommend(sample, moved).ranking[0] == target
            singles = np.array(
                [np.where(np.arange(11) == at, level, row) for at, level in product(range(11), range(5))]
            )
            assert (len(moves) == 1) == (
                sample.predict(sample.schema_.decode(singles)) == sample.classes_[target]
            ).any()


def test_a_past_order_is_its_own_nearest_and_a_strange_customer_is_flagged(sample, threshold):
    nearest = explanation.similar_orders(sample, sample.values_[1]).iloc[0]
    assert (nearest["Order"], nearest["Distance"]) == ("AC-002", 0)
    rows = pd.DataFrame({"signal": [1, 2, 40], "echo": [1, -2, 1], "noise": 0})
    usual, jointly_strange, far = STUDY.answer(threshold, rows)["notices"]
    assert usual == ""
    assert jointly_strange == "This customer is unlike every past order, so the recommendation is a guess."
    assert "'signal' lies outside past orders" in far


def test_mixed_columns_empty_cells_and_rare_schemes():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Coat": random.choice(["Zinc", "None", "Epoxy"], 200),
            "Size": random.choice(["low", "medium", "high"], 200),
            "Load": random.normal(size=200),
        }
    )
    schemes = table["Coat"].map({"Zinc": "A", "None": "B", "Epoxy": "C"}).astype(object)
    schemes[0], schemes[1] = "Rare", None
    model = Configurator().fit(table.mask(random.random(table.shape) < 0.1), schemes)
    assert model.classes_.tolist() == ["A", "B", "C", "Rare"]
    assert (model.predict(table)[2:] == schemes[2:]).all()
    assert {notice.name for notice in model.notices_} == {"rows_left_out", "rare_classes"}
    assert STUDY.validate(model).tables["confusion"].to_numpy().sum() == 199


def test_a_large_table_takes_the_approximate_path(monkeypatch):
    monkeypatch.setattr(estimator, "EXACT_ROWS", 300)
    monkeypatch.setattr(_tuned, "EXACT_ROWS", 300)
    monkeypatch.setattr(_tuned, "TUNING_ROWS", 200)
    X, y = make_classification(1500, 6, n_informative=4, n_classes=3, class_sep=2, random_state=0)
    model = Configurator().fit(X[:800], y[:800])
    assert "approximate_kernel" in [notice.name for notice in model.notices_]
    assert model.score(X[800:], y[800:]) > SVC().fit(X[:800], y[:800]).score(X[800:], y[800:]) - 0.02


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1], [2], [3]], ["a", "a", "a"], "only 'a'"),
        ([[1], [2], [3]], ["a", "b"], "3 labels are needed"),
        ([[1], [1], [1], [1]], ["a", "b", "a", "b"], "No column can tell the scheme"),
        ([[1], [np.inf], [3], [4]], ["a", "b", "a", "b"], "row 2: expected a number"),
        (np.arange(60.0)[:, None], np.linspace(0, 1, 60), "too many for classes"),
    ],
)
def test_unusable_input_is_refused(X, y, message):
    with pytest.raises(InputError, match=message):
        Configurator().fit(X, y)


def test_the_preset_alone_gives_the_papers_method():
    settings = clone(Configurator(preset="published")).search_settings()
    assert settings == Configurator.as_published().search_settings()
    assert (settings.components, settings.particles, settings.iterations, settings.folds) == (2, 50, 50, 2)


def test_repeating_every_order_narrows_no_schemes_interval():
    X, y = make_classification(60, 4, n_informative=3, n_redundant=0, n_classes=3, flip_y=0.3, random_state=0)
    model = Configurator(components=3).fit(X.repeat(9, axis=0), y.repeat(9))
    for _, scheme in STUDY.validate(model).tables["classes"].iterrows():
        orders = scheme["Rows"] / 9
        expected = proportion_confint(scheme["Recall"] * orders, orders, method="wilson")
        np.testing.assert_allclose(scheme[["Low", "High"]], expected)


def test_a_batch_and_the_report_give_the_pages_answer(sample):
    values = np.where(np.random.default_rng(0).random((6, 11)) < 0.3, np.nan, sample.values_[:6])
    batch = STUDY.answer(sample, sample.schema_.decode(values))
    for row, scored in zip(values, batch.itertuples(), strict=True):
        answer = recommend(sample, row)
        assert [scored.prediction, scored.runner_up] == answer.schemes[:2]
        assert scored.probability == pytest.approx(answer.probabilities[0], abs=1e-4)
        assert (
            answer_section(sample, ConfiguratorBrief(design_of(sample.schema_, row))).title == answer.headline
        )


def test_a_batch_is_suggested_as_the_group_and_a_row_counter_as_nothing():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Scheme": [f"S{number:02}" for number in np.arange(120) // 6],
            "Ticket": random.permutation(120) + 1,
            "Load": random.normal(size=120),
            "Span": random.normal(size=120),
            "Batch": random.choice(list("PQRSTU"), 120),
        }
    )
    roles = STUDY.suggest_roles(table, Schema.infer(table), {})
    assert roles == {"target": ["Scheme"], "group": ["Batch"], "price": [], "inputs": ["Load", "Span"]}


def test_the_comparison_has_every_method_and_the_majority_scores_its_share():
    task = STUDY.sample()
    table = pd.concat([task.table, orders(1)]).assign(Order="x")
    model = studies.study("configurator").fit(Task(table, task.roles))
    scores = STUDY.compare(model).tables["accuracy"]["Accuracy"]
    assert len(scores) == 8
    assert scores["Majority class"] == pytest.approx(model.class_shares_.max(), abs=0.03)
    assert scores["Designwise default"] > scores["PCA-QPSO-SVM"] > scores["Majority class"]
