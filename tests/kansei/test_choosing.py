"""The study's promises, for choices alone and beside ratings."""

import io
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

from core import ChoiceModel, InputError, KanseiModel, load_model, records
from core.cli import main
from core.kansei import STUDY, answer_to, choices_of, ratings_of, sections, segments_of
from core.kansei.market import Market
from core.records import links
from core.report import report
from core.rules import Rule, Rules
from core.tables import read_cells
from tests.helpers import as_record, fitted, model_bytes, opened, validated
from tests.kansei.mugs import ELEMENTS, mug_choices, mug_ratings

RIVALS = {"Cheap": {"Body": "Glass", "Lid": "Open", "Price": 1000.0}}
FORMS = pd.DataFrame([["Clay", "Lid", 1200], ["Steel", "Open", 2400]], columns=ELEMENTS)


@cache
def choosing():
    return as_record(fitted("kansei", mug_choices(none=True)), market=Market(RIVALS))


@cache
def both():
    record = fitted("kansei", mug_ratings(), extras={"choices": mug_choices(none=True)})
    return as_record(record, market=Market(RIVALS))


def updated(record, table):
    cells = read_cells(io.BytesIO(table.to_csv(index=False).encode())).table
    return records.adopt(record, records.update(opened(record), cells, "more.csv"))


def share_in_python(model, form):
    return model.shares(pd.DataFrame([form, RIVALS["Cheap"], {}])).iloc[0]


def test_a_saved_choice_model_loads_as_one_and_knows_its_numbered_respondents():
    table = mug_choices(none=True)
    loaded = load_model(io.BytesIO(model_bytes(choosing())))
    direct = ChoiceModel().fit(
        table, respondent="Respondent", task="Task", chosen="Chosen", elements=ELEMENTS
    )
    assert isinstance(loaded, ChoiceModel)
    np.testing.assert_array_equal(loaded.predict_proba(table), direct.predict_proba(table))


@pytest.mark.parametrize("name", ["Anna {} Smith", "anna{}@example.com"])
def test_nothing_of_a_name_is_stored(name):
    table = mug_choices(people=12)
    record = fitted("kansei", table.assign(Respondent=table["Respondent"].map(name.format)))
    assert not opened(record).model.choices_.keys.any()
    assert records.task_of(opened(record)).table["Respondent"].tolist() == table["Respondent"].tolist()
    assert "anna" not in str(record.version.notices).lower()


@pytest.mark.parametrize(("record", "column"), [(choosing, "prediction"), (both, "share")])
def test_a_batch_gives_each_row_s_share_alone_against_the_brief_s_rivals(record, column):
    model = opened(record()).model
    answers = STUDY.answer(model, FORMS)
    for at, form in enumerate(FORMS.to_dict("records")):
        assert answers[column][at] == pytest.approx(
            share_in_python(choices_of(model), form)["share"], abs=1e-5
        )
    unknown = STUDY.answer(model, FORMS.assign(Body=["Clay", "Wood"]))
    assert unknown[column][0] == pytest.approx(answers[column][0])
    assert np.isnan(unknown[column][1])
    assert "'Wood' is not a known level of 'Body'" in unknown["notices"][1]


@pytest.mark.parametrize(
    ("record", "start"), [(choosing, "This form wins"), (both, "The best form scores 5.")]
)
def test_the_headline_ends_on_the_share_and_a_link_keeps_the_price(record, start):
    base = opened(record())
    brief = base.brief.put("design", {"Price": 1234.0})
    linked, unread = links.brief_in(links.parameters(brief, base.brief), base.brief, STUDY.inputs(base.model))
    answer = answer_to(base.model, linked)
    share, low, high = 100 * share_in_python(choices_of(base.model), answer.design)
    assert (answer.design["Price"], unread) == (1234, [])
    assert answer.headline.startswith(start)
    assert answer.headline.endswith(f"wins {share:.0f}% against 1 rival ({low:.0f} to {high:.0f}%)")


@pytest.mark.parametrize("record", [choosing, both])
def test_the_report_has_the_market_and_the_checks_and_names_no_phone(record):
    page = report(validated(record()), "Mugs").decode().partition("<body")[2]
    for text in (
        "Our share against our price",
        "Held-out choices",
        "Willingness to pay",
        "not a sales forecast",
    ):
        assert text in page
    assert "phone" not in page.lower()


@pytest.mark.parametrize("record", [choosing, both])
def test_an_update_adds_respondents_once(record):
    old, new = mug_choices(none=True), mug_choices(people=6, none=True, seed=1)
    export = pd.concat([old, new.assign(Respondent=new["Respondent"] + 30)])
    later = updated(record(), export.assign(Chosen=export["Chosen"].map({1: "x", 0: ""})))
    assert choices_of(opened(later).model).choices_.respondents == 36
    assert "log loss went from" in later.version.contest.text
    assert later.brief.market.rivals == RIVALS
    assert type(opened(later).model) is type(opened(record()).model)
    with pytest.raises(InputError, match="already has all"):
        updated(later, new)
    with pytest.raises(InputError, match=r"'Body', row 2 \(respondent 1, task 1\).* found 'Wood'"):
        updated(later, new.replace({"Body": {new["Body"][0]: "Wood"}}))
    with pytest.raises(InputError, match="needs the column 'Chosen'"):
        updated(later, new.drop(columns="Chosen"))


def test_tasks_of_nobody_in_particular_are_added_whole():
    old, new = (mug_choices(people=1, tasks=60, seed=seed).drop(columns="Respondent") for seed in (0, 1))
    later = updated(fitted("kansei", old), pd.concat([old, new.assign(Task=new["Task"] + 60)]))
    assert opened(later).model.choices_.sizes.tolist() == [3] * 120


