"""Runs with the evidence about them, and their names."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.tables import row_numbers


@dataclass(frozen=True)
class Runs:
    """Runs and the evidence about them. Every array has the run on its first axis."""

    names: pd.Index
    readings: np.ndarray
    source_masses: np.ndarray
    masses: np.ndarray
    conflict: np.ndarray
    doubts: dict[str, np.ndarray]
    """For each test of whether the sources can speak at all, the runs that fail it."""
    notices: np.ndarray
    recorded: np.ndarray | None = None
    """The grades on record, for display only."""
    cells: pd.DataFrame | None = None
    """The rows as they were written, if the runs come from a table."""


def run_names(table: pd.DataFrame, names: pd.Series | None) -> pd.Index:
    """A different label for each row: its name if it has one, and its row number where that is needed."""
    rows = pd.Series(row_numbers(table), dtype="str")
    if names is None:
        return pd.Index("Row " + rows, name="Run")
    given = pd.Series(names.to_numpy(), dtype="str").str.removesuffix(".0")
    return pd.Index(
        given.mask(given.duplicated(keep=False), given + " (row " + rows + ")").fillna("Row " + rows),
        name="Run",
    )
