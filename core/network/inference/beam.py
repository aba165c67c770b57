"""A beam search down a junction tree that sums before it maximises, within a budget and under further rules.

Lane 0 of the beliefs holds probabilities. Each further lane holds them times exp(-rate * price), so that its best
completion plus rate * budget bounds every product within the budget (a Lagrangian relaxation).
"""

import numpy as np
from numba import njit

from core.network.inference.kernels import FIRST_CELL, FIRST_INPUT, FIRST_SLOT, INPUTS, RESIDUAL, SEPARATOR


@njit(cache=True, nogil=True)
def cheapest(
    cliques: np.ndarray, indexes: np.ndarray, potentials: np.ndarray, costs: np.ndarray, cells: np.ndarray
) -> float:
    """The least cost of any possible assignment. `cells` gets that of each clique cell with all below it."""
    messages = np.full(cliques[-1, FIRST_SLOT] + cliques[-1, SEPARATOR], np.inf)
    for slot in range(len(costs)):
        messages[slot] = costs[slot]
    is_root, total = np.ones(len(messages), np.bool_), 0.0
    for clique in cliques:
        first, count = clique[FIRST_CELL], clique[SEPARATOR] * clique[RESIDUAL]
        own = cells[first : first + count]
        for cell in range(count):
            own[cell] = 0.0 if potentials[first + cell] > 0 else np.inf
        for entry in range(clique[INPUTS]):
            index = indexes[clique[FIRST_INPUT] + entry * count :]
            is_root[index[0]] = False
            for cell in range(count):
                own[cell] += messages[index[cell]]
        for row in range(clique[SEPARATOR]):
            least = np.inf
            for cell in range(row * clique[RESIDUAL], (row + 1) * clique[RESIDUAL]):
                least = min(least, own[cell])
            messages[clique[FIRST_SLOT] + row] = least
    for clique in cliques:
        if is_root[clique[FIRST_SLOT]]:
            total += messages[clique[FIRST_SLOT]]
    return total


@njit(cache=True, nogil=True)
def _regrets(beliefs: np.ndarray, cells: np.ndarray, low: int, summed: int, regrets: np.ndarray) -> None:
    """What each choice in one row of a clique loses against the row's best: in each lane, and last in money."""
    lanes = beliefs.shape[1]
    for lane in range(lanes + 1):
        best = 0.0 if lane < lanes else np.inf
        for run in range(len(regrets)):
            value = 0.0 if lane < lanes else np.inf
            for cell in range(low + run * summed, low + (run + 1) * summed):
                if lane < lanes:
                    value += beliefs[cell, lane]
                else:
                    value = min(value, cells[cell] if len(cells) else 0.0)
            regrets[run, lane] = value
            best = max(best, value) if lane < lanes else min(best, value)
        for run in range(len(regrets)):
            value = regrets[run, lane]
            if lane == lanes:
                regrets[run, lane] = value - best
            elif lane and value < 1e-290:
                regrets[run, lane] = np.inf  # A lane that has underflowed bounds nothing.
            else:
                regrets[run, lane] = np.log(value / best) if value > 0 else -np.inf


@njit(cache=True, nogil=True)
def _trimmed(bounds: np.ndarray, moves: np.ndarray, count: int, width: int) -> float:
    """Move the best `width` of some candidates to the front, and return the best bound among the others."""
    order = np.argsort(-bounds[:count])
    old_bounds, old_moves = bounds[:count].copy(), moves[:count].copy()
    for at in range(width):
        bounds[at], moves[at] = old_bounds[order[at]], old_moves[order[at]]
    return old_bounds[order[width]]


@njit(cache=True, nogil=True)
def _take(codes: np.ndarray, nodes: np.ndarray, sizes: np.ndarray, run: int) -> None:
    for at in range(len(nodes) - 1, -1, -1):
        run, codes[nodes[at]] = divmod(run, sizes[nodes[at]])


@njit(cache=True, nogil=True)
def descend(
    cliques: np.ndarray,
    members: np.ndarray,
    summed: np.ndarray,
    sizes: np.ndarray,
    offsets: np.ndarray,
    clash_starts: np.ndarray,
    clashes: np.ndarray,
    beliefs: np.ndarray,
    cells: np.ndarray,
    tops: np.ndarray,
    slack: float,
    width: int,
    floor: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Up to `width` configurations with their log masses, and the best bound of any branch that was dropped.

    A row of `members` has the sizes of a clique's separator and of its targets, then those nodes. `tops` is each
    lane's bound at the root, and `slack` what the budget leaves over the cheapest product. The nodes and codes that
    slot s cannot go with are `clashes[clash_starts[s] : clash_starts[s + 1]]`.
    """
    lanes = beliefs.shape[1]
    codes, scores, dropped = np.full((1, len(sizes)), -1, np.int16), np.zeros((1, lanes + 1)), -np.inf
    for node in range(len(sizes)):
        if sizes[node] == 1:
            codes[0, node] = 0
    for lane in range(lanes):
        scores[0, lane] = tops[lane]
    bounds, moves = np.empty(2 * width + 64), np.empty(2 * width + 64, np.int64)
    for position in range(len(cliques) - 1, -1, -1):
        clique, own = cliques[position], members[position]
        separator, nodes = own[2 : 2 + own[0]], own[2 + own[0] : 2 + own[0] + own[1]]
        if not len(nodes):
            continue
        runs = clique[RESIDUAL] // summed[position]
        regrets, known = np.empty((clique[SEPARATOR], runs, lanes + 1)), np.zeros(clique[SEPARATOR], np.bool_)
        rows, count, least = np.zeros(len(codes), np.int64), 0, floor
        for branch in range(len(codes)):
            row = 0
            for node in separator:
                row = row * sizes[node] + codes[branch, node]
            rows[branch] = row
            if not known[row]:
                _regrets(
                    beliefs,
                    cells,
                    clique[FIRST_CELL] + row * clique[RESIDUAL],
                    summed[position],
                    regrets[row],
                )
                known[row] = True
            for run in range(runs):
                bound = scores[branch, 0] + regrets[row, run, 0]
                if not (bound > least and scores[branch, lanes] + regrets[row, run, lanes] <= slack):
                    continue
                for lane in range(1, lanes):
                    bound = min(bound, scores[branch, lane] + regrets[row, run, lane])
                if len(clashes) and bound > least:
                    _take(codes[branch], nodes, sizes, run)
                    for node in nodes:
                        slot = offsets[node] + codes[branch, node]
                        for at in range(clash_starts[slot], clash_starts[slot + 1]):
                            if codes[branch, clashes[at, 0]] == clashes[at, 1]:
                                bound = -np.inf
                if bound > least:
                    bounds[count], moves[count] = bound, branch * runs + run
                    count += 1
                    if count == len(bounds):
                        least, count = _trimmed(bounds, moves, count, width), width
                        dropped = max(dropped, least)
        if count > width:
            dropped, count = max(dropped, _trimmed(bounds, moves, count, width)), width
        new_codes, new_scores = np.empty((count, len(sizes)), np.int16), np.empty((count, lanes + 1))
        for at in range(count):
            branch, run = divmod(moves[at], runs)
            for node in range(len(sizes)):
                new_codes[at, node] = codes[branch, node]
            _take(new_codes[at], nodes, sizes, run)
            for lane in range(lanes + 1):
                new_scores[at, lane] = scores[branch, lane] + regrets[rows[branch], run, lane]
        codes, scores = new_codes, new_scores
    return codes, scores, dropped
