"""The best designs within a brief's limits: one that is sure to work, and a bolder one that a trial could confirm."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from core.errors import InputError, quoted
from core.performance.design.evolution import evolve
from core.performance.design.requirements import Aim, Condition, Goal, corners
from core.performance.design.responses import PerformanceModel
from core.performance.design.space import Space
from core.performance.preparation.domain import LEAST_HOLE
from core.preprocessing import Neighbourhood
from core.study import Progress, part_of, silent

# Costs in tiers: a design that meets the limits beats one that misses, which beats a guess, and then the unbuildable.
MISSES, _OUTSIDE, _UNBUILDABLE = 1e3, 1e6, 1e9
_SCOUTS, _SCOUTING, _NEIGHBOURS = 900, 90, 15
_SIZE, _GENERATIONS, _FEW, _TRADE_OFFS = 40, 70, 100, 9
# In standard deviations of the goal, for each by which a limit is missed.
_PRICE = 2.0
_MOST_PLANNED = 200
Joined = Callable[[np.ndarray], np.ndarray]
"""From (designs, goals) of losses to one for each design."""


@dataclass(frozen=True)
class Problem:
    """What to search for. The model brings the formulas and limits, and `extra` the bounds and locks."""

    model: PerformanceModel
    aims: tuple[Aim, ...]
    current: np.ndarray
    """Variables that nothing depends on stay as they are here."""
    extra: tuple[Condition, ...] = ()
    reach: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The ranges that the user has given for trials, which may go beyond the data."""

    @property
    def conditions(self) -> list[Condition]:
        """Every limit, those of the responses first."""
        limits = [
            Condition.on(name, each.low, each.high) for name, each in self.model.limits.items() if each.ends
        ]
        return [*limits, *self.model.requirements.conditions, *self.extra]


class Scorer:
    """A design is judged by the bad end of its intervals or, if `bold`, by its predictions."""

    def __init__(self, problem: Problem, conditions: Sequence[Condition], bold: bool) -> None:
        self.model, self.aims, self.bold = problem.model, problem.aims, bold
        said, model = problem.model.requirements, problem.model
        self.measured = [each for each in conditions if said.is_measured(each.formula)]
        exact = [each for each in conditions if each not in self.measured]
        self.space = Space(model.schema_, model.designs, model.dependents_, exact)
        self.quantities = [None if aim.goal == "safest" else said.quantity(aim) for aim in self.aims]
        self.is_exact = all(each and not said.is_measured(each) for each in self.quantities)
        if None in self.quantities and not any(said.is_measured(each.formula) for each in problem.conditions):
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
                tiers = [_OUTSIDE * _tier(outside), MISSES * _tier(short)]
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


def _weighed(weights: np.ndarray, losses: np.ndarray) -> np.ndarray:
    return losses @ weights


def _tier(amount: np.ndarray) -> np.ndarray:
    return 2 + np.arcsinh(amount)


def _spread(values: np.ndarray) -> tuple[float, float]:
    values = values[np.isfinite(values)]
    return (float(values.mean()), float(values.std()) or 1.0) if len(values) else (0.0, 1.0)


