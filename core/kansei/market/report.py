"""The market's results as titled tables and charts, for the page and the report."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.brief import Cell, spelled, values_of
from core.errors import InputError, Notice
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.forms.wishes import Wish
from core.kansei.market import figures
from core.kansei.market.best import Line, best_line
from core.kansei.market.curve import PriceCurve, price_curve
from core.kansei.market.question import Question, spell_wishes
from core.kansei.market.setting import Market
from core.kansei.market.shares import CAVEAT, NO_PRICE, Standing, standing, with_interval
from core.kansei.model import AnyModel, choices_of
from core.kansei.pictures import Pictures
from core.rules import Rules
from core.study import Section
from core.wording import unique_name


def shares_table(choices: ChoiceModel, told: Standing, product: Mapping[str, Cell]) -> pd.DataFrame:
    """A row for each product in the market, with its share."""
    schema = choices.schema_
    table = schema.decode(np.vstack([values_of(schema, product), told.rivals.values]))
    added = {
        "Product": told.names,
        **dict(zip(("Share", "Low", "High"), np.array(told.shares).T, strict=True)),
    }
    for at, (name, cells) in enumerate(added.items()):
        table.insert(at, unique_name(name, table.columns), cells)
    return table


def _shares_section(choices: ChoiceModel, told: Standing, product: Mapping[str, Cell], text: str) -> Section:
    """`shares_table` in three columns, which fit a printed page however many elements there are."""
    forms = shares_table(choices, told, product)[choices.schema_.names].dropna()
    described = [
        "; ".join(f"{name}: {spelled(cell)}" for name, cell in form.items()) for _, form in forms.iterrows()
    ]
    columns = {"Product": told.names, "Share": list(map(with_interval, told.shares)), "Form": described}
    table = pd.DataFrame({name: pd.Series(cells) for name, cells in columns.items()}).fillna("")
    title = f"Our product wins {with_interval(told.shares[0])} {told.rivals.text}"
    return Section(title, table, text=text, notices=told.notices, wide=True)


def price_sections(curve: PriceCurve, values: np.ndarray, share: float, height: int = 340) -> list[Section]:
    """Our share against price and, if the costs are known, our profit. `values` is our product, and wins `share`."""
    pricing = curve.pricing
    price, gain, currency = float(pricing.prices(values)), pricing.gain, pricing.listed.currency
    across = f"{pricing.name} ({currency})" if currency and currency not in pricing.name else pricing.name

    def table(name: str, limits: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(np.c_[curve.prices, limits.T], columns=["Price", name, "Low", "High"])

    title = "Our share against our price"
    chart = figures.against_price(
        curve.prices, curve.shares, title, (across, "Share"), ".0%", (price, share), None, height
    )
    text = "The rivals keep their prices. The band is the 95% interval."
    shares = table("Share", curve.shares)
    found = [Section(title, shares, chart, text, curve.notices, shares=tuple(shares.columns[1:]))]
    if pricing.missing:
        return found
    profit, best = (price - curve.cost) * share * curve.size, curve.best
    title, upright = (
        f"Our {gain} per {curve.size:,.0f} people",
        f"{gain.capitalize()} ({currency})".removesuffix(" ()"),
    )
    chart = figures.against_price(
        curve.prices, curve.profits, title, (across, upright), ",.3~r", (price, profit), best, height
    )
    text = f"Now {pricing.show(profit, 3)}"
    text += (
        f", at a cost of {pricing.show(curve.cost)} each." if gain == "profit" else "; profit needs costs."
    )
    if best is not None:
        text += f" Best: {pricing.show(curve.profits[0, best], 3)} at {pricing.show(curve.prices[best])}."
    return [*found, Section(title, table(gain.capitalize(), curve.profits), chart, text)]


def _line_section(line: Line, question: Question, pictures: Pictures) -> Section:
    """The best forms side by side."""
    columns = {
        f"Form {number}": [*map(spelled, offer.product.values()), *(text for _, text in offer.figures)]
        for number, offer in enumerate(line.offers, 1)
    }
    rows = [*line.offers[0].product, *(label for label, _ in line.offers[0].figures)]
    drawn = pictures.captioned(
        {name: offer.product for name, offer in zip(columns, line.offers, strict=True)}
    )
    text = ""
    if question.wishes:
        text = (
            f"It keeps the wished feeling ({spell_wishes(question.wishes)}), within {question.market.near:g} points "
            "of the best form for it."
        )
    return Section(
        line.headline, pd.DataFrame(columns, pd.Index(rows)), text=text, notices=line.notices, pictures=drawn
    )


def sections(
    model: AnyModel,
    market: Market,
    product: Mapping[str, Cell],
    *,
    wishes: Mapping[str, Wish],
    rules: Rules,
    locked: Mapping[str, Cell],
    pictures: Pictures | None = None,
) -> list[Section]:
    """What a report says about an applicable market. A model without choices has nothing to say."""
    if (choices := choices_of(model)) is None:
        return []
    told, pricing = standing(choices, market, product), market.pricing(choices)
    # The answer's own sentence carries the caveat, unless it has no share.
    found = [Section("The market", text=f"{told.detail} {CAVEAT}", notices=told.notices)]
    if told.shares:
        found = [_shares_section(choices, told, product, "" if pricing else NO_PRICE)]
    try:
        if pricing and told.shares:
            values = values_of(choices.schema_, product)
            curve = price_curve(told.rivals.contest(choices), pricing, market.size, values)
            found += price_sections(curve, values, told.share)
        question = Question.of(choices, market, product, wishes, rules, locked)
        found.append(_line_section(best_line(model, question), question, pictures or Pictures()))
    except InputError as error:
        found.append(
            Section("The form with the most share or profit", notices=(Notice("no_search", str(error)),))
        )
    return found
