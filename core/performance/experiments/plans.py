"""Plans for designed experiments. Each is a table of runs in random order, numbered from 1."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd
import pyDOE3

from core.errors import InputError, quoted
from core.performance.experiments.fractions import fraction, split_into_blocks
from core.performance.experiments.terms import parse_terms
from core.plans import d_efficiency, exchange

# Each factor's levels: numbers, of which most plans take the lowest and the highest, or names.
Factors = Mapping[str, Sequence[Any]]
MOST_RUNS = 500
MODELS = ("linear", "interactions", "quadratic")
_MOST_CANDIDATES = 4000


def factorial_plan(
    factors: Factors,
    runs: int | None = None,
    *,
    replicates: int = 1,
    blocks: int = 1,
    centre_points: int = 0,
    random_state: int = 0,
) -> pd.DataFrame:
    """Every combination of the levels or, given fewer `runs`, the least aliased two-level fraction found.

    Blocks are whole replicates where they can be, and otherwise split a two-level plan along its highest
    interactions. `centre_points` are added to each block.
    """
    sizes = _checked(factors, 1)
    if min(replicates, blocks) < 1 or centre_points < 0:
        raise InputError("A plan has one replicate and one block or more, and zero or more centre points.")
    runs = prod(sizes) if runs is None else runs
    check_length(runs * replicates + blocks * centre_points)
    if set(sizes) == {2}:
        steps = fraction(len(sizes), runs)
    elif runs == prod(sizes):
        steps = pyDOE3.fullfact(sizes).astype(int)
    else:
        raise InputError(
            f"Only two-level factors make a fraction. These need all {prod(sizes):,} runs, or an optimal plan."
        )

    if replicates % blocks == 0:
        block = np.repeat(np.arange(replicates) % blocks, runs)
    elif set(sizes) == {2}:
        parts = blocks // replicates if blocks % replicates == 0 else blocks
        within = split_into_blocks(steps, parts)
        block = np.concatenate([within + parts * each for each in range(replicates)]) % blocks
    else:
        raise InputError(
            f"With more than two levels, each block is a whole replicate: ask for {blocks} replicates."
        )
    steps = np.tile(steps, (replicates, 1))
    plan = pd.DataFrame(
        {name: [levels[at] for at in steps[:, index]] for index, (name, levels) in enumerate(factors.items())}
    )
    if centre_points:
        centres = _at(factors, np.zeros((blocks * centre_points, len(sizes))), "Centre points need")
        plan, block = pd.concat([plan, centres]), np.r_[block, np.repeat(np.arange(blocks), centre_points)]
    return _in_random_order(plan, random_state, block)


def central_composite_plan(
    factors: Factors, *, axial: str = "faces", centre_points: int = 4, blocks: int = 1, random_state: int = 0
) -> pd.DataFrame:
    """A factorial, axial runs and centre points, for a quadratic model. No run leaves the factors' ranges.

    Axial runs lie on the cube's `faces`. If `rotatable`, the corners move inwards, so that the precision is the
    same in every direction. With two `blocks`, the axial runs are the second, and both share the centre points.
    """
    count = len(_checked(factors, 2, 8))
    if axial not in ("faces", "rotatable") or blocks not in (1, 2) or centre_points < blocks:
        raise InputError(
            "A central composite has axial runs that are 'faces' or 'rotatable', 1 or 2 blocks, and a centre "
            "point or more for each block."
        )
    # From five factors on, a fraction still tells all interactions apart.
    corners = 2.0 * fraction(count, {5: 16, 6: 32, 7: 64, 8: 64}.get(count, 2**count)) - 1
    check_length(len(corners) + 2 * count + centre_points)
    reach = len(corners) ** 0.25 if axial == "rotatable" else 1.0
    coded = np.vstack([corners / reach, np.eye(count), -np.eye(count), np.zeros((centre_points, count))])
    block = np.r_[np.zeros(len(corners), int), np.ones(2 * count, int), np.arange(centre_points) % 2] % blocks
    return _in_random_order(_at(factors, coded, "A central composite needs"), random_state, block)


def box_behnken_plan(factors: Factors, *, centre_points: int = 3, random_state: int = 0) -> pd.DataFrame:
    """Runs at the middles of the cube's edges, for a quadratic model where the corners are unsafe."""
    count = len(_checked(factors, 3, 7))
    if centre_points < 1:
        raise InputError(
            "A Box-Behnken plan needs a centre point or more, or its squares cannot be estimated."
        )
    check_length(2 * count * (count - 1) + centre_points)
    coded = pyDOE3.bbdesign(count, centre_points)
    return _in_random_order(_at(factors, coded, "A Box-Behnken plan needs"), random_state)


