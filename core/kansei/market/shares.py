"""Our product's share among the rivals, and how its share and its profit follow its price."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import ndtri

from core.brief import Cell, fits, spelled, values_of
from core.chunks import chunks
from core.errors import InputError, Notice, quoted
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.forms.numbers import beyond_the_survey
from core.kansei.market.contest import Contest
from core.kansei.market.pricing import Pricing
from core.kansei.market.setting import Market
from core.tables import Schema
from core.wording import counted

OURS, NONE = "Our product", "None of these"
CAVEAT = (
    "These are shares of preference, not a sales forecast: they assume that everyone knows every product and can "
    "buy it."
)
_CONFOUNDED = "The survey confounds some elements, and never showed them in this combination."
_ALONE = "Add a rival under Market: without one there is no share to win."


class Estimate(NamedTuple):
    """A mean with its 95% interval."""

    value: float
    low: float
    high: float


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


def with_interval(share: Estimate) -> str:
    """Such as '31% (26 to 36%)'."""
    return f"{as_share(share.value)} ({as_share(share.low)[:-1]} to {as_share(share.high)})"


def lacking(schema: Schema, product: Mapping[str, Cell]) -> list[str]:
    """The elements for which a product has no value that the survey can judge."""
    return [
        column.name
        for column in schema.columns
        if (cell := product.get(column.name)) is None or not fits(column, cell)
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
        return f"against {counted(len(self.names), 'rival') if self.names else 'buying nothing'}"

    def contest(self, choices: ChoiceModel) -> Contest:
        if not len(self.values):
            raise InputError(_ALONE)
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
    """For a headline, such as 'wins 31% against 3 rivals'."""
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
        f"wins {as_share(ours.value)} {rivals.text}",
        f"Of people like those surveyed, {as_share(ours.low)[:-1]} to {as_share(ours.high)} would prefer it (95% sure).",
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


@dataclass(frozen=True)
class PriceCurve:
    """One form of ours at each price, while the rivals keep theirs."""

    pricing: Pricing
    steps: np.ndarray
    """The encoded prices."""
    prices: np.ndarray
    cost: float
    """NaN while some costs are missing."""
    shares: np.ndarray
    """(3, prices): mean, low and high."""
    profits: np.ndarray
    """The same, for the whole market."""
    notices: tuple[Notice, ...]

    @property
    def best(self) -> int:
        """The position of the price with the most profit."""
        return int(self.profits[0].argmax())


def profit_of(shares: np.ndarray, margin: np.ndarray | float, size: float) -> np.ndarray:
    """Mean, low and high profit from those of a share. At a loss, the highest share is the worst case."""
    value, *limits = shares * margin * size
    return np.array([value, np.minimum(*limits), np.maximum(*limits)])


def price_curve(contest: Contest, pricing: Pricing, size: float, form: np.ndarray) -> PriceCurve:
    """Share and profit of an encoded form over the surveyed prices."""
    steps = pricing.steps()
    values = np.tile(form, (len(steps), 1))
    values[:, pricing.at] = steps
    if not contest.choices.estimable(values).all():
        raise InputError(
            f"The survey confounds {pricing.name} with other elements, so its own effect is unknown."
        )
    prices, cost, draws = pricing.prices(values), float(pricing.costs(values[0])), contest.gains(values)
    shares = np.array(contest.choices.share_limits(draws))
    profits = profit_of(shares, prices - cost, size)
    notices = _indifference(draws[:, 0] - draws[:, -1])
    if pricing.missing:
        notices.append(Notice("missing_costs", pricing.why_no_profit))
    elif profits[0].max() <= 0:
        text = f"This form costs {pricing.show(cost)}, so it makes no profit at any surveyed price."
        notices.append(Notice("no_profit", text))
    elif not notices:
        notices += at_the_edge(pricing, [prices[profits[0].argmax()]])
    return PriceCurve(pricing, steps, prices, cost, shares, profits, tuple(notices))


def _indifference(lost: np.ndarray) -> list[Notice]:
    """A warning unless the draws of the share that is `lost` from the lowest price to the highest are surely above 0."""
    if estimate_of(lost).low > 0:
        return []
    text = (
        "People did not clearly mind the price: the share at the highest is not surely below that at the lowest. "
        "Do not set a price from this survey."
    )
    return [Notice("price_not_minded", text)]


def at_the_edge(pricing: Pricing, best: Iterable[float]) -> list[Notice]:
    """A warning if one of some best prices is the lowest or the highest that was surveyed."""
    lowest, highest = pricing.surveyed
    for price in best:
        if not lowest < price < highest:
            end, further = ("lowest", "lower") if price <= lowest else ("highest", "higher")
            text = (
                f"The best price, {pricing.show(price)}, is the {end} that was surveyed. "
                f"A {further} one may do better, but the survey cannot tell."
            )
            return [Notice("price_at_edge", text)]
    return []
