"""The verdict on designs. The page, its tabs, batches, reports and HTTP all draw from `judge`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import quoted
from core.formulas import Formula
from core.performance.design.conditions import corners
from core.performance.design.limits import CANNOT_TELL, FAILS, MEETS, Limits, overall_verdict
from core.performance.design.requirements import Requirements
from core.performance.design.responses import PerformanceModel
from core.tables import Column
from core.wording import percent, rounded

_NUMBERS = ["prediction", "low", "high"]


@dataclass(frozen=True)
class Judgement:
    """What a model says of some designs."""

    responses: dict[str, dict[str, np.ndarray]]
    """By design: `prediction`, `low`, `high`, `verdict`, `probability`, `at_least` and `extrapolation`.

    `at_least` marks a probability that is as high as the model's rows can vouch for.
    """
    extrapolation: np.ndarray
    """Whether the data cannot support some response's prediction."""
    aliased: np.ndarray
    """Whether that is only because an experiment's runs cannot separate its terms."""
    notices: np.ndarray
    limits: dict[str, Limits]
    level: float
    said: Requirements
    values: dict[str, np.ndarray]
    """The variables and the predictions, by name."""

    @cached_property
    def _intervals(self) -> dict[str, np.ndarray]:
        return {name: np.c_[table["low"], table["high"]] for name, table in self.responses.items()}

    def estimate(self, formula: Formula) -> dict[str, np.ndarray]:
        """A formula's `prediction`, and its `low` and `high` over the ends of the responses' intervals."""
        found = np.atleast_2d(formula(corners(formula, self.values, self._intervals))) + np.zeros(
            len(self.notices)
        )
        return dict(zip(_NUMBERS, (found[0], found.min(axis=0), found.max(axis=0)), strict=True))

    @cached_property
    def conditions(self) -> dict[str, np.ndarray]:
        """The verdict under each limit on variables and formulas."""
        verdicts = {}
        for each in self.said.conditions:
            excess = each.excess(corners(each.formula, self.values, self._intervals))
            guessed = self.extrapolation & self.said.is_measured(each.formula)
            cases = [guessed, (excess <= 0).all(axis=0), (excess > 0).all(axis=0)]
            verdicts[each.text] = np.select(cases, [CANNOT_TELL, MEETS, FAILS], CANNOT_TELL)
        return verdicts

    @cached_property
    def verdict(self) -> np.ndarray:
        """Over all limits."""
        own = [table["verdict"] for table in self.responses.values()]
        return overall_verdict(np.array([*own, *self.conditions.values()]))

    def broken(self, row: int = 0) -> list[str]:
        """The limits on variables and formulas that a design fails."""
        return [text for text, verdicts in self.conditions.items() if verdicts[row] == FAILS]

    def formulas(self, row: int = 0) -> dict[str, str]:
        """Each formula's value in words, with its interval if it rests on a response."""
        texts = {}
        for name, formula in self.said.formulas.items():
            value, low, high = (rounded(part[row]) for part in self.estimate(formula).values())
            texts[name] = value if low == high else f"{value} ({low} to {high})"
        return texts

    def title(self, response: str, row: int = 0) -> str:
        """The verdict in a sentence or, without limits, the prediction of `response`."""
        ends = [len(limits.ends) for limits in self.limits.values() if limits.ends] + [1] * len(
            self.conditions
        )
        which = "the limit" if sum(ends) == 1 else "a limit"
        if self.verdict[row] == MEETS:
            return "This design meets " + ("the limit" if sum(ends) == 1 else "all limits")
        if self.verdict[row] == FAILS:
            failing = [name for name, table in self.responses.items() if table["verdict"][row] == FAILS]
            failing += self.broken(row)
            listed = (
                ", ".join(failing)
                if len(failing) < 4
                else f"{', '.join(failing[:2])} and {len(failing) - 2} more"
            )
            return f"This design fails {which}" + (f": {listed}" if len(ends) > 1 else "")
        if self.verdict[row] != CANNOT_TELL:
            return f"Expect {response} near {self.numbers(response, row)[0]}"
        if self.aliased[row]:
            return "Can't tell: the runs leave these settings open"
        if self.extrapolation[row]:
            return "Can't tell: this design is outside the data"
        return f"Can't tell: the interval crosses {which}"

    def numbers(self, response: str, row: int = 0) -> list[str]:
        """The prediction and its interval, with digits enough to show on which side of each limit they lie."""
        values, ends = [self.responses[response][part][row] for part in _NUMBERS], self.limits[response].ends
        sides = np.sign(np.subtract.outer(values, ends))
        for further in range(8):
            texts = [shown(value, (values[2] - values[1]) / 10**further, further) for value in values]
            read = [float(text.replace(",", "")) for text in texts]
            if np.array_equal(np.sign(np.subtract.outer(read, ends)), sides):
                break
        return texts

    def probability(self, response: str, row: int = 0) -> str:
        """The probability of being within a response's limits in words, or '' if none can be given."""
        table = self.responses[response]
        probability = table["probability"][row]
        if np.isnan(probability):
            return ""
        if table["at_least"][row] and probability <= 0.995:
            return f"at least {math.floor(100 * probability)}%"
        return percent(probability)

    def told(self, response: str) -> tuple[str, str]:
        """The first design's prediction, and the words that follow it."""
        (value, low, high), limits = self.numbers(response), self.limits[response]
        rest = f"({100 * self.level:g}% interval {low} to {high})."
        if probability := self.probability(response):
            return value, f"{rest} The chance that it is {limits} is {probability}."
        return value, f"{rest} It must be {limits}." if limits.ends else rest

    def sentences(self) -> list[str]:
        """Each response's prediction, interval and probability of meeting its limits."""
        sentences = [f"{name}: {' '.join(self.told(name))}" for name in self.limits]
        return sentences + [f"{name}: {text}." for name, text in self.formulas().items()]

    def verdicts(self, row: int = 0) -> dict[str, str]:
        """Each response's own verdict."""
        return {name: str(table["verdict"][row]) for name, table in self.responses.items()}

    def of(self, response: str) -> pd.DataFrame:
        """One response's results, a row per design."""
        return pd.DataFrame(
            {part: values for part, values in self.responses[response].items() if part != "at_least"}
        )

    def table(self, index: pd.Index) -> pd.DataFrame:
        """The first response's columns, the others' under their names, and then what holds for the design."""
        columns: dict[str, Any] = {}
        for at, (name, table) in enumerate(self.responses.items()):
            parts = [*_NUMBERS, "verdict", "probability"] if self.limits[name].ends else _NUMBERS
            columns |= {f"{name}: {part}" if at else part: table[part] for part in parts}
        last: dict[str, Any] = {"extrapolation": self.extrapolation, "notices": self.notices.copy()}
        if self.conditions or (len(self.responses) > 1 and any(each.ends for each in self.limits.values())):
            last = {"overall verdict": self.verdict} | last
        for text, verdicts in self.conditions.items():
            rows = np.flatnonzero(verdicts == FAILS)
            last["notices"][rows] = [
                f"{notice} Breaks the limit {text}.".strip() for notice in last["notices"][rows]
            ]
        for name, formula in self.said.formulas.items():
            found = self.estimate(formula)
            label = f"{name} (formula)" if name in (*columns, *last, "verdict", "probability") else name
            columns[label] = found["prediction"]
            if self.said.is_measured(formula):
                columns |= {f"{label}: {end}": found[end] for end in ("low", "high")}
        return pd.DataFrame(columns | last, index)


