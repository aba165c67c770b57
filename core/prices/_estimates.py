"""Option prices from a sales table that has only totals."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr

from core.errors import InputError
from core.prices._list import PriceLine, PriceList, money
from core.prices._reading import amounts_in, currency_in
from core.rules import Variables
from core.study import Role
from core.tables import name_words

PRICE_ROLE = Role(
    "price", "Price", "Each order's total, from which prices are estimated.", optional_later=True
)
_TOTAL = (
    r"\b(price|prix|precio|prezzo|revenue|turnover|invoiced?|(order|sales?|net|total) (value|amount|total))\b"
    r"|preis\b|价格|^(total|amount)$"
)
_NO_TOTAL = (
    r"\b(budget|income|salary|max\w*|limit|target|sensitivity|importance|class|band|level|number|no|id)\b"
)
_FEWEST_TOTALS = 4
_REWEIGHTINGS = 4


def find_total(table: pd.DataFrame, among: Sequence[str], fewest: int = _FEWEST_TOTALS) -> str | None:
    """The column that holds each order's price, if one does: amounts, under a name or a sign that says money."""
    found = []
    for name in among:
        words = name_words(name)
        is_named = bool(re.search(_TOTAL, words))
        if re.search(_NO_TOTAL, words) or not (is_named or currency_in([name, *table[name].head(3)])):
            continue
        try:
            values = amounts_in(table[name])
        except InputError:
            continue
        values = values[values > 0]
        # A rating from 1 to 10 of how much the price matters is no price.
        if len(np.unique(values)) >= fewest and (values.max() > 10 or (values % 1).any()):
            found.append((is_named, np.median(values), name))
    return max(found)[2] if found else None


def estimate_prices(
    variables: Variables, codes: np.ndarray, totals: pd.Series, among: Collection[str]
) -> PriceList:
    """The prices whose sums come nearest to the totals. `codes` has a row for each variable, -1 where empty.

    Totals tell only differences, so each variable's cheapest option costs nothing and the rest is the base price.
    An option that no order with a total has gets no price.
    """
    values = amounts_in(totals)
    codes, values = codes[:, values > 0], values[values > 0]
    if not len(values):
        return PriceList()
    parts = [(name, at) for name, at in variables.positions.items() if name in among]
    # An empty cell has a column of its own, before the variable's options.
    starts = np.cumsum([0, *(len(variables.options[name]) + 1 for name, _ in parts)])
    columns = (codes[[at for _, at in parts]] + starts[:-1, None] + 1).T.ravel()
    rows = np.arange(len(values)).repeat(len(parts))
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(values), starts[-1]))
    centre, weights, effects = float(np.median(values)), np.ones(len(values)), None
    # Huber's weights keep a mistyped total or a one-off discount from moving every price.
    for _ in range(_REWEIGHTINGS):
        weighted = sparse.diags_array(weights) @ design
        effects = lsqr(
            weighted, weights * (values - centre), atol=1e-12, btol=1e-12, iter_lim=200, x0=effects
        )[0]
        errors = np.abs(values - centre - design @ effects)
        spread = max(2 * float(np.median(errors)), centre * 1e-9)
        weights = np.sqrt(spread / np.maximum(errors, spread))
    assert effects is not None
    # No more digits than the totals can tell, and none finer than a cent.
    digits = min(2, -int(np.floor(np.log10(spread / np.sqrt(len(values))))))
    sold, lines, base = design.sum(axis=0) > 0, [], centre
    for (name, _), start in zip(parts, starts.tolist(), strict=False):
        own = {
            option: effects[at] for at, option in enumerate(variables.options[name], start + 1) if sold[at]
        }
        base += (lowest := min(own.values(), default=effects[start]))
        lines += [
            PriceLine(name, option, money(round(effect - lowest, digits)), estimated=True)
            for option, effect in own.items()
        ]
    currency = "".join(currency_in([totals.name, *totals.head(3)])[:1])
    return PriceList.of(lines, money(round(max(base, 0), digits)), currency)
