"""The form, or the line of forms, with the most share or profit, and how far that answer can be trusted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.brief import spelled
from core.errors import Notice
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.market.contest import Contest
from core.kansei.market.curve import NOT_MINDED, at_the_edge, price_curve
from core.kansei.market.pricing import Pricing
from core.kansei.market.question import Question
from core.kansei.market.search import gains_of, search
from core.kansei.market.setting import Product
from core.kansei.market.shares import (
    CAVEAT,
    NO_PRICE,
    Estimate,
    Rivals,
    as_share,
    beyond_survey,
    estimate_of,
    estimates,
    with_interval,
)
from core.kansei.market.space import Space
from core.kansei.model import AnyModel, choices_of
from core.study import Progress, part_of, silent
from core.wording import counted, percent, unique_name


@dataclass(frozen=True)
class Offer:
    """One form of a line."""

    product: Product
    share: Estimate
    """With the rest of the line beside it."""
    alone: float
    """Its share as our only product."""
    cost: float
    profit: float
    """Cost and profit are NaN without a price, or while some costs are missing."""
    ratings: dict[str, float]
    """On the wished words."""
    figures: list[tuple[str, str]]
    """These numbers as they are read, with their labels."""


@dataclass(frozen=True)
class Line:
    """The answer to a `Question`."""

    headline: str
    offers: list[Offer]
    share: Estimate
    profit: Estimate | None
    proven: bool
    """Whether every allowed line was tried."""
    notices: tuple[Notice, ...]

    def table(self) -> pd.DataFrame:
        """A row a form. `attrs` has the `headline`, whether it is `proven`, and the `notices` as text."""
        rows = []
        for offer in self.offers:
            added = dict(zip(("share", "low", "high"), offer.share, strict=True))
            added |= {"share alone": offer.alone} if len(self.offers) > 1 else {}
            added |= {"cost": offer.cost, "profit": offer.profit} if self.profit else {}
            row = dict(offer.product)
            for name, value in (*added.items(), *offer.ratings.items()):
                row[unique_name(name, row)] = value
            rows.append(row)
        table = pd.DataFrame(rows)
        table.attrs = {
            "headline": self.headline,
            "proven": self.proven,
            "notices": [*(notice.text for notice in self.notices), CAVEAT],
        }
        return table


def best_line(
    model: AnyModel, question: Question, progress: Progress = silent, random_state: int = 0
) -> Line:
    """Search, and describe what was found on all draws of everyone's tastes."""
    choices, market, rng = choices_of(model), question.market, np.random.default_rng(random_state)
    assert choices
    rivals = Rivals.of(choices, market)
    contest, free = rivals.contest(choices), Space(model, question, rng)
    space = free.keeping_feeling(market.near) if free.wished and market.near is not None else free
    found = search(contest, space, market.forms, rng, part_of(progress, 0, 1 if space is free else 0.5))
    lines, notices = found.lines, []

    def gains(line: np.ndarray) -> np.ndarray:
        return gains_of(contest, space, line[None])[:, 0]

    if space is not free:
        unbound = search(contest, free, market.forms, rng, part_of(progress, 0.5, 1)).lines[0]
        lost, text = gains(unbound) - gains(lines[0]), "Keeping the feeling costs nothing."
        if lost.mean() > 0 and space.allows(unbound).all():
            lines = np.concatenate([unbound[None], lines])
        elif lost.mean() > 0:
            text = f"Keeping the feeling costs {_gain(space, lost)}."
        notices.append(Notice("cost_of_feeling", text, "info"))
    best = lines[0]
    if len(best) < market.forms:
        bounds = "The locks and rules" if space is free else "The feeling, locks and rules"
        notices.insert(0, Notice("few_forms", f"{bounds} leave only {counted(len(best), 'form')}."))
    if len(others := lines[~space.same_forms(lines, best)]):
        notices.append(_lead(space, best, others[0], gains(best) - gains(others[0])))
    text = "Every allowed form was tried." if len(best) == 1 else "Every allowed line was tried."
    if not found.proven:
        text = "There are too many to try them all, so this is the best found, and not proven."
    notices.append(Notice("proven" if found.proven else "not_proven", text, "info"))
    line = _described(contest, space, rivals, best, proven=found.proven)
    return replace(line, notices=(*line.notices, *notices))


