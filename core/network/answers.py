"""What a customer is told: the products, how sure they are, and why.

`advise` serves one customer, on the page and in reports, and `answer_rows` a table of them, in batches and over HTTP.
They rank by one rule, ties included, and take their notices from one function.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd

from core.errors import Notice
from core.network.inference.credible import credible_intervals
from core.network.inference.importance import variations
from core.network.inference.nodes import Evidence, only_state
from core.network.learning.parameters import distinct
from core.network.model import ProductNetwork
from core.network.orders.completion import Completion, complete_orders
from core.network.orders.encoding import misspelt_columns
from core.network.orders.history import FEW_ORDERS
from core.network.orders.offers import Offers
from core.network.orders.pricing import price_notices, row_prices, shortfall_of, takes_budget
from core.network.orders.tally import Kept
from core.preprocessing import Ranges
from core.prices import BUDGET, PriceList, budgets_in, money
from core.tables import find_column

# Nearly every answer opposes something a little. Only a drop of this size is worth a customer's time.
CONFLICT_DROP = 0.05
_SHOWN_PRODUCTS = 5
# A number this far past its range, as a share of the range, is news to the network.
_RANGE_SLACK = 0.1


@dataclass(frozen=True)
class Conflict:
    """The answer to `against` takes `drop` from a recommended option that the answer to `backing` raises."""

    component: str
    option: str
    against: str
    against_answer: str
    backing: str
    backing_answer: str
    drop: float

    @property
    def entry(self) -> Kept:
        """As it is tallied, which does not depend on which answer won."""
        first, second = sorted(
            (f"{self.against}: {self.against_answer}", f"{self.backing}: {self.backing_answer}")
        )
        return first, second, self.component

    @property
    def text(self) -> str:
        return (
            f"'{self.against}: {self.against_answer}' pulls against '{self.backing}: {self.backing_answer}' on "
            f"{self.component}: it makes '{self.option}' less likely by {100 * self.drop:.0f} points."
        )


@dataclass(frozen=True)
class Alternative:
    """Another product, by the parts in which it differs from the one on offer."""

    changes: dict[str, str]
    price: Decimal


@dataclass(frozen=True)
class Advice:
    """`products` has a column for each component; `probabilities` has their probability, low and high, row for row.

    `pushes` is how far each answer (a row) moves the recommended option of each open component.
    """

    products: pd.DataFrame
    probabilities: pd.DataFrame
    exact: bool
    posterior: np.ndarray
    answered: list[int]
    pushes: pd.DataFrame
    conflicts: list[Conflict]
    similar_orders: int | None
    notices: list[Notice]
    product: dict[str, str]
    """The first of `products`, which is the one on offer."""
    price_list: PriceList
    totals: list[Decimal | None]
    """Each product's price, None where a part has none."""
    budget: Decimal | None
    cheaper: Alternative | None
    richer: Alternative | None

    @property
    def price(self) -> Decimal | None:
        return self.totals[0]

    @property
    def shortfall(self) -> Decimal | None:
        """What the budget lacks, if even the cheapest valid product is beyond it."""
        return shortfall_of(self.price, self.budget)

    @property
    def table(self) -> pd.DataFrame:
        """The products with their probabilities and prices."""
        prices = [pd.Series(np.array(self.totals, dtype=float), name="Price")] if self.price_list else []
        return pd.concat([self.products, self.probabilities, *prices], axis=1)


def _few_orders(count: int) -> Notice:
    have = {0: "No past order has", 1: "Only 1 past order has"}.get(count, f"Only {count} past orders have")
    return Notice(
        "few_similar_orders", f"{have} these answers, so trust this less: it is inferred from other orders."
    )


