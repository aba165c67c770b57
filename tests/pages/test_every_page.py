from importlib import import_module

import pytest

from core import studies
from core.samples import sample_model
from core.store import library, readings
from tests.helpers import model_bytes

pytestmark = pytest.mark.parametrize("key", studies.KEYS)


def test_every_tab_opens_and_the_shared_ones_come_last(visit, key):
    page = visit(key)
    names = [tab.label for tab in page.app.tabs if tab.label != "Readings"]
    assert names[-5:] == ["Data", "Model", "Update", "Batch", "Method"]
    for name in names:
        assert not page.run(name).settle().app.error, name


def test_the_story_runs_through_and_resets(visit, key):
    page = visit(key).set("toggle", "Present", True)
    opening, steps = page.text, page.widget("button_group", "Story").options
    assert 4 <= len(steps) <= 5
    for step in steps[1:]:
        page.set("button_group", "Story", step).settle()
        assert not page.app.error
        assert page.text != opening
    assert page.click("Reset").text == opening


def test_readings_are_charted_where_a_study_has_them(visit, key):
    study, model = studies.study(key), sample_model(key)
    library.add("line", model_bytes(model))
    page = visit(key, {"source": "saved:line"})
    assert ("Readings" in [tab.label for tab in page.app.tabs]) == (key in ("quality", "performance"))
    if study.measured(model):
        assert "No readings yet" in page.run("Readings").text
        new = import_module(f"tests.{key}.edits").sample_like_rows()
        readings.add("line", new.to_dict("records"))
        assert f"{len(new)} readings" in page.run().text
        page.click("Update the model with them").run("Readings")
        assert f"This version was fitted on {len(new)} of them" in page.text


def test_a_link_opens_its_tab_and_names_an_input_that_the_page_lacks(visit, key):
    page = visit(key, {"tab": "Method", "in.Forse": "3"})
    assert "The link's Forse = 3 does not fit" in page.text
    assert studies.study(key).method.split()[-1] in page.text
    assert "in.Forse" not in page.app.query_params
