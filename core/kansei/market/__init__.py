"""Our product among its rivals: shares of preference, profit, and the forms that win most of either."""

from core.kansei.market.setting import Market

__all__ = ["Market"]
