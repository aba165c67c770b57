"""Probabilities from decision values: a Platt sigmoid per pair of classes, then pairwise coupling."""

from dataclasses import dataclass

import numba
import numpy as np

from core.decay import decay
from core.registry import stored

_SUREST = 1e-7


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _platt(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Slope and offset by Newton's method, on Platt's softened labels, from each class's decision values."""
    values = np.concatenate((first, second)).astype(np.float64)
    targets = np.where(
        np.arange(len(values)) < len(first), (len(first) + 1) / (len(first) + 2), 1 / (len(second) + 2)
    )
    prior = np.log((len(first) + 1) / (len(second) + 1))
    slope, offset, last_loss, slope_step, offset_step = 0.0, prior, np.inf, 0.0, 0.0
    for _ in range(100):
        loss = by_slope = by_offset = mixed = 0.0
        slope_curve = offset_curve = 1e-9
        for at in range(len(values)):
            logit = slope * values[at] + offset
            small = np.exp(-abs(logit))
            probability = (1.0 if logit > 0 else small) / (1 + small)
            loss += max(logit, 0.0) + np.log(1 + small) - targets[at] * logit
            miss, spread = probability - targets[at], probability * (1 - probability)
            by_slope, by_offset = by_slope + miss * values[at], by_offset + miss
            slope_curve, offset_curve = slope_curve + spread * values[at] ** 2, offset_curve + spread
            mixed += spread * values[at]
        if loss > last_loss:
            slope_step, offset_step = slope_step / 2, offset_step / 2
            slope, offset = slope + slope_step, offset + offset_step
            continue
        if last_loss - loss < 1e-5 * loss:
            break
        determinant = slope_curve * offset_curve - mixed**2
        slope_step = (offset_curve * by_slope - mixed * by_offset) / determinant
        offset_step = (slope_curve * by_offset - mixed * by_slope) / determinant
        slope, offset, last_loss = slope - slope_step, offset - offset_step, loss
    # Holding out a rare class's rows tilts its SVM against them. A negative slope would learn that artefact.
    return (slope, offset) if slope > 0 else (0.0, prior)


@numba.njit(cache=True, nogil=True)
def _fit(decisions: np.ndarray, y: np.ndarray, count: int) -> np.ndarray:
    members = [np.flatnonzero(y == number) for number in range(count)]
    sigmoids, pair = np.empty((2, decisions.shape[1])), 0
    for first in range(count):
        for second in range(first + 1, count):
            values = decisions[:, pair]
            sigmoids[0, pair], sigmoids[1, pair] = _platt(values[members[first]], values[members[second]])
            pair += 1
    return sigmoids


@numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _couple(decisions: np.ndarray, slopes: np.ndarray, offsets: np.ndarray, count: int) -> np.ndarray:
    """Wu, Lin and Weng's second method: minimise p'Qp over p summing to one, by elimination on Q + 11'."""
    probabilities, system = np.ones((len(decisions), count)), np.empty((count, count))
    wins = np.empty(len(slopes))
    for row in range(len(decisions)):
        for pair in range(len(wins)):
            logit = decisions[row, pair] * slopes[pair] + offsets[pair]
            small = decay(abs(logit))
            wins[pair] = min(max((1.0 if logit > 0 else small) / (1 + small), _SUREST), 1 - _SUREST)
        system[:], solution, pair = 1.0, probabilities[row], 0
        for first in range(count):
            for second in range(first + 1, count):
                win = wins[pair]
                system[first, first] += (1 - win) ** 2
                system[second, second] += win**2
                system[first, second] -= win * (1 - win)
                pair += 1
        for pivot in range(count):
            for below in range(pivot + 1, count):
                factor = system[pivot, below] / system[pivot, pivot]
                solution[below] -= factor * solution[pivot]
                # Unsigned, or the check for negative indices keeps the loop from being vectorised.
                for at in range(np.uint64(below), np.uint64(count)):
                    system[below, at] -= factor * system[pivot, at]
        total = 0.0
        for pivot in range(count - 1, -1, -1):
            for at in range(pivot + 1, count):
                solution[pivot] -= system[pivot, at] * solution[at]
            solution[pivot] = max(solution[pivot] / system[pivot, pivot], 1e-12)
            total += solution[pivot]
        for at in range(count):
            solution[at] /= total
    return probabilities


def _class_count(pairs: int) -> int:
    return int((2 * pairs) ** 0.5) + 1


@stored("svm.calibration")
@dataclass(frozen=True)
class Calibration:
    """A sigmoid for each pair of classes."""

    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, decisions: np.ndarray, y: np.ndarray) -> "Calibration":
        """From out-of-fold decision values and the rows' class numbers."""
        decisions = np.ascontiguousarray(decisions, dtype=np.float32)
        return cls(*_fit(decisions, y.astype(np.int64), _class_count(decisions.shape[1])))

    def probabilities(self, decisions: np.ndarray) -> np.ndarray:
        """(rows, classes), each row summing to one."""
        return _couple(
            np.ascontiguousarray(decisions), self.slopes, self.offsets, _class_count(len(self.slopes))
        )


