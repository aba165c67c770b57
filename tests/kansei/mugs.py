"""Synthetic surveys about mugs, whose makers' tastes are known."""

import numpy as np
import pandas as pd

ELEMENTS = ["Body", "Lid", "Price"]
BODIES = {"Clay": 1.0, "Glass": 0.0, "Steel": -1.0}


def mug_choices(people=30, tasks=8, *, none=False, seed=0, contrary=0):
    """Everyone likes a lid and a low price, and all but the first `contrary` people like clay best."""
    random, size = np.random.default_rng(seed), 3 + none
    table = pd.MultiIndex.from_product([range(1, count + 1) for count in (people, tasks, size)]).to_frame(
        index=False, name=["Respondent", "Task", "Alt"]
    )
    for name, levels in zip(ELEMENTS, (list(BODIES), ["Lid", "Open"], [1000, 1500, 2000, 2500]), strict=True):
        table[name] = pd.Series(random.choice(levels, len(table))).where(table["Alt"] <= 3)
    taste = np.where(table["Respondent"] <= contrary, -1.5, 1.5)
    utility = taste * table["Body"].map(BODIES) + (table["Lid"] == "Lid") - (table["Price"] - 1750) / 1000
    best = (utility.fillna(0.5) + random.gumbel(size=len(table))).to_numpy().reshape(-1, size).argmax(axis=1)
    return table.assign(Chosen=np.eye(size, dtype=int)[best].ravel())


def mug_ratings(people=20, *, seed=0):
    """Each person rates the six mugs for liking."""
    forms = pd.MultiIndex.from_product([range(1, people + 1), BODIES, ["Lid", "Open"]])
    table = forms.to_frame(index=False, name=["Respondent", "Body", "Lid"])
    liking = 4 + table["Body"].map(BODIES) + (table["Lid"] == "Lid") * 0.6
    return table.assign(Liking=np.random.default_rng(seed).normal(liking, 0.8).round().clip(1, 7).astype(int))
