import datetime
import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core import InputError, read_table
from core.tables import Schema, _workbooks, load_table, read_cells, sheet_names, to_csv, to_excel

ROWS = [["Alloy", "Gap"], ["Steel", 1.5], ["Steel", 2], ["Steel", 2.5], ["Brass", 3]]


def book(rows=ROWS):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


def saved(workbook):
    workbook.save(file := io.BytesIO())
    return file


def cells_of(data):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]


def test_a_merged_cell_counts_in_each_of_its_rows_but_a_title_stays_a_title():
    workbook = book([["Trials"], *ROWS])
    workbook.active.merge_cells("A1:B1")
    workbook.active.merge_cells("A3:A5")
    assert read_table(saved(workbook)).to_numpy().tolist() == ROWS[1:]


def test_the_visible_sheet_with_the_data_is_read():
    workbook = book()
    notes, hidden = workbook.create_sheet("Notes"), workbook.create_sheet("Old")
    notes["A1"], notes["M40"], hidden.sheet_state = "Read me", "Checked", "hidden"
    for row in ROWS * 5:
        hidden.append(row)
    assert load_table(saved(workbook)).layout.sheet == "Sheet"
    assert len(read_table(saved(workbook), sheet="Old")) == 20


def test_a_stray_cell_is_left_out_if_near_and_named_if_far():
    workbook = book()
    workbook.active["K90"] = "x"
    assert read_table(saved(workbook)).to_numpy().tolist() == ROWS[1:]
    workbook.active["BZ900000"].number_format = "0.00"
    assert len(read_table(saved(workbook))) == 4
    workbook.active["BZ900000"] = 1
    with pytest.raises(InputError, match="reaches to BZ900000"):
        read_table(file := saved(workbook))
    assert sheet_names(file.getvalue()) == ("Sheet",)


def test_a_workbook_is_refused_by_its_unpacked_size(monkeypatch):
    file = saved(book(ROWS * 500))
    size = zipfile.ZipFile(file).getinfo("xl/worksheets/sheet1.xml").file_size
    monkeypatch.setattr(_workbooks, "_MOST_UNPACKED_BYTES", size - 1)
    with pytest.raises(InputError, match="unpacks to"):
        read_table(file)


def test_a_time_that_calamine_cannot_hold_is_refused():
    workbook = book([["Lap"], [-1e300]])
    workbook.active["A2"].number_format = "[mm]:ss"
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(workbook))


def formatted():
    day, lap = datetime.datetime(2026, 3, 4), datetime.timedelta(seconds=83)
    workbook = book(
        [
            ["Damp %", "Fill", "Cycle", "Long", "Day", "Code", "Sum"],
            [0.75, 0.07, datetime.time(0, 1, 23), lap, day, "123", 0.1 + 0.7],
            [0.305, 1.2, datetime.time(0, 0, 59), 2000 * lap, day, "1.1", 12345678],
        ]
    )
    for letter, number_format in zip("ABCD", ["0%", "0.0%", "mm:ss", "[mm]:ss"], strict=True):
        for cell in workbook.active[letter]:
            cell.number_format = number_format
    return saved(workbook)


def test_a_workbooks_percentages_and_durations_read_as_they_show():
    text = b"Damp %,Fill,Cycle,Long\n75%,7%,01:23,01:23\n30.5%,120%,00:59,2766:40\n"
    pd.testing.assert_frame_equal(read_table(formatted()).iloc[:, :4], read_table(io.BytesIO(text)))


def test_a_workbooks_cells_come_back_with_their_types():
    cells = read_cells(formatted()).table
    back = cells_of(to_excel(cells))[1]
    assert back[:2] + back[4:] == [0.75, 0.07, datetime.datetime(2026, 3, 4), "123", 0.1 + 0.7]
    pd.testing.assert_frame_equal(read_cells(io.BytesIO(to_excel(cells))).table, cells)


@pytest.mark.parametrize("code", ["00123", "12E3", "+4930123456", "123456789012345678", "1.10", "inf"])
def test_a_code_stays_text_in_a_workbook(code):
    cells = read_cells(io.BytesIO(f"Code,Size\n{code},2.5\n{code},3\n".encode())).table
    assert cells_of(to_excel(cells))[1] == [code, 2.5]


def test_text_too_long_for_a_cell_goes_on_in_another_column():
    note = "abcdefg" * 10_000
    header, row, short = cells_of(to_excel(pd.DataFrame({"Note": [note, "ok"], "Answer": [1, 2]})))
    assert header == ["Note", "Answer", "Note (part 2)", "Note (part 3)"]
    assert (row[0] + row[2] + row[3], row[1], short) == (note, 1, ["ok", 2, None, None])


def written(table, form):
    if form == "excel":
        return to_excel(table)
    if form == "parquet":
        return table.to_parquet()
    table.attrs = {"decimal": form}
    return to_csv(table)


