"""Maximin Latin hypercubes: to plan experiments, and to pick evenly spread rows from a table."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

_MOST_SWAPS = 6000
_MOST_EXISTING = 2000


def maximin_hypercube(
    runs: int,
    dimensions: int,
    *,
    existing: np.ndarray | None = None,
    snap: Callable[[np.ndarray], np.ndarray] | None = None,
    swaps: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Points in the unit cube, one in each of `runs` slices of every axis, as far apart as swaps can get them.

    With `existing` points, each axis has a slice for those too; the runs take empty slices and keep away from
    them. `snap` first moves the slices' middles to values that can be
    set. The search lowers Morris and Mitchell's Σ d⁻¹⁶, a smooth stand-in for the smallest distance.
    """
    random = np.random.default_rng(seed)
    fixed = np.empty((0, dimensions)) if existing is None else random.permutation(existing)[:_MOST_EXISTING]
    design = np.column_stack([random.permutation(_free_slices(runs, taken)) for taken in fixed.T])
    if snap is not None:
        design = snap(design)
    if runs < 2:
        return design
    points = np.vstack([design, fixed])

    def crowding(rows: np.ndarray) -> np.ndarray:
        closeness = (cdist(points[rows], points, "sqeuclidean") + 1e-6) ** -8.0
        closeness[np.arange(len(rows)), rows] = 0
        return closeness

    closeness = crowding(np.arange(runs))
    totals = closeness.sum(axis=1)
    count = min(_MOST_SWAPS, 30 * runs * dimensions) if swaps is None else swaps
    for first, offset, axis, worst in random.integers([0, 1, 0, 0], [runs, runs, dimensions, 2], (count, 4)):
        first = totals.argmax() if worst else first
        pair = np.array([first, (first + offset) % runs])
        points[pair, axis] = points[pair[::-1], axis]
        after = crowding(pair)
        if after.sum() < totals[pair].sum():
            closeness[pair], closeness[:, pair] = after, after[:, :runs].T
            totals = closeness.sum(axis=1)
        else:
            points[pair, axis] = points[pair[::-1], axis]
    return points[:runs]


def _free_slices(runs: int, taken: np.ndarray) -> np.ndarray:
    """The middles of `runs` slices of an axis, spread evenly over those that hold no `taken` value."""
    count = runs + len(taken)
    free = np.setdiff1d(np.arange(count), np.minimum(np.floor(taken * count), count - 1))
    return (free[((np.arange(runs) + 0.5) * len(free) / runs).astype(int)] + 0.5) / count


def spread_rows(unit_inputs: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The `count` rows that lie nearest to a maximin Latin hypercube, a different row for each of its points."""
    targets = maximin_hypercube(count, unit_inputs.shape[1], swaps=300, seed=seed)
    candidates = np.random.default_rng(seed).permutation(len(unit_inputs))[: 5 * count]
    chosen = linear_sum_assignment(cdist(targets, unit_inputs[candidates], "sqeuclidean"))[1]
    return np.sort(candidates[chosen])
