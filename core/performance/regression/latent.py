"""The response without its noise, as a Gaussian process over encoded rows. Choosing the next trials needs it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import solve_triangular

from core.performance.preparation.inputs import Inputs
from core.performance.regression.averaging import REACH, draw
from core.performance.regression.forecast import Scale
from core.performance.regression.gaussian_process import GaussianProcess, response_scale
from core.performance.regression.kernel import Kernel, Views
from core.performance.regression.posterior import MOST_EXACT_ROWS, Solution
from core.tables import Schema

_QUICK_EFFORT = 0.4


@dataclass(frozen=True)
class Latent:
    """Means and variances are on `scale`, which rises with the response."""

    inputs: Inputs
    views: Views
    kernel: Kernel
    scale: Scale
    points: np.ndarray
    targets: np.ndarray
    measured: int
    """How many of the points have a result. The rest are trials under way."""

    @classmethod
    def fit(cls, schema: Schema, values: np.ndarray, y: np.ndarray, seed: int = 0) -> Latent:
        """A quick fit on two rows or more, without screening or calibration. Rows without a `y` are passed over."""
        rows = np.random.default_rng(seed).permutation(np.flatnonzero(np.isfinite(y)))[:MOST_EXACT_ROWS]
        inputs = Inputs.of(schema, values[rows])
        numbers, gaps = inputs(values[rows])
        views, (scale, powered) = Views.of(numbers, REACH), response_scale(y[rows])
        points, response = views(numbers, gaps), scale.forward(y[rows])
        kernel = draw(points, response, len(inputs.owners), powered, seed, effort=_QUICK_EFFORT).kernel
        scale = replace(scale, power=kernel.power) if powered else scale
        return cls(inputs, views, kernel, scale, points, kernel.transform(response), len(rows))

    @classmethod
    def of(cls, inputs: Inputs, process: GaussianProcess, values: np.ndarray, y: np.ndarray) -> Latent:
        """A fitted process on its sound rows, which are in random order. A large table gives its first."""
        points = process.views(*inputs(values[:MOST_EXACT_ROWS]))
        targets = process.scale.forward(y[:MOST_EXACT_ROWS])
        return cls(
            inputs, process.views, process.posterior.kernel, process.scale, points, targets, len(points)
        )

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.kernel(self.points), self.kernel.noise(self.points), self.targets)

    @property
    def _amplitude(self) -> float:
        """The variance that the kernel's 1 stands for."""
        return max(self._solution.misfit, 1e-24) / max(self.measured - 1, 1)

    @property
    def noise(self) -> float:
        """The variance of one measurement about the mean."""
        return self._amplitude * float(self.kernel.noise(self.points).min())

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's mean and variance."""
        points, mean, explained, of_bias = self._parts(values)
        unexplained = self.kernel.diagonal(points) - np.einsum("ij,ij->j", explained, explained)
        return mean, self._amplitude * (np.maximum(unexplained, 0) + of_bias**2)

    def covariance(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """(left rows, right rows)."""
        (a, _, explained_a, bias_a), (b, _, explained_b, bias_b) = self._parts(left), self._parts(right)
        return self._amplitude * (self.kernel(a, b) - explained_a.T @ explained_b + np.outer(bias_a, bias_b))

    def given(self, pending: np.ndarray) -> Latent:
        """The same mean, with the variance that will remain once these trials have been measured."""
        points, mean, _, _ = self._parts(pending)
        return replace(self, points=np.vstack([self.points, points]), targets=np.r_[self.targets, mean])

    def _parts(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        points, solution = self.views(*self.inputs(values)), self._solution
        similarity = self.kernel(points, self.points)
        explained = solve_triangular(solution.factor, similarity.T, lower=True, check_finite=False)
        of_bias = (1 - similarity @ solution.ones) / np.sqrt(solution.ones.sum())
        return points, similarity @ solution.alpha + solution.bias, explained, of_bias
