"""Price lists and budgets in exact decimal money, for any study that sells."""

from core.prices._estimates import estimate_prices, find_total
from core.prices._list import BASE, PRICE_HEADINGS, PriceLine, PriceList, money
from core.prices._reading import BUDGET, budgets_in, negative_total, read_prices

__all__ = [
    "BASE",
    "BUDGET",
    "PRICE_HEADINGS",
    "PriceLine",
    "PriceList",
    "budgets_in",
    "estimate_prices",
    "find_total",
    "money",
    "negative_total",
    "read_prices",
]
