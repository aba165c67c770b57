"""Runs on which the SVMs' confidence means nothing: unlike the training runs, or with too much unread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.chunks import map_chunks
from core.errors import quoted
from core.estimator import explained_by_class
from core.preprocessing import Neighbourhood, Ranges
from core.quality.fusion.features import ROWS_AT_ONCE, Scaling
from core.store import stored
from core.tables import Schema

_KNOWN_RUNS = 2_000
_SPARE_UNREAD = 0.1


@stored("quality.novelty")
@dataclass(frozen=True)
class NoveltyCheck:
    scaling: Scaling
    known: np.ndarray
    """Some training runs, softened."""
    ranges: Ranges
    """Each training range, with as much again at both ends."""
    influence: np.ndarray
    """For each column, the share of its variance that the grade explains; scaled to sum to one."""
    unread_allowed: float

    @classmethod
    def fit(cls, readings: np.ndarray, y: np.ndarray, scaling: Scaling) -> "NoveltyCheck":
        rows = np.random.default_rng(0).permutation(len(readings))[:ROWS_AT_ONCE]
        inputs = np.nan_to_num(scaling.softened(readings[rows]))
        influence = np.zeros(readings.shape[1])
        # The floor stands for what a sensor may tell only together with others.
        np.maximum.at(influence, scaling.columns, 0.01 + explained_by_class(inputs, y[rows]))
        influence /= influence.sum()
        unread_allowed = np.quantile(np.isnan(readings[rows]) @ influence, 0.95) + _SPARE_UNREAD
        ranges = Ranges.of(readings).widened(1)
        return cls(scaling, inputs[:_KNOWN_RUNS], ranges, influence, min(float(unread_allowed), 0.999))

    @property
    def by_influence(self) -> np.ndarray:
        """The columns' positions, most telling first."""
        return np.argsort(-self.influence, kind="stable")

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood.of(self.known)

    def failures(self, readings: np.ndarray) -> dict[str, np.ndarray]:
        """For each test, the runs that fail it."""
        novel = map_chunks(
            lambda chunk: self._neighbourhood.is_novel(self.scaling.softened(chunk)), readings, ROWS_AT_ONCE
        )
        return {
            "unread": np.isnan(readings) @ self.influence > self.unread_allowed,
            "unusual": novel | self.ranges.outside(readings).any(axis=1),
        }

    def notices(self, readings: np.ndarray, schema: Schema) -> np.ndarray:
        """One text a run, naming its wild and its empty readings."""
        texts, names = np.full(len(readings), "", dtype=object), np.array(schema.names, dtype=object)
        for marks, template in (
            (self.ranges.outside(readings), "Far outside the training range: {}. "),
            (np.isnan(readings), "Not read, and taken as typical: {}. "),
        ):
            runs = np.flatnonzero(marks.any(axis=1))
            patterns, which = np.unique(marks[runs], axis=0, return_inverse=True)
            texts[runs] += np.array(
                [template.format(quoted(names[one], 3)) for one in patterns], dtype=object
            )[which]
        return texts
