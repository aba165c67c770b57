import numpy as np
import pandas as pd
import pytest

from core.store import known_rows


def orders(count, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame({name: random.choice(["a", "b"], count, p=[0.7, 0.3]) for name in "uvwxy"})


def measurements(count, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(count, 3)).round(2), columns=list("xyz"))


def test_one_repeated_measurement_is_known_wherever_it_stands():
    old = measurements(50, 0)
    new = pd.concat([measurements(4, 1), old.iloc[[7]], measurements(2, 2)])
    assert known_rows(old, new).tolist() == [False] * 4 + [True] + [False] * 2


@pytest.mark.parametrize("seed", range(10))
def test_orders_that_are_alike_by_chance_are_new_even_when_sorted(seed):
    old, new = orders(900, seed), orders(300, 100 + seed)
    assert not known_rows(old, new).any()
    assert not known_rows(old.sort_values(list(old)), new.sort_values(list(new))).any()


def test_a_file_of_orders_sent_again_or_inside_a_longer_export_is_known():
    first, second, third = orders(400, 0), orders(37, 1), orders(60, 2)
    old = pd.concat([first, second])
    assert known_rows(old, second).all()
    assert known_rows(old, old.sample(frac=1, random_state=0)).all()
    assert known_rows(old, pd.concat([old, third])).tolist() == [True] * 437 + [False] * 60


def test_an_identifier_tells_equal_orders_apart():
    old = orders(40, 0).assign(Order=range(40))
    new = pd.concat([old.iloc[[3]], old.iloc[[3]].assign(Order=40)])
    assert known_rows(old, new).tolist() == [True, False]
