"""The k most probable joint states of some nodes, with the other nodes summed out, perhaps within a budget."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from core.chunks import chunks
from core.network.inference import beam
from core.network.inference.junction import JunctionTree
from core.network.inference.reduction import for_answers, for_any_answers, tilted, tilts_of

CHUNK = 512
ROUNDING = 1e-12
_WIDEST_BEAM = 200_000
# What a typical difference in price costs in log probability, in each lane. The tightest lane bounds a branch.
_RATES = np.array([0, 0.25, 0.6, 1.5, 4, 10, 25, 60])
# A smaller penalty still gives a bound, and this one cannot underflow.
_MOST_PENALTY = 30
# From a beam's width, the score to beat and a deadline: codes, their scores and the best bound that was dropped.
_Round = Callable[[int, float, float], tuple[np.ndarray, np.ndarray, float] | None]


@dataclass(frozen=True)
class Ranking:
    """`codes` has a row for each configuration and a column for each target, best first."""

    codes: np.ndarray
    probabilities: np.ndarray
    exact: bool


class Ranker:
    """What all searches for some targets share. `clashes` has the pairs of slots that the tree does not keep apart."""

    def __init__(
        self, tree: JunctionTree, tables: Sequence[np.ndarray], targets: Sequence[int], clashes: np.ndarray
    ) -> None:
        self.tree, self.targets, self.clashes = tree, list(targets), clashes
        self.tilts = tilts_of(tuple(tree.sizes), tuple(targets))
        self.tables = tilted(tables, self.tilts)
        self.layout = for_any_answers(tree, self.tables, targets)
        self.slot_tilts = np.ones(tree.states)
        for node, tilt in self.tilts.items():
            self.slot_tilts[tree.span(node)] = tilt


def _widening(one_round: _Round, k: int, width: int, seconds: float) -> tuple[np.ndarray, np.ndarray, bool]:
    """Search with a wider beam each round, until no dropped branch could beat the k-th result.

    The first round always finishes.
    """
    deadline, result = time.monotonic() + seconds, one_round(width, -np.inf, np.inf)
    assert result is not None
    found, scores, dropped = result
    while True:
        best = np.argsort(-scores, kind="stable")[:k]
        found, scores = found[best], scores[best]
        floor = scores[-1] if len(found) == k else -np.inf
        if dropped <= floor + ROUNDING:
            return found, scores, True
        width *= 6
        if width > _WIDEST_BEAM or (result := one_round(width, floor - 1e-9, deadline)) is None:
            return found, scores, False
        found, first = np.unique(np.vstack([found, result[0]]), axis=0, return_index=True)
        scores, dropped = np.concatenate([scores, result[1]])[first], result[2]


class Search:
    """The configurations under one possible evidence set. Costs are whole numbers, one for each slot."""

    def __init__(self, ranker: Ranker, likelihood: np.ndarray) -> None:
        whole, self._ranker = ranker.tree, ranker
        self._layout = ranker.layout or for_answers(whole, ranker.tables, likelihood, ranker.targets)
        self._tree = tree = self._layout.tree
        self._weights = likelihood if ranker.layout else np.ones(tree.states)
        self._slots = np.arange(tree.states) + np.repeat(whole.offsets[:-1] - tree.offsets[:-1], tree.sizes)
        """The network's slot for each of the layout's."""
        for node in () if ranker.layout else ranker.targets:
            if tree.sizes[node] == 1:
                self._slots[tree.offsets[node]] += likelihood[whole.span(node)].argmax()

    @cached_property
    def _log_total(self) -> float:
        level = self._weights / self._ranker.slot_tilts[self._slots]
        if not self._ranker.layout:
            # A settled node's tilt is part of a factor that the layout has left out.
            level[self._tree.offsets[:-1][np.array(self._tree.sizes) == 1]] = 1
        return float(self._tree.log_mass(self._layout.potentials, level[:, None])[0])

    @cached_property
    def _clashes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each of the layout's slots, the span of rows that has the targets and codes that it cannot go with."""
        tree, owners, own = self._tree, self._tree.owners, np.full(self._ranker.tree.states, -1)
        own[self._slots] = np.where(np.isin(owners, self._ranker.targets), np.arange(tree.states), -1)
        pairs = own[self._ranker.clashes]
        first, second = pairs[(pairs >= 0).all(axis=1)].T
        others = np.column_stack([owners[second], second - tree.offsets[owners[second]]])
        return np.searchsorted(first, np.arange(tree.states + 1)), others

    def _cheapest(self, costs: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray]:
        return self._tree.cheapest(self._layout.potentials, np.where(weights > 0, costs, np.inf))

    def least(self, costs: np.ndarray) -> float:
        """What no configuration costs less than. One costs just that, unless a clash outside the tree forbids it."""
        return self._cheapest(costs[self._slots], self._weights)[0]

    def _lanes(self, costs: np.ndarray, most: float) -> tuple[np.ndarray, np.ndarray]:
        """Evidence that penalises cost at each rate, and what to add to each lane's log mass to make it a bound."""
        starts, usable = self._tree.offsets[:-1], (self._weights > 0) & np.isfinite(costs)
        lowest = np.minimum.reduceat(np.where(usable, costs, np.inf), starts)
        above = np.where(usable, costs - lowest.repeat(self._tree.sizes), 0)
        spreads = np.maximum.reduceat(above, starts)
        rates = _RATES / np.median(spreads[spreads > 0]) if spreads.any() and most < np.inf else np.zeros(1)
        evidence = (self._weights * usable)[:, None] * np.exp(
            -np.minimum(above[:, None] * rates, _MOST_PENALTY)
        )
        return evidence, rates * min(most - lowest.sum(), spreads.sum())

    def _descent(self, costs: np.ndarray | None, most: float) -> _Round:
        """On a tree that sums first, one pass gives the bounds of all branches."""
        layout, tree = self._layout, self._tree
        evidence, allowances, slack, cells = self._weights[:, None], np.zeros(1), np.inf, np.empty(0)
        if costs is not None:
            (evidence, allowances), (least, cells) = (
                self._lanes(costs, most),
                self._cheapest(costs, self._weights),
            )
            slack = most - least
        _, beliefs, tops = next(tree.collected(layout.potentials, evidence[:, : tree.lanes], layout.summed))
        tops = np.where(tops > -np.inf, tops + allowances[: len(tops)], np.inf)
        shape = (
            tree.table,
            layout.members,
            layout.summed,
            np.array(tree.sizes),
            tree.offsets,
            *self._clashes,
        )

        def one_round(
            width: int, floor: float, deadline: float
        ) -> tuple[np.ndarray, np.ndarray, float] | None:
            if time.monotonic() > deadline:
                return None
            codes, scores, dropped = beam.descend(*shape, beliefs, cells, tops, slack, width, floor)
            return codes, scores[:, 0], dropped

        return one_round

    def _branching(
        self, costs: np.ndarray | None, most: float, width: int, floor: float, deadline: float
    ) -> tuple[np.ndarray, np.ndarray, float] | None:
        """Elsewhere each branch takes a pass: maximising before a sum only overstates it (Park and Darwiche, 2003)."""
        layout, tree, (starts, clashes) = self._layout, self._tree, self._clashes
        log_mass = partial(tree.log_mass, layout.potentials, summed=layout.summed)
        if costs is not None:
            lanes, allowances = self._lanes(costs, most)
            tops = log_mass(lanes) + allowances
            tightest = np.where(tops > -np.inf, tops, np.inf).argmin()
        wanted = set(self._ranker.targets)
        codes, dropped = np.full((1, len(tree.sizes)), -1, np.int16), -np.inf
        codes[:, np.array(tree.sizes) == 1] = 0
        for node in (node for clique in reversed(tree.cliques) for node in clique.residual):
            if node not in wanted or tree.sizes[node] == 1:
                continue
            codes = np.repeat(codes, tree.sizes[node], axis=0)
            codes[:, node] = np.arange(len(codes)) % tree.sizes[node]
            for code, slot in enumerate(
                range(tree.offsets[node], tree.offsets[node + 1]) if len(clashes) else ()
            ):
                others, barred = clashes[starts[slot] : starts[slot + 1]].T
                codes = codes[(codes[:, node] != code) | (codes[:, others] != barred).all(axis=1)]
            scores, bounds = np.empty((2, len(codes)))
            for rows in chunks(len(codes), min(CHUNK, 4 * tree.lanes)):
                if time.monotonic() > deadline:
                    return None
                evidence = tree.indicators(codes[rows].T)
                bounds[rows] = scores[rows] = log_mass(evidence)
                if costs is not None:
                    priced = log_mass(evidence * lanes[:, [tightest]]) + allowances[tightest]
                    fits = [self._cheapest(costs, own)[0] <= most for own in evidence.T]
                    bounds[rows] = np.where(fits, np.minimum(scores[rows], priced + ROUNDING), -np.inf)
            best = np.argsort(-bounds, kind="stable")[: np.count_nonzero(bounds > floor)]
            if len(best) > width:
                dropped = max(dropped, bounds[best[width]])
            codes, scores = codes[best[:width]], scores[best[:width]]
        return codes, scores, dropped

    def best(self, k: int, seconds: float, costs: np.ndarray | None = None, most: float = np.inf) -> Ranking:
        """Up to k possible configurations that cost no more than `most`. An infinite cost rules an option out."""
        ranker, tree = self._ranker, self._tree
        if costs is not None and not self.least(costs) <= min(most, np.finfo(float).max):
            return Ranking(np.empty((0, len(ranker.targets)), np.int16), np.empty(0), True)
        own = None if costs is None else costs[self._slots]
        if self._layout.sums_first:
            is_plain = costs is None and not len(ranker.clashes)
            codes, scores, exact = _widening(self._descent(own, most), k, k if is_plain else k + 60, seconds)
        else:
            codes, scores, exact = _widening(partial(self._branching, own, most), k, k, seconds)
        slots = self._slots[tree.offsets[ranker.targets] + codes[:, ranker.targets]]
        is_tilted = np.array(tree.sizes)[ranker.targets] > 1
        probabilities = np.exp(scores - self._log_total) / ranker.slot_tilts[slots[:, is_tilted]].prod(axis=1)
        chosen = (slots - ranker.tree.offsets[ranker.targets]).astype(np.int16)
        return Ranking(chosen, np.minimum(probabilities, 1.0), exact)
