"""New orders for a network that exists: the options that they add, and the rows that it already has."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.network.inference.nodes import MAX_STATES, Node, is_hedged, split_hedge
from core.network.orders.encoding import Orders, as_state, misspelt_columns, node_columns, read_orders
from core.store import known_rows
from core.tables import place


def check_header(names: Sequence[str], header: pd.Index) -> None:
    """New orders may lack a column, so a misspelt one would pass for an empty one."""
    for column, name in misspelt_columns(names, header).items():
        raise InputError(
            f"The new orders lack the column '{name}' but have '{column}'. Rename it if it means that, or remove it."
        )
    node_columns(names, header)


def _column_notices(nodes: Sequence[Node], orders: Orders, header: pd.Index) -> list[Notice]:
    check_header([node.name for node in nodes], header)
    absent = [node.name for node, column in zip(nodes, orders.columns, strict=True) if column is None]
    if not absent:
        return []
    text = f"The new orders lack {quoted(absent)}, so those cells count as empty."
    if unread := [name for name in header if name not in orders.columns]:
        text += f" Columns that were not read: {quoted(unread)}."
    return [Notice("columns_absent", text)]


def _with_new_states(nodes: Sequence[Node], orders: Orders, table: pd.DataFrame) -> list[Node]:
    """The nodes with the options and ranges that the table is the first to show. Their tables are not yet extended."""
    grown = list(nodes)
    for at, numbers in orders.numbers.items():
        if column := grown[at].column:
            low, high = (
                np.fmin.reduce(numbers, initial=column.low),
                np.fmax.reduce(numbers, initial=column.high),
            )
            grown[at] = replace(grown[at], column=replace(column, low=float(low), high=float(high)))
    for at, (positions, values) in orders.others.items():
        for which, value in enumerate(values):
            if grown[at].cuts or (is_hedged(value) and grown[at].find(split_hedge(value)[1]) is not None):
                where = place(table[orders.columns[at]], int((positions == which).argmax()))
                raise InputError(
                    f"{where}: '{value}' is not what was sold. Give one option or leave the cell empty."
                )
            if grown[at].find(value) is None:
                grown[at] = replace(grown[at], states=(*grown[at].states, as_state(value)))
            if len(grown[at].states) > MAX_STATES:
                raise InputError(
                    f"Column '{grown[at].name}' has over {MAX_STATES:,} options, the limit. Group them."
                )
    return grown


def read_new_orders(
    nodes: Sequence[Node], past: np.ndarray, table: pd.DataFrame
) -> tuple[list[Node], np.ndarray, list[Notice]]:
    """The nodes with any new options, the codes of the orders that `past` lacks, and what the user should know."""
    if not len(table):
        raise InputError("The table has no rows. Give one new order a row.")
    orders = read_orders(nodes, table)
    notices = _column_notices(nodes, orders, table.columns)
    grown = _with_new_states(nodes, orders, table)
    codes = read_orders(grown, table).codes if orders.others else orders.codes
    present = [column is not None for column in orders.columns]
    known = known_rows(pd.DataFrame(past[present].T), pd.DataFrame(codes[present].T))
    if known.all():
        raise InputError(
            f"The network has already learned from these {len(table):,} orders, and would count them twice. "
            "Give orders that it has not seen."
        )
    if known.any():
        text = f"{known.sum():,} of the {len(table):,} orders were left out: the network has already learned from them."
        notices.append(Notice("known_rows", text))
    added = [
        f"{node.name}: {state}"
        for node, old in zip(grown, nodes, strict=True)
        for state in node.states[len(old.states) :]
    ]
    if added:
        notices.append(
            Notice("new_options", f"The new orders add options: {quoted(added)}. Check the spelling.")
        )
    return grown, codes[:, ~known], notices
