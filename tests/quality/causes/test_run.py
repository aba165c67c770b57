import numpy as np
import pandas as pd
import pytest

from core import quality
from core.brief import values_of
from tests.helpers import fitted, opened, report_of
from tests.quality.causes.lines import line

RUN = {"Die age": 92.0, "Heat": 203.0, "Current": 30.3, "Damp": 40.0, "Crew": "Late"}


@pytest.fixture(scope="module")
def record():
    return fitted("quality", line(0, 600), {"particles": 2, "iterations": 1})


@pytest.fixture(scope="module")
def model(record):
    return opened(record).model.with_review(costs={"fail": 10})


@pytest.fixture(scope="module")
def explainer(model):
    return quality.Explainer(model, quality.sought_grades(model))


def passes(model, **changes):
    return (
        model.decide(pd.DataFrame(RUN | changes, range(np.size([*changes.values(), 0][0]))))["decision"]
        == "pass"
    )


def test_the_old_die_is_what_pushes_the_run(model, explainer):
    chance, pushes = explainer.pushes(model, values_of(model.schema_, RUN))
    assert pushes.index[0] == "Die age"
    assert not {"Heat", "Current"} <= set(pushes.index)
    usual = RUN | {"Die age": float(pushes["Usual"].iloc[0])}
    expected = model.predict_proba(pd.DataFrame([RUN, usual]))[:, 0]
    assert [chance, pushes["Chance if usual"].iloc[0]] == pytest.approx(expected, abs=0.01)


def test_the_change_is_the_smallest_that_enumeration_finds(model, explainer):
    stops = np.array(model.schema_["Die age"].stops)
    clearing = stops[passes(model, **{"Die age": stops})]
    remedy = explainer.remedy(model, values_of(model.schema_, RUN), ["Die age"])
    assert remedy.changes == {"Die age": clearing[np.abs(clearing - 92).argmin()]}


@pytest.mark.parametrize("adjustable", [["Die age", "Crew"], ["Die age", "Heat", "Damp", "Crew"]])
def test_only_adjustable_settings_change_and_the_run_then_passes(model, explainer, adjustable):
    changes = explainer.remedy(model, values_of(model.schema_, RUN | {"Damp": None}), adjustable).changes
    assert set() < set(changes) <= set(adjustable)
    assert passes(model, **{"Damp": np.nan} | changes).all()


def test_no_change_is_promised_where_none_clears_the_run(model, explainer):
    assert "No change to" in explainer.remedy(model, values_of(model.schema_, RUN), ["Crew"]).text
    good = values_of(model.schema_, RUN | {"Die age": 20.0, "Heat": 195.0, "Current": 29.5})
    assert explainer.remedy(model, good, ["Heat"]).text == "This run needs no change."


def test_the_report_has_the_rules_and_says_that_they_are_association(record):
    text = report_of(record, adjustable=("Die age",)).decode()
    assert "Die age above 80: " in text
    assert "association, not proof" in text


def test_the_report_says_why_a_training_run_has_two_chances(model):
    runs, grades = quality.training_runs(model), quality.sought_grades(model)
    final = model.predict_proba(model.schema_.decode(runs.readings))[:, grades[0]]
    at = int(np.abs(final - runs.masses[:, grades[0]]).argmax())
    brief = quality.QualityBrief().opening(quality.OpenRun.of(model, runs, at))
    text = quality.STUDY.findings(model, brief)[-1].text
    assert f"start from {final[at]:.0%}" in text
    assert f"they give {runs.masses[at, grades[0]]:.0%}" in text


def test_nothing_is_found_on_noise():
    table = line(1, 300).assign(Result=line(2, 300)["Result"])
    model = opened(fitted("quality", table, {"preset": "published"})).model
    assert quality.Causes.of(model, (0,)).title == "Nothing found that goes with failure"
