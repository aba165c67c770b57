"""From a schema's values to the numbers that a predictor reads: names become indicators, and gaps are filled."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.preprocessing import Scaler, impute_by_regression
from core.store import stored
from core.tables import Schema

MOST_INPUTS = 2000
_OFTEN_EMPTY = 3
_RIDGE = 1e-3


@stored("performance.inputs")
@dataclass(frozen=True)
class Inputs:
    """Inputs are standardised, so that tiny and huge units behave alike."""

    schema: Schema
    owners: np.ndarray
    """The variable that each input belongs to."""
    scaler: Scaler
    covariance: np.ndarray
    often_empty: np.ndarray
    """Variables empty in enough rows for the fit to learn what that costs."""

    @classmethod
    def of(cls, schema: Schema, values: np.ndarray) -> Inputs:
        width = sum(schema.widths)
        if width > MOST_INPUTS:
            widest = max(schema.columns, key=lambda column: len(column.levels))
            hint = (
                f", or group the {len(widest.levels)} names of '{widest.name}'"
                if len(widest.levels) > 12
                else ""
            )
            raise InputError(
                f"The variables make {width:,} inputs, counting each name of a named one; the limit is "
                f"{MOST_INPUTS:,}. Leave some out{hint}."
            )
        one_hot, owners = schema.expand(values)
        scaler = Scaler.standard(one_hot)
        scaled = np.nan_to_num(scaler(one_hot))
        covariance = scaled.T @ scaled / len(scaled) + _RIDGE * np.eye(len(owners))
        return cls(schema, owners, scaler, covariance, np.isnan(values).sum(axis=0) >= _OFTEN_EMPTY)

    def __call__(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The inputs and the gaps. An empty cell takes the value that the row's other cells suggest."""
        inputs = np.clip(self.scaler(self.schema.expand(values)[0]), -1e9, 1e9)
        return impute_by_regression(inputs, self.covariance), np.isnan(values[:, self.often_empty]).astype(
            float
        )
