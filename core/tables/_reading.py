"""From a path or an open file to a table, as text cells or with typed columns."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa

from core.errors import InputError, Notice
from core.tables._body import Body, left_out
from core.tables._column import Kind
from core.tables._header import find_header
from core.tables._meanings import Reading, typed
from core.tables._numbers import as_numbers, decimal_mark, holds_numbers
from core.tables._parquet import PARQUET_SIGNATURE, parquet_rows
from core.tables._sources import MOST_BYTES, Layout, text_grid
from core.tables._strays import total_rows
from core.tables._workbooks import WORKBOOK_SIGNATURES, workbook_grid

MOST_ROWS = 2_000_000
_MOST_CELLS = 250_000_000
_AUTOMATIC = Reading()
Source = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Loaded:
    """A table indexed by the file's row numbers, and what was assumed in reading it."""

    table: pd.DataFrame
    layout: Layout


def _arrow_file(source: Source) -> pa.NativeFile:
    """Arrow reads ahead in a thread of its own. If that called into Python, an error could hang the exit."""
    if not isinstance(source, str | os.PathLike):
        if source.seekable():
            source.seek(0)
        return pa.BufferReader(source.read(MOST_BYTES + 1))
    try:
        with Path(source).open("rb") as file:
            return pa.OSFile(os.fspath(source)) if file.seekable() else _arrow_file(file)
    except OSError as error:
        raise InputError(f"Cannot open '{source}': {error.strerror}.") from error


@contextmanager
def stream_cells(
    source: Source, reading: Reading = _AUTOMATIC, *, any_size: bool = False
) -> Iterator[tuple[Layout, Iterator[pd.DataFrame]]]:
    """A file's layout and its rows in pieces, every cell as written. `any_size` lifts the limit on text files.

    Each piece's `attrs` tell `to_csv` and `to_excel` how the file spelled its cells.
    """
    if reading.decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not '{reading.decimal}'.")
    with ExitStack() as stack:
        file = stack.enter_context(_arrow_file(source))
        signature = file.read(4)
        file.seek(0)
        is_workbook = signature in WORKBOOK_SIGNATURES
        streams = any_size and isinstance(file, pa.OSFile) and not is_workbook
        if file.size() > MOST_BYTES and not streams:
            raise InputError(
                f"The file is over {MOST_BYTES // 2**20} MB, the limit. Use fewer rows or columns."
            )
        if signature == PARQUET_SIGNATURE:
            layout = Layout()
            yield layout, parquet_rows(file, layout)
            return
        if is_workbook:
            grid = workbook_grid(file.read(), reading.sheet, reading.decimal)
        else:
            grid = text_grid(file, reading.encoding, reading.separator, stack)
        header, layout = find_header(grid.head, reading.header_row), grid.layout
        layout.header_row = header.row
        if not is_workbook:
            shown = decimal_mark(cell for row in grid.head[header.first_data_row - 1 :] for cell in row[:100])
            layout.decimal = reading.decimal or shown or ("." if layout.separator == "," else None)
        yield layout, iter(Body(grid, header))


def read_cells(source: Source, reading: Reading = _AUTOMATIC) -> Loaded:
    """A whole file with every cell as written. A batch is read so, and then by its model's schema."""
    with stream_cells(source, reading) as (layout, pieces):
        gathered, rows = [], 0
        for piece in pieces:
            gathered.append(piece)
            rows += len(piece)
            if rows > (most := min(MOST_ROWS, _MOST_CELLS // max(1, piece.shape[1]))):
                raise InputError(f"The table has over {most:,} rows, the limit. Use a sample of them.")
    return Loaded(pd.concat(gathered), layout)


def without_totals(cells: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """The cells of a file to learn from, less the rows that only sum up others, and the notice that says so."""
    if totals := total_rows(cells):
        return cells.drop(index=totals), [left_out(totals, "the sum or statistics of other rows")]
    return cells, []


def load_table(source: Source, reading: Reading = _AUTOMATIC) -> Loaded:
    """A whole file with typed columns. Numbers with a mistyped cell stay text, and fail only when used."""
    loaded = read_cells(source, reading)
    cells, layout = loaded.table, loaded.layout
    cells.attrs = {"decimal": layout.decimal}
    cells, totals = without_totals(cells)
    reading = reading.for_columns(cells.columns)
    own = {
        name: order for name, order in layout.orders.items() if reading.kinds.get(name) in (None, "ordered")
    }
    table, notices = typed(cells, replace(reading, orders={**own, **reading.orders}))
    layout.notices.extend([*totals, *notices])
    return Loaded(table, layout)


def read_table(
    source: Source,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    text: Collection[str] = (),
    kinds: Mapping[str, Kind] | None = None,
    orders: Mapping[str, Sequence[str]] | None = None,
    missing: Mapping[str, Sequence[str]] | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet table from a path or a binary file.

    Whatever is not given is worked out from the file; `Reading` describes the arguments.
    `attrs["notices"]` says what was guessed and what was left out.
    """
    reading = Reading(
        sheet, encoding, separator, header_row, decimal, kinds or {}, orders or {}, tuple(text), missing or {}
    )
    return checked(load_table(source, reading))


def checked(loaded: Loaded) -> pd.DataFrame:
    """A table of which every column may be used, so a mistyped number is refused now. Rows count from 0."""
    kinds = loaded.table.attrs.get("kinds", {})
    for name, column in loaded.table.select_dtypes("str").items():
        if kinds.get(name) == "number" or (name not in kinds and holds_numbers(column)):
            as_numbers(column)
    table = loaded.table.reset_index(drop=True)
    if table.attrs.get("decimal") != ",":
        table.attrs.pop("decimal", None)
    table.attrs["notices"] = [notice.text for notice in loaded.layout.notices]
    return table
