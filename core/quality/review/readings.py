"""The model against runs that a person has graded since it was fitted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import charts
from core.errors import InputError, Notice, quoted
from core.estimator import class_losses
from core.quality.model import FusionClassifier
from core.quality.review.fairness import Sampled, accuracy_text
from core.quality.review.outcomes import Outcome
from core.store.readings import chosen_in
from core.study import Misses, Section, Task
from core.tables import Column, Schema, find_column
from core.validation import confusion, share_interval

_FAIR_GAP = 0.03


def against_grades(model: FusionClassifier, rows: pd.DataFrame) -> list[Section]:
    """Runs that a person has since graded, oldest first, against the model's decisions."""
    column = find_column(model.grade_column_, rows.columns)
    if column is None:
        raise InputError(f"The readings lack '{model.grade_column_}', the grade that a person gave. Add it.")
    grades, unseen = grade_schema(model).columns[0].encode(rows[column])
    graded = ~np.isnan(grades) | unseen
    if not graded.any():
        return [Section("Accuracy so far", text="No reading has a grade yet.")]
    runs = model.observe(rows)
    predicted, accepted = runs.masses.argmax(axis=1), model.judge(runs)["accepted"].to_numpy()
    arrived = Sampled(runs.masses.max(axis=1), accepted, np.where(graded, predicted == grades, np.nan))
    unfair = _unfair(model, arrived, chosen_in(rows))
    predicted, accepted, grades, known = predicted[graded], accepted[graded], grades[graded], ~unseen[graded]
    right, count = predicted == grades, np.arange(1, len(grades) + 1)
    so_far = pd.DataFrame(
        {
            "Graded runs" if unfair else "All runs": np.cumsum(right) / count,
            "Graded without review": pd.Series(np.cumsum(right & accepted))
            .div(np.cumsum(accepted))
            .to_numpy(),
        },
        pd.Index(count, name="Graded runs, in order of arrival"),
    )
    text, notices = f"Accuracy is {share_interval(right).percent()} on {len(right):,} runs.", []
    if known.any():
        decided = pd.DataFrame({"grade": grades, "predicted": predicted, "accepted": accepted, "unit": count})
        # A grade that the model lacks is one more, which it always gets wrong.
        outcome = Outcome.of(
            model.grades, model.policy_, decided.fillna({"grade": -1}).astype({"grade": int})
        )
        text, notices = f"{outcome.headline()}. {text} {outcome.detail()}", outcome.shortfalls(model.policy_)
    if unfair:  # The count of failures caught would flatter, since those missed have no grade.
        text = unfair
    if unseen.any():
        warning = f"The model has no grade {quoted(rows[column][unseen].unique())}; such runs count as wrong."
        notices.append(Notice("unknown_grade", warning))
    chart = charts.convergence(so_far, "Accuracy so far", "Accuracy", digits=".0%")
    return [
        Section("Accuracy so far", so_far, chart, text, tuple(notices)),
        charts.confusion_section(
            confusion(grades[known].astype(int), predicted[known], model.class_names),
            "Readings: grade given against predicted",
        ),
    ]


def misses(model: FusionClassifier, rows: pd.DataFrame) -> Misses:
    """Which graded readings have another grade than the likeliest, and how likely the model held that to be."""
    y, unseen = grade_schema(model).columns[0].encode(rows[model.grade_column_])
    graded, (wrong, expected) = ~np.isnan(y) | unseen, np.full((2, len(rows)), np.nan)
    if graded.any():
        masses, held = model.predict_proba(rows[graded]), model.held_out_
        # Plain Dempster is too sure of itself from the start, and that is no drift.
        right, claimed = held.masses.argmax(axis=1) == held.y, held.masses.max(axis=1)
        honest = min(1.0, right[held.typical].mean() / claimed[held.typical].mean())
        wrong[graded], expected[graded] = masses.argmax(axis=1) != y[graded], 1 - honest * masses.max(axis=1)
    return Misses(model.grade_column_, "Runs graded wrongly", {"was predicted wrongly": wrong}, expected)


def _unfair(model: FusionClassifier, arrived: Sampled, chosen: np.ndarray) -> str:
    """The accuracy in words, if the graded readings are not a fair sample of the line."""
    line, usual = arrived.take(~chosen), Sampled.held_out(model)
    expected = usual.accepted.mean() * len(line.right)
    # A line that sends only the runs that it reviewed need not say so.
    if len(line.right) <= chosen.sum() or (expected >= 10 and line.accepted.sum() < expected / 4):
        like_training = replace(usual, right=np.full(len(usual.right), np.nan))
        return accuracy_text(model, arrived, like_training, "runs like the training runs")
    if chosen.any() or abs(line.graded.accepted.mean() - line.accepted.mean()) > _FAIR_GAP:
        return accuracy_text(model, arrived, line, f"all {len(line.right):,} readings")
    return ""


def losses(model: FusionClassifier, task: Task) -> pd.DataFrame:
    """Each graded run's log loss, and for the grades that matter most, whether the review settings miss it."""
    table = class_losses(model, task)[["Log loss"]]
    y = grade_schema(model).columns[0].encode(task.table[task.roles["target"][0]])[0]
    runs = model.observe(task.table)
    accepted, predicted = model.judge(runs)["accepted"].to_numpy(), runs.masses.argmax(axis=1)
    for subject, counted in (("critical runs", model.policy_.critical), ("failures", model.grades.failures)):
        if counted:
            missed = np.where(np.isin(y, counted), accepted & ~np.isin(predicted, counted), np.nan)
            return table.assign(**{f"Share of {subject} missed": missed})
    missed = np.where(table["Log loss"].notna(), accepted & (predicted != y), np.nan)
    return table.assign(**{"Share graded wrongly without review": missed})


def grade_schema(model: FusionClassifier) -> Schema:
    """The column in which a person's grade arrives."""
    commonest = int(np.bincount(model.y_).argmax())
    return Schema((Column.of_levels(model.grade_column_, model.class_names, commonest=commonest),))
