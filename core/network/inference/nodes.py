"""A variable of the network, and the ways in which an answer can name its states."""

import math
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.store import stored
from core.tables import Column, find_column, label_key

State = str | int | float | bool
Evidence = Mapping[str, Any]
Edge = tuple[str, str]

TIERS = ("customer", "function", "configuration")
NO_STATE = -2
MAX_STATES = 1_000
MAX_TABLE_CELLS = 2_000_000

# "Probably" gives a state these odds when nothing else is known, and multiplies its odds by no less.
PROBABLY_ODDS = 4.0


def number_in(value: Any) -> float | None:
    """The finite number that a cell holds or spells, if any."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) and not isinstance(value, bool | np.bool_) else None


def is_numeral(value: Any) -> bool:
    """Whether a cell is written as a number, such as 7, '1,5' or '75%'."""
    if isinstance(value, str) and re.fullmatch(r"\W*\d[\d\W]*", value):
        return True
    return number_in(value) is not None


def is_hedged(answer: Any) -> bool:
    """Whether an answer reads 'not X' or 'probably X'."""
    return isinstance(answer, str) and answer.strip().casefold().startswith(("not ", "probably "))


def split_hedge(answer: Any) -> tuple[str, Any]:
    """'not', 'probably' or '', and the option that follows."""
    hedge, option = answer.split(maxsplit=1) if is_hedged(answer) else ("", answer)
    return hedge.casefold(), option


def only_state(weights: np.ndarray) -> np.ndarray:
    """For each row of weights over a node's states, the code of the one state that it allows, or -1."""
    return np.where(
        (np.count_nonzero(weights, axis=-1) == 1) & (weights.shape[-1] > 1), weights.argmax(axis=-1), -1
    )


