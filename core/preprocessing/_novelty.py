"""How far new rows lie from the rows that a model knows: in each column, and as a whole."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.chunks import CACHED_CELLS, chunks
from core.registry import stored


@stored("preprocessing.ranges")
@dataclass(frozen=True)
class Ranges:
    """The lowest and highest value of each column. An empty cell is never outside them."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray) -> "Ranges":
        return cls(np.fmin.reduce(X), np.fmax.reduce(X))

    def widened(self, share: float) -> "Ranges":
        """Each range with that share of itself added at both ends. A column that never varied sets no limit."""
        margin = np.where(self.high > self.low, share * (self.high - self.low), np.inf)
        return Ranges(self.low - margin, self.high + margin)

    def outside(self, X: np.ndarray) -> np.ndarray:
        """(rows, columns): whether each cell is outside its range."""
        return np.less(X, self.low) | np.greater(X, self.high)

    def clip(self, X: np.ndarray) -> np.ndarray:
        """The nearest rows that are inside every range."""
        return np.clip(X, self.low, self.high)

    def excess(self, X: np.ndarray) -> np.ndarray:
        """(rows, columns): how far each cell is above its range, or as a negative number below it."""
        return np.where(np.isnan(X), 0.0, X - self.clip(X))


@dataclass(frozen=True)
class Neighbourhood:
    """Known points, already scaled. Distance is the root mean square gap over the columns that a row states."""

    points: np.ndarray
    limit: float
    """A row with no known point this near is unlike all of them."""

    @classmethod
    def of(cls, points: np.ndarray) -> "Neighbourhood":
        """The limit is the gap to its nearest other point that only one distinct point in a hundred exceeds."""
        distinct = np.unique(points, axis=0)
        probes = distinct[:: max(1, len(distinct) // 1000)]
        gaps = cls(distinct, 0.0).nearest(probes, 2)[1][:, -1]
        return cls(points, float(np.quantile(gaps, 0.99, method="higher")) * 1.001 + 1e-6)

    @cached_property
    def _tie_break(self) -> np.ndarray:
        """Among equally near points the earlier wins, however the arithmetic rounds."""
        return np.arange(len(self.points)) * (1e-7 / len(self.points))

    @cached_property
    def _for_whole_rows(self) -> np.ndarray:
        """What to multiply [row, 1] by, for squared distances less the row's own square."""
        points = np.asarray(self.points, dtype=float)
        return np.column_stack([-2 * points, self._tie_break + np.einsum("ij,ij->i", points, points)]).T

    @cached_property
    def _for_partial_rows(self) -> np.ndarray:
        """The same for [row, 1, stated]."""
        points = np.asarray(self.points, dtype=float)
        return np.column_stack([-2 * points, self._tie_break, points**2]).T

    def distance(self, rows: np.ndarray) -> np.ndarray:
        """From each row to the nearest known point."""
        return self.nearest(rows)[1][:, 0]

    def is_novel(self, rows: np.ndarray) -> np.ndarray:
        """Whether each row is further from every known point than those are from one another."""
        return self.distance(rows) > self.limit

    def nearest(self, rows: np.ndarray, count: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the numbers of its nearest points and their distances, nearest first. NaN is unstated."""
        count, stated = min(count, len(self.points)), ~np.isnan(rows)
        rows, ones = np.where(stated, rows, 0.0), np.ones((len(rows), 1))
        partly = not stated.all()
        factors = np.hstack([rows, ones, stated] if partly else [rows, ones])
        numbers, found = np.empty((len(rows), count), dtype=np.intp), np.empty((len(rows), count))
        for some in chunks(len(rows), max(32, CACHED_CELLS // len(self.points))):
            squares = factors[some] @ (self._for_partial_rows if partly else self._for_whole_rows)
            numbers[some] = (
                squares.argmin(axis=1)[:, None]
                if count == 1
                else squares.argpartition(count - 1, axis=1)[:, :count]
            )
            found[some] = np.take_along_axis(squares, numbers[some], axis=1)
        order = found.argsort(axis=1)
        numbers, found = np.take_along_axis(numbers, order, axis=1), np.take_along_axis(found, order, axis=1)
        total = found - self._tie_break[numbers] + np.sum(rows**2, axis=1, keepdims=True)
        return numbers, np.sqrt(total.clip(0) / stated.sum(axis=1, keepdims=True).clip(1))
