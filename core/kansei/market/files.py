"""Rivals and costs in users' tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.brief import design_of
from core.errors import InputError, quoted
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.market.pricing import cost_variables
from core.kansei.market.setting import MOST_RIVALS, Market, Product
from core.prices import COST_HEADINGS, read_prices
from core.rules import rows_of
from core.study import ExtraTable
from core.tables import Schema, find_column, place

RIVALS_TABLE = ExtraTable(
    "rivals",
    "Rivals",
    "For a choice survey. A row a rival: its name, then a column for each element.",
    in_brief=True,
    headings=("Rival", "Shape", "Price"),
    as_written=True,
)
COSTS_TABLE = ExtraTable(
    "costs",
    "Costs",
    "For a choice survey. Columns Element, Level and Cost, and perhaps Currency. A row 'Base cost' gives that.",
    in_brief=True,
    headings=COST_HEADINGS,
    as_written=True,
)


def read_rivals(table: pd.DataFrame, schema: Schema) -> dict[str, Product]:
    """A rival from each row. The first column that is no element names them."""
    rows = rows_of(table, table.columns)
    table = table.set_axis(pd.Index([number for number, _ in rows], name="row"))
    table = table.loc[[number for number, cells in rows if any(cells)]]
    if not 1 <= len(table) <= MOST_RIVALS:
        raise InputError(f"A table of rivals needs 1 to {MOST_RIVALS} rows, but this one has {len(table):,}.")
    found = {name: find_column(name, table.columns, schema.names) for name in schema.names}
    if lacking := [name for name, heading in found.items() if heading is None]:
        raise InputError(
            f"The table of rivals lacks {quoted(lacking)}; it has {quoted(table.columns, 8)}. "
            "Give it a column for each element."
        )
    values = schema.encode(table).values
    for row, at in np.argwhere(np.isnan(values))[:1]:
        column, cells = schema.columns[at], table[found[schema.names[at]]]
        expected = f"one of {quoted(column.levels, 12)}" if column.levels else "a number"
        cell = rows_of(table, [cells.name])[row][1][0]
        came = f"'{cell[:60]}'" if cell else "an empty cell"
        raise InputError(f"{place(cells, row)} of the rivals: expected {expected}, found {came}.")
    naming = next((heading for heading in table.columns if heading not in found.values()), None)
    rivals: dict[str, Product] = {}
    for (number, (name,)), row in zip(rows_of(table, [naming]), values, strict=True):
        name = name[:60] or f"Rival {len(rivals) + 1}"
        if name in rivals:
            raise InputError(
                f"Column '{naming}', row {number} of the rivals: '{name}' is there twice. Give each its own name."
            )
        rivals[name] = design_of(schema, row)
    return rivals


def rivals_table(rivals: Mapping[str, Product], schema: Schema) -> pd.DataFrame:
    """The rivals as `read_rivals` takes them."""
    heading = "Rival"
    while find_column(heading, schema.names):
        heading += " name"
    rows = [[name, *map(product.get, schema.names)] for name, product in rivals.items()]
    return pd.DataFrame(rows, columns=[heading, *schema.names])


def read_market(choices: ChoiceModel, tables: Mapping[str, pd.DataFrame]) -> Market:
    """The model's market, with the 'rivals' and the 'costs' among some tables."""
    market, schema = Market.of(choices), choices.schema_
    if RIVALS_TABLE.name in tables:
        market = replace(market, rivals=read_rivals(tables[RIVALS_TABLE.name], schema))
    if COSTS_TABLE.name in tables:
        costs = read_prices(tables[COSTS_TABLE.name], cost_variables(schema), COST_HEADINGS)
        market = replace(market, costs=costs)
    return market
