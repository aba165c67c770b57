"""A survey as numbers: who rated which form, on which word. Respondents' names stop here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.forms.design import MOST_LEVELS, Design
from core.kansei.surveys.scales import (
    Scale,
    ends_of,
    ranges_of,
    read_answers,
    refuse_outside,
    scale_beside_a_code,
    short_scale,
)
from core.store import stored
from core.tables import Schema, as_labels, label_key

MOST_WORDS = 100
FEWEST_RANKED = 4
_PERSONAL = re.compile(
    r"((your|full|first|last|user|given|family|recipient|respondent|participant) ?)*(name|surname)"
    r"|.*\be-?mail\b.*|ip ?address|(phone|telephone|mobile) number"
)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.[^\W\d_]{2,}")


@stored("kansei.survey")
@dataclass(frozen=True)
class Survey:
    """One row of `form`, `respondent` and `ratings` for each product that a respondent rated."""

    design: Design
    words: list[str]
    scales: list[Scale]
    forms: np.ndarray
    """(distinct forms, elements)"""
    products: list[str]
    """A name for each distinct form."""
    form: np.ndarray
    respondent: np.ndarray
    ratings: np.ndarray
    """(rows, words), NaN where an answer was skipped."""
    identified: bool
    """Whether the table said who gave each row. Otherwise each row counts as another respondent."""
    first_rows: np.ndarray
    """Where each respondent first appears in the table."""

    @property
    def respondents(self) -> int:
        return len(self.first_rows)

    def position(self, word: str) -> int:
        if word not in self.words:
            raise InputError(f"The survey has no word '{word}'. Its words are {quoted(self.words, 20)}.")
        return self.words.index(word)

    def take(self, rows: np.ndarray) -> "Survey":
        """Some of the rows, with the same forms and levels."""
        respondent, kept = pd.factorize(self.respondent[rows], sort=True)
        return replace(
            self,
            form=self.form[rows],
            respondent=respondent,
            ratings=self.ratings[rows],
            first_rows=self.first_rows[kept],
        )


@dataclass(frozen=True)
class Responses:
    """A survey of any layout as one long table, before it is checked."""

    elements: pd.DataFrame
    answers: dict[str, list[pd.Series]]
    """Each word's cells. Several columns follow one another down the long table."""
    rows: np.ndarray
    """The row of the file that each row came from."""
    respondent: pd.Series | None = None
    product: pd.Series | None = None
    notices: list[Notice] = field(default_factory=list)


def is_personal(cells: pd.Series) -> bool:
    """Whether a column holds people's names or addresses, by its heading or its cells."""
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", str(cells.name))
    if _PERSONAL.fullmatch(label_key(heading).rstrip("?:* ")) and cells.nunique() > 3:
        return True
    return cells.dtype.kind not in "biuf" and any(_ADDRESS.search(str(cell)) for cell in cells.unique()[:200])


def _codes(cells: pd.Series) -> np.ndarray:
    """A number for each distinct cell, however it is spelt; -1 where it is empty."""
    codes, found = pd.factorize(cells)
    if cells.dtype.kind in "biuf":
        return codes
    keys = pd.Series(found).astype("str").str.strip().str.lower().replace("", None)
    return np.append(pd.factorize(keys)[0], -1)[codes]


def _levels(cells: pd.Series) -> tuple[list[str], np.ndarray]:
    """An element's level names, and each row's level or -1."""
    codes, found = pd.factorize(cells)
    distinct = pd.Series(found, name=cells.name)
    if is_personal(distinct):
        raise InputError(f"Column '{cells.name}' holds names or addresses, so it cannot be a form element.")
    if len(found) > MOST_LEVELS:
        raise InputError(
            f"Element '{cells.name}' has {len(found):,} levels; the limit is {MOST_LEVELS}. Group similar values."
        )
    column = Schema.infer(distinct.to_frame(), {str(cells.name): "named"}).columns[0]
    if not column.levels:
        raise InputError(f"Element '{cells.name}' is empty. Fill it in, or leave it out.")
    position = {label_key(level): at for at, level in enumerate(column.levels)}
    return list(column.levels), np.array([*(position.get(label_key(cell), -1) for cell in found), -1])[codes]


