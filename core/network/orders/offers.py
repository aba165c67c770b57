"""Valid products for one customer: the likeliest within a budget, the cheapest, and what each option would add."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.network.inference.compiled import Inference
from core.network.inference.nodes import TIERS, Evidence
from core.network.inference.ranking import Ranking, Search
from core.network.orders.encoding import decoded
from core.prices import PriceList, money
from core.rules import Choice, Rule, Variables


@lru_cache(32)
def _units(prices: PriceList, variables: Variables, priced: tuple[int, ...]) -> np.ndarray:
    """Each slot's price as a whole number of the list's smallest unit, so that sums are exact. Infinite if missing."""
    units, lines = np.zeros(len(variables.choices)), prices.lines
    for at in priced:
        for slot in range(variables.starts[at], variables.starts[at + 1]):
            line = lines.get(variables.choices[slot])
            units[slot] = int(line.amount.scaleb(prices.decimals)) if line else np.inf
    return units


class Tariff:
    """A price list laid over some nodes. A question that has no price is no part, and so costs nothing."""

    def __init__(self, inference: Inference, prices: PriceList, targets: Sequence[int]) -> None:
        listed, nodes = {node for node, _ in prices.lines}, inference.nodes
        priced = tuple(at for at in targets if nodes[at].tier == TIERS[-1] or nodes[at].name in listed)
        self.prices, self.costs = prices, _units(prices, inference.variables, priced)
        self.unlisted = [nodes[at].name for at in priced if nodes[at].name not in listed]
        self._starts = inference.tree.offsets[list(targets)]

    def units(self, codes: np.ndarray) -> np.ndarray:
        """What the options of each product, a row of codes, add up to."""
        return self.costs[codes + self._starts].sum(axis=-1)

    def totals(self, codes: np.ndarray) -> list[Decimal | None]:
        """Each product's price, or None where a part has none."""
        base, decimals = self.prices.base, self.prices.decimals
        return [
            base + Decimal(int(each)).scaleb(-decimals) if each < np.inf else None
            for each in self.units(codes)
        ]

    def most(self, budget: Decimal) -> float:
        """What a budget leaves for the options."""
        if self.unlisted:
            raise InputError(
                f"A budget needs prices, and there are none for {quoted(self.unlisted)}. Add them to the price list."
            )
        return float((budget - self.prices.base).scaleb(self.prices.decimals).to_integral_value(ROUND_FLOOR))


class Offers:
    """The products that one customer's possible answers leave."""

    def __init__(
        self,
        inference: Inference,
        prices: PriceList,
        likelihood: np.ndarray,
        targets: Sequence[int],
        seconds: float,
    ) -> None:
        self.inference, self.targets, self._seconds = inference, list(targets), seconds
        self.tariff, self._likelihood = Tariff(inference, prices, targets), likelihood
        self._search = Search(inference.ranker(targets), likelihood)

    def _ranked(self, k: int, costs: np.ndarray | None = None, most: float = np.inf) -> Ranking:
        ranking = self._search.best(k, self._seconds, costs, most)
        if self.inference.loose_nodes <= set(self.targets):
            return ranking
        # A loose rule about a node that is summed out is only known to be satisfiable.
        allowed = self.inference.allowed(self._likelihood)
        valid = [not self.inference.validity.against(allowed | self._allowing(row)) for row in ranking.codes]
        return Ranking(ranking.codes[valid], ranking.probabilities[valid], exact=False)

    def _allowing(self, codes: np.ndarray) -> dict[str, list[str]]:
        return {name: [option] for name, option in self.inference.named(self.targets, codes).items()}

    def _solved(self, costs: np.ndarray) -> Ranking:
        """The solver's valid product of least cost. It knows the rules, but not the network."""
        inference, likelihood = self.inference, self._likelihood.copy()
        product = inference.validity.cheapest({}, np.where(likelihood > 0, costs, np.inf)) or {}
        slots = [inference.variables.slots[choice] for choice in product.items()]
        codes = np.full((len(inference.nodes), 1), -1, np.int16)
        if slots:
            codes[self.targets, 0] = (slots - inference.tree.offsets[:-1])[self.targets]
        chosen = likelihood[:, None] * inference.tree.indicators(codes)
        mass, total = inference.log_mass(np.hstack([chosen, likelihood[:, None]]))
        count = int(bool(slots) and mass > -np.inf)
        return Ranking(codes[self.targets].T[:count], np.exp([mass - total])[:count], exact=False)

    def _cheapest(self) -> Ranking:
        """The likeliest of the cheapest valid products."""
        costs = self.tariff.costs
        if len((found := self._ranked(1, costs, self._search.least(costs))).codes):
            return found
        if len((solved := self._solved(costs)).codes):
            found = self._ranked(1, costs, float(self.tariff.units(solved.codes[0])))
            return found if len(found.codes) else solved
        # The solver's product is one that the network rules out, so come down from the likeliest instead.
        most = np.inf
        while len((cheaper := self._ranked(1, costs, most)).codes):
            found, most = cheaper, float(self.tariff.units(cheaper.codes[0])) - 1
        return found

    def best(self, k: int, budget: Decimal | None = None) -> Ranking:
        """The k likeliest valid products within a budget or, if there is none, the cheapest one."""
        if budget is None:
            ranking = self._ranked(k)
            if not len(ranking.codes):
                marginals = self.inference.marginals(self._likelihood[:, None])[0][:, 0]
                with np.errstate(divide="ignore"):
                    ranking = self._solved(-np.log(marginals))
        elif not len((ranking := self._ranked(k, self.tariff.costs, most := self.tariff.most(budget))).codes):
            cheapest = self._cheapest()
            was_missed = bool((self.tariff.units(cheapest.codes) <= most).any())
            ranking = replace(cheapest, exact=cheapest.exact and not was_missed)
        if not len(ranking.codes):
            what = "is valid" if budget is None else "is valid and has a price for every part"
            raise InputError(f"No product with these answers {what}. Change an answer, a rule or a price.")
        return ranking

    def beside(self, ranking: Ranking, sign: int) -> np.ndarray | None:
        """The likeliest product that costs less (-1) or more (1) than a ranking's first, if there is one."""
        units = self.tariff.units(ranking.codes)
        if units[0] == np.inf:
            return None
        if (listed := np.isfinite(units) & (sign * units > sign * units[0])).any():
            return ranking.codes[listed.argmax()]
        costs = self.tariff.costs
        found = self._ranked(1, np.where(np.isfinite(costs), -sign * costs, np.inf), -sign * units[0] - 1)
        return found.codes[0] if len(found.codes) else None


