"""A fitted SVM as plain arrays: exact through scikit-learn, or low-rank for large tables."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from core.chunks import CACHED_CELLS, chunks
from core.preprocessing import Nystroem
from core.registry import stored
from core.study import Progress, part_of, silent
from core.svm._calibration import Calibration, loss_of, sharpened, sharpness
from core.svm._kernels import Kernel

EXACT_ROWS = 6_000
_CENTRES = 2_000
_MOST_HELD_OUT = 5_000


@stored("svm.machine")
@dataclass(frozen=True)
class SVM:
    """Decision values are kernel(rows, vectors) @ weights + intercepts, one column per pair of classes."""

    kernel: Kernel
    vectors: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def fit(
        cls, kernel: Kernel, cost: float, X: np.ndarray, y: np.ndarray, class_weight: np.ndarray | None = None
    ) -> "SVM":
        """The exact SVM, for up to `EXACT_ROWS` rows. Every class number from 0 up must be present.

        `class_weight` multiplies C for each class.
        """
        from sklearn.svm import SVC  # Answering from a saved model should not wait for this import.

        svc = SVC(C=cost, kernel="precomputed", max_iter=max(100_000, 500 * len(y)))
        svc.fit(kernel(X, X), y, sample_weight=None if class_weight is None else class_weight[y])
        count, owner = len(svc.classes_), y[svc.support_]
        weights = np.zeros((len(owner), count * (count - 1) // 2))
        for pair, (first, second) in enumerate(combinations(range(count), 2)):
            weights[owner == first, pair] = svc.dual_coef_[second - 1, owner == first]
            weights[owner == second, pair] = svc.dual_coef_[first, owner == second]
        # With two classes scikit-learn reverses libsvm's sign.
        sign = -1 if count == 2 else 1
        return cls(kernel, X[svc.support_], sign * weights, sign * svc.intercept_)

    @classmethod
    def fit_low_rank(
        cls,
        kernel: Kernel,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        random_state: int | None = 0,
        progress: Progress = silent,
    ) -> tuple["SVM", np.ndarray, np.ndarray]:
        """A least-squares SVM on sampled centres (Nyström), in time linear in the rows.

        Fold 0 is held out to choose the ridge, then joins the fit. Returns the SVM, and the numbers and
        held-out decision values of some of that fold's rows, for calibration.
        """
        random = np.random.default_rng(random_state)
        count, train, held = y.max() + 1, np.flatnonzero(folds != 0), np.flatnonzero(folds == 0)
        # Rare classes get more than their share of the centres.
        odds = np.bincount(y)[y[train]] ** -0.5
        centres = X[random.choice(train, min(_CENTRES, len(train)), replace=False, p=odds / odds.sum())]
        features = Nystroem.fit(kernel, centres, tolerance=1e-7)
        shares = np.bincount(y) / len(y)
        targets, (first, second) = np.eye(count) - shares, np.triu_indices(count, 1)

        def by_pair(by_class: np.ndarray) -> np.ndarray:
            return by_class.take(first, axis=-1) - by_class.take(second, axis=-1)

        done = len(train) / len(y)
        gram, moment = features.normal_equations(
            X[train], targets[y[train]], None, part_of(progress, 0, done)
        )
        probe = np.sort(random.permutation(held)[:_MOST_HELD_OUT])
        probed, trials = kernel(X[probe], centres), []
        for ridge in (1e-3, 1e-2, 1e-1, 1.0, 10.0):
            scores = probed @ features.solve(gram, moment, ridge) + shares
            trials.append((loss_of(by_pair(scores), y[probe], "brier"), ridge, scores))
        _, ridge, scores = min(trials, key=lambda trial: trial[0])
        held_gram, held_moment = features.normal_equations(
            X[held], targets[y[held]], None, part_of(progress, done, 1)
        )
        weights = features.solve(gram + held_gram, moment + held_moment, ridge)
        return cls(kernel, centres, by_pair(weights), by_pair(shares)), probe, by_pair(scores)

    @cached_property
    def _columns_first(self) -> np.ndarray:
        return np.asfortranarray(self.vectors)

    @cached_property
    def _packed_weights(self) -> Any:
        """A vector has weight only in its own class's pairs, so with many classes nearly all weights are zero."""
        if np.count_nonzero(self.weights) >= 0.05 * self.weights.size:
            return self.weights
        from scipy.sparse import csc_array

        return csc_array(self.weights)

    def decisions(self, X: np.ndarray) -> np.ndarray:
        """(rows, pairs), in bounded memory."""
        decisions = np.empty((len(X), len(self.intercepts)))
        for rows in chunks(len(X), CACHED_CELLS // max(1, len(self.vectors))):
            decisions[rows] = self.kernel(X[rows], self._columns_first) @ self._packed_weights
        return decisions + self.intercepts


@stored("svm.calibrated")
@dataclass(frozen=True)
class CalibratedSVM:
    """An SVM that gives probabilities."""

    svm: SVM
    calibration: Calibration
    power: float = 1.0
    """By which its probabilities are `sharpened`."""

    @classmethod
    def of(cls, svm: SVM, decisions: np.ndarray, y: np.ndarray, *, sharpen: bool = False) -> "CalibratedSVM":
        """Calibrated on decision values of rows that were held out when those values were computed."""
        calibration = Calibration.fit(decisions, y)
        return cls(svm, calibration, sharpness(calibration.probabilities(decisions), y) if sharpen else 1.0)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes)"""
        probabilities = self.calibration.probabilities(self.svm.decisions(X))
        return probabilities if self.power == 1 else sharpened(probabilities, self.power)
