"""From products to the columns that a logit weighs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.linalg import helmert

from core.kansei.choices.tasks import Choices, is_none
from core.store import stored


@stored("kansei.coding")
@dataclass(frozen=True)
class Coding:
    """A block of columns for each element, and a last column for 'none of these' where a survey offered that.

    Blocks are orthonormal contrasts, so part-worths sum to zero, and one prior suits levels and numbers of any unit.
    """

    bases: tuple[np.ndarray, ...]
    """For each element, (levels or knots, columns). A number's first column is a straight line."""
    knots: tuple[np.ndarray | None, ...]
    """For a number, the values between which it is interpolated. None for an element with levels."""
    offers_none: bool

    @classmethod
    def of(cls, choices: Choices, bends: Mapping[int, np.ndarray] | None = None) -> Self:
        """Every number is a straight line, but for those that have knots in `bends`."""
        bases = []
        knots: list[np.ndarray | None] = []
        for at, column in enumerate(choices.schema.columns):
            if column.levels:
                bases.append(helmert(len(column.levels)).T)
                knots.append(None)
                continue
            own = (bends or {}).get(at, np.unique([column.low, column.high]))
            powers, signs = np.linalg.qr(np.vander((own - own[0]) / (np.ptp(own) or 1), increasing=True))
            bases.append((powers * np.sign(signs.diagonal()))[:, 1:])
            knots.append(own)
        return cls(tuple(bases), tuple(knots), choices.offers_none)

    @property
    def width(self) -> int:
        return self.slices[-1].stop + self.offers_none

    @property
    def slices(self) -> list[slice]:
        """The columns of each element."""
        ends = np.cumsum([basis.shape[1] for basis in self.bases]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    def block(self, at: int, values: np.ndarray) -> np.ndarray:
        """(values, columns) of one element. A number runs straight on beyond its knots, and NaN is the average."""
        basis, knots, empty = self.bases[at], self.knots[at], np.isnan(values)
        filled = np.where(empty, 0, values)
        if knots is None:
            block = basis[filled.astype(int)]
        elif len(knots) == 1:
            block = np.empty((len(values), 0))
        else:
            block = make_interp_spline(knots, basis, k=1)(filled)
        block[empty] = 0
        return block

    def matrix(self, products: np.ndarray) -> np.ndarray:
        """(products, `width`) from encoded rows."""
        matrix = np.empty((len(products), self.width))
        for at, own in enumerate(self.slices):
            matrix[:, own] = self.block(at, products[:, at])
        if self.offers_none:
            matrix[:, -1] = is_none(products)
        return matrix
