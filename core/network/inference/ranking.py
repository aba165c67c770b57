"""The k most probable joint states of some nodes, with the other nodes summed out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod

import numpy as np

from core.chunks import chunks
from core.network.inference.junction import JunctionTree
from core.network.inference.triangulation import Clique, cell_count, cliques_of, triangulate

# Above this size a tree that sums before it maximises costs more than searching with bounds.
DIRECT_CELLS = 1_000_000
_WIDEST_BEAM = 100_000
_CHUNK = 512
# With more branches open than this, or more cells in them, a tree built for the one evidence set is quicker.
_MOST_BRANCHES, _MOST_BRANCH_CELLS = 100, 600_000
_TILT = 1e-9
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Ranking:
    """`codes` has a row for each configuration and a column for each target, best first."""

    codes: np.ndarray
    probabilities: np.ndarray
    exact: bool


@lru_cache(32)
def _tilts(sizes: tuple[int, ...], targets: tuple[int, ...]) -> dict[int, np.ndarray]:
    """For each target, weights that favour its earlier states by a hair.

    Every search applies them, so all break a tie between configurations the same way, whatever order they go in.
    """
    slopes = np.random.default_rng(0).uniform(_TILT, 2 * _TILT, len(sizes))
    return {node: 1 - slopes[node] * np.arange(sizes[node]) for node in targets}


def _tilted(tables: Sequence[np.ndarray], tilts: dict[int, np.ndarray]) -> list[np.ndarray]:
    """The first tables are the nodes' own, in order."""
    return [table * tilts[at] if at in tilts else table for at, table in enumerate(tables)]


def _reduced(
    tree: JunctionTree, tables: Sequence[np.ndarray], likelihood: np.ndarray, targets: Sequence[int]
) -> tuple[list[int], list[tuple[int, ...]], list[np.ndarray]]:
    """The problem without settled nodes, and without nodes that neither answers nor targets descend from.

    The first tables are the nodes' own, in order. Nodes taken out keep their number and have one state.
    """
    count = len(tree.sizes)
    weights = [likelihood[tree.span(node)] for node in range(count)]
    answered = [node for node in range(count) if np.ptp(weights[node]) > 0]
    needed = {*targets, *answered, *(node for scope in tree.scopes[count:] for node in scope)}
    frontier = list(needed)
    while frontier:
        parents = set(tree.scopes[frontier.pop()]) - needed
        needed |= parents
        frontier += parents
    settled = {node: int(weights[node].argmax()) for node in answered if np.count_nonzero(weights[node]) == 1}
    factors = [(tree.scopes[at], tables[at]) for at in [*sorted(needed), *range(count, len(tables))]]
    factors += [((node,), weights[node]) for node in answered]
    # Hundreds of answers can leave tables over one scope, whose plain product would underflow.
    logs: dict[tuple[int, ...], np.ndarray] = {}
    with np.errstate(divide="ignore"):
        for scope, table in factors:
            if free := tuple(node for node in scope if node not in settled):
                part = table[tuple(settled.get(node, slice(None)) for node in scope)]
                logs[free] = logs.get(free, 0.0) + np.log(part)
    sizes = [size if node in needed and node not in settled else 1 for node, size in enumerate(tree.sizes)]
    return sizes, list(logs), [np.exp(values - values.max()) for values in logs.values()]


def _summed_cells(sizes: Sequence[int], cliques: list[Clique], targets: Sequence[int]) -> np.ndarray:
    """Put each clique's targets outermost, and count the cells inside them."""
    wanted = set(targets)
    for clique in cliques:
        clique.residual = tuple(sorted(clique.residual, key=lambda node: node not in wanted))
    return np.array(
        [prod(sizes[node] for node in clique.residual if node not in wanted) for clique in cliques]
    )


