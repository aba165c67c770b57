import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pandas as pd
import pytest

from core import service, studies
from core.samples import sample_model
from core.store import readings
from tests.browser.driving import serving


def records(table):
    return json.loads(table.to_json(orient="records", double_precision=15))


def stock(home, keys):
    (home / "models").mkdir(parents=True)
    for key in keys:
        studies.save_model(sample_model(key), home / "models" / f"{key}.dwm")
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
    described = {
        (path, method.upper())
        for path, methods in api.get("/api/openapi.json").json()["paths"].items()
        for method in methods
    }
    assert described == {
        (route.path, min(route.methods)) for route in service.ROUTES if route.path.startswith("/api/models")
    }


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
    for body in (b"", b"[]", b'{"rows": []}', b'{"rows": [3]}', b"\xff"):
        assert api.post("/api/models/performance/predict", content=body).status_code == 422
    assert api.post("/api/models/performance/predict", content=b" " * (10 * 2**20 + 1)).status_code == 413


def test_a_retried_reading_is_stored_once(api, designs):
    def send(rows, **headers):
        return api.post("/api/models/performance/readings", json={"rows": rows}, headers=headers)

    with ThreadPoolExecutor(6) as pool:
        assert sum(response.json()["stored"] for response in pool.map(send, [designs[:4]] * 6)) == 4
    assert send(designs[:4], **{"Idempotency-Key": "second run"}).json() == {"stored": 4, "duplicate": False}
    assert send(designs[4:], **{"Idempotency-Key": "second run"}).status_code == 409
    unmeasured = {name: designs[0][name] for name in sample_model("performance").schema_.names}
    assert "Row 1 lacks a measured value" in send([unmeasured]).json()["error"]


def test_an_acknowledged_reading_survives_a_kill(home, designs):
    with serving(stock(home, ["performance"])) as (address, process):
        response = httpx.post(
            f"{address}/api/models/performance/readings", json={"rows": designs}, timeout=120, trust_env=False
        )
        process.kill()
    assert response.json()["stored"] == 30
    assert readings.table("performance").drop(columns=readings.RECEIVED).to_dict("records") == designs


@pytest.mark.parametrize("folder", sorted((Path(__file__).parents[1] / "released").glob("format-*")))
def test_a_released_readings_database_still_opens_whole(home, folder):
    home.mkdir()
    shutil.copy(folder / "readings.sqlite3", home)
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
