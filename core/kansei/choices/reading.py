"""From a table with a row for each alternative to checked choices. Respondents' names stop here."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.choices.marks import TaskRows, answered
from core.kansei.choices.tasks import Choices, is_none
from core.kansei.surveys.exports import is_personal, tidied
from core.kansei.willingness import is_price
from core.tables import (
    FEW_VALUES,
    Column,
    Schema,
    as_numbers,
    find_column,
    find_columns,
    has_unit,
    holds_numbers,
    label_key,
    place,
)
from core.wording import counted

_MOST_NUMBERED_LEVELS = 30
_USUAL_SHOWINGS, _STRAY_SHOWINGS = 40, 2
_NOTHING = re.compile(
    r"|0|-|no|false|n/?a|none( of .*)?|neither|no (choice|purchase)|opt.?out|i would(n.t| not) .*"
)


def digests(cells: pd.Series) -> np.ndarray:
    """A number for each cell that is the same in every table, however the cell is spelt. An empty cell has 0."""
    codes, found = pd.factorize(cells)
    labels = np.array([label_key(cell) for cell in found.tolist()], dtype=object)
    return np.append(pd.util.hash_array(labels), np.uint64(0))[codes]


def tasks_in(table: pd.DataFrame, columns: Mapping[str, str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's task, numbered as they first appear, and its respondent's digest, which is 0 without that column."""
    found = {role: find_column(name, table.columns) for role, name in columns.items()}
    task = find_columns([columns["task"]], table.columns)[0] if "task" in columns else None
    respondent = found.get("respondent")
    keys = digests(table[respondent]) if respondent else np.zeros(len(table), np.uint64)
    return TaskRows.of(table, respondent, task, found.get("chosen")).task, keys


def _say_nothing(table: pd.DataFrame) -> np.ndarray:
    """(rows, columns): the cells that are empty, 0, false, or words such as 'None of these'."""
    columns = []
    for _, cells in table.items():
        if cells.dtype.kind in "iuf":
            columns.append((cells.isna() | (cells == 0)).to_numpy(dtype=bool))
        else:
            codes, found = pd.factorize(cells)
            columns.append(
                np.array([*(bool(_NOTHING.fullmatch(label_key(cell))) for cell in found), True])[codes]
            )
    return np.column_stack(columns)


def none_rows(table: pd.DataFrame) -> np.ndarray:
    """The rows of some elements' columns that stand for 'none of these'.

    A row of zeros is a product like any other if each of its zeros also occurs in products, as with 0/1 elements.
    """
    nothing = _say_nothing(table)
    void = np.asarray(nothing.all(axis=1))
    return void if not nothing[~void].any(axis=0).all() else table.isna().all(axis=1).to_numpy()


def products_in(schema: Schema, table: pd.DataFrame, rows: TaskRows | None = None) -> np.ndarray:
    """A table's alternatives, encoded. An unknown level is refused, since it would pass for 'none of these'."""
    # This refuses a table that lacks an element.
    schema.encode(table.iloc[:0])
    table = table[find_columns(schema.names, table.columns)]
    has_no_zero = any(
        not any(_NOTHING.fullmatch(label_key(level)) for level in column.levels)
        if column.levels
        else column.low > 0
        for column in schema.columns
    )
    if has_no_zero and (none := _say_nothing(table).all(axis=1)).any():
        table = _emptied(table, np.asarray(none))
    encoded = schema.encode(table)
    for row, at in np.argwhere(encoded.unseen)[:1]:
        cells = table.iloc[:, at]
        where = f"Column '{cells.name}', {rows.where(row)}" if rows else place(cells, row)
        raise InputError(
            f"{where}: expected one of {quoted(schema.columns[at].levels, 10)}, found '{str(cells.iloc[row])[:60]}'. "
            "Correct the cell. A new level needs a new fit on all the rows."
        )
    return encoded.values


