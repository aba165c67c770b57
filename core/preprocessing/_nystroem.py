"""Kernel ridge regression on a few centres, in time linear in the rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.chunks import chunks
from core.study import Progress, silent

Kernel = Callable[[np.ndarray, np.ndarray], np.ndarray]

_FEWEST_ROWS_AT_ONCE = 1_000
# Summing kernel values before whitening is three times as fast, but its rounding would swamp weaker directions.
_WEAKEST_IN_RAW_SUMS = 1e-7


@dataclass(frozen=True)
class Nystroem:
    """Features `kernel(X, centres) @ whitening`, whose dot products approximate the kernel."""

    kernel: Kernel
    centres: np.ndarray
    whitening: np.ndarray
    tolerance: float

    @classmethod
    def fit(cls, kernel: Kernel, centres: np.ndarray, tolerance: float) -> "Nystroem":
        """Directions whose eigenvalue is under `tolerance` times the largest are dropped."""
        eigenvalues, basis = np.linalg.eigh(kernel(centres, centres))
        sizes = np.abs(eigenvalues)  # The sigmoid kernel has negative ones.
        kept = sizes > tolerance * sizes.max()
        return cls(kernel, centres, basis[:, kept] / np.sqrt(sizes[kept]), tolerance)

    def normal_equations(
        self, X: np.ndarray, y: np.ndarray, noise: np.ndarray | None = None, progress: Progress = silent
    ) -> tuple[np.ndarray, np.ndarray]:
        """F'F and F'y for the features F of some rows, each row weighted by one over its noise variance."""
        whiten_first = self.tolerance < _WEAKEST_IN_RAW_SUMS
        width = self.whitening.shape[1] if whiten_first else len(self.centres)
        gram, moment = np.zeros((width, width)), np.zeros((width, *y.shape[1:]))
        for rows in chunks(len(X), max(_FEWEST_ROWS_AT_ONCE, 2 * width)):
            progress(rows.start / len(X), "Fitting on all rows")
            features, targets = self.kernel(X[rows], self.centres), y[rows]
            if whiten_first:
                features = features @ self.whitening
            if noise is not None:
                weights = noise[rows] ** -0.5
                features *= weights[:, None]
                targets = (targets.T * weights).T
            gram += features.T @ features
            moment += features.T @ targets
        if whiten_first:
            return gram, moment
        return self.whitening.T @ gram @ self.whitening, self.whitening.T @ moment

    def solve(self, gram: np.ndarray, moment: np.ndarray, ridge: float) -> np.ndarray:
        """The weights by which to multiply `kernel(X, centres)` for a prediction."""
        return self.whitening @ np.linalg.solve(gram + ridge * np.eye(len(gram)), moment)
