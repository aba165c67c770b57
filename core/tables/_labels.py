"""Names and levels as people type them, and the ordered scales that they may form."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from core.tables._numbers import BLANKS

# Each scale runs upwards. Spellings of one step are joined by '/'.
_SCALES = [
    "vl, l, ml, m, mh, h, vh",
    "xxs, xs, s, m, l, xl, xxl, xxxl",
    "none, very low/vlow, low, medium low, medium/med/mid/middle/moderate/normal, medium high, high, very high/vhigh",
    "tiny/very small, small, medium/med, large/big, very large/extra large/huge",
    "very poor/very bad, poor/bad, fair/average/ok, good, very good, excellent",
    "never, rarely/seldom, sometimes, often, usually, always",
    "none, mild/slight/minor, moderate, severe/major, critical",
    "strongly disagree, disagree, somewhat disagree, neutral/neither agree nor disagree, somewhat agree, agree, "
    "strongly agree",
    "sehr niedrig, niedrig/gering, mittel, hoch, sehr hoch",
    "很低, 低, 较低, 中, 较高, 高, 很高",
]
_SHORT_FOR = {
    "vl": "very low",
    "l": "low",
    "ml": "medium low",
    "m": "medium",
    "mh": "medium high",
    "h": "high",
    "vh": "very high",
}
_RANKS = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("/")}
    for scale in _SCALES
]


def spelling(cell: object) -> str:
    """A cell as a label."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return tidy_text(unicodedata.normalize("NFC", str(cell)))


def tidy_text(cell: str) -> str:
    """Without stray spaces or the apostrophe that keeps a download's text from being a formula."""
    text = " ".join(cell.replace("\x00", "").split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text


@lru_cache(maxsize=8192, typed=True)
def label_key(cell: object) -> str:
    """What is left of a label once letter case, spacing, letter width, '.0' and a final full stop are set aside."""
    key = re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", spelling(unicodedata.normalize("NFKC", str(cell)))).casefold()
    return key.rstrip(".。") or key


def name_words(name: str) -> str:
    """A column's name as lower-case words: 'RunOrder' and 'run_order' are both 'run order'."""
    return " ".join(re.findall(r"[^\W_]+|#", label_key(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))))


def without_codes(cells: pd.Series, codes: Sequence[str]) -> pd.Series:
    """A column in which the cells that hold one of these codes are empty."""
    if not codes:
        return cells
    keys = {label_key(code).replace(",", ".") for code in codes}
    return cells.mask(
        cells.isin([cell for cell in cells.unique() if label_key(cell).replace(",", ".") in keys])
    )


def in_scale_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from low to high, if they belong to a known scale."""
    words = {level: re.sub(r"[-_]", " ", label_key(level)) for level in levels}
    # Two single letters, such as L and M, say too little.
    if len(levels) < 3 and all(len(word) == 1 and word.isascii() for word in words.values()):
        return None
    for ranks in _RANKS:
        if all(word in ranks for word in words.values()):
            return sorted(levels, key=lambda level: ranks[words[level]])
    return None


def spelled_out(levels: Iterable[str]) -> str:
    """A key to those of the levels that are short for low, medium and high; empty unless some have two letters."""
    used = {label_key(level) for level in levels}
    key = [f"{short.upper()} {word}" for short, word in _SHORT_FOR.items() if short in used]
    return " · ".join(key) if used & {"vl", "ml", "mh", "vh"} and len(key) > 2 else ""


def in_natural_order(levels: Sequence[str]) -> list[str]:
    """Alphabetical order, with numbers by value: 'Scheme 2' before 'Scheme 10'."""

    def parts(level: str) -> list[float | str]:
        pieces = re.split(r"((?:^-)?[0-9]+(?:\.[0-9]+)?)", level.casefold())
        return [float(piece) if position % 2 else piece for position, piece in enumerate(pieces)]

    return sorted(levels, key=parts)


def as_labels(cells: pd.Series, *, as_written: bool = False) -> pd.Series:
    """A column as text, empty cells missing, and each level in the spelling that it has most often.

    The levels of a categorical are settled, and so stay apart like those kept `as_written`.
    """
    codes, found = pd.factorize(cells)
    spellings = [spelling(cell) for cell in found]
    if as_written or isinstance(cells.dtype, pd.CategoricalDtype):
        levels = [text or None for text in spellings]
    else:
        levels = _usual_spellings(spellings, np.bincount(codes[codes >= 0], minlength=len(found)))
    return pd.Series(pd.array([*levels, None], dtype="str").take(codes), index=cells.index, name=cells.name)


def _usual_spellings(spellings: list[str], counts: np.ndarray) -> list[str | None]:
    styles = (str.upper, str.capitalize, str.lower, str.title)
    style = max(
        styles, key=lambda style: counts @ np.array([style(text) == text for text in spellings], dtype=int)
    )

    usual: dict[str, str] = {}
    for at in sorted(
        range(len(spellings)), key=lambda at: (-counts[at], style(spellings[at]) != spellings[at])
    ):
        if label_key(spellings[at]) not in BLANKS:
            usual.setdefault(label_key(spellings[at]), spellings[at])
    if in_scale_order(list(usual.values())):
        usual = {key: style(text) for key, text in usual.items()}
    return [usual.get(label_key(text)) for text in spellings]
