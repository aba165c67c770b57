from dataclasses import replace
from importlib import import_module

import pytest

from core import studies
from core.samples import sample_model, validated_sample
from core.store import library, readings
from tests.helpers import model_bytes

pytestmark = pytest.mark.parametrize("key", studies.KEYS)


def test_every_tab_opens_and_the_shared_ones_come_last(visit, key):
    page = visit(key)
    names = [tab.label for tab in page.app.tabs]
    assert names[-3:] == ["Data", "Model", "Method"]
    assert len(names) <= 5 + 3
    for name in names:
        parts = [tab.label for tab in page.run(name).settle().app.tabs if tab.label not in names]
        assert not page.errors, name
        for part in parts[1:]:
            assert not page.run(part).settle().errors, part


def test_every_upload_says_what_a_row_is_and_has_a_template(visit, key):
    for query in ({"source": "upload"}, {"tab": "Update"}, {"tab": "Batch"}):
        app = visit(key, query).app
        assert "A row is" in app.file_uploader[0].label
        assert any("A template" in button.proto.label for button in app.get("download_button"))


def test_a_batch_shows_names_and_answers_first(visit, key, tmp_path):
    rows = sample_model(key).schema_.example().iloc[[0, 0, 0]].assign(Reference=["a", "b", "c"])
    rows.to_csv(path := tmp_path / "batch.csv", index=False)
    shown = visit(key, {"tab": "Batch"}).upload(path).app.dataframe[-1].value
    assert list(shown.columns[:2]) == ["Reference", "prediction"]


def test_the_story_of_one_s_own_model_quotes_it_and_leaves_its_brief(visit, key):
    sample = validated_sample(key)
    library.add("line", model_bytes(replace(sample.record, notes="Which do we build in May?")))
    page = visit(key, {"source": "saved:line", "present": "true"})
    assert "Which do we build in May?" in page.text
    told = ""
    for step in page.widget("button_group", "Story").options[1:]:
        told += page.set("button_group", "Story", step).settle().text
        assert not page.errors
    assert sample.checks.validation.headline in told
    assert replace(page.record.brief, shown={}) == replace(sample.record.brief, shown={})


def test_the_story_runs_through_and_resets(visit, key):
    page = visit(key).set("toggle", "Present", True)
    opening, steps = page.text, page.widget("button_group", "Story").options
    assert 4 <= len(steps) <= 6
    for step in steps[1:]:
        page.set("button_group", "Story", step).settle()
        assert not page.errors
        assert page.text != opening
    assert page.click("Reset").text == opening


def test_readings_are_charted_where_a_study_has_them(visit, key):
    study, model = studies.study(key), sample_model(key)
    library.add("line", model_bytes(model))
    page = visit(key, {"source": "saved:line", "tab": "Data"})
    assert ("Readings" in [tab.label for tab in page.app.tabs]) == (key in ("quality", "performance"))
    if study.measured(model):
        assert "No readings yet" in page.run("Readings").text
        new = import_module(f"tests.{key}.edits").sample_like_rows()
        readings.add("line", new.to_dict("records"))
        assert f"{len(new)} readings" in page.run().text
        page.click("Update the model with them").run("Readings")
        assert f"{len(new)} are left out, as this version has taken them in" in page.text


def test_a_link_opens_its_tab_and_names_an_input_that_the_page_lacks(visit, key):
    page = visit(key, {"tab": "Method", "in.Forse": "3"})
    assert "The link's Forse = 3 does not fit" in page.text
    assert studies.study(key).method.split()[-1] in page.text
    assert "in.Forse" not in page.app.query_params
