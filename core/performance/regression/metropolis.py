"""The compiled Metropolis chain over a kernel's settings.

A state holds the `SHARED` settings, then each input's log relevance. Relevances only share out the length scales
and the slopes, so raising one lowers all others, and a chain that never reaches an input leaves it an equal share.
"""

import numpy as np
from numba import njit

from core.decay import FARTHEST, decay
from core.performance.regression.kernel import LEAST_NOISE

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")

# Logs of two inverse length scales and of five variances, and the logit of the response's power.
SMOOTH_WEIGHT, ROUGH_WEIGHT, SMOOTH, ROUGH, LINEAR, NOISE, GAP_NOISE, POWER = range(8)
SHARED = 8
PRIOR_MEAN = np.array([0.0, 0.3, 0.0, -1.5, 0.0, -2.0, -4.0, 1.0])
_PRIOR_DEVIATION = np.array([1.0, 1.0, 2.0, 2.0, 2.5, 3.0, 2.0, 2.5])
# The Laplace prior on log relevance has tails heavy enough for three inputs in a thousand to take nearly all.
_RELEVANCE_SCALE = 1.5
_FARTHEST_STATE = 20.0


@_compiled
def _log_prior(state: np.ndarray) -> float:
    total = 0.0
    for at in range(SHARED):
        total -= ((state[at] - PRIOR_MEAN[at]) / _PRIOR_DEVIATION[at]) ** 2 / 2
    for at in range(SHARED, len(state)):
        total -= abs(state[at]) / _RELEVANCE_SCALE
    return total


@_compiled
def _add_input(sums: np.ndarray, smooth: np.ndarray, rough: np.ndarray, relevance: float) -> None:
    """Add one input to the lower triangles of both views' squared distances, and of the inner products."""
    for row in range(len(smooth)):
        first, second, third = sums[0, row], sums[1, row], sums[2, row]
        here, rank = smooth[row], rough[row]
        for other in range(row + 1):
            first[other] += relevance * (here - smooth[other]) ** 2
            second[other] += relevance * (rank - rough[other]) ** 2
            third[other] += relevance * here * smooth[other]


@_compiled
def _log_likelihood(
    state: np.ndarray, total: float, sums: np.ndarray, gaps: np.ndarray, response: np.ndarray, powered: bool
) -> float:
    """With the bias and the overall scale integrated out. `total` is the sum of the relevances."""
    count, sizes = len(response), np.exp(state[:SHARED])
    near, far, slope = (
        sizes[SMOOTH_WEIGHT] ** 2 / total,
        sizes[ROUGH_WEIGHT] ** 2 / total,
        sizes[LINEAR] / total,
    )
    smooth, rough = sizes[SMOOTH], sizes[ROUGH]
    least = LEAST_NOISE * (smooth + rough + sizes[LINEAR])
    matrix = np.zeros((count, count))
    for row in range(count):
        first, second, third, out = sums[0, row], sums[1, row], sums[2, row], matrix[row]
        for other in range(row + 1):
            a = min(np.sqrt(abs(first[other]) * near), FARTHEST)
            b = min(np.sqrt(abs(second[other]) * far), FARTHEST)
            out[other] = (
                smooth * (1 + a + a * a / 3) * decay(a) + rough * (1 + b) * decay(b) + slope * third[other]
            )
        out[row] += sizes[NOISE] + sizes[GAP_NOISE] * gaps[row] + least
        for other in range(row):
            matrix[other, row] = out[other]
    try:
        factor = np.linalg.cholesky(matrix).T
    except Exception:
        return -1e300

    power = sizes[POWER] / (1 + sizes[POWER])
    ones, targets, value = np.ones(count), response.copy(), 0.0
    if powered:
        for row in range(count):
            targets[row] = np.expm1(power * np.log(response[row])) / power
            value += (power - 1) * np.log(response[row])
    mass = cross = misfit = 0.0
    for row in range(count):
        column = factor[row, row:]
        one, target = ones[row] / column[0], targets[row] / column[0]
        later_ones, later_targets = ones[row:], targets[row:]
        for other in range(1, len(column)):
            later_ones[other] -= one * column[other]
            later_targets[other] -= target * column[other]
        mass, cross, misfit = mass + one * one, cross + one * target, misfit + target * target
        value -= np.log(column[0])
    return value - np.log(mass) / 2 - (count - 1) / 2 * np.log(max(misfit - cross**2 / mass, 1e-200))


@_compiled
def chain(
    start: np.ndarray,
    views: np.ndarray,
    gaps: np.ndarray,
    response: np.ndarray,
    powered: bool,
    moved: np.ndarray,
    jumps: np.ndarray,
    uniform: np.ndarray,
) -> np.ndarray:
    """The state after each step. `views` is (2, inputs, rows), and `gaps` counts each row's empty cells.

    Step i adds `jumps[i]` to entry `moved[i]`. Where that is -1, it moves the shared settings along the difference
    of two earlier states, which follows the ridges between them. `uniform` is (steps, 3).
    """
    state, states = start.copy(), np.empty((len(moved), len(start)))
    sums, total = np.zeros((3, len(response), len(response))), 0.0
    for at in range(views.shape[1]):
        _add_input(sums, views[0, at], views[1, at], np.exp(state[SHARED + at]))
        total += np.exp(state[SHARED + at])
    current = _log_likelihood(state, total, sums, gaps, response, powered) + _log_prior(state)
    for step in range(len(moved)):
        at, proposal, change = moved[step], state.copy(), 0.0
        if at >= 0:
            proposal[at] += jumps[step]
        elif step > 0:
            one, other = int(step * (1 + uniform[step, 1]) / 2), int(step * (1 + uniform[step, 2]) / 2)
            for each in range(SHARED):
                proposal[each] += 0.7 * (states[one, each] - states[other, each])
        if at < 0 or abs(proposal[at]) < _FARTHEST_STATE:
            if at >= SHARED:
                change = np.exp(proposal[at]) - np.exp(state[at])
                _add_input(sums, views[0, at - SHARED], views[1, at - SHARED], change)
            value = _log_likelihood(proposal, total + change, sums, gaps, response, powered)
            value += _log_prior(proposal)
            if np.log(uniform[step, 0]) < value - current:
                state, current, total = proposal, value, total + change
            elif at >= SHARED:
                _add_input(sums, views[0, at - SHARED], views[1, at - SHARED], -change)
        for each in range(len(state)):
            states[step, each] = state[each]
    return states
