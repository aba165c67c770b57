"""What a user sets on the configurator's page: the firm's rules and prices, and one customer's wishes."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from core.brief import Brief, design_of, values_of
from core.configurator.answers import Recommendation, example_customers, recommend
from core.configurator.model import Configurator
from core.errors import InputError
from core.prices import PriceList, money
from core.rules import Rules
from core.store import stored

_Usable = tuple[Rules, PriceList, list[str]]
# A brief is checked at every move, and its rules and prices seldom change.
_checked: WeakKeyDictionary[Configurator, tuple[Rules, PriceList, _Usable]] = WeakKeyDictionary()


def _usable(model: Configurator, rules: Rules, prices: PriceList) -> _Usable:
    last = _checked.get(model)
    if last and last[:2] == (rules, prices):
        return last[2]
    kept_rules, lost_rules = rules.applicable(model.options.for_rules)
    kept_prices, lost_prices = prices.applicable(model.options.for_prices)
    try:
        model.with_terms(kept_rules, PriceList())
    except InputError as error:
        kept_rules, lost_rules = Rules(), [f"all rules ({error})"]
    try:
        model.with_terms(Rules(), kept_prices)
    except InputError as error:
        kept_prices, lost_prices = PriceList(), [f"all prices ({error})"]
    _checked[model] = rules, prices, (usable := (kept_rules, kept_prices, lost_rules + lost_prices))
    return usable


@stored("configurator.brief")
@dataclass(frozen=True)
class ConfiguratorBrief(Brief[Configurator]):
    """`design` holds the requirements. One that it leaves out is not stated."""

    rules: Rules = field(default_factory=Rules)
    prices: PriceList = field(default_factory=PriceList)
    budget: float | None = None
    chosen: str | None = None
    """The scheme that the customer takes in place of the recommended one."""

    @classmethod
    def of(cls, model: Configurator) -> Self:
        design = design_of(model.schema_, next(iter(example_customers(model).values())))
        return cls(design, rules=model.rules_, prices=model.prices_)

    def next_customer(self) -> Self:
        return replace(self, design=dict.fromkeys(self.design), budget=None, chosen=None)

    def carried_to(self, model: Configurator) -> Self:
        # Nothing is stated for a customer behind the user's back, unless none of what they stated is left.
        if self.applicable(model)[0].design:
            return self
        return super().carried_to(model)

    def applicable(self, model: Configurator) -> tuple[Self, list[str]]:
        brief, dropped = super().applicable(model)
        rules, prices, lost = _usable(model, self.rules, self.prices)
        if self.chosen not in (None, *model.class_names):
            brief, dropped = replace(brief, chosen=None), [*dropped, f"the choice of {self.chosen}"]
        if self.budget is not None and not 0 <= self.budget < 10**12:
            brief, dropped = replace(brief, budget=None), [*dropped, f"a budget of {self.budget:g}"]
        return replace(brief, rules=rules, prices=prices), dropped + lost

    def apply(self, model: Configurator) -> Configurator:
        return model.with_terms(self.rules, self.prices)

    def settings(self) -> Self:
        return type(self)(rules=self.rules, prices=self.prices)

    def describe(self, model: Configurator) -> list[tuple[str, str]]:
        found = super().describe(model)
        if self.limit is not None:
            found.append(("Budget", self.prices.show(self.limit)))
        if self.chosen:
            found.append(("Chosen", self.chosen))
        return found + [("Rule", rule.text) for rule in self.rules]

    @property
    def limit(self) -> Decimal | None:
        """The budget as money. It needs prices."""
        return money(self.budget) if self.budget is not None and self.prices else None

    def customer(self, model: Configurator) -> np.ndarray:
        """The requirements, encoded."""
        return values_of(model.schema_, self.design)

    def recommendation(self, model: Configurator) -> Recommendation:
        """The answer for this customer."""
        return recommend(model, self.customer(model), self.limit)
