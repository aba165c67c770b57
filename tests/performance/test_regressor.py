import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.datasets import make_friedman1
from sklearn.model_selection import cross_val_score

from core import InputError, IntervalRegressor, load_model
from tests.helpers import model_bytes

X, Y = make_friedman1(1150, 6, noise=1.0, random_state=0)
TRAIN, NEW = slice(150), slice(150, None)


@pytest.fixture(scope="module")
def clean():
    return IntervalRegressor().fit(X[TRAIN], Y[TRAIN])


def coverage(model, inputs, actual, level=0.95):
    low, high = model.predict_interval(inputs, level).T
    return np.mean((low <= actual) & (actual <= high))


def width(model, inputs):
    return np.diff(model.predict_interval(inputs))[:, 0]


def error(model, inputs=X[NEW], actual=Y[NEW]):
    return np.sqrt(np.mean((model.predict(inputs) - actual) ** 2))


@pytest.mark.parametrize(("preset", "most"), [("default", 0.975), ("published", 0.99)])
def test_intervals_hold_their_level_over_many_small_samples(preset, most):
    parts = [slice(start, start + 60) for start in range(0, 600, 60)]
    held = [coverage(IntervalRegressor(preset).fit(X[part], Y[part]), X[600:], Y[600:]) for part in parts]
    assert 0.92 < np.mean(held) < most


def test_the_default_nears_the_noise_and_beats_the_paper(clean):
    assert error(clean) < 1.25 < error(IntervalRegressor.as_published().fit(X[TRAIN], Y[TRAIN]))
    assert clean.removed_.empty
    assert clean.variables_["used"].tolist() == [True] * 5 + [False]


def test_intervals_nest_by_level_around_the_prediction(clean):
    inner, outer = clean.predict_interval(X[NEW], 0.8), clean.predict_interval(X[NEW], 0.99)
    assert (
        np.diff(np.c_[outer[:, 0], inner[:, 0], clean.predict(X[NEW]), inner[:, 1], outer[:, 1]]) > 0
    ).all()


def test_widths_follow_uneven_noise():
    response = X[:, 1] + np.random.default_rng(0).normal(0, 0.02 + 0.5 * X[:, 0] ** 2) + 5 * X[:, 0]
    model = IntervalRegressor().fit(X[:300, :2], response[:300])
    quiet, noisy = width(model, [[0.1, 0.5], [0.9, 0.5]])
    assert noisy > 3 * quiet


def test_variables_that_matter_only_together_are_kept():
    response = 20 * (X[:, 0] - 0.5) * (X[:, 1] - 0.5) + np.random.default_rng(0).normal(0, 0.2, len(X))
    model = IntervalRegressor().fit(X[TRAIN], response[TRAIN])
    assert model.variables_["used"].iloc[:2].all()
    assert error(model, actual=response[NEW]) < 0.3


def test_wrong_responses_are_removed_and_can_be_put_back(clean):
    spoiled = Y[TRAIN].copy()
    spoiled[:8] += [15, -15, 20, -20, 25, 1e6, -999, 15]
    model = IntervalRegressor().fit(X[TRAIN], spoiled)
    assert model.removed_.index.tolist() == list(range(8))
    assert error(model) < 1.1 * error(clean)
    assert 0 not in IntervalRegressor().fit(X[TRAIN], spoiled, keep=[0]).removed_.index
    assert IntervalRegressor(remove_outliers=False).fit(X[TRAIN], spoiled).removed_.empty


def test_the_only_row_of_a_level_is_never_removed():
    rare = np.arange(60) == 7
    assert (
        IntervalRegressor()
        .fit(np.c_[X[:60, 0], rare], X[:60, 0] + 0.05 * X[:60, 1] + 9 * rare)
        .removed_.empty
    )


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_units_do_not_matter(clean, unit):
    model = IntervalRegressor().fit(X[TRAIN] * unit, Y[TRAIN] / unit)
    assert model.predict_interval(X[NEW] * unit) * unit == pytest.approx(
        clean.predict_interval(X[NEW]), abs=0.02
    )


def test_copies_constant_columns_and_empty_responses_change_nothing(clean):
    inputs = np.c_[np.r_[X[TRAIN], X[:80], X[-5:]], np.full(235, 7.0)]
    model = IntervalRegressor().fit(inputs, np.r_[Y[TRAIN], Y[:80], [np.nan] * 5])
    assert model.predict(np.c_[X[NEW], np.full(1000, 7.0)]) == pytest.approx(clean.predict(X[NEW]))
    assert {notice.name for notice in model.notices_} == {"copies", "empty_responses", "constant_columns"}


def test_names_ordered_levels_and_empty_cells():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "Load": X[:, 0],
            "Alloy": random.choice(list("ABC"), len(X)),
            "Grade": random.choice(["low", "medium", "high"], len(X)),
        }
    )
    actual = (
        5 * table["Load"]
        + table["Alloy"].map({"A": 0, "B": 4, "C": 1})
        + table["Grade"].map({"low": 0, "medium": 1, "high": 3})
    )
    actual = actual.to_numpy() + random.normal(0, 0.1, len(X))
    holed = table.mask(random.random(table.shape) < 0.05)
    model = IntervalRegressor().fit(holed[TRAIN], actual[TRAIN])
    assert error(model, table[NEW], actual[NEW]) < 0.2
    assert coverage(model, holed[NEW], actual[NEW]) > 0.91