def _read_off(
    tree: JunctionTree, potentials: np.ndarray, summed: np.ndarray, targets: Sequence[int], k: int
) -> tuple[np.ndarray, np.ndarray]:
    """On a tree that sums first, messages give each branch's best completion, so k branches suffice."""
    _, beliefs, scores = next(tree.collected(potentials, np.ones((tree.states, 1)), summed))
    codes = np.zeros((1, len(tree.sizes)), np.int16)
    wanted = set(targets)
    for position, clique in reversed(list(enumerate(tree.cliques))):
        chosen = [node for node in clique.residual if node in wanted and tree.sizes[node] > 1]
        if not chosen:
            continue
        shape = [tree.sizes[node] for node in chosen]
        cells = beliefs[tree.first_cells[position] : tree.first_cells[position + 1]]
        rows = np.zeros(len(codes), np.int64)
        for node in clique.separator:
            rows = rows * tree.sizes[node] + codes[:, node]
        rows, branch_rows = np.unique(rows, return_inverse=True)
        masses = cells.reshape(-1, prod(shape), summed[position])[rows].sum(axis=2)
        options = np.argsort(-masses, axis=1, kind="stable")[:, :k]
        masses = np.take_along_axis(masses, options, axis=1)
        with np.errstate(divide="ignore"):
            candidates = (scores[:, None] + np.log(masses / masses[:, :1])[branch_rows]).ravel()
        best = np.argsort(-candidates, kind="stable")[:k]
        best = best[np.isfinite(candidates[best])]
        branch, option = np.divmod(best, options.shape[1])
        codes, scores = codes[branch], candidates[best]
        codes[:, chosen] = np.column_stack(np.unravel_index(options[branch_rows[branch], option], shape))
    return codes, scores


