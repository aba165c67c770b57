"""What rules and prices are about: named variables, each with its named options."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

import pandas as pd

from core.errors import InputError, quoted
from core.tables import find_column, label_key, row_numbers, spelling

Choice = tuple[str, str]
"""A variable (a network's node, a form's element) and one of its options."""


class Variables:
    """Every option has a *slot*: its number when the options of all variables stand in one row."""

    def __init__(self, options: Mapping[str, Iterable[Any]]) -> None:
        self.options = {name: tuple(map(str, own)) for name, own in options.items()}
        self.choices = [(name, option) for name, own in self.options.items() for option in own]
        self.slots = {choice: slot for slot, choice in enumerate(self.choices)}
        self.sizes = [len(own) for own in self.options.values()]
        self.starts = [0, *accumulate(self.sizes)]
        self.owners = [at for at, own in enumerate(self.options.values()) for _ in own]
        self.positions = {name: at for at, name in enumerate(self.options)}

    def __hash__(self) -> int:
        return hash((len(self.choices), *self.options))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variables) and self.choices == other.choices

    @cached_property
    def _loose(self) -> dict[Choice, str]:
        return {(name, label_key(option)): option for name, option in self.choices}

    def locate(self, name: str, option: str) -> tuple[int, int]:
        """The number of a variable, and that of one of its options among them."""
        return self.positions[name], self.slots[name, option] - self.starts[self.positions[name]]

    def spelled(self, name: str, option: str) -> Choice:
        """A choice as it is spelled here. Letter case and spacing may differ; unknown names are refused."""
        if (name, option) in self.slots:
            return name, option
        if (found := find_column(name, self.options)) is None:
            raise InputError(f"There is no '{name}'. Write one of {quoted(filter(None, self.options), 12)}.")
        own = option if (found, option) in self.slots else self._loose.get((found, label_key(option)))
        if own is None:
            raise InputError(
                f"'{found}' has no option '{option}'. Write one of {quoted(self.options[found], 12)}."
            )
        return found, own


def rows_of(table: pd.DataFrame, columns: Iterable[str | None]) -> list[tuple[int, list[str]]]:
    """Each row's number as its user counts, with its cells in some columns as text. None is an empty column."""
    given = ([None] * len(table) if name is None else table[name].tolist() for name in columns)
    cells = [["" if pd.isna(cell) else spelling(cell) for cell in column] for column in given]
    return [(int(number), row) for number, *row in zip(row_numbers(table), *cells, strict=True)]
