"""What every study promises, checked on its sample."""

import html
import io
import re
from dataclasses import replace
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest

from core import InputError, studies
from core.records import load_record
from core.report import report
from core.samples import sample_model, validated_sample
from core.study import Task
from core.tables import Schema, read_cells, to_csv
from tests.helpers import as_record, model_bytes, opened, validated

pytestmark = pytest.mark.parametrize("key", studies.KEYS)
MARKUP = '<img src="x"> **b** =1'


@cache
def rows_of(key):
    return studies.study(key).sample().table.head(12).reset_index(drop=True)


def answers(key, rows=None, model=None):
    return studies.study(key).answer(model or sample_model(key), rows_of(key) if rows is None else rows)


def test_an_answer_has_a_prediction_its_uncertainty_and_notices(key):
    answer = answers(key)
    assert (answer.columns[0], answer.columns[-1]) == ("prediction", "notices")
    assert answer.shape[1] > 2
    assert answer.index.equals(rows_of(key).index)


def test_a_refit_repeats_exactly(key):
    study = studies.study(key)
    pd.testing.assert_frame_equal(
        answers(key, model=study.fit(study.sample())), answers(key), check_exact=True
    )


def test_a_saved_model_answers_and_charts_as_the_original(key):
    original = validated_sample(key)
    reopened = opened(load_record(io.BytesIO(model_bytes(original.record))))
    pd.testing.assert_frame_equal(answers(key, model=reopened.model), answers(key), check_exact=True)
    for tab in ("data", "model"):
        assert [(part.title, part.text) for part in reopened.sections(tab)] == [
            (part.title, part.text) for part in original.sections(tab)
        ]


def test_a_row_is_answered_alike_alone_as_text_and_with_its_columns_shuffled(key):
    rows = rows_of(key)
    as_text = read_cells(io.BytesIO(to_csv(rows))).table.reset_index(drop=True)
    shuffled = as_text.iloc[:, ::-1].rename(columns=str.upper).assign(Remark="x")
    pd.testing.assert_frame_equal(answers(key, shuffled), answers(key))
    alone = pd.concat([answers(key, rows.iloc[[at]]) for at in range(len(rows))])
    pd.testing.assert_frame_equal(alone, answers(key), check_dtype=False)


def test_columns_that_a_user_marked_as_names_are_read_as_before(key):
    study, task = studies.study(key), studies.study(key).sample()
    names = task.table.select_dtypes("str").columns
    model = study.fit(replace(task, table=task.table.astype(dict.fromkeys(names, "category"))))
    pd.testing.assert_frame_equal(answers(key, model=model), answers(key))


def test_a_batch_of_other_columns_is_refused_by_name(key):
    with pytest.raises(InputError, match=re.escape(sample_model(key).schema_.names[0])):
        answers(key, pd.DataFrame({"other": [1]}))


def test_a_cell_that_cannot_be_read_is_named(key):
    name = sample_model(key).schema_.names[0]
    rows = rows_of(key).astype({name: object})
    rows.loc[3, name] = "zebra"
    try:
        message = answers(key, rows)["notices"][3]
    except InputError as error:
        message = str(error)
    assert "zebra" in message
    assert name in message


def test_a_fit_stops_when_its_progress_raises(key):
    def stop(share, step):
        raise KeyboardInterrupt

    study = studies.study(key)
    with pytest.raises(KeyboardInterrupt):
        study.fit(study.sample(), stop)


HARD_TABLES = {
    "one row": lambda table: table.head(1),
    "three rows": lambda table: table.head(3),
    "eight rows": lambda table: table.sample(8, random_state=0),
    "one column": lambda table: table.iloc[:, -1:],
    "all rows alike": lambda table: table.iloc[[0] * 20].reset_index(drop=True),
    "last column constant": lambda table: table.assign(**{table.columns[-1]: table.iloc[0, -1]}),
    "last column empty": lambda table: table.assign(**{table.columns[-1]: np.nan}),
    "an empty and a copied column": lambda table: table.assign(Spare=np.nan, Copy=table.iloc[:, 2]),
    "a third of the cells empty": lambda table: table.mask(
        np.random.default_rng(0).random(table.shape) < 0.3
    ),
    "an infinity": lambda table: table.assign(Size=np.r_[np.inf, np.sqrt(np.arange(len(table) - 1))]),
    "more columns than rows": lambda table: pd.concat(
        [
            pd.DataFrame(np.random.default_rng(0).normal(size=(20, 30))).add_prefix("n"),
            table.sample(20, random_state=0, ignore_index=True),
        ],
        axis=1,
    ),
}

# The cause for which a study refuses a table. It must fit every table that is not listed for it.
NO_INPUTS = ("one row", "one column", "all rows alike")
NO_CLASSES = {"last column constant": "holds only", "last column empty": "holds no values"}
INFINITY = {"an infinity": r"'Size', row \d: expected a number, found 'inf'"}
REFUSALS = {
    "configurator": dict.fromkeys(NO_INPUTS, "role 'Requirement'") | NO_CLASSES | INFINITY,
    "quality": dict.fromkeys(NO_INPUTS, "role 'Sensors'")
    | dict.fromkeys(("three rows", "eight rows"), "at least 10 are needed")
    | NO_CLASSES
    | INFINITY,
    "network": INFINITY,
    "performance": dict.fromkeys(NO_INPUTS, "role 'Design variables'")
    | {"last column constant": "Choose a response that varies", "last column empty": "0 have one"}
    | INFINITY,
    "kansei": dict.fromkeys(NO_INPUTS, "No column is a form element")
    | {"a third of the cells empty": "answered for too few products"}
    | INFINITY,
}


@pytest.mark.parametrize("name", HARD_TABLES)
def test_a_hard_table_is_fitted_or_refused_for_its_cause(key, name):
    study = studies.study(key)
    table = HARD_TABLES[name](study.sample().table.head(120))
    task = Task(table, study.suggest_roles(table, Schema.infer(table), {}))
    if name in REFUSALS[key]:
        with pytest.raises(InputError, match=REFUSALS[key][name]):
            study.fit(task)
        return
    model = study.fit(task)
    assert len(study.answer(model, model.schema_.example())) == 1
    if name == "one row":
        with pytest.raises(InputError, match="none can be held out"):
            study.validate(model)
    record = as_record(model) if name == "one row" else validated(model)
    assert (
        html.escape(opened(record).highlight().title, quote=False)[:12]
        in report(load_record(io.BytesIO(model_bytes(record))), name).decode()
    )


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]


def test_markup_in_names_stays_text_in_charts_and_the_report(key):
    study = studies.study(key)
    task = study.sample()
    table = task.table.rename(columns=lambda name: f"{MARKUP} {name}")
    table = table.apply(lambda cells: MARKUP + cells if cells.dtype == "str" else cells)
    roles = {role: [f"{MARKUP} {name}" for name in names] for role, names in task.roles.items()}
    model = study.fit(Task(table, roles))
    checked = opened(validated(model))
    for section in [checked.highlight(), *checked.sections("data"), *checked.sections("model")]:
        assert section.figure is None or "<img" not in repr(section.figure.to_dict()), section.title
    page = report(checked.record, MARKUP).decode()
    elements = Elements(page)
    assert "img" not in elements.tags
    assert elements.links == []
    assert "&lt;img" in page
