import io
import re

import numpy as np
import pandas as pd
import pytest

from core import read_table, records
from core.paths import SAMPLES
from core.performance import factorial_plan
from core.store import library
from pages.press_views.page import PAGE
from tests.helpers import fitted, model_bytes


@pytest.fixture
def beams(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Width": random.integers(20, 60, 40), "Depth": random.integers(80, 200, 40)})
    table["Area"], table["Wood"] = table["Width"] * table["Depth"], random.choice(["Ash", "Fir", "Oak"], 40)
    table["Load"] = (table["Area"] / 100 + 9 * (table["Wood"] == "Oak") + random.normal(0, 0.5, 40)).round(2)
    table.to_csv(tmp_path / "beams.csv", index=False)
    return tmp_path / "beams.csv"


@pytest.fixture
def two_responses(beams):
    table = read_table(beams)
    table["Mass"] = table["Area"] / 500 + np.random.default_rng(1).normal(0, 0.05, 40)
    record = fitted("performance", table, {"limits": "Load >= 40; Mass <= 11"}, responses=["Load", "Mass"])
    library.add("beams", model_bytes(record), replace=True)
    return {"source": "saved:beams"}


def table_of(page, link="Numbers"):
    return pd.read_csv(io.BytesIO(page.download(link)))


def test_the_verdict_follows_the_limits_and_the_design(visit):
    page = visit("performance")
    assert page.headline == "This design meets the limit"
    assert "Raise Stiffness ratio" in page.click("In words").text
    assert page.enter("At most", 2.9).headline == "Can't tell: the interval crosses a limit"
    assert page.drag("Stiffness ratio", 0).headline == "This design fails a limit"
    assert page.enter("Stiffness ratio", 0.6).headline == "Can't tell: this design is outside the data"
    assert page.click("Back to typical").drag("At most", -1).headline == "This design meets all limits"


def test_the_profiler_has_every_response_and_a_click_moves_the_design(visit, two_responses):
    page = visit("performance", two_responses)
    curves = table_of(page)
    assert set(curves["response"]) == {"Load", "Mass"}
    assert set(curves["variable"]) == {"Width", "Depth", "Wood"}
    assert page.send(page.control("profiler", "div"), [3, 0]).value("Wood") == "Ash"


def test_a_link_carries_all_that_the_sender_set(visit):
    sender = (
        visit("performance").enter("At least", 2.8).enter("Interval", "80%").drag("Tie rod bias (mm)", 20)
    )
    sender.run("Candidates").click("Keep this design as a candidate")
    sender.run("Tolerances").enter("Tolerance of Stiffness ratio", 0.05)
    assert "80% interval" in sender.text
    receiver = visit("performance", sender.link)
    for tab in ("Tolerances", "Candidates"):
        pd.testing.assert_frame_equal(table_of(receiver.run(tab)), table_of(sender.run(tab)))
        assert receiver.text == sender.text


def test_the_best_design_moves_the_sliders_and_keeps_a_lock_and_a_bound(visit):
    page = visit("performance").run("Best design").settle()
    ratio = page.value("Stiffness ratio")
    page.enter("lock.Stiffness ratio", True).enter("Highest Tie rod bias (mm)", 33).settle()
    assert "Sure to work" in page.text
    page.click("Load the sure design")
    assert (page.value("Stiffness ratio"), page.value("Tie rod bias (mm)")) == (ratio, "33")
    assert (
        "No design inside the data meets the limit Eccentricity"
        in page.enter("Lowest Eccentricity (mm)", -9).enter("Highest Eccentricity (mm)", -5).settle().text
    )


def test_what_was_typed_outlives_an_upload_a_refit_a_save_and_a_restart(visit, beams, tmp_path):
    page = visit("performance").drag("Stiffness ratio", 10).enter("At least", 2.7)
    page.run("Tolerances").enter("Tolerance of Eccentricity (mm)", 15)
    page.run("Candidates").click("Keep this design as a candidate")
    read_table(SAMPLES / "press" / "synthetic_designs.csv").head(1).to_csv(tmp_path / "more.csv", index=False)
    brief, verdict = page.upload(tmp_path / "more.csv").record.brief, page.headline
    assert [each.name for each in brief.candidates] == ["S1", "S2", "S3", "S4", "Design", "P001"]
    assert "lacks 'Tie rod diameter (mm)'" in page.upload(beams).text
    page.run("Data").set("multiselect", "Put removed rows back", [62]).click("Fit again")
    assert "Rows removed as bad: 5" in page.text
    assert page.headline == verdict
    page.run("Model").click("Fit as published, to see each of the paper's steps")
    assert "rows train the model" in page.text
    assert page.record.brief == brief
    verdict = page.headline
    assert page.save("frames").restarted().headline == verdict
    assert records.saved("frames").brief == brief


def test_an_upload_with_names_and_a_determined_column_works_in_every_view(visit, beams):
    page = visit("performance").fit(beams).enter("At least", 50).enter("Width", 40).enter("Depth", 150)
    assert "Set by the others: Area 6,000" in page.text
    assert not page.click("Surface").errors
    for tab in (*PAGE.views, "Data", "Model"):
        assert not page.run(tab).settle().errors, tab
    page.run("Next trials").enter("Plan", "Latin hypercube").enter("Variable 3", "").enter(
        "Variable 3", "Heat"
    )
    assert "Give 'Heat' two or more levels" in page.settle().text
    plan = table_of(page.enter("Levels of Heat", "5; 9").enter("Runs", 8).settle(), "Download the 8 runs")
    assert plan.shape == (8, 4) and plan["Heat"].between(5, 9).all()
    assert "at least 99 distinct rows" in page.enter("Interval", "99%").text


def test_candidates_are_judged_by_every_limit_and_their_area_follows(visit, two_responses, tmp_path):
    listed = pd.DataFrame({"Width": [30, 50, 30], "Depth": 140, "Area": [None, None, 7000], "Wood": "Oak"})
    listed.to_csv(tmp_path / "listed.csv", index=False)
    page = visit("performance", two_responses).run("Candidates").upload(tmp_path / "listed.csv")
    assert table_of(page)["overall verdict"].head(3).tolist() == ["meets", "fails", "meets"]
    assert "'Area' is given as 7,000" in page.text
    assert page.click("2").headline == "This design fails a limit: Mass"


def test_crossed_limits_give_no_verdict_in_any_view_and_can_be_mended(visit):
    page = visit("performance").enter("At most", 1.0)
    for tab in list(PAGE.views)[:4]:
        page.run(tab).settle()
        assert "must be less than" in page.errors[0]
        assert not re.search("meets|fails|Out of specification", page.text)
    assert page.clear("At most", "no limit").headline == "This design meets the limit"


def test_an_experiments_terms_are_changed_and_given_back_to_the_data(visit):
    runs = factorial_plan({"Heat": (150, 200), "Time": (2, 6), "Feed": (1, 3)}, replicates=2)
    noise = np.random.default_rng(0).normal(0, 1, 16)
    record = fitted(
        "performance", runs.assign(Yield=runs["Heat"] * runs["Time"] / 10 + noise), responses=["Yield"]
    )
    library.add("trial", model_bytes(record), replace=True)
    page = visit("performance", {"source": "saved:trial"}).run("Terms")
    assert "The data chose" in page.text
    assert "You chose" in page.click("term.Heat × Time").settle().text
    assert "Heat × Time" not in page.record.data.options["terms"]
    assert "The data chose" in page.click("Let the data choose").settle().text


def test_the_cheapest_design_is_found_tried_and_learned_from(visit, beams, tmp_path):
    page = visit("performance").fit(beams).run("Best design").enter("New formula", "cost = 2*widht + depth")
    assert "Did you mean 'Width'?" in page.text and "2*▸widht" in page.text
    page.enter("New formula", "cost = 2*width + depth").enter(
        "New limit", ">= 50; wood = oak; width is whole"
    )
    page.enter("Goal", "lowest cost").settle().click("Load the sure design")
    assert page.headline == "This design meets all limits"
    assert "is used by the goal" in page.enter("Formula cost", "").text
    page.run("Next trials").settle().click("Start these trials").settle()
    model, rows = records.open_record(page.record).model, page.record.version.rows
    first, second = (table_of(page, "Download the 5 runs"), page.record.brief.trials)
    assert len(second) == 5 and {each.design["Wood"] for each in second} == {"Oak"} == {*first["Wood"]}
    page.enter(f"{next(iter(model.regressors_))} of run 2", 52).click("Update with the results").settle()
    after = records.open_record(page.record)
    assert after.version.rows == rows + 1
    assert after.brief.under_way(after.model) == [second[0], *second[2:]]
    sheet = table_of(page, "Download the 4 runs")
    sheet.assign(Load=[51, 49, None, None]).to_csv(tmp_path / "sheet.csv", index=False)
    assert page.upload(tmp_path / "sheet.csv").settle().record.version.rows == rows + 3
    assert "Download the 2 runs" in " ".join(text for *_, text in page.nodes())
    for kind in (
        "Fill the gaps in the data",
        "Optimal plan within the limits",
        "Full factorial",
        "Central composite",
    ):
        assert page.enter("Plan", kind).settle().control("Start these trials", "button"), kind
