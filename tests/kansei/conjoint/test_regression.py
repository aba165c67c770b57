import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from benchmarks.kansei_surveys import coverage, generate
from core.errors import InputError
from core.kansei import KanseiModel
from core.kansei.conjoint import panel


def names(model):
    return {notice.name for notice in model.notices_}


def peer(survey, word, **settings):
    table = survey.table.dropna(subset=word)
    formula = f"{word} ~ " + " + ".join(f"C({name}, Sum)" for name in survey.elements)
    if settings:
        settings["cov_kwds"] = {"groups": table["who"].to_numpy()}
    return smf.ols(formula, table).fit(**settings)


def free_levels(model, word):
    worths = model.part_worths().query("word == @word")
    return worths[worths.duplicated("element", keep="last")]


def test_clustered_estimates_and_intervals_equal_statsmodels_with_skipped_answers():
    survey = generate(0, (4, 3, 2), 12, words=2, shown=0.8)
    survey.table.iloc[::7, -1] = np.nan
    model = survey.fit(lack_of_fit=False)
    for word in survey.words:
        expected, ours = peer(survey, word, cov_type="cluster", use_t=True), free_levels(model, word)
        np.testing.assert_allclose(ours["estimate"], expected.params[1:])
        np.testing.assert_allclose(ours[["low", "high"]], expected.conf_int()[1:])
        assert model.intercepts_[word] == pytest.approx(expected.params.iloc[0])


@pytest.mark.parametrize("respondents", [1, 4])
def test_few_respondents_get_residual_t_intervals_and_are_told(respondents):
    survey = generate(1, (3, 3, 2), 18, respondents, words=2)
    model = survey.fit()
    limits = ["low", "high"] if respondents == 1 else ["panel_low", "panel_high"]
    np.testing.assert_allclose(free_levels(model, "w0")[limits], peer(survey, "w0").conf_int()[1:])
    assert "not_clustered" in names(model)


def test_panel_means_predict_a_new_form_with_the_classical_interval():
    survey = generate(1, (3, 3, 2, 2), 12, respondents=1, words=1)
    model = survey.fit()
    form = model.recommend({"w0": "high"}, k=36).query("surveyed == ''").head(1)
    expected = peer(survey, "w0").get_prediction(form).conf_int(obs=True)
    np.testing.assert_allclose(model.predict_interval(form)[:, 0], expected)


@pytest.mark.filterwarnings("ignore:The design matrix is rank-deficient")
def test_lack_of_fit_is_the_repeated_measures_f_test():
    survey = generate(2, (3, 3, 2), 18, words=1, taste=0)
    additive = "w0 ~ C(who) * (e0 + e1 + e2)"
    test = sm.stats.anova_lm(
        *(smf.ols(each, survey.table).fit() for each in (additive, additive + " + Product"))
    )
    ours = survey.fit().goodness_of_fit().iloc[0]
    assert (ours["f_ratio"], ours["p_value"]) == pytest.approx((test["F"][1], test["Pr(>F)"][1]))


def test_known_part_worths_and_departure_are_recovered():
    survey = generate(3, (4, 3, 3, 2, 2), 72, respondents=300, words=2, departure=0.2)
    model = survey.fit()
    assert list(model.part_worths_) == ["word", "element", "level", "estimate", "low", "high"]
    assert np.std(model.part_worths_["estimate"] - survey.worths.ravel()) < 0.15 * survey.worths.std()
    np.testing.assert_allclose(
        model.part_worths_.groupby(["word", "element"])["estimate"].sum(), 0, atol=1e-12
    )
    np.testing.assert_allclose(model.goodness_of_fit()["departure"], 0.2, atol=0.05)
    assert "lack_of_fit" in names(model)


def test_intervals_cover_where_clustering_alone_does_not():
    settings = {"sizes": (3, 3, 3, 2), "products": 18, "respondents": 60}
    assert all(0.92 <= share <= 0.98 for share in coverage(40, **settings).values())
    assert coverage(10, lack_of_fit=False, **settings)["part-worths"] < 0.8


def test_a_repeated_word_lends_no_evidence_to_itself():
    survey = generate(4, words=1)
    twice = KanseiModel().fit(
        survey.table.assign(copy=survey.table["w0"]),
        elements=survey.elements,
        words=["w0", "copy"],
        respondent="who",
    )
    pd.testing.assert_frame_equal(twice.part_worths_.query("word == 'w0'"), survey.fit().part_worths_)


