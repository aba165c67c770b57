"""A survey's columns of form elements, as levels or as continuous numbers, and the forms that they make."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.forms.design import MOST_LEVELS, Design, level_name
from core.kansei.forms.numbers import number_column
from core.kansei.surveys.exports import is_personal
from core.tables import FEW_VALUES, Schema, as_numbers


@dataclass(frozen=True)
class Element:
    """One element's column."""

    values: np.ndarray
    """Its distinct level names, or floats if it is continuous."""
    codes: np.ndarray
    """Each row's place among the values, or -1 where it is empty."""


def _refuse_people(cells: pd.Series) -> None:
    if is_personal(cells):
        raise InputError(f"Column '{cells.name}' holds names or addresses, so it cannot be a form element.")


def _as_levels(cells: pd.Series, codes: np.ndarray, found: pd.Index) -> Element:
    distinct = pd.Series(found, name=cells.name)
    _refuse_people(distinct)
    if len(distinct) > MOST_LEVELS:
        raise InputError(
            f"Element '{cells.name}' has {len(distinct):,} levels; the limit is {MOST_LEVELS}. Group similar values, "
            "or name it as continuous if it is a number."
        )
    column = Schema.infer(distinct.to_frame(), {str(cells.name): "named"}).columns[0]
    places = np.nan_to_num(column.encode(distinct)[0], nan=-1).astype(int)
    return Element(np.array(column.levels, dtype=object), np.append(places, -1)[codes])


def _as_continuous(cells: pd.Series) -> Element:
    _refuse_people(cells)
    codes, values = pd.factorize(as_numbers(cells), sort=True)
    return Element(values, codes)


def _confounds(table: pd.DataFrame, values: int) -> bool:
    """Whether most products have their own of so many values, and so are too few for a part-worth a level."""
    some = (
        table.iloc[np.random.default_rng(0).integers(len(table), size=2000)] if len(table) > 2000 else table
    )
    forms = some.dropna().drop_duplicates()
    return bool(2 * values > len(forms) and (forms.nunique() - 1).sum() >= len(forms))


def _many_valued(table: pd.DataFrame, levels: Mapping[str, pd.Index]) -> list[str]:
    """The numbers with too many values to be levels: more than a plan would give, or than the products can tell."""
    found = []
    # Numbers that the user has called names come as categories. A mistyped cell turns the others into text.
    for name in table.select_dtypes(exclude="category"):
        spellings = pd.Series(levels[name])
        values = np.unique(pd.to_numeric(spellings, errors="coerce").dropna())
        if len(values) <= max(3, 0.8 * len(spellings)):
            continue
        # 1, 2, 3 and so on are codes for levels, however many.
        if values[0] in (0, 1) and (np.diff(values) == 1).all():
            continue
        if len(values) > FEW_VALUES or _confounds(table, len(values)):
            found.append(name)
    return found


def read_elements(
    table: pd.DataFrame, continuous: Collection[str] | None
) -> tuple[dict[str, Element], list[Notice]]:
    """Each column as an element. Those that are `continuous` are worked out if they are not given."""
    factors = {name: pd.factorize(cells) for name, cells in table.items()}
    distinct, notices = {name: found for name, (_, found) in factors.items()}, []
    numbers = _many_valued(table, distinct) if continuous is None else continuous
    if numbers and continuous is None:
        text = f"Taken as continuous, with one slope, for having many values: {quoted(numbers)}."
        notices.append(Notice("continuous", text, "info"))
    elements = {
        name: _as_continuous(cells) if name in numbers else _as_levels(cells, *factors[name])
        for name, cells in table.items()
    }
    for name, element in elements.items():
        if not len(element.values):
            raise InputError(f"Element '{name}' is empty. Fill it in, or leave it out.")
    return elements, notices


def forms_in(elements: Mapping[str, Element], kept: np.ndarray) -> tuple[Design, np.ndarray, np.ndarray]:
    """The levels and ranges that the kept rows show, their distinct forms, and each kept row's form."""
    form, columns = np.zeros(kept.sum(), dtype=np.int64), []
    for element in elements.values():
        columns.append(element.codes if kept.all() else element.codes[kept])
        # Numbering the forms afresh keeps the code within 64 bits.
        crowded = int(form.max()) * len(element.values) > 2**61
        form = (pd.factorize(form)[0] if crowded else form) * len(element.values) + columns[-1]
    form = pd.factorize(form)[0]
    first = np.flatnonzero(np.diff(np.maximum.accumulate(form), prepend=-1))
    levels, numbers, forms = {}, {}, []
    for (name, element), codes in zip(elements.items(), columns, strict=True):
        shown, places = np.unique(codes[first], return_inverse=True)
        values = element.values[shown]
        # A number that never varies has no slope, and is a level like any other constant.
        if values.dtype.kind == "f" and len(values) > 1:
            numbers[name] = number_column(name, values)
            places, values = values[places], values[[0, -1]]
        levels[name] = list(map(level_name, values))
        forms.append(places)
    return Design(levels, numbers), np.column_stack(forms), form
