"""Named nodes and answers on top of the junction tree."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.network.inference.junction import JunctionTree
from core.network.inference.nodes import Evidence, Node, scopes_of, unknown_node
from core.network.inference.ranking import LikeliestProducts
from core.rules import Pair, allowed_tables
from core.tables import find_column

_CLASH_SEARCH_CELLS = 300_000_000


def is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    return not isinstance(value, list | tuple | np.ndarray) and bool(pd.isna(value))


class Inference:
    """A compiled network. It never changes, so threads can share it."""

    def __init__(self, nodes: Sequence[Node], forbidden: Sequence[Pair] = ()) -> None:
        self.nodes = list(nodes)
        self.positions = {node.name: at for at, node in enumerate(nodes)}
        self.names = pd.array(list(self.positions), dtype="str")
        sizes = [len(node.states) for node in nodes]
        allowed = allowed_tables(forbidden, self.locate, sizes)
        self.tables = [*(node.table for node in nodes), *(table.astype(float) for table in allowed.values())]
        self.tree = JunctionTree(sizes, [*scopes_of(nodes), *allowed])
        self.spans = [self.tree.span(at) for at in range(len(nodes))]
        self.potentials = self.tree.potentials(self.tables)
        prior, log_mass = self.marginals(np.ones((self.tree.states, 1)))
        if log_mass[0] == -np.inf:
            raise InputError(
                "The forbidden pairs leave no product that can be built. Allow one of them again."
            )
        self.prior = prior[:, 0]

    @cached_property
    def likeliest_products(self) -> LikeliestProducts:
        return LikeliestProducts(self.tree, self.tables, self.tier("configuration"))

    def position(self, name: Any) -> int:
        if (
            found := find_column(str(name), self.positions) if str(name) not in self.positions else str(name)
        ) is None:
            raise unknown_node(name, list(self.positions))
        return self.positions[found]

    def node(self, name: Any) -> Node:
        return self.nodes[self.position(name)]

    def locate(self, name: Any, state: Any) -> tuple[int, int]:
        """The position of a node and the code of one of its states."""
        return self.position(name), self.node(name).code(state)

    def tier(self, tier: str) -> list[int]:
        return [at for at, node in enumerate(self.nodes) if node.tier == tier]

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
        named = [
            f"'{self.nodes[at].name}' = '{given[at]}'" for at in self.clash(*self.read(evidence), effort)
        ]
        if len(named) == 1:
            return InputError(f"The answer {named[0]} is impossible in this network. Change or remove it.")
        return InputError(
            f"These answers are impossible together: {' and '.join(named)}. Change or remove one of them."
        )

    def posterior(self, evidence: Evidence) -> tuple[np.ndarray, np.ndarray, list[int]]:
        """Every state's posterior, then what `read` returns. Impossible answers are refused."""
        likelihood, answered = self.read(evidence)
        posterior, log_mass = self.marginals(likelihood[:, None])
        if log_mass[0] == -np.inf:
            raise self.refusal(evidence)
        return posterior[:, 0], likelihood, answered
