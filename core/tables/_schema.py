"""What each column of a table holds. A model keeps its schema and reads every later table by it."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.tables._column import Column, Kind, describe
from core.tables._labels import (
    in_scale_order,
    label_key,
    spelling,
)

_UNUSABLE = {
    "id": "identifiers",
    "constant": "the same in every row",
    "empty": "empty",
    "date": "dates",
    "text": "free text",
}


@dataclass(frozen=True)
class Encoded:
    """Rows as a (rows, columns) array, NaN where a cell is empty, and what each row's reader should know."""

    values: np.ndarray
    unseen: np.ndarray
    """(rows, columns): the cell holds a level that the schema lacks, and counts as empty."""
    notices: np.ndarray
    """One text per row, naming its unseen levels; '' for most."""


@dataclass(frozen=True)
class Schema:
    """The columns of a table, in order."""

    columns: tuple[Column, ...]

    @classmethod
    def infer(cls, table: pd.DataFrame, kinds: Mapping[str, Kind] | None = None) -> "Schema":
        """Describe a table whose cells are typed or text. `kinds` overrules the guess for some columns."""
        kinds, missing = {**table.attrs.get("kinds", {}), **(kinds or {})}, table.attrs.get("missing", {})
        columns = [describe(cells, kinds.get(name), table.shape[1]) for name, cells in table.items()]
        decimal = table.attrs.get("decimal") or "."
        return cls(
            tuple(
                replace(each, missing=tuple(missing.get(each.name, ())), decimal=decimal) for each in columns
            )
        )

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        return [column.name for column in self.columns]

    @property
    def widths(self) -> list[int]:
        """How many columns `expand` makes of each."""
        return [len(column.levels) if column.expands else 1 for column in self.columns]

    def __getitem__(self, name: str) -> Column:
        return {column.name: column for column in self.columns}[name]

    def select(self, names: Iterable[str]) -> "Schema":
        """Some of the columns, in the order given."""
        by_name = {column.name: column for column in self.columns}
        return Schema(tuple(by_name[name] for name in names))

    def without(self, roles: Mapping[str, Iterable[str]]) -> "Schema":
        """The columns that have none of these roles."""
        taken = {name for names in roles.values() for name in names}
        return Schema(tuple(column for column in self.columns if column.name not in taken))

    def usable(self) -> "Schema":
        """The columns that a model can learn from."""
        return Schema(tuple(column for column in self.columns if column.usable))

    def left_out(self) -> list[Notice]:
        """Notices of the columns that no model can learn from."""
        return [
            Notice(f"{kind}_columns", f"Not used as inputs ({reason}): {quoted(names)}.", "info")
            for kind, reason in _UNUSABLE.items()
            if (names := [column.name for column in self.columns if column.kind == kind])
        ]

    def with_shared_scales(self) -> "Schema":
        """Each ordered column with every step that the table uses on its scale, so none is unknown or skipped."""
        ordered = [
            column
            for column in self.columns
            if column.kind == "ordered" and in_scale_order(column.levels) == list(column.levels)
        ]
        widened = {}
        for column in ordered:
            steps = {label_key(level): level for level in column.levels}
            for levels in dict.fromkeys(other.levels for other in ordered):
                joined = {label_key(level): level for level in levels} | steps
                if steps.keys() & set(map(label_key, levels)) and in_scale_order(list(joined.values())):
                    steps = joined
            scale = in_scale_order(list(steps.values())) or []
            low, high, middle = (
                float(scale.index(column.show(code))) for code in (column.low, column.high, column.middle)
            )
            stops = tuple(map(float, range(len(scale))))
            widened[column.name] = replace(
                column, levels=tuple(scale), low=low, high=high, middle=middle, stops=stops
            )
        return Schema(tuple(widened.get(column.name, column) for column in self.columns))

    def encode(self, rows: pd.DataFrame, *, absent: Literal["refuse", "empty"] = "refuse") -> Encoded:
        """Read rows by this schema. Their columns may come in any order and case, among others."""
        found = {column.name: find_column(column.name, rows.columns, self.names) for column in self.columns}
        lacking = [name for name, match in found.items() if match is None]
        if lacking and (absent == "refuse" or len(lacking) == len(found)):
            raise InputError(
                f"The table lacks {quoted(lacking)}, which the model needs; it has {quoted(rows.columns, 8)}. "
                "Add or rename the columns. Cells may be left empty."
            )
        values = np.full((len(rows), len(self.columns)), np.nan)
        unseen, notices = np.zeros(values.shape, dtype=bool), np.full(len(rows), "", dtype=object)
        for at, column in enumerate(self.columns):
            if found[column.name] is not None:
                cells = rows[found[column.name]]
                values[:, at], unseen[:, at] = column.encode(cells)
                if (where := unseen[:, at]).any():
                    notices[where] += [
                        f"'{spelling(cell)}' is not a known level of '{column.name}' and counts as empty. "
                        for cell in cells[where]
                    ]
        return Encoded(values, unseen, notices)

    def expand(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Encoded rows with a 0/1 column per level of each named column, and the source of every new column.

        Two levels need only one column, which the code already is. An empty cell is NaN in all its columns.
        """
        widths = self.widths
        sources = np.repeat(np.arange(len(widths)), widths)
        wide = values.take(sources, axis=1)
        if len(sources) > len(widths):
            level = np.concatenate([np.arange(width) for width in widths])
            wide = np.where((np.array(widths) > 1)[sources] & ~np.isnan(wide), wide == level, wide)
        return wide, sources

    def example(self) -> pd.DataFrame:
        """One typical row, which shows how a batch is laid out."""
        return self.decode(np.array([column.middle for column in self.columns]))

    def decode(self, values: np.ndarray) -> pd.DataFrame:
        """Encoded rows as a table again."""
        table = {}
        for column, cells in zip(self.columns, np.atleast_2d(values).T, strict=True):
            labels = np.array([*column.levels, None], dtype=object)
            table[column.name] = (
                labels[np.nan_to_num(cells, nan=-1).round().astype(int)] if column.levels else cells
            )
        return pd.DataFrame(table)


def _name_key(name: str) -> str:
    # Design-Expert puts a factor's letter before its name, as in 'A:Temp'.
    return re.sub(r"^[a-z]:(?=.)|\s|(?<=\w)[-–_](?=\w)", "", label_key(name))


def find_column(name: str, among: Iterable[str], taken: Iterable[str] = ()) -> str | None:
    """The column of that name or, failing that, the only one not `taken` that differs by case, spaces or hyphens."""
    among = among if isinstance(among, pd.Index) else list(among)
    if name in among:
        return name
    key, others = _name_key(name), set(taken)
    alike = [other for other in among if _name_key(other) == key and other not in others]
    return alike[0] if len(alike) == 1 else None


def find_columns(names: Iterable[str], among: Collection[str]) -> list[str]:
    """Columns that a user named, under the table's own spelling. One that it lacks is refused."""
    found = [(name, find_column(name, among)) for name in names]
    if absent := [name for name, match in found if match is None]:
        raise InputError(f"The table has no column {quoted(absent)}. Its columns are {quoted(among, 30)}.")
    return [str(match) for _, match in found]


def as_frame(rows: Any, names: list[str] | None = None) -> pd.DataFrame:
    """A frame, an array or a list of rows as a frame with text names. Unnamed columns take `names`, or x1, x2..."""
    if isinstance(rows, Mapping | pd.Series):
        rows = pd.DataFrame([dict(rows)] if all(np.ndim(cell) == 0 for cell in dict(rows).values()) else rows)
    elif isinstance(rows, list) and rows and isinstance(rows[0], Mapping):
        rows = pd.DataFrame(rows)
    if not isinstance(rows, pd.DataFrame):
        cells = np.asarray(rows, dtype=object if isinstance(rows, list) else None)
        if cells.ndim != 2:
            raise InputError(
                "Expected a table of rows and columns. Reshape a single row or column to two dimensions."
            )
        rows = pd.DataFrame(cells).infer_objects()
    if isinstance(rows.columns, pd.RangeIndex):
        if names is not None and len(names) != rows.shape[1]:
            raise InputError(
                f"The rows have {rows.shape[1]} columns, but the model was fitted on {len(names)}."
            )
        return rows.set_axis(names or [f"x{at + 1}" for at in range(rows.shape[1])], axis=1)
    if rows.columns.dtype != "str":
        rows = rows.rename(columns=str)
    if rows.columns.has_duplicates:
        raise InputError(
            f"Several columns are named {quoted(rows.columns[rows.columns.duplicated()])}. Rename them."
        )
    return rows
