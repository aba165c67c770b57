"""Probability tables set by hand, held by name so that they outlast new edges and new orders."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.errors import Notice, quoted
from core.network.inference.nodes import TIERS, Edge, Node, checked_table
from core.network.learning.parameters import normalised
from core.store import stored


@stored("network.hand_table")
@dataclass(frozen=True)
class HandTable:
    """`rows` are laid out as `ProductNetwork.table` gives them. A cell is None while it is being typed."""

    parents: tuple[str, ...]
    labels: tuple[tuple[str, ...], ...]
    """The states of each parent, and then the node's own."""
    rows: tuple[tuple[float | None, ...], ...]

    @classmethod
    def of(cls, node: Node, nodes: Sequence[Node]) -> "HandTable":
        rows = node.table.reshape(-1, len(node.states)).tolist()
        return cls(node.parents, labels_of(node, nodes), tuple(map(tuple, rows)))

    @property
    def values(self) -> np.ndarray:
        return np.array(self.rows, dtype=float).reshape([len(own) for own in self.labels])

    def checked(self, name: str) -> "HandTable":
        """The table of the node with this name, once each of its rows is known to sum to one."""
        table = checked_table(name, self.values, self.values.shape)
        return replace(self, rows=tuple(map(tuple, table.reshape(len(self.rows), -1).tolist())))

    def is_in(self, node: Node, nodes: Sequence[Node]) -> bool:
        """Whether the node has these probabilities."""
        table = _carried(self, node, nodes)
        return table is not None and np.allclose(table, node.table, rtol=0, atol=1e-9)

    def without_other_parents(self, parents: Collection[str]) -> "HandTable | None":
        """The same table with none but these parents, or None if it depends on another."""
        values = self.values
        gone = tuple(at for at, name in enumerate(self.parents) if name not in parents)
        if not np.allclose(values, values.mean(axis=gone, keepdims=True), rtol=0, atol=1e-12):
            return None
        return HandTable(
            tuple(name for name in self.parents if name in parents),
            tuple(own for at, own in enumerate(self.labels) if at not in gone),
            tuple(map(tuple, values.mean(axis=gone).reshape(-1, values.shape[-1]).tolist())),
        )


def labels_of(node: Node, nodes: Sequence[Node]) -> tuple[tuple[str, ...], ...]:
    """The names along each axis of a node's table."""
    states = {each.name: each.states for each in nodes}
    return tuple(tuple(map(str, states[name])) for name in (*node.parents, node.name))


def _carried(hand: HandTable, node: Node, nodes: Sequence[Node]) -> np.ndarray | None:
    """The node's table with the hand's numbers wherever the hand's names still occur.

    They hold for every state of a new parent. A new option keeps its learned probability; the others share the rest.
    """
    if (narrowed := hand.without_other_parents(node.parents)) is None:
        return None
    names, known = (*node.parents, node.name), (*narrowed.parents, node.name)
    values = narrowed.values.transpose([known.index(name) for name in names if name in known])
    places = []
    for axis, (name, labels) in enumerate(zip(names, labels_of(node, nodes), strict=True)):
        if name in known:
            old = narrowed.labels[known.index(name)]
            places.append([at for at, label in enumerate(labels) if label in old])
            values = values.take([old.index(label) for label in labels if label in old], axis)
        else:
            places.append(list(range(len(labels))))
            values = np.expand_dims(values, axis)
    if not all(places):
        return None
    table, block = node.table.copy(), np.ix_(*places)
    table[block] = normalised(values) * table[block].sum(axis=-1, keepdims=True)
    return table


def with_hand_tables(
    nodes: Sequence[Node], tables: Mapping[str, HandTable]
) -> tuple[list[Node], tuple[str, ...], list[Notice]]:
    """The nodes with those tables that can be kept, the names of those, and what the user should know."""
    result, kept, widened = list(nodes), [], []
    for at, node in enumerate(nodes):
        if node.name in tables and (table := _carried(tables[node.name], node, nodes)) is not None:
            result[at] = replace(node, table=table)
            kept.append(node.name)
            if set(node.parents) - set(tables[node.name].parents):
                widened.append(node.name)
    notices = []
    if widened:
        text = (
            f"The table set by hand for {quoted(widened)} is kept, so a new edge into it has no effect yet."
        )
        notices.append(Notice("edits_widened", f"{text} Edit the table to give it one.", "info"))
    if lost := [name for name in tables if name not in kept]:
        text = (
            f"The table set by hand for {quoted(lost)} does not fit these columns and edges, and is not used."
        )
        notices.append(Notice("edits_lost", text))
    return result, tuple(kept), notices


def applicable_edges(
    edges: Sequence[Edge], tiers: Mapping[str, str]
) -> tuple[list[Edge] | None, list[Notice]]:
    """Of edges set by hand, those that run forward between these columns. None if they were for other columns."""
    ranks = {name: TIERS.index(tier) for name, tier in tiers.items()}
    kept = [(start, end) for start, end in edges if ranks.get(start, len(TIERS)) <= ranks.get(end, -1)]
    notices = []
    if lost := [f"{start} → {end}" for start, end in edges if (start, end) not in kept]:
        text = f"These edges set by hand lack a column or now run backward, and are not used: {quoted(lost)}."
        notices.append(Notice("edges_lost", text))
    if edges and not kept:
        return None, notices
    if alone := [name for name in tiers if not any(name in edge for edge in kept)]:
        notices.append(Notice("unlinked", f"No edge set by hand leads to or from {quoted(alone)}."))
    return kept, notices
