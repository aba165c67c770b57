"""Every person's log likelihood and its gradient at once. People lie on the last axis, so the loops vectorise."""

import numpy as np
from numba import njit

from core.chunks import chunks
from core.decay import FARTHEST, decay
from core.kansei.choices.logit import moments, probabilities
from core.kansei.choices.tasks import Choices


class Likelihood:
    """Round r holds the r-th task of everyone who has one, so unequal numbers of tasks cost no padding.

    For that, people stand in `order`, those with the most tasks first. So do all arguments and results.
    """

    def __init__(self, matrix: np.ndarray, choices: Choices) -> None:
        self._matrix, self._choices = matrix, choices
        tasks, sizes, starts = np.bincount(choices.respondent), choices.sizes, choices.starts
        self.order = np.argsort(-tasks, kind="stable")
        firsts, rounds = (np.cumsum(tasks) - tasks)[self.order], []
        for number in range(tasks.max()):
            task = firsts[: np.count_nonzero(tasks > number)] + number
            other = np.arange(sizes[task].max() - 1)[:, None]
            other = other + (other >= choices.chosen[task])
            shown = other < sizes[task]
            chosen = starts[task] + choices.chosen[task]
            gaps = matrix[np.where(shown, starts[task] + other, chosen)] - matrix[chosen]
            # A last column sinks the alternatives that a shorter task lacks.
            gaps = np.dstack([gaps, np.where(shown, 0, -FARTHEST)])
            rounds.append(gaps.transpose(0, 2, 1).astype(np.float32, order="C"))
        self._shapes = np.array([each.shape for each in rounds])
        self._gaps = np.concatenate([each.ravel() for each in rounds])
        self.cells = len(self._gaps)

    def __call__(self, tastes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(people,) and (weights, people), for float32 tastes of the second shape."""
        return _evaluate(self._gaps, self._shapes, tastes)

    def information(self, tastes: np.ndarray) -> np.ndarray:
        """(weights, weights): the curvature of the log likelihood, summed over people."""
        choices = self._choices
        person = np.argsort(self.order)[np.repeat(choices.respondent, choices.sizes)]
        utilities = np.concatenate(
            [np.vecdot(self._matrix[some], tastes.T[person[some]]) for some in chunks(len(person), 4_096)]
        )
        return moments(self._matrix, probabilities(utilities, choices.sizes), choices)[1]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _evaluate(gaps: np.ndarray, shapes: np.ndarray, tastes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`gaps` holds each round's alternatives less the chosen one, whose utility is therefore 0."""
    width, everyone = tastes.shape
    total, gradient = np.zeros(everyone), np.zeros_like(tastes)
    odds = np.empty((shapes[:, 0].max(), everyone), np.float32)
    top, mass, product = np.empty(everyone, np.float32), np.empty(everyone, np.float32), np.ones(everyone)
    start = 0
    for number in range(len(shapes)):
        others, people = shapes[number, 0], shapes[number, 2]
        here = gaps[start : start + others * (width + 1) * people].reshape(others, width + 1, people)
        start += here.size
        top[:people] = 0
        for other in range(others):
            for i in range(people):
                odds[other, i] = here[other, width, i]
            for k in range(width):
                for i in range(people):
                    odds[other, i] += here[other, k, i] * tastes[k, i]
            for i in range(people):
                top[i] = max(top[i], odds[other, i])
        for i in range(people):
            mass[i] = decay(top[i])
        for other in range(others):
            for i in range(people):
                odds[other, i] = decay(top[i] - odds[other, i])
                mass[i] += odds[other, i]
        for i in range(people):
            total[i] -= top[i]
            product[i] *= mass[i]
        for other in range(others):
            for i in range(people):
                odds[other, i] /= mass[i]
            for k in range(width):
                for i in range(people):
                    gradient[k, i] -= odds[other, i] * here[other, k, i]
        # One logarithm serves many tasks, as long as their product cannot overflow.
        if number % 100 == 99 or number == len(shapes) - 1:
            for i in range(everyone):
                total[i] -= np.log(product[i])
                product[i] = 1
    return total, gradient
