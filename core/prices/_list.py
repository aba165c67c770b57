"""A price list, in exact decimal money."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal, InvalidOperation
from functools import lru_cache
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, TypeAdapter

from core.errors import InputError, quoted
from core.rules import Choice, Variables

Headings = tuple[str, str, str]
"""What a list calls a variable, an option and an amount."""
PRICE_HEADINGS: Headings = ("Node", "Option", "Price")
COST_HEADINGS: Headings = ("Element", "Level", "Cost")
BASE = "Base price"
_LARGEST = 10**12
_FINEST = Decimal("0.000001")
Amount = Annotated[Decimal, Field(gt=-_LARGEST, lt=_LARGEST, decimal_places=6)]


def money(value: Any, what: str = "An amount") -> Decimal:
    """A number as it is written, so that 0.1 is a tenth. Digits beyond the sixth decimal are rounded."""
    try:
        if abs(amount := Decimal(str(value))) < _LARGEST:
            return Decimal(f"{amount.quantize(_FINEST, ROUND_HALF_UP).normalize() + 0:f}")
    except InvalidOperation:
        pass
    raise InputError(f"{what} must be a number under {_LARGEST:,}, not '{value}'.")


@dataclass(frozen=True)
class PriceLine:
    """What an option costs: `quantity` pieces at `price` each. A module has its name as `option`, and no `node`."""

    node: str
    option: str
    price: Amount
    quantity: Amount = Decimal(1)
    estimated: bool = False

    @property
    def amount(self) -> Decimal:
        """The line's total."""
        return self.price if self.quantity == 1 else money(self.price * self.quantity, "Price times quantity")

    @property
    def label(self) -> str:
        """What is priced."""
        return f"{self.node}: {self.option}" if self.node else self.option


@dataclass(frozen=True)
class _Contents:
    lines: tuple[PriceLine, ...] = ()
    base: Amount = Decimal(0)
    currency: str = ""


_JSON = TypeAdapter(_Contents)


def _decimals(amount: Decimal) -> int:
    return len(f"{amount.normalize():f}".partition(".")[2])


@lru_cache(32)
def _parsed(text: str) -> tuple[_Contents, dict[Choice, PriceLine], int]:
    contents = _JSON.validate_json(text)
    amounts = [contents.base, *(line.amount for line in contents.lines)]
    decimals = max(map(_decimals, amounts))
    return contents, {(line.node, line.option): line for line in contents.lines}, decimals


@dataclass(frozen=True)
class PriceList:
    """Lines, a base price and a currency. They are held as one text, because a brief is written at every click."""

    json: str = "{}"

    def __post_init__(self) -> None:
        _parsed(self.json)

    def __iter__(self) -> Iterator[PriceLine]:
        return iter(self.lines.values())

    def __len__(self) -> int:
        return len(self.lines)

    @classmethod
    def of(cls, lines: Iterable[PriceLine], base: Decimal = Decimal(0), currency: str = "") -> "PriceList":
        """Of two lines for one option, the later counts."""
        once = {(line.node, line.option): line for line in lines}
        contents = _Contents(tuple(once.values()), base, currency.strip())
        return cls(_JSON.dump_json(contents, exclude_defaults=True).decode())

    @property
    def lines(self) -> Mapping[Choice, PriceLine]:
        """Each line by its node and option."""
        return _parsed(self.json)[1]

    @property
    def base(self) -> Decimal:
        """What every product costs before its options."""
        return _parsed(self.json)[0].base

    @property
    def currency(self) -> str:
        """A sign, a code or nothing."""
        return _parsed(self.json)[0].currency

    @property
    def decimals(self) -> int:
        """How many decimals the finest amount has."""
        return _parsed(self.json)[2]

    def with_lines(self, lines: Iterable[PriceLine]) -> "PriceList":
        """Other lines, under the same base price and currency."""
        return PriceList.of(lines, self.base, self.currency)

    def total(self, choices: Iterable[Choice]) -> Decimal | None:
        """The base price and these options. None if one has no price, which is never taken as zero."""
        lines, total = self.lines, self.base
        for choice in choices:
            if choice not in lines:
                return None
            total += lines[choice].amount
        return total

    def show(self, amount: Decimal, *, signed: bool = False) -> str:
        """An amount in this list's currency, such as '€1,250' or '+80.50 CHF'."""
        decimals = _decimals(amount)
        digits = f"{abs(amount):,.{max(decimals, 2) if decimals else 0}f}"
        sign = "−" if amount < 0 else "+" if signed else ""
        if re.fullmatch(r"\W", self.currency):
            return f"{sign}{self.currency}{digits}"
        return f"{sign}{digits}\u00a0{self.currency}".strip()

    def negative_line(self) -> PriceLine | None:
        """The most negative line, if the cheapest option of every node would bring a total below zero."""
        lowest: dict[Choice, PriceLine] = {}
        for line in sorted(self, key=lambda line: -line.amount):
            if line.node or line.amount < 0:
                lowest[line.node, "" if line.node else line.option] = line
        if self.base + sum(line.amount for line in lowest.values()) >= 0:
            return None
        return min([PriceLine("", BASE, self.base), *lowest.values()], key=lambda line: line.amount)

    def applicable(self, variables: Variables, noun: str = "price") -> tuple["PriceList", list[str]]:
        """The lines whose options these variables have, and the rest in words."""
        kept, lost = _applicable(self, variables)
        return kept, [f"the {noun} of {quoted(lost)}"] if lost else []

    def table(self, wanted: Iterable[Choice] = (), headings: Headings = PRICE_HEADINGS) -> pd.DataFrame:
        """The list as `read_prices` takes it, with a row to fill in for each `wanted` option that it lacks."""
        rows: list[tuple[Any, ...]] = [
            (line.node, line.option, float(line.price), float(line.quantity), "yes" if line.estimated else "")
            for line in (PriceLine("", f"Base {headings[2].lower()}", self.base), *self)
        ]
        rows += [(*choice, None, 1, "") for choice in wanted if choice not in self.lines]
        return pd.DataFrame(rows, columns=[*headings, "Quantity", "Estimated"]).assign(Currency=self.currency)


@lru_cache(32)
def _applicable(prices: PriceList, variables: Variables) -> tuple[PriceList, list[str]]:
    kept, lost = [], []
    for line in prices:
        try:
            node, option = variables.spelled(line.node, line.option)
            kept.append(replace(line, node=node, option=option))
        except InputError:
            lost.append(line.label)
    return prices.with_lines(kept), lost
