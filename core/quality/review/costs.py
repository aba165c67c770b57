"""What a policy costs on graded runs, beside inspecting all of them and none. The unit is one review."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError
from core.quality.review.policy import risks
from core.validation import Estimate, clustered_error

PER, MOST_COST = 100, 10**9
YOURS, ALL, NONE = "Your policy", "Inspect all", "Inspect none"
_MOST_POINTS = 150


@dataclass(frozen=True)
class Costs:
    """Each figure is for `PER` runs."""

    policies: pd.DataFrame
    """A row a policy: its cost with a 95% interval, its reviews, and the runs that it grades wrongly."""
    curve: pd.DataFrame
    """The cost of reviewing any number of the riskiest runs."""

    @classmethod
    def of(cls, costs: np.ndarray, runs: pd.DataFrame, masses: np.ndarray, weights: np.ndarray) -> "Costs":
        """`runs` is as for `Outcome.of`, and `weights` gives the grades their proportions on the line.

        With no inspection there is no model either: every run is taken for the commonest grade.
        """
        y, predicted, accepted, units = (
            runs[name].to_numpy() for name in ("grade", "predicted", "accepted", "unit")
        )
        shares, everyone = PER * weights / weights.sum(), np.ones(len(y), dtype=bool)

        def row(given: np.ndarray | int, passed: np.ndarray) -> tuple[float, ...]:
            wrong = passed & (given != y)
            spent = ~passed + wrong * costs[y]
            cost = float(shares @ spent)
            error = len(y) * clustered_error(shares * (spent - cost / PER), units)
            # Misses are few and dear, so seeing none does not show that there will be none.
            unseen = 2 * np.max(shares * costs[y]) if passed.any() else 0
            low, high = cost - 1.96 * error, cost + 1.96 * np.hypot(error, unseen)
            return cost, max(low, 0), high, shares @ ~passed, shares @ wrong

        rows = {
            YOURS: row(predicted, accepted),
            ALL: row(predicted, ~everyone),
            NONE: row(int(np.bincount(y, weights).argmax()), everyone),
        }
        columns = ["Cost", "Low", "High", "Reviews", "Graded wrongly"]
        order = np.argsort(-risks(masses, costs), kind="stable")
        saved = np.r_[0, np.cumsum((shares * costs[y] * (predicted != y))[order])]
        reviews = np.r_[0, np.cumsum(shares[order])]
        # Closer together at the start, where the cost falls fastest.
        some = np.unique(np.round(np.linspace(0, 1, _MOST_POINTS) ** 2 * len(y)).astype(int))
        curve = pd.DataFrame({"Reviews": reviews[some], "Cost": (reviews + saved[-1] - saved)[some]})
        return cls(pd.DataFrame(list(rows.values()), pd.Index(rows, name="Policy"), columns), curve)

    def cost(self, policy: str) -> Estimate:
        return Estimate(*self.policies.loc[policy].iloc[:3])

    def sentence(self) -> str:
        """The three costs, to follow an outcome's headline."""
        cost, low, high = map(amount, self.cost(YOURS))
        return (
            f"Per {PER} runs that costs {cost} reviews ({low} to {high}), against {PER} to inspect all "
            f"and {amount(self.cost(NONE).value)} to inspect none."
        )


def cost_of(grade: Any, cost: Any) -> float:
    """A cost as a user gave it, checked."""
    try:
        number = float(cost)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 <= number <= MOST_COST:
        raise InputError(
            f"The cost of grade '{grade}': expected a number of reviews from 0 to {MOST_COST:,}, found '{cost}'."
        )
    return number


def amount(reviews: float) -> str:
    return f"{reviews:,.0f}" if reviews >= 10 else f"{reviews:.2g}"
