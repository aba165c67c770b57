"""Dempster-Shafer rules of combination, over any focal sets and many cases at once."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from core.chunks import CACHED_CELLS, chunks
from core.errors import InputError, quoted
from core.quality.evidence.conjunction import conjoin

RULES = {"dempster": "Dempster", "yager": "Yager", "murphy": "Murphy"}
SUM_TOLERANCE = 0.02  # Printed tables are rounded: one row of the paper's own sums to 0.99.
MAX_SETS = 4096
_ROUNDING = 1e-12  # A remainder computed as 1 - sum can fall this far below zero.

FocalSet = frozenset[Hashable]


@dataclass(frozen=True)
class Combination:
    """Fused evidence: a row a case.

    The columns of `masses` are `focal_sets`: the sets given, in their order, then any other that received
    mass. `conflict` is the mass that the sources' product puts on the empty set, under every rule.
    `total_conflict` marks the cases in which no grade is allowed by all sources. Dempster's rule is
    undefined there, and answers "no idea": all mass on the whole frame.
    """

    masses: np.ndarray
    conflict: np.ndarray
    total_conflict: np.ndarray
    focal_sets: tuple[FocalSet, ...]
    grades: tuple[Hashable, ...]

    def belief(self, sets: Iterable[Any] | None = None) -> np.ndarray:
        """The mass committed to each of `sets` (by default each grade): a lower probability."""
        asked = self._asked(sets)
        return self.masses @ np.array([[focal <= one for one in asked] for focal in self.focal_sets], float)

    def plausibility(self, sets: Iterable[Any] | None = None) -> np.ndarray:
        """The mass that does not rule out each of `sets`: an upper probability."""
        asked = self._asked(sets)
        touches = [[not focal.isdisjoint(one) for one in asked] for focal in self.focal_sets]
        return self.masses @ np.array(touches, float)

    def pignistic(self) -> np.ndarray:
        """Each grade's probability, when every set shares its mass equally among its grades."""
        shares = [[(grade in focal) / len(focal) for grade in self.grades] for focal in self.focal_sets]
        return self.masses @ np.array(shares)

    def _asked(self, sets: Iterable[Any] | None) -> list[FocalSet]:
        if sets is None:
            return [frozenset([grade]) for grade in self.grades]
        asked = [frozenset(_members(one)) for one in sets]
        if unknown := frozenset().union(*asked) - set(self.grades):
            raise InputError(f"No focal set holds {quoted(unknown)}. Ask about {quoted(self.grades)}.")
        return asked


