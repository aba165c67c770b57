"""`FusionClassifier` on data whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from core.errors import InputError
from core.quality import FusionClassifier, Thresholds, combine
from core.quality.fusion import sources
from core.quality.fusion.ensemble import fit_exponents, fuse


def overlapping(runs, seed):
    """Three Gaussian grades that no classifier can part well, and each run's true probabilities."""
    random = np.random.default_rng(seed)
    centres, grades = 1.5 * np.eye(3, 6), random.integers(3, size=runs)
    readings = centres[grades] + random.normal(size=(runs, 6))
    probabilities = np.exp(readings @ centres.T)
    return readings, grades, probabilities / probabilities.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def fitted():
    return FusionClassifier().fit(*overlapping(900, 0)[:2])


def test_default_masses_are_close_to_the_true_probabilities(fitted):
    readings, grades, probabilities = overlapping(10_000, 1)
    masses = fitted.predict_proba(readings)
    assert np.abs(masses - probabilities).mean() < 0.04
    assert masses.max(axis=1).mean() == pytest.approx(np.mean(fitted.predict(readings) == grades), abs=0.03)


def test_plain_dempster_is_overconfident():
    readings, grades, _ = overlapping(5_000, 1)
    decided = FusionClassifier.as_published().fit(*overlapping(900, 0)[:2]).decide(readings)
    assert decided["confidence"].mean() > np.mean(decided["grade"] == grades) + 0.1


@pytest.mark.parametrize("accuracy", [0.8, 0.9])
def test_accepted_runs_have_the_accuracy_asked_for(fitted, accuracy):
    readings, grades, _ = overlapping(10_000, 2)
    decided = fitted.with_review(accuracy=accuracy).decide(readings)
    assert 0.2 < decided["accepted"].mean() < 0.95
    assert np.mean((decided["grade"] == grades)[decided["accepted"]]) >= accuracy


def test_an_accuracy_out_of_reach_accepts_nothing_and_says_so(fitted):
    strict = fitted.with_review(accuracy=0.999)
    decided = strict.decide(overlapping(50, 3)[0])
    assert set(decided["decision"]) == {"uncertain"}
    assert "cannot promise 99.9%" in decided["reason"].mode()[0]
    assert "The most they can promise" in strict.notices_[0].text
    assert fitted.notices_ == strict.with_review(accuracy=0.9).notices_ == ()


def test_a_real_chance_of_a_critical_grade_always_goes_to_review(fitted):
    readings = overlapping(1_000, 4)[0]
    careful = fitted.with_review(thresholds=Thresholds(), critical=[2], critical_chance=0.1)
    decided, at_risk = careful.decide(readings), careful.predict_proba(readings)[:, 2] >= 0.1
    assert not decided["accepted"][at_risk].any()
    assert decided["accepted"][~at_risk].mean() > 0.95
    assert "critical grade ('2')" in decided["reason"][at_risk].mode()[0]


def test_the_published_preset_is_libsvm_then_plain_dempster_then_three_thresholds(task, sensors):
    published = FusionClassifier.as_published().fit(sensors, task.table["Grade"])
    features = published.ensemble_.features(published.X_)
    assert features.min(axis=0) == pytest.approx(0, abs=1e-6)
    assert features.max(axis=0) == pytest.approx(1)
    for source, kernel in zip(published.ensemble_.sources, ["rbf", "linear", "sigmoid"], strict=True):
        peer = SVC(C=1.828, gamma=0.1, kernel=kernel, decision_function_shape="ovo").fit(
            features, published.y_
        )
        assert source.classifier.svm.decisions(features) == pytest.approx(
            peer.decision_function(features), abs=0.02
        )
    fused = combine(published.observe(sensors).source_masses, range(5))
    *_, second, best = np.sort(fused.masses).T
    decided = published.decide(sensors)
    assert published.predict_proba(sensors) == pytest.approx(fused.masses)
    assert decided["conflict"].to_numpy() == pytest.approx(fused.conflict)
    assert (
        decided["accepted"].tolist()
        == ((best - second > 0.34) & (1 - best - second < 0.06) & (best > 0.6)).tolist()
    )


def test_exponents_count_copies_once_and_independent_sources_fully():
    _, grades, probabilities = overlapping(5_000, 5)
    equal, copies = np.full(3, 1 / 3), np.stack([probabilities] * 3, axis=1)
    assert fit_exponents(copies, grades, equal).sum() == pytest.approx(1, abs=0.06)
    logits = 1.5 * (1.5 * np.eye(3)[grades][:, None] + np.random.default_rng(0).normal(size=(5_000, 3, 3)))
    independent = np.exp(logits) / np.exp(logits).sum(axis=2, keepdims=True)
    assert fit_exponents(independent, grades, equal) == pytest.approx([1, 1, 1], abs=0.12)
    assert fuse(independent, np.ones(3)) == pytest.approx(combine(independent, range(3)).masses)


