"""What a user might do to this study's record, for the tests that every study shares."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.brief import cell_of
from core.performance import Aim, Bounds, Candidate, Factor, Plan, Trial
from sample_data.press.generate import generate

OPTIONS = [{"seed": 1}, {"keep_rows": "3, 7"}, {"remove_outliers": False}]


def rows(seed):
    """Different rows for each seed, in one layout."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame({"Width": random.uniform(2, 10, 30), "Depth": random.uniform(10, 20, 30)}).round(2)
    table["Wood"] = random.permutation(["Ash", "Fir", "Oak"] * 10)
    load = table["Width"] * table["Depth"] / 10 + 3 * (table["Wood"] == "Oak") + random.normal(0, 0.2, 30)
    return table.assign(Load=load.round(2))


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    column = model.schema_.columns[random.choice(model.free)]
    cell, size = cell_of(column, random.choice(column.stops)), round(random.uniform(1, 5), 3)
    edits = [
        brief.put("design", {column.name: cell}),
        brief.put("limits", {"Load": Bounds(size, [None, 20.0][random.integers(2)])}),
        brief.put("tolerances", {"Width": size / 10}),
        brief.put("bounds", {"Depth": Bounds(high=15 + size)}),
        replace(brief, level=float(random.choice([0.8, 0.9]))),
        replace(brief, candidates=(*brief.candidates, Candidate(f"Try {size}", {column.name: cell}))),
        replace(brief, locks=(column.name,)),
        replace(brief, goals=(Aim("Load", "lowest"), Aim("Width*Depth", "near", size))),
        brief.put("formulas", {"Cost": f"{size}*Width + 2*(Wood = Oak)"}),
        replace(brief, conditions=(f"Width/Depth <= {size}", "Width is whole", 'Wood != "Fir"')),
        replace(brief, trials=(*brief.trials, Trial({column.name: cell}, 30, {"Load": size}))),
        replace(brief, plan=Plan("hypercube", int(3 * size), (Factor("Heat", f"0; {size}"),))),
    ]
    return edits[random.integers(len(edits))]


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    return generate(5)[0].iloc[30:45]
