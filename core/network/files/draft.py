"""What the four readers fill in. Every check that does not depend on the format is made here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from core.errors import InputError, Notice, quoted
from core.network.files.names import FILLER, original
from core.network.inference.junction import MAX_CELLS
from core.network.inference.nodes import MAX_STATES, MAX_TABLE_CELLS, Node, checked_table, refuse_loops
from core.tables import Column

MAX_NODES = 2_000
_MOST_PARENTS = 30

# A file does not say how many orders stand behind its tables; an update treats each row as this many.
FILE_SUPPORT = 10.0


def numbers(name: str, text: str) -> np.ndarray:
    """The numbers in a node's part of a file, whatever commas and brackets lie between them."""
    values, words = [], text.translate(str.maketrans(",()", "   ")).split(maxsplit=MAX_TABLE_CELLS)
    if len(words) > MAX_TABLE_CELLS:
        raise InputError(
            f"Node '{name}' has over {MAX_TABLE_CELLS:,} numbers, the limit. Remove edges into it."
        )
    for word in words:
        try:
            values.append(float(word))
        except ValueError:
            raise InputError(f"Node '{name}': expected a number, found '{word[:40]}'. Correct it.") from None
    return np.array(values)


class Draft:
    """A network under the file's own names. All nodes are added before any table."""

    def __init__(self) -> None:
        self.states: dict[str, list[str]] = {}
        self.boundaries: dict[str, list[float]] = {}
        """For a node whose states are intervals of a number, where each starts and the last ends."""
        self.notices: list[Notice] = []
        self._families: dict[str, tuple[Sequence[str], np.ndarray]] = {}
        self._cells = 0

    def add_node(self, name: str, states: list[str]) -> None:
        if not name:
            raise InputError("A node has no name. Give it one.")
        if name in self.states:
            raise InputError(f"Two nodes are named '{name}'. Rename one.")
        if len(self.states) == MAX_NODES:
            raise InputError(f"It has over {MAX_NODES:,} nodes, the limit. Split the network.")
        if not 0 < len(states) <= MAX_STATES:
            raise InputError(f"Node '{name}' has {len(states):,} states. Give it 1 to {MAX_STATES:,}.")
        meant = [original(state) for state in states]
        if "" in meant or min(len(set(meant)), len(set(map(str, meant)))) < len(states):
            raise InputError(f"Node '{name}' has the states {quoted(states)}. Give each a name of its own.")
        self.states[name] = states

    def shape(self, name: str, parents: Sequence[str]) -> tuple[int, ...]:
        """The shape of a node's table. A few lines can describe a huge one, so readers ask before they build it."""
        family = [*parents, name]
        if unknown := [member for member in family if member not in self.states]:
            raise InputError(
                f"The table of '{name}' names {quoted(unknown)}, which is no node. Add the node."
            )
        if len(set(family)) < len(family):
            raise InputError(f"The table of '{name}' names a node twice. Name each once.")
        shape = tuple(len(self.states[member]) for member in family)
        if len(parents) > _MOST_PARENTS or prod(shape) > min(MAX_TABLE_CELLS, MAX_CELLS - self._cells):
            raise InputError(
                f"The network is too dense at '{name}', which has {len(parents)} parents. The limits are "
                f"{_MOST_PARENTS} parents, {MAX_TABLE_CELLS:,} cells in a table and {MAX_CELLS:,} in all. Remove edges."
            )
        return shape

    def add_table(self, name: str, parents: Sequence[str], values: Any) -> None:
        """In `values` the node's own state changes fastest, then its last parent."""
        if name in self._families:
            raise InputError(f"Node '{name}' has two probability tables. Remove one.")
        table = checked_table(name, values, self.shape(name, parents))
        self._families[name] = parents, table
        self._cells += table.size

    def nodes(self) -> list[Node]:
        """Files have no tiers, so roots describe the customer, leaves are components and the rest functions."""
        if not self.states:
            raise InputError(
                "It has no nodes. Check that it is a network, in the format that its name ends in."
            )
        if bare := [name for name in self.states if name not in self._families]:
            raise InputError(f"Node '{bare[0]}' has no probability table. Add one to the file.")
        names = {name: str(original(name)) for name in self.states}
        if twice := [name for name, count in Counter(names.values()).items() if count > 1]:
            raise InputError(f"Two nodes are named '{twice[0]}'. Rename one.")
        have_children = {parent for parents, _ in self._families.values() for parent in parents}
        nodes = []
        kept = {
            name: states[:1] if states[1:] == [FILLER] else states for name, states in self.states.items()
        }
        for name, states in kept.items():
            parents, table = self._families[name]
            shape = [len(kept[member]) for member in (*parents, name)]
            table = checked_table(name, table[tuple(map(slice, shape))], shape)
            tier = "configuration"
            if name in have_children:
                tier = "function" if parents else "customer"
            support, given = (
                np.full(table.shape[:-1], FILE_SUPPORT),
                tuple(names[parent] for parent in parents),
            )
            node = Node(names[name], tuple(map(original, states)), tier, given, table, support)
            if ends := self.boundaries.get(name):
                column = Column(node.name, "number", low=ends[0], high=ends[-1], digits=6)
                node = replace(node, cuts=tuple(ends[1:-1]), column=column)
            nodes.append(node)
        refuse_loops({node.name: node.parents for node in nodes})
        return nodes
