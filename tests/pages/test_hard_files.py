"""Hard files on every page and command end in an answer or a message. `Visit` fails on any traceback."""

import numpy as np
import pytest

from core import save_model, studies
from core.cli import main
from core.samples import sample_model
from core.tables import to_csv

pytestmark = pytest.mark.parametrize("key", studies.KEYS)


@pytest.fixture
def unusable(key, tmp_path):
    """Files that no study can use, each with words from its message."""
    table = studies.study(key).sample().table
    contents = {
        "empty.csv": (b"", "empty"),
        "header.csv": (to_csv(table.head(0)), "no rows of data"),
        "photo.csv": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8, "not a table"),
        "archive.xlsx": (b"PK\x03\x04" + bytes(100), "not a workbook"),
        "wide.csv": (b"a," * 5001 + b"a\n" + b"1," * 5001 + b"1\n", "the limit is 5,000"),
    }
    for name, (content, _) in contents.items():
        (tmp_path / name).write_bytes(content)
    return {tmp_path / name: words for name, (_, words) in contents.items()}


@pytest.mark.parametrize(("query", "tab"), [({"source": "upload"}, None), ({}, "Batch")])
def test_a_page_names_what_is_wrong_with_a_file_and_takes_another(visit, key, unusable, query, tab):
    page = visit(key, query).run(tab)
    for path, words in unusable.items():
        assert words in page.upload(path, slot=-1).app.error[0].value
        assert not page.click("Choose another file").app.error


def test_a_command_names_what_is_wrong_with_a_file_and_writes_nothing(key, unusable, tmp_path, capsys):
    save_model(sample_model(key), model := tmp_path / "model.dwm")
    for path, words in unusable.items():
        for command in (["fit", key], ["predict", str(model)]):
            assert main([*command, str(path), "--out", str(tmp_path / "out")]) == 2
            assert words in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_page_refuses_a_table_that_cannot_be_fitted(visit, key, tmp_path):
    table = studies.study(key).sample().table.head(40)
    page = visit(key, {"source": "upload"})
    for name, hard in {
        "one": table.head(1),
        "infinite": table.assign(Size=np.r_[np.inf, np.sqrt(range(39))]),
    }.items():
        (path := tmp_path / f"{name}.csv").write_bytes(to_csv(hard))
        if not page.upload(path).app.error:
            page.click("Fit")
        if key == "network" and name == "one":
            assert "Only 1 past order" in page.text
            page = visit(key, {"source": "upload"})
            continue
        assert len(page.app.error[0].value.split()) >= 6
        page.click("Choose another file")
