import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pandas as pd
import pytest

from core import save_model, service, studies
from core.samples import sample_model
from core.service import _bodies
from core.store import readings
from tests.browser.driving import serving


def records(table):
    return json.loads(table.to_json(orient="records", double_precision=15))


def stock(home, keys):
    (home / "models").mkdir(parents=True)
    for key in keys:
        save_model(sample_model(key), home / "models" / f"{key}.dwm")
    return home


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    home = stock(tmp_path_factory.mktemp("served"), studies.KEYS)
    with (
        serving(home) as (address, _),
        httpx.Client(base_url=address, timeout=120, trust_env=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def designs():
    return records(studies.study("performance").sample().table.head(30))


def test_models_are_listed_and_described(api):
    assert sorted(model["name"] for model in api.get("/api/models").json()["models"]) == sorted(studies.KEYS)
    stability = api.get("/api/models/configurator").json()["inputs"][1]
    assert stability == {"name": "Stability", "kind": "ordered", "levels": ["L", "ML", "M", "MH", "H"]}
    assert api.get("/api/models/absent").status_code == api.get("/api/models/a%2Fb").status_code == 404


def test_the_openapi_description_has_every_route(api):
    description = api.get("/api/openapi.json").json()
    assert {path: list(methods) for path, methods in description["paths"].items()} == {
        "/api/models": ["get"],
        "/api/models/{name}": ["get"],
        "/api/models/{name}/predict": ["post"],
        "/api/models/{name}/readings": ["post"],
        "/api/models/{name}/health": ["get"],
    }
    assert description["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    assert api.options("/api/models").headers["allow"] == "GET, HEAD"
    assert api.head("/api/models").status_code == 200
    for reply in (api.get("/api/docs"), api.get("/api/models/"), api.delete("/api/models/quality")):
        assert (reply.status_code, list(reply.json())) == (404, ["error"])


@pytest.mark.parametrize("key", studies.KEYS)
def test_replies_are_as_the_openapi_description_says(api, key):
    rows = records(sample_model(key).schema_.example())
    _bodies.Models.model_validate_json(api.get("/api/models").content, extra="forbid")
    _bodies.Description.model_validate_json(api.get(f"/api/models/{key}").content, extra="forbid")
    _bodies.Answers.model_validate_json(api.post(f"/api/models/{key}/predict", json={"rows": rows}).content)


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", "application/json"])
def test_a_body_is_json_whatever_curl_calls_it(api, kind):
    reply = api.post(
        "/api/models/configurator/predict", content=b'{"rows": [{}]}', headers={"Content-Type": kind}
    )
    assert reply.status_code == 200


@pytest.mark.parametrize("route", ["predict", "readings"])
@pytest.mark.parametrize("cell", [{"Note": "a\ud800"}, {"Note\udc00": 1}, {"Note": float("nan")}])
def test_what_no_file_can_hold_is_refused_with_its_place(api, designs, route, cell):
    body = json.dumps({"rows": [designs[0], designs[0] | cell]})
    reply = api.post(f"/api/models/performance/{route}", content=body)
    assert reply.status_code == 422
    assert re.match("Column 'Note.*', row 2: ", reply.json()["error"])


@pytest.mark.parametrize("key", studies.KEYS)
def test_predictions_equal_the_studys_own(api, key):
    rows = studies.study(key).sample().table.head(5)
    served = api.post(f"/api/models/{key}/predict", json={"rows": records(rows)}).json()["rows"]
    expected = pd.DataFrame(records(studies.study(key).answer(sample_model(key), rows)))
    pd.testing.assert_frame_equal(pd.DataFrame(served), expected)


def test_a_requirement_that_is_left_out_is_unstated(api):
    (row,) = api.post("/api/models/configurator/predict", json={"rows": [{"comfort": "h"}]}).json()["rows"]
    assert row["unstated"] == 10


def test_bad_rows_get_a_4xx_that_names_row_and_column(api, designs):
    name = sample_model("performance").schema_.names[0]
    misspelt = {key.replace(name, "Typo"): value for key, value in designs[0].items()}
    for bad, words in [
        (designs[0] | {name: "12x"}, "'12x'"),
        (designs[0] | {name: [1]}, "expected"),
        (misspelt, "Typo"),
    ]:
        response = api.post("/api/models/performance/predict", json={"rows": [designs[0], bad]})
        assert response.status_code == 422
        assert all(part.lower() in response.json()["error"].lower() for part in (name, "row 2", words))
    for body in (b"", b"[]", b'{"rows": []}', b'{"rows": [3]}', b"\xff", b"[" * 10_000):
        assert api.post("/api/models/performance/predict", content=body).status_code == 422
    assert api.post("/api/models/performance/predict", content=b" " * (10 * 2**20 + 1)).status_code == 413
    assert api.post("/api/models/performance/predict", content=iter([b" " * 2**20] * 11)).status_code == 413
    assert api.post("/api/models/absent/predict", json={"rows": []}).status_code == 404


def test_a_retried_reading_is_stored_once(api, designs):
    def send(rows, **headers):
        return api.post("/api/models/performance/readings", json={"rows": rows}, headers=headers)

    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(lambda rows: send(rows, **{"Idempotency-Key": "first run"}), [designs[:4]] * 6)
        assert sum(reply.json()["stored"] for reply in replies) == 4
    for headers in ({}, {}, {"Idempotency-Key": "second run"}):
        assert send(designs[:4], **headers).json() == {"stored": 4, "duplicate": False}
    assert send(designs[4:], **{"Idempotency-Key": "second run"}).status_code == 409
    assert "Row 1 is empty" in send([{}]).json()["error"]


def test_an_acknowledged_reading_survives_a_kill(home, designs):
    with serving(stock(home, ["performance"])) as (address, process):
        response = httpx.post(
            f"{address}/api/models/performance/readings", json={"rows": designs}, timeout=120, trust_env=False
        )
        process.kill()
    assert response.json()["stored"] == 30
    assert readings.table("performance").drop(columns=readings.RECEIVED).to_dict("records") == designs


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("released/format-*/readings.sqlite3")))
def test_a_released_readings_database_still_opens_whole(home, path):
    home.mkdir()
    shutil.copy(path, home)
    assert readings.table("line")[["Force", "Grade"]].to_numpy().tolist() == [[1.5, "A"], [2, None]]
    assert readings.add("line", [{"Force": 1.5, "Grade": "A"}, {"Force": 2, "Grade": None}])
    assert readings.count("line") == 4


@pytest.mark.parametrize("path", ["/", "/api/models"])
def test_other_sites_are_turned_away_on_loopback(api, path):
    assert api.get(path, headers={"Origin": str(api.base_url)}).status_code == 200
    for headers in ({"Origin": "http://elsewhere.test"}, {"Origin": "null"}, {"Host": "elsewhere.test"}):
        assert api.get(path, headers=headers).status_code == 403


def test_a_token_is_made_for_any_address_but_loopback(monkeypatch):
    monkeypatch.delenv("DESIGNWISE_TOKEN", raising=False)
    assert [service.access_token(address) for address in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    assert (
        len({service.access_token(address) for address in ("0.0.0.0", "::", None, "plant-server")} - {None})
        == 4
    )


def test_with_a_token_pages_and_api_need_it(home):
    with (
        serving(home, DESIGNWISE_TOKEN="secret") as (address, _),
        httpx.Client(base_url=address, trust_env=False) as client,
    ):
        assert {client.get(path).status_code for path in ("/", "/press", "/api/models", "/?token=wrong")} == {
            401
        }
        assert client.get("/api/models", headers={"Authorization": "Bearer secret"}).status_code == 200
        assert client.get("/press?source=sample&token=secret").headers["location"] == "/press?source=sample"
        assert client.get("/press").status_code == 200
