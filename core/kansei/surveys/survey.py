"""A survey as numbers: who rated which form, on which word."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.kansei.forms.design import Design
from core.kansei.surveys.scales import Scale
from core.store import stored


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
