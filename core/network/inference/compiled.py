"""Named nodes and answers on top of the junction tree."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, compress, islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.network.inference.junction import JunctionTree
from core.network.inference.likeliest import LikeliestProducts
from core.network.inference.nodes import TIERS, Evidence, Node, scopes_of, unknown_node
from core.network.inference.ranking import Ranker
from core.network.inference.ruled import clashing_slots, is_held, quick_cliques, rule_tables
from core.network.inference.triangulation import triangulate
from core.rules import Rules, Variables, because, validity_of
from core.tables import find_column

_CLASH_SEARCH_CELLS = 300_000_000
_MOST_RANKERS = 4


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return not isinstance(value, list | tuple | np.ndarray) and bool(pd.isna(value))


def variables_of(nodes: Sequence[Node]) -> Variables:
    """The nodes as rules and prices name them. Its slots are the junction tree's."""
    return Variables({node.name: node.states for node in nodes})


class Inference:
    """A compiled network. It never changes, so threads can share it.

    Rules that would slow its tree stay loose, the later ones first, unless it must be `whole`.
    """

    def __init__(self, nodes: Sequence[Node], rules: Rules | None = None, *, whole: bool = False) -> None:
        self.nodes, self.rules = list(nodes), rules or Rules()
        self.variables = variables_of(nodes)
        self.positions, self.validity = self.variables.positions, validity_of(self.rules, self.variables)
        self.names = pd.array(list(self.positions), dtype="str")
        sizes, families = self.variables.sizes, scopes_of(nodes)
        self.components = self.tier(TIERS[-1])
        tables = rule_tables(self.rules, self.variables)
        if whole:
            cliques = triangulate(sizes, [*families, *tables])
        else:
            cliques = quick_cliques(sizes, families, list(tables), set(self.components))
        held = {scope: table for scope, table in tables.items() if is_held(scope, cliques)}
        loose = {scope: table for scope, table in tables.items() if scope not in held}
        self.tables = [*(node.table for node in nodes), *(table.astype(float) for table in held.values())]
        self.tree = JunctionTree(sizes, [*families, *held], cliques)
        self.loose_nodes = {node for scope in loose for node in scope}
        self._clashes, self._rankers = (
            clashing_slots(loose, self.tree.offsets),
            dict[tuple[int, ...], Ranker](),
        )
        self.spans = [self.tree.span(at) for at in range(len(nodes))]
        self.potentials = self.tree.potentials(self.tables)
        prior, log_mass = self.marginals(np.ones((self.tree.states, 1)))
        if log_mass[0] == -np.inf:
            raise InputError(
                "The rules leave no product that this network holds possible. Remove one of them."
            )
        self.prior = prior[:, 0]

    @cached_property
    def _whole(self) -> "Inference | None":
        try:
            return Inference(self.nodes, self.rules, whole=True)
        except InputError:
            return None

    @property
    def whole(self) -> "Inference":
        """The network with every rule in its tree, however slow, or itself if no tree can hold them."""
        return self._whole or self if self.loose_nodes else self

    def valid_share(self, likelihood: np.ndarray) -> float:
        """How much of the probability of some answers keeps the loose rules too, as far as that can be known."""
        if self.whole is self:
            return 1.0
        return float(np.exp(self.whole.log_mass(likelihood[:, None]) - self.log_mass(likelihood[:, None]))[0])

    def ranker(self, targets: Sequence[int]) -> Ranker:
        key = tuple(targets)
        if (found := self._rankers.get(key)) is None:
            found = Ranker(self.tree, self.tables, targets, self._clashes)
            if len(self._rankers) < _MOST_RANKERS:
                self._rankers[key] = found
        return found

    @cached_property
    def likeliest_products(self) -> LikeliestProducts:
        return LikeliestProducts(self.ranker(self.components))

    def allowed(self, likelihood: np.ndarray) -> dict[str, list[str]]:
        """The options that are left for each node of which a likelihood rules some out."""
        variables, is_left = self.variables, (likelihood > 0).tolist()
        owners = sorted({variables.owners[slot] for slot in np.flatnonzero(likelihood == 0).tolist()})
        return {
            self.nodes[at].name: list(
                compress(variables.options[self.nodes[at].name], is_left[self.spans[at]])
            )
            for at in owners
        }

    def narrowed(self, likelihood: np.ndarray) -> np.ndarray:
        """A likelihood without the options that loose rules block. The tree sees to the other rules."""
        if not self.loose_nodes:
            return likelihood
        narrowed = likelihood.copy()
        narrowed[
            [self.variables.slots[choice] for choice in self.validity.blocked(self.allowed(likelihood))]
        ] = 0
        return narrowed

    def position(self, name: Any) -> int:
        found = str(name) if str(name) in self.positions else find_column(str(name), self.positions)
        if found is None:
            raise unknown_node(name, list(self.positions))
        return self.positions[found]

    def node(self, name: Any) -> Node:
        return self.nodes[self.position(name)]

    def locate(self, name: Any, state: Any) -> tuple[int, int]:
        """The position of a node and the code of one of its states."""
        return self.position(name), self.node(name).code(state)

    def tier(self, tier: str) -> list[int]:
        return [at for at, node in enumerate(self.nodes) if node.tier == tier]

    def named(self, targets: Sequence[int], codes: Iterable[int]) -> dict[str, str]:
        """The option that each of some nodes has, as rules and prices name it."""
        choices, starts = self.variables.choices, self.variables.starts
        return dict(choices[starts[at] + code] for at, code in zip(targets, codes, strict=True))

    def drawn(self, count: int, random_state: int) -> np.ndarray:
        """The codes of orders drawn at random."""
        nothing = np.broadcast_to(1.0, (self.tree.states, count))
        return self.tree.assignments(self.potentials, nothing, np.random.default_rng(random_state))[0]

    def marginals(self, likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.tree.marginals(self.potentials, likelihoods)

    def log_mass(self, likelihoods: np.ndarray) -> np.ndarray:
        return self.tree.log_mass(self.potentials, likelihoods)

    def weights(self, at: int, answer: Any) -> np.ndarray:
        return self.nodes[at].likelihood(answer, self.prior[self.spans[at]])

    def read(self, evidence: Evidence) -> tuple[np.ndarray, list[int]]:
        """The likelihood of every state, and the nodes answered. An empty answer is "don't know"."""
        likelihood, answered = np.ones(self.tree.states), []
        for name, answer in evidence.items():
            at = self.position(name)
            if not is_blank(answer) and not self.nodes[at].is_missing(answer):
                likelihood[self.spans[at]] = self.weights(at, answer)
                answered.append(at)
        return likelihood, answered

    def subsets(self, likelihood: np.ndarray, answered: Sequence[int], kept: np.ndarray) -> np.ndarray:
        """An evidence set for each column of `kept`, which says for each answer whether it counts."""
        counts = np.zeros((len(self.nodes), kept.shape[1]), bool)
        counts[answered] = kept
        return np.where(counts.repeat(self.tree.sizes, axis=0), likelihood[:, None], 1.0)

    def clash(self, likelihood: np.ndarray, answered: Sequence[int], effort: float) -> list[int]:
        """The smallest set of answers that cannot hold together.

        Dropping answers one by one gives a set with none to spare. Smaller sets elsewhere are then tried
        by size, until one size would take more than `effort` cells.
        """

        def impossible(kept: np.ndarray) -> np.ndarray:
            return self.log_mass(self.subsets(likelihood, answered, kept)) == -np.inf

        needed = np.ones((len(answered), 1), bool)
        for answer in range(len(answered)):
            needed[answer] = False
            needed[answer] = ~impossible(needed)
        for size in range(1, int(needed.sum())):
            if comb(len(answered), size) * max(self.tree.cells, 1_000) > effort:
                break
            candidates = combinations(range(len(answered)), size)
            while batch := list(islice(candidates, 1024)):
                kept = np.zeros((len(answered), len(batch)), bool)
                kept[np.array(batch).T, np.arange(len(batch))] = True
                if (found := impossible(kept)).any():
                    return [answered[answer] for answer in batch[found.argmax()]]
        return [answered[answer] for answer in np.flatnonzero(needed).tolist()]

    def refusal(self, evidence: Evidence, effort: float = _CLASH_SEARCH_CELLS) -> InputError:
        """The error for answers that have no probability."""
        given = {self.position(name): answer for name, answer in evidence.items()}
        likelihood, answered = self.read(evidence)
        rules = self.validity.against(self.allowed(likelihood))
        if self.log_mass(likelihood[:, None])[0] == -np.inf or not rules:
            clashing = self.clash(likelihood, answered, effort)
            rules = self.validity.against(
                {
                    name: own
                    for name, own in self.allowed(likelihood).items()
                    if self.positions[name] in clashing
                }
            )
        else:
            ruled = {name for rule in rules for name in (rule.node, rule.other)}
            clashing = [at for at in answered if self.nodes[at].name in ruled]
        named = [f"'{self.nodes[at].name}' = '{given[at]}'" for at in clashing]
        why = f", because {because(rules)}" if rules else ""
        if len(named) == 1:
            return InputError(
                f"The answer {named[0]} is impossible in this network{why}. Change or remove it."
            )
        return InputError(
            f"These answers are impossible together: {' and '.join(named)}{why}. Change or remove one of them."
        )

    def posterior(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Every state's posterior, then what `read` returns. Impossible answers are refused."""
        likelihood, answered = self.read(evidence)
        likelihood = self.narrowed(likelihood)
        posterior, log_mass = self.marginals(likelihood[:, None])
        if log_mass[0] == -np.inf:
            raise self.refusal(evidence)
        return posterior[:, 0], likelihood, answered
