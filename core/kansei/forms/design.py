"""Form elements and their levels, and what a set of products can tell about them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import prod

import numpy as np
from scipy.linalg import block_diag, eigh
from scipy.sparse.csgraph import connected_components

from core.errors import InputError, quoted
from core.rules import Forbidden, Variables, allowed_tables
from core.store import stored
from core.tables import Column, Schema

MOST_ELEMENTS = 60
MOST_LEVELS = 300
TOLERANCE = 1e-7


@stored("kansei.design")
@dataclass(frozen=True)
class Design:
    """The space of forms. A form is a row as `schema` encodes it: each element's level number, or its value.

    Weights over this space have one slot for the intercept, then one for each level of each element. A continuous
    element has the two ends of its range for levels, and any value is a blend of them. That gives it one slope.
    """

    levels: dict[str, list[str]]
    numbers: dict[str, Column] = field(default_factory=dict)
    """The elements that are continuous."""

    def __post_init__(self) -> None:
        if not self.levels:
            raise InputError("There is no form element. Name at least one, with its levels.")
        if len(self.levels) > MOST_ELEMENTS:
            raise InputError(
                f"There are {len(self.levels):,} form elements; the limit is {MOST_ELEMENTS}. Leave some out."
            )
        if self.sizes.sum() > MOST_LEVELS:
            widest = self.elements[int(self.sizes.argmax())]
            raise InputError(
                f"The elements have {self.sizes.sum():,} levels in all, {self.sizes.max():,} of them in "
                f"'{widest}'; the limit is {MOST_LEVELS}. Group similar levels, or leave that element out."
            )

    @property
    def elements(self) -> list[str]:
        return list(self.levels)

    @property
    def sizes(self) -> np.ndarray:
        return np.array([len(levels) for levels in self.levels.values()])

    @property
    def starts(self) -> np.ndarray:
        """The slot of each element's first level."""
        sizes = self.sizes
        return 1 + np.cumsum(sizes) - sizes

    @property
    def combinations(self) -> int:
        return prod(len(levels) for levels in self.levels.values())

    @property
    def parameters(self) -> int:
        """The free weights of the additive model."""
        return 1 + int((self.sizes - 1).sum())

    @property
    def variables(self) -> Variables:
        """What rules can name: the elements that are not continuous, and their levels."""
        return Variables({name: levels for name, levels in self.levels.items() if name not in self.numbers})

    @property
    def schema(self) -> Schema:
        columns = (
            self.numbers.get(name) or Column.of_levels(name, each) for name, each in self.levels.items()
        )
        return Schema(tuple(columns))

    @property
    def continuous(self) -> dict[int, Column]:
        """The continuous elements, by their place in a form."""
        return {at: self.numbers[name] for at, name in enumerate(self.levels) if name in self.numbers}

    def slots(self, element: int) -> slice:
        """The slots of one element's levels."""
        start = int(self.starts[element])
        return slice(start, start + int(self.sizes[element]))

    def expansion(self) -> np.ndarray:
        """(slots, parameters): from free weights to part-worths that sum to zero within each element."""
        blocks = [np.vstack([np.eye(size - 1), -np.ones((1, size - 1))]) for size in self.sizes]
        return block_diag([[1.0]], *blocks)

    def indicators(self, forms: np.ndarray) -> np.ndarray:
        """(forms, slots): one for the intercept and for each level that a form has."""
        marks, starts = np.zeros((len(forms), 1 + self.sizes.sum())), self.starts
        marks[:, 0] = 1
        levelled = [name not in self.numbers for name in self.levels]
        np.put_along_axis(marks, forms[:, levelled].astype(int) + starts[levelled], 1, axis=1)
        for at, column in self.continuous.items():
            share = (forms[:, at] - column.low) / (column.high - column.low)
            marks[:, starts[at]], marks[:, starts[at] + 1] = 1 - share, share
        return marks

    def forms_of(self, marks: np.ndarray) -> np.ndarray:
        """The forms that have these `indicators`."""
        values = np.concatenate([[0], *map(np.arange, self.sizes)]).astype(float if self.numbers else int)
        for at, column in self.continuous.items():
            values[self.slots(at)] = column.low, column.high
        forms = np.add.reduceat(marks * values, self.starts, axis=1)
        # Blending the two ends of a range leaves rounding error in the last digits.
        return np.char.mod("%.12g", forms).astype(float).astype(values.dtype)

    def contributions(self, forms: np.ndarray, worths: np.ndarray) -> np.ndarray:
        """(forms, elements): what each element of each form adds, by one word's weights."""
        return np.add.reduceat(self.indicators(forms) * worths, self.starts, axis=1)

    def coded(self, forms: np.ndarray) -> np.ndarray:
        """(forms, parameters): the effect-coded model matrix."""
        return self.indicators(forms) @ self.expansion()

    def locate(self, element: str, level: object) -> tuple[int, int]:
        """The numbers of an element and of one of its levels."""
        if element not in self.levels:
            raise InputError(f"There is no element '{element}'. The elements are {quoted(self.levels, 20)}.")
        if element in self.numbers:
            raise InputError(
                f"'{element}' is continuous, so it has no level to rule out. Lock it at a number."
            )
        names = self.levels[element]
        if level_name(level) not in names:
            raise InputError(f"'{element}' has no level '{level}'. Its levels are {quoted(names, 20)}.")
        return self.elements.index(element), names.index(level_name(level))

    def named(self, forms: np.ndarray) -> dict[str, np.ndarray]:
        """Each element's level names for some forms, or its numbers."""
        return {
            element: values if element in self.numbers else np.array(levels, dtype=object)[values.astype(int)]
            for values, (element, levels) in zip(forms.T, self.levels.items(), strict=True)
        }

    def clashes(
        self, forbidden: Iterable[Forbidden], locked: Mapping[str, object] | None = None
    ) -> np.ndarray:
        """(slots, slots): which levels cannot go together. A level that is ruled out clashes with itself."""
        clash = np.zeros((1 + self.sizes.sum(),) * 2, dtype=bool)
        for (first, second), allowed in allowed_tables(forbidden, self.locate, self.sizes.tolist()).items():
            clash[self.slots(first), self.slots(second)] = ~allowed
        clash |= clash.T
        for name, kept in (locked or {}).items():
            element, level = self.locate(name, kept)
            others = np.delete(np.arange(len(clash))[self.slots(element)], level)
            clash[others, others] = True
        return clash

    def confounded(self, unknown: np.ndarray) -> list[list[int]]:
        """Groups of elements whose effects cannot be told apart, from the `unknown` directions of `invert`."""
        if not unknown.size:
            return []
        directions = self.expansion() @ unknown
        # The projection onto these directions links two slots only if some trade-off moves both.
        basis = np.linalg.qr(directions)[0]
        touching = np.abs(basis @ basis.T)[1:, 1:]
        edges = self.starts - 1
        linked = np.add.reduceat(np.add.reduceat(touching, edges, axis=0), edges, axis=1) > TOLERANCE
        _, group = connected_components(linked, directed=False)
        return [np.flatnonzero(group == label).tolist() for label in np.unique(group[linked.diagonal()])]

    def tangled(self, unknown: np.ndarray) -> np.ndarray:
        """For each element, whether it is `confounded` with another."""
        return np.isin(range(len(self.levels)), [at for group in self.confounded(unknown) for at in group])


def level_name(level: object) -> str:
    """A level as text, so that 2, 2.0 and '2' are one level."""
    if isinstance(level, float | np.floating) and float(level).is_integer():
        return str(int(level))
    return str(level).strip()


def invert(information: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pseudo-inverse of X'X, and as columns the directions of weights that the data leave unknown."""
    values, vectors = eigh(information)
    known = values > 1e-11 * values[-1]
    return (vectors[:, known] / values[known]) @ vectors[:, known].T, vectors[:, ~known]
