"""A designed experiment claims only what its runs can separate, and its sheet fits as it was saved."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from core import IntervalRegressor, load_model
from core.performance import design_rules
from core.performance.study import STUDY
from core.tables import Schema
from tests.helpers import model_bytes


def factorial(factors, replicates=1, centres=0):
    runs = [*product([-1.0, 1.0], repeat=factors)] * replicates + [(0.0,) * factors] * centres
    return pd.DataFrame(runs, columns=list("ABCDE")[:factors])


def measured(runs, truth, seed=0):
    return runs.assign(y=truth(runs) + np.random.default_rng(seed).normal(0, 0.3, len(runs)))


def settings(*rows):
    return pd.DataFrame(rows, columns=list("ABCDE")[: len(rows[0])], dtype=float)


def curved(runs):
    return 30 + 2 * runs["A"] + runs["B"] + runs["C"] - 8 * runs["A"] ** 2


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize(("factors", "replicates"), [(3, 1), (3, 3), (4, 1)])
def test_centre_points_cannot_say_which_factor_curves(fit, factors, replicates, preset):
    table = measured(factorial(factors, replicates, centres=4), curved)
    model = load_model(io.BytesIO(model_bytes(fit(table, limits=">= 10", preset=preset))))
    faces = settings(*np.eye(factors))
    answer = STUDY.answer(model, faces)
    assert (answer["verdict"] == "can't tell").all() and answer["probability"].isna().all()
    assert answer["notices"].str.contains("which factor curves: 'A', 'B', 'C'").all()
    assert ((answer["low"] < curved(faces)) & (curved(faces) < answer["high"])).all()
    assert (STUDY.answer(model, table)["verdict"] == "meets").all()
    assert not design_rules(model, "y", higher=True)["rule"].str.contains("near").any()


def test_python_gives_the_reason_and_a_refit_forgets_it():
    table, asked = measured(factorial(3, centres=4), curved), settings((1, 0, 0), (1, 1, 1))
    model = IntervalRegressor().fit(table[["A", "B", "C"]], table["y"])
    assert model.extrapolates(asked).tolist() == [True, False]
    assert ["curves" in reason for reason in model.extrapolation_reasons(asked)] == [True, False]

    axial = settings(*np.eye(3), *-np.eye(3))
    table = measured(pd.concat([factorial(3, centres=4), axial]), curved)
    assert not model.fit(table[["A", "B", "C"]], table["y"]).extrapolates(asked).any()


def test_settings_recorded_with_scatter_are_still_a_factorial():
    runs = factorial(4, centres=5)
    runs += np.random.default_rng(0).normal(0, 0.005, runs.shape)
    model = IntervalRegressor().fit(runs, measured(runs, curved)["y"])
    assert "curves" in model.extrapolation_reasons(settings((0.9, 0, 0, 0)))[0]
    assert not model.extrapolates(runs).any()


def test_only_centre_points_vouch_for_a_straight_line(fit):
    def flat(runs):
        return 30 + 2 * runs["A"] + runs["B"]

    face = settings((1, 0, 0))
    with_centres, without = (
        STUDY.answer(fit(measured(factorial(3, centres=count), flat, seed=1), limits=">= 25"), face).iloc[0]
        for count in (4, 0)
    )
    assert with_centres["verdict"] == "meets"
    assert without["verdict"] == "can't tell" and "two levels of 'B', 'C'" in without["notices"]


def test_a_half_fraction_cannot_say_which_pair_interacts():
    runs = factorial(3, replicates=2).eval("D = A * B * C")
    other_half = runs.assign(D=-runs["D"])
    paired = IntervalRegressor().fit(runs, measured(runs, lambda x: x["A"] + 5 * x["A"] * x["B"])["y"])
    assert all("'A × B', 'C × D'" in reason for reason in paired.extrapolation_reasons(other_half))
    assert (np.abs(paired.predict_interval(other_half)) > 6).all()
    additive = IntervalRegressor().fit(runs, measured(runs, lambda x: x["A"] + x["D"])["y"])
    assert not additive.extrapolates(other_half).any()


@pytest.mark.parametrize(
    "books",
    [
        {"Schritt": lambda t: np.random.default_rng(0).permutation(len(t)) + 1},
        {"Kind": lambda t: np.select([t["A"] * t["B"] != 0, (t["A"] == 0) & (t["B"] == 0)], [1, 0], -1)},
        {"Ort": lambda t: np.where((t["A"] == 0) & (t["B"] == 0), "Mitte", "Rand")},
        {
            "Muster": lambda t: [
                f"{'m0p'[int(a) + 1]}{'m0p'[int(b) + 1]}" for a, b in t[["A", "B"]].to_numpy()
            ]
        },
        {"Blocks": lambda t: np.arange(len(t)) % 2 + 1},
    ],
    ids=lambda books: next(iter(books)),
)
def test_columns_that_describe_the_runs_are_not_variables(books):
    runs = pd.concat([factorial(2, centres=4), settings(*np.eye(2), *-np.eye(2))], ignore_index=True)
    table = measured(runs.assign(**books), lambda x: x["A"] + x["B"])
    assert STUDY.suggest_roles(table, Schema.infer(table), {})["inputs"] == ["A", "B"]


def test_real_factors_that_resemble_bookkeeping_stay():
    table = factorial(3).eval("D = A * B * C").assign(Tool=["new", "worn"] * 2 + ["worn", "new"] * 2)
    table = measured(
        table.rename(columns={"D": "Block"}).assign(Block=lambda t: 30 + 10 * t["Block"]), curved
    )
    assert STUDY.suggest_roles(table, Schema.infer(table), {})["inputs"] == ["A", "B", "C", "Block", "Tool"]


@pytest.mark.parametrize("pasted", [1, 2])
def test_replicates_with_equal_readings_all_count(pasted):
    runs, y = factorial(2, replicates=3), [3, 5, 8, 10, 3, 5, 8, 11, 3, 6, 8, 10]
    model = IntervalRegressor().fit(pd.concat([runs] * pasted), y * pasted)
    expected = sm.OLS(y, sm.add_constant(runs)).fit().get_prediction(sm.add_constant(runs)).conf_int(obs=True)
    assert model.predict_interval(runs) == pytest.approx(expected)


def test_a_long_experiment_keeps_its_replicates_and_a_simulated_grid_drops_its_copies():
    grid = pd.DataFrame(product(range(5), range(5)), columns=["A", "B"])
    runs = pd.concat([grid] * 3, ignore_index=True)
    counts = measured(runs, lambda x: x["A"] + x["B"])["y"].round()
    assert len(IntervalRegressor().fit(runs, counts).steps_.rows) == 75
    assert len(IntervalRegressor().fit(runs[:40], np.sqrt(runs[:40].sum(axis=1))).steps_.rows) == 25


def test_a_sweep_is_a_variable_and_a_row_number_is_not():
    rows = pd.DataFrame({"Teeth": np.arange(1, 29), "Nummer": np.random.default_rng(0).permutation(28) + 1})
    model = IntervalRegressor().fit(rows, measured(rows, lambda x: x["Teeth"] ** 1.5)["y"])
    assert model.schema_.names == ["Teeth"]
    assert any("'Nummer'" in notice.text for notice in model.notices_)
    swept = measured(factorial(3).assign(**{"Gap (mm)": [3, 1, 8, 5, 2, 7, 4, 6]}), curved)
    assert "Gap (mm)" in STUDY.suggest_roles(swept, Schema.infer(swept), {})["inputs"]
