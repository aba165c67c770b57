"""Scores with 95% intervals."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit


class Estimate(NamedTuple):
    """A value with the ends of its interval."""

    value: float
    low: float
    high: float

    def percent(self) -> str:
        """Such as '84% (78 to 89%)'."""
        return f"{self.value:.0%} ({100 * self.low:.0f} to {self.high:.0%})"


def clustered_error(values: np.ndarray, units: np.ndarray) -> float:
    """The standard error of a mean, where the rows of one unit may stray together. `units` are numbers from 0."""
    return float(np.linalg.norm(np.bincount(units, values - values.mean()))) / len(values)


def rows_needed(level: float) -> int:
    """The fewest held-out errors of which the largest still bounds a share `level` of new ones."""
    return math.ceil(level / (1 - level) - 1e-9)


def share_interval(hits: ArrayLike, units: np.ndarray | None = None) -> Estimate:
    """The share of true values with Wilson's interval, widened as far as rows of one unit succeed together."""
    hits = np.asarray(hits, dtype=float)
    if len(hits) == 0:
        return Estimate(np.nan, 0.0, 1.0)
    share, count = float(hits.mean()), float(len(hits))
    if units is not None:
        variance = clustered_error(hits, units) ** 2
        count = min(count, share * (1 - share) / variance) if variance > 1e-15 else len(np.unique(units))
    z = ndtri(0.975)
    centre = (share + z**2 / (2 * count)) / (1 + z**2 / count)
    reach = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2)) / (1 + z**2 / count)
    return Estimate(share, float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1)))


def mean_interval(
    scores: ArrayLike, test_share: float, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    """The mean over splits. Splits share training rows, so the t interval has Nadeau and Bengio's correction.

    `bounds` are the values that a score can take, such as (0, 1) for an accuracy.
    """
    scores = np.asarray(scores, dtype=float)
    mean, count = float(scores.mean()), len(scores)
    if count < 2:
        return Estimate(mean, np.nan, np.nan)
    error = np.sqrt((1 / count + test_share / (1 - test_share)) * scores.var(ddof=1))
    reach = float(stdtrit(count - 1, 0.975) * error)
    return Estimate(mean, max(mean - reach, bounds[0]), min(mean + reach, bounds[1]))


def score_table(estimates: Mapping[str, Estimate], score: str, rows: str = "Method") -> pd.DataFrame:
    """A row for each estimate, with the columns `score`, 'Low' and 'High'."""
    values = np.array(list(estimates.values()), dtype=float).reshape(-1, 3)
    return pd.DataFrame(values, pd.Index(list(estimates), name=rows), [score, "Low", "High"])
