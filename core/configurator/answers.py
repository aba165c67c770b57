"""The recommendation. Page, tabs, batch, report and HTTP all draw it from `recommend_rows`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
import pandas as pd

from core.brief import cell_of, spelled
from core.configurator.model import Configurator
from core.configurator.orders.explanation import by_influence, typical_orders
from core.configurator.schemes.catalogue import titles
from core.configurator.schemes.terms import Ranked
from core.errors import InputError, Notice, quoted
from core.paths import SAMPLES
from core.preprocessing import Ranges
from core.prices import BUDGET, PriceList, budgets_in
from core.quotes import Offer
from core.rules import because
from core.tables import find_column, read_table
from core.wording import percent

CASE = SAMPLES / "air_conditioning"
_UNLIKE = "This customer is unlike every past order, so the recommendation is a guess. "
# A value this far past the range, as a share of the range, is news to the model.
_RANGE_SLACK = 0.1
_CLEAR_LEAD = 0.15
# As many as a page shows at first: what is out of sight stays unstated.
_MOST_PRESET = 30


@dataclass(frozen=True)
class Recommendations:
    """The answers for some customers, who are on the first axis of every array."""

    ranked: Ranked
    unstated: np.ndarray
    cautions: np.ndarray
    """Why the answer should not be trusted, or what the rules did to it; '' for most."""


@dataclass(frozen=True)
class Recommendation:
    """The answer for one customer. The schemes are ordered as in `Ranked`, so the first is the one to offer."""

    ranking: np.ndarray
    """Their class numbers."""
    schemes: list[str]
    probabilities: np.ndarray
    prices: list[Decimal | None]
    valid: int
    affordable: int
    """How many of the first schemes the rules allow, and how many of those the budget does."""
    budget: Decimal | None
    price_list: PriceList
    stated: int
    unstated: int
    notices: tuple[Notice, ...]

    @property
    def shortfall(self) -> Decimal | None:
        """What the budget lacks for the cheapest valid scheme, if it buys none."""
        if self.affordable or not self.valid or self.budget is None or self.prices[0] is None:
            return None
        return self.prices[0] - self.budget

    @property
    def alternatives(self) -> dict[str, int]:
        """The places of the likeliest valid scheme that is 'Cheaper' than the first, and of the likeliest 'Richer'."""
        found, own = dict[str, int](), self.prices[0]
        for at in np.argsort(-self.probabilities[: self.valid], kind="stable").tolist():
            if own is not None and (price := self.prices[at]) is not None and price != own:
                found.setdefault("Cheaper" if price < own else "Richer", at)
        return found

    @property
    def headline(self) -> str:
        if not self.valid:
            return "The rules leave no scheme for this customer"
        if self.shortfall:
            return f"Nothing fits the budget: {self.schemes[0]} needs {self.price_list.show(self.shortfall)} more"
        if self.valid == 1:
            return f"{self.schemes[0]} is the only scheme that the rules allow"
        first, second = self.probabilities[0], self.probabilities[1] if self.affordable > 1 else 0
        verdict = "fits best" if first - second >= _CLEAR_LEAD else "leads narrowly"
        if first < self.probabilities.max():
            verdict = "fits best within the budget"
        return f"{self.schemes[0]} {verdict}: {percent(first)} likely"

    @property
    def detail(self) -> str:
        said = []
        if self.valid and self.prices[0] is not None:
            said.append(f"It costs {self.price_list.show(self.prices[0])}.")
        if self.affordable > 1:
            said.append(f"Runner-up: {self.schemes[1]}, {percent(self.probabilities[1])}.")
        if self.valid and (best := int(self.probabilities.argmax())):
            said.append(f"Without the budget: {self.schemes[best]}, {percent(self.probabilities[best])}.")
        if self.stated and self.unstated:
            said.append(f"{self.unstated} unstated, averaged over similar past orders.")
        return " ".join(said)

    @property
    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"Scheme": self.schemes, "Probability": self.probabilities})
        return table.assign(Price=np.array(self.prices, float)) if self.price_list else table


def recommend_rows(
    model: Configurator, values: np.ndarray, budgets: Sequence[Decimal | None] | None = None
) -> Recommendations:
    """The answers for encoded rows, in which NaN is unstated."""
    probabilities, rules = model.probabilities(values), model.terms.rules
    ranked, notes = model.terms.rank(probabilities, values, budgets), _cautions(model, values)
    favourites, names, said = probabilities.argmax(axis=1), model.class_names, dict[object, str]()
    for row in np.flatnonzero(~ranked.valid[np.arange(len(values)), favourites]):
        stated, name = rules.stated(values[row]), names[favourites[row]]
        if (case := (name, *stated.items())) not in said:
            if ranked.valid[row].any():
                said[case] = f"{name} would fit best, but {because(rules.against(stated, name))}. "
            else:
                said[case] = f"No scheme is left, because {because(rules.against(stated))}. "
        notes[row] += said[case]
    if budgets is not None:
        lacking = ranked.valid & np.array([price is None for price in model.terms.prices])
        for row in np.flatnonzero(lacking.any(axis=1) & [budget is not None for budget in budgets]):
            unpriced = quoted(names[at] for at in np.flatnonzero(lacking[row]))
            notes[row] += f"Without a price, {unpriced} cannot be held against the budget. "
    return Recommendations(ranked, np.isnan(values).sum(axis=1), notes)


def recommend(model: Configurator, row: np.ndarray, budget: Decimal | None = None) -> Recommendation:
    """`recommend_rows` for one row."""
    found, names = recommend_rows(model, row[None], None if budget is None else [budget]), model.class_names
    ranking, unstated, caution = found.ranked.ranking[0], int(found.unstated[0]), found.cautions[0].strip()
    return Recommendation(
        ranking=ranking,
        schemes=[names[number] for number in ranking],
        probabilities=found.ranked.probabilities[0, ranking],
        prices=[model.terms.prices[number] for number in ranking],
        valid=int(found.ranked.valid.sum()),
        affordable=int(found.ranked.affordable.sum()),
        budget=budget,
        price_list=model.prices_,
        stated=len(row) - unstated,
        unstated=unstated,
        notices=(Notice("caution", caution),) if caution else (),
    )


def takes_budget(model: Configurator) -> bool:
    """Whether rows may have a budget. Where a requirement has that name, the column is the requirement's."""
    return find_column(BUDGET, model.schema_.names) is None