def _ratings(
    responses: Responses, scale: tuple[float, float] | None
) -> tuple[np.ndarray, list[dict[float, str]]]:
    if not 1 <= len(responses.answers) <= MOST_WORDS:
        raise InputError(
            f"A survey needs 1 to {MOST_WORDS} words, but this one has {len(responses.answers):,}."
        )
    ratings, labels = np.empty((len(responses.rows), len(responses.answers)), order="F"), []
    read = []
    for at, (word, answers) in enumerate(responses.answers.items()):
        numbers, found = read_answers(answers)
        np.concatenate(numbers, out=ratings[:, at])
        if np.isnan(ratings[:, at]).all():
            raise InputError(f"'{word}' has no answers yet. Fill them in, or leave that word out.")
        labels.append(found)
        read.append(zip(answers, numbers, strict=True))
    common = scale or scale_beside_a_code(ratings)
    for at, columns in enumerate(read):
        if limits := common or short_scale(ratings[:, at]):
            for cells, values in columns:
                refuse_outside(
                    cells, values, *limits, "Empty the cell if it marks a skipped answer, or set the scale."
                )
    return ratings, labels


def _product_names(responses: Responses, kept: np.ndarray, form: np.ndarray) -> list[str]:
    names = [f"Form {number}" for number in range(1, form.max() + 2)]
    if responses.product is not None and not (
        is_personal(responses.product.rename("product"))
        or (str(responses.product.name).casefold() != "name" and is_personal(responses.product))
    ):
        pairs = pd.DataFrame({"form": form, "name": as_labels(responses.product).array[kept]})
        listed: dict[int, list[str]] = {}
        for at, name in pairs.dropna().drop_duplicates().itertuples(index=False):
            listed.setdefault(at, []).append(f"Product {name}" if name.isdigit() else name)
        # Many names for one form are no products' names, and may be people's.
        for at, alike in listed.items() if sum(map(len, listed.values())) <= 4 * len(listed) else ():
            names[at] = " / ".join(alike[:2]) + (" / …" if len(alike) > 2 else "")
    return names


def ranked_words(survey: Survey) -> list[str]:
    """The words on which nearly every respondent used each of 1, 2, ... n exactly once."""
    if not survey.identified:
        return []
    ranked, counts = [], np.bincount(survey.respondent)
    # The first respondents settle the matter, however large the survey.
    some = np.flatnonzero(survey.respondent < 200)
    person, counts = survey.respondent[some], counts[:200]
    for word, column in zip(survey.words, survey.ratings[some].T, strict=True):
        if np.mean(column == 1) < 0.5 * len(counts) / len(some):
            continue
        order = np.lexsort((column, person))
        expected = np.arange(len(some)) - np.repeat(np.cumsum(counts) - counts, counts) + 1
        exact = np.bincount(person[order], column[order] != expected) == 0
        if np.mean(exact & (counts >= FEWEST_RANKED)) >= 0.8:
            ranked.append(word)
    return ranked


def _with_ranks(survey: Survey, best_rank: str | None, notices: list[Notice]) -> Survey:
    if best_rank not in (None, "lowest", "highest"):
        raise InputError(f"The best rank must be 'lowest' or 'highest', not '{best_rank}'.")
    ranked, scales = ranked_words(survey), list(survey.scales)
    for at in map(survey.words.index, ranked):
        ends = {"lowest": ("Best", "Worst"), "highest": ("Worst", "Best"), None: ("Rank 1", "Last rank")}[
            best_rank
        ]
        scales[at] = Scale(1.0, float(np.nanmax(survey.ratings[:, at])), *ends)
    if ranked and best_rank is None:
        text = f"{quoted(ranked)} holds rankings. Say whether the lowest or the highest number is the best."
        notices.append(Notice("ranking", text))
    return replace(survey, scales=scales)


