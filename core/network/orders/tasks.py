"""The orders that a network keeps as a table again, for one that was stored without its table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.network.inference.nodes import TIERS, Node
from core.network.orders.encoding import banded_node, read_orders
from core.study import GROUP_NUMBER, Task
from core.tables import Kind, find_column
from core.wording import unique_name


def bands_of(nodes: Sequence[Node]) -> dict[str, tuple[float, ...]]:
    return {node.name: node.cuts for node in nodes if node.cuts}


def decoded_orders(nodes: Sequence[Node], orders: np.ndarray, groups: np.ndarray | None) -> Task:
    """A banded number is known only by its band, and a group only by its number."""
    table, kinds = pd.DataFrame(index=range(orders.shape[1])), dict[str, Kind]()
    for node, codes in zip(nodes, orders, strict=True):
        if node.cuts:
            table[node.name] = pd.Categorical.from_codes(codes, banded_node(node.name, node.cuts).states)
        elif all(type(state) in (int, float) for state in node.states):
            table[node.name], kinds[node.name] = node.decode(codes), "named"
        else:
            table[node.name] = pd.Categorical.from_codes(codes, list(map(str, node.states)))
    roles = {tier: names for tier in TIERS if (names := [node.name for node in nodes if node.tier == tier])}
    if groups is not None:
        name = unique_name(GROUP_NUMBER, table.columns)
        table[name], roles["group"] = groups, [name]
    return Task(table, roles, kinds=kinds)


def in_bands(cells: pd.DataFrame, table: pd.DataFrame, bands: Mapping[str, Sequence[float]]) -> pd.DataFrame:
    """New orders with a band in place of each number, where the table knows its own only by band."""
    cells = cells.copy()
    for name, cuts in bands.items():
        found = find_column(name, cells.columns, table.columns)
        if found is not None and name in table.columns and table[name].dtype.kind not in "iuf":
            codes = read_orders([node := banded_node(name, cuts)], cells[[found]]).codes[0]
            cells[found] = (
                cells[found].astype("str").mask(codes >= 0, pd.Series(node.decode(codes), cells.index))
            )
    return cells


def with_band_names(table: pd.DataFrame, nodes: Sequence[Node]) -> pd.DataFrame:
    """The table with its bands under the nodes' own names for them, which a network file chooses freely."""
    table = table.copy()
    for node in nodes:
        if node.cuts and node.name in table.columns and table[node.name].dtype.kind not in "iuf":
            names = dict(zip(banded_node(node.name, node.cuts).states, node.states, strict=True))
            table[node.name] = table[node.name].astype(object).replace(names)
    return table
