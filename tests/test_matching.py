from itertools import product

import numpy as np
import pandas as pd
import pytest

from core import studies
from core.errors import InputError
from core.matching import match_study


def tables():
    """Synthetic tables, most with headings that give nothing away."""
    rng = np.random.default_rng(0)

    def numbers(count):
        return pd.DataFrame(rng.normal(size=(120, count)).round(3)).add_prefix("m")

    def options(count):
        return pd.DataFrame(
            {f"p{at}": rng.choice([f"{each}{at}" for each in "abc"], 120) for at in range(count)}
        )

    def pick(*levels):
        return rng.choice(levels, 120)

    factorial = pd.DataFrame(list(product([0, 1], repeat=6))).add_prefix("f")
    return [
        ("performance", numbers(5)),
        ("performance", options(4).assign(strength=numbers(1))),
        ("performance", numbers(3).assign(**{"Steel grade": pick("S235", "S355")}, strength=numbers(1))),
        ("performance", factorial.assign(y=rng.normal(size=64))),
        ("quality", numbers(8).assign(z=pick("A", "B", "C"))),
        ("quality", options(2).assign(z=pick("OK", "NOK"), m=numbers(1))),
        ("configurator", options(3).join(numbers(2)).assign(z=pick("Basic", "Plus", "Max"))),
        ("configurator", numbers(6).assign(Package=pick("Basic", "Plus", "Max"))),
        ("network", options(7)),
        ("network", options(7).assign(Price=numbers(1))),
        ("kansei", pd.DataFrame(rng.integers(1, 8, (120, 12))).add_prefix("Q")),
        ("kansei", options(3).assign(z=np.eye(3, dtype=int)[rng.integers(3, size=40)].ravel())),
    ]


@pytest.mark.parametrize(("study", "table"), tables())
def test_a_table_s_structure_decides(study, table):
    assert match_study(table).study == study


@pytest.mark.parametrize("key", studies.KEYS)
def test_each_sample_goes_to_its_own_study(key):
    assert match_study(studies.study(key).sample().table).study == key


def test_a_table_with_nothing_to_learn_from_is_refused():
    with pytest.raises(InputError, match="at least two columns whose values vary"):
        match_study(pd.DataFrame({"a": [1.5, 2.5, 4.0], "b": 1}))
