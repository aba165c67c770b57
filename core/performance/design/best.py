"""The best designs within a brief's limits: one that is sure to work, and a bolder one that a trial could confirm."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from core.errors import InputError, quoted
from core.performance.design.conditions import Aim, Condition, Goal
from core.performance.design.conflicts import conflicting, in_words
from core.performance.design.problem import Problem
from core.performance.design.responses import PerformanceModel
from core.performance.design.scoring import MISSES, OUTSIDE
from core.performance.design.search import Search
from core.study import Progress, part_of, silent


@dataclass(frozen=True)
class BestDesigns:
    """Rows of encoded designs: one for one goal, and several for a trade-off. Either kind may have none."""

    sure: np.ndarray
    """Their whole intervals meet every limit. Except in an experiment, they promise little more than was measured."""
    bolder: np.ndarray
    """Their predictions meet every limit."""

    @property
    def kinds(self) -> dict[str, np.ndarray]:
        """Those that were found, under their labels."""
        return {kind: rows for kind, rows in (("Sure", self.sure), ("Bolder", self.bolder)) if len(rows)}


def sure_designs(problem: Problem, random_state: int = 0, progress: Progress = silent) -> np.ndarray:
    """The `sure` ones of `best_designs`."""
    designs, cost = Search(problem, problem.conditions, False, random_state).front(problem.current, progress)
    return designs[:0] if cost else designs


def best_designs(problem: Problem, random_state: int = 0, progress: Progress = silent) -> BestDesigns:
    """Both kinds lie inside the data. If there is neither, the limits that cannot hold together are named."""
    sure = sure_designs(problem, random_state, part_of(progress, 0, 0.5))
    search = Search(problem, problem.conditions, True, random_state)
    bolder, cost = search.front(np.vstack([problem.current, sure]), part_of(progress, 0.5, 1))
    if cost:
        raise InputError(_conflict(problem, bolder[0], random_state, progress))
    return BestDesigns(sure, bolder)


def _conflict(problem: Problem, closest: np.ndarray, random_state: int, progress: Progress) -> str:
    def can_hold(conditions: list[Condition]) -> bool:
        progress(1, "Finding the limits that conflict")
        search = Search(problem, conditions, True, random_state)
        return (
            search.run(lambda losses: losses[:, 0], np.vstack([search.start, closest]), 0.7, MISSES)[1][0]
            < MISSES
        )

    model, conflict = problem.model, conflicting(problem.conditions, can_hold)
    if not conflict:
        return "No design inside the data gives the goal a value. Check its formula."
    text = in_words(conflict, "inside the data")
    for name in dict.fromkeys(each.formula.column for each in conflict if each.formula.column):
        column = model.measured[name] if name in model.regressors_ else model.schema_[name]
        if not column.levels:
            text += f" The data have {name} from {column.show(column.low)} to {column.show(column.high)}."
    return text


@dataclass(frozen=True)
class BestDesign:
    """`design` is the best found, or failing that the one that comes closest."""

    design: np.ndarray
    meets_limits: bool
    within_data: bool


def best_design(
    model: PerformanceModel,
    response: str,
    goal: Goal,
    current: np.ndarray,
    bounds: Mapping[str, tuple[float, float]] | None = None,
    random_state: int = 0,
    progress: Progress = silent,
) -> BestDesign:
    """The sure design for one goal. Equal bounds lock a variable, and 'safest' seeks the widest margin."""
    problem = Problem(model, (Aim(response, goal),), current)
    for name, (low, high) in (bounds or {}).items():
        if name not in model.schema_.names or not low <= high:
            raise InputError(
                f"Bounds need a variable, and a lowest value up to its highest: see {quoted([name])}."
            )
        if low > model.schema_[name].high or high < model.schema_[name].low:
            raise InputError(f"'{name}' is held outside the data. Widen its bounds, or add runs there.")
        problem = replace(problem, extra=(*problem.extra, Condition.on(name, low, high)))
    designs, cost = Search(problem, problem.conditions, False, random_state).front(current, progress)
    return BestDesign(designs[0], bool(cost < MISSES), bool(cost < OUTSIDE))
