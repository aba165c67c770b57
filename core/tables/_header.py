"""Find the header among a file's first rows: below titles and export details, above units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from core.errors import InputError
from core.tables._labels import tidy_text
from core.tables._numbers import BLANKS_AMONG_NUMBERS, is_number
from core.wording import unique_name


@dataclass(frozen=True)
class Header:
    """Row numbers count from 1. `row` is 0 when the data starts without a header."""

    row: int
    first_data_row: int
    cells: list[str]
    groups_row: int = 0
    """The row above `row`, if the names were joined from both."""


def _filled(row: list[str]) -> dict[int, str]:
    return {position: cell.strip() for position, cell in enumerate(row) if cell.strip()}


def find_header(head: list[list[str]], given: int | None) -> Header:
    """The header that was asked for, or the likeliest one."""
    rows = {number: filled for number, row in enumerate(head, 1) if (filled := _filled(row))}
    if not rows:
        raise InputError("The file is empty. It needs a row of column names and at least one row of data.")
    if given and given not in rows:
        raise InputError(
            f"Row {given} cannot be the header: it is empty, or not among the first {len(head)} rows."
        )
    body = list(rows.values())[len(rows) // 2 :]
    counts = Counter(
        at for row in body for at, cell in row.items() if cell.lower() not in BLANKS_AMONG_NUMBERS
    )
    numbers = Counter(at for row in body for at, cell in row.items() if is_number(cell))
    numeric = [at for at, count in counts.items() if numbers[at] > 0.6 * count]
    used = [at for at, count in counts.items() if count > 1 or len(body) < 4]

    row = given if given is not None else _likeliest(rows, used, numeric)
    if row == 0:
        return Header(0, min(rows), [""] * max(map(len, head)))
    first = row + 1
    below = [number for number in rows if number > row]
    for number in below[: min(2, len(below) - 1)]:
        if not (
            _describes_columns(rows[number], numeric) or rows[number].get(0, "").startswith('{"ImportId"')
        ):
            break
        first = number + 1
    # The header may have been found in either of its two rows.
    for lower in (row, row + 1) if given is None else ():
        if (
            lower < first
            and lower - 1 in rows
            and lower in rows
            and _share_names(rows[lower - 1], rows[lower], used)
        ):
            return Header(lower, first, _joined(head[lower - 2], head[lower - 1]), lower - 1)
    return Header(row, first, head[row - 1])


def _share_names(upper: dict[int, str], lower: dict[int, str], used: list[int]) -> bool:
    """Whether it takes both rows to name the columns, as a question does with the sub-headings under it."""
    spans = any(at not in upper and at - 1 in lower and at in lower for at in used)
    # A name that is merged over both rows stands in each.
    lacks = any(at in upper and lower.get(at, upper[at]) == upper[at] for at in used)
    lacks = lacks or len(set(lower.values())) < len(lower)
    return spans and lacks and len(set(upper.values())) > 1 and not any(map(is_number, upper.values()))


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    names, group = [], ""
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        group = above or (group if below else "")
        # SurveyMonkey writes this word under a question that has no parts.
        is_part = below not in ("", group, "Response")
        names.append(f"{group} - {below}" if group and is_part else group or below)
    return names


def _likeliest(rows: dict[int, dict[int, str]], used: list[int], numeric: list[int]) -> int:
    def spans(row: dict[int, str]) -> bool:
        # A table saved with its index leaves the first name empty.
        named = sum(at in row for at in used) + (0 in used and 0 not in row and len(used) > 1)
        return named >= 0.8 * len(used) and len(row) > 0

    # Qualtrics puts codes above the questions, and only the questions say what a column holds.
    if {"StartDate", "ResponseId"} & set(rows.get(1, {}).values()) and {"Start Date", "Response ID"} & set(
        rows.get(2, {}).values()
    ):
        return 2

    def is_data(row: dict[int, str]) -> bool:
        return sum(is_number(row.get(at, "")) for at in numeric) > len(numeric) / 2

    wide = [number for number, row in rows.items() if spans(row) and not re.match("```|sep=", row.get(0, ""))]
    if not wide:
        return max(list(rows)[:10], key=lambda number: len(rows[number]))
    if numeric and is_data(rows[wide[0]]):
        above = [number for number in rows if number < wide[0] and len(rows[number]) > max(1, len(used) / 3)]
        if above:
            return above[-1]
        values = [rows[wide[0]].get(at, "") for at in sorted(numeric)]
        # Years, wavelengths and column numbers can be names; they rise from left to right.
        rising = [float(value) for value in values if re.fullmatch(r"\d+(\.\d+)?", value)]
        if len(rising) > 1 and len(rising) >= len(values) - 1 and rising == sorted(set(rising)):
            return wide[0]
        worded = any(
            re.search(r"[^\W\d_]", value) and not is_number(value)
            for value in values
            if value.lower() not in BLANKS_AMONG_NUMBERS
        )
        if not worded and len(rows) > 1 and all(is_data(rows[number]) for number in wide[1:3]):
            return 0

    data = next((number for number in wide[1:] if numeric and is_data(rows[number])), None)
    candidates = [number for number in wide if number < data] if data else wide[:2]
    # Export details as wide as the table end at an empty row.
    for number in reversed(candidates[1:] if data else []):
        if number - 1 not in rows and _describes_columns(rows[number], numeric, alone=True):
            return number
    # Group names above the header repeat themselves.
    distinct = [len(set(rows[number].values())) for number in candidates[:2]]
    repeats = len(distinct) == 2 and distinct[0] < 0.75 * distinct[1]
    return (
        candidates[1]
        if repeats and _describes_columns(rows[candidates[1]], numeric, alone=True)
        else candidates[0]
    )


def _describes_columns(row: dict[int, str], numeric: list[int], alone: bool = False) -> bool:
    """Whether a row has words, such as units, where the data has numbers."""
    if all(re.fullmatch(r"[-–—:\[\]() ]+", cell) for cell in row.values()):
        return True
    cells = [row[at] for at in numeric if row.get(at, "").lower() not in BLANKS_AMONG_NUMBERS]
    if not cells or any(is_number(cell) or re.match(r"[<>~$€£¥+-]*\d(?!/)", cell) for cell in cells):
        return False
    # One word in an otherwise ordinary row is a mistyped cell.
    return (
        alone
        or len(cells) > 1
        or row.keys() <= set(numeric)
        or cells[0][0] in "(["
        or len(set(row.values())) == 1
    )


def column_names(cells: list[str]) -> list[str]:
    """Header cells as distinct names: an empty one is named by its position and a repeated one is numbered."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        names[unique_name(tidy_text(cell) or f"Column {position}", names)] = None
    return list(names)
