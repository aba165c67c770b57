"""Between a sales table and state codes: a row for each node, a column for each order, -1 where empty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.network.inference.nodes import (
    MAX_STATES,
    NO_STATE,
    TIERS,
    Node,
    State,
    is_hedged,
    is_numeral,
)
from core.study import check_columns
from core.tables import FEW_VALUES, Column, Kind, Schema, as_labels, find_column

Tiers = Mapping[str, Any] | Sequence[Sequence[str]]

_MOST_CODES = 64


def tier_by_name(tiers: Tiers) -> dict[str, str]:
    """From {tier: names}, {name: tier}, or two or three lists of names that end with the components."""
    if not isinstance(tiers, Mapping):
        if not 1 <= len(tiers) <= 3:
            raise InputError(f"There are three tiers, {quoted(TIERS)}, but {len(tiers)} lists were given.")
        tiers = dict(zip((*TIERS[: len(tiers) - 1], TIERS[-1]), tiers, strict=True))
    if all(isinstance(tier, str) and tier in TIERS for tier in tiers.values()):
        return {str(name): tier for name, tier in tiers.items()}
    found: dict[str, str] = {}
    for tier, names in tiers.items():
        if tier not in TIERS:
            wrong = next(
                (value for value in tiers.values() if isinstance(value, str) and value not in TIERS), tier
            )
            raise InputError(f"'{wrong}' is not a tier. Use {quoted(TIERS)}.")
        for name in [names] if isinstance(names, str) else names:
            if found.setdefault(str(name), tier) != tier:
                raise InputError(f"'{name}' is in both the {found[str(name)]} and {tier} tiers. Choose one.")
    return found


def as_state(value: Any) -> State:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, str | int | float) else str(value)


def _are_options(distinct: np.ndarray) -> bool:
    """A few values are options, and so are whole numbers that count up from about zero, as codes do."""
    whole = bool((distinct == distinct.round()).all())
    counts_up = whole and -1 <= distinct[0] <= 1 and distinct[-1] <= 2 * len(distinct)
    return len(distinct) <= FEW_VALUES or (counts_up and len(distinct) <= _MOST_CODES)


def _bands(values: np.ndarray, bins: int) -> tuple[tuple[State, ...], tuple[float, ...]]:
    """Bands of about equal counts, cut at the shortest numbers that keep them so."""
    exact = np.unique(np.quantile(values, np.arange(1, bins) / bins, method="higher"))
    exact = (
        exact[exact > values.min()] if exact[-1] > values.min() else values[values > values.min()].min()[None]
    )
    for digits in range(2, 18):
        cuts = [float(f"{cut:.{digits}g}") for cut in exact]
        shift = max(
            abs((values < cut).mean() - (values < true).mean()) for cut, true in zip(cuts, exact, strict=True)
        )
        if (
            shift < 0.02
            and len(set(cuts)) == len(cuts)
            and values.min() < cuts[0] <= cuts[-1] <= values.max()
        ):
            break
    return _band_names(cuts), tuple(cuts)


def _band_names(cuts: Sequence[float]) -> tuple[State, ...]:
    texts = [str(as_state(cut)) for cut in cuts]
    middle = (f"{low} to under {high}" for low, high in pairwise(texts))
    return (f"under {texts[0]}", *middle, f"{texts[-1]} or more")


def banded_node(
    name: str, cuts: Sequence[float], tier: str = TIERS[-1], column: Column | None = None
) -> Node:
    """A node without parents for a number that is cut at these places."""
    return _unlearned(name, _band_names(cuts), tier, tuple(cuts), column)


def _unlearned(
    name: str, states: tuple[State, ...], tier: str, cuts: tuple[float, ...], column: Column | None
) -> Node:
    return Node(name, states, tier, (), np.full(len(states), 1 / len(states)), np.zeros(()), cuts, column)


def _states(
    cells: pd.Series, column: Column, bins: int, is_measure: bool
) -> tuple[tuple[State, ...], tuple[float, ...]]:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return tuple(map(as_state, cells.dtype.categories)), ()
    if column.kind == "number":
        values, _ = column.encode(cells)
        distinct = np.unique(values := values[~np.isnan(values)])
        if len(distinct) <= bins or (_are_options(distinct) and not is_measure):
            return tuple(map(as_state, distinct)), ()
        return _bands(values, bins)
    # Levels are text, but True and 2 should come back as they went in.
    typed = {str(as_state(cell)): as_state(cell) for cell in cells.dropna().unique()}
    return tuple(typed.get(level, level) for level in column.levels or as_labels(cells).dropna().unique()), ()


def describe(
    table: pd.DataFrame,
    tiers: Tiers | None,
    bins: int,
    kinds: Mapping[str, Kind],
    bands: Mapping[str, Sequence[float]],
) -> tuple[list[Node], list[Notice]]:
    """A node without parents for each column that has a tier or, without tiers, each that can be learned from."""
    tier_of = None if tiers is None else tier_by_name(tiers)
    check_columns(table, list(tier_of or ()))
    chosen = table if tier_of is None else table[[name for name in table.columns if name in tier_of]]
    kinds, nodes = {**table.attrs.get("kinds", {}), **kinds}, []
    for column in Schema.infer(chosen, kinds).columns:
        cells = table[column.name]
        if column.kind == "constant":
            kind: Kind = "number" if cells.dtype.kind in "iuf" else "named"
            column = Schema.infer(table[[column.name]], {column.name: kind}).columns[0]
        elif not column.usable:
            if tier_of is None:
                continue
            if column.kind == "empty":
                raise InputError(f"Column '{column.name}' is empty. Fill some of its cells, or leave it out.")
            column = Schema.infer(table[[column.name]], {column.name: "named"}).columns[0]
        tier = tier_of[column.name] if tier_of else TIERS[-1]
        if given := bands.get(column.name):
            node = banded_node(column.name, given, tier, column if column.kind == "number" else None)
            if node.column or cells.dropna().isin(node.states).all():
                nodes.append(node)
                continue
        states, cuts = _states(cells, column, bins, kinds.get(column.name) == "number")
        if not 0 < len(states) <= MAX_STATES:
            raise InputError(
                f"Column '{column.name}' has {len(states):,} options. It needs 1 to {MAX_STATES:,}."
            )
        if isinstance(cells.dtype, pd.CategoricalDtype):
            column = replace(column, kind="named", levels=tuple(map(str, states)))
        nodes.append(_unlearned(column.name, states, tier, cuts, column))
    if not nodes:
        raise InputError(
            "No column holds options or numbers to learn from. Give one order a row, one question a column."
        )
    notices = []
    if left_out := table.columns.difference([node.name for node in nodes], sort=False).tolist():
        reason = "they have no tier" if tier_of else "they hold IDs, dates, free text or nothing"
        notices.append(
            Notice("columns_left_out", f"Columns left out because {reason}: {quoted(left_out)}.", "info")
        )
    if binned := [node.name for node in nodes if node.cuts]:
        text = (
            f"Numbers cut into bands: {quoted(binned)}. If they are option codes, set their kind to 'named'."
        )
        notices.append(Notice("binned", text, "info"))
    return nodes, notices


def decoded(nodes: Sequence[Node], codes: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({node.name: node.decode(own) for node, own in zip(nodes, codes, strict=True)})


def schema_of(nodes: Sequence[Node]) -> Schema:
    return Schema(tuple(column_of(node) for node in nodes))


def column_of(node: Node) -> Column:
    return Column.of_levels(node.name, node.states, "ordered" if node.cuts else "named")


@dataclass
class Orders:
    """A table read by a network's nodes.

    `others` holds, for a node, the cells that are neither empty nor a state: each order's index into the
    different values (-1 for none), and those values. `numbers` holds what each banded node read.
    """

    codes: np.ndarray
    columns: list[str | None]
    others: dict[int, tuple[np.ndarray, list[Any]]] = field(default_factory=dict)
    numbers: dict[int, np.ndarray] = field(default_factory=dict)


def _needs_reading(node: Node, value: Any, code: int | None) -> bool:
    """Whether a cell's meaning is for the node's column to give, as it is not simply the name of a state."""
    if node.cuts:
        return is_numeral(value) or (code is None and not is_hedged(value))
    if not node.is_numeric:
        return code is None
    if code is None:
        return is_numeral(value)
    # Whether '1.500' is the option 1.5 depends on the file's decimal mark.
    return isinstance(value, str) and not value.lstrip("-").isdigit() and is_numeral(value)


def _read_column(orders: Orders, at: int, node: Node, cells: pd.Series) -> None:
    if node.cuts and cells.dtype.kind in "iuf":
        orders.codes[at], orders.numbers[at] = node.read(cells)
        return
    # Each different cell is read once. The last place in `codes` and `numbers` serves the empty ones.
    index, found = cells.array.factorize()
    values = found.tolist()
    spelled = [node.spelled(value) for value in values]
    codes = np.array([*(NO_STATE if code is None else code for code in spelled), -1])
    numbers = np.full(len(codes), np.nan)
    if unread := [which for which, value in enumerate(values) if _needs_reading(node, value, spelled[which])]:
        first_rows = np.unique(index, return_index=True)[1][-len(values) :]
        codes[unread], numbers[unread] = node.read(cells.iloc[first_rows[unread]])
    if node.is_numeric and len(words := np.flatnonzero(codes == NO_STATE)):
        # 'n/a' among numeric options is empty, and any other word is a new option.
        _, filled = column_of(node).encode(pd.Series([values[which] for which in words], dtype=object))
        codes[words[~filled]] = -1
    orders.codes[at] = np.maximum(codes, -1)[index]
    if node.cuts:
        orders.numbers[at] = numbers[index]
    if len(others := np.flatnonzero(codes == NO_STATE)):
        positions = np.full(len(codes), -1)
        positions[others] = range(len(others))
        orders.others[at] = (
            positions[index],
            [values[which] if np.isnan(numbers[which]) else as_state(numbers[which]) for which in others],
        )


def node_columns(names: Sequence[str], header: pd.Index) -> list[str | None]:
    """Each node's column, or None. A table must have at least one."""
    columns = [find_column(name, header, names) for name in names]
    if not any(column is not None for column in columns):
        raise InputError(
            f"The table has none of the network's columns, {quoted(names, 8)}; it has {quoted(header, 8)}. "
            "Rename its columns."
        )
    return columns


def read_orders(nodes: Sequence[Node], table: pd.DataFrame) -> Orders:
    """A node whose column is absent counts as empty in every order."""
    columns = node_columns([node.name for node in nodes], table.columns)
    orders = Orders(np.full((len(nodes), len(table)), -1, np.int16), columns)
    for at, (node, column) in enumerate(zip(nodes, columns, strict=True)):
        if column is not None:
            _read_column(orders, at, node, table[column])
    return orders


def misspelt_columns(names: Sequence[str], header: pd.Index) -> dict[str, str]:
    """The unread columns whose names are close to that of a node without a column, each with that node's name."""
    columns = [find_column(name, header, names) for name in names]
    spare = {name.casefold(): name for name in header if name not in columns}
    return {
        spare[alike]: name
        for name, column in zip(names, columns, strict=True)
        if column is None
        for alike in get_close_matches(name.casefold(), spare, 1, 0.8)
    }
