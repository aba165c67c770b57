"""The ways of scaling rows for a kernel, among which cross-validation chooses."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from core.preprocessing import Ranks, Scaler, principal_axes
from core.registry import stored
from core.svm._calibration import loss_of
from core.svm._kernels import usual_row
from core.svm._search import CrossValidation, Pooled
from core.wording import counted

_RANK_KNOTS = 101
_TREES_PER_FOLD, _TREES_FOR_RARE_LEVELS = 20, 3
_CLASSES_AT_ONCE = 20
# A share of the variance that needs more components than this gives much the same kernel as all columns do.
_MOST_COMPONENTS = 100


class Sample(NamedTuple):
    """Complete rows, their class numbers (every one from 0 up present) and their folds."""

    X: np.ndarray
    y: np.ndarray
    folds: np.ndarray

    def by_similar_classes(self, scaler: Scaler) -> list["Sample"]:
        """The rows in groups of classes that lie close together; one group, unless the classes are many.

        Scoring a candidate takes time with the square of the classes, and pairs that lie far apart are easy for all.
        """
        count = self.y.max() + 1
        if count <= _CLASSES_AT_ONCE:
            return [self]
        from scipy.cluster.hierarchy import leaves_list, linkage

        means = scaler(np.array([self.X[self.y == number].mean(axis=0) for number in range(count)]))
        groups = np.array_split(leaves_list(linkage(means, "ward")), -(-count // _CLASSES_AT_ONCE))
        return [
            Sample(self.X[rows], np.unique(self.y[rows], return_inverse=True)[1], self.folds[rows])
            for rows in (np.isin(self.y, group) for group in groups)
        ]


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

    def trials(self, samples: list[Sample], tolerance: float) -> Pooled:
        parts = [CrossValidation(self.family, self(X), y, folds, tolerance) for X, y, folds in samples]
        return Pooled(parts, [len(sample.y) for sample in samples])

    def on_components(self, X: np.ndarray, wanted: list[float]) -> list["Space"]:
        """This space cut to each wanted number of principal components; a fraction asks for that share of variance."""
        scaled = self(X)
        axes, shares = principal_axes(scaled - scaled.mean(axis=0), int(max(_MOST_COMPONENTS, *wanted)))
        counts = {
            min(len(axes), int(size if size >= 1 else 1 + np.searchsorted(shares.cumsum(), size)))
            for size in wanted
            if size >= 1 or size <= shares.sum()
        }
        return [
            replace(
                self,
                name=f"{self.name}, {counted(count, 'principal component')}",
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

    def decisions(self, sample: Sample, cost: float, gamma: float) -> np.ndarray:
        """Out-of-fold decision values. Weights that had seen a row's label would flatter it."""
        X, y, folds = sample
        if self.importance is None:
            return CrossValidation(self.plain.family, self.plain(X), y, folds).decisions(cost, gamma)
        parts = []
        for fold, importance in enumerate(self.importance):
            held, space = folds == fold, self.plain.weighted(importance)
            trials = CrossValidation(space.family, space(X), y, np.where(held, 0, -1))
            parts.append(trials.decisions(cost, gamma)[held])
        return np.concatenate(parts)[np.argsort(np.argsort(folds, kind="stable"))]

    def loss(self, samples: list[Sample], cost: float, gamma: float, loss: str) -> float:
        """The loss of `decisions`, over all rows."""
        losses = [loss_of(self.decisions(sample, cost, gamma), sample.y, loss) for sample in samples]
        return float(np.average(losses, weights=[len(sample.y) for sample in samples]))


def importance_by_fold(X: np.ndarray, y: np.ndarray, folds: np.ndarray, seed: int) -> np.ndarray:
    """(folds, columns): each column's share of the splits' gain in randomised trees grown without that fold."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier

    random = np.random.RandomState(seed)
    # Hundreds of rare levels grow deep trees, which split off a few rows at a time and tell little.
    rare = X.shape[1] > 200 and usual_row(np.ascontiguousarray(X))[1] < 0.05 * X.size
    gains = np.full((folds.max() + 1, X.shape[1]), 1e-9)
    # Bare trees, because a forest's own checks take longer than growing them on a small table.
    with config_context(skip_parameter_validation=True):
        for fold, gain in enumerate(gains):
            rows, labels = X[folds != fold].astype(np.float32), y[folds != fold]
            for _ in range(_TREES_FOR_RARE_LEVELS if rare else _TREES_PER_FOLD):
                tree = ExtraTreeClassifier(max_features=0.5, min_samples_split=6, random_state=random)
                gain += tree.fit(rows, labels, check_input=False).tree_.compute_feature_importances()
    return gains / gains.sum(axis=1, keepdims=True)
