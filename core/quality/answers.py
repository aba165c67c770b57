"""What a person reviews: one run's evidence, the queue, and what the thresholds trade."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from core.errors import Notice
from core.quality.fusion.ensemble import dempster
from core.quality.model import FusionClassifier, Runs, run_names
from core.quality.review.outcomes import Outcome, tested_runs
from core.quality.review.wording import promise_notices
from core.tables import find_column
from core.validation import percent

FUSED, STEP_CONFLICT = "Fused", "Conflict"


def training_runs(model: FusionClassifier) -> Runs:
    """The model's own runs, each with the masses of SVMs that did not train on it."""
    held = model.held_out_
    runs = model.runs_from(
        pd.Index(model.held_out_names_, name="Run"), model.X_[held.rows], held.source_masses
    )
    return replace(runs, recorded=model.classes_[held.y])


def new_runs(model: FusionClassifier, table: pd.DataFrame) -> Runs:
    """A table's runs, named by the column that named the training runs."""
    column = find_column(str(model.name_column_), table.columns) if model.name_column_ else None
    return replace(model.observe(table), names=run_names(table, table[column] if column else None))


def least_sure(runs: Runs) -> int:
    """The run to show first: where the SVMs hesitate, a person has most to see."""
    return int(runs.masses.max(axis=1).argmin())


def review_queue(model: FusionClassifier, runs: Runs) -> pd.DataFrame:
    """The runs that need review, likeliest errors first.

    Runs that the SVMs cannot speak about lead, and have no chance of error to show.
    """
    decided = model.judge(runs)
    doubted = np.any([*runs.doubts.values(), np.zeros(len(decided), dtype=bool)], axis=0)
    table = pd.DataFrame(
        {
            "Chance of error": (1 - decided["confidence"]).mask(doubted),
            "Likeliest grade": decided["grade"],
            "Runner-up": decided["runner_up"],
            **({} if runs.recorded is None else {"Grade on record": runs.recorded}),
            "Why": (decided["reason"] + " " + decided["notices"]).str.strip(),
        }
    )
    return table[~decided["accepted"]].sort_values(
        "Chance of error", ascending=False, na_position="first", kind="stable"
    )


@dataclass(frozen=True)
class Verdict:
    """One run's decision in words."""

    title: str
    text: str
    status: str
    """'Needs review', or the grade given. Never 'accepted', which would be read as said of the product."""
    tone: Literal["review", "bad", "good", "neutral"]
    notices: tuple[Notice, ...]


def verdict(model: FusionClassifier, run: Runs) -> Verdict:
    """The decision on the first of some runs."""
    decided, masses = model.judge(run).iloc[0], run.masses[0]
    best, second = np.argsort(-masses, kind="stable")[:2]
    names = [model.grades.label(grade) for grade in range(len(masses))]
    opening = "" if decided["accepted"] else f"{decided['reason']} "
    if doubted := any(failed[0] for failed in run.doubts.values()):
        title = f"{run.names[0]} cannot be graded"
        text = f"{opening}The model leans to {names[best]}, but that is a guess."
    else:
        verb = "is" if decided["accepted"] else "may be"
        title = f"{run.names[0]} {verb} {names[best]}: {percent(masses[best])} likely"
        picks = run.source_masses[0].argmax(axis=1)
        agreeing = (
            f"all {len(picks)}" if np.all(picks == best) else f"{np.sum(picks == best)} of the {len(picks)}"
        )
        text = f"{opening}The likeliest grade is the choice of {agreeing} SVMs."
        text += f" Runner-up: {names[second]}, {percent(masses[second])}."
    if run.recorded is not None:
        text += (
            f" The record, kept from the SVMs, says {names[model.classes_.tolist().index(run.recorded[0])]}."
        )
    notices = (
        (Notice("readings", decided["notices"], "warning" if doubted else "info"),)
        if decided["notices"]
        else ()
    )
    if not decided["accepted"]:
        return Verdict(title, text.strip(), "Needs review", "review", notices)
    failures, status = model.grades.failures, f"Graded {names[best].removeprefix('grade ')}"
    if best in failures:
        return Verdict(title, text, status, "bad", notices)
    # Beside 'pass' and 'scrap', nothing says that 'rework' is good.
    return Verdict(title, text, status, "good" if len(failures) == len(names) - 1 else "neutral", notices)


