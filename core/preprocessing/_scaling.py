"""Columns on a common scale. These are plain arrays, unlike scikit-learn's scalers, so that they can be stored."""

from dataclasses import dataclass

import numpy as np

from core.registry import stored

_EXACT_AXES = 400


@stored("preprocessing.scaler")
@dataclass(frozen=True)
class Scaler:
    """(X - centre) / scale, column by column. Fitting passes over NaN, and scaling keeps it."""

    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def standard(cls, X: np.ndarray, constant: float = 1.0) -> "Scaler":
        """Mean and standard deviation. A column that does not vary gets the scale `constant`."""
        known = ~np.isnan(X)
        count = np.maximum(known.sum(axis=0), 1)
        centre = np.where(known, X, 0).sum(axis=0) / count
        gaps = np.where(known, X - centre, 0)
        reach = np.abs(gaps).max(axis=0)
        varies = reach > 1e-13 * np.abs(centre)
        # Squared in their own units, tiny and huge values would underflow and overflow.
        gaps /= np.where(varies, reach, 1)
        return cls(centre, np.where(varies, reach * np.sqrt(np.sum(gaps**2, axis=0) / count), constant))

    @classmethod
    def robust(cls, X: np.ndarray, tail: float = 0.1, deviations: float = 2.563) -> "Scaler":
        """Median, and the standard deviation that the values between two tails suggest, so wild ones do not count.

        Normal values between those tails span `deviations`. Where they are all equal, the scale is `standard`'s.
        """
        quantile = np.nanquantile if np.isnan(X).any() else np.quantile
        low, centre, high = quantile(X, [tail, 0.5, 1 - tail], axis=0)
        scale = (high - low) / deviations
        return cls(centre, scale if np.all(scale > 0) else np.where(scale > 0, scale, cls.standard(X).scale))

    @classmethod
    def min_max(cls, X: np.ndarray) -> "Scaler":
        """Each column's range becomes 0 to 1."""
        low, high = np.fmin.reduce(X), np.fmax.reduce(X)
        return cls(low, np.where(high > low, high - low, 1.0))

    def with_scale(self, columns: np.ndarray, scale: np.ndarray | float) -> "Scaler":
        """Another scale for the columns marked true."""
        return Scaler(self.centre, np.where(columns, scale, self.scale))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return (X - self.centre) / self.scale

    def inverse(self, scaled: np.ndarray) -> np.ndarray:
        """Scaled rows in their own units again."""
        return self.centre + self.scale * scaled


@stored("preprocessing.ranks")
@dataclass(frozen=True)
class Ranks:
    """Each value as the share of rows below it, ties counting half, so that skew and outliers lose their pull."""

    knots: list[np.ndarray]
    """For each column, the values between which ranks are interpolated."""
    shares: list[np.ndarray]

    @classmethod
    def fit(cls, X: np.ndarray, most_knots: int, *, observed: bool = False) -> "Ranks":
        """From complete rows. The knots are a column's values if it has few, and otherwise its quantiles.

        With `observed` they are always the values of evenly spaced rows.
        """
        knots, shares = [], []
        for values in np.sort(X, axis=0).T:
            if observed:
                stops = np.unique(values[np.linspace(0, len(values) - 1, most_knots).astype(int)])
            elif len(stops := np.unique(values)) > most_knots:
                stops = np.unique(np.quantile(values, np.linspace(0, 1, most_knots)))
            below, up_to = np.searchsorted(values, stops, "left"), np.searchsorted(values, stops, "right")
            knots.append(stops)
            shares.append((below + up_to) / (2 * len(values)))
        return cls(knots, shares)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack(list(map(np.interp, X.T, self.knots, self.shares)))


def principal_axes(centred: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The first unit axes as rows, each with its largest loading positive, and each one's share of the variance."""
    if most is not None and min(centred.shape) > max(_EXACT_AXES, 2 * most):
        from sklearn.utils.extmath import randomized_svd

        _, sizes, axes = randomized_svd(centred, most, n_iter=4, random_state=0)
    else:
        _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
        sizes, axes = sizes[:most], axes[:most]
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return axes * signs[:, None], sizes**2 / max(np.vdot(centred, centred), 1e-300)
