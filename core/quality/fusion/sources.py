"""One source of evidence: an SVM, tuned by a particle swarm, whose calibrated probabilities are its masses."""

from dataclasses import dataclass, replace

import numpy as np

from core.preprocessing import Scaler
from core.quality.fusion.held_out import FOLDS, deal_folds, held_shares, hold_out_once, sample
from core.store import stored
from core.study import Progress, part_of
from core.svm import (
    EXACT_ROWS,
    SVM,
    TUNING_ROWS,
    CalibratedSVM,
    Calibration,
    CrossValidation,
    Kernel,
    Sample,
    SearchSettings,
    Space,
    cross_calibrated,
    loss_of,
    sharpened,
    sharpness,
    tune,
)
from core.validation import Splitter

PUBLISHED_COST, PUBLISHED_GAMMA = 1.828, 0.1
TUNED = "Tuned SVM"
_TUNING_FOLDS = 4
_TUNING_TOLERANCE = 1e-2


@dataclass(frozen=True)
class _Family:
    """Where the swarm searches, in log10 of C and of γ, and on how many rows."""

    kernel: str
    bounds: tuple[tuple[float, float], ...]
    start: tuple[float, ...]
    tuning_rows: int
    balanced: bool = False


# Only a kernel that can bend further as rows are added repays tuning on many of them. Only the linear SVM is
# balanced: that multiplies the support vectors, which for the other kernels would slow every answer.
FAMILIES = {
    "RBF": _Family("gaussian", ((-0.5, 2.5), (-1.5, 1.3)), (0.7, -0.3), 2000),
    "Linear": _Family("linear", ((-1.0, 2.0),), (0.5,), 700, balanced=True),
    "Sigmoid": _Family("sigmoid", ((0.0, 2.7), (-2.0, 0.0)), (2.0, -1.3), 700),
    "Polynomial": _Family("polynomial", ((-0.5, 2.0), (-1.5, 0.0)), (0.7, -0.7), 700),
}


@stored("quality.source")
@dataclass(frozen=True)
class Source:
    name: str
    cost: float
    classifier: CalibratedSVM
    support_vectors: int
    history: np.ndarray
    """The swarm's lowest cross-validated loss after each iteration; empty without tuning."""
    space: Space | None = None
    """How the tuned SVM scales the sensors. The paper's SVMs read their principal components instead."""

    def masses(self, inputs: np.ndarray, components: np.ndarray) -> np.ndarray:
        """(runs, grades)"""
        return self.classifier.predict_proba(components if self.space is None else self.space(inputs))


@dataclass(frozen=True)
class Training:
    """What all sources learn from. They hold out the same rows, so that their masses there can be fused."""

    features: np.ndarray
    y: np.ndarray
    splitter: Splitter
    folds: np.ndarray
    train: np.ndarray
    held_out: np.ndarray
    random_state: int | None

    @classmethod
    def of(
        cls, features: np.ndarray, y: np.ndarray, splitter: Splitter, random_state: int | None
    ) -> "Training":
        folds, train, held_out = deal_folds(splitter, y, random_state), np.arange(len(y)), np.arange(len(y))
        if len(y) > EXACT_ROWS:
            train, held_out = hold_out_once(splitter, y, folds, random_state)
        return cls(features, y, splitter, folds, train, held_out, random_state)


def fit_source(
    name: str, training: Training, swarm: tuple[int, int] | None, progress: Progress
) -> tuple[Source, np.ndarray]:
    """One of the paper's SVMs, and its masses on the held-out rows. Without a `swarm`'s size it is not tuned."""
    family, features, y = FAMILIES[name], training.features, training.y
    cost, gamma, history = PUBLISHED_COST, PUBLISHED_GAMMA, np.empty(0)
    if swarm:
        cost, gamma, history = _tune(
            family, training, *swarm, lambda share, _: progress(0.7 * share, f"Tuning the {name} SVM")
        )
    progress(0.7, f"Fitting the {name} SVM")
    kernel, balanced = Kernel(family.kernel, gamma), family.balanced and swarm is not None
    if len(y) <= EXACT_ROWS:
        class_weight = _class_weight(y, balanced)
        decisions = CrossValidation(
            family.kernel, features, y, training.folds, class_weight=class_weight
        ).decisions(cost, gamma)
        svm = SVM.fit(kernel, cost, features, y, class_weight)
    else:
        svm = _fit_large(kernel, cost, balanced, training, part_of(progress, 0.7, 1))
        decisions = svm.decisions(features[training.held_out])
    support_vectors = len(svm.vectors)
    if family.kernel == "linear":
        weights = svm.vectors.T @ svm.weights
        svm = SVM(kernel, np.eye(len(weights)), weights, svm.intercepts)
    calibration, masses = _held_out_masses(decisions, training)
    return Source(name, cost, CalibratedSVM(svm, calibration), support_vectors, history), masses


