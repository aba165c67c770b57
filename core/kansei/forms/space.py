"""The forms that the search may offer, given a survey, rules and locks."""

from collections.abc import Iterable, Mapping

import numpy as np

from core.errors import InputError
from core.kansei.forms.design import Design
from core.kansei.forms.numbers import number_in
from core.kansei.forms.search import Space
from core.kansei.surveys.survey import Survey
from core.rules import Forbidden

# The steps of all the free numbers together. With three or more numbers, each is searched more coarsely.
_MOST_STEPS = 4096
_MOST_SURVEYED = 2000


def _marks(design: Design, group: list[int], values: np.ndarray) -> np.ndarray:
    """The slots that a group of elements sets, for each row of their values."""
    forms = np.zeros((len(values), len(design.levels)))
    forms[:, group] = values
    own = np.r_[False, np.repeat(np.isin(range(len(design.levels)), group), design.sizes)]
    return design.indicators(forms) * own


def space_of(
    survey: Survey,
    unknown: np.ndarray,
    forbidden: Iterable[Forbidden] = (),
    locked: Mapping[str, object] | None = None,
) -> Space:
    """Confounded elements are chosen together, as they were surveyed. A free number stays in its surveyed range."""
    design, locks = survey.design, dict(locked or {})
    numbers, tangled = design.continuous, design.confounded(unknown)
    held = {}
    for at, column in numbers.items():
        if column.name in locks:
            if (value := number_in(lock := locks.pop(column.name))) is None:
                raise InputError(f"'{column.name}' is continuous. Lock it at a number, not at '{lock}'.")
            held[at] = value
    clash = design.clashes(forbidden, locks)
    unit = np.eye(len(clash))
    groups = [unit[:1]]
    for group in tangled:
        shown = np.unique(survey.forms[:, group], axis=0)
        for at in held.keys() & set(group):
            shown = shown[shown[:, group.index(at)] == held[at]]
        # Two numbers that move together may have been shown in more combinations than can be searched.
        step = 1 + len(shown) // _MOST_SURVEYED if numbers.keys() >= set(group) else 1
        groups.append(_marks(design, group, shown[::step]))
    free = sorted(set(range(len(design.levels))).difference(*tangled))
    groups += [unit[design.slots(at)] for at in free if at not in numbers]
    dials = [at for at in free if at in numbers]
    most = max(round(_MOST_STEPS ** (1 / max(len(set(dials) - set(held)), 1))), 2)
    for at in dials:
        stops = np.array([held[at]] if at in held else numbers[at].stops)
        some = np.linspace(0, len(stops) - 1, min(most, len(stops))).round().astype(int)
        groups.append(_marks(design, [at], stops[some, None]))
    return Space.build(groups, clash, len(dials))