def read_survey(
    responses: Responses,
    *,
    scale: tuple[float, float] | None = None,
    ends: Mapping[str, Sequence[str]] | None = None,
    best_rank: str | None = None,
) -> tuple[Survey, list[Notice]]:
    """Check and encode responses. The notices account for every row and answer that is not used."""
    words, notices = list(responses.answers), list(responses.notices)
    if not len(responses.rows):
        raise InputError("The survey has no rows. Add the respondents' answers below the headings.")
    if strangers := [word for word, pair in (ends or {}).items() if word not in words or len(pair) != 2]:
        raise InputError(
            f"Give two ends for each of the words {quoted(words, 20)}; {quoted(strangers)} does not fit."
        )
    ratings, labels = _ratings(responses, scale)
    levels = {name: _levels(cells) for name, cells in responses.elements.items()}
    Design({name: names for name, (names, _) in levels.items()})
    person = np.arange(len(ratings)) if responses.respondent is None else _codes(responses.respondent)

    kept, skips = np.ones(len(ratings), dtype=bool), np.isnan(ratings)
    for reason, lacking in {
        "no answer": skips.all(axis=1),
        "an empty form element": np.any([codes < 0 for _, codes in levels.values()], axis=0),
        "no respondent": person < 0,
    }.items():
        if count := int((lacking & kept).sum()):
            first = responses.rows[(lacking & kept).argmax()]
            text = f"Left out for {reason}: {count:,} of {len(kept):,} ratings of a product, the first in row {first}."
            notices.append(Notice("rows_left_out", text, "info" if reason == "no answer" else "warning"))
        kept &= ~lacking
    if not kept.all():
        ratings, skips = np.asfortranarray(ratings[kept]), skips[kept]
    if unanswered := [word for word, empty in zip(words, skips.all(axis=0), strict=True) if empty]:
        raise InputError(
            f"No row with all its form elements answers {quoted(unanswered)}. Fill in the elements."
        )
    if skipped := np.count_nonzero(skips):
        text = f"Skipped answers: {skipped:,} of {ratings.size:,}. Each word uses the answers that it has."
        notices.append(Notice("skipped_answers", text, "info"))

    form, used, columns = np.zeros(len(ratings), dtype=np.int64), {}, []
    for name, (names, codes) in levels.items():
        codes = codes if kept.all() else codes[kept]
        present = np.bincount(codes, minlength=len(names)) > 0
        used[name] = [level for level, shown in zip(names, present, strict=True) if shown]
        columns.append(codes if present.all() else (np.cumsum(present) - 1)[codes])
        # Numbering the forms afresh keeps the code within 64 bits.
        form = (pd.factorize(form)[0] if form.max() > 2**50 else form) * len(names) + columns[-1]
    form = pd.factorize(form)[0]
    if form.max() == 0:
        raise InputError(
            "Every rated product has the same form. A survey needs products whose elements differ."
        )
    person = pd.factorize(person[kept])[0]

    scales = [
        Scale(float(low), float(high), *(ends or {}).get(word, ends_of(word, found, low, high)))
        for word, found, (low, high) in zip(
            words, labels, [scale] * len(words) if scale else ranges_of(ratings), strict=True
        )
    ]
    first_of_form = _first_places(form)
    survey = Survey(
        design=Design(used),
        words=words,
        scales=scales,
        forms=np.column_stack([codes[first_of_form] for codes in columns]),
        products=_product_names(responses, kept, form),
        form=form,
        respondent=person,
        ratings=ratings,
        identified=responses.respondent is not None,
        first_rows=responses.rows[kept][_first_places(person)],
    )
    return _with_ranks(survey, best_rank, notices), notices


def _first_places(codes: np.ndarray) -> np.ndarray:
    """Where each code first appears, for codes numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
