"""What a design costs a search: by its goals, the limits that it misses and its distance from the data."""

from collections.abc import Callable, Sequence

import numpy as np

from core.errors import InputError
from core.performance.design.conditions import Condition, corners
from core.performance.design.problem import Problem
from core.performance.design.responses import PerformanceModel
from core.performance.design.space import Space
from core.performance.preparation.domain import LEAST_HOLE
from core.preprocessing import Neighbourhood

# Costs in tiers: a design that meets the limits beats one that misses, which beats a guess, and then the unbuildable.
MISSES, OUTSIDE, _UNBUILDABLE = 1e3, 1e6, 1e9
# In standard deviations of the goal, for each by which a limit is missed.
_PRICE = 2.0
_MOST_PLANNED = 200
Joined = Callable[[np.ndarray], np.ndarray]
"""From (designs, goals) of losses to one for each design."""


class Scorer:
    """A design is judged by the bad end of its intervals or, if `bold`, by its predictions."""

    def __init__(self, problem: Problem, conditions: Sequence[Condition], bold: bool) -> None:
        self.model, self.aims, self.bold = problem.model, problem.aims, bold
        said, model = problem.model.requirements, problem.model
        exact, self.measured = said.parted(conditions)
        self.space = Space(model.schema_, model.designs, model.dependents_, exact)
        self.quantities = said.quantities(self.aims)
        self.is_exact = all(each and not said.is_measured(each) for each in self.quantities)
        if None in self.quantities and not said.parted(problem.conditions)[1]:
            raise InputError("The safest design needs a limit to keep away from. Set one first.")
        self.remoteness = None if bold else _remoteness(model)
        some = model.designs[:: len(model.designs) // 100 + 1]
        usual = self.space.values(some) | {
            name: each.expected(some) for name, each in model.regressors_.items()
        }
        self.spreads = [_spread(each.formula(usual))[1] for each in self.measured]
        self.scales = np.array(
            [
                _spread(aim.loss(each(usual))) if each else (0, 1)
                for aim, each in zip(self.aims, self.quantities, strict=True)
            ]
        ).T

    def losses(self, designs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How far each design is outside the data and short of the limits, and (designs, goals) of losses."""
        values, intervals, outside = self.space.values(designs), {}, np.zeros(len(designs))
        for name, regressor in self.model.regressors_.items():
            found = regressor.assess(designs)
            values[name], intervals[name] = (
                found.forecast.prediction,
                found.forecast.interval(self.model.level_),
            )
            outside += found.outside.sum(axis=1) + found.unusual + found.aliased.any(axis=1)
            if self.remoteness:
                outside += found.overreach
        if self.remoteness:
            outside += self.remoteness(designs)
        intervals = {} if self.bold else intervals
        margin, short = np.full(len(designs), np.inf), np.zeros(len(designs))
        for each, spread in zip(self.measured, self.spreads, strict=True):
            excess = np.nan_to_num(
                each.excess(corners(each.formula, values, intervals)).max(axis=0) / spread, nan=10
            )
            # The allowance for rounding is taken back, so that the verdict agrees.
            margin, short = np.minimum(margin, -excess), short + np.maximum(excess + 1e-6, 0)
        return outside, short, self._goals(values, intervals, margin)

    def _goals(
        self, values: dict[str, np.ndarray], intervals: dict[str, np.ndarray], margin: np.ndarray
    ) -> np.ndarray:
        losses = []
        for aim, quantity in zip(self.aims, self.quantities, strict=True):
            if quantity is None:
                losses.append(-np.minimum(margin, 100))
                continue
            found = quantity(corners(quantity, values, intervals))
            # A target is hit by the prediction, and a narrow interval only breaks ties.
            near = aim.loss(found[0]) + 0.05 * np.ptp(found, axis=0)
            losses.append(near if aim.goal == "near" else aim.loss(found).max(axis=0))
        return np.nan_to_num((np.array(losses).T - self.scales[0]) / self.scales[1], nan=1e9)

    def cost(
        self, joined: Joined, designs: np.ndarray, to_beat: np.ndarray, *, lenient: bool = False
    ) -> np.ndarray:
        """If `lenient`, a miss only adds to the cost. The model is asked about designs that arithmetic leaves in."""
        breach = self.space.breach(designs)
        least = (
            joined(self._goals(self.space.values(designs), {}, breach))
            if self.is_exact
            else np.full(len(designs), -1e9)
        )
        if lenient:
            costs, asked = np.full(len(designs), np.inf), least + _PRICE * breach < to_beat
        else:
            costs = np.where(breach > 0, _UNBUILDABLE * _tier(breach), np.inf)
            asked = (breach == 0) & (np.arcsinh(least) < to_beat)
        if asked.any():
            outside, short, losses = self.losses(designs[asked])
            if lenient:
                costs[asked] = joined(losses) + _PRICE * (breach[asked] + outside + short)
            else:
                tiers = [OUTSIDE * _tier(outside), MISSES * _tier(short)]
                costs[asked] = np.select([outside > 0, short > 0], tiers, np.arcsinh(joined(losses)))
        return costs


def _remoteness(model: PerformanceModel) -> Callable[[np.ndarray], np.ndarray] | None:
    """By how much a design is further from the data, in the variables that act, than most rows are from each other.

    This is stricter than the mark of extrapolation, because a search heads for the edge of whatever it is allowed.
    An experiment is exempt: its runs were spread out in order to predict between them.
    """
    inputs = model.first.inputs_
    acting = (model.influence > 0)[inputs.owners]
    planned = len(model.designs) <= _MOST_PLANNED and all(each.stepped for each in model.schema_.columns)
    if planned or model.first.is_small_experiment or not acting.any():
        return None
    points = np.unique(inputs(model.designs[:: len(model.designs) // 2000 + 1])[0][:, acting], axis=0)
    known = Neighbourhood(points, 0.0)
    usual = max(np.quantile(known.nearest(points, 2)[1][:, -1], 0.9), LEAST_HOLE)
    return lambda designs: np.maximum(known.distance(inputs(designs)[0][:, acting]) - usual, 0)


def _tier(amount: np.ndarray) -> np.ndarray:
    return 2 + np.arcsinh(amount)


def _spread(values: np.ndarray) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    return (float(values.mean()), float(values.std()) or 1.0) if len(values) else (0.0, 1.0)
