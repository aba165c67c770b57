"""What a search for the best design or the next trials is asked."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.performance.design.conditions import Aim, Condition
from core.performance.design.responses import PerformanceModel


@dataclass(frozen=True)
class Problem:
    """What to search for. The model brings the formulas and limits, and `extra` the bounds and locks."""

    model: PerformanceModel
    aims: tuple[Aim, ...]
    current: np.ndarray
    """Variables that nothing depends on stay as they are here."""
    extra: tuple[Condition, ...] = ()
    reach: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The ranges that the user has given for trials, which may go beyond the data."""

    @property
    def conditions(self) -> list[Condition]:
        """Every limit, those of the responses first."""
        limits = [
            Condition.on(name, each.low, each.high) for name, each in self.model.limits.items() if each.ends
        ]
        return [*limits, *self.model.requirements.conditions, *self.extra]
