"""Validation and the comparison of methods. Everything is fitted inside each split."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import clone

from core.configurator.model import Configurator
from core.errors import InputError, Notice
from core.study import Progress, Validation, part_of
from core.svm import TUNING_ROWS, brier
from core.tables import Schema
from core.validation import (
    Splitter,
    class_scores,
    compare_methods,
    confusion,
    cross_validate,
    mean_interval,
    one_blas_thread,
    reliability,
    score_table,
    share_interval,
)

_LANDSCAPE_SIDE = 10
_COMPARED_ROWS = 2_000
_FULL_SEARCH_ROWS = 150
_FOREST, _MAJORITY = "Random forest", "Majority class"


@dataclass(frozen=True)
class _Orders:
    schema: Schema
    values: np.ndarray
    y: np.ndarray
    splitter: Splitter


@one_blas_thread()
def _held_out(
    method: Configurator | str, orders: _Orders, train: np.ndarray, test: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """A method's probabilities for the test rows, and the history of its search."""
    present, y = np.unique(orders.y[train], return_inverse=True)
    probabilities, history = np.zeros((len(test), orders.y.max() + 1)), None
    if method == _MAJORITY or len(present) == 1 or np.ptp(orders.splitter.units[train]) == 0:
        probabilities[:, present] = np.bincount(y) / len(y)
    elif method == _FOREST:
        from sklearn.ensemble import RandomForestClassifier

        X = orders.schema.expand(orders.values)[0]
        forest = RandomForestClassifier(300, random_state=0).fit(X[train], y)
        probabilities[:, present] = forest.predict_proba(X[test])
    else:
        fitted = clone(method).fit_encoded(
            orders.schema, orders.values[train], y, orders.splitter.take(train)
        )
        probabilities[:, present], history = fitted.probabilities(orders.values[test]), fitted.search_.history
    return probabilities, history


def validate(model: Configurator, progress: Progress) -> Validation:
    """Five-fold accuracy of the whole fit, search included."""
    orders, names = _Orders(model.schema_, model.values_, model.y_, model.splitter_), model.class_names
    splits = orders.splitter.splits(5, classes=orders.y, random_state=model.random_state)
    # On a large table one fifth already gives a narrow interval.
    splits = splits[-1:] if len(orders.y) > 10_000 else splits
    results = cross_validate(
        partial(_held_out, clone(model), orders), splits, part_of(progress, 0, 0.8), "Validating"
    )
    probabilities = np.concatenate([part for part, _ in results])
    tested = np.concatenate([test for _, test in splits])
    actual, units = orders.y[tested], orders.splitter.units[tested]
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    accuracy = share_interval(predicted == actual, units)
    majority = share_interval(actual == model.class_shares_.argmax(), units)

    notices = []
    if accuracy.low <= majority.value:
        text = (
            "The model is not clearly better than always recommending the best seller, which scores "
            f"{majority.value:.0%}."
        )
        notices.append(Notice("no_better_than_majority", text))
    summary = {
        "Held-out rows": len(tested),
        "Mean confidence": confidence.mean(),
        "Brier score": brier(probabilities, actual),
    }
    tables = {
        "accuracy": score_table({"This model": accuracy, _MAJORITY: majority}, "Accuracy"),
        "summary": pd.DataFrame([summary]),
        "confusion": confusion(actual, predicted, names),
        "classes": class_scores(actual, predicted, names, units),
        "reliability": reliability(confidence, predicted == actual, units),
        "landscape": _landscape(model, part_of(progress, 0.8, 1)),
    }
    return Validation(f"Accuracy {accuracy.percent()}", tables, tuple(notices))


def _landscape(model: Configurator, progress: Progress) -> pd.DataFrame:
    some = model.splitter_.sample(TUNING_ROWS // 2, model.y_)
    X = model.orders_.filled(model.one_hot(model.values_[some]))
    folds = model.splitter_.folds(model.search_settings().folds, model.y_)
    return model.svm_.landscape(
        X, model.y_[some], folds[some], model.orders_.scaler, _LANDSCAPE_SIDE, progress
    )


def compare(model: Configurator, progress: Progress) -> Validation:
    """The paper's five SVMs, the default and two baselines, on repeated splits of three quarters to one."""
    some = model.splitter_.sample(_COMPARED_ROWS, model.y_)
    orders = _Orders(model.schema_, model.values_[some], model.y_[some], model.splitter_.take(some))
    small = len(some) <= _FULL_SEARCH_ROWS
    side = 50 if small else 10
    published = partial(Configurator.as_published, particles=side, iterations=side)
    papers = {
        "PCA-QPSO-SVM": published(search="qpso"),
        "PCA-PSO-SVM": published(search="pso"),
        "PSO-SVM": published(search="pso", components=None),
        "GA-SVM": published(search="ga", components=None),
        "Grid-SVM": published(search="grid", components=None),
    }
    methods: dict[str, Configurator | str] = {
        "Designwise default": Configurator(),
        **papers,
        _FOREST: _FOREST,
        _MAJORITY: _MAJORITY,
    }
    splits = orders.splitter.splits(4, 3 if small else 2, orders.y, model.random_state)
    if len(splits) < 2:
        raise InputError("The rows give only one split, too few to compare methods. Add rows or groups.")
    results = compare_methods(
        {name: partial(_held_out, method, orders) for name, method in methods.items()},
        splits,
        progress,
        "Comparing methods",
    )
    scores, curves = {}, {}
    for name, outcomes in results.items():
        accuracies = [
            np.mean(probabilities.argmax(axis=1) == orders.y[test])
            for (probabilities, _), (_, test) in zip(outcomes, splits, strict=True)
        ]
        scores[name] = mean_interval(accuracies, 0.25, bounds=(0, 1))
        histories = [history for _, history in outcomes if history is not None]
        if name in papers and histories:
            curves[name] = 1 - np.mean(histories, axis=0)
    tables = {
        "accuracy": score_table(scores, "Accuracy"),
        "convergence": pd.DataFrame(curves, pd.RangeIndex(1, side + 1, name="Iteration")),
    }
    headline = (
        f"{len(splits)} splits of {len(some):,} rows; each of the paper's searches scored {side * side:,} "
        "candidates."
    )
    return Validation(headline, tables)
