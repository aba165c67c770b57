"""What a user might do to this study's record, for the tests that every study shares."""

from core.brief import cell_of
from sample_data.air_conditioning.generate import orders

OPTIONS = [{"seed": 1}, {"components": 4}, {"search": "pso"}]


def rows(seed):
    """Different rows for each seed, in one layout."""
    return orders(seed).tail(45).assign(Order=range(100 * seed, 100 * seed + 45))


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    column = model.schema_.columns[random.integers(len(model.schema_.columns))]
    return brief.put("design", {column.name: cell_of(column, random.choice([*column.stops, float("nan")]))})


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    return orders(5).iloc[20:50]
