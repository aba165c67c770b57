"""One regressor per response, with the limits that designs are judged by."""

from __future__ import annotations

import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from core.errors import quoted
from core.performance.dependents import Dependent, find_dependents
from core.performance.limits import MEETS, Limits, overall_verdict
from core.performance.regressor import Assessment, IntervalRegressor
from core.store import stored
from core.study import Model, Progress, part_of, silent
from core.tables import Schema


@stored("performance.model")
class PerformanceModel(Model):
    """A design is a row of encoded values, in the order of `schema_`."""

    regressors_: dict[str, IntervalRegressor]
    limits_: dict[str, Limits]
    level_: float
    row_numbers_: np.ndarray
    candidates_: pd.DataFrame | None
    dependents_: list[Dependent]
    start_: np.ndarray

    def __init__(
        self,
        regressors: list[IntervalRegressor],
        limits: dict[str, Limits],
        level: float,
        row_numbers: np.ndarray,
        candidates: pd.DataFrame | None = None,
    ) -> None:
        self.regressors_ = {regressor.rows_.name: regressor for regressor in regressors}
        self.limits_, self.level_ = limits, level
        self.row_numbers_, self.candidates_ = row_numbers, candidates
        self.schema_, self.n_rows_ = regressors[0].schema_, max(regressor.n_rows_ for regressor in regressors)
        self.notices_ = tuple(
            replace(notice, text=f"{name}: {notice.text}") if len(regressors) > 1 else notice
            for name, regressor in self.regressors_.items()
            for notice in regressor.notices_
        )
        self.dependents_ = find_dependents(self.schema_, self.designs)
        self.start_ = self._typical_design()

    @classmethod
    def of(cls, model: PerformanceModel | IntervalRegressor) -> PerformanceModel:
        """A regressor that was fitted and saved in Python is a model with one response and no limit."""
        if isinstance(model, PerformanceModel):
            return model
        # Wrapping searches the rows for formulas, which must not be repeated for each request.
        kept = getattr(model, "_wrapped", None)
        if kept is None or kept[0] is not model.predictor_:
            numbers = np.arange(len(model.rows_.values)) + 1
            kept = model._wrapped = (
                model.predictor_,
                cls([model], {model.rows_.name: Limits()}, 0.95, numbers),
            )
        wrapped = copy.copy(kept[1])
        wrapped.validation_, wrapped.comparison_ = model.validation_, model.comparison_
        return wrapped

    def judged_by(self, limits: dict[str, Limits], level: float) -> PerformanceModel:
        """The same fit under other limits and another level."""
        judged = copy.copy(self)
        judged.limits_, judged.level_ = self.limits_ | limits, level
        return judged

    def refitted(
        self, progress: Progress = silent, *, preset: str | None = None, keep: list[int] | None = None
    ) -> PerformanceModel:
        """Fitted again by another preset, or with exactly the rows numbered in `keep` exempt from removal."""
        positions = tuple(
            np.flatnonzero(np.isin(self.row_numbers_, self.kept_rows if keep is None else keep)).tolist()
        )
        regressors, count = [], len(self.regressors_)
        for at, regressor in enumerate(self.regressors_.values()):
            fresh = clone(regressor).set_params(preset=preset or regressor.preset)
            rows = replace(regressor.rows_, keep=positions)
            regressors.append(fresh.fit_encoded(rows, part_of(progress, at / count, (at + 1) / count)))
        return PerformanceModel(regressors, self.limits_, self.level_, self.row_numbers_, self.candidates_)

    @property
    def has_limits(self) -> bool:
        return any(limits.ends for limits in self.limits_.values())

    @property
    def kept_rows(self) -> list[int]:
        """The numbers of the rows that the user put back."""
        return self.row_numbers_[list(self.first.rows_.keep)].tolist()

    @property
    def measured(self) -> Schema:
        """The responses as columns."""
        table = pd.DataFrame({name: each.sound_responses for name, each in self.regressors_.items()})
        return Schema.infer(table, dict.fromkeys(table, "number"))

    @property
    def first(self) -> IntervalRegressor:
        return next(iter(self.regressors_.values()))

    @property
    def designs(self) -> np.ndarray:
        """The designs in the data, without those that were removed."""
        return self._designs

    @cached_property
    def _designs(self) -> np.ndarray:
        report = self.first.steps_.rows
        return self.first.rows_.values[np.sort(report.index[~report["removed"]])]

    def _typical_design(self) -> np.ndarray:
        """A real design near the middle of the data: complete and within the limits, if such a one is near."""
        designs = self.designs[:5000]
        distance = np.linalg.norm(self.first.inputs_(designs)[0], axis=1)
        nearest = designs[np.lexsort((distance, np.isnan(designs).sum(axis=1)))[:10]]
        nearest = np.where(np.isnan(nearest), [column.middle for column in self.schema_.columns], nearest)
        verdicts = np.array([table["verdict"] for table in self.judge(nearest).values()])
        return nearest[np.argmax(overall_verdict(verdicts) == MEETS)]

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

    def follow(self, designs: np.ndarray) -> np.ndarray:
        """The designs with each determined variable worked out from the others."""
        designs = np.array(designs, dtype=float, ndmin=2)
        for dependent in self.dependents_:
            column = self.schema_.columns[dependent.column]
            value = dependent.value(designs)
            # A formula's rounding must not push a real design over the edge of the data.
            nearest = np.clip(value, column.low, column.high)
            close = np.abs(value - nearest) <= 0.01 * (column.high - column.low)
            designs[:, dependent.column] = np.where(close, nearest, value)
        return designs

    def judge(self, designs: np.ndarray) -> dict[str, pd.DataFrame]:
        """Per response: `prediction`, `low`, `high`, `verdict`, `probability`, `extrapolation` and `notices`."""
        judged = {}
        for name, regressor in self.regressors_.items():
            assessment, limits = regressor.assess(designs), self.limits_[name]
            forecast, outside = assessment.forecast, assessment.extrapolation
            interval = forecast.interval(self.level_)
            chance = forecast.chance_between(limits.low, limits.high)
            judged[name] = pd.DataFrame(
                {
                    "prediction": forecast.prediction,
                    "low": interval[:, 0],
                    "high": interval[:, 1],
                    "verdict": limits.verdict(interval, outside),
                    "probability": np.where(outside | (not limits.ends), np.nan, chance.round(4)),
                    "extrapolation": outside,
                    "notices": self._notices(designs, assessment),
                }
            )
        return judged

    def answer(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The first response's columns, the others' under their names, and then what holds for the design."""
        encoded = self.schema_.encode(rows)
        judged = self.judge(encoded.values)
        columns: dict[str, Any] = {}
        for at, (name, table) in enumerate(judged.items()):
            parts = [
                "prediction",
                "low",
                "high",
                *(["verdict", "probability"] * bool(self.limits_[name].ends)),
            ]
            columns |= {f"{name}: {part}" if at else part: table[part].to_numpy() for part in parts}
        verdicts, outside, notices = (
            np.array([table[part].to_numpy() for table in judged.values()])
            for part in ("verdict", "extrapolation", "notices")
        )
        if len(judged) > 1 and self.has_limits:
            columns["overall verdict"] = overall_verdict(verdicts)
        kinds = dict.fromkeys(
            each.interval_kind_ for each in self.regressors_.values() if each.is_small_experiment
        )
        notices = encoded.notices + notices[outside.argmax(axis=0), np.arange(len(rows))]
        notices += "".join(f"The interval is a {kind}. " for kind in kinds)
        columns |= {"extrapolation": outside.any(axis=0), "notices": [text.strip() for text in notices]}
        return pd.DataFrame(columns, index=rows.index)

    def _notices(self, designs: np.ndarray, assessment: Assessment) -> np.ndarray:
        names, empty = np.array(self.schema_.names), np.isnan(designs)
        notices = np.full(len(designs), "", dtype=object)
        ranges = np.array(
            [
                f"'{each.name}' ({each.show(each.low)} to {each.show(each.high)})"
                for each in self.schema_.columns
            ]
            if assessment.outside.any()
            else []
        )
        for row in np.flatnonzero(assessment.extrapolation | empty.any(axis=1)):
            if assessment.outside[row].any():
                notices[row] = (
                    f"Extrapolation: outside the data's range of {', '.join(ranges[assessment.outside[row]][:3])}. "
                )
            elif assessment.unusual[row]:
                notices[row] = (
                    "Extrapolation: each value is in range, but no design in the data combines them so. "
                )
            if empty[row].any():
                notices[row] += f"The interval allows for the empty {quoted(names[empty[row]], 3)}. "
        return notices
