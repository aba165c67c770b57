"""The response without its noise, as a Gaussian process over encoded rows. Choosing the next trials needs it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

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
        return cls(inputs, views, kernel, scale, points, kernel.transform(response))

    @classmethod
    def of(cls, inputs: Inputs, process: GaussianProcess, values: np.ndarray, y: np.ndarray) -> Latent:
        """A fitted process on its sound rows, which are in random order. A large table gives its first."""
        points = process.views(*inputs(values[:MOST_EXACT_ROWS]))
        targets = process.scale.forward(y[:MOST_EXACT_ROWS])
        return cls(inputs, process.views, process.posterior.kernel, process.scale, points, targets)

    @cached_property
    def _solution(self) -> Solution:
        return Solution(self.kernel(self.points), self.kernel.noise(self.points), self.targets)

    @property
    def _amplitude(self) -> float:
        """The variance that the kernel's 1 stands for."""
        return max(self._solution.misfit, 1e-24) / max(len(self.points) - 1, 1)

    @property
    def noise(self) -> float:
        """The variance of one measurement about the mean."""
        return self._amplitude * float(self.kernel.noise(self.points).min())

    def predict(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's mean and variance."""
        points = self.views(*self.inputs(values))
        similarity = self.kernel(points, self.points)
        variance = self._solution.variance(similarity, self.kernel.diagonal(points))
        return self._solution.mean(similarity), self._amplitude * variance

    def covariance(self, values: np.ndarray) -> np.ndarray:
        """(rows, rows)."""
        points = self.views(*self.inputs(values))
        explained, of_bias = self._solution.explained(self.kernel(points, self.points))
        return self._amplitude * (
            self.kernel(points, points) - explained.T @ explained + np.outer(of_bias, of_bias)
        )
