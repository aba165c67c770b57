"""The likeliest product for each of a batch of customers."""

import numpy as np

from core.chunks import chunks
from core.network.inference.ranking import CHUNK, ROUNDING, Ranker, Search
from core.network.inference.reduction import Layout

# With more branches open than this, or more cells in them, a tree built for the one evidence set is quicker.
_MOST_BRANCHES, _MOST_BRANCH_CELLS = 100, 600_000


class LikeliestProducts:
    """The one likeliest configuration of some targets for many evidence sets, which share each pass of a search."""

    def __init__(self, ranker: Ranker) -> None:
        tree, self._ranker, self._targets, self._tilts = ranker.tree, ranker, ranker.targets, ranker.tilts
        layout = Layout.of(
            tree.sizes, tree.scopes, ranker.tables, tree.cliques, self._targets, sums_first=False
        )
        self._tree, self._potentials, self._summed = layout.tree, layout.potentials, layout.summed
        self._whole, self._whole_potentials = tree, tree.potentials(ranker.tables)
        self._order = [
            node
            for clique in reversed(layout.tree.cliques)
            for node in clique.residual
            if node in self._targets
        ]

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
            for rows in chunks(len(split), CHUNK):
                some = split[rows]
                evidence = likelihoods[:, owner[some]] * tree.indicators(partial[:, some])
                bounds[some] = tree.log_mass(self._potentials, evidence, self._summed)
            alive = bounds > floors[owner] + ROUNDING
            crowded = np.bincount(owner[alive], minlength=len(floors)) > most
            for at in np.flatnonzero(crowded):
                alone = Search(self._ranker, likelihoods[:, at] * 1.0).best(1, 0)
                codes[:, at], exact[at] = alone.codes[0], alone.exact
            alive &= ~crowded[owner]
            owner, partial, bounds = owner[alive], partial[:, alive], bounds[alive]
        best_first = np.lexsort((-bounds, owner))
        winners = best_first[np.unique(owner[best_first], return_index=True)[1]]
        codes[:, owner[winners]] = partial[list(self._targets)][:, winners]
        return codes, exact
