"""Policies from costs and budgets, and grades that come from reviews."""

import numpy as np
import pandas as pd
import pytest

from core import load_model, quality, records
from core.cli import main
from core.quality import STUDY, FusionClassifier
from core.quality.review.fairness import Sampled, fair_accuracy
from core.store.readings import CHOSEN
from tests.helpers import as_record, opened
from tests.quality.test_answers import line


@pytest.fixture(scope="module")
def fitted():
    return FusionClassifier(costs={"fail": 20}, particles=2, iterations=1).fit(*line(1_000, 0))


def spent(decided, results):
    wrong = decided["accepted"] & (decided["grade"] != results)
    return 100 * np.mean(~decided["accepted"] + wrong * np.where(results == "fail", 20, 1))


def test_costs_review_exactly_the_runs_whose_risk_is_dearer_and_come_near_the_best_possible(fitted):
    sensors, results = line(10_000, 1)
    decided, chance = fitted.decide(sensors), fitted.predict_proba(sensors)[:, 0]
    usual = decided["reason"] != "The run is unlike every training run."
    assert (~decided["accepted"] == ((chance > 1 / 20) & (chance < 0.5)))[usual].all()
    odds = 0.06 / 0.94 * np.exp(2 * sensors["Heat"] - 2)
    best = pd.DataFrame({"grade": np.where(odds > 1, "fail", "pass"), "accepted": ~odds.between(1 / 19, 1)})
    assert spent(decided, results) < 1.15 * spent(best, results)
    promised = quality.costs(fitted, None).cost("Your policy")
    assert promised.low < spent(decided, results) < promised.high


def test_the_costs_shown_are_those_counted_by_hand(fitted):
    runs, costs = quality.training_runs(fitted), quality.costs(fitted, None)
    decided = fitted.judge(runs).assign(accepted=fitted.policy_.accepts(runs.masses))
    expected = [spent(decided, runs.recorded), 100, 100 * 20 * np.mean(runs.recorded == "fail")]
    assert costs.policies["Cost"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize("budget", [0, 0.05, 0.3, 1])
def test_a_budget_is_spent_and_not_overspent(fitted, budget):
    for critical in ((), ("fail",)):
        within = fitted.with_review(budget=budget, critical=critical, critical_chance=0.4)
        masses = within.held_out_.masses
        reviewed, forced = ~within.policy_.accepts(masses), (masses[:, 0] >= 0.4) & bool(critical)
        assert reviewed[forced].all()
        assert reviewed.mean() == pytest.approx(max(budget, forced.mean()), abs=0.005)
        assert any(notice.name == "over_budget" for notice in within.notices_) == (forced.mean() > budget)


def test_costs_overrule_the_accuracy_until_one_is_named_again(fitted):
    assert fitted.policy_.accuracy is None
    assert fitted.with_review(accuracy=0.9).policy_.costs == ()
    assert fitted.with_review(accuracy=0.9).with_review(costs={"fail": 20}).policy_ == fitted.policy_


def test_the_command_line_takes_a_cost_for_each_grade(tmp_path):
    pd.concat(line(120, 2, failing=0.2), axis=1).to_csv(data := tmp_path / "line.csv", index=False)
    flags = ["--cost", "fail", "20", "--cost", "pass", "2.5", "--out", str(tmp_path / "line.dwm")]
    main(["fit", "quality", str(data), *flags])
    assert load_model(tmp_path / "line.dwm").policy_.costs == (20, 2.5)


def test_accuracy_from_reviewed_runs_alone_is_that_of_all_runs(fitted):
    sensors, results = line(3_000, 3)
    decided = fitted.decide(sensors)
    right, accepted = (decided["grade"] == results).to_numpy(), decided["accepted"].to_numpy()
    sample = Sampled(decided["confidence"].to_numpy(), accepted, np.where(accepted, np.nan, right))
    estimate = fair_accuracy(fitted, sample, sample)
    assert right[~accepted].mean() < estimate.low < right.mean() < estimate.high
    assert estimate.value == pytest.approx(right.mean(), abs=0.015)
    rows = sensors.assign(Result=results)
    for sent in (rows[~accepted], rows.assign(Result=results.mask(accepted, ""))):
        assert "allowing for that" in STUDY.against_readings(fitted, sent)[0].text
    assert "allowing for that" not in STUDY.against_readings(fitted, rows)[0].text


def test_every_tenth_run_of_the_worklist_is_a_spot_check(fitted):
    runs = quality.new_runs(fitted, line(400, 4)[0])
    queue = quality.review_queue(fitted, runs).index
    listed = quality.worklist(runs, queue)
    assert listed[listed.isin(queue)].equals(queue)
    assert np.flatnonzero(~listed.isin(queue)).tolist() == list(range(9, len(listed), 10))


def test_reviewed_runs_are_learned_from_but_never_scored_until_the_rest_arrive():
    record = as_record(FusionClassifier(particles=2, iterations=1).fit(*line(100, 5, failing=0.2)))
    later = pd.concat(line(40, 6, failing=0.2), axis=1).round(3).astype("str")
    record = records.with_reviews(record, later.head(8).assign(**{CHOSEN: "yes"}))
    record = records.adopt(
        record, records.update(opened(record), records.unseen_reviews(opened(record)), "reviews")
    )
    assert records.unseen_reviews(opened(record)).empty
    record = records.adopt(record, records.refit(opened(record), "another seed", {"seed": 1}))
    model = opened(record).model
    assert (model.n_rows_, model.held_out_.rows.max()) == (108, 99)
    assert sorted(STUDY.validate(model).tables["runs"].index) == list(range(100))
    whole = records.update(opened(record), later, "the whole day").estimator.value
    assert (whole.n_rows_, whole.chosen_.sum()) == (140, 0)
