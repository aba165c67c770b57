"""One verdict for a design, however it is stated."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from core import InputError, IntervalRegressor
from core.performance import Limits, PerformanceModel, judge, out_of_specification, read_candidates
from core.performance.study import STUDY
from tests.helpers import opened

PLATE = pd.DataFrame({"Width": [5.0], "Length": 16.0, "Material": "Steel"})


def test_a_determined_variable_may_be_omitted_empty_or_stale(plate_model):
    stated = STUDY.answer(plate_model, PLATE.assign(Area=80))
    for rows in (PLATE, PLATE.assign(Area=np.nan), PLATE.assign(Area=128)):
        answer = STUDY.answer(plate_model, rows)
        assert answer["Mass: prediction"][0] == pytest.approx(stated["Mass: prediction"][0], abs=0.01)
        assert answer["overall verdict"][0] == "meets"
    assert stated["notices"][0] == ""
    assert "'Area' is given as 128" in answer["notices"][0] and "give 80" in answer["notices"][0]
    assert read_candidates(plate_model, PLATE)["Area"].isna().all()
    with pytest.raises(InputError, match="lacks 'Width'"):
        STUDY.answer(plate_model, PLATE.drop(columns="Width"))


def test_a_stated_total_counts_where_a_part_is_empty(plate_model):
    answer = STUDY.answer(plate_model, PLATE.assign(Width=np.nan, Area=80))
    assert answer["Mass: prediction"][0] == pytest.approx(8, abs=0.3)
    assert answer["notices"][0] == "The interval allows for the empty 'Width'."


def test_a_contradiction_that_either_cell_could_cause_gets_no_verdict(fit, plates):
    table = plates[["Area", "Width", "Length", "Mass"]].head(60)
    model = fit(table, limits="<= 30")
    answer = STUDY.answer(model, pd.DataFrame({"Area": 80, "Width": 5, "Length": [16, 12]}))
    assert answer["verdict"].tolist() == ["meets", "can't tell"]


def test_digits_show_why_an_interval_crosses_a_limit(plate_model):
    design = plate_model.start_
    low = judge(plate_model, design).responses["Strength"]["low"][0]
    limit = round(low + 6e-5, 4)
    judgement = judge(plate_model.judged_by({"Strength": Limits(limit), "Mass": Limits()}, 0.95), design)
    assert judgement.title("Strength") == "Can't tell: the interval crosses the limit"
    assert float(judgement.numbers("Strength")[1]) < limit
    assert f"at least {limit}" in judgement.sentences()[0]


def test_few_rows_give_a_bound_for_limits_that_cannot_be_missed(fit, plates):
    model = fit(plates[["Width", "Length", "Strength"]].head(20), limits="> -1000; < 1000000")
    scatter = out_of_specification(model, model.start_, {})
    assert scatter.in_words(scatter.share) == "at most 5%"
    assert judge(model, model.start_).sentences()[0].endswith("-1,000 and 1,000,000 is at least 95%.")


def test_an_exact_fit_allows_for_rounding_and_says_so(fit):
    runs = pd.DataFrame(
        {"Feed": [1, 3, 1, 3, 2], "Speed": [10, 10, 30, 30, 20], "Wear": [2.1, 3.3, 2.5, 4.5, 3.1]}
    )
    model = fit(runs)
    answer = STUDY.answer(model, runs).iloc[4]
    # One degree of freedom, readings rounded to 0.1, and the centre's leverage of 1/5.
    assert answer["high"] - answer["prediction"] == pytest.approx(12.706 * 0.1 / 12**0.5 * 1.2**0.5, rel=1e-3)
    assert "every run exactly" in answer["notices"]
    assert "exact_fit" in [notice.name for notice in opened(model).highlight().notices]
    assert "exactly" not in STUDY.answer(fit(runs.replace(3.1, 3.2)), runs)["notices"][0]


def test_wrapping_a_regressor_leaves_it_as_it_was_and_follows_a_refit(plates):
    regressor = IntervalRegressor().fit(plates[["Width"]].head(10), plates["Mass"].head(10))
    before = set(vars(regressor))
    assert PerformanceModel.of(regressor).n_rows_ == 10
    assert set(vars(regressor)) == before
    assert (
        PerformanceModel.of(regressor.fit(plates[["Width"]].head(12), plates["Mass"].head(12))).n_rows_ == 12
    )
    alive = weakref.ref(regressor)
    del regressor
    gc.collect()
    assert alive() is None
