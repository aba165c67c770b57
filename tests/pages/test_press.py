import numpy as np
import pandas as pd
import pytest

from core import read_table, studies
from core.paths import SAMPLES
from core.store import library
from core.study import Task
from tests.helpers import model_bytes


@pytest.fixture
def beams(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Width": random.integers(20, 60, 40), "Depth": random.integers(80, 200, 40)})
    table["Area"], table["Wood"] = table["Width"] * table["Depth"], random.choice(["Ash", "Fir", "Oak"], 40)
    table["Load"] = (table["Area"] / 100 + 9 * (table["Wood"] == "Oak") + random.normal(0, 0.5, 40)).round(2)
    table.to_csv(tmp_path / "beams.csv", index=False)
    return tmp_path / "beams.csv"


def verdict(page):
    return page.app.subheader[0].value


def test_the_verdict_follows_the_limits_and_the_design(visit):
    page = visit("performance")
    assert verdict(page) == "This design meets the limit"
    assert "Raise Stiffness ratio" in page.text
    assert verdict(page.set("number_input", "Upper limit", 2.9)) == "Can't tell: the interval crosses a limit"
    assert verdict(page.set("select_slider", "Stiffness ratio", "0.3319")) == "This design fails a limit"
    page.set("toggle", "Type numbers", True).set("number_input", "Stiffness ratio", 0.6)
    assert verdict(page) == "Can't tell: this design is outside the data"
    assert "must be less than the upper limit" in page.set("number_input", "Upper limit", 1.0).text


def test_a_link_carries_the_design_the_limits_and_the_level(visit):
    sender = (
        visit("performance").set("number_input", "Lower limit", None).set("button_group", "Interval", "80%")
    )
    sender.set("select_slider", "Tie rod bias (mm)", "10")
    assert "80% interval" in sender.text
    assert verdict(sender).startswith("Expect")
    assert visit("performance", dict(sender.app.query_params)).text == sender.text


def test_the_best_design_moves_the_sliders_and_keeps_a_lock(visit):
    page = visit("performance").run("Best design")
    before = {slider.label: slider.value for slider in page.app.select_slider}
    page.set("multiselect", "Lock at this design's values", ["Stiffness ratio"]).click("Find the best design")
    assert "meets every limit" in page.text
    after = {slider.label: slider.value for slider in page.click("Move the sliders there").app.select_slider}
    assert after["Stiffness ratio"] == before["Stiffness ratio"]
    assert int(after["Tie rod bias (mm)"]) > int(before["Tie rod bias (mm)"])


def test_candidates_can_be_uploaded(visit, beams):
    page = visit("performance").run("Candidates").upload(SAMPLES / "press" / "synthetic_candidates.csv")
    assert page.app.dataframe[0].value["Verdict"].tolist() == [
        "meets",
        "fails",
        "meets",
        "can't tell",
        "meets",
    ]
    assert "lacks 'Tie rod diameter (mm)'" in page.click("Choose another file").upload(beams).text


def test_a_removed_row_goes_back_and_the_preset_changes(visit):
    page = visit("performance").run("Data")
    assert "Rows removed as bad: 6" in page.text
    assert (
        "Rows removed as bad: 5"
        in page.set("multiselect", "Put removed rows back", [62]).click("Fit again").text
    )
    page.run("Model").click("Fit as published, to see each of the paper's steps")
    assert "rows train the model" in page.text
    assert (
        "Rows removed as bad: 6"
        in page.set("selectbox", "Source", "Sample: Press frames (synthetic)").run("Data").text
    )


def test_an_upload_with_names_and_a_determined_column_works_in_every_tab(visit, beams):
    page = visit("performance").fit(beams).set("number_input", "Lower limit", 50.0)
    page.set("toggle", "Type numbers", True).set("number_input", "Width", 40.0).set(
        "number_input", "Depth", 150.0
    )
    assert "Set by the others: Area 6,000" in page.text
    for tab in (
        "Profiler",
        "Surface",
        "Candidates",
        "Best design",
        "Tolerances",
        "Data",
        "Model",
        "Plan experiments",
    ):
        assert not page.run(tab).settle().app.error, tab
    assert page.set("button_group", "Plan", "From bounds alone").app.dataframe[-1].value.shape == (20, 2)
    assert "at least 99 distinct rows" in page.set("button_group", "Interval", "99%").text


def test_candidates_are_judged_by_every_limit_and_their_area_follows(visit, beams, tmp_path):
    table = read_table(beams)
    table["Mass"] = table["Area"] / 500 + np.random.default_rng(1).normal(0, 0.05, 40)
    roles = {"responses": ["Load", "Mass"], "inputs": ["Width", "Depth", "Area", "Wood"]}
    model = studies.study("performance").fit(Task(table, roles, {"limits": "Load >= 40; Mass <= 11"}))
    library.add("beams", model_bytes(model), replace=True)
    listed = pd.DataFrame({"Width": [30, 50, 30], "Depth": 140, "Area": [None, None, 7000], "Wood": "Oak"})
    listed.to_csv(tmp_path / "listed.csv", index=False)
    page = visit("performance", {"source": "saved:beams"}).run("Candidates").upload(tmp_path / "listed.csv")
    shown = page.app.dataframe[0].value.head(3)
    assert shown["Verdict"].tolist() == ["meets", "fails", "meets"]
    assert shown["Verdict"].tolist() == studies.score(model, listed)["overall verdict"].tolist()
    assert shown["Because of"].tolist() == ["", "Mass", ""]


@pytest.mark.parametrize(
    "tab", ["Design rules", "Profiler", "Surface", "Candidates", "Best design", "Tolerances"]
)
def test_crossed_limits_give_no_verdict_in_any_tab(visit, tab):
    page = visit("performance").set("number_input", "Upper limit", 1.0).run(tab)
    assert ["must be less than" in error.value for error in page.app.error] == [True, True]
