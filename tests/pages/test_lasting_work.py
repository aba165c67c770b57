"""What a visitor set or uploaded outlasts a restart, a save and whatever others do to the library."""

import threading
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from core import records, samples
from core.store import library, record_bytes
from tests.configurator.edits import rows
from tests.helpers import fitted
from tests.pages.conftest import Visit


@pytest.fixture
def files(tmp_path):
    for seed in range(2):
        rows(seed).to_csv(tmp_path / f"orders{seed}.csv", index=False)
    return sorted(tmp_path.glob("orders*.csv"))


@pytest.fixture
def saved():
    record = fitted("configurator", rows(0))
    library.add("Spring", record_bytes(record))
    return record


def comfort(page):
    return page.value("Comfort")


def test_an_upload_its_fit_and_its_inputs_outlast_a_restart(visit, files):
    page = visit("configurator", {"source": "upload"}).upload(files[0]).restarted()
    assert "45 rows" in page.text
    page.click("Fit").clear("Comfort").run("Batch").upload(files[1])
    again = page.restarted().run("Batch").settle()
    assert (comfort(again), again.headline) == ("not stated", page.headline)
    assert "45 rows scored" in again.text


def test_another_visitor_cannot_open_my_upload_and_is_not_shown_their_own(visit, files):
    mine, other = visit("configurator").fit(files[0]), visit("configurator").fit(files[1])
    opened = Visit("configurator", mine.link, other.visitor)
    assert "only its own browser can see" in opened.text
    assert opened.widget("selectbox", "Source").value.startswith("Sample")


def test_an_edit_to_the_sample_is_mine_alone_and_can_be_undone(visit):
    page = visit("configurator")
    first = comfort(page)
    assert comfort(page.clear("Comfort")) != comfort(visit("configurator")) == first
    assert comfort(page.click("Undo")) == first
    assert comfort(page.click("Redo")) == "not stated"


def test_a_story_leaves_my_edits_to_the_sample_alone(visit):
    page = visit("configurator").clear("Comfort").set("toggle", "Present", True)
    assert comfort(page) != "not stated"
    assert comfort(page.click("Reset").set("toggle", "Present", False)) == "not stated"


def test_update_keeps_the_brief_and_lets_me_keep_either_version(visit, files):
    page = visit("configurator").fit(files[0]).clear("Comfort")
    page.run("Update").upload(files[1]).click("Update with 45 rows")
    assert "45 new rows that neither saw" in page.text
    assert (page.record.version.rows, comfort(page)) == (90, "not stated")
    assert page.click("Keep version 1 instead").record.version.rows == 45
    assert len(page.record.versions) == 2


def test_a_score_that_arrives_after_saving_reaches_the_saved_model(visit, files, monkeypatch):
    checked, saved_meanwhile = samples.checked, threading.Event()
    monkeypatch.setattr(samples, "checked", lambda *given: saved_meanwhile.wait(60) and checked(*given))
    page = visit("configurator").fit(files[0]).save("Spring")
    assert library.entries()[0].header.score == ""
    saved_meanwhile.set()
    page.run("Model").settle()
    assert "Accuracy" in library.entries()[0].header.score
    assert "saved again" not in page.text


def test_a_model_that_another_renames_is_followed_with_my_edits(visit, saved):
    page = visit("configurator", {"source": "saved:Spring"}).clear("Comfort")
    library.rename("Spring", "Summer")
    assert "'Spring' has been renamed 'Summer'" in page.run().text
    assert (page.link["source"], comfort(page)) == ("saved:Summer", "not stated")


def test_a_model_that_another_replaces_is_followed_unless_i_have_edited_it(visit, saved):
    looking, editing = (visit("configurator", {"source": "saved:Spring"}) for _ in range(2))
    link = editing.clear("Comfort").link
    library.add("Spring", record_bytes(newer := fitted("configurator", rows(1))), replace=True)
    assert "This is the new one" in looking.run().text
    assert looking.link["model"] == newer.current
    assert "This is your own copy" in editing.run().text
    assert (editing.record.current, comfort(editing)) == (saved.current, "not stated")
    receiver = visit("configurator", link)
    assert "This is what its sender saw" in receiver.text
    assert receiver.headline == editing.headline
    assert editing.click("Open the saved one").record.current == newer.current


def test_my_edits_to_a_model_that_another_deletes_become_a_draft(visit, saved):
    page = visit("configurator", {"source": "saved:Spring"}).clear("Comfort")
    library.delete("Spring")
    assert "'Spring' has been deleted" in page.run().text
    assert comfort(page.restarted()) == "not stated"


def test_a_deleted_or_replaced_model_is_restored_with_its_readings(saved):
    library.add_readings("Spring", [{"a": 1}])
    library.add("Spring", record_bytes(replace(saved, title="Second")), replace=True)
    assert library.restore(library.earlier()[0]) == "Spring"
    assert records.saved("Spring").record.title == ""
    library.delete("Spring")
    library.add("Spring", record_bytes(replace(saved, title="Third")))
    assert library.restore(library.earlier()[0]) == "Spring (2)"
    assert [library.readings.count(name) for name in ("Spring", "Spring (2)")] == [0, 1]
    assert [model.header.title for model in library.earlier()] == ["Second"]


def test_a_second_history_keeps_my_inputs_and_asks_before_using_the_old_catalogue(visit, files):
    from core.configurator.study import CASE

    page = (
        visit("configurator", {"source": "upload"})
        .upload(files[0])
        .upload(CASE / "catalogue.csv")
        .click("Fit")
    )
    page.clear("Comfort")

    def changing():
        page.app.session_state[f"change-{page.record.current}"] = True
        return page

    changing().run("Data")
    changing().click("Choose another file")
    assert "not used unless you say that it still holds" in changing().upload(files[1]).text
    changing().click("Fit")
    assert (page.record.version.number, page.record.version.data.extras, comfort(page)) == (
        2,
        {},
        "not stated",
    )


def test_a_new_file_of_the_same_name_is_said_to_wait_for_its_fit(visit, files):
    page = visit("configurator").fit(files[0])
    files[0].write_bytes(files[1].read_bytes())
    page.run("Rows").click("Choose another file").upload(files[0])
    assert "has not been fitted yet" in page.text
    assert "This answer is from the earlier rows" in page.run("Method").text
    assert "earlier rows" not in page.run("Rows").click("Fit").text


def test_my_unsaved_update_is_named_on_the_home_page_and_beside_an_older_link(visit, saved, files):
    page = visit("configurator", {"source": "saved:Spring"})
    link = page.link
    page.run("Update").upload(files[1]).click("Update with 45 rows")
    assert (
        "names version 1, but your unsaved copy uses version 2"
        in Visit("configurator", link, page.visitor).text
    )
    home = AppTest.from_string("from pages.shared import library\nlibrary.shelf()")
    home.session_state["visitor"] = page.visitor
    assert any("version 2" in text.value for text in home.run().markdown)
    page.save("Spring")
    assert not any("version 2" in text.value for text in home.run().markdown)


def test_saving_over_a_colleague_s_newer_model_says_so(visit, saved):
    page = visit("configurator", {"source": "saved:Spring"}).clear("Comfort")
    library.add("Spring", record_bytes(replace(saved, title="Theirs")), replace=True)
    page.app.session_state["save-configurator"] = True
    page.run().app.session_state["save-configurator"] = True
    assert "your copy lacks those changes" in page.click("Save to the library").text
