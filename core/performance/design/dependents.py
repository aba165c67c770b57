"""Variables that others determine, such as a total or an area, so that a design can stay consistent."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.store import stored
from core.tables import Schema

_MOST_ROWS = 2000
# Each column is tried against all others, which would take minutes for a spectrum or a fingerprint.
_MOST_COLUMNS = 120
_SPARE_ROWS = 5
# A formula's error may be this share of the variable's deviation, which allows for rounding.
_TOLERANCE = 0.01
_MOST_KEYS = 50
_FEWEST_MIXES = 3


@stored("performance.dependent")
@dataclass(frozen=True)
class Dependent:
    """Column `column` is a weighted sum of `parents`, a product of their powers, or looked up from one."""

    column: int
    parents: np.ndarray
    form: str
    numbers: np.ndarray
    """The constant and the weights; for a lookup, the keys above their values."""

    @property
    def is_evident(self) -> bool:
        """Whether it plainly comes from its parents, as a total or an area does.

        A ratio could as well be the cause of its numerator, and a lookup may be a coincidence of the data.
        """
        return self.form != "lookup" and len(self.parents) > 1 and bool(np.all(self.numbers[1:] > 0))

    def value(self, rows: np.ndarray) -> np.ndarray:
        """NaN where a parent is empty."""
        given = rows[:, self.parents]
        if self.form == "lookup":
            found = self.numbers[1, np.abs(given - self.numbers[0]).argmin(axis=1)]
            return np.where(np.isnan(given[:, 0]), np.nan, found)
        if self.form == "sum":
            return self.numbers[0] + given @ self.numbers[1:]
        return np.exp(self.numbers[0] + np.log(np.where(given > 0, given, np.nan)) @ self.numbers[1:])


def find_dependents(schema: Schema, values: np.ndarray) -> list[Dependent]:
    """In the order in which to work them out. Of several columns that determine each other, the last follows."""
    if values.shape[1] > _MOST_COLUMNS:
        return []
    values = values[~np.isnan(values).any(axis=1)]
    values = values[:: len(values) // _MOST_ROWS + 1]
    free = [at for at in range(values.shape[1]) if len(np.unique(values[:, at])) > 1]
    found: list[Dependent] = []
    for column in free[::-1]:
        others = [at for at in free if at != column]
        numeric = [at for at in others if not schema.columns[at].levels and not schema.columns[column].levels]
        positive = [at for at in numeric if values[:, [at, column]].min() > 0]
        dependent = (
            _formula(values, column, numeric, "sum")
            or _remainder(values, column, numeric)
            or _formula(values, column, positive, "product")
            or _lookup(values, column, others)
        )
        if dependent:
            found.insert(0, dependent)
            free = others
    return found


def _formula(values: np.ndarray, column: int, parents: list[int], form: str) -> Dependent | None:
    table = values[:, [column, *parents]]
    if not parents or len(np.unique(table, axis=0)) < len(parents) + 1 + _SPARE_ROWS:
        return None
    table = np.log(table) if form == "product" else table
    mean, reach = table.mean(axis=0), np.ptp(table, axis=0)
    scaled = (table - mean) / reach
    weights = np.linalg.lstsq(scaled[:, 1:], scaled[:, 0], rcond=1e-6)[0]
    if (scaled[:, 0] - scaled[:, 1:] @ weights).std() > _TOLERANCE * scaled[:, 0].std():
        return None
    needed = [at for at, weight in zip(parents, weights, strict=True) if abs(weight) > _TOLERANCE / 2]
    if len(needed) < len(parents):
        return _formula(values, column, needed, form)
    slopes = weights * reach[0] / reach[1:]
    return Dependent(column, np.array(parents), form, np.r_[mean[0] - slopes @ mean[1:], slopes])


def _remainder(values: np.ndarray, column: int, numeric: list[int]) -> Dependent | None:
    """Neighbouring shares that add up to 1 or 100. With no weights to estimate, a campaign's first rows show it."""
    parents: list[int] = []
    while (at := column - len(parents) - 1) in numeric:
        parents.insert(0, at)
        parts = values[:, [*parents, column]]
        if parts.min() < 0:
            break
        for whole in (1.0, 100.0):
            fits = np.abs(parts.sum(axis=1) - whole).max() <= _TOLERANCE * parts[:, -1].std()
            if fits and len(np.unique(parts, axis=0)) >= _FEWEST_MIXES:
                return Dependent(column, np.array(parents), "sum", np.r_[whole, -np.ones(len(parents))])
    return None


def _lookup(values: np.ndarray, column: int, others: list[int]) -> Dependent | None:
    for parent in others:
        keys, first, which = np.unique(values[:, parent], return_index=True, return_inverse=True)
        repeated = len(keys) <= _MOST_KEYS and len(values) >= 3 * len(keys) + _SPARE_ROWS
        if repeated and np.array_equal(values[first, column][which], values[:, column]):
            return Dependent(column, np.array([parent]), "lookup", np.array([keys, values[first, column]]))
    return None
