"""The model that users hold: a Bayesian network that is learned or read, updated and edited."""

import copy
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from core.errors import InputError, Notice, quoted
from core.network.files import formats
from core.network.inference.nodes import Edge, Node, checked_table, edges_of, parents_of
from core.network.learning.edits import HandTable, with_hand_tables
from core.network.learning.recipe import (
    Recipe,
    learn_nodes,
    learning_notices,
    projected_nodes,
    updated_nodes,
    wired,
)
from core.network.orders.encoding import Tiers, describe, read_orders, tier_by_name
from core.network.orders.queries import Network
from core.network.orders.updating import read_new_orders
from core.prices import PriceList, read_prices
from core.rules import Pair, Rules, breaches, read_rules
from core.store import stored, write_atomically
from core.study import PRESET, Progress, silent
from core.tables import Kind, as_frame
from core.validation import Splitter


@stored("network")
@dataclass(eq=False, repr=False)
class ProductNetwork(Network):
    """Build one with `learn` or `read`. It never changes: editing and updating return a new network.

    Evidence maps a node to a state, to 'not X' or 'probably X', to a list of acceptable states, or to a dict
    of likelihoods. None means "don't know".
    """

    @classmethod
    def learn(
        cls,
        table: Any,
        *,
        tiers: Tiers | None = None,
        edges: Sequence[Edge] | None = None,
        preset: str = "default",
        prior: float = 1.0,
        bins: int = 4,
        bands: Mapping[str, Sequence[float]] | None = None,
        kinds: Mapping[str, Kind] | None = None,
        groups: Any = None,
        times: Any = None,
        random_state: int = 0,
        progress: Progress = silent,
    ) -> "ProductNetwork":
        """Learn from one order a row. Without `tiers` all columns are components; without `edges` they are learned.

        `prior` is the number of imaginary orders spread evenly over each table; the published `preset` has none.
        A number is cut into `bins` bands, or at the rising values that `bands` gives for its column.
        `groups` and `times` have a value for each order, and decide how validation splits them.
        """
        PRESET.check(preset)
        table = as_frame(table)
        if not len(table):
            raise InputError("The table has no rows. Give one past order a row.")
        if not 0 <= prior < np.inf or not 2 <= bins <= 100:
            raise InputError(f"The prior must be 0 or more and bins from 2 to 100, not {prior} and {bins}.")
        for name, cuts in (bands or {}).items():
            if not (np.diff([-np.inf, *cuts, np.inf]) > 0).all():
                raise InputError(
                    f"The bands of '{name}' must be cut at rising numbers, not at {quoted(cuts)}."
                )
        nodes, notices = describe(table, tiers, int(bins), kinds or {}, bands or {})
        if edges is not None:
            edges = edges_of(wired(nodes, parents_of(nodes, list(edges))))
        recipe = Recipe(
            None if edges is None else tuple(edges),
            0.0 if preset == "published" else float(prior),
            random_state,
        )
        splitter = Splitter.of(np.zeros((len(table), 1)), groups, times)
        orders = read_orders(nodes, table)
        for at, (_, values) in orders.others.items():
            raise InputError(
                f"Column '{nodes[at].name}' mixes {quoted(values)} with other kinds of value. Use one kind."
            )
        codes = orders.codes
        nodes, history = learn_nodes(nodes, codes, recipe, progress)
        return cls(
            nodes,
            codes,
            recipe,
            em_history_=history,
            groups_=None if groups is None else splitter.units,
            times_=splitter.times,
            notices_=(*notices, *learning_notices(nodes, codes, recipe)),
        )

    @classmethod
    def as_published(cls, table: Any, **settings: Any) -> "ProductNetwork":
        """`learn` by maximum likelihood, as the paper does: what was never sold is impossible."""
        return cls.learn(table, preset="published", **settings)

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "ProductNetwork":
        """Open a BIF, XMLBIF, XDSL or NET file."""
        try:
            with Path(path).open("rb") as file:
                data = file.read(formats.MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot open '{path}': {error.strerror}.") from error
        return cls.from_bytes(data, Path(path).name)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "ProductNetwork":
        """The network in the contents of a file, in the format that `name` ends in."""
        nodes, notices = formats.read_nodes(data, name)
        text = (
            "The file has no tiers: roots count as the customer, leaves as components, the rest as functions."
        )
        return cls(nodes, notices_=(*notices, Notice("tiers_assumed", text, "info")))

    def export(self, name: str) -> bytes:
        """The contents of a network file, in the format that `name` ends in."""
        if self.rules:
            raise InputError(
                "Network files cannot hold forbidden pairs or other rules. Save a .dwm file, or remove the rules."
            )
        return formats.file_bytes(self.nodes, name)

    def write(self, path: str | os.PathLike[str]) -> None:
        """Save the nodes, edges and tables as BIF, XMLBIF, XDSL or NET. Only a .dwm file keeps tiers and orders."""
        data = self.export(Path(path).name)
        with write_atomically(path) as file:
            file.write(data)

    def to_pgmpy(self) -> Any:
        """The nodes, edges and tables as a `DiscreteBayesianNetwork`. Rules are not part of it."""
        return formats.to_pgmpy(self.nodes)

    def update(self, table: Any, progress: Progress = silent) -> "ProductNetwork":
        """Learn from new orders, with the present posterior as the prior. The edges stay; options may be new.

        Orders that the network has already learned from are left out.
        """
        nodes, codes, notices = read_new_orders(self.nodes, self.orders_, as_frame(table, self.schema_.names))
        nodes, history = updated_nodes(nodes, codes, self.recipe_.prior if self.recipe_ else 1.0, progress)
        count = codes.shape[1]
        notices.insert(0, Notice("updated", f"Updated with {count:,} new orders.", "info"))

        def extended(ranks: np.ndarray | None) -> np.ndarray | None:
            """New orders come after the old ones, each in a group of its own."""
            return None if ranks is None else np.append(ranks, ranks.max() + 1 + np.arange(count))

        return replace(
            self,
            nodes=tuple(nodes),
            orders_=np.hstack([self.orders_, codes]),
            groups_=extended(self.groups_),
            times_=extended(self.times_),
            em_history_=history,
            notices_=(*self.notices_, *notices),
        )

    def with_rules(self, table: Any) -> "ProductNetwork":
        """The network under exactly the rules in a table with the columns Node, Option, Rule, Other node, Other option.

        Its notices name the options that they kill, and count the past orders that break them.
        """
        rules = table if isinstance(table, Rules) else read_rules(as_frame(table), self.variables)
        ruled = replace(self, rules=rules)
        found = [
            *ruled.inference.validity.notices(),
            *breaches(rules, self.variables, self.orders_).notices(),
        ]
        ruled.notices_ = (
            *(notice for notice in self.notices_ if not notice.name.startswith("rules_")),
            *found,
        )
        return ruled

    def with_forbidden(self, pairs: Sequence[Pair]) -> "ProductNetwork":
        """The network in which exactly these pairs, each ((node, state), (node, state)), exclude each other."""

        def spelled(name: str, state: Any) -> tuple[str, str]:
            at, code = self._inference.locate(name, state)
            return self.nodes[at].name, str(self.nodes[at].states[code])

        excluding = Rules.excluding((spelled(*one), spelled(*other)) for one, other in pairs)
        others = [rule for rule in self.rules if rule.kind != "excludes"]
        return self.with_rules(Rules.of([*others, *(rule.spelled(self.variables) for rule in excluding)]))

    def with_prices(self, table: Any) -> "ProductNetwork":
        """The network with the price list in a table with the columns Node, Option and Price.

        A node that the table has needs a price for every option that can be sold.
        """
        priced = copy.copy(self)
        if isinstance(table, PriceList):
            priced.prices = table
            return priced
        priced.prices = read_prices(as_frame(table), self.variables)
        if missing := priced.unpriced(dict.fromkeys(line.node for line in priced.prices)):
            raise InputError(
                f"The price list has no row for {quoted(missing)}. Add a price, or 0 if it costs nothing."
            )
        return priced

    def _retiered(self, tiers: Tiers) -> tuple[Node, ...]:
        moved = {self._inference.node(name).name: tier for name, tier in tier_by_name(tiers).items()}
        return tuple(replace(node, tier=moved.get(node.name, node.tier)) for node in self.nodes)

    def with_tiers(self, tiers: Tiers) -> "ProductNetwork":
        """The network with some nodes moved to other tiers."""
        parents_of(nodes := self._retiered(tiers), self.edges)
        return replace(self, nodes=nodes)

    def with_edges(
        self, edges: Sequence[Edge] | None, progress: Progress = silent, *, tiers: Tiers | None = None
    ) -> "ProductNetwork":
        """The network with these edges or, given None, with edges searched for anew, perhaps under new `tiers`.

        A table that was edited by hand stays unless it loses a parent that it depends on.
        """
        nodes = self._retiered(tiers or {})
        if self.recipe_ is None:
            if edges is None:
                raise InputError(
                    "A network from a file has no orders to search for edges in. Give the edges."
                )
            rewired = replace(self, nodes=projected_nodes(nodes, edges))
        else:
            recipe = replace(self.recipe_, edges=None if edges is None else tuple(edges))
            learned, history = learn_nodes(nodes, self.orders_, recipe, progress)
            rewired = replace(self, nodes=learned, recipe_=recipe, em_history_=history)
        return rewired.with_hand_tables(self.hand_tables)

    @property
    def hand_tables(self) -> dict[str, HandTable]:
        """The tables that were edited by hand, in a form that another network can take over."""
        return {node.name: HandTable.of(node, self.nodes) for node in self.nodes if node.name in self.edited_}

    def with_hand_tables(self, tables: Mapping[str, HandTable], *notices: Notice) -> "ProductNetwork":
        """The network with as many of these tables as fit it. Its notices name the others."""
        if not (tables or notices):
            return self
        nodes, kept, found = with_hand_tables(self.nodes, tables)
        earlier = [notice for notice in self.notices_ if not notice.name.startswith("edits_")]
        return replace(self, nodes=nodes, edited_=kept, notices_=(*earlier, *notices, *found))

    def with_table(self, name: str, probabilities: Any) -> "ProductNetwork":
        """The network with a node's probabilities replaced, laid out as `table` gives them."""
        old = self._inference.node(name)
        new = replace(old, table=checked_table(old.name, probabilities, old.table.shape))
        nodes = tuple(new if node is old else node for node in self.nodes)
        return replace(self, nodes=nodes, edited_=tuple(dict.fromkeys((*self.edited_, old.name))))
