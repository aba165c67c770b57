"""What a network holds, and what can be asked of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.network.inference import importance
from core.network.inference.compiled import Inference, variables_of
from core.network.inference.nodes import TIERS, Edge, Evidence, Node, State, edges_of
from core.network.learning.recipe import Recipe
from core.network.orders.completion import filled_table
from core.network.orders.encoding import decoded, schema_of
from core.network.orders.history import History
from core.network.orders.offers import top_table
from core.prices import PriceList
from core.rules import Pair, Rules, Variables, breaches
from core.study import Model
from core.tables import as_frame

MAX_TOP = 1_000


@dataclass(eq=False, repr=False)
class Network(Model):
    """`ProductNetwork` adds the ways to make one, and to derive one from another."""

    nodes: Sequence[Node]
    orders_: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int16))
    """State codes, nodes by orders, -1 where empty."""
    recipe_: Recipe | None = None
    """None for a network from a file."""
    rules: Rules = field(default_factory=Rules)
    em_history_: Sequence[float] = ()
    edited_: tuple[str, ...] = ()
    """The nodes whose tables were set by hand."""
    groups_: np.ndarray | None = None
    times_: np.ndarray | None = None
    notices_: tuple[Notice, ...] = ()
    prices: PriceList = field(default_factory=PriceList)
    estimates_: PriceList = field(default_factory=PriceList)
    """The prices that the totals of past orders suggest."""

    def __post_init__(self) -> None:
        self.nodes, self.n_rows_ = tuple(self.nodes), self.orders_.shape[1]
        self.orders_ = self.orders_.reshape(len(self.nodes), self.n_rows_)
        self.schema_ = schema_of(self.nodes)
        if not any(node.tier == TIERS[-1] for node in self.nodes):
            raise InputError(
                "No column is in the configuration tier, so there is nothing to recommend. Add one."
            )
        # Compiling now refuses a network that is too dense when it is made, not when it is first used.
        self.inference  # noqa: B018

    @cached_property
    def _inference(self) -> Inference:
        # The rules that most orders break matter most to the probabilities, so they are the last to stay loose.
        broken = breaches(self.rules, variables_of(self.nodes), self.orders_).by_rule
        return Inference(self.nodes, Rules.of(sorted(self.rules, key=lambda rule: -broken[rule])))

    @cached_property
    def _history(self) -> History:
        return History(self.inference.tree, self.orders_, self.inference.components)

    @property
    def inference(self) -> Inference:
        return self._inference

    @property
    def variables(self) -> Variables:
        """The nodes and their options, as rules and prices name them."""
        return self._inference.variables

    @property
    def forbidden(self) -> tuple[Pair, ...]:
        """The pairs that a rule excludes."""

        def typed(name: str, option: str) -> tuple[str, State]:
            return name, self.states[name][self.variables.locate(name, option)[1]]

        excluding = Rules.of(rule for rule in self.rules if rule.kind == "excludes")
        return tuple((typed(*one), typed(*other)) for one, other in excluding.pairs(self.variables))

    @property
    def history(self) -> History | None:
        return self._history if self.n_rows_ else None

    @property
    def edges(self) -> list[Edge]:
        return edges_of(self.nodes)

    @property
    def states(self) -> dict[str, tuple[State, ...]]:
        return {node.name: node.states for node in self.nodes}

    @property
    def tiers(self) -> dict[str, list[str]]:
        return {tier: [node.name for node in self.nodes if node.tier == tier] for tier in TIERS}

    def posteriors(self, evidence: Evidence | None = None) -> dict[str, dict[State, float]]:
        """The probability of each state of every node, given the answers."""
        values = iter(self._inference.whole.posterior({} if evidence is None else evidence)[0].tolist())
        return {node.name: dict(zip(node.states, values, strict=False)) for node in self.nodes}

    def explain(self, evidence: Evidence) -> pd.DataFrame:
        """The importance and directivity of each answer for each unanswered node."""
        return importance.explain(self._inference, evidence)

    def next_questions(self, evidence: Evidence) -> pd.DataFrame:
        """The open questions, ranked by what they are expected to tell about the components."""
        return importance.next_questions(self._inference, evidence)

    def top(
        self,
        evidence: Evidence,
        nodes: Sequence[str] | None = None,
        k: int = 5,
        *,
        budget: Any = None,
        seconds: float = 10.0,
    ) -> pd.DataFrame:
        """The k most probable valid joint states of `nodes`, by default the components, within a `budget`.

        With prices, the frame has a column `price`. If nothing is within the budget, it has the cheapest product,
        and `attrs["shortfall"]` says what is lacking. If the search takes more than `seconds`, the best found so
        far are returned with their exact probabilities, and `attrs["exact"]` is False.
        """
        inference = self._inference
        names = self.tiers[TIERS[-1]] if nodes is None else [nodes] if isinstance(nodes, str) else nodes
        targets = list(dict.fromkeys(inference.position(name) for name in names))
        if not targets or not 1 <= k <= MAX_TOP:
            raise InputError(f"Name at least one node and ask for 1 to {MAX_TOP:,} configurations.")
        return top_table(inference, self.prices, evidence, targets, int(k), budget, seconds)

    def complete(self, table: Any) -> pd.DataFrame:
        """The table with each row's empty cells set to their jointly most probable states."""
        return filled_table(self._inference.whole, as_frame(table, self.schema_.names))

    def sample(self, count: int, random_state: int = 0) -> pd.DataFrame:
        """Synthetic orders drawn from the network."""
        inference = self._inference.whole
        if inference.loose_nodes:
            raise InputError("The rules join too many nodes to draw orders from. Remove some of them.")
        return decoded(self.nodes, inference.drawn(count, random_state))

    def unpriced(self, names: Iterable[str]) -> list[str]:
        """The options of some nodes that can be sold but have no price."""
        lines, dead, options = self.prices.lines, self._inference.validity.dead, self.variables.options
        found = ((name, option) for name in names for option in options[name])
        return [": ".join(choice) for choice in found if choice not in lines and choice not in dead]

    def table(self, name: str) -> pd.DataFrame:
        """A node's probabilities: a row for each combination of its parents' states, a column for each state."""
        node = self._inference.node(name)
        parents = [self._inference.node(parent).states for parent in node.parents]
        index = pd.MultiIndex.from_product(parents, names=node.parents) if parents else None
        return pd.DataFrame(node.table.reshape(-1, len(node.states)), index, list(node.states), copy=True)
