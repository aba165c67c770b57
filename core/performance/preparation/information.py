"""Mutual information between each variable and the response, and the error at each threshold on it."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import digamma
from scipy.stats import rankdata

_MOST_ROWS = 2000
_MOST_THRESHOLDS = 14


def kraskov(first: np.ndarray, second: np.ndarray, neighbours: int) -> float:
    """Kraskov's second estimator, in nats, for two columns without ties.

    I = ψ(k) - 1/k - mean(ψ(nₓ) + ψ(nᵧ)) + ψ(n), where nₓ counts the other rows within the x-extent of a
    row's k nearest neighbours.
    """
    pairs = np.column_stack([first, second])
    nearest = KDTree(pairs).query(pairs, neighbours + 1, p=np.inf)[1]
    extents = np.abs(pairs[nearest] - pairs[:, None]).max(axis=1) * (1 + 1e-9)
    total = digamma(neighbours) - 1 / neighbours + digamma(len(pairs))
    for values, extent in zip(pairs.T, extents.T, strict=True):
        ordered = np.sort(values)
        within = np.searchsorted(ordered, values + extent, "right") - np.searchsorted(
            ordered, values - extent
        )
        total -= digamma(within - 1).mean()
    return float(total)


def mutual_information(inputs: np.ndarray, owners: np.ndarray, response: np.ndarray, seed: int) -> np.ndarray:
    """One figure a variable. `owners` gives each input's variable: a named one has an input per name."""
    random = np.random.default_rng(seed)
    rows = random.permutation(len(response))[:_MOST_ROWS]

    def untied(values: np.ndarray) -> np.ndarray:
        # Ranks keep the information and ignore units. Ties corrupt neighbour counts, so chance breaks them.
        return rankdata(values, method="min") + random.random(len(values)) * _tie_counts(values)

    # More neighbours steady the estimate, which matters more for a ranking than its bias does.
    neighbours = int(np.clip(len(rows) // 10, min(3, len(rows) - 1), 20))
    target, figures = untied(response[rows]), []
    for variable in range(owners.max() + 1):
        columns = inputs[np.ix_(rows, owners == variable)]
        values = columns[:, 0] if columns.shape[1] == 1 else columns.argmax(axis=1)
        figures.append(kraskov(untied(values), target, neighbours))
    return np.maximum(figures, 0)


def _tie_counts(values: np.ndarray) -> np.ndarray:
    _, position, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[position]


def threshold_curve(information: np.ndarray, error: Callable[[np.ndarray], float]) -> pd.DataFrame:
    """The `error` of the variables at or above each threshold, from the strictest to the loosest."""
    thresholds = np.unique(information)[::-1]
    if len(thresholds) > _MOST_THRESHOLDS:
        thresholds = thresholds[
            np.unique(np.geomspace(1, len(thresholds), _MOST_THRESHOLDS).round()).astype(int) - 1
        ]
    kept = information >= thresholds[:, None]
    return pd.DataFrame({"threshold": thresholds, "variables": kept.sum(axis=1), "error": map(error, kept)})
