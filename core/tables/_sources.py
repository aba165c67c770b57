"""Split a text file into rows of text cells. Nothing here knows what a cell means."""

import codecs
import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.errors import InputError, Notice, quoted
from core.tables._numbers import is_number

MOST_BYTES = 500 * 2**20
MOST_COLUMNS = 5_000
_COMMON_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030", "cp932")
ENCODINGS = (*_COMMON_ENCODINGS, "cp1250", "cp1251", "cp950", "cp949")
# In order of preference: where a comma and another mark both fit, the comma is a decimal mark.
SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Bar", ",": "Comma", " ": "Space"}
HEAD_ROWS = 120
_HEAD_BYTES = 8 * 2**20
_BLOCK_BYTES = 8 * 2**20


@dataclass
class Layout:
    """What was assumed in reading a file, and what was set aside."""

    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    header_row: int = 1
    """Counted from 1, as a spreadsheet does; 0 means that the file has no header."""
    decimal: str | None = "."
    orders: dict[str, list[str]] = field(default_factory=dict)
    """The levels of the columns that the file itself says are ordered, lowest first."""
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class Piece:
    """Consecutive rows, indexed by their number in the file. `ragged` holds those of another length."""

    cells: pd.DataFrame
    ragged: dict[int, list[str]]


@dataclass(frozen=True)
class Grid:
    """A file's first rows, to find the header in, and then all of its rows."""

    layout: Layout
    head: list[list[str]]
    pieces: Iterator[Piece]
    text_columns: tuple[int, ...] | None = None
    """Where a workbook holds digits as text. None for a text file, whose cells have no types."""


def check_width(width: int) -> None:
    """Refuse a table of too many columns."""
    if width > MOST_COLUMNS:
        raise InputError(
            f"The table has {width:,} columns; the limit is {MOST_COLUMNS:,}. Remove those not needed."
        )


def _split(text: str, separator: str) -> list[list[str]]:
    lines = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return list(islice(lines, HEAD_ROWS))
    except csv.Error as error:
        raise InputError(
            f"Line {lines.line_num} ends a cell of over 131,072 characters. Look for an unclosed quote above it."
        ) from error


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest length among rows of several cells, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _choose_separator(text: str) -> str:
    if declared := re.match(r'"?sep=(.)"?\s*[\r\n]', text, re.IGNORECASE):
        return declared[1]
    first, *rest = text[:20_000].splitlines()[:HEAD_ROWS]
    # Names hold spaces too, so spaces part only rows that are alike in length and hold several numbers.
    spaced = [line.split() for line in (first, *rest[:20]) if line.strip()]
    alike = len(spaced) > 2 and len(set(map(len, spaced))) == 1 and not re.search("[\t;|]|, ", "".join(rest))
    if alike and "," not in first and all(sum(map(is_number, row)) > 1 for row in spaced[1:]):
        return " "
    marks = [mark for mark in SEPARATORS if mark != " "]
    # One column of numbers with decimal commas.
    if "," not in first and all(re.fullmatch(r"\s*-?[\d.]*(,\d+)?\s*", line) for line in rest):
        return next((mark for mark in marks if mark in first), ";")
    return max(marks, key=lambda mark: _usual_width(_split(text, mark))[1])


def encoding_of(data: bytes) -> str | None:
    """The likeliest of `ENCODINGS`, or None for bytes that are no text."""
    candidates: tuple[str, ...] = _COMMON_ENCODINGS
    # Lines of plain numbers say nothing about the encoding, and drown the few that do. UTF-16 has no such lines.
    if b"\0" not in data[:1000]:
        if data.isascii():
            data, candidates = data[:10_000], ("utf-8",)
        else:
            data = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), 2000))
    # A degree sign and a letter or two fit any of the rarer encodings as well as they fit Windows-1252.
    if len(set(data[:100_000]) - set(range(129)) - set("°±²µ".encode("cp1252"))) >= 4:
        candidates = ENCODINGS
    return chardet.detect(
        data,
        include_encodings=candidates,
        max_bytes=_HEAD_BYTES,
        compat_names=False,
        no_match_encoding=candidates[0] if data.isascii() else "cp1252",
    )["encoding"]


