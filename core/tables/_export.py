"""Tables for download. No cell is altered, and a user's text stays text when a spreadsheet opens it.

A table that came from a file says in its `attrs` how to write it:
`decimal` and `separator` are the file's own, `numbers` lists the columns known to hold numbers, `text` those known
to hold text. A file with no separator had cells of its own types, such as dates, and gets them back.
"""

import io
import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from core.errors import InputError
from core.tables._numbers import matches, parse_numbers

_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
# A leading sign is harmless before a plain number, and on its own.
_FORMULA = r"^\s*(?:[=@]|[+-].*[^\d\s.,%eE+-]|[+-].*[^eE][+-])|^[\t\r]"
_MOST_CODES = 30
# How a workbook's times are spelled, how many of their last unit make a day, and their format.
_CLOCKS = ((r"\d+:\d\d:[\d.]+", 86_400, "[hh]:mm:ss"), (r"\d+:[\d.]+", 1_440, "[hh]:mm"))


def _bytes_of(text: pa.Array) -> bytes:
    return (text.buffers()[2] or pa.py_buffer(b"")).to_pybytes()


def _csv_cells(cells: pd.Series, decimal: str | None) -> pa.Array:
    if cells.dtype.kind in "iuf":
        # Spelling a number costs ten times as much as finding that it has been spelled already.
        numbers = pa.array(cells, from_pandas=True).dictionary_encode()
        spellings = numbers.dictionary.cast(pa.string())
        return (pc.replace_substring(spellings, ".", ",") if decimal == "," else spellings).take(
            numbers.indices
        )
    text = pa.chunked_array(pa.array(cells.astype("str").array)).cast(pa.string())
    text = pa.concat_arrays(text.chunks or [pa.array([], pa.string())])
    # One look at a column's bytes spares nearly all columns a pattern match on each cell.
    raw = _bytes_of(text)
    if any(mark in raw for mark in b"=@+\t\r") or (b"-" in raw and raw.strip(b"-.,0123456789")):
        escaped = pc.binary_join_element_wise("'", text, "")
        text = pc.if_else(pc.match_substring_regex(text, _FORMULA), escaped, text)
    return text


def _csv_rows(columns: list[pa.Array], separator: str) -> bytes:
    # Arrow quotes all text or none. Semicolons and tabs need quotes too, since some spreadsheets split on them.
    marks = f'";\t\r\n{separator}'.encode()
    is_plain = not any(mark in raw for raw in map(_bytes_of, columns) for mark in marks)
    options = pyarrow.csv.WriteOptions(
        include_header=False, delimiter=separator, quoting_style="none" if is_plain else "needed"
    )
    file = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, names=[""] * len(columns)), file, options)
    return file.getvalue().to_pybytes()


def _columns(table: pd.DataFrame) -> list[pd.Series]:
    # pandas would copy the table's attrs for each column.
    return [cells for _, cells in pd.DataFrame(table).items()]


def to_csv(table: pd.DataFrame, *, header: bool = True) -> bytes:
    """UTF-8 CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    decimal, separator = table.attrs.get("decimal"), table.attrs.get("separator")
    if separator in (None, " "):
        separator = ";" if decimal == "," else ","
    names = _csv_cells(pd.Series(table.columns.map(str), dtype="str"), decimal)
    head = _csv_rows([names.slice(at, 1) for at in range(len(names))], separator) if header else b""
    return head + _csv_rows([_csv_cells(cells, decimal) for cells in _columns(table)], separator)


class _Exact(float):
    """XlsxWriter writes 16 digits, one fewer than a float can need."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


def _exactly(numbers: np.ndarray) -> np.ndarray:
    """Floats as objects that XlsxWriter writes in full."""
    values = numbers.astype(object)
    is_long = np.asarray(pc.binary_length(pa.array(numbers).cast(pa.string()))) > 16
    values[is_long] = np.array(list(map(_Exact, values[is_long])), dtype=object)
    return values


def _lose_nothing(text: pd.Series, decimal: str | None) -> np.ndarray:
    """Which cells say no more than their value. 007, 12E3, +4930123 and 1.10 may be codes."""
    mark = "," if decimal == "," else r"\."
    sign = "[+-]?" if text.str.startswith("-").any() else "-?"
    whole, end = rf"{sign}(?:0|[1-9]\d{{0,14}})", r"(?:[eE][+-]\d+)?%?"
    # Among many different values, a final zero is a measurement's last digit.
    decimals = r"\d+" if text.nunique() > _MOST_CODES else r"\d*[1-9]|0"
    return matches(text, rf"{whole}(?:{mark}(?:{decimals}))?{end}")


