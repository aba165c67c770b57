"""Which options cannot go together. Rules refer to variables and options by name, so they outlast a refit."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import find_column

Choice = tuple[str, Any]
"""A variable (a network's node, a form's element) and one of its options."""
Pair = tuple[Choice, Choice]
Locate = Callable[[str, Any], tuple[int, int]]
"""A study's way from a choice to the numbers of its variable and option. It refuses unknown names."""

_HEADINGS = ("Node", "Option", "Other node", "Other option")


def pairs_in_table(table: pd.DataFrame) -> list[Pair]:
    """A pair from each row of a table with the columns Node, Option, Other node and Other option."""
    found = [find_column(name, table.columns) for name in _HEADINGS]
    if None in found:
        raise InputError(
            f"The table of forbidden pairs needs the columns {', '.join(_HEADINGS)}. Rename its columns."
        )
    return [(row[:2], row[2:]) for row in table[found].dropna(how="all").itertuples(index=False, name=None)]


def pairs_in_text(text: str) -> list[Pair]:
    """A pair from each line such as 'Shape: Arc + Keys: Regular'."""
    pairs: list[Pair] = []
    for line in filter(str.strip, text.splitlines()):
        if not (match := re.fullmatch(r"\s*([^:]+?)\s*:\s*(.+?)\s+\+\s+([^:]+?)\s*:\s*(.+?)\s*", line)):
            raise InputError(f"Write each pair like 'Shape: Arc + Keys: Regular', not '{line.strip()}'.")
        pairs.append(((match[1], match[2]), (match[3], match[4])))
    return pairs


def checked_pairs(
    pairs: Iterable[Pair], locate: Locate, variables: Sequence[tuple[str, Sequence[Any]]]
) -> tuple[Pair, ...]:
    """Each pair once, spelled as in `variables`, which holds each variable's name and options."""
    checked: dict[frozenset[Choice], Pair] = {}
    for pair in pairs:
        numbers = [locate(*choice) for choice in pair]
        first, second = ((variables[at][0], variables[at][1][option]) for at, option in numbers)
        if first[0] == second[0]:
            raise InputError(
                f"Both options of a forbidden pair belong to '{first[0]}', so they never go together anyway. "
                "Choose one of them elsewhere."
            )
        checked.setdefault(frozenset((first, second)), (first, second))
    return tuple(checked.values())


def allowed_tables(
    forbidden: Iterable[Pair], locate: Locate, sizes: Sequence[int]
) -> dict[tuple[int, int], np.ndarray]:
    """For each two variables that a rule links, lower number first: whether each two of their options may meet."""
    allowed: dict[tuple[int, int], np.ndarray] = {}
    for pair in forbidden:
        (first, option), (second, other) = sorted(locate(*choice) for choice in pair)
        table = allowed.setdefault((first, second), np.ones((sizes[first], sizes[second]), dtype=bool))
        table[option, other] = False
    return allowed
