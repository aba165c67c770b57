"""Planned experiments over a problem's variables, under its limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.performance.design.acquisition import buildable
from core.performance.design.loop import trial_space
from core.performance.design.problem import Problem
from core.performance.design.space import Space
from core.performance.experiments.planning import fill_gaps, plan_experiments
from core.performance.experiments.plans import (
    box_behnken_plan,
    central_composite_plan,
    factorial_plan,
    numbered,
    optimal_plan,
)
from core.store import stored

Kind = Literal[
    "goal", "list", "gaps", "optimal", "factorial", "fraction", "composite", "box-behnken", "hypercube"
]
_USUAL_RUNS = {"goal": 5, "list": 5, "gaps": 20, "hypercube": 20}


@stored("performance.factor")
@dataclass(frozen=True)
class Factor:
    """A variable of a plan, with its levels as they were typed: '150; 250' or 'Oak; Ash; Fir'."""

    name: str
    levels: str = ""

    def read(self) -> list[Any]:
        levels = [level.strip() for level in self.levels.split(";") if level.strip()]
        if len(levels) < 2:
            raise InputError(f"Give '{self.name}' two or more levels, such as '10; 20'.")
        numbers = pd.to_numeric(pd.Series(levels), errors="coerce")
        return sorted(numbers.tolist()) if np.isfinite(numbers).all() else levels


@stored("performance.plan")
@dataclass(frozen=True)
class Plan:
    """How the next trials are chosen. The classical kinds take `factors`, which may be those of any product."""

    kind: Kind = "goal"
    runs: int | None = None
    """None is the usual number for the kind."""
    factors: tuple[Factor, ...] = ()
    """By default, the variables that the limits leave free."""
    blocks: int = 1
    replicates: int = 1
    centre_points: int | None = None
    terms: Literal["linear", "interactions", "quadratic"] = "quadratic"

    @property
    def count(self) -> int:
        """For the kinds whose length does not follow from their factors."""
        return _USUAL_RUNS[self.kind] if self.runs is None else self.runs


def free_factors(problem: Problem) -> tuple[Factor, ...]:
    """The variables that the limits leave free, each with its options or its two ends."""
    space, factors = trial_space(problem), []
    for at in space.moving:
        column = space.schema.columns[at]
        values = space.among.get(at, column.stops if column.levels else space.box[at])
        levels = (column.show(value) if column.levels else f"{value:.12g}" for value in values)
        factors.append(Factor(column.name, "; ".join(levels)))
    return tuple(factors)


def planned(problem: Problem, plan: Plan, random_state: int = 0) -> pd.DataFrame:
    """A row a run, in the order in which to make them."""
    space, random = trial_space(problem), np.random.default_rng(random_state)
    if plan.kind == "optimal":
        return _optimal(problem, space, plan, random)
    if plan.kind == "gaps":
        return _gaps(problem, space, plan.count, random)
    listed = plan.factors or free_factors(problem)
    factors = {each.name: each.read() for each in listed}
    if len(factors) < len(listed):
        raise InputError("Each variable needs a name of its own.")
    table = _classical(factors, plan, random_state)
    if not {*factors} <= {*space.names}:
        return table
    # A plan for this product also says where its other variables stay.
    designs = np.tile(space.settle(problem.current[None]), (len(table), 1))
    for name in factors:
        designs[:, space.names.index(name)] = space.schema[name].encode(table[name])[0]
    whole = space.schema.decode(problem.model.follow(designs)).set_axis(table.index)
    whole[list(factors)] = table[list(factors)]
    return pd.concat([table.drop(columns=list(factors)), whole], axis=1)


def broken_by(problem: Problem, table: pd.DataFrame) -> list[str]:
    """The limits on variables and formulas that some run of a classical plan breaks."""
    space = trial_space(problem)
    if not {*space.names} <= {*table.columns}:
        return []
    values = space.values(space.schema.encode(table).values)
    counts = {each.text: int((each.excess(values) > 0).sum()) for each in space.conditions}
    return [f"{text} ({count} of the runs)" for text, count in counts.items() if count]


def _classical(factors: Mapping[str, Sequence[Any]], plan: Plan, seed: int) -> pd.DataFrame:
    more: dict[str, Any] = {"random_state": seed}
    if plan.kind == "hypercube":
        if named := [name for name, levels in factors.items() if isinstance(levels[0], str)]:
            raise InputError(f"A Latin hypercube needs numbers, but {quoted(named)} has names.")
        return plan_experiments(
            {name: (each[0], each[-1]) for name, each in factors.items()}, plan.count, seed
        )
    if plan.centre_points is not None:
        more["centre_points"] = plan.centre_points
    if plan.kind == "box-behnken":
        return box_behnken_plan(factors, **more)
    if plan.kind == "composite":
        return central_composite_plan(factors, blocks=plan.blocks, **more)
    runs = None
    if plan.kind == "fraction":
        # The shortest in which no main effect is aliased with an interaction of two factors.
        runs = plan.runs or min(2 ** len(factors), 2 ** (2 * len(factors) - 1).bit_length())
    return factorial_plan(factors, runs, replicates=plan.replicates, blocks=plan.blocks, **more)


def _optimal(problem: Problem, space: Space, plan: Plan, random: np.random.Generator) -> pd.DataFrame:
    """The candidates are corners and middles of the ranges, the edges of the limits, and designs in between."""
    inside = buildable(space, problem.current[None], 300, random)
    ends = space.box[:, 0] + np.ptp(space.box, axis=1) * random.integers(3, size=(1500, len(space.box))) / 2
    named = [bool(column.levels) for column in space.schema.columns]
    ends, near = (
        space.settle(np.where(named, space.sample(1500, random), ends)),
        inside[random.integers(len(inside), size=1500)],
    )
    for _ in range(10):
        middle = space.settle((near + ends) / 2)
        near = np.where(
            (space.breach(ends) == 0)[:, None],
            ends,
            np.where((space.breach(middle) == 0)[:, None], middle, near),
        )
        ends = np.where(
            (space.breach(ends) == 0)[:, None] | (space.breach(middle) == 0)[:, None], ends, middle
        )
    designs = np.unique(np.vstack([inside, near]), axis=0)
    if not len(space.moving):
        raise InputError("The limits and locks leave no variable free to plan for.")
    names = [space.names[at] for at in space.moving]
    candidates = space.schema.decode(designs)
    width = sum(space.schema.widths[at] for at in space.moving)
    terms = (
        1
        + width
        + {"linear": 0, "interactions": width * (width - 1) // 2}.get(plan.terms, width * (width + 1) // 2)
    )
    chosen = optimal_plan(
        candidates[names], plan.runs or terms + 5, plan.terms, random_state=int(random.integers(2**31))
    )
    whole = chosen.merge(candidates.drop_duplicates(names), "left", names)
    return whole[space.names].set_axis(chosen.index)


def _gaps(problem: Problem, space: Space, runs: int, random: np.random.Generator) -> pd.DataFrame:
    """A Latin hypercube around the data. A run that breaks a limit gives way to the furthest allowed design."""
    model = problem.model
    bounds = {name: (low, high) for name, (low, high) in zip(space.names, space.box, strict=True)}
    designs = space.settle(model.encode(fill_gaps(model, runs, bounds)).values)
    if (broken := space.breach(designs) > 0).any():
        allowed = buildable(space, designs, 1000, random)
        unit, gaps = space.unit(allowed), np.full(len(allowed), np.inf)
        for other in space.unit(np.vstack([model.designs[:2000], designs[~broken]])):
            gaps = np.fmin(gaps, np.linalg.norm(unit - other, axis=1))
        for row in np.flatnonzero(broken):
            designs[row] = allowed[gaps.argmax()]
            gaps = np.minimum(gaps, np.linalg.norm(unit - unit[gaps.argmax()], axis=1))
    return numbered(space.schema.decode(designs))
