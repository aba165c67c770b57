"""Runs on which the SVMs' confidence means nothing: unlike the training runs, or with too much unread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.errors import quoted
from core.estimator import explained_by_class
from core.preprocessing import Neighbourhood
from core.quality.fusion.features import Scaling
from core.store import stored
from core.tables import Schema

_KNOWN_RUNS = 2_000
_SPARE_UNREAD = 0.1
_ROWS_AT_ONCE = 20_000


@stored("quality.watch")
@dataclass(frozen=True)
class Watch:
    scaling: Scaling
    known: np.ndarray
    """Some training runs, softened."""
    low: np.ndarray
    high: np.ndarray
    """For each column, the readings that lie a whole training range beyond that range."""
    influence: np.ndarray
    """For each column, the share of its variance that the grade explains; scaled to sum to one."""
    unread_allowed: float

    @classmethod
    def fit(cls, readings: np.ndarray, y: np.ndarray, scaling: Scaling) -> "Watch":
        low, high = np.fmin.reduce(readings), np.fmax.reduce(readings)
        reach = np.where(high > low, high - low, np.inf)
        rows = np.random.default_rng(0).permutation(len(readings))[:_ROWS_AT_ONCE]
        inputs = np.nan_to_num(scaling.softened(readings[rows]))
        influence = np.zeros(readings.shape[1])
        # The floor stands for what a sensor may tell only together with others.
        np.maximum.at(influence, scaling.columns, 0.01 + explained_by_class(inputs, y[rows]))
        influence /= influence.sum()
        unread_allowed = np.quantile(np.isnan(readings[rows]) @ influence, 0.95) + _SPARE_UNREAD
        return cls(
            scaling,
            inputs[:_KNOWN_RUNS],
            low - reach,
            high + reach,
            influence,
            min(float(unread_allowed), 0.999),
        )

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood.of(self.known)

    def failures(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        """For each test, the runs that fail it."""
        blocks = np.array_split(readings, len(readings) // _ROWS_AT_ONCE + 1)
        gaps = np.concatenate(
            [self._neighbourhood.nearest(self.scaling.softened(block))[1][:, 0] for block in blocks]
        )
        return {
            "unread": np.isnan(readings) @ self.influence > self.unread_allowed,
            "unusual": (gaps > self._neighbourhood.limit) | self._wild(readings).any(axis=1),
        }

    def notices(self, readings: np.ndarray, schema: Schema) -> np.ndarray:
        """One text a run, naming its wild and its empty readings."""
        texts, names = np.full(len(readings), "", dtype=object), np.array(schema.names, dtype=object)
        for marks, template in (
            (self._wild(readings), "Far outside the training range: {}. "),
            (np.isnan(readings), "Not read, and taken as typical: {}. "),
        ):
            runs = np.flatnonzero(marks.any(axis=1))
            patterns, which = np.unique(marks[runs], axis=0, return_inverse=True)
            texts[runs] += np.array(
                [template.format(quoted(names[one], 3)) for one in patterns], dtype=object
            )[which]
        return texts

    def _wild(self, readings: np.ndarray) -> np.ndarray:
        return (readings < self.low) | (readings > self.high)
