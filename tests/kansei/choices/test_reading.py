"""Choice tables as people save them all read as the same survey."""

import io

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.kansei.choices.roles import suggest
from core.kansei.choices.stored import choice_task, choices_in
from core.kansei.choices.tasks import is_none
from core.matching import match_study
from core.study import Task
from core.tables import load_table, read_cells
from tests.kansei.mugs import ELEMENTS, mug_choices


def read(table, reader=load_table, continuous=None):
    table = reader(io.BytesIO(table.to_csv(index=False).encode())).table
    roles = suggest(table, {})
    assert roles is not None
    return choices_in(Task(table, roles), continuous)[0]


def answers(choices):
    """What each person saw and chose, in no order."""
    task = np.repeat(np.arange(len(choices.sizes)), choices.sizes)
    rows = [f"{row}{at in choices.chosen_rows}" for at, row in enumerate(choices.products.tolist())]
    tasks = pd.Series(rows).groupby(task).agg(lambda each: str(sorted(each)))
    return sorted(tasks.groupby(choices.respondent).agg(sorted))


def shuffled(table):
    return table.sample(frac=1, random_state=0)


def marked(yes, no):
    return lambda table: table.assign(Chosen=table["Chosen"].map({1: yes, 0: no}))


def numbered(table):
    number = (table["Alt"] * table["Chosen"]).groupby([table["Respondent"], table["Task"]]).transform("max")
    return table.assign(Chosen=number)


def running_on(table):
    return table.assign(Task=table["Respondent"] * 100 + table["Task"])


def nameless(table):
    return table.set_axis([name if name in ELEMENTS else f"v{at}" for at, name in enumerate(table)], axis=1)


def lettered(table):
    letters = dict(enumerate("ABCD", 1))
    return table.assign(Alt=table["Alt"].map(letters), Chosen=numbered(table)["Chosen"].map(letters))


LAYOUTS = {
    "tasks run on": running_on,
    "shuffled": shuffled,
    "shuffled, running on": lambda table: shuffled(running_on(table)),
    "headings that tell nothing": nameless,
    "the same, shuffled": lambda table: shuffled(nameless(table)),
    "the same, running on": lambda table: nameless(running_on(table)),
    "the same, with the mark first": lambda table: nameless(table.iloc[:, ::-1].pipe(elements_last)),
    "true and false": marked("TRUE", "FALSE"),
    "yes and no": marked("Yes", "no"),
    "x and blank": marked("x", None),
    "1 and blank": marked(1, None),
    "the alternative's number": numbered,
    "its number, shuffled": lambda table: shuffled(numbered(table)),
    "its number, with no headings": lambda table: nameless(numbered(table)),
    "its number, with no column of them": lambda table: numbered(table).drop(columns="Alt"),
    "its number on one row": lambda table: numbered(table).pipe(
        lambda each: each.assign(Chosen=each["Chosen"].where(each["Alt"] == 1, 0))
    ),
    "its letter": lettered,
    "no respondent": lambda table: table.drop(columns="Respondent"),
    "no task": lambda table: table.drop(columns="Task"),
    "dollars": lambda table: table.assign(Price=table["Price"].map("${:,.0f}".format, na_action="ignore")),
    "none as zeros": lambda table: table.astype(object).fillna(0),
    "none in words": lambda table: table.fillna({"Body": "None of these"}),
    "addresses and other columns": lambda table: table.assign(
        Respondent=table["Respondent"].map("p{}@example.com".format),
        Age=20 + table["Respondent"] % 7,
        Version=table["Respondent"] % 3,
        Line=np.arange(len(table)),
        none=table["Body"].isna().astype(int),
    ),
}


def elements_last(table):
    return table[[name for name in table if name not in ELEMENTS] + ELEMENTS]


