"""The plain logit, in which everyone has the same part-worths."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtrc

from core.chunks import chunks
from core.kansei.choices.coding import Coding
from core.kansei.choices.tasks import Choices

MOST_KNOTS = 7
_FEWEST_SHOWINGS = 10
_NEWTON_STEPS = 50


def probabilities(utilities: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Each alternative's probability within its task. Alternatives run along the first axis."""
    starts = np.cumsum(sizes) - sizes
    odds = np.exp(utilities - np.repeat(np.maximum.reduceat(utilities, starts), sizes, axis=0))
    return odds / np.repeat(np.add.reduceat(odds, starts), sizes, axis=0)


def moments(matrix: np.ndarray, probability: np.ndarray, choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """What each task adds to the gradient of the log likelihood, and the curvature of their sum."""
    rows = len(matrix)
    expected = csr_array((probability, np.arange(rows), np.append(choices.starts, rows))) @ matrix
    squares = sum((matrix[some].T * probability[some]) @ matrix[some] for some in chunks(rows, 4_096))
    return matrix[choices.chosen_rows] - expected, squares - expected.T @ expected


@dataclass(frozen=True)
class Logit:
    """A fitted plain logit."""

    weights: np.ndarray
    covariance: np.ndarray
    log_likelihood: float
    scores: np.ndarray
    """(tasks, weights): what each task adds to the gradient."""


def fit_logit(matrix: np.ndarray, choices: Choices, prior_variance: float = 1e8) -> Logit:
    """Newton's method. The default prior leaves the maximum likelihood as it is, wherever that exists."""
    ridge, chosen = np.eye(matrix.shape[1]) / prior_variance, choices.chosen_rows
    weights, step, best = np.zeros(len(ridge)), np.zeros(len(ridge)), -np.inf
    for _ in range(_NEWTON_STEPS):
        trial = weights + step
        probability = probabilities(matrix @ trial, choices.sizes)
        likelihood = float(np.log(probability[chosen] + 1e-300).sum())
        if (objective := likelihood - float(trial @ ridge @ trial) / 2) < best - 1e-9:
            step /= 2
            continue
        scores, curvature = moments(matrix, probability, choices)
        covariance = np.linalg.inv(curvature + ridge)
        fitted, weights, best = Logit(trial, covariance, likelihood, scores), trial, objective
        gradient = fitted.scores.sum(axis=0) - ridge @ weights
        step = covariance @ gradient
        if step @ gradient < 1e-9:
            break
    return fitted


def directions(matrix: np.ndarray, choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """As columns, the directions of weights that the tasks tell about, and those that they leave unknown."""
    values, vectors = np.linalg.eigh(moments(matrix, np.repeat(1 / choices.sizes, choices.sizes), choices)[1])
    known = values > 1e-10 * max(values.max(initial=0), 1)
    return np.eye(len(values)) if known.all() else vectors[:, known], vectors[:, ~known]


def _knots(values: np.ndarray) -> np.ndarray | None:
    """Where a number could bend: at its few values, or at even steps. Each stretch needs evidence of its own."""
    knots, counts = np.unique(values, return_counts=True)
    if len(knots) <= MOST_KNOTS and counts.min() >= _FEWEST_SHOWINGS:
        return knots if len(knots) > 2 else None
    counts, knots = np.histogram(values, 4)
    return knots if counts.min() >= len(values) / 8 else None


def bends_of(choices: Choices) -> dict[int, np.ndarray]:
    """Knots for each number whose worth is clearly no straight line, such as a size that is best in the middle."""
    offered = {
        at: knots
        for at, (column, values) in enumerate(zip(choices.schema.columns, choices.products.T, strict=True))
        if not column.levels and (knots := _knots(values[~np.isnan(values)])) is not None
    }
    if not offered:
        return {}
    coding = Coding.of(choices, offered)
    fit = fit_logit(coding.matrix(choices.products), choices, prior_variance=100)

    def is_bent(at: int) -> bool:
        own, basis = coding.slices[at], coding.bases[at]
        extra = slice(own.start + 1, own.stop)
        weights = fit.weights[extra]
        statistic = weights @ np.linalg.solve(fit.covariance[extra, extra], weights)
        # People who differ in their slopes bend the pooled line a little, and a large survey would notice that.
        # A bend also slows the sampler severalfold, so it has to matter.
        marked = np.abs(basis[:, 1:] @ weights).max() > 0.1 * np.ptp(basis @ fit.weights[own])
        return bool(marked and chdtrc(len(weights), statistic) < 1e-3)

    return {at: knots for at, knots in offered.items() if is_bent(at)}
