import pytest
from streamlit.testing.v1 import AppTest

from core import records
from core.store import library, readings
from tests.helpers import fitted, model_bytes
from tests.quality.causes.lines import line


@pytest.fixture(scope="module")
def record():
    return fitted("quality", line(0, 500), {"particles": 2, "iterations": 1})


@pytest.fixture(autouse=True)
def saved(record):
    library.add("line", model_bytes(record))


def test_a_suggested_change_goes_on_the_sliders_and_the_marks_last(visit):
    page = visit("quality", {"source": "saved:line", "tab": "Causes"}).run("Causes")
    assert "Die age above 80: " in page.text
    page.enter("Die age", 95).enter("Heat", 200).enter("Current", 30).enter(
        "Mark a setting as adjustable", "Die age"
    )
    assert "Change Die age from 95 to" in page.text
    assert "This run needs no change" in page.click("Try it on the sliders").text
    assert page.restarted().record.brief.adjustable == ("Die age",)


def test_an_uploaded_file_is_charted_kept_and_alarms_on_the_home_page(visit, tmp_path):
    later = line(1, 80).drop(columns="Result")
    later.assign(Damp=later["Damp"] + 10).to_csv(path := tmp_path / "later.csv", index=False)
    page = visit("quality", {"source": "saved:line", "tab": "Readings"}).upload(path)
    assert "Damp rose from" in page.text
    assert records.alerts("line") == []
    assert "80 have no outcome" in page.click("Add them to the model's readings").text
    assert readings.count("line") == 80

    home = AppTest.from_string(
        "from pages.shared import readings\nreadings.home_alarms()", default_timeout=60
    ).run()
    assert "Damp rose from" in home.warning[0].value
    assert "Update" in [button.label for button in home.button]