def test_either_survey_can_come_second_and_neither_is_lost():
    expected = STUDY.answer(opened(both()).model, FORMS)
    for record in (
        updated(choosing(), mug_ratings()),
        updated(fitted("kansei", mug_ratings()), mug_choices(none=True)),
    ):
        model = opened(record, market=Market(RIVALS)).model
        pd.testing.assert_frame_equal(STUDY.answer(model, FORMS), expected)
    more = opened(updated(record, mug_ratings(people=5, seed=1)), market=Market(RIVALS))
    assert (ratings_of(more.model).survey_.respondents, more.model.choices_.choices_.respondents) == (25, 30)
    refitted = records.adopt(more.record, records.refit(more, "again", {}))
    pd.testing.assert_frame_equal(
        STUDY.answer(opened(refitted).model, FORMS), STUDY.answer(more.model, FORMS)
    )


def test_a_level_of_one_survey_alone_gets_a_rating_or_a_share():
    ratings = mug_ratings().replace("Steel", "Wood").rename(columns={"Lid": "lid"}).replace("Open", "OPEN")
    both = opened(fitted("kansei", ratings, extras={"choices": mug_choices()}), picking=True)
    assert "Body: Wood', 'Body: Steel'." in " ".join(notice.text for notice in both.notices)
    wood, steel = (
        answer_to(both.model, both.brief.put("design", {"Body": body})) for body in ("Wood", "Steel")
    )
    assert ("scores" in wood.headline, "wins" in wood.headline) == (True, False)
    assert ("scores" in steel.headline, "wins" in steel.headline) == (False, True)
    with pytest.raises(InputError, match="no element in common"):
        fitted(
            "kansei",
            mug_ratings().rename(columns=lambda name: f"{name} of a cup"),
            extras={"choices": mug_choices()},
        )


def test_a_price_that_both_surveys_have_is_a_quantity_in_both_or_in_neither():
    ratings = mug_ratings()
    ratings.insert(3, "Price", np.tile([1000, 2000, 2000, 2500, 2500, 1000], 20))
    for options, levels in (({}, False), ({"continuous": []}, True)):
        model = opened(fitted("kansei", ratings, options, {"choices": mug_choices(people=12)})).model
        assert [bool(each.schema_["Price"].levels) for each in (model, model.choices_)] == [levels] * 2


def test_our_price_outlasts_a_switch_to_levels_or_is_named():
    levels = fitted("kansei", mug_ratings(), {"continuous": []}, {"choices": mug_choices(people=12)})
    assert opened(levels, design={"Price": 2500.0}).brief.design["Price"] == "2500"
    assert opened(levels, design={"Price": 2400.0}).dropped == ("Price = 2400",)
    assert opened(both(), design={"Price": "2500"}).brief.design["Price"] == 2500


def test_rules_hold_across_the_surveys_and_what_a_refit_lacks_is_named():
    ratings = mug_ratings().drop(columns="Lid")
    rules = Rules.of([Rule("Body", "Clay", "requires", "Lid", ("Lid",)), Rule("Lid", "Lid", "withdrawn")])
    record = fitted("kansei", ratings, extras={"choices": mug_choices(people=12)})
    ruled = opened(record, rules=rules)
    assert answer_to(ruled.model, ruled.brief).design["Body"] == "Glass"
    changes = opened(choosing(), rules=rules, design={"Body": "Glass", "Lid": "Open"}).highlight().table
    assert changes.index.tolist() == ["Body: Steel", "Price: 1,000", "Price: 2,500"]
    fewer = fitted("kansei", mug_choices(people=12), elements=["Body", "Price"])
    refitted = opened(records.adopt(choosing(), fewer.version))
    assert "Lid = Open of the rival 'Cheap'" in refitted.dropped
    assert refitted.highlight().title.startswith("This form wins")


def test_segments_find_the_people_of_contrary_taste():
    model = ChoiceModel().fit(mug_choices(people=50, tasks=12, contrary=15))
    segments = segments_of(model, 2)
    assert [each.tastes_.shape[1] for each in segments] == [35, 15]
    assert [sections.favourite_form(each)["Body"] for each in segments] == ["Clay", "Steel"]
    assert sections.taste_section(segments).table.index[0].startswith("Body")


def test_the_command_line_fits_choices_with_no_flag_or_with_them(tmp_path):
    mug_choices(people=12).to_csv(data := tmp_path / "choices.csv", index=False)
    mug_ratings().to_csv(ratings := tmp_path / "ratings.csv", index=False)

    def fit(*arguments):
        assert not main(["fit", "kansei", *map(str, arguments), "--out", str(tmp_path / "mugs.dwm")])
        return load_model(tmp_path / "mugs.dwm")

    assert not fit(data).schema_["Price"].levels
    assert (
        fit(data, "--task", "Task", "--chosen", "Chosen", "--kind", "Price", "named").schema_["Price"].levels
    )
    assert fit(data, "--target", "Chosen").schema_.names == ELEMENTS
    model = fit(ratings, "--choices", data, "--continuous", "Price")
    assert (type(model), model.choices_.schema_.names) == (KanseiModel, ELEMENTS)


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("Liking", r"scores 5\.\d for liking$"),
        ("rating", r"scores 5\.\d$"),
        ("Dull–Fine", r"feels fairly Fine"),
    ],
)
def test_the_sentence_suits_the_word(word, words):
    title = opened(fitted("kansei", mug_ratings().rename(columns={"Liking": word}))).highlight().title
    assert re.search(words, title)
