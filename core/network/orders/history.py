"""What past orders say directly: which options were sold together, and how many orders are like this one."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from core.network.inference.junction import JunctionTree
from core.rules import option_bits, shared_orders

FEW_ORDERS = 10
# Where chance alone would have brought two options together this often, none at all has odds of one in twenty.
_EXPECTED_TOGETHER = 3
_WORDS_AT_ONCE = 128


@njit(cache=True, nogil=True)
def _count_matches(bits: np.ndarray, everyone: np.ndarray, slots: np.ndarray, enough: int) -> np.ndarray:
    counts = np.zeros(len(slots), np.int64)
    block = np.empty(_WORDS_AT_ONCE, np.uint64)
    for row in range(len(slots)):
        for start in range(0, len(everyone), _WORDS_AT_ONCE):
            matches = block[: len(everyone) - start]
            for word in range(len(matches)):
                matches[word] = everyone[start + word]
            left = np.uint64(1)
            for slot in slots[row]:
                if slot >= 0 and left:
                    own, left = bits[slot, start:], np.uint64(0)
                    for word in range(len(matches)):
                        matches[word] &= own[word]
                        left |= matches[word]
            for word in range(len(matches) if left else 0):
                while matches[word]:
                    matches[word] &= matches[word] - np.uint64(1)
                    counts[row] += 1
            if counts[row] >= enough:
                break
    return counts


class History:
    """Past orders as one bit set for each state."""

    def __init__(self, tree: JunctionTree, codes: np.ndarray, components: Sequence[int]) -> None:
        self.tree, self.components, self.size = tree, list(components), codes.shape[1]
        self.bits = option_bits(codes, tree.sizes)
        self.everyone = option_bits(np.zeros((1, self.size), np.int8), [1])[0]
        self._apart: dict[int, np.ndarray] = {}

    def similar(self, codes: np.ndarray, enough: int | None = None) -> np.ndarray:
        """For each order, how many past ones give all its answers. Counting may stop at `enough`."""
        slots = np.where(codes < 0, -1, codes + self.tree.offsets[:-1, None]).T
        return _count_matches(self.bits, self.everyone, np.ascontiguousarray(slots), enough or self.size)

    def _apart_from(self, slot: int) -> np.ndarray:
        """The components' states that were never sold with this one, although chance would have had it so."""
        if slot not in self._apart:
            together = shared_orders(self.bits, self.bits[slot])
            # Only orders that state both components count.
            owner = self.tree.owners[slot]
            sizes, starts = self.tree.sizes, self.tree.offsets[:-1]
            own = np.add.reduceat(together, starts).repeat(sizes)
            others = self._stated_with(owner)
            expected = own * others / np.add.reduceat(others, starts).repeat(sizes).clip(1)
            apart = (together == 0) & (expected >= _EXPECTED_TOGETHER) & (self.tree.owners > owner)
            self._apart[slot] = np.flatnonzero(apart & np.isin(self.tree.owners, self.components))
        return self._apart[slot]

    def _stated_with(self, node: int) -> np.ndarray:
        return shared_orders(self.bits, np.bitwise_or.reduce(self.bits[self.tree.span(node)]))

    def unsold_pair(self, codes: np.ndarray) -> np.ndarray:
        """For each order, two components whose options past orders keep apart; -1 twice if there are none."""
        pairs = np.full((codes.shape[1], 2), -1)
        for first in self.components:
            for code in set(codes[first].tolist()) - {-1}:
                if len(apart := self._apart_from(self.tree.offsets[first] + code)):
                    rows, seconds = np.flatnonzero(codes[first] == code), self.tree.owners[apart]
                    found = codes[np.ix_(seconds, rows)] == (apart - self.tree.offsets[seconds])[:, None]
                    hit = found.any(axis=0)
                    pairs[rows[hit], 0], pairs[rows[hit], 1] = first, seconds[found.argmax(axis=0)[hit]]
        return pairs
