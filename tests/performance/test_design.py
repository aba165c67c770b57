"""Verdicts, rules, the search, tolerances and plans, against the formulas that made the data."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import norm

from core import InputError
from core.performance import (
    Limits,
    best_design,
    design_rules,
    fill_gaps,
    judge,
    out_of_specification,
    plan_experiments,
    profile,
    profile_groups,
    profiles,
    surface,
)
from core.performance.design.dependents import find_dependents
from core.tables import Schema
from sample_data.press.generate import slotted_coefficient

STEEL = 2


def test_a_verdict_needs_the_whole_interval():
    intervals = np.array([[2, 3], [0, 0.9], [4.1, 5], [0.5, 2], [3, 5], [0, 5], [2, 3]])
    verdicts = Limits(1, 4).verdict(intervals, np.arange(7) == 6)
    assert verdicts.tolist() == ["meets", "fails", "fails", *["can't tell"] * 4]


def test_sums_products_and_lookups_are_found_and_free_columns_are_not():
    random = np.random.default_rng(0)
    a, b, c = random.uniform(1, 5, (3, 80))
    size = random.integers(4, size=80)
    table = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "c": c,
            "size": size,
            "sum": a + 2 * b,
            "ratio": a**2 / c,
            "bore": np.array([3, 9, 4, 1])[size],
        }
    )
    found = find_dependents(Schema.infer(table), table.round(3).to_numpy(dtype=float))
    assert [(each.column, each.form, each.parents.tolist()) for each in found] == [
        (4, "sum", [0, 1]),
        (5, "product", [0, 2]),
        (6, "lookup", [3]),
    ]


def test_a_determined_variable_follows_in_profiles_and_surfaces(plate_model):
    design = plate_model.follow([5, 15, STEEL, np.nan])[0]
    assert design[3] == pytest.approx(75, abs=0.01)
    curve = profile(plate_model, "Mass", design, [0]).query("not extrapolation")
    assert len(curve) > 15
    assert curve["prediction"].to_numpy() == pytest.approx(1.5 * curve["value"].to_numpy(), abs=0.15)
    grid = surface(plate_model, "Mass", design, 0, 1)
    assert np.nanmax(np.abs(grid.to_numpy() - np.outer(grid.index, grid.columns) / 10)) < 0.3


def test_rules_give_directions_peaks_and_levels(plate_model):
    rules = sorted(design_rules(plate_model, "Strength", higher=True)["rule"])
    assert rules == ["Choose Steel for Material", "Keep Width near 6", "Raise Length"]
    assert design_rules(plate_model, "Mass", higher=False)["rule"].tolist() == ["Lower Width", "Lower Length"]


def test_the_press_rules_are_the_papers(press):
    rules = design_rules(press, "Slotted coefficient", higher=True)["rule"].tolist()
    assert rules[0] == "Raise Stiffness ratio"
    papers = {
        "Raise Tie rod diameter (mm)",
        "Lower Column cross-section (mm²)",
        "Raise Relative deflection (mm/m)",
        "Raise Tie rod bias (mm)",
    }
    assert papers < set(rules)


def test_the_search_matches_enumeration_and_keeps_every_limit(plate_model):
    found = best_design(plate_model, "Strength", "highest", plate_model.start_, {"Length": (10, 17)})
    grid = plate_model.follow(
        [(w, n, m, 0) for w in np.arange(2, 10, 0.1) for n in np.arange(10, 17.1, 0.25) for m in range(3)]
    )
    everything, best = (judge(plate_model, each).responses for each in (grid, found.design))
    assert found.meets_limits and found.design[1] <= 17 and found.design[2] == STEEL
    assert best["Mass"]["verdict"][0] == "meets"
    assert (
        best["Strength"]["low"][0]
        > everything["Strength"]["low"][everything["Mass"]["verdict"] == "meets"].max() - 0.15
    )


def test_the_search_respects_locks_and_owns_up_to_impossible_limits(plate_model):
    found = best_design(
        plate_model, "Mass", "lowest", plate_model.start_, {"Material": (1, 1), "Width": (2.5, 2.5)}
    )
    assert (found.design[0], found.design[2], found.meets_limits) == (2.5, 1, False)
    with pytest.raises(InputError, match="outside the data"):
        best_design(plate_model, "Mass", "lowest", plate_model.start_, {"Width": (30, 30)})


def test_the_best_press_keeps_its_promise_and_its_idle_variables(press):
    found = best_design(press, "Slotted coefficient", "highest", press.start_)
    low = judge(press, found.design).responses["Slotted coefficient"]["low"][0]
    assert 4 < low < slotted_coefficient(press.schema_.decode(found.design))[0]
    assert (found.design == press.start_)[press.influence == 0].all()


def test_the_share_out_of_specification_is_the_normal_tail(plate_model):
    model = plate_model.judged_by({"Strength": Limits()}, 0.95)
    scatter = out_of_specification(model, np.array([5.7, 15, STEEL, 0]), {"Width": 0.9})
    assert scatter.share == pytest.approx(norm.sf(9, 8.55, np.hypot(0.45, 0.05)), abs=0.02)
    assert scatter.at_nominal < 0.01
    with pytest.raises(InputError, match="numeric variable"):
        out_of_specification(model, model.start_, {"Material": 1})


def test_a_plan_from_bounds_has_one_run_in_every_slice():
    plan = plan_experiments({"Gap": (1e-6, 3e-6), "Load": (100, 900)}, 16)
    slices = np.floor((plan.to_numpy() - [1e-6, 100]) / [2e-6, 800] * 16)
    assert (np.sort(slices, axis=0) == np.arange(16)[:, None]).all()
    with pytest.raises(InputError, match="'Gap'"):
        plan_experiments({"Gap": (3, 1)}, 10)


def test_new_runs_fill_the_gap_in_the_data(fit):
    points = np.random.default_rng(0).random((80, 2))
    points = points[(points < 0.5).any(axis=1)]
    model = fit(pd.DataFrame(points, columns=["a", "b"]).assign(y=points.sum(axis=1)))
    filling, blind = (
        fill_gaps(model, 8).to_numpy(),
        plan_experiments({"a": (0, 1), "b": (0, 1)}, 8).to_numpy(),
    )
    assert (filling > 0.5).all(axis=1).sum() >= 3
    assert cdist(filling, points).min() > cdist(blind, points).min()


def test_new_runs_use_real_levels_and_consistent_dependents(plate_model):
    plan = fill_gaps(plate_model, 12)
    assert set(plan["Material"]) == {"Brass", "Oak", "Steel"}
    assert plan["Area"].to_numpy() == pytest.approx((plan["Width"] * plan["Length"]).to_numpy(), rel=0.01)


def test_the_profiler_draws_what_each_design_on_a_curve_is_judged_to_give(plate_model):
    design = plate_model.follow(plate_model.start_)[0]
    found = profiles(plate_model, design, profile_groups(plate_model)[0])
    for name, curves in found.curves.items():
        for curve in curves:
            designs = np.tile(design, (len(curve.values), 1))
            designs[:, curve.variable] = curve.values
            judged = judge(plate_model, plate_model.follow(designs)).responses[name]
            assert np.c_[curve.low, curve.high] == pytest.approx(np.c_[judged["low"], judged["high"]])
            assert curve.values[curve.here] == design[curve.variable]


def test_the_histogram_of_built_units_holds_the_share_out_of_specification(plate_model):
    design = plate_model.follow(plate_model.start_)[0]
    limit = judge(plate_model, design).responses["Mass"]["prediction"][0] + 0.1
    scatter = out_of_specification(
        plate_model.judged_by({"Mass": Limits(high=limit)}, 0.95), design, {"Width": 0.5}
    )
    shares = scatter.histograms["Mass"]
    assert shares[shares.index > limit].sum() == pytest.approx(scatter.by_response["Mass"], abs=0.01)
