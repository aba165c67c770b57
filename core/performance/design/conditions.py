"""A goal and a limit, and how designs fare under each."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from core.formulas import Formula
from core.store import stored

Goal = Literal["highest", "lowest", "near", "safest"]
Values = Mapping[str, np.ndarray]
# Shares of a limit's size. A sum of rounded parts, such as three times 33.33, still makes 100.
_ROUNDING, _EQUAL = 1e-9, 1e-4


@stored("performance.aim")
@dataclass(frozen=True)
class Aim:
    """What the best design is best at. `of` is a name or a formula's text."""

    of: str
    goal: Goal
    target: float = 0.0

    def __str__(self) -> str:
        if self.goal == "near":
            return f"{self.of} near {self.target:.12g}"
        return "the widest margin to the limits" if self.goal == "safest" else f"{self.goal} {self.of}"

    def loss(self, values: np.ndarray) -> np.ndarray:
        """Lower is better."""
        if self.goal == "near":
            return np.abs(values - self.target)
        return values if self.goal == "lowest" else -values


@dataclass(frozen=True)
class Condition:
    """`formula` lies from `low` to `high` or, for a variable, is `among` some values or a multiple of `step`."""

    text: str
    formula: Formula
    low: float = -math.inf
    high: float = math.inf
    among: tuple[float, ...] = ()
    step: float = 0.0
    size: Formula | None = None
    """Where `formula` is a difference of two sides: one of them, by which rounding is judged."""

    @classmethod
    def on(cls, name: str, low: float, high: float, text: str = "") -> Condition:
        """Ends for one column."""
        signs = [("=", low)] if low == high else [(">=", low), ("<=", high)]
        words = " and ".join(f"{name} {sign} {end:.12g}" for sign, end in signs if math.isfinite(end))
        return cls(text or words, Formula.of_column(name), low, high)

    def excess(self, values: Values) -> np.ndarray:
        """By how much each row breaks it: 0 or less where it holds, and NaN where it has no value."""
        found = self.formula(values)
        if self.among:
            return np.abs(found[..., None] - self.among).min(axis=-1) - _ROUNDING * np.abs(found)
        if self.step:
            return np.abs(found - self.step * np.round(found / self.step)) - 1e-6 * self.step
        share = _EQUAL if self.low == self.high and not self.formula.column else _ROUNDING
        size = np.abs(self.size(values) if self.size else found)
        return np.maximum(self.low - found, found - self.high) - share * size


def corners(formula: Formula, values: Values, intervals: Values) -> Values:
    """The values with a new first axis: as they are, then with the responses at the ends of their intervals."""
    uncertain = [name for name in formula.columns if name in intervals]
    ends = np.array(list(product((0, 1), repeat=len(uncertain))), dtype=int)
    spread = {name: values[name][None] for name in formula.columns}
    for at, name in enumerate(uncertain):
        spread[name] = np.vstack([values[name], intervals[name].T[ends[:, at]]])
    return spread
