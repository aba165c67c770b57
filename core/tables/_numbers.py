"""Numbers as people write them: decimal commas, thousands marks, currency signs and 'n/a'."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError

# Empty in any column. 'None' and 'NA' are missing from this list because products have such options.
BLANKS = frozenset(
    {"", "n/a", "nan", "null", "?", "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    # A spreadsheet writes its errors in its own language.
    | {
        "#nv",
        "#wert!",
        "#bezug!",
        "#zahl!",
        "#valeur!",
        "#nombre!",
        "#n/d",
        "#valore!",
        "#¡valor!",
        "#¡div/0!",
    }
)
BLANKS_AMONG_NUMBERS = BLANKS | {"na", "n.a.", "n.a", "k.a.", "none", "-", "--", "–", "—", ".", "*", "<na>"}

_MOST_OPTIONS = 11
_SIGNS = "%$€£¥"
_IN_PERCENT = re.compile(r"%|pct|percent", re.IGNORECASE)
_EXPONENT = r"(?:e[+-]?\d+)?"
_WITH_POINT = rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}})(?:\.\d*)?|\.\d+){_EXPONENT}"
_WITH_COMMA = rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d+)?|,\d+){_EXPONENT}"
_SPACED = r"[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?"
_NUMBER = re.compile(f"{_WITH_POINT}|{_WITH_COMMA}|{_SPACED}", re.IGNORECASE)
_CLOCK = r"-?(?:\d{1,4}:)?\d{1,4}:[0-5]\d(?:[.,]\d+)?"
_WITH_UNIT = re.compile(r"[+-]?[\d.,]+ ?([^\W\d_][^\d\s]{0,7}|°[CF]?)")


@dataclass(frozen=True)
class Parsed:
    """A column read as numbers. `values` is NaN where a cell is empty, `stray` or `ambiguous`."""

    values: np.ndarray
    stray: np.ndarray
    ambiguous: np.ndarray


def row_numbers(table: pd.DataFrame | pd.Series) -> np.ndarray:
    """Rows as their user counts them: a table read from a file carries the file's numbers, others count from 1."""
    return table.index.to_numpy() if table.index.name == "row" else np.arange(1, len(table) + 1)


