"""A calibrated SVM whose kernel, scaling, C and σ are all chosen by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.preprocessing import Scaler
from core.registry import stored
from core.study import Progress, part_of, silent
from core.svm._classifier import EXACT_ROWS, SVM, CalibratedSVM
from core.svm._kernels import Kernel
from core.svm._spaces import Candidate, Sample, Space, importance_by_fold
from core.validation import Splitter, one_blas_thread

TUNING_ROWS = 2_000
_CALIBRATION_FOLDS = 5
_COST_BOUNDS = (0.1, 300.0)
_GAMMA_REACH = 30.0
# C, and gamma as a multiple of the typical one, along the ridge where good settings usually lie.
_SCREEN_COSTS, _SCREEN_GAMMAS = np.array([[1, 10, 5, 2], [1, 0.2, 1, 4]])
# Votes flip with the solver's last digits; calibrated probabilities hardly move.
_TOLERANCE = {"error": 1e-3, "brier": 1e-2}


@dataclass(frozen=True)
class SearchSettings:
    """How to search. `method` is one of `core.swarm`'s, and `loss` is 'brier' or 'error'."""

    method: str = "qpso"
    particles: int = 6
    iterations: int = 5
    folds: int = 5
    loss: str = "brier"
    components: int | str | None = "auto"
    """A number of principal components, None for none, or 'auto' to let cross-validation choose."""
    bounds: tuple[tuple[float, float], ...] | None = None
    """For C and σ. If given, only the Gaussian kernel is tried, and on plain scales rather than log ones."""


@stored("svm.tuning")
@dataclass(frozen=True)
class Tuning:
    """What the search did. Positions are (C, σ), and values are the cross-validated `loss`."""

    method: str
    loss: str
    """'error' is the share of rows wrong; 'brier' is the Brier score of calibrated probabilities."""
    history: np.ndarray
    """The best value after each iteration."""
    mean_history: np.ndarray
    evaluations: int
    positions: np.ndarray
    """(iterations, particles, 2)"""
    bounds: np.ndarray
    cost: float
    width: float
    screening: pd.DataFrame
    """Each space that was tried, with its best value."""


@stored("svm.tuned")
@dataclass(frozen=True)
class TunedSVM:
    """Rows are complete, and `y` holds every class number from 0 up."""

    space: Space
    classifier: CalibratedSVM
    tuning: Tuning
    importance: np.ndarray | None
    """Each column's share of the gain in randomised trees, where kernels were compared."""

    @classmethod
    def fit(
        cls,
        X: np.ndarray,
        y: np.ndarray,
        scaler: Scaler,
        splitter: Splitter,
        settings: SearchSettings,
        seed: int = 0,
        progress: Progress = silent,
    ) -> "TunedSVM":
        """Tune on up to `TUNING_ROWS` rows, then fit on all of them and calibrate on held-out decision values."""
        folds, some = splitter.folds(settings.folds, y, seed), splitter.sample(TUNING_ROWS, y, seed)
        share = 0.9 if len(y) <= TUNING_ROWS else 0.6
        sample = Sample(X[some], y[some], folds[some])
        chosen, tuning, importance = tune(sample, scaler, settings, seed, part_of(progress, 0, share))

        progress(share, "Calibrating")
        space = chosen.space
        kernel = Kernel(space.family, float(space.gamma(np.array(tuning.width))))
        # Two folds, say, train on half the rows, which would make the probabilities too timid.
        if len(y) > EXACT_ROWS or settings.bounds is not None:
            folds = splitter.folds(_CALIBRATION_FOLDS, y, seed)
        if len(y) <= EXACT_ROWS:
            held, decisions = (
                np.arange(len(y)),
                chosen.decisions(Sample(X, y, folds), tuning.cost, kernel.gamma),
            )
            svm = SVM.fit(kernel, tuning.cost, space(X), y)
        else:
            svm, held, decisions = SVM.fit_low_rank(
                kernel, space(X), y, folds, seed, part_of(progress, share, 1)
            )
        return cls(space, CalibratedSVM.of(svm, decisions, y[held], sharpen=True), tuning, importance)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """(rows, classes)"""
        return self.classifier.predict_proba(self.space(X))

    def landscape(
        self,
        X: np.ndarray,
        y: np.ndarray,
        folds: np.ndarray,
        scaler: Scaler,
        side: int,
        progress: Progress = silent,
    ) -> pd.DataFrame:
        """The search's loss on a grid between its bounds, σ down and C across."""
        loss = self.tuning.loss
        trials = self.space.trials(Sample(X, y, folds).by_similar_classes(scaler), _TOLERANCE[loss])
        spaced = np.linspace if loss == "error" else np.geomspace
        costs, widths = (spaced(low, high, side) for low, high in self.tuning.bounds)
        losses = []
        for done, gamma in enumerate(self.space.gamma(widths)):
            progress(done / side, "Mapping the search's landscape")
            losses.append(trials.losses(costs, gamma, loss))
        return pd.DataFrame(losses, pd.Index(widths, name="σ"), pd.Index(costs, name="C"))


