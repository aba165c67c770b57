"""From a long table of responses to a checked survey. Respondents' names stop here."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.surveys.elements import forms_in, read_elements
from core.kansei.surveys.exports import is_personal
from core.kansei.surveys.layouts import Responses
from core.kansei.surveys.rankings import with_ranks
from core.kansei.surveys.ratings import answers_in, read_ratings
from core.kansei.surveys.scales import (
    MOST_WORDS,
    Range,
    Scale,
    ends_of,
    ranges_of,
    scale_beside_a_code,
    short_scale,
)
from core.kansei.surveys.survey import Survey
from core.tables import as_labels, label_key, place


def _codes(cells: pd.Series) -> np.ndarray:
    """A number for each distinct cell, however it is spelt; -1 where it is empty."""
    codes, found = pd.factorize(cells)
    if cells.dtype.kind in "biuf":
        return codes
    keys = pd.Series(found).astype("str").str.strip().str.lower().replace("", None)
    return np.append(pd.factorize(keys)[0], -1)[codes]


def _ratings(responses: Responses, given: Mapping[str, Range]) -> tuple[np.ndarray, list[dict[float, str]]]:
    """(rows, words), and each word's labels. An answer off its scale is refused."""
    if not 1 <= len(responses.words) <= MOST_WORDS:
        raise InputError(
            f"A survey needs 1 to {MOST_WORDS} words, but this one has {len(responses.words):,}."
        )
    ratings, labels = np.empty((len(responses.rows), len(responses.words)), order="F"), []
    in_survey = answers_in(cells for columns in responses.words.values() for cells in columns)
    for at, (word, columns) in enumerate(responses.words.items()):
        numbers, found = read_ratings(columns, in_survey, given[word][1] if word in given else None)
        np.concatenate(numbers, out=ratings[:, at])
        if np.isnan(ratings[:, at]).all():
            raise InputError(f"'{word}' has no answers yet. Fill them in, or leave that word out.")
        labels.append(found)
    guessed = [at for at, word in enumerate(responses.words) if word not in given]
    common = scale_beside_a_code(ratings[:, guessed] if given else ratings) if guessed else None
    for at, (word, columns) in enumerate(responses.words.items()):
        if limits := given.get(word) or common or short_scale(ratings[:, at]):
            for cells, values in zip(columns, np.split(ratings[:, at], len(columns)), strict=True):
                if (outside := np.flatnonzero((values < limits[0]) | (values > limits[1]))).size:
                    raise InputError(
                        f"{place(cells, outside[0])}: {values[outside[0]]:g} lies outside the scale of {limits[0]:g} "
                        f"to {limits[1]:g}. Empty the cell if it marks a skipped answer, or set the scale."
                    )
    return ratings, labels


def _usable_rows(rows: np.ndarray, lacking: Mapping[str, np.ndarray]) -> tuple[np.ndarray, list[Notice]]:
    """The rows that lack nothing, and an account of the others by what they lack."""
    kept, notices = np.ones(len(rows), dtype=bool), []
    for reason, lacks in lacking.items():
        if count := int((lacks & kept).sum()):
            first = rows[(lacks & kept).argmax()]
            text = f"Left out for {reason}: {count:,} of {len(kept):,} ratings of a product, the first in row {first}."
            notices.append(Notice("rows_left_out", text, "info" if reason == "no answer" else "warning"))
        kept &= ~lacks
    return kept, notices


def unnamed(form: int) -> str:
    """What a surveyed form is called where the survey does not name it."""
    return f"No. {form + 1}"


def _product_names(responses: Responses, kept: np.ndarray, form: np.ndarray) -> list[str]:
    names = list(map(unnamed, range(form.max() + 1)))
    cells = responses.product
    # A product's heading may be 'Name' too, so there only addresses betray people.
    if cells is None or is_personal(cells.rename("product") if label_key(cells.name) == "name" else cells):
        return names
    pairs = pd.DataFrame({"form": form, "name": as_labels(cells).array[kept]}).dropna().drop_duplicates()
    # Many names for one form are no products' names, and may be people's.
    if len(pairs) <= 4 * pairs["form"].nunique():
        listed: dict[int, list[str]] = {}
        for at, name in pairs.itertuples(index=False):
            listed.setdefault(at, []).append(f"Product {name}" if name.isdigit() else name)
        for at, alike in listed.items():
            names[at] = " / ".join(alike[:2]) + (" / …" if len(alike) > 2 else "")
    return names


def encode(
    responses: Responses,
    *,
    scale: Range | Mapping[str, Range] | None = None,
    ends: Mapping[str, Sequence[str]] | None = None,
    best_rank: str | None = None,
) -> tuple[Survey, list[Notice]]:
    """Check and encode responses. The notices account for every row and answer that is not used."""
    words, ends = list(responses.words), ends or {}
    given = scale if isinstance(scale, Mapping) else dict.fromkeys(words, scale) if scale else {}
    if not len(responses.rows):
        raise InputError("The survey has no rows. Add the respondents' answers below the headings.")
    if strangers := [
        word for word, pair in (*ends.items(), *given.items()) if word not in words or len(pair) != 2
    ]:
        raise InputError(
            f"Give two ends for each of the words {quoted(words, 20)}; {quoted(strangers)} does not fit."
        )
    ratings, labels = _ratings(responses, given)
    elements, about_numbers = read_elements(responses.elements, responses.continuous)
    person = np.arange(len(ratings)) if responses.respondent is None else _codes(responses.respondent)

    skips = np.isnan(ratings)
    lacking = {
        "no answer": skips.all(axis=1),
        "an empty form element": np.any([each.codes < 0 for each in elements.values()], axis=0),
        "no respondent": person < 0,
    }
    kept, notices = _usable_rows(responses.rows, lacking)
    if not kept.all():
        ratings, skips = np.asfortranarray(ratings[kept]), skips[kept]
    if unanswered := [word for word, empty in zip(words, skips.all(axis=0), strict=True) if empty]:
        raise InputError(
            f"No row with all its form elements answers {quoted(unanswered)}. Fill in the elements."
        )
    if skipped := np.count_nonzero(skips):
        text = f"Skipped answers: {skipped:,} of {ratings.size:,}. Each word uses the answers that it has."
        notices.append(Notice("skipped_answers", text, "info"))

    design, forms, form = forms_in(elements, kept)
    # People keep the order of the file, also where their first rows are left out.
    _, first_rows, person = np.unique(person[kept], return_index=True, return_inverse=True)
    scales = []
    for word, named, guess in zip(words, labels, ranges_of(ratings, labels), strict=True):
        low, high = map(float, given.get(word, guess))
        scales.append(Scale(low, high, *ends.get(word, ends_of(word, named, low, high))))
    survey = Survey(
        design=design,
        words=words,
        scales=scales,
        forms=forms,
        products=_product_names(responses, kept, form),
        form=form,
        respondent=person,
        ratings=ratings,
        identified=responses.respondent is not None,
        first_rows=responses.rows[kept][first_rows],
    )
    survey, about_ranks = with_ranks(survey, best_rank)
    return survey, [*responses.notices, *about_numbers, *notices, *about_ranks]
