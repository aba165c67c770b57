"""What the scikit-learn estimators do alike: they take tables as people keep them, and read later ones by name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from core.errors import InputError, Notice, quoted
from core.study import GROUP, GROUP_NUMBER, TIME, TIME_NUMBER, Model, Roles, Task
from core.tables import (
    Column,
    Kind,
    Schema,
    as_frame,
    as_numbers,
    copies_of,
    find_column,
    giveaways,
    label_key,
    row_counters,
)
from core.validation import Splitter, encode_classes, suggest_grouping

_RARE = 5


class TableEstimator(BaseEstimator, Model):
    """Cells may be numbers, levels or empty."""

    feature_names_in_: np.ndarray
    n_features_in_: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _note_columns(self, names: Any) -> None:
        self.feature_names_in_, self.n_features_in_ = np.array(names, dtype=object), len(names)

    def _frame(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "notices_")
        return as_frame(X, list(self.feature_names_in_))

    def _encoded(self, X: Any) -> np.ndarray:
        rows = self._frame(X)
        return self.schema_.encode(rows).values


class TableClassifier(ClassifierMixin, TableEstimator):
    """A subclass gives `predict_proba`."""

    classes_: np.ndarray

    @property
    def class_names(self) -> list[str]:
        """The classes as text, in the order of their numbers."""
        return [f"{name:.15g}" if isinstance(name, float) else str(name) for name in self.classes_.tolist()]

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


@dataclass(frozen=True)
class Labelled:
    """The rows of a table that have a class, encoded. `rows` are their positions in the table."""

    schema: Schema
    values: np.ndarray
    classes: np.ndarray
    y: np.ndarray
    splitter: Splitter
    rows: np.ndarray
    notices: tuple[Notice, ...]

    @classmethod
    def of(
        cls, table: pd.DataFrame, y: Any, groups: Any, times: Any, kinds: Mapping[str, Kind] | None, noun: str
    ) -> "Labelled":
        """`noun` is the study's word for a class, for messages."""
        classes, codes = encode_classes(y, len(table))
        described = Schema.infer(table, kinds)
        response = y if isinstance(y, pd.Series) else pd.Series(np.ravel(y))
        counters = [name for name in row_counters(table, described, response) if name not in (kinds or {})]
        schema = described.without({"counters": counters}).usable().with_shared_scales()
        rows = np.flatnonzero(codes >= 0)
        if not schema.columns:
            raise InputError(
                f"No column can tell the {noun}: each is empty, constant, a date, an identifier or free text."
            )
        values, notices = schema.encode(table).values, _counters_left_out(counters)
        notices += [replace(notice, name="columns_left_out") for notice in described.left_out()]
        if unlabelled := len(table) - len(rows):
            notices.append(Notice("rows_left_out", f"Rows left out for lack of a {noun}: {unlabelled:,}."))
        if len(rare := classes[np.bincount(codes[rows]) < _RARE]):
            text = f"Fewer than {_RARE} rows have the {noun} {quoted(rare)}: too few to learn or check it."
            notices.append(Notice("rare_classes", text))
        splitter = Splitter.of(values, groups, times).take(rows)
        return cls(schema, values[rows], classes, codes[rows], splitter, rows, tuple(notices))


def _counters_left_out(names: list[str]) -> list[Notice]:
    text = f"Not used as inputs (they only number the rows): {quoted(names)}. To use one, set its kind to number."
    return [Notice("row_counters", text, "info")] if names else []


def review_inputs(task: Task) -> list[Notice]:
    """Warn of inputs that give away the 'target' or the 'responses', and of rows that should be grouped."""
    schema = Schema.infer(task.table[task.roles["inputs"]], task.kinds).usable()
    if not schema.columns:
        return []
    values = schema.encode(task.table).values
    notices = [] if task.column("group") else suggest_grouping(values, schema)
    idle = task.table.drop(columns=task.played)
    idle_schema = Schema.infer(idle.select_dtypes("integer"), task.kinds)
    counters = row_counters(task.table, Schema(idle_schema.columns + schema.columns), None)
    notices += _counters_left_out([name for name in counters if name in idle])
    for name in task.roles.get("responses", []):
        notices += copies_of(values, schema, as_numbers(task.table[name]))
    if (target := task.values("target")) is None:
        return notices
    codes = encode_classes(target, len(target))[1]
    return giveaways(values[codes >= 0], schema, codes[codes >= 0]) + notices


def decoded_task(
    schema: Schema, values: np.ndarray, splitter: Splitter, outcomes: Mapping[str, Any], role: str
) -> Task:
    """The task of an estimator that keeps its rows encoded. `outcomes` are the columns that it predicts, in `role`.

    Its groups and times are known only by number. An update numbers those of the later rows on.
    """
    table = schema.decode(values)
    for column in schema.columns:
        if column.kind == "ordered" or column.is_as_written:
            table[column.name] = pd.Categorical(table[column.name], column.levels, column.kind == "ordered")
    roles: Roles = {role: [], "inputs": schema.names}
    grouped = not np.array_equal(pd.factorize(splitter.units)[0], Splitter.of(values).units)
    added = [(role, name, cells) for name, cells in outcomes.items()]
    if grouped:
        added.append((GROUP.name, GROUP_NUMBER, splitter.units))
    if splitter.times is not None:
        added.append((TIME.name, TIME_NUMBER, np.unique(splitter.times, return_inverse=True)[1]))
    for played, name, cells in added:
        while name in table.columns:
            name += " (outcome)"
        table[name] = cells
        roles.setdefault(played, []).append(name)
    return Task(table, roles, kinds={column.name: column.kind for column in schema.columns})


def with_target_named(task: Task, cells: pd.DataFrame) -> pd.DataFrame:
    """New rows whose column of classes goes by the task's name. An estimator from Python may not know the user's."""
    target = task.roles["target"][0]
    if find_column(target, cells.columns):
        return cells
    classes = set(map(label_key, task.table[target].dropna().unique()))
    alike = [
        name
        for name, column in cells.items()
        if not find_column(name, task.table.columns)
        and column.head(1000).map(label_key).isin(classes).mean() > 0.5
    ]
    return cells.rename(columns={alike[0]: target}) if len(alike) == 1 else cells


def class_losses(model: TableClassifier, task: Task) -> pd.DataFrame:
    """`Study.losses` for a classifier. It gave no chance to a class that it never saw, which counts as one in 1,000."""
    target = task.table[task.roles["target"][0]]
    y, unseen = Column.of_levels(str(target.name), model.class_names).encode(target)
    probabilities, known = model.predict_proba(task.table), ~np.isnan(y)
    given = np.where(known, probabilities[np.arange(len(y)), np.nan_to_num(y).astype(int)], 0)
    losses = {
        "Log loss": -np.log(given.clip(1e-3)),
        "Share wrong": (probabilities.argmax(axis=1) != y).astype(float),
    }
    return pd.DataFrame(losses).where(pd.Series(known | unseen), axis=0)


def explained_by_class(points: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The share of each column's variance that lies between the classes."""
    members, centred = np.eye(codes.max() + 1)[codes], points - points.mean(axis=0)
    between = np.sum((members.T @ centred) ** 2 / members.sum(axis=0).clip(1)[:, None], axis=0)
    return between / np.sum(centred**2, axis=0).clip(1e-12)
