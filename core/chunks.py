"""Work on a few rows at a time, which bounds memory."""

from collections.abc import Callable

import numpy as np

# Few enough values to stay in the processor's cache.
CACHED_CELLS = 250_000


def chunks(rows: int, size: int) -> list[slice]:
    """Slices of at most `size` rows, and of at least one, that cover `rows` rows in order.

    scikit-learn's `gen_batches` refuses zero rows, and importing it would delay the studies that need none of it.
    """
    size = max(1, size)
    return [slice(start, start + size) for start in range(0, rows, size)]


def map_chunks(
    function: Callable[[np.ndarray], np.ndarray], X: np.ndarray, size: int, axis: int = 0
) -> np.ndarray:
    """`function(X)`, computed `size` rows at a time. `axis` is where its result has the rows."""
    if len(X) <= size:
        return function(X)
    return np.concatenate([function(X[rows]) for rows in chunks(len(X), size)], axis=axis)
