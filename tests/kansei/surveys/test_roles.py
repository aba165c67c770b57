import io

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import STUDY, KanseiModel, plan_survey
from core.kansei.forms.phone import PHONE_LEVELS
from core.study import Task
from core.tables import Schema, read_table, to_excel
from tests.kansei.uploading import same_numbers, uploaded


def test_elements_coded_as_numbers_are_recognised(phones):
    coded = phones.assign(**{name: pd.factorize(phones[name])[0] + 1 for name in PHONE_LEVELS})
    typed = coded.assign(**{name: "Type " + coded[name].astype(str) for name in PHONE_LEVELS})
    for table in (coded.rename(columns={"Phone": "Product"}), coded, coded.drop(columns="Phone"), typed):
        assert uploaded(table).survey_.design.elements == list(PHONE_LEVELS)


def test_panel_means_need_no_respondent(phones):
    means = phones.drop(columns="Respondent").groupby(["Phone", *PHONE_LEVELS]).mean().reset_index()
    model = uploaded(means)
    assert (model.regression_.errors, model.survey_.design.elements) == ("means", list(PHONE_LEVELS))


def test_a_three_point_word_is_no_element(jars):
    assert (
        uploaded(jars.assign(**{"Plain–Rich": jars["Plain–Rich"].clip(3, 5)})).survey_.words
        == list(jars)[-2:]
    )


def test_numbered_products_and_respondents_named_once_change_nothing(jars):
    once = jars.assign(Respondent=jars["Respondent"].mask(jars["Respondent"].duplicated()))
    for table in (once, jars.assign(Jar=np.tile(np.arange(1, 9), 20))):
        pd.testing.assert_frame_equal(uploaded(table).part_worths_, uploaded(jars).part_worths_)


WORDS = ["Plain–Rich", "Hard–Soft"]


def read_as(table):
    survey = uploaded(table).survey_
    return survey.design.elements, survey.words


@pytest.mark.parametrize("seen", [1, 0.6])
@pytest.mark.parametrize("price_last", [False, True])
def test_a_price_is_an_element(seen, price_last):
    random = np.random.default_rng(0)
    levels = {"Respondent": range(12), "Lid": ["Cork", "Tin"], "Price": [4, 6, 9, 12, 15]}
    table = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    table.insert(3 - price_last, "Liking", random.integers(1, 8, len(table)))
    assert read_as(table[random.random(len(table)) < seen]) == (["Lid", "Price"], ["Liking"])


def test_elements_may_be_named_like_an_exports_own_columns(jars):
    names = {"Shape": "Gender", "Material": "Duration", "Height": "Model"}
    table = jars.rename(columns=names).assign(Age=20 + jars["Respondent"], Country=jars["Respondent"] % 3)
    for each in (table, table.assign(Product=np.tile(list("ABCDEFGH"), 20))):
        assert read_as(each) == (list(names.values()), WORDS)


def test_a_respondent_and_an_order_of_showing_need_no_known_heading(jars):
    table = jars.groupby("Respondent").sample(frac=1, random_state=0).assign(Folge=np.tile(range(1, 9), 20))
    model = uploaded(table.rename(columns={"Respondent": "Teilnehmer"}))
    same_numbers(model, uploaded(jars))
    assert model.survey_.words == WORDS


def test_coded_cards_with_one_rating_each_are_read():
    cards = pd.DataFrame(
        {"Variant": range(1, 17), "Body": np.repeat(range(1, 5), 4), "Lid": [1, 2, 3, 4] * 4}
    )
    table = cards.assign(Liking=(cards["Body"] + cards["Lid"]).clip(upper=7))
    assert read_as(table) == (["Body", "Lid"], ["Liking"])
    narrow = table.assign(Liking=table["Liking"].clip(3, 5), Warmth=table["Liking"])
    assert read_as(narrow.sample(frac=1, random_state=0)) == (["Body", "Lid"], ["Liking", "Warmth"])


def test_a_large_table_sorted_by_product_is_examined_all_through(jars, monkeypatch):
    monkeypatch.setattr("core.kansei.surveys.roles.ROWS_EXAMINED", 50)
    assert read_as(jars.sort_values(["Shape", "Material"])) == (["Shape", "Material", "Height"], WORDS)


@pytest.mark.parametrize("marks", [(0, 1), ("No", "Yes")])
@pytest.mark.parametrize("alternatives", [2, 4])
def test_a_choice_survey_is_not_taken_for_ratings(jars, marks, alternatives):
    random, at = np.random.default_rng(0), np.arange(160)
    chosen = at % alternatives == random.integers(alternatives, size=160)[at // alternatives]
    table = jars.iloc[:, :4].assign(Screen=at % 8 // alternatives + 1, Bought=np.where(chosen, *marks[::-1]))
    with pytest.raises(InputError, match="choice survey: column 'Bought'"):
        KanseiModel().fit(table)


def test_yes_or_no_for_each_product_is_no_choice(jars):
    table = jars.iloc[:, :4].assign(Buy=np.random.default_rng(0).integers(2, size=160))
    assert read_as(table) == (["Shape", "Material", "Height"], ["Buy"])


def test_python_works_out_what_it_is_not_told(phones, phone_model):
    same_numbers(KanseiModel().fit(phones), phone_model)


@pytest.mark.parametrize("buttons", [["None", "1", "2"], ["None", "2", "3", "4", "6"]])
def test_a_filled_questionnaire_keeps_every_level(buttons):
    plan = plan_survey({"Gender": ["Men", "Women"], "Buttons": buttons})
    blank = plan.questionnaire(WORDS, 6)
    filled = blank.assign(**{word: np.random.default_rng(0).integers(1, 8, len(blank)) for word in WORDS})
    table = read_table(io.BytesIO(to_excel(filled)))
    model = STUDY.fit(Task(table, STUDY.suggest_roles(table, Schema.infer(table), {})))
    assert (model.n_rows_, sorted(model.survey_.design.levels["Buttons"])) == (len(blank), sorted(buttons))
    assert not STUDY.answer(model, plan.products)["prediction"].isna().any()


def test_numbers_that_the_user_calls_names_are_levels(jars):
    sizes = np.random.default_rng(0).integers(1, 6, len(jars))
    text = jars.assign(Size=sizes).to_csv(index=False)
    table = read_table(io.BytesIO(text.encode()), kinds={"Size": "named"})
    assert "Size" in STUDY.suggest_roles(table, Schema.infer(table), {})["elements"]


def test_categorical_columns_change_nothing(phones, phone_model):
    table = phones.astype(dict.fromkeys(["Respondent", "Phone", *PHONE_LEVELS], "category"))
    same_numbers(KanseiModel().fit(table), phone_model)


def test_none_among_ratings_is_a_skipped_answer():
    blank = plan_survey({"Shape": ["Round", "Tall"], "Lid": ["Cork", "Tin"]}).questionnaire(["Liking"], 12)
    answers = np.resize(["1", "2", "3", "None", "4", "5", "6", "7", "5"], len(blank))
    written, empty = (
        read_table(io.BytesIO(blank.assign(Liking=cells).to_csv(index=False).encode()))
        for cells in (answers, np.where(answers == "None", "", answers))
    )
    same_numbers(KanseiModel().fit(written), KanseiModel().fit(empty))
