"""Search for the design that is best at one goal, or for the trade-off between several."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from core.performance.design.conditions import Condition
from core.performance.design.evolution import evolve
from core.performance.design.problem import Problem
from core.performance.design.scoring import MISSES, Joined, Scorer
from core.study import Progress, part_of, silent

_SCOUTS, _SCOUTING, _NEIGHBOURS = 900, 90, 15
_SIZE, _GENERATIONS, _FEW, _TRADE_OFFS = 40, 70, 100, 9


def _weighed(weights: np.ndarray, losses: np.ndarray) -> np.ndarray:
    return losses @ weights


class Search:
    """Differential evolution under some of a problem's limits."""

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
