import io
import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from core import InputError, read_table
from core.tables import Reading, Schema, append_rows, load_table, read_cells, to_csv
from core.validation import encode_classes


def file(**columns):
    return io.BytesIO(pd.DataFrame(columns).to_csv(index=False).encode())


def encoded(table, **batch):
    return Schema.infer(table[list(batch)]).encode(read_cells(file(**batch, other=1)).table).values.ravel()


def test_versions_are_names_and_any_date_can_be_made_a_name():
    versions = ["1.2.10", "1.3.11", "2.1.12"] * 2
    assert read_table(file(Firmware=versions))["Firmware"].tolist() == versions
    padded = ["10.11.12", "10.12.12"] * 2
    assert read_table(file(Build=padded))["Build"].dtype.kind == "M"
    assert Schema.infer(read_table(file(Build=padded), kinds={"build": "named"}))["Build"].levels == tuple(
        padded[:2]
    )


@pytest.mark.parametrize("start", [[1], [1, 1]])
def test_a_series_that_doubles_keeps_its_last_row(start):
    threads = [*start, *(2 ** np.arange(1, 12))]
    assert len(read_table(file(Threads=threads, Memory=np.multiply(threads, 3.5)))) == len(threads)


def test_spellings_can_be_kept_apart_from_the_file_to_a_batch():
    fits = ["H7", "h7", "G6", "H7"]
    merged = read_table(file(Fit=fits))
    assert "'h7' and 'H7'" in merged.attrs["notices"][0]
    table = read_table(file(Fit=fits), text=["Fit"])
    levels = Schema.infer(table)["Fit"].levels
    np.testing.assert_array_equal(
        encoded(table, Fit=["h7 ", "H7", "g6"]), [levels.index("h7"), levels.index("H7"), np.nan]
    )
    assert encode_classes(table["Fit"], 4)[0].tolist() == ["G6", "H7", "h7"]


def test_a_missing_code_means_the_same_in_a_fit_and_in_a_batch():
    mass, batch = [52, 48, -999, 55, 9999], ["-999", "9999.0", "50"]
    np.testing.assert_array_equal(encoded(read_table(file(Mass=mass[:4])), Mass=batch), [np.nan, 9999, 50])
    declared = read_table(file(Mass=mass, n=1), missing={"Mass": ["9999"]})
    np.testing.assert_array_equal(declared["Mass"], [52, 48, -999, 55, np.nan])
    np.testing.assert_array_equal(encoded(declared, Mass=batch), [-999, np.nan, 50])
    named = read_table(file(Resin=["A", "tbd", "B"], n=1), missing={"Resin": ["TBD"]})
    assert not Schema.infer(named).encode(pd.DataFrame({"Resin": ["tbd"], "n": 1})).unseen.any()


@pytest.mark.parametrize(("learned", "expected"), [([30, 90], 75), ([0.3, 0.9], 0.75), (["30%", "90%"], 75)])
def test_a_percentage_takes_the_unit_that_the_model_learned(learned, expected):
    assert encoded(read_table(file(**{"Damp %": learned})), **{"Damp %": ["75%"]}) == [expected]


def test_cells_that_come_without_a_file_are_read_with_the_fitted_files_decimal_mark():
    table = read_table(
        io.BytesIO(b"Power;Area;Bore\n2,5;1.200;1,5\n9,125;9.400;2,25\n"), kinds={"Bore": "named"}
    )
    rows = pd.DataFrame(
        [["3,927", "8.200", 2.25], ["3.927", 8200, "2,25"], [3.927, "8200", "2.250"]], dtype=object
    )
    values = Schema.infer(table).encode(rows.set_axis(table.columns, axis=1)).values
    assert values.tolist() == [[3.927, 8200, 1]] * 3


def test_an_order_can_be_set_and_outlasts_the_known_scales():
    tiers = ["Standard", "Basic", "Premium", "Basic"]
    table = read_table(file(Tier=tiers), orders={"Tier": ["basic", "Standard", "Premium"]})
    assert Schema.infer(table)["Tier"].levels == ("Basic", "Standard", "Premium")
    turned = read_table(file(Risk=["low", "high", "medium"]), orders={"Risk": ["high", "medium", "low"]})
    assert Schema.infer(turned).with_shared_scales()["Risk"].levels == ("high", "medium", "low")
    with pytest.raises(InputError, match="leaves out 'Premium'"):
        read_table(file(Tier=tiers), orders={"Tier": ["Basic", "Standard"]})
    with pytest.raises(InputError, match="no column 'Tyre'"):
        read_table(file(Tier=tiers), text=["Tyre"])


def test_durations_are_seconds_and_times_of_day_are_not_measurements():
    table = read_table(
        file(Cycle=["1:23", "0:59", "12:00.5", "1:00:01"], At=["08:00", "08:20", "08:40", "09:00"])
    )
    assert table["Cycle"].tolist() == [83, 59, 720.5, 3601]
    assert Schema.infer(table)["At"].kind == "id"


def test_codes_and_options_among_digits_are_names():
    table = read_table(file(Zip=["80331", "10115", "EH1 2NG", "20095"] * 3, Keys=["None", "1", "2"] * 4))
    assert [column.kind for column in Schema.infer(table).columns] == ["named", "named"]
    assert "None" in Schema.infer(table)["Keys"].levels


def test_a_level_that_looks_like_a_formula_survives_a_download():
    table = pd.DataFrame({"Trim": ["+ Pro", "=Base", "Plain"]})
    again = read_cells(io.BytesIO(to_csv(table))).table
    np.testing.assert_array_equal(Schema.infer(table).encode(again).values.ravel(), [0, 1, 2])


def test_later_rows_are_appended_with_the_first_files_meanings():
    reading = Reading(text=["Fit"], missing={"Gap": ["0"]}, orders={"Tier": ["Lo", "Hi", "Top"]})
    assert Reading(**json.loads(json.dumps(asdict(reading)))) == reading
    first = file(
        Fit=["H7", "h7"], Gap=[2, 3], Mass=[5, 6], Tier=["Hi", "Lo"], Paint=["Red", "Blue"], Spare=""
    )
    table = load_table(first, reading).table
    later = read_cells(
        file(paint=["RED", "Teal"], Fit=["h7", "H8"], Gap=[0, 4], Mass=[-999, 7], Tier="top", Spare=1)
    )
    joined = append_rows(table, later.table)
    assert joined.astype(object).where(joined.notna(), None).to_numpy().tolist()[1:] == [
        ["h7", 3, 6, "Lo", "Blue", None],
        ["h7", None, None, "Top", "Red", 1],
        ["H8", 4, 7, "Top", "Teal", 1],
    ]
    assert Schema.infer(joined)["Tier"].levels == ("Lo", "Hi", "Top")
    assert (joined.index.tolist(), joined.attrs) == ([2, 3, 4, 5], json.loads(json.dumps(table.attrs)))
    with pytest.raises(InputError, match="no column 'Mass'"):
        append_rows(table, later.table.drop(columns="Mass"))


@pytest.mark.parametrize(
    "labels", [["High", "low"], ["Not OK ", "OK"], ["1.0", "2.0"], ["b", "A"], [True, False]]
)
def test_classes_are_the_labels_own_values(labels):
    y = np.array(labels * 3, dtype=object)
    classes, codes = encode_classes(y, 6)
    assert classes.tolist() == sorted(labels)
    assert classes[codes].tolist() == y.tolist()