def _caveats(
    network: ProductNetwork, firm: np.ndarray, offered: np.ndarray, exact: np.ndarray
) -> Iterator[tuple[Notice, np.ndarray]]:
    """Each notice with the customers whom it concerns. `firm` answers and `offered` products are codes by customer."""
    if history := network.history:
        similar = history.similar(firm, FEW_ORDERS)
        for count in np.unique(similar[similar < FEW_ORDERS]).tolist():
            yield _few_orders(count), np.flatnonzero(similar == count)
        pairs = history.unsold_pair(offered)
        rows = np.flatnonzero(pairs[:, 0] >= 0)
        members = defaultdict(list)
        for row, options in zip(
            rows, np.hstack([pairs[rows], offered[pairs[rows], rows[:, None]]]).tolist(), strict=True
        ):
            members[tuple(options)].append(row)
        for (first, second, code, other_code), own in members.items():
            one, other = network.nodes[first], network.nodes[second]
            text = (
                f"'{one.name}: {one.states[code]}' was never sold with '{other.name}: {other.states[other_code]}'. "
                "Check that it can be built."
            )
            yield Notice("never_sold_together", text), np.array(own)
    if not exact.all():
        text = "The ranking is approximate: the search ran out of time, so a likelier product may exist."
        yield Notice("approximate", text, "info"), np.flatnonzero(~exact)


def _conflicts(
    pushes: pd.DataFrame, options: dict[str, str], evidence: Evidence, facts: list[str]
) -> list[Conflict]:
    """Each pair of answers once, on the component where they differ most. Two facts just are, and do not conflict."""
    found: dict[frozenset[str], Conflict] = {}
    values, names, components = pushes.to_numpy(), pushes.index.tolist(), pushes.columns.tolist()
    is_fact = np.array([name in facts for name in names], dtype=bool)
    for row, column in sorted(np.argwhere(values <= -CONFLICT_DROP).tolist(), key=lambda at: values[*at]):
        rises = np.where(is_fact & is_fact[row], 0, values[:, column])
        if rises.max() >= CONFLICT_DROP:
            against, backing, component = names[row], names[rises.argmax()], components[column]
            answers = (against, str(evidence[against]), backing, str(evidence[backing]))
            conflict = Conflict(component, options[component], *answers, float(-values[row, column]))
            found.setdefault(frozenset((against, backing)), conflict)
    return list(found.values())


def _alternative(offers: Offers, best: np.ndarray, codes: np.ndarray | None) -> Alternative | None:
    if codes is None or (price := offers.tariff.totals(codes[None])[0]) is None:
        return None
    differing = np.flatnonzero(codes != best)
    return Alternative(
        offers.inference.named([offers.targets[at] for at in differing], codes[differing]), price
    )


def advise(
    network: ProductNetwork, evidence: Evidence, budget: float | None = None, seconds: float = 0.3
) -> Advice:
    """The best valid products for some answers and a budget. `seconds` bounds the search among very many."""
    inference, nodes = network.inference, network.nodes
    likelihood, _ = inference.read(evidence)
    answered, full, without, _ = variations(inference, evidence)
    components = inference.components
    posterior, possible = (
        inference.posterior(evidence)[:2] if inference.loose_nodes else (full[:, 0], likelihood)
    )
    offers = Offers(inference, network.prices, possible, components, seconds)
    limit = None if budget is None else money(budget, "A budget")
    ranking = offers.best(_SHOWN_PRODUCTS, limit)
    events = inference.tree.stating(components, ranking.codes.T)
    best = events[:, 0]
    products = {nodes[at].name: [nodes[at].states[code] for code in events[at]] for at in components}

    unfixed = [at for at in components if at not in answered]
    slots = inference.tree.offsets[unfixed] + best[unfixed]
    pushes = pd.DataFrame(
        (full - without)[slots].T, [nodes[at].name for at in answered], [nodes[at].name for at in unfixed]
    )
    options = inference.named(components, ranking.codes[0])
    conflicts = _conflicts(pushes, options, evidence, network.tiers["customer"])

    firm = np.full((len(nodes), 1), -1, np.int16)
    for at in answered:
        firm[at] = only_state(likelihood[inference.spans[at]])
    notices = [notice for notice, _ in _caveats(network, firm, best[:, None], np.array([ranking.exact]))]
    notices = [*price_notices(network, options, limit), *notices]
    similar, limits = None, np.full((len(ranking.codes), 2), np.nan)
    if history := network.history:
        similar, limits = int(history.similar(firm)[0]), credible_intervals(inference, possible, events)
    probabilities = pd.DataFrame(
        {"Probability": ranking.probabilities, "Low": limits[:, 0], "High": limits[:, 1]}
    )
    return Advice(
        pd.DataFrame(np.array(list(products.values()), dtype=object).T, columns=list(products), dtype=object),
        probabilities,
        ranking.exact,
        posterior,
        answered,
        pushes,
        conflicts,
        similar,
        notices,
        options,
        network.prices,
        offers.tariff.totals(ranking.codes) if network.prices else [None] * len(ranking.codes),
        limit,
        *(_alternative(offers, ranking.codes[0], offers.beside(ranking, sign)) for sign in (-1, 1)),
    )