def _excel_cells(cells: pd.Series, attrs: Mapping[str, Any]) -> tuple[list[Any], str | None]:
    """A column's values, None where empty, and their number format."""
    if cells.dtype.kind == "f":
        exact = _exactly(cells.to_numpy(dtype=float, na_value=np.nan))
        return [None if value != value else value for value in exact.tolist()], None
    if cells.dtype.kind == "b" or (cells.dtype.kind in "iu" and not (cells.abs() >= 10**15).any()):
        return cells.astype(object).where(cells.notna(), None).tolist(), None
    text = cells.astype("str").fillna("")
    values = text.astype(object).where(text != "", None).to_numpy(copy=True)
    if cells.name in attrs.get("text", ()):
        return values.tolist(), None
    was_typed = attrs.get("separator", ",") is None
    if was_typed and (dated := matches(text, r"(?:19|2\d)\d\d-\d\d-\d\d(?: [\d:.]+)?")).any():
        dates = pd.to_datetime(text[dated], format="ISO8601", errors="coerce")
        values[dated] = dates.astype(object).where(dates.notna(), text[dated]).to_numpy()
        return values.tolist(), "yyyy-mm-dd" if text[dated].str.len().max() == 10 else "yyyy-mm-dd hh:mm:ss"
    decimal = attrs.get("decimal", ".")
    text.attrs = {"decimal": decimal}
    parsed = parse_numbers(text.rename(None))
    numbers = np.isfinite(parsed.values)
    for pattern, in_a_day, number_format in _CLOCKS if was_typed else ():
        if (timed := numbers & matches(text, pattern)).any():
            values[timed] = parsed.values[timed] / in_a_day
            return values.tolist(), number_format
    # As numbers, prices would lose their sign, and times their form.
    numbers &= ~matches(text, ".*[$€£¥:].*")
    if cells.name not in attrs.get("numbers", ()):
        plain = numbers & _lose_nothing(text, decimal)
        # Two spellings of one value, such as 1.1 and 1.10, are codes however many there are.
        if text[plain].nunique() > len(pd.unique(parsed.values[plain])) and not was_typed:
            plain &= ~matches(text, r".*[.,]\d+0")
        # A sum over a column that is partly text would be silently wrong.
        is_whole = (plain == numbers).all() and not (parsed.stray | parsed.ambiguous).any()
        numbers = plain & (was_typed or is_whole)
    values[numbers] = _exactly(parsed.values[numbers])
    return values.tolist(), "0.0#%" if numbers.any() and "%" in text[numbers].iloc[0] else None


def _continuations(name: str, values: list[Any]) -> list[list[Any]]:
    """Cut text that is too long for a cell, and give its remainder as further columns with their headings."""
    long = {at: cell for at, cell in enumerate(values) if type(cell) is str and len(cell) > _EXCEL_CHARACTERS}
    columns: list[list[Any]] = []
    for start in range(_EXCEL_CHARACTERS, max(map(len, long.values()), default=0), _EXCEL_CHARACTERS):
        rest = [long.get(at, "")[start : start + _EXCEL_CHARACTERS] or None for at in range(len(values))]
        columns.append([f"{name[:200]} (part {len(columns) + 2})", *rest[1:]])
    for at, cell in long.items():
        values[at] = cell[:_EXCEL_CHARACTERS]
    return columns


def to_excel(table: pd.DataFrame) -> bytes:
    """A workbook of one sheet, in which nothing becomes a formula or a link."""
    columns, formats, continued = [], [], []
    for cells in _columns(table):
        values, number_format = _excel_cells(cells, table.attrs)
        columns.append([str(cells.name), *values])
        formats.append(number_format)
        if cells.dtype.kind not in "biuf":
            continued += _continuations(str(cells.name), columns[-1])
    if len(table) > _EXCEL_ROWS or len(columns) + len(continued) > _EXCEL_COLUMNS:
        raise InputError(
            f"A sheet holds at most {_EXCEL_ROWS:,} rows of {_EXCEL_COLUMNS:,} cells. Write CSV instead."
        )
    file = io.BytesIO()
    workbook = xlsxwriter.Workbook(file, {"nan_inf_to_errors": True, "constant_memory": True})
    sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for at, number_format in enumerate(formats):
        if number_format:
            sheet.set_column(
                at, at, len(number_format) + 4, workbook.add_format({"num_format": number_format})
            )
    # The general writer would turn '{=...}' into a formula.
    writers = {str: sheet.write_string, float: sheet.write_number, _Exact: sheet.write_number}
    for number, row in enumerate(zip(*columns, *continued, strict=True)):
        for at, cell in enumerate(row):
            if cell is not None:
                writers.get(type(cell), sheet.write)(number, at, cell, None if number else bold)
    try:
        workbook.close()
    except FileCreateError as error:
        # Its half-written archive must close now. Collected after `file`, it would print a traceback.
        traceback.clear_frames(error.args[0].__traceback__)
        raise error.args[0] from None
    return file.getvalue()
