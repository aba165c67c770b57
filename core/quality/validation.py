"""Scores on runs that screening, PCA, tuning, calibration and the choice of threshold never saw."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.quality.answers import FUSED
from core.quality.fusion.ensemble import Ensemble, dempster, fuse
from core.quality.fusion.held_out import HeldOut, held_shares
from core.quality.fusion.sources import Source
from core.quality.model import FusionClassifier
from core.quality.review.novelty import NoveltyCheck
from core.quality.review.outcomes import stated
from core.quality.review.policy import PUBLISHED_THRESHOLDS
from core.study import Progress, Validation, silent
from core.svm import EXACT_ROWS, log_loss
from core.validation import (
    Split,
    clustered_error,
    compare_methods,
    cross_validate,
    mean_interval,
    one_blas_thread,
    share_interval,
)

_FOLDS = 5
_MOST_TESTED = 20_000
_REPEATS, _REPEATED_ROWS = 3, 1_000
_NOTICEABLE_GAP = 0.05
_STEP = "Refitting on parts of the runs"


@dataclass(frozen=True)
class _Tested:
    """One split's test runs. `masses` holds each method's."""

    rows: np.ndarray
    masses: dict[str, np.ndarray]
    doubted: np.ndarray
    accepted: np.ndarray


def validate(model: FusionClassifier, progress: Progress = silent) -> Validation:
    """The paper's Table 10 with baselines, and each run's held-out masses and decision."""
    tested = cross_validate(partial(_test, model, baselines=True), _splits(model, 1), progress, _STEP)
    rows = np.concatenate([one.rows for one in tested])
    y, units = model.y_[rows], model.splitter_.units[rows]
    masses = {method: np.concatenate([one.masses[method] for one in tested]) for method in tested[0].masses}
    right = {method: found.argmax(axis=1) == y for method, found in masses.items()}
    vectors = {svm.name: svm.support_vectors for svm in model.ensemble_.tried if isinstance(svm, Source)}
    scores = pd.DataFrame(
        [
            (
                *share_interval(right[method], units),
                found.max(axis=1).mean(),
                log_loss(found, y),
                vectors.get(method, np.nan),
            )
            for method, found in masses.items()
        ],
        pd.Index(masses, name="Method"),
        ["Accuracy", "Low", "High", "Mean confidence", "Log loss", "Support vectors"],
    )
    accepted = np.concatenate([one.accepted for one in tested])
    doubted = np.concatenate([one.doubted for one in tested])
    runs = pd.DataFrame({"grade": y, "unit": units, "accepted": accepted, "doubted": doubted}, rows)
    notices = (
        _gain_notice(right, [name for name in model.ensemble_.names if name in right], units),
        *_honesty_notices(model, masses[FUSED], y, units),
    )
    tables = {"scores": scores, "runs": runs, "masses": pd.DataFrame(masses[FUSED], rows)}
    return stated(model.grades, model.policy_, tables, notices)


def compare(model: FusionClassifier, progress: Progress = silent) -> Validation:
    """Both presets, and always naming the commonest grade, on the same repeated splits."""
    default = model.with_review(accuracy=model.accuracy)
    published = model.with_review(thresholds=PUBLISHED_THRESHOLDS)
    default.preset, published.preset = "default", "published"
    splits = _splits(model, _REPEATS if model.n_rows_ <= _REPEATED_ROWS else 1)
    methods = {
        "Default": partial(_test, default),
        "As published": partial(_test, published),
        "Commonest grade": partial(_commonest, model),
    }
    found = compare_methods(methods, splits, progress, _STEP)
    table = pd.DataFrame(
        [_summary(model, one) for one in found.values()],
        pd.Index(found, name="Method"),
        [
            "Accuracy",
            "Low",
            "High",
            "Mean confidence",
            "Log loss",
            "Share accepted",
            "Accuracy when accepted",
        ],
    )
    default_accuracy, published_accuracy = table["Accuracy"].iloc[:2]
    return Validation(
        f"Default {default_accuracy:.0%}, as published {published_accuracy:.0%}", {"scores": table}
    )


def _summary(model: FusionClassifier, tested: list[_Tested]) -> tuple[float, ...]:
    right = [one.masses[FUSED].argmax(axis=1) == model.y_[one.rows] for one in tested]
    masses, rows = (
        np.concatenate(parts)
        for parts in zip(*((one.masses[FUSED], one.rows) for one in tested), strict=True)
    )
    accepted = np.concatenate([one.accepted for one in tested])
    accuracy = (
        mean_interval([hits.mean() for hits in right], 1 / _FOLDS, bounds=(0, 1))
        if len(right) > 1
        else share_interval(right[0], model.splitter_.units[rows])
    )
    return (
        *accuracy,
        masses.max(axis=1).mean(),
        log_loss(masses, model.y_[rows]),
        accepted.mean(),
        share_interval(np.concatenate(right)[accepted]).value,
    )


def _splits(model: FusionClassifier, repeats: int) -> list[Split]:
    """Runs that were chosen for review are no fair test, so they only train."""
    fair, chosen, splitter = np.flatnonzero(~model.chosen_), np.flatnonzero(model.chosen_), model.splitter_
    splits = []
    for train, test in splitter.take(fair).splits(_FOLDS, repeats, model.y_[fair], model.random_state):
        apart = ~np.isin(splitter.units[chosen], splitter.units[fair[test]])
        if splitter.times is not None:
            apart &= splitter.times[chosen] < splitter.times[fair[test]].min()
        splits.append((np.union1d(fair[train], chosen[apart]), fair[test]))
    learnable = [
        (train, test[:: -(-len(test) // _MOST_TESTED)])
        for train, test in splits
        if np.ptp(model.y_[train]) > 0 and np.ptp(model.splitter_.units[train]) > 0
    ]
    if not learnable:
        raise InputError(
            "No split leaves two grades and two groups to train on. Add runs or use smaller groups."
        )
    # One split of a large table already tests thousands of runs.
    return learnable[-1:] if model.n_rows_ > 2 * EXACT_ROWS else learnable


def _commonest(model: FusionClassifier, train: np.ndarray, test: np.ndarray) -> _Tested:
    shares = np.bincount(model.y_[train], minlength=len(model.classes_)) / len(train)
    everything = np.ones(len(test), dtype=bool)
    return _Tested(test, {FUSED: np.tile(shares, (len(test), 1))}, ~everything, everything)


@one_blas_thread()
def _test(model: FusionClassifier, train: np.ndarray, test: np.ndarray, baselines: bool = False) -> _Tested:
    present, y = np.unique(model.y_[train], return_inverse=True)
    readings, recipe = model.X_[train], model.recipe()
    ensemble, held = Ensemble.fit(readings, model.schema_, y, model.splitter_.take(train), recipe)

    def widened(masses: np.ndarray) -> np.ndarray:
        """A rare grade can be absent from a split's training runs; it then gets no mass."""
        return masses @ np.eye(len(model.classes_))[present]

    tried = ensemble.tried if baselines else ensemble.sources
    each = ensemble.source_masses(model.X_[test], tried)
    sources, masses = each[:, : len(ensemble.sources)], {}
    if baselines:
        masses = {source.name: each[:, at] for at, source in enumerate(tried)}
        masses |= {"Soft voting": sources.mean(axis=1), "Stacking": _stacked(held, sources)}
        if not recipe.published:
            masses["Plain Dempster"] = dempster(sources).masses
    masses[FUSED] = fuse(sources, ensemble.exponents)
    doubted = np.zeros(len(test), dtype=bool)
    if not recipe.published:
        novelty = NoveltyCheck.fit(readings, y, ensemble.features.scaling)
        doubted = np.any(list(novelty.failures(model.X_[test]).values()), axis=0)
    held = held.among(~model.chosen_[train], y)
    counts = widened(held.counts).astype(int)
    policy = model.policy_for(replace(held, y=present[held.y], masses=widened(held.masses), counts=counts))
    masses = {method: widened(found) for method, found in masses.items()}
    return _Tested(test, masses, doubted, policy.accepts(masses[FUSED]) & ~doubted)