def _telling_bytes(file: pa.NativeFile, start: bytes) -> bytes:
    """The first stretch of a file that has more than ASCII, however far down that is."""
    block = start
    while block.isascii() and b"\0" not in block and (later := file.read(_HEAD_BYTES)):
        block = block[-1000:] + later
    return block


def text_grid(file: pa.NativeFile, encoding: str | None, separator: str | None, stack: ExitStack) -> Grid:
    """The rows of a CSV or TSV file. They can be read until `stack` closes."""
    start, notices = file.read(_HEAD_BYTES), []
    if not encoding:
        encoding = encoding_of(_telling_bytes(file, start))
        if encoding is None:
            raise InputError("The file is not a table. Save it as CSV, TSV, Excel or Parquet.")
        if not encoding.startswith("utf"):
            notices.append(
                Notice("encoding", f"Read as {encoding}. If letters look wrong, choose the encoding.", "info")
            )
    file.seek(0)
    try:
        text = start.decode(encoding, errors="replace").lstrip("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"Unknown encoding '{encoding}'. Try one of {quoted(ENCODINGS, 12)}.") from error
    if not text.strip():
        raise InputError("The file is empty. It needs a row of column names and at least one row of data.")
    separator = separator or _choose_separator(text)
    if len(separator) != 1 or not separator.isascii() or separator in '\r\n"\0':
        raise InputError(f"The separator must be one character, such as ',' or ';', not '{separator}'.")
    head = _split(text, separator)
    check_width(max(map(len, head)))
    pieces = _text_pieces(file, encoding, separator, _usual_width(head)[0], f'{separator} "' in text, stack)
    return Grid(Layout(encoding, separator, notices=notices), head, pieces)


def _in_utf8(file: pa.NativeFile, encoding: str, stack: ExitStack) -> pa.NativeFile:
    """Arrow could transcode as it reads, but would call Python's codec from its own thread."""
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        return file
    blocks = codecs.iterdecode(iter(lambda: file.read(_BLOCK_BYTES), b""), encoding)
    if file.size() <= 8 * _BLOCK_BYTES:
        return pa.BufferReader(b"".join(block.encode() for block in blocks))
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "utf-8.csv")
    with path.open("wb") as copy:
        copy.writelines(block.encode() for block in blocks)
    return stack.enter_context(pa.OSFile(str(path)))


def _text_pieces(
    file: pa.NativeFile, encoding: str, separator: str, width: int, spaced_quotes: bool, stack: ExitStack
) -> Iterator[Piece]:
    ragged: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    last = 0
    try:
        for batch in pyarrow.csv.open_csv(
            _in_utf8(file, encoding, stack),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        ):
            cells = batch.to_pandas().set_axis(range(width), axis=1)
            numbers = pd.RangeIndex(last + 1, last + 1 + len(cells) + len(ragged)).difference(list(ragged))
            cells.index = numbers[: len(cells)]
            last = cells.index[-1] if len(cells) else last
            if spaced_quotes:
                cells = cells.apply(lambda column: column.str.replace(r'^ +"(.*)"$', r"\1", regex=True))
            passed = [number for number in ragged if number < last]
            yield Piece(cells, {number: _split(ragged.pop(number), separator)[0] for number in passed})
    except (UnicodeError, pa.ArrowInvalid) as error:
        cause = (
            "is not all in that encoding"
            if re.search("UTF8|codec", str(error))
            else "has a quote that never closes"
        )
        raise InputError(
            f"The file, read as {encoding}, {cause}. Choose its encoding, or save it again as UTF-8 CSV."
        ) from error
    if ragged:
        rest = {number: _split(text, separator)[0] for number, text in ragged.items()}
        yield Piece(pd.DataFrame(columns=range(width), dtype="str"), rest)
