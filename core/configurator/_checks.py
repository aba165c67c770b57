"""Validation and the comparison of methods. Everything is fitted inside each split."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import delayed
from sklearn.base import clone

from core.configurator._estimator import TUNING_ROWS, Configurator
from core.configurator._tuning import Rows
from core.errors import InputError, Notice
from core.study import Progress, Validation, part_of, silent
from core.svm import brier
from core.tables import Schema
from core.validation import (
    Splitter,
    class_scores,
    confusion,
    each_split,
    mean_interval,
    one_blas_thread,
    reliability,
    share_interval,
)

_LANDSCAPE_SIDE = 10
_COMPARED_ROWS = 2_000
_FULL_SEARCH_ROWS = 150
_FOREST, _MAJORITY = "Random forest", "Majority class"


@one_blas_thread()
def _held_out(
    method: Any,
    schema: Schema,
    values: np.ndarray,
    codes: np.ndarray,
    splitter: Splitter,
    train: np.ndarray,
    test: np.ndarray,
) -> tuple[np.ndarray, np.ndarray | None]:
    """A method's probabilities for the test rows, and the history of its search."""
    present, labels = np.unique(codes[train], return_inverse=True)
    chances, history = np.zeros((len(test), codes.max() + 1)), None
    if method == _MAJORITY or len(present) == 1 or len(np.unique(splitter.units[train])) == 1:
        chances[:, present] = np.bincount(labels) / len(labels)
    elif method == _FOREST:
        from sklearn.ensemble import RandomForestClassifier

        wide = schema.expand(values)[0]
        chances[:, present] = (
            RandomForestClassifier(300, random_state=0).fit(wide[train], labels).predict_proba(wide[test])
        )
    else:
        fitted = clone(method)
        fitted.fit_encoded(schema, values[train], present, labels, splitter.take(train), silent)
        chances[:, present], history = fitted.chances(values[test]), fitted.search_.history
    return chances, history


def validate(model: Configurator, progress: Progress) -> Validation:
    """Five-fold accuracy of the whole fit, search included."""
    codes, splitter, names = model.codes_, model.splitter_, model.class_names
    splits = splitter.splits(5, classes=codes, random_state=model.random_state)
    # On a large table one fifth already gives a narrow interval.
    splits = splits[-1:] if len(codes) > 10_000 else splits
    work = [
        delayed(_held_out)(clone(model), model.schema_, model.values_, codes, splitter, *split)
        for split in splits
    ]
    chances = np.concatenate(
        [chance for chance, _ in each_split(work, part_of(progress, 0, 0.8), "Validating")]
    )
    tested = np.concatenate([test for _, test in splits])
    actual, predicted = codes[tested], chances.argmax(axis=1)
    accuracy = share_interval(predicted == actual, splitter.units[tested])
    majority = share_interval(actual == model.class_shares_.argmax(), splitter.units[tested])

    notices = []
    if accuracy.low <= majority.value:
        text = (
            "The model is not clearly better than always recommending the best seller, which scores "
            f"{majority.value:.0%}."
        )
        notices.append(Notice("no_better_than_majority", text))
    summary = {
        "Held-out rows": len(tested),
        "Mean confidence": chances.max(axis=1).mean(),
        "Brier score": brier(chances, actual),
    }
    tables = {
        "accuracy": pd.DataFrame(
            [accuracy, majority], ["This model", _MAJORITY], ["Accuracy", "Low", "High"]
        ),
        "summary": pd.DataFrame([summary]),
        "confusion": confusion(actual, predicted, names),
        "classes": class_scores(actual, predicted, names, splitter.units[tested]),
        "reliability": reliability(chances.max(axis=1), predicted == actual, splitter.units[tested]),
        "landscape": _landscape(model, part_of(progress, 0.8, 1)),
    }
    return Validation(f"Accuracy {accuracy.percent()}", tables, tuple(notices))


def _landscape(model: Configurator, progress: Progress) -> pd.DataFrame:
    """The search's loss on a grid, σ down and C across."""
    search, some = model.search_, model.splitter_.sample(TUNING_ROWS // 2, model.codes_)
    wide = model.orders_.filled(model.schema_.expand(model.values_[some])[0])
    rows = Rows(wide, model.codes_[some], model.splitter_.folds(model.folds, model.codes_)[some], search.loss)
    objective, _ = rows.objective(model.space_)
    spaced = np.linspace if model.published else np.geomspace
    costs, widths = (spaced(low, high, _LANDSCAPE_SIDE) for low, high in search.bounds)
    losses = []
    for done, width in enumerate(widths):
        progress(done / len(widths), "Mapping the search's landscape")
        losses.append(objective(np.column_stack([costs, np.full(len(costs), width)])))
    return pd.DataFrame(losses, pd.Index(widths, name="σ"), pd.Index(costs, name="C"))


def compare(model: Configurator, progress: Progress) -> Validation:
    """The paper's five SVMs, the default and two baselines, on repeated splits of three quarters to one."""
    some = model.splitter_.sample(_COMPARED_ROWS, model.codes_)
    values, codes, splitter = model.values_[some], model.codes_[some], model.splitter_.take(some)
    small = len(codes) <= _FULL_SEARCH_ROWS
    side = 50 if small else 10

    def published(search: str, components: int | None) -> Configurator:
        return Configurator.as_published(
            search=search, components=components, particles=side, iterations=side
        )

    methods = {
        "Designwise default": Configurator(),
        "PCA-QPSO-SVM": published("qpso", 2),
        "PCA-PSO-SVM": published("pso", 2),
        "PSO-SVM": published("pso", None),
        "GA-SVM": published("ga", None),
        "Grid-SVM": published("grid", None),
        _FOREST: _FOREST,
        _MAJORITY: _MAJORITY,
    }
    splits = splitter.splits(4, 3 if small else 2, codes, model.random_state)
    if len(splits) < 2:
        raise InputError("The rows give only one split, too few to compare methods. Add rows or groups.")
    work = [
        delayed(_held_out)(method, model.schema_, values, codes, splitter, *split)
        for method in methods.values()
        for split in splits
    ]
    results = iter(each_split(work, progress, "Comparing methods"))
    scores, curves = {}, {}
    for name in methods:
        outcomes = [(next(results), codes[test]) for _, test in splits]
        scores[name] = np.clip(
            mean_interval(
                [np.mean(chances.argmax(axis=1) == actual) for (chances, _), actual in outcomes], 0.25
            ),
            0,
            1,
        )
        histories = [history for (_, history), _ in outcomes if history is not None]
        if name.endswith("SVM") and histories:
            curves[name] = 1 - np.mean(histories, axis=0)
    tables = {
        "accuracy": pd.DataFrame.from_dict(scores, orient="index", columns=["Accuracy", "Low", "High"]),
        "convergence": pd.DataFrame(curves, pd.RangeIndex(1, side + 1, name="Iteration")),
    }
    headline = (
        f"{len(splits)} splits of {len(codes):,} rows; each of the paper's searches scored {side * side:,} "
        "candidates."
    )
    return Validation(headline, tables)
