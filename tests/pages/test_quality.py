"""The quality page, as a visitor uses it."""

import io
import re

import numpy as np
import pandas as pd
import pytest

from core import load_model
from core.quality import NEW_RUNS, OWN_TABLE
from core.report import report
from core.samples import sample_model
from core.store import library, readings
from tests.quality.edits import rows

NEEDED, QUEUE, CALCULATOR = "Accuracy needed (%)", "Review queue", "Evidence calculator"


def queued(page):
    return int(re.search(r"(\d+) of \d+ runs to review", page.text)[1])


def written(path, table):
    table.to_csv(path, index=False)
    return path


def test_the_queue_holds_the_runs_that_a_batch_would_not_accept_and_a_click_opens_one(visit):
    page, runs = visit("quality").run(QUEUE).click("New runs"), pd.read_csv(NEW_RUNS)
    decided = sample_model("quality").decide(runs).set_axis(runs["Run"])
    queue = pd.read_csv(io.BytesIO(page.download("Queue, with reasons")))["Run"]
    assert set(queue) == set(decided.index[~decided["accepted"]])
    assert page.headline.startswith(queue.iloc[0])
    assert page.click(queue.iloc[-1]).headline.startswith(queue.iloc[-1])


def test_a_run_from_a_private_file_is_the_same_in_link_report_saved_model_and_presentation(visit, tmp_path):
    page = visit("quality").fit(written(tmp_path / "line.csv", rows(0, 90))).save("line")
    page.run(QUEUE).upload(written(tmp_path / "today.csv", rows(1, 7)), -1)
    shown = page.enter("Run", "R1003").enter("Heat", 209).headline
    assert shown.startswith("R1003")
    assert visit("quality", page.link).headline == page.restarted().headline == shown
    assert shown in report(page.record, "line").decode()
    assert visit("quality", page.save("line").link).headline == shown
    assert "of 7 runs to review" in page.run().text
    page.set("toggle", "Present", True)
    assert (page.headline, page.control("Run", "select")[3].count("R100")) == (shown, 7)


def test_a_file_of_runs_that_lacks_a_sensor_is_named(visit, tmp_path):
    page = visit("quality").run(QUEUE).upload(written(tmp_path / "other.csv", rows(1, 7)), -1)
    assert "other.csv cannot be used" in page.text
    assert "of 196 runs to review" in page.text


def test_a_confident_failure_is_red_and_never_called_accepted(visit, tmp_path):
    heat = np.random.default_rng(0).normal(size=300) + 8 * (np.arange(300) < 40)
    table = pd.DataFrame({"Heat": heat, "Result": np.where(heat > 4, "fail", "pass")})
    page = visit("quality").fit(written(tmp_path / "line.csv", table)).enter("run", "Row 2")
    assert [about["class"] for _, _, about, text in page.nodes() if text == "Graded fail"] == ["badge red"]
    assert "Failures: 40 of 40 caught, 0 missed" in page.text
    assert "ccepted" not in page.text
    assert "There is no run 'Row 999'" in page.enter("run", "Row 999").refusals[0]
    for tab, words in {
        "Data": "300 rows",
        "Fusion of this run": "Conflict",
        "Caught and missed": "Low",
    }.items():
        assert words in page.run(tab).text


def test_a_wild_reading_is_in_sight_and_needs_review_until_another_run_is_chosen(visit):
    page = visit("quality", {"in.Welding temperature (°C)": "400"})
    assert page.headline.endswith("cannot be graded")
    assert page.value("Welding temperature (°C)") == "400"
    assert "Readings changed" not in page.enter("Run", "R001").text


def test_asking_for_more_accuracy_lengthens_the_queue_and_leaves_the_sample_alone(visit):
    page = visit("quality").run(QUEUE)
    assert queued(page) < queued(page.enter(NEEDED, 93)) < queued(page.drag(NEEDED, -1)) == 196
    assert "These data cannot promise 99.9% accuracy" in page.run("Caught and missed").text
    assert "less than 100%" in page.enter(NEEDED, 250).refusals[0]
    assert sample_model("quality").accuracy == 0.9


