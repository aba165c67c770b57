"""What a user might do to this study's record, for the tests that every study shares."""

from dataclasses import replace

from core.brief import cell_of
from core.prices import PriceLine, money
from core.rules import Rule, Rules
from sample_data.air_conditioning.generate import orders

OPTIONS = [{"seed": 1}, {"components": 4}, {"search": "pso"}]


def rows(seed):
    """Different rows for each seed, in one layout."""
    return orders(seed).tail(45).assign(Order=range(100 * seed, 100 * seed + 45))


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    column = model.schema_.columns[random.integers(len(model.schema_.columns))]
    node, scheme = model.options.node, str(random.choice(model.class_names[1:]))
    match random.integers(8):
        case 0:
            return replace(brief, rules=Rules.of([Rule(node, scheme, "withdrawn")]))
        case 1:
            line = PriceLine(node, scheme, money(random.integers(10**6) / 100))
            return replace(brief, prices=brief.prices.with_lines([*brief.prices, line]))
        case 2:
            return replace(brief, budget=float(random.integers(10**5)), chosen=scheme)
    return brief.put("design", {column.name: cell_of(column, random.choice([*column.stops, float("nan")]))})


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    return orders(5).iloc[20:50]
