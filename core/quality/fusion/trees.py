"""Boosted trees as a source of evidence. They find thresholds and pass over idle sensors, which SVMs do badly."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import log_softmax, softmax

from core.errors import InputError
from core.estimator import explained_by_class
from core.quality.fusion._growing import FORKS, add_trees, grow
from core.store import stored
from core.study import Progress, silent

TREES_A_ROUND = 10
_MOST_ROUNDS = 60
_PATIENCE = 3
_NOTICEABLE = 0.997
_LEAST_MASS = 1e-9


@stored("quality.trees")
@dataclass(frozen=True)
class Trees:
    """The mean of one boosted model for each fold, each grown without that fold."""

    start: np.ndarray
    """Each grade's score before any tree."""
    pairs: np.ndarray
    """(trees, forks, 2): the two inputs that a fork reads."""
    cuts: np.ndarray
    """(trees, forks, 2): the multiple of the second input, and the threshold."""
    leaves: np.ndarray
    """(trees, leaves, grades)"""
    history: np.ndarray
    """The lowest held-out log loss after each round of trees."""
    name: ClassVar[str] = "Boosted trees"

    @classmethod
    def fit(
        cls,
        inputs: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        seed: int | None,
        progress: Progress = silent,
    ) -> tuple["Trees", np.ndarray]:
        """The trees, and each run's masses from those that did not see it. They grow until those stop improving."""
        inputs, random = inputs.astype(np.float32), np.random.default_rng(seed)
        start = np.log(np.bincount(y) / len(y))
        boosters = [_Booster(inputs, y, folds == fold, start) for fold in np.unique(folds)]
        # With two grades both scores move, which doubles each step. Many runs can bear longer steps.
        rate = (0.05 if len(start) == 2 else 0.12) * max(1.0, len(y) / 5_000) ** 0.3
        scores, losses = np.empty((len(y), len(start))), []
        for done in range(_MOST_ROUNDS):
            progress(done / _MOST_ROUNDS, "Growing trees")
            for booster in boosters:
                scores[booster.held] = booster.advance(rate, random)
            losses.append(-log_softmax(scores, axis=1)[np.arange(len(y)), y].mean())
            if losses[-1] == min(losses):
                rounds, best = done + 1, scores.copy()
            if done >= _PATIENCE and min(losses[-_PATIENCE:]) > _NOTICEABLE * min(losses[:-_PATIENCE]):
                break
        grown = [trees for booster in boosters for trees in booster.rounds[:rounds]]
        pairs, cuts, leaves = map(np.concatenate, zip(*grown, strict=True))
        return cls(start, pairs, cuts, leaves / len(boosters), np.minimum.accumulate(losses)), _masses(best)

    def masses(self, inputs: np.ndarray, components: np.ndarray) -> np.ndarray:
        """(runs, grades). Trees read the sensors themselves, not their components."""
        if self.pairs.max() >= inputs.shape[1]:
            raise InputError(
                "The model's trees read a sensor that it lacks. Its file is damaged; fit it again."
            )
        scores = np.tile(self.start, (len(inputs), 1))
        add_trees(np.ascontiguousarray(inputs, dtype=np.float32), self.pairs, self.cuts, self.leaves, scores)
        return _masses(scores)

    def _reopened(self) -> None:
        """Compiled code does not check its indices, so a damaged file must be refused here."""
        trees = len(self.pairs)
        shapes = (self.pairs.shape, self.cuts.shape, self.leaves.shape)
        if shapes != ((trees, FORKS, 2), (trees, FORKS, 2), (trees, FORKS + 1, len(self.start))):
            raise ValueError("the trees are damaged")


class _Booster:
    """The model of one fold, as it grows."""

    def __init__(self, inputs: np.ndarray, y: np.ndarray, held: np.ndarray, start: np.ndarray) -> None:
        self.held, self.rounds = held, list[tuple[np.ndarray, np.ndarray, np.ndarray]]()
        self._X, self._y, self._held_X = inputs[~held], y[~held].astype(np.int64), inputs[held]
        self._columns = np.ascontiguousarray(self._X.T)
        self._scores, self._held_scores = (np.tile(start, (part.sum(), 1)) for part in (~held, held))
        # Before any tree, an input's promise is how far the grades' means lie apart on it.
        self._gains = 1 + len(self._y) * explained_by_class(self._X, self._y)

    def advance(self, rate: float, random: np.random.Generator) -> np.ndarray:
        """Grow a round of trees, and return the scores of the held-out runs."""
        trees = grow(self._X, self._columns, self._y, self._scores, self._gains, TREES_A_ROUND, rate, random)
        self.rounds.append(trees)
        add_trees(self._held_X, *trees, self._held_scores)
        return self._held_scores


def _masses(scores: np.ndarray) -> np.ndarray:
    return softmax(scores, axis=1).clip(_LEAST_MASS)
