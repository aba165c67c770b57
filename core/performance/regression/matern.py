"""The compiled loops of the default kernel. Points come as columns, so that the inner loops run along memory."""

import numpy as np
from numba import njit

from core.decay import FARTHEST, decay

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_compiled
def _matern(
    point: np.ndarray, others: np.ndarray, first: int, bend: float, out: np.ndarray, slope: np.ndarray
) -> None:
    """k(r) = (1 + r + bend r²) exp(-r) and -k'(r) / r, to the points from `first` on.

    A bend of 1/3 is Matérn 5/2, and none is Matérn 3/2.
    """
    out[:] = 0.0
    for axis in range(len(point)):
        here, there = point[axis], others[axis, first:]
        for other in range(len(out)):
            out[other] += (here - there[other]) ** 2
    for other in range(len(out)):
        distance = min(np.sqrt(out[other]), FARTHEST)
        falling = decay(distance)
        slope[other] = (1 - 2 * bend + bend * distance) * falling
        out[other] = (1 + distance + bend * distance * distance) * falling


@_compiled
def similarity(left: np.ndarray, right: np.ndarray, blend: float, upper: bool) -> np.ndarray:
    """The kernel between two sets of points, each (2 views, inputs, points); with `upper`, that triangle only."""
    matrix = np.zeros((left.shape[2], right.shape[2]))
    spare = np.empty((2, right.shape[2]))
    for row in range(len(matrix)):
        first = row if upper else 0
        total, rough, slope = matrix[row, first:], spare[0, first:], spare[1, first:]
        _matern(left[0, :, row], right[0], first, 1 / 3, total, slope)
        _matern(left[1, :, row], right[1], first, 0.0, rough, slope)
        for other in range(len(total)):
            total[other] += blend * rough[other]
    return matrix


@_compiled
def values_and_slopes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each view's own kernel matrix, and its -k'(r) / r."""
    count = points.shape[2]
    values, slopes = np.empty((2, count, count)), np.empty((2, count, count))
    for view in range(2):
        for row in range(count):
            bend = (1 - view) / 3
            _matern(points[view, :, row], points[view], 0, bend, values[view, row], slopes[view, row])
    return values, slopes


@_compiled
def local_solves(
    groups: np.ndarray, blend: float, noise: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """An exact posterior without a bias in each group of points, (groups, 2 views, inputs, neighbours + 1).

    Returns its prediction at the group's last point, the variance that it explains there, and the size of each
    neighbour's standardised leave-one-out residual.
    """
    count = targets.shape[1]
    predictions, explained, sizes = np.empty(len(groups)), np.empty(len(groups)), np.empty(targets.shape)
    work = np.empty((count, 2 * count + 2))
    for group in range(len(groups)):
        # Eliminating in [A | k | y | I] leaves L⁻¹k, L⁻¹y and L⁻¹ on the right, where A = LL'.
        work[:] = 0.0
        work[:, : count + 1] = similarity(groups[group], groups[group], blend, True)[:count]
        for row in range(count):
            work[row, row] += noise[group, row]
            work[row, count + 1], work[row, count + 2 + row] = targets[group, row], 1.0
        for pivot in range(count):
            top = work[pivot, pivot : count + 3 + pivot]
            top *= 1 / np.sqrt(max(top[0], 1e-300))
            for row in range(pivot + 1, count):
                factor, below = work[pivot, row], work[row, pivot : count + 3 + pivot]
                for at in range(len(top)):
                    below[at] -= factor * top[at]
        predictions[group] = explained[group] = 0.0
        alpha, precision = np.zeros(count), np.zeros(count)
        for row in range(count):
            share, target, inverse = work[row, count], work[row, count + 1], work[row, count + 2 :]
            predictions[group] += share * target
            explained[group] += share * share
            for at in range(count):
                alpha[at] += inverse[at] * target
                precision[at] += inverse[at] * inverse[at]
        sizes[group] = np.abs(alpha) / np.sqrt(precision)
    return predictions, explained, sizes


@_compiled
def most_similar(matrix: np.ndarray, count: int) -> np.ndarray:
    """Each row's `count` largest columns, largest first. Of two that differ only by rounding, the earlier leads."""
    chosen, values = np.zeros((len(matrix), count), np.int64), np.empty(count)
    for row in range(len(matrix)):
        values[:] = -1.0
        for column in range(matrix.shape[1]):
            value, at = matrix[row, column], count - 1
            if value > values[at] + 1e-11:
                while at > 0 and value > values[at - 1] + 1e-11:
                    values[at], chosen[row, at], at = values[at - 1], chosen[row, at - 1], at - 1
                values[at], chosen[row, at] = value, column
    return chosen
