"""What looks like data and is not: rows that sum up others, and codes that stand for a missing value."""

import re

import numpy as np
import pandas as pd

from core.errors import Notice, quoted
from core.tables._numbers import holds_numbers, parse_numbers

_SUM_WORD = r"total|totaa?l|summe|gesamt|ergebnis|\bsum\b|[合总小][计計]"
_STATISTIC = re.compile(
    r"(mean|average|avg|median|min(imum)?|max(imum)?|range|count|n|sum|total|variance|sd|cv|rsd|cpk?|ppk?"
    r"|st(an)?d(ard)?[. ]*(dev|err)?\w*|mittel(wert)?|st(andard)?abw\w*|spannweite|anzahl|summe|moyenne|[ée]cart.type"
    r"|平均值?|最[大小]值?|标准差)\W*",
    re.IGNORECASE,
)
_MOST_STATISTICS = 12
_LABEL_COLUMNS, _CHECKED_COLUMNS, _END_ROWS = 3, 8, 3
_MOST_LABELLED = 2_000
_MISSING_CODES = (-99, -999, -9999, -99999, -999999)
_POSSIBLE_CODES = (999, 9999, 99999, 999999)


def _adds_up(row: np.ndarray, others: np.ndarray, labelled: bool) -> bool:
    """Whether most of a row's numbers are the sums of the other rows', allowing for rounding."""
    filled = ~np.isnan(row)
    close = (np.abs(others.sum(axis=0, where=~np.isnan(others)) - row) <= 1e-3 * np.abs(row)) & (row != 0)
    if close.any() and not labelled:
        sizes = np.abs(np.nan_to_num(others))
        # In a series that doubles, each value is the sum of those before it, and twice the largest of them.
        halves = np.isclose(2 * sizes.max(axis=0, initial=0), np.abs(row), rtol=0.05)
        close &= (np.count_nonzero(sizes, axis=0) >= 4) & ~halves
    return bool(filled.any() and close.sum() > filled.sum() / 2)


def _statistics_at_end(cells: pd.DataFrame, values: np.ndarray) -> int:
    """How many of the last rows are labelled Mean, SD, Max and so on. A product can be called Max, so the numbers of
    one of them must bear that out."""
    count = 0
    for row in reversed(cells.iloc[-_MOST_STATISTICS:, :_LABEL_COLUMNS].to_numpy().tolist()):
        if not _STATISTIC.fullmatch(next((cell.strip() for cell in row if cell.strip()), "")):
            break
        count += 1
    if not count or len(values) - count < 3:
        return 0
    above = pd.DataFrame(values[:-count])
    statistics = [
        *above.agg(["mean", "median", "min", "max", "std"]).to_numpy(),
        above.std(ddof=0).to_numpy(),
    ]
    rounding = 0.05 * above.std().to_numpy()
    borne_out = any(
        ((np.abs(row - statistic) <= rounding) | np.isnan(row)).all()
        for row in values[-count:]
        if not np.isnan(row).all()
        for statistic in statistics
    )
    return count if borne_out else 0


def total_rows(cells: pd.DataFrame) -> list[int]:
    """The numbers of rows that sum all the others, are labelled sums of the rows above, or close with statistics."""
    numeric: dict[str, np.ndarray] = {}
    for name, column in cells.iloc[:, : 5 * _CHECKED_COLUMNS].items():
        if len(numeric) < _CHECKED_COLUMNS and holds_numbers(column):
            numeric[name] = parse_numbers(column).values
    if not numeric or len(cells) < 5:
        return []
    values, labelled = np.array(list(numeric.values())).T, np.zeros(len(cells), dtype=bool)
    values[np.abs(values) > 1e150] = np.nan
    if count := _statistics_at_end(cells, values):
        return total_rows(cells.iloc[:-count]) + cells.index[-count:].tolist()
    for name, column in cells.iloc[:, :_LABEL_COLUMNS].items():
        worded = np.isnan(numeric[name]) if name in numeric else slice(None)
        labelled[worded] |= column[worded].str.contains(_SUM_WORD, case=False).to_numpy(dtype=bool)
    is_total, start = np.zeros(len(cells), dtype=bool), 0
    for at in np.flatnonzero(labelled).tolist() if labelled.sum() <= _MOST_LABELLED else ():
        # A total on top of the table is no part of the first group.
        if at == 0 or _adds_up(values[at], values[max(start, at - 100_000) : at], True):
            is_total[at], start = at > 0, at + 1
    for at in (0, *range(len(cells) - _END_ROWS, len(cells))):
        # One number that happens to be a sum proves little, unless its row also leaves out what others say.
        odd = labelled[at] or np.sum(~np.isnan(values[at])) > 1 or (cells.iloc[at] == "").any()
        others = ~is_total & (np.arange(len(cells)) != at)
        if (
            odd
            and np.nanmax(np.abs(values[at]), initial=0) > 0
            and _adds_up(values[at], values[others], labelled[at])
        ):
            is_total[at] = True
    return cells.index[is_total].tolist()


def are_codes(
    values: np.ndarray, low: float, high: float, codes: tuple[int, ...] = _MISSING_CODES
) -> np.ndarray:
    """Which values are codes such as -999, far from a column's measurements between `low` and `high`."""
    if not (np.abs(values) >= abs(codes[0])).any():
        return np.zeros(len(values), dtype=bool)
    is_far = (values < low - 3 * (high - low)) | (values > high + 3 * (high - low))
    # A negative code stands out among positive measurements however widely they range.
    return np.isin(values, codes) & (is_far | ((values < 0) & (low >= 0)))


def _codes_in(values: np.ndarray, codes: tuple[int, ...]) -> np.ndarray:
    coded = np.isin(values, codes)
    if not coded.any() or len(rest := np.unique(values[~coded & ~np.isnan(values)])) < 2:
        return np.zeros(len(values), dtype=bool)
    return are_codes(values, rest[0], rest[-1], codes)


def without_usual_codes(columns: dict[str, pd.Series]) -> tuple[dict[str, pd.Series], list[Notice]]:
    """The columns that hold codes such as -999, emptied there. 999 can be a real price, so it is only pointed out."""
    emptied, doubted, notices = {}, [], []
    for name, column in columns.items():
        if column.dtype.kind in "if" and (np.abs(values := column.to_numpy(dtype=float)) >= 99).any():
            if (coded := _codes_in(values, _MISSING_CODES)).any():
                emptied[name] = column.mask(coded)
            if _codes_in(values, _POSSIBLE_CODES).any():
                doubted.append(name)
    if emptied:
        text = f"In {quoted(emptied)}, codes such as -999 lie far from every measurement and count as empty."
        notices.append(Notice("missing_codes", text))
    if doubted:
        text = (
            f"In {quoted(doubted)}, a value such as 999 lies far from all others. It may be a missing code."
        )
        notices.append(Notice("possible_codes", text))
    return emptied, notices
