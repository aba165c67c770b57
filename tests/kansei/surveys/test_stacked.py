"""Surveys with a row for each answer."""

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import STUDY, KanseiModel
from core.study import Task
from tests.kansei.uploading import same_numbers, uploaded

WORDS = ["Plain–Rich", "Hard–Soft"]
ELEMENTS = ["Shape", "Material", "Height"]


def stacked(table, words=WORDS, heading="Word"):
    others = [name for name in table if name not in words]
    return table.melt(others, words, heading, "Rating", ignore_index=False).sort_index(kind="stable")


@pytest.fixture
def named(jars):
    jars.insert(1, "Product", np.tile(list("ABCDEFGH"), 20))
    return jars


def test_the_sample_gives_the_same_model_stacked(phones, phone_model):
    model = uploaded(stacked(phones, phone_model.survey_.words))
    same_numbers(model, phone_model)
    assert (model.survey_.words, model.survey_.products) == (
        phone_model.survey_.words,
        phone_model.survey_.products,
    )


@pytest.mark.parametrize("heading", ["Word", "variable", "Merkmal"])
@pytest.mark.parametrize("without", [[], ["Product"], ["Respondent", "Product"]])
@pytest.mark.parametrize("by_word", [False, True])
def test_the_word_column_is_no_element(named, heading, without, by_word):
    usual = named.drop(columns=without)
    table = stacked(usual, heading=heading)
    table = table.sort_values(heading, ascending=False, kind="stable") if by_word else table
    table.insert(0, "Row", np.arange(1, len(table) + 1))
    same_numbers(uploaded(table), uploaded(usual))


def test_a_column_that_varies_within_products_names_words_unless_it_names_occasions(named):
    usual = named.rename(columns=dict(zip(WORDS, ["Warm", "Cosy"], strict=True)))
    same_numbers(uploaded(stacked(usual, ["Warm", "Cosy"], "Merkmal")), uploaded(usual))
    assert uploaded(stacked(usual, ["Warm", "Cosy"], "Session")).survey_.words == ["Rating"]


def test_an_element_of_a_full_factorial_stays_one_and_the_user_can_say_otherwise(jars):
    usual = jars.rename(columns=dict(zip(WORDS, ["Warm", "Cool"], strict=True)))
    table = stacked(usual, ["Warm", "Cool"], "Tone")
    assert uploaded(table).survey_.design.elements == [*ELEMENTS, "Tone"]
    same_numbers(uploaded(table, roles={"words": ["Tone", "Rating"]}), uploaded(usual))
    assert "Word" in uploaded(stacked(jars), roles={"elements": ["Shape", "Word"]}).survey_.design.elements


@pytest.mark.parametrize(
    "roles",
    [
        {},
        {"words": ["Rating"], "respondent": "Respondent"},
        {"elements": ELEMENTS, "words": ["Rating"], "respondent": "Respondent"},
    ],
)
def test_missing_rows_are_skipped_answers_however_python_names_the_columns(jars, roles):
    jars.loc[[3, 50, 51], WORDS[1]] = np.nan
    usual = KanseiModel().fit(
        jars,
    )
    same_numbers(KanseiModel().fit(stacked(jars).dropna(), **roles), usual)


@pytest.mark.parametrize("heading", ["Word", "Item"])
def test_a_product_table_gives_the_forms(named, heading):
    usual = named.rename(columns=dict(zip(WORDS, ["Warm", "Cosy"], strict=True)))
    table = stacked(usual.drop(columns=ELEMENTS), ["Warm", "Cosy"], heading)
    same_numbers(uploaded(table, named[["Product", *ELEMENTS]].head(8)), uploaded(usual))


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("Rating", 99, "Column 'Rating', row 12: 99 lies outside"),
        ("Word", None, "Column 'Word', row 12: name the"),
    ],
)
def test_a_faulty_cell_is_named_by_its_own_row(jars, column, cell, message):
    table = stacked(jars).reset_index(drop=True)
    table.loc[11, column] = cell
    with pytest.raises(InputError, match=message):
        uploaded(table)


def test_two_words_in_any_order_are_no_choice_between_two(named):
    table = stacked(named).groupby(level=0).sample(frac=1, random_state=0)
    worths = [
        uploaded(each).part_worths_.set_index(["word", "level"]).sort_index() for each in (table, named)
    ]
    pd.testing.assert_frame_equal(*worths)


@pytest.mark.parametrize("without", [[], ELEMENTS])
def test_an_update_may_be_stacked(named, without):
    kept = STUDY.task_of(uploaded(named[:80]))
    table = STUDY.appended(kept, stacked(named[80:].drop(columns=without)).astype("str"))
    same_numbers(STUDY.fit(Task(table, kept.roles, kept.options)), uploaded(named))
