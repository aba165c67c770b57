"""Optimal plans by exchange, for surveys and experiments alike."""

from collections.abc import Callable

import numpy as np


def exchange(
    coded: np.ndarray,
    offers: Callable[[int], tuple[np.ndarray, np.ndarray | None]],
    accept: Callable[[int, int], bool],
    passes: int,
    known: np.ndarray | None = None,
) -> None:
    """Replace each row of the model matrix `coded` by the offer that most raises det(X'X), until none does.

    `offers(row)` gives the rows that could take its place, and a mask of those that are barred.
    `accept(row, offer)` records an exchange in the caller's own terms, or refuses it.
    `known` is information that is there already, and is added to X'X.
    """
    # The small ridge lets a singular start climb to a regular plan.
    prior = 1e-4 * np.eye(coded.shape[1]) + (0 if known is None else known)
    for _ in range(passes):
        inverse, changed = np.linalg.inv(coded.T @ coded + prior), False
        for row, old in enumerate(coded):
            candidates, barred = offers(row)
            weighted, own = candidates @ inverse, old @ inverse @ old
            gain = (1 + (weighted * candidates).sum(axis=1)) * (1 - own) + (weighted @ old) ** 2
            if barred is not None:
                gain[barred] = 0
            for best in np.argsort(-gain)[: np.count_nonzero(gain > 1 + 1e-6)]:
                if accept(row, int(best)):
                    for vector, sign in ((candidates[best], 1), (old, -1)):
                        pulled = inverse @ vector
                        inverse -= np.outer(pulled, pulled) / (sign + vector @ pulled)
                    old[:], changed = candidates[best], True
                    break
        if not changed:
            break


def d_efficiency(coded: np.ndarray) -> float:
    """det(X'X / rows) to the power of one over the columns, or 0 if some effect cannot be estimated."""
    values = np.linalg.eigvalsh(coded.T @ coded / len(coded))
    return float(np.exp(np.log(values).mean())) if values[0] > 1e-9 else 0.0