def judge(model: PerformanceModel, designs: np.ndarray) -> Judgement:
    """The verdict on encoded designs. A variable that others determine follows them, whatever its cell says."""
    designs, notices, contradictory = model.reconcile(designs)
    responses, outside, reasons = {}, contradictory.copy(), np.full(len(designs), "", dtype=object)
    for name, regressor in model.regressors_.items():
        assessment, limits = regressor.assess(designs), model.limits[name]
        forecast, unsupported = assessment.forecast, assessment.extrapolation | contradictory
        interval = forecast.interval(model.level_)
        probability = forecast.probability_between(limits.low, limits.high)
        doubt = forecast.errors.least_probability * len(limits.ends)
        responses[name] = {
            "prediction": forecast.prediction,
            "low": interval[:, 0],
            "high": interval[:, 1],
            "verdict": limits.verdict(interval, unsupported),
            "probability": np.where(unsupported | (not limits.ends), np.nan, probability.round(4)),
            "at_least": (doubt > 0) & (probability >= 1 - doubt - 1e-9),
            "extrapolation": unsupported,
        }
        outside |= assessment.outside_data
        reasons = np.where(reasons == "", assessment.reasons(), reasons)
        low, high = map(rounded, assessment.measured)
        notices[(assessment.overreach > 0) & ~unsupported] += (
            f"The predicted '{name}' is well beyond any that was measured ({low} to {high}). Confirm it by a trial. "
        )

    notices += reasons
    names, empty = np.array(model.schema_.names), np.isnan(designs)
    for row in np.flatnonzero(empty.any(axis=1)):
        notices[row] += f"The interval allows for the empty {quoted(names[empty[row]], 3)}. "
    extrapolation = np.any([table["extrapolation"] for table in responses.values()], axis=0)
    texts = np.array([text.strip() for text in notices], dtype=object)
    values = dict(zip(model.schema_.names, designs.T, strict=True))
    values |= {name: table["prediction"] for name, table in responses.items()}
    aliased = extrapolation & ~outside
    return Judgement(
        responses, extrapolation, aliased, texts, model.limits, model.level_, model.requirements, values
    )


def answer(model: PerformanceModel, rows: pd.DataFrame) -> pd.DataFrame:
    """`judge` for rows as a file or a request spells them."""
    encoded = model.encode(rows)
    judgement = judge(model, encoded.values)
    small = (each.interval_kind_ for each in model.regressors_.values() if each.caveats)
    kinds = "".join(f" The interval is a {kind}." for kind in dict.fromkeys(small))
    kinds += "".join(f" {notice.text}" for notice in model.caveats if notice.name == "exact_fit")
    notices = np.array([text.strip() for text in encoded.notices + judgement.notices + kinds], dtype=object)
    return replace(judgement, notices=notices).table(rows.index)


def setting(column: Column, value: float) -> str:
    """A variable's encoded value, with the digits that it takes to build the design."""
    return column.show(value) if column.levels else f"{value:,.8g}"


def shown(value: float, width: float, further: int = 0) -> str:
    """A value to the digits that an interval of this width justifies; in e-notation, to four and `further`."""
    places = 1 - int(np.floor(np.log10(max(width, abs(value) * 1e-6 / 10**further, 1e-300))))
    if -8 <= places <= 8:
        return f"{round(value, places) + 0.0:,.{max(places, 0)}f}"
    return f"{value:.{4 + further}g}"
