"""What a person reviews: one run's evidence, the queue, and what the thresholds trade."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from core.brief import Cell, design_of, fits, values_of
from core.errors import Notice
from core.quality.fusion.ensemble import dempster
from core.quality.fusion.held_out import held_shares
from core.quality.model import FusionClassifier, Runs, run_names
from core.quality.review.costs import Costs
from core.quality.review.outcomes import FATES, Outcome, tested_under
from core.quality.review.wording import PROMISE_NOTICES
from core.store import stored
from core.study import Validation
from core.tables import find_column
from core.wording import percent

FUSED, STEP_CONFLICT = "Fused", "Conflict"
# The chance from which a run is said to be of a grade. Cheap mistakes can be accepted at a coin's toss.
_PLAINLY = 0.75


def training_runs(model: FusionClassifier) -> Runs:
    """The model's own runs, each with the masses of sources that did not train on it."""
    held = model.held_out_
    runs = model.runs_from(
        pd.Index(model.held_out_names_, name="Run"), model.X_[held.rows], held.source_masses
    )
    return replace(runs, recorded=model.classes_[held.y])


def new_runs(model: FusionClassifier, table: pd.DataFrame) -> Runs:
    """A table's runs, named by the column that named the training runs."""
    column = find_column(str(model.name_column_), table.columns) if model.name_column_ else None
    return replace(
        model.observe(table), names=run_names(table, table[column] if column else None), cells=table
    )


@stored("quality.run")
@dataclass(frozen=True)
class OpenRun:
    """A run as a brief holds it, so that a link or a report can show it without the file that it came from."""

    name: str = ""
    readings: dict[str, Cell] = field(default_factory=dict)
    """By sensor. A level that the model has never seen is kept as it was written."""

    @classmethod
    def of(cls, model: FusionClassifier, runs: Runs, at: int) -> "OpenRun":
        readings = design_of(model.schema_, runs.readings[at])
        if runs.cells is not None:
            for column in model.schema_.columns:
                written = (
                    find_column(column.name, runs.cells.columns) if readings[column.name] is None else None
                )
                if written and column.encode(cell := runs.cells[written].iloc[[at]])[1][0]:
                    readings[column.name] = str(cell.iloc[0])
        return cls(str(runs.names[at]), readings)

    def is_read_by(self, model: FusionClassifier) -> bool:
        """Whether it has a reading for any of a model's sensors."""
        return any(name in self.readings for name in model.schema_.names)

    def carried_to(self, model: FusionClassifier) -> "OpenRun":
        """The run for another version. A training run gains the sensors that are new to it."""
        if not self.is_read_by(model):
            return first_run(model)
        for at in np.flatnonzero(model.held_out_names_ == self.name):
            own = _training_run(model, int(at)).readings
            if all(self.readings.get(name, cell) == cell for name, cell in own.items()):
                return replace(self, readings=self.readings | own)
        return self


def _training_run(model: FusionClassifier, at: int) -> OpenRun:
    readings = model.X_[model.held_out_.rows[at]]
    return OpenRun(str(model.held_out_names_[at]), design_of(model.schema_, readings))


def least_sure(masses: np.ndarray) -> int:
    """The run to show first: where the model hesitates, a person has most to see."""
    return int(masses.max(axis=1).argmin())


def first_run(model: FusionClassifier) -> OpenRun:
    """The training run that a model's page opens on."""
    return _training_run(model, least_sure(model.held_out_.masses))


def observed(model: FusionClassifier, run: OpenRun) -> Runs:
    """The evidence about one run. A training run has the masses of sources that did not train on it."""
    schema, held, name = model.schema_, model.held_out_, pd.Index([run.name], name="Run")
    cells = [run.readings.get(sensor) for sensor in schema.names]
    if not all(map(fits, schema.columns, cells)):  # Read as a batch would read them, with its notices.
        return replace(model.observe(pd.DataFrame([cells], columns=schema.names)), names=name)
    readings = values_of(schema, run.readings)[None]
    for at in np.flatnonzero(model.held_out_names_ == run.name):
        if np.array_equal(model.X_[held.rows[[at]]], readings, equal_nan=True):
            runs = model.runs_from(name, readings, held.source_masses[[at]])
            return replace(runs, recorded=model.classes_[held.y[[at]]])
    return model.runs_from(name, readings)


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


def _tested(model: FusionClassifier, validation: Validation | None) -> pd.DataFrame:
    """The validation's runs under the review settings, or until there is one, those that set the thresholds."""
    if validation is not None:
        return tested_under(model.grades, model.policy_, validation)
    held = model.held_out_
    runs = {
        "grade": held.y,
        "predicted": held.masses.argmax(axis=1),
        "accepted": model.policy_.accepts(held.masses),
        "unit": held.units,
    }
    return pd.DataFrame(runs)


def outcome(model: FusionClassifier, validation: Validation | None) -> Outcome:
    """What the review settings give on held-out runs."""
    typical = model.held_out_.typical if validation is None else True
    return Outcome.of(model.grades, model.policy_, _tested(model, validation), typical)


def costs(model: FusionClassifier, validation: Validation | None) -> Costs | None:
    """What the review settings cost on the same runs, if they go by costs or by a budget."""
    if not model.policy_.costs:
        return None
    held, runs = model.held_out_, _tested(model, validation)
    masses, weights = held.masses, 1 / held_shares(held.y, held.counts)[held.y]
    if validation is not None:
        masses, weights = validation.tables["masses"].to_numpy(), np.ones(len(runs))
    return Costs.of(np.array(model.policy_.costs), runs, masses, weights)


def fates(model: FusionClassifier, found: Outcome) -> pd.DataFrame:
    """How many runs of each grade are graded rightly, reviewed and graded wrongly."""
    return found.by_grade[list(FATES)].set_axis(model.grades.headings())


@dataclass(frozen=True)
class TradeOff:
    """What the review settings give, and what any other confidence would."""

    outcome: Outcome
    curve: pd.DataFrame
    needed: float | None
    notices: tuple[Notice, ...]


def trade_off(model: FusionClassifier, found: Outcome) -> TradeOff:
    notices = tuple(notice for notice in model.notices_ if notice.name in PROMISE_NOTICES)
    return TradeOff(found, model.policy_.curve(model.held_out_), model.policy_.accuracy, notices)