def test_a_cell_left_empty_for_the_first_time_widens_the_interval(clean):
    holed = X[NEW].copy()
    holed[:, 3] = np.nan
    assert coverage(clean, holed, Y[NEW]) > 0.92


def test_intervals_are_calibrated_for_new_groups():
    random = np.random.default_rng(0)
    mixes, groups = random.random((340, 2)), np.repeat(np.arange(340), 5)
    inputs = np.c_[mixes[groups], random.random(1700)]
    response = inputs @ [3, 2, 1] + random.normal(0, 0.5, 340)[groups] + random.normal(0, 0.02, 1700)
    model = IntervalRegressor().fit(inputs[:200], response[:200], groups[:200])
    assert coverage(model, inputs[200:], response[200:]) > 0.89


@pytest.mark.parametrize("preset", ["default", "published"])
def test_intervals_widen_with_distance_outside_the_range(preset):
    model = IntervalRegressor(preset).fit(X[:80], Y[:80])
    rows = np.full((5, 6), 0.5)
    rows[:, 3] = [0.5, 1.2, 2, 10, 1e300]
    assert model.extrapolates(rows).tolist() == [False, True, True, True, True]
    assert (np.diff(width(model, rows)) > 0).all()
    assert np.isfinite(model.predict_interval(rows)).all()


def test_a_broken_relation_and_a_hole_are_extrapolation():
    angle = 2 * np.pi * X[:100, 0]
    for inputs, inside, outside in (
        (np.c_[X[:100, 0], X[:100, 0] + 0.05 * X[:100, 1]], [0.5, 0.52], [0.2, 0.8]),
        (np.c_[np.cos(angle), np.sin(angle)], [0.6, 0.8], [0, 0]),
    ):
        model = IntervalRegressor().fit(inputs, inputs[:, 0] + 0.05 * X[:100, 2])
        assert model.extrapolates([inside, outside]).tolist() == [False, True]
        assert np.divide(*width(model, [outside, inside])) > 3


def test_a_small_experiment_gets_the_t_intervals_of_least_squares():
    square = np.array([(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1)] + [(0, 0)] * 3, dtype=float)
    noise, new = np.random.default_rng(1).normal(0, 0.1, 12), np.array([[0.3, -0.6], [1, 1]])
    for kind, terms in (
        ("linear", lambda x: np.c_[np.ones(len(x)), x]),
        ("quadratic", lambda x: np.c_[np.ones(len(x)), x, x**2, x.prod(axis=1)]),
    ):
        response = terms(square).sum(axis=1) + noise
        model = IntervalRegressor().fit(square, response)
        expected = sm.OLS(response, terms(square)).fit().get_prediction(terms(new)).conf_int(obs=True)
        assert model.interval_kind_ == f"t interval from a {kind} fit"
        assert model.predict_interval(new) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: IntervalRegressor().fit(X[:2], Y[:2]), "at least 3 rows"),
        (
            lambda: IntervalRegressor().fit(X[:20], Y[:20]).predict_interval(X[:1], 0.99),
            "at least 99 distinct rows",
        ),
        (lambda: IntervalRegressor().fit(X[:20], Y[:20]).predict_interval(X[:1], 95), "between 0 and 1"),
        (lambda: IntervalRegressor().fit(X[:20], Y[:20]).predict(X[:1, :3]), "3 columns"),
        (lambda: IntervalRegressor().fit(X[:20], Y[:19]), "20 numbers"),
        (lambda: IntervalRegressor().fit(X[:20], np.ones(20)), "in every row"),
        (lambda: IntervalRegressor().fit(X[:20], [*Y[:19], "broke"]), "row 20.*broke"),
        (lambda: IntervalRegressor().fit(np.tile(X[:30], 334), Y[:30]), "limit is 2,000"),
        (lambda: IntervalRegressor("paper").fit(X[:20], Y[:20]), "'published'"),
    ],
)
def test_impossible_requests_are_refused(work, message):
    with pytest.raises(InputError, match=message):
        work()


def test_a_large_table_takes_the_low_rank_solve_and_survives_saving():
    inputs, response = make_friedman1(4000, 6, noise=1.0, random_state=1)
    response[:10] += 30
    model = IntervalRegressor().fit(inputs, response)
    assert model.steps_.settings["Solve"].startswith("low rank")
    assert model.removed_.index.tolist() == list(range(10))
    assert error(model) < 1.07
    assert 0.93 < coverage(model, X, Y) < 0.97
    reopened = load_model(io.BytesIO(model_bytes(model)))
    assert (reopened.predict_interval(X[:50]) == model.predict_interval(X[:50])).all()


def test_it_works_inside_scikit_learn():
    assert cross_val_score(IntervalRegressor(), X[TRAIN], Y[TRAIN], cv=2).min() > 0.8
