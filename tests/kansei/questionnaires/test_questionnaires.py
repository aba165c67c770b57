import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.discrete.conditional_models import ConditionalLogit

from core import InputError, records
from core.kansei import STUDY, DraftPlan, KanseiBrief, choices_of, questionnaires, ratings_of
from core.kansei.conjoint.panel import suspicious_responses
from core.kansei.pictures import Pictures
from core.kansei.questionnaires import settling
from core.study import Task
from core.tables import Schema, load_table, to_csv
from tests.kansei.questionnaires.panel import Panel

JARS = DraftPlan(
    "Shape: Round, Tall, Square\nLid: =Cork, Tin\nGlass: Clear, Brown",
    "Plain–Elegant\nLiking",
    asks="both",
    choice_elements="Price: 4, 6, 9",
    versions=3,
    tasks_each=8,
    none=True,
    title="Jars",
)


@pytest.fixture(scope="module")
def plan():
    return JARS.planned()


def asked_by(plan, **changes):
    return questionnaires.questions_of(replace(plan, **changes), Pictures())[0]


def test_opening_freezes_the_plan_and_takes_along_the_wishes_that_concern_it(plan):
    asked = questionnaires.open_questionnaire("maker", plan, Pictures())
    current = KanseiBrief(wishes={"Liking": "low", "Other": 3}, locked={"Lid": "Tin", "Keys": "Large"})
    frozen = questionnaires.frozen_brief(asked, replace(current, plan=DraftPlan("Size: S, L")))
    assert (frozen.plan, frozen.wishes, frozen.locked) == (plan, {"Liking": "low"}, {"Lid": "Tin"})
    assert [
        [card.form for card in task] for task in asked.questions.versions[2]
    ] == frozen.plan.choice_plan().tasks_of(2)
    assert [(word.low, word.high) for word in asked.questions.words] == [
        ("Plain", "Elegant"),
        ("Not at all", "Very much"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"title": " "}, "a title"),
        ({"introduction": "x" * 2001}, "Shorten"),
        ({"words": ""}, "at least one word"),
        ({"words": "Rank"}, "as a ranking"),
        ({"words": "Shape"}, "two columns"),
        ({"elements": "Size: S, L"}, "plan has changed"),
    ],
)
def test_a_plan_that_cannot_be_asked_is_refused(plan, change, message):
    with pytest.raises(InputError, match=message):
        questionnaires.open_questionnaire("maker", replace(plan, **change), Pictures())


def uploaded(table):
    loaded = load_table(io.BytesIO(to_csv(table))).table
    return Task(loaded, records.suggested_roles(STUDY, loaded, Schema.infer(loaded), {}))


def test_downloaded_ratings_fit_as_they_are_and_as_the_button_does(plan):
    questions = asked_by(plan, asks="ratings", words="Plain–Elegant\n=Liking")
    people = Panel(questions).first(15)
    direct = STUDY.fit(questionnaires.task_of(questions, people))
    again = STUDY.fit(uploaded(questionnaires.ratings_table(questions, people)))
    pd.testing.assert_frame_equal(direct.part_worths_, again.part_worths_)
    assert direct.survey_.respondents == 15 and "=Cork" in direct.survey_.design.levels["Lid"]


def test_downloaded_choices_are_read_as_the_button_reads_them(plan):
    questions = asked_by(plan, asks="choices")
    people = Panel(questions).first(15)
    task = uploaded(questionnaires.choices_table(questions, people))
    assert task.roles == questionnaires.task_of(questions, people).roles
    choices = choices_of(STUDY.fit(task)).choices_
    assert choices.offers_none and (choices.chosen + 1).tolist() == [
        at for each in people for (at,) in each.given
    ]


def test_both_are_fitted_together_on_the_scale_that_was_asked(plan):
    questions = asked_by(plan, points=9)
    people = Panel(questions, effect=0.1).first(12)
    people[0] = replace(people[0], answered=2, given=people[0].given[:2])
    model = STUDY.fit(questionnaires.task_of(questions, people))
    assert (ratings_of(model).survey_.respondents, choices_of(model).choices_.respondents) == (12, 11)
    assert ratings_of(model).survey_.scales[0].high == 9


