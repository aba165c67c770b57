"""An experiment's terms, effects, aliases and lack of fit, against statsmodels and known truths."""

import io

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.stats import t
from statsmodels.stats.anova import anova_lm

from core import InputError, IntervalRegressor, load_model
from core.performance import box_behnken_plan, central_composite_plan, factorial_plan, toggled_terms
from core.performance.experiments.terms import parse_terms, terms_by_response
from core.performance.study import STUDY
from core.study import Checks
from tests.helpers import model_bytes


def coded(names):
    return dict.fromkeys(names, (-1, 1))


def noise(runs, deviation=0.3, seed=0):
    return np.random.default_rng(seed).normal(0, deviation, len(runs))


def chosen(regressor):
    return [term.name for term in regressor.analysis_.terms if term.in_model]


def test_effects_residuals_and_lack_of_fit_equal_statsmodels():
    runs = central_composite_plan(coded("ABC"), centre_points=6, blocks=2)
    runs["y"] = runs.eval("9 + 2 * A - B + A * B + 3 * C**2 + 4 * Block") + noise(runs)
    natural = runs[["A", "B", "C"]] * [20, 0.5, 3] + [180, 2, 10]
    model = IntervalRegressor(terms="A * B; C^2").fit(natural, runs["y"], blocks=runs["Block"])
    runs = runs.rename(columns={"C": "Z"})
    theirs = smf.ols("y ~ A * B + Z + I(Z**2) + C(Block)", runs).fit()
    order, analysis = ["A", "B", "Z", "A:B", "I(Z ** 2)"], model.analysis_
    ours = np.array([(each.effect, each.low, each.high) for each in analysis.effects])
    assert ours == pytest.approx(
        np.c_[theirs.params[order], theirs.conf_int().loc[order]] * np.c_[[2, 2, 2, 2, 1]]
    )
    assert [each.p for each in analysis.effects] == pytest.approx(theirs.pvalues[order].tolist())
    assert analysis.studentised == pytest.approx(theirs.get_influence().resid_studentized_internal)
    cells = smf.ols("y ~ C(cell)", runs.assign(cell=runs.groupby(["A", "B", "Z", "Block"]).ngroup())).fit()
    assert (analysis.lack_of_fit.f, analysis.lack_of_fit.p) == pytest.approx(cells.compare_f_test(theirs)[:2])
    added = smf.ols("y ~ A * B + Z + I(Z**2) + C(Block) + B:Z", runs).fit().pvalues["B:Z"]
    assert {term.name: term.p for term in analysis.terms}["B × C"] == pytest.approx(added)


def test_a_named_factor_is_tested_as_a_whole_and_by_its_departures():
    runs = factorial_plan({"Alloy": ["Brass", "Iron", "Tin"], "A": [-1, 1]}, replicates=3).iloc[1:].copy()
    runs["y"] = runs["A"] * runs["Alloy"].map({"Brass": 1, "Iron": 3, "Tin": 2}) + noise(runs)
    analysis = IntervalRegressor().fit(runs[["Alloy", "A"]], runs["y"]).analysis_
    theirs = smf.ols("y ~ C(Alloy, Sum) * A", runs).fit()
    assert [term.p for term in analysis.terms] == pytest.approx(
        anova_lm(theirs, typ=3)["PR(>F)"].iloc[1:4].tolist()
    )
    assert analysis.effects[0].label == "Alloy [Brass]"
    assert [each.effect for each in analysis.effects[:2]] == pytest.approx(theirs.params.iloc[1:3].tolist())


def test_a_screening_finds_its_interaction_names_the_alias_and_allows_for_days(fit):
    runs = factorial_plan(coded("ABCDEF"), 16, blocks=2)
    runs["Yield"] = runs.eval("50 + 4 * C + 5 * E + 3 * C * E + 6 * Block") + noise(runs)
    model = load_model(io.BytesIO(model_bytes(fit(runs.reset_index(), ["Yield"]))))
    analysis = model.first.analysis_
    assert model.schema_.names == list("ABCDEF") and chosen(model.first)[6:] == ["C × E"]
    assert analysis.effects[-1].effect == pytest.approx(6, abs=0.4) and analysis.noise < 0.5
    twins = {
        f"{a} × {b}"
        for a in "ABCDEF"
        for b in "ABCDEF"
        if a < b and abs(runs.eval(f"C * E * {a} * {b}").mean()) == 1
    }
    assert {"C × E", *next(term for term in analysis.terms if term.name == "C × E").aliases} == twins
    low, high = model.first.predict_interval(runs).T
    assert runs["Yield"].between(low, high).all()
    assert {"What acts on Yield", "Effects", "Aliases"} <= {
        each.title for each in STUDY.sections(model, "model", Checks())
    }
    assert STUDY.fit(STUDY.task_of(model)).first.predict(runs) == pytest.approx(model.first.predict(runs))


