"""Our product's share among the rivals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from core.brief import Cell, fits, spelled, values_of
from core.chunks import chunks
from core.errors import InputError, Notice, quoted
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.worths import NONE
from core.kansei.forms.numbers import beyond_the_survey, number_in
from core.kansei.market.contest import Contest
from core.kansei.market.setting import EXAMPLE, Market
from core.tables import Schema
from core.validation import Estimate
from core.wording import counted

OURS = "Our product"
CAVEAT = "These are shares of preference, not a sales forecast."
NO_PRICE = "No element is the price, so there is no profit to tell."
_CONFOUNDED = "The survey confounds some elements, and never showed them in this combination."
_ALONE = "Add a rival under Market: without one there is no share to win."


def estimates(choices: ChoiceModel, draws: np.ndarray) -> list[Estimate]:
    """One for each column of some draws of shares."""
    return [Estimate(*map(float, each)) for each in zip(*choices.share_limits(draws), strict=True)]


def estimate_of(draws: np.ndarray) -> Estimate:
    """From the draws of an amount or a difference."""
    mean, reach = float(draws.mean()), float(ndtri(0.975) * draws.std(ddof=1))
    return Estimate(mean, mean - reach, mean + reach)


def as_share(share: float) -> str:
    """A share in whole percent, or in tenths near the ends, where it would read as none or all."""
    return f"{share:.0%}" if 0.0095 <= share < 0.9905 else f"{share:.1%}"


def _limits(share: Estimate) -> str:
    return f"{as_share(share.low).removesuffix('%')} to {as_share(share.high)}"


def with_interval(share: Estimate) -> str:
    """Such as '31% (26 to 36%)'."""
    return f"{as_share(share.value)} ({_limits(share)})"


def lacking(schema: Schema, product: Mapping[str, Cell]) -> list[str]:
    """The elements for which a product has no value that the survey can judge."""
    return [
        column.name
        for column in schema.columns
        if (cell := product.get(column.name)) is None
        or not fits(column, cell)
        or (not column.levels and number_in(cell) is None)
    ]


@dataclass(frozen=True)
class Rivals:
    """What people can choose besides our products."""

    names: list[str]
    """Of the rivals that have every element."""
    values: np.ndarray
    """Their encoded rows, then an empty one if the survey offered 'none of these'."""
    notices: tuple[Notice, ...]

    @classmethod
    def of(cls, choices: ChoiceModel, market: Market) -> Self:
        """From an applicable market."""
        schema, whole, notices = choices.schema_, {}, []
        for name, product in (market.rivals or {}).items():
            if absent := lacking(schema, product):
                text = f"The rival '{name}' is left out until it has a value for {quoted(absent)}."
                notices.append(Notice("rival_incomplete", text))
            elif not choices.estimable((values := values_of(schema, product))[None])[0]:
                notices.append(Notice("rival_confounded", f"The rival '{name}' is left out. {_CONFOUNDED}"))
            else:
                whole[name] = values
        rows = [*whole.values(), *([values_of(schema, {})] if choices.choices_.offers_none else [])]
        values = np.reshape(rows, (-1, len(schema.columns)))
        return cls(list(whole), values, (*notices, *beyond_survey(schema, list(whole), values)))

    @property
    def text(self) -> str:
        """Such as 'against 3 rivals'."""
        noun = EXAMPLE.lower() if all(name.startswith(EXAMPLE) for name in self.names) else "rival"
        return f"against {counted(len(self.names), noun) if self.names else 'buying nothing'}"

    def contest(self, choices: ChoiceModel) -> Contest:
        if not len(self.values):
            raise InputError(" ".join([*(notice.text for notice in self.notices), _ALONE]))
        return Contest.against(choices, self.values)


def beyond_survey(schema: Schema, names: Sequence[str], values: np.ndarray) -> list[Notice]:
    """Names the first of some encoded products with a number outside what people were shown."""
    texts = dict(zip(names, beyond_the_survey(schema, values), strict=False))
    if not (outside := [name for name, text in texts.items() if text]):
        return []
    others = f"The same goes for {quoted(outside[1:], 3)}." if outside[1:] else ""
    return [Notice("beyond_the_survey", f"{outside[0]}: {texts[outside[0]]}{others}".strip())]


@dataclass(frozen=True)
class Standing:
    """How one product of ours does. Where no share can be told there are no `shares`, and `detail` says why."""

    clause: str
    """For a headline, such as 'wins 31% against 3 rivals (26 to 36%)'."""
    detail: str
    rivals: Rivals
    shares: tuple[Estimate, ...] = ()
    """Ours, then the rivals', then that of 'none of these' if it was offered."""
    notices: tuple[Notice, ...] = ()

    @property
    def share(self) -> float:
        return self.shares[0].value if self.shares else np.nan

    @property
    def low(self) -> float:
        return self.shares[0].low if self.shares else np.nan

    @property
    def high(self) -> float:
        return self.shares[0].high if self.shares else np.nan

    @property
    def names(self) -> list[str]:
        """Whose the `shares` are."""
        return [OURS, *self.rivals.names, NONE][: len(self.shares)]


def standing(choices: ChoiceModel, market: Market, product: Mapping[str, Cell]) -> Standing:
    """A product's share in an applicable market. Elements that the choices lack do not count."""
    schema, rivals = choices.schema_, Rivals.of(choices, market)
    if absent := lacking(schema, product):
        cell = spelled(product.get(absent[0]))
        detail = (
            f"No share can be told, because the choice survey never showed {absent[0]}: {cell}."
            if cell
            else f"A share needs a value for {quoted(absent)}."
        )
        return Standing("", detail, rivals, notices=rivals.notices)
    if not len(rivals.values):
        return Standing("", _ALONE, rivals, notices=rivals.notices)
    values = values_of(schema, product)
    if not choices.estimable(values[None])[0]:
        return Standing("", f"No share can be told. {_CONFOUNDED}", rivals, notices=rivals.notices)
    shares = estimates(choices, choices.share_draws(np.vstack([values, rivals.values])))
    ours = shares[0]
    return Standing(
        f"wins {as_share(ours.value)} {rivals.text} ({_limits(ours)})",
        f"Of people like those surveyed, {_limits(ours)} would prefer it (95% sure).",
        rivals,
        tuple(shares),
        (*beyond_survey(schema, [OURS], values[None]), *rivals.notices),
    )


def shares_alone(choices: ChoiceModel, market: Market, values: np.ndarray) -> np.ndarray:
    """(3, rows): mean, low and high share of each encoded row as our only product. NaN where none can be told."""
    rivals, whole = Rivals.of(choices, market), ~np.isnan(values).any(axis=1) & choices.estimable(values)
    found = np.full((3, len(values)), np.nan)
    if len(rivals.values) and whole.any():
        contest = rivals.contest(choices)
        products, which = np.unique(values[whole], axis=0, return_inverse=True)
        limits = [choices.share_limits(contest.gains(products[some])) for some in chunks(len(products), 512)]
        found[:, whole] = np.hstack(limits)[:, which]
    return found