def answer_table(model: Configurator, rows: pd.DataFrame) -> pd.DataFrame:
    """`recommend_rows` for a table, as a batch and HTTP give it."""
    encoded = model.schema_.encode(rows)
    budgets = budgets_in(rows) if model.prices_ and takes_budget(model) else None
    found = recommend_rows(model, encoded.values, budgets)
    ranked, each, answers = found.ranked, np.arange(len(rows)), {}
    first, second = ranked.ranking[:, :2].T
    offered = ranked.valid[each, first]
    for name, share, number, exists in (
        ("prediction", "probability", first, offered),
        ("runner_up", "runner_up_probability", second, ranked.affordable[each, second]),
    ):
        schemes = model.classes_[number]
        answers[name] = schemes if exists.all() else np.where(exists, schemes.astype(object), None)
        answers[share] = np.where(exists, ranked.probabilities[each, number].round(4), np.nan)
    if model.prices_:
        prices = [model.terms.prices[number] for number in first]
        answers["price"] = np.where(offered, np.array(prices, float), np.nan)
        gaps = [
            None if price is None or budget is None else max(price - budget, Decimal(0))
            for price, budget in zip(prices, budgets or [None] * len(rows), strict=True)
        ]
        answers["shortfall"] = np.where(offered, np.array(gaps, float), np.nan)
    answers["unstated"] = found.unstated
    answers["notices"] = [note.strip() for note in encoded.notices + found.cautions]
    return pd.DataFrame(answers, index=rows.index)


def offer(model: Configurator, row: np.ndarray, found: Recommendation, chosen: str | None = None) -> Offer:
    """The `chosen` scheme, or else the recommended one, line by line. One that the rules forbid is refused."""
    name, rules = chosen or found.schemes[0], model.terms.rules
    if (at := found.schemes.index(name)) >= found.valid:
        reason = because(rules.against(rules.stated(row), name if found.valid else None))
        raise InputError(f"{name if found.valid else 'A scheme'} cannot be offered, because {reason}.")
    stated = [
        (column, value)
        for column, value in zip(model.schema_.columns, row, strict=True)
        if not np.isnan(value)
    ]
    needs = {column.name: spelled(cell_of(column, value)) for column, value in stated}
    number = found.ranking[at]
    return replace(
        model.terms.offers[number],
        title=titles(model.catalogue_, model.class_names)[number],
        needs=tuple(needs.items()),
        order=needs | {model.target_: name},
    )


def _cautions(model: Configurator, values: np.ndarray) -> np.ndarray:
    orders, columns = model.orders_, model.schema_.columns
    notes = np.where(orders.known.is_novel(orders.scaler(model.one_hot(values))), _UNLIKE, "").astype(object)
    ranges = Ranges(*np.array([(column.low, column.high) for column in columns]).T)
    outside = ranges.widened(_RANGE_SLACK).outside(values)
    for at in np.flatnonzero(outside.any(axis=0)):
        column = columns[at]
        notes[outside[:, at]] += (
            f"'{column.name}' lies outside past orders ({column.show(column.low)} to {column.show(column.high)}). "
        )
    notes[np.isnan(values).all(axis=1)] = "No requirement is stated, so this is the best seller. "
    return notes


def example_customers(model: Configurator) -> dict[str, np.ndarray]:
    """Encoded customers to start from. The page and the report open on the first."""
    found, customers = {}, read_table(CASE / "customers.csv")
    if customers.columns[1:].tolist() == model.schema_.names:
        found = dict(zip(customers["Customer"], model.schema_.encode(customers).values, strict=True))
    typical, names = typical_orders(model), model.class_names
    typical[:, by_influence(model)[_MOST_PRESET:]] = np.nan
    for number in np.argsort(-model.class_shares_, kind="stable"):
        found[f"Typical of {names[number]}"] = typical[number]
    return found | {"Nothing stated": np.full(len(model.schema_.columns), np.nan)}
