import secrets

import pytest

from core.kansei import ratings_of
from core.store.questionnaires import listed
from tests.kansei.questionnaires.panel import Panel

STEP, ELEMENTS = "Ask people", "Elements and their levels, one a line"
JARS = "Shape: Tall, Round\nLid: Tin, Cork\nGlass: Clear, Brown"


def answer(asked, people, *, screens=None, same=None, seed=0):
    panel, questions = Panel(asked.questions, seed=seed), asked.questions
    for _ in range(people):
        asked.start(secret := secrets.token_hex(16))
        place = asked.place_of(secret)
        for at, screen in enumerate(place.screens[:screens]):
            forms = [card.form for card in questions.cards(place.version, screen)]
            given = panel.answer(panel.worths, forms, screen.product)
            asked.answer(secret, at, [str(same or each) for each in given])


@pytest.fixture(autouse=True)
def no_speeders(monkeypatch):
    monkeypatch.setattr("core.kansei.questionnaires.responses._FEWEST_TIMED", 1000)


@pytest.fixture
def opened(visit):
    page = (
        visit("kansei")
        .run("Plan a survey")
        .set("button_group", "Ask for", "ratings")
        .set("text_area", ELEMENTS, JARS)
        .settle()
        .run(STEP)
    )
    assert "a title" in page.click("Open the questionnaire").errors[0]
    page.set("text_input", "Title", "Jars *now*").click("Open the questionnaire")
    (asked,) = listed(page.visitor)
    return page, asked


def counts(page):
    return [int(metric.value) for metric in page.app.metric]


def respondents(page):
    return ratings_of(page.record.version.estimator.value).survey_.respondents


def test_answers_are_counted_fitted_and_fitted_again_with_nobody_twice(opened):
    page, asked = opened
    assert page.app.code[0].value.endswith(f"/q/{asked.key}") and "this machine only" in page.text
    answer(asked, 11)
    answer(asked, 1, same=2)
    answer(asked, 1, screens=1)
    page.run("Plan a survey").set("text_area", ELEMENTS, "Size: S, L\nLid: Tin, Cork").settle().run(STEP)
    assert counts(page) == [13, 12, 1] and "more people should settle" in page.text

    page.click("Fit these answers")
    assert (respondents(page), page.record.brief.plan.elements, page.record.title) == (12, JARS, "Jars *now*")
    assert asked.key not in str(page.link)

    answer(asked, 3, seed=1)
    page = page.restarted().run(STEP).set("checkbox", "Include the flagged", False).click("Fit these answers")
    assert (respondents(page), len(page.record.versions)) == (14, 2)
    page.set("checkbox", "Include the unfinished", True).click("Fit these answers")
    assert respondents(page) == 15


def test_it_is_its_makers_until_a_fit_is_saved_and_only_theirs_to_delete(opened, visit):
    page, asked = opened
    answer(asked, 3)
    assert not visit("kansei").run(STEP).app.metric
    page.run().click("Fit these answers").save("Jars")
    colleague = visit("kansei", {"source": "saved:Jars"}).run(STEP)
    assert counts(colleague) == [3, 3, 0] and "Delete" not in [
        button.label for button in colleague.app.button
    ]
    assert "It is closed" in colleague.click("Close it").text and not asked.status().is_open
    page.run().click("Reopen it").click("Delete")
    assert asked.status().is_open and "3 respondents" in page.text


def test_answers_that_are_fitted_again_from_the_plan_go_to_their_saved_model(opened):
    page, asked = opened
    answer(asked, 3)
    page.run().click("Fit these answers").save("Jars")
    answer(asked, 2, seed=1)
    page.set("selectbox", "Source", "Sample: Mobile phones (synthetic)").run(STEP).click("Fit these answers")
    assert (page.link["source"], respondents(page), len(page.record.versions)) == ("saved:Jars", 5, 2)


def test_a_corrected_address_is_kept_without_a_token_and_a_bad_one_is_refused(opened):
    page, asked = opened
    page.set("text_input", "Address that people can reach", "https://lab.example/kansei?token=secret")
    assert (
        "Write the address like" in page.set("text_input", "Address that people can reach", "two words").text
    )
    assert page.restarted().run(STEP).app.code[0].value == f"https://lab.example/q/{asked.key}"


def test_choices_alone_are_fitted_and_another_questionnaire_leaves_the_first_findable(opened, monkeypatch):
    monkeypatch.setattr("pages.shared.fits.start_check", lambda *_: None)
    page, first = opened
    page.run("Plan a survey").set("button_group", "Ask for", "choices").settle().run(STEP)
    page.click("New questionnaire").click("Open the questionnaire")
    answer(listed(page.visitor)[0], 10)
    page.run().click("Fit these answers")
    assert page.record.version.estimator.value.choices_.respondents == 10 and "Being chosen" in page.text
    earlier = page.widget("selectbox", "Questionnaire").options[1]
    assert page.set("selectbox", "Questionnaire", earlier).app.code[0].value.endswith(first.key)