def tune(
    sample: Sample, scaler: Scaler, settings: SearchSettings, seed: int, progress: Progress = silent
) -> tuple[Candidate, Tuning, np.ndarray | None]:
    """The best space, the search for its C and σ, and the columns' importance if kernels were compared."""
    candidates, importance = _candidates(*sample, scaler, settings, seed)
    return *_tune(candidates, sample.by_similar_classes(scaler), settings, seed, progress), importance


def _candidates(
    X: np.ndarray, y: np.ndarray, folds: np.ndarray, scaler: Scaler, settings: SearchSettings, seed: int
) -> tuple[list[Candidate], np.ndarray | None]:
    """The spaces to choose among, and the importance that weights some of them."""
    gaussian = Space("Gaussian kernel", "gaussian", scaler)
    if isinstance(settings.components, int):
        return [Candidate(gaussian.on_components(X, [settings.components])[0])], None
    if settings.bounds is not None:
        return [Candidate(gaussian)], None
    ranked, width = Space.ranked(X), X.shape[1]
    by_fold = importance_by_fold(ranked(X), y, folds, seed)
    spaces = [gaussian, replace(gaussian, name="Laplacian kernel", family="laplacian"), ranked]
    if settings.components == "auto" and width > 2:
        spaces += [cut for cut in gaussian.on_components(X, [2, 0.9]) if cut(X[:1]).size < width]
    weighted = [Candidate(space, by_fold) for space in (ranked, gaussian)]
    return [*map(Candidate, spaces), *weighted], by_fold.mean(axis=0)


def _screen(
    candidates: list[Candidate],
    samples: list[Sample],
    loss: str,
    progress: Progress,
) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's least loss over a few settings, and the (C, σ) that gave it."""
    losses, starts = np.empty(len(candidates)), np.empty((len(candidates), 2))
    for at, candidate in enumerate(candidates):
        progress(at / len(candidates), "Comparing kernels")
        trials = candidate.space.trials(samples, _TOLERANCE[loss])
        gammas = trials.typical_gamma() * _SCREEN_GAMMAS
        values = trials.losses(_SCREEN_COSTS, gammas, loss)
        cost, gamma = _SCREEN_COSTS[values.argmin()], gammas[values.argmin()]
        losses[at], starts[at] = values.min(), (cost, candidate.space.width(gamma))
        if candidate.importance is not None and losses[at] <= losses[: at + 1].min():
            losses[at] = candidate.loss(samples, cost, gamma, loss)
    return losses, starts


@one_blas_thread()
def _tune(
    candidates: list[Candidate],
    samples: list[Sample],
    settings: SearchSettings,
    seed: int,
    progress: Progress,
) -> tuple[Candidate, Tuning]:
    """Screen the spaces, then search the best one's C and σ."""
    chosen, start, screened = candidates[0], None, {}
    if settings.bounds is None:
        losses, starts = _screen(candidates, samples, settings.loss, part_of(progress, 0, 0.5))
        chosen, start = candidates[losses.argmin()], starts[losses.argmin()]
        screened = {one.space.name: loss for one, loss in zip(candidates, losses, strict=True)}
        progress = part_of(progress, 0.5, 1)

    space = chosen.space
    trials = space.trials(samples, _TOLERANCE[settings.loss])
    widths = space.width(trials.typical_gamma() * np.array([_GAMMA_REACH, 1 / _GAMMA_REACH]))
    bounds = np.array(settings.bounds or (_COST_BOUNDS, widths))
    search = trials.search(
        settings.loss,
        bounds,
        settings.method,
        particles=settings.particles,
        iterations=settings.iterations,
        start=start,
        gamma=space.gamma,
        log_scale=settings.bounds is None,
        random_state=seed,
        progress=progress,
    )
    assert search.positions is not None
    cost, width = search.best[0].tolist()
    return chosen, Tuning(
        method=settings.method,
        loss=settings.loss,
        history=search.history[0],
        mean_history=search.mean_history[0],
        evaluations=search.evaluations + len(_SCREEN_COSTS) * len(screened),
        positions=search.positions[0],
        bounds=bounds,
        cost=cost,
        width=width,
        screening=pd.Series(screened, dtype=float).to_frame("Brier score"),
    )
