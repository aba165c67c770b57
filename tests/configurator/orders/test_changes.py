import numpy as np
import pandas as pd
import pytest

from core import Configurator
from core.configurator.orders import changes, explanation


@pytest.fixture(scope="module")
def model():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(150, 6)).round(2)).add_prefix("Need ")
    schemes = np.where(table["Need 0"] + 0.3 * table["Need 1"] > 0, "Large", "Small")
    table["Site"] = random.choice(["North", "South", "West"], 150)
    return Configurator().fit(table.mask(random.random(table.shape) < 0.05), schemes)


def test_a_model_too_large_for_exact_variations_gives_much_the_same_reasons_and_true_moves(
    model, monkeypatch
):
    row = np.array([0.8, 0.1, 0.3, np.nan, np.nan, np.nan, np.nan])
    exact = explanation.pushes(model, row, 0)["Push"]
    monkeypatch.setattr(changes, "_BUDGET", 0)
    assert (explanation.pushes(model, row, 0)["Push"] - exact).abs().max() < 0.08
    moves = explanation.fewest_moves(model, row, 1)
    assert moves["Requirement"].tolist() == ["Need 0"]
    row[moves["column"]] = moves["value"]
    assert model.probabilities(row[None]).argmax() == 1
    assert explanation.pushes(model, row * np.nan, 0).empty


def test_similar_orders_are_the_nearest_in_one_hot_columns(model):
    row = np.array([0.8, np.nan, 0.3, np.nan, 0, 1, 2])
    stated = model.one_hot(row[None])[0]
    gaps = ((model.one_hot(model.values_) - stated) / model.orders_.scaler.scale)[:, ~np.isnan(stated)]
    expected = np.sort(np.sqrt(np.nan_to_num(gaps**2, nan=2).mean(axis=1)))
    assert explanation.similar_orders(model, row, 200)["Distance"].tolist() == pytest.approx(expected)
    assert explanation.similar_orders(model, row)["Distance"].tolist() == pytest.approx(expected[:8])
