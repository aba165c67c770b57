"""Rows near a given one, for asking a model what would change its answer."""

import numpy as np


def varied_singly(row: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Copies of a row, each with one of `columns` set to the value in the same place."""
    rows = np.tile(row, (len(columns), 1))
    rows[np.arange(len(columns)), columns] = values
    return rows


def nearest_stops(values: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """Each value moved to the nearest of a few that are allowed."""
    return stops[np.abs(values[:, None] - stops).argmin(axis=1)]
