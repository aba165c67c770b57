"""What a design must achieve, and the verdict on a forecast."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from core.errors import InputError, quoted
from core.store import stored
from core.tables import find_column

MEETS, FAILS, CANNOT_TELL = "meets", "fails", "can't tell"
_CLAUSE = re.compile(r"(.*?)\s*(>=|<=|≥|≤|>|<)\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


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


def parse_limits(text: str, responses: list[str]) -> dict[str, Limits]:
    """Every response's limits from text such as 'Strength >= 30; Mass <= 12'. No name means the first response."""
    ends: dict[str, dict[str, float]] = {name: {} for name in responses}
    for clause in filter(None, map(str.strip, text.split(";"))):
        match = _CLAUSE.fullmatch(clause)
        if match is None:
            raise InputError(
                f"Cannot read the limit '{clause}'. Write it as '{responses[0]} >= 2.5', with ';' between limits."
            )
        name = find_column(match[1], responses) if match[1] else responses[0]
        if name is None:
            raise InputError(
                f"The limit '{clause}' names no response. The responses are {quoted(responses, 10)}."
            )
        ends[name]["low" if match[2][0] in ">≥" else "high"] = float(match[3])
    return {name: Limits(**given) for name, given in ends.items()}
