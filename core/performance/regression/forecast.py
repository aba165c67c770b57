"""A prediction with its uncertainty, from which intervals and probabilities follow alike."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import boxcox, inv_boxcox, stdtr, stdtrit

from core.errors import InputError
from core.store import stored
from core.validation import rows_needed


@stored("performance.errors")
@dataclass(frozen=True)
class Errors:
    """How large errors are in units of a prediction's spread: as held-out rows showed, or by Student's t."""

    sizes: np.ndarray | None = None
    """Sorted absolute errors of held-out rows. Their number bounds the levels that can be vouched for."""
    freedom: float = math.inf
    """If finite, the errors follow Student's t."""
    unit: float = 1.0
    """The scale of Student's t, in spreads."""

    def supports(self, level: float) -> bool:
        return self.sizes is None or len(self.sizes) >= rows_needed(level)

    @property
    def least_probability(self) -> float:
        """What remains on each side beyond the largest held-out error. It is a bound: no row shows how much less."""
        return 0.0 if self.sizes is None else 0.5 / (len(self.sizes) + 1)

    def multiplier(self, level: float) -> float:
        """The half-width, in spreads, that holds a share `level` of new errors."""
        if not 0 < level < 1:
            raise InputError(f"The level must lie between 0 and 1, such as 0.95 for 95%, not {level}.")
        if self.sizes is not None and not self.supports(level):
            raise InputError(
                f"A {100 * level:g}% interval needs at least {rows_needed(level):,} distinct rows to calibrate "
                f"on, and this model has {len(self.sizes):,}. Add rows or choose a lower level."
            )
        if self.sizes is None or self.freedom < math.inf:
            return float(self.unit * stdtrit(self.freedom, (1 + level) / 2))
        return float(self.sizes[math.ceil((len(self.sizes) + 1) * level - 1e-9) - 1])

    def below(self, error: np.ndarray) -> np.ndarray:
        """The probability of an error less than each of these."""
        if self.sizes is None or self.freedom < math.inf:
            least = np.where(np.isinf(error), 0.0, self.least_probability)
            return np.clip(stdtr(self.freedom, error / self.unit), least, 1 - least)
        count = len(self.sizes)
        within = np.interp(np.abs(error), np.r_[0, self.sizes], np.arange(count + 1) / (count + 1))
        return np.where(np.isinf(error), error > 0, 0.5 + np.sign(error) * within / 2)


FEWEST_CALIBRATED = rows_needed(0.95)


@stored("performance.scale")
@dataclass(frozen=True)
class Scale:
    """The scale on which a response is modelled: (y - offset) / unit, under a Box-Cox power if it has one."""

    offset: float = 0.0
    unit: float = 1.0
    power: float | None = None

    def forward(self, response: np.ndarray | float) -> np.ndarray:
        ratio = (np.asarray(response) - self.offset) / self.unit
        if self.power is None:
            return ratio
        return np.where(ratio > 0, boxcox(np.maximum(ratio, 1e-300), self.power), -np.inf)

    def back(self, modelled: np.ndarray) -> np.ndarray:
        if self.power is not None:
            # Below -1 / power the response is zero; the ceiling keeps wild extrapolation finite.
            bounds = (-1 + 1e-12) / self.power, boxcox(1e12, self.power)
            modelled = inv_boxcox(np.clip(modelled, *bounds), self.power)
        return self.offset + self.unit * modelled


@dataclass(frozen=True)
class Forecast:
    """For each row, `centre` ± an error of size `spread`, on the modelled scale."""

    centre: np.ndarray
    spread: np.ndarray
    errors: Errors
    scale: Scale

    @property
    def prediction(self) -> np.ndarray:
        return self.scale.back(self.centre)

    def interval(self, level: float) -> np.ndarray:
        """(rows, 2): the lower and the upper end."""
        half = self.errors.multiplier(level) * self.spread
        return self.scale.back(np.column_stack([self.centre - half, self.centre + half]))

    def probability_between(self, low: float, high: float) -> np.ndarray:
        """The probability that each row's response lies between two limits, which may be infinite."""
        under_low, under_high = (
            self.errors.below((self.scale.forward(limit) - self.centre) / self.spread)
            for limit in (low, high)
        )
        return under_high - under_low

    def widened(self, factor: np.ndarray, deviation: np.ndarray) -> Forecast:
        """With each spread multiplied, and an independent error of some standard deviation added."""
        per_spread = self.errors.multiplier(0.9) / 1.645
        added = np.hypot(self.spread * np.sqrt(factor**2 - 1) * per_spread, deviation)
        if self.scale.power is not None:
            # Added on the response's own scale, where a power cannot blow the upper end up.
            power, ratio = self.scale.power, self.prediction / self.scale.unit + 1e-3
            added = (boxcox(ratio + 2 * added * ratio ** (1 - power), power) - boxcox(ratio, power)) / 2
        return replace(self, spread=np.hypot(self.spread, added / max(per_spread, 1e-12)))
