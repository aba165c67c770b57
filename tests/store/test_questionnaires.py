"""The rest of the store is tested through the respondents' pages, in tests/service/test_asking.py."""

import shutil
from pathlib import Path

import pytest

from core.kansei import KanseiBrief, questionnaires
from core.store.questionnaires import listed

FILES = sorted((Path(__file__).parents[1] / "released").glob("format-*/questionnaires.sqlite3"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.parent.name)
def test_a_released_questionnaire_gives_its_answers_and_goes_on(path, home):
    home.mkdir()
    shutil.copy(path, home)
    (asked,) = listed("maker")
    questions, status = asked.questions, asked.status()
    assert (status.started, status.finished, status.fits) == (3, 2, {"1234abcd"})
    for name, table in (("ratings", questionnaires.ratings_table), ("choices", questionnaires.choices_table)):
        expected = path.with_name(f"questionnaire-{name}.csv").read_text("utf-8")
        assert table(questions, asked.people()).to_csv(index=False).splitlines() == expected.splitlines()

    brief, card = questionnaires.frozen_brief(asked, KanseiBrief()), questions.versions[1][0][0]
    assert brief.plan.choice_plan().tasks_of(1)[0][0] == card.form
    assert brief.pictures.of(card.form).content()[8:12] == asked.picture(card.picture)[1][8:12] == b"WEBP"
    asked.answer("halfway", 2, ["7", "1"])
    assert asked.people()[2].given[2] == [7, 1]
