"""Price lists and budgets in users' tables."""

import re
from collections.abc import Iterable
from decimal import Decimal

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.prices._list import BASE, PRICE_HEADINGS, Headings, PriceLine, PriceList, money
from core.rules import Choice, Variables, rows_of
from core.study import ExtraTable
from core.tables import as_numbers, find_column, place

BUDGET = "Budget"
# The most specific first.
_MODULE_HEADINGS = (
    "Part code",
    "Code",
    "Part",
    "Part name",
    "Item",
    "Module",
    "Scheme",
    "Package",
    "Product code",
)
PRICES_TABLE = ExtraTable(
    "prices",
    "Prices",
    "Columns Node, Option and Price, and perhaps Quantity and Currency. A row 'Base price' gives that.",
    in_brief=True,
    headings=PRICE_HEADINGS,
    as_written=True,
)
_CURRENCY = (
    r"[$€£¥₹₩]|(?<![A-Za-z])(?:EUR|USD|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|SEK|NOK|DKK|PLN|CZK|BRL)(?![A-Za-z])"
)


def currency_in(texts: Iterable[object]) -> list[str]:
    """The currency signs and codes that some headings or cells carry."""
    return list(dict.fromkeys(found for text in texts for found in re.findall(_CURRENCY, str(text))))


def amounts_in(cells: pd.Series) -> np.ndarray:
    """A column of amounts, with or without their currency. NaN where a cell is empty."""
    if cells.dtype.kind in "iuf":
        return as_numbers(cells)
    bare = cells.astype("str").str.replace(_CURRENCY, "", regex=True).str.strip()
    bare.attrs = cells.attrs
    return as_numbers(bare)


def _column(table: pd.DataFrame, *names: str) -> str | None:
    """The first of these columns. A currency may follow the name, as in 'Price (EUR)'."""
    bare = {re.sub(rf"[\s(\[]*(?:{_CURRENCY})[)\]]?\s*$", "", str(name)): name for name in table.columns}
    return next((bare[found] for name in names if (found := find_column(name, bare))), None)


def budgets_in(rows: pd.DataFrame) -> list[Decimal | None] | None:
    """Each row's budget, None where its cell is empty. None for a table without that column."""
    if (name := _column(rows, BUDGET)) is None:
        return None
    values = amounts_in(rows[name])
    if (wrong := (values < 0) | (values >= 1e12)).any():
        at = int(wrong.argmax())
        raise InputError(
            f"{place(rows[name], at)}: a budget of {values[at]:g} cannot be. Correct it or leave it empty."
        )
    return [None if np.isnan(value) else money(value) for value in values.tolist()]


def read_prices(table: pd.DataFrame, variables: Variables, headings: Headings = PRICE_HEADINGS) -> PriceList:
    """The list in a table with the columns Node, Option and Price, and perhaps Quantity, Currency and Estimated.

    Modules are the options of the variable named '', and need only a column Module or Part. A row called
    'Base price' gives that. Other `headings` are looked for first, and give the messages their words.
    """
    noun = headings[2].lower()
    node = _column(table, headings[0], "Node")
    option = _column(table, headings[1], "Option", *_MODULE_HEADINGS)
    price = _column(table, headings[2], f"Unit {noun}", "Price", "Unit price")
    quantity = _column(table, "Quantity", "Qty")
    if option is None or price is None or (node is None and "" not in variables.options):
        needed = ("Module", "Price") if "" in variables.options else headings
        raise InputError(
            f"A {noun} list needs the columns {', '.join(needed)}, but this one has {quoted(table.columns, 8)}. "
            "Rename its columns."
        )
    prices = amounts_in(table[price]).tolist()
    counts = np.nan_to_num(as_numbers(table[quantity]), nan=1).tolist() if quantity else [1] * len(table)
    rows = rows_of(table, [node, option, price, _column(table, "Currency"), _column(table, "Estimated")])
    lines: dict[Choice, tuple[int, PriceLine]] = {}
    currency = "".join(currency_in([price])[:1])
    for (number, (name, chosen, cell, own, mark)), amount, count in zip(rows, prices, counts, strict=True):
        if not (name or chosen or cell):
            continue
        try:
            is_base = (
                f"{name}{chosen}".casefold() in ("base", "base price", f"base {noun}")
                and (name, chosen) not in variables.slots
            )
            choice = ("", BASE) if is_base else variables.spelled(name, chosen)
            line = _line(choice, amount, count, noun, is_estimate=mark.casefold() in ("yes", "true", "1"))
            if choice in lines and lines[choice][1] != line:
                raise InputError(
                    f"'{line.label}' has another {noun} in row {lines[choice][0]}. Keep one of them."
                )
            own = own or "".join(currency_in([cell])[:1])
            if own and currency and own != currency:
                raise InputError(f"Its currency is {own}, but the list's is {currency}. Use one currency.")
        except InputError as error:
            raise InputError(f"The {noun} list, row {number}: {error}") from None
        lines[choice], currency = (number, line), currency or own
    base = lines["", BASE][1].amount if ("", BASE) in lines else Decimal(0)
    found = PriceList.of(
        (line for choice, (_, line) in lines.items() if choice != ("", BASE)), base, currency
    )
    if negative := found.negative_line():
        raise InputError(
            f"The {noun} list, row {lines[negative.node, negative.option][0]}: {negative_total(found, negative, noun)}"
        )
    return found


def negative_total(prices: PriceList, line: PriceLine, noun: str = "price") -> str:
    """Why a list with a `negative_line` is refused."""
    return (
        f"'{line.label}' at {prices.show(line.amount)} can make a product's total negative. Raise a {noun}."
    )


def _line(choice: Choice, amount: float, count: float, noun: str, *, is_estimate: bool) -> PriceLine:
    if np.isnan(amount):
        label = f"Base {noun}" if choice == ("", BASE) else ": ".join(filter(None, choice))
        raise InputError(f"'{label}' has no {noun}. Give one, or 0 if it costs nothing.")
    if count <= 0:
        raise InputError(f"The quantity must be above 0, not {count:g}.")
    return PriceLine(*choice, money(amount, f"A {noun}"), money(count, "A quantity"), is_estimate)