def _described(contest: Contest, space: Space, rivals: Rivals, forms: np.ndarray, *, proven: bool) -> Line:
    choices, pricing, size = space.choices, space.pricing, space.question.market.size
    draws = choices.share_draws(np.vstack([space.values(forms), rivals.values]))[:, : len(forms)]
    order = np.argsort(-draws.mean(axis=0), kind="stable")
    forms, draws = forms[order], draws[:, order]
    values, unknown = space.values(forms), np.full(len(forms), np.nan)
    costs = pricing.costs(values) if pricing else unknown
    stakes = size * (pricing.margins(values) if pricing else unknown)
    alone, felt = contest.gains(values).mean(axis=0), space.feelings(forms) if space.wished else values[:, :0]
    offers = []
    for at, own in enumerate(estimates(choices, draws)):
        cost, gain = float(costs[at]), own.value * float(stakes[at])
        ratings = dict(zip(space.wished, felt[at].tolist(), strict=True))
        figures = [("Share", with_interval(own))]
        if pricing and not pricing.missing:
            figures += [("Cost", pricing.show(cost))] if pricing.gain == "profit" else []
            figures.append((pricing.gain.capitalize(), pricing.show(gain, 3)))
        figures += [(word, f"{rating:.1f}") for word, rating in ratings.items()]
        offers.append(Offer(space.product(forms[at]), own, float(alone[at]), cost, gain, ratings, figures))
    share = estimates(choices, draws.sum(axis=1, keepdims=True))[0]
    profit = _profit(choices, draws, stakes) if pricing and not pricing.missing else None
    subject = "form" if len(forms) == 1 else f"line of {len(forms)}"
    headline = (
        f"The {subject} with most {_aim(space.question, pricing)} wins {with_interval(share)} {rivals.text}"
    )
    notices = [*rivals.notices, *beyond_survey(choices.schema_, ["The form found"], values)]
    notices += space.never_shown(forms)
    if pricing is None:
        notices.append(Notice("no_price", NO_PRICE, "info"))
    if pricing and profit:
        value, low, high = (pricing.show(amount, 3) for amount in profit)
        headline += f", for a {pricing.gain} of {value} ({low} to {high}) per {size:,.0f} people"
        if profit.value <= 0:
            notices.append(Notice("no_profit", "It costs more to make than it sells for."))
    if pricing and space.question.goal == "profit" and pricing.name not in space.question.locked:
        minded = price_curve(contest, pricing, size, values[0]).minded
        notices += at_the_edge(pricing, pricing.prices(values)) if minded else [NOT_MINDED]
    if len(forms) > 1:
        text = (
            f"The forms take share from each other: alone they would win {', '.join(map(as_share, alone))}, "
            f"and together they win {as_share(share.value)}."
        )
        notices.append(Notice("cannibalisation", text, "info"))
    return Line(headline, offers, share, profit, proven, tuple(notices))


def _profit(choices: ChoiceModel, draws: np.ndarray, stakes: np.ndarray) -> Estimate:
    """A line's profit from the draws of its shares, and what each form would earn if everyone chose it."""
    if stakes.min() <= 0:
        return estimate_of(draws @ stakes)
    # As a share of the most that can be earned, it gets the same kind of interval as the curve against price.
    (share,) = estimates(choices, draws @ stakes[:, None] / stakes.max())
    return Estimate(*(each * float(stakes.max()) for each in share))


def _aim(question: Question, pricing: Pricing | None) -> str:
    if pricing is None:
        return "share"
    if question.held is None:
        return pricing.gain
    amount = question.held if isinstance(question.held, str) else pricing.show(question.held)
    return f"share at a {'margin' if question.goal == 'margin' else 'price'} of {amount}"


def _gain(space: Space, draws: np.ndarray) -> str:
    """Some draws of a difference in the goal, with its interval."""
    found, pricing = estimate_of(draws), space.pricing
    if pricing and space.question.goal == "profit":
        value, low, high = (pricing.show(each * space.question.market.size, 2) for each in found)
        return f"{value} of {pricing.gain} ({low} to {high})"
    value, low, high = (f"{100 * each:.1f}".replace("-", "−") for each in found)
    return f"{value} points of share ({low} to {high})"


def _lead(space: Space, best: np.ndarray, second: np.ndarray, lead: np.ndarray) -> Notice:
    """How sure it is that the best beats the next that is not merely the same at another price."""
    ours, theirs = best[space.differ(best, second)], second[space.differ(second, best)]
    which = ""
    if len(theirs) == 1:
        own, other = space.product(ours[0]), space.product(theirs[0])
        changes = [f"{name}: {spelled(cell)}" for name, cell in other.items() if cell != own[name]]
        which = (
            f" ({'one form ' if len(best) > 1 else ''}with {', '.join(changes)})" if len(changes) <= 3 else ""
        )
    text = (
        f"The next best{which} is behind by {_gain(space, lead)}, so the lead is {percent((lead > 0).mean())} sure. "
        "The best is chosen on the same estimates that describe it, which flatters it slightly."
    )
    return Notice("lead", text, "info")
