"""Learning the edges: hill climbing on BDeu, within a budget for the junction tree."""

from collections.abc import Sequence
from functools import cache
from math import prod

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from scipy.special import gammaln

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
_REMOVE, _ADD, _REVERSE = range(3)


class BDeu:
    """BDeu with one prior order. Nodes are numbers, so that ties fall the same way in every run."""

    def __init__(self, codes: np.ndarray, sizes: Sequence[int]) -> None:
        orders, which = distinct(codes)
        self.weights = np.bincount(which).astype(float)
        self.codes, self.sizes = orders.astype(np.intp), sizes
        self.gains = cache(self._gains)

    def _cells(self, members: Sequence[int]) -> np.ndarray:
        return np.ravel_multi_index(tuple(self.codes[list(members)]), [self.sizes[at] for at in members])

    def _log_marginal_likelihood(self, cells: np.ndarray, size: int, states: int) -> float:
        """Of a table of `size` cells whose last axis has `states`."""
        counts = np.bincount(cells, self.weights, size)
        terms = [
            (gammaln(seen[seen > 0] + 1 / len(seen)) - gammaln(1 / len(seen))).sum()
            for seen in (counts, counts.reshape(-1, states).sum(axis=1))
        ]
        return float(terms[0] - terms[1])

    def local_score(self, variable: int, parents: tuple[int, ...]) -> float:
        family = (*parents, variable)
        return self._log_marginal_likelihood(
            self._cells(family), prod(self.sizes[at] for at in family), self.sizes[variable]
        )

    def _gains(self, node: int, parents: tuple[int, ...]) -> np.ndarray:
        """For each other node, what adding it to these parents, or taking it from them, gains."""
        cells, size = self._cells((*parents, node)), prod(self.sizes[at] for at in (*parents, node))
        scores = np.full(len(self.sizes), -np.inf)
        for other, states in enumerate(self.sizes):
            if other in parents:
                scores[other] = self.local_score(node, tuple(at for at in parents if at != other))
            elif (
                other != node
                and states > 1
                and len(parents) < _MOST_PARENTS
                and size * states <= _LARGEST_TABLE
            ):
                scores[other] = self._log_marginal_likelihood(
                    self.codes[other] * size + cells, size * states, self.sizes[node]
                )
        # Among many columns some agree by chance, so an edge starts at odds of one to their number.
        penalty = np.where(np.isin(np.arange(len(scores)), parents), -1, 1) * np.log(len(scores))
        return scores - self._log_marginal_likelihood(cells, size, self.sizes[node]) - penalty


def _scopes(parents: Parents) -> Parents:
    return [(*own, node) for node, own in enumerate(parents)]


def _parents_in(edges: np.ndarray) -> Parents:
    return [tuple(np.flatnonzero(column).tolist()) for column in edges.T]


def _move_gains(score: BDeu, edges: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """(move, source, target): what removing, adding or reversing each edge gains; -inf where it may not be done."""
    gains = np.column_stack([score.gains(*family) for family in enumerate(_parents_in(edges))])
    steps = csr_array(edges, dtype=float)
    reaches = np.isfinite(shortest_path(steps, unweighted=True))
    detour = steps @ (reaches & ~np.eye(len(edges), dtype=bool)) > 0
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
    gains = _move_gains(score, edges, allowed)
    while gains.max() > _LEAST_GAIN and refusals_left:
        progress(1 - 0.5 ** (edges.sum() / len(sizes)), "Searching for edges")
        move, source, target = np.unravel_index(gains.argmax(), gains.shape)
        after = edges.copy()
        after[source, target], after[target, source] = move == _ADD, move == _REVERSE
        if move == _REMOVE or fits(sizes, _scopes(_parents_in(after)), TREE_BUDGET):
            edges, gains = after, _move_gains(score, after, allowed)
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
