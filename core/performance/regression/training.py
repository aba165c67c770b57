"""What the three ways of fitting start from, and what each reports of its steps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from core.performance.regression.forecast import Errors, Scale
from core.store import stored


@dataclass(frozen=True)
class Training:
    """Distinct rows in random order, so that the first few are a fair sample."""

    inputs: np.ndarray
    """Numbers without empty cells; a named variable has one input per name."""
    owners: np.ndarray
    """The variable that each input belongs to."""
    gaps: np.ndarray
    """For each variable that is often empty, whether it was filled in."""
    response: np.ndarray
    protected: np.ndarray
    """Rows that the user put back."""
    folds: np.ndarray
    """The fold that holds each row out for calibration."""


@stored("performance.steps")
@dataclass(frozen=True)
class Steps:
    """What a fit saw and decided on its way."""

    information: np.ndarray
    used: np.ndarray
    """Per variable, as `information` is."""
    thresholds: pd.DataFrame
    threshold: float | None
    rows: pd.DataFrame
    """Per training row: `lof`, `residual` in usual errors where that removed it, `removed`, `gross`, `fitted`."""
    history: np.ndarray
    """PSO's best leave-one-out mean squared error, as a share of the response's variance."""
    settings: dict[str, str]


class Predictor(Protocol):
    """A fitted response surface. Its centres and spreads are on `scale`."""

    @property
    def kind(self) -> str: ...
    @property
    def scale(self) -> Scale: ...
    @property
    def errors(self) -> Errors: ...

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray: ...
    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]: ...


def irreplaceable(training: Training, removed: np.ndarray) -> np.ndarray:
    """Rows that alone show a level of an input, or any variation in the response. No other row can refute them."""
    table = np.column_stack([training.inputs, training.response])
    rest = table[~removed]
    return (table != rest[0])[:, np.ptp(rest, axis=0) == 0].any(axis=1)


def row_report(lof: np.ndarray, removed: np.ndarray, **more: np.ndarray) -> pd.DataFrame:
    """`Steps.rows`, where whatever `more` does not give follows from `removed`."""
    usual = {"lof": lof, "residual": 0.0, "removed": removed, "gross": removed, "fitted": ~removed}
    return pd.DataFrame(usual | more)
