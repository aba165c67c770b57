"""Dates as people write them."""

import re

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables._numbers import (
    BLANKS_AMONG_NUMBERS,
    as_numbers,
    holds_numbers,
    parse_numbers,
    place,
    row_numbers,
    some_cells,
)

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})[-/.](?:\d{4}|\d{2})"
_CJK_DATE = (r"^(\d{4})年(\d+)月(\d+)日", r"\1-\2-\3")
_VERSION = re.compile(r"\d\.\d+\.\d\d?|\d+\.\d\.\d\d?")
_DIGITS = re.compile(r"(?:19[5-9]|20[0-9])\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|{_YEAR_LAST}|\d{{1,2}}(?:st|nd|rd|th)?[- ]{_MONTH}[-, ]+\d{{2,4}}"
    rf"|{_MONTH} \d{{1,2}}(?:st|nd|rd|th)?,? \d{{4}}|{_MONTH}[- ]\d{{4}}|(?:19|20)\d\d-(?:0[1-9]|1[0-2]))"
    rf"(?:[t, ]+\d{{1,2}}:\d{{2}}.*)?",
    re.IGNORECASE,
)


def _tidy(cells: pd.Series) -> pd.Series:
    text = (
        cells.astype("str")
        .str.strip()
        .str.replace(r"^(\d{8})\.0$", r"\1", regex=True)
        .str.replace(*_CJK_DATE, regex=True)
    )
    return text.mask(text.str.lower().isin(BLANKS_AMONG_NUMBERS))


def _is_named_date(cells: pd.Series) -> bool:
    return bool(re.search(r"(?<![a-z])(date|datum)(?![a-z])|日期", str(cells.name).lower()))


def _holds_serials(cells: pd.Series) -> bool:
    """Whether a column named as dates holds the day numbers that a spreadsheet shows when their format is lost."""
    if not _is_named_date(cells) or not holds_numbers(cells):
        return False
    days = parse_numbers(cells).values
    return not ((days < 20_000) | (days > 80_000)).any()


def _holds_digits(cells: pd.Series) -> bool:
    """Whether a column holds dates written as 20240103."""
    for about in (2, 100):
        some = {cell.removesuffix(".0") for cell in some_cells(cells, about)}
        if not all(map(_DIGITS.fullmatch, some)):
            return False
    return len(some) > 3


def holds_dates(cells: pd.Series) -> bool:
    """Whether a column is meant as dates. Ask this before `holds_numbers`."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return False
    if cells.dtype.kind == "M" or _holds_serials(cells) or _holds_digits(cells):
        return True
    if cells.dtype.kind in "biufm":
        return False
    some = some_cells(cells, 30) or some_cells(cells.dropna(), 30)
    if sum(bool(_DATE.fullmatch(re.sub(*_CJK_DATE, cell))) for cell in some) <= 0.8 * len(some):
        return False
    # 1.2.10 is a version. A date with a short year has its zeros, as in 01.02.10, or a name that says so.
    return _is_named_date(cells) or not any(map(_VERSION.fullmatch, some))


def as_dates(cells: pd.Series) -> pd.Series:
    """A column as timestamps in UTC. Day and month must be told apart by the column's own cells."""
    if cells.dtype.kind == "M":
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    if _holds_serials(cells):
        days = pd.Series(as_numbers(cells), index=cells.index)
        return pd.to_datetime(days, unit="D", origin="1899-12-30").dt.as_unit("us")
    # Dates repeat, so each spelling is read once.
    distinct = cells.set_axis(pd.Index(row_numbers(cells), name="row")).drop_duplicates()
    dates = _read_dates(distinct).to_numpy()[pd.factorize(cells, use_na_sentinel=False)[0]]
    return pd.Series(dates, index=cells.index, name=cells.name)


def _read_dates(cells: pd.Series) -> pd.Series:
    text = _tidy(cells)
    year_last = text.str.match(_YEAR_LAST + r"\b").to_numpy(dtype=bool)
    parts = np.array([re.findall(_YEAR_LAST, cell)[0] for cell in text[year_last].unique()]).reshape(-1, 3)
    first, second = parts[:, 0].astype(int), parts[:, 2].astype(int)
    # Nobody writes the month first with full stops.
    day_first, month_first = (first > 12).any() or (parts[:, 1] == ".").any(), (second > 12).any()
    if day_first == month_first and (first != second).any():
        at = int(year_last.argmax())
        raise InputError(
            f"{place(cells, at)}: in dates such as '{cells.iloc[at]}', either number could be the month. "
            "Write them as year-month-day."
        )
    dates = pd.to_datetime(text.mask(year_last), format="mixed", errors="coerce", utc=True)
    if year_last.any():
        others = pd.to_datetime(
            text.where(year_last), format="mixed", dayfirst=day_first, errors="coerce", utc=True
        )
        dates = others.where(year_last, dates)
    if (wrong := (dates.isna() & text.notna()).to_numpy()).any():
        at = int(wrong.argmax())
        raise InputError(
            f"{place(cells, at)}: expected a date, found '{cells.iloc[at]}'. Write it as year-month-day."
        )
    return dates.dt.tz_localize(None)


def as_times(cells: pd.Series) -> np.ndarray:
    """A column of dates or numbers as floats that sort in time order. No cell may be empty."""
    if holds_numbers(cells):
        times = as_numbers(cells)
    else:
        times = (as_dates(cells) - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    if np.isnan(times).any():
        raise InputError(f"{place(cells, int(np.isnan(times).argmax()))}: the time is empty. Fill it in.")
    return times
