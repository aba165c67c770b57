"""Rare failures reach a person, and every front end says the same of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from core import load_model
from core.quality import FusionClassifier, Thresholds, answers
from core.quality.fusion import sources
from core.quality.review import open_run, trade_off
from core.quality.study import STUDY
from core.records import load_record
from tests.helpers import as_record, opened, report_of, validated

RELEASED = Path(__file__).parents[1] / "released" / "format-1"


def line(runs, seed, failing=0.06, hotter=2):
    """A synthetic line whose few failures run only somewhat hotter."""
    random = np.random.default_rng(seed)
    failed = random.random(runs) < failing
    sensors = pd.DataFrame(random.normal(size=(runs, 3)), columns=["Heat", "Speed", "Load"])
    sensors["Heat"] += hotter * failed
    return sensors, pd.Series(np.where(failed, "fail", "pass"), name="Result")


def missed(model):
    sensors, _ = line(2_000, 1, failing=1)
    return np.mean(model.decide(sensors)["decision"] == "pass")


@pytest.fixture(scope="module")
def fitted():
    return FusionClassifier(particles=2, iterations=1).fit(*line(1_500, 0))


@pytest.fixture(scope="module")
def checked(fitted):
    return validated(as_record(fitted))


def test_nine_failures_in_ten_are_caught_though_accuracy_alone_would_let_most_pass(fitted, checked):
    assert 0.03 < missed(fitted) < 0.15
    assert missed(fitted.with_review(accuracy=0.97)) < 0.05
    assert missed(fitted.with_review(thresholds=Thresholds(confidence=0.5))) > 0.5
    assert fitted.decide(line(2_000, 2)[0])["accepted"].mean() > 0.5
    assert "no_better_than_commonest" not in {
        notice.name for notice in checked.version.checks.validation.notices
    }


def test_a_large_table_catches_them_too_and_stays_calibrated(monkeypatch):
    monkeypatch.setattr(sources, "EXACT_ROWS", 500)
    large = FusionClassifier(particles=2, iterations=1).fit(*line(2_000, 3))
    assert missed(large) < 0.17
    assert large.predict_proba(line(5_000, 4)[0])[:, 0].mean() == pytest.approx(0.06, abs=0.015)


def test_the_headline_counts_failures_and_follows_the_review_settings(checked):
    for brief in ({}, {"accept_by": "thresholds", "thresholds": Thresholds()}):
        under = opened(checked, **brief)
        validation = under.checks.validation
        runs, masses = (validation.tables[name] for name in ("runs", "masses"))
        failures = runs["grade"] == 0
        passed = np.sum(failures & runs["accepted"] & (masses[1] > masses[0]))
        counts = f"Failures: {failures.sum() - passed} of {failures.sum()} caught, {passed} missed"
        assert validation.headline.startswith(counts)
        assert under.sections("model")[0].text.startswith(counts)
        assert trade_off.outcome(under.model, checked.version.checks.validation).headline().startswith(counts)
    assert passed > failures.sum() / 2
    assert "(90% accuracy asked)" in checked.version.score
    report = report_of(checked, critical=("fail",)).decode()
    assert "Critical runs: " in report
    assert "(90% accuracy asked)" not in report


def test_without_a_plain_failure_the_headline_names_the_grade_worst_served(model, validation):
    table = trade_off.outcome(model, validation).by_grade
    assert validation.headline.startswith(f"Grade {table['Caught'].idxmin()} (worst served): ")


def test_a_verdict_names_the_grade_and_is_green_only_for_a_good_run():
    fitted = FusionClassifier().fit(*line(600, 7, failing=0.1, hotter=3))
    sensors = pd.DataFrame({"Heat": [3.3, -0.5, 2.3], "Speed": 0.0, "Load": 0.0})
    runs = open_run.new_runs(fitted, sensors)
    verdicts = [
        answers.verdict(fitted, open_run.observed(fitted, open_run.OpenRun.of(fitted, runs, at)))
        for at in range(3)
    ]
    assert [(one.status, one.tone) for one in verdicts] == [
        ("Graded fail", "bad"),
        ("Graded pass", "good"),
        ("Needs review", "review"),
    ]
    batch = STUDY.answer(fitted, sensors)
    assert batch["decision"].tolist() == ["fail", "pass", "uncertain"]
    assert batch["reason"][2].startswith("It could be fail")
    assert verdicts[2].text.startswith(batch["reason"][2])


def test_a_grade_too_rare_to_vouch_for_is_named_and_none_of_its_runs_would_pass():
    sensors, results = line(200, 5, failing=0.02)
    rare = FusionClassifier().fit(sensors, results)
    assert any("Too rare to vouch for at 90%: 'fail'" in notice.text for notice in rare.notices_)
    assert (trade_off.outcome(rare, None).caught, trade_off.outcome(rare, None).missed) == (
        np.sum(results == "fail"),
        0,
    )


@pytest.mark.parametrize("name", ["quality", "quality-rare"])
def test_a_released_model_is_protected_per_grade_when_opened(name):
    old = opened(load_record(RELEASED / f"{name}.dwm"))
    held = old.model.held_out_
    wrong = old.model.policy_.accepts(held.masses) & (held.masses.argmax(axis=1) != held.y)
    assert len(old.model.policy_.limits) == len(old.model.classes_)
    assert pd.Series(wrong).groupby(held.y).mean().max() <= 0.1
    assert old.checks.validation is None or " caught, " in old.checks.validation.headline


def test_the_published_preset_has_the_papers_thresholds_only():
    named = FusionClassifier(preset="published").fit(*line(200, 6))
    assert named.get_params() == FusionClassifier.as_published().get_params()
    for model in (named, load_model(RELEASED / "quality-published.dwm")):
        assert (model.policy_.thresholds, model.policy_.limits) == (Thresholds(0.34, 0.06, 0.6), ())
