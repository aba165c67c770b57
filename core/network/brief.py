"""What a user sets on the selling page: a customer's answers, the forbidden pairs, and edits still being typed."""

from dataclasses import dataclass, field, replace
from math import prod
from typing import Self
from weakref import WeakKeyDictionary

from core.brief import Brief, Cell, spelled
from core.errors import InputError
from core.network.inference.nodes import TIERS, Edge, Node, is_hedged
from core.network.learning.edits import HandTable
from core.network.model import ProductNetwork
from core.network.orders.tally import Kept
from core.store import stored

NamedPair = tuple[tuple[str, str], tuple[str, str]]

# Only compiling tells whether pairs leave a product, and a brief is checked at every click.
_compiled: WeakKeyDictionary[ProductNetwork, tuple[tuple[NamedPair, ...], ProductNetwork]] = (
    WeakKeyDictionary()
)


def _pairs_of(model: ProductNetwork) -> tuple[NamedPair, ...]:
    return tuple(((a, str(one)), (b, str(other))) for (a, one), (b, other) in model.forbidden)


def _under(model: ProductNetwork, pairs: tuple[NamedPair, ...]) -> ProductNetwork:
    if pairs == _pairs_of(model):
        return model
    last = _compiled.get(model)
    if last is None or last[0] != pairs:
        last = _compiled[model] = pairs, model.with_forbidden(pairs)
    return last[1]


def pair_text(pair: NamedPair) -> str:
    return " with ".join(f"{name}: {option}" for name, option in pair)


def _answer(node: Node, cell: Cell) -> str | None:
    """An answer as the node spells it, or None if it names no option."""
    text, hedge = spelled(cell), ""
    if node.find(text) is None and is_hedged(text):
        word, text = text.split(maxsplit=1)
        hedge = f"{word.casefold()} "
    code = node.find(text)
    return None if code is None else f"{hedge}{node.states[code]}"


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

    forbidden: tuple[NamedPair, ...] = ()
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
        return cls(forbidden=_pairs_of(model))

    @property
    def answers(self) -> dict[str, str]:
        """The questions that have an answer."""
        return {name: spelled(cell) for name, cell in self.design.items() if cell is not None}

    def answering(self, name: str, answer: Cell) -> Self:
        """With one answer changed. Once both answers of a kept conflict are gone, so is the customer who kept it."""
        design = {other: cell for other, cell in self.design.items() if other != name}
        changed = replace(self, design=design if answer is None else self.design | {name: answer})
        stated = {f"{question}: {given}" for question, given in changed.answers.items()}
        return replace(changed, kept=tuple(kept for kept in self.kept if stated & set(kept[:2])))

    def next_customer(self) -> Self:
        return replace(self, design={}, kept=())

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
        return replace(self, typed_edges=edges, typed_tiers=tiers, typed_tables=tables)

    def applicable(self, model: ProductNetwork) -> tuple[Self, list[str]]:
        nodes = {node.name: node for node in model.nodes}
        design: dict[str, Cell] = {}
        dropped = []
        for name, text in self.answers.items():
            if name in nodes and (answer := _answer(nodes[name], text)) is not None:
                design[name] = answer
            else:
                dropped.append(f"{name} = {text}")
        pairs = tuple(
            pair
            for pair in self.forbidden
            if pair[0][0] != pair[1][0]
            and all(name in nodes and nodes[name].find(option) is not None for name, option in pair)
        )
        dropped += [f"forbidden, {pair_text(pair)}" for pair in self.forbidden if pair not in pairs]
        try:
            _under(model, pairs)
        except InputError as error:
            dropped.append(f"all forbidden pairs ({error})")
            pairs = ()
        tiers = {name: tier for name, tier in self.typed_tiers.items() if name in nodes and tier in TIERS}
        tables = {name: own for name, own in self.typed_tables.items() if name in nodes and _is_whole(own)}
        dropped += [f"the typed tier of {name}" for name in self.typed_tiers if name not in tiers]
        dropped += [f"the typed table of {name}" for name in self.typed_tables if name not in tables]
        tally = tuple(kept for kept in self.tally if kept[2] in nodes)
        if len(tally) < len(self.tally):
            dropped.append("conflicts kept on other components")
        usable = replace(
            self, design=design, forbidden=pairs, tally=tally, typed_tiers=tiers, typed_tables=tables
        )
        return usable, dropped

    def apply(self, model: ProductNetwork) -> ProductNetwork:
        return _under(model, self.forbidden)

    def settings(self) -> Self:
        return type(self)(forbidden=self.forbidden)

    def describe(self, model: ProductNetwork) -> list[tuple[str, str]]:
        return [
            *self.answers.items(),
            *(("Conflict kept", f"{one} with {other}") for one, other, _ in self.kept),
            *(("Forbidden", pair_text(pair)) for pair in self.forbidden),
        ]
