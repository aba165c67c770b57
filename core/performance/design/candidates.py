"""A user's lists of designs: a few to compare, or those to choose trials from."""

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.performance.design.responses import PerformanceModel
from core.tables import find_column

MOST_CANDIDATES = 200


def read_candidates(model: PerformanceModel, table: pd.DataFrame) -> pd.DataFrame:
    """A table's designs by the model's schema, named by its first other column if that names each row."""
    if len(table) > MOST_CANDIDATES:
        raise InputError(
            f"Up to {MOST_CANDIDATES} candidates can be compared, not {len(table):,}. Score more as a batch."
        )
    schema, designs = model.schema_, _encoded(model, table, "Candidate")
    taken = [*schema.names, *model.regressors_]
    others = [
        cells
        for name, cells in table.items()
        if find_column(name, taken) is None and cells.dtype.kind not in "fb"
    ]
    named = next(
        (cells for cells in others if cells.notna().all() and cells.is_unique), range(1, len(table) + 1)
    )
    names = pd.Index([str(name) for name in named], name="Candidate")
    return schema.decode(designs).set_axis(names)


def read_designs(model: PerformanceModel, table: pd.DataFrame) -> np.ndarray:
    """A list of candidates or of trials under way, encoded."""
    designs = _encoded(model, table, "Row")
    if not len(table):
        raise InputError("The list has no rows.")
    return model.reconcile(designs)[0]


def _encoded(model: PerformanceModel, table: pd.DataFrame, noun: str) -> np.ndarray:
    """A level that the model never saw is refused, since it would pass for an empty cell."""
    encoded = model.encode(table)
    if encoded.unseen.any():
        row, at = np.argwhere(encoded.unseen)[0]
        column = model.schema_.columns[at]
        raise InputError(
            f"{noun} {row + 1} has an unknown '{column.name}'. The data have {quoted(column.levels, 10)}."
        )
    return encoded.values
