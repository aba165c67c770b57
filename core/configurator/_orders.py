"""What past orders say about a new one: its plausible unstated values, its neighbours and its place on the map."""

import warnings
from dataclasses import dataclass

import numpy as np

from core.preprocessing import Neighbourhood
from core.store import stored

MOST_REMEMBERED = 3_000
_MOST_COMPONENTS = 30
# In standard deviations: an order one step away on a five-step scale counts about a tenth.
_SIMILARITY_WIDTH = 0.35


def principal_axes(centred: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit axes as rows, each with its largest loading positive, and each one's share of the variance."""
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], sizes**2 / max(np.sum(sizes**2), 1e-300)


@stored("configurator.orders")
@dataclass(frozen=True)
class PastOrders:
    """A shuffled sample of the orders, standardised and with empty cells filled. Rows are in expanded columns."""

    centre: np.ndarray
    scale: np.ndarray
    known: Neighbourhood
    axes: np.ndarray
    shares: np.ndarray

    @classmethod
    def learn(
        cls, wide: np.ndarray, named: np.ndarray, random: np.random.Generator
    ) -> tuple["PastOrders", np.ndarray]:
        """The memory of some orders, and those orders with each empty cell filled from the most similar ones."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            centre, spread = np.nan_to_num(np.nanmean(wide, axis=0)), np.nanstd(wide, axis=0)
        # Standardising a rare level's column would let that level outweigh everything else.
        scale = np.where(named | ~(spread > 1e-12 * np.abs(centre)), 0.7, spread)
        sample = random.permutation(len(wide))[:MOST_REMEMBERED]
        gaps = np.flatnonzero(np.isnan(wide).any(axis=1))
        if len(gaps):
            donors, wide = (wide[sample] - centre) / scale, wide.copy()
            rough = Neighbourhood(np.nan_to_num(donors), 0.0)
            for rows in np.array_split(gaps, 1 + len(gaps) * wide.shape[1] // 200_000):
                near = donors[rough.nearest((wide[rows] - centre) / scale, 10)[0]]
                guess = np.nansum(near, axis=1) / np.sum(~np.isnan(near), axis=1).clip(1)
                wide[rows] = np.where(np.isnan(wide[rows]), centre + scale * guess, wide[rows])
        points = (wide[sample] - centre) / scale
        axes, shares = principal_axes(points - points.mean(axis=0))
        return cls(
            centre, scale, Neighbourhood.of(points), axes[:_MOST_COMPONENTS], shares[:_MOST_COMPONENTS]
        ), wide

    def standardised(self, wide: np.ndarray) -> np.ndarray:
        """Rows in the units of `known`."""
        return (wide - self.centre) / self.scale

    def completions(self, wide: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Each row completed from each of its most similar orders, (rows, count, columns), with weights."""
        near, gaps = self.known.nearest(self.standardised(wide), count)
        weights = np.exp((gaps[:, :1] ** 2 - gaps**2) / (2 * _SIMILARITY_WIDTH**2))
        borrowed = self.centre + self.scale * self.known.points[near]
        completed = np.where(np.isnan(wide[:, None]), borrowed, wide[:, None])
        return completed, weights / weights.sum(axis=1, keepdims=True)

    def filled(self, wide: np.ndarray) -> np.ndarray:
        """Rows with each unstated value at its mean among similar orders."""
        gaps, wide = np.isnan(wide).any(axis=1), wide.copy()
        completed, weights = self.completions(wide[gaps], 16)
        wide[gaps] = np.einsum("rd,rdc->rc", weights, completed)
        return wide

    def unlike_all(self, wide: np.ndarray) -> np.ndarray:
        """Whether each row is further from every past order than past orders are from one another."""
        return self.known.nearest(self.standardised(wide))[1][:, 0] > self.known.limit

    def on_map(self, wide: np.ndarray) -> np.ndarray:
        """Complete rows on the first two principal components; the second is zero if there is only one."""
        places = self.standardised(wide) @ self.axes[:2].T
        return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))
