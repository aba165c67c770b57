import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

from core.quality.causes.rules import find_rules
from core.tables import Schema
from core.validation import Splitter
from tests.quality.causes.lines import line


def rules_of(table, failed, groups=None):
    table = pd.DataFrame(table).rename(columns=str)
    schema = Schema.infer(table)
    values = schema.encode(table).values
    found = find_rules(schema, values, np.asarray(failed), Splitter.of(values, groups))
    return {" and ".join(sorted(each.words(schema) for each in rule.conditions)): rule for rule in found}


@pytest.mark.parametrize("sort", [False, True])
def test_a_threshold_is_found_and_a_follower_is_not_blamed(sort):
    table = line(0, 3_000).sort_values("Result") if sort else line(0, 3_000)
    failed, old = table.pop("Result") == "fail", table["Die age"] > 80
    rules = rules_of(table, failed)
    (heat,) = (rule for words, rule in rules.items() if words.startswith("Heat above"))
    assert len(rules) == 2
    assert [(table.columns[each.sensor], each.follows) for each in heat.companions] == [("Current", True)]
    found = rules["Die age above 80"]
    assert (found.everywhere.rate, found.everywhere.other_rate) == (failed[old].mean(), failed[~old].mean())
    assert found.avoided == pytest.approx(failed[old].sum() - old.sum() * failed[~old].mean(), rel=0.05)
    assert found.confirmation.runs + found.confirmation.other_runs == pytest.approx(1_500, rel=0.15)


def test_two_conditions_a_level_and_gaps():
    table, random = line(1, 3_000).drop(columns="Result"), np.random.default_rng(5)
    inside = (table["Damp"] < 40) & (table["Crew"] == "Night")
    failed = random.random(3_000) < np.where(inside, 0.4, 0.02)
    table["Damp"] = table["Damp"].mask(random.random(3_000) < 0.03)
    assert "Crew is Night and Damp below 40" in rules_of(table, failed)


def test_levels_that_fail_alike_are_one_condition():
    table, random = line(1, 3_000).drop(columns="Result"), np.random.default_rng(5)
    inside = (table["Damp"] < 35) & (table["Crew"] != "Late")
    failed = random.random(3_000) < np.where(inside, 0.4, 0.02)
    assert list(rules_of(table, failed)) == ["Crew is Early or Night and Damp below 35"]
    table["Tool"] = random.choice(list("ABCDEFGHIJKL"), 3_000)
    failed = random.random(3_000) < np.where(table["Tool"].isin(list("CFK")), 0.25, 0.02)
    assert list(rules_of(table, failed)) == ["Tool is C, F or K"]


def test_both_ends_of_a_sensor_can_fail():
    table = line(2, 3_000)[["Die age", "Damp"]]
    failed = np.random.default_rng(5).random(3_000) < np.where(table["Die age"].between(10, 90), 0.02, 0.4)
    assert set(rules_of(table, failed)) == {"Die age below 10", "Die age above 90"}


@pytest.mark.parametrize("kind", ["independent", "wandering", "batches"])
def test_noise_seldom_gives_a_rule(kind):
    claimed = 0
    for seed in range(20):
        random, groups = np.random.default_rng(seed), None
        values = random.normal(size=(800, 9))
        if kind == "wandering":
            values = lfilter([0.2], [1, -0.98], values, axis=0)
        elif kind == "batches":
            groups = random.integers(25, size=800)
            values = values[groups] + 0.1 * random.normal(size=values.shape)
        claimed += bool(
            rules_of(values[:, 1:], random.random(800) < expit(-2.5 + 1.5 * values[:, 0]), groups)
        )
    assert claimed <= 2


def test_a_few_failures_confirm_nothing():
    values = np.random.default_rng(0).normal(size=(200, 3))
    assert rules_of(values, values[:, 0] >= np.sort(values[:, 0])[-5]) == {}


def test_a_large_table_is_searched_on_a_sample_and_counted_in_full():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(60_000, 3)).round(3), columns=["Heat", "Damp", "Wear"])
    hot = table["Heat"] > 2
    failed = random.random(60_000) < np.where(hot, 0.05, 0.001)
    found = rules_of(table, failed)["Heat above 2"]
    assert (found.everywhere.rate, found.everywhere.other_rate) == (failed[hot].mean(), failed[~hot].mean())
    assert found.confirmation.runs + found.confirmation.other_runs == pytest.approx(30_000, rel=0.25)
