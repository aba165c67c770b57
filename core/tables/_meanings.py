"""Give each cell as written its one meaning: a number, a date, a level or nothing."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.tables._column import FEW_VALUES, KINDS, Column, Kind
from core.tables._labels import as_labels, in_natural_order, in_scale_order, label_key, without_codes
from core.tables._numbers import as_numbers, holds_numbers, holds_versions, some_cells
from core.tables._schema import find_column, find_columns
from core.tables._strays import without_usual_codes
from core.tables._times import as_dates, holds_dates

_MOST_MERGED_LEVELS = 5_000


@dataclass(frozen=True)
class Reading:
    """A user's corrections to how one file is read. Whatever is not given is worked out from the file."""

    sheet: str | int | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """Counted from 1; 0 means that the file has no header."""
    decimal: str | None = None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The levels of ordered columns, from low to high."""
    text: Sequence[str] = ()
    """Columns of names that stay as written, so that H7 is not h7."""
    missing: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What stands for an empty cell in a column. This replaces the guess, so with no code, -999 is a number."""

    def layout_only(self) -> "Reading":
        """This reading without its corrections to columns."""
        return replace(self, kinds={}, orders={}, text=(), missing={})

    def for_columns(self, names: Collection[str]) -> "Reading":
        """This reading with columns named as a table spells them. One that the table lacks is refused."""
        if wrong := [kind for kind in self.kinds.values() if kind not in KINDS]:
            raise InputError(f"'{wrong[0]}' is not a kind of column. Use one of {quoted(KINDS, len(KINDS))}.")
        asked = [*self.kinds, *self.orders, *self.text, *self.missing]
        found = dict(zip(asked, find_columns(asked, names), strict=True))
        return replace(
            self,
            kinds={found[name]: kind for name, kind in self.kinds.items()},
            orders={found[name]: tuple(map(str, levels)) for name, levels in self.orders.items()},
            text=tuple(found[name] for name in self.text),
            missing={found[name]: tuple(map(str, codes)) for name, codes in self.missing.items()},
        )


def typed(cells: pd.DataFrame, reading: Reading) -> tuple[pd.DataFrame, list[Notice]]:
    """A table of numbers, dates and labels, and what was guessed about its cells.

    The table needs its reading no longer. Names that the user vouched for are categoricals, which nothing
    guesses about again, and `attrs` holds the corrected kinds and the missing codes.
    """
    reading = reading.for_columns(cells.columns)
    columns, merged = {}, []
    for name, written in cells.items():
        written = without_codes(written, reading.missing.get(name, ()))
        column = columns[name] = _typed(written, reading)
        if column.dtype == "str" and (column != written).any():
            merged += _merged_spellings(written, column)
    emptied, notices = without_usual_codes(
        {name: columns[name] for name in columns if name not in reading.missing}
    )
    if merged:
        text = f"Spellings that count as one level: {'; '.join(merged[:5])}. Keep a column as written to part them."
        notices.insert(0, Notice("spellings_merged", text, "info"))
    table = pd.DataFrame(columns | emptied)
    missing = {name: list(codes) for name, codes in reading.missing.items()}
    corrections = {"kinds": dict(reading.kinds), "missing": missing}
    table.attrs = {"decimal": cells.attrs["decimal"]} | {
        key: value for key, value in corrections.items() if value
    }
    return table, notices


def _merged_spellings(written: pd.Series, labels: pd.Series) -> list[str]:
    """An example of them, if the column has any."""
    if labels.nunique() == written[labels.notna()].nunique():
        return []
    at = int((labels.notna() & (labels != written)).argmax())
    return [f"'{written.iloc[at]}' and '{labels.iloc[at]}' in '{written.name}'"]


def _typed(cells: pd.Series, reading: Reading) -> pd.Series:
    name = str(cells.name)
    kind = "ordered" if name in reading.orders else reading.kinds.get(name)
    if kind in ("named", "ordered") or name in reading.text:
        labels = as_labels(cells, as_written=name in reading.text)
        found = labels.dropna().unique().tolist()
        levels = in_scale_order(found) or in_natural_order(found)
        if name in reading.orders:
            levels = _in_given_order(name, found, reading.orders[name])
        return labels.astype(pd.CategoricalDtype(levels, ordered=kind == "ordered"))
    # A column with a mistyped cell stays text, and is refused only if it is used.
    with suppress(InputError):
        if kind == "date" or (kind is None and holds_dates(cells)):
            return as_dates(cells)
        if kind == "number" or (kind is None and holds_numbers(cells)):
            return _number_series(as_numbers(cells), cells.index)
    if cells.head(4 * _MOST_MERGED_LEVELS).nunique() > _MOST_MERGED_LEVELS:
        return cells.str.strip().replace("", None)
    return as_labels(cells)


