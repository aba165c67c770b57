"""A new order's plausible unstated values, its neighbours and its place on the map."""

from dataclasses import dataclass

import numpy as np

from core.preprocessing import Neighbourhood, Scaler, impute_by_neighbours, principal_axes
from core.store import stored

MOST_REMEMBERED = 3_000
_MOST_COMPONENTS = 30
# In standard deviations: an order one step away on a five-step scale counts about a tenth.
_SIMILARITY_WIDTH = 0.35
# Standardising a rare level's column would let that level outweigh everything else.
_LEVEL_SCALE = 0.7


@stored("configurator.orders")
@dataclass(frozen=True)
class PastOrders:
    """A shuffled sample of the orders, standardised and with empty cells filled. Named columns are one-hot."""

    scaler: Scaler
    known: Neighbourhood
    axes: np.ndarray
    shares: np.ndarray

    @classmethod
    def learn(
        cls, X: np.ndarray, one_hot: np.ndarray, random: np.random.Generator
    ) -> tuple["PastOrders", np.ndarray]:
        """The memory of some orders, and those orders with each empty cell filled from the most similar ones."""
        scaler = Scaler.standard(X, constant=_LEVEL_SCALE).with_scale(one_hot, _LEVEL_SCALE)
        sample = random.permutation(len(X))[:MOST_REMEMBERED]
        if np.isnan(X).any():
            X = np.where(np.isnan(X), scaler.inverse(impute_by_neighbours(scaler(X), scaler(X[sample]))), X)
        points = scaler(X[sample])
        axes, shares = principal_axes(points - points.mean(axis=0), _MOST_COMPONENTS)
        return cls(scaler, Neighbourhood.of(points), axes, shares), X

    def completions(self, X: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row completed from each of its most similar orders, (rows, count, columns), with weights."""
        near, gaps = self.known.nearest(self.scaler(X), count)
        weights = np.exp((gaps[:, :1] ** 2 - gaps**2) / (2 * _SIMILARITY_WIDTH**2))
        completed = np.where(np.isnan(X[:, None]), self.scaler.inverse(self.known.points[near]), X[:, None])
        return completed, weights / weights.sum(axis=1, keepdims=True)

    def filled(self, X: np.ndarray) -> np.ndarray:
        """Rows with each unstated value at its mean among similar orders."""
        gaps, X = np.isnan(X).any(axis=1), X.copy()
        completed, weights = self.completions(X[gaps], 16)
        X[gaps] = np.einsum("rd,rdc->rc", weights, completed)
        return X

    def on_map(self, X: np.ndarray) -> np.ndarray:
        """Rows on the first two principal components; the second is zero if there is only one."""
        places = self.scaler(self.filled(X)) @ self.axes[:2].T
        return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))
