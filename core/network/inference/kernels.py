"""Message passing on a flattened junction tree.

The last axis of every array holds the evidence sets ("lanes"), so one index look-up serves them all and
the inner loops vectorise. A clique's cells are ordered with its separator outermost. Whatever enters a
clique, a child's message or an answer, is an *input*: an index from the clique's cells to message slots.
"""

import numpy as np
from numba import njit

# Columns of the clique table. Children come before their parents.
FIRST_CELL, FIRST_SLOT, SEPARATOR, RESIDUAL, FIRST_INPUT, INPUTS = range(6)

# A hub with hundreds of children would underflow before its own message is normalised.
_RESCALE_EVERY = 6


@njit(cache=True, nogil=True)
def _multiply(belief: np.ndarray, messages: np.ndarray, index: np.ndarray) -> None:
    lanes = belief.shape[1]
    if lanes == 1:
        for cell in range(len(index)):
            belief[cell, 0] *= messages[index[cell], 0]
        return
    for cell in range(len(index)):
        slot = index[cell]
        for lane in range(lanes):
            belief[cell, lane] *= messages[slot, lane]


@njit(cache=True, nogil=True)
def _project(belief: np.ndarray, marginals: np.ndarray, index: np.ndarray) -> None:
    lanes = belief.shape[1]
    if lanes == 1:
        for cell in range(len(index)):
            marginals[index[cell], 0] += belief[cell, 0]
        return
    for cell in range(len(index)):
        slot = index[cell]
        for lane in range(lanes):
            marginals[slot, lane] += belief[cell, lane]


@njit(cache=True, nogil=True)
def _rescale(values: np.ndarray, peak: np.ndarray, scale: np.ndarray, log_scale: np.ndarray) -> None:
    """Divide each lane by its largest value, which moves into `scale` and, when tiny, on to `log_scale`."""
    lanes = values.shape[1]
    for lane in range(lanes):
        peak[lane] = 0.0
    for row in range(len(values)):
        for lane in range(lanes):
            peak[lane] = max(peak[lane], values[row, lane])
    for lane in range(lanes):
        if not (1e-100 < scale[lane] < 1e100 and peak[lane] > 1e-100):
            log_scale[lane] += np.log(scale[lane])
            scale[lane] = 1.0
        scale[lane] *= peak[lane]
        peak[lane] = 1.0 / peak[lane] if peak[lane] > 1e-308 else 1.0
    for row in range(len(values)):
        for lane in range(lanes):
            values[row, lane] *= peak[lane]


@njit(cache=True, nogil=True)
def _eliminate(belief: np.ndarray, message: np.ndarray, summed: int, total: np.ndarray) -> None:
    """Add up runs of `summed` cells, and keep the largest run of each separator state."""
    lanes = belief.shape[1]
    runs = len(belief) // len(message) // summed
    cell = np.uint64(0)
    for slot in range(len(message)):
        for lane in range(lanes):
            message[slot, lane] = 0.0
        if runs == 1 or summed == 1:
            for _ in range(runs * summed):
                if runs == 1:
                    for lane in range(lanes):
                        message[slot, lane] += belief[cell, lane]
                else:
                    for lane in range(lanes):
                        message[slot, lane] = max(message[slot, lane], belief[cell, lane])
                cell += np.uint64(1)
            continue
        for _ in range(runs):
            for lane in range(lanes):
                total[lane] = 0.0
            for _ in range(summed):
                for lane in range(lanes):
                    total[lane] += belief[cell, lane]
                cell += np.uint64(1)
            for lane in range(lanes):
                message[slot, lane] = max(message[slot, lane], total[lane])