def optimal_plan(
    candidates: pd.DataFrame, runs: int, model: str = "quadratic", *, random_state: int = 0
) -> pd.DataFrame:
    """The `runs` among the allowed `candidates` that estimate a model best (D-optimal). A run may be repeated.

    `model` is one of `MODELS`, or terms such as 'A; B; A * B'. Whatever the candidates themselves cannot tell
    apart, as under a mixture's fixed sum, needs no runs.
    """
    check_length(runs)
    random, allowed = np.random.default_rng(random_state), candidates.dropna().drop_duplicates()
    if len(allowed) < 2:
        raise InputError(
            f"A plan needs two or more different allowed runs to choose from, not {len(allowed)}."
        )
    allowed = allowed.iloc[random.permutation(len(allowed))[:_MOST_CANDIDATES]]
    left, sizes, _ = np.linalg.svd(_model_matrix(allowed, model), full_matrices=False)
    offered = left[:, sizes > 1e-7 * sizes[0]] * np.sqrt(len(allowed))
    if runs < offered.shape[1]:
        raise InputError(
            f"This model has {offered.shape[1]} coefficients, so it needs at least that many runs, not {runs}. "
            "Add runs, or choose a simpler model."
        )

    def improved(chosen: np.ndarray) -> np.ndarray:
        def accept(row: int, offer: int) -> bool:
            chosen[row] = offer
            return True

        exchange(offered[chosen], lambda _: (offered, None), accept, 20)
        return chosen

    tries = int(np.clip(1e8 // (runs * offered.size * offered.shape[1]), 1, 12))
    plans = [improved(random.integers(len(offered), size=runs)) for _ in range(tries)]
    return _in_random_order(
        allowed.iloc[max(plans, key=lambda rows: d_efficiency(offered[rows]))], random_state
    )


def _model_matrix(table: pd.DataFrame, model: str) -> np.ndarray:
    coded = []
    for _, cells in table.items():
        if pd.api.types.is_numeric_dtype(cells):
            values = cells.to_numpy(dtype=float)[:, None]
            coded.append((values - values.mean()) / (np.ptp(values) or 1.0))
        else:
            coded.append(pd.get_dummies(cells).to_numpy(dtype=float))
    places = range(len(coded))
    terms: list[tuple[int, ...]] = [(at,) for at in places]
    if model not in MODELS:
        terms = parse_terms(model, list(map(str, table.columns)))
    elif model != "linear":
        terms += [*combinations(places, 2), *((at, at) for at in places if model == "quadratic")]
    columns = (np.prod(each, axis=0) for term in terms for each in product(*(coded[at].T for at in term)))
    return np.column_stack([np.ones(len(table)), *columns])


def _checked(factors: Factors, fewest: int, most: int = 24) -> list[int]:
    """Each factor's number of levels."""
    if not fewest <= len(factors) <= most:
        raise InputError(f"This plan takes {fewest} to {most} factors, not {len(factors)}.")
    for name, levels in factors.items():
        if isinstance(levels, str) or not 2 <= len(set(levels)) == len(levels) or pd.isna(list(levels)).any():
            raise InputError(
                f"'{name}' needs two or more different levels, such as its lowest and highest value."
            )
    return [len(levels) for levels in factors.values()]


def check_length(runs: int) -> None:
    """Refuse a plan of too few or too many runs."""
    if not 2 <= runs <= MOST_RUNS:
        raise InputError(f"A plan has 2 to {MOST_RUNS} runs, not {runs:,}.")


def _at(factors: Factors, coded: np.ndarray, needs: str) -> pd.DataFrame:
    """Runs from -1 to 1, in the factors' own units. The ends stay as they were given."""
    if named := [name for name, levels in factors.items() if any(isinstance(level, str) for level in levels)]:
        raise InputError(
            f"{needs} numbers, but {quoted(named)} has names. Choose a factorial or an optimal plan."
        )
    plan = {}
    for (name, levels), column in zip(factors.items(), coded.T, strict=True):
        low, high = min(levels), max(levels)
        values = np.interp(column, [-1, 1], [low, high])
        plan[name] = np.where(
            np.abs(column) == 1, values, values.round(3 - int(np.floor(np.log10(high - low))))
        )
    return pd.DataFrame(plan)


def _in_random_order(plan: pd.DataFrame, seed: int, block: np.ndarray | None = None) -> pd.DataFrame:
    """Shuffled within each block, so that a drift over time passes for no factor's effect."""
    order = np.random.default_rng(seed).permutation(len(plan))
    if block is not None and block.any():
        if "Block" in plan:
            raise InputError("A plan with blocks has its own column 'Block'. Give that factor another name.")
        plan, order = (
            plan.assign(Block=block + 1)[["Block", *plan]],
            order[np.argsort(block[order], kind="stable")],
        )
    return numbered(plan.iloc[order])


def numbered(runs: pd.DataFrame, first: int = 1) -> pd.DataFrame:
    """The runs under their numbers."""
    return runs.set_axis(pd.RangeIndex(first, first + len(runs), name="Run"))