def test_review_settings_travel_in_the_link_and_reach_the_saved_model(visit):
    sender = visit("quality").run(QUEUE).click("By thresholds").drag("Likeliest grade above (%)", 70)
    sender.enter("critical=2", True)
    assert queued(visit("quality", sender.link).run(QUEUE)) == queued(sender)
    sender.save("strict")
    saved = load_model(library.locate("strict"))
    assert (saved.policy_.thresholds.confidence, saved.policy_.critical) == (0.7, (1,))


@pytest.mark.parametrize(
    ("name", "value"), [("accuracy", "250"), ("critical", '["9"]'), ("accept_by", '"x"')]
)
def test_a_link_that_does_not_fit_is_named(visit, name, value):
    assert value.strip('["]') in " ".join(
        box.value for box in visit("quality", {f"set.{name}": value}).app.warning
    )


def test_costs_and_a_budget_follow_the_drag_and_reach_link_report_and_saved_model(visit, tmp_path):
    page = visit("quality").fit(written(tmp_path / "line.csv", rows(0, 90))).run(QUEUE).click("By costs")
    assert queued(page.enter("Cost of missing fail", 2)) < queued(page.enter("Cost of missing fail", 200))
    assert "against 100 to inspect all" in page.text
    assert "expected a number of reviews" in page.enter("Cost of missing fail", -1).refusals[0]
    assert queued(page.click("By budget").drag("Runs in 100 you can inspect", 30)) == pytest.approx(27, abs=2)
    assert "Failures caught: " in page.run("Caught and missed").text
    assert "against 100 to inspect all" in report(page.record, "line").decode()
    assert visit("quality", page.save("line").link).value("Cost of missing fail") == "200"
    saved = load_model(library.locate("line"))
    assert (saved.budget, saved.costs) == (0.3, {"fail": 200})


def test_grades_given_in_the_queue_feed_an_update_and_become_readings_once_saved(visit, tmp_path):
    page = visit("quality").fit(written(tmp_path / "line.csv", rows(0, 90))).run(QUEUE).drag(NEEDED, -1)
    page.upload(written(tmp_path / "today.csv", rows(1, 12).drop(columns="Result")), -1)
    names = []
    for grade in ("fail", "pass", "pass"):
        names.append(page.record.brief.run.name)
        page.click(f"grade={grade}")
    assert len(set(names)) == 3
    assert "; 3 graded" in page.restarted().run(QUEUE).text
    assert "accuracy on all 12 runs is about" in page.text
    page.save("line").run(QUEUE).click(names[0]).click("grade=pass").click(names[1]).click("Withdraw")
    kept = readings.table("line")
    assert dict(zip(kept["Run"], kept["Result"], strict=True)) == {names[0]: "pass", names[2]: "pass"}
    assert len(kept) == 2
    assert page.click("Update with 2 grades").run(QUEUE).record.version.rows == 92
    assert "The model has learned from these grades" in page.text


def test_the_calculator_keeps_each_tables_edits_and_can_start_again(visit):
    page = visit("quality").run(CALCULATOR)
    assert "All three rules favour 5" in page.text
    assert "Dempster favours Tumour" in page.click("Zadeh's paradox").text
    page.enter("remove", "Tumour").enter("rest", True)
    assert "Type each source's masses" in page.click(OWN_TABLE).text
    assert "Tumour" not in page.click("Zadeh's paradox").text
    assert "Dempster favours Tumour" in page.click("Start again").text
    assert "are the same set" in page.enter("add", "{Tumour}").errors[0]
    assert not page.enter("remove", "{Tumour}").errors


def test_uploaded_evidence_that_does_not_add_up_is_named_and_can_be_completed(visit, tmp_path):
    (tmp_path / "gauges.csv").write_text("Source,2,3,2 or 3,1\nEye,0.2,0,0.7,0.1\nGauge,0,0.6,0,0\n")
    page = visit("quality").run(CALCULATOR).upload(tmp_path / "gauges.csv", -1)
    assert "Source 'Gauge': the masses sum to 0.6" in page.text
    assert "All three rules favour 3" in page.enter("rest", True).text
    assert "All three rules favour 3" in visit("quality", page.link).run(CALCULATOR).text