@njit(cache=True, nogil=True)
def collect(
    cliques: np.ndarray,
    indexes: np.ndarray,
    potentials: np.ndarray,
    summed: np.ndarray,
    likelihoods: np.ndarray,
    beliefs: np.ndarray,
) -> np.ndarray:
    """Pass messages to the roots, filling `beliefs`. Returns each lane's log mass, -inf if impossible."""
    lanes = beliefs.shape[1]
    messages = np.empty((cliques[-1, FIRST_SLOT] + cliques[-1, SEPARATOR], lanes))
    for slot in range(len(likelihoods)):
        for lane in range(lanes):
            messages[slot, lane] = likelihoods[slot, lane]
    scale, log_scale, scratch = np.ones(lanes), np.zeros(lanes), np.empty(lanes)
    for position in range(len(cliques)):
        clique = cliques[position]
        first, cells = clique[FIRST_CELL], clique[SEPARATOR] * clique[RESIDUAL]
        belief, potential = beliefs[first : first + cells], potentials[first : first + cells]
        for cell in range(cells):
            for lane in range(lanes):
                belief[cell, lane] = potential[cell]
        for entry in range(clique[INPUTS]):
            start = clique[FIRST_INPUT] + entry * cells
            _multiply(belief, messages, indexes[start : start + cells])
            if (entry + 1) % _RESCALE_EVERY == 0:
                _rescale(belief, scratch, scale, log_scale)
        message = messages[clique[FIRST_SLOT] : clique[FIRST_SLOT] + clique[SEPARATOR]]
        _eliminate(belief, message, summed[position], scratch)
        _rescale(message, scratch, scale, log_scale)
    for lane in range(lanes):
        log_scale[lane] += np.log(scale[lane])
    return log_scale


@njit(cache=True, nogil=True)
def distribute(cliques: np.ndarray, indexes: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """Turn collected `beliefs` into clique posteriors. Returns the posterior of every message slot."""
    lanes = beliefs.shape[1]
    marginals = np.zeros((cliques[-1, FIRST_SLOT] + cliques[-1, SEPARATOR], lanes))
    ratio = np.empty(lanes)
    for position in range(len(cliques) - 1, -1, -1):
        clique = cliques[position]
        first, cells = clique[FIRST_CELL], clique[SEPARATOR] * clique[RESIDUAL]
        belief = beliefs[first : first + cells]
        target = marginals[clique[FIRST_SLOT] : clique[FIRST_SLOT] + clique[SEPARATOR]]
        if len(target) == 1:
            for lane in range(lanes):
                target[0, lane] = 1.0
        residual = np.uint64(clique[RESIDUAL])
        for slot in range(len(target)):
            low = np.uint64(slot) * residual
            for lane in range(lanes):
                ratio[lane] = 0.0
            for cell in range(low, low + residual):
                for lane in range(lanes):
                    ratio[lane] += belief[cell, lane]
            for lane in range(lanes):
                ratio[lane] = target[slot, lane] / max(ratio[lane], 1e-308)
            for cell in range(low, low + residual):
                for lane in range(lanes):
                    belief[cell, lane] *= ratio[lane]
        for entry in range(clique[INPUTS]):
            start = clique[FIRST_INPUT] + entry * cells
            _project(belief, marginals, indexes[start : start + cells])
    return marginals


@njit(cache=True, nogil=True)
def trace(
    cliques: np.ndarray, indexes: np.ndarray, owners: np.ndarray, beliefs: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """Walk from the roots choosing a cell of each clique: the largest, or at random given uniform `draws`.

    Returns the slot chosen for every node and separator; `owners` says whose each slot is.
    """
    lanes = beliefs.shape[1]
    chosen = np.zeros((owners[-1] + 1, lanes), np.int64)
    for position in range(len(cliques) - 1, -1, -1):
        clique = cliques[position]
        first, residual = clique[FIRST_CELL], clique[RESIDUAL]
        cells = clique[SEPARATOR] * residual
        for lane in range(lanes):
            slot = chosen[owners[clique[FIRST_SLOT]], lane]
            low = first + max(slot - clique[FIRST_SLOT], 0) * residual
            best = low
            if len(draws):
                remaining = 0.0
                for cell in range(low, low + residual):
                    remaining += beliefs[cell, lane]
                remaining *= draws[position, lane]
                for cell in range(low, low + residual):
                    if beliefs[cell, lane] > 0.0 and remaining >= 0.0:
                        best = cell
                        remaining -= beliefs[cell, lane]
            else:
                for cell in range(low, low + residual):
                    if beliefs[cell, lane] > beliefs[best, lane]:
                        best = cell
            for entry in range(clique[INPUTS]):
                slot = indexes[clique[FIRST_INPUT] + entry * cells + best - first]
                chosen[owners[slot], lane] = slot
    return chosen
