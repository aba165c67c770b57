"""A later survey, of any layout, joins the one that a model keeps."""

import io
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, records
from core.kansei import STUDY, KanseiModel
from core.store import record_bytes
from tests.helpers import as_record, fitted, opened
from tests.kansei.edits import LEVELS, rated, rows
from tests.kansei.uploading import same_numbers
from tests.records.test_lasting_work import cells

WORDS = ["Plain–Rich", "Hard–Soft"]
FORMS = rows(0)[list(LEVELS)].drop_duplicates()


def products(names="Jar {}"):
    return FORMS.assign(Product=[names.format(number) for number in range(1, 13)]).iloc[:, [3, 0, 1, 2]]


def wide(long, listed, heading="How does {} feel? [{}]"):
    table = long.merge(listed).pivot(index="Respondent", columns="Product", values=WORDS)
    table = table.loc[long["Respondent"].unique()]
    columns = {heading.format(name, word): table[word, name] for name in listed["Product"] for word in WORDS}
    return pd.DataFrame(columns).rename_axis("E-mail address").reset_index()


def updated(record, table):
    return opened(records.adopt(as_record(record), records.update(opened(record), cells(table), "new.csv")))


@pytest.mark.parametrize("names", ["Jar {}", "{}"])
@pytest.mark.parametrize("first", ["wide", "named", "python"])
@pytest.mark.parametrize("second", ["wide", "long", "named"])
def test_an_update_equals_one_fit_of_all_the_people(names, first, second):
    listed, both = products(names), pd.concat([rows(0), rows(1)])
    layouts = {
        "long": lambda long: long,
        "wide": lambda long: wide(long, listed),
        "named": lambda long: long.merge(listed).drop(columns=list(LEVELS)),
    }
    if first == "python":
        before = KanseiModel().fit(wide(rows(0), listed), products=listed)
    else:
        before = fitted("kansei", layouts[first](rows(0)), extras={"products": listed})
    after = updated(before, layouts[second](both))
    assert after.model.survey_.respondents == 24
    same_numbers(after.model, KanseiModel().fit(both))
    assert after.version.contest.scores


@pytest.mark.parametrize("people", [3, 60])
def test_people_who_partly_agree_with_earlier_ones_are_added_whole(people):
    forms = FORMS.iloc[[0, 3, 5, 6, 8, 11]]
    old, new = (rated(forms, ["Liking"], seed, people) for seed in (0, 1))
    before = fitted("kansei", old)
    for later in (new, pd.concat([old, new]), pd.concat([new, old])):
        assert updated(before, later).version.rows == 12 * people


def test_products_keep_their_names_when_a_later_survey_has_none_and_another_order():
    for first in (rows(0), rows(0).merge(products())):
        before = opened(fitted("kansei", first))
        assert updated(before.record, rows(1)[::-1]).model.survey_.products == before.model.survey_.products


def test_no_name_or_address_is_saved():
    for record in (fitted("kansei", rows(0)), updated(fitted("kansei", rows(0)), rows(1)).record):
        table = records.task_of(opened(record)).table
        assert table["Respondent"].unique().tolist() == list(range(1, len(table) // 12 + 1))
        with zipfile.ZipFile(io.BytesIO(record_bytes(record))) as file:
            assert not any(b"example" in file.read(name) for name in file.namelist())


@pytest.mark.parametrize(
    ("answers", "options"),
    [
        (lambda table: table.replace({"Plain–Rich": {1: "1 - Rich", 7: "7 - Plain"}}), {}),
        (lambda table: table, {"scale": "0 to 10", "ends": "Hard–Soft=Cold:Warm"}),
        (lambda table: table.assign(Rank=np.tile(np.arange(1, 13)[::-1], 12)), {"best_rank": "highest"}),
        (lambda table: table.replace({"Height": {"Squat": 100, "Tall": 20}}), {}),
    ],
)
def test_a_refit_reads_the_kept_rows_as_the_file_was_read(answers, options):
    table = answers(rows(0).astype(object))
    before = opened(fitted("kansei", table, options, words=list(table.columns[4:]), elements=list(LEVELS)))
    again = records.refit(before, "again", {}).estimator.value
    same_numbers(again, before.model)
    assert again.survey_.design == before.model.survey_.design


def test_a_model_from_python_keeps_its_settings():
    after = updated(KanseiModel(lack_of_fit=False).fit(rows(0)), rows(1))
    same_numbers(after.model, KanseiModel(lack_of_fit=False).fit(pd.concat([rows(0), rows(1)])))


def test_worded_answers_keep_their_steps_when_few_of_them_are_used():
    steps = ["Strongly disagree", "Disagree", "Somewhat disagree", "Neutral", "Somewhat agree", "Agree"]
    worded = dict(enumerate([*steps, "Strongly agree"], 1))
    old = rows(0).astype(object).replace(dict.fromkeys(WORDS, worded))
    new = rows(1).assign(**dict.fromkeys(WORDS, "Agree"))
    assert (updated(fitted("kansei", old), new).model.survey_.ratings[144:] == 6).all()


def test_a_word_may_have_an_elements_name():
    listed = products().rename(columns={"Height": "Hard–Soft"})
    old, new = (wide(rows(seed), products()) for seed in (0, 1))
    after = updated(fitted("kansei", old, extras={"products": listed}), new)
    assert (after.model.survey_.words, after.version.rows) == (["Plain–Rich", "Hard–Soft (survey)"], 288)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (lambda: rows(1).assign(**{"Hard–Soft": 9}), "9 lies outside the scale of 1 to 7"),
        (lambda: rows(1).drop(columns="Hard–Soft"), "no column 'Hard–Soft'"),
        (lambda: rows(1).drop(columns="Height"), "no column 'Height'"),
        (lambda: rows(1).astype(object).replace({"Plain–Rich": {1: "1 - Rich"}}), "runs the other way"),
        (
            lambda: wide(rows(1), products().replace("Jar 3", "Vase")),
            "rates a product that the model does not know",
        ),
    ],
)
def test_a_later_survey_that_does_not_fit_is_refused(table, message):
    with pytest.raises(InputError, match=message):
        updated(fitted("kansei", rows(0).merge(products())), table())


def test_the_losses_are_those_of_the_predictions():
    model, task = KanseiModel().fit(rows(0)), STUDY.task_of(KanseiModel().fit(rows(1)))
    losses = STUDY.losses(
        model, replace(task, table=task.table.astype({"Shape": "str"}).replace("Round", "Oval"))
    )
    expected = (
        ((rows(1)[WORDS] - model.predict(rows(1))) ** 2).mean(axis=1).where(rows(1)["Shape"] == "Square")
    )
    np.testing.assert_allclose(losses["Squared error"], expected)
