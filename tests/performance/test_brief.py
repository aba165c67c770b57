"""What the user set outlives a refit, an update and a save, and is judged as it was typed."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import InputError, load_model, records, studies
from core.performance import Aim, Bounds, Candidate
from tests.helpers import as_record, fitted, model_bytes, opened, report_of
from tests.records.test_lasting_work import cells


def test_putting_a_row_back_keeps_the_design_the_limits_and_the_warnings(plates):
    table = (
        plates[["Width", "Length", "Strength"]]
        .head(60)
        .assign(Length=lambda rows: rows["Length"].mask(rows.index == 5, 900))
    )
    table["Copy"] = table["Strength"].round(1)
    record = fitted("performance", table, responses=["Strength"])
    design = record.brief.design | {"Width": 3.0}
    before = opened(record, design=design, limits={"Strength": Bounds(90)}, tolerances={"Width": 0.1})
    after = opened(records.adopt(before.record, records.refit(before, "Put back", {"keep_rows": "6"})))
    assert after.model.kept_rows == [6]
    assert after.brief == before.brief
    assert after.highlight().title == before.highlight().title
    warnings = {
        notice.text
        for notice in before.version.notices
        if "'Copy'" in notice.text and notice.severity != "info"
    }
    assert warnings and warnings <= {notice.text for notice in after.version.notices}


@pytest.mark.parametrize(
    ("brief", "reason"),
    [({"limits": {"Mass": Bounds(9, 2)}}, "Mass: The lower limit"), ({"level": 0.999}, "999 distinct rows")],
)
def test_limits_that_cannot_hold_give_no_verdict_also_after_saving(plate_model, plates, brief, reason):
    record = as_record(plate_model, **brief)
    saved = load_model(io.BytesIO(model_bytes(record)))
    for work in (opened(record).highlight, opened(saved).highlight, lambda: studies.score(saved, plates)):
        with pytest.raises(InputError, match=reason):
            work()
    assert reason.encode() in report_of(record)


def test_a_limit_that_the_user_removed_is_gone(plate_model):
    assert not opened(plate_model, limits={"Mass": Bounds()}).model.has_limits


def test_what_a_version_cannot_use_is_named_and_kept(plate_model):
    glass, steel = (Candidate(name, {"Material": name}) for name in ("Glass", "Steel"))
    settings = {
        "design": {"Width": "wide", "Area": 3.0},
        "limits": {"Cost": Bounds(high=5)},
        "tolerances": {"Material": 1.0},
        "bounds": {"Area": Bounds(1)},
        "locks": ("Colour", "Width"),
        "goals": (Aim("Cost", "lowest"),),
        "formulas": {"Price": "2*Weight"},
        "conditions": ("Price <= 3",),
        "candidates": (glass, steel),
    }
    model = opened(plate_model, **settings)
    assert len(model.dropped) == 10
    assert (model.brief.candidates, model.brief.locks) == ((steel,), ("Width",))
    assert model.record.brief == replace(model.record.brief, **settings)
    assert model.highlight().title.startswith("Expect")


def test_new_rows_may_omit_what_follows_from_other_columns(plates):
    table = plates.drop(columns="Strength").assign(Grade=plates["Material"].map({"Oak": "B"}).fillna("A"))
    before = opened(fitted("performance", table.head(40), responses=["Mass"]))
    after = records.adopt(
        before.record, records.update(before, cells(table[30:50].drop(columns=["Area", "Grade"])), "x")
    )
    pd.testing.assert_frame_equal(
        records.task_of(opened(after)).table.reset_index(drop=True),
        table.head(50),
        atol=0.05,
        check_dtype=False,
    )
    with pytest.raises(InputError, match="'Width'"):
        records.update(before, cells(table[40:50].drop(columns="Width")), "x")


def test_a_model_with_too_few_sound_rows_for_95_percent_can_be_fitted_again():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Gap": random.uniform(0, 1, 19)})
    table["Flow"] = (np.sin(3 * table["Gap"]) + random.normal(0, 0.01, 19)).mask(table.index == 4, 9)
    before = opened(fitted("performance", table, {"level": 0.8}))
    after = opened(records.adopt(before.record, records.refit(before, "Again", {"seed": 1})))
    assert "80% interval" in after.highlight().text
