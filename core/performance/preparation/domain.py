"""Where a model has data, and how far outside it a design lies."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.preprocessing import Neighbourhood, Ranges
from core.store import stored

_MOST_POINTS = 4000
# In standard deviations: how exactly a relation between inputs must hold, and the least gap that is a hole.
_THICKNESS = 0.03
LEAST_HOLE = 0.4
_ALLOWANCE = 1.15
_ROWS_PER_AXIS = 8
# The end of a range, rounded for display, is still inside it.
_ROUNDING = 0.007


@stored("performance.domain")
@dataclass(frozen=True)
class Domain:
    """A design is inside if each input is in its range, it is in the data's ellipsoid, and a row is near it.

    The ellipsoid notices a broken relation between inputs, however thin; the nearest row notices holes.
    """

    ranges: Ranges
    spans: np.ndarray
    """(2, inputs): the yardstick below and above. It is the range, or less at the crowded end of a skewed input."""
    centre: np.ndarray
    axes: np.ndarray
    variances: np.ndarray
    radius: float
    points: np.ndarray
    hole: float

    @classmethod
    def of(cls, inputs: np.ndarray, holes: bool) -> Domain:
        centre = inputs.mean(axis=0)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs.T)))
        variances = variances + _THICKNESS**2
        squares = (((inputs - centre) @ axes) ** 2 / variances).sum(axis=1)
        # A new row had no say in the ellipsoid, so it lies further out than the rows that shaped it.
        radius = _ALLOWANCE * np.sqrt(squares.max() / max(1 - squares.max() / len(inputs), 0.5)) + 1e-9
        if len(inputs) < _ROWS_PER_AXIS * inputs.shape[1]:
            # Few rows span few directions, so most rows would lie far outside the ellipsoid of the others.
            left_out = squares / np.maximum(1 - squares * len(inputs) / (len(inputs) - 1) ** 2, 1e-9)
            radius = max(radius, _ALLOWANCE * np.sqrt(np.quantile(left_out, 0.95)))
        points = inputs[:_MOST_POINTS]
        hole = max(_ALLOWANCE * Neighbourhood.of(points).limit, LEAST_HOLE) if holes else np.inf
        spans = np.array([[_span(column), _span(-column)] for column in inputs.T]).T
        return cls(Ranges.of(inputs), spans, centre, axes, variances, float(radius), points, hole)

    @cached_property
    def _neighbourhood(self) -> Neighbourhood:
        return Neighbourhood(self.points, self.hole)

    def beyond_range(self, inputs: np.ndarray) -> np.ndarray:
        """(rows, inputs): the distance outside each range, in `spans`."""
        excess = self.ranges.excess(inputs)
        return np.where(np.abs(excess) > _ROUNDING, np.abs(excess) / np.where(excess < 0, *self.spans), 0.0)

    def beyond_jointly(self, inputs: np.ndarray) -> np.ndarray:
        """How far each combination lies from the data, in standard deviations, once inside every range."""
        inputs = self.ranges.clip(inputs)
        scores = ((inputs - self.centre) @ self.axes) ** 2
        squares = np.maximum((scores / self.variances).sum(axis=1), 1e-12)
        # The distance is taken along the axes that put the row outside.
        along = np.sqrt((scores**2 / self.variances).sum(axis=1) / squares)
        outside = np.maximum(1 - self.radius / np.sqrt(squares), 0) * along
        if np.isinf(self.hole):
            return outside
        return np.maximum(outside, self._neighbourhood.distance(inputs) - self.hole)


def _span(values: np.ndarray) -> float:
    """The range that the values would have if all were as crowded as the lowest quarter above their minimum."""
    above = values[values > values.min()] - values.min()
    return (
        float(np.clip(4 * np.quantile(above, 0.25), 0.02 * above.max(), above.max())) if len(above) else 1.0
    )