def test_a_saturated_plan_takes_its_noise_from_lenths_method():
    runs = factorial_plan(coded("ABCDEFG"), 8)
    effects = np.array([12, 0.4, -0.8, 9, 0.2, -0.6, 1.0])
    analysis = IntervalRegressor().fit(runs, runs.to_numpy() @ effects / 2).analysis_
    assert analysis.by_lenth and [each.p < 0.05 for each in analysis.effects] == list(np.abs(effects) > 5)
    assert analysis.effects[0].high - 12 == pytest.approx(t.ppf(0.975, 7 / 3) * 1.5 * 0.6)


@pytest.mark.parametrize("factors", ["ABC", "ABCD"])
def test_a_response_surface_of_any_length_predicts_its_peak_between_the_levels(factors):
    runs = box_behnken_plan(coded(factors))
    y = 90 - ((runs - 0.4) ** 2 * 8).sum(axis=1) + noise(runs, 0.1)
    model = IntervalRegressor().fit(runs, y)
    assert set(chosen(model)) >= {f"{name}²" for name in factors}
    assert model.predict([[0.4] * len(factors)]) == pytest.approx(90, abs=0.3)


def test_a_long_experiment_that_no_quadratic_fits_keeps_the_process_and_gets_the_analysis():
    runs = factorial_plan({"A": range(6), "B": range(5)}, replicates=2)
    model = IntervalRegressor().fit(runs, np.sin(1.5 * runs["A"]) + runs["B"] + noise(runs, 0.05))
    assert not model.is_small_experiment and model.analysis_.lack_of_fit.p < 1e-6


@pytest.mark.parametrize("runs", [factorial_plan(coded("ABCDE"), 16), box_behnken_plan(coded("ABC"))])
def test_intervals_still_cover_after_terms_were_chosen(runs):
    random, held = np.random.default_rng(0), []
    points = runs.to_numpy(dtype=float)
    for _ in range(60):
        pairs = random.normal(0, 1, (points.shape[1],) * 2) * (random.random((points.shape[1],) * 2) < 0.15)
        truth = points @ random.normal(0, 2, points.shape[1]) + (points @ pairs * points).sum(axis=1)
        first, again = truth + random.normal(size=(2, len(runs)))
        low, high = IntervalRegressor().fit(runs, first).predict_interval(runs).T
        held.append((low <= again) & (again <= high))
    assert 0.92 < np.mean(held) < 0.98


def test_terms_are_read_by_name_whatever_the_names_hold():
    names = ["Load", "Load * 2, kN", "A:Temp"]
    assert parse_terms("load * A:Temp, Load * 2, kN²", names) == [(0,), (1,), (2,), (0, 2), (1, 1)]
    assert terms_by_response("A; Cost ~ B; A * B", ["Yield", "Cost"]) == {"Yield": "A", "Cost": "B; A * B"}


@pytest.mark.parametrize(
    ("terms", "message"),
    [("A; Q", "at 'Q'"), ("A *", "at the end"), ("A^2", "cannot tell 'A²'"), ("A*B; C*D", "'C × D'")],
)
def test_terms_that_cannot_be_read_or_estimated_are_named(terms, message):
    runs = factorial_plan(coded("ABCD"), 8)
    with pytest.raises(InputError, match=message):
        IntervalRegressor(terms=terms).fit(runs, noise(runs))


def test_a_term_is_toggled_for_one_response_and_takes_its_interactions_along(fit):
    runs = factorial_plan(coded("ABC"), replicates=2)
    table = runs.assign(P=runs.eval("A + 5 * A * B") + noise(runs), Q=runs["C"] + noise(runs, seed=1))
    model = fit(table, ["P", "Q"])
    terms = toggled_terms(model, "P", model.first.analysis_.terms[1])
    edited = fit(table, ["P", "Q"], terms=terms).regressors_
    assert "B" not in "".join(chosen(edited["P"])) and edited["Q"].terms == ""
