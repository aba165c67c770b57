"""One column: what it holds, and how its later cells are read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables._labels import (
    as_labels,
    in_natural_order,
    in_scale_order,
    label_key,
    name_words,
    spelling,
    without_codes,
)
from core.tables._numbers import BLANKS, as_numbers, holds_numbers, is_number, parse_numbers, settle_marks
from core.tables._strays import are_codes
from core.tables._times import holds_dates
from core.wording import round_step

Kind = Literal["number", "ordered", "named", "date", "id", "text", "constant", "empty"]
KINDS: tuple[Kind, ...] = get_args(Kind)
MOST_LEVELS = 1_000
FEW_VALUES = 12
"""A number with no more values than this is treated as a set of options."""
_LONGEST_SWEEP = 400
_ID_NAME = re.compile(
    r"(.* )?(id|no|nr|#|key)|index|row|serial.*|(std ?|standard |run ?)?order|run|case|unnamed 0|column 1"
)
_COUNTER_NAME = re.compile(
    r"(.* )?(order|number|num)|std|trial|test|sample|specimen|exp(eriment)?|obs(ervation)?|item|part|unit|record|udi"
)


@dataclass(frozen=True)
class Column:
    """One column. Levels are coded 0, 1, 2... in the order of `levels`."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()
    low: float = np.nan
    high: float = np.nan
    middle: float = np.nan
    """The median, or the code of the commonest level."""
    stops: tuple[float, ...] = ()
    """Where a slider rests: every value if there are few, quantiles if skewed, otherwise even steps."""
    digits: int = 0
    """Decimals worth showing."""
    missing: tuple[str, ...] = ()
    """The codes that the user named for an empty cell."""
    decimal: str = "."
    """The decimal mark of the file that it was fitted on."""

    @classmethod
    def of_levels(
        cls, name: str, levels: Iterable[object], kind: Kind = "named", commonest: int = 0
    ) -> "Column":
        """A column that takes these levels."""
        names = tuple(map(str, levels))
        stops = tuple(map(float, range(len(names))))
        return cls(name, kind, names, 0.0, stops[-1], float(commonest), stops)

    @property
    def stepped(self) -> bool:
        """Whether only the values in the data make sense: levels, or the few values of a number."""
        return bool(self.levels) or len(self.stops) <= FEW_VALUES

    @property
    def usable(self) -> bool:
        """Whether a model can learn from it."""
        return self.kind in ("number", "ordered", "named")

    @property
    def expands(self) -> bool:
        """Whether `Schema.expand` gives it a column per level."""
        return self.kind == "named" and len(self.levels) > 2

    @property
    def is_as_written(self) -> bool:
        """Whether it has levels such as H7 and h7, so that a cell must match letter for letter."""
        return len(set(map(label_key, self.levels))) < len(self.levels)

    def show(self, value: float) -> str:
        """An encoded value as a user reads it."""
        if np.isnan(value):
            return "not stated"
        if self.levels:
            return self.levels[round(value)]
        digits = self.digits if value == 0 or abs(value) >= 10.0**-self.digits else 12
        text = f"{value:,.{digits}f}" if digits <= 12 and abs(value) < 1e15 else f"{value:.4g}"
        return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text

    def numbers(self, cells: pd.Series) -> np.ndarray:
        """Later cells of a number column, read as the fit read them: NaN where empty or a missing code."""
        cells = without_codes(cells, self.missing)
        if self.decimal == "," and not cells.attrs.get("decimal"):
            cells = settle_marks(cells, max(abs(self.low), abs(self.high)))
        values = as_numbers(cells, self.high)
        coded = are_codes(values, self.low, self.high)
        return np.where(coded, np.nan, values) if coded.any() else values

    def encode(self, cells: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """The cells as floats, NaN where empty or unseen, and a mask of those that hold an unseen level."""
        if not self.levels:
            return self.numbers(cells), np.zeros(len(cells), dtype=bool)
        key = spelling if self.is_as_written else label_key
        known = {key(level): code for code, level in enumerate(self.levels)}
        empty = BLANKS | set(map(label_key, self.missing))
        codes, found = pd.factorize(cells)
        coded = [known.get(key(cell), np.nan if label_key(cell) in empty else -1) for cell in found.tolist()]
        values = np.array([*coded, np.nan], dtype=float)[codes]
        if (values < 0).any() and all(map(is_number, self.levels)):
            # Levels that were read as numbers can be spelled '1,50' or '5%' in a batch. 1.1 beside 1.10 cannot.
            written = pd.Series(self.levels)
            written.attrs = {"decimal": self.decimal}
            if len(np.unique(levels := parse_numbers(written).values)) == len(self.levels):
                numbers = parse_numbers(cells, np.nanmax(levels)).values
                for code, level in enumerate(levels):
                    values[(values < 0) & (numbers == level)] = code
        return np.where(values < 0, np.nan, values), values < 0


def describe(cells: pd.Series, kind: Kind | None, width: int) -> Column:
    """One of a table's `width` columns, as the kind that is given or else the one that its cells suggest."""
    name = str(cells.name)
    if kind is None and holds_dates(cells):
        return Column(name, "date")
    if kind == "number" or (kind is None and holds_numbers(cells)):
        parsed = parse_numbers(cells)
        values = parsed.values[np.isfinite(parsed.values)]
        distinct = np.unique(values)
        if kind is None and not (parsed.stray | parsed.ambiguous).any():
            if len(distinct) < 2:
                return Column(name, "constant" if len(distinct) else "empty")
            if width > 1 and len(distinct) == len(cells) and _identifies_rows(name, values, width):
                return Column(name, "id")
        return _number_column(name, values, distinct) if len(distinct) else Column(name, "number")
    if kind not in (None, "named", "ordered"):
        return Column(name, kind or "text")

    filled, count = int(cells.count()), cells.nunique()
    if count > MOST_LEVELS:
        if kind:
            raise InputError(
                f"Column '{name}' has {count:,} levels; the limit is {MOST_LEVELS:,}. Group them."
            )
        return Column(name, "id" if count == filled else "text")
    counts = as_labels(cells).value_counts()
    levels = counts.index.tolist()
    if isinstance(cells.dtype, pd.CategoricalDtype) and cells.dtype.ordered:
        rank = {spelling(level): at for at, level in enumerate(cells.dtype.categories)}
        scale = sorted(levels, key=rank.__getitem__)
    else:
        scale = in_scale_order(levels) or []
    if not levels or (kind is None and len(levels) == 1):
        return Column(name, "constant" if levels else "empty")
    if kind is None and not scale:
        coded = _ID_NAME.fullmatch(name_words(name)) or all(re.search(r"\d", level) for level in levels)
        if len(levels) == len(cells) and len(levels) >= (4 if coded else 12):
            return Column(name, "id")
        if len(levels) > max(30, counts.sum() / 2):
            return Column(name, "text")
    ordered = scale or in_natural_order(levels)
    return Column.of_levels(
        name, map(spelling, ordered), kind or ("ordered" if scale else "named"), ordered.index(levels[0])
    )


def has_unit(name: str) -> bool:
    """Whether a column's name ends in a unit, such as '(mm)' or '[K]'."""
    return bool(re.search(r"[(\[].*[^\d\s].*[)\]]\s*$|[%°]", name))


def _identifies_rows(name: str, values: np.ndarray, width: int) -> bool:
    """Whether distinct whole numbers are surely no measurement. `row_counters` judges the doubtful ones."""
    if len(values) < 4 or np.any(values != np.round(values)):
        return False
    if _ID_NAME.fullmatch(name_words(name)):
        return True
    # A few rows may have been deleted since they were numbered.
    if _COUNTER_NAME.fullmatch(name_words(name)) and np.ptp(values) < 1.25 * len(values):
        return True
    if np.any(np.diff(values) != 1) or has_unit(name) or re.fullmatch(r"x\d+", name):
        return False
    return bool(
        (len(values) > _LONGEST_SWEEP and width > 2 and values[0] in (0, 1))
        or (len(values) >= 20 and values[0] > 3000)
    )


def _number_column(name: str, values: np.ndarray, distinct: np.ndarray) -> Column:
    low, lower, middle, upper, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1]).tolist()
    spread = (upper - lower) or (high - low) or abs(high) or 1.0
    most = max(0, 2 - int(np.floor(np.log10(spread))))
    some = distinct[:: max(1, len(distinct) // 500)]
    digits = next((places for places in range(most) if np.allclose(some.round(places), some, 1e-9, 0)), most)
    if len(distinct) <= FEW_VALUES:
        stops = distinct
    elif high - low > 10 * (upper - lower):
        stops = np.quantile(
            values if upper > lower else distinct, np.linspace(0, 1, 41), method="nearest"
        ).round(digits)
    else:
        step = max(10.0**-digits, round_step((high - low) / 60))
        stops = np.r_[low, np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step, high].round(
            digits
        )
    return Column(name, "number", (), low, high, middle, tuple((np.unique(stops) + 0.0).tolist()), digits)
