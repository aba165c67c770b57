"""A forecast, and why the data cannot support some of its rows."""

from dataclasses import dataclass

import numpy as np

from core.performance.experiments.aliases import Aliases
from core.performance.regression.forecast import Forecast
from core.tables import Schema


@dataclass(frozen=True)
class Assessment:
    """What a regressor makes of some rows."""

    forecast: Forecast
    outside: np.ndarray
    """(rows, variables): beyond that variable's range."""
    unusual: np.ndarray
    """How far the combination lies from those in the data; 0 for most."""
    aliased: np.ndarray
    """(rows, terms of `aliases`): the prediction rests on a term that the runs cannot separate from others."""
    aliases: Aliases
    schema: Schema

    @property
    def outside_data(self) -> np.ndarray:
        return self.outside.any(axis=1) | (self.unusual > 0)

    @property
    def extrapolation(self) -> np.ndarray:
        return self.outside_data | self.aliased.any(axis=1)

    def reasons(self) -> np.ndarray:
        """For each row, why its prediction is an extrapolation, or ''."""
        reasons, beyond = self.aliases.reasons(self.aliased), self.outside.any(axis=1)
        reasons[(self.unusual > 0) & (reasons == "")] = (
            "Extrapolation: each value is in range, but no design in the data combines them so. "
        )
        if beyond.any():
            ranges = np.array(
                [
                    f"'{each.name}' ({each.show(each.low)} to {each.show(each.high)})"
                    for each in self.schema.columns
                ]
            )
            reasons[beyond] = [
                f"Extrapolation: outside the data's range of {', '.join(ranges[row][:3])}. "
                for row in self.outside[beyond]
            ]
        return reasons
