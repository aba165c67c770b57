"""What a user might do to this study's record, for the tests that every study shares."""

from dataclasses import replace

import numpy as np

from core.network import TIERS, HandTable
from core.prices import PriceLine, PriceList, money
from core.rules import Rules
from sample_data.nursing_bed.generate import orders

_BOARDS = ("single board", "double board")
OPTIONS = [
    {"seed": 1},
    {"prior": 2.0},
    {"edges": (("Push rod", "Board"),), "tables": {"Board": HandTable((), (_BOARDS,), ((0.25, 0.75),))}},
]


def rows(seed):
    """Different rows for each seed, in one layout."""
    return orders(80, np.random.default_rng(100 + seed))


def edit(random, brief, model):
    """The brief with one random change that applies to the model."""
    node, other = (model.nodes[at] for at in random.permutation(len(model.nodes))[:2])
    one, two = (str(random.choice(each.states)) for each in (node, other))
    kept = (f"{node.name}: {one}", f"{other.name}: {two}", "Board")
    # Only first options are forbidden and no answer insists on one, so a product is always left.
    pair = ((node.name, str(node.states[0])), (other.name, str(other.states[0])))
    prices = PriceList.of(
        PriceLine(*choice, money(random.integers(1000) / 100)) for choice in model.variables.choices
    )
    edits = [
        brief.put("design", {node.name: f"probably {one}"}),
        brief.put("design", {node.name: str(node.states[1])}),
        brief.put("design", {node.name: f"not {node.states[0]}"}),
        replace(brief, rules=Rules.of([*brief.rules, *Rules.excluding([pair])])),
        replace(brief, prices=prices, budget=float(random.integers(20, 60))),
        replace(brief, customer=brief.customer + 1),
        replace(brief, kept=(*brief.kept, kept), tally=(*brief.tally, kept)),
        replace(brief, typed_edges=((node.name, other.name), (other.name, ""))),
        brief.put(
            "typed_tiers", {node.name: str(random.choice([tier for tier in TIERS if tier != node.tier]))}
        ),
        brief.put("typed_tables", {"Board": HandTable((), (_BOARDS,), ((random.random(), None),))}),
    ]
    return edits[random.integers(len(edits))]


def sample_like_rows():
    """Rows in the sample's columns that the sample does not have."""
    return rows(5)
