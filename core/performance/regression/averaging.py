"""Average the kernel's settings over their posterior. With few rows or many inputs, the likeliest ones overfit."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from core.performance.regression import metropolis as m
from core.performance.regression.kernel import Kernel
from core.performance.regression.posterior import solve

MOST_SAMPLED_ROWS = 250
_FEWEST_STEPS, _MOST_STEPS = 900, 2400
_DRAWS = 16
REACH = 3.0
"""The `Views.reach` that suits a linear term."""


@dataclass(frozen=True)
class Draws:
    """States of the chain after its warm-up, and the rows that it saw."""

    states: np.ndarray
    points: np.ndarray
    response: np.ndarray
    powered: bool

    @property
    def kernel(self) -> Kernel:
        """The one kernel that stands for all, so that a prediction costs no more than after tuning."""
        return self._mean_kernel(self.states)

    def _mean_kernel(self, states: np.ndarray) -> Kernel:
        shared, shares = (
            states[:, : m.SHARED].mean(axis=0),
            softmax(states[:, m.SHARED :], axis=1).mean(axis=0),
        )
        variances, weights = shared - shared[m.SMOOTH], np.log(shares) / 2
        parameters = np.r_[
            weights + shared[m.SMOOTH_WEIGHT],
            weights + shared[m.ROUGH_WEIGHT],
            variances[m.NOISE],
            np.full(self.points.shape[1] - 2 * len(shares) - 1, variances[m.GAP_NOISE]),
            variances[m.ROUGH],
            self.states[:, m.POWER].mean(),
        ]
        linear = float(np.exp(variances[m.LINEAR] - 2 * shared[m.SMOOTH_WEIGHT]))
        return Kernel(parameters, np.ones(len(shares), dtype=bool), self.powered, linear)

    def optimism(self) -> float:
        """How much larger errors are on rows that had no say in the settings.

        Weighting each draw by one over its density at a row takes that row's say away (importance sampling).
        The draws' disagreement is added, since one kernel stands for them all.
        """
        residuals, spreads = np.empty((2, _DRAWS, len(self.response)))
        for at, states in enumerate(np.array_split(self.states, _DRAWS)):
            solution = solve(self._mean_kernel(states[-1:]), self.points, self.response)
            residuals[at] = solution.left_out
            spreads[at] = np.sqrt(
                max(solution.misfit, 1e-200) / (len(self.response) - 1) / solution.precision
            )
        weights = softmax((residuals / spreads) ** 2 / 2 + np.log(spreads), axis=0)
        own = solve(self.kernel, self.points, self.response)
        honest, seen = (
            (each**2 @ own.precision) for each in ((weights * residuals).sum(axis=0), own.left_out)
        )
        disagreement = residuals.var(axis=0) @ own.precision
        return float(np.clip(np.sqrt((max(honest, seen) + disagreement) / max(seen, 1e-200)), 1, 2))


def draw(
    points: np.ndarray,
    response: np.ndarray,
    inputs: int,
    powered: bool,
    seed: int,
    *,
    effort: float = 1.0,
    after: Draws | None = None,
) -> Draws:
    """Run the chain on the first rows, for a share `effort` of its usual length, from where `after` stopped."""
    points, response = points[:MOST_SAMPLED_ROWS], response[:MOST_SAMPLED_ROWS]
    steps = int(effort * np.clip(150_000 / len(points), _FEWEST_STEPS, _MOST_STEPS))
    views = np.ascontiguousarray(points[:, : 2 * inputs].T).reshape(2, inputs, -1)
    gaps, random = points[:, 2 * inputs + 1 :].sum(axis=1), np.random.default_rng(seed)

    shared = np.ones(m.SHARED)
    shared[m.GAP_NOISE], shared[m.POWER] = gaps.any(), powered
    chances = np.r_[2, shared, min(2 * inputs, 16) * _promise(views[1], response)]
    moved = random.choice(len(chances), steps, p=chances / chances.sum()) - 1
    # Short and long jumps alternate at random, since the posterior may be of any width.
    reach = np.where(moved < m.SHARED, 0.7, 2.0) * np.exp(random.uniform(-1, 1.2, steps))
    reach[(moved == m.SMOOTH_WEIGHT) | (moved == m.ROUGH_WEIGHT)] /= 2
    start = np.r_[m.PRIOR_MEAN, np.zeros(inputs)] if after is None else after.states[-1]
    jumps, uniform = reach * random.normal(size=steps), random.random((steps, 3))
    states = m.chain(start, views, gaps, np.ascontiguousarray(response), powered, moved, jumps, uniform)
    return Draws(states[steps // 3 :], points, response, powered)


def _promise(ranks: np.ndarray, response: np.ndarray) -> np.ndarray:
    """How often to try each input: the more, the better it or its square follows the response.

    That only steers the search. The posterior stays the same.
    """
    shapes = np.array([ranks, ranks**2])
    shapes -= shapes.mean(axis=2, keepdims=True)
    follows = (shapes @ response) ** 2 / ((shapes**2).sum(axis=2) + 1e-9)
    place = np.argsort(np.argsort(-follows.sum(axis=0).round(9), kind="stable"))
    chances = 1 / (1 + (place / 15) ** 2)
    return chances / chances.sum()
