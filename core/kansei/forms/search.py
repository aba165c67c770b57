"""The forms nearest to a point, by branch and bound. No combination is ever listed."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from core.errors import InputError

# Partial forms examined, times the wishes: a fraction of a second.
BUDGET = 150_000_000


@dataclass(frozen=True)
class Space:
    """The choices that make a form: one option from each group, and no two that clash.

    A group is an element, or several elements that can only be chosen together.
    """

    marks: np.ndarray
    """(options, slots): the levels that each option sets."""
    group: np.ndarray
    """(options,) in ascending order."""
    clash: np.ndarray
    """(options, options)"""
    dials: int = 0
    """How many of the last groups are the steps of a number. Forms that differ only in those count as one."""

    @classmethod
    def build(cls, groups: list[np.ndarray], level_clash: np.ndarray, dials: int = 0) -> "Space":
        """From each group's marks, less the options that break a rule by themselves."""
        allowed = [marks[((marks @ level_clash) * marks).sum(axis=1) == 0] for marks in groups]
        if not all(len(marks) for marks in allowed):
            raise no_form()
        marks = np.vstack(allowed)
        group = np.repeat(np.arange(len(allowed)), [len(each) for each in allowed])
        return cls(marks, group, marks @ level_clash @ marks.T > 0, dials)

    def reach(self, worths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The lowest and the highest sum for each row of `worths`, if clashes are ignored."""
        values, edges = self.marks @ worths.T, np.flatnonzero(np.diff(self.group, prepend=-1))
        return np.minimum.reduceat(values, edges).sum(axis=0), np.maximum.reduceat(values, edges).sum(axis=0)


def no_form() -> InputError:
    return InputError("No form meets all the locked levels and rules. Release one of them.")


@njit(cache=True, nogil=True)
def _box_distance(point: np.ndarray, step: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """A lower bound on the squared length of point + step + anything between low and high.

    The two halves of each array hold the same vector on two sets of axes; the larger bound counts.
    """
    half = len(point) // 2
    plain = rotated = 0.0
    for axis in range(half):
        here = point[axis] + step[axis]
        plain += max(here + low[axis], -here - high[axis], 0.0) ** 2
        there = point[half + axis] + step[half + axis]
        rotated += max(there + low[half + axis], -there - high[half + axis], 0.0) ** 2
    return max(plain, rotated)


@njit(cache=True, nogil=True)
def _descend(
    start: np.ndarray,
    values: np.ndarray,
    edges: np.ndarray,
    rest: np.ndarray,
    clash: np.ndarray,
    dials: int,
    count: int,
    budget: int,
    enough: float,
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Depth first, most promising option first. `rest` is the low, high and mean sum of the later groups."""
    groups, half = len(edges) - 1, len(start) // 2
    low, high, mean = rest[0], rest[1], rest[2]
    best, best_cost = np.zeros((count, groups), np.int64), np.full(count, np.inf)
    point = np.empty((groups + 1, len(start)))
    point[0] = start
    queue, bound, promise = np.empty(len(values), np.int64), np.empty(len(values)), np.empty(len(values))
    waiting, chosen = np.zeros(groups, np.int64), np.zeros(groups, np.int64)
    constrained = np.array([row.any() for row in clash])
    # The entry of `best` that a new form must beat: the last, or the one that differs from it only in its dials.
    depth, arrived, rival = 0, True, count - 1
    while depth >= 0:
        first = edges[depth]
        if depth < groups - dials:
            rival = count - 1
        if arrived:
            if budget < 0 or best_cost[-1] < enough**2:
                return best, best_cost, False
            waiting[depth], arrived = 0, False
            for option in range(first, edges[depth + 1]):
                budget -= 4 + half
                blocked = False
                for earlier in range(depth if constrained[option] else 0):
                    blocked |= clash[option, chosen[earlier]]
                bound[option] = _box_distance(point[depth], values[option], low[depth], high[depth])
                if blocked or bound[option] >= best_cost[rival] - 1e-12:
                    continue
                promise[option] = 0.0
                for axis in range(half):
                    promise[option] += (point[depth, axis] + values[option, axis] + mean[depth, axis]) ** 2
                at = first + waiting[depth]
                while at > first and promise[queue[at - 1]] <= promise[option]:
                    queue[at], at = queue[at - 1], at - 1
                queue[at] = option
                waiting[depth] += 1
        if waiting[depth] == 0:
            depth -= 1
            continue
        waiting[depth] -= 1
        option = chosen[depth] = queue[first + waiting[depth]]
        if bound[option] >= best_cost[rival] - 1e-12:
            continue
        if depth == groups - 1:
            while rival > 0 and best_cost[rival - 1] > bound[option]:
                best[rival], best_cost[rival], rival = best[rival - 1], best_cost[rival - 1], rival - 1
            best[rival], best_cost[rival] = chosen, bound[option]
        else:
            for axis in range(len(start)):
                point[depth + 1, axis] = point[depth, axis] + values[option, axis]
            depth, arrived = depth + 1, True
    return best, best_cost, True


def _closest_blend(start: np.ndarray, padded: np.ndarray) -> np.ndarray:
    """Each group's contribution to the nearest point if options could be blended (Frank-Wolfe)."""
    blend, rows = padded.mean(axis=1), np.arange(len(padded))
    for _ in range(30):
        miss = start + blend.sum(axis=0)
        change = padded[rows, (padded @ miss).argmin(axis=1)] - blend
        move = change.sum(axis=0)
        if -miss @ move < 1e-9:
            break
        blend = blend + min(-miss @ move / (move @ move), 1) * change
    return blend


def nearest(
    space: Space,
    worths: np.ndarray,
    target: np.ndarray,
    count: int,
    budget: int = BUDGET,
    enough: float = 0.0,
) -> tuple[np.ndarray, bool]:
    """The marks of the `count` forms whose sums of `worths` (wishes, slots) lie nearest to `target`.

    Also returns whether the search finished, which proves that no other form is nearer. It also stops once all
    `count` lie nearer than `enough`.
    """
    values = space.marks @ worths.T
    sizes = np.bincount(space.group)
    starts = np.cumsum(sizes) - sizes
    means = np.add.reduceat(values, starts) / sizes[:, None]
    spread = np.bincount(space.group, ((values - means[space.group]) ** 2).sum(axis=1)) / sizes
    # Fixed groups first, then the influential ones, leave the least room for the rest and so the tightest bounds.
    order = np.lexsort((-spread, sizes > 1, np.arange(len(sizes)) >= len(sizes) - space.dials))
    places, sizes, starts = np.arange(sizes.max()), sizes[order, None], starts[order, None]
    options, edges = (starts + places)[places < sizes], np.r_[0, np.cumsum(sizes)]
    blend = _closest_blend(-target, values[starts + places % sizes])

    # A box is a loose bound on correlated words, unless one axis points at the miss and the rest follow the data.
    principal = np.linalg.eigh(values.T @ values)[1][:, ::-1]
    rotation = np.linalg.qr(np.column_stack([blend.sum(axis=0) - target, principal]))[0]
    axes = np.hstack([np.eye(len(target)), rotation])
    values = values[options] @ axes
    each = np.stack(
        [np.minimum.reduceat(values, edges[:-1]), np.maximum.reduceat(values, edges[:-1]), blend @ axes]
    )
    rest = np.zeros_like(each)
    rest[:, :-1] = np.cumsum(each[:, :0:-1], axis=1)[:, ::-1]

    clash = np.ascontiguousarray(space.clash[np.ix_(options, options)])
    chosen, cost, finished = _descend(
        -target @ axes, values, edges, rest, clash, space.dials, count, budget, enough
    )
    if not np.isfinite(cost[0]):
        raise no_form()
    return space.marks[options[chosen[np.isfinite(cost)]]].sum(axis=1), finished