def place(cells: pd.Series, position: int) -> str:
    """Where a cell is, for a message."""
    return f"Column '{cells.name}', row {row_numbers(cells)[position]}"


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return _NUMBER.fullmatch(cell.strip()) is not None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of some cells show beyond doubt."""
    lead = 0
    for cell in (cell.strip().strip(_SIGNS).strip() for cell in cells):
        lead += bool(re.fullmatch(_WITH_POINT, cell, re.I)) - bool(re.fullmatch(_WITH_COMMA, cell, re.I))
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(cells: pd.Series, high: float = np.nan) -> Parsed:
    """Read every cell that can be read. `cells.attrs['decimal']` is the file's mark, None if it shows none.

    `high` is the largest value that a model learned for the column, and tells the unit of a percentage.
    """
    nowhere = np.zeros(len(cells), dtype=bool)
    if cells.dtype.kind in "biuf":
        return Parsed(cells.to_numpy(dtype=float, na_value=np.nan), nowhere, nowhere)
    if cells.dtype.kind == "m":
        return Parsed(cells.dt.total_seconds().to_numpy(), nowhere, nowhere)
    text, mark = cells.astype("str"), cells.attrs.get("decimal", ".")
    # Most columns are plain numbers, which Arrow reads many times faster than the general rules below.
    plain = pa.array(text.array)
    if mark == "." or not pc.any(pc.match_substring(plain, ".")).as_py():
        plain = pc.replace_substring(plain, ",", ".") if mark == "," else plain
        with suppress(pa.ArrowInvalid):
            empty = pc.equal(plain, "")
            plain = pc.if_else(empty, None, plain) if pc.any(empty).as_py() else plain
            return Parsed(plain.cast(pa.float64()).to_numpy(zero_copy_only=False), nowhere, nowhere)
    codes, spellings = pd.factorize(text.fillna(""))
    parsed = _parse_spellings(pd.Series(spellings), mark)
    values = parsed.values
    if any("%" in cell or "％" in cell for cell in spellings[~np.isnan(values)][:1]):
        # 12% is 0.12, unless the column's name gives percent as its unit. What a model learned overrules the name.
        is_named_so = bool(_IN_PERCENT.search(str(cells.name)))
        learned_shares = (high <= 1) & (np.abs(values) > 10 * high)
        values = np.where((high > 10) | (is_named_so & ~learned_shares), values, (values / 100).round(14))
    return Parsed(values[codes], parsed.stray[codes], parsed.ambiguous[codes])


def matches(text: pd.Series, pattern: str) -> np.ndarray:
    """As `str.fullmatch`, which for a pattern with digit classes would visit each cell in Python."""
    return np.asarray(pc.match_substring_regex(pa.array(text.array), f"^(?:{pattern})$"))


def _parse_spellings(text: pd.Series, mark: str | None) -> Parsed:
    # Arrow's normalisation, because pandas' visits each cell in Python.
    text = pd.Series(pc.utf8_normalize(pa.array(text.array), "NFKC"), dtype="str")
    text = text.str.replace("\x00", "").str.strip().str.lower().str.replace("−", "-")
    blank = text.isin(BLANKS_AMONG_NUMBERS).to_numpy()
    for sign in _SIGNS:
        # Only a sign that every cell carries can go: '12%' beside '0.12' has no one reading.
        if text[~blank].head(1).str.contains(sign, regex=False).any():
            if text[~blank].str.contains(sign, regex=False).all():
                text = text.str.replace(sign, "").str.strip()
            break
    text = text.mask(matches(text, _SPACED), text.str.replace("[ '’]", "", regex=True))

    point, comma = matches(text, _WITH_POINT), matches(text, _WITH_COMMA)
    shows_point, shows_comma = (point & ~comma).any(), (comma & ~point).any()
    has_comma = text.str.contains(",", regex=False).to_numpy()
    either = point & comma & (has_comma | text.str.contains(".", regex=False).to_numpy())
    own_mark = mark if shows_point == shows_comma else "." if shows_point else ","
    use_comma = comma & (~point | (own_mark == ","))
    if mark == ".":
        # One hand-typed '1,5' does not turn its neighbour 1.234 into a thousand.
        use_comma &= has_comma | ~point
    ambiguous = either & ((own_mark is None) | (shows_point & shows_comma & has_comma))

    plain = text.str.replace(",", "").mask(use_comma, text.str.replace(".", "").str.replace(",", "."))
    readable = (point | comma | matches(text, "[+-]?inf(?:inity)?")) & ~ambiguous
    values = pa.array(plain.where(readable).array).cast(pa.float64()).to_numpy(zero_copy_only=False)
    if (clock := matches(text, _CLOCK)).any():
        values = values.copy()
        values[clock] = [_seconds(cell) for cell in text[clock]]
    return Parsed(values, ~(readable | blank | ambiguous | clock), ambiguous)


def _seconds(clock: str) -> float:
    parts = reversed(clock.lstrip("-").replace(",", ".").split(":"))
    seconds = sum(float(part) * 60**power for power, part in enumerate(parts))
    return -seconds if clock.startswith("-") else seconds


def as_numbers(cells: pd.Series, high: float = np.nan) -> np.ndarray:
    """A column as finite floats, NaN where a cell is empty. Anything else raises `InputError`."""
    parsed = parse_numbers(cells, high)
    if parsed.ambiguous.any():
        at = int(parsed.ambiguous.argmax())
        raise InputError(
            f"{place(cells, at)}: the mark in '{cells.iloc[at]}' could set off decimals or thousands. "
            "Choose the decimal mark, or save the numbers without thousands marks."
        )
    wrong = parsed.stray | np.isinf(parsed.values)
    if wrong.any():
        at, others = int(wrong.argmax()), int(wrong.sum()) - 1
        raise InputError(
            f"{place(cells, at)}: expected a number, found '{str(cells.iloc[at])[:60]}'"
            + (f" ({others:,} more such cells follow)" if others else "")
            + ". Write only the number, with any unit in the column's name, or leave the cell empty."
        )
    return parsed.values


def settle_marks(cells: pd.Series, largest: float) -> pd.Series:
    """Cells without a file to show their mark, read as in a file with decimal commas: 3,927 is near 4, 8.200 is 8200.

    A program writes 3.927 with a point, so the point sets off thousands only where that gives a size near `largest`.
    """

    def settled(cell: object) -> object:
        if not (isinstance(cell, str) and re.fullmatch(r"\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*", cell)):
            return cell
        thousands = float(re.sub("[.,]", "", cell))
        return thousands if "." in cell and abs(thousands) <= 2 * largest else thousands / 1000

    return cells if cells.dtype.kind in "biufm" else cells.astype(object).map(settled)


def some_cells(cells: pd.Series, about: int) -> list[str]:
    """The filled cells among some taken from all over a column, enough to rule most kinds in or out."""
    taken = cells.array[:: max(1, len(cells) // about)].tolist()
    # An empty cell is spelled 'nan', 'None' or '<NA>', and so counts among the blanks.
    return [
        text
        for cell in taken
        if (text := str(cell).strip()).lower() not in BLANKS_AMONG_NUMBERS and cell is not pd.NaT
    ]


def holds_versions(cells: list[str]) -> bool:
    """Whether a few codes such as 2.1 and 2.10 stand side by side. As numbers they would be one."""
    counts = Counter(cells)
    if len(counts) > 30 or not all(re.fullmatch(r"[1-9]\d?\.(0|[1-9]\d?)", cell) for cell in counts):
        return False
    # Versions count on from 10 without a gap, as measurements typed by hand do not. In a list where hardly anything
    # recurs, that has to be enough.
    later = {int(cell[-2:]) for cell in counts if cell[-3] == "."}
    needed = min(3, max(counts.values()) / 3) if later and max(later) == 9 + len(later) else 3
    return any(
        cell[-2:] in (".1", ".2") and min(count, counts[cell + "0"]) >= needed
        for cell, count in counts.items()
    )


def _holds_codes(cells: list[str]) -> bool:
    """Whether leading zeros, or more digits than a float holds, mark codes that must come back as written."""
    distinct = set(cells)
    plain = {cell for cell in distinct if cell.isdigit()}
    dotted = len(distinct) <= 30 and all(cell.replace(".", "", 1).isdigit() for cell in distinct)
    return (dotted or plain == distinct) and any(
        len(cell) > 15 or (cell[0] == "0" and len(cell) > 1) for cell in plain
    )


def _holds_stamps(cells: list[str]) -> bool:
    """Whether cells are times of day, as a log has them, rather than durations."""
    if len(cells) < 4 or not all(re.fullmatch(_CLOCK, cell) for cell in cells):
        return False
    # A log starts hours into the day, and steps back only at midnight.
    rises = np.diff([_seconds(cell) for cell in cells]) > 0
    return int(cells[0].split(":")[0]) >= 5 and rises.mean() > 0.9


def _none_is_an_option(cells: pd.Series, some: list[str]) -> bool:
    """Whether 'None' is one of a few choices, as in 'None, 1 or 2 buttons', rather than a gap."""
    if len(set(some)) > _MOST_OPTIONS or "0" in some or not all(map(str.isdigit, some)):
        return False
    counts = cells.value_counts().head(2 * _MOST_OPTIONS)
    none = sum(count for cell, count in counts.items() if str(cell).strip().lower() == "none")
    return bool(none >= max(2, counts.mean() / 2))


def holds_numbers(cells: pd.Series) -> bool:
    """Whether a column is meant as numbers, even if some cells are mistyped."""
    if cells.dtype.kind in "biufmM":
        return cells.dtype.kind in "iufm"
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    some = some_cells(cells, 300)
    if _holds_codes(some) or holds_versions(some) or _holds_stamps(some) or _none_is_an_option(cells, some):
        return False
    if some and all(map(_NUMBER.fullmatch, some)):
        return True
    # Measurements that carry their unit are mistyped numbers, not names. A few sizes, such as '10 kg', can be names.
    units = Counter(found[1] for cell in set(some) if (found := _WITH_UNIT.fullmatch(cell)))
    if max(units.values(), default=0) > max(12, len(set(some)) / 2):
        return True
    if len(some) > 50 and sum(bool(re.match(r"\W*\d", cell)) for cell in some) < len(some) / 4:
        return False
    parsed = parse_numbers(cells)
    numeric = ~np.isnan(parsed.values) | parsed.ambiguous
    strays = cells[parsed.stray].astype("str")
    if len(strays) == 0 or len(strays) >= numeric.sum():
        return len(strays) == 0 and bool(numeric.any())
    # Survey scales label their ends ('7 - Elegant'), and counts end in an open class ('5+').
    if strays.str.match(r"\s*\d+\s*(?:\+|[-–:=(]\s*[^\d\s])").all():
        return False
    # Postal and article codes: digits of one length beside codes that start with a letter.
    lengths = cells[numeric].astype("str").str.strip().str.len()
    if lengths.min() == lengths.max() > 3 and strays.str.fullmatch(r"[A-Z]{1,3}[- ]?\d[A-Z\d -]*").all():
        return not cells[numeric].astype("str").str.strip().str.isdigit().all()
    few = len(strays) <= max(2, 0.02 * numeric.sum())
    return few or (
        len(pd.unique(parsed.values[numeric])) > 12 and strays.nunique() <= max(5, 0.1 * numeric.sum())
    )
