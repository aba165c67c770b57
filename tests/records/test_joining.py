"""Next month's file against the rows that a model has."""

import io

import numpy as np
import pandas as pd
import pytest

from core import Configurator, records, save_model, studies
from core.cli import main
from core.errors import InputError
from core.records.data import Prepared
from core.records.joining import joined
from core.store.record import Record
from core.study import Task
from core.tables import Schema, read_cells


def month(number, count=24):
    random = np.random.default_rng(number)
    table = pd.DataFrame(
        {
            "Date": pd.date_range(f"2026-{number:02}-01", periods=count, freq="6h"),
            "Lot": [f"L{number}-{at // 4}" for at in range(count)],
            "Width": random.uniform(1, 9, count).round(3),
            "Gap": random.uniform(1, 9, count).round(3),
        }
    )
    return table.assign(Force=(3 * table["Width"] + random.normal(size=count)).round(2))


def cells(table, **options):
    return read_cells(io.BytesIO(table.to_csv(**{"index": False, **options}).encode())).table


@pytest.fixture(scope="module")
def january(tmp_path_factory):
    folder = tmp_path_factory.mktemp("january")
    month(1).to_csv(folder / "runs.csv")
    assert main(["fit", "performance", str(folder / "runs.csv"), "--out", str(folder / "m.dwm")]) == 0
    return records.open_record(records.load_record(folder / "m.dwm"))


def join(opened, later):
    return joined(opened, records.task_of(opened), later)


def test_a_corrected_result_replaces_the_old_one(january):
    again = month(1)
    again.loc[3, "Force"] = 12.34
    version = records.update(january, cells(again), "again.csv")
    assert version.change == "Corrected 1 row from again.csv"
    assert version.data.table.content.value["Force"].tolist() == again["Force"].tolist()


def test_an_empty_result_erases_nothing(january):
    again = month(1)
    again.loc[3, "Force"] = np.nan
    rows = join(january, cells(again))
    assert (rows.corrected, rows.table["Force"].head(24).tolist()) == (0, month(1)["Force"].tolist())


def test_runs_that_are_repeated_correct_nothing(january):
    again = month(1)
    again.loc[4:, "Force"] += 0.5
    rows = join(january, cells(again))
    assert (rows.added, rows.corrected) == (20, 0)
    twice = pd.concat([month(1), month(1).head(1).assign(Force=1.5)])
    rows = join(january, cells(twice))
    assert (rows.added, rows.corrected) == (1, 0)


def test_an_export_that_numbers_its_rows_afresh_adds_only_new_ones(january):
    later = pd.concat([month(1).tail(10), month(2, 8)], ignore_index=True)
    rows = join(january, cells(later, index=True))
    assert (rows.added, rows.known) == (8, 10)


def test_a_date_without_a_role_does_not_stop_an_update(january):
    assert join(january, cells(month(2, 12), date_format="%d/%m/%Y")).added == 12


def test_a_subtotal_is_no_new_row(january):
    later = month(2, 8)
    total = pd.DataFrame([{"Lot": "Week 1 total", **later[["Width", "Gap", "Force"]].sum()}])
    version = records.update(january, cells(pd.concat([later, total, month(3, 1)])), "later.csv")
    assert version.change == "Added 9 rows from later.csv"


def test_a_model_from_python_keeps_its_groups_and_times(tmp_path):
    old, new = month(1), month(2).iloc[::-1]
    for table in (old, new):
        table["Scheme"] = np.where(table.pop("Force") > 15, "Heavy", "Light")
    model = Configurator().fit(old[["Width", "Gap"]], old["Scheme"], groups=old["Lot"], times=old["Date"])
    save_model(model, tmp_path / "m.dwm")
    opened = records.open_record(records.load_record(tmp_path / "m.dwm"))
    task, rows = records.task_of(opened), join(opened, cells(pd.concat([new, old.tail(4)])))
    assert rows.added == 24
    both = pd.concat([old, new])
    assert rows.table[task.column("time")].rank().tolist() == both["Date"].rank().tolist()
    assert pd.factorize(rows.table[task.column("group")])[0].tolist() == pd.factorize(both["Lot"])[0].tolist()


@pytest.mark.parametrize("all_new", [False, True])
def test_rows_without_a_result_are_named_and_never_counted_as_added(january, all_new):
    later = month(2, 2).assign(Force=[np.nan, 9.5])
    with pytest.raises(InputError, match="Row 2 has no value for 'Force'"):
        records.update(january, cells(later.head(1)), "later.csv", all_new=all_new)
    version = records.update(january, cells(later), "later.csv", all_new=all_new)
    assert (version.change, version.rows) == ("Added 1 row from later.csv", 25)
    assert any("Row 2 has no value for 'Force'" in notice.text for notice in version.notices)


def test_a_column_that_was_left_out_stays_out_of_the_file_after_an_update():
    study, table = studies.study("performance"), month(1)[["Width", "Gap", "Force"]]
    task = Task(table, {"responses": ["Force"], "inputs": ["Width"]})
    record = records.adopt(Record("performance"), records.fit(study, Prepared(task, ()), "runs.csv"))
    record = records.adopt(
        record, records.update(records.open_record(record), cells(month(2, 1)), "later.csv")
    )
    data = records.with_file(study, record.published().data, "next.csv", table.to_csv(index=False).encode())
    assert records.suggested_roles(study, table, Schema.infer(table), data.roles) == task.roles