def _search(
    tree: JunctionTree,
    potentials: np.ndarray,
    summed: np.ndarray,
    targets: Sequence[int],
    k: int,
    seconds: float,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Extend the most promising partial configurations, more of them each round, until none is left out.

    Maximising a target before a sum can only overstate a branch (Park and Darwiche, 2003), so a round is
    exact if no branch that it dropped had a bound above the k-th result. The first round always finishes.
    """
    deadline = time.monotonic() + seconds
    wanted = {node for node in targets if tree.sizes[node] > 1}
    order = [node for clique in reversed(tree.cliques) for node in clique.residual if node in wanted]
    found, found_scores = np.empty((0, len(tree.sizes)), np.int16), np.empty(0)
    width = k
    while width == k or width <= _WIDEST_BEAM:
        floor = found_scores[-1] - 1e-9 if len(found) == k else -np.inf
        codes, dropped = np.full((1, len(tree.sizes)), -1, np.int16), -np.inf
        for node in order:
            codes = np.repeat(codes, tree.sizes[node], axis=0)
            codes[:, node] = np.arange(len(codes)) % tree.sizes[node]
            bounds = np.empty(len(codes))
            for rows in chunks(len(codes), min(_CHUNK, 4 * tree.lanes)):
                if len(found) and time.monotonic() > deadline:
                    return found, found_scores, False
                evidence = tree.indicators(codes[rows].T)
                bounds[rows] = tree.log_mass(potentials, evidence, summed)
            best = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > floor)]
            if len(best) > width:
                dropped = max(dropped, bounds[best[width]])
            codes, scores = codes[best[:width]], bounds[best[:width]]
        merged, first = np.unique(np.vstack([found, codes]), axis=0, return_index=True)
        scores = np.concatenate([found_scores, scores])[first]
        best = np.argsort(-scores, kind="stable")[:k]
        found, found_scores = merged[best], scores[best]
        if dropped == -np.inf or (len(found) == k and dropped <= found_scores[-1] + _ROUNDING):
            return found, found_scores, True
        width *= 6
    return found, found_scores, False


def rank(
    tree: JunctionTree,
    tables: Sequence[np.ndarray],
    likelihood: np.ndarray,
    targets: Sequence[int],
    k: int,
    seconds: float,
) -> Ranking:
    """Up to k configurations of `targets` under one possible evidence set. Impossible ones are left out."""
    tilt = _tilts(tuple(tree.sizes), tuple(targets))
    sizes, scopes, factors = _reduced(tree, _tilted(tables, tilt), likelihood, targets)
    open_targets = [node for node in targets if sizes[node] > 1]
    # The whole network's order never gives larger cliques on a part of it.
    order = [node for clique in tree.cliques for node in reversed(clique.residual)]
    cliques, direct = cliques_of(len(sizes), scopes, order), True
    if 0 < len(open_targets) < sum(size > 1 for size in sizes):
        sums_first = triangulate(sizes, scopes, last=set(open_targets))
        if direct := cell_count(sizes, sums_first) <= DIRECT_CELLS:
            cliques = sums_first
    summed = _summed_cells(sizes, cliques, open_targets)
    part = JunctionTree(sizes, scopes, cliques)
    potentials = part.potentials(factors)
    if direct:
        (codes, scores), exact = _read_off(part, potentials, summed, open_targets, k), True
    else:
        codes, scores, exact = _search(part, potentials, summed, open_targets, k, seconds)
    # The probabilities are without the tilt.
    level, tilted_by = np.ones((part.states, 1)), np.ones(len(codes))
    for node in open_targets:
        level[part.span(node), 0] /= tilt[node]
        tilted_by *= tilt[node][codes[:, node]]
    total = part.log_mass(potentials, level)[0]
    for node in set(targets) - set(open_targets):
        codes[:, node] = likelihood[tree.span(node)].argmax()
    return Ranking(codes[:, list(targets)], np.minimum(np.exp(scores - total) / tilted_by, 1.0), exact)


class LikeliestProducts:
    """The one likeliest configuration of some targets for many evidence sets, which share each pass of a search."""

    def __init__(self, tree: JunctionTree, tables: Sequence[np.ndarray], targets: Sequence[int]) -> None:
        cliques = [replace(clique) for clique in tree.cliques]
        self._summed = _summed_cells(tree.sizes, cliques, targets)
        self._tree, self._tables, self._targets = (
            JunctionTree(tree.sizes, tree.scopes, cliques),
            tables,
            targets,
        )
        self._tilts = _tilts(tuple(tree.sizes), tuple(targets))
        tilted = _tilted(tables, self._tilts)
        self._potentials, self._whole_potentials = self._tree.potentials(tilted), tree.potentials(tilted)
        self._order = [node for clique in reversed(cliques) for node in clique.residual if node in targets]
        self._whole = tree

    def orders(self, likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The jointly most probable states of all nodes (nodes by sets), and whether each set is possible."""
        codes, log_mass = self._whole.assignments(self._whole_potentials, likelihoods)
        return codes, log_mass > -np.inf

    def improved(
        self, likelihoods: np.ndarray, codes: np.ndarray, masses: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The best `codes` (targets by sets), from good ones and their log masses, and whether each is exact."""
        tree, codes, exact = self._tree, codes.copy(), np.ones(len(masses), bool)
        floors = masses + sum(
            np.log(self._tilts[node][own]) for node, own in zip(self._targets, codes, strict=True)
        )
        most = min(_MOST_BRANCHES, _MOST_BRANCH_CELLS // tree.cells)
        owner, bounds = np.arange(len(floors)), np.full(len(floors), np.inf)
        partial = np.full((len(tree.sizes), len(floors)), -1, np.int16)
        for node in self._order:
            allowed = likelihoods[tree.span(node)][:, owner].T > 0
            branch, state = np.nonzero(allowed)
            owner, partial, bounds = owner[branch], partial[:, branch], bounds[branch]
            partial[node] = state
            split = np.flatnonzero(allowed.sum(axis=1)[branch] > 1)
            for rows in chunks(len(split), _CHUNK):
                some = split[rows]
                evidence = likelihoods[:, owner[some]] * tree.indicators(partial[:, some])
                bounds[some] = tree.log_mass(self._potentials, evidence, self._summed)
            alive = bounds > floors[owner] + _ROUNDING
            crowded = np.bincount(owner[alive], minlength=len(floors)) > most
            for at in np.flatnonzero(crowded):
                alone = rank(self._whole, self._tables, likelihoods[:, at] * 1.0, self._targets, 1, 0)
                codes[:, at], exact[at] = alone.codes[0], alone.exact
            alive &= ~crowded[owner]
            owner, partial, bounds = owner[alive], partial[:, alive], bounds[alive]
        best_first = np.lexsort((-bounds, owner))
        winners = best_first[np.unique(owner[best_first], return_index=True)[1]]
        codes[:, owner[winners]] = partial[list(self._targets)][:, winners]
        return codes, exact
