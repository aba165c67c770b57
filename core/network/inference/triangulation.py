"""From the scopes of a network's tables to the cliques of a junction tree."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import prod

Scope = tuple[int, ...]


@dataclass
class Clique:
    """`residual` is eliminated here, last first; `separator` is shared with the parent."""

    separator: Scope
    residual: Scope
    parent: int | None = None

    @property
    def members(self) -> Scope:
        return self.separator + self.residual


def _moral_graph(count: int, scopes: Sequence[Scope]) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for scope in scopes:
        for node in scope:
            neighbours[node].update(other for other in scope if other != node)
    return neighbours


def _remove(neighbours: list[set[int]], node: int) -> None:
    for other in neighbours[node]:
        neighbours[other] |= neighbours[node]
        neighbours[other] -= {other, node}


def _greedy_order(
    sizes: Sequence[int], scopes: Sequence[Scope], last: Collection[int], rule: str
) -> list[int]:
    neighbours = _moral_graph(len(sizes), scopes)

    def cost(node: int) -> tuple[bool, int, int, int]:
        around = neighbours[node]
        cells = sizes[node] * prod(sizes[other] for other in around)
        # Counting the missing edges round a hub is quadratic, and a hub goes late under every rule.
        if rule == "cells" or len(around) > 40:
            return node in last, cells, 0, node
        if rule == "fill":
            fill = sum(len(around - neighbours[other]) - 1 for other in around)
        else:
            fill = sum(sizes[a] * sizes[b] for a in around for b in around - neighbours[a] if a < b)
        return node in last, fill, cells, node

    costs = {node: cost(node) for node in range(len(sizes))}
    order = []
    while costs:
        _, fill, _, node = min(costs.values())
        order.append(node)
        del costs[node]
        _remove(neighbours, node)
        changed = set(neighbours[node])
        if fill and rule != "cells":
            changed = changed.union(*(neighbours[other] for other in neighbours[node]))
        costs.update((other, cost(other)) for other in changed)
    return order


def cliques_of(count: int, scopes: Sequence[Scope], order: Sequence[int]) -> list[Clique]:
    """The maximal cliques that eliminating in `order` leaves, children before parents."""
    neighbours = _moral_graph(count, scopes)
    rank = {node: position for position, node in enumerate(order)}
    waiting: dict[int, list[Clique]] = {node: [] for node in order}
    home: dict[int, Clique] = {}
    for node in order:
        separator = tuple(sorted(neighbours[node], key=rank.__getitem__))
        _remove(neighbours, node)
        # A child whose separator is this whole clique already contains it.
        clique = next((child for child in waiting[node] if len(child.separator) == len(separator) + 1), None)
        clique = home[node] = clique or Clique((), ())
        clique.separator, clique.residual = separator, (node, *clique.residual)
        if separator:
            waiting[separator[0]].append(clique)
    cliques = [home[node] for node in order if home[node].residual[0] == node]
    position = {clique.residual[0]: index for index, clique in enumerate(cliques)}
    for clique in cliques:
        if clique.separator:
            clique.parent = position[home[clique.separator[0]].residual[0]]
    return cliques


def cell_count(sizes: Sequence[int], cliques: Sequence[Clique]) -> int:
    return sum(prod(sizes[node] for node in clique.members) for clique in cliques)


def _trees(
    sizes: Sequence[int], scopes: Sequence[Scope], last: Collection[int] = ()
) -> Iterator[list[Clique]]:
    for rule in ("fill", "weighted fill", "cells"):
        yield cliques_of(len(sizes), scopes, _greedy_order(sizes, scopes, last, rule))


def fits(sizes: Sequence[int], scopes: Sequence[Scope], cells: int) -> bool:
    """Whether `triangulate` finds a tree of at most this many cells."""
    return any(cell_count(sizes, cliques) <= cells for cliques in _trees(sizes, scopes))


def triangulate(sizes: Sequence[int], scopes: Sequence[Scope], last: Collection[int] = ()) -> list[Clique]:
    """The smallest tree that three greedy rules find, eliminating the nodes in `last` after all others."""
    trees = []
    for cliques in _trees(sizes, scopes, last):
        trees.append(cliques)
        if cell_count(sizes, cliques) < 2_000:
            break
    return min(trees, key=lambda cliques: cell_count(sizes, cliques))
