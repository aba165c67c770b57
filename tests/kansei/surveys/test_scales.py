import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import KanseiModel
from core.kansei.forms.phone import PHONE_LEVELS
from core.kansei.surveys.scales import ends_of
from tests.helpers import opened
from tests.kansei.uploading import same_numbers, uploaded


@pytest.mark.parametrize("style", ["{} - {}", "{} ({})", "{1} ({0})", "{}={}"])
def test_labelled_answers_are_read_and_outrank_the_heading(phones, phone_model, style):
    labels = {1: style.format(1, "Plain"), 7: style.format(7, "Elegant"), 4: style.format(4, "Neither")}
    table = phones.assign(
        **{"Plain–Elegant": phones["Plain–Elegant"].map(lambda value: labels.get(value, value))}
    )
    same_numbers(uploaded(table.rename(columns={"Plain–Elegant": "Elegant vs Plain"})), phone_model)


def test_agreement_scales_keep_their_steps_when_one_is_unused():
    table = pd.DataFrame({"shape": ["a", "b"] * 2, "It is elegant": ["Strongly agree", "Disagree"] * 2})
    model = KanseiModel().fit(table, elements=["shape"], words=["It is elegant"])
    assert model.part_worths_["estimate"].tolist() == pytest.approx([1.5, -1.5])


@pytest.mark.parametrize(("low", "high"), [(1, 5), (1, 7), (1, 9), (0, 10), (-3, 3), (0, 100)])
def test_scales_are_recognised(phones, low, high):
    table = phones.assign(rating=(low + (phones["Plain–Elegant"] - 1) * (high - low) / 6).round())
    scale = KanseiModel().fit(table, elements=["Keys"], words=["rating"]).survey_.scales[0]
    assert (scale.low, scale.high) == (low, high)


@pytest.mark.parametrize(
    ("heading", "ends"),
    [
        ("Old-fashioned - High-tech", ("Old-fashioned", "High-tech")),
        ("plain/elegant", ("plain", "elegant")),
        ("High-tech", ("Low High-tech", "High High-tech")),
        ("Plain|Elegant", ("Plain", "Elegant")),
        ("This jar is easy to open", ("Low This jar is easy to open", "High This jar is easy to open")),
        ("Q1_2", ("Low Q1_2", "High Q1_2")),
    ],
)
def test_headings_suggest_the_ends(heading, ends):
    assert ends_of(heading, {}, 1, 7) == ends


def test_the_user_can_correct_the_ends(phones):
    assert uploaded(phones, ends="Plain–Elegant=Elegant:Plain").survey_.scales[1].ends == ("Elegant", "Plain")


def test_rankings_are_not_fitted_until_the_best_end_is_known(phones):
    ranks = (
        phones["Plain–Elegant"].fillna(4).groupby(phones["Respondent"]).rank(method="first", ascending=False)
    )
    table = phones.iloc[:, :8].assign(Rank=ranks)
    with pytest.raises(InputError, match="'Rank' holds rankings"):
        uploaded(table)
    assert uploaded(table, best_rank="lowest").survey_.scales[0].describe() == "1 = Best, 8 = Worst"


@pytest.mark.parametrize(("cell", "message"), [("99", "99 lies outside"), ("five", "expected a number")])
def test_a_stray_answer_is_refused_with_its_place(phones, cell, message):
    table = phones.astype({"Plain–Elegant": object})
    table.loc[4, "Plain–Elegant"] = cell
    with pytest.raises(InputError, match=f"'Plain–Elegant', row 5: {message}"):
        KanseiModel().fit(table, elements=list(PHONE_LEVELS), respondent="Respondent")


@pytest.mark.parametrize("code", [-1, 0, 9])
def test_a_code_for_skipped_beside_the_scale_is_refused(jars, code):
    jars.loc[0, "Plain–Rich"], jars.loc[3:20, "Hard–Soft"] = 1, code
    with pytest.raises(InputError, match=f"{code} lies outside the scale of 1 to 7"):
        uploaded(jars)


