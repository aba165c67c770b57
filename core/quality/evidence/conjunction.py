"""The compiled inner loop of every rule: intersect the sources' sets, case by case."""

import numpy as np
from numba import njit

# A product of two masses above this cannot underflow.
_TINY = 1e-150


@njit(cache=True, nogil=True)
def conjoin(masses: np.ndarray, meets: np.ndarray, fused: np.ndarray, agreement: np.ndarray) -> None:
    """Fill `fused` with Dempster's combination and `agreement` with one minus the conflict.

    `meets[a, b]` is the position of the intersection of sets a and b, or -1 if it is empty.
    A case in total conflict gets a row of zeros.
    """
    cases, sources, given = masses.shape
    known = meets.shape[0]
    state, following = np.empty(known), np.empty(known)
    for case in range(cases):
        for a in range(known):
            state[a] = masses[case, 0, a] if a < given else 0.0
        kept, smallest = 1.0, 1.0
        for source in range(1, sources):
            following[:] = 0.0
            for b in range(given):
                mass = masses[case, source, b]
                if mass == 0.0:
                    continue
                smallest = min(smallest, mass)
                for a in range(known):
                    if meets[a, b] >= 0:
                        following[meets[a, b]] += state[a] * mass
            total = following.sum()
            kept *= total
            scale = 1.0 / total if total > _TINY * _TINY else 0.0
            for a in range(known):
                if state[a] > 0.0:
                    smallest = min(smallest, state[a])
                state[a] = following[a] * scale
        if smallest < _TINY:
            kept = _conjoin_in_logs(masses[case], meets, state)
        agreement[case] = min(kept, 1.0)
        for a in range(known):
            fused[case, a] = state[a]


@njit(cache=True, nogil=True)
def _conjoin_in_logs(masses: np.ndarray, meets: np.ndarray, fused: np.ndarray) -> float:
    """One case again, slowly: a set that hundreds of sources doubt can still win on those that follow."""
    sources, given = masses.shape
    known = meets.shape[0]
    state = np.full(known, -np.inf)
    for a in range(given):
        state[a] = np.log(masses[0, a])
    for source in range(1, sources):
        following = np.full(known, -np.inf)
        for b in range(given):
            for a in range(known):
                meet = meets[a, b]
                if meet >= 0 and masses[source, b] > 0.0:
                    following[meet] = np.logaddexp(following[meet], state[a] + np.log(masses[source, b]))
        state = following
    total = -np.inf
    for a in range(known):
        total = np.logaddexp(total, state[a])
    for a in range(known):
        fused[a] = np.exp(state[a] - total) if total > -np.inf else 0.0
    return np.exp(total)
