"""Regular two-level fractions and their blocks. A column is a product of base factors, written as their bits."""

from itertools import combinations
from string import ascii_lowercase

import numpy as np
import pyDOE3
from scipy.linalg import hadamard

from core.errors import InputError

_RESTARTS = 30


def fraction(factors: int, runs: int) -> np.ndarray:
    """(runs, factors) of 0 and 1, with the least aberration that exchanging generators finds.

    pyDOE3's own search tries every set of generators, which takes minutes from ten factors on.
    """
    base = runs.bit_length() - 1
    if runs != 2**base or not factors < runs <= 2**factors:
        allowed = [str(2**power) for power in range(factors.bit_length(), min(factors, 8) + 1)]
        raise InputError(
            f"A fraction of {factors} two-level factors has {', '.join(allowed)} runs, not {runs:,}."
        )
    own, low = [2**bit for bit in range(base)], (hadamard(runs) < 0).astype(np.int64)
    free, random = np.setdiff1d(np.arange(1, runs), own), np.random.default_rng(0)

    def improved(generators: np.ndarray) -> tuple[tuple[int, ...], list[int]]:
        """Minimum aberration is the least third, fourth... moment of how far the runs agree (Xu, 2003)."""
        moments: tuple[int, ...] = ()
        for at in list(range(len(generators))) * 3:
            others = np.delete(generators, at)
            offered = np.setdiff1d(free, others)
            agreeing = factors - low[[*own, *others]].sum(axis=0) - low[offered]
            every = np.array([(agreeing**power).sum(axis=1) for power in (3, 4, 5, 6)])
            best = np.lexsort(every[::-1])[0]
            generators[at], moments = offered[best], tuple(every[:, best])
        return moments, sorted(generators.tolist())

    generators = min(improved(random.permutation(free)[: factors - base]) for _ in range(_RESTARTS))[1]
    words = (
        "".join(ascii_lowercase[bit] for bit in range(base) if word >> bit & 1) for word in own + generators
    )
    return (pyDOE3.fracfact(" ".join(words)) > 0).astype(int)


def split_into_blocks(steps: np.ndarray, blocks: int) -> np.ndarray:
    """Each run's block, such that blocks hide no main effect and as few two-factor interactions as can be found."""
    runs, count, signs = len(steps), blocks.bit_length() - 1, 2 * steps - 1
    if blocks != 2**count:
        raise InputError(f"A two-level plan splits into 2, 4, 8... blocks, or one a replicate, not {blocks}.")
    # pyDOE3 lists runs in standard order, so the rows of this matrix are all the plan's contrasts.
    contrasts, cost = hadamard(runs), np.zeros(runs)
    effects = [(column, np.inf) for column in signs.T] + [(a * b, 1.0) for a, b in combinations(signs.T, 2)]
    effects += [(a * b * c, 1e-3) for a, b, c in combinations(signs.T, 3)]
    for column, weight in effects:
        cost[np.abs(contrasts @ column).argmax()] += weight
    cost[0], random = np.inf, np.random.default_rng(0)

    def found() -> tuple[float, list[int]]:
        hidden, words, total = np.zeros(1, dtype=int), [], 0.0
        for _ in range(count):
            added = cost[np.arange(runs)[:, None] ^ hidden].sum(axis=1)
            words.append(int(np.argmin(added + 0.01 * random.random(runs))))
            hidden, total = np.r_[hidden, hidden ^ words[-1]], total + added[words[-1]]
        return total, words

    total, words = min(found() for _ in range(_RESTARTS))
    if np.isinf(total):
        raise InputError(
            f"{blocks} blocks in {runs} runs would hide a main effect. Choose fewer blocks or more runs."
        )
    return 2 ** np.arange(count) @ (contrasts[words] < 0)