def ranges(model):
    return [(scale.low, scale.high) for scale in model.survey_.scales]


def test_one_stray_zero_is_named_with_its_place(phones):
    table = phones.copy()
    table.loc[300, "Simple–Complex"] = 0
    with pytest.raises(InputError, match="'Simple–Complex', row 301: 0 lies outside the scale of 1 to 7"):
        KanseiModel().fit(table)
    assert set(ranges(KanseiModel().fit(table, scale=(0, 7)))) == {(0, 7)}


def test_a_word_that_nobody_rated_highly_keeps_the_surveys_scale(phones):
    table = phones.assign(**{"Simple–Complex": phones["Simple–Complex"].clip(upper=5)})
    assert set(ranges(uploaded(table))) == {(1, 7)}


def test_a_question_with_a_scale_of_its_own_keeps_it(phones):
    random = np.random.default_rng(0)
    table = phones.assign(Recommend=random.integers(0, 11, 480), Liking=random.integers(1, 6, 480))
    assert ranges(uploaded(table))[-3:] == [(1, 7), (0, 10), (1, 7)]
    assert ranges(uploaded(table, scale="Liking=1 to 5"))[-3:] == [(1, 7), (0, 10), (1, 5)]
    labelled = table.assign(Liking=table["Liking"].replace({1: "1 - Not at all", 5: "5 - Very much"}))
    assert ranges(uploaded(labelled))[-1] == (1, 5)


@pytest.mark.parametrize(
    ("heading", "low", "high", "headline"),
    [
        (
            "It is rich",
            "Strongly disagree",
            "Strongly agree",
            "scores 7.0 for “It is rich” (1 = Strongly disagree, 7",
        ),
        ("Plain–Rich", "Strongly disagree", "Strongly agree", "feels very Rich (7.0)"),
        ("Look", "Very plain", "Very rich", "feels very rich (7.0)"),
    ],
)
def test_only_a_feeling_is_said_to_be_felt(jars, heading, low, high, headline):
    cells = np.where(jars["Shape"] == "Round", f"7 - {high}", f"1 - {low}")
    assert headline in opened(uploaded(jars.iloc[:, :4].assign(**{heading: cells}))).highlight().title


def test_words_share_the_steps_of_a_worded_scale():
    table = pd.DataFrame(
        {
            "shape": ["a", "b"] * 2,
            "Rich": ["Agree", "Disagree"] * 2,
            "Soft": ["Somewhat agree", "Strongly agree"] * 2,
        }
    )
    model = KanseiModel().fit(table, elements=["shape"], words=["Rich", "Soft"])
    assert model.predict({"shape": "a"}).iloc[0].tolist() == pytest.approx([6, 5])


@pytest.mark.parametrize(
    ("heading", "ranks"),
    [("Place", [2, 1, 4, 3, 6, 5, 8, 7]), ("Place", range(1, 9)), ("Rank", [1, 2, 2, 4, 5, 5, 7, 8])],
)
def test_one_persons_ranking_recommends_what_came_first(jars, heading, ranks):
    table = jars.iloc[:8, 1:4].assign(**{heading: ranks})
    table.insert(0, "Card", range(1, 9))
    with pytest.raises(InputError, match="holds rankings"):
        uploaded(table)
    assert "Shape: Round; Material: Glass" in opened(uploaded(table, best_rank="lowest")).highlight().text
    assert "Shape: Square; Material: Tin" in opened(uploaded(table, best_rank="highest")).highlight().text


def test_the_best_rank_holds_for_ranks_that_nothing_else_gives_away(jars):
    table = jars.iloc[:8, 1:4].assign(Place=[1.5, 1.9, 3.2, 3.8, 5.1, 5.9, 7.0, 7.6])
    assert "Shape: Round; Material: Glass" in opened(uploaded(table, best_rank="lowest")).highlight().text