def test_a_few_telling_sensors_are_found_among_many():
    readings = np.random.default_rng(10).normal(size=(2_400, 150))
    failed = (readings[:, 0] > 1.3) | (readings[:, 1] - readings[:, 2] > 2)
    wide = FusionClassifier(particles=2, iterations=1).fit(readings[:400], failed[:400])
    assert wide.predict(readings[400:])[failed[400:]].mean() > 0.7
    assert wide.ensemble_.idle


def test_grades_that_are_noise_earn_no_confidence():
    random = np.random.default_rng(6)
    noise = FusionClassifier().fit(random.normal(size=(150, 80)), random.integers(2, size=150))
    decided = noise.decide(random.normal(size=(500, 80)))
    assert decided["confidence"].mean() < 0.62
    assert not decided["accepted"].any()


def test_wild_and_unread_runs_go_to_review(model, sensors):
    sure = sensors.loc[[model.decide(sensors)["confidence"].idxmax()]].astype(float)
    runs = pd.concat([sure] * 4, ignore_index=True)
    runs.loc[1, "Welding temperature (°C)"] = 2150
    runs.loc[2, :] = np.nan
    runs.loc[3, "Film tension (N)"] = np.nan
    decided = model.decide(runs)
    assert decided["accepted"].tolist() == [True, False, False, True]
    assert "Welding temperature" in decided["notices"][1]
    assert decided["reason"][2] == "Too many readings are missing."
    assert "Film tension" in decided["notices"][3]


def test_an_answer_ignores_column_order_other_rows_and_the_true_grade(model, task):
    whole = model.decide(task.table)
    pd.testing.assert_frame_equal(model.decide(task.table.iloc[5:8, ::-1].assign(Grade=1)), whole.iloc[5:8])
    assert model.decide(task.table.iloc[:0]).empty


def test_units_of_measurement_do_not_matter(fitted):
    readings, grades, _ = overlapping(900, 0)
    scale = 2.0 ** np.array([-30, -10, 0, 10, 20, 30])
    rescaled = FusionClassifier().fit(readings * scale, grades)
    assert rescaled.predict_proba(readings * scale) == pytest.approx(fitted.predict_proba(readings), abs=1e-3)


def test_text_columns_empty_cells_and_a_grade_seen_once():
    random = np.random.default_rng(7)
    table = pd.DataFrame(
        {"supplier": random.choice(["a", "b", "c"], 90), "heat": random.normal(size=90), "on": 1}
    )
    grades = pd.Series(np.where(table["supplier"] == "b", "scrap", "good"), dtype=object)
    table.loc[::9, "heat"], grades[0], grades[1] = np.nan, "odd", None
    mixed = FusionClassifier().fit(table, grades)
    decided = mixed.decide(pd.DataFrame({"supplier": ["a", "b", "z"], "heat": 0.1}))
    assert decided["decision"].tolist() == ["good", "scrap", "uncertain"]
    assert "'z' is not a known level" in decided["notices"][2]
    assert {"columns_left_out", "rows_left_out", "rare_classes"} <= {notice.name for notice in mixed.notices_}


def test_it_is_a_scikit_learn_classifier_and_repeats_exactly():
    readings, grades = load_iris(return_X_y=True)
    four = FusionClassifier(polynomial=True)
    assert cross_val_score(four, readings, grades, cv=3).mean() > 0.9
    first, second = (clone(four).fit(readings, grades) for _ in range(2))
    assert first.ensemble_.names[:2] == ["Tuned SVM", "Boosted trees"]
    assert {source.name for source in first.ensemble_.tried[2:]} == {"RBF", "Linear", "Sigmoid", "Polynomial"}
    assert np.array_equal(first.predict_proba(readings), second.predict_proba(readings))
    with pytest.raises(NotFittedError):
        four.predict(readings)


def test_a_large_table_is_calibrated_on_one_fold(monkeypatch):
    monkeypatch.setattr(sources, "EXACT_ROWS", 500)
    large = FusionClassifier(particles=2, iterations=1).fit(*overlapping(1_200, 8)[:2])
    readings, _, probabilities = overlapping(2_000, 9)
    assert len(large.held_out_.rows) == 240
    assert np.abs(large.predict_proba(readings) - probabilities).mean() < 0.07


@pytest.mark.parametrize(
    ("settings", "runs", "message"),
    [
        ({}, 6, "at least 10"),
        ({"accuracy": 90}, 40, "between 0 and 1"),
        ({"critical": "scrap"}, 40, "'scrap' is not in the data"),
        ({"costs": {"scrap": 5}}, 40, "costed grade 'scrap' is not in the data"),
        ({"costs": {1: float("nan")}}, 40, "expected a number of reviews"),
        ({"costs": 20}, 40, "a cost by grade"),
        ({"budget": 50}, 40, "share of the runs"),
        ({"preset": "best"}, 40, "not 'best'"),
    ],
)
def test_bad_settings_are_refused(settings, runs, message):
    with pytest.raises(InputError, match=message):
        FusionClassifier(**settings).fit(*overlapping(runs, 0)[:2])
