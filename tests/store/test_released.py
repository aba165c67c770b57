"""Files that a released version wrote open whole, and give the numbers that they gave then."""

import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from core import InputError, load_model, save_model, studies
from core.records import load_record, open_record
from core.report import report
from core.store import read_header
from core.tables import to_csv

RELEASED = Path(__file__).parents[1] / "released"
FILES = sorted(RELEASED.glob("format-*/*.dwm"))
# Words, and quality's decisions to review, may improve. A model's numbers may not move.
MAY_CHANGE = ["notices", "reason", "accepted", "decision"]


def answers(model, rows):
    return pd.read_csv(io.BytesIO(to_csv(studies.score(model, rows[model.schema_.names]))))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_released_model_predicts_as_it_did_also_when_saved_again(path, tmp_path):
    expected = pd.read_csv(path.with_suffix(".csv")).drop(columns=MAY_CHANGE, errors="ignore")
    model = load_model(path)
    save_model(model, tmp_path / "again.dwm")
    for opened in (model, load_model(tmp_path / "again.dwm")):
        pd.testing.assert_frame_equal(answers(opened, expected)[expected.columns], expected, rtol=1e-4)
    assert b"Version 1" in report(load_record(path), path.stem)


@pytest.mark.parametrize("key", studies.KEYS)
def test_a_released_model_keeps_its_score_and_can_be_validated_again(key):
    opened = open_record(load_record(path := RELEASED / "format-1" / f"{key}.dwm"))
    assert opened.version.score == read_header(path).score
    assert opened.checks.validation.headline.encode() in report(opened.record, key).replace(b"&#39;", b"'")
    assert opened.study.validate(opened.model).headline


@pytest.mark.parametrize(
    ("new", "message"), [(b'"raised"', "lacks the field"), (b'"x": 1, "powered"', "unknown field")]
)
def test_a_missing_or_unknown_field_is_refused(new, message):
    changed = io.BytesIO()
    with (
        zipfile.ZipFile(RELEASED / "format-1" / "performance.dwm") as old,
        zipfile.ZipFile(changed, "w") as file,
    ):
        for name in old.namelist():
            data = old.read(name)
            file.writestr(name, data.replace(b'"powered"', new) if name == "model.json" else data)
    with pytest.raises(InputError, match=message):
        load_model(changed)


def test_a_released_survey_keeps_its_plan_pictures_and_market():
    brief = open_record(load_record(RELEASED / "format-3" / "kansei-both.dwm")).brief
    assert brief.plan.choice_plan().versions == 1
    assert brief.pictures.of({"Body": "Clay", "Lid": "Lid"}).content().startswith(b"RIFF")
    assert brief.market.rivals == {"Cheap": {"Body": "Glass", "Lid": "Open", "Price": 1000}}
    assert brief.market.costs.base == 400
