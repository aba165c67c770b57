"""What a user sets on the selling page: a customer's answers, rules, prices, and edits still being typed."""

from dataclasses import dataclass, field, replace
from math import prod
from typing import Self
from weakref import WeakKeyDictionary

from core.brief import Brief, Cell, spelled
from core.errors import InputError
from core.network.inference.nodes import TIERS, Edge, Node, split_hedge
from core.network.learning.edits import HandTable
from core.network.model import ProductNetwork
from core.network.orders.tally import Kept
from core.prices import PriceList, money
from core.rules import Rules
from core.store import stored

# Only compiling tells whether rules leave a product, and a brief is checked at every click.
_compiled: WeakKeyDictionary[ProductNetwork, ProductNetwork] = WeakKeyDictionary()
_MOST_DESCRIBED = 20


def under_rules(model: ProductNetwork, rules: Rules) -> ProductNetwork:
    """`model.with_rules`, of which the last is kept."""
    if rules == model.rules:
        return model
    last = _compiled.get(model)
    if last is None or last.rules != rules:
        last = _compiled[model] = model.with_rules(rules)
    return last


def _answer(node: Node, cell: Cell) -> str | None:
    """An answer as the node spells it, or None if it names no option."""
    text = spelled(cell)
    hedge, option = split_hedge(text) if node.find(text) is None else ("", text)
    if (code := node.find(option)) is None:
        return None
    return f"{hedge} {node.states[code]}" if hedge else str(node.states[code])


def _is_whole(table: HandTable) -> bool:
    sizes = [len(labels) for labels in table.labels]
    return (
        len(sizes) == len(table.parents) + 1
        and len(table.rows) == prod(sizes[:-1])
        and all(len(row) == sizes[-1] for row in table.rows)
    )


@stored("network.brief")
@dataclass(frozen=True)
class NetworkBrief(Brief[ProductNetwork]):
    """`design` holds the customer's answers: an option, 'not X' or 'probably X'."""

    rules: Rules = field(default_factory=Rules)
    prices: PriceList = field(default_factory=PriceList)
    budget: float | None = None
    customer: int = 0
    """Counts the customers who kept a conflict and left, so that each is tallied once, however often it is undone."""
    kept: tuple[Kept, ...] = ()
    """The conflicts that this customer has chosen to keep."""
    tally: tuple[Kept, ...] = ()
    """Every conflict kept while the model was unsaved, and so had no shared tally."""
    typed_edges: tuple[Edge, ...] | None = None
    """This and the next two hold edits that have been typed but not yet applied."""
    typed_tiers: dict[str, str] = field(default_factory=dict)
    typed_tables: dict[str, HandTable] = field(default_factory=dict)

    @classmethod
    def of(cls, model: ProductNetwork) -> Self:
        return cls(rules=model.rules, prices=model.prices)

    @property
    def answers(self) -> dict[str, str]:
        """The questions that have an answer."""
        return {name: spelled(cell) for name, cell in self.design.items() if cell is not None}

    def answering(self, name: str, answer: Cell) -> Self:
        """With one answer changed. Once both answers of a kept conflict are gone, so is the customer who kept it."""
        design = {other: cell for other, cell in self.design.items() if other != name}
        changed = replace(self, design=design if answer is None else self.design | {name: answer})
        stated = {f"{question}: {given}" for question, given in changed.answers.items()}
        return changed._keeping(tuple(kept for kept in self.kept if stated & set(kept[:2])))

    def _keeping(self, kept: tuple[Kept, ...]) -> Self:
        return replace(self, kept=kept, customer=self.customer + (len(kept) < len(self.kept)))

    def next_customer(self) -> Self:
        return replace(self, design={}, budget=None)._keeping(())

    def carried_to(self, model: ProductNetwork) -> Self:
        # A typed edit that the model now has is no longer waiting.
        nodes = {node.name: node for node in model.nodes}
        edges = self.typed_edges
        tiers = {
            name: tier
            for name, tier in self.typed_tiers.items()
            if name not in nodes or nodes[name].tier != tier
        }
        tables = {
            name: table
            for name, table in self.typed_tables.items()
            if not (name in model.edited_ and table.is_in(nodes[name], model.nodes))
        }
        if edges is not None and set(edges) - {("", "")} == set(model.edges):
            edges = None
        # Estimates follow the orders, until the user sets a price.
        are_estimates = bool(self.prices) and all(line.estimated for line in self.prices)
        prices = self.prices
        if are_estimates and model.estimates_:
            prices = PriceList.of(model.estimates_, model.estimates_.base, self.prices.currency)
        return replace(self, prices=prices, typed_edges=edges, typed_tiers=tiers, typed_tables=tables)

    def applicable(self, model: ProductNetwork) -> tuple[Self, list[str]]:
        nodes = {node.name: node for node in model.nodes}
        design: dict[str, Cell] = {}
        dropped = []
        for name, text in self.answers.items():
            if name in nodes and (answer := _answer(nodes[name], text)) is not None:
                design[name] = answer
            else:
                dropped.append(f"{name} = {text}")
        rules, lost_rules = self.rules.applicable(model.variables)
        prices, lost_prices = self.prices.applicable(model.variables)
        dropped += [*lost_rules, *lost_prices]
        try:
            under_rules(model, rules)
        except InputError as error:
            dropped.append(f"all rules ({error})")
            rules = Rules()
        budget = self.budget
        if budget is not None and not (prices and 0 <= budget < 1e12):
            dropped.append(f"the budget of {spelled(budget)}")
            budget = None
        tiers = {name: tier for name, tier in self.typed_tiers.items() if name in nodes and tier in TIERS}
        tables = {name: own for name, own in self.typed_tables.items() if name in nodes and _is_whole(own)}
        dropped += [f"the typed tier of {name}" for name in self.typed_tiers if name not in tiers]
        dropped += [f"the typed table of {name}" for name in self.typed_tables if name not in tables]
        tally = tuple(kept for kept in self.tally if kept[2] in nodes)
        if len(tally) < len(self.tally):
            dropped.append("conflicts kept on other components")
        usable = replace(
            self,
            design=design,
            rules=rules,
            prices=prices,
            budget=budget,
            tally=tally,
            typed_tiers=tiers,
            typed_tables=tables,
        )
        return usable, dropped

    def apply(self, model: ProductNetwork) -> ProductNetwork:
        ruled = under_rules(model, self.rules)
        return ruled if self.prices == ruled.prices else ruled.with_prices(self.prices)

    def settings(self) -> Self:
        return type(self)(rules=self.rules, prices=self.prices)

    def describe(self, model: ProductNetwork) -> list[tuple[str, str]]:
        rules = [rule.text for rule in self.rules]
        if len(rules) > _MOST_DESCRIBED:
            rules[_MOST_DESCRIBED:] = [f"and {len(rules) - _MOST_DESCRIBED:,} more"]
        return [
            *self.answers.items(),
            *(("Conflict kept", f"{one} with {other}") for one, other, _ in self.kept),
            *([] if self.budget is None else [("Budget", self.prices.show(money(self.budget)))]),
            *(("Rule", text) for text in rules),
        ]
