"""Learning the edges: hill climbing on BDeu, within a budget for the junction tree."""

from collections.abc import Sequence
from functools import cache
from math import lgamma, prod

import numpy as np
from numba import njit

from core.chunks import chunks
from core.network.inference.junction import JunctionTree
from core.network.inference.triangulation import fits
from core.network.learning.parameters import CHUNK, distinct, estimate, even_priors
from core.study import Progress, part_of

Parents = list[tuple[int, ...]]

# A learned tree is kept this small, so that the page answers at once.
TREE_BUDGET = 30_000
_LARGEST_TABLE = 20_000
_MOST_PARENTS = 5
_MOST_ORDERS = 50_000
_REFILLS = 3
_LEAST_GAIN = 1e-4
_MOVES_BETWEEN_CHECKS = 16
_REMOVE, _ADD, _REVERSE = range(3)


@njit(cache=True, nogil=True)
def _log_gamma_sum(counts: np.ndarray) -> float:
    """A table's part in BDeu. Most of its counts are small and alike, so each of those is worked out once."""
    prior, times, total = 1 / len(counts), np.zeros(32), 0.0
    empty = lgamma(prior)
    for count in counts:
        if count < len(times):
            times[count] += 1
        else:
            total += lgamma(count + prior) - empty
    for count in range(1, len(times)):
        if times[count]:
            total += times[count] * (lgamma(count + prior) - empty)
    return total


