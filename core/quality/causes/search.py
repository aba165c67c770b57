"""Conditions on the sensors, and the search for those under which more runs fail than expected."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import xlogy

from core.tables import Schema

TOGETHER = 0.7
"""The correlation from which two sensors count as moving together."""
_QUANTILES = np.r_[0.005, 0.01, 0.02, 0.035, np.arange(0.05, 0.96, 0.05), 0.965, 0.98, 0.99, 0.995]
_BINS = 32
_UNREAD = _BINS - 1
_FEWEST_RUNS = 4
_MOST_COMPARED = 5_000
# A rounder cut is taken if it loses no more deviance than this: Hansen's 90% interval for a threshold.
_ROUNDING = 5.94
Side = Literal["above", "below", "is"]


@dataclass(frozen=True)
class Condition:
    """A test of one sensor's encoded value. A sensor that was not read meets none."""

    sensor: int
    side: Side
    cut: float

    def holds(self, values: np.ndarray) -> np.ndarray:
        compare = {"above": np.greater, "below": np.less, "is": np.equal}[self.side]
        return compare(values[:, self.sensor], self.cut)

    def words(self, schema: Schema) -> str:
        column = schema.columns[self.sensor]
        if self.side == "is":
            return f"{column.name} is {column.show(self.cut)}"
        if not column.levels:
            return f"{column.name} {self.side} {self.cut:,.12g}"
        if self.side == "above":
            return f"{column.name} at least {column.show(np.floor(self.cut) + 1)}"
        return f"{column.name} at most {column.show(np.ceil(self.cut) - 1)}"


def holding(conditions: Collection[Condition], values: np.ndarray) -> np.ndarray:
    """The rows that meet all the conditions."""
    return np.all([np.ones(len(values), dtype=bool), *(each.holds(values) for each in conditions)], axis=0)


def gain(inside: np.ndarray, total: np.ndarray) -> np.ndarray:
    """The deviance that is won by giving some runs a higher failure rate of their own.

    The first axis of `inside` and `total` holds runs, failures and expected failures.
    """

    def deviance(runs: np.ndarray, failed: np.ndarray, expected: np.ndarray) -> np.ndarray:
        pairs = ((failed, expected), (runs - failed, runs - expected))
        return 2 * np.sum(
            [xlogy(seen.clip(0), seen.clip(1e-9) / due.clip(1e-9)) for seen, due in pairs], axis=0
        )

    outside = total.reshape(3, *[1] * (inside.ndim - 1)) - inside
    usable = (inside[0] >= _FEWEST_RUNS) & (outside[0] >= _FEWEST_RUNS)
    higher = inside[1] * outside[2] > outside[1] * inside[2]
    return np.where(usable & higher, deviance(*inside) + deviance(*outside), 0)


