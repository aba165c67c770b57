"""What a design must achieve, and the verdict on a forecast."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.store import stored

MEETS, FAILS, CANNOT_TELL = "meets", "fails", "can't tell"


@stored("performance.limits")
@dataclass(frozen=True)
class Limits:
    """A response's lower and upper limit. An absent one is infinite."""

    low: float = -math.inf
    high: float = math.inf

    def __post_init__(self) -> None:
        if not self.low < self.high:
            raise InputError(
                f"The lower limit, {self.low:,.12g}, must be less than the upper limit, {self.high:,.12g}."
            )

    @property
    def ends(self) -> list[float]:
        """The limits that are set."""
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    def __str__(self) -> str:
        if len(self.ends) == 2:
            return f"between {self.low:,.12g} and {self.high:,.12g}"
        return (
            f"{'at least' if self.low in self.ends else 'at most'} {self.ends[0]:,.12g}"
            if self.ends
            else "no limit"
        )

    def margin(self, interval: np.ndarray) -> np.ndarray:
        """How far each interval's bad end lies inside the limits; negative if it is outside."""
        return np.minimum(interval[:, 0] - self.low, self.high - interval[:, 1])

    def verdict(self, interval: np.ndarray, extrapolation: np.ndarray) -> np.ndarray:
        """Meets if the whole interval is inside, fails if all of it is outside. Empty without a limit."""
        if not self.ends:
            return np.where(extrapolation, CANNOT_TELL, "")
        outside = (interval[:, 1] < self.low) | (interval[:, 0] > self.high)
        return np.select(
            [extrapolation, self.margin(interval) >= 0, outside], [CANNOT_TELL, MEETS, FAILS], CANNOT_TELL
        )


def overall_verdict(verdicts: np.ndarray) -> np.ndarray:
    """From (responses, rows): one failure fails a design, and it meets only if every limit is met."""
    found = [(verdicts == verdict).any(axis=0) for verdict in (FAILS, CANNOT_TELL, MEETS)]
    return np.select(found, [FAILS, CANNOT_TELL, MEETS], "")
