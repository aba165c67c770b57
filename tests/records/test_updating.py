from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from core import InputError, load_model, records, save_model, studies
from core.cli import main
from core.records import contest
from core.store import library, record_bytes
from core.tables import to_csv
from tests.helpers import fitted, opened
from tests.records.test_lasting_work import cells

RELEASED = Path(__file__).parents[1] / "released" / "format-1"


def rows(key, seed):
    return import_module(f"tests.{key}.edits").rows(seed)


def choices(count, seed, rule=lambda size: size > 0, noise=0.1):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 2)).round(3), columns=["Size", "Budget"])
    return table.assign(
        Scheme=np.where(rule(table["Size"]) ^ (random.random(count) < noise), "Plus", "Basic")
    )


@pytest.mark.parametrize("key", studies.KEYS)
def test_the_command_adds_only_the_rows_that_are_new(key, tmp_path, capsys):
    old, new = rows(key, 0), rows(key, 1)
    paths = {name: str(tmp_path / name) for name in ("old.csv", "both.csv", "a.dwm", "b.dwm")}
    Path(paths["old.csv"]).write_bytes(to_csv(old))
    Path(paths["both.csv"]).write_bytes(to_csv(pd.concat([old, new]).rename(columns=str.upper).iloc[:, ::-1]))
    assert (
        main(["fit", key, paths["old.csv"], "--seed", "7", "--title", "Line 2", "--out", paths["a.dwm"]]) == 0
    )
    assert main(["update", paths["a.dwm"], paths["old.csv"], "--out", paths["b.dwm"]]) == 2
    assert f"already has all {len(old)} rows" in capsys.readouterr().err
    assert main(["update", paths["a.dwm"], paths["both.csv"], "--out", paths["b.dwm"]]) == 0
    told = capsys.readouterr().err
    assert f"already had {len(old)} of" in told
    assert "new rows that neither saw" in told
    before, after = (records.load_record(paths[name]) for name in ("a.dwm", "b.dwm"))
    assert (after.title, after.brief, after.data.options) == ("Line 2", before.brief, {"seed": 7})
    assert [version.rows for version in after.versions] == [len(old), len(old) + len(new)]


@pytest.mark.parametrize("key", studies.KEYS)
def test_a_model_from_an_old_file_is_updated_from_the_rows_that_it_keeps(key):
    before = records.open_record(records.load_record(RELEASED / f"{key}.dwm"))
    new = import_module(f"tests.{key}.edits").sample_like_rows()
    after = records.adopt(before.record, records.update(before, cells(new), "new.csv"))
    assert after.version.rows == before.version.rows + len(new)
    assert after.brief == before.record.brief
    assert after.version.contest.scores


def test_a_misspelt_column_is_named():
    with pytest.raises(InputError, match="'Budget'"):
        records.update(
            opened(fitted("configurator", choices(40, 0))),
            cells(choices(9, 1).rename(columns={"Budget": "Budgte"})),
            "x",
        )


def test_rows_that_follow_a_new_rule_make_the_new_version_really_better():
    before = opened(fitted("configurator", choices(30, 0)))
    contest = records.update(before, cells(choices(150, 1, lambda size: size.abs() > 0.7)), "x").contest
    assert contest.winner == "new"


def test_the_new_version_is_never_scored_on_rows_that_it_saw():
    # On noise, only a version that had seen the rows could do better than a coin.
    before = opened(fitted("configurator", choices(60, 0, noise=0.5)))
    contest = records.update(before, cells(choices(90, 1, noise=0.5)), "x").contest
    assert contest.scores["Log loss"][1] > 0.65


def test_the_interval_of_the_change_is_the_paired_t_interval():
    old, new = (pd.DataFrame({"Error": np.random.default_rng(seed).gamma(2, size=25)}) for seed in (0, 1))
    _, _, low, high = contest._judged(1, old, new, np.arange(25)).scores["Error"]
    assert (low, high) == pytest.approx(tuple(ttest_rel(new["Error"], old["Error"]).confidence_interval()))


def test_readings_score_a_version_only_until_it_is_fitted_on_them():
    old = rows("performance", 0)
    record = fitted("performance", old)
    library.add("line", record_bytes(record))
    library.add_readings("line", pd.concat([old.head(3), rows("performance", 1).head(12)]).to_dict("records"))
    assert len(records.unseen_readings(opened(record), "line")) == 12
    updated = records.adopt(record, records.update_from_readings(opened(record), "line"))
    assert updated.version.rows == len(old) + 12
    library.add_readings("line", rows("performance", 2).head(4).to_dict("records"))
    assert len(records.unseen_readings(opened(updated), "line")) == 4
    assert len(records.unseen_readings(opened(records.using(updated, record.current)), "line")) == 16


def test_a_model_that_python_loads_and_saves_keeps_its_history_unless_it_is_fitted_again(tmp_path):
    record = replace(fitted("configurator", choices(40, 0)), notes="Spring")
    records.save_record(record, path := tmp_path / "model.dwm")
    save_model(model := load_model(path), path)
    assert records.load_record(path) == record.published()
    table = choices(30, 1)
    save_model(model.fit(table[["Size"]], table["Scheme"]), path)
    assert records.load_record(path).version.rows == 30
    assert record.version.estimator.value.n_rows_ == 40


def test_a_saved_record_holds_no_column_without_a_role():
    table = choices(40, 0).assign(Contact=[f"buyer{number}@example.com" for number in range(40)])
    assert list(records.task_of(opened(fitted("configurator", table))).table) == ["Size", "Budget", "Scheme"]
