"""What a user asks of a model. A change to it needs no fit."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np

from core.study import Model
from core.tables import Column, Schema

Cell = float | str | None
"""A number, a level's name, or None for 'not stated'."""
M = TypeVar("M", bound=Model)


@dataclass(frozen=True)
class Brief(Generic[M]):
    """Each study adds its own fields. They hold plain values, and name columns and levels, never positions."""

    design: dict[str, Cell] = field(default_factory=dict)
    """The value on each input, by the user's name for its column."""
    shown: dict[str, Cell] = field(default_factory=dict)
    """How the page is being looked at, such as the response in the charts, by our name for the control."""

    @classmethod
    def of(cls, model: M) -> Self:
        """The brief that a model starts with: the settings that it came with, and the design that its page opens on."""
        return cls()

    def carried_to(self, model: M) -> Self:
        """The whole brief, with starting values for inputs that are new in this model."""
        return replace(self, design=self.of(model).design | self.design)

    def applicable(self, model: M) -> tuple[Self, list[str]]:
        """The part that this model can use, and the rest in words. The methods below get only that part."""
        design, dropped = applicable_design(model.schema_, self.design)
        return replace(self, design=design), dropped

    def apply(self, model: M) -> M:
        """The model under this brief's `settings`: itself, or a cheap copy."""
        return model

    def describe(self, model: M) -> list[tuple[str, str]]:
        """Labels and values, for a report."""
        return [(name, spelled(cell)) for name, cell in self.design.items() if cell is not None]

    def put(self, name: str, entries: Mapping[str, Any]) -> Self:
        """A copy in which a field that is a dict has these entries too."""
        return replace(self, **{name: getattr(self, name) | dict(entries)})

    def settings(self) -> Self:
        """The part that `apply` reads, and so the part that can change a batch's answers."""
        return replace(self, design={}, shown={})


def cell_of(column: Column, value: float) -> Cell:
    """An encoded value as a brief holds it."""
    if math.isnan(value):
        return None
    # Adding zero turns the -0 of a rounded export into 0.
    return column.levels[round(value)] if column.levels else float(value) + 0.0


def fits(column: Column, cell: Cell) -> bool:
    """Whether a column can take this value."""
    if cell is None:
        return True
    return cell in column.levels if column.levels else not isinstance(cell, str)


def value_of(column: Column, cell: Cell) -> float:
    """A cell that `fits` its column, encoded."""
    if cell is None:
        return math.nan
    return float(column.levels.index(str(cell)) if column.levels else cell)


def design_of(schema: Schema, values: Iterable[float]) -> dict[str, Cell]:
    """An encoded row as a brief holds it."""
    return {column.name: cell_of(column, value) for column, value in zip(schema.columns, values, strict=True)}


def values_of(
    schema: Schema, design: Mapping[str, Cell], defaults: Iterable[float] | None = None
) -> np.ndarray:
    """A design as an encoded row. Columns that it leaves out take their `defaults`, or else are not stated."""
    others = np.full(len(schema.columns), np.nan) if defaults is None else defaults
    return np.array(
        [
            value_of(column, design[column.name]) if column.name in design else default
            for column, default in zip(schema.columns, others, strict=True)
        ]
    )


def applicable_design(schema: Schema, design: Mapping[str, Cell]) -> tuple[dict[str, Cell], list[str]]:
    """The entries that these columns can take, and the stated ones that they cannot, in words."""
    columns = {column.name: column for column in schema.columns}
    kept = {name: cell for name, cell in design.items() if name in columns and fits(columns[name], cell)}
    return kept, [
        f"{name} = {spelled(cell)}" for name, cell in design.items() if name not in kept and cell is not None
    ]


def spelled(cell: Cell) -> str:
    """A cell as text, with all its digits. 'Not stated' is empty."""
    if cell is None:
        return ""
    return cell if isinstance(cell, str) else f"{cell:.15g}"
