"""Sequential minimal optimisation with second-order working sets (Fan, Chen and Lin, 2005), for scoring.

A search on a small table spends nearly all of `SVC`'s time on checking arguments. Here a whole
cross-validation is one compiled call.
"""

import numba
import numpy as np

_TINY_CURVATURE = np.float32(1e-12)
# A large C on overlapping classes converges slowly and scores badly either way.
_MOST_STEPS_PER_ROW = 60


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", inline="always")
def _position_of_largest(values: np.ndarray) -> np.int64:
    """For values that are not negative. As integers they keep their order, and the maximum vectorises."""
    bits = values.view(np.int32)
    largest = np.int64(0)
    for at in range(len(bits)):
        largest = max(largest, (np.int64(bits[at]) << 32) | at)
    return largest & 0xFFFFFFFF


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def solve(
    kernel: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    weight: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> float:
    """Optimise `weight` (label times alpha) within its bounds, in place, and return the intercept.

    `residual` is label - kernel @ weight, and stays so. A row whose bounds are both zero takes no part, so all
    folds share one kernel matrix.
    """
    rows = len(weight)
    diagonal = np.diag(kernel).copy()
    can_rise, can_fall = (weight < high).astype(np.float32), (weight > low).astype(np.float32)
    merit, zero = np.empty(rows, dtype=np.float32), np.float32(0)
    floor = residual.min() - np.float32(1)
    for _ in range(1000 + _MOST_STEPS_PER_ROW * rows):
        for at in range(rows):
            merit[at] = can_rise[at] * max(residual[at] - floor, zero)
        rising = _position_of_largest(merit)
        if merit[rising] == 0:
            break
        top, first, own = residual[rising], kernel[rising], diagonal[rising]
        violations = 0
        for at in range(rows):
            gap = can_fall[at] * max(top - residual[at], zero)
            violations += gap > np.float32(tolerance)
            merit[at] = gap * gap / max(own + diagonal[at] - first[at] - first[at], _TINY_CURVATURE)
        if violations == 0:
            break
        falling = _position_of_largest(merit)
        second = kernel[falling]
        curvature = max(own + diagonal[falling] - 2 * first[falling], _TINY_CURVATURE)
        room_up, room_down = high[rising] - weight[rising], weight[falling] - low[falling]
        step = min((top - residual[falling]) / curvature, room_up, room_down)
        weight[rising] = high[rising] if step == room_up else weight[rising] + step
        weight[falling] = low[falling] if step == room_down else weight[falling] - step
        for at in (rising, falling):
            can_rise[at], can_fall[at] = weight[at] < high[at], weight[at] > low[at]
        narrow = np.float32(step)
        for at in range(rows):
            residual[at] -= narrow * (first[at] - second[at])
        floor = min(floor, residual[falling] - np.float32(1))

    free = can_rise * can_fall
    if free.sum() > 0:
        return (free * residual).sum() / free.sum()
    return (residual[can_rise > 0].max() + residual[can_fall > 0].min()) / 2


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def out_of_fold(
    kernel: np.ndarray, costs: np.ndarray, edges: np.ndarray, folds: np.ndarray, tolerance: float
) -> np.ndarray:
    """Each row's decision value for each pair of classes, from the SVMs that did not train on it.

    Rows are sorted by class, class c being edges[c]:edges[c + 1] and having costs[c]. Positive favours a pair's
    first class.
    """
    classes, fold_count = len(edges) - 1, folds.max() + 1
    decisions = np.zeros((len(folds), classes * (classes - 1) // 2), dtype=np.float32)
    pair = 0
    for first in range(classes):
        for second in range(first + 1, classes):
            a, b, c, d = edges[first], edges[first + 1], edges[second], edges[second + 1]
            members = np.concatenate((np.arange(a, b), np.arange(c, d)))
            rows, split = len(members), b - a
            block = np.empty((rows, rows), dtype=np.float32)
            for at in range(rows):
                source, target = kernel[members[at]], block[at]
                for start, end, offset in ((a, b, 0), (c, d, split)):
                    part, place = source[start:end], target[offset:]
                    for other in range(end - start):
                        place[other] = part[other]
            low, high, weight = np.empty(rows), np.empty(rows), np.empty(rows)
            residual, sums = np.empty(rows, dtype=np.float32), np.empty(len(folds), dtype=np.float32)
            for fold in range(fold_count):
                for at in range(rows):
                    bound = costs[first if at < split else second] * (folds[members[at]] != fold)
                    low[at], high[at] = (0.0, bound) if at < split else (-bound, 0.0)
                    weight[at], residual[at] = 0.0, 1.0 if at < split else -1.0
                has_first, has_second = high.sum() > 0, low.sum() < 0
                if has_first and has_second:
                    sums[:] = solve(block, low, high, weight, residual, tolerance)
                else:
                    sums[:] = np.float32(has_first) - np.float32(has_second)
                for at in range(rows):
                    if weight[at] != 0:
                        source, narrow = kernel[members[at]], np.float32(weight[at])
                        for row in range(len(folds)):
                            sums[row] += narrow * source[row]
                for row in range(len(folds)):
                    if folds[row] == fold:
                        decisions[row, pair] = sums[row]
            pair += 1
    return decisions
