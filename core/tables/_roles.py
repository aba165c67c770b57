"""Which part a column is likely to play. What it holds decides, and its name breaks ties."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.tables._column import FEW_VALUES, Column, Kind, has_unit
from core.tables._labels import label_key, name_words
from core.tables._numbers import holds_numbers, parse_numbers
from core.tables._schema import Schema

_RESPONSE_WORDS = {"target", "result", "outcome", "response", "quality"}
_CLASS_WORDS = _RESPONSE_WORDS | {
    "class",
    "label",
    "scheme",
    "package",
    "grade",
    "fault",
    "failure",
    "verdict",
}
_FAILED = {"fail", "failed", "nok", "not ok", "ng", "n.i.o", "reject", "rejected", "scrap", "defective"}
_REMARKS = re.compile(r"note|comment|remark|bemerkung|column \d|unnamed|备注")
_GROUP_NAME = re.compile(r"(.* )?(batch|lot|charge|heat|cast|coil|wafer|批次|批号)( (id|no|nr|number|code))?")
_TESTED_ROWS = 2_000


def suggest_target(schema: Schema, *, classes: bool) -> list[str]:
    """The likeliest column to predict, as a list of at most one.

    One that is empty or constant can be chosen, so that the fit refuses it rather than predicts another.
    """
    words = _CLASS_WORDS if classes else _RESPONSE_WORDS
    has_x = any(label_key(name) == "x" for name in schema.names)

    def fits(column: Column) -> bool:
        return (column.usable and column.stepped) if classes else column.kind == "number"

    def evidence(column: Column) -> float:
        name = name_words(column.name)
        # Beside an X, a Y is a coordinate.
        if name in words or (name == "y" and not has_x):
            score = 3.0
        elif words & set(name.split()):
            # A steel grade or a target thickness is an input, so part of a name says less.
            score = 1.5 if classes or name.split()[-1] in words - {"quality"} else 0.5
        else:
            score = 0.0
        if classes and len(column.levels) <= 4 and _FAILED & set(map(label_key, column.levels)):
            score += 2
        # A coarse gauge takes few values too, but classes are names or whole numbers.
        if classes and any(stop % 1 for stop in column.stops):
            score -= 1.25
        return score

    flat = [column for column in schema.columns if column.kind in ("constant", "empty")]
    ends = [
        column
        for column in flat
        if column is schema.columns[-1] and not _REMARKS.search(label_key(column.name))
    ]
    fitting = [*filter(fits, schema.columns), *ends]
    scores = {column.name: evidence(column) - 0.25 for column in flat if evidence(column) > 1}
    scores |= {column.name: evidence(column) + (column is fitting[-1]) for column in fitting}
    return [max(reversed(scores), key=scores.__getitem__)] if scores else []


def suggest_group(table: pd.DataFrame, schema: Schema) -> list[str]:
    """A column that names batches, as a list of at most one. Every later file will hold other names."""
    for column in schema.columns:
        if column.kind not in ("number", "named", "text") or name_words(column.name) in _CLASS_WORDS:
            continue
        is_named = _GROUP_NAME.fullmatch(name_words(column.name))
        # Codes such as B001, B002 and so on, too many to be a set of options.
        stems = {re.sub(r"\d{2,}", "#", level) for level in column.levels}
        is_serial = len(column.levels) > FEW_VALUES and len(stems) == 1 and "#" in stems.pop()
        if not (is_named or (is_serial and column is not schema.columns[-1])) or column.digits:
            continue
        codes, found = pd.factorize(table[column.name])
        stretches = 1 + np.count_nonzero(np.diff(codes))
        # A heat or a charge in numbers is a quantity, unless the numbers follow one another and are too many or too
        # long for a factor's levels.
        if (
            column.kind == "number"
            and is_named
            and not re.search("batch|lot", is_named[0])
            and not is_named[3]
        ):
            is_group = column.high - column.low < len(found) == stretches and (
                len(found) > FEW_VALUES or column.low > 2000
            )
        else:
            is_group = bool(is_named) or stretches == len(found)
        if is_group and 3 <= len(found) <= len(table) / 2:
            return [column.name]
    return []


def suggest_inputs(table: pd.DataFrame, schema: Schema, roles: Mapping[str, Sequence[str]]) -> list[str]:
    """The usable columns that have no role yet, less those that merely number the rows."""
    free = schema.without(roles).usable()
    counters = set(free.names)
    responses = [table[name] for name in (*roles.get("target", []), *roles.get("responses", []))]
    for response in responses or [None]:
        counters &= set(row_counters(table, free, response))
    return [name for name in free.names if name not in counters]


def confirmed_kinds(table: pd.DataFrame, schema: Schema, inputs: Sequence[str]) -> dict[str, Kind]:
    """The kinds that a user corrected. Numbers that they chose as inputs are not taken for row numbers later."""
    numbers: dict[str, Kind] = {name: "number" for name in inputs if schema[name].kind == "number"}
    return numbers | table.attrs.get("kinds", {})


def row_counters(table: pd.DataFrame, schema: Schema, response: pd.Series | None) -> list[str]:
    """The columns that merely number the rows, in any order, though their names do not say so.

    A sweep of 1, 2, 3... looks the same. It is known by being the only input, or by what it explains.
    """
    inputs, found = schema.usable(), []
    for column in inputs.columns if len(inputs.columns) > 1 else ():
        counts = column.kind == "number" and column.high - column.low + 1 == len(table) >= 8
        vouched = column.name in table.attrs.get("kinds", {}) or has_unit(column.name)
        if not counts or vouched or column.low not in (0, 1) or re.fullmatch(r"x\d+", column.name):
            continue
        values = parse_numbers(table[column.name]).values
        in_order = bool(np.all(np.diff(values) == 1))
        shuffled = len(values) >= 20 and np.all(np.diff(np.sort(values)) == 1)
        # A table sorted by class would make any counter look telling.
        testable = response is not None and (
            not in_order or response.nunique() > min(FEW_VALUES, len(table) / 2)
        )
        others = table[[name for name in inputs.names if name != column.name][:50]]
        if (in_order or shuffled) and not (testable and _explains(values, others, response)):
            found.append(column.name)
    return found


def _as_matrix(table: pd.DataFrame) -> np.ndarray:
    parts = [np.ones((len(table), 1))]
    for _, cells in table.items():
        if holds_numbers(cells):
            values = np.nan_to_num(parse_numbers(cells).values, nan=np.nan, posinf=np.nan, neginf=np.nan)
            parts.append(np.nan_to_num(values - pd.Series(values).median())[:, None])
        else:
            parts.append(pd.factorize(cells)[0][:, None] == np.arange(FEW_VALUES))
    return np.hstack(parts)


def _explains(values: np.ndarray, others: pd.DataFrame, response: pd.Series) -> bool:
    """Whether a cubic in the values explains what the other columns leave open, by about an F test at 1%."""
    rows = np.flatnonzero(response.notna())[:_TESTED_ROWS]
    y, base = _as_matrix(response.iloc[rows].to_frame())[:, 1:], _as_matrix(others.iloc[rows])
    wider = np.hstack([base, np.vander(values[rows] / len(values), 4)])
    before, after = (np.sum((y - terms @ np.linalg.lstsq(terms, y)[0]) ** 2) for terms in (base, wider))
    free = len(rows) - np.linalg.matrix_rank(wider) if len(rows) else 0
    explained = before > 1e-12 * np.sum(y**2) and 1 - after / before > max(0.05, 14 / (free + 14))
    return bool(free >= 2 and explained)
