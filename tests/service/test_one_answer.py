"""A row has one answer, whichever way it reaches a model."""

import csv

import pandas as pd
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from core import service, studies
from core.cli import main
from core.samples import sample_model
from core.store import library
from tests.helpers import model_bytes
from tests.pages.conftest import Visit


def awkward_rows(key):
    """Rows of text: as the sample has them, padded and in another case, partly empty, and far out of range."""
    columns = sample_model(key).schema_.columns
    typical = sample_model(key).schema_.example().iloc[0]
    plain = {column.name: str(typical[column.name]) for column in columns}
    last = {column.name: column.levels[-1] if column.levels else f"{column.high:.6e}" for column in columns}
    far = {column.name: f"{9 * column.high:+.2f}" for column in columns[:2] if not column.levels}
    rows = [
        plain,
        last,
        {name: f" {cell.swapcase()} " for name, cell in last.items()},
        plain | {columns[0].name: ""},
        plain | {columns[-1].name: "n/a"},
        plain | far,
    ]
    notes = ["00123", "12E3", 'a "b", c', "मॉडल 🙂", "1.10", "two\nlines"]
    return [
        {name.upper(): cell for name, cell in row.items()} | {"Remark": note}
        for row, note in zip(rows, notes, strict=True)
    ]


def as_a_program_sends(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


def comparable(answers):
    """Numbers as floats and all else as text, since CSV has no types."""
    text = answers.reset_index(drop=True).astype(object).fillna("").astype(str)
    return text.map(as_a_program_sends).infer_objects()


@pytest.mark.parametrize("key", studies.KEYS)
def test_page_command_line_and_http_agree(key, tmp_path):
    library.add("line", model_bytes(sample_model(key)))
    rows, batch, scored = awkward_rows(key), tmp_path / "batch.csv", tmp_path / "scored.csv"
    with batch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

    def over_http(sent):
        reply = TestClient(Starlette(routes=service.ROUTES)).post(
            "/api/models/line/predict", json={"rows": sent}
        )
        assert reply.status_code == 200, reply.text
        return reply.json()["rows"]

    expected = comparable(pd.DataFrame(over_http(rows)))
    assert expected["prediction"].notna().any()
    assert len(expected.drop(columns="notices").drop_duplicates()) > 1

    typed = [{name: as_a_program_sends(cell) for name, cell in row.items()} for row in rows]
    assert main(["predict", str(library.locate("line")), str(batch), "--out", str(scored)]) == 0
    page = Visit(key, {"source": "saved:line"}).run("Batch").upload(batch, slot=-1)
    for answers in (
        pd.DataFrame([over_http([row])[0] for row in typed]),
        pd.read_csv(scored, dtype=str, keep_default_na=False),
        page.app.dataframe[-1].value,
    ):
        pd.testing.assert_frame_equal(comparable(answers[expected.columns]), expected, rtol=1e-9)
