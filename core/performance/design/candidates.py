"""A short list of designs to compare."""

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
    schema, encoded = model.schema_, model.encode(table)
    if encoded.unseen.any():
        row, at = np.argwhere(encoded.unseen)[0]
        column = schema.columns[at]
        raise InputError(
            f"Candidate {row + 1} has an unknown '{column.name}'. The data have {quoted(column.levels, 10)}."
        )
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
    return schema.decode(encoded.values).set_axis(names)
