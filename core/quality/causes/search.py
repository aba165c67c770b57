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
# The deviance that each further level in a set has to win, or a sensor of many levels would always look telling.
_ANOTHER_LEVEL = 2.0
Side = Literal["above", "below", "is"]


@dataclass(frozen=True)
class Condition:
    """A test of one sensor's encoded value. A sensor that was not read meets none."""

    sensor: int
    side: Side
    cut: float = 0.0
    levels: tuple[int, ...] = ()
    """What a named sensor "is" one of, in place of a cut."""

    def holds(self, values: np.ndarray) -> np.ndarray:
        cells = values[:, self.sensor]
        if self.side == "is":
            return np.isin(cells, self.levels)
        return cells > self.cut if self.side == "above" else cells < self.cut

    def words(self, schema: Schema) -> str:
        column = schema.columns[self.sensor]
        if self.side == "is":
            *others, last = map(column.show, self.levels)
            return f"{column.name} is {', '.join(others)} or {last}" if others else f"{column.name} is {last}"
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
        # Levels have no order of their own. With the worst first, the best set of them is a cut like any other.
        named = self.named[:, None]
        excess = np.where(sums[0] > 0, (sums[1] + 1) / (sums[2] + 1), 0)
        order = np.argsort(np.where(named, -excess, 0), axis=1, kind="stable")
        up_to = np.take_along_axis(sums, order[None], axis=2).cumsum(axis=2)
        inside = np.stack([up_to, np.where(named, 0, up_to[:, :, -1:] - up_to)], axis=2)
        gains = gain(inside[:, among], tallies.sum(axis=1))
        gains[self.named[among]] -= _ANOTHER_LEVEL * np.arange(_UNREAD)
        gains[np.isnan(self.edges[among])[:, None].repeat(2, axis=1)] = 0
        highest, found = gains.max(axis=2), []
        for place in np.argsort(-highest, axis=None, kind="stable")[:count]:
            at, above = divmod(int(place), 2)
            sensor = int(np.flatnonzero(among)[at])
            if highest[at, above] <= 0:
                break
            *before, edge = self.edges[sensor, order[sensor, : gains[at, above].argmax() + 1]]
            if self.named[sensor]:
                condition = Condition(sensor, "is", levels=tuple(sorted(map(int, (*before, edge)))))
            elif above:
                condition = Condition(sensor, "above", edge)
            else:
                condition = Condition(sensor, "below", np.nextafter(edge, np.inf))
            found.append((float(highest[at, above]), condition))
        return found

    def rounded(self, condition: Condition, within: Condition | None, tallies: np.ndarray) -> Condition:
        """The roundest cut that all runs support about as well as the best, or the levels that they support best.

        Only runs that meet the rule's other condition, `within`, count as inside.
        """
        if condition.side == "is":
            own = np.arange(len(self.named)) == condition.sensor
            best_set = self.best(np.arange(len(self.values)), tallies, own, 1, within)
            return next((each for _, each in best_set if {*each.levels} & {*condition.levels}), condition)
        sign = 1 if condition.side == "below" else -1
        cells = sign * self.values[:, condition.sensor]
        rows = np.flatnonzero((within.holds(self.values) if within else True) & ~np.isnan(cells))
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