def _stacked(held: HeldOut, sources: np.ndarray) -> np.ndarray:
    """Logistic regression on the sources' held-out masses, as scikit-learn's stacking does it."""
    from sklearn.linear_model import LogisticRegression

    weights = 1 / held_shares(held.y, held.counts)[held.y]
    stack = LogisticRegression(max_iter=1000)
    stack.fit(held.source_masses.reshape(len(held.rows), -1), held.y, sample_weight=weights)
    return stack.predict_proba(sources.reshape(len(sources), -1)) @ np.eye(sources.shape[2])[stack.classes_]


def _mean_and_reach(gains: np.ndarray, units: np.ndarray) -> tuple[float, float]:
    """The mean gain over runs, and half the width of its 95% interval."""
    return float(gains.mean()), 1.96 * clustered_error(gains, units)


def _gain_notice(right: dict[str, np.ndarray], names: list[str], units: np.ndarray) -> Notice:
    best = max(names, key=lambda name: right[name].mean())
    gain, reach = _mean_and_reach(right[FUSED].astype(float) - right[best], units)
    measured = (
        f"{100 * gain:+.1f} points against the best source alone ({best}), give or take {100 * reach:.1f}"
    )
    if gain > reach:
        return Notice("fusion_gains", f"Fusion gains accuracy here: {measured}.", "info")
    text = f"Fusion gains nothing measurable in accuracy here: {measured}. Its use is in choosing runs to review."
    return Notice("fusion_gains_nothing", text, "info")


def _honesty_notices(
    model: FusionClassifier, masses: np.ndarray, y: np.ndarray, units: np.ndarray
) -> list[Notice]:
    notices, predicted = [], masses.argmax(axis=1)
    right = predicted == y
    if never := [name for number, name in enumerate(model.class_names) if number not in predicted]:
        text = (
            f"On held-out runs the model never predicts grade {quoted(never, 10)}, "
            "so only a review can catch it. Add runs of it."
        )
        notices.append(Notice("never_predicted", text))
    accuracy, confidence = share_interval(right, units), masses.max(axis=1).mean()
    if confidence > max(accuracy.high, accuracy.value + _NOTICEABLE_GAP):
        text = f"Mean confidence is {confidence:.0%}, but only {accuracy.value:.0%} of runs are right."
        notices.append(Notice("overconfident", text))
    shares = np.bincount(y) / len(y)
    # A model that never names a rare grade can still tell which runs are likeliest to have it.
    gain, reach = _mean_and_reach(np.log(masses[np.arange(len(y)), y].clip(1e-15) / shares[y]), units)
    if accuracy.low <= (commonest := shares.max()) and gain <= reach:
        text = f"Always naming the commonest grade gives {commonest:.0%} accuracy; the model is not clearly better."
        notices.append(Notice("no_better_than_commonest", text))
    return notices
