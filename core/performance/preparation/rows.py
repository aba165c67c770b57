"""The encoded rows that a regressor is fitted on, and keeps for validation and refits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.performance.regression.forecast import FEWEST_CALIBRATED
from core.store import stored
from core.tables import Schema
from core.validation import Splitter

_MOST_BLOCKS = 200


@stored("performance.rows")
@dataclass(frozen=True)
class Rows:
    """`units` and `times` are a `Splitter`'s. `keep` holds the positions of rows that must not be removed."""

    schema: Schema
    values: np.ndarray
    name: str
    response: np.ndarray
    units: np.ndarray
    times: np.ndarray | None = None
    keep: tuple[int, ...] = ()
    blocks: np.ndarray | None = None
    """A number for each row's block: the day or batch of an experiment, which no designer can set."""

    @property
    def splitter(self) -> Splitter:
        return Splitter(self.units, self.times)

    def take(self, rows: np.ndarray) -> Rows:
        part, keep = self.splitter.take(rows), tuple(np.flatnonzero(np.isin(rows, self.keep)).tolist())
        values, response = self.values[rows], self.response[rows]
        blocks = None if self.blocks is None else self.blocks[rows]
        return replace(
            self,
            values=values,
            response=response,
            units=part.units,
            times=part.times,
            keep=keep,
            blocks=blocks,
        )

    def described_by(self, rows: np.ndarray) -> Schema:
        """The schema with the ranges of only these rows, so that a bad value does not stretch a slider."""
        numeric = [column.name for column in self.schema.columns if not column.levels]
        table = pd.DataFrame(self.values[rows], columns=self.schema.names)[numeric]
        narrower = Schema.infer(table, dict.fromkeys(numeric, "number"))
        return Schema(
            tuple(column if column.levels else narrower[column.name] for column in self.schema.columns)
        )

    def distinct(self, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows that count, shuffled; and for every row, the one that stands for it, or -1 without a response."""
        known = np.flatnonzero(np.isfinite(self.response))
        if len(known) < 3:
            raise InputError(
                f"An interval needs at least 3 rows with a value of '{self.name}'; {len(known)} have one."
            )
        if not self.schema.columns:
            raise InputError(
                "No column can serve as a variable: each is constant, empty, an identifier or free text."
            )
        if np.ptp(self.response[known]) == 0:
            raise InputError(
                f"'{self.name}' is {self.response[known[0]]:g} in every row. Choose a response that varies."
            )
        if absent := [row for row in self.keep if not 0 <= row < len(self.response)]:
            raise InputError(
                f"Position {absent[0]} cannot be kept: positions run from 0 to {len(self.response) - 1}."
            )
        table = pd.DataFrame(np.column_stack([self.values, self.response])[known] + 0.0)
        equal = pd.factorize(pd.util.hash_pandas_object(table, index=False))[0]
        if self._has_replicates(table, equal.max() + 1):
            # Only a table that was pasted twice holds every row an even number of times.
            copies = np.gcd.reduce(np.bincount(equal))
            equal = equal * len(equal) + table.groupby(equal).cumcount().to_numpy() // copies
        _, first, which = np.unique(equal, return_index=True, return_inverse=True)
        twins = np.full(len(self.response), -1)
        twins[known] = known[first[which]]
        return np.random.default_rng(seed).permutation(known[np.sort(first)]), twins

    def _has_replicates(self, table: pd.DataFrame, distinct: int) -> bool:
        """Whether equal rows are runs that happened to give the same reading, and not copies of one record.

        That takes variables with a few levels. In a long table it also takes repeated runs that differ, which a
        simulation over a grid never has.
        """
        if distinct == len(table) or not all(column.stepped for column in self.schema.columns):
            return False
        return distinct < FEWEST_CALIBRATED or len(table.iloc[:, :-1].drop_duplicates()) < distinct


def block_numbers(blocks: Any, rows: int) -> np.ndarray | None:
    """A number for each name of a block. Rows without one make a block of their own."""
    if blocks is None:
        return None
    if len(blocks) != rows:
        raise InputError(f"There are {rows:,} rows, so blocks needs {rows:,} names, not {len(blocks):,}.")
    numbers, names = pd.factorize(pd.Series(blocks), use_na_sentinel=False)
    if len(names) > min(max(rows / 2, 1), _MOST_BLOCKS):
        raise InputError(
            f"{rows:,} runs fall in {len(names):,} blocks. A block holds two runs or more, and there are at most "
            f"{_MOST_BLOCKS}: choose the column of days or batches, or none."
        )
    return numbers
