"""Probability tables from orders: counting where rows are complete, EM where cells are empty.

Orders are state codes with a row for each node and a column for each order; -1 is an empty cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from core.chunks import chunks
from core.network.inference.junction import JunctionTree
from core.study import Progress, silent

CHUNK = 8192
MAX_ITERATIONS = 200


@dataclass(frozen=True)
class Estimate:
    """`history` is what EM climbs, an iteration at a time: log likelihood plus log prior, per order."""

    tables: list[np.ndarray]
    supports: list[np.ndarray]
    history: list[float]


def distinct(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different orders, and which of them each order is."""
    rows = np.ascontiguousarray(codes.T)
    keys = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    return np.ascontiguousarray(codes[:, first]), which


def count(codes: np.ndarray, shape: Sequence[int]) -> np.ndarray:
    """How often each combination of some nodes' states occurs, among the orders that state them all."""
    cells = np.ravel_multi_index(tuple(codes[:, (codes >= 0).all(axis=0)]), shape)
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(float)


def even_priors(sizes: Sequence[int], scopes: Sequence[tuple[int, ...]], strength: float) -> list[np.ndarray]:
    """`strength` imaginary orders, spread evenly over each table (the BDeu prior)."""
    shapes = [[sizes[node] for node in scope] for scope in scopes]
    return [np.full(shape, strength / prod(shape)) for shape in shapes]


def normalised(counts: np.ndarray) -> np.ndarray:
    """Rows that sum to one. A row with no counts is uniform."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.divide(counts, totals, out=np.full(counts.shape, 1 / counts.shape[-1]), where=totals > 0)


def expected_counts(
    tree: JunctionTree, tables: Sequence[np.ndarray], codes: np.ndarray, weights: np.ndarray
) -> tuple[list[np.ndarray], float]:
    """EM's expectation step: every table's expected counts, and the log likelihood of the orders."""
    potentials, totals, log_likelihood = tree.potentials(tables), np.zeros(tree.cells), 0.0
    for rows in chunks(len(weights), CHUNK):
        evidence, share = tree.indicators(codes[:, rows]), weights[rows]
        for block, beliefs, _, log_mass in tree.calibrated(potentials, evidence):
            totals += beliefs @ share[block]
            log_likelihood += log_mass @ share[block]
    parts = np.split(tree.families @ totals, np.cumsum([table.size for table in tables])[:-1])
    return [part.reshape(table.shape) for part, table in zip(parts, tables, strict=True)], log_likelihood


def estimate(
    tree: JunctionTree,
    priors: Sequence[np.ndarray],
    codes: np.ndarray,
    progress: Progress = silent,
    tolerance: float = 1e-6,
    iterations: int = MAX_ITERATIONS,
) -> Estimate:
    """The posterior means of the tables under Dirichlet `priors`; zero priors give maximum likelihood."""
    families = list(zip(tree.scopes, priors, strict=True))
    complete = (codes >= 0).all(axis=0)
    whole = codes[:, complete]
    known = [prior + count(whole[list(scope)], prior.shape) for scope, prior in families]
    if complete.all():
        return Estimate(
            [normalised(counts) for counts in known], [counts.sum(axis=-1) for counts in known], []
        )

    # EM never moves a zero, so it starts from the cells that are filled, smoothed.
    seen = [count(codes[list(scope)], prior.shape) for scope, prior in families]
    tables = [normalised(prior + counts + 0.1) for prior, counts in zip(priors, seen, strict=True)]
    partial, which = distinct(codes[:, ~complete])
    weights = np.bincount(which).astype(float)
    flat = np.concatenate([counts.ravel() for counts in known])
    history: list[float] = []
    for iteration in range(iterations):
        progress(1 - 0.9**iteration, "Estimating the empty cells")
        expected, score = expected_counts(tree, tables, partial, weights)
        score += flat[flat > 0] @ np.log(np.concatenate([table.ravel() for table in tables])[flat > 0])
        history.append(float(score) / codes.shape[1])
        tables = [normalised(counts + more) for counts, more in zip(known, expected, strict=True)]
        if iteration and history[-1] - history[-2] < tolerance:
            break
    # A filled-in cell is no observation: only orders that state a whole family make its table surer.
    supports = [(prior + counts).sum(axis=-1) for prior, counts in zip(priors, seen, strict=True)]
    return Estimate(tables, supports, history)