def _row_notices(network: ProductNetwork, completion: Completion, header: pd.Index) -> pd.Series:
    # An absent column is an open question, so a misspelt one would otherwise go unnoticed.
    misspelt = "".join(
        f"Column '{column}' was not read; rename it if it means '{name}'. "
        for column, name in misspelt_columns(network.schema_.names, header).items()
    )
    if not network.prices and find_column(BUDGET, header) and not find_column(BUDGET, network.schema_.names):
        misspelt += "The budget was not used, because the model has no prices. "
    texts = np.full(len(completion.exact), misspelt, dtype=object)
    for row, problem in completion.problems.items():
        texts[row] += problem
    known = "past orders" if network.recipe_ else "the network's intervals"
    for at, numbers in completion.given.numbers.items():
        if column := network.nodes[at].column:
            outside = Ranges.of(np.array([column.low, column.high])).widened(_RANGE_SLACK).outside(numbers)
            texts[outside] += (
                f"'{column.name}' lies outside {known} ({column.show(column.low)} to {column.show(column.high)}). "
            )
    possible = np.flatnonzero(completion.codes[0] >= 0)
    parts = completion.firm[:, possible], completion.codes[:, possible], completion.exact[possible]
    for notice, rows in _caveats(network, *parts):
        texts[possible[rows]] += f"{notice.text} "
    return pd.Series(texts, dtype="str").str.strip()


def answer_rows(network: ProductNetwork, rows: pd.DataFrame) -> pd.DataFrame:
    """For each row the likeliest valid product as `prediction`, its `probability`, each node's state and `notices`.

    With prices, it is within the row's budget if it has one, and `price` and `shortfall` follow the probability.
    """
    budgets = budgets_in(rows) if takes_budget(network) else None
    if budgets is not None and rows.shape[1] == 1:
        rows = rows.assign(**{network.nodes[0].name: None})
    completion = complete_orders(
        network.inference, rows, lenient=True, prices=network.prices, budgets=budgets
    )
    components = network.inference.components
    products, which = distinct(completion.codes[components])
    labels = [
        "; ".join(map(": ".join, network.inference.named(components, product).items()))
        if product[0] >= 0
        else None
        for product in products.T.tolist()
    ]
    columns = {
        "prediction": pd.array(labels, dtype="str").take(which),
        "probability": completion.probabilities,
    }
    notices = _row_notices(network, completion, rows.columns)
    if network.prices:
        columns["price"], columns["shortfall"], texts = row_prices(network, products, which, budgets)
        notices = (notices + " " + texts).str.strip()
    for node, codes in zip(network.nodes, completion.codes, strict=True):
        states = pd.array(list(map(str, node.states)), dtype="str")
        columns[f"{node.name} (completed)"] = states.take(codes, allow_fill=True)
    columns["notices"] = notices.array
    return pd.DataFrame(columns, index=rows.index)
