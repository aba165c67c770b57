"""Least squares for the additive model, with intervals that allow for respondents and for products.

A rating errs in two ways. People differ, which standard errors clustered by respondent capture. And a product
may feel other than the sum of its parts; everyone sees the same products, so no number of respondents averages
that departure away. Its variance comes from how far the products' mean ratings lie from the model.
"""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from core.errors import InputError, quoted
from core.kansei.conjoint.drawn import drawn_elements, without_drawn
from core.kansei.conjoint.kernels import form_totals, respondent_sums
from core.kansei.forms.design import invert
from core.kansei.surveys.survey import Survey
from core.store import stored

FEWEST_CLUSTERS = 10
FEWEST_REPEATS = 10
# A word with fewer degrees of freedom for lack of fit than this borrows from the other words.
ENOUGH_FREEDOM = 10
_LACK_OF_FIT = [
    "misfit",
    "noise",
    "misfit_freedom",
    "misfit_ratio",
    "misfit_p",
    "pooled_misfit",
    "pooled_freedom",
]

Errors = Literal["clustered", "residual", "means"]


@stored("kansei.regression")
@dataclass(frozen=True)
class Regression:
    """The additive model of every word. Arrays have the word on their first axis; slots are the design's."""

    errors: Errors
    worths: np.ndarray
    """(words, slots)"""
    unknown: np.ndarray
    """(parameters, directions) that the surveyed products leave undetermined."""
    covariance: np.ndarray
    """(words, slots, slots): from the respondents, clustered or residual."""
    exposure: np.ndarray
    """(words, slots, slots): further covariance for each unit of the departures' variance."""
    summary: pd.DataFrame
    """A row a word: degrees of freedom, sums of squares and the test for lack of fit."""
    form_means: np.ndarray
    form_errors: np.ndarray
    form_counts: np.ndarray
    """The last three are (words, surveyed forms)."""

    def margins(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        """For each word, the squared t quantile of the respondents' part, and the departures' allowance.

        The allowance is t²·(lack of fit) - t²·(what noise explains of it), each with its own degrees of
        freedom. In a balanced survey this gives the wider of the clustered and the between-product interval.
        """
        if not 0 < level < 1:
            raise InputError(f"The confidence level must lie between 0 and 1, such as 0.95, not {level}.")
        freedom, misfit_freedom, misfit, noise = (
            self.summary[name].to_numpy() for name in ("freedom", "pooled_freedom", "pooled_misfit", "noise")
        )
        squared = stdtrit(freedom, (1 + level) / 2) ** 2
        allowance = stdtrit(misfit_freedom, (1 + level) / 2) ** 2 * misfit - squared * noise
        return squared, np.nan_to_num(allowance).clip(0)

    def half_widths(
        self, contrasts: np.ndarray, departures: float | np.ndarray = 0, level: float = 0.95
    ) -> np.ndarray:
        """(contrasts, words): half the interval of each sum of slots, plus so many forms' own departures.

        `contrasts` is (n, slots), or (words, n, slots) where they differ by word.
        """
        squared, allowance = self.margins(level)
        sampling = ((contrasts @ self.covariance) * contrasts).sum(axis=-1).T
        exposed = ((contrasts @ self.exposure) * contrasts).sum(axis=-1).T
        sampling = sampling + departures * self.summary["unsplit"].to_numpy()
        return np.sqrt((squared * sampling + allowance * (exposed + departures)).clip(0))


class _Rows:
    """The ratings' order by respondent and then by form."""

    def __init__(self, survey: Survey) -> None:
        self.coded = survey.design.coded(survey.forms)
        self.order = np.argsort(survey.respondent * len(survey.forms) + survey.form)
        self.form = survey.form[self.order]
        self.edges = np.concatenate([[0], np.cumsum(np.bincount(survey.respondent))])


class _Weights:
    """What depends only on how often each form was rated, so that words without gaps share it."""

    def __init__(self, coded: np.ndarray, counts: np.ndarray, clusters: int) -> None:
        self.counts, self.rows, self.forms = counts, int(counts.sum()), int((counts > 0).sum())
        self.inverse, self.unknown = invert((coded.T * counts) @ coded)
        self.rank = coded.shape[1] - self.unknown.shape[1]
        self.leverage = counts * ((coded @ self.inverse) * coded).sum(axis=1)
        # Clustered residuals of a form that few respondents saw already carry part of its departure.
        carried = (1 - counts / clusters).clip(0) if clusters else 0
        self.exposure = self.inverse @ (coded.T * (counts * (counts - carried))) @ coded @ self.inverse
        self.misfit_scale = float(counts @ (1 - self.leverage))


def _error_kind(survey: Survey) -> Errors:
    if survey.identified and survey.respondents >= FEWEST_CLUSTERS:
        return "clustered"
    alone = survey.identified and survey.respondents == 1
    return "means" if alone or len(survey.form) < 2 * len(survey.forms) else "residual"


def _fit_word(
    ordered: _Rows, weights: _Weights, rating: np.ndarray, totals: np.ndarray, errors: Errors
) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """One word's scalars and arrays."""
    counts, rows = weights.counts, weights.rows
    means = totals / np.maximum(counts, 1)
    coefficients = weights.inverse @ (totals @ ordered.coded)
    gap = means - ordered.coded @ coefficients
    # A deviation from a mean that includes the rating itself is too small by this factor.
    inflation = np.sqrt(counts / np.maximum(counts - 1, 1))
    within, cell_squares, residuals, deviations = respondent_sums(
        rating, ordered.form, ordered.edges, ordered.coded, means, gap, inflation
    )
    people = len(residuals)
    pure, misfit = within.sum(), counts @ gap**2
    pure_freedom, misfit_freedom = rows - weights.forms, weights.forms - weights.rank
    pure_variance = pure / pure_freedom if pure_freedom else np.nan

    if errors == "clustered" and people >= FEWEST_CLUSTERS and rows > weights.rank:
        freedom = people - 1
        correction = people / freedom * (rows - 1) / (rows - weights.rank)
        covariance = correction * weights.inverse @ (residuals.T @ residuals) @ weights.inverse
        # The lack of fit that disagreement alone would cause: all of its scatter, less what the model absorbs.
        absorbed = (weights.inverse * (deviations.T @ deviations)).sum()
        noise = max(cell_squares @ (1 / np.maximum(counts - 1, 1)) - absorbed, 0)
        noise += pure_variance * (1 - weights.leverage[counts == 1]).sum()
        test_freedom = min(misfit_freedom * freedom, pure_freedom)
    else:
        freedom, test_freedom = rows - weights.rank, pure_freedom
        covariance = weights.inverse * ((pure + misfit) / freedom if freedom else np.nan)
        noise = pure_variance * misfit_freedom

    testable = misfit_freedom > 0 and pure_freedom >= (FEWEST_REPEATS if errors == "clustered" else 1)
    scale = weights.misfit_scale if testable else np.nan
    scalars = {
        "ratings": rows,
        "respondents": people,
        "freedom": freedom,
        "residual_squares": pure + misfit,
        "total_squares": pure + counts @ (means - totals.sum() / rows) ** 2,
        "pure_squares": pure,
        "misfit_freedom": misfit_freedom,
        "test_freedom": test_freedom,
        # Panel means do not split into noise and departure, so a new form carries the whole residual.
        "unsplit": (pure + misfit) / freedom if errors == "means" and freedom else 0.0,
        "misfit": misfit / scale,
        "noise": noise / scale,
    }
    with np.errstate(invalid="ignore", divide="ignore"):
        form_errors = np.sqrt(within / (counts * (counts - 1)))
    return scalars, {
        "coefficients": coefficients,
        "covariance": covariance,
        "exposure": weights.exposure,
        "means": np.where(counts > 0, means, np.nan),
        "errors": form_errors,
        "counts": counts,
    }


def _distinct_words(survey: Survey, means: np.ndarray) -> float:
    """How many independent words the survey amounts to: two words that are always answered alike count once."""
    some = slice(None, None, 1 + len(survey.form) // 5000)
    deviation = np.nan_to_num(survey.ratings[some] - means.T[survey.form[some]])
    deviation /= np.maximum(np.linalg.norm(deviation, axis=0), 1e-12)
    alike = deviation.T @ deviation
    return float(np.trace(alike) ** 2 / max((alike**2).sum(), 1e-12))


def _with_lack_of_fit(summary: pd.DataFrame, distinct_words: float, allowed: bool) -> pd.DataFrame:
    """Add the F test, and the estimate of lack of fit that the intervals use."""
    misfit, noise, own = (summary[name].to_numpy(float) for name in ("misfit", "noise", "misfit_freedom"))
    with np.errstate(invalid="ignore", divide="ignore"):
        # The floor keeps rounding error in a perfect fit from looking like evidence.
        ratio = np.where(misfit > 1e-20, misfit / noise, misfit)
        usable = np.isfinite(ratio) & (noise > 1e-20)
        borrowed = np.minimum(own * (distinct_words - 1), ENOUGH_FREEDOM - own).clip(0)
        borrowed *= usable & (usable.sum() > 1)
        others = np.nan_to_num((ratio[usable].sum() - ratio) / (usable.sum() - 1))
        # A word on which all agree can have any ratio, but no product departs by more than the ratings vary.
        lent = np.minimum(others * noise, (summary["total_squares"] / summary["ratings"]).to_numpy(float))
        pooled = (own * misfit + np.where(borrowed > 0, borrowed * lent, 0)) / (own + borrowed)
    return summary.assign(
        misfit_ratio=ratio,
        misfit_p=fdtrc(own, summary["test_freedom"].to_numpy(float), ratio),
        pooled_misfit=pooled if allowed else np.nan,
        pooled_freedom=own + borrowed,
    )


def regress(survey: Survey, *, lack_of_fit: bool = True) -> Regression:
    """Fit every word on the ratings that it has."""
    fit = _regress(survey, lack_of_fit)
    shared, products = by_product(survey, fit, lack_of_fit)
    if shared is survey:
        return fit
    design, exposure = survey.design, np.zeros_like(fit.exposure)
    slots = np.flatnonzero(
        np.r_[True, np.repeat(np.isin(design.elements, shared.design.elements), design.sizes)]
    )
    exposure[:, slots[:, None], slots] = products.exposure
    return replace(fit, exposure=exposure, summary=fit.summary.assign(**products.summary[_LACK_OF_FIT]))


def by_product(survey: Survey, fit: Regression, lack_of_fit: bool = True) -> tuple[Survey, Regression]:
    """The survey of the products that people share, and its fit: these two, unless numbers were drawn for each."""
    if fit.errors == "means" or not (drawn := drawn_elements(survey)):
        return survey, fit
    shared = without_drawn(survey, fit.worths, drawn)
    return shared, _regress(shared, lack_of_fit)


def _regress(survey: Survey, lack_of_fit: bool) -> Regression:
    design, errors = survey.design, _error_kind(survey)
    ordered, clusters = _Rows(survey), survey.respondents if errors == "clustered" else 0
    complete = _Weights(ordered.coded, np.bincount(survey.form, minlength=len(survey.forms)) * 1.0, clusters)
    scalars, arrays = [], []
    for word, column in zip(survey.words, survey.ratings.T, strict=True):
        rating = column.take(ordered.order)
        counts, totals = form_totals(rating, ordered.form, len(survey.forms))
        weights = complete if counts.sum() == len(rating) else _Weights(ordered.coded, counts, clusters)
        if weights.rank < complete.rank:
            tangled = compress(design.elements, design.tangled(weights.unknown))
            raise InputError(
                f"'{word}' was answered for too few products to tell the effects of {quoted(tangled)}. "
                "Leave that word out, or collect its missing ratings."
            )
        word_scalars, word_arrays = _fit_word(ordered, weights, rating, totals, errors)
        scalars.append(word_scalars)
        arrays.append(word_arrays)

    stacked = {name: np.stack([each[name] for each in arrays]) for name in arrays[0]}
    summary = _with_lack_of_fit(
        pd.DataFrame(scalars, index=survey.words),
        _distinct_words(survey, stacked["means"]),
        allowed=lack_of_fit and errors != "means",
    )
    expansion = design.expansion()
    return Regression(
        errors=errors,
        worths=stacked["coefficients"] @ expansion.T,
        unknown=complete.unknown,
        covariance=expansion @ stacked["covariance"] @ expansion.T,
        exposure=expansion @ stacked["exposure"] @ expansion.T,
        summary=summary,
        form_means=stacked["means"],
        form_errors=stacked["errors"],
        form_counts=stacked["counts"],
    )