def top_table(
    inference: Inference,
    prices: PriceList,
    evidence: Evidence,
    targets: Sequence[int],
    k: int,
    budget: Any,
    seconds: float,
) -> pd.DataFrame:
    """What `ProductNetwork.top` returns."""
    if not inference.loose_nodes <= set(targets):
        inference = inference.whole
    limit = None if budget is None or budget == np.inf else money(budget, "A budget")
    _, likelihood, _ = inference.posterior(evidence)
    offers = Offers(inference, prices, likelihood, targets, seconds)
    ranking, chosen = offers.best(k, limit), [inference.nodes[at] for at in targets]
    frame = decoded(chosen, ranking.codes.T)
    probabilities = np.minimum(ranking.probabilities / inference.valid_share(likelihood), 1.0)
    frame.insert(len(chosen), "probability", probabilities, allow_duplicates=True)
    frame.attrs["exact"] = ranking.exact
    if prices:
        totals = offers.tariff.totals(ranking.codes)
        frame.insert(len(chosen) + 1, "price", np.array(totals, dtype=float), allow_duplicates=True)
        if limit is not None and totals[0] is not None:
            frame.attrs["shortfall"] = max(float(totals[0] - limit), 0.0)
    return frame


@dataclass(frozen=True)
class Choices:
    """What choosing each option would mean, given the answers to the other questions."""

    blocked: dict[Choice, tuple[Rule, ...]]
    forced: dict[Choice, dict[str, str]]
    """The other parts of the product that an option's rules would change."""
    adds: dict[Choice, Decimal]
    """What an option and those parts add to the product's price, where all of them have one."""


def choices(
    inference: Inference, prices: PriceList, evidence: Evidence, product: Mapping[str, str] | None
) -> Choices:
    """Every option against the rules, and against the price of the `product` on offer."""
    costs = Tariff(inference, prices, inference.components).costs.tolist() if prices else []
    outlook = inference.validity.outlook(inference.allowed(inference.read(evidence)[0]), product, costs)
    present, adds = product if product and prices else {}, {}
    for name, chosen in present.items():
        for option in inference.variables.options[name]:
            if option == chosen or (name, option) in outlook.blocked:
                continue
            changes = {name: option, **outlook.forced.get((name, option), {})}
            new, old = prices.total(changes.items()), prices.total((part, present[part]) for part in changes)
            if new is not None and old is not None:
                adds[name, option] = new - old
    return Choices(outlook.blocked, outlook.forced, adds)


def fewest_changes(inference: Inference, evidence: Evidence, wanted: Choice) -> dict[str, str] | None:
    """The fewest other answers to change for an option, and to what. Parts change before facts about the customer."""
    tiers = np.repeat([TIERS.index(node.tier) for node in inference.nodes], inference.tree.sizes)
    reluctance = (len(TIERS) - tiers - inference.prior) / len(TIERS)
    return inference.validity.fewest_changes(
        inference.allowed(inference.read(evidence)[0]), wanted, reluctance
    )
