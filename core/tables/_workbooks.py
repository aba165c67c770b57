"""A workbook's sheet as rows of text cells, each spelled as a CSV file of the sheet would spell it."""

import datetime
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import repeat
from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from core.errors import InputError, Notice, quoted
from core.tables._numbers import decimal_mark
from core.tables._sources import HEAD_ROWS, Grid, Layout, Piece, check_width

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_UNPACKED_BYTES = 256 * 2**20
_MOST_EMPTY_CELLS = 4_000_000
_MINUTES = "h:mm"
_FILLED_COLUMN = re.compile(rb' r="([A-Z]++)[^>/]*+><(?!/)')
_LAST_FILLED_ROW = re.compile(rb'.* r="[A-Z]{1,3}(\d+)"[^>/]*><(?!/)', re.DOTALL)


@dataclass
class _Extent:
    """What calamine does not tell about a sheet, or only after it has set memory aside for every empty cell."""

    filled: int = 0
    height: int = 0
    width: int = 0
    has_merges: bool = False
    formats: dict[int, dict[str, list[int]]] = field(default_factory=lambda: defaultdict(dict))
    """For each column, the rows that have each of `_telling_formats`. Both count from 0."""


def _check_size(size: int) -> None:
    if size > _MOST_UNPACKED_BYTES:
        raise InputError(
            f"The workbook unpacks to {size // 2**20:,} MB; the limit is {_MOST_UNPACKED_BYTES // 2**20} MB. "
            "Save the sheet as CSV or Parquet."
        )


def _xml(archive: ZipFile, name: str) -> ElementTree.Element:
    _check_size(archive.getinfo(name).file_size)
    return ElementTree.fromstring(archive.read(name))


def _sheet_part(archive: ZipFile, sheet: str) -> str:
    targets = {link.get("Id"): link.get("Target", "") for link in _xml(archive, "xl/_rels/workbook.xml.rels")}
    links = {
        entry.get("name"): link
        for entry in _xml(archive, "xl/workbook.xml").iterfind(".//{*}sheet")
        for attribute, link in entry.items()
        if attribute.endswith("}id")
    }
    return "xl/" + targets[links[sheet]].removeprefix("/").removeprefix("xl/")


