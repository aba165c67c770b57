"""Gradient boosting in compiled loops. A tree is a heap: node n has the children 2n + 1 and 2n + 2.

A split asks whether one input plus a multiple of another exceeds a threshold, since a line often fails on a
difference of temperatures or a product of speed and torque. Splits are the best of a few random ones, which is
quicker than trying all, and smoother.
"""

import numba
import numpy as np

DEPTH = 4
FORKS = 2**DEPTH - 1
_THRESHOLDS = 10
_RIDGE = 8.0
_FEWEST_ROWS = 8
_MOST_ROWS = 3_000
_SLANTED_TRIES = 16

_compiled = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


@_compiled
def add_trees(
    X: np.ndarray, pairs: np.ndarray, cuts: np.ndarray, leaves: np.ndarray, scores: np.ndarray
) -> None:
    """Add each tree's leaf to each row's scores. `cuts` holds each fork's multiple and threshold."""
    nodes = np.empty(256, dtype=np.uint32)
    for start in range(0, len(X), len(nodes)):
        rows, totals = X[start : start + len(nodes)], scores[start : start + len(nodes)]
        for tree in range(len(pairs)):
            pair, cut, leaf = pairs[tree], cuts[tree], leaves[tree]
            nodes[: len(rows)] = 0
            # Level by level, so that the processor need not wait for one row's answer to start on the next.
            for _ in range(DEPTH):
                for row in range(len(rows)):
                    node = nodes[row]
                    value = rows[row, pair[node, 0]] + cut[node, 0] * rows[row, pair[node, 1]]
                    nodes[row] = 2 * node + 1 + (value > cut[node, 1])
            for row in range(len(rows)):
                for grade in range(totals.shape[1]):
                    totals[row, grade] += leaf[nodes[row] - FORKS, grade]


@_compiled
def _sampled(scores: np.ndarray, y: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows for the next tree, the worst predicted likeliest, and their slopes and curvatures, weighted to be fair."""
    runs, count = scores.shape
    chances, needs = np.empty((runs, count), dtype=np.float32), np.empty(runs)
    for row in range(runs):
        top, total = scores[row, 0], 0.0
        for grade in range(count):
            top = max(top, scores[row, grade])
        for grade in range(count):
            chances[row, grade] = np.exp(scores[row, grade] - top)
            total += chances[row, grade]
        for grade in range(count):
            chances[row, grade] /= total
        needs[row] = np.sqrt(1.001 - chances[row, y[row]])
    odds = np.minimum(needs * (min(0.6 * runs, _MOST_ROWS) / needs.sum()), 0.9)
    rows = np.flatnonzero(random.random(runs) < odds)
    moments = np.empty((2 * count, len(rows)), dtype=np.float32)
    for at in range(len(rows)):
        row = rows[at]
        for grade in range(count):
            chance = chances[row, grade]
            moments[grade, at] = ((y[row] == grade) - chance) / odds[row]
            moments[count + grade, at] = chance * (1 - chance) / odds[row]
    return rows, moments


@_compiled
def _gain(values: np.ndarray, threshold: float, moments: np.ndarray, totals: np.ndarray) -> float:
    count, gain, limit = len(totals) // 2, 0.0, np.float32(threshold)
    for grade in range(count):
        slopes, curves = moments[grade], moments[count + grade]
        slope = curve = np.float32(0)
        for at in range(len(values)):
            above = np.float32(values[at] > limit)
            slope += above * slopes[at]
            curve += above * curves[at]
        all_slope, all_curve = totals[grade], totals[count + grade]
        gain += slope**2 / (curve + _RIDGE) + (all_slope - slope) ** 2 / (all_curve - curve + _RIDGE)
        gain -= all_slope**2 / (all_curve + _RIDGE)
    return gain


@_compiled
def _split(
    columns: np.ndarray, rows: np.ndarray, moments: np.ndarray, odds: np.ndarray, random: np.random.Generator
) -> tuple[float, int, int, float, float]:
    """The gain, inputs, multiple and threshold of the best split tried. `odds` are the inputs', cumulated."""
    totals, values = moments.sum(axis=1), np.empty(len(rows), dtype=np.float32)
    best, tries = (1e-3, 0, 0, 0.0, 1e30), 2 + int(2 * np.sqrt(len(columns)))
    for attempt in range(tries + _SLANTED_TRIES):
        first = second = np.searchsorted(odds, random.random() * odds[-1])
        multiple = np.float32(0)
        if attempt >= tries:
            first, multiple = best[1], np.float32(0.7 * random.standard_normal())
        one, other = columns[first], columns[second]
        for at in range(len(rows)):
            values[at] = one[rows[at]] + multiple * other[rows[at]]
        for _ in range(_THRESHOLDS):
            threshold = values[int(random.random() * len(rows))] + (1e-4 if random.random() < 0.5 else -1e-4)
            gain = _gain(values, threshold, moments, totals)
            if gain > best[0]:
                best = (gain, first, second, float(multiple), float(threshold))
    return best


@_compiled
def grow(
    X: np.ndarray,
    columns: np.ndarray,
    y: np.ndarray,
    scores: np.ndarray,
    gains: np.ndarray,
    trees: int,
    rate: float,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """More trees for `add_trees`. `columns` is `X` transposed. `scores` and each input's `gains` are updated."""
    count = scores.shape[1]
    pairs, cuts = np.zeros((trees, FORKS, 2), dtype=np.uint32), np.zeros((trees, FORKS, 2), dtype=np.float32)
    cuts[:, :, 1] = 1e30  # A fork that does not split sends every row left.
    leaves = np.zeros((trees, FORKS + 1, count), dtype=np.float32)
    for tree in range(trees):
        # Inputs that have helped are tried more often, so that a few telling ones are not lost among hundreds.
        odds = np.cumsum(gains + 0.4 * gains.mean())
        rows, moments = _sampled(scores, y, random)
        waiting = [(0, rows.astype(np.uint32), moments)]
        while waiting:
            node, own, moments = waiting.pop()
            if node < FORKS and len(own) >= _FEWEST_ROWS:
                gain, first, second, multiple, threshold = _split(columns, own, moments, odds, random)
                if threshold < 1e30:
                    values = columns[first][own] + np.float32(multiple) * columns[second][own]
                    above = values > np.float32(threshold)
                    if 0 < above.sum() < len(own):
                        pairs[tree, node, 0], pairs[tree, node, 1] = first, second
                        cuts[tree, node, 0] = multiple
                        cuts[tree, node, 1] = (values[above].min() + values[~above].max()) / 2
                        share = len(own) / len(rows)
                        gains[first] += share * gain
                        gains[second] += share * gain * min(abs(multiple), 1.0) / 4
                        for child, side in ((2 * node + 1, ~above), (2 * node + 2, above)):
                            places = np.flatnonzero(side)
                            waiting.append((child, own[places], _taken(moments, places)))
                        continue
            while node < FORKS:
                node = 2 * node + 1
            for grade in range(count):
                step = moments[grade].sum() / (moments[count + grade].sum() + _RIDGE)
                leaves[tree, node - FORKS, grade] = rate * min(max(step, -4.0), 4.0)
        add_trees(X, pairs[tree : tree + 1], cuts[tree : tree + 1], leaves[tree : tree + 1], scores)
    return pairs, cuts, leaves


@_compiled
def _taken(moments: np.ndarray, places: np.ndarray) -> np.ndarray:
    taken = np.empty((len(moments), len(places)), dtype=np.float32)
    for line in range(len(moments)):
        for at in range(len(places)):
            taken[line, at] = moments[line, places[at]]
    return taken
