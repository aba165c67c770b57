"""Formulas and limits in verdicts, the best designs against enumeration, and the loop of trials."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, load_model, next_runs, studies
from core.cli import main
from core.performance import (
    STUDY,
    PerformanceBrief,
    Plan,
    best_designs,
    best_so_far,
    broken_by,
    designs_table,
    doubts,
    judge,
    planned,
    printable,
    suggest,
)

COST = "cost = 3*width + length + 9*(material = steel); ratio = strength/cost"


def asked(model, limits="", goal="", define=COST):
    said = model.requirements.defining(define)
    brief = replace(
        PerformanceBrief.of(model).defining(said, "").limiting(said, limits), goals=said.aims(goal)
    )
    return brief.problem(brief.apply(model))


def hill(table):
    return 10 - (table["x"] - 3) ** 2 - (table["y"] - 7) ** 2


def hill_rows(count, seed=0):
    table = pd.DataFrame(np.random.default_rng(seed).uniform(0, 10, (count, 2)).round(2), columns=["x", "y"])
    return table.assign(height=hill(table))


def test_a_batch_gets_its_formulas_and_fails_by_any_limit(plate_model):
    model = asked(plate_model, "width/length < 0.4; material != oak; ratio >= 1").model
    rows = pd.DataFrame({"Width": [4, 4, 4], "Length": [18, 10, 18], "Material": ["Steel", "Steel", "Oak"]})
    scored = studies.score(model, rows)
    assert scored["cost"].tolist() == [39, 31, 30]
    np.testing.assert_allclose(scored["ratio: low"], scored["low"] / scored["cost"])
    assert scored["overall verdict"].tolist() == ["meets", "fails", "fails"]
    assert "Breaks the limit Width/Length < 0.4" in scored["notices"][1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limits": "Width 3"}, "Cannot read"),
        ({"limits": "price < 3"}, "▸price"),
        ({"limits": "> 3; < 1"}, "less than"),
        ({"limits": "strength = 50"}, "never exact"),
        ({"limits": "material = glass"}, "is one of"),
        ({"define": "Width = 2"}, "a column already"),
        ({"define": "a = width; b = a; a = b"}, "from itself"),
        ({"goal": "strength"}, "Cannot read the goal"),
    ],
)
def test_a_bad_brief_is_refused_before_the_fit(fit, plates, options, message):
    with pytest.raises(InputError, match=message):
        fit(plates, ["Strength"], **options)


def test_the_sure_and_the_bolder_design_match_enumeration(plate_model):
    problem = asked(
        plate_model, "width in steps of 0.5; length in steps of 0.2; width/length >= 0.25", "lowest cost"
    )
    found, model = best_designs(problem), problem.model
    grid = [
        (w, n, m, 0) for w in np.arange(2.5, 10, 0.5) for n in np.arange(10.2, 19.9, 0.2) for m in range(3)
    ]
    every = designs_table(model, model.follow(grid)).query("Width / Length >= 0.25 and not extrapolation")
    sure, bolder = (designs_table(model, designs).iloc[0] for designs in (found.sure, found.bolder))
    assert sure["overall verdict"] == "meets"
    assert sure["cost"] == pytest.approx(every["cost"][every["overall verdict"] == "meets"].min())
    assert bolder["cost"] == pytest.approx(
        every.query("prediction >= 55 and `Mass: prediction` <= 9")["cost"].min()
    )


def test_each_design_of_a_trade_off_is_better_at_one_goal(plate_model):
    problem = asked(plate_model, goal="lowest cost; highest strength")
    table = designs_table(problem.model, best_designs(problem).sure)
    assert len(table) >= 5 and (table["overall verdict"] == "meets").all()
    assert (np.diff(table[["cost", "low"]], axis=0) > 0).all()


def test_a_target_is_hit(plate_model):
    problem = asked(plate_model, goal="strength near 58")
    assert judge(problem.model, best_designs(problem).sure).values["Strength"] == pytest.approx(
        [58], abs=0.05
    )


def test_only_the_limits_that_conflict_are_named(plate_model):
    problem = asked(plate_model, "width >= 7; material != oak; length >= 16", "lowest cost")
    with pytest.raises(InputError, match=r"data: Mass <= 9; Width >= 7; Length >= 16\. Loosen"):
        best_designs(problem)
    with pytest.raises(InputError, match=r"ranges: x \+ y >= 15; x <= 2\. Loosen"):
        next_runs(hill_rows(9), "highest height", limits="x + y >= 15; y is whole; x <= 2")


def test_the_best_design_lies_between_the_tested_levels(fit):
    table = pd.DataFrame([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)] + [(0, 0)] * 3, columns=["x", "y"])
    table["z"] = (
        9 - 3 * (table["x"] - 0.4) ** 2 - 2 * (table["y"] + 0.3) ** 2 + np.linspace(-0.01, 0.01, 12) ** 2
    )
    found = best_designs(asked(fit(table), goal="highest z", define=""))
    np.testing.assert_allclose(found.sure, [[0.4, -0.3]], atol=0.03)


def test_trials_of_a_mixture_keep_its_sum_and_every_limit_and_differ():
    random = np.random.default_rng(1)
    table = pd.DataFrame(100 * random.dirichlet([2, 2, 2], 20), columns=["a", "b", "c"])
    table = table.assign(coats=random.integers(1, 6, 20), resin=random.choice(["x", "y", "z"], 20))
    table["gloss"] = table["a"] * table["b"] / 100 + table["coats"]
    for limits in ("", "a + b + c = 100; a is whole; b/c = 2"):
        runs = next_runs(table, "highest gloss", runs=6, limits=f"a <= 40; resin in (x, z); {limits}")
        np.testing.assert_allclose(runs[["a", "b", "c"]].sum(axis=1), 100, atol=0.011)
        assert list(runs) == list(table) and runs["gloss"].isna().all() and not runs.duplicated().any()
        assert len(runs) == 6 and runs["a"].le(40).all() and {*runs["resin"]} <= {"x", "z"}
        assert (runs["coats"] % 1 == 0).all()
    np.testing.assert_allclose(runs["b"] / runs["c"], 2, rtol=1e-3)


def test_a_campaign_from_five_rows_climbs_the_hill():
    table = hill_rows(5)
    for seed in range(5):
        runs = next_runs(
            table, "highest height", runs=3, limits="0 <= x <= 10; 0 <= y <= 10", random_state=seed
        )
        table = pd.concat([table, runs.assign(height=hill(runs))], ignore_index=True)
    assert table["height"].max() > 9.7


def test_a_trial_under_way_is_not_suggested_again():
    table = hill_rows(8)
    first = next_runs(table, "highest height")
    second = next_runs(pd.concat([table, first]), "highest height")
    assert np.hypot(*(first - second)[["x", "y"]].iloc[0]) > 0.5


def test_candidates_come_back_under_their_index_and_their_results_are_not_read():
    listed = hill_rows(200, 1).rename(index="c{}".format)
    chosen = next_runs(hill_rows(15), "highest height", runs=3, candidates=listed, limits="x >= 4")
    pd.testing.assert_frame_equal(chosen, listed.loc[chosen.index])
    assert chosen["x"].min() >= 4 and chosen["height"].max() > 7
    blind = next_runs(hill_rows(15), "highest height", runs=3, candidates=listed[["x", "y"]], limits="x >= 4")
    assert blind.index.equals(chosen.index)


def test_the_loop_says_when_to_stop_and_keeps_the_best_so_far(fit):
    early, late = hill_rows(6), pd.concat([hill_rows(40), pd.DataFrame({"x": [3], "y": [7], "height": [10]})])
    problems = [asked(fit(rows), "x <= 6", "highest height", "") for rows in (early, late)]
    assert [suggest(each, 3).worth_trying for each in problems] == [True, False]
    expected = late["height"].where(late["x"] <= 6).cummax().ffill()
    np.testing.assert_allclose(best_so_far(problems[1])["best"], expected)


def test_plans_keep_the_limits_or_name_them(plate_model):
    problem = asked(plate_model, "width + length <= 22; material != oak")
    for kind in ("optimal", "gaps"):
        runs = planned(problem, Plan(kind, 14))
        assert len(runs) == 14 and not broken_by(problem, runs)
        assert (runs["Width"] + runs["Length"]).max() <= 22 + 1e-9 and "Oak" not in {*runs["Material"]}
    assert broken_by(problem, planned(problem, Plan("factorial"))) == ["Width + Length <= 22 (2 of the runs)"]
    assert b"<b>" not in printable(pd.DataFrame({"<b>": ["<b>"]}), "<b>", ["<b>"])


def test_the_command_line_goes_round_the_loop(tmp_path, capsys):
    data, model = tmp_path / "hill.csv", str(tmp_path / "hill.dwm")
    hill_rows(25).to_csv(data, index=False)
    brief = [
        "--define",
        "half = x/2",
        "--define",
        "cost = half + y",
        "--limits",
        "height >= 6",
        "--goal",
        "lowest cost",
    ]

    def printed(*arguments):
        assert main(list(arguments)) == 0
        return pd.read_csv(io.StringIO(capsys.readouterr().out))

    assert main(["fit", "performance", str(data), *brief, "--out", model]) == 0
    runs = printed("suggest", model, "--runs", "5")
    assert list(runs) == ["x", "y", "height"] and len(runs) == 5
    runs.assign(height=hill(runs)).to_csv(data, index=False)
    assert main(["update", model, str(data), "--out", model]) == 0
    best = printed("best", model)
    # The cheapest point of a circle of radius 2 about (3, 7).
    assert best["cost"].tolist() == pytest.approx([8.5 - 2 * np.hypot(0.5, 1)], abs=0.2)
    assert printed("best", model, "--define", "half = 5*x")["x"][0] < best["x"][0]


def test_a_prediction_far_beyond_every_result_is_never_sure_and_has_a_notice(fit):
    table = pd.DataFrame(np.random.default_rng(0).uniform(0, 1, (60, 8)).round(3), columns=list("abcdefgh"))
    table["gain"] = table.sum(axis=1) + np.random.default_rng(1).normal(0, 0.02, 60)
    problem = asked(fit(table), goal="highest gain", define="")
    found, ceiling = best_designs(problem), table["gain"].max() + 0.1 * np.ptp(table["gain"])
    sure, bolder = designs_table(problem.model, np.vstack([found.sure, found.bolder])).to_dict("records")
    assert table["gain"].max() < sure["prediction"] <= ceiling < bolder["prediction"]
    assert not sure["notices"] and "well beyond any that was measured" in bolder["notices"]
    assert [each.text for each in doubts(problem.model, found)] == [f"Bolder design: {bolder['notices']}"]


@pytest.mark.parametrize("whole", [1, 100])
def test_the_first_five_rows_of_a_mixture_keep_its_sum(whole):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(0.1, 0.4, (5, 2)).round(2) * whole, columns=["resin", "hardener"])
    table = table.assign(filler=(whole - table.sum(axis=1)).round(6), heat=[60, 75, 90, 70, 85])
    runs = next_runs(table.assign(strength=table["resin"] * table["heat"]), "highest strength", runs=3)
    np.testing.assert_allclose(runs[["resin", "hardener", "filler"]].sum(axis=1), whole)


@pytest.mark.parametrize("times", [pd.date_range("2024-03-01", periods=25), np.arange(25) * 3])
def test_a_run_sheet_without_times_follows_the_rows_of_a_model_that_has_them(tmp_path, times):
    data, model = str(tmp_path / "hill.csv"), str(tmp_path / "hill.dwm")
    hill_rows(25).assign(when=times).to_csv(data, index=False)
    assert main(["fit", "performance", data, "--target", "height", "--time", "when", "--out", model]) == 0
    hill_rows(2, seed=1).to_csv(data, index=False)
    assert main(["update", model, data, "--out", model]) == 0
    order = load_model(model).first.rows_.splitter.times
    assert len(order) == 27 and order[25:].min() > order[:25].max()
    assert main(["update", model, data, "--out", model]) == 2


def test_a_report_has_the_best_design_or_why_there_is_none(fit):
    def section(**options):
        model = fit(hill_rows(25), **options)
        return STUDY.findings(model, PerformanceBrief.of(model))

    assert section() == []
    table = section(goal="highest height")[0].table
    np.testing.assert_allclose(
        table.loc[["x", "y"], ["Sure", "Bolder"]].astype(float), [[3, 3], [7, 7]], atol=0.3
    )
    assert "height >= 99" in section(goal="lowest x", limits="height >= 99")[0].notices[0].text
    assert section(goal="lowest x; highest height")[0].figure is not None


def test_a_limited_column_before_the_goal_is_a_response_only_if_it_follows_the_variables():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(1, 5, (14, 2)).round(2), columns=["width", "depth"])
    mass = table["width"] * table["depth"]
    strength = 10 * table["width"] + 6 * table["depth"] + random.normal(0, 1, 14)
    trials = next_runs(
        table.assign(strength=strength, mass=mass), "lowest mass", runs=2, limits="strength >= 55"
    )
    assert trials["strength"].isna().all()
    assert (10 * trials["width"] + 6 * trials["depth"] > 50).all()
    assert next_runs(table.assign(mass=mass), "highest mass", limits="depth <= 3")["depth"].iloc[0] <= 3
