import io

import numpy as np
import pandas as pd
import pytest

from core import InputError, read_table
from core.tables import Schema, copies_of, read_cells, review_table, suggest_target

RANDOM = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "Line": np.repeat(["North", "South"], 15),
        "Length": RANDOM.integers(900, 2000, 30),
        "Mass": RANDOM.normal(50, 5, 30).round(2),
    }
)


def read(*parts):
    return read_table(io.BytesIO(pd.concat(parts).to_csv(index=False).encode()))


def total(label, rows=CLEAN):
    return pd.DataFrame(
        {"Line": [label], "Length": rows["Length"].sum(), "Mass": round(rows["Mass"].sum(), 1)}
    )


@pytest.mark.parametrize("label", ["", "Overall", "TOTAL (30 designs)", "Gesamtergebnis", "Итого"])
def test_a_row_that_sums_the_others_is_left_out_at_either_end(label):
    for parts, row in (((CLEAN, total(label)), 32), ((total(label), CLEAN), 2)):
        table = read(*parts)
        pd.testing.assert_frame_equal(table, CLEAN)
        assert table.attrs["notices"] == [f"Row {row} left out: the sum or statistics of other rows."]


def test_subtotals_go_and_a_level_named_total_stays():
    north, south = CLEAN[:15], CLEAN[15:]
    table = read(north, total("North Total", north), south, total("Subtotal", south), total("All"))
    pd.testing.assert_frame_equal(table, CLEAN)
    assert len(read(CLEAN.replace("North", "Total loss"))) == 30


@pytest.mark.parametrize("seed", range(20))
def test_tables_of_small_counts_lose_no_row(seed):
    random = np.random.default_rng(seed)
    counts = pd.DataFrame(random.poisson(0.7, (8, 3))).add_prefix("n")
    assert len(read(counts)) == 8


def test_a_code_for_missing_counts_as_empty_but_a_real_value_stays():
    coded = read(CLEAN.assign(Mass=CLEAN["Mass"].mask(CLEAN.index < 4, -999)))
    assert coded["Mass"].isna().tolist() == [True] * 4 + [False] * 26
    assert "-999" in coded.attrs["notices"][0]
    real = CLEAN.assign(Length=[-999, 999, *RANDOM.integers(-2000, 2000, 28)])
    pd.testing.assert_frame_equal(read(real), real)


def test_percent_text_reads_as_a_workbook_holds_it_unless_the_name_or_the_model_says_points():
    file = b"Fill,Fill (%)\n12%,12%\n7.5%,7.5%\n"
    assert read_table(io.BytesIO(file)).to_numpy().tolist() == [[0.12, 12], [0.075, 7.5]]
    for learned, expected in (([0.05, 0.3], [0.12, 0.075]), ([5, 30], [12, 7.5])):
        schema = Schema.infer(pd.DataFrame({"Fill": learned}))
        assert schema.encode(read_cells(io.BytesIO(file)).table).values.ravel().tolist() == expected


def test_version_numbers_stay_apart():
    table = read(CLEAN.assign(Line=["2.1", "2.10", "2.2"] * 10))
    assert Schema.infer(table)["Line"].levels == ("2.1", "2.10", "2.2")


@pytest.mark.parametrize("spelling", ["%Y%m%d", "%b %Y", "%Y-%m"])
def test_compact_dates_and_months_are_dates(spelling):
    dates = pd.date_range("2022-01-01", periods=30, freq="MS")
    assert read(CLEAN.assign(Ordered=dates.strftime(spelling)))["Ordered"].tolist() == dates.tolist()


def test_durations_are_seconds():
    table = pd.DataFrame({"Dwell": pd.to_timedelta([90, 30, None], unit="s")})
    np.testing.assert_array_equal(Schema.infer(table).encode(table).values.ravel(), [90, 30, np.nan])


def test_a_note_with_a_comma_below_the_table_is_left_out():
    file = CLEAN.to_csv(index=False) + "Note: from the spring trial, not yet checked\n"
    pd.testing.assert_frame_equal(read_table(io.BytesIO(file.encode())), CLEAN)
    with pytest.raises(InputError, match="Line 32 has 2 cells"):
        read_table(io.BytesIO((CLEAN.to_csv(index=False) + "North side,1200\n").encode()))


@pytest.mark.parametrize("flat", ["A", None])
def test_a_target_that_never_varies_is_not_swapped_for_another_column(flat):
    assert suggest_target(Schema.infer(CLEAN.assign(Verdict=flat)), classes=True) == ["Verdict"]
    assert suggest_target(Schema.infer(CLEAN.assign(Notes=flat)), classes=False) == ["Mass"]


def test_a_misspelt_level_and_a_copy_of_the_response_are_pointed_out():
    table = CLEAN.assign(Line=["Nort", *CLEAN["Line"][1:]])
    schema = Schema.infer(table)
    assert "'Nort' for 'North'" in review_table(table, schema)[-1].text
    (notice,) = copies_of(schema.encode(table).values, schema, table["Mass"].to_numpy() * 2.2046)
    assert notice.text.startswith("'Mass' alone")
