"""Plan experiments as a maximin Latin hypercube, from bounds alone or around the rows that exist."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.errors import InputError
from core.performance.design.responses import PerformanceModel
from core.performance.experiments.hypercube import maximin_hypercube
from core.performance.experiments.plans import check_length, numbered

MOST_FACTORS = 100
Bounds = Mapping[str, tuple[float, float]]


def plan_experiments(bounds: Bounds, runs: int, random_state: int = 0) -> pd.DataFrame:
    """`runs` designs that fill the box `bounds`, a (lowest, highest) pair per variable."""
    low, high = _checked(bounds, runs)
    values = low + (high - low) * maximin_hypercube(runs, len(low), seed=random_state)
    return numbered(pd.DataFrame(_rounded(values, high - low, runs), columns=list(bounds)))


def fill_gaps(
    model: PerformanceModel, runs: int, bounds: Bounds | None = None, random_state: int = 0
) -> pd.DataFrame:
    """`runs` more designs, away from a model's own. Variables without `bounds` keep the range of the data."""
    free = sorted(model.free)
    columns, known = [model.schema_.columns[at] for at in free], model.designs[:, free]
    usual = {
        column.name: (np.nanmin(cells), np.nanmax(cells))
        for column, cells in zip(columns, known.T, strict=True)
    }
    low, high = _checked(
        {name: (bounds or {}).get(name, pair) for name, pair in usual.items()}, runs, fixed=True
    )
    reach = np.where(high > low, high - low, 1.0)
    steps = np.array([high[at] - low[at] if column.levels else 0 for at, column in enumerate(columns)])

    def snap(unit: np.ndarray) -> np.ndarray:
        levelled = np.floor(unit * (steps + 1)) / np.maximum(steps, 1)
        return np.where(steps > 0, levelled, unit) * (high > low)

    existing = (np.where(np.isnan(known), [column.middle for column in columns], known) - low) / reach
    unit = maximin_hypercube(runs, len(free), existing=existing, snap=snap, seed=random_state)
    designs, values = np.tile(model.start_, (runs, 1)), low + reach * unit
    for at, column in enumerate(columns):
        fine = high[at] - low[at] > runs * 10.0**-column.digits or column.levels
        values[:, at] = (
            values[:, at].round(column.digits) if fine else _rounded(values[:, [at]], reach[[at]], runs)[:, 0]
        )
    designs[:, free] = values.clip(low, high)
    return numbered(model.schema_.decode(model.follow(designs)))


def _checked(bounds: Bounds, runs: int, fixed: bool = False) -> np.ndarray:
    check_length(runs)
    if not 1 <= len(bounds) <= MOST_FACTORS:
        raise InputError(f"A plan has 1 to {MOST_FACTORS} variables, not {len(bounds):,}.")
    for name, (low, high) in bounds.items():
        if not (np.isfinite([low, high]).all() and (low < high or (fixed and low == high))):
            raise InputError(
                f"'{name}' needs a lowest value that is less than its highest, not {low:g} and {high:g}."
            )
    return np.array(list(bounds.values()), dtype=float).T


def _rounded(values: np.ndarray, reach: np.ndarray, runs: int) -> np.ndarray:
    """To a tenth of a slice or finer, so that every run stays in its own."""
    digits = np.ceil(-np.log10(reach / runs / 10)).astype(int)
    return np.column_stack([column.round(places) for column, places in zip(values.T, digits, strict=True)])
