import io

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient

from core import records
from core.errors import InputError
from core.service._api import api
from core.store import library, readings
from core.tables import read_cells
from tests.helpers import fitted, model_bytes, opened
from tests.quality.causes.lines import line


@pytest.fixture(scope="module")
def record():
    return fitted("quality", line(0, 500), {"particles": 2, "iterations": 1})


@pytest.fixture
def client(record):
    library.add("line", model_bytes(record))
    return TestClient(api)


def damp_from_100(runs=200):
    rows = line(1, runs).assign(When=pd.date_range("2030-05-01", periods=runs, freq="h").astype(str))
    rows.loc[100:, "Damp"] += 12
    return rows


def post(client, rows, name="line"):
    return client.post(f"/api/models/{name}/readings", json={"rows": rows.to_dict("records")})


def health(client, name="line"):
    return client.get(f"/api/models/{name}/health").json()


def test_ungraded_readings_raise_an_alarm_for_a_sensor_that_did_not_matter(client):
    rows = damp_from_100().drop(columns="Result")
    assert health(client) == {"status": "ok", "alarms": []}
    assert post(client, rows[:100]).json()["stored"] == 100
    assert health(client) == {"status": "ok", "alarms": []}
    post(client, rows[100:])
    found = health(client)
    (alarm,) = found["alarms"]
    assert (found["status"], list(alarm), alarm["column"]) == ("alarm", ["column", "since", "text"], "Damp")
    assert rows["When"][92] <= alarm["since"] <= rows["When"][105]
    assert client.get("/api/models/absent/health").status_code == 404
    with pytest.raises(InputError, match="'Result'"):
        records.update_from_readings(records.saved("line"), "line")


def test_a_misspelt_grade_is_not_taken_for_none(client):
    assert "'Reslt'" in post(client, line(1, 3).rename(columns={"Result": "Reslt"})).json()["error"]


def stored_health():
    model = records.saved("line")
    return records.stored_health(model, "line", records.baseline_of(model))


def test_runs_chosen_for_review_raise_no_alarm_and_are_in_no_sensor_chart(client, record):
    rows = line(1, 2_000)
    hardest = rows[~opened(record).model.with_review(budget=0.15).decide(rows)["accepted"]]
    post(client, hardest.assign(**{readings.CHOSEN: "yes"}))
    assert health(client)["status"] == "ok"
    assert [each.title for each in stored_health().sections() if each.figure] == ["Runs graded wrongly"]
    library.add("unmarked", model_bytes(record))
    post(client, hardest, "unmarked")
    assert health(client, "unmarked")["status"] == "alarm"


def test_a_reviewed_run_that_also_arrives_with_the_whole_day_counts_once(client, record):
    rows = line(1, 60)
    post(client, rows[::5].assign(**{readings.CHOSEN: "yes"}))
    post(client, rows[:50])
    post(client, rows[50:].drop(columns="Result"))
    assert len(records.measured_rows(opened(record), stored_health().rows)) == 52
    updated = records.adopt(record, records.update_from_readings(opened(record), "line"))
    assert updated.version.change == "Added 52 rows from the readings"
    assert opened(updated).model.chosen_.sum() == 2


def test_new_failures_raise_an_alarm_on_the_grade(client):
    rows = line(1, 300)
    rows.loc[200::2, "Result"] = "fail"
    post(client, rows)
    assert [alarm["column"] for alarm in health(client)["alarms"]] == ["Result"]


def test_an_update_takes_the_graded_readings_and_ends_the_alarm(client, record):
    rows = damp_from_100()
    post(client, rows[:190])
    post(client, rows[190:].drop(columns="Result"))
    updated = records.adopt(record, records.update_from_readings(opened(record), "line"))
    assert updated.version.change == "Added 190 rows from the readings"
    library.add("line", model_bytes(updated), replace=True)
    post(client, line(2, 150).assign(Damp=lambda table: table["Damp"] + 12))
    assert health(client)["status"] == "ok"


def test_an_update_from_reviews_alone_takes_the_new_level_from_the_ungraded_readings(client, record):
    rows = damp_from_100()
    post(client, rows.drop(columns="Result"))
    post(client, rows[rows["Die age"] > 80].assign(**{readings.CHOSEN: "yes"}))
    assert health(client)["status"] == "alarm"
    updated = records.adopt(record, records.update_from_readings(opened(record), "line"))
    library.add("line", model_bytes(updated), replace=True)
    post(client, line(2, 150).assign(Damp=lambda table: table["Damp"] + 12).drop(columns="Result"))
    assert health(client)["status"] == "ok"
    post(client, line(3, 60).drop(columns="Result"))
    assert [alarm["text"][:9] for alarm in health(client)["alarms"]] == ["Damp fell"]


def test_a_file_is_put_in_order_read_by_its_own_decimal_mark_and_kept_once(client):
    model, rows = records.saved("line"), damp_from_100()

    def add(table):
        cells = read_cells(io.BytesIO(table.to_csv(index=False, sep=";", decimal=",").encode())).table
        return records.add_file_of_readings(model, "line", records.as_readings(model, cells))

    assert (add(rows[:150][::-1]), add(rows), add(rows)) == (150, 50, 0)
    assert readings.table("line")["Damp"].tolist() == pytest.approx(rows["Damp"].tolist())
    assert [alert.column for alert in records.alerts("line")] == ["Damp"]


def test_a_response_that_moves_raises_an_alarm_on_the_press(client):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.uniform(1, 9, (400, 2)).round(3), columns=["Width", "Depth"])
    rows["Mass"] = (2 * rows["Width"] + rows["Depth"] + random.normal(0, 0.5, 400)).round(3)
    library.add("plate", model_bytes(fitted("performance", rows[:100], responses=["Mass"])))
    post(client, rows[100:300], "plate")
    assert health(client, "plate")["status"] == "ok"
    post(client, rows[300:].assign(Mass=rows["Mass"] + 1.5), "plate")
    (alarm,) = health(client, "plate")["alarms"]
    assert alarm["text"].startswith("Mass was above its interval")
