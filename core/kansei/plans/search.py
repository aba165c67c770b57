"""What plans of ratings and of choices share: the forms that may be shown, and the search among them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, helmert

from core.errors import InputError, quoted
from core.kansei.forms.design import Design, invert, level_name
from core.plans import exchange
from core.rules import Forbidden
from core.tables import as_labels


def allowed_design(
    elements: Mapping[str, Sequence[object]], forbidden: Iterable[Forbidden], headings: Sequence[str]
) -> tuple[Design, np.ndarray]:
    """The levels that can be shown, and which of their slots clash. `headings` are the plan's own columns."""
    design = Design({name: [level_name(level) for level in levels] for name, levels in elements.items()})
    for name, levels in design.levels.items():
        if name in headings:
            raise InputError(
                f"The questionnaire has its own column '{name}'. Give that element another name."
            )
        if len(levels) < 2 or len(set(levels)) < len(levels):
            raise InputError(
                f"'{name}' needs two or more different levels, but has {quoted(levels) or 'none'}. "
                "Put a comma and a space, or a semicolon, between them."
            )
        read_back = as_labels(pd.Series(levels))
        if (blank := read_back.isna()).any():
            raise InputError(
                f"The level {quoted(compress(levels, blank))} of '{name}' would be read back as an empty cell. "
                "Call it something else, such as 'None'."
            )
        if (alike := read_back.duplicated(keep=False)).any():
            raise InputError(
                f"The levels {quoted(compress(levels, alike))} of '{name}' would be read back as one. Rename one."
            )
    clash = design.clashes(forbidden)
    kept = ~clash.diagonal()
    left = {
        name: [level for level, stays in zip(levels, kept[design.slots(at)], strict=True) if stays]
        for at, (name, levels) in enumerate(design.levels.items())
    }
    if empty := [name for name, levels in left.items() if not levels]:
        raise InputError(f"Every level of {quoted(empty)} is ruled out. Allow one, or remove the element.")
    if max(map(len, left.values())) < 2:
        raise InputError("Only one form is left, so there is nothing to compare. Allow another level.")
    return Design(left), clash[kept][:, kept]


def orthonormal_coding(design: Design) -> np.ndarray:
    """(slots, parameters), scaled so that an orthogonal array has X'X = rows · identity."""
    return block_diag([[1.0]], *(helmert(size).T * np.sqrt(size) for size in design.sizes))


def random_forms(design: Design, rows: int, clash: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Distinct forms that break no rule; fewer than `rows` if no more turn up."""
    slots = np.zeros((max(20 * rows, 2000), 0), dtype=int)
    for element in range(len(design.sizes)):
        levels = np.arange(len(clash))[design.slots(element)]
        allowed = clash[:, levels][slots].sum(axis=1) == 0
        picked = levels[(random.random(allowed.shape) + allowed).argmax(axis=1)]
        slots = np.column_stack([slots, picked])[allowed.any(axis=1)]
    if not len(slots):
        raise InputError("Every form holds a forbidden pair. Allow one of the pairs.")
    return random.permutation(np.unique(slots - design.starts, axis=0))[:rows]


def improve(
    design: Design,
    forms: np.ndarray,
    clash: np.ndarray,
    allows: Callable[[int, np.ndarray], bool],
    passes: int,
    blocks: np.ndarray | None = None,
    known: np.ndarray | None = None,
) -> None:
    """Coordinate exchange, in place: give a form the one other level that most raises det(X'X), until none does.

    `allows(row, form)` may refuse a change. `blocks` are further columns of X, and `known` is added to X'X.
    """
    coding, starts = orthonormal_coding(design), design.starts
    coded = design.indicators(forms) @ coding
    if blocks is not None:
        coded, coding = np.hstack([coded, blocks]), np.pad(coding, ((0, 0), (0, blocks.shape[1])))
    owner = np.repeat(np.arange(len(starts)), design.sizes)

    def offers(row: int) -> tuple[np.ndarray, np.ndarray]:
        slots = forms[row] + starts
        return coded[row] + coding[1:] - coding[slots[owner]], clash[1:, slots].sum(axis=1) > 0

    def accept(row: int, offer: int) -> bool:
        new, element = forms[row].copy(), owner[offer]
        new[element] = offer + 1 - starts[element]
        if not allows(row, new):
            return False
        forms[row] = new
        return True

    exchange(coded, offers, accept, passes, known)


def tangled(design: Design, coded: np.ndarray) -> list[str]:
    """The elements whose effects an effect-coded model matrix cannot tell apart."""
    return list(compress(design.elements, design.tangled(invert(coded.T @ coded)[1])))


def numbered(design: Design, forms: Iterable[Mapping[str, str]], clash: np.ndarray) -> np.ndarray | None:
    """Named forms as level numbers, if they show all of the design's levels, no others, and no forbidden pair."""
    listed, levels = list(forms), design.levels
    shown = {choice for form in listed for choice in form.items()}
    if any(form.keys() != levels.keys() for form in listed) or shown != {
        (name, level) for name, each in levels.items() for level in each
    }:
        return None
    numbers = np.array([[each.index(form[name]) for name, each in levels.items()] for form in listed])
    marks = design.indicators(numbers)
    return None if ((marks @ clash) * marks).any() else numbers