@numba.njit(cache=True, nogil=True)
def _winners(decisions: np.ndarray, count: int) -> np.ndarray:
    winners, tally = np.empty(len(decisions), dtype=np.int64), np.empty(count, dtype=np.int64)
    for row in range(len(decisions)):
        tally[:], pair = 0, 0
        for first in range(count):
            for second in range(first + 1, count):
                tally[first if decisions[row, pair] > 0 else second] += 1
                pair += 1
        winners[row] = tally.argmax()
    return winners


def votes(decisions: np.ndarray) -> np.ndarray:
    """The class that wins most pairs, which is what a plain SVM predicts."""
    return _winners(np.ascontiguousarray(decisions, dtype=np.float32), _class_count(decisions.shape[1]))


def log_loss(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The mean of minus the log of the probability given to the true class."""
    return float(-np.log(probabilities[np.arange(len(y)), y].clip(1e-15)).mean())


def brier(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The mean squared distance from the probabilities to the truth: 0 is perfect, 2 the worst."""
    truth = probabilities[np.arange(len(y)), y]
    return float(np.mean(np.sum(probabilities**2, axis=1) - 2 * truth + 1))


def sharpened(probabilities: np.ndarray, power: np.ndarray | float) -> np.ndarray:
    """Probabilities raised to a power, one over a temperature, and made to sum to one again along the last axis."""
    raised = probabilities**power
    return raised / raised.sum(axis=-1, keepdims=True)


def sharpness(probabilities: np.ndarray, y: np.ndarray) -> float:
    """The power that makes out-of-fold probabilities as sure as they are right. It changes no winner.

    With few rows per class, Platt's softened labels leak doubt from every pair into the coupled result. Here the
    labels are softened once, as if two more rows had been surprises.
    """
    rows, count = probabilities.shape
    step = -(-rows // 5_000)
    logs = np.log(probabilities[::step])
    targets = (rows * np.eye(count)[y[::step]] + 2 / count) / (rows + 2)
    powers = np.geomspace(0.5, 3, 25)
    losses = [
        np.mean(np.log(np.exp(power * logs).sum(axis=1)) - power * np.sum(targets * logs, axis=1))
        for power in powers
    ]
    return float(powers[np.argmin(losses)])


def loss_of(decisions: np.ndarray, y: np.ndarray, loss: str) -> float:
    """For held-out decision values: the 'error' of their votes, or once calibrated their 'brier' or 'log' loss."""
    if loss == "error":
        return np.count_nonzero(votes(decisions) != y) / len(y)
    return {"brier": brier, "log": log_loss}[loss](Calibration.fit(decisions, y).probabilities(decisions), y)


def cross_calibrated(decisions: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Probabilities from sigmoids that were fitted on the other folds: on few rows, they too would flatter."""
    probabilities = np.empty((len(y), y.max() + 1))
    for fold in np.unique(folds):
        held = folds == fold
        probabilities[held] = Calibration.fit(decisions[~held], y[~held]).probabilities(decisions[held])
    return probabilities
