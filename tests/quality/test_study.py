"""The study from a table to tabs, the review queue and a model file."""

import runpy
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

from core import load_model, read_table, save_model
from core.paths import SAMPLES
from core.quality import Thresholds, answers
from core.quality.review import open_run
from core.quality.study import NEW_RUNS, STUDY
from core.study import Checks, Task
from core.tables import Schema


def fit_table(table, **roles):
    return STUDY.fit(Task(table, STUDY.suggest_roles(table, Schema.infer(table), roles)))


def test_the_sample_is_what_its_generator_writes(task, sensors, model):
    folder = SAMPLES / "stringer_line"
    for name, table in runpy.run_path(str(folder / "generate.py"))["tables"]().items():
        pd.testing.assert_frame_equal(table, pd.read_csv(folder / name))
    assert sensors.shape == (196, 86)
    assert len(model.schema_.columns) == (sensors.nunique() > 1).sum() < 86
    assert model.class_names == ["1", "2", "3", "4", "5"]


def test_roles_are_suggested(task, model):
    roles = STUDY.suggest_roles(task.table, Schema.infer(task.table), {})
    assert roles == {"target": ["Grade"], "name": ["Run"], "group": [], "inputs": model.schema_.names}
    batched = task.table.assign(Batch=np.arange(196) // 14)
    assert STUDY.suggest_roles(batched, Schema.infer(batched), {}) == roles | {"group": ["Batch"]}


def test_a_column_that_gives_the_grade_away_is_named(task):
    table = task.table.assign(Price=100 - 7 * task.table["Grade"])
    notices = STUDY.review(Task(table, {"target": ["Grade"], "inputs": ["Price", "Film tension (N)"]}))
    assert "'Price' alone gives the answer away" in notices[0].text


def test_a_saved_model_keeps_its_answers_and_review_settings(task, tmp_path):
    fitted = STUDY.fit(replace(task, options={"critical": "4, 5", "accuracy": 0.8}))
    save_model(fitted, tmp_path / "line.dwm")
    reopened, runs = load_model(tmp_path / "line.dwm"), read_table(NEW_RUNS)
    answers = STUDY.answer(reopened, runs)
    pd.testing.assert_frame_equal(answers, STUDY.answer(fitted, runs))
    assert not answers["accepted"][answers["prediction"] >= 4].any()
    assert answers["accepted"][answers["prediction"] < 4].any()
    assert STUDY.validate(reopened).headline == STUDY.validate(fitted).headline


def test_validation_scores_every_run_once_and_every_method(validation, task):
    scores, runs, masses = (validation.tables[name] for name in ("scores", "runs", "masses"))
    assert set(scores.index) == {
        "Tuned SVM",
        "Boosted trees",
        "RBF",
        "Linear",
        "Sigmoid",
        "Soft voting",
        "Stacking",
        "Plain Dempster",
        "Fused",
    }
    assert sorted(runs.index) == list(range(196))
    right = masses.sort_index().to_numpy().argmax(axis=1) + 1 == task.table["Grade"]
    assert scores.loc["Fused", "Accuracy"] == pytest.approx(right.mean())
    assert scores["Support vectors"].count() == 4
    assert validation.notices[0].name == "fusion_gains_nothing"


def test_validation_keeps_groups_together():
    random = np.random.default_rng(0)
    batch = np.repeat(np.arange(40), 5)
    # A batch's runs are near copies, and its grade is a coin toss.
    table = pd.DataFrame(random.normal(size=(40, 8))[batch] + 0.01 * random.normal(size=(200, 8))).add_prefix(
        "s"
    )
    table = table.assign(batch=batch, grade=random.integers(2, size=40)[batch])
    validation = STUDY.validate(fit_table(table, group=["batch"]))
    assert validation.tables["scores"].loc["Fused", "Accuracy"] < 0.7
    assert "no_better_than_commonest" in {notice.name for notice in validation.notices}


def test_a_grade_that_is_never_predicted_is_named(task):
    table = task.table.copy()
    table.iloc[0, -1] = 9
    fitted = fit_table(table)
    _, _, accuracy, _, counts, *_ = STUDY.sections(fitted, "model", Checks(STUDY.validate(fitted)))
    assert any("never predicts grade '9'" in notice.text for notice in accuracy.notices)
    assert counts.table.loc["9"].sum() == 1


@pytest.mark.parametrize("preset", ["default", "published"])
def test_every_section_draws(task, preset):
    fitted = STUDY.fit(replace(task, table=task.table.head(80), options={"preset": preset}))
    checks = Checks(STUDY.validate(fitted), STUDY.compare(fitted))
    for section in STUDY.sections(fitted, "data", checks) + STUDY.sections(fitted, "model", checks):
        assert section.table is not None or section.text
        assert section.figure is None or go.Figure(section.figure.to_dict()).data
    accuracy = checks.comparison.tables["scores"]["Accuracy"]
    assert accuracy["Default"] > accuracy["Commonest grade"] + 0.3


def test_the_per_grade_table_follows_the_review_settings(model, validation):
    def fates(fitted):
        return next(
            one.table
            for one in STUDY.sections(fitted, "model", Checks(validation))
            if one.title.startswith("What becomes")
        )

    assert fates(model).sum(axis=1).tolist() == np.bincount(model.y_).tolist()
    assert (
        fates(model.with_review(critical=[5])).loc["Grade 5", "Graded rightly"]
        == 0
        < fates(model).loc["Grade 5"].iloc[0]
    )


def test_the_queue_holds_the_unaccepted_runs_with_likeliest_errors_first(model):
    strict = model.with_review(thresholds=Thresholds(confidence=0.9))
    table = read_table(NEW_RUNS).astype({"Film tension (N)": float})
    table.iloc[7, table.columns.get_loc("Film tension (N)")] = 600
    queue = answers.review_queue(strict, open_run.new_runs(strict, table))
    assert set(queue.index) == set(table["Run"][~strict.decide(table)["accepted"]])
    assert queue.index[0] == table["Run"].iloc[7]
    assert queue["Chance of error"].dropna().is_monotonic_decreasing


def test_training_runs_are_shown_as_held_out(model):
    runs = open_run.training_runs(model)
    assert runs.names[0] == "R001"
    assert (
        np.mean(model.judge(runs)["grade"] == runs.recorded)
        == np.mean(model.held_out_.masses.argmax(axis=1) == model.held_out_.y)
        < 0.97
    )


def test_steps_multiply_to_the_runs_conflict_and_end_on_its_masses(model, sensors):
    runs = model.observe(sensors.head(1))
    steps = answers.fusion_steps(model, runs)
    product = runs.source_masses[0].prod(axis=0)
    assert steps.iloc[-2, :-1].tolist() == pytest.approx(product / product.sum())
    assert steps.iloc[-1, :-1].tolist() == pytest.approx(model.predict_proba(sensors.head(1))[0])
    assert (
        1 - (1 - steps[answers.STEP_CONFLICT]).prod() == pytest.approx(runs.conflict[0]) == 1 - product.sum()
    )


def test_the_sensor_that_was_moved_stands_out(model, sensors):
    moved = sensors.head(1).assign(**{"Cutting hold time (ms)": 60})
    standouts = answers.standouts(model, model.observe(moved).readings[0])
    assert (standouts.index[0], standouts["Reading"].iloc[0]) == ("Cutting hold time (ms)", "60")
    assert standouts["Standard deviations"].iloc[0] == pytest.approx(-12, abs=2)


def test_graded_readings_give_the_accuracy_so_far(model):
    rows = read_table(NEW_RUNS).head(40)
    given = model.predict(rows).astype(str).astype(object)
    given[20:], given[39] = "scrap", None
    so_far, counts = STUDY.against_readings(model, rows.assign(Grade=given))
    assert so_far.table["All runs"].iloc[[19, -1]].tolist() == pytest.approx([1, 20 / 39])
    assert {notice.name for notice in so_far.notices} == {"accuracy_not_met", "unknown_grade"}
    assert np.trace(counts.table) == 20
    assert STUDY.measured(model).names == ["Grade"]
