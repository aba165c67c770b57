"""Kernels in two steps, so that candidates which differ only in gamma share the costly first one."""

from dataclasses import dataclass

import numba
import numpy as np

from core.decay import decay
from core.registry import stored

FAMILIES = ("gaussian", "laplacian", "linear", "sigmoid", "polynomial")
# With a smaller share of differing cells than this, skipping the rest beats the plain computation.
_SPARSE_SHARE = {"gaussian": 0.1, "laplacian": 0.25}
# A wild value that most rows share must not swamp the digits of the other rows' distances.
_LARGEST_USUAL = 1e3


@numba.njit(cache=True, nogil=True, fastmath=True)
def _manhattan(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`columns` is transposed, so the inner loop runs along memory; SciPy's cdist takes several times as long."""
    distances, width = np.zeros((len(rows), columns.shape[1]), dtype=rows.dtype), rows.shape[1]
    # Four columns at a time stay in the fastest cache while every row passes.
    for at in range(0, width - 3, 4):
        first, second, third, fourth = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
        for row in range(len(rows)):
            total, (a, b, c, d) = distances[row], rows[row, at : at + 4]
            for to in range(len(total)):
                total[to] += (
                    abs(a - first[to]) + abs(b - second[to]) + abs(c - third[to]) + abs(d - fourth[to])
                )
    for at in range(width - width % 4, width):
        for row in range(len(rows)):
            total, value, others = distances[row], rows[row, at], columns[at]
            for to in range(len(total)):
                total[to] += abs(value - others[to])
    return distances


@numba.njit(cache=True, nogil=True)
def usual_row(rows: np.ndarray) -> tuple[np.ndarray, int]:
    """Each column's majority value if it has one (Boyer and Moore's vote), and how many cells differ from that."""
    usual, lead = np.zeros(rows.shape[1], dtype=rows.dtype), np.zeros(rows.shape[1], dtype=np.int64)
    for row in rows:
        for at in range(len(row)):
            usual[at] = row[at] if lead[at] == 0 and abs(row[at]) < _LARGEST_USUAL else usual[at]
            lead[at] = lead[at] + 1 if row[at] == usual[at] else max(lead[at] - 1, 0)
    differing = 0
    for row in rows:
        for at in range(len(row)):
            differing += row[at] != usual[at]
    return usual, differing


@numba.njit(cache=True, nogil=True, fastmath=True)
def _from_usual(rows: np.ndarray, usual: np.ndarray, columns: np.ndarray, squared: bool) -> np.ndarray:
    """The distances of the usual row, corrected for the few cells in which each row differs from it."""
    shared = np.zeros(columns.shape[1], dtype=rows.dtype)
    for at in range(len(usual)):
        others, common = columns[at], usual[at]
        for to in range(len(shared)):
            shared[to] += (common - others[to]) ** 2 if squared else abs(common - others[to])
    distances = np.empty((len(rows), len(shared)), dtype=rows.dtype)
    for row in range(len(rows)):
        total = distances[row]
        for to in range(len(total)):
            total[to] = shared[to]
        for at in range(len(usual)):
            others, common, value = columns[at], usual[at], rows[row, at]
            if value != common:
                for to in range(len(total)):
                    own, counted = abs(value - others[to]), abs(common - others[to])
                    total[to] = max(total[to] + (own**2 - counted**2 if squared else own - counted), 0)
    return distances


def geometry(family: str, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """What a family's kernel is a function of: squared distances, L1 distances or dot products."""
    if family not in _SPARSE_SHARE:
        return rows @ others.T
    rows = np.ascontiguousarray(rows)
    # One-hot rows, and copies of one row with a value changed, have most cells in common.
    usual, differing = usual_row(rows)
    sparse = differing + len(usual) < _SPARSE_SHARE[family] * rows.size
    if sparse or family == "laplacian":
        columns = np.ascontiguousarray(others.T, dtype=rows.dtype)
        return (
            _from_usual(rows, usual, columns, family == "gaussian") if sparse else _manhattan(rows, columns)
        )
    squares = (-2 * rows) @ others.T
    squares += np.einsum("ij,ij->i", rows, rows)[:, None]
    squares += np.einsum("ij,ij->i", others, others)
    return np.maximum(squares, 0, out=squares)


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _decayed(base: np.ndarray, gamma: float, sigmoid: bool) -> np.ndarray:
    """exp(-γ base), or for `sigmoid` tanh(γ base)."""
    values = np.empty_like(base)
    if sigmoid:
        for at in range(len(base)):
            small = decay(abs(2 * gamma * base[at]))
            values[at] = np.copysign((1 - small) / (1 + small), base[at])
    else:
        for at in range(len(base)):
            values[at] = decay(gamma * base[at])
    return values


def shape(family: str, base: np.ndarray, gamma: float) -> np.ndarray:
    """Kernel values from `geometry`."""
    if family == "linear":
        return base
    if family == "polynomial":
        values = base * float(gamma) + 1
        return values * values * values
    return _decayed(base.ravel(), float(gamma), family == "sigmoid").reshape(base.shape)


@stored("svm.kernel")
@dataclass(frozen=True)
class Kernel:
    """exp(-γ d²), exp(-γ L1), x·z, tanh(γ x·z) or (γ x·z + 1)³."""

    family: str
    gamma: float = 1.0

    def __call__(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The kernel between two sets of rows."""
        return shape(self.family, geometry(self.family, rows, others), self.gamma)
