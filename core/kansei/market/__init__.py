"""Our product among its rivals: shares of preference, profit, and the forms that win most of either."""

from core.kansei.market.best import Line, best_line
from core.kansei.market.curve import price_curve
from core.kansei.market.files import COSTS_TABLE, RIVALS_TABLE, read_market, read_rivals, rivals_table
from core.kansei.market.pricing import cost_variables, price_columns
from core.kansei.market.question import Question, goals, spell_wishes
from core.kansei.market.recommend import best_forms
from core.kansei.market.report import price_sections, sections, shares_table
from core.kansei.market.setting import MOST_FORMS, NEAR, Market, Product
from core.kansei.market.shares import (
    CAVEAT,
    NO_PRICE,
    NONE,
    OURS,
    Estimate,
    Standing,
    shares_alone,
    standing,
    with_interval,
)

__all__ = [
    "CAVEAT",
    "COSTS_TABLE",
    "MOST_FORMS",
    "NEAR",
    "NONE",
    "NO_PRICE",
    "OURS",
    "RIVALS_TABLE",
    "Estimate",
    "Line",
    "Market",
    "Product",
    "Question",
    "Standing",
    "best_forms",
    "best_line",
    "cost_variables",
    "goals",
    "price_columns",
    "price_curve",
    "price_sections",
    "read_market",
    "read_rivals",
    "rivals_table",
    "sections",
    "shares_alone",
    "shares_table",
    "spell_wishes",
    "standing",
    "with_interval",
]
