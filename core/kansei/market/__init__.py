"""Our product among its rivals: shares of preference, profit, and the forms that win most of either."""

from core.kansei.market.files import COSTS_TABLE, RIVALS_TABLE, read_market, read_rivals, rivals_table
from core.kansei.market.setting import Market
from core.kansei.market.shares import Standing, shares_alone, standing

__all__ = [
    "COSTS_TABLE",
    "RIVALS_TABLE",
    "Market",
    "Standing",
    "read_market",
    "read_rivals",
    "rivals_table",
    "shares_alone",
    "standing",
]
