"""From a table with a row for each alternative to checked choices. Respondents' names stop here."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.choices.tasks import Choices, is_none
from core.kansei.surveys.exports import is_personal
from core.tables import (
    FEW_VALUES,
    Column,
    Kind,
    Schema,
    find_column,
    find_columns,
    has_unit,
    label_key,
    place,
)

MOST_ALTERNATIVES = 50
PRICE = re.compile(r"\b(price|preis|prix|precio|prezzo|prijs|fee|rent|fare)s?\b|价格|価格")
_MARKS = dict.fromkeys(("1", "true", "yes", "y", "x", "chosen"), True) | dict.fromkeys(
    ("0", "false", "no", "n", ""), False
)


def is_price(name: str) -> bool:
    """Whether a heading names a price."""
    return PRICE.search(label_key(name).replace("_", " ")) is not None


def digests(cells: pd.Series) -> np.ndarray:
    """A number for each cell that is the same in every table, however the cell is spelt. An empty cell has 0."""
    codes, found = pd.factorize(cells)
    labels = np.array([label_key(cell) for cell in found.tolist()], dtype=object)
    return np.append(pd.util.hash_array(labels), np.uint64(0))[codes]


def tasks_in(table: pd.DataFrame, columns: Mapping[str, str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's task, numbered as they first appear, and its respondent's digest, which is 0 without that column."""
    found = {"task": find_columns([columns["task"]], table.columns)[0]}
    if "respondent" in columns and (name := find_column(columns["respondent"], table.columns)):
        found["respondent"] = name
    keys = pd.DataFrame({role: digests(table[name]) for role, name in found.items()})
    for role, name in found.items():
        if (empty := np.flatnonzero(keys[role] == 0)).size:
            raise InputError(f"{place(table[name], empty[0])} is empty. Every row needs its {role}.")
    task = keys.groupby(list(found), sort=False).ngroup().to_numpy()
    return task, keys["respondent"].to_numpy() if "respondent" in found else np.zeros(len(table), np.uint64)


def products_in(schema: Schema, table: pd.DataFrame) -> np.ndarray:
    """A table's alternatives, encoded. An unknown level is refused, since it would pass for 'none of these'."""
    encoded = schema.encode(table)
    if encoded.unseen.any():
        row, at = np.argwhere(encoded.unseen)[0]
        column = schema.columns[at]
        cells = table[find_columns([column.name], table.columns)[0]]
        raise InputError(
            f"{place(cells, row)}: expected one of {quoted(column.levels, 10)}, found '{cells.iloc[row]}'."
        )
    return encoded.values


def _marks(cells: pd.Series) -> np.ndarray:
    codes, found = pd.factorize(cells)
    marks = [_MARKS.get(label_key(cell)) for cell in found.tolist()]
    if None in marks:
        row = int(np.argmax(codes == marks.index(None)))
        raise InputError(
            f"{place(cells, row)}: expected 1 or 0 for chosen or not, found '{cells.iloc[row]}'."
        )
    return np.array([*marks, False])[codes]


def _are_codes(column: Column) -> bool:
    """Whether a number's values run 1, 2, 3, as levels do in a survey tool's export."""
    steps = np.diff(column.stops)
    return (
        3 <= len(column.stops) <= FEW_VALUES
        and column.low in (0, 1)
        and bool((steps == 1).all())
        and not (has_unit(column.name) or is_price(column.name))
    )


def _schema(cells: pd.DataFrame, kinds: Mapping[str, Kind]) -> Schema:
    for name in cells.columns:
        if is_personal(cells[name]):
            raise InputError(f"Column '{name}' holds names or addresses, so it cannot be a form element.")
    stated = {**cells.attrs.get("kinds", {}), **kinds}
    settled: dict[str, Kind] = {}
    for column in Schema.infer(cells, kinds).columns:
        if column.name not in stated and (column.kind == "constant" or _are_codes(column)):
            settled[column.name] = "named"
    schema = Schema.infer(cells, {**kinds, **settled})
    if unusable := [column.name for column in schema.columns if not column.usable]:
        raise InputError(f"{quoted(unusable)} holds neither levels nor numbers. Leave it out.")
    return schema


def read_choices(
    table: pd.DataFrame,
    *,
    respondent: str | None,
    task: str,
    chosen: str,
    elements: Sequence[str],
    kinds: Mapping[str, Kind] | None = None,
) -> tuple[Choices, list[Notice]]:
    """Check and encode a choice survey. `kinds` says which elements are numbers and which have levels."""
    named = {"task": task, "chosen": chosen} | ({"respondent": respondent} if respondent else {})
    columns = dict(zip(named, find_columns(named.values(), table.columns), strict=True))
    if not len(table) or not len(elements):
        raise InputError("A choice survey needs rows, and at least one form element.")
    schema = _schema(table[find_columns(elements, table.columns)], kinds or {})
    products, marks = products_in(schema, table), _marks(table[columns["chosen"]])
    task_of, keys = tasks_in(table, columns)
    sizes, picks = np.bincount(task_of), np.bincount(task_of, marks).astype(int)

    def refuse(faulty: np.ndarray, fault: str) -> None:
        if faulty.any():
            row = int(np.argmax(faulty[task_of]))
            which = " of respondent ".join(
                f"'{table[columns[role]].iloc[row]}'" for role in ("task", "respondent") if role in columns
            )
            raise InputError(f"{place(table[columns['chosen']], row)}: task {which} {fault}")

    refuse(picks == 0, "has no chosen row. Mark one, or add a row with empty elements for 'none of these'.")
    refuse(picks > 1, "has several chosen rows. Mark only one, or check the task and respondent columns.")
    refuse(sizes == 1, "has only one row. A task needs a row for each alternative.")
    refuse(sizes > MOST_ALTERNATIVES, f"has over {MOST_ALTERNATIVES} alternatives, which is the limit.")

    notices = []
    if (partly := np.isnan(products).any(axis=1) & ~is_none(products)).any():
        row = int(partly.argmax())
        first = place(table[schema.names[int(np.isnan(products[row]).argmax())]], row)
        text = (
            f"{partly.sum():,} alternatives lack an element, which counts as its average. The first: {first}."
        )
        notices.append(Notice("empty_elements", text))
    person, people = pd.factorize(keys)
    order = np.lexsort((task_of, person))
    firsts = np.flatnonzero(np.diff(task_of[order], prepend=-1))
    choices = Choices(
        schema,
        products[order],
        sizes[task_of[order[firsts]]],
        np.flatnonzero(marks[order]) - firsts,
        person[order[firsts]],
        people,
        columns,
    )
    return choices, notices
