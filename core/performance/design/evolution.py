"""Adaptive differential evolution over the designs that can be built (JADE, with a population that shrinks)."""

from collections.abc import Callable

import numpy as np
from scipy.spatial.distance import cdist

from core.performance.design.space import Space
from core.study import Progress, silent

Cost = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Of designs, given the cost that each must beat. One that surely cannot may get infinity without more work."""
# Generations, and the gain over them that is worth more: about a hundredth of the goal's standard deviation.
_PATIENCE, _LEAST_GAIN = 25, 0.01


def evolve(
    cost: Cost,
    space: Space,
    start: np.ndarray,
    size: int,
    generations: int,
    random: np.random.Generator,
    enough: float = -np.inf,
    progress: Progress = silent,
    *,
    neighbours: int = 0,
    last_size: int = 12,
    acceptable: float = -np.inf,
) -> tuple[np.ndarray, np.ndarray]:
    """The last population and its costs, best first. It begins with the best of `start`, and stops below `enough`.

    With `neighbours`, each design learns only from that many nearest ones, so that separate valleys are all explored.
    Below an `acceptable` cost, it also stops once the best has ceased to improve.
    """
    people = np.unique(space.settle(start), axis=0)
    costs = cost(people, np.full(len(people), np.inf))
    replaced, stride, mixing = people[:0], 0.6, 0.8
    bests: list[float] = []
    for done in range(generations):
        order = np.argsort(costs, kind="stable")[: round(size * (last_size / size) ** (done / generations))]
        people, costs, count = people[order], costs[order], len(order)
        bests.append(costs[0])
        stalled = done > _PATIENCE and costs[0] < acceptable and bests[-_PATIENCE] - costs[0] < _LEAST_GAIN
        if stalled or costs[0] < enough or not len(space.moving):
            break
        progress(done / generations, "Searching")
        strides = np.clip(stride + 0.1 * random.standard_cauchy((count, 1)), 0.1, 1)
        mixings = np.clip(random.normal(mixing, 0.1, (count, 1)), 0, 1)
        if 2 < neighbours < count:
            unit = space.unit(people)
            near = np.argpartition(cdist(unit, unit, "sqeuclidean"), neighbours)[:, :neighbours]
            first, second = (
                people[near[np.arange(count), random.permutation(count) % neighbours]] for _ in range(2)
            )
            leaders = people[near.min(axis=1)]
        else:
            others = np.vstack([people, replaced])
            first, second = (
                people[random.permutation(count)],
                others[random.integers(len(others), size=count)],
            )
            leaders = people[random.integers(max(min(2, count), count // 6), size=count)]
        moves = leaders - people + first - second
        children = people + strides * moves * (random.random(people.shape) < mixings)
        # Differences cannot bring back a value that the whole population has lost, such as an option.
        lost = (children == people).all(axis=1) | (random.random(count) < 0.05)
        rows, at = np.flatnonzero(lost), random.choice(space.moving, lost.sum())
        beside = children[rows, at] + space.steps[at] * random.choice([-1, 1], len(rows))
        children[rows, at] = np.where(
            random.random(len(rows)) < 0.5, beside, space.sample(len(rows), random)[np.arange(len(rows)), at]
        )
        children = space.settle(children)
        found = cost(children, costs)
        if (better := found < costs).any():
            stride += 0.1 * ((strides[better] ** 2).sum() / strides[better].sum() - stride)
            mixing += 0.1 * (mixings[better].mean() - mixing)
            replaced = np.vstack([people[better], replaced])[:count]
            people[better], costs[better] = children[better], found[better]
    order = np.argsort(costs, kind="stable")
    return people[order], costs[order]
