"""Sheets as labs and factories keep them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import InputError, read_table
from core.tables import Schema, append_rows, read_cells, review_table, suggest_group, to_excel

RUNS = "1;2,5;30\n2;3,5;41\n3;4,5;82\n4;1,5;23\n5;1,7;25\n"


def read(text):
    return read_table(io.BytesIO(text.encode()))


def column(cells):
    return read("Code;y\n" + "".join(f"{cell};{at % 7}\n" for at, cell in enumerate(cells)))["Code"]


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file


@pytest.mark.parametrize(
    "footer",
    [
        "Mittelwert;2,74;40,2\nStabw;1,26;24,4\nMin;1,5;23\nMax;4,5;82\n",
        ";;\nMean;2,74;40,2\nStd. dev.;1,26;24,4\n",
        "Min;1,5;23\nMax;4,5;82\nAverage;2,74;40,2\n",
        "n;5;5\nMedian;2,5;30\n",
    ],
)
def test_statistics_below_the_runs_are_no_runs(footer):
    table = read("Nr;Gap;Force\n" + RUNS + footer)
    assert table["Force"].tolist() == [30, 41, 82, 23, 25]
    assert any("statistics" in notice for notice in table.attrs["notices"])


def test_a_product_called_max_stays():
    table = read("Model,Doors,Price\nMini,2,10\nCity,4,14\nPlus,4,19\nPro,4,25\nMax,4,31\n")
    assert table["Model"].iloc[-1] == "Max"


@pytest.mark.parametrize(
    "codes",
    [
        ["2.1", "2.10", "2.2", "2.3"],
        [f"1.{minor}" for minor in range(1, 13)],
        ["00123", "00124", "1.10"] * 5,
        ["None", "1", "2", "3", "4", "6", "8"] * 3,
    ],
)
def test_codes_stay_as_written(codes):
    assert column(codes).tolist() == codes


@pytest.mark.parametrize(
    "cells", [["2.1", "2.10", "2.35", "2.47"], ["2.1", "2.2", "2.5"] * 20 + ["2.10"], ["0.5", "0", "12"]]
)
def test_numbers_typed_by_hand_stay_numbers(cells):
    assert column(cells).tolist() == list(map(float, cells))


def test_later_codes_are_not_merged_into_numbers():
    later = pd.DataFrame({"Code": ["2.1", "2.10"] * 3})
    with pytest.raises(InputError, match=r"'Code' as numbers.*2\.10"):
        append_rows(pd.DataFrame({"Code": [2.1, 2.2, 3.0]}), later)


def test_errors_of_a_german_spreadsheet_are_empty():
    assert column(["1,5", "#NV", "#WERT!", "k.A.", "2,5"]).dropna().tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("name", "levels", "is_group"),
    [
        ("Heat", range(1, 4), False),
        ("Charge", range(180, 185), False),
        ("Heat", range(1, 21), True),
        ("Heat", range(48211, 48215), True),
        ("Heat no", [511, 530, 587], True),
    ],
)
def test_a_heat_is_a_batch_only_when_it_cannot_be_a_factor(name, levels, is_group):
    table = pd.DataFrame({name: np.repeat(levels, 4), "Yield": np.arange(4 * len(levels)) * 0.7})
    assert suggest_group(table, Schema.infer(table)) == [name] * is_group


def test_the_steps_of_a_scale_are_not_misspellings():
    table = pd.DataFrame({"Q": ["Somewhat agree"] * 12 + ["Somewhat disagree", "Agree", "Don't know"]})
    assert not [notice for notice in review_table(table, Schema.infer(table)) if "misspelt" in notice.name]


def test_a_header_of_two_rows_with_merged_cells_names_every_column():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["Material", "Temperature", None, "Speed", "Hold", "Scrap"])
    sheet.append([None, "Melt", "Mould"])
    for cells in ("A1:A2", "B1:C1", "D1:D2", "E1:E2", "F1:F2"):
        sheet.merge_cells(cells)
    for at in range(6):
        sheet.append(["POM", 230 + at, 40 + at, 7, 3, at / 10])
    table = read_table(saved(workbook))
    assert list(table) == ["Material", "Temperature - Melt", "Temperature - Mould", "Speed", "Hold", "Scrap"]
    assert len(table) == 6


def test_zeros_that_a_workbook_shows_stay_in_a_download():
    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.append(["Postcode", "Mass"])
    for code in (1067, 80331):
        sheet.append([code, 2.5])
        sheet.cell(sheet.max_row, 1).number_format = "00000"
    download = openpyxl.load_workbook(io.BytesIO(to_excel(read_cells(saved(workbook)).table)))
    assert list(download.active.values)[1:] == [("01067", 2.5), ("80331", 2.5)]