def combine(
    masses: ArrayLike,
    focal_sets: Iterable[Any] | None = None,
    rule: str = "dempster",
    *,
    reliability: ArrayLike | None = None,
) -> Combination:
    """Fuse the sources of each case. `masses` has the shape (cases, sources, focal sets).

    `focal_sets` lists the grades in each set, such as `[{2}, {3}, {2, 3}]`. By default the sets are each
    grade (0, 1, ...) and then the whole frame. Dempster's rule shares the conflict among the sets that
    remain, Yager's gives it to the whole frame, and Murphy's applies Dempster's to the sources' average.
    `reliability`, from 0 to 1 for each source or each case and source, discounts first: a source keeps that
    share of its masses and gives the rest to the whole frame.
    """
    if rule not in RULES:
        raise InputError(f"There is no rule '{rule}'. Choose among {quoted(RULES)}.")
    values = _as_masses(masses)
    cases, sources, given = values.shape
    sets, grades = _read_sets(focal_sets, given)
    trust = None if reliability is None else _as_reliability(reliability, cases, sources)
    frame = frozenset(grades)
    inputs = sets if frame in sets else [*sets, frame]
    whole = inputs.index(frame)
    known, meets = _intersections(inputs, sources)

    fused, agreement = np.empty((cases, len(known))), np.empty(cases)
    total_conflict = np.empty(cases, dtype=bool)
    for rows in chunks(cases, CACHED_CELLS // (sources * len(inputs))):
        block = _normalised(values[rows], rows.start)
        if len(inputs) > given:
            block = np.pad(block, ((0, 0), (0, 0), (0, 1)))
        if trust is not None:
            block *= trust[rows, :, None]
            block[:, :, whole] += 1 - trust[rows]
        total_conflict[rows] = _apply(rule, block, meets, whole, fused[rows], agreement[rows])

    used = [*range(given), *(given + np.flatnonzero(fused[:, given:].any(axis=0)))]
    if len(used) < len(known):
        fused = fused[:, used]
    return Combination(fused, 1 - agreement, total_conflict, tuple(known[index] for index in used), grades)


def _apply(
    rule: str, block: np.ndarray, meets: np.ndarray, whole: int, fused: np.ndarray, agreement: np.ndarray
) -> np.ndarray:
    """Fill `fused` and `agreement` for a block of cases, and mark those in total conflict."""
    conjoin(block, meets, fused, agreement)
    total_conflict = np.einsum("cs->c", fused) == 0
    if rule == "murphy":
        block[:] = np.einsum("csf->cf", block)[:, None] / block.shape[1]
        conjoin(block, meets, fused, np.empty_like(agreement))
    elif rule == "yager":
        fused *= agreement[:, None]
        fused[:, whole] += 1 - agreement
    else:
        fused[total_conflict, whole] = 1.0
    return total_conflict


def _as_masses(masses: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(masses, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(
            "Masses must be numbers, with the same sources for every case and the same sets for every source."
        ) from error
    if values.ndim != 3 or 0 in values.shape[1:]:
        raise InputError(
            f"Expected masses of shape (cases, sources, focal sets), found {values.shape}. "
            "For a single case, pass [masses]."
        )
    return values


def _as_reliability(reliability: ArrayLike, cases: int, sources: int) -> np.ndarray:
    try:
        trust = np.broadcast_to(np.asarray(reliability, dtype=float), (cases, sources))
    except (TypeError, ValueError) as error:
        raise InputError(f"Give one reliability, from 0 to 1, for each of the {sources} sources.") from error
    outside = ~((trust >= 0) & (trust <= 1))
    if outside.any():
        case, source = np.argwhere(outside)[0]
        raise InputError(
            f"{_place(case, source)}: expected a reliability from 0 to 1, found {trust[case, source]:g}."
        )
    return trust


def _normalised(block: np.ndarray, first_case: int) -> np.ndarray:
    if fault := first_fault(block):
        case, source, cause = fault
        raise InputError(f"{_place(first_case + case, source)}: {cause}")
    scaled = np.maximum(block, 0.0, order="C")
    scaled /= np.einsum("csf->cs", scaled)[:, :, None]
    return scaled


def first_fault(masses: np.ndarray) -> tuple[int, int, str] | None:
    """The case and source of the first masses that cannot be used, and what is wrong with them."""
    totals = np.einsum("csf->cs", masses)
    sums_to_one = np.abs(totals - 1) <= SUM_TOLERANCE + _ROUNDING
    if masses.min() >= -_ROUNDING and sums_to_one.all():
        return None
    case, source = np.argwhere(~(sums_to_one & (masses >= -_ROUNDING).all(axis=2)))[0]
    row = masses[case, source]
    if not np.isfinite(row).all():
        return case, source, "a mass is empty or infinite. Give 0 to a set that has no support."
    if row.min() < -_ROUNDING:
        return case, source, f"a mass is negative ({row.min():g}). Masses lie between 0 and 1."
    remedy = "Give what is left to the whole frame" if row.sum() < 1 else "Scale them down"
    return case, source, f"the masses sum to {row.sum():.4g}, not 1. {remedy}."


def _place(case: int, source: int) -> str:
    return f"Case {case + 1}, source {source + 1} (masses[{case}, {source}])"


def _members(focal_set: Any) -> list[Hashable]:
    if isinstance(focal_set, str) or not isinstance(focal_set, Iterable):
        return [focal_set]
    if isinstance(focal_set, set | frozenset):
        return sorted(focal_set, key=str)
    return list(focal_set)


def _read_sets(focal_sets: Iterable[Any] | None, given: int) -> tuple[list[FocalSet], tuple[Hashable, ...]]:
    if focal_sets is None:
        if given < 3:
            raise InputError(
                f"Found {given} masses a source. Without `focal_sets`, give one for each of at least two "
                "grades and a last one for the whole frame."
            )
        focal_sets = [*range(given - 1), range(given - 1)]
    listed = [_members(one) for one in focal_sets]
    sets = [frozenset(members) for members in listed]
    if len(sets) != given:
        raise InputError(f"Found {len(sets)} focal sets but {given} masses a source. Give one mass a set.")
    seen: dict[FocalSet, int] = {}
    for position, one in enumerate(sets, start=1):
        if not one:
            raise InputError(f"Focal set {position} is empty. Every set needs at least one grade.")
        if seen.setdefault(one, position) != position:
            raise InputError(f"Focal sets {seen[one]} and {position} are the same set. Add up their masses.")
    # Grades that stand alone set the order, so that results line up with the columns given.
    alone_first = sorted(listed, key=lambda members: len(members) > 1)
    return sets, tuple(dict.fromkeys(grade for members in alone_first for grade in members))


def _intersections(inputs: Sequence[FocalSet], sources: int) -> tuple[list[FocalSet], np.ndarray]:
    """Every set that this many sources can reach, and where each one's intersection with each input stands."""
    known = list(inputs)
    positions = {one: position for position, one in enumerate(known)}
    meets: list[list[int]] = []
    for _ in range(sources - 1):
        for reached in known[len(meets) :]:
            row = []
            for one in inputs:
                meet = reached & one
                if meet and meet not in positions:
                    positions[meet] = len(known)
                    known.append(meet)
                row.append(positions.get(meet, -1))
            meets.append(row)
            if len(known) > MAX_SETS:
                raise InputError(
                    f"These focal sets intersect in more than {MAX_SETS:,} ways. Use fewer overlapping sets."
                )
    table = np.full((len(known), len(inputs)), -1, dtype=np.int64)
    if meets:
        table[: len(meets)] = meets
    return known, table
