"""The answers that the form, the headline and every view share, each worked out once a click."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from core import network
from core.errors import InputError
from core.network import Advice, Choices
from pages.nursing_bed_views import View

Result = TypeVar("Result")


def memo(view: View, name: str, make: Callable[[dict[str, str]], Result]) -> Result:
    """`make(answers)`, kept until something that a customer is told could change."""
    brief = view.brief
    return view.memo(name, partial(make, brief.answers), brief.answers, brief.budget, brief.settings())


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


def addition(view: View, name: str, option: str) -> str | None:
    """What choosing an option would add, with the parts that its rules bring along."""
    choices = choices_of(view)
    if (amount := choices.adds.get((name, option))) is None:
        return None
    forced = choices.forced.get((name, option), {})
    along = ", ".join(f"{part}: {new}" for part, new in forced.items()) if len(forced) < 3 else "other parts"
    return view.model.prices.show(amount, signed=True) + (f" with {along}" if forced else "")
