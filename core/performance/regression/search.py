"""Two ways to a kernel and its error distribution: tuning where rows are plenty, and averaging where they are not."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.stats import t

from core.performance.regression.averaging import MOST_SAMPLED_ROWS, Draws, draw
from core.performance.regression.forecast import Errors
from core.performance.regression.kernel import Kernel
from core.performance.regression.posterior import MOST_EXACT_ROWS
from core.performance.regression.tuning import Block, compact_blocks, local_blocks, tune
from core.study import Progress

PILOT_ROWS = 300
_NEARLY_LINEAR = 0.8
# An error counts as at most this many median errors, so that one wild row does not widen every interval.
_WILD = 6.0
_SCREENING_EFFORT, _FOLD_EFFORT = 0.35, 0.6
# An input is tried for removal below this part of an equal share of the relevance.
_IDLE_SHARE, _MOST_DOUBTED = 0.3, 30


class Tuning:
    """The likeliest settings, and the errors of held-out rows as they came. Masks choose among `points`."""

    def __init__(self, points: np.ndarray, response: np.ndarray, start: Kernel, seed: int) -> None:
        self.points, self.response, self.start, self.seed = points, response, start, seed
        self.kernel, self._rows = start, np.zeros(0, dtype=int)
        self._pieces: list[np.ndarray] = []

    def roughly(self, mask: np.ndarray) -> Kernel:
        """From the first few hundred rows, going on from where the last call ended."""
        rows = np.flatnonzero(mask)[:PILOT_ROWS]
        if not np.array_equal(rows, self._rows):
            self._rows, self.kernel = rows, tune(self.kernel, [(self.points[rows], self.response[rows])])
        return self.kernel

    def fully(self, mask: np.ndarray, progress: Progress) -> Kernel:
        kernel, rows = _without_slight_power(self.roughly(mask)), np.flatnonzero(mask)
        cut = compact_blocks if len(mask) <= MOST_EXACT_ROWS else local_blocks
        self._pieces = [rows[at] for at in cut(kernel, self.points[rows])]
        self.kernel = tune(kernel, self.blocks(mask), progress)
        return self.kernel

    def blocks(self, mask: np.ndarray) -> list[Block]:
        subsets = (piece[mask[piece]] for piece in self._pieces)
        return [(self.points[subset], self.response[subset]) for subset in subsets if len(subset) > 1]

    def for_fold(self, mask: np.ndarray) -> Kernel:
        """Tuned again without the fold: errors on rows that the tuning saw are too small."""
        if len(mask) > MOST_EXACT_ROWS:
            return self.kernel
        few = sum(map(len, self._pieces)) <= PILOT_ROWS
        return tune(
            replace(self.start, powered=self.kernel.powered) if few else self.kernel, self.blocks(mask)
        )

    def calibrated(
        self, errors: np.ndarray, spreads: np.ndarray, factors: np.ndarray
    ) -> tuple[np.ndarray, Errors]:
        """The powers of the spread and of the local factor that suit the held-out errors, and those errors."""
        powers = np.column_stack([np.ones(5), np.linspace(0, 1, 5)])
        logs = powers @ np.log([spreads, factors])
        scaled = errors / np.exp(logs)
        best = np.argmin(np.log(scaled.mean(axis=1) + 1e-300) + logs.mean(axis=1))
        return powers[best], Errors(np.sort(scaled[best]))

    def doubts(self, variable: np.ndarray) -> bool:
        """Whether to try leaving out these inputs."""
        return True


class Averaging:
    """The settings' posterior mean, and Student's t for the errors, as too few exist to read a tail from."""

    _draws: Draws
    kernel: Kernel

    def __init__(self, points: np.ndarray, response: np.ndarray, start: Kernel, seed: int) -> None:
        self.points, self.response, self.start, self.seed = points, response, start, seed
        self._last: Draws | None = None

    def _drawn(self, mask: np.ndarray, effort: float) -> Draws:
        rows, inputs = np.flatnonzero(mask)[:MOST_SAMPLED_ROWS], len(self.start.used)
        points, response = self.points[rows], self.response[rows]
        self._last = draw(
            points, response, inputs, self.start.powered, self.seed, effort=effort, after=self._last
        )
        return self._last

    def roughly(self, mask: np.ndarray) -> Kernel:
        return self._drawn(mask, _SCREENING_EFFORT).kernel

    def fully(self, mask: np.ndarray, progress: Progress) -> Kernel:
        self._draws = self._drawn(mask, 1.0)
        self.kernel = _without_slight_power(self._draws.kernel)
        return self.kernel

    def blocks(self, mask: np.ndarray) -> list[Block]:
        return [(self._draws.points, self._draws.response)]

    def for_fold(self, mask: np.ndarray) -> Kernel:
        """The same kernel, as `calibrated` allows for its having seen the fold. A wide table needs its own."""
        if not self._is_wide:
            return self.kernel
        inputs, rows = len(self.kernel.used), np.flatnonzero(mask)[:MOST_SAMPLED_ROWS]
        points, response = self.points[rows], self.response[rows]
        return draw(points, response, inputs, self.kernel.powered, self.seed, effort=_FOLD_EFFORT).kernel

    @property
    def _is_wide(self) -> bool:
        """Whether some inputs can explain the rows by chance, which no reweighting of the draws would show."""
        return 2 * len(self.kernel.used) > len(self._draws.points)

    def calibrated(
        self, errors: np.ndarray, spreads: np.ndarray, factors: np.ndarray
    ) -> tuple[np.ndarray, Errors]:
        """As `Tuning.calibrated`."""
        sizes, rows = np.sort(errors / spreads / np.sqrt(factors)), len(self.points)
        # Held-out errors can show that the process is too sure, but a lucky few cannot show the opposite.
        seen = np.sqrt(np.mean(np.minimum(sizes, _WILD * np.median(sizes)) ** 2)) if len(sizes) else 0.0
        optimism = self._draws.optimism()
        deviation = max(seen if self._is_wide else seen * optimism, optimism) * np.sqrt(1 + 3 / rows)

        def with_tails(freedom: int) -> Errors:
            unit = deviation * t.ppf(0.975, rows - 1) / t.ppf(0.975, freedom)
            return Errors(sizes if len(sizes) else None, freedom, float(unit))

        # All three give the same 95% interval, and differ at other levels.
        shapes = [with_tails(min(rows - 1, freedom)) for freedom in (rows, 8, 4)]
        best = max(shapes, key=lambda each: t.logpdf(sizes, each.freedom, scale=each.unit).sum())
        return np.array([1.0, 0.5]), best

    def doubts(self, variable: np.ndarray) -> bool:
        """Only what the posterior gives little weight, since choosing among many variables on few rows overfits."""
        shares = np.exp(2 * self.kernel.parameters[: len(variable)])
        return len(variable) <= _MOST_DOUBTED and bool(shares[variable].max() < _IDLE_SHARE * shares.mean())


Search = Tuning | Averaging


def _without_slight_power(kernel: Kernel) -> Kernel:
    return replace(kernel, powered=False) if kernel.power > _NEARLY_LINEAR else kernel
