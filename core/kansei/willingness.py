"""Willingness to pay: the change of price that a change of level makes up for."""

import re
from typing import Protocol

import numpy as np
import pandas as pd

from core.charts import intervals
from core.errors import InputError, quoted
from core.study import Section
from core.tables import Schema, label_key

_PRICE = re.compile(r"\b(price|preis|prix|precio|prezzo|prijs|fee|rent|fare)s?\b|价格|価格")


class _Priced(Protocol):
    """A model of ratings or of choices."""

    schema_: Schema

    def willingness_to_pay(self) -> pd.DataFrame: ...


def is_price(name: str) -> bool:
    """Whether a heading names a price."""
    return _PRICE.search(label_key(name).replace("_", " ")) is not None


def price_element(schema: Schema) -> str | None:
    """The number whose name says that it is the price, if there is one."""
    return next((each.name for each in schema.columns if not each.levels and is_price(each.name)), None)


def _checked_price(schema: Schema, price: str | None) -> str:
    numbers = [column.name for column in schema.columns if not column.levels]
    price = price or price_element(schema) or next(filter(is_price, schema.names), None)
    if price is not None and price in numbers:
        return price
    if price in schema.names:
        remedy = f"'{price}' has levels. Fit again with it among the continuous elements (--continuous)."
    else:
        remedy = f"Name one of {quoted(numbers, 10)}." if numbers else "No element of this survey is one."
    raise InputError(f"Willingness to pay needs a price that is a number. {remedy}")


def willingness_to_pay(
    schema: Schema, worths: pd.DataFrame, price: str | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Each level against its element's least liked one, and each further unit of a number, in the price's unit.

    `worths` has a row for each (element, level) that the survey can tell, and a column for each draw. A number's
    first row is its slope. An `InputError` says why the survey cannot give the table.
    """
    price, elements = _checked_price(schema, price), worths.index.get_level_values(0)
    cannot = f"The survey cannot give a willingness to pay in '{price}'"
    if price not in elements:
        raise InputError(f"{cannot}: its products confound the price with other elements.")
    cost = -worths[elements == price].to_numpy()[0]
    # A ratio whose divisor may be zero has no bounded interval.
    if np.mean(cost > 0) < 1 - (1 - level) / 4:
        liked = "preferred higher values of it" if np.mean(cost < 0) > 0.975 else "did not clearly mind it"
        raise InputError(f"{cannot}: people {liked}.")
    rows = []
    for element, draws in worths[(elements != price) & (elements != "")].groupby(level=0, sort=False):
        names, values = draws.index.get_level_values(1), draws.to_numpy()
        if not schema[element].levels:
            changes = [(names[0], "", values[0])]
        else:
            least = int(values.mean(axis=1).argmin())
            changes = [
                (name, names[least], values[at] - values[least])
                for at, name in enumerate(names)
                if at != least
            ]
        for name, against, gain in changes:
            rows.append(
                (element, name, against, *np.quantile(gain / cost, [0.5, (1 - level) / 2, (1 + level) / 2]))
            )
    if not rows:
        raise InputError(f"{cannot}: it tells the effect of no other element.")
    table = pd.DataFrame(rows, columns=["element", "level", "against", "estimate", "low", "high"])
    table.attrs["price"] = price
    return table


def willingness_sections(model: _Priced) -> list[Section]:
    """The willingness to pay, or why the survey cannot give it. Nothing for a survey without a price."""
    title = "Willingness to pay"
    if not any(map(is_price, model.schema_.names)):
        return []
    try:
        table = model.willingness_to_pay()
    except InputError as error:
        return [Section(title, text=str(error))]
    price, word = model.schema_[table.attrs["price"]], table.attrs.get("word")
    changes = [
        f"{element}: {level} over {against}" if against else f"{element}: 1 more"
        for element, level, against in zip(table["element"], table["level"], table["against"], strict=True)
    ]
    worths = table[["estimate", "low", "high"]].set_axis(pd.Index(changes, name="Change"))
    text = (
        f"The rise in {price.name} that would just cancel each change{f' in its effect on {word}' if word else ''}, "
        "for the average taste, with 95% intervals. Among rivals, a seller can usually charge less than this."
    )
    if (worths["estimate"].abs() > price.high - price.low).any():
        text += f" Amounts above {price.show(price.high - price.low)} exceed the whole range of prices that people saw."
    chart = intervals(worths, title, price.name, marks=[0])
    return [Section(title, worths.set_axis(["Worth", "Low", "High"], axis=1), chart, text)]
