"""The answers that the form, the headline and every view share, each worked out once a click."""

from collections.abc import Callable
from typing import TypeVar

from core import network
from core.errors import InputError
from core.network import Advice, Choices
from pages.nursing_bed_views import View

Result = TypeVar("Result")


def memo(view: View, name: str, make: Callable[[dict[str, str]], Result]) -> Result:
    """`make(answers)`, kept until something that a customer is told could change."""
    brief = view.brief
    return view.memo(name, lambda: make(brief.answers), brief.design, brief.budget, brief.rules, brief.prices)


def advice_of(view: View) -> Advice | str:
    """What to offer, or why there is nothing."""

    def attempt(answers: dict[str, str]) -> Advice | str:
        try:
            return network.advise(view.model, answers, view.brief.budget)
        except InputError as error:
            return str(error)

    return memo(view, "advice", attempt)


def choices_of(view: View) -> Choices:
    """Which options are blocked, and what each of the others would add."""

    def make(answers: dict[str, str]) -> Choices:
        product = None if isinstance(advice := advice_of(view), str) else advice.product
        return network.choices(view.model.inference, view.model.prices, answers, product)

    return memo(view, "choices", make)


def additions(view: View, name: str) -> dict[str, str]:
    """What choosing each of a part's options would add, with the other parts that its rules bring along."""
    choices, prices, texts = choices_of(view), view.model.prices, {}
    for option in view.model.variables.options[name]:
        if (amount := choices.adds.get((name, option))) is not None:
            # Browsers break a line between a sign and a currency, and a saving then reads as a cost.
            signed = prices.show(amount, signed=True)
            texts[option] = f"{signed[0]}\N{WORD JOINER}{signed[1:]}"
            if forced := choices.forced.get((name, option)):
                along = ", ".join(f"{part}: {new}" for part, new in forced.items())
                texts[option] += f" with {along if len(forced) < 3 else 'other parts'}"
    return texts
