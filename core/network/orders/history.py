"""What past orders say directly: which options were sold together, and how many orders are like this one."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from core.network.inference.junction import JunctionTree

FEW_ORDERS = 10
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


def _packed(flags: np.ndarray) -> np.ndarray:
    return np.packbits(np.pad(flags, (0, -len(flags) % 64))).view(np.uint64)


class History:
    """Past orders as one bit set for each state."""

    def __init__(self, tree: JunctionTree, codes: np.ndarray, components: Sequence[int]) -> None:
        self.tree, self.components, self.size = tree, list(components), codes.shape[1]
        self.bits = np.array(
            [
                _packed(own == code)
                for own, size in zip(codes, tree.sizes, strict=True)
                for code in range(size)
            ]
        )
        self.everyone = _packed(np.ones(self.size, bool))
        self._together: dict[tuple[int, int], np.ndarray] = {}
        self._codes = codes

    def similar(self, codes: np.ndarray, enough: int | None = None) -> np.ndarray:
        """For each order, how many past ones give all its answers. Counting may stop at `enough`."""
        slots = np.where(codes < 0, -1, codes + self.tree.offsets[:-1, None]).T
        return _count_matches(self.bits, self.everyone, np.ascontiguousarray(slots), enough or self.size)

    def _sold(self, first: int, second: int) -> np.ndarray:
        if (first, second) not in self._together:
            # Code -1 lands in the extra row or column.
            sold = np.zeros((self.tree.sizes[first] + 1, self.tree.sizes[second] + 1), bool)
            sold[self._codes[first], self._codes[second]] = True
            sold[-1], sold[:, -1] = True, True
            self._together[first, second] = sold
        return self._together[first, second]

    def unsold_pair(self, codes: np.ndarray) -> np.ndarray:
        """For each order, two components whose options no past order combines; -1 twice if there are none."""
        pairs = np.full((codes.shape[1], 2), -1)
        for position, first in enumerate(self.components):
            for second in self.components[position + 1 :]:
                if not (sold := self._sold(first, second)).all():
                    pairs[~sold[codes[first], codes[second]]] = first, second
        return pairs
