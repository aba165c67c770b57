"""What survey tools add to a table besides the answers, and the names that they give their columns."""

import re

import numpy as np
import pandas as pd

from core.errors import Notice
from core.tables import label_key, name_words, row_numbers

RESPONDENT = re.compile(
    r"(respondent|participant|subject|person|rater|judge|panell?ist|consumer|user|resp)s?( ?(id|no|number|#))?"
)
PRODUCT = re.compile(
    r"(product|sample|stimulus|profile|specimen|item|concept|card|model)( ?(id|no|name|number))?"
)
QUANTITY = re.compile(
    r"(\w+ )?(price|preis|prix|precio|cost|fee|weight|length|width|height|capacity|volume|power)"
    r"( in \w+| ?[$€£¥]| usd| eur| gbp)?"
    r"|.*[(\[]([$€£¥]|usd|eur|gbp|[mck]?[mgl]|k?wh?|mah|[gt]b|in|oz|lb)[)\]]"
)
RANK = re.compile(r"(.*[^a-z])?rank(s|ing|ed)?([^a-z].*)?")
METADATA = re.compile(
    r"timestamp|(start|end|recorded|completion|last modified) ?(date|time)|status|response ?(type|id)|progress"
    r"|duration.*|finished|external ?(data )?reference|location ?(latitude|longitude)|distribution ?channel"
    r"|(user|start) ?language|total points|quiz feedback|(points|feedback) - .*|id|q .*|column 1|unnamed: 0"
    r"|collector id|last page|seed|(your |what is your |how old .*)?(age|gender|sex|occupation|country)?\??"
)
_PERSONAL = re.compile(
    r"((your|full|first|last|user|given|family|recipient|respondent|participant) ?)*(name|surname)"
    r"|.*\be ?mail\b.*|ip ?address|(phone|telephone|mobile) number"
)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^\W\d_]{2,}")
_SOURCE = re.compile(r"status|response ?type|distribution ?channel")
_TRIAL_RUNS = {"preview", "test", "spam", "survey preview", "survey test", "offline survey preview"}


def is_named(name: str, pattern: re.Pattern[str]) -> bool:
    """Whether a heading, however its words are joined, is one of the pattern's."""
    return pattern.fullmatch(re.sub(r"[_.]", " ", label_key(name))) is not None


def is_personal(cells: pd.Series) -> bool:
    """Whether a column holds people's names or addresses, by its heading or its cells."""
    if _PERSONAL.fullmatch(name_words(str(cells.name))) and cells.nunique() > 3:
        return True
    return cells.dtype.kind not in "biuf" and any(_ADDRESS.search(str(cell)) for cell in cells.unique()[:200])


def _headed_by_questions(table: pd.DataFrame) -> pd.DataFrame:
    """A Qualtrics table, which pandas heads by codes, under the question texts of its first row."""
    if len(table) < 2 or not table.iloc[1].astype("str").str.startswith('{"ImportId"').any():
        return table
    texts = table.iloc[0].astype("str").fillna("")
    copy = texts.groupby(texts).cumcount() + 1
    return table.iloc[2:].set_axis(texts.where(copy == 1, texts + " (" + copy.astype("str") + ")"), axis=1)


def _heads_blocks(cells: pd.Series) -> bool:
    """Whether each value stands once, at the top of a block of rows."""
    filled = cells.notna().to_numpy()
    if not (1 < filled.sum() <= len(filled) / 2 and filled[0] and cells.dropna().is_unique):
        return False
    blocks = np.diff(np.append(np.flatnonzero(filled), len(filled)))
    return bool(np.mean(blocks == np.median(blocks)) >= 0.8)


def tidied(table: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
    """The real responses, headed by their questions, with the respondent in every row."""
    table = _headed_by_questions(table)
    trial = np.zeros(len(table), dtype=bool)
    for name in table.columns:
        if is_named(name, RESPONDENT) and _heads_blocks(table[name]):
            table = table.assign(**{name: table[name].ffill()})
        elif is_named(name, _SOURCE):
            marks = [cell for cell in table[name].unique() if label_key(cell) in _TRIAL_RUNS]
            trial |= table[name].isin(marks).to_numpy()
    if not trial.any():
        return table, []
    rows = pd.Index(row_numbers(table), name="row")
    text = (
        f"Left out as the survey tool's previews, tests or spam: {trial.sum():,} of {len(table):,} rows, the first "
        f"being row {rows[trial.argmax()]}. To count them, delete the columns that mark them."
    )
    return table.set_axis(rows)[~trial], [Notice("trial_responses", text, "info")]
