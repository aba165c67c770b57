"""The search for those who call it from Python, with tables in and a table out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from core.brief import Cell
from core.errors import InputError, quoted
from core.kansei.forms.wishes import Wish
from core.kansei.market.best import best_line
from core.kansei.market.files import read_market
from core.kansei.market.pricing import price_columns
from core.kansei.market.question import Question, goals
from core.kansei.market.setting import NEAR, Goal
from core.kansei.model import AnyModel, choices_of, ratings_of
from core.tables import as_frame


def best_forms(
    model: AnyModel,
    rivals: Any = None,
    *,
    costs: Any = None,
    forms: int = 1,
    price: Cell = None,
    margin: float | None = None,
    price_element: str | None = None,
    size: float = 1000,
    locked: Mapping[str, Any] | None = None,
    wishes: Mapping[str, Wish] | None = None,
    near: float = NEAR,
    random_state: int = 0,
) -> pd.DataFrame:
    """A row for each form of the line with the most profit against a table of `rivals`, under the model's rules.

    Given a `price` or a `margin` for every form, or where no element is the price, it has the most share instead.
    `costs` is a table with the columns Element, Level and Cost. Both tables default to those that the model was fitted
    with. With `wishes`, each form is at most `near` points further from each than the nearest form.
    """
    if (choices := choices_of(model)) is None:
        raise InputError("Shares need a choice survey, and this model has only ratings.")
    if wishes and ratings_of(model) is None:
        raise InputError("Wishes need a survey of ratings, and this model has only choices.")
    if price is not None and margin is not None:
        raise InputError("Hold the price or the margin, not both.")
    if price_element and price_element not in (offered := price_columns(choices.schema_)):
        raise InputError(
            f"'{price_element}' cannot be the price. The elements that can are {quoted(offered) or 'none'}."
        )
    tables = {
        name: as_frame(table) for name, table in (("rivals", rivals), ("costs", costs)) if table is not None
    }
    market = read_market(choices, tables)
    if market.rivals is None:
        raise InputError("Give the rivals, as a table with a column for each element.")
    goal: Goal = "margin" if margin is not None else "profit" if price is None else "share"
    market = replace(market, price=price_element, size=size, goal=goal, forms=forms, near=near)
    locks, product = dict(locked or {}), {} if price is None else market.priced(choices, price)
    if goal == "margin" and goal not in goals(market.pricing(choices), locks):
        raise InputError("A margin needs costs, and a price that is a number and is not locked.")
    question = Question.of(choices, market, product, wishes or {}, model.rules_, locks, margin)
    return best_line(model, question, random_state=random_state).table()
