"""Class labels, and how a classifier did on each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import as_labels
from core.validation._scores import share_interval

MOST_CLASSES = 100


def encode_classes(labels: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, of the labels' own type, and each row's class number, -1 where its label is empty."""
    if labels is None or np.ndim(labels) == 0 or np.size(labels) != rows:
        raise InputError(f"There are {rows:,} rows, so {rows:,} labels are needed, one per row.")
    labels = labels if isinstance(labels, pd.Series) else pd.Series(np.ravel(labels)).infer_objects()
    where = "The target" if labels.name is None else f"Column '{labels.name}'"
    is_categorical = isinstance(labels.dtype, pd.CategoricalDtype)
    own = pd.Series(labels.to_numpy()) if is_categorical else labels
    if own.dtype.kind in "biuf":
        codes, found = pd.factorize(own, sort=True)
        classes = np.array(found.tolist())
    else:
        codes, classes = _own_spellings(own, as_labels(labels))
    if len(classes) > MOST_CLASSES or (len(classes) > max(10, rows / 2)):
        raise InputError(
            f"{where} has {len(classes):,} different values in {rows:,} rows, too many for classes "
            f"(the limit is {MOST_CLASSES}, or one per two rows). Choose a column of categories."
        )
    if len(classes) < 2:
        held = f"only '{classes[0]}'" if len(classes) else "no values"
        raise InputError(
            f"{where} holds {held}. At least two classes are needed: add rows, or choose another column."
        )
    # Empty cells turn a column of whole numbers into floats; its classes are still whole numbers.
    if classes.dtype.kind == "f" and np.all(classes % 1 == 0) and (codes < 0).any():
        classes = classes.astype(np.int64)
    return classes, codes


def _own_spellings(own: pd.Series, levels: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Class numbers, and for each level the value that the user has most often, so that predictions compare equal."""
    codes, found = pd.factorize(levels, sort=True)
    spelled, spellings = pd.factorize(own)
    level_of = np.empty(len(spellings), dtype=int)
    level_of[spelled[spelled >= 0]] = codes[spelled >= 0]
    rarest_first = np.argsort(np.bincount(spelled[spelled >= 0]), kind="stable")
    commonest = dict(zip(level_of[rarest_first].tolist(), spellings[rarest_first].tolist(), strict=True))
    values = [commonest[code] for code in range(len(found))]
    # scikit-learn's scores expect the classes in the order of their own values.
    order = np.argsort([str(value) for value in values], kind="stable")
    return np.append(np.argsort(order), -1)[codes], np.array(values, dtype=object)[order]


def confusion(actual: np.ndarray, predicted: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """Counts of class numbers, actual down and predicted across."""
    count = len(names)
    cells = np.bincount(actual * count + predicted, minlength=count**2).reshape(count, count)
    return pd.DataFrame(
        cells, index=pd.Index(names, name="Actual"), columns=pd.Index(names, name="Predicted")
    )


def class_scores(
    actual: np.ndarray, predicted: np.ndarray, names: Sequence[str], units: np.ndarray | None = None
) -> pd.DataFrame:
    """Each class's rows, how often it was predicted, and its recall with a 95% interval over the rows' `units`."""
    units = np.arange(len(actual)) if units is None else units
    rows = [
        (
            np.sum(actual == code),
            np.sum(predicted == code),
            *share_interval(predicted[actual == code] == code, units[actual == code]),
        )
        for code in range(len(names))
    ]
    return pd.DataFrame(rows, index=list(names), columns=["Rows", "Times predicted", "Recall", "Low", "High"])


def reliability(confidence: np.ndarray, hits: np.ndarray, units: np.ndarray | None = None) -> pd.DataFrame:
    """Rows in bands of rising confidence: each band's mean confidence beside its accuracy over the rows' `units`."""
    units = np.arange(len(hits)) if units is None else units
    bands = np.array_split(np.argsort(confidence, kind="stable"), int(np.clip(len(hits) // 25, 1, 10)))
    rows = [(confidence[band].mean(), *share_interval(hits[band], units[band]), len(band)) for band in bands]
    return pd.DataFrame(rows, columns=["Confidence", "Accuracy", "Low", "High", "Rows"])
