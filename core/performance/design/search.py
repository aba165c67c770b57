"""The best design that meets every limit, judged by its interval's bad end and kept where there is data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.errors import InputError, quoted
from core.performance.design.explore import nearest_stops
from core.performance.design.responses import PerformanceModel
from core.performance.preparation.domain import LEAST_HOLE
from core.preprocessing import Neighbourhood
from core.study import Progress, part_of, silent
from core.swarm import minimise

Goal = Literal["highest", "lowest", "safest"]
_PARTICLES, _ITERATIONS = 40, 60
# Costs in three tiers: any design that meets the limits beats any that misses one, and that beats any guess.
_MISSES, _OUTSIDE = 1e6, 1e12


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
    """Equal bounds lock a variable. 'safest' seeks the widest margin to the limits of all responses.

    Variables without an effect stay as in `current` where the data allow it.
    """
    if goal == "safest" and not model.has_limits:
        raise InputError("The safest design needs a limit to keep away from. Set one first.")
    box = _box(model, bounds or {})
    usual = {name: regressor.expected(model.designs[:200]) for name, regressor in model.regressors_.items()}
    middle, spreads = usual[response].mean(), {name: values.std() or 1.0 for name, values in usual.items()}

    remoteness = _remoteness(model)

    def cost(designs: np.ndarray) -> np.ndarray:
        outside, margin, value = np.zeros(len(designs)), np.full(len(designs), np.inf), np.zeros(len(designs))
        for name, regressor in model.regressors_.items():
            assessment = regressor.assess(designs)
            interval = assessment.forecast.interval(model.level_)
            outside += assessment.outside.sum(axis=1) + assessment.unusual + assessment.aliased.any(axis=1)
            margin = np.minimum(margin, model.limits[name].margin(interval) / spreads[name])
            if name == response:
                value = middle - interval[:, 0] if goal == "highest" else interval[:, 1] - middle
        outside += remoteness(designs)
        value = -margin if goal == "safest" else value / spreads[response]
        return np.select([outside > 0, margin < 0], [_OUTSIDE * (1 + outside), _MISSES * (1 - margin)], value)

    def settled(candidates: np.ndarray) -> np.ndarray:
        return model.follow(_settable(model, candidates, box))

    known = model.designs[:: len(model.designs) // 500 + 1]
    known = settled(np.vstack([current, np.where(np.isnan(known), current, known)]))
    start = known[np.argsort(cost(known), kind="stable")[: _PARTICLES * 3 // 4]]
    search = minimise(
        lambda candidates: cost(settled(candidates)),
        box,
        "pso",
        particles=_PARTICLES,
        iterations=_ITERATIONS,
        start=start,
        random_state=random_state,
        progress=part_of(progress, 0, 0.8),
    )
    best = settled(np.where(model.influence > 0, search.best, [search.best[0], current]))
    best = best[1] if cost(best)[1] <= cost(best)[0] + 1e-6 else best[0]

    # The swarm stops short of the optimum, so each variable then takes its best value in turn.
    for done in range(3):
        progress(0.8 + done / 15, "Refining")
        for at in model.acting:
            steps = np.ptp(box[at]) * np.linspace(-1, 1, 21) / 6**done
            trials = np.tile(best, (len(steps) + 1, 1))
            trials[1:, at] += steps
            trials = settled(trials)
            best = trials[cost(trials).argmin()]
    final = cost(best[None])[0]
    return BestDesign(best, bool(final < _MISSES), bool(final < _OUTSIDE))


def _remoteness(model: PerformanceModel) -> Callable[[np.ndarray], np.ndarray]:
    """By how much a design is further from the data, in the variables that act, than most rows are from each other.

    This is stricter than the mark of extrapolation, because a search heads for the edge of whatever it is allowed.
    """
    inputs = model.first.inputs_
    acting = (model.influence > 0)[inputs.owners]
    if model.first.is_small_experiment or not acting.any():
        return lambda designs: np.zeros(len(designs))
    points = np.unique(inputs(model.designs[:: len(model.designs) // 2000 + 1])[0][:, acting], axis=0)
    known = Neighbourhood(points, 0.0)
    usual = max(np.quantile(known.nearest(points, 2)[1][:, -1], 0.9), LEAST_HOLE)
    return lambda designs: np.maximum(known.distance(inputs(designs)[0][:, acting]) - usual, 0)


def _box(model: PerformanceModel, bounds: Mapping[str, tuple[float, float]]) -> np.ndarray:
    """(variables, 2): the user's bounds inside the data's range."""
    names = model.schema_.names
    if unknown := [name for name in bounds if name not in [names[at] for at in model.free]]:
        raise InputError(f"Only variables that can be set take bounds, and {quoted(unknown)} cannot.")
    box = np.array([np.nanmin(model.designs, axis=0), np.nanmax(model.designs, axis=0)]).T
    for name, (low, high) in bounds.items():
        column, (least, most) = model.schema_[name], box[names.index(name)]
        if not low <= high:
            raise InputError(
                f"'{name}' needs a lowest value no greater than its highest, not {low:g} and {high:g}."
            )
        if low > most or high < least:
            raise InputError(
                f"'{name}' is held outside the data, which run from {column.show(least)} to {column.show(most)}. "
                "Widen its bounds, unlock it, or add runs there."
            )
        box[names.index(name)] = max(low, least), min(high, most)
    return box


def _settable(model: PerformanceModel, designs: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The nearest designs inside the box with each variable at one of its levels, or at its usual digits."""
    designs = designs.copy()
    for at, (column, (low, high)) in enumerate(zip(model.schema_.columns, box, strict=True)):
        stops = np.array([stop for stop in column.stops if low <= stop <= high])
        if column.stepped and len(stops):
            designs[:, at] = nearest_stops(designs[:, at], stops)
        else:
            designs[:, at] = designs[:, at].round(column.digits).clip(low, high)
    return designs
