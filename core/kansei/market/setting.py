"""What the user states about the market."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from core.brief import Cell, applicable_design, design_of
from core.errors import InputError
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.forms.design import level_name
from core.kansei.forms.numbers import number_in
from core.kansei.market.pricing import Pricing, cost_variables, price_columns
from core.prices import PriceList
from core.store import stored

Product = dict[str, Cell]
"""A level's name or a number for each element."""
Goal = Literal["profit", "share", "margin"]
"""The most profit, the most share at a given price, or the most share at a given margin."""
MOST_RIVALS = 30
MOST_FORMS = 3
NEAR = 0.5
"""The points within which a feeling is kept, once the user asks for that."""
EXAMPLE = "Example rival"
_EXAMPLES = 3


@stored("kansei.market")
@dataclass(frozen=True)
class Market:
    """Our own product is the form on show."""

    rivals: dict[str, Product] | None = None
    """By name. Until the user states some, `applicable` puts examples from the survey here."""
    costs: PriceList = field(default_factory=PriceList)
    """What it costs us to make a product: a base, and what each level adds."""
    price: str | None = None
    """The element that is the price. None takes the model's suggestion, and '' says that there is none."""
    size: float = 1000.0
    """The number of people who choose."""
    goal: Goal = "profit"
    forms: int = 1
    """How many forms our line may have."""
    kept: tuple[str, ...] = ()
    """The elements that a search leaves as our product has them, such as the brand."""
    near: float | None = None
    """How many points further from each wish than the nearest form ours may be. None frees the feeling."""

    def __post_init__(self) -> None:
        if len(self.rivals or {}) > MOST_RIVALS:
            raise InputError(
                f"There are {len(self.rivals or {}):,} rivals; the limit is {MOST_RIVALS}. Keep the main ones."
            )
        if not 1 <= self.size <= 1e10:
            raise InputError(f"The market must have from 1 to 10 billion people, not {self.size:g}.")
        if self.forms not in range(1, MOST_FORMS + 1):
            raise InputError(f"A line has 1 to {MOST_FORMS} forms, not {self.forms}.")
        if self.near is not None and not self.near >= 0:
            raise InputError(f"The distance from the wished feeling must be 0 or more, not {self.near:g}.")

    @staticmethod
    def of(choices: ChoiceModel | None) -> "Market":
        """The rivals and costs that came with a model."""
        return choices.market_ if choices and choices.market_ else Market()

    def applicable(self, choices: ChoiceModel | None) -> tuple[Self, list[str]]:
        """The part that this model can use, and the rest in words. A rival that loses a level waits for another."""
        if choices is None:
            stated = {"the rivals": self.rivals, "the costs": self.costs}
            return type(self)(), [name for name, value in stated.items() if value]
        rivals, dropped = {}, []
        for name, product in (_examples(choices) if self.rivals is None else self.rivals).items():
            rivals[name], lost = applicable_design(choices.schema_, product)
            dropped += [f"{cell} of the rival '{name}'" for cell in lost]
        costs, lost = self.costs.applicable(cost_variables(choices.schema_), "cost")
        dropped += lost
        price = self.price
        if price and price not in price_columns(choices.schema_):
            dropped.append(f"{price} as the price")
            price = None
        kept = tuple(name for name in self.kept if name in choices.schema_.names)
        dropped += [f"keeping {name} as it is" for name in self.kept if name not in kept]
        return replace(self, rivals=rivals, costs=costs, price=price, kept=kept), dropped

    def pricing(self, choices: ChoiceModel) -> Pricing | None:
        """How products are priced and costed. None where no element is the price."""
        name = choices.price_element() if self.price is None else self.price
        if name not in price_columns(choices.schema_):
            return None
        return Pricing(choices.schema_, name, self.costs)

    def priced(self, choices: ChoiceModel, price: object) -> Product:
        """A price that was typed, as a part of a product."""
        if (pricing := self.pricing(choices)) is None:
            raise InputError("No element is known to be the price. Say which is, or give no price.")
        cell = level_name(price) if pricing.column.levels else number_in(price)
        if cell is None:
            raise InputError(f"The price must be a number, not '{price}'.")
        return {pricing.name: cell}


def _examples(choices: ChoiceModel) -> dict[str, Product]:
    """Surveyed products that people liked more than most, though not the very best, which no market offers."""
    surveyed = choices.choices_.products[:2000]
    surveyed = np.unique(surveyed[~np.isnan(surveyed).any(axis=1)], axis=0)
    appeal = choices.coding_.matrix(surveyed) @ choices.tastes_[-1].mean(axis=0)
    places = np.linspace(0.85, 0.55, _EXAMPLES) * (len(surveyed) - 1)
    picked = dict.fromkeys(np.argsort(appeal)[places.round().astype(int)].tolist())
    return {
        f"{EXAMPLE} {number}": design_of(choices.schema_, surveyed[at]) for number, at in enumerate(picked, 1)
    }