def _telling_formats(archive: ZipFile) -> dict[str, str]:
    """By style, the formats that change what a number says: '%', 'h:mm', and zeros that fill a code, as in '00000'."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles, formats = _xml(archive, "xl/styles.xml"), {"9": "%", "10": "%", "20": _MINUTES}
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        number, code = custom.get("numFmtId", ""), custom.get("formatCode", "")
        # A quoted or escaped sign is only a suffix, and does not scale the number.
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", code):
            formats[number] = "%"
        elif re.fullmatch(r"(\[\$[^]]*\])?\[?h+\]?\\?:mm(;@)?", code, re.IGNORECASE):
            formats[number] = _MINUTES
        elif re.fullmatch("0{3,20}", code):
            formats[number] = code
    used = [style.get("numFmtId", "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(at): formats[number] for at, number in enumerate(used) if number in formats}


def _measure_xlsx(archive: ZipFile, sheet: str) -> _Extent:
    part, extent, columns = _sheet_part(archive, sheet), _Extent(), set()
    _check_size(archive.getinfo(part).file_size)
    formats = _telling_formats(archive)
    formatted = re.compile(rf' r="([A-Z]{{1,3}})(\d+)"[^>/]* s="({"|".join(formats)})"[^>/]*>'.encode())
    with archive.open(part) as stream:
        rest = b""
        while block := stream.read(2**22):
            cells, _, rest = (rest + block).rpartition(b"row>")
            extent.filled += cells.count(b"c>")
            extent.has_merges |= b"mergeCell " in rest
            columns.update(_FILLED_COLUMN.findall(cells))
            if last := _LAST_FILLED_ROW.match(cells):
                extent.height = max(extent.height, int(last[1]))
            for letters, row, style in formatted.findall(cells) if formats else ():
                rows = extent.formats[_column_number(letters)].setdefault(formats[style.decode()], [])
                rows.append(int(row) - 1)
    extent.width = 1 + max(map(_column_number, columns), default=0)
    return extent


def _column_number(letters: bytes) -> int:
    return xl_cell_to_rowcol(f"{letters.decode()}1")[1]


def _measure(data: bytes, workbook: CalamineWorkbook, sheet: str) -> _Extent:
    if (
        is_zipfile(io.BytesIO(data))
        and "xl/workbook.xml" in (archive := ZipFile(io.BytesIO(data))).namelist()
    ):
        return _measure_xlsx(archive, sheet)
    cells = workbook.get_sheet_by_name(sheet, load_merged_cells=False)
    filled = sum(len(row) - row.count("") for row in cells.iter_rows()) if cells.height else 0
    # Of the other formats, calamine knows the merged cells of only the old binary one.
    return _Extent(filled, cells.total_height + 1, cells.total_width + 1, data[:4] == WORKBOOK_SIGNATURES[1])


@contextmanager
def _opened(data: bytes) -> Iterator[CalamineWorkbook]:
    try:
        if is_zipfile(io.BytesIO(data)):
            # calamine reads these parts whole as it opens the file.
            parts = ZipFile(io.BytesIO(data)).infolist()
            eager = re.compile(r"sharedStrings|^content\.xml|sheet\d+\.bin")
            _check_size(sum(part.file_size for part in parts if eager.search(part.filename)))
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (InputError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    # A damaged archive raises errors of many kinds, and a panic in calamine is not even an Exception.
    except BaseException as error:
        raise InputError(
            "The file is damaged, locked or not a workbook. Save it as CSV, TSV or Excel."
        ) from error


def sheet_names(data: bytes) -> tuple[str, ...]:
    """The sheets of a file, even if none can be read as a table. Empty unless it opens as a workbook."""
    if data[:4] not in WORKBOOK_SIGNATURES:
        return ()
    try:
        with _opened(data) as workbook:
            return tuple(workbook.sheet_names)
    except InputError:
        return ()


def _choose_sheet(data: bytes, workbook: CalamineWorkbook, sheet: str | int | None) -> tuple[str, _Extent]:
    names = workbook.sheet_names
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        sheet = names[sheet]
    if sheet is not None and sheet not in names:
        raise InputError(f"The workbook has no sheet '{sheet}'. Its sheets are {quoted(names, 20)}.")
    visible = [
        about.name
        for about in workbook.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    extents = [
        (name, _measure(data, workbook, name)) for name in (visible if sheet is None else [str(sheet)])
    ]
    name, extent = max(extents, key=lambda pair: pair[1].filled, default=("", _Extent()))
    if not extent.filled:
        raise InputError(f"Sheet '{name}' is empty. Choose the sheet that holds the table.")
    if extent.height * extent.width - extent.filled > max(_MOST_EMPTY_CELLS, extent.filled):
        raise InputError(
            f"Sheet '{name}' has {extent.filled:,} filled cells but reaches to "
            f"{xl_rowcol_to_cell(extent.height - 1, extent.width - 1)}. Delete the stray cells far from the "
            "table (Ctrl+End finds them), or save the sheet as CSV."
        )
    check_width(extent.width)
    return name, extent


def _spelled_numbers(numbers: np.ndarray, decimal: str) -> pa.Array:
    is_whole = (numbers == np.round(numbers)) & (np.abs(numbers) < 1e15)
    whole = pa.array(np.where(is_whole, numbers, 0).astype(np.int64)).cast(pa.large_string())
    return pc.if_else(is_whole, whole, pc.replace_substring(pa.array(numbers).cast(whole.type), ".", decimal))


def _spelled(cell: object, in_minutes: bool) -> str:
    """A time that is shown `in_minutes` is '06:00', and any seconds that the sheet hides are its decimals."""
    if isinstance(cell, datetime.time):
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if not isinstance(cell, datetime.timedelta):
        return str(cell)
    sign, (hours, seconds) = "-" if cell.days < 0 else "", divmod(abs(cell.total_seconds()), 3600)
    rest = f"{seconds / 60:09.6f}" if in_minutes else f"{seconds // 60:02.0f}:{seconds % 60:09.6f}"
    return f"{sign}{hours:02.0f}:{rest}".removesuffix(".000000")


def _as_text(column: np.ndarray, formats: dict[str, list[int]], decimal: str) -> pa.Array:
    is_number, is_text = (
        np.fromiter(map(isinstance, column, repeat(kind)), dtype=bool, count=len(column))
        for kind in (float, str)
    )
    is_other, text = ~(is_number | is_text), column.copy()
    # One spelling for the whole column, or its times would be read in two units.
    in_minutes = np.isin(np.flatnonzero(is_other), formats.get(_MINUTES, [])).sum() > is_other.sum() / 2
    text[is_number], text[is_other] = "", [_spelled(cell, in_minutes) for cell in column[is_other]]
    numbers = column[is_number].astype(float)
    spelled = _spelled_numbers(numbers, decimal)
    for zeros in filter(str.isdigit, formats):
        filled = np.isin(np.flatnonzero(is_number), formats[zeros]) & (numbers >= 0) & (numbers % 1 == 0)
        spelled = pc.if_else(filled, pc.utf8_lpad(spelled, len(zeros), "0"), spelled)
    in_percent = np.isin(np.flatnonzero(is_number), formats.get("%", []))
    if in_percent.sum() > len(numbers) / 2:
        points = np.array([float(f"{100 * number:.15g}") for number in numbers.tolist()])
        with_sign = pa.array(
            [f"{point}%" for point in _spelled_numbers(points, decimal).to_pylist()], spelled.type
        )
        # A share that someone typed without the format has the same unit as its neighbours.
        spelled = pc.if_else(in_percent | (np.abs(numbers) <= 1), with_sign, spelled)
    return pc.replace_with_mask(pa.array(text, spelled.type), is_number, spelled)


def _holds_codes(column: np.ndarray) -> bool:
    """Whether a column's digits are mostly held as text."""
    some = column[:: max(1, len(column) // 1000)]
    as_text = sum(isinstance(cell, str) and bool(re.match(r"[+-]?\d", cell)) for cell in some)
    return as_text > sum(not isinstance(cell, str) for cell in some)


def workbook_grid(data: bytes, sheet: str | int | None, decimal: str | None) -> Grid:
    """The rows of one sheet; by default, of the visible one with the most filled cells."""
    with _opened(data) as workbook:
        name, extent = _choose_sheet(data, workbook, sheet)
        cells = workbook.get_sheet_by_name(name, load_merged_cells=extent.has_merges)
        merges = cells.merged_cell_ranges if extent.has_merges else []
        rows = cells.to_python(skip_empty_area=False)
        layout = Layout(sheet=name, sheets=tuple(workbook.sheet_names))
    del cells
    if sheet is None and len(layout.sheets) > 1:
        text = f"Of {len(layout.sheets)} sheets, the fullest that is visible, '{name}', was read."
        layout.notices.append(Notice("sheet", text, "info"))
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            # Words that span columns are a title, a group's name or a note, and no column's value.
            value = rows[top][left]
            width = len(rows[top][left : right + 1]) if isinstance(value, float) else 1
            for row in rows[top : bottom + 1]:
                row[left : left + width] = [value] * width
    if any(bottom > top for (top, _), (bottom, _) in merges):
        layout.notices.append(Notice("merged_cells", "A cell merged over rows counts in each.", "info"))
    # Real numbers are spelled like those that the sheet holds as text, so that one decimal mark reads both.
    shown = decimal_mark(cell for row in rows[:HEAD_ROWS] for cell in row[:100] if isinstance(cell, str))
    layout.decimal = decimal or shown or "."
    columns, codes = [], []
    for at, column in enumerate(np.array(rows, dtype=object).T):
        columns.append(_as_text(column, extent.formats[at], layout.decimal))
        if _holds_codes(column) or any(map(str.isdigit, extent.formats[at])):
            codes.append(at)
    text_cells = pa.table(columns, names=list(map(str, range(len(columns))))).to_pandas()
    text_cells = text_cells.set_axis(range(len(columns)), axis=1).set_axis(pd.RangeIndex(1, len(rows) + 1))
    head = text_cells.head(HEAD_ROWS).to_numpy().tolist()
    return Grid(layout, head, iter([Piece(text_cells, {})]), tuple(codes))
