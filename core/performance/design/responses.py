"""One regressor per response, with the limits that designs are judged by."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.performance.design.conditions import Aim
from core.performance.design.dependents import Dependent, find_dependents
from core.performance.design.facts import Facts
from core.performance.design.limits import Limits
from core.performance.design.requirements import Requirements
from core.performance.model import IntervalRegressor
from core.store import stored
from core.study import Model
from core.tables import Encoded, Schema, find_column

# Wrapping a regressor searches its rows for formulas, which must not be repeated for each request.
_WRAPPED: WeakKeyDictionary[IntervalRegressor, PerformanceModel] = WeakKeyDictionary()


@stored("performance.model")
class PerformanceModel(Model):
    """A design is a row of encoded values, in the order of `schema_`."""

    regressors_: dict[str, IntervalRegressor]
    limits_: dict[str, Limits]
    level_: float
    formulas_: dict[str, str]
    conditions_: tuple[str, ...]
    """The limits on variables and formulas, as text."""
    goals_: tuple[Aim, ...]
    row_numbers_: np.ndarray
    candidates_: pd.DataFrame | None
    dependents_: list[Dependent]
    start_: np.ndarray

    _refusal = ""

    def __init__(
        self,
        regressors: list[IntervalRegressor],
        limits: dict[str, Limits],
        level: float | None,
        row_numbers: np.ndarray,
    ) -> None:
        """Without a `level` it is 95%, or 90% where gross errors leave too few rows for that."""
        self.regressors_ = {regressor.rows_.name: regressor for regressor in regressors}
        enough = all(each.predictor_.errors.supports(0.95) for each in regressors)
        self.limits_, self.level_ = limits, level or (0.95 if enough else 0.9)
        self.row_numbers_, self.candidates_ = row_numbers, None
        self.formulas_, self.conditions_, self.goals_ = {}, (), ()
        self.schema_, self.n_rows_ = regressors[0].schema_, max(regressor.n_rows_ for regressor in regressors)
        self.notices_ = self._gathered([each.notices_ for each in regressors])
        if not enough:
            text = "Too few sound rows are left for a 95% interval. Unless you choose a level, it is 90%."
            self.notices_ += (Notice("lower_level", text),)
        self.dependents_ = find_dependents(self.schema_, self.designs)
        self.start_ = self._typical_design()

    @classmethod
    def of(cls, model: PerformanceModel | IntervalRegressor) -> PerformanceModel:
        """A regressor that was fitted and saved in Python is a model with one response and no limit."""
        if isinstance(model, PerformanceModel):
            return model
        kept = _WRAPPED.get(model)
        if kept is None or kept.first.predictor_ is not model.predictor_:
            numbers = np.arange(len(model.rows_.values)) + 1
            # It holds a copy, or the regressor could never be freed.
            kept = _WRAPPED[model] = cls([copy.copy(model)], {model.rows_.name: Limits()}, None, numbers)
        return kept

    def judged_by(self, limits: dict[str, Limits], level: float) -> PerformanceModel:
        """The same fit under other limits and another level."""
        judged = self._copy()
        judged.limits_, judged.level_ = self.limits_ | limits, level
        return judged

    def requiring(
        self, formulas: Mapping[str, str], conditions: Sequence[str], goals: Sequence[Aim]
    ) -> PerformanceModel:
        """The same fit with other formulas, limits on them and goals."""
        other = self._copy()
        other.formulas_, other.conditions_, other.goals_ = dict(formulas), tuple(conditions), tuple(goals)
        return other

    @property
    def requirements(self) -> Requirements:
        """The formulas and the limits on them, read."""
        return Requirements.of(self.schema_, self.regressors_, self.formulas_, self.conditions_)

    def refusing(self, reason: str) -> PerformanceModel:
        """The same fit while its user's limits or level cannot hold. It gives the reason and never a verdict."""
        refusing = self._copy()
        refusing._refusal = reason
        return refusing

    def _copy(self) -> PerformanceModel:
        """A copy that shares `_facts`, so that dragging a limit never goes through the rows again."""
        other = copy.copy(self)
        other._facts = self._facts
        return other

    @cached_property
    def _facts(self) -> Facts:
        return Facts(self.regressors_)

    @property
    def limits(self) -> dict[str, Limits]:
        """The limits to judge by."""
        if self._refusal:
            raise InputError(self._refusal)
        return self.limits_

    @property
    def caveats(self) -> tuple[Notice, ...]:
        """What every interval must be read with."""
        return self._gathered([each.caveats for each in self.regressors_.values()])

    def _gathered(self, notices: Sequence[Sequence[Notice]]) -> tuple[Notice, ...]:
        """Each response's notices. One that does not hold for all of them names its own."""
        return tuple(
            dict.fromkeys(
                notice
                if all(notice in each for each in notices)
                else replace(notice, text=f"{name}: {notice.text}")
                for name, own in zip(self.regressors_, notices, strict=True)
                for notice in own
            )
        )

    @property
    def has_limits(self) -> bool:
        return any(limits.ends for limits in self.limits.values()) or bool(self.conditions_)

    @property
    def kept_rows(self) -> list[int]:
        """The numbers of the rows that the user put back."""
        return self.row_numbers_[list(self.first.rows_.keep)].tolist()

    @property
    def measured(self) -> Schema:
        """The responses as columns."""
        return self._facts.measured

    @property
    def first(self) -> IntervalRegressor:
        return next(iter(self.regressors_.values()))

    @property
    def designs(self) -> np.ndarray:
        """The designs in the data, without those that were removed."""
        return self._facts.designs

    def _typical_design(self) -> np.ndarray:
        """A real design near the middle of the data: complete and within the limits, if such a one is near."""
        designs = self.designs[:5000]
        distance = np.linalg.norm(self.first.inputs_(designs)[0], axis=1)
        nearest = designs[np.lexsort((distance, np.isnan(designs).sum(axis=1)))[:10]]
        nearest = np.where(np.isnan(nearest), [column.middle for column in self.schema_.columns], nearest)
        within = np.ones(len(nearest), dtype=bool)
        for name, regressor in self.regressors_.items():
            assessment = regressor.assess(nearest)
            margin = self.limits_[name].margin(assessment.forecast.interval(self.level_))
            within &= (margin >= 0) & ~assessment.extrapolation
        return nearest[np.argmax(within)]

    @property
    def influence(self) -> np.ndarray:
        """Each variable's largest effect on a response, counting that of the variables which follow it."""
        effects = np.max([each.effects_ / each.variation_ for each in self.regressors_.values()], axis=0)
        for dependent in self.dependents_[::-1]:
            effects[dependent.parents] = np.maximum(effects[dependent.parents], effects[dependent.column])
        return effects

    @property
    def free(self) -> list[int]:
        """The variables that a designer can set, most influential first."""
        following = {dependent.column for dependent in self.dependents_}
        return [at for at in np.argsort(-self.influence, kind="stable").tolist() if at not in following]

    @property
    def acting(self) -> list[int]:
        """Those of the `free` variables that have an effect."""
        influence = self.influence
        return [at for at in self.free if influence[at] > 0]

    def encode(self, rows: pd.DataFrame) -> Encoded:
        """Rows as designs. They may lack the variables that others determine."""
        names = self.schema_.names
        following = (names[dependent.column] for dependent in self.dependents_)
        omitted = [name for name in following if find_column(name, rows.columns, names) is None]
        if omitted:
            rows = rows.reindex(columns=[*rows.columns, *omitted])
        return self.schema_.encode(rows)

    def completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows to learn from, in which each determined cell that was empty or omitted has its value."""
        if not self.dependents_:
            return rows
        designs, known, rows = self.encode(rows).values, self.first.rows_.values, rows.copy()
        for dependent in self.dependents_:
            at, column = dependent.column, self.schema_.columns[dependent.column]
            # A design that was run keeps the value that it has in the data, by which an update knows it again.
            run = pd.DataFrame(known[:, dependent.parents]).assign(value=known[:, at]).dropna()
            parents = list(run.columns[:-1])
            asked = pd.DataFrame(designs[:, dependent.parents], columns=run.columns[:-1])
            values = asked.merge(run.drop_duplicates(parents), "left", parents)["value"].to_numpy()
            if dependent.form != "lookup":
                values = np.where(np.isnan(values), dependent.value(designs).round(column.digits + 2), values)
            designs[:, at] = np.where(np.isnan(designs[:, at]), values, designs[:, at])
            name = find_column(column.name, rows.columns, self.schema_.names) or column.name
            cells = self.schema_.decode(designs)[column.name].set_axis(rows.index)
            # A level that is new to the model has no code, and stays as it was written.
            if column.levels and name in rows:
                cells = rows[name].astype(object).mask(~self.encode(rows).unseen[:, at], cells.astype(object))
            rows[name] = cells
        return rows

    def follow(self, designs: np.ndarray) -> np.ndarray:
        """The designs with each determined variable worked out from the others."""
        designs = np.array(designs, dtype=float, ndmin=2)
        for dependent in self.dependents_:
            designs[:, dependent.column] = self._implied(dependent, designs)
        return designs

    def reconcile(self, designs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Designs as a user stated them, with each determined cell filled in or, if it is wrong, corrected.

        Also returns a notice for each row, and the rows that contradict themselves without showing which cell is wrong.
        """
        designs = np.array(designs, dtype=float, ndmin=2)
        notices, contradictory = np.full(len(designs), "", dtype=object), np.zeros(len(designs), dtype=bool)
        for dependent in self.dependents_:
            column, stated = self.schema_.columns[dependent.column], designs[:, dependent.column]
            implied = self._implied(dependent, designs)
            wrong = np.abs(stated - implied) > self._facts.rounding(dependent)
            parents = quoted(self.schema_.names[at] for at in dependent.parents)
            remedy = "which was used" if dependent.is_evident else "so correct the row or empty that cell"
            for row in np.flatnonzero(wrong):
                notices[row] += (
                    f"'{column.name}' is given as {column.show(stated[row])}, but from {parents} the data give "
                    f"{column.show(implied[row])}, {remedy}. "
                )
            if not dependent.is_evident:
                contradictory |= wrong
            designs[:, dependent.column] = np.where(wrong | np.isnan(stated), implied, stated)
        return designs, notices, contradictory

    def without_implied(self, designs: np.ndarray) -> np.ndarray:
        """The designs with those determined cells emptied that agree with the others, so that they follow an edit."""
        complete, designs = self.reconcile(designs)[0], designs.copy()
        for dependent in self.dependents_:
            at = dependent.column
            agrees = np.abs(designs[:, at] - self._implied(dependent, complete)) <= self._facts.rounding(
                dependent
            )
            designs[agrees, at] = np.nan
        return designs

    def _implied(self, dependent: Dependent, designs: np.ndarray) -> np.ndarray:
        column, value = self.schema_.columns[dependent.column], dependent.value(designs)
        # A formula's rounding must not push a real design over the edge of the data.
        nearest = np.clip(value, column.low, column.high)
        return np.where(np.abs(value - nearest) <= 0.01 * (column.high - column.low), nearest, value)
