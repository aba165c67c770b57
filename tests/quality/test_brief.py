"""What a user sets outlasts refits, updates and links, and every front end answers from it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import quality, records
from core.quality import OWN_TABLE, STUDY, OpenRun, QualityBrief, Thresholds, TypedEvidence
from core.records import links
from core.store import library, record_bytes
from core.study import Task
from tests.helpers import as_record, fitted, opened, report_of
from tests.quality.edits import rows

QUICK = {"particles": 2, "iterations": 1}


@pytest.fixture(scope="module")
def record():
    return fitted("quality", rows(0, 90), QUICK | {"accuracy": 0.8, "critical": "fail"})


def run_of(record, table):
    model = opened(record).model
    return OpenRun.of(model, quality.new_runs(model, table), 0)


def test_an_update_from_readings_keeps_old_rows_roles_accuracy_and_critical_grade(record):
    library.add("line", record_bytes(record))
    library.add_readings("line", rows(1, 30).drop(columns="Run").to_dict("records"), None)
    before = opened(record)
    after = opened(records.adopt(record, records.update_from_readings(before, "line")))
    assert (after.version.rows, after.model.accuracy, after.model.policy_.critical) == (120, 0.8, (0,))
    assert records.task_of(after).roles == records.task_of(before).roles
    assert list(after.version.contest.scores) == ["Log loss", "Share of critical runs missed"]
    assert after.brief.run == before.brief.run
    assert records.unseen_readings(after, "line").empty


def test_losses_count_the_failures_that_pass_unreviewed(record):
    model, table = (
        opened(record, critical=(), accept_by="thresholds", thresholds=Thresholds()).model,
        rows(2, 300),
    )
    losses, failed = STUDY.losses(model, Task(table, {"target": ["Result"]})), (table["Result"] == "fail")
    passed = model.decide(table)["decision"] == "pass"
    assert losses["Share of failures missed"].mean() == pytest.approx(passed[failed].mean())
    assert passed[failed].any()
    own = model.predict_proba(table)[np.arange(300), (~failed).astype(int)]
    assert losses["Log loss"].to_numpy() == pytest.approx(-np.log(own.clip(1e-3)))


def test_link_and_report_show_a_run_from_a_private_file_as_a_batch_grades_it(record):
    table = rows(3, 1).assign(Supplier="East")
    sent = record.brief.opening(run_of(record, table)).put("design", {"Heat": 221.0})
    model = opened(record).model
    received, unread = links.brief_in(links.parameters(sent, record.brief), record.brief, model.schema_)
    shown, batch = STUDY.highlight(model, received), STUDY.answer(model, table.assign(Heat=221.0)).iloc[0]
    assert (received, unread) == (sent, [])
    assert shown.table.loc["Fused"].max() == pytest.approx(batch["confidence"], abs=1e-4)
    assert "East" in shown.notices[0].text == batch["notices"]
    assert shown.title in report_of(replace(record, brief=received)).decode()


def test_a_link_carries_any_run_of_the_sample(model):
    brief, runs = QualityBrief.of(model), quality.new_runs(model, pd.read_csv(quality.NEW_RUNS))
    sent = brief.opening(OpenRun.of(model, runs, 3)).put("design", {"Welding temperature (°C)": 400.0})
    assert links.brief_in(links.parameters(sent, brief), brief, model.schema_) == (sent, [])


def test_a_training_run_is_held_out_until_a_reading_is_changed(record):
    model, brief = opened(record).model, record.brief
    assert brief.observed(model).masses.max() == pytest.approx(model.held_out_.masses.max(axis=1).min())
    assert brief.put("design", {"Heat": 190.0}).observed(model).recorded is None


def test_a_refit_as_published_takes_the_papers_thresholds_unless_the_user_chose(record):
    published = records.adopt(record, records.refit(opened(record), "", {"preset": "published"}))
    assert opened(published).model.policy_.thresholds == quality.PUBLISHED_THRESHOLDS
    assert opened(published, accept_by="accuracy").model.policy_.accuracy == 0.8


def test_a_training_run_gains_a_sensor_that_a_refit_adds(record):
    narrow = fitted("quality", rows(0, 90), QUICK, inputs=["Heat"])
    wide = opened(records.adopt(narrow, record.version))
    assert wide.brief.run.name == narrow.brief.run.name
    assert wide.brief.observed(wide.model).recorded is not None


def test_warnings_about_the_promise_follow_the_brief(record):
    def warned(record, accuracy):
        return "accuracy_out_of_reach" in {
            notice.name for notice in opened(record, accuracy=accuracy).notices
        }

    assert warned(record, 0.999)
    assert not warned(fitted("quality", rows(0, 90), QUICK | {"accuracy": 0.999}), 0.7)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("accuracy", 250.0),
        ("critical_chance", 0.0),
        ("critical", ("scrap",)),
        ("thresholds", Thresholds(lead=-1)),
        ("run", OpenRun("R1", {"Colour": 3.0})),
        ("evidence", {OWN_TABLE: TypedEvidence(("a", "b"), ((1.0,),))}),
    ],
)
def test_nonsense_is_named_and_set_aside(record, name, value):
    found = records.open_record(as_record(record, **{name: value}))
    assert len(found.dropped) == 1
    assert found.highlight().title


def test_sets_can_be_added_and_removed_and_the_other_masses_stay():
    table = quality.example_evidence("Zadeh's paradox")
    changed = table.with_sets(["Meningitis", "Tumour", "any"])
    assert changed.sets == ["Meningitis", "Tumour", "any"]
    assert changed.rows[0] == ("First doctor", 0.99, 0.01, 1.0, None)
    assert TypedEvidence.of(changed.frame()) == changed
