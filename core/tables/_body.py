"""Keep the rows below the header that are data, and account for every other one."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.tables._header import Header, column_names
from core.tables._labels import label_key
from core.tables._numbers import is_number
from core.tables._sources import Grid, Piece

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?|summe:?|gesamt:?|合计|总计|合計")
_NOTE = re.compile(r"\*|(notes?|source|exported|generated|hinweis|quelle)\b", re.IGNORECASE)
_TAIL_ROWS = 6


class Body:
    """The data rows of a grid, piece by piece. The layout's notices are complete after the last piece."""

    def __init__(self, grid: Grid, header: Header) -> None:
        self._grid, self._header = grid, header
        self._names = column_names(header.cells)
        self._titles = pd.Series([bool(title.strip()) for title in header.cells], self._names)
        self._left_out: dict[str, list[int]] = defaultdict(list)
        self._short: dict[int, int] = {}
        self._unused: list[str] | None = None

    def __iter__(self) -> Iterator[pd.DataFrame]:
        # The last rows wait for the end of the file, where totals and footnotes show themselves.
        held: pd.DataFrame | None = None
        for piece in self._grid.pieces:
            rows = self._data_rows(self._squared(piece))
            if held is not None and len(rows) > _TAIL_ROWS:
                yield self._finished(held)
                held = None
            held = rows if held is None else pd.concat([held, rows])
        if held is None or len(held := self._without_footer(held)) == 0:
            raise InputError("The file has column names but no rows of data below them.")
        last = self._finished(held)
        self._report()
        yield last

    def _squared(self, piece: Piece) -> pd.DataFrame:
        """Rows below the header, each exactly as wide as the header."""
        width, first = len(self._names), self._header.first_data_row
        cells = piece.cells[piece.cells.index >= first]
        ragged = {number: row for number, row in piece.ragged.items() if number >= first}
        overflowing = cells.index[~_all_empty(cells.iloc[:, width:])]
        ragged |= {number: cells.loc[number].tolist() for number in overflowing[:1]}
        for number, row in sorted(ragged.items()):
            if "".join(row[width:]).strip():
                raise InputError(
                    f"Line {number} has {len(row)} cells under a header of {width}. "
                    "Remove the extra cell, or put quotes around a cell that holds the separator."
                )
            # A row may omit what every row omits, such as the header's trailing separators.
            if len(row) < min(width, cells.shape[1]) and "".join(self._header.cells[len(row) :]).strip():
                self._short[number] = len(row)
        cells = cells.reindex(columns=range(width), fill_value="")
        if ragged:
            padded = [[*row, *[""] * width][:width] for row in ragged.values()]
            cells = pd.concat([cells, pd.DataFrame(padded, index=list(ragged), dtype="str")]).sort_index()
        return cells.astype("str").set_axis(self._names, axis=1)

    def _data_rows(self, cells: pd.DataFrame) -> pd.DataFrame:
        empty = _all_empty(cells)
        repeated = np.full(len(cells), self._header.row > 0 and cells.shape[1] > 1)
        for name, title in zip(self._names, self._header.cells, strict=True):
            if repeated.any():
                repeated &= (cells[name] == title).to_numpy(dtype=bool) & (not is_number(title))
        self._left_out["empty"] += cells.index[empty].tolist()
        self._left_out["a repeat of the header"] += cells.index[repeated].tolist()
        return cells[~(empty | repeated)] if (empty | repeated).any() else cells

    def _without_footer(self, cells: pd.DataFrame) -> pd.DataFrame:
        for _ in range(min(_TAIL_ROWS, len(cells) - 1)):
            number, row = cells.index[-1], cells.iloc[-1].str.strip()
            words = row[row != ""]
            label, above = words.iloc[0], cells[words.index[0]].iloc[:-1]
            is_total = _TOTAL.fullmatch(label_key(label)) and not (above.str.strip() == label).any()
            set_apart = number - 1 != cells.index[-2] and " " in label and len(row) > 2
            # A note's own commas split it into a few cells.
            is_prose = number in self._short and " " in label and not any(map(is_number, words))
            is_note = (
                len(words) == 1 and not is_number(label) and (self._short.get(number) == 1 or set_apart)
            ) or (is_prose and (set_apart or _NOTE.match(label)))
            is_stray = (
                number - 1 != cells.index[-2] and self._header.row and not self._titles[words.index].any()
            )
            if is_total and all(map(is_number, words.iloc[1:])):
                self._left_out["a total"].append(number)
            elif is_note or is_stray:
                self._check_quotes(cells.tail(1).iloc[:, :1])
                self._left_out["a note below the table"].append(number)
            else:
                break
            cells = cells.iloc[:-1]
        return cells

    def _check_quotes(self, cells: pd.DataFrame) -> None:
        """An unclosed quote swallows the rows below it into one cell."""
        separator, column = self._grid.layout.separator, cells.iloc[:, -1]
        if separator and len(self._names) > 1:
            for number, cell in column[column.str.contains("\n", regex=False)].items():
                if all(
                    line.count(separator) == len(self._names) - 1 for line in cell.splitlines()[1:3] or [""]
                ):
                    raise InputError(
                        f"Line {number} opens a quote that runs into the next rows. Close or remove it."
                    )

    def _finished(self, cells: pd.DataFrame) -> pd.DataFrame:
        self._check_quotes(cells)
        for number in cells.index.intersection(list(self._short))[:1]:
            raise InputError(
                f"Line {number} has {self._short[number]} cells under a header of {len(self._names)}. "
                "Add a separator for each empty cell, or close a quote that is open."
            )
        unnamed = self._titles.index[~self._titles]
        unused = [name for name in unnamed if _all_empty(cells[[name]]).all()]
        self._unused = unused if self._unused is None else self._unused
        if late := [name for name in self._unused if name not in unused]:
            raise InputError(
                f"{late[0]} has no name but has cells after line {cells.index[0]}. Name it or empty it."
            )
        cells = cells.drop(columns=self._unused).rename_axis("row")
        layout, text = self._grid.layout, self._grid.text_columns
        cells.attrs = {"decimal": layout.decimal, "separator": layout.separator}
        if text is not None:
            cells.attrs["text"] = [self._names[at] for at in text]
        return cells

    def _report(self) -> None:
        header, layout = self._header, self._grid.layout
        for number, row in enumerate(self._grid.head[: header.first_data_row - 1], 1):
            if number not in (header.row, header.groups_row) and "".join(row).strip():
                self._left_out["above the header" if number < header.row else "units or descriptions"].append(
                    number
                )
        layout.notices += [left_out(numbers, reason) for reason, numbers in self._left_out.items() if numbers]
        if header.row == 0:
            layout.notices.append(
                Notice("no_header", "The file has no header, so its columns are named by position.")
            )
        titles = [title.strip() for title in header.cells if title.strip()]
        if twice := pd.Index(titles)[pd.Index(titles).duplicated()].unique().tolist():
            layout.notices.append(
                Notice("repeated_names", f"Columns named {quoted(twice)} repeat; later ones are numbered.")
            )


def left_out(numbers: list[int], reason: str) -> Notice:
    """The notice that accounts for some rows."""
    rows = ("Row " if len(numbers) == 1 else "Rows ") + quoted(sorted(numbers)).replace("'", "")
    return Notice("rows_left_out", f"{rows} left out: {reason}.", "info")


def _all_empty(cells: pd.DataFrame) -> np.ndarray:
    empty = np.ones(len(cells), dtype=bool)
    for _, column in cells.items():
        if empty.any():
            empty &= (column.str.strip() == "").to_numpy(dtype=bool)
    return empty
