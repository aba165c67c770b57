"""What an offer costs, and what a customer should know about that."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache

import numpy as np
import pandas as pd

from core.errors import Notice, quoted
from core.network.model import ProductNetwork
from core.prices import BUDGET
from core.tables import find_column


def shortfall_of(price: Decimal | None, budget: Decimal | None) -> Decimal | None:
    return price - budget if price is not None and budget is not None and price > budget else None


def price_notices(network: ProductNetwork, product: dict[str, str], budget: Decimal | None) -> list[Notice]:
    if not (prices := network.prices):
        return []
    if unpriced := [
        f"{name}: {option}" for name, option in product.items() if (name, option) not in prices.lines
    ]:
        return [
            Notice("price_missing", f"There is no total, because there is no price for {quoted(unpriced)}.")
        ]
    found = []
    if shortfall := shortfall_of(prices.total(product.items()), budget):
        text = f"No valid product is within the budget. This is the cheapest, and {prices.show(shortfall)} over it."
        found.append(Notice("over_budget", text))
    if budget is not None and (left_out := network.unpriced(product)):
        text = (
            f"Options without a price cannot be held to a budget, so they were left out: {quoted(left_out)}."
        )
        found.append(Notice("unpriced_left_out", text))
    if any(prices.lines[choice].estimated for choice in product.items()):
        found.append(Notice("price_estimated", "The price is an estimate from past totals.", "info"))
    return found


def takes_budget(network: ProductNetwork) -> bool:
    """Whether a batch's column Budget is an amount of money, and not one of the network's own questions."""
    return bool(network.prices) and find_column(BUDGET, network.schema_.names) is None


def row_prices(
    network: ProductNetwork, products: np.ndarray, which: np.ndarray, budgets: Sequence[Decimal | None] | None
) -> tuple[np.ndarray, np.ndarray, pd.Series]:
    """Each row's price, shortfall and notices. `which` says which of the `products`, nodes by products, it has."""
    inference = network.inference

    @cache
    def priced(at: int, budget: Decimal | None) -> tuple[float, float, str]:
        if products[0, at] < 0:
            return np.nan, np.nan, ""
        product = inference.named(inference.components, products[:, at])
        price = network.prices.total(product.items())
        text = " ".join(notice.text for notice in price_notices(network, product, budget))
        shortfall = np.nan if budget is None else float(shortfall_of(price, budget) or 0)
        return np.nan if price is None else float(price), shortfall, text

    found = pd.DataFrame(map(priced, which.tolist(), budgets or [None] * len(which)), columns=range(3))
    return found[0].to_numpy(float), found[1].to_numpy(float), found[2].astype("str")
