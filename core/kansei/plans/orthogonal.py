"""Balanced orthogonal arrays: every pair of levels of every two elements appears equally often."""

from itertools import combinations, product
from math import lcm, prod

import numpy as np
from numba import njit

# The search rarely succeeds above this many rows; the algebraic constructions have no limit.
MOST_SEARCHED_ROWS = 72
SEARCH_BUDGET = 150_000_000


def row_step(sizes: list[int]) -> int:
    """An orthogonal array's number of rows is a multiple of this."""
    return lcm(*sizes, *(first * second for first, second in combinations(sizes, 2)))


def is_orthogonal(array: np.ndarray, sizes: list[int]) -> bool:
    """Whether every level, and every pair of levels of two columns, is equally frequent."""
    return all(
        np.ptp(np.bincount(array[:, at], minlength=size)) == 0 for at, size in enumerate(sizes)
    ) and all(
        np.ptp(np.bincount(array[:, a] * sizes[b] + array[:, b], minlength=sizes[a] * sizes[b])) == 0
        for a, b in combinations(range(len(sizes)), 2)
    )


def _exponent(number: int, base: int) -> int | None:
    exponent = round(np.log(number) / np.log(base))
    return exponent if base**exponent == number else None


def _smallest_factor(number: int) -> int:
    return next(factor for factor in range(2, number + 1) if number % factor == 0)


def _linear(sizes: list[int], rows: int, random: np.random.Generator) -> np.ndarray | None:
    """Rows are the vectors over a prime field, and each element reads its own subspace: L4, L8, L9, L16, L27..."""
    prime = _smallest_factor(rows)
    length, widths = _exponent(rows, prime), [_exponent(size, prime) or 0 for size in sizes]
    if length is None or not all(widths):
        return None
    points = np.array(list(product(range(prime), repeat=length)))
    vectors, place = points[:, ::-1], prime ** np.arange(length)
    weight = (vectors > 0).sum(axis=1)
    # Unit vectors come first, so that no row repeats. With odd weights alone, no two-level element is
    # confounded with the interaction of two others.
    spare = prime == 2 and len(sizes) <= rows // 2
    preferred = np.lexsort((np.arange(rows), spare & (weight % 2 == 0), weight != 1))
    for attempt in range(200):
        order = preferred if attempt == 0 else random.permutation(rows)
        free, bases = np.arange(rows) > 0, {}
        for element in np.argsort(sizes, kind="stable")[::-1]:
            span = np.zeros((1, length), dtype=int)
            basis: list[int] = []
            for number in order[free[order]]:
                added = np.vstack([(span + times * vectors[number]) % prime for times in range(1, prime)])
                if len(basis) < widths[element] and free[added @ place].all():
                    free[added @ place], span = False, np.vstack([span, added])
                    basis.append(int(number))
            if len(basis) < widths[element]:
                break
            bases[int(element)] = basis
        else:
            # Elements of one size take their columns in ascending order, as in Taguchi's tables.
            queues = {size: sorted(bases[at] for at in bases if sizes[at] == size) for size in set(sizes)}
            digits = [points @ vectors[queues[size].pop(0)].T % prime for size in sizes]
            return np.column_stack([each @ place[: each.shape[1]] for each in digits])
    return None


