"""What a search is asked. It holds only what can change the answer, so an unrelated edit starts no new search."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from core.brief import Cell, spelled, values_of
from core.errors import InputError, quoted
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.forms.wishes import Wish
from core.kansei.market.pricing import Pricing
from core.kansei.market.setting import Goal, Market
from core.kansei.market.shares import lacking
from core.rules import Rules


def goals(pricing: Pricing | None, locked: Mapping[str, Cell]) -> dict[Goal, str]:
    """The goals that can be pursued, in words. The first stands in for one that cannot."""
    if pricing is None:
        return {"share": "Most share"}
    offered: dict[Goal, str] = {"profit": f"Most {pricing.gain}", "share": "Most share at our price"}
    if pricing.gain == "profit" and not pricing.column.levels and pricing.name not in locked:
        offered["margin"] = "Most share at our margin"
    return offered


def spell_wishes(wishes: Mapping[str, Wish]) -> str:
    """Such as 'Plain–Elegant high, Simple–Complex 3.5'."""
    return ", ".join(f"{word} {spelled(wish)}" for word, wish in wishes.items())


@dataclass(frozen=True)
class Question:
    """The cheapest form would always win most share, so a search for share holds the price or the margin."""

    market: Market
    held: Cell
    """The price of every form for the goal 'share', or its margin for 'margin'."""
    wishes: Mapping[str, Wish]
    """Empty where no feeling is to be kept."""
    rules: Rules
    locked: dict[str, Cell]

    @classmethod
    def of(
        cls,
        choices: ChoiceModel,
        market: Market,
        product: Mapping[str, Cell],
        wishes: Mapping[str, Wish],
        rules: Rules,
        locked: Mapping[str, Cell],
        margin: float | None = None,
    ) -> Self:
        """The price is that of our `product`, and so is the margin unless it is given."""
        pricing = market.pricing(choices)
        held: Cell = margin
        locked = {**locked, **{name: product.get(name) for name in market.kept}}
        offered = goals(pricing, locked)
        goal = market.goal if market.goal in offered else next(iter(offered))
        if pricing and goal != "share" and pricing.missing:
            raise InputError(pricing.why_no_profit)
        if pricing and goal != "profit" and margin is None:
            absent = [
                name for name in lacking(choices.schema_, product) if goal == "margin" or name == pricing.name
            ]
            if absent:
                raise InputError(
                    f"Our product needs a value of {quoted(absent)} that the choice survey showed."
                )
            held = product[pricing.name]
            if pricing.name in locked:
                held = locked[pricing.name]
            elif goal == "margin":
                held = round(float(pricing.margins(values_of(choices.schema_, product))), 6)
        wished = (
            {} if market.near is None else {word: wish for word, wish in wishes.items() if wish is not None}
        )
        return cls(replace(market, goal=goal), held, wished, rules, dict(locked))

    @property
    def goal(self) -> Goal:
        return self.market.goal
