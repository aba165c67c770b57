"""The default kernel: two Matérn functions over two views of the inputs, and a power of the response."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import boxcox, expit

from core.performance.regression.matern import similarity
from core.preprocessing import Ranks, Scaler
from core.store import stored

_KNOTS = 33
# Keeps the matrix positive definite when a simulation has no noise at all.
_LEAST_NOISE = 1e-9


@stored("performance.views")
@dataclass(frozen=True)
class Views:
    """Turns inputs into points: z-scores, then ranks, then the sources of noise that apply to the row.

    Every row has the first source of noise. Each input with empty cells adds one for the rows that lack it.
    """

    scaler: Scaler
    ranks: Ranks

    @classmethod
    def of(cls, inputs: np.ndarray) -> Views:
        ranks = Ranks.fit(inputs, _KNOTS)
        # A rare level of a two-valued input is no further from the other than a common one is.
        two_valued = np.array([len(knots) == 2 for knots in ranks.knots])
        return cls(Scaler.standard(inputs).with_scale(two_valued, np.ptp(inputs, axis=0) / 2), ranks)

    def __call__(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        ranks = (self.ranks(inputs) - 0.5) * np.sqrt(12)
        return np.column_stack([self.scaler(inputs), ranks, np.ones(len(inputs)), gaps])


@stored("performance.kernel")
@dataclass(frozen=True)
class Kernel:
    """k(x, x') = Matérn 5/2 on z-scores + blend · Matérn 3/2 on ranks, with a weight per input in each.

    `parameters` holds a log weight for each column of a point, then the log blend, then the logit of the
    response's Box-Cox power. The weights of the noise columns are noise variances: the LSSVR's 1 / C.
    """

    parameters: np.ndarray
    used: np.ndarray
    """Which inputs count."""
    powered: bool = False
    """Whether the response, which must then be positive, takes a power at all."""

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
        return np.vstack([smooth / np.sqrt(3), rough * np.sqrt(self.blend)]).T

    def noise_sources(self, points: np.ndarray) -> np.ndarray:
        first = 2 * len(self.used)
        return points[..., first:] * np.exp(self.parameters[first:-2])

    def noise(self, points: np.ndarray) -> np.ndarray:
        return self.noise_sources(points).sum(axis=-1) + _LEAST_NOISE * (1 + self.blend)

    def __call__(self, left: np.ndarray, right: np.ndarray | None = None) -> np.ndarray:
        """The kernel between two sets of points or, given one, the upper triangle of its own matrix."""
        rows = self.weighted(left)
        return similarity(rows, rows if right is None else self.weighted(right), self.blend, right is None)