class _Search:
    def __init__(
        self, problem: Problem, conditions: Sequence[Condition], bold: bool, random_state: int
    ) -> None:
        self.problem, self.scorer = problem, Scorer(problem, conditions, bold)
        self.random = np.random.default_rng(random_state)

    @cached_property
    def start(self) -> np.ndarray:
        """Real designs, since most of the box of ranges is often far from any."""
        known = self.random.permutation(self.problem.model.designs[:100_000])[:1000]
        return np.vstack([self.problem.current, known, self.scorer.space.sample(100, self.random)])

    def run(
        self,
        joined: Joined,
        start: np.ndarray,
        effort: float = 1.0,
        enough: float = -np.inf,
        progress: Progress = silent,
    ) -> tuple[np.ndarray, np.ndarray]:
        """At full effort it first looks for the best valley, with limits that may be missed at a price."""
        space, cost = self.scorer.space, partial(self.scorer.cost, joined)
        width = float(np.clip(len(space.moving) / 7, 0.4, 2))
        if effort >= 1:
            valleys = evolve(
                partial(cost, lenient=True),
                space,
                start,
                round(_SCOUTS * min(width, 1) ** 2 / len(self.problem.aims)),
                round(_SCOUTING * width),
                self.random,
                progress=part_of(progress, 0, 0.5),
                neighbours=_NEIGHBOURS,
                last_size=_SIZE,
                acceptable=MISSES,
            )[0]
            start, progress = np.vstack([valleys, start[:_FEW]]), part_of(progress, 0.5, 1)
        generations = round(effort * _GENERATIONS * width)
        return evolve(
            cost, space, start, _SIZE, generations, self.random, enough, progress, acceptable=MISSES
        )

    def front(self, known: np.ndarray, progress: Progress) -> tuple[np.ndarray, float]:
        """The best design for each goal and for compromises between them, or else the one that comes closest."""
        count = len(self.problem.aims)
        share, found = 1 / count if count == 1 else 0.5 / count, []
        for at, weights in enumerate(np.eye(count) + 1e-3):
            own = part_of(progress, at * share, (at + 1) * share)
            people, costs = self.run(partial(_weighed, weights), np.vstack([known, self.start]), progress=own)
            if costs[0] >= MISSES:
                return people[:1], costs[0]
            found.append(people)
        if count > 1:
            ends = self.scorer.losses(np.array([people[0] for people in found]))[2]
            ideal, span = ends.min(axis=0), np.maximum(np.ptp(ends, axis=0), 1e-6)
            shares = np.linspace(0, 1, _TRADE_OFFS + 2)[1:-1]
            mixes = (
                np.c_[shares, 1 - shares]
                if count == 2
                else self.random.dirichlet(np.ones(count), 2 * _TRADE_OFFS)
            )
            for at, mix in enumerate(mixes):
                progress(0.5 + 0.5 * at / len(mixes), "Weighing the goals")

                def worst(losses: np.ndarray, mix: np.ndarray = mix) -> np.ndarray:
                    scaled = (losses - ideal) / span
                    return (scaled - mix).max(axis=1) + 0.01 * scaled.sum(axis=1)

                found.append(self.run(worst, np.vstack([*found, self.start[:60]]), 0.4)[0])
        return self._undominated(self._at_rest(np.unique([people[0] for people in found], axis=0))), 0.0

    def _at_rest(self, designs: np.ndarray) -> np.ndarray:
        """With the variables that make no difference back at their current values, where the data allow it."""
        scorer, model = self.scorer, self.problem.model
        read = {name for each in scorer.quantities if each for name in each.columns}
        idle = (model.influence == 0) & [name not in read for name in model.schema_.names]
        rested = scorer.space.settle(np.where(idle, self.problem.current, designs))
        (outside, short, losses), before = scorer.losses(rested), scorer.losses(designs)[2]
        same = (outside + short + scorer.space.breach(rested) == 0) & (losses <= before + 1e-6).all(axis=1)
        return np.unique(np.where(same[:, None], rested, designs), axis=0)

    def _undominated(self, designs: np.ndarray) -> np.ndarray:
        losses = self.scorer.losses(designs)[2]
        order = np.lexsort(losses.T[::-1])
        beaten = np.tril((losses[order][None] <= losses[order][:, None] + 1e-3).all(axis=2), -1).any(axis=1)
        return designs[order][~beaten]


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
    designs, cost = _Search(problem, problem.conditions, False, random_state).front(problem.current, progress)
    return designs[:0] if cost else designs


def best_designs(problem: Problem, random_state: int = 0, progress: Progress = silent) -> BestDesigns:
    """Both kinds lie inside the data. If there is neither, the limits that cannot hold together are named."""
    sure = sure_designs(problem, random_state, part_of(progress, 0, 0.5))
    search = _Search(problem, problem.conditions, True, random_state)
    bolder, cost = search.front(np.vstack([problem.current, sure]), part_of(progress, 0.5, 1))
    if cost:
        raise InputError(_conflict(problem, bolder[0], random_state, progress))
    return BestDesigns(sure, bolder)


def conflicting(
    conditions: Sequence[Condition], can_hold: Callable[[list[Condition]], bool]
) -> list[Condition]:
    """Some limits that cannot hold together, though they could without any one of them."""
    kept = list(conditions)
    for each in conditions:
        if not can_hold(others := [other for other in kept if other is not each]):
            kept = others
    return kept


def in_words(conflict: Sequence[Condition], where: str) -> str:
    if len(conflict) == 1:
        return f"No design {where} meets the limit {conflict[0].text}."
    return (
        f"These limits cannot hold together {where}: {'; '.join(each.text for each in conflict)}. Loosen one."
    )


def _conflict(problem: Problem, closest: np.ndarray, random_state: int, progress: Progress) -> str:
    def can_hold(conditions: list[Condition]) -> bool:
        progress(1, "Finding the limits that conflict")
        search = _Search(problem, conditions, True, random_state)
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
    designs, cost = _Search(problem, problem.conditions, False, random_state).front(current, progress)
    return BestDesign(designs[0], bool(cost < MISSES), bool(cost < _OUTSIDE))
