"""The ways of scaling rows for a kernel, among which cross-validation chooses."""

from dataclasses import dataclass, replace

import numpy as np

from core.preprocessing import Ranks, Scaler, principal_axes
from core.registry import stored
from core.svm._search import CrossValidation

_RANK_KNOTS = 101
_TREES_PER_FOLD = 20


@stored("svm.space")
@dataclass(frozen=True)
class Space:
    """A kernel family, and what it sees: optionally ranks, then scaling, then optionally principal components."""

    name: str
    family: str
    scaler: Scaler
    ranks: Ranks | None = None
    axes: np.ndarray | None = None

    @classmethod
    def ranked(cls, X: np.ndarray) -> "Space":
        centred = Scaler(np.full(X.shape[1], 0.5), np.ones(X.shape[1]))
        return cls(
            "Laplacian kernel on ranks", "laplacian", centred, Ranks.fit(X, _RANK_KNOTS, observed=True)
        )

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """Complete rows as the kernel sees them."""
        scaled = self.scaler(X if self.ranks is None else self.ranks(X))
        return scaled if self.axes is None else scaled @ self.axes.T

    def gamma(self, width: np.ndarray) -> np.ndarray:
        """The kernel is exp(-d²/σ²) or exp(-L1/σ), for a width σ."""
        return width ** (-2.0 if self.family == "gaussian" else -1.0)

    def width(self, gamma: np.ndarray) -> np.ndarray:
        """The inverse of `gamma`."""
        return gamma ** (-0.5 if self.family == "gaussian" else -1.0)

    def trials(
        self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, tolerance: float = 1e-3
    ) -> CrossValidation:
        return CrossValidation(self.family, self(X), y, folds, tolerance)

    def on_components(self, X: np.ndarray, wanted: list[float]) -> list["Space"]:
        """This space cut to each wanted number of principal components; a fraction asks for that share of variance."""
        scaled = self(X)
        axes, shares = principal_axes(scaled - scaled.mean(axis=0))
        counts = {
            min(len(axes), int(size if size >= 1 else 1 + np.searchsorted(shares.cumsum(), size)))
            for size in wanted
        }
        return [
            replace(
                self,
                name=f"{self.name}, {count} principal component{'s' if count > 1 else ''}",
                axes=axes[:count],
            )
            for count in sorted(counts)
        ]

    def weighted(self, importance: np.ndarray) -> "Space":
        """This space with its columns stretched by their importance."""
        stretch = importance if self.family == "laplacian" else np.sqrt(importance)
        scaler = Scaler(self.scaler.centre, self.scaler.scale * stretch.mean() / stretch)
        return replace(self, name=f"{self.name}, weighted by importance", scaler=scaler)


@dataclass(frozen=True)
class Candidate:
    """A space and, if its columns are to be weighted, each fold's own importance."""

    plain: Space
    importance: np.ndarray | None = None

    @property
    def space(self) -> Space:
        return self.plain if self.importance is None else self.plain.weighted(self.importance.mean(axis=0))

    def decisions(
        self, X: np.ndarray, y: np.ndarray, folds: np.ndarray, cost: float, gamma: float
    ) -> np.ndarray:
        """Out-of-fold decision values. Weights that had seen a row's label would flatter it."""
        if self.importance is None:
            return self.plain.trials(X, y, folds).decisions(cost, gamma)
        parts = []
        for fold, importance in enumerate(self.importance):
            held = folds == fold
            trials = self.plain.weighted(importance).trials(X, y, np.where(held, 0, -1))
            parts.append(trials.decisions(cost, gamma)[held])
        return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]


def importance_by_fold(X: np.ndarray, y: np.ndarray, folds: np.ndarray, seed: int) -> np.ndarray:
    """(folds, columns): each column's share of the splits' gain in randomised trees grown without that fold."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier

    random = np.random.RandomState(seed)
    gains = np.full((folds.max() + 1, X.shape[1]), 1e-9)
    # Bare trees, because a forest's own checks take longer than growing them on a small table.
    with config_context(skip_parameter_validation=True):
        for fold, gain in enumerate(gains):
            rows, labels = X[folds != fold].astype(np.float32), y[folds != fold]
            for _ in range(_TREES_PER_FOLD):
                tree = ExtraTreeClassifier(max_features=0.5, min_samples_split=6, random_state=random)
                gain += tree.fit(rows, labels, check_input=False).tree_.compute_feature_importances()
    return gains / gains.sum(axis=1, keepdims=True)
