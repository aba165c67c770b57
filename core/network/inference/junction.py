"""A junction tree that is compiled once and answers a batch of evidence sets in one pass.

Evidence is a matrix of likelihoods with a row for each state of each node and a column for each set.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from core.errors import InputError
from core.network.inference import beam, kernels
from core.network.inference.triangulation import Clique, Scope, cell_count, triangulate

MAX_CELLS = 20_000_000
_MAX_INDEX_ENTRIES = 200_000_000
_CACHED_VALUES = 1 << 17
_WORKSPACE_VALUES = 1 << 23


class JunctionTree:
    """The tree's shape. Probabilities are passed in as `potentials`, so that EM can change them."""

    def __init__(
        self, sizes: Sequence[int], scopes: Sequence[Scope], cliques: list[Clique] | None = None
    ) -> None:
        self.sizes, self.scopes = list(sizes), list(scopes)
        self.cliques = cliques or triangulate(sizes, scopes)
        self.cells = cell_count(sizes, self.cliques)
        self.clique_cells = [self._cells(clique.members) for clique in self.cliques]
        self.offsets = np.cumsum([0, *sizes])
        self.states = int(self.offsets[-1])
        self.owners = np.repeat(np.arange(len(sizes)), sizes)
        """The node of each row of a likelihood matrix."""
        self._lay_out()
        # Few enough lanes to stay in the cache, but enough to vectorise while memory allows.
        wanted = min(max(_CACHED_VALUES // self.cells, 32), 256)
        self.lanes = max(1, min(wanted, _WORKSPACE_VALUES // self.cells))

    def _cells(self, scope: Scope) -> int:
        return prod(self.sizes[node] for node in scope)

    def _index(self, position: int, scope: Scope) -> np.ndarray:
        """For each cell of a clique, the cell of a table over `scope` that agrees with it."""
        strides = {node: self._cells(scope[axis + 1 :]) for axis, node in enumerate(scope)}
        index = np.zeros(1, np.uint32)
        for node in reversed(self.cliques[position].members):
            steps = np.arange(self.sizes[node], dtype=np.uint32) * strides.get(node, 0)
            index = (steps[:, None] + index).ravel()
        return index

    def _lay_out(self) -> None:
        holders: list[list[int]] = [[] for _ in self.sizes]
        for position in sorted(range(len(self.cliques)), key=self.clique_cells.__getitem__):
            for node in self.cliques[position].members:
                holders[node].append(position)
        separators = [self._cells(clique.separator) for clique in self.cliques]
        inputs: list[list[tuple[int, Scope]]] = [[] for _ in self.cliques]
        for node, positions in enumerate(holders):
            inputs[positions[0]].append((int(self.offsets[node]), (node,)))
        slots = [self.states]
        for clique, separator in zip(self.cliques, separators, strict=True):
            if clique.parent is not None:
                inputs[clique.parent].append((slots[-1], clique.separator))
            slots.append(slots[-1] + separator)
        entries = [cells * len(entering) for cells, entering in zip(self.clique_cells, inputs, strict=True)]
        if self.cells > MAX_CELLS or sum(entries) > _MAX_INDEX_ENTRIES:
            widest = max(len(clique.members) for clique in self.cliques)
            raise InputError(
                f"The network is too dense for exact inference: its junction tree needs {self.cells:,} cells "
                f"(the limit is {MAX_CELLS:,}, less where many cliques meet) and its widest clique joins "
                f"{widest} nodes. Remove edges, or merge states."
            )
        self.first_cells = np.cumsum([0, *self.clique_cells])
        first_inputs = np.cumsum([0, *entries])
        self.residuals = np.array(self.clique_cells) // separators
        columns: list[Any] = [
            self.first_cells[:-1],
            slots[:-1],
            separators,
            self.residuals,
            first_inputs[:-1],
        ]
        self.table = np.column_stack([*columns, [len(entering) for entering in inputs]]).astype(np.int64)
        self._indexes = np.empty(sum(entries), np.uint32)
        for position, entering in enumerate(inputs):
            rows = self._indexes[first_inputs[position] : first_inputs[position + 1]]
            for row, (slot, scope) in zip(
                rows.reshape(-1, self.clique_cells[position]), entering, strict=True
            ):
                row[:] = self._index(position, scope) + slot
        self._owners = np.repeat(np.arange(len(self.sizes) + len(separators)), self.sizes + separators)
        members = [set(clique.members) for clique in self.cliques]
        homes = [
            next(at for at in holders[scope[-1]] if members[at].issuperset(scope)) for scope in self.scopes
        ]
        self._factors = [
            (slice(self.first_cells[home], self.first_cells[home + 1]), self._index(home, scope))
            for home, scope in zip(homes, self.scopes, strict=True)
        ]

    def potentials(self, tables: Sequence[np.ndarray]) -> np.ndarray:
        """The product of the tables, one for each scope, laid out over the cliques."""
        potentials = np.ones(self.cells)
        for table, (cells, index) in zip(tables, self._factors, strict=True):
            potentials[cells] *= table.ravel()[index]
        return potentials

    @cached_property
    def families(self) -> sparse.csr_array:
        """The matrix that adds clique cells up into the cells of all tables, one table after another."""
        starts = np.cumsum([0, *map(self._cells, self.scopes)])
        rows = np.concatenate(
            [index + start for (_, index), start in zip(self._factors, starts[:-1], strict=True)]
        )
        columns = np.concatenate([np.arange(cells.start, cells.stop) for cells, _ in self._factors])
        return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(starts[-1], self.cells))

    def collected(
        self, potentials: np.ndarray, likelihoods: np.ndarray, summed: np.ndarray | None = None
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Blocks of evidence sets, each with its beliefs and log masses after the inward pass.

        `summed` is how many of each clique's innermost cells are added up before the rest are maximised;
        by default all are. The blocks share one workspace, which bounds the memory.
        """
        count = likelihoods.shape[1]
        summed = self.residuals if summed is None else summed
        workspace = np.empty(self.cells * min(count, self.lanes))
        for start in range(0, count, self.lanes):
            block = slice(start, min(start + self.lanes, count))
            beliefs = workspace[: self.cells * (block.stop - start)].reshape(self.cells, -1)
            evidence = np.ascontiguousarray(likelihoods[:, block], dtype=np.float64)
            yield (
                block,
                beliefs,
                kernels.collect(self.table, self._indexes, potentials, summed, evidence, beliefs),
            )

    def calibrated(
        self, potentials: np.ndarray, likelihoods: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """Blocks of evidence sets, each with its clique posteriors, node posteriors and log masses."""
        for block, beliefs, log_mass in self.collected(potentials, likelihoods):
            yield (
                block,
                beliefs,
                kernels.distribute(self.table, self._indexes, beliefs)[: self.states],
                log_mass,
            )

    def log_mass(
        self, potentials: np.ndarray, likelihoods: np.ndarray, summed: np.ndarray | None = None
    ) -> np.ndarray:
        masses = np.empty(likelihoods.shape[1])
        for block, _, log_mass in self.collected(potentials, likelihoods, summed):
            masses[block] = log_mass
        return masses

    def marginals(self, potentials: np.ndarray, likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every state's posterior under each evidence set, and each set's log mass."""
        posteriors, masses = np.empty(likelihoods.shape), np.empty(likelihoods.shape[1])
        for block, _, marginals, log_mass in self.calibrated(potentials, likelihoods):
            posteriors[:, block], masses[block] = marginals, log_mass
        return posteriors, masses

    def assignments(
        self, potentials: np.ndarray, likelihoods: np.ndarray, random: np.random.Generator | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """States (nodes by sets) with log masses: the jointly most probable, or drawn if `random` is given."""
        count = likelihoods.shape[1]
        codes, masses = np.empty((len(self.sizes), count), np.int16), np.empty(count)
        summed = None if random else np.ones_like(self.residuals)
        for block, beliefs, log_mass in self.collected(potentials, likelihoods, summed):
            draws = random.random((len(self.cliques), len(log_mass))) if random else np.empty((0, 0))
            slots = kernels.trace(self.table, self._indexes, self._owners, beliefs, draws)
            codes[:, block], masses[block] = slots[: len(self.sizes)] - self.offsets[:-1, None], log_mass
        return codes, masses

    def cheapest(self, potentials: np.ndarray, costs: np.ndarray) -> tuple[float, np.ndarray]:
        """The least total of a cost for each state over all possible assignments, and that below each cell."""
        cells = np.empty(self.cells)
        return beam.cheapest(self.table, self._indexes, potentials, costs, cells), cells

    def indicators(self, codes: np.ndarray) -> np.ndarray:
        """Likelihoods for states given as codes, nodes by sets, where -1 is unknown."""
        given, own = codes[self.owners], (np.arange(self.states) - self.offsets[self.owners]).astype(np.int16)
        return (given < 0) | (given == own[:, None])

    def stating(self, nodes: Sequence[int], codes: np.ndarray) -> np.ndarray:
        """The codes of all nodes, from those of some (nodes by sets). The others are unknown."""
        stated = np.full((len(self.sizes), codes.shape[1]), -1, np.int16)
        stated[list(nodes)] = codes
        return stated

    def span(self, node: int) -> slice:
        """The rows of a likelihood or posterior matrix that belong to a node."""
        return slice(self.offsets[node], self.offsets[node + 1])
