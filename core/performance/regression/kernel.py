"""The default kernel: two Matérn functions over two views of the inputs, a linear term, and a power of the response."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import boxcox, expit

from core.performance.regression.matern import similarity
from core.preprocessing import Ranks, Scaler
from core.store import stored

_KNOTS = 33
# Keeps the matrix positive definite when a simulation has no noise at all.
LEAST_NOISE = 1e-9
_MOST_EMBEDDED = 120


@stored("performance.views")
@dataclass(frozen=True)
class Views:
    """Turns inputs into points: z-scores, then ranks, then the sources of noise that apply to the row.

    Every row has the first source of noise. Each input with empty cells adds one for the rows that lack it.
    """

    scaler: Scaler
    ranks: Ranks
    reach: float = np.inf
    """Z-scores beyond this are drawn in, so that one wild value does not set a slope or ride on it."""

    @classmethod
    def of(cls, inputs: np.ndarray, reach: float = np.inf) -> Views:
        ranks = Ranks.fit(inputs, _KNOTS)
        # A rare level of a two-valued input is no further from the other than a common one is.
        two_valued = np.array([len(knots) == 2 for knots in ranks.knots])
        return cls(Scaler.standard(inputs).with_scale(two_valued, np.ptp(inputs, axis=0) / 2), ranks, reach)

    def __call__(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        ranks = (self.ranks(inputs) - 0.5) * np.sqrt(12)
        scores = self.scaler(inputs)
        near = np.clip(scores, -self.reach, self.reach)
        return np.column_stack([near + np.arcsinh(scores - near), ranks, np.ones(len(inputs)), gaps])


@stored("performance.kernel")
@dataclass(frozen=True)
class Kernel:
    """k(x, x') = Matérn 5/2 on z-scores + blend · Matérn 3/2 on ranks + linear · x'x, with a weight per input.

    `parameters` holds a log weight for each column of a point, then the log blend, then the logit of the
    response's Box-Cox power. The weights of the noise columns are noise variances: the LSSVR's 1 / C.
    """

    parameters: np.ndarray
    used: np.ndarray
    """Which inputs count."""
    powered: bool = False
    """Whether the response, which must then be positive, takes a power at all."""
    linear: float = 0.0
    """The variance of slopes along the weighted z-scores."""

    def at(self, parameters: np.ndarray) -> Kernel:
        return replace(self, parameters=parameters)

    @property
    def blend(self) -> float:
        return float(np.exp(self.parameters[-2]))

    @property
    def power(self) -> float:
        return float(expit(self.parameters[-1])) if self.powered else 1.0

    def transform(self, response: np.ndarray) -> np.ndarray:
        return boxcox(response, self.power) if self.powered else response

    def weighted(self, points: np.ndarray) -> np.ndarray:
        """(2, inputs in use, points): the smooth and the rough view, in units of their length scales."""
        columns = np.flatnonzero(self.used) + np.array([[0], [len(self.used)]])
        return np.ascontiguousarray(points.T[columns] * np.exp(self.parameters)[columns, None])

    def embedded(self, points: np.ndarray) -> np.ndarray:
        """Coordinates in which short distances order rows as the kernel does."""
        smooth, rough = self.weighted(points)
        if len(smooth) > _MOST_EMBEDDED:
            # A tree cannot search so many directions, so the weightiest stand for all.
            leading = np.argsort(-self.parameters[np.flatnonzero(self.used)], kind="stable")[:16]
            smooth, rough = smooth[leading], rough[leading]
        return np.vstack([smooth / np.sqrt(3), rough * np.sqrt(self.blend)]).T

    def noise_sources(self, points: np.ndarray) -> np.ndarray:
        first = 2 * len(self.used)
        return points[..., first:] * np.exp(self.parameters[first:-2])

    def noise(self, points: np.ndarray) -> np.ndarray:
        return self.noise_sources(points).sum(axis=-1) + LEAST_NOISE * (1 + self.blend + self._slopes.sum())

    @property
    def _slopes(self) -> np.ndarray:
        """The variance of the slope along each z-score."""
        return self.linear * self.used * np.exp(2 * self.parameters[: len(self.used)])

    def diagonal(self, points: np.ndarray) -> np.ndarray:
        """The kernel between each point and itself."""
        return 1 + self.blend + points[:, : len(self.used)] ** 2 @ self._slopes

    def __call__(self, left: np.ndarray, right: np.ndarray | None = None) -> np.ndarray:
        """The kernel between two sets of points or, given one, the upper triangle of its own matrix."""
        rows = self.weighted(left)
        columns = rows if right is None else self.weighted(right)
        matrix = similarity(rows, columns, self.blend, right is None)
        if self.linear:
            matrix += (self.linear * rows[0].T) @ columns[0]
        return matrix
