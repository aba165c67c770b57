"""What a user sets on the press's page: a design, its limits, and what to compare, search and plan."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from core.brief import Brief, Cell, applicable_design, design_of, fits, spelled, values_of
from core.errors import InputError
from core.performance.design.candidates import MOST_CANDIDATES
from core.performance.design.conditions import Aim, Condition
from core.performance.design.limits import Limits
from core.performance.design.plans import Plan
from core.performance.design.problem import Problem
from core.performance.design.requirements import Requirements
from core.performance.design.responses import PerformanceModel
from core.store import stored
from core.wording import unique_name

T = TypeVar("T")
_MOST_TRIALS = 500


@stored("performance.bounds")
@dataclass(frozen=True)
class Bounds:
    """Two ends as they were typed: either may be absent, and they may cross."""

    low: float | None = None
    high: float | None = None

    def within(self, low: float, high: float) -> tuple[float, float]:
        """The ends, with these in place of absent ones."""
        return low if self.low is None else self.low, high if self.high is None else self.high

    def __str__(self) -> str:
        ends = (("at least", self.low), ("at most", self.high))
        return " and ".join(f"{words} {end:,.12g}" for words, end in ends if end is not None)


@stored("performance.candidate")
@dataclass(frozen=True)
class Candidate:
    """A design to compare. A variable that it leaves out is empty."""

    name: str
    design: dict[str, Cell]


@stored("performance.trial")
@dataclass(frozen=True)
class Trial:
    """A design that is being tried, with the results typed so far."""

    design: dict[str, Cell]
    after: int
    """How many rows the data had when it began. It is over once a later row has its design."""
    results: dict[str, float] = field(default_factory=dict)


@stored("performance.brief")
@dataclass(frozen=True)
class PerformanceBrief(Brief[PerformanceModel]):
    """`design` holds the variables that can be set; the others follow them."""

    limits: dict[str, Bounds] = field(default_factory=dict)
    """By response."""
    level: float = 0.95
    candidates: tuple[Candidate, ...] = ()
    tolerances: dict[str, float] = field(default_factory=dict)
    bounds: dict[str, Bounds] = field(default_factory=dict)
    """By variable: where the best design and planned trials may lie. An absent end is that of the data."""
    locks: tuple[str, ...] = ()
    """The variables that the best design shares with `design`."""
    formulas: dict[str, str] = field(default_factory=dict)
    conditions: tuple[str, ...] = ()
    """The limits on variables and formulas, with every name in full."""
    goals: tuple[Aim, ...] = ()
    """None leaves it to the limits."""
    trials: tuple[Trial, ...] = ()
    plan: Plan = field(default_factory=Plan)

    @classmethod
    def of(cls, model: PerformanceModel) -> Self:
        limits = {
            name: Bounds(*(end if math.isfinite(end) else None for end in (each.low, each.high)))
            for name, each in model.limits_.items()
            if each.ends
        }
        listed = () if model.candidates_ is None else candidates_of(model, model.candidates_)
        said = cls(formulas=model.formulas_, conditions=model.conditions_, goals=model.goals_)
        return replace(said, limits=limits, level=model.level_, candidates=listed).at(model, model.start_)

    def defining(self, said: Requirements, text: str) -> Self:
        """A copy with formulas such as 'cost = 0.12*cement; ratio = water/cement'."""
        return self.put("formulas", {name: each.text for name, each in said.defining(text).formulas.items()})

    def limiting(self, said: Requirements, text: str) -> Self:
        """A copy with limits such as 'strength >= 45; water/cement <= 0.5'. A new end replaces a response's old one."""
        brief = self
        for each in said.limits(text):
            if (name := each.formula.column) in said.responses:
                end = {"low": each.low} if math.isfinite(each.low) else {"high": each.high}
                brief = brief.put("limits", {name: replace(brief.limits.get(name, Bounds()), **end)})
            elif each.text not in brief.conditions:
                brief = replace(brief, conditions=(*brief.conditions, each.text))
        return brief

    def response_limits(self, responses: Iterable[str]) -> dict[str, Limits]:
        """Each response's limits. Those that cross are refused."""
        limits = {}
        for name in responses:
            try:
                limits[name] = Limits(*self.limits.get(name, Bounds()).within(-math.inf, math.inf))
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return limits

    def at(self, model: PerformanceModel, values: np.ndarray) -> Self:
        """A copy with an encoded design on the sliders."""
        cells, names = design_of(model.schema_, values), model.schema_.names
        return self.put("design", {names[at]: cells[names[at]] for at in sorted(model.free)})

    def with_candidates(self, new: Iterable[Candidate]) -> Self:
        """A copy that also lists these. One that it has counts once, and a name that is taken gets a number."""
        listed = list(self.candidates)
        for each in new:
            if each not in listed:
                listed.append(replace(each, name=unique_name(each.name, {other.name for other in listed})))
        if len(listed) > MOST_CANDIDATES:
            raise InputError(
                f"Up to {MOST_CANDIDATES} candidates can be compared. Remove some, or score them as a batch."
            )
        return replace(self, candidates=tuple(listed))

    def applicable(self, model: PerformanceModel) -> tuple[Self, list[str]]:
        columns = model.schema_.columns
        free = [columns[at].name for at in model.free]
        numeric = [columns[at].name for at in model.free if not columns[at].levels]
        design, dropped = applicable_design(model.schema_, self.design)
        dropped += [
            f"{name} = {spelled(design[name])}, which now follows other variables"
            for name in design
            if name not in free
        ]

        def among(entries: dict[str, T], names: list[str], what: str) -> dict[str, T]:
            stated = {name: entry for name, entry in entries.items() if entry not in (0, Bounds())}
            dropped.extend(
                f"{what} of {name} ({entry})" for name, entry in stated.items() if name not in names
            )
            return {name: entry for name, entry in stated.items() if name in names}

        limits = among(self.limits, list(model.regressors_), "the limit")
        tolerances = among(self.tolerances, numeric, "the tolerance")
        bounds = among(self.bounds, numeric, "the bounds")
        dropped += [f"the lock on {name}" for name in self.locks if name not in free]
        said = Requirements.of(model.schema_, model.regressors_, self.formulas, self.conditions)
        goals = tuple(aim for aim in self.goals if _can_aim(said, aim))
        dropped += [what for what, _ in said.unread]
        dropped += [f"the goal of {aim}" for aim in self.goals if aim not in goals]
        trials = tuple(each for each in self.trials if _can_judge(model, each))
        if len(trials) < len(self.trials):
            dropped.append(f"{len(self.trials) - len(trials):,} of the trials under way")
        usable = [each for each in self.candidates if _can_judge(model, each)][:MOST_CANDIDATES]
        if len(usable) < len(self.candidates):
            dropped += [f"candidate {each.name}" for each in self.candidates if each not in usable]
        kept = replace(
            self,
            design={name: cell for name, cell in design.items() if name in free and cell is not None},
            limits=limits,
            candidates=tuple(usable),
            tolerances=tolerances,
            bounds=bounds,
            locks=tuple(name for name in self.locks if name in free),
            formulas={name: each.text for name, each in said.formulas.items()},
            conditions=tuple(each.text for each in said.conditions),
            goals=goals,
            trials=trials,
        )
        return kept, dropped

    def settings(self) -> Self:
        return type(self)(
            limits=self.limits,
            level=self.level,
            formulas=self.formulas,
            conditions=self.conditions,
            goals=self.goals,
        )

    def apply(self, model: PerformanceModel) -> PerformanceModel:
        """If the limits cross or the rows cannot support the level, the model refuses every verdict and says why."""
        model, limits = model.requiring(self.formulas, self.conditions, self.goals), {}
        for name, regressor in model.regressors_.items():
            try:
                limits[name] = Limits(*self.limits.get(name, Bounds()).within(-math.inf, math.inf))
                regressor.predictor_.errors.multiplier(self.level)
            except InputError as error:
                return model.refusing(f"{name}: {error}")
        return model.judged_by(limits, self.level)

    def describe(self, model: PerformanceModel) -> list[tuple[str, str]]:
        lines = [(f"Limit of {name}", str(ends)) for name, ends in self.limits.items()]
        lines += [(f"Formula for {name}", text) for name, text in self.formulas.items()]
        lines += [("Limit", text) for text in self.conditions]
        lines += [("Interval level", f"{100 * self.level:g}%"), *super().describe(model)]
        lines += [(f"Tolerance of {name}", f"± {spelled(size)}") for name, size in self.tolerances.items()]
        lines += [(f"Bounds of {name}", str(ends)) for name, ends in self.bounds.items()]
        others = {
            "Locked": ", ".join(self.locks),
            "Goal": "; ".join(map(str, self.goals)),
            "Candidates": ", ".join(each.name for each in self.candidates),
        }
        return lines + [(label, text) for label, text in others.items() if text]

    def values(self, model: PerformanceModel) -> np.ndarray:
        """The design, encoded."""
        return model.follow(values_of(model.schema_, self.design, model.start_))[0]

    def response(self, model: PerformanceModel) -> str:
        """The response in the charts that show only one."""
        chosen = self.shown.get("response")
        return str(chosen) if chosen in model.regressors_ else next(iter(model.regressors_))

    def aimed(self, model: PerformanceModel) -> tuple[Aim, ...]:
        """The user's goals or, until they choose one, that which the first response's limits suggest."""
        if self.goals:
            return self.goals
        name = next(iter(model.regressors_))
        ends = self.limits.get(name, Bounds())
        if ends.high is None:
            return (Aim(name, "highest"),)
        return (Aim(name, "lowest") if ends.low is None else Aim("", "safest"),)

    def problem(self, model: PerformanceModel) -> Problem:
        """What the best design and the next trials answer. It is the same wherever a free slider stands."""
        design, names, box = self.values(model), model.schema_.names, self.box(model)
        searched = [at for at in model.acting if names[at] not in self.locks]
        design[searched] = model.start_[searched]
        held = {name: design[names.index(name)] for name in self.locks}
        extra = [
            Condition.on(name, value, value, f"{name} locked at {model.schema_[name].show(value)}")
            for name, value in held.items()
        ]
        bounds = {name: ends for name, ends in self.bounds.items() if name not in held}
        extra += [Condition.on(name, *ends.within(-math.inf, math.inf)) for name, ends in bounds.items()]
        reach = {name: (min(box[name]), max(box[name])) for name in bounds}
        return Problem(model, self.aimed(model), model.follow(design)[0], tuple(extra), reach)

    def under_way(self, model: PerformanceModel) -> list[Trial]:
        """The trials whose results the model does not have yet. A row ends one trial, so that repeats count."""
        rows, waiting, used = model.first.rows_.values, [], set[int]()
        for trial in self.trials:
            design = values_of(model.schema_, trial.design)
            same = np.isclose(rows[max(trial.after, 0) :], design, rtol=1e-6, atol=0) | np.isnan(design)
            if found := {*(trial.after + np.flatnonzero(same.all(axis=1))).tolist()} - used:
                used.add(min(found))
            else:
                waiting.append(trial)
        return waiting

    def pending(self, model: PerformanceModel) -> np.ndarray:
        """The designs `under_way`, encoded."""
        designs = [values_of(model.schema_, each.design) for each in self.under_way(model)]
        return model.reconcile(np.reshape(designs, (-1, len(model.schema_.columns))))[0]

    def starting(self, model: PerformanceModel, designs: np.ndarray) -> Self:
        """A copy with these encoded designs under way too."""
        if len(self.trials) + len(designs) > _MOST_TRIALS:
            raise InputError(
                f"Up to {_MOST_TRIALS} trials can be under way. Enter their results or remove some."
            )
        free = {model.schema_.names[at] for at in model.free}
        cells = (
            {name: cell for name, cell in design_of(model.schema_, row).items() if name in free}
            for row in designs
        )
        new = (Trial(design, len(model.first.rows_.values)) for design in cells)
        return replace(self, trials=(*self.trials, *new))

    def box(self, model: PerformanceModel) -> dict[str, tuple[float, float]]:
        """The lowest and the highest value of each numeric variable that can be set."""
        columns = (model.schema_.columns[at] for at in model.free)
        return {
            column.name: self.bounds.get(column.name, Bounds()).within(column.low, column.high)
            for column in columns
            if not column.levels
        }


def candidates_of(model: PerformanceModel, table: pd.DataFrame) -> tuple[Candidate, ...]:
    """A table from `read_candidates`. A cell that follows from the others is left out, so that it follows an edit."""
    designs = (design_of(model.schema_, row) for row in model.without_implied(model.encode(table).values))
    return tuple(
        Candidate(str(name), {column: cell for column, cell in design.items() if cell is not None})
        for name, design in zip(table.index, designs, strict=True)
    )


def _can_aim(said: Requirements, aim: Aim) -> bool:
    try:
        return aim.goal == "safest" or bool(said.quantity(aim).columns)
    except InputError:
        return False


def _can_judge(model: PerformanceModel, candidate: Candidate | Trial) -> bool:
    """A level that the model never saw must not pass for an empty cell, nor another product for an empty design."""
    stated = [column for column in model.schema_.columns if column.name in candidate.design]
    if candidate.design and not stated:
        return False
    return all(fits(column, candidate.design[column.name]) for column in stated)
