from dataclasses import replace

import pandas as pd
import pytest

from core import records
from core.kansei import DraftPlan, KanseiModel, answer_to
from core.rules import Rules
from core.store.record import Data
from tests.helpers import as_record, fitted, opened
from tests.kansei.edits import rows

JARS = DraftPlan("Shape: Tall, Round, Square\nLid: Tin, Cork\nGlass: Clear, Brown", "Plain–Rich")


def refitted(record, table):
    return opened(records.adopt(record, fitted("kansei", table).version))


def test_a_lock_stays_on_its_level_when_another_level_goes():
    record = as_record(fitted("kansei", rows(0)), locked={"Material": "Glass"})
    after = refitted(record, rows(1).query("Material != 'Cork'"))
    assert (answer_to(after.model, after.brief).levels["Material"], after.dropped) == ("Glass", ())


def test_rules_about_a_level_that_has_gone_are_named_and_kept():
    rules = {
        "locked": {"Material": "Cork"},
        "rules": Rules.excluding([(("Material", "Cork"), ("Shape", "Round"))]),
    }
    after = refitted(as_record(fitted("kansei", rows(0)), **rules), rows(1).query("Material != 'Cork'"))
    assert after.dropped == ("Material is Cork", "the rule 'Material: Cork excludes Shape: Round'")
    assert refitted(after.record, rows(2)).brief.locked == {"Material": "Cork"}


def test_a_survey_with_other_words_opens_on_a_wish_of_its_own():
    after = refitted(fitted("kansei", rows(0)), rows(1).rename(columns={"Plain–Rich": "Old–New"}))
    assert (after.brief.wishes, after.dropped) == ({"Old–New": "high"}, ("the wish for Plain–Rich",))


@pytest.mark.parametrize(
    ("brief", "title"),
    [
        ({"wishes": {"Plain–Rich": None}}, "No feeling is wished for"),
        ({"wishes": {"Plain–Rich": "very", "Hard–Soft": 1e300}}, "No feeling is wished for"),
        (
            {
                "locked": {"Shape": "Round", "Height": "Tall"},
                "rules": Rules.excluding([(("Shape", "Round"), ("Height", "Tall"))]),
            },
            "No form keeps the rules",
        ),
        ({"rank": 99}, "The best form"),
        ({"rank": 2}, "Form 2"),
        ({"picking": True, "design": {"Shape": None, "Height": 3.0}}, "This form"),
    ],
)
def test_any_brief_gets_an_answer(brief, title):
    assert opened(fitted("kansei", rows(0)), **brief).highlight().title.startswith(title)


def test_another_file_gets_neither_the_old_product_table_nor_its_settings():
    study = opened(fitted("kansei", rows(0))).study
    options = {
        "seed": 3,
        "product_elements": ["Lid"],
        "best_rank": "lowest",
        "ends": "A=B:C",
        "scale": "1 to 5",
    }
    data = Data(options=options, extras={"products": records.rows_table("kettles", rows(0))})
    data = records.with_file(study, data, "toasters.csv", b"a,b\n1,2\n")
    assert (data.options, data.extras) == ({"seed": 3}, {})


def test_the_plan_of_a_fitted_survey_has_the_products_that_were_planned():
    plan = JARS.planned().standing()
    table = plan.questionnaire(JARS.word_list, 12).assign(**{"Plain–Rich": lambda rows: 1 + rows.index % 7})
    after = opened(KanseiModel().fit(table))
    again = after.brief.plan_for(after.model).standing().products
    pd.testing.assert_frame_equal(again.sort_values("Product", ignore_index=True), plan.products)


def test_products_stand_until_they_no_longer_answer_to_the_plan():
    plan = JARS.planned()
    reworded = replace(plan, words="Old–New", elements=plan.elements.replace("Tin, Cork", "Cork, Tin"))
    assert reworded.standing().products.equals(plan.standing().products)
    for change in (
        {"size": 6},
        {"forbidden": "Lid: Tin + Shape: Tall"},
        {"elements": plan.elements + ", Red"},
    ):
        assert replace(plan, **change).standing() is None
        assert replace(plan, **change).planned().standing()