def mass_table(model: FusionClassifier, runs: Runs, at: int) -> pd.DataFrame:
    """Each SVM's masses for one run, and the fused ones below."""
    index = pd.Index([*model.ensemble_.names, FUSED], name="Source")
    masses = np.vstack([runs.source_masses[at], runs.masses[at]])
    return pd.DataFrame(masses, index, pd.Index(model.class_names, name="Grade"))


def fusion_steps(model: FusionClassifier, runs: Runs, at: int) -> pd.DataFrame:
    """The masses after each SVM joins, the conflict of that step, and last the correction for dependence."""
    (first, *others), masses = model.ensemble_.names, runs.source_masses[at]
    state = masses[0]
    steps = {f"{first} alone": [*state, np.nan]}
    for name, source in zip(others, masses[1:], strict=True):
        combined = dempster(np.array([[state, source]]))
        state = combined.masses[0]
        steps[f"Fused with {name}"] = [*state, combined.conflict[0]]
    if model.preset != "published":
        steps["Shared evidence counted once"] = [*runs.masses[at], np.nan]
    columns = [*map(model.grades.heading, range(len(state))), STEP_CONFLICT]
    return pd.DataFrame(list(steps.values()), pd.Index(steps, name="Fusion, step by step"), columns)


def standouts(model: FusionClassifier, readings: np.ndarray, count: int = 8) -> pd.DataFrame:
    """The sensors on which one run lies farthest from a typical training run, in standard deviations."""
    scaling = model.ensemble_.features.scaling
    deviations = scaling.deviations(readings[None])[0]
    # A named column stands out by the rarity of the run's own level.
    named = scaling.levels >= 0
    own, share = named & (deviations > 0), scaling.scaler.centre
    deviations[own] = np.sqrt((1 - share[own]) / share[own])
    candidates = np.flatnonzero((own | ~named) & ~np.isnan(deviations))
    rows = {}
    for at in candidates[np.argsort(-np.abs(deviations[candidates]), kind="stable")[:count]]:
        column = model.schema_.columns[scaling.columns[at]]
        rows[column.name] = (
            deviations[at],
            column.show(readings[scaling.columns[at]]),
            column.show(column.middle),
        )
    return pd.DataFrame(
        list(rows.values()), pd.Index(rows, name="Sensor"), ["Standard deviations", "Reading", "Typical"]
    )


def outcome(model: FusionClassifier) -> Outcome:
    """What the review settings give: on the validation's runs, or until then on those that set the thresholds."""
    if model.validation_ is not None:
        return Outcome.of(model.grades, model.policy_, tested_runs(model.validation_.tables))
    held = model.held_out_
    runs = {
        "grade": held.y,
        "predicted": held.masses.argmax(axis=1),
        "accepted": model.policy_.accepts(held.masses),
        "unit": held.units,
    }
    return Outcome.of(model.grades, model.policy_, pd.DataFrame(runs), held.typical)


@dataclass(frozen=True)
class TradeOff:
    """What the review settings give, and what any other confidence would."""

    outcome: Outcome
    curve: pd.DataFrame
    needed: float | None
    notices: tuple[Notice, ...]


def trade_off(model: FusionClassifier) -> TradeOff:
    found, policy = outcome(model), model.policy_
    notices = (*promise_notices(policy, model.grades, model.held_out_), *found.shortfalls(policy))
    return TradeOff(found, policy.curve(model.held_out_), policy.accuracy, notices)