def _number_series(values: np.ndarray, index: pd.Index) -> pd.Series:
    whole = bool(np.all((values == np.round(values)) & (np.abs(values) < 2**53)))
    return pd.Series(values.astype(np.int64) if whole else values, index=index)


def _in_given_order(name: str, found: list[str], order: Sequence[str]) -> list[str]:
    """The order under the table's spellings. It may name levels that only later rows will have."""
    spellings = {label_key(level): level for level in found}
    levels = [level if level in found else spellings.get(label_key(level), level) for level in order]
    if unplaced := [level for level in found if level not in levels]:
        raise InputError(
            f"The order of '{name}' leaves out {quoted(unplaced)}. List every level, lowest first."
        )
    return list(dict.fromkeys(levels))


def typed_like(
    cells: pd.DataFrame, table: pd.DataFrame, needed: Collection[str] | None = None
) -> pd.DataFrame:
    """Later rows, as written or typed, with the columns of a typed table and the meanings that it gave.

    A column that is `needed` (by default, each) must be there; any other is left empty if it is not.
    """
    find_columns(table.columns if needed is None else needed, cells.columns)
    columns = {}
    for name, known in table.items():
        found = find_column(name, cells.columns, table.columns)
        if found is None:
            columns[name] = known.iloc[:0].reindex(cells.index)
        else:
            later = without_codes(cells[found], table.attrs.get("missing", {}).get(name, ()))
            columns[name] = _like(later.rename(name), known)
    rows = pd.DataFrame(columns)
    rows.attrs = table.attrs
    return rows


def _like(cells: pd.Series, known: pd.Series) -> pd.Series:
    name = str(known.name)
    if known.dtype.kind in "iuf":
        if holds_versions(some_cells(cells, 300)) and known.nunique() <= FEW_VALUES:
            raise InputError(
                f"The model read '{name}' as numbers, so it cannot tell codes such as 2.1 and 2.10 apart. "
                "Fit a new model on all the rows, or spell each number one way."
            )
        return _number_series(
            Column(name, "number", (), known.min(), known.max()).numbers(cells), cells.index
        )
    if known.dtype.kind == "M":
        return as_dates(cells)
    is_categorical = isinstance(known.dtype, pd.CategoricalDtype)
    levels = known.cat.categories.tolist() if is_categorical else known.dropna().unique().tolist()
    if not levels:
        return _typed(cells.astype("str"), Reading())
    column = Column.of_levels(name, levels)
    codes, unseen = column.encode(cells)
    labels = pd.Series(
        pd.Categorical.from_codes(np.nan_to_num(codes, nan=-1).astype(int), levels), cells.index
    )
    labels = labels.astype("str").mask(unseen, as_labels(cells, as_written=column.is_as_written))
    if not is_categorical:
        return labels
    new = labels[unseen].dropna().unique().tolist()
    if new and known.cat.ordered:
        raise InputError(f"The order of '{name}' has no place for {quoted(new)}. Add it to the order.")
    return labels.astype(pd.CategoricalDtype([*levels, *new], ordered=known.cat.ordered))


def append_rows(
    table: pd.DataFrame, cells: pd.DataFrame, needed: Collection[str] | None = None
) -> pd.DataFrame:
    """A typed table followed by later rows, which are read by `typed_like` and numbered on from its last."""
    rows = typed_like(cells, table, needed)
    start = int(table.index.max()) + 1 if len(table) else 1
    rows.index = pd.RangeIndex(start, start + len(rows), name=table.index.name)
    widened = {
        name: dtype
        for name, dtype in rows.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) or table[name].isna().all()
    }
    # Whole numbers have no empty cell.
    joined = pd.concat([table.astype({n: float if d.kind == "i" else d for n, d in widened.items()}), rows])
    joined.attrs = table.attrs
    return joined