@stored("network.node")
@dataclass(frozen=True, eq=False)
class Node:
    """`table` has an axis for each parent, then one for the states.

    `support` is the number of orders, real or prior, behind each of its rows, so the two together are
    a Dirichlet distribution. `cuts` are the boundaries between the states of a binned number. `column` is what
    the node was learned from, and gives later cells the same meaning.
    """

    name: str
    states: tuple[State, ...]
    tier: str
    parents: tuple[str, ...]
    table: np.ndarray
    support: np.ndarray
    cuts: tuple[float, ...] = ()
    column: Column | None = None

    @cached_property
    def _reader(self) -> Column:
        if self.column:
            return self.column
        if self.cuts or all(type(state) in (int, float) for state in self.states):
            return Column(self.name, "number")
        return Column.of_levels(self.name, self.states)

    @property
    def is_numeric(self) -> bool:
        return self._reader.kind == "number"

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {str(state): code for code, state in enumerate(self.states)}

    @cached_property
    def _loose(self) -> dict[str, int]:
        if self._reader.is_as_written:
            return {}
        return {label_key(state): code for code, state in enumerate(self.states)}

    @cached_property
    def _labels(self) -> Any:
        return pd.Series(self.states, dtype=object).infer_objects().array

    def decode(self, codes: np.ndarray) -> Any:
        """States as an array of their own type, missing where the code is -1."""
        return self._labels.take(codes, allow_fill=bool((codes < 0).any()))

    def spelled(self, value: Any) -> int | None:
        """The position of the state whose name a value spells, if any."""
        code = self._exact.get(str(value))
        return self._loose.get(label_key(str(value))) if code is None else code

    def read(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The cells' codes as the node's column reads them, -1 where empty, and their values in that column."""
        values, unseen = self._reader.encode(cells)
        if self.cuts:
            codes = np.searchsorted(self.cuts, values, side="right")
        elif self.is_numeric:
            options = {state: code for code, state in enumerate(self.states) if not isinstance(state, str)}
            codes = np.array([options.get(value, -1) for value in values.tolist()])
        else:
            levels = [self._exact.get(level, -1) for level in self._reader.levels]
            codes = np.array([*levels, -1])[np.nan_to_num(values, nan=-1).astype(int)]
        return np.where(np.isnan(values) & ~unseen, -1, np.where(codes < 0, NO_STATE, codes)), values

    def find(self, value: Any) -> int | None:
        """The position of the state that a value names, by its name or as a number, if it names one."""
        code = self.spelled(value)
        if code is None and is_numeral(value) and (code := self._read_one(value)) < 0:
            return None
        return code

    def _read_one(self, value: Any) -> int:
        column, is_plain = self._reader, type(value) in (int, float)
        if self.cuts and is_plain and column.low <= value <= column.high and not column.missing:
            # Building a series would take longer than the whole query.
            return bisect_right(self.cuts, value)
        try:
            return int(self.read(pd.Series([value], name=self.name))[0][0])
        except InputError:
            return NO_STATE

    def is_missing(self, value: Any) -> bool:
        """Whether a value is a code for 'not known', such as -999."""
        return is_numeral(value) and self.spelled(value) is None and self._read_one(value) == -1

    def code(self, value: Any) -> int:
        code = self.find(value)
        if code is None:
            also = "a number or " if self.cuts else ""
            raise InputError(
                f"'{self.name}' has no option '{value}'. Give {also}one of {quoted(self.states, 12)}."
            )
        return code

    def likelihood(self, answer: Any, prior: np.ndarray) -> np.ndarray:
        """A weight for each state from a state, 'not X', 'probably X', a list of states or a dict of weights."""
        weights = np.zeros(len(self.states))
        if isinstance(answer, list | tuple | set | frozenset):
            answer = dict.fromkeys(answer, 1.0)
        if isinstance(answer, dict):
            for state, weight in answer.items():
                number = number_in(weight)
                if number is None or number < 0:
                    raise InputError(
                        f"'{self.name}': the weight of '{state}' must be 0 or more, not '{weight}'."
                    )
                weights[self.code(state)] = number
            if not weights.any():
                raise InputError(f"The answer for '{self.name}' rules out every option. Allow at least one.")
            return weights / weights.max()
        code = self.find(answer)
        if code is not None:
            weights[code] = 1.0
            return weights
        hedge, option = split_hedge(answer)
        code = self.code(option)
        if hedge == "not":
            weights[:], weights[code] = 1.0, 0.0
        else:
            share = float(np.clip(prior[code], 1e-9, 0.5))
            weights[:], weights[code] = share / (1 - share) / PROBABLY_ODDS, 1.0
        return weights


def unknown_node(name: Any, names: Sequence[str]) -> InputError:
    return InputError(f"The network has no node '{name}'. Its nodes are {quoted(names, 20)}.")


def refuse_loops(parents: Mapping[str, Sequence[str]]) -> None:
    try:
        TopologicalSorter(parents).prepare()
    except CycleError as error:
        loop = " → ".join(f"'{name}'" for name in error.args[1])
        raise InputError(f"The edges form a loop: {loop}. Remove one of them.") from None


def parents_of(nodes: Sequence[Node], edges: Sequence[Edge]) -> list[tuple[int, ...]]:
    """Each node's parents by position, once the edges are known to run forward and to form no loop."""
    position = {node.name: at for at, node in enumerate(nodes)}
    parents: list[set[int]] = [set() for _ in nodes]
    for edge in edges:
        if isinstance(edge, str) or len(edge) != 2:
            raise InputError(f"An edge is a pair of names, such as ('Age', 'Board'), not {edge!r}.")
        ends = [find_column(str(name), position) for name in edge]
        if None in ends:
            raise unknown_node(edge[ends.index(None)], list(position))
        source, target = (nodes[position[str(name)]] for name in ends)
        if TIERS.index(source.tier) > TIERS.index(target.tier):
            raise InputError(
                f"The edge from '{source.name}' ({source.tier}) to '{target.name}' ({target.tier}) runs "
                "backward. Edges run from customer to function to configuration: reverse it or change a tier."
            )
        parents[position[target.name]].add(position[source.name])
    refuse_loops(
        {node.name: [nodes[at].name for at in own] for node, own in zip(nodes, parents, strict=True)}
    )
    for node, own in zip(nodes, parents, strict=True):
        cells = len(node.states) * math.prod(len(nodes[at].states) for at in own)
        if cells > MAX_TABLE_CELLS:
            raise InputError(
                f"The network is too dense: '{node.name}' has {len(own)} parents, so its table needs "
                f"{cells:,} cells and the limit is {MAX_TABLE_CELLS:,}. Remove edges into it."
            )
    return [tuple(sorted(own)) for own in parents]


def edges_of(nodes: Sequence[Node]) -> list[Edge]:
    return [(parent, node.name) for node in nodes for parent in node.parents]


def scopes_of(nodes: Sequence[Node]) -> list[tuple[int, ...]]:
    """The positions of the nodes along the axes of each node's table."""
    position = {node.name: at for at, node in enumerate(nodes)}
    return [(*(position[parent] for parent in node.parents), at) for at, node in enumerate(nodes)]


def parent_states(nodes: Sequence[Node]) -> list[list[tuple[State, ...]]]:
    """For each node, the states of each of its parents."""
    states = {node.name: node.states for node in nodes}
    return [[states[parent] for parent in node.parents] for node in nodes]


def rows_as_text(node: Node, separator: str) -> list[str]:
    """Each row of a node's table with all its digits: rounding would make a rare option impossible."""
    return [separator.join(map(repr, row)) for row in node.table.reshape(-1, len(node.states)).tolist()]


def checked_table(name: str, values: Any, shape: Sequence[int]) -> np.ndarray:
    """Probabilities whose rows sum to one. Rounding in a file or by hand is allowed for."""
    try:
        table = np.asarray(values, dtype=float).reshape(shape)
    except (TypeError, ValueError):
        raise InputError(
            f"The table of '{name}' needs {math.prod(shape[:-1]):,} rows of {shape[-1]} numbers."
        ) from None
    sums = table.clip(0, 2).sum(axis=-1, keepdims=True)
    faulty = ~((np.abs(sums - 1) <= 0.0101) & (table >= 0).all(axis=-1, keepdims=True)).ravel()
    if faulty.any():
        row = int(faulty.argmax())
        raise InputError(
            f"The table of '{name}', row {row + 1}: probabilities must be 0 or more and sum to 1, but they are "
            f"{quoted(f'{value:g}' for value in table.reshape(-1, shape[-1])[row])}. Correct that row."
        )
    return np.ascontiguousarray(table / sums)
