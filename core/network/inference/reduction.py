"""Junction trees laid out for ranking some target nodes, with the other nodes summed out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod

import numpy as np

from core.network.inference.junction import JunctionTree
from core.network.inference.triangulation import Clique, cell_count, cliques_of, triangulate

# Above this size a tree that sums before it maximises costs more than searching with bounds.
DIRECT_CELLS = 1_000_000
# Laying out a tree for one set of answers takes as long as a pass over about this many cells.
_WORTH_KEEPING_CELLS = 100_000
_TILT = 1e-9


@dataclass(frozen=True)
class Layout:
    """A tree with each clique's targets outermost, and `summed` cells inside them."""

    tree: JunctionTree
    potentials: np.ndarray
    summed: np.ndarray
    sums_first: bool
    """Whether no target is maximised before a sum, so that messages give each branch's best completion."""
    members: np.ndarray
    """For each clique: how many nodes its separator has and how many targets it chooses, then those nodes."""

    @classmethod
    def of(
        cls,
        sizes: Sequence[int],
        scopes: Sequence[tuple[int, ...]],
        tables: Sequence[np.ndarray],
        cliques: Sequence[Clique],
        targets: Sequence[int],
        *,
        sums_first: bool,
    ) -> "Layout":
        wanted, own = {node for node in targets if sizes[node] > 1}, [replace(clique) for clique in cliques]
        members = np.zeros((len(own), 2 + max(len(clique.members) for clique in own)), np.int64)
        summed = np.empty(len(own), np.int64)
        for position, clique in enumerate(own):
            chosen = [node for node in clique.residual if node in wanted]
            others = [node for node in clique.residual if node not in wanted]
            clique.residual, summed[position] = (*chosen, *others), prod(sizes[node] for node in others)
            row = [len(clique.separator), len(chosen), *clique.separator, *chosen]
            members[position, : len(row)] = row
        tree = JunctionTree(sizes, scopes, own)
        return cls(tree, tree.potentials(tables), summed, sums_first, members)


@lru_cache(32)
def tilts_of(sizes: tuple[int, ...], targets: tuple[int, ...]) -> dict[int, np.ndarray]:
    """For each target, weights that favour its earlier states by a hair.

    Every search applies them, so all break a tie between configurations the same way, whatever order they go in.
    """
    slopes = np.random.default_rng(0).uniform(_TILT, 2 * _TILT, len(sizes))
    return {node: 1 - slopes[node] * np.arange(sizes[node]) for node in targets}


def tilted(tables: Sequence[np.ndarray], tilts: dict[int, np.ndarray]) -> list[np.ndarray]:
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


def for_any_answers(
    tree: JunctionTree, tables: Sequence[np.ndarray], targets: Sequence[int]
) -> Layout | None:
    """A layout that sums first and serves all answers, if there is a small one."""
    cliques = tree.cliques
    if len(targets) < len(tree.sizes):
        cliques = triangulate(tree.sizes, tree.scopes, last=set(targets))
    if cell_count(tree.sizes, cliques) > _WORTH_KEEPING_CELLS:
        return None
    return Layout.of(tree.sizes, tree.scopes, tables, cliques, targets, sums_first=True)


def for_answers(
    tree: JunctionTree, tables: Sequence[np.ndarray], likelihood: np.ndarray, targets: Sequence[int]
) -> Layout:
    """A layout that holds one set of answers. Nodes that they settle have one state."""
    sizes, scopes, factors = _reduced(tree, tables, likelihood, targets)
    open_targets = [node for node in targets if sizes[node] > 1]
    # The whole network's order never gives larger cliques on a part of it.
    order = [node for clique in tree.cliques for node in reversed(clique.residual)]
    cliques, sums_first = cliques_of(len(sizes), scopes, order), True
    if 0 < len(open_targets) < sum(size > 1 for size in sizes):
        summing = triangulate(sizes, scopes, last=set(open_targets))
        if sums_first := cell_count(sizes, summing) <= DIRECT_CELLS:
            cliques = summing
    return Layout.of(sizes, scopes, factors, cliques, targets, sums_first=sums_first)
