"""Tune the default kernel: PSO finds a start, then Newton steps give each input its own length scales."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import boxcox

from core.performance.regression.kernel import Kernel
from core.performance.regression.matern import values_and_slopes
from core.performance.regression.posterior import Solution, solve
from core.study import Progress, silent
from core.swarm import minimise

# Points and their responses. Blocks are treated as independent, so that a large table tunes in pieces.
Block = tuple[np.ndarray, np.ndarray]

_SWARM_ROWS = 80
_BLOCK_ROWS = 300
_SPREAD_ROWS = 400
_LOCAL_BLOCKS, _LOCAL_ROWS = 8, 150
_MOST_STEPS = 40
_LONGEST_STEP = 2.0
_PARAMETER_LIMIT = 25.0


@dataclass(frozen=True)
class _Fit:
    """The negative log posterior of a kernel's parameters, with its gradient and curvature."""

    loss: float
    gradient: np.ndarray
    curvature: np.ndarray


def swarm_start(
    points: np.ndarray, response: np.ndarray, inputs: int, seed: int
) -> tuple[Kernel, np.ndarray]:
    """One length scale and one C for all inputs, by PSO on leave-one-out error; and the search's history."""
    points, response = points[:_SWARM_ROWS], response[:_SWARM_ROWS]
    gaps = points.shape[1] - 2 * inputs - 1

    def kernel_at(weight: float, noise: float) -> Kernel:
        parameters = np.r_[
            np.full(inputs, weight), np.full(inputs, weight + 0.5), noise, [-4.0] * gaps, -2, 1
        ]
        return Kernel(parameters, np.ones(inputs, dtype=bool))

    def errors(candidates: np.ndarray) -> np.ndarray:
        return np.array([np.mean(solve(kernel_at(*at), points, response).left_out ** 2) for at in candidates])

    # Wider bounds let the swarm call everything noise, where the gradient no longer finds the few inputs that act.
    usual = -0.5 * np.log(inputs)
    bounds = [(usual - 0.5, usual + 0.5), (-6, -3)]
    search = minimise(errors, bounds, "pso", particles=5, iterations=6, random_state=seed)
    return kernel_at(*search.best[0]), search.history[0] / (response.var() or 1.0)


def tune(kernel: Kernel, blocks: list[Block], progress: Progress = silent) -> Kernel:
    """Maximise the marginal likelihood by Levenberg-Marquardt steps: they need a third of L-BFGS's evaluations."""
    mean, precision = _prior(kernel)

    def penalised(parameters: np.ndarray) -> _Fit:
        fit, away = marginal_likelihood(kernel.at(parameters), blocks), parameters - mean
        pull = precision @ away
        return _Fit(fit.loss + away @ pull / 2, fit.gradient + pull, fit.curvature + precision)

    worthwhile = max(0.1, sum(len(response) for _, response in blocks) / 1500)
    parameters, damping = kernel.parameters, 1.0
    fit = penalised(parameters)
    for done in range(_MOST_STEPS):
        progress(done / _MOST_STEPS, "Tuning length scales")
        step = -np.linalg.solve(fit.curvature + damping * np.eye(len(mean)), fit.gradient)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP)
        promised = -(fit.gradient @ step + step @ fit.curvature @ step / 2)
        if promised < worthwhile / (1 if damping <= 1 else 3):
            break
        proposal = np.clip(parameters + step, -_PARAMETER_LIMIT, _PARAMETER_LIMIT)
        trial = penalised(proposal)
        delivered = (fit.loss - trial.loss) / promised
        if delivered > 0:
            parameters, fit = proposal, trial
        damping *= 1 / 3 if delivered > 0.6 else 1 if delivered > 0.25 else 4
    return kernel.at(parameters)


def _prior(kernel: Kernel) -> tuple[np.ndarray, np.ndarray]:
    """A wide normal prior, as mean and precision. An input's two scales tend to agree; roughness is doubted."""
    inputs, size = len(kernel.used), len(kernel.parameters)
    noises = size - 2 * inputs - 2
    mean = np.r_[np.full(2 * inputs, -1 - 0.5 * np.log(inputs)), np.full(noises, -6.0), -6, 1]
    covariance = np.diag(np.r_[np.full(2 * inputs, 0.5), np.full(noises, 25.0), 9, 4])
    same_input = np.kron(np.ones((2, 2)), np.eye(inputs))
    same_view = np.kron(np.eye(2), np.ones((inputs, inputs)))
    covariance[: 2 * inputs, : 2 * inputs] += 4 * same_input + 2 * same_view
    return mean, np.linalg.inv(covariance)


def marginal_likelihood(kernel: Kernel, blocks: list[Block]) -> _Fit:
    """The negative log marginal likelihood, with the bias and overall scale integrated out.

    The loss is (n - 1)/2 log y'Py + (log |A| + log 1'A⁻¹1) / 2. The curvature is the average information
    U'PU / 2σ², where column j of U is (∂A/∂θⱼ) α: it costs no more than the gradient does.
    """
    parts = zip(*(_block_terms(kernel, *block) for block in blocks), strict=True)
    freedom, misfit, volume, traces, slopes, information = (np.sum(part, axis=0) for part in parts)
    misfit = max(misfit, 1e-300)
    variance = misfit / freedom
    curvature = (information - np.outer(slopes, slopes / misfit)) / (2 * variance)
    return _Fit(freedom / 2 * np.log(misfit) + volume, (traces - slopes / variance) / 2, curvature)


