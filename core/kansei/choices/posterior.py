"""Draws of everyone's part-worths, and whether there are enough of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from core.errors import InputError
from core.kansei.choices.chain import MEAN_VARIANCE, Chain
from core.kansei.choices.likelihood import Likelihood
from core.kansei.choices.logit import directions, fit_logit
from core.kansei.choices.tasks import Choices
from core.store import stored
from core.study import Progress

CHAINS = 2
KEPT = 200
"""Draws of the population that each chain keeps."""
MOST_R_HAT, FEWEST_EFFECTIVE = 1.1, 50
_WARM_UPS = (20, 50, 130)
_THINNINGS = (4, 8, 16, 32)
_TASTES_KEPT = 5_000_000
# Below this many cells, Python's own work outweighs the kernels', and threads would only wait for each other.
_CELLS_FOR_THREADS = 300_000


@stored("kansei.posterior")
@dataclass(frozen=True)
class Posterior:
    """The first two arrays are (chains, draws, ...)."""

    means: np.ndarray
    """The population's mean weights."""
    log_likelihoods: np.ndarray
    tastes: np.ndarray
    """(draws, people, weights) as float32. A large survey keeps fewer draws of these."""
    unknown: np.ndarray
    """As columns, the directions of weights that the tasks cannot tell. The draws vary widely along them."""
    iterations: int
    """Of each chain, after its warm-up. 0 where the draws are the normal approximation to a plain logit."""

    @property
    def sampled_means(self) -> np.ndarray:
        """`means` without their guesses along the `unknown` directions, which would flatter the chains."""
        return self.means - self.means @ self.unknown @ self.unknown.T


def convergence(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split R-hat and the effective number of draws, for each quantity in (chains, draws, quantities)."""
    length = draws.shape[1] // 2
    halves = draws[:, : 2 * length].reshape(-1, length, draws.shape[2])
    spectrum = np.fft.rfft(halves - halves.mean(axis=1, keepdims=True), 2 * length, axis=1)
    covariance = np.fft.irfft(np.abs(spectrum) ** 2, axis=1)[:, :length].mean(axis=0) / length
    within = covariance[0] * length / (length - 1) + 1e-300
    overall = covariance[0] + halves.mean(axis=1).var(axis=0, ddof=1) + 1e-300
    pairs = (1 - (within - covariance) / overall)[: length // 2 * 2].reshape(length // 2, 2, -1).sum(axis=1)
    # Geyer's rule: the sums of neighbouring autocorrelations fall, and count for as long as they are positive.
    time = 2 * np.minimum.accumulate(pairs.clip(0)).sum(axis=0) - 1
    return np.sqrt(overall / within), len(halves) * length / time.clip(1)


def has_converged(means: np.ndarray) -> bool:
    """Whether the chains agree on the population's mean, and are long enough for its intervals."""
    r_hat, effective = convergence(means)
    return bool(r_hat.max() <= MOST_R_HAT and effective.min() >= FEWEST_EFFECTIVE)


def is_hierarchical(choices: Choices) -> bool:
    """Differences between people show only where several have each done several tasks."""
    return bool(np.count_nonzero(np.bincount(choices.respondent) > 1) > 1)


def sample(matrix: np.ndarray, choices: Choices, random_state: int, progress: Progress) -> Posterior:
    """Run the chains until they have converged, or for the longest that is allowed."""
    known, unknown = directions(matrix, choices)
    if not known.size:
        raise InputError("Within each task the alternatives are alike, so the choices tell nothing.")
    random, told = np.random.default_rng(random_state), matrix @ known if unknown.size else matrix
    plain = fit_logit(told, choices, MEAN_VARIANCE)
    if is_hierarchical(choices):
        means, fits, tastes, iterations = _run(
            Likelihood(told, choices), plain.weights, known, random, progress
        )
    else:
        means = random.multivariate_normal(plain.weights, plain.covariance, (CHAINS, KEPT), method="cholesky")
        fits, iterations = np.full((CHAINS, KEPT), plain.log_likelihood), 0
        tastes = means.reshape(CHAINS * KEPT, 1, -1).astype(np.float32)
    if unknown.size:
        guesses = random.normal(0, 2, (CHAINS * KEPT, unknown.shape[1])) @ unknown.T
        means = means @ known.T + guesses.reshape(CHAINS, KEPT, -1)
        tastes = tastes @ known.T.astype(np.float32) + guesses[: len(tastes), None].astype(np.float32)
    return Posterior(means, fits, tastes, unknown, iterations)


def _run(
    likelihood: Likelihood,
    start: np.ndarray,
    known: np.ndarray,
    random: np.random.Generator,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    chains = [Chain(likelihood, start, each) for each in random.spawn(CHAINS)]
    gap = 1 if CHAINS * KEPT * chains[0].tastes.size <= _TASTES_KEPT else 4
    means, fits = np.empty((CHAINS, KEPT, len(start))), np.empty((CHAINS, KEPT))
    tastes = np.empty((CHAINS, KEPT // gap, len(likelihood.order), len(start)), np.float32)

    def advance(draws: range, thinning: int, number: int) -> None:
        chain = chains[number]
        for draw in draws:
            for _ in range(thinning):
                chain.step()
            means[number, draw], fits[number, draw] = chain.mean, chain.log_likelihood
            tastes[number, draw // gap, likelihood.order] = chain.tastes.T

    with ThreadPoolExecutor(CHAINS) as pool:
        each = pool.map if likelihood.cells > _CELLS_FOR_THREADS else map
        for at, iterations in enumerate(_WARM_UPS):
            progress(0.08 * at, "Learning each person's tastes")
            list(each(partial(Chain.warm_up, iterations=iterations), chains))
        first, done = 0, 0.25
        for thinning in _THINNINGS:
            for draw in range(first, KEPT, 4):
                progress(
                    done + (1 - done) * 0.7 * (draw - first) / (KEPT - first), "Learning each person's tastes"
                )
                list(each(partial(advance, range(draw, draw + 4), thinning), range(CHAINS)))
            if has_converged(means @ known.T) or thinning == _THINNINGS[-1]:
                break
            # The run doubles in length, and what it has drawn so far becomes its first half.
            for kept in (means, fits, tastes):
                kept[:, : kept.shape[1] // 2] = kept[:, 1::2]
            first, done = KEPT // 2, done + (1 - done) * 0.7
    return means, fits, tastes.reshape(-1, *tastes.shape[2:]), thinning * KEPT
