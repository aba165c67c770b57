"""How fast and how good the market's search is, on synthetic surveys: python -m benchmarks.market"""

from copy import copy
from dataclasses import replace
from functools import partial
from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.timing import cpu_timed
from core.kansei import ChoiceModel, market
from core.kansei.market import search, space
from core.rules import Rules
from tests.kansei.market.surveys import choice_table, fitted


def case(
    elements: int, levels: int, people: int, seed: int
) -> tuple[ChoiceModel, pd.DataFrame, pd.DataFrame]:
    """A model under a few random rules, its example rivals, and random costs."""
    named = {f"Element {at}": list("ABCDE"[:levels]) for at in range(elements)}
    model, rng = fitted(choice_table(named, people=people, seed=seed)), np.random.default_rng(seed)
    pairs = (rng.choice(list(named), 2, replace=False).tolist() for _ in range(elements))
    model.rules_ = Rules.excluding(
        ((first, str(rng.choice(named[first][1:]))), (second, str(rng.choice(named[second]))))
        for first, second in pairs
    )
    rivals = market.rivals_table(market.Market().applicable(model)[0].rivals or {}, model.schema_)
    rows = [(name, level, round(rng.uniform(0, 30 / elements), 1)) for name in named for level in named[name]]
    return model, rivals, pd.DataFrame(rows, columns=["Element", "Level", "Cost"])


def enlarged(model: ChoiceModel, times: int) -> ChoiceModel:
    """As many tastes as a fit to so many times the people keeps, which is what the search's time depends on."""
    large, tastes = copy(model), model.tastes_
    vars(large).pop("_weights", None)
    large.posterior_ = replace(
        model.posterior_, tastes=np.hstack([np.roll(tastes, at, 0)[::4] for at in range(times)])
    )
    return large


def speed() -> None:
    model, rivals, costs = case(10, 5, 200, 0)
    market.best_forms(model, rivals, price=30)
    for each in (model, enlarged(model, 25)):
        for price, forms in product((None, 30), (1, 2, 3)):
            seconds, _ = cpu_timed(
                partial(market.best_forms, each, rivals, costs=costs, price=price, forms=forms)
            )
            print(
                f"{each.tastes_.shape[1]:,} people, {'share' if price else 'profit'}, {forms} forms: {seconds:.1f} s"
            )


def quality() -> None:
    """The climbs beside enumeration, on spaces that can still be enumerated."""
    questions = {(5, 4): [(None, 1), (30, 1), (30, 2)], (4, 3): [(30, 3)], (3, 3): [(None, 2)]}
    gaps = []
    for (size, asked), seed in product(questions.items(), range(4)):
        model, rivals, costs = case(*size, 60, seed)
        for price, forms in asked:
            arguments = {"costs": costs, "price": price, "forms": forms}
            with patch.object(search, "PROOF_BUDGET", np.inf), patch.object(search, "_MOST_LINES", np.inf):
                exact = market.best_forms(model, rivals, **arguments)
            with patch.object(space, "_MOST_LISTED", 0):
                climbed = market.best_forms(model, rivals, **arguments)
            assert exact.attrs["proven"] and not climbed.attrs["proven"]
            goal = "share" if price else "profit"
            gaps.append(1 - climbed[goal].sum() / exact[goal].sum())
    print(f"The optimum in {sum(gap < 1e-6 for gap in gaps)} of {len(gaps)}; at worst {max(gaps):.3%} short")


if __name__ == "__main__":
    speed()
    quality()
