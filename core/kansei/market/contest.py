"""Many products of ours against the same rivals. This is what price curves, batches and the search spend time on."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit

from core.chunks import CACHED_CELLS, chunks
from core.kansei.choices.estimator import ChoiceModel

# Odds beyond this are certainty, and their products with a margin still fit a float32.
_LARGEST_LOG_ODDS = 50


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_gains(
    odds: np.ndarray, margins: np.ndarray, lines: np.ndarray, weights: np.ndarray, gains: np.ndarray
) -> None:
    """`odds` is (forms, draws, people). Each line has three places, and an empty one holds a form without odds."""
    one = np.float32(1)
    for draw in range(len(weights)):
        weight = weights[draw]
        for at in range(len(lines)):
            i, j, k = lines[at, 0], lines[at, 1], lines[at, 2]
            a, b, c, total = odds[i, draw], odds[j, draw], odds[k, draw], np.float32(0)
            x, y, z = margins[i], margins[j], margins[k]
            for p in range(len(weight)):
                total += weight[p] * (x * a[p] + y * b[p] + z * c[p]) / (one + a[p] + b[p] + c[p])
            gains[draw, at] += total


@dataclass(frozen=True)
class Contest:
    """People's tastes, and how much each likes all that is on offer besides our products."""

    choices: ChoiceModel
    tastes: np.ndarray
    """(draws, people, weights)"""
    others: np.ndarray
    """(draws, people): the log of the sum of the rivals' exponentiated utilities."""
    weights: np.ndarray
    """(draws, people), summing to one in each draw."""

    @classmethod
    def against(cls, choices: ChoiceModel, rivals: np.ndarray) -> Self:
        """`rivals` are encoded rows, 'none of these' among them."""
        tastes = choices.tastes_
        utilities = choices.coding_.matrix(rivals).astype(np.float32) @ tastes.reshape(-1, tastes.shape[2]).T
        top = utilities.max(axis=0)
        others = top + np.log(np.exp(utilities - top).sum(axis=0))
        return cls(choices, tastes, others.reshape(tastes.shape[:2]), choices.people_weights())

    def thinned(self, count: int) -> Self:
        """A single draw of about `count` tastes, with everyone equally often and from different draws."""
        draws, people = self.weights.shape
        person = np.arange(people * min(max(count // people, 1), draws))
        draw, person = (person % people + person // people) % draws, person % people
        weights = np.full((1, len(person)), 1 / len(person), np.float32)
        return type(self)(
            self.choices, self.tastes[draw, person][None], self.others[draw, person][None], weights
        )

    def gains(
        self, values: np.ndarray, margins: np.ndarray | None = None, lines: np.ndarray | None = None
    ) -> np.ndarray:
        """(draws, lines): each line's sum of margin times share, or its share if there are no margins.

        `lines` has positions among the encoded `values`. By default each of those stands alone.
        """
        count, (draws, people) = len(values), self.weights.shape
        lines = np.arange(count)[:, None] if lines is None else lines
        places = np.full((len(lines), 3), count)
        places[:, : lines.shape[1]] = lines
        rows = self.choices.coding_.matrix(values).astype(np.float32)
        margins = np.append(np.ones(count) if margins is None else margins, 0).astype(np.float32)
        gains = np.zeros((draws, len(lines)))
        for some in chunks(draws, CACHED_CELLS // (count * people)):
            for few in chunks(people, max(CACHED_CELLS // count, 256)):
                weights = np.ascontiguousarray(self.weights[some, few])
                odds = np.empty((count + 1, weights.size), np.float32)
                own, odds[-1] = odds[:-1], 0
                np.matmul(rows, self.tastes[some, few].reshape(weights.size, -1).T, out=own)
                own -= self.others[some, few].ravel()
                np.exp(own.clip(-_LARGEST_LOG_ODDS, _LARGEST_LOG_ODDS, out=own), out=own)
                _add_gains(odds.reshape(-1, *weights.shape), margins, places, weights, gains[some])
        return gains
