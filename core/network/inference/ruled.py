"""Which rules go into the junction tree. The others are *loose*: searches enforce them, but sums do not."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from core.network.inference.junction import MAX_CELLS
from core.network.inference.triangulation import Clique, Scope, cell_count, triangulate
from core.rules import Rules, Variables, allowed_tables

# Rules may bring a tree to this size, or add this share to a larger one, before they would slow a click.
_QUICK_CELLS, _QUICK_GROWTH = 30_000, 1.25
_MOST_TRIALS = 20


def rule_tables(rules: Rules, variables: Variables) -> dict[Scope, np.ndarray]:
    """For the one or two nodes of each rule, whether their options may meet."""
    return {
        scope[: len(set(scope))]: table.diagonal() if scope[0] == scope[1] else table
        for scope, table in allowed_tables(rules.pairs(variables), variables.locate, variables.sizes).items()
    }


def quick_cliques(
    sizes: Sequence[int], families: Sequence[Scope], scopes: Sequence[Scope], components: Collection[int]
) -> list[Clique]:
    """A tree for the network and as many of the rules' `scopes` as leave it quick, the first ones first."""

    def tree(extra: Sequence[Scope]) -> tuple[int, list[Clique]]:
        cliques = triangulate(sizes, [*families, *extra])
        return cell_count(sizes, cliques), cliques

    whole_cells, whole = tree(scopes)
    if whole_cells <= _QUICK_CELLS or not scopes:
        return whole
    # A rule about a question changes the sums that rank products, so it goes in if it possibly can.
    taken = [scope for scope in scopes if not all(node in components for node in scope)]
    cells, cliques = tree(taken)
    if cells > MAX_CELLS:
        taken = []
        cells, cliques = tree(taken)
    most = max(_QUICK_CELLS, _QUICK_GROWTH * cells)
    if whole_cells <= min(most, MAX_CELLS):
        return whole
    for scope in [scope for scope in scopes if not is_held(scope, cliques)][:_MOST_TRIALS]:
        cells, larger = tree([*taken, scope])
        if cells <= min(most, MAX_CELLS):
            taken, cliques = [*taken, scope], larger
    return cliques


def is_held(scope: Scope, cliques: Sequence[Clique]) -> bool:
    """Whether a table over these nodes fits in one of the cliques."""
    return any(all(node in clique.members for node in scope) for clique in cliques)


def clashing_slots(tables: Mapping[Scope, np.ndarray], offsets: np.ndarray) -> np.ndarray:
    """The pairs of slots that some tables keep apart, both ways round and in order."""
    found = [np.argwhere(~table) + offsets[list(scope)] for scope, table in tables.items()]
    pairs = np.vstack([np.empty((0, 2), np.int64), *found])
    return np.unique(np.vstack([pairs, pairs[:, ::-1]]), axis=0)
