"""Price lists and budgets in exact decimal money, for any study that sells."""

from core.prices._estimates import PRICE_ROLE, estimate_prices, find_total
from core.prices._list import BASE, COST_HEADINGS, PRICE_HEADINGS, Headings, PriceLine, PriceList, money
from core.prices._reading import BUDGET, PRICES_TABLE, amounts_in, budgets_in, negative_total, read_prices

__all__ = [
    "BASE",
    "BUDGET",
    "COST_HEADINGS",
    "PRICES_TABLE",
    "PRICE_HEADINGS",
    "PRICE_ROLE",
    "Headings",
    "PriceLine",
    "PriceList",
    "amounts_in",
    "budgets_in",
    "estimate_prices",
    "find_total",
    "money",
    "negative_total",
    "read_prices",
]
