"""Find bad rows: by local outlier factor, by a value far from its column, and by residual."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from core.chunks import map_chunks
from core.performance.regression.kernel import Kernel
from core.performance.regression.posterior import ROWS_AT_ONCE, Exact, LowRank, Posterior, fit_posterior
from core.preprocessing import Scaler

LOF_LIMIT = 1.5
# A residual this many usual errors wide keeps a row out of the fit; the second keeps it out of calibration too.
TRIM_LIMIT, GROSS_LIMIT = 5.5, 7.0
_SUSPECT_LIMIT = 3.5
_LOF_NEIGHBOURS = 20
_LOF_REFERENCE = 500
_MOST_SUSPECT = 0.2
_ROUNDS = 4
_SCREENING_RANK = 120


def robust_scaler(values: np.ndarray) -> Scaler:
    """Each column's median, and its standard deviation as its middle 70% suggests it."""
    return Scaler.robust(values, 0.15, 2.07)


def local_outlier_factor(table: np.ndarray) -> np.ndarray:
    """How much sparser each row's neighbourhood is than its neighbours' are; about 1 for an ordinary row.

    Rows must be distinct and in random order: a large table's neighbours come from its first rows.
    """
    table = robust_scaler(table)(table)
    reference = table[:_LOF_REFERENCE]
    count = min(_LOF_NEIGHBOURS, len(reference) // 3)

    def neighbours(rows: np.ndarray) -> np.ndarray:
        distance = cdist(table[rows], reference)
        own = np.flatnonzero(rows < len(reference))
        distance[own, rows[own]] = np.inf
        nearest = np.argpartition(distance, count - 1, axis=1)[:, :count]
        return np.array([nearest.T, np.take_along_axis(distance, nearest, axis=1).T])

    nearest, distance = map_chunks(neighbours, np.arange(len(table)), ROWS_AT_ONCE, axis=-1)
    nearest = nearest.astype(int)
    reach = np.maximum(distance, distance.max(axis=0)[nearest])
    density = 1 / (reach.mean(axis=0) + 1e-10)
    return density[nearest].mean(axis=0) / density


def stray_cells(values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Cells several whole ranges from the rest of their column, as a slipped decimal point or a -999 puts them.

    A positive column is also judged on a log scale, which spares the long tail of a skewed one.
    """

    def beyond(cells: np.ndarray, ranges: float) -> np.ndarray:
        low, high = np.quantile(cells, 0.04, method="higher"), np.quantile(cells, 0.96, method="lower")
        return (high > low) & (np.abs(cells - (low + high) / 2) > (ranges + 0.5) * (high - low))

    stray = np.zeros(values.shape, dtype=bool)
    for at, column in enumerate(values.T):
        filled = np.isfinite(column)
        if len(np.unique(column[filled])) > 2:
            stray[filled, at] = beyond(column[filled], 3)
            if (positive := stray[:, at] & (column > 0)).any() and (column[filled] >= 0).mean() > 0.96:
                stray[positive, at] = beyond(np.log(column[column > 0]), 1)[positive[column > 0]]
    ordinary = response[~stray.any(axis=1)]
    if len(ordinary) < (1 - _MOST_SUSPECT) * len(response):
        return np.zeros_like(stray)
    # A response beyond all others shows that the input really was so far out.
    return stray & ((ordinary.min() <= response) & (response <= ordinary.max()))[:, None]


def wrong_responses(
    points: np.ndarray,
    response: np.ndarray,
    suspect: np.ndarray,
    tuned_on: Callable[[np.ndarray], Kernel],
    exact: bool,
    seed: int,
) -> np.ndarray:
    """For each row whose response the others contradict, its residual in usual errors; 0 for the rest.

    Suspicion is quick, because bad rows hide each other while they are in the fit. Acquittal is generous: a
    suspect returns unless it is far off by the errors near it, by those of the whole table, and by the
    response's own spread. `tuned_on` gives a kernel for a mask of rows.
    """
    for _ in range(_ROUNDS):
        kernel = tuned_on(~suspect)
        targets = kernel.transform(response)
        material = 0.5 * robust_scaler(targets).scale
        posterior: Posterior = (
            Exact(kernel, points[~suspect], response[~suspect])
            if exact
            else LowRank.fit(kernel, points[~suspect], response[~suspect], seed, _SCREENING_RANK)
        )
        residual, spread = np.empty((2, len(points)))
        residual[~suspect], spread[~suspect] = posterior.residuals()
        centre, spread[suspect], _ = posterior.predict(points[suspect])
        residual[suspect] = targets[suspect] - centre
        size = np.abs(residual) / spread
        limit = max(_SUSPECT_LIMIT * 1.48 * np.median(size), np.quantile(size, 1 - _MOST_SUSPECT))
        found = (size > limit) & (np.abs(residual) > material)
        # A few changes among many rows leave the kernel as it is.
        settled = (found != suspect).sum() <= len(points) // 100
        suspect = found
        if settled or not suspect.any():
            break

    # With few rows the usual error is itself uncertain.
    doubt = 1 + 15 / len(points)
    sizes = np.zeros(len(points))
    while suspect.any():
        posterior = fit_posterior(kernel, points[~suspect], response[~suspect], exact, seed, _SCREENING_RANK)
        centre, spread, factor = posterior.predict(points[suspect])
        overall = np.sqrt(np.mean(posterior.residuals()[0] ** 2))
        sizes[:] = 0
        sizes[suspect] = np.abs(targets[suspect] - centre) / np.maximum(spread * factor, overall) / doubt
        acquitted = suspect & (sizes <= TRIM_LIMIT)
        sizes[acquitted], suspect = 0, suspect & ~acquitted
        if acquitted.sum() <= len(points) // 1000:
            break
    return sizes