@njit(cache=True, nogil=True)
def _log_marginal_likelihood(
    first: np.ndarray, rows: int, cells: np.ndarray, size: int, states: int, weights: np.ndarray
) -> float:
    """Of a table whose `first` axis has `rows`, and whose others have `size` cells and end in `states`."""
    counts = np.zeros(rows * size, np.int64)
    for order in range(len(cells)):
        counts[np.uint64(first[order] * size + cells[order])] += weights[order]
    totals = np.zeros(len(counts) // states, np.int64)
    for row in range(len(totals)):
        for state in range(states):
            totals[row] += counts[row * states + state]
    return _log_gamma_sum(counts) - _log_gamma_sum(totals)


@njit(cache=True, nogil=True)
def _scores_with(
    others: np.ndarray,
    codes: np.ndarray,
    sizes: np.ndarray,
    cells: np.ndarray,
    size: int,
    states: int,
    weights: np.ndarray,
) -> np.ndarray:
    """A family's score with each of the `others` as one more parent."""
    scores = np.empty(len(others))
    for at, other in enumerate(others):
        scores[at] = _log_marginal_likelihood(codes[other], sizes[other], cells, size, states, weights)
    return scores


@njit(cache=True, nogil=True)
def _paths(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether a path leads from each node to each other, and whether one of several edges does."""
    count, reaches, detour = len(edges), edges.copy(), np.zeros_like(edges)
    for via in range(count):
        for start in range(count):
            if reaches[start, via]:
                for end in range(count):
                    reaches[start, end] |= reaches[via, end]
    for start, via in np.argwhere(edges):
        detour[start] |= reaches[via]
    return reaches, detour


class BDeu:
    """BDeu with one prior order. Nodes are numbers, so that ties fall the same way in every run."""

    def __init__(self, codes: np.ndarray, sizes: Sequence[int]) -> None:
        orders, which = distinct(codes)
        self.weights = np.bincount(which)
        self.codes, self.sizes = orders.astype(np.int16), np.array(sizes)
        self.gains = cache(self._gains)

    def _cells(self, members: Sequence[int]) -> np.ndarray:
        return np.ravel_multi_index(tuple(self.codes[list(members)]), [self.sizes[at] for at in members])

    def local_score(self, variable: int, parents: tuple[int, ...]) -> float:
        family = (*parents, variable)
        size, nothing = prod(self.sizes[at] for at in family), np.zeros_like(self.codes[0])
        return _log_marginal_likelihood(
            nothing, 1, self._cells(family), size, self.sizes[variable], self.weights
        )

    def _gains(self, node: int, parents: tuple[int, ...]) -> np.ndarray:
        """For each other node, what adding it to these parents, or taking it from them, gains."""
        family = [*parents, node]
        size, scores = self.sizes[family].prod(), np.full(len(self.sizes), -np.inf)
        may_join = (self.sizes > 1) & (size * self.sizes <= _LARGEST_TABLE) & (len(parents) < _MOST_PARENTS)
        may_join[family] = False
        others, cells = np.flatnonzero(may_join), self._cells(family)
        scores[others] = _scores_with(
            others, self.codes, self.sizes, cells, size, self.sizes[node], self.weights
        )
        for other in parents:
            scores[other] = self.local_score(node, tuple(at for at in parents if at != other))
        # Among many columns some agree by chance, so an edge starts at odds of one to their number.
        penalty = np.where(np.isin(np.arange(len(scores)), parents), -1, 1) * np.log(len(scores))
        return scores - self.local_score(node, parents) - penalty


def _scopes(parents: Parents) -> Parents:
    return [(*own, node) for node, own in enumerate(parents)]


def _parents_in(edges: np.ndarray) -> Parents:
    parents: Parents = [() for _ in edges]
    for at in np.flatnonzero(edges).tolist():
        parents[at % len(edges)] += (at // len(edges),)
    return parents


def _move_gains(score: BDeu, edges: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """(move, source, target): what removing, adding or reversing each edge gains; -inf where it may not be done."""
    gains = np.array([score.gains(*family) for family in enumerate(_parents_in(edges))]).T
    reaches, detour = _paths(edges)
    removing = np.where(edges, gains, -np.inf)
    adding = np.where(~edges & ~reaches.T & allowed, gains, -np.inf)
    reversing = np.where(edges & ~detour & allowed.T, gains + gains.T, -np.inf)
    return np.array([removing, adding, reversing]).round(6)


def _climb(
    codes: np.ndarray, sizes: Sequence[int], ranks: Sequence[int], start: Parents, progress: Progress
) -> Parents:
    """Make the best move that keeps the junction tree within budget, until none gains."""
    score, allowed = BDeu(codes, sizes), np.less_equal.outer(ranks, ranks)
    edges = np.zeros(allowed.shape, bool)
    for node, own in enumerate(start):
        edges[list(own), node] = True
    # Each refusal costs three triangulations, and a full tree would refuse nearly every pair in turn.
    refusals_left = max(50, 15_000 // len(sizes))
    # While the tree is far from full, checking it is most of the work. So moves are first taken in strides.
    stride, gains = _MOVES_BETWEEN_CHECKS, _move_gains(score, edges, allowed)
    while gains.max() > _LEAST_GAIN and refusals_left:
        progress(1 - 0.5 ** (edges.sum() / len(sizes)), "Searching for edges")
        after, later = edges.copy(), gains
        for step in range(stride):
            if step and (later := _move_gains(score, after, allowed)).max() <= _LEAST_GAIN:
                break
            move, source, target = np.unravel_index(later.argmax(), later.shape)
            after[source, target], after[target, source] = move == _ADD, move == _REVERSE
        if (stride == 1 and move == _REMOVE) or fits(sizes, _scopes(_parents_in(after)), TREE_BUDGET):
            edges, gains = after, _move_gains(score, after, allowed)
        elif stride > 1:
            stride = 1
        else:
            gains[move, source, target] = -np.inf
            allowed[(source, target) if move == _ADD else (target, source)] = False
            refusals_left -= 1
    return _parents_in(edges)


def learn_parents(
    codes: np.ndarray, sizes: Sequence[int], ranks: Sequence[int], random_state: int, progress: Progress
) -> Parents:
    """Each node's parents. No edge runs from a higher rank to a lower one.

    Empty cells are drawn from the network found so far and the search is repeated (stochastic structural EM),
    because scores on different subsets of the rows cannot be compared.
    """
    random = np.random.default_rng(random_state)
    if codes.shape[1] > _MOST_ORDERS:
        codes = codes[:, random.choice(codes.shape[1], _MOST_ORDERS, replace=False)]
    parents: Parents = [() for _ in sizes]
    if len(sizes) == 1:
        return parents
    if (codes >= 0).all():
        return _climb(codes, sizes, ranks, parents, progress)
    for refill in range(_REFILLS):
        step = part_of(progress, refill / _REFILLS, (refill + 1) / _REFILLS)
        tree = JunctionTree(sizes, _scopes(parents))
        priors = even_priors(sizes, tree.scopes, 1.0)
        potentials = tree.potentials(estimate(tree, priors, codes, part_of(step, 0, 0.3), 1e-2, 5).tables)
        filled = codes.copy()
        for rows in chunks(codes.shape[1], CHUNK):
            filled[:, rows], _ = tree.assignments(potentials, tree.indicators(codes[:, rows]), random)
        parents = _climb(filled, sizes, ranks, parents, part_of(step, 0.3, 1))
    return parents
