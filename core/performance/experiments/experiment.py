"""A designed experiment in coded units, and least squares on any of its terms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from scipy.linalg import orth

from core.performance.experiments.aliases import at_levels
from core.performance.experiments.terms import Term
from core.performance.preparation.inputs import Inputs
from core.preprocessing import Scaler

_MOST_FACTORS, _MOST_LEVELS = 24, 7
ZERO = 1e-8


@dataclass(frozen=True)
class LeastSquares:
    """The shortest solution, so that a named factor's coefficients are its levels' departures from their mean."""

    coefficients: np.ndarray
    root: np.ndarray
    """R with R R' = (X'X)⁺."""
    residuals: np.ndarray
    leverage: np.ndarray
    freedom: int

    @classmethod
    def of(cls, matrix: np.ndarray, y: np.ndarray) -> LeastSquares:
        left, values, right = np.linalg.svd(matrix, full_matrices=False)
        rank = int((values > ZERO * values[0]).sum())
        left, root = left[:, :rank], right[:rank].T / values[:rank]
        coefficients = root @ (left.T @ y)
        return cls(coefficients, root, y - matrix @ coefficients, (left**2).sum(axis=1), len(y) - rank)

    @property
    def squares(self) -> float:
        return float(self.residuals @ self.residuals)


@dataclass(frozen=True)
class Experiment:
    """Factors run from -1 to 1. A factor with several names has a column for each, and those sum to zero."""

    inputs: Inputs
    coding: Scaler
    """From what `inputs` gives to coded units."""
    coded: np.ndarray
    settings: np.ndarray
    """`coded` with each value at the level that it was set to. What is aliased is judged on these."""
    y: np.ndarray
    blocks: np.ndarray
    is_designed: bool
    """Whether most variables take a few levels each, and the runs are enough for their main effects."""

    @classmethod
    def of(cls, inputs: Inputs, values: np.ndarray, y: np.ndarray, blocks: np.ndarray | None) -> Experiment:
        numbers, owners = inputs(values)[0], inputs.owners
        levelled = [_levelled(column) for column in numbers.T]
        settings = np.column_stack(
            [numbers[:, at] if each is None else each for at, each in enumerate(levelled)]
        )
        low, high = np.array([_low_and_high(column) for column in settings.T]).T
        reach, widths = np.where(high > low, high - low, 1.0), np.bincount(owners)[owners]
        coding = Scaler(low + reach / np.maximum(widths, 2), np.where(widths > 1, reach, reach / 2))

        variables = len(inputs.schema.columns)
        factors = {owner for owner, each in zip(owners, levelled, strict=True) if each is not None}
        parameters = 1 + len(owners) - int((np.bincount(owners) > 1).sum())
        is_designed = variables < 2 * len(factors) and variables <= _MOST_FACTORS and parameters <= len(y)
        blocks = np.zeros(len(y), dtype=int) if blocks is None else np.unique(blocks, return_inverse=True)[1]
        return cls(inputs, coding, coding(numbers), coding(settings), y, blocks, is_designed)

    @property
    def names(self) -> list[str]:
        return self.inputs.schema.names

    @property
    def main_effects(self) -> list[Term]:
        return [(at,) for at in range(len(self.names))]

    @cached_property
    def second_order(self) -> list[Term]:
        """Every interaction of two factors, and the squares of those with more than two ordered levels."""
        if len(self.names) > _MOST_FACTORS:
            return []
        curved = [
            int(owner)
            for owner, column in zip(self.inputs.owners, self.settings.T, strict=True)
            if len(set(column)) > 2
        ]
        return [*combinations(range(len(self.names)), 2), *((at, at) for at in curved)]

    def factors(self, term: Term) -> np.ndarray:
        """(columns, order): the inputs whose product each of the term's columns is."""
        return np.array(list(product(*(np.flatnonzero(self.inputs.owners == at) for at in term))))

    def columns(self, term: Term, as_set: bool = False) -> np.ndarray:
        return (self.settings if as_set else self.coded)[:, self.factors(term)].prod(axis=2)

    @cached_property
    def block_columns(self) -> np.ndarray:
        """One for each block, summing to zero."""
        count = self.blocks.max() + 1
        return np.eye(count)[self.blocks] - 1 / count

    @cached_property
    def allowance(self) -> np.ndarray:
        """The differences between blocks that no main effect can claim. A factor changed by block keeps its effect."""
        if not self.blocks.any():
            return self.block_columns[:, :0]
        mains = np.column_stack(
            [np.ones(len(self.y)), *(self.columns(term, True) for term in self.main_effects)]
        )
        _, sizes, directions = np.linalg.svd(beyond(orth(mains), self.block_columns), full_matrices=False)
        return self.block_columns @ directions[sizes > ZERO].T

    def matrix(self, terms: Sequence[Term], as_set: bool = False) -> np.ndarray:
        """The mean, the terms' columns, and the allowance for blocks."""
        columns = (self.columns(term, as_set) for term in terms)
        return np.column_stack([np.ones(len(self.y)), *columns, self.allowance])

    def fit(self, terms: Sequence[Term]) -> LeastSquares:
        return LeastSquares.of(self.matrix(terms), self.y)

    def estimable(self, terms: Sequence[Term]) -> list[Term]:
        """Those that the mean, the blocks and the terms before them leave something of."""
        kept, basis = [], orth(self.matrix([]))
        for term in terms:
            if (more := span(beyond(basis, self.columns(term, True)))).size:
                kept.append(term)
                basis = np.hstack([basis, more])
        return kept

    @cached_property
    def least_noise(self) -> float:
        """Readings that agree to the last digit still differ by their rounding, which is uniform over one step."""
        texts = (
            np.format_float_positional(value, 12, fractional=False, trim="-") for value in np.unique(self.y)
        )
        return float(10.0 ** -max(len(text.partition(".")[2]) for text in texts) / np.sqrt(12))

    def noise(self, fit: LeastSquares) -> tuple[float, float]:
        """The standard deviation of one run, and its degrees of freedom. With none left, by Lenth's method."""
        if fit.freedom:
            deviation, freedom = np.sqrt(fit.squares / fit.freedom), float(fit.freedom)
        else:
            terms = slice(1, len(fit.root) - self.allowance.shape[1])
            errors = np.linalg.norm(fit.root[terms], axis=1)
            sizes = np.abs(fit.coefficients[terms][errors > ZERO]) / errors[errors > ZERO]
            deviation = 1.5 * np.median(sizes[sizes <= 2.5 * 1.5 * np.median(sizes)])
            freedom = (len(self.y) - 1 - self.allowance.shape[1]) / 3
        is_exact = deviation <= 1e-7 * self.y.std()
        return (max(self.least_noise, 1e-12 * self.y.std()) if is_exact else float(deviation)), freedom


def beyond(basis: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """What an orthonormal basis leaves of the columns."""
    return columns - basis @ (basis.T @ columns)


def span(columns: np.ndarray) -> np.ndarray:
    """An orthonormal basis of coded columns, passing over what is only rounding."""
    if columns.shape[1] == 1:
        size = np.linalg.norm(columns)
        return columns / size if size > ZERO else columns[:, :0]
    left, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    return left[:, sizes > ZERO]


def _levelled(values: np.ndarray) -> np.ndarray | None:
    """Each value at its level, or None for a variable that was not set to a few."""
    levels, count = at_levels(values), len(np.unique(values))
    if levels is not None and len(np.unique(levels)) <= _MOST_LEVELS:
        return levels
    return values if count <= min(_MOST_LEVELS, 0.6 * len(values)) else None


def _low_and_high(settings: np.ndarray) -> tuple[float, float]:
    """The levels coded -1 and 1: the ends, or a central composite's corners, which its axial runs lie beyond."""
    levels, counts = np.unique(settings, return_counts=True)
    if len(levels) == 5 and counts[[1, 3]].min() > counts[[0, 4]].max():
        return levels[1], levels[3]
    return levels[0], levels[-1]