@pytest.mark.parametrize("none", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_reads_as_the_same_survey(layout, none):
    table = mug_choices(people=14, tasks=6, none=none)
    plain, saved = read(table), read(LAYOUTS[layout](table))
    assert saved.schema.names == ELEMENTS
    assert saved.schema["Body"].levels == ("Clay", "Glass", "Steel")
    assert (saved.schema["Price"].low, saved.offers_none) == (1000, none)
    assert answers(saved) == answers(plain)
    assert match_study(LAYOUTS[layout](table)).study == "kansei"


def test_cells_as_written_and_the_kept_table_read_alike():
    table = mug_choices(none=True)
    choices = read(table)
    assert choices.sizes.tolist() == [4] * 8 * 30
    assert np.array_equal(choices.chosen_rows, np.flatnonzero(table["Chosen"]))
    kept = choice_task(choices)
    for again in (read(table, read_cells), choices_in(kept, kept.options["continuous"])[0]):
        assert again.schema == choices.schema
        assert answers(again) == answers(choices)


def test_level_codes_are_levels_and_their_zeros_are_none_of_these():
    table = mug_choices(none=True)
    codes = table.assign(**{name: pd.factorize(table[name], sort=True)[0] + 1 for name in ELEMENTS})
    choices = read(codes)
    assert [len(column.levels) for column in choices.schema.columns] == [3, 2, 4]
    assert np.array_equal(is_none(choices.products), table["Body"].isna())
    assert [bool(column.levels) for column in read(codes, continuous=["price"]).schema.columns] == [1, 1, 0]
    assert read(table, continuous=[]).schema["Price"].levels == ("1000", "1500", "2000", "2500")


def test_a_row_of_zeros_is_a_product_where_elements_are_0_or_1():
    table = mug_choices()
    flags = table.assign(Body=(table["Body"] == "Clay") * 1, Lid=(table["Lid"] == "Lid") * 1)
    assert not read(flags.drop(columns="Price")).offers_none


def test_without_a_respondent_tasks_that_run_on_are_one_person_s():
    assert read(running_on(mug_choices()).drop(columns="Respondent")).respondents == 1


def test_respondents_who_never_came_are_left_out():
    table = marked("x", None)(mug_choices())
    table.loc[table["Respondent"] > 20, "Chosen"] = None
    assert read(table).respondents == 20


@pytest.mark.parametrize(
    ("column", "rows", "cell", "message"),
    [
        ("Chosen", [30, 31, 32], 0, r"row 32 \(respondent 2, task 3\) has no chosen row"),
        ("Chosen", [30, 31], 1, r"row 32 \(respondent 2, task 3\) has several chosen rows"),
        ("Chosen", slice(None), 0, r"row 2 \(respondent 1, task 1\) has no chosen row"),
        ("Chosen", slice(0, None, 2), 1, r"row 2 \(respondent 1, task 1\) has several chosen rows"),
        ("Chosen", [31], 2, r"'Chosen', row 33 \(respondent 2, task 3\): expected a mark .* found '2'"),
        ("Body", [31], "Glas", r"'Body', row 33 \(respondent 2, task 3\): .* found 'Glas'"),
        ("Price", [31], "dear", "'Price', row 33: expected a number, found 'dear'"),
        ("Task", [31], None, "'Task', row 33: the task is missing"),
    ],
)
def test_a_fault_is_named_with_its_place(column, rows, cell, message):
    table = mug_choices().astype(object)
    table.loc[rows, column] = cell
    with pytest.raises(InputError, match=message):
        read(table)


@pytest.mark.parametrize("shuffle", [False, True])
def test_a_level_that_a_plan_of_ratings_shows_once_in_three_is_no_choice(shuffle):
    first, second = np.divmod(np.arange(9), 3)
    plan = pd.DataFrame({"Shape": first + 1, "Colour": second + 1, "Lid": ((first + second) % 3 == 0) * 1})
    table = pd.DataFrame({"Respondent": range(30)}).merge(plan, how="cross")
    table["Liking"] = np.random.default_rng(0).integers(1, 8, len(table))
    assert suggest(shuffled(table) if shuffle else table, {}) is None
