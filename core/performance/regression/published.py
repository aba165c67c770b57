"""The paper's method: MI threshold, LOF, Latin hypercube rows, an RBF LSSVR tuned by PSO, and the bootstrap."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from core.chunks import map_chunks
from core.performance.experiments.hypercube import spread_rows
from core.performance.preparation.information import mutual_information, threshold_curve
from core.performance.regression.forecast import Errors, Scale
from core.performance.regression.outliers import LOF_LIMIT, local_outlier_factor, robust_scaler
from core.performance.regression.posterior import ROWS_AT_ONCE, Solution
from core.performance.regression.training import Steps, Training, irreplaceable, row_report
from core.preprocessing import Scaler
from core.store import stored
from core.study import Progress, part_of
from core.swarm import minimise

PARTICLES, ITERATIONS, REFITS = 20, 30, 1000
BOUNDS = ((-1.0, 6.0), (-1.0, 2.0))
"""log10 of C and of σ."""
_TRAINING_SHARE = 137 / 160
_MOST_TRAINING_ROWS = 800
_MOST_TUNING_ROWS = 300


@stored("performance.bootstrapped")
@dataclass(frozen=True)
class Bootstrapped:
    """The published predictor: the mean of the refits, with their variance plus the noise's."""

    used: np.ndarray
    scaler: Scaler
    points: np.ndarray
    sigma: float
    refits: np.ndarray
    """(rows + 1, refits): each refit's α, then its bias."""
    noise: float
    scale: Scale
    errors: Errors
    kind: str = "bootstrap t interval"

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        average = self.refits.mean(axis=1)
        return map_chunks(
            lambda rows: self._similarity(rows) @ average[:-1] + average[-1], inputs, ROWS_AT_ONCE
        )

    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        def moments(piece: np.ndarray) -> np.ndarray:
            predictions = self.each_refit(piece)
            return np.array([predictions.mean(axis=1), predictions.var(axis=1, ddof=1)])

        centre, variance = map_chunks(moments, inputs, ROWS_AT_ONCE, axis=-1)
        return centre, np.sqrt(variance + self.noise)

    def each_refit(self, inputs: np.ndarray) -> np.ndarray:
        return self._similarity(inputs) @ self.refits[:-1] + self.refits[-1]

    def _similarity(self, inputs: np.ndarray) -> np.ndarray:
        points = self.scaler(inputs[:, self.used])
        return gaussian(cdist(points, self.points, "sqeuclidean"), self.sigma)


def gaussian(squares: np.ndarray, sigma: float) -> np.ndarray:
    """exp(-d² / 2σ²). Capping the exponent avoids subnormal numbers, which slow the solve tenfold."""
    exponent = np.maximum(squares * (-0.5 / sigma**2), -40)
    return np.exp(exponent, out=exponent)


def left_out_error(squares: np.ndarray, targets: np.ndarray, penalty: float, sigma: float) -> float:
    """The mean squared leave-one-out error, in closed form."""
    return float(np.mean(Solution(gaussian(squares, sigma), 1 / penalty, targets).left_out ** 2))


def bootstrap(similarity: np.ndarray, targets: np.ndarray, penalty: float, counts: np.ndarray) -> np.ndarray:
    """`Bootstrapped.refits` for resamples that hold each row `counts` times.

    A row drawn k times is one row with k times the penalty, so each solve has a third fewer rows.
    """
    refits = np.zeros((len(counts), len(targets) + 1))
    for refit, drawn in zip(refits, counts, strict=True):
        rows = np.flatnonzero(drawn)
        solution = Solution(similarity[rows].take(rows, axis=1), 1 / (penalty * drawn[rows]), targets[rows])
        refit[rows], refit[-1] = solution.alpha, solution.bias
    return refits.T


def fit_published(
    training: Training, trim: bool, seed: int, progress: Progress
) -> tuple[Bootstrapped, Steps]:
    """The paper's steps in the paper's order."""
    random, owners = np.random.default_rng(seed), training.owners

    progress(0.0, "Choosing variables")
    information = mutual_information(training.inputs, owners, training.response, seed)
    # Bad rows are still in at this step. Capped, they cannot decide the threshold by themselves.
    first = np.column_stack([training.inputs, training.response])[:_MOST_TUNING_ROWS]
    first = np.clip(robust_scaler(first)(first), -3, 3)
    first = Scaler.standard(first)(first)

    def error(variables: np.ndarray) -> float:
        points = first[:, :-1][:, variables[owners]]
        squares, usual = cdist(points, points, "sqeuclidean"), np.sqrt(points.shape[1])
        coarse = product((3, 30, 1000), (usual / 2, usual, 3 * usual))
        return min(left_out_error(squares, first[:, -1], *at) for at in coarse)

    curve = threshold_curve(information, error)
    threshold = float(curve["threshold"][curve["error"].idxmin()])
    used = (information >= threshold)[owners]

    progress(0.05, "Looking for bad rows")
    lof = local_outlier_factor(np.column_stack([training.inputs[:, used], training.response]))
    removed = trim & (lof > max(LOF_LIMIT, np.quantile(lof, 0.8))) & ~training.protected
    removed &= ~irreplaceable(training, removed)
    rows = np.flatnonzero(~removed)
    inputs = training.inputs[rows][:, used]
    count = min(round(_TRAINING_SHARE * len(rows)), _MOST_TRAINING_ROWS)
    unit = Scaler.min_max(inputs)(inputs)
    fitted = training.protected.copy()
    fitted[rows[spread_rows(unit, count, seed)]] = True

    inputs, response = training.inputs[fitted][:, used], training.response[fitted]
    scaler = Scaler.standard(inputs)
    scale = Scale(float(response.mean()), float(Scaler.standard(response).scale))
    points, targets = scaler(inputs), scale.forward(response)
    squares = cdist(points, points, "sqeuclidean")
    tuning = squares[:_MOST_TUNING_ROWS, :_MOST_TUNING_ROWS], targets[:_MOST_TUNING_ROWS]
    search = minimise(
        lambda candidates: np.array([left_out_error(*tuning, *at) for at in 10**candidates]),
        BOUNDS,
        "pso",
        particles=PARTICLES,
        iterations=ITERATIONS,
        random_state=seed,
        progress=part_of(progress, 0.1, 0.6),
    )
    penalty, sigma = (10 ** search.best[0]).tolist()

    similarity, batches = gaussian(squares, sigma), []
    counts = random.multinomial(len(points), np.full(len(points), 1 / len(points)), REFITS)
    for done, batch in enumerate(np.array_split(counts, 10)):
        progress(0.6 + 0.04 * done, "Refitting on resamples")
        batches.append(bootstrap(similarity, targets, penalty, batch))
    refits = np.hstack(batches)

    # The noise is what the refits' own variance leaves of the error on rows that a resample missed.
    predictions, missed = similarity @ refits[:-1] + refits[-1], counts.T == 0
    errors = (targets - predictions.mean(axis=1, where=missed)) ** 2
    noise = float(np.mean(np.maximum(errors - predictions.var(axis=1, ddof=1), 0)) + 1e-18)

    settings = {"C": f"{penalty:.4g}", "σ": f"{sigma:.4g}", "Bootstrap refits": f"{REFITS:,}"}
    report = row_report(lof, removed, fitted=fitted)
    steps = Steps(
        information, information >= threshold, curve, threshold, report, search.history[0], settings
    )
    freedom = Errors(freedom=len(points) - 1)
    return Bootstrapped(used, scaler, points, sigma, refits, noise, scale, freedom), steps
