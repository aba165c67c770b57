"""What a model's rows say whatever its limits. Each fact takes a pass over the rows, and is found once."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from core.performance.design.dependents import Dependent
from core.performance.model import IntervalRegressor
from core.tables import Schema


class Facts:
    """Shared by the copies of a model that differ only in their limits."""

    def __init__(self, regressors: Mapping[str, IntervalRegressor]) -> None:
        self._regressors = regressors
        self._rounding: dict[int, float] = {}

    @cached_property
    def designs(self) -> np.ndarray:
        first = next(iter(self._regressors.values()))
        report = first.steps_.rows
        return first.rows_.values[np.sort(report.index[~report["removed"]])]

    @cached_property
    def measured(self) -> Schema:
        table = pd.DataFrame({name: each.sound_responses for name, each in self._regressors.items()})
        return Schema.infer(table, dict.fromkeys(table, "number"))

    def rounding(self, dependent: Dependent) -> float:
        """How far a determined cell may be from its formula: somewhat more than the data's are."""
        if dependent.column not in self._rounding:
            cells = self.designs[:, dependent.column]
            misses = np.abs(cells - dependent.value(self.designs))
            self._rounding[dependent.column] = 2 * np.nanmax(misses) + 1e-3 * np.nanstd(cells)
        return self._rounding[dependent.column]