def test_the_order_of_rows_does_not_matter():
    survey = generate(5, (3, 2, 2), 12, shown=0.7)
    table = pd.concat([survey.table, survey.table.iloc[:40].assign(w0=3.0)])
    first, second = (
        KanseiModel().fit(rows, elements=survey.elements, words=survey.words, respondent="who").part_worths_
        for rows in (table, table.sample(frac=1, random_state=0))
    )
    pd.testing.assert_frame_equal(first, second)


def test_confounded_elements_are_named_and_get_no_weights():
    survey = generate(6, (2, 2, 3), 12, words=1)
    table = survey.table.assign(twin=survey.table["e0"].map({"l0": "a", "l1": "b"}))
    model = KanseiModel().fit(table, elements=[*survey.elements, "twin"], words=["w0"], respondent="who")
    assert "'e0', 'twin'" in next(notice.text for notice in model.notices_ if notice.name == "confounded")
    worths, tangled = model.part_worths_, model.part_worths_["element"].isin(["e0", "twin"])
    assert worths[tangled][["estimate", "low", "high"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(worths[~tangled], survey.fit().part_worths_.query("element != 'e0'"))
    best = model.recommend({"w0": "high"}, k=100)
    assert len(best) == 12
    assert set(best["e0"] + best["twin"]) == {"l0a", "l1b"}
    assert model.predict({"e0": "l0", "e1": "l0", "e2": "l0", "twin": "b"}).isna().all(axis=None)


def test_a_word_that_misses_a_level_is_refused():
    survey = generate(7, words=2)
    survey.table.loc[survey.table["e1"] == "l0", "w1"] = np.nan
    with pytest.raises(InputError, match=r"'w1'.*'e1'"):
        survey.fit()


def test_a_saturated_survey_says_what_it_cannot_check():
    assert "additivity_untested" in names(generate(8, (2,) * 7).fit())
    alone = generate(8, (2,) * 7, respondents=1).fit()
    assert "no_intervals" in names(alone)
    assert alone.part_worths_["low"].isna().all()
    assert not alone.recommend({"w0": "high"})["separable"].any()


def test_importance_and_partial_correlations_follow_their_definitions():
    survey = generate(9, (3, 3, 2), 11, words=1)
    model = survey.fit()
    worths, ours = model.part_worths_.set_index(["element", "level"])["estimate"], model.importance()
    scores = pd.DataFrame({name: survey.table[name].map(worths[name]) for name in survey.elements})
    precision = np.linalg.inv(scores.assign(rating=survey.table["w0"]).corr())
    expected = -precision[-1, :-1] / np.sqrt(precision[-1, -1] * precision.diagonal()[:-1])
    np.testing.assert_allclose(ours["partial_correlation"], expected)

    def shares(rows):
        own = KanseiModel().fit(rows, elements=survey.elements, words=["w0"]).part_worths_
        ranges = own.groupby("element")["estimate"].agg(np.ptp)
        return 100 * ranges / ranges.sum()

    np.testing.assert_allclose(ours["pooled_share"], shares(survey.table))
    each = [shares(rows) for _, rows in survey.table.groupby("who")]
    np.testing.assert_allclose(ours["individual_share"], np.mean(each, axis=0))


def test_agreement_reproduces_shrout_and_fleiss():
    judges = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    table = pd.DataFrame(judges).stack().rename_axis(["target", "judge"]).reset_index(name="rating")
    model = KanseiModel().fit(table, elements=["target"], words=["rating"], respondent="judge")
    assert panel.agreement(model.survey_).iloc[0, 1:].tolist() == pytest.approx([0.71, 0.91], abs=0.005)


def test_segments_are_found_only_where_they_exist():
    survey = generate(10, respondents=80, words=2, taste=0.2)
    assert len(survey.fit().segments()) == 1
    contrary = np.where(survey.table["who"] < 25, 2.5, -2.5)
    survey.table["w0"] += contrary * np.where(survey.table["e0"] == "l0", 1, -1)
    larger, smaller = survey.fit().segments()
    assert (larger.survey_.respondents, smaller.survey_.respondents) == (55, 25)
    assert [each.recommend({"w0": "high"})["e0"].iloc[0] for each in (larger, smaller)] == ["l1", "l0"]


def test_straight_lines_and_duplicates_are_pointed_out(phone_model):
    found = panel.suspicious_responses(phone_model.survey_)
    assert found.to_numpy().tolist() == [
        [17, 129, "Answered 4 throughout"],
        [42, 329, "Same answers as respondent 41"],
    ]
