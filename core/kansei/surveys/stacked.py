"""Surveys with a row an answer: one column names the word, and another holds its rating."""

import re

import numpy as np
import pandas as pd

from core.errors import InputError
from core.kansei.surveys.exports import is_named
from core.kansei.surveys.ratings import holds_ratings
from core.kansei.surveys.scales import MOST_WORDS, pair_in
from core.study import Roles
from core.tables import as_labels, place, row_numbers

_WORD = re.compile(
    r"(kansei |rating )?(word|adjective|descriptor|question|variable|attribute|feeling|emotion|impression|trait"
    r"|criterion|kansei|pair)s?( ?(pair|name|id|no|text))?"
)
_ROWS_EXAMINED = 20_000


def seems_to_name_words(cells: pd.Series) -> bool:
    """By its heading, or by cells such as 'Plain–Elegant'. In structure it is like an element of a full factorial."""
    if is_named(str(cells.name), _WORD):
        return True
    names = [] if cells.dtype.kind in "biufM" else cells.iloc[:_ROWS_EXAMINED].dropna().unique()
    # 'Black/White' is more often a colour than a scale.
    pairs = (bool(pair_in(str(name))) and "/" not in str(name) for name in names)
    return 1 < len(names) <= MOST_WORDS and 2 * sum(pairs) > len(names)


def _keys(roles: Roles) -> list[str]:
    """The columns that say who rated what."""
    return [name for role in ("respondent", "product", "elements") for name in roles.get(role, [])]


def _numbered(table: pd.DataFrame, keys: list[str]) -> np.ndarray:
    return table.groupby(keys, sort=False, dropna=False).ngroup().to_numpy()


def asked_of_each(table: pd.DataFrame, name: str, roles: Roles) -> bool:
    """Whether a respondent meets a product under several of a column's values, as they do under the words."""
    if not (keys := _keys(roles)) or not 1 < table[name].nunique() <= MOST_WORDS:
        return False
    return bool(table[name].groupby(_numbered(table, keys)).nunique().mean() >= 1.5)


def word_column(table: pd.DataFrame, roles: Roles) -> str | None:
    """The column that names each row's word, beside one of ratings. It has the role of a word, or none."""
    words, taken = roles.get("words", []), {name for names in roles.values() for name in names}
    if len(words) == 1:
        candidates = [name for name in table if name not in taken and seems_to_name_words(table[name])]
    elif len(words) == 2:
        # Ratings vary among a product's rows too, unless those are one respondent's.
        numbered = [name for name in words if roles.get("respondent") and is_named(name, _WORD)]
        candidates = [name for name in words if name in numbered or not holds_ratings(table[name])]
    else:
        return None
    return next((name for name in candidates if asked_of_each(table, name, roles)), None)


def unstacked(table: pd.DataFrame, roles: Roles, naming: str) -> tuple[np.ndarray, dict[str, pd.Series]]:
    """The first row of each product that a respondent rated, and each word's cells for them, under their own rows."""
    (rated,) = (name for name in roles["words"] if name != naming)
    cells = table[rated].set_axis(pd.Index(row_numbers(table), name="row"))
    word, names = pd.factorize(as_labels(table[naming]))
    if (nameless := (word < 0) & cells.notna().to_numpy()).any():
        raise InputError(
            f"{place(table[naming], int(nameless.argmax()))}: name the word that this row rates."
        )
    rows = pd.DataFrame({"key": _numbered(table, _keys(roles)), "word": word})
    # A product that is met again, or by people who are not named, starts another row.
    rows["turn"] = rows.groupby(["key", "word"]).cumcount()
    rating = _numbered(rows, ["key", "turn"])
    source = np.full((rating.max() + 1, len(names) + 1), -1)
    source[rating, word] = np.arange(len(table))
    words = {
        f"{naming} {name}" if name.isdigit() else name: cells.iloc[own].where(own >= 0)
        for name, own in zip(names, source.T, strict=False)
    }
    return np.unique(rating, return_index=True)[1], words
