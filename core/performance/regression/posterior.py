"""A Gaussian process's posterior, whose mean is an LSSVR: exact, or of low rank for large tables."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import lapack, solve_triangular
from scipy.spatial import KDTree

from core.chunks import map_chunks
from core.performance.regression.kernel import Kernel
from core.performance.regression.matern import local_solves, most_similar
from core.preprocessing import Nystroem
from core.store import stored

MOST_EXACT_ROWS = 2000
_CENTRES = 400
_NEIGHBOURS = 32
ROWS_AT_ONCE = 1000
# The nearest rows' residuals scale an interval. Their weights fall by e every twelve rows, and the whole
# table counts as two more rows.
_NEARBY_WEIGHTS = np.exp(-np.arange(36) / 12)
_TABLE_WEIGHT = 2.0
_MEAN_ABSOLUTE_NORMAL = np.sqrt(2 / np.pi)


class Solution:
    """Solves [0 1'; 1 A] [b; α] = [0; y], where A is the kernel matrix with 1 / C on its diagonal.

    Only the upper triangle of `matrix` is read, and it is overwritten.
    With P = A⁻¹ - A⁻¹11'A⁻¹ / 1'A⁻¹1, row i's leave-one-out residual is αᵢ / Pᵢᵢ.
    """

    def __init__(self, matrix: np.ndarray, noise: np.ndarray | float, targets: np.ndarray) -> None:
        matrix.flat[:: len(matrix) + 1] += noise
        self.factor, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
        self.ones = lapack.dpotrs(self.factor, np.ones(len(targets)), lower=True)[0]
        self.bias = float(self.ones @ targets / self.ones.sum())
        self.alpha = lapack.dpotrs(self.factor, targets - self.bias, lower=True)[0]
        self.misfit = float(self.alpha @ (targets - self.bias))

    @cached_property
    def precision(self) -> np.ndarray:
        """The diagonal of P."""
        inverse = lapack.dtrtri(self.factor, lower=True)[0]
        return np.einsum("ij,ij->j", inverse, inverse) - self.ones**2 / self.ones.sum()

    @property
    def left_out(self) -> np.ndarray:
        return self.alpha / self.precision

    def mean(self, similarity: np.ndarray) -> np.ndarray:
        """At new points, from the kernel between them and the rows."""
        return similarity @ self.alpha + self.bias

    def explained(self, similarity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """E and b, such that the covariance of new points is their kernel - E'E + bb'. The bias's doubt is b."""
        explained = solve_triangular(self.factor, similarity.T, lower=True, check_finite=False)
        return explained, (1 - similarity @ self.ones) / np.sqrt(self.ones.sum())

    def variance(self, similarity: np.ndarray, diagonal: np.ndarray) -> np.ndarray:
        """At new points, without noise. `diagonal` is the kernel between each and itself."""
        explained, of_bias = self.explained(similarity)
        return np.maximum(diagonal - np.einsum("ij,ij->j", explained, explained), 0) + of_bias**2

    def projection(self) -> np.ndarray:
        """P."""
        lower = lapack.dpotri(self.factor, lower=True)[0]
        inverse = lower.T + lower
        inverse.flat[:: len(inverse) + 1] /= 2
        inverse -= np.outer(self.ones, self.ones / self.ones.sum())
        return inverse


def solve(kernel: Kernel, points: np.ndarray, response: np.ndarray) -> Solution:
    return Solution(kernel(points), kernel.noise(points), kernel.transform(response))


@stored("performance.exact")
@dataclass(frozen=True)
class Exact:
    """The posterior given all rows. Predictions and residuals are on the transformed response's scale."""

    kernel: Kernel
    points: np.ndarray
    response: np.ndarray

    @cached_property
    def _solution(self) -> Solution:
        return solve(self.kernel, self.points, self.response)

    def residuals(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's leave-one-out residual, and its standard error."""
        return _with_errors(self._solution.left_out, self._solution.precision**-0.5)

    def centre(self, points: np.ndarray) -> np.ndarray:
        return map_chunks(
            lambda rows: self._solution.mean(self.kernel(rows, self.points)), points, ROWS_AT_ONCE
        )

    def predict(self, points: np.ndarray) -> np.ndarray:
        """Three rows: the prediction, its standard error, and how much larger than usual the residuals nearby are."""
        return map_chunks(self._predict, points, ROWS_AT_ONCE, axis=-1)

    def _predict(self, points: np.ndarray) -> np.ndarray:
        solution, similarity = self._solution, self.kernel(points, self.points)
        variance = solution.variance(similarity, self.kernel.diagonal(points)) + self.kernel.noise(points)
        sizes = np.abs(solution.alpha) / np.sqrt(solution.precision)
        nearest = most_similar(similarity, min(len(_NEARBY_WEIGHTS), len(sizes)))
        return _scaled(solution.mean(similarity), variance, sizes[nearest], sizes.mean())


def _with_errors(residuals: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return residuals, shape * max(np.mean(np.abs(residuals) / shape), 1e-12) / _MEAN_ABSOLUTE_NORMAL


def _scaled(centre: np.ndarray, variance: np.ndarray, nearby: np.ndarray, overall: float) -> np.ndarray:
    """What `predict` returns, from the sizes of standardised residuals nearby and their mean over the table."""
    weights, overall = _NEARBY_WEIGHTS[: nearby.shape[1]], max(overall, 1e-12)
    factor = (nearby @ weights / overall + _TABLE_WEIGHT) / (weights.sum() + _TABLE_WEIGHT)
    return np.array([centre, np.sqrt(variance) * overall / _MEAN_ABSOLUTE_NORMAL, factor])


@stored("performance.low_rank")
@dataclass(frozen=True)
class LowRank:
    """A Nyström approximation for the trend, plus an exact posterior on the trend's residuals at the nearest rows."""

    kernel: Kernel
    points: np.ndarray
    centres: np.ndarray
    alpha: np.ndarray
    bias: float
    remainder: np.ndarray
    """What the trend leaves of each row's response."""
    typical_size: float
    trust: float = 1.0
    """The share of the local correction that holds on rows left out. Near 0 when only noise remains."""

    @classmethod
    def fit(
        cls, kernel: Kernel, points: np.ndarray, response: np.ndarray, seed: int, rank: int = _CENTRES
    ) -> LowRank:
        order = np.random.default_rng(seed).permutation(len(points))
        centres, targets = points[order[:rank]], kernel.transform(response)
        bias = float(targets.mean())
        features = Nystroem.fit(kernel, centres, 1e-12)
        alpha = features.solve(
            *features.normal_equations(points, targets - bias, kernel.noise(points)), ridge=1
        )
        remainder = (
            targets - bias - map_chunks(lambda rows: kernel(rows, centres) @ alpha, points, ROWS_AT_ONCE)
        )
        size = float(np.mean(np.abs(remainder) / np.sqrt(kernel.noise(points))))
        return cls(kernel, points, centres, alpha, bias, remainder, size)

    def with_correction(self, seed: int) -> LowRank:
        """Measure the local correction on a sample of rows, each left out of its own neighbourhood."""
        rows = np.random.default_rng(seed).permutation(len(self.points))[: self._rows_at_once]
        nearest = self._nearest(self.points[rows], _NEIGHBOURS + 1)
        itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
        others = np.take_along_axis(nearest, itself_last, axis=1)[:, :-1]
        correction, _, sizes = self._local(self.points[rows], others)
        trust = correction @ self.remainder[rows] / max(correction @ correction, 1e-300)
        return replace(self, trust=float(np.clip(trust, 0, 1)), typical_size=float(sizes.mean()))

    def residuals(self) -> tuple[np.ndarray, np.ndarray]:
        """The trend's residuals: with so many rows to each centre, leaving one out changes little."""
        return _with_errors(self.remainder, np.sqrt(self.kernel.noise(self.points)))

    def centre(self, points: np.ndarray) -> np.ndarray:
        return self.predict(points)[0]

    def predict(self, points: np.ndarray) -> np.ndarray:
        """As `Exact.predict`."""
        return map_chunks(self._predict, points, self._rows_at_once, axis=-1)

    @property
    def _rows_at_once(self) -> int:
        """Each row brings its neighbours along, which in a wide table takes much memory."""
        return min(ROWS_AT_ONCE, 1 + 300_000 // self.points.shape[1])

    def _predict(self, points: np.ndarray) -> np.ndarray:
        correction, variance, sizes = self._local(points, self._nearest(points, _NEIGHBOURS))
        trend = self.kernel(points, self.centres) @ self.alpha + self.bias
        return _scaled(trend + self.trust * correction, variance, sizes, self.typical_size)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.kernel.embedded(self.points), leafsize=32)

    def _nearest(self, points: np.ndarray, count: int) -> np.ndarray:
        return self._tree.query(self.kernel.embedded(points), count, eps=1.0)[1]

    def _local(self, points: np.ndarray, nearest: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """From each point's neighbours: its correction and variance, and their own residuals' sizes."""
        kernel, neighbours = self.kernel, self.points[nearest]
        groups = np.concatenate([neighbours, points[:, None]], axis=1)
        views = kernel.weighted(groups.reshape(-1, points.shape[1]))
        views = np.moveaxis(views.reshape(*views.shape[:2], *groups.shape[:2]), 2, 0).copy()
        correction, explained, sizes = local_solves(
            views, kernel.blend, kernel.noise(neighbours), self.remainder[nearest]
        )
        return correction, np.maximum(1 + kernel.blend - explained, 0) + kernel.noise(points), sizes


Posterior = Exact | LowRank


def fit_posterior(
    kernel: Kernel, points: np.ndarray, response: np.ndarray, exact: bool, seed: int, rank: int = _CENTRES
) -> Posterior:
    if exact:
        return Exact(kernel, points, response)
    return LowRank.fit(kernel, points, response, seed, rank).with_correction(seed)
