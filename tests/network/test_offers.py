"""Rules, prices and budgets against enumeration."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from core import InputError, load_model, save_model
from core.network import STUDY, ProductNetwork, advise, choices, fewest_changes
from core.rules import RULES_TABLE
from core.study import Task
from core.tables import Schema
from tests.network.conftest import build_case


def rules_table(*rows):
    return pd.DataFrame(rows, columns=RULES_TABLE.headings)


def prices_table(*rows):
    return pd.DataFrame(rows, columns=["Node", "Option", "Price"])


def shop(seed, questions):
    """A network under random rules and prices, and every valid order with its probability and price in cents."""
    case = build_case(4 * seed + 1 + seed % 3)
    random, states = case.random, case.network.states
    orders = pd.MultiIndex.from_product(states.values(), names=list(states)).to_frame(index=False)
    orders, rows = orders.assign(mass=case.joint.ravel()).query("mass > 0"), []
    for _ in range(7):
        one, other = map(str, random.choice(list(states), 2, replace=False))
        option, others = random.choice(states[one]), random.choice(states[other], 2).tolist()
        kind = random.choice(["requires", "excludes", "withdrawn"], p=[0.45, 0.45, 0.1])
        fine = {
            "requires": orders[other].isin(others),
            "excludes": ~orders[other].isin(others),
            "withdrawn": False,
        }
        kept = (orders[one] != option) | fine[kind]
        is_new = not any(row[:4] == (one, option, kind, other) for row in rows)
        if kept.mean() > 0.5 and is_new:
            orders = orders[kept]
            rows += [
                (one, option, kind, *((None, None) if kind == "withdrawn" else (other, own)))
                for own in others
            ]
    parts = list(states)[questions:]
    cents = {(name, option): int(random.integers(0, 3000)) for name in parts for option in states[name]}
    orders["cents"] = sum(np.array([cents[name, option] for option in orders[name]]) for name in parts)
    nodes = [node if node.name in parts else replace(node, tier="customer") for node in case.network.nodes]
    network = ProductNetwork(nodes)
    network = network.with_rules(rules_table(*rows))
    return (
        network.with_prices(prices_table(*((*key, own / 100) for key, own in cents.items()))),
        orders,
        random,
    )


@pytest.mark.parametrize("loose", [False, True], ids=["compiled", "loose"])
@pytest.mark.parametrize("seed", range(12))
def test_rankings_within_a_budget_equal_enumeration(seed, loose, layout, monkeypatch):
    if loose:
        monkeypatch.setattr("core.network.inference.ruled._QUICK_CELLS", 0)
        monkeypatch.setattr("core.network.inference.ruled._QUICK_GROWTH", 0.1)
    network, orders, random = shop(seed, questions=3 * (seed % 2))
    parts = network.tiers["configuration"]
    for count in (0, 2):
        answers = orders.iloc[random.integers(len(orders))][
            random.permutation(list(network.states))[:count]
        ].to_dict()
        given = orders[(orders[list(answers)] == pd.Series(answers, dtype="str")).all(axis=1)]
        products = (
            given.groupby([*parts, "cents"], as_index=False)["mass"]
            .sum()
            .sort_values("mass", ascending=False)
        )
        products["mass"] /= given["mass"].sum()
        lowest = products["cents"].min()
        budgets = [None, lowest - 1, lowest, int(products["cents"].median())]
        batch = STUDY.answer(
            network, pd.DataFrame([{**answers, "Budget": own and own / 100} for own in budgets])
        )
        for cents, (_, row) in zip(budgets, batch.iterrows(), strict=True):
            budget = cents and cents / 100
            within = products if cents is None else products[products["cents"] <= max(cents, lowest)]
            expected = within.head(1 if cents == lowest - 1 else 6)
            top = network.top(answers, k=6, budget=budget)
            assert top.attrs["exact"]
            assert top[parts].to_numpy().tolist() == expected[parts].to_numpy().tolist()
            assert top["probability"].tolist() == pytest.approx(expected["mass"].tolist())
            assert top["price"].tolist() == (expected["cents"] / 100).tolist()
            assert top.attrs.get("shortfall", 0) == (0.01 if cents == lowest - 1 else 0)
            assert [row[f"{name} (completed)"] for name in parts] == top[parts].iloc[0].tolist()
            assert (row["price"], row["probability"]) == (
                top["price"][0],
                pytest.approx(top["probability"][0]),
            )
        advice, best = advise(network, answers, seconds=10), products.iloc[0]
        assert list(advice.product.values()) == best[parts].tolist()
        for other, side in (
            (advice.cheaper, products["cents"] < best["cents"]),
            (advice.richer, products["cents"] > best["cents"]),
        ):
            assert (other and 100 * other.price) == next(iter(products["cents"][side]), None)


def test_rules_too_tangled_for_any_tree_still_give_the_best_valid_product():
    random = np.random.default_rng(0)
    orders = pd.DataFrame(random.choice(list("abcd"), (400, 24), p=[0.4, 0.3, 0.2, 0.1])).add_prefix("p")
    # Any two parts cannot both be 'a', which joins all 24 in one clique.
    rules = [(f"p{one}", "a", "excludes", f"p{other}", "a") for one in range(24) for other in range(one)]
    network = ProductNetwork.learn(orders, edges=[]).with_rules(rules_table(*rules))
    logs = np.log([node.table for node in network.nodes])
    top = network.top({}, k=1)
    best = logs[:, 1:].max(axis=1)
    found = sum(logs[at, "abcd".index(option)] for at, option in enumerate(top.iloc[0, :24]))
    assert found == pytest.approx(best.sum() + (logs[:, 0] - best).max())
    assert top.attrs["exact"]
    with pytest.raises(InputError, match="because p1: a excludes p0: a"):
        network.top({"p0": "a", "p1": "a"})
    assert (network.complete(pd.DataFrame({"p3": ["a"]})) == "a").sum(axis=None) == 1


@pytest.fixture
def priced(bed):
    rules = rules_table(("Board", "double board", "requires", "Push rod", "linear actuator"))
    amounts = iter([0.1, 0.3, 0.1, 0.2, 0.1, 0.7])
    options = [("Push rod", "lead screw nut"), ("Push rod", "linear actuator"), ("Bed material", "plastic")]
    options += [("Bed material", "stainless steel"), ("Board", "single board"), ("Board", "double board")]
    return bed.with_rules(rules).with_prices(prices_table(*((*one, next(amounts)) for one in options)))


def test_three_dimes_meet_a_budget_of_thirty_cents_and_the_model_keeps_its_prices(priced, tmp_path):
    save_model(priced, tmp_path / "beds.dwm")
    top = load_model(tmp_path / "beds.dwm").top({}, budget=0.3)
    assert (top["price"].tolist(), top.attrs["shortfall"]) == ([0.3], 0)


def test_an_option_adds_the_parts_that_its_rules_bring(priced):
    product = {"Push rod": "lead screw nut", "Bed material": "plastic", "Board": "single board"}
    assert choices(priced.inference, priced.prices, {}, product).adds["Board", "double board"] == Decimal(
        "0.8"
    )
    answers = {"Push rod": "lead screw nut", "Bed material": "plastic"}
    assert list(choices(priced.inference, priced.prices, answers, product).blocked) == [
        ("Board", "double board")
    ]
    assert fewest_changes(priced.inference, answers, ("Board", "double board")) == {
        "Push rod": "linear actuator"
    }


def test_a_missing_price_is_never_zero(bed):
    with pytest.raises(InputError, match="no row for 'Board: double board'"):
        bed.with_prices(prices_table(("Board", "single board", 5)))
    boards = bed.with_prices(prices_table(("Board", "single board", 5), ("Board", "double board", 9)))
    assert boards.top({})["price"].isna().all()
    assert boards.top({}, ["Board"], budget=6)["price"].tolist() == [5]
    with pytest.raises(InputError, match="A budget needs prices"):
        boards.top({}, budget=100)


def test_a_column_of_totals_is_the_price_and_gives_estimates(beds):
    steel, double = beds["Bed material"] == "stainless steel", beds["Board"] == "double board"
    table = beds.assign(**{"Order total (EUR)": 900 + 250.5 * steel + 80 * double})
    roles = STUDY.suggest_roles(table, Schema.infer(table), {})
    network = STUDY.fit(Task(table, roles))
    assert roles["price"] == ["Order total (EUR)"]
    assert list(network.states) == list(beds)
    row = STUDY.answer(
        network, pd.DataFrame({"Bed material": ["stainless steel"], "Board": "double board"})
    ).iloc[0]
    assert (row["price"], network.prices.currency) == (1230.5, "EUR")
    assert "estimate" in row["notices"]