@pytest.mark.parametrize("form", [".", ",", "excel", "parquet"])
@pytest.mark.parametrize("seed", range(8))
def test_any_table_that_is_written_reads_back_equal(form, seed):
    random = np.random.default_rng(seed)
    rows = int(random.integers(8, 60))
    words = ["a,b", 'say "hi"', "x;y", "None", "漢字", "<b>", "=1+1", "-x", "tab|bar"]
    table = pd.DataFrame(
        {
            "size, net": random.normal(0, 10.0 ** random.integers(-9, 12), rows),
            "thousandths": np.where(
                random.random(rows) < 0.2, np.nan, random.integers(1001, 9999, rows) / 1000
            ),
            "word": random.choice(words, rows),
            "code": np.resize(["007", "0120", "31"], rows),
            "count": random.integers(-90, 10**6, rows),
        }
    )
    table = table[random.permutation(table.columns)]
    pd.testing.assert_frame_equal(
        read_table(io.BytesIO(written(table.copy(), form))), table, check_exact=True
    )


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Длина", "Ширина", "Материал"]),
        ("cp1250", ["Długość", "Szerokość", "Materiał łożyska"]),
        ("big5", ["長度", "寬度", "材料等級"]),
        ("euc-kr", ["길이", "너비", "재료 등급"]),
        ("cp1252", ["Temp °C", "Film µm", "Price €"]),
        ("cp1252", ["Größe", "Höhe", "Gebäude Ø"]),
        ("cp1252", ["Año", "Tamaño", "País"]),
    ],
)
def test_names_above_many_numbers_are_decoded(encoding, names):
    text = ";".join(names) + "\n" + "".join(f"{row};2,5;7\n" for row in range(300))
    assert read_table(io.BytesIO(text.encode(encoding))).columns.tolist() == names


def test_columns_parted_by_spaces_and_a_star_for_a_missing_result():
    table = read_table(io.BytesIO(b"P   Q  Gain\n-1  -1  4.5\n 1  -1  *\n 1   1  6\n"))
    np.testing.assert_array_equal(table, [[-1, -1, 4.5], [1, -1, np.nan], [1, 1, 6]])
    assert read_table(io.BytesIO(b"Full name\nAda Byron\nAlan Kay\nJo Lee\n")).shape == (3, 1)


@pytest.mark.parametrize("details", [0, 6])
def test_a_question_is_joined_to_its_sub_headings(details):
    about = [f"About {letter}" for letter in "abcdef"[:details]]
    rows = [
        ["Who", *about, "Rate cup A", "", "Rate cup B", "", "Age"],
        ["", *[""] * details, "Warm", "Light", "Warm", "Light", "Response"],
        *[[f"p{row}", *["x"] * details, "1", "5", "3", str(row), "30"] for row in range(6)],
    ]
    table = read_table(io.BytesIO("\n".join(map(",".join, rows)).encode()))
    parts = [f"Rate cup {cup} - {word}" for cup in "AB" for word in ("Warm", "Light")]
    assert (table.columns.tolist(), len(table)) == (["Who", *about, *parts, "Age"], 6)


def test_an_uncaught_error_in_a_file_that_is_being_read_ahead_ends_in_a_traceback(tmp_path):
    (path := tmp_path / "long.csv").write_bytes(
        ("Größe;Höhe\n1;2\n1;2;3\n" + "süß;2\n" * 500_000).encode("cp1252")
    )
    script = f"import core.tables as t; t._sources._BLOCK_BYTES = 2**16; t.read_table({str(path)!r})"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert (run.returncode, run.stderr.splitlines()[-1][:31]) == (1, "core.errors.InputError: Line 3 ")


@pytest.mark.parametrize("number_format", ["h:mm", "hh:mm", "[h]:mm", "[$-409]h:mm;@"])
@pytest.mark.parametrize("kinds", [{}, {"Shift": "named"}])
def test_a_time_in_hours_and_minutes_reads_as_in_a_csv_file(number_format, kinds):
    times = [datetime.time(6), datetime.time(22, 30), datetime.time(14)]
    workbook = book([["Shift", "Gap"], *([time, 1.5] for time in times)])
    for cell in workbook.active["A"]:
        cell.number_format = number_format
    text = io.BytesIO(b"Shift,Gap\n06:00,1.5\n22:30,1.5\n14:00,1.5\n")
    pd.testing.assert_frame_equal(read_table(saved(workbook), kinds=kinds), read_table(text, kinds=kinds))


def test_a_time_in_hours_and_minutes_comes_back_with_its_hidden_seconds():
    workbook = book([["Start"], [datetime.time(6)], [datetime.time(6, 0, 30)], [datetime.time(5)]])
    for cell in workbook.active["A"]:
        cell.number_format = "h:mm"
    assert read_table(saved(workbook))["Start"].tolist() == [360, 360.5, 300]
    back = cells_of(to_excel(read_cells(saved(workbook)).table))
    assert [row[0].total_seconds() for row in back[1:]] == [21_600, 21_630, 18_000]


def test_an_ordered_parquet_category_keeps_its_order_unless_it_is_corrected():
    order = ["Standard", "Plus", "Basic", "Gold"]
    tiers = pd.Categorical(["Basic", "Standard", None, "Plus"] * 3, order, ordered=True)
    file = io.BytesIO(pd.DataFrame({"Tier": tiers, "Gap": range(12)}).to_parquet(row_group_size=2))
    column = Schema.infer(read_table(file))["Tier"]
    assert (column.kind, column.levels) == ("ordered", ("Standard", "Plus", "Basic"))
    assert Schema.infer(read_table(file, kinds={"tier": "named"}))["Tier"].kind == "named"
    assert Schema.infer(read_table(file, orders={"tier": order[::-1]}))["Tier"].levels[0] == "Basic"
