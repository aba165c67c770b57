"""The schemes under a firm's rules and prices."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from core.configurator.schemes.options import Options
from core.configurator.schemes.pricing import itemised
from core.configurator.schemes.validity import SchemeRules
from core.errors import Notice, quoted
from core.prices import PriceList
from core.rules import Rules
from core.tables import Schema


@dataclass(frozen=True)
class Ranked:
    """Schemes in the order of offering. Customers are on the first axis, and class numbers on the second."""

    probabilities: np.ndarray
    """Among the valid schemes."""
    valid: np.ndarray
    affordable: np.ndarray
    """Valid, and not ruled out by the budget."""
    ranking: np.ndarray
    """The affordable, then the other valid ones, then the rest, each likeliest first. If none is affordable, the
    cheapest valid one leads."""


class Terms:
    """Rules that leave no scheme, and prices that make a total negative, are refused."""

    def __init__(self, options: Options, schema: Schema, rules: Rules, prices: PriceList) -> None:
        self.rules = SchemeRules(rules, options, schema)
        self.offers = itemised(options, prices)
        self.prices = [offer.price for offer in self.offers]
        """By class number. None where a line has no price."""
        self._is_priced = bool(prices)

    def conditioned(self, probabilities: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which schemes encoded customers may have, and their probabilities given that. They are 0 if none is left."""
        valid = self.rules.allowed(values)
        if valid.all():
            return valid, probabilities
        kept = probabilities * valid
        shares = kept / kept.sum(axis=1, keepdims=True).clip(1e-300)
        return valid, np.where(valid.all(axis=1, keepdims=True), probabilities, shares)

    def rank(
        self, probabilities: np.ndarray, values: np.ndarray, budgets: Sequence[Decimal | None] | None
    ) -> Ranked:
        """A scheme without a price is never within a budget. Where no valid scheme has one, it is not used."""
        valid, probabilities = self.conditioned(probabilities, values)
        # Rounded, so that a tie falls the same way alone and in a batch.
        by_probability = -probabilities.round(12)
        priced = np.array([price is not None for price in self.prices])
        if budgets is None:
            return Ranked(probabilities, valid, valid, np.lexsort((by_probability, ~valid)))
        within = {
            budget: [budget is None or (price is not None and price <= budget) for price in self.prices]
            for budget in set(budgets)
        }
        usable = (valid & priced).any(axis=1, keepdims=True)
        affordable = valid & (
            np.array([within[budget] for budget in budgets], bool).reshape(valid.shape) | ~usable
        )
        steps = sorted({price for price in self.prices if price is not None})
        dearness = np.array([len(steps) if price is None else steps.index(price) for price in self.prices])
        by_price = dearness * ~affordable.any(axis=1, keepdims=True)
        return Ranked(
            probabilities, valid, affordable, np.lexsort((by_probability, by_price, ~affordable, ~valid))
        )

    @property
    def unpriced(self) -> list[str]:
        """The lines of any scheme that lack a price."""
        return list(dict.fromkeys(line for offer in self.offers for line in offer.unpriced))

    def notices(self) -> list[Notice]:
        """What the rules kill, and what the price list lacks."""
        found = self.rules.notices()
        if self._is_priced and self.unpriced:
            text = f"No price for {quoted(self.unpriced)}. A scheme with one of these has no total."
            found.append(Notice("missing_prices", text))
        return found
