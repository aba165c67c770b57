"""The quality page, as a visitor uses it."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from core.quality import NEW_RUNS
from core.samples import sample_model
from pages.quality_views import run

NEEDED = "Accuracy needed (%)"


def queued(page):
    return int(re.search(r"(\d+) of \d+ runs to review", page.text)[1])


def test_it_opens_on_a_run_with_the_models_answer(visit):
    page, decided = visit("quality"), sample_model("quality").decide(pd.read_csv(NEW_RUNS))
    at = decided["confidence"].idxmin()
    assert f"R{197 + at} may be grade {decided['grade'][at]}" in page.app.subheader[0].value
    assert f"Conflict: **{decided['conflict'][at]:.0%}**" in page.text
    assert queued(page) == (~decided["accepted"]).sum()


def test_the_report_shows_the_run_on_the_page(visit, monkeypatch):
    reported = []

    def present(view, shown=run.present):
        reported.append(shown(view))
        return reported[-1]

    monkeypatch.setattr(run, "present", present)
    page = visit("quality", {"in.review.run": "R203", "in.Welding temperature (°C)": "400"})
    page.app.session_state["save-quality"] = True
    assert page.run().app.subheader[0].value == reported[-1].title == "R203 cannot be graded"


def test_a_confident_failure_is_red_and_never_called_accepted(visit, tmp_path):
    heat = np.random.default_rng(0).normal(size=200) + 8 * (np.arange(200) < 40)
    pd.DataFrame({"Heat": heat, "Result": np.where(heat > 4, "fail", "pass")}).to_csv(
        tmp_path / "line.csv", index=False
    )
    page = visit("quality").fit(tmp_path / "line.csv").set("selectbox", "Run", "Row 2")
    assert ":red-badge[Graded fail]" in page.text
    assert "Failures: 40 of 40 caught, 0 missed" in page.text
    assert "ccepted" not in page.text


def test_a_wild_reading_needs_review_until_another_run_is_chosen(visit):
    page = visit("quality", {"in.review.run": "R200", "in.Welding temperature (°C)": "400"})
    assert "R200 cannot be graded" in page.text
    page.set("selectbox", "Run", "R201")
    assert "Readings changed" not in page.text
    assert set(page.app.query_params) == {"in.review.run"}


def test_asking_for_more_accuracy_lengthens_the_queue_and_leaves_the_sample_alone(visit):
    page = visit("quality", {"in.review.runs": "Training runs"})
    before = queued(page)
    assert before < queued(page.set("slider", NEEDED, 93.0)) <= 196
    assert queued(page.set("slider", NEEDED, 99.9)) == 196
    assert "These data cannot promise 99.9% accuracy" in page.text
    assert sample_model("quality").accuracy == 0.9


def test_a_critical_grade_travels_in_the_link_and_reaches_the_batch(visit):
    sender = visit("quality").set("multiselect", "Critical grades", ["2"])
    receiver = visit("quality", dict(sender.app.query_params))
    assert queued(receiver) == queued(sender)
    scored = receiver.run("Batch").upload(NEW_RUNS, -1).app.dataframe[-1].value
    assert set(scored["accepted"][scored["prediction"] == 2]) == {False}


@pytest.mark.parametrize(
    ("name", "value"),
    [("run", "R999"), ("accuracy", "250"), ("critical", '["9"]'), ("critical", "5"), ("mode", "x")],
)
def test_a_link_that_does_not_fit_is_named(visit, name, value):
    assert f"review.{name} = {value} does not fit" in visit("quality", {f"in.review.{name}": value}).text


def test_the_calculator_opens_on_the_paper_and_shows_zadehs_paradox(visit):
    assert "All three rules favour 5" in visit("quality").run("Evidence calculator").text
    zadeh = visit("quality", {"in.tab.evidence": "Zadeh's paradox"}).run("Evidence calculator")
    assert "Dempster favours Tumour" in zadeh.text


def test_uploaded_evidence_that_does_not_add_up_is_named_and_can_be_completed(visit, tmp_path):
    (tmp_path / "gauges.csv").write_text("Source,2,3,2 or 3,1\nEye,0.2,0,0.7,0.1\nGauge,0,0.6,0,0\n")
    page = visit("quality", {"in.tab.evidence": "Your own table"}).run("Evidence calculator")
    assert "Source 'Gauge': the masses sum to 0.6" in page.upload(tmp_path / "gauges.csv", -1).text
    assert (
        "All three rules favour 3" in page.set("toggle", "What a row leaves over is “don't know”", True).text
    )


def test_an_upload_is_fitted_and_every_tab_draws(visit, tmp_path):
    iris = load_iris(as_frame=True)
    iris.data.assign(Grade=iris.target_names[iris.target]).to_csv(tmp_path / "iris.csv", index=False)
    page = visit("quality").fit(tmp_path / "iris.csv")
    assert "Row 2 is setosa" in page.set("selectbox", "Run", "Row 2").text
    for tab, words in {"Data": "150 rows", "Model": "Fusion gains nothing", "Method": "Dempster"}.items():
        assert words in page.run(tab).settle().text
