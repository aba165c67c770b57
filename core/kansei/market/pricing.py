"""What a product sells for, and what it costs to make."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from core.brief import spelled
from core.errors import InputError, quoted
from core.prices import PriceList, amounts_in, money
from core.rules import Variables
from core.tables import Column, Schema
from core.wording import round_step

_MOST_PRICE_STEPS = 30


def _costed(column: Column) -> dict[str, float]:
    """The options that can be given a cost, with their encoded values. Other numbers lie on the line between them."""
    if column.levels:
        return dict(zip(column.levels, column.stops, strict=True))
    return {spelled(stop): stop for stop in (column.stops if column.stepped else (column.low, column.high))}


def cost_variables(schema: Schema) -> Variables:
    """The elements and their options, as a list of costs names them."""
    return Variables({column.name: _costed(column) for column in schema.columns})


@lru_cache(256)
def _amounts(levels: tuple[str, ...]) -> np.ndarray:
    """Levels such as '€199' as numbers, or NaN if any is none."""
    try:
        return amounts_in(pd.Series(levels, dtype="str"))
    except InputError:
        return np.full(len(levels), np.nan)


def price_columns(schema: Schema) -> list[str]:
    """The elements that can be the price: numbers, and those whose levels are all amounts."""
    return [
        column.name
        for column in schema.columns
        if column.low < column.high and not np.isnan(_amounts(column.levels)).any()
    ]


@dataclass(frozen=True)
class Pricing:
    """Prices and costs of encoded products. An element with no line in the list costs nothing."""

    schema: Schema
    name: str
    """Of the element that is the price."""
    listed: PriceList

    @property
    def at(self) -> int:
        return self.schema.names.index(self.name)

    @property
    def column(self) -> Column:
        return self.schema[self.name]

    @cached_property
    def _lines(self) -> dict[int, dict[float, float]]:
        """The cost at each encoded value that has one, by element."""
        lines = self.listed.lines
        found = {
            at: {
                value: float(lines[column.name, option].amount)
                for option, value in _costed(column).items()
                if (column.name, option) in lines
            }
            for at, column in enumerate(self.schema.columns)
            if column.name != self.name
        }
        return {at: known for at, known in found.items() if known}

    @cached_property
    def missing(self) -> list[str]:
        """The options without a cost in elements that have some. They are never taken as free."""
        return [
            f"{column.name}: {option}"
            for at, known in self._lines.items()
            if (column := self.schema.columns[at]).levels or len(known) < 2
            for option, value in _costed(column).items()
            if value not in known
        ]

    @property
    def why_no_profit(self) -> str:
        return f"Profit needs a cost for {quoted(self.missing, 4)}. Give one, or 0 if it costs nothing."

    @property
    def surveyed(self) -> tuple[float, float]:
        """The lowest and the highest price that people were shown."""
        column = self.column
        amounts = _amounts(column.levels) if column.levels else (column.low, column.high)
        return min(amounts), max(amounts)

    @property
    def gain(self) -> str:
        """What price less cost, times share, is called."""
        return "profit" if self._lines or self.listed.base else "revenue"

    def prices(self, values: np.ndarray) -> np.ndarray:
        """Each product's price."""
        own, levels = values[..., self.at], self.column.levels
        return _amounts(levels)[own.astype(int)] if levels else own

    def costs(self, values: np.ndarray) -> np.ndarray:
        """Each product's cost, or NaN while some are `missing`."""
        total = np.full(values.shape[:-1], np.nan if self.missing else float(self.listed.base))
        for at, known in () if self.missing else self._lines.items():
            x, y = np.array(list(known.items())).T
            left = (np.searchsorted(x, values[..., at]) - 1).clip(0, len(x) - 2)
            total += y[left] + (values[..., at] - x[left]) * (np.diff(y) / np.diff(x))[left]
        return total

    def margins(self, values: np.ndarray) -> np.ndarray:
        """Each product's price less its cost."""
        return self.prices(values) - self.costs(values)

    def steps(self) -> np.ndarray:
        """The encoded prices to try, cheapest first: those surveyed, and round steps between them."""
        column = self.column
        if column.levels:
            return np.argsort(_amounts(column.levels)).astype(float)
        step = round_step((column.high - column.low) / _MOST_PRICE_STEPS)
        if column.stepped:
            between = [*np.arange(column.low, column.high, step), *column.stops]
        else:
            between = [column.low, *np.arange(np.ceil(column.low / step) * step, column.high, step)]
        return np.unique([float(f"{price:.12g}") for price in (*between, column.high)])

    def show(self, amount: float, digits: int = 8, *, signed: bool = False) -> str:
        """An amount in the costs' currency, to some significant digits."""
        rounded = float(f"{amount:.{digits}g}")
        return f"{rounded:.3g}" if abs(rounded) >= 1e12 else self.listed.show(money(rounded), signed=signed)
