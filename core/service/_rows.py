"""Rows between JSON and tables."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.tables import Column, find_column, label_key


def respelled(
    rows: list[dict[str, Any]], names: list[str], further: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """Rows with the model's columns, and the `further` ones that it may read, under the model's own spelling."""
    spelled = {name: name for name in names}
    checked: dict[tuple[str, ...], tuple[str, ...]] = {}
    result = []
    for number, row in enumerate(rows, 1):
        if (keys := tuple(row)) not in checked:
            spelled |= {
                key: find_column(key, [*names, *further]) or key for key in keys if key not in spelled
            }
            checked[keys] = tuple(spelled[key] for key in keys)
            _check_columns(checked[keys], names, further, number)
        columns = checked[keys]
        result.append(row if columns == keys else dict(zip(columns, row.values(), strict=True)))
    return result


def _check_columns(columns: tuple[str, ...], names: list[str], further: Sequence[str], number: int) -> None:
    given = Counter(columns)
    if len(given) < len(columns):
        raise InputError(f"Column '{given.most_common(1)[0][0]}', row {number}: given twice. Keep one.")
    # A column may be left out, and others may come along, but both at once is how a misspelt name looks.
    if (strangers := given.keys() - {*names, *further}) and (
        absent := [name for name in names if name not in given]
    ):
        raise InputError(
            f"Row {number} has {quoted(sorted(strangers))}, which the model does not know, and "
            f"lacks {quoted(absent)}. Correct the name, or give null for what is not known."
        )


def check_outcomes(rows: list[dict[str, Any]], measured: list[str], inputs: list[str]) -> None:
    """A reading may lack its outcome and bring other columns, such as a time, but none that looks like it misspelt."""
    for columns in dict.fromkeys(map(tuple, rows)):
        strangers = {label_key(name): name for name in columns if name not in (*inputs, *measured)}
        for name in measured:
            if name not in columns and (alike := get_close_matches(label_key(name), strangers, 1, 0.75)):
                number = 1 + list(map(tuple, rows)).index(columns)
                raise InputError(
                    f"Row {number} has '{strangers[alike[0]]}', which the model does not know, and lacks '{name}'. "
                    "Correct the name, or give null for what is not known."
                )


def as_table(rows: list[dict[str, Any]], names: list[str]) -> pd.DataFrame:
    """Rows as a table of the named columns. One that a row leaves out is empty."""
    columns = {name: [row.get(name) for row in rows] for name in names}
    # Any mix of types is read as text would be. Numbers need no reading, which takes longer than most answers.
    mixed = {
        name: pd.Series(cells, dtype=object) for name, cells in columns.items() if not _are_numbers(cells)
    }
    if not mixed:
        return pd.DataFrame(np.array(list(columns.values()), dtype=float).T, columns=names)
    return pd.DataFrame(
        {name: mixed[name] if name in mixed else np.array(columns[name], float) for name in names}
    )


def _are_numbers(cells: list[Any]) -> bool:
    return all(
        cell is None or type(cell) is float or (type(cell) is int and abs(cell) < 2**53) for cell in cells
    )


def as_records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as JSON objects."""
    names, rows = table.columns.tolist(), table.to_numpy(dtype=object).tolist()
    return [
        {name: None if cell is pd.NA else cell for name, cell in zip(names, row, strict=True)} for row in rows
    ]


def describe(column: Column) -> dict[str, Any]:
    """What a client needs to know to fill in a column."""
    values = {"levels": column.levels} if column.levels else {"low": column.low, "high": column.high}
    return {"name": column.name, "kind": column.kind, **values}
