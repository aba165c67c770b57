"""The columns of an experiment's sheet that describe its runs, and that no designer can set."""

import re

import numpy as np
import pandas as pd

from core.performance.experiments.aliases import at_levels
from core.tables import Column, Schema, has_unit, label_key

MOST_SHEET_ROWS, _MOST_COLUMNS = 1000, 40
# Centre, axial, edge and corner.
_POINT_TYPES = 4
_BLOCK = re.compile(r"(blocks?|blk|reps?|replicates?|replication)( ?(no|nr|number|#)\.?)?")


def bookkeeping_columns(table: pd.DataFrame, schema: Schema) -> dict[str, str]:
    """Among the usable columns of `schema`, those that only keep the books of an experiment, each with what it is."""
    if not 4 <= len(table) <= MOST_SHEET_ROWS or not 2 <= len(schema.columns) <= _MOST_COLUMNS:
        return {}
    cells = dict(zip(schema.names, schema.encode(table).values.T, strict=True))
    levels = {
        column.name: cells[column.name] if column.levels else at_levels(cells[column.name])
        for column in schema.columns
        if not np.isnan(cells[column.name]).any()
    }
    factors = {name: values for name, values in levels.items() if values is not None}
    if not factors:
        return {}

    found = {}
    for column in schema.columns[::-1]:
        name, values = column.name, cells[column.name]
        others = {other: factors[other] for other in factors if other != name and other not in found}
        numeric = [others[other] for other in others if not schema[other].levels]
        if not others or np.isnan(values).any() or name in table.attrs.get("kinds", {}):
            continue
        if len(others) > 1 and not column.levels and _numbers_the_runs(name, values):
            found[name] = "run order"
        elif name in factors and _is_block(column, values):
            found[name] = "block"
        elif name in factors and len(numeric) > 1 and _is_point_type(values, np.column_stack(numeric)):
            found[name] = "point type"
        elif column.levels and len(others) > 1 and _is_pattern(values, list(others.values())):
            found[name] = "pattern"
    return {name: found[name] for name in schema.names if name in found}


def _numbers_the_runs(name: str, values: np.ndarray) -> bool:
    """Whole numbers from about 1, each once and in any order, of which a few may have been deleted; no unit."""
    whole = np.array_equal(values, values.round()) and len(np.unique(values)) == len(values)
    return bool(whole and not has_unit(name) and values.min() >= 0 and values.max() <= 1.25 * len(values))


def _is_block(column: Column, values: np.ndarray) -> bool:
    """Labels 1, 2... or names. A fraction's last factor has the same structure, so here the name breaks the tie."""
    labelled = bool(column.levels) or bool(np.all(np.diff(np.unique(values)) == 1) and values.min() in (0, 1))
    return labelled and bool(_BLOCK.fullmatch(label_key(column.name)))


def _is_point_type(values: np.ndarray, factors: np.ndarray) -> bool:
    """Whether it says only how far a run is from the centre. A factor goes both ways at each distance."""
    low, high = factors.min(axis=0), factors.max(axis=0)
    distances = np.sort(np.abs((2 * factors - low - high) / (high - low)).round(1), axis=1)
    kinds = _count(distances)
    return kinds <= _POINT_TYPES and kinds == _count(distances, values) and kinds <= _count(factors) / 1.5


def _is_pattern(values: np.ndarray, factors: list[np.ndarray]) -> bool:
    """Whether it names each combination of the factors, as '+-0' does, and says nothing more."""
    crossed = _count(*factors) > max(map(_count, factors))
    return crossed and _count(values) >= _count(*factors) == _count(values, *factors)


def _count(*columns: np.ndarray) -> int:
    """How many different rows the columns make."""
    return len(np.unique(np.column_stack(columns), axis=0))
