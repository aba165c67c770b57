"""What a person reviews: one run's verdict and evidence, and the queue."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from core.errors import Notice
from core.quality.fusion.ensemble import dempster
from core.quality.model import FusionClassifier, Runs
from core.wording import percent

FUSED, STEP_CONFLICT = "Fused", "Conflict"
# The chance from which a run is said to be of a grade. Cheap mistakes can be accepted at a coin's toss.
_PLAINLY = 0.75


def review_queue(model: FusionClassifier, runs: Runs) -> pd.DataFrame:
    """The runs that need review, likeliest errors first.

    Runs that the sources cannot speak about lead, and have no chance of error to show.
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
        verb = "is" if decided["accepted"] and masses[best] >= _PLAINLY else "may be"
        title = f"{run.names[0]} {verb} {names[best]}: {percent(masses[best])} likely"
        text = f"{opening}Runner-up: {names[second]}, {percent(masses[second])}."
        if decided["accepted"] and masses[best] < _PLAINLY:
            text += " Your settings accept that risk."
    if run.recorded is not None:
        recorded = names[model.classes_.tolist().index(run.recorded[0])]
        text += f" On record it is {recorded}, which the model was not shown."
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


def grade_chances(model: FusionClassifier, run: Runs) -> pd.DataFrame:
    """One run's chance of each grade, and the chance from which that grade cannot be ruled out."""
    policy = model.policy_
    limits = np.array(policy.limits or np.full(len(model.classes_), np.inf))
    if policy.costs:
        limits = max(policy.most_risk, 0) / np.maximum(policy.costs, 1e-12)
    limits[list(policy.critical)] = limits[list(policy.critical)].clip(max=policy.critical_chance)
    return pd.DataFrame(
        {"Chance": run.masses[0], "Ruled out below": np.where(limits >= 1, np.nan, limits)},
        model.grades.headings(),
    )


def mass_table(model: FusionClassifier, run: Runs) -> pd.DataFrame:
    """Each source's masses for one run, and the fused ones below."""
    index = pd.Index([*model.ensemble_.names, FUSED], name="Source")
    masses = np.vstack([run.source_masses[0], run.masses[0]])
    return pd.DataFrame(masses, index, pd.Index(model.class_names, name="Grade"))


def fusion_steps(model: FusionClassifier, run: Runs) -> pd.DataFrame:
    """The masses after each source joins, the conflict of that step, and last the correction for dependence."""
    (first, *others), masses = model.ensemble_.names, run.source_masses[0]
    state = masses[0]
    steps = {f"{first} alone": [*state, np.nan]}
    for name, source in zip(others, masses[1:], strict=True):
        combined = dempster(np.array([[state, source]]))
        state = combined.masses[0]
        steps[f"Fused with {name}"] = [*state, combined.conflict[0]]
    if model.preset != "published":
        steps["Shared evidence counted once"] = [*run.masses[0], np.nan]
    columns = [*model.grades.headings(), STEP_CONFLICT]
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
