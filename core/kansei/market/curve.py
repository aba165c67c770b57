"""How our share and our profit follow our price."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from core.errors import InputError, Notice
from core.kansei.market.contest import Contest
from core.kansei.market.pricing import Pricing
from core.kansei.market.shares import estimate_of

NOT_MINDED = Notice(
    "price_not_minded",
    "People did not clearly mind the price: the share at the highest is not surely below that at the lowest. "
    "Do not set a price from this survey.",
)


@dataclass(frozen=True)
class PriceCurve:
    """One form of ours at each price, while the rivals keep theirs."""

    pricing: Pricing
    steps: np.ndarray
    """The encoded prices."""
    prices: np.ndarray
    size: float
    cost: float
    """NaN while some costs are missing."""
    shares: np.ndarray
    """(3, prices): mean, low and high."""
    profits: np.ndarray
    """The same, for the whole market."""
    best: int | None
    """The position of the price with the most profit, where there is one to recommend."""
    minded: bool
    """Whether the share surely falls from the lowest price to the highest."""
    notices: tuple[Notice, ...]


def _profit_of(shares: np.ndarray, margin: np.ndarray | float, size: float) -> np.ndarray:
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
    profits = _profit_of(shares, prices - cost, size)
    best, minded = None, estimate_of(draws[:, 0] - draws[:, -1]).low > 0
    notices = [] if minded else [NOT_MINDED]
    if pricing.missing:
        notices.append(Notice("missing_costs", pricing.why_no_profit))
    elif profits[0].max() <= 0:
        text = f"This form costs {pricing.show(cost)}, so it makes no profit at any surveyed price."
        notices.append(Notice("no_profit", text))
    elif minded:
        best = int(profits[0].argmax())
        notices += at_the_edge(pricing, [prices[best]])
    return PriceCurve(pricing, steps, prices, size, cost, shares, profits, best, minded, tuple(notices))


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