def fit_tuned(
    inputs: np.ndarray, training: Training, swarm: tuple[int, int], progress: Progress
) -> tuple[Source, np.ndarray]:
    """As `fit_source`, for the SVM whose kernel and whose weights on the sensors are chosen too."""
    y, folds, seed = training.y, training.folds, training.random_state
    some = training.splitter.sample(TUNING_ROWS, y, seed)
    unscaled = Scaler(np.zeros(inputs.shape[1]), np.ones(inputs.shape[1]))
    # Components are left to the paper's SVMs, so that the sources differ.
    settings = SearchSettings(particles=swarm[0], iterations=swarm[1], components=None)
    tuned = Sample(inputs[some], y[some], folds[some])
    chosen, tuning, _ = tune(tuned, unscaled, settings, seed or 0, part_of(progress, 0, 0.7))
    space, cost = chosen.space, tuning.cost
    kernel = Kernel(space.family, float(space.gamma(np.array(tuning.width))))
    if len(y) <= EXACT_ROWS:
        decisions = chosen.decisions(Sample(inputs, y, folds), cost, kernel.gamma)
        svm = SVM.fit(kernel, cost, space(inputs), y)
    else:
        training = replace(training, features=space(inputs))
        svm = _fit_large(kernel, cost, False, training, part_of(progress, 0.7, 1))
        decisions = svm.decisions(training.features[training.held_out])
    calibration, masses = _held_out_masses(decisions, training)
    power = sharpness(masses, y) if len(y) <= EXACT_ROWS else 1.0
    source = Source(
        TUNED, cost, CalibratedSVM(svm, calibration, power), len(svm.vectors), tuning.history, space
    )
    return source, sharpened(masses, power)


def _held_out_masses(decisions: np.ndarray, training: Training) -> tuple[Calibration, np.ndarray]:
    y = training.y
    calibration = _calibrated(decisions, y[training.held_out], np.bincount(y))
    if len(y) > EXACT_ROWS:
        return calibration, calibration.probabilities(decisions)
    return calibration, cross_calibrated(decisions, y, training.folds)


def _class_weight(y: np.ndarray, balanced: bool) -> np.ndarray | None:
    """More weight on rare grades: an SVM that does best by never naming one cannot rank runs by its risk."""
    counts = np.bincount(y)
    weights = (counts.mean() / 2 / counts).clip(1)
    return weights / weights.max() if balanced else None


def _calibrated(decisions: np.ndarray, y: np.ndarray, counts: np.ndarray) -> Calibration:
    """Sigmoids for the table's own mix of grades, though the held-out runs may have more of the rare ones."""
    calibration, logs = Calibration.fit(decisions, y), np.log(held_shares(y, counts))
    first, second = np.triu_indices(len(counts), 1)
    return replace(calibration, offsets=calibration.offsets - logs[first] + logs[second])


def _tune(
    family: _Family, training: Training, particles: int, iterations: int, progress: Progress
) -> tuple[float, float, np.ndarray]:
    seed = training.random_state
    rows = training.splitter.sample(family.tuning_rows, training.y, seed)
    y = training.y[rows]
    # Folds of their own: the masses that set thresholds should not come from the split that chose C and γ.
    folds = training.splitter.take(rows).folds(_TUNING_FOLDS, y, None if seed is None else seed + 1)
    trials = CrossValidation(
        family.kernel, training.features[rows], y, folds, _TUNING_TOLERANCE, _class_weight(y, family.balanced)
    )
    search = trials.search(
        "log",
        np.power(10.0, family.bounds),
        "pso",
        particles=max(2, particles * len(family.bounds) // 2),
        iterations=iterations,
        start=np.power(10.0, family.start),
        random_state=seed,
        progress=progress,
    )
    cost, *gamma = search.best[0].tolist()
    return cost, gamma[0] if gamma else 1.0, search.history[0]


def _fit_large(kernel: Kernel, cost: float, balanced: bool, training: Training, progress: Progress) -> SVM:
    """An SVM that has not seen the held-out rows, in time that grows no faster than the table."""
    rows = training.train
    features, y, splitter = training.features[rows], training.y[rows], training.splitter.take(rows)
    some = sample(np.arange(len(y)), y, EXACT_ROWS, training.random_state)
    svms = [SVM.fit(kernel, cost, features[some], y[some], _class_weight(y[some], balanced))]
    if kernel.family in ("gaussian", "laplacian") and len(rows) > EXACT_ROWS:
        # An approximate kernel on all runs overtakes the exact one on a sample only once the table is far larger.
        folds = splitter.folds(FOLDS, y, training.random_state)
        svms.append(SVM.fit_low_rank(kernel, features, y, folds, training.random_state, progress)[0])
    held_features, held_y = training.features[training.held_out], training.y[training.held_out]
    return min(svms, key=lambda svm: loss_of(svm.decisions(held_features), held_y, "log"))
