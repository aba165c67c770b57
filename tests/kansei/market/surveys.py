"""Synthetic choice surveys with known tastes."""

import numpy as np
import pandas as pd

from core.kansei.choices.estimator import ChoiceModel

KETTLES = {
    "Body": ["Glass", "Plastic", "Steel"],
    "Lid": ["Flip", "Screw"],
    "Colour": ["Black", "Red", "White"],
}
PRICES = (20.0, 30.0, 40.0, 50.0)


def choice_table(levels=KETTLES, *, people=40, tasks=10, minding=0.12, none=True, seed=0):
    """Three alternatives a task. People differ widely about the levels, and lose `minding` a unit of price."""
    rng, shape = np.random.default_rng(seed), (people, tasks, 3)
    prices = rng.choice(PRICES, shape)
    utility, columns = -minding * rng.lognormal(0, 0.3, (people, 1, 1)) * (prices - 35), {}
    for name, own in levels.items():
        shown = rng.integers(len(own), size=shape)
        worths = rng.normal(0, 0.6, len(own)) + rng.normal(0, 1, (people, len(own)))
        utility += worths[np.arange(people)[:, None, None], shown]
        columns[name] = np.array(own, dtype=object)[shown]
    columns["Price"] = prices
    if none:
        empty = np.zeros((people, tasks, 1))
        utility = np.dstack([utility, empty])
        columns = {name: np.dstack([cells, empty * np.nan]) for name, cells in columns.items()}
    utility += rng.gumbel(size=utility.shape)
    person, task, _ = np.indices(utility.shape)
    columns |= {"Person": person, "Task": task, "Chosen": (utility == utility.max(axis=2, keepdims=True)) * 1}
    return pd.DataFrame({name: cells.ravel() for name, cells in columns.items()})


def fitted(table, **more):
    elements = [name for name in table.columns if name not in ("Person", "Task", "Chosen")]
    return ChoiceModel().fit(
        table, respondent="Person", task="Task", chosen="Chosen", elements=elements, **more
    )
