"""Part-worths in the user's terms: what each level and each unit of a number adds to a product's utility."""

import numpy as np
import pandas as pd

from core.kansei.choices.coding import Coding
from core.tables import Schema

PER_UNIT = "per unit"
NONE = "None of these"


def slope(coding: Coding, at: int) -> np.ndarray:
    """The contrast of weights that gives a number's slope, in its own unit. A bent one has its straight part."""
    contrast, knots = np.zeros(coding.width), coding.knots[at]
    if knots is not None and len(knots) > 1:
        contrast[coding.slices[at].start] = np.ptp(coding.bases[at][:, 0]) / np.ptp(knots)
    return contrast


def contrasts(schema: Schema, coding: Coding, *, slopes: bool) -> pd.DataFrame:
    """A row of contrasts for each element and level. A number has a row for each knot, or with `slopes` its slope."""
    rows = {}
    for at, (column, knots) in enumerate(zip(schema.columns, coding.knots, strict=True)):
        if knots is not None and slopes:
            rows[column.name, PER_UNIT] = slope(coding, at)
            if len(knots) <= 2:
                continue
        names = column.levels if knots is None else map(column.show, knots)
        for name, basis in zip(names, coding.bases[at], strict=True):
            rows[column.name, name] = np.zeros(coding.width)
            rows[column.name, name][coding.slices[at]] = basis
    if coding.offers_none:
        rows["", NONE] = np.eye(coding.width)[-1]
    return pd.DataFrame(list(rows.values()), pd.MultiIndex.from_tuples(rows, names=["element", "level"]))
