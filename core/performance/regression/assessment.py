"""A forecast, and why the data cannot support some of its rows."""

from dataclasses import dataclass

import numpy as np

from core.performance.experiments.aliases import Aliases
from core.performance.regression.forecast import Forecast
from core.tables import Schema

# The best design is usually a little better than the best row: by up to this share of the response's range.
_HEADROOM = 0.1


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
    measured: tuple[float, float]
    """The lowest and the highest response among the fitted rows."""

    @property
    def overreach(self) -> np.ndarray:
        """How far each prediction is well beyond every measured response, in ranges of those; 0 for most."""
        (low, high), prediction = self.measured, self.forecast.prediction
        beyond = np.maximum(prediction - high, low - prediction) / (high - low or 1.0)
        return np.maximum(beyond - _HEADROOM, 0)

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
