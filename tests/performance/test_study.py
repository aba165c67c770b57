import io

import numpy as np
import pandas as pd
import pytest

from core import InputError, IntervalRegressor, drift, load_model, records
from core.cli import main
from core.performance.sections import removed_rows
from core.performance.study import STUDY
from core.performance.validation import ALL_ROWS, DEFAULT, PUBLISHED, SOUND_ROWS, winkler
from core.study import Checks
from sample_data.press import generate
from tests.helpers import as_record, model_bytes, opened

SPOILED = sorted(row + 1 for row in [*generate.MISRECORDED, generate.SLIPPED_DIAMETER])


def test_the_sample_files_are_what_the_generator_makes():
    task = STUDY.sample()
    for read, made in zip((task.table, task.extras["candidates"]), generate.generate(), strict=True):
        pd.testing.assert_frame_equal(read, made, check_dtype=False)


def test_the_sample_fit_finds_the_key_variables_and_the_gross_errors(press):
    assert press.first.variables_.query("used").index.tolist() == generate.KEY_VARIABLES.tolist()
    assert removed_rows(press).index.tolist() == SPOILED
    assert press.schema_["Tie rod diameter (mm)"].high == 794


def test_the_candidates_intervals_hold_their_true_values(press):
    answer, truth = STUDY.answer(press, press.candidates_), generate.slotted_coefficient(press.candidates_)
    assert ((answer["low"] < truth) & (truth < answer["high"])).all()
    assert answer["verdict"].to_dict() == {"S1": "meets", "S2": "fails", "S3": "meets", "S4": "can't tell"}


def test_outside_the_data_there_is_no_verdict_and_no_probability(press):
    answer = STUDY.answer(press, press.candidates_.assign(**{"Stiffness ratio": 0.48})).loc["S3"]
    assert (answer["verdict"], answer["extrapolation"], np.isnan(answer["probability"])) == (
        "can't tell",
        True,
        True,
    )
    assert "'Stiffness ratio'" in answer["notices"]


def test_a_row_that_is_put_back_stays_through_a_change_of_preset(press):
    before = record = as_record(press)
    for options in ({"keep_rows": str(SPOILED[1])}, {"preset": "published"}):
        record = records.adopt(record, records.refit(opened(record), "Fitted again", options))
    model = opened(record).model
    assert record.brief == before.brief
    assert model.kept_rows == [SPOILED[1]]
    assert SPOILED[1] not in removed_rows(model).index
    titles = " ".join(section.title for section in STUDY.sections(model, "model", Checks()))
    for step in (
        "Mutual information",
        "threshold",
        "outlier factor",
        "Latin hypercube",
        "Z-scores",
        "PSO",
        "Bootstrap",
    ):
        assert step in titles


def test_validation_scores_every_row_and_then_the_sound_ones(press):
    scores = STUDY.validate(press).tables["scores/Slotted coefficient"]
    assert scores["Rows"].to_dict() == {ALL_ROWS: 200, SOUND_ROWS: 194}
    assert scores["MSE"][ALL_ROWS] > 1
    assert scores["MAPE (%)"][SOUND_ROWS] < 120 * generate.NOISE


def test_pure_noise_validates_as_unpredictable(fit):
    model = fit(pd.DataFrame(np.random.default_rng(0).normal(size=(60, 13))).add_prefix("v"))
    assert STUDY.validate(model).tables["scores/v12"]["R²"].iloc[0] < 0.05


def test_the_comparison_has_the_papers_baselines(fit, plates):
    model = fit(plates.head(50).drop(columns="Mass"))
    comparison = STUDY.compare(model)
    table = comparison.tables["comparison/Strength"]
    assert table.index.tolist() == [DEFAULT, PUBLISHED, "MI + SVR", "MI + kriging", "MI + neural network"]
    assert table["R²"].min() > 0.5
    assert STUDY.sections(model, "model", Checks(comparison=comparison))[0].figure is not None


def test_the_winkler_score_charges_for_width_and_misses():
    assert winkler(np.array([1.0, 5.0]), np.zeros(2), np.full(2, 2.0), 0.9) == pytest.approx(2 + 20 * 3 / 2)


def test_one_failed_response_fails_the_design(plate_model):
    rows = pd.DataFrame({"Width": [5, 8], "Length": 16, "Material": "Steel", "Area": [80, 128]})
    answer = STUDY.answer(plate_model, rows)
    assert answer["verdict"].tolist() == ["meets", "meets"]
    assert answer["Mass: verdict"].tolist() == answer["overall verdict"].tolist() == ["meets", "fails"]


def test_a_small_experiment_is_labelled_in_every_answer(fit, plates):
    model = fit(plates[["Width", "Length", "Mass"]].head(10))
    assert STUDY.answer(model, plates.head(2))["notices"].str.contains("t interval").all()
    assert "held-out rows" in STUDY.validate(model).headline


@pytest.mark.parametrize(
    ("options", "message"), [({"level": 0.999}, "999 distinct rows"), ({"keep_rows": "3, 900"}, "'900'")]
)
def test_impossible_options_are_refused(fit, plates, options, message):
    with pytest.raises(InputError, match=message):
        fit(plates.head(30), **options)


def test_readings_that_drift_are_noticed(plate_model, plates):
    drifted = plates.assign(Mass=plates["Mass"] + 1).astype(str)
    alarms = [alarm for misses in STUDY.misses(plate_model, drifted) for alarm in drift.miss_alarms(misses)]
    assert [alarm.column for alarm in alarms] == ["Mass"]


def test_a_regressor_saved_from_python_answers_as_a_study(plates):
    regressor = IntervalRegressor().fit(plates[["Width", "Length"]].head(40), plates["Mass"].head(40))
    reopened = load_model(io.BytesIO(model_bytes(regressor)))
    assert (
        STUDY.answer(reopened, plates)[["low", "high"]].to_numpy() == regressor.predict_interval(plates)
    ).all()
    assert opened(reopened).highlight().title.startswith("Expect Mass near")


def test_the_command_line_fits_with_limits_and_predicts(plates, plate_model, tmp_path):
    data, model, out = (str(tmp_path / name) for name in ("plates.csv", "plates.dwm", "out.csv"))
    plates.to_csv(data, index=False)
    flags = ["--target", "Strength", "Mass", "--limits", "Strength >= 55; Mass <= 9"]
    assert main(["fit", "performance", data, *flags, "--out", model]) == 0
    assert main(["predict", model, data, "--out", out]) == 0
    assert (
        pd.read_csv(out)["overall verdict"].tolist()
        == STUDY.answer(plate_model, plates)["overall verdict"].tolist()
    )