def _block_terms(kernel: Kernel, points: np.ndarray, response: np.ndarray) -> tuple:
    views, blend = kernel.weighted(points), kernel.blend
    (matrix, rough), slopes = values_and_slopes(views)
    rough *= blend
    matrix += rough
    targets = kernel.transform(response)
    solution = Solution(matrix, kernel.noise(points), targets)
    alpha, projection = solution.alpha, solution.projection()

    # Row j of `changes` is (∂A/∂θⱼ) α, and `traces[j]` is the trace of P ∂A/∂θⱼ.
    changes, traces = np.zeros((len(kernel.parameters), len(points))), np.zeros(len(kernel.parameters))
    used, inputs = np.flatnonzero(kernel.used), len(kernel.used)
    for view, slope, share, rows in zip(views, slopes, (1.0, blend), (used, used + inputs), strict=True):
        # ∂A/∂θⱼ is -slope · (xⱼ - xⱼ')². Expanding the square leaves matrix products.
        x = view - view.mean(axis=1, keepdims=True)
        first, second = np.split(np.vstack([x, x**2]) * alpha @ slope, 2)
        changes[rows] = -share * (x**2 * (slope @ alpha) - 2 * x * first + second)
        slope *= projection
        traces[rows] = -2 * share * (x**2 @ slope.sum(axis=1) - (x @ slope * x).sum(axis=1))
    sources = kernel.noise_sources(points).T
    changes[2 * inputs : -2], traces[2 * inputs : -2] = sources * alpha, sources @ projection.diagonal()
    changes[-2], traces[-2] = rough @ alpha, np.vdot(rough, projection)
    volume = np.log(solution.factor.diagonal()).sum() + np.log(solution.ones.sum()) / 2
    if kernel.powered:
        power = kernel.power
        per_logit, log_jacobian = power * (1 - power), np.log(response).sum()
        changes[-1] = -2 * per_logit * (boxcox(response, power + 1e-6) - targets) / 1e-6
        traces[-1] = -2 * per_logit * log_jacobian
        volume -= (power - 1) * log_jacobian
    return len(points) - 1, solution.misfit, volume, traces, changes @ alpha, changes @ projection @ changes.T


def compact_blocks(kernel: Kernel, points: np.ndarray) -> list[np.ndarray]:
    """All rows, cut across their longest direction into blocks that are quick to solve and keep neighbours together."""
    coordinates = kernel.embedded(points)

    def cut(rows: np.ndarray, count: int) -> list[np.ndarray]:
        if count == 1:
            return [rows]
        centred = coordinates[rows] - coordinates[rows].mean(axis=0)
        longest = np.linalg.eigh(centred.T @ centred)[1][:, -1]
        ordered = rows[np.argsort((centred @ longest * np.sign(longest.sum())).round(9), kind="stable")]
        middle = len(rows) * (count // 2) // count
        return cut(ordered[:middle], count // 2) + cut(ordered[middle:], count - count // 2)

    return cut(np.arange(len(points)), max(1, round(len(points) / _BLOCK_ROWS)))


def local_blocks(kernel: Kernel, points: np.ndarray) -> list[np.ndarray]:
    """Rows to tune a large table on: some from everywhere for the trend, and dense patches for the detail.

    `points` must be in random order.
    """
    inputs = len(kernel.used)
    ranks = points[:, inputs : 2 * inputs]
    weights = np.exp(np.minimum(kernel.parameters[:inputs], 0))
    free = np.arange(_SPREAD_ROWS, len(points))
    blocks = [np.arange(_SPREAD_ROWS)]
    for _ in range(_LOCAL_BLOCKS):
        distance = cdist(ranks[free[:1]] * weights, ranks[free] * weights)[0]
        nearest = np.argpartition(distance, _LOCAL_ROWS)[:_LOCAL_ROWS]
        blocks.append(free[nearest])
        free = np.delete(free, nearest)
    return blocks


def left_out_errors(kernel: Kernel, blocks: list[Block]) -> np.ndarray:
    return np.abs(np.concatenate([solve(kernel, *block).left_out for block in blocks]))


def drop_idle_inputs(
    kernel: Kernel, blocks: list[Block], variables: list[np.ndarray], progress: Progress
) -> Kernel:
    """Drop each of `variables` (masks of inputs) in turn, unless leave-one-out error shows that it helps.

    A variable is judged with all the others present, so those that matter only together stay.
    """
    with_all = left_out_errors(kernel, blocks)
    for done, variable in enumerate(variables):
        progress(done / len(variables), "Choosing variables")
        trial = replace(kernel, used=kernel.used & ~variable)
        if trial.used.any():
            loss = left_out_errors(trial, blocks) - with_all
            usual, chance = with_all.mean(), 2 * loss.std() / np.sqrt(len(loss))
            # The second test spares a variable that matters greatly for a few rows, as a rare material does.
            if loss.mean() <= np.clip(chance, 0.002 * usual, 0.04 * usual) and loss.max() < 3 * usual:
                kernel = trial
    return kernel