def _hadamard(order: int) -> np.ndarray | None:
    """Paley's two constructions over a prime field, and doubling."""
    for prime in (order - 1, order // 2 - 1):
        if prime > 2 and _smallest_factor(prime) == prime and prime % 4 == (3 if prime == order - 1 else 1):
            sign = -np.ones(prime, dtype=int)
            sign[np.arange(prime) ** 2 % prime], sign[0] = 1, 0
            core = np.zeros((prime + 1, prime + 1), dtype=int)
            core[1:, 1:] = sign[np.subtract.outer(np.arange(prime), np.arange(prime)) % prime]
            core[0, 1:], core[1:, 0] = 1, sign[-1]
            unit = np.eye(prime + 1, dtype=int)
            if prime == order - 1:
                return core + unit
            return np.kron(core, [[1, 1], [1, -1]]) + np.kron(unit, [[1, -1], [-1, -1]])
    half = _hadamard(order // 2) if order % 8 == 0 else None
    return None if half is None else np.kron([[1, 1], [1, -1]], half)


def _plackett_burman(sizes: list[int], rows: int, random: np.random.Generator) -> np.ndarray | None:
    matrix = _hadamard(rows) if set(sizes) == {2} and rows % 4 == 0 else None
    if matrix is None:
        return None
    columns = (matrix * matrix[:, :1] * matrix[0] * matrix[0, 0] < 0)[:, 1:].astype(int)
    choices = [columns[:, random.permutation(rows - 1)[: len(sizes)]] for _ in range(50)]
    return max(choices, key=lambda array: len(np.unique(array, axis=0)))


def _difference_matrix(rows: int, columns: int, prime: int, random: np.random.Generator) -> np.ndarray | None:
    """Columns of residues in which the difference of any two holds every residue equally often."""
    shuffled = random.permuted(np.tile(np.arange(rows, dtype=np.int8) % prime, (200_000, 1)), axis=1)
    shuffled = (shuffled - shuffled[:, :1]) % prime
    pool = shuffled[np.unique(shuffled @ prime ** np.arange(rows), return_index=True)[1]]

    def fitting(candidates: np.ndarray, column: np.ndarray) -> np.ndarray:
        # Each residue counts in a digit of its own.
        tally = (16 ** np.arange(prime))[(candidates - column) % prime].sum(axis=1)
        return candidates[tally == rows // prime * (16 ** np.arange(prime)).sum()]

    # Every balanced column is another's rows reordered, so the first can be any.
    start = fitting(pool, pool[0])
    for _ in range(500):
        chosen, candidates = [np.zeros(rows, dtype=int), pool[0]], start
        while len(chosen) < columns and len(candidates):
            chosen.append(random.choice(candidates))
            candidates = fitting(candidates, chosen[-1])
        if len(chosen) >= columns:
            return np.column_stack(chosen[:columns])
    return None


def _developed(sizes: list[int], rows: int, random: np.random.Generator) -> np.ndarray | None:
    """A difference matrix shifted by every residue, beside a smaller array repeated: L18, L36 and L50."""
    prime = {18: 3, 36: 3, 50: 5}.get(rows)
    if prime is None or sizes.count(prime) < 3:
        return None
    short = rows // prime
    shifted = [at for at, size in enumerate(sizes) if size == prime][:short]
    others = [at for at in range(len(sizes)) if at not in shifted]
    rest = [sizes[at] for at in others]
    small = prod(rest) if short % prod(rest) == 0 else short
    beside = orthogonal_array(rest, small, random) if rest else np.zeros((1, 0), dtype=int)
    matrix = None if beside is None else _difference_matrix(short, len(shifted), prime, random)
    if beside is None or matrix is None:
        return None
    array = np.empty((rows, len(sizes)), dtype=int)
    array[:, shifted] = np.vstack([(matrix + shift) % prime for shift in range(prime)])
    array[:, others] = np.tile(beside, (rows // len(beside), 1))
    return array


@njit(cache=True, nogil=True)
def _add_column(alike: np.ndarray, column: np.ndarray, size: int) -> float:
    """Swap levels until no swap lowers the summed likeness of rows that share a level, and return that sum."""
    rows = len(column)
    pull = np.zeros((rows, size))
    for row in range(rows):
        for other in range(rows):
            pull[row, column[other]] += alike[row, other]
    improved = True
    while improved:
        improved = False
        for row in range(rows):
            for other in range(row):
                mine, theirs = column[row], column[other]
                change = pull[row, theirs] - pull[row, mine] + pull[other, mine] - pull[other, theirs]
                if mine != theirs and change < 2 * alike[row, other]:
                    for each in range(rows):
                        pull[each, mine] += alike[each, other] - alike[each, row]
                        pull[each, theirs] += alike[each, row] - alike[each, other]
                    column[row], column[other], improved = theirs, mine, True
    total = 0.0
    for row in range(rows):
        total += pull[row, column[row]]
    return total


@njit(cache=True, nogil=True)
def _grow(sizes: np.ndarray, rows: int, budget: int, shuffles: np.ndarray) -> np.ndarray:
    """Add orthogonal columns one at a time, starting over at a dead end. Returns no rows on failure."""
    array, drawn = np.zeros((rows, len(sizes)), np.int64), 0
    while budget > 0:
        alike, placed = np.zeros((rows, rows)), 0
        for size in sizes:
            # The likeness reaches this floor exactly when the new column is orthogonal to all before it.
            floor = placed * rows * rows / size - rows * sizes[:placed].sum()
            found = False
            for _ in range(300):
                budget -= 3 * rows * rows
                column, drawn = shuffles[drawn % len(shuffles)] % size, drawn + 1
                found = _add_column(alike, column, size) < floor + 0.5
                if found:
                    break
            if not found:
                break
            placed += 1
            for row in range(rows):
                array[row, placed - 1] = column[row]
                for other in range(rows):
                    alike[row, other] += size * (row != other and column[row] == column[other])
        if placed == len(sizes) and alike.max() < sizes.sum():
            return array
    return array[:0]


def _searched(sizes: list[int], rows: int, random: np.random.Generator) -> np.ndarray | None:
    if rows > MOST_SEARCHED_ROWS:
        return None
    order = np.argsort(sizes, kind="stable")[::-1]
    array = _grow(np.array(sizes)[order], rows, SEARCH_BUDGET, random.random((5003, rows)).argsort(axis=1))
    return array[:, np.argsort(order)] if len(array) else None


def orthogonal_array(sizes: list[int], rows: int, random: np.random.Generator) -> np.ndarray | None:
    """An array of distinct rows in ascending order, or None if none is found."""
    if rows % row_step(sizes) or not 1 + sum(sizes) - len(sizes) <= rows <= prod(sizes):
        return None
    if rows == prod(sizes):
        return np.array(list(product(*map(range, sizes))))
    for construct in (_linear, _plackett_burman, _developed, _searched):
        array = construct(sizes, rows, random)
        if array is not None and len(distinct := np.unique(array, axis=0)) == rows:
            return distinct
    return None
