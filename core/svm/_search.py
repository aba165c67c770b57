"""Cross-validate whole populations of (C, gamma) candidates on one set of rows, and search among them."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from core.study import Progress, silent
from core.svm._calibration import loss_of
from core.svm._kernels import geometry, shape
from core.svm._smo import out_of_fold
from core.swarm import Search, minimise
from core.validation import one_blas_thread

# Below this, handing work to a thread costs more than the work.
_THREADED_ROWS = 200
_MOST_THREADS = 8


class Trials(ABC):
    """What can score candidates, and so search among them."""

    @abstractmethod
    def losses(self, costs: ArrayLike, gammas: ArrayLike, loss: str) -> np.ndarray:
        """Each candidate's out-of-fold loss: 'error', 'brier' or 'log'."""

    @one_blas_thread()
    def search(
        self,
        loss: str,
        bounds: ArrayLike,
        method: str,
        *,
        particles: int,
        iterations: int,
        start: ArrayLike | None = None,
        gamma: Callable[[np.ndarray], np.ndarray] = np.asarray,
        log_scale: bool = True,
        random_state: int | None = 0,
        progress: Progress = silent,
    ) -> Search:
        """The settings with the least loss, by a method of `core.swarm`. All settings are in their own units.

        `bounds` has a pair for C and, unless the kernel is linear, one for gamma or for what `gamma` turns into it.
        """
        inward, outward = (np.log, np.exp) if log_scale else (np.asarray, np.asarray)
        found = minimise(
            lambda points: self.losses(outward(points[:, 0]), gamma(outward(points[:, -1])), loss),
            inward(bounds),
            method,
            particles=particles,
            iterations=iterations,
            start=None if start is None else inward(start),
            trace=True,
            random_state=random_state,
            progress=progress,
        )
        assert found.positions is not None
        return replace(found, best=outward(found.best), positions=outward(found.positions))


class CrossValidation(Trials):
    """Rows, their class numbers (every one from 0 up present) and their folds; fold -1 is never held out.

    `class_weight` multiplies C for each class. Memory grows with the square of the rows.
    """

    def __init__(
        self,
        family: str,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        tolerance: float = 1e-3,
        class_weight: np.ndarray | None = None,
    ) -> None:
        order = np.argsort(y, kind="stable")
        self._family, self._tolerance, self._back = family, tolerance, np.argsort(order)
        self._y, self._class_weight = y, np.ones(y.max() + 1) if class_weight is None else class_weight
        self._geometry = geometry(family, X[order], X[order]).astype(np.float32)
        self._edges = np.r_[0, np.cumsum(np.bincount(y))]
        self._folds = folds[order].astype(np.int64)

    def typical_gamma(self) -> float:
        """A gamma at which a typical pair of rows is neither alike nor unrelated: the centre for a search."""
        sizes = np.abs(self._geometry[:: max(1, len(self._folds) // 100)])
        return 1 / float(np.median(sizes[sizes > 1e-9])) if (sizes > 1e-9).any() else 1.0

    def decisions(self, cost: float, gamma: float) -> np.ndarray:
        """Out-of-fold decision values, (rows, pairs). Pairs run (0, 1), (0, 2)...; positive favours the first."""
        kernel = shape(self._family, self._geometry, gamma)
        costs = float(cost) * self._class_weight
        return out_of_fold(kernel, costs, self._edges, self._folds, self._tolerance)[self._back]

    def score(self, costs: ArrayLike, gammas: ArrayLike, loss: Callable[[np.ndarray], float]) -> np.ndarray:
        """`loss` of each candidate's out-of-fold decisions."""

        def one(cost: float, gamma: float) -> float:
            return loss(self.decisions(cost, gamma))

        pairs = np.broadcast_arrays(np.asarray(costs, dtype=float), np.asarray(gammas, dtype=float))
        if len(self._folds) < _THREADED_ROWS:
            return np.array(list(map(one, *pairs)))
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
            return np.array(list(pool.map(one, *pairs)))

    def losses(self, costs: ArrayLike, gammas: ArrayLike, loss: str) -> np.ndarray:
        return self.score(costs, gammas, lambda decisions: loss_of(decisions, self._y, loss))


@dataclass(frozen=True)
class Pooled(Trials):
    """Several cross-validations, each counting by its rows."""

    parts: list[CrossValidation]
    rows: list[int]

    def typical_gamma(self) -> float:
        return float(np.median([part.typical_gamma() for part in self.parts]))

    def losses(self, costs: ArrayLike, gammas: ArrayLike, loss: str) -> np.ndarray:
        return (np.array(self.rows) / sum(self.rows)) @ [
            part.losses(costs, gammas, loss) for part in self.parts
        ]
