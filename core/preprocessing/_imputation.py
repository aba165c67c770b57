"""Fill the empty cells of centred and scaled rows. Each function returns a new array."""

import numpy as np

from core.chunks import CACHED_CELLS, chunks
from core.preprocessing._novelty import Neighbourhood

_DONORS = 10


def impute_by_neighbours(X: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Each empty cell takes its mean among the nearest donors that state it, or 0 if none of them does."""
    filled, incomplete = X.copy(), np.flatnonzero(np.isnan(X).any(axis=1))
    neighbourhood = Neighbourhood(np.nan_to_num(donors), 0.0)
    for chunk in chunks(len(incomplete), CACHED_CELLS // X.shape[1]):
        rows = X[incomplete[chunk]]
        near = donors[neighbourhood.nearest(rows, _DONORS)[0]]
        means = np.nansum(near, axis=1) / np.sum(~np.isnan(near), axis=1).clip(1)
        filled[incomplete[chunk]] = np.where(np.isnan(rows), means, rows)
    return filled


def impute_by_regression(X: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """Each empty cell takes its expected value given the row's other cells, as if the columns were jointly normal."""
    filled, empty = X.copy(), np.isnan(X)
    incomplete = np.flatnonzero(empty.any(axis=1))
    if not len(incomplete):
        return filled
    patterns, which = np.unique(empty[incomplete], axis=0, return_inverse=True)
    for at, lacking in enumerate(patterns):
        rows, known = incomplete[which == at], ~lacking
        slopes = np.linalg.solve(covariance[np.ix_(known, known)], covariance[np.ix_(known, lacking)])
        filled[np.ix_(rows, lacking)] = X[np.ix_(rows, known)] @ slopes
    return filled
