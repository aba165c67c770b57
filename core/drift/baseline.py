"""What is usual for each sensor: how its readings are spread, and how long they stay on one side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core.serial import autocorrelation, correlation_time
from core.tables import FEW_VALUES, Column, Schema

_MOST_ROWS = 20_000
_MOST_LEVELS = 10
_FEWEST_ROWS, _FEWEST_OF_A_LEVEL, _FEWEST_AFTER_A_STEP = 5, 5, 25
_STEP = 6.5**2


@dataclass(frozen=True)
class Channel:
    """One series to watch: a sensor's readings, or 1 where it has one `level`."""

    column: Column
    level: int | None
    knots: np.ndarray
    scores: np.ndarray
    """The normal score at each knot, so that skewed and heavy-tailed sensors are watched like any other."""
    shares: np.ndarray
    mean: float
    deviation: float
    rows: int
    memory: float
    """The series' `correlation_time`."""
    span: float
    """Roughly the lags that `memory` was summed over. A slow wander under noise takes more than its size suggests."""

    @classmethod
    def of(cls, column: Column, level: int | None, series: np.ndarray, in_order: bool) -> "Channel":
        knots, places, counts = np.unique(series, return_inverse=True, return_counts=True)
        shares = counts / len(series)
        scores = ndtri(np.cumsum(shares) - shares / 2)
        scores -= shares @ scores
        scores /= np.sqrt(shares @ scores**2)
        memory = span = 1.0
        if in_order:
            memory, first = correlation_time(scores[places]), autocorrelation(scores[places], 1)[1]
            span = memory * np.clip(memory * (1 - first) / max(1 + first, 1e-9), 1, 4)
        return cls(
            column, level, knots, scores, shares, series.mean(), series.std(), len(series), memory, span
        )

    def series(self, values: np.ndarray) -> np.ndarray:
        """From the column's encoded values. NaN where it was not read."""
        return _series(values, self.level)

    def score(self, series: np.ndarray) -> np.ndarray:
        """Beyond the training range, scores go on at the slower of their paces from the middle and within the tail."""
        ends, last = self.knots[[0, -1]], self.scores[[0, -1]]
        paces = [
            (1 - share) * last / (ends - np.interp(share * last, self.scores, self.knots))
            for share in (0, 0.5)
        ]
        beyond = (series - series.clip(*ends)) * np.where(series < ends[0], *np.min(paces, axis=0))
        return np.interp(series, self.knots, self.scores) + beyond

    def show(self, mean: float) -> str:
        """A mean of the series, as a user reads it."""
        if self.level is not None:
            return f"{mean:.0%}"
        digits = max(0, 1 - int(np.floor(np.log10(self.deviation))))
        return f"{mean:,.{digits}f}" if digits <= 8 and abs(mean) < 1e15 else f"{mean:.4g}"


@dataclass(frozen=True)
class Baseline:
    """The channels of a model's inputs, those that go most with the outcome first."""

    schema: Schema
    channels: tuple[Channel, ...]

    @classmethod
    def of(
        cls, schema: Schema, values: np.ndarray, outcomes: np.ndarray, *, timed: bool = False
    ) -> "Baseline":
        """From encoded rows, oldest first. Unless they are `timed`, a sorted table's order says nothing of time."""
        in_order = timed or not any(map(_is_sorted, (*values.T, *outcomes.T)))
        if in_order:
            values, outcomes = values[-_MOST_ROWS:], outcomes[-_MOST_ROWS:]
        outcomes = np.nan_to_num((outcomes - np.nanmean(outcomes, 0)) / np.nanstd(outcomes, 0).clip(1e-300))
        found = []
        for column, cells in zip(schema.columns, values.T, strict=True):
            read = ~np.isnan(cells)
            for level in _levels(column, cells[read]):
                whole = _series(cells[read], level)
                series = _since_last_step(whole) if in_order else whole
                if len(series) >= _FEWEST_ROWS and np.ptp(series) > 0:
                    ranks = pd.Series(whole).rank().to_numpy()
                    relevance = np.abs((ranks - ranks.mean()) @ outcomes[read]).max() / ranks.std()
                    found.append((relevance, Channel.of(column, level, series, in_order)))
        return cls(schema, tuple(channel for _, channel in sorted(found, key=lambda pair: -pair[0])))

    def series(self, values: np.ndarray) -> list[np.ndarray]:
        """Each channel's series in encoded rows."""
        columns = dict(zip(self.schema.names, values.T, strict=True))
        return [channel.series(columns[channel.column.name]) for channel in self.channels]


def _series(values: np.ndarray, level: int | None) -> np.ndarray:
    return values if level is None else np.where(np.isnan(values), np.nan, values == level)


def _levels(column: Column, cells: np.ndarray) -> list[int | None]:
    if not column.levels:
        return [None]
    counts = np.bincount(cells.astype(int), minlength=len(column.levels))
    commonest = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
    return [int(level) for level in commonest if counts[level] >= _FEWEST_OF_A_LEVEL]


def _is_sorted(cells: np.ndarray) -> bool:
    codes, found = pd.factorize(cells[~np.isnan(cells)])
    steps = np.diff(codes if len(found) <= FEW_VALUES else found[codes])
    return len(found) > 1 and bool((steps >= 0).all() or (steps <= 0).all())


def _since_last_step(series: np.ndarray) -> np.ndarray:
    """After an update the rows hold the old level and the new. Only the new one is usual from then on."""
    while len(series) >= 2 * _FEWEST_AFTER_A_STEP and len(np.unique(series)) > FEW_VALUES:
        count, ranks = len(series), pd.Series(series).rank().to_numpy()
        before = np.arange(_FEWEST_AFTER_A_STEP, count - _FEWEST_AFTER_A_STEP + 1)
        explained = np.cumsum(ranks - ranks.mean())[before - 1] ** 2 * count / (before * (count - before))
        step = before[explained.argmax()]
        rest = np.concatenate([part - part.mean() for part in np.split(ranks, [step])])
        # The longer the memory, the more of it a step that is placed at will seems to explain.
        memory = correlation_time(rest)
        if explained.max() <= _STEP * rest.var() * memory * (1 + 50 * memory / count):
            break
        series = series[step:]
    return series
