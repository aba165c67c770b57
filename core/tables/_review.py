"""What an analyst should know about a table before fitting it."""

import re
from difflib import get_close_matches

import numpy as np
import pandas as pd

from core.errors import Notice, quoted
from core.tables._column import Column
from core.tables._labels import as_labels, in_scale_order
from core.tables._numbers import BLANKS_AMONG_NUMBERS
from core.tables._schema import Schema

_GIVEAWAY_ROWS = 5_000


def review_table(table: pd.DataFrame, schema: Schema) -> list[Notice]:
    """Columns that no model can learn from, and rows that repeat."""
    notices, usable = schema.left_out(), schema.usable().names
    if usable and (copies := int(pd.util.hash_pandas_object(table[usable], index=False).duplicated().sum())):
        notices.append(
            Notice("duplicate_rows", f"Rows that repeat an earlier row: {copies:,}. All are kept.", "info")
        )
    if typos := [typo for column in schema.usable().columns for typo in _typos(column, table[column.name])]:
        text = f"Likely misspelt, and counted as levels of their own: {'; '.join(typos[:5])}. Correct them if so."
        notices.append(Notice("misspelt_levels", text))
    return notices


def _typos(column: Column, cells: pd.Series) -> list[str]:
    """Levels that occur once or twice and are spelled nearly like a common one."""
    if not 2 <= len(column.levels) <= 100:
        return []
    counts = as_labels(cells).value_counts()
    common = [level for level, count in counts.items() if count >= 10]
    return [
        f"'{level}' for '{alike}' in '{column.name}'"
        for level in counts.index[counts <= 2]
        for alike in get_close_matches(level, common, 1, 0.8)
        # 'Scheme 6' is not 'Scheme 5' misspelt, nor is 'Type B' 'Type A'.
        if re.findall(r"\d+|\b\w\b", level) == re.findall(r"\d+|\b\w\b", alike)
        and not in_scale_order([level, alike])
    ]


def _giveaway(names: list[str]) -> list[Notice]:
    text = (
        f"{quoted(names)} alone gives the answer away. If it is known only after the decision, as a price or a "
        "module code is, leave it out: the model would look perfect and be useless."
    )
    return [Notice("giveaway", text)] if names else []


def copies_of(inputs: np.ndarray, schema: Schema, response: np.ndarray) -> list[Notice]:
    """A warning for encoded columns that are a response again, perhaps in other units, beside other inputs."""
    table = pd.DataFrame(inputs[:_GIVEAWAY_ROWS], columns=schema.names)
    with np.errstate(invalid="ignore", divide="ignore"):
        alike = table.corrwith(pd.Series(response[:_GIVEAWAY_ROWS])).abs() > 0.9999
    return _giveaway(alike.index[alike].tolist() if len(alike) > 1 and len(table) >= 20 else [])


def giveaways(inputs: np.ndarray, schema: Schema, classes: np.ndarray) -> list[Notice]:
    """A warning for encoded columns that alone tell each row's class, as a price or a failure's reason does."""
    # Shuffled, so that a table sorted by class does not look predictable within equal values.
    rows = np.random.default_rng(0).permutation(len(classes))[:_GIVEAWAY_ROWS]
    if len(rows) < 20:
        return []
    one_hot = classes[rows, None] == np.unique(classes[rows])
    return _giveaway(
        [
            column.name
            for column, values in zip(schema.columns, inputs[rows].T, strict=True)
            if _sorts_classes(values, classes[rows])
            or _marks_a_class(np.isnan(values), one_hot)
            or any(_marks_a_class(values == code, one_hot) for code in _nothing_codes(column))
            or (column.levels and _levels_tell(values, one_hot))
        ]
    )


def _sorts_classes(values: np.ndarray, classes: np.ndarray) -> bool:
    known = np.flatnonzero(~np.isnan(values))
    ordered = classes[known[np.argsort(values[known], kind="stable")]]
    shares = np.unique(ordered, return_counts=True)[1] / max(1, len(ordered))
    changes = np.count_nonzero(ordered[1:] != ordered[:-1]) - (len(shares) - 1)
    return bool(
        len(ordered) >= 20 and len(shares) > 1 and changes <= 0.02 * len(ordered) * (1 - shares @ shares)
    )


def _nothing_codes(column: Column) -> list[int]:
    return [code for code, level in enumerate(column.levels) if level.casefold() in BLANKS_AMONG_NUMBERS]


def _marks_a_class(marked: np.ndarray, one_hot: np.ndarray) -> bool:
    """Whether the marked rows are those of one class, and hardly any others."""
    fewer = min(marked.sum(), (~marked).sum())
    return bool(fewer >= 3 and (marked[:, None] != one_hot).sum(axis=0).min() <= 0.05 * fewer)


def _levels_tell(values: np.ndarray, one_hot: np.ndarray) -> bool:
    """Whether hardly a level occurs in two classes, though levels recur."""
    counts = pd.DataFrame(one_hot).groupby(values, dropna=False).sum().to_numpy()
    errors, by_guessing = len(values) - counts.max(axis=1).sum(), len(values) - one_hot.sum(axis=0).max()
    return bool(len(counts) <= len(values) / 5 and by_guessing >= 3 and errors <= 0.02 * by_guessing)
