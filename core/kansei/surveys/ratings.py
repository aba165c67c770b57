"""Ratings as forms export them: numbers, labelled numbers such as '7 - Elegant', or words such as 'Very likely'."""

import re
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pandas as pd

from core.errors import InputError
from core.tables import as_numbers, label_key

_NUMBER = r"[+\-−]?\d{1,3}"
_PLAIN_NUMBER = r"\s*-?\d+([.,]\d+)?\s*"
_LABELLED = (
    re.compile(rf"\(?(?P<value>{_NUMBER})\)?(?:\s*[-–—:=.(]\s*|\s+)(?P<label>[^\W\d_][^\d()]*)\)?"),
    re.compile(rf"(?P<label>[^\W\d_][^\d()]*?)\s*(?:[-–—:=]\s|[(=:]|\s)\s*(?P<value>{_NUMBER})\)?"),
)
_NO_ANSWER = {"don't know", "don’t know", "no answer", "no opinion", "not applicable", "skipped", "not sure"}
OPPOSITES = {
    "disagree": "agree",
    "unlikely": "likely",
    "dissatisfied": "satisfied",
    "dislike": "like",
    "unimportant": "important",
    "unappealing": "appealing",
}
"""The responses that worded scales run between."""


def _worded_scales() -> list[dict[str, int]]:
    """Each known scale's step for each of its answers, the shorter scales first."""
    scales = ["not at all, slightly, moderately, very, extremely"]
    for no, yes in OPPOSITES.items():
        lowest, highest = (f"strongly {end}/very {end}/extremely {end}" for end in (no, yes))
        lower, higher = (f"somewhat {end}/slightly {end}" for end in (no, yes))
        middle = f"neutral/undecided/neither {yes} nor {no}/neither {no} nor {yes}"
        scales += [
            f"{lowest}, {no}, {middle}, {yes}, {highest}",
            f"{lowest}, {lower}, {middle}, {higher}, {highest}",
            f"{lowest}, {no}, {lower}, {middle}, {higher}, {yes}, {highest}",
        ]
    return [
        {answer: step for step, answers in enumerate(scale.split(", "), 1) for answer in answers.split("/")}
        for scale in scales
    ]


_WORDED = _worded_scales()


def _spellings(columns: Iterable[pd.Series]) -> set[object]:
    return {cell for cells in columns if cells.dtype.kind not in "biuf" for cell in cells.dropna().unique()}


def _split(cell: object) -> tuple[str, str] | None:
    """The number and the label of an answer such as '7 - Elegant' or 'Elegant (7)'."""
    match = next(filter(None, (pattern.fullmatch(str(cell).strip()) for pattern in _LABELLED)), None)
    return (match["value"], match["label"].strip(" -–—:=")) if match else None


def answers_in(columns: Iterable[pd.Series]) -> set[str]:
    """The distinct answers that are written as text."""
    return set(map(label_key, _spellings(columns))) - _NO_ANSWER - {""}


def read_ratings(
    columns: list[pd.Series], in_survey: set[str] | None = None, top: float | None = None
) -> tuple[list[np.ndarray], dict[float, str]]:
    """One word's columns as numbers, and the labels of some of the numbers.

    `in_survey` is all words' answers, and `top` the end of this one's scale, if that is known.
    """
    spellings, answers = _spellings(columns), answers_in(columns)
    in_survey = in_survey or answers
    # Other words show the steps of a worded scale that this one left unused.
    fitting = [scale for scale in _WORDED if answers and answers <= scale.keys()]
    steps = max(
        fitting, key=lambda each: (max(each.values()) == top, len(in_survey & each.keys())), default={}
    )
    labelled = {cell: parts for cell in spellings if (parts := _split(cell))}
    plain: dict[object, str] = {cell: "" for cell in spellings if label_key(cell) in _NO_ANSWER}
    plain |= {cell: str(steps[label_key(cell)]) for cell in spellings if label_key(cell) in steps}
    plain |= {cell: value for cell, (value, _) in labelled.items()}
    numbers = [
        as_numbers(cells.astype(object).replace(plain) if plain and cells.dtype.kind not in "biuf" else cells)
        for cells in columns
    ]
    used = sorted(steps.keys() & in_survey)
    labels = {float(steps[answer]): answer.capitalize() for answer in used}
    for value, label in sorted(labelled.values()):
        if label_key(labels.setdefault(number := float(value.replace("−", "-")), label)) != label_key(label):
            raise InputError(
                f"Column '{columns[0].name}': {number:g} stands for both '{labels[number]}' and '{label}'. "
                "Make each number mean one thing for a word."
            )
    return numbers, labels


def holds_ratings(cells: pd.Series) -> bool:
    """Whether most of a column reads as ratings, so that one mistyped cell is reported rather than skipped."""
    if cells.dtype.kind in "biufM":
        return cells.dtype.kind in "iuf"
    counts = cells.iloc[:2000].value_counts()
    if (
        cells.dtype == "category"
        and not cells.cat.ordered
        and counts.index.astype("str").str.fullmatch(_PLAIN_NUMBER).all()
    ):
        # The user has said that these numbers are names.
        return False
    for spellings in (counts.index, counts.index[counts > 0.02 * counts.sum()]):
        with suppress(InputError):
            (numbers,), labels = read_ratings([pd.Series(spellings)])
            # 'Type 1' and 'Type 2', or '4 GB' and '8 GB', are levels: a scale's labels differ.
            return not np.isnan(numbers).all() and len(set(labels.values())) == len(labels)
    return bool(counts[counts.index.astype("str").str.fullmatch(_PLAIN_NUMBER)].sum() > 0.6 * counts.sum())
