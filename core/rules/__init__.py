"""Which options go together: requires, excludes and withdrawn, for any study whose product is a choice of options."""

from core.rules._rules import (
    RULES_TABLE,
    Forbidden,
    Pair,
    Rule,
    Rules,
    allowed_tables,
    read_rules,
)
from core.rules._sales import (
    Breaches,
    Suggestion,
    breaches,
    implied_rules,
    option_bits,
    shared_orders,
    still_new,
)
from core.rules._validity import Allowed, Outlook, Validity, because, validity_of
from core.rules._variables import Choice, Variables, rows_of

__all__ = [
    "RULES_TABLE",
    "Allowed",
    "Breaches",
    "Choice",
    "Forbidden",
    "Outlook",
    "Pair",
    "Rule",
    "Rules",
    "Suggestion",
    "Validity",
    "Variables",
    "allowed_tables",
    "because",
    "breaches",
    "implied_rules",
    "option_bits",
    "read_rules",
    "rows_of",
    "shared_orders",
    "still_new",
    "validity_of",
]
