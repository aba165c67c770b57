import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from core import load_model, read_table, studies
from core.cli import main
from core.configurator.study import CASE
from core.records import load_record
from core.tables import _sources, to_csv

ORDERS = str(CASE / "synthetic_orders.csv")


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("cli") / "orders.dwm")
    assert main(["fit", "configurator", ORDERS, "--target", "scheme", "--out", path]) == 0
    return path


def test_help_imports_no_numeric_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "core", "--help"], capture_output=True, text=True
    )
    assert "predict" in run.stdout
    assert not any(name in run.stderr for name in ("numpy", "pandas", "streamlit"))


@pytest.mark.parametrize("key", studies.KEYS)
def test_fit_predict_and_report_for_each_study(key, tmp_path, capsysbinary):
    table = studies.study(key).sample().table.reset_index(drop=True)
    data, model, report = (str(tmp_path / name) for name in ("data.csv", "model.dwm", "report.html"))
    (tmp_path / "data.csv").write_bytes(to_csv(table))
    assert main(["fit", key, data, "--out", model]) == main(["predict", model, data]) == 0
    scored = pd.read_csv(io.BytesIO(capsysbinary.readouterr().out), keep_default_na=False)
    assert scored.columns[: table.shape[1]].tolist() == table.columns.tolist()
    expected = studies.study(key).answer(load_model(model), table)
    pd.testing.assert_series_equal(scored["prediction"], expected["prediction"], check_dtype=False)
    assert main(["report", model, "--out", report]) == 0
    assert "Not validated" not in (tmp_path / "report.html").read_text("utf-8")


def test_cells_come_back_as_written_through_many_pieces(model, tmp_path, monkeypatch):
    monkeypatch.setattr(_sources, "_BLOCK_BYTES", 1024)
    cells = pd.read_csv(ORDERS).assign(Order="007", Price="1.50", prediction="old").replace({"H": "h"})
    cells.to_csv(tmp_path / "batch.csv", index=False)
    assert main(["predict", model, str(tmp_path / "batch.csv"), "--out", str(tmp_path / "out.csv")]) == 0
    scored = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert scored.iloc[:, : cells.shape[1]].to_numpy().tolist() == cells.to_numpy().tolist()
    assert scored["prediction"].tolist() == load_model(model).predict(pd.read_csv(ORDERS)).tolist()
    assert main(["predict", model, ORDERS, "--out", str(tmp_path / "out.xlsx")]) == 0
    assert read_table(tmp_path / "out.xlsx")["prediction"].tolist() == scored["prediction"].tolist()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["fit", "configurator", "absent.csv", "--out", "{out}"], "Cannot open 'absent.csv'"),
        (["fit", "configurator", ORDERS, "--target", "Plan", "--out", "{out}"], "no column 'Plan'"),
        (["fit", "configurator", ORDERS, "--components", "-1", "--out", "{out}"], "must lie between"),
        (["fit", "configurator", ORDERS, "--out", "no/such/folder/m.dwm"], "Cannot write"),
        (["fit", "configurator", "{out}", "--out", "{out}"], "one of the input files"),
        (["fit", "configurator", "{model}", "--out", "{out}"], "not a workbook"),
        (["predict", ORDERS, ORDERS, "--out", "{out}"], "not a Designwise model"),
        (["predict", "{model}", str(CASE / "catalogue.csv"), "--out", "{out}"], "lacks"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_loses_nothing(words, message, model, tmp_path, capsys):
    (out := tmp_path / "out").write_text("earlier result")
    assert main([word.format(out=out, model=model) for word in words]) == 2
    captured = capsys.readouterr()
    assert message in captured.err
    assert (len(captured.err.splitlines()), captured.out, out.read_text()) == (1, "", "earlier result")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_a_download_keeps_every_cell_and_scores_the_same_again(separator, mark, suffix, tmp_path):
    random = np.random.default_rng(len(suffix))
    power = random.integers(1001, 9999, 60) / 1000
    table = pd.DataFrame(
        {
            "Serial": [f"{number:05}" for number in range(60)],
            "Power": np.where(np.arange(60) % 20, power, -999),
            "Fit": random.choice(["H7", "h7", "+ G6"], 60),
            "Plan": np.where(power > 5, "1.10", "1.1"),
        }
    )
    data, model, first, second = (
        str(tmp_path / name) for name in ("a.csv", "m.dwm", f"b{suffix}", f"c{suffix}")
    )
    table.to_csv(data, index=False, sep=separator, decimal=mark)
    assert main(["fit", "configurator", data, "--text", "fit", "--out", model]) == 0
    assert load_model(model).schema_["Fit"].levels == ("+ G6", "H7", "h7")
    assert (
        main(["predict", model, data, "--out", first])
        == main(["predict", model, first, "--out", second])
        == 0
    )
    scored, again = (read_table(path, text=["Fit", "Plan", "prediction"]) for path in (first, second))
    pd.testing.assert_frame_equal(scored[table.columns], read_table(data, text=["Fit", "Plan"]))
    answers = scored.columns[table.shape[1] :]
    pd.testing.assert_frame_equal(again[answers], scored[answers])
    assert set(scored["prediction"]) == {"1.1", "1.10"}
    assert scored["prediction"].tolist() == load_model(model).predict(table).tolist()


def test_a_sheet_may_be_named_like_a_study_and_an_extra_table_has_its_own_flags(tmp_path):
    with pd.ExcelWriter(data := tmp_path / "book.xlsx") as book:
        pd.read_csv(ORDERS).to_excel(book, sheet_name="quality", index=False)
        pd.read_csv(CASE / "catalogue.csv").to_excel(book, sheet_name="parts", index=False)
    flags = ["--catalogue", str(data), "--catalogue-sheet", "parts", "--out", str(tmp_path / "m.dwm")]
    assert main(["fit", "--sheet", "quality", "configurator", str(data), *flags]) == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("rows", [1, 150])
def test_a_full_disk_gives_one_message_and_no_workbook(rows, model, tmp_path):
    pd.read_csv(ORDERS).head(rows).to_csv(tmp_path / "rows.csv", index=False)
    limited = "from resource import *; from core.cli import main; setrlimit(RLIMIT_FSIZE, (4000, 4000)); exit(main())"
    run = subprocess.run(
        [
            sys.executable,
            "-c",
            limited,
            "predict",
            model,
            tmp_path / "rows.csv",
            "--out",
            tmp_path / "x.xlsx",
        ],
        capture_output=True,
        text=True,
    )
    assert (run.returncode > 0, len(run.stderr.splitlines())) == (True, 1), run.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["rows.csv"]


def test_a_dask_cluster_gives_identical_results(tmp_path):
    from distributed import Client, LocalCluster

    def run(name, *flags):
        model, scored = tmp_path / f"{name}.dwm", tmp_path / f"{name}.csv"
        assert main(["fit", "configurator", ORDERS, "--validate", "--out", str(model), *flags]) == 0
        assert main(["predict", str(model), ORDERS, "--out", str(scored), *flags]) == 0
        return load_record(model).version.checks.validation.tables, scored.read_bytes()

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        remote_tables, remote_scores = run("remote", "--cluster", local.scheduler_address)
        with Client(local) as client:
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2
    tables, scores = run("local")
    assert remote_scores == scores
    for name, table in tables.items():
        pd.testing.assert_frame_equal(remote_tables[name], table, check_exact=True)