class Sensors:
    """The training runs' readings, sorted into bins so that every cut of every sensor can be tried at once."""

    def __init__(self, schema: Schema, values: np.ndarray) -> None:
        self.schema, self.values = schema, values
        self.named = np.array([column.kind == "named" for column in schema.columns])
        self.bins = np.full(values.shape[::-1], _UNREAD, dtype=np.uint8)
        self.edges = np.full((len(self.named), _UNREAD), np.nan)
        """Each bin's highest value, or its level."""
        for at, cells in enumerate(values.T):
            if not (read := ~np.isnan(cells)).any():
                continue
            if self.named[at]:
                counts = np.bincount(cells[read].astype(int))
                edges = np.argsort(-counts, kind="stable")[:_UNREAD]
                places = np.full(len(counts), _UNREAD)
                places[edges] = np.arange(len(edges))
                self.bins[at, read] = places[cells[read].astype(int)]
            else:
                edges = np.unique(np.quantile(cells[read], np.r_[_QUANTILES, 1], method="lower"))
                self.bins[at, read] = np.searchsorted(edges, cells[read])
            self.edges[at, : len(edges)] = edges

    def _sums(self, rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
        """(amounts, sensors, bins): the sum of each amount over those of the rows that are in each bin."""
        sums = np.empty((len(amounts), len(self.bins), _BINS))
        step = max(1, 200_000 // max(1, len(rows)))
        for start in range(0, len(self.bins), step):
            bins = self.bins[start : start + step, rows]
            places = (bins + _BINS * np.arange(len(bins))[:, None]).ravel()
            for at, amount in enumerate(amounts):
                found = np.bincount(places, np.tile(amount, len(bins)), len(bins) * _BINS)
                sums[at, start : start + step] = found.reshape(-1, _BINS)
        return sums[:, :, :_UNREAD]

    def best(
        self,
        rows: np.ndarray,
        tallies: np.ndarray,
        among: np.ndarray,
        count: int,
        within: Condition | None = None,
    ) -> list[tuple[float, Condition]]:
        """The conditions with most `gain` on some rows, one for each side of a sensor that is `among` those allowed.

        `tallies` is as for `gain`, with a column for each of the `rows`. They may narrow a condition, `within`.
        """
        kept = within.holds(self.values)[rows] if within else slice(None)
        sums = self._sums(rows[kept], tallies[:, kept])
        up_to = sums.cumsum(axis=2)
        named = self.named[:, None]
        inside = np.stack(
            [np.where(named, sums, up_to), np.where(named, 0, up_to[:, :, -1:] - up_to)], axis=2
        )
        gains = gain(inside[:, among], tallies.sum(axis=1))
        gains[np.isnan(self.edges[among])[:, None].repeat(2, axis=1)] = 0
        highest, found = gains.max(axis=2), []
        for place in np.argsort(-highest, axis=None, kind="stable")[:count]:
            at, above = divmod(int(place), 2)
            sensor = int(np.flatnonzero(among)[at])
            edge = self.edges[sensor, gains[at, above].argmax()]
            if self.named[sensor]:
                condition = Condition(sensor, "is", edge)
            elif above:
                condition = Condition(sensor, "above", edge)
            else:
                condition = Condition(sensor, "below", np.nextafter(edge, np.inf))
            if highest[at, above] > 0:
                found.append((float(highest[at, above]), condition))
        return found

    def rounded(self, condition: Condition, within: np.ndarray, tallies: np.ndarray) -> Condition:
        """The roundest cut that all runs support about as well as the best, among the runs marked `within`."""
        if condition.side == "is":
            return condition
        sign = 1 if condition.side == "below" else -1
        cells = sign * self.values[:, condition.sensor]
        rows = np.flatnonzero(within & ~np.isnan(cells))
        rows = rows[np.argsort(cells[rows], kind="stable")]
        cells, sums = cells[rows], np.c_[np.zeros(3), tallies[:, rows].cumsum(axis=1)]

        def gains(cuts: np.ndarray) -> np.ndarray:
            return gain(sums[:, np.searchsorted(cells, cuts)], tallies.sum(axis=1))

        exact = np.unique(cells)
        best = gains(exact).max(initial=0)
        if best == 0:
            return condition
        top = int(np.ceil(np.log10(np.ptp(exact))))
        for power in range(top, top - 14, -1):
            for step in (10.0**power, 10.0**power / 2):
                cuts = np.round(np.unique(np.floor(exact / step)) * step, 1 - power)
                if (found := gains(cuts)).max() >= max(best - _ROUNDING, best / 2):
                    return Condition(condition.sensor, condition.side, sign * cuts[found.argmax()] + 0.0)
        return condition

    def trend(self, condition: Condition) -> np.ndarray:
        """A sensor as a centred term of a regression: its bin, or for a level 0 or 1. Unread is in the middle."""
        bins = self.bins[condition.sensor]
        term = 1.0 * condition.holds(self.values) if condition.side == "is" else bins / _BINS
        read = bins != _UNREAD
        return np.where(read, term - term[read].mean(), 0)

    def companions(self, condition: Condition) -> list[int]:
        """The other sensors from which this one can largely be told, the closest first."""
        rows = np.flatnonzero(self.bins[condition.sensor] != _UNREAD)
        rows = rows[:: len(rows) // _MOST_COMPARED + 1]
        term = self.trend(condition)[rows]
        runs, sums, squares = self._sums(rows, np.array([np.ones(len(rows)), term, term**2]))
        count, used = runs.sum(axis=1), (runs > 0).sum(axis=1)
        within = (squares - sums**2 / runs.clip(1)).sum(axis=1) / (count - used).clip(1)
        explained = np.where(count - used >= 10, 1 - within / max(term.var(), 1e-12), 0) * count / len(rows)
        order = np.argsort(-explained, kind="stable")
        return [int(at) for at in order if explained[at] >= TOGETHER**2 and at != condition.sensor]
