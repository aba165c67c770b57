"""Synthetic choice surveys with known tastes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

PRICES = np.array([20.0, 30.0, 40.0, 50.0])
ROLES = {"respondent": "Person", "task": "Task", "chosen": "Chosen"}


@dataclass(frozen=True)
class Population:
    """Tastes are a worth for each level, then the worth of 10 more in price, then that of 'none of these'."""

    levels: tuple[int, ...]
    centres: np.ndarray
    """(segments, tastes)"""
    root: np.ndarray

    @classmethod
    def random(
        cls, random: np.random.Generator, levels: tuple[int, ...], spread: float, segments: int = 1
    ) -> "Population":
        width = sum(levels) + 2
        centres = random.normal(0, 0.6, width) + (segments > 1) * random.normal(0, 0.8, (segments, width))
        centres[:, -2] = -random.uniform(0.3, 0.8)
        deviations = spread * random.uniform(0.3, 1.3, width)
        deviations[-2] /= 3
        # One common factor correlates the tastes.
        root = deviations[:, None] * np.c_[np.eye(width), random.normal(0, 0.5, width)]
        return cls(levels, centres, root)

    @property
    def elements(self) -> list[str]:
        return [*(f"Element {at + 1}" for at in range(len(self.levels))), "Price"]

    def tastes(self, random: np.random.Generator, people: int) -> np.ndarray:
        centres = self.centres[random.integers(len(self.centres), size=people)]
        return centres + random.normal(size=(people, self.root.shape[1])) @ self.root.T

    def products(self, random: np.random.Generator, count: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Random products, and the columns that tastes weigh."""
        codes, price = (
            [random.integers(size, size=count) for size in self.levels],
            random.choice(PRICES, count),
        )
        cells = [*(np.array(list("ABCDEFGH"))[each] for each in codes), price]
        marks = [np.eye(size)[each] for size, each in zip(self.levels, codes, strict=True)]
        matrix = np.column_stack([*marks, (price - PRICES.mean()) / 10, np.zeros(count)])
        return pd.DataFrame(dict(zip(self.elements, cells, strict=True))), matrix

    def survey(
        self, random: np.random.Generator, people: int, tasks: int, alternatives: int = 3, none: bool = False
    ) -> pd.DataFrame:
        size = alternatives + none
        table, matrix = self.products(random, people * tasks * size)
        if none:
            table.iloc[size - 1 :: size], matrix[size - 1 :: size] = np.nan, np.eye(matrix.shape[1])[-1]
        utility = np.einsum(
            "ptak,pk->pta", matrix.reshape(people, tasks, size, -1), self.tastes(random, people)
        )
        utility += random.gumbel(size=utility.shape)
        person, task, _ = np.indices(utility.shape).reshape(3, -1) + 1
        chosen = utility == utility.max(axis=2, keepdims=True)
        return table.assign(Person=person, Task=task, Chosen=chosen.ravel().astype(int))

    def mean_worths(self) -> np.ndarray:
        """In the order of `ChoiceModel.part_worths()`, without 'none of these'."""
        *blocks, rest = np.split(self.centres.mean(axis=0), np.cumsum(self.levels))
        return np.concatenate([*(block - block.mean() for block in blocks), rest[:1] / 10])

    def shares(self, random: np.random.Generator, matrix: np.ndarray) -> np.ndarray:
        return softmax(self.tastes(random, 100_000) @ matrix.T, axis=1).mean(axis=0)
