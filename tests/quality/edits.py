"""What a user might do to this study's record, for the tests that every study shares."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core import quality
from core.brief import cell_of
from sample_data.stringer_line.generate import make_runs

OPTIONS = [{"seed": 1}, {"particles": 3}, {"iterations": 2}]


def rows(seed, count=50):
    """Different rows of a synthetic line for each seed, in one layout."""
    random = np.random.default_rng(seed)
    failed = random.permutation(np.arange(count) % 3 == 0)
    return pd.DataFrame(
        {
            "Run": [f"R{1000 * seed + number}" for number in range(count)],
            "Heat": (200 + 5 * random.normal(size=count) + 14 * failed).round(2),
            "Speed": random.normal(30, 2, count).round(2),
            "Supplier": random.choice(["North", "South", "West"], count),
            "Result": np.where(failed, "fail", "pass"),
        }
    )


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    column = model.schema_.columns[random.integers(len(model.schema_.columns))]
    runs, share = quality.new_runs(model, rows(77, 6)), round(random.uniform(0.5, 0.95), 3)
    table = quality.example_evidence(quality.OWN_TABLE).with_sets(["pass", f"grade {share}"])
    changes = [
        brief.put("design", {column.name: cell_of(column, random.choice([*column.stops, float("nan")]))}),
        replace(brief, accept_by=str(random.choice(["accuracy", "thresholds"])), accuracy=share),
        replace(brief, thresholds=quality.Thresholds(confidence=share)),
        replace(brief, critical=(str(random.choice(model.class_names)),), critical_chance=share / 10),
        brief.going_by("costs", model).with_cost(str(random.choice(model.class_names)), round(50 * share)),
        replace(brief.going_by("budget", model), budget=round(share / 4, 3)),
        replace(brief, sought=(str(random.choice(model.class_names)),), adjustable=(column.name,)),
        brief.opening(quality.OpenRun.of(model, runs, random.integers(6))),
        replace(brief, evidence={quality.OWN_TABLE: table}, rest_unknown=not brief.rest_unknown),
    ]
    return changes[random.integers(len(changes))]


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    return make_runs(30, 1000, np.random.default_rng(5))
