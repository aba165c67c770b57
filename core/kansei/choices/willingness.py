"""Willingness to pay: the change of price that a change of level makes up for."""

import numpy as np
import pandas as pd

from core.errors import InputError


def willingness_to_pay(worths: pd.DataFrame, price: str, level: float = 0.95) -> pd.DataFrame:
    """Each level against its element's least liked one, and each further unit of a number, in the price's unit.

    `worths` has a row for each (element, level) and a column for each draw. A number's first row is its slope.
    """
    elements = worths.index.get_level_values(0)
    cost = -worths[elements == price].to_numpy()[0]
    # A ratio whose divisor may be zero has no bounded interval.
    if np.mean(cost > 0) < 1 - (1 - level) / 4:
        liked = "chose higher values of it" if np.mean(cost < 0) > 0.975 else "did not clearly mind it"
        raise InputError(f"The survey cannot give a willingness to pay in '{price}': people {liked}.")
    rows = []
    for element, draws in worths[(elements != price) & (elements != "")].groupby(level=0, sort=False):
        names, values = draws.index.get_level_values(1), draws.to_numpy()
        if names[0] == "per unit":
            changes = [(names[0], "", values[0])]
        else:
            least = int(values.mean(axis=1).argmin())
            changes = [
                (name, names[least], values[at] - values[least])
                for at, name in enumerate(names)
                if at != least
            ]
        for name, against, gain in changes:
            rows.append(
                (element, name, against, *np.quantile(gain / cost, [0.5, (1 - level) / 2, (1 + level) / 2]))
            )
    return pd.DataFrame(rows, columns=["element", "level", "against", "estimate", "low", "high"])