def _emptied(table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
    emptied = table.astype(dict.fromkeys(table.select_dtypes("bool"), "str"))
    emptied = emptied.mask(np.repeat(rows[:, None], table.shape[1], axis=1))
    emptied.attrs = table.attrs
    return emptied


def _strays(counts: np.ndarray) -> np.ndarray:
    """Which levels were shown so much less than the others that they must be slips."""
    usual = np.median(np.repeat(counts, counts)) if len(counts) else 0
    return (counts <= _STRAY_SHOWINGS) & (usual >= _USUAL_SHOWINGS)


def _quantities(numbers: Mapping[str, np.ndarray], elements: int) -> list[str]:
    """The numbers that do not run 1, 2, 3, as the codes for levels do in a survey tool's export."""
    codes = {}
    for name, values in numbers.items():
        shown, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        shown = shown[~_strays(counts)]
        if 0 < len(shown) <= FEW_VALUES and shown[0] in (0, 1) and (np.diff(shown) == 1).all():
            codes[name] = shown
    if elements > 1 and sum(shown[0] == 1 for shown in codes.values()) == elements:
        return []
    # One slope says all that there is to say about a 0 and a 1.
    return [
        name
        for name in numbers
        if name not in codes or codes[name].tolist() == [0, 1] or has_unit(name) or is_price(name)
    ]


def _refuse_slips(rows: TaskRows, cells: pd.Series) -> None:
    """A number that was hardly shown, far outside the planned ones, would tilt the whole slope."""
    shown, counts = np.unique(cells.dropna(), return_counts=True)
    low, high = shown[~_strays(counts)][[0, -1]]
    outside = ((cells < low - (high - low) / 2) | (cells > high + (high - low) / 2)).to_numpy()
    if outside.any() and low < high:
        at = int(outside.argmax())
        raise InputError(
            f"Column '{cells.name}', {rows.where(at)}: expected a number from {low:g} to {high:g}, as in the other "
            f"tasks, found {cells.iloc[at]:g}. Correct the cell, or delete its task."
        )


def _column(rows: TaskRows, cells: pd.Series, numbers: np.ndarray | None, is_quantity: bool) -> Column:
    name = str(cells.name)
    if is_personal(cells):
        raise InputError(f"Column '{name}' holds names or addresses, so it cannot be a form element.")
    if cells.isna().all():
        raise InputError(f"Element '{name}' is empty. Fill it in, or leave it out.")
    if numbers is not None:
        cells = pd.Series(numbers, cells.index, name=name)
        cells.attrs = rows.table.attrs
        if cells.nunique() > (1 if is_quantity else _MOST_NUMBERED_LEVELS):
            _refuse_slips(rows, cells)
            return Schema.infer(cells.to_frame(), {name: "number"}).columns[0]
    column = Schema.infer(cells.to_frame(), {name: "named"}).columns[0]
    codes = np.nan_to_num(column.encode(cells)[0], nan=-1).astype(int)
    stray = _strays(np.bincount(codes[codes >= 0], minlength=len(column.levels)))
    if stray.any():
        at = int(np.append(stray, False)[codes].argmax())
        usual = quoted(np.array(column.levels)[~stray].tolist(), 10)
        raise InputError(
            f"Column '{name}', {rows.where(at)}: expected one of {usual}, "
            f"found '{column.levels[codes[at]][:60]}', which is shown too seldom to be a level. "
            "Correct the cell, or delete its task."
        )
    return column


def _schema(rows: TaskRows, table: pd.DataFrame, continuous: Collection[str] | None) -> Schema:
    """Each element as levels or as a quantity. Without `continuous`, a column's values and corrected kind decide."""
    kinds = table.attrs.get("kinds", {})
    numbers = {
        name: as_numbers(cells)
        for name, cells in table.items()
        if name in (continuous or ()) or kinds.get(name) == "number" or holds_numbers(cells)
    }
    if continuous is None:
        continuous = [
            *_quantities(numbers, table.shape[1]),
            *(name for name in kinds if kinds[name] == "number"),
        ]
    return Schema(
        tuple(_column(rows, cells, numbers.get(name), name in continuous) for name, cells in table.items())
    )


def read_choices(
    table: pd.DataFrame,
    *,
    respondent: str | None,
    task: str | None,
    chosen: str,
    elements: Sequence[str],
    continuous: Collection[str] | None = None,
    known: Schema | None = None,
) -> tuple[Choices, list[Notice]]:
    """Check and encode a choice survey. A later one is read by the `known` elements of the first."""
    table, notices = tidied(table)
    named = {"respondent": respondent, "task": task, "chosen": chosen}
    columns = {role: find_columns([name], table.columns)[0] for role, name in named.items() if name}
    elements = find_columns(elements, table.columns)
    if not elements:
        raise InputError("No column is a form element. Choose the columns that describe each alternative.")
    if len({*columns.values(), *elements}) < len(columns) + len(elements):
        raise InputError(
            "A column has two roles. Each is the respondent, the task, the chosen mark or an element."
        )
    rows = TaskRows.of(table, columns.get("respondent"), columns.get("task"), columns["chosen"])
    rows, marks, absent = answered(rows, columns["chosen"], elements)
    cells = rows.table[elements]
    if known is None:
        cells = _emptied(cells, none_rows(cells))
        known = _schema(rows, cells, continuous and find_columns(continuous, elements))
    products = products_in(known, cells, rows)
    rows.refuse(
        np.bincount(rows.task, is_none(products)) > 1,
        "has several rows without elements",
        "Fill them in: only one row can stand for 'none of these'.",
    )
    choices = _in_order(rows, known, products, marks, columns)
    return choices, [*notices, *absent, *_told(choices, cells, products)]


def _in_order(
    rows: TaskRows, schema: Schema, products: np.ndarray, marks: np.ndarray, columns: dict[str, str]
) -> Choices:
    order = np.lexsort((rows.task, rows.person))
    firsts = np.flatnonzero(np.diff(rows.task[order], prepend=-1))
    keys = np.zeros(rows.person.max() + 1, np.uint64)
    if "respondent" in columns:
        keys[rows.person] = digests(rows.table[columns["respondent"]])
    sizes, chosen = np.diff(firsts, append=len(order)), np.flatnonzero(marks[order]) - firsts
    return Choices(schema, products[order], sizes, chosen, rows.person[order[firsts]], keys, columns)


def _told(choices: Choices, cells: pd.DataFrame, products: np.ndarray) -> list[Notice]:
    """What was assumed about the table."""
    notices = []
    if "respondent" not in choices.columns and choices.respondents > 1:
        text = f"No column names the respondent, but the tasks' numbers start again for {choices.respondents:,} people."
        notices.append(Notice("respondents_counted", text, "info"))
    if quantities := [column.name for column in choices.schema.columns if not column.levels]:
        notices.append(
            Notice("quantities", f"Taken as quantities, not levels: {quoted(quantities, 10)}.", "info")
        )
    if (partly := np.isnan(products).any(axis=1) & ~is_none(products)).any():
        row = int(partly.argmax())
        first = place(cells.iloc[:, int(np.isnan(products[row]).argmax())], row)
        text = f"An empty element counts as its average, in {counted(partly.sum(), 'alternative')}. The first: {first}."
        notices.append(Notice("empty_elements", text))
    return notices
