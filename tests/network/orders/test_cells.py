"""A cell has one meaning in a fit, a batch, an update and an answer."""

import io

import numpy as np
import pandas as pd
import pytest

from core.network import STUDY, ProductNetwork
from core.tables import read_cells, read_table


def csv(text):
    return io.BytesIO(text.encode())


def batch(network, text):
    return STUDY.answer(network, read_cells(csv(text)).table)


@pytest.fixture(scope="module")
def lifts():
    """Heavy loads get the large motor, damp sites the seal, and the fit H7 the brass bush."""
    random, lines = np.random.default_rng(0), ["Load,Humidity %,Fit,Motor,Seal,Bush"]
    for row in range(300):
        load, humidity, fit = random.integers(40, 141), random.integers(20, 91), random.choice(["H7", "h7"])
        parts = (
            "large" if load > 90 else "small",
            "yes" if humidity > 55 else "no",
            {"H7": "brass", "h7": "nylon"}[fit],
        )
        lines.append(",".join(map(str, [load if row % 20 else -999, humidity, fit, *parts])))
    table = read_table(csv("\n".join(lines)), text=["Fit"])
    return ProductNetwork.learn(table, tiers=[table.columns[:3], table.columns[3:]])


def test_a_code_for_missing_is_an_open_question(lifts):
    answers = batch(lifts, "Load,Fit\n-999,H7\n,H7\n45,H7")
    assert answers.iloc[0].tolist() == answers.iloc[1].tolist() != answers.iloc[2].tolist()
    assert lifts.posteriors({"Load": -999}) == lifts.posteriors({})
    updated = lifts.update(read_cells(csv("Load,Motor\n-999,large\n50,small")).table)
    assert updated.orders_[0, -2:].tolist() == [-1, 0]


def test_a_percentage_is_in_the_columns_unit(lifts):
    assert batch(lifts, "Humidity %,Fit\n80%,H7\n25%,H7")["Seal (completed)"].tolist() == ["yes", "no"]
    assert lifts.posteriors({"Humidity %": "80%"}) == lifts.posteriors({"Humidity %": 80})


def test_names_kept_as_written_stay_apart(lifts):
    assert batch(lifts, "Fit,Load\nH7,50\nh7,50")["Bush (completed)"].tolist() == ["brass", "nylon"]


def test_a_batch_names_a_number_outside_past_orders_until_an_update_covers_it(lifts):
    rows = pd.DataFrame({"Load": [900, 145, 5, None]})
    outside = "'Load' lies outside past orders (40 to 140)."
    for cells in (rows, rows.astype("str")):
        assert STUDY.answer(lifts, cells)["notices"].tolist() == [outside, "", outside, ""]
    assert STUDY.answer(lifts.update(rows[:1]), rows)["notices"][0] == ""


def test_numeric_options_follow_the_files_decimal_mark():
    network = ProductNetwork.learn(pd.DataFrame({"Bore": [1.5, 2.5, 1500] * 5, "Hose": ["a", "b", "c"] * 5}))
    answers = batch(network, "Bore;Note\n2,5;x\n1.500;x\n1,50;x\nn/a;x\n7,5;x")
    assert answers["Hose (completed)"][:3].tolist() == ["b", "c", "a"]
    assert ["is not an option" in text for text in answers["notices"]] == [False] * 4 + [True]


def test_new_options_keep_their_type_when_the_orders_come_as_text():
    network = ProductNetwork.learn(pd.DataFrame({"Bore": [1.5, 2.5] * 5, "Ports": 2}))
    network = network.update(read_cells(csv("Bore;Ports\n7,5;3\ncustom;2\n2,5;2")).table)
    assert network.states == {"Bore": (1.5, 2.5, 7.5, "custom"), "Ports": (2, 3)}
    assert batch(network, "Bore;Ports\n7,50;3\nCustom;2")["Bore (completed)"].tolist() == ["7.5", "custom"]
