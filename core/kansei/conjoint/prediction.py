"""How a form will feel: its predicted rating on each word, with an interval."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.chunks import chunks
from core.kansei.conjoint.regression import FEWEST_CLUSTERS, Regression
from core.kansei.forms.design import TOLERANCE
from core.kansei.surveys.survey import Survey

CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Profiles:
    """Arrays are (forms, words), and NaN where the survey cannot tell."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray
    measured: np.ndarray
    """The mean rating, for a form that was surveyed."""
    surveyed: np.ndarray
    """(forms,): the form's position among the surveyed ones, or -1."""

    def take(self, form: int) -> "Profiles":
        """The profile of one of the forms."""
        return Profiles(**{name: values[[form]] for name, values in vars(self).items()})


def _surveyed_position(survey: Survey, forms: np.ndarray) -> np.ndarray:
    # Adding zero turns whole numbers into floats, and -0 into 0.
    known, asked = ([row.tobytes() for row in each + 0.0] for each in (survey.forms, forms))
    return pd.Index(known).get_indexer(asked)


def profiles(survey: Survey, fit: Regression, forms: np.ndarray, level: float = 0.95) -> Profiles:
    """The panel's expected mean rating of each form."""
    design, unknown = survey.design, survey.design.expansion() @ fit.unknown
    estimate, half = np.empty((2, len(forms), len(survey.words)))
    for some in chunks(len(forms), CELLS_AT_ONCE // fit.worths.size):
        marks = design.indicators(forms[some])
        told = (np.abs(marks @ unknown) < TOLERANCE).all(axis=1)
        estimate[some] = np.where(told[:, None], marks @ fit.worths.T, np.nan)
        half[some] = fit.half_widths(marks, departures=1, level=level)
    low, high = estimate - half, estimate + half

    # A surveyed form's departure was measured, so its own ratings bound it better than the model can.
    position = _surveyed_position(survey, forms)
    measured = np.where(position[:, None] >= 0, fit.form_means.T[position], np.nan)
    counts = fit.form_counts.T[position]
    own = (position[:, None] >= 0) & (counts >= FEWEST_CLUSTERS)
    margin = stdtrit(counts[own] - 1, (1 + level) / 2) * fit.form_errors.T[position][own]
    low[own] = np.minimum(measured[own] - margin, estimate[own])
    high[own] = np.maximum(measured[own] + margin, estimate[own])
    return Profiles(estimate, low, high, measured, position)