def test_speeders_and_straight_liners_are_flagged_and_nobody_else(plan):
    questions = asked_by(plan)
    people, rated = Panel(questions).first(40), len(questions.products)

    def change(at, **fields):
        people[at] = replace(people[at], **fields)

    change(0, seconds=[2.0] * questions.length)
    change(1, given=[[4, 4]] * rated + people[1].given[rated:])
    change(2, given=people[2].given[:rated] + [[2]] * 8)
    change(3, given=people[3].given[:rated] + [[4]] * 8)
    change(4, seconds=[86_400.0, 0.5, *people[4].seconds[2:]])
    change(5, answered=1, given=[[4, 4]], seconds=[0.5])
    flags = questionnaires.flags_of(questions, people)
    assert flags == {1: "Speeder", 2: "Answered 4 throughout", 3: "Chose position 2 throughout"}
    survey = STUDY.fit(questionnaires.task_of(asked_by(plan, asks="ratings"), people)).survey_
    assert suspicious_responses(survey)["finding"].tolist() == [flags[2]]


def gap(evidence, element):
    first, second = range(len(evidence.worths.T))[
        evidence.design.slots(evidence.design.elements.index(element))
    ]
    sign = 1 if evidence.design.levels[element][0] == "Clear" else -1
    pulls = evidence.pulls[:, 0, first] - evidence.pulls[:, 0, second]
    return sign * (evidence.worths[0, first] - evidence.worths[0, second]), np.linalg.norm(pulls)


def test_the_evidence_is_that_of_statsmodels(plan):
    questions = asked_by(plan)
    people = Panel(questions).first(60)
    table = questionnaires.ratings_table(questions, people).rename(columns={"Plain–Elegant": "y"})
    clustered = {"groups": table["Respondent"], "use_correction": False}
    fit = smf.ols("y ~ Shape + Lid + Glass", table).fit(cov_type="cluster", cov_kwds=clustered)
    expected = fit.params["Glass[T.Clear]"], fit.bse["Glass[T.Clear]"]
    assert gap(settling.ratings_evidence(questions, people), "Glass") == pytest.approx(expected)

    table = questionnaires.choices_table(questions, people)
    coded = pd.get_dummies(table[["Shape", "Lid", "Glass", "Price"]], drop_first=True, dtype=float)
    tasks = table["Respondent"] * 100 + table["Task"]
    fit = ConditionalLogit(table["Chosen"], coded.assign(none=table["Lid"].isna() * 1.0), groups=tasks).fit(
        disp=0
    )
    estimate, error = gap(settling.choices_evidence(questions, people), "Glass")
    assert estimate == pytest.approx(fit.params["Glass_Clear"], abs=0.01)
    assert error == pytest.approx(fit.bse["Glass_Clear"], rel=0.3)


def test_a_few_people_settle_nothing_however_well_they_agree(plan):
    questions, brief = asked_by(plan, asks="ratings"), KanseiBrief(plan=plan)
    alike = Panel(questions, effect=1).first(1)
    assert questionnaires.outlooks(questions, alike * 9, brief) == {}
    assert [
        [each.more for each in questionnaires.outlooks(questions, alike * n, brief).values()]
        for n in (10, 20)
    ] == [
        [10, 10],
        [0, 0],
    ]


@pytest.mark.parametrize(
    ("asks", "wishes", "margin"), [("ratings", {"Liking": "low"}, 0.25), ("choices", {}, 0.2)]
)
def test_asking_as_many_more_as_it_says_ends_on_a_form_within_the_margin(plan, asks, wishes, margin):
    questions, brief = asked_by(plan, asks=asks), KanseiBrief(plan=plan, wishes=wishes)
    for seed, effect in enumerate((0, 0.15, 0.6)):
        panel, count = Panel(questions, effect, seed=seed), 10
        for _ in range(8):
            (outlook,) = questionnaires.outlooks(questions, panel.first(count), brief).values()
            count += outlook.more
        assert outlook.more == 0 and count < 500
        assert panel.regret(outlook.form, wishes) <= margin


def test_the_best_form_keeps_locks_and_what_the_plan_forbids():
    plan = replace(JARS, asks="ratings", forbidden="Shape: Round + Glass: Clear").planned()
    questions = asked_by(plan)
    panel = Panel(questions, effect=0)
    panel.worths[:, [panel.levels.index(("Glass", "Clear")), panel.levels.index(("Shape", "Tall"))]] = 1
    brief = KanseiBrief(rules=plan.rules(), wishes={"Liking": "high"}, locked={"Shape": "Round"})
    form = questionnaires.outlooks(questions, panel.first(30), brief)["Your wishes"].form
    assert (form["Shape"], form["Glass"]) == ("Round", "Brown")


def test_pairs_that_were_never_shown_become_rules_of_the_fitted_model():
    plan = replace(JARS, asks="ratings", forbidden="Shape: Round + Glass: Clear", title="Jars").planned()
    asked = questionnaires.open_questionnaire("someone", plan, KanseiBrief().pictures)
    rules = questionnaires.frozen_brief(asked, KanseiBrief()).rules
    assert [rule.text for rule in rules] == ["Shape: Round excludes Glass: Clear"]
