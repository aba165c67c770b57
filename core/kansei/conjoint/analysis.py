"""The tables of Quantification Theory I and conjoint analysis."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.kansei.conjoint.panel import individual_worths
from core.kansei.conjoint.regression import Regression
from core.kansei.surveys.survey import Survey
from core.preprocessing import Scaler, principal_axes


def part_worths(survey: Survey, fit: Regression, level: float = 0.95) -> pd.DataFrame:
    """Each level's push on each word. `error` and the `panel_` limits leave the products' departures out."""
    design, words = survey.design, len(survey.words)
    hidden = np.where(np.repeat(survey.design.tangled(fit.unknown), design.sizes), np.nan, 0)
    estimate = fit.worths[:, 1:] + hidden
    half = fit.half_widths(np.eye(fit.worths.shape[1])[1:], level=level).T
    error = np.sqrt(np.diagonal(fit.covariance, axis1=1, axis2=2)[:, 1:].clip(0)) + hidden
    panel_half = np.sqrt(fit.margins(level)[0])[:, None] * error
    return pd.DataFrame(
        {
            "word": np.repeat(survey.words, len(hidden)),
            "element": np.tile(np.repeat(design.elements, design.sizes), words),
            "level": [name for names in design.levels.values() for name in names] * words,
            "estimate": estimate.ravel(),
            "low": (estimate - half).ravel(),
            "high": (estimate + half).ravel(),
            "error": error.ravel(),
            "panel_low": (estimate - panel_half).ravel(),
            "panel_high": (estimate + panel_half).ravel(),
        }
    )


def slopes(survey: Survey, fit: Regression, level: float = 0.95) -> pd.DataFrame:
    """`part_worths` for one more unit of each continuous element."""
    ends = part_worths(survey, fit, level).drop(columns="level")
    # The high end lies half the range above the middle, whose part-worth is zero.
    halves = {name: (column.high - column.low) / 2 for name, column in survey.design.numbers.items()}
    highs = ends[ends["element"].isin(list(halves))].iloc[1::2].set_index(["word", "element"])
    return highs.div([halves[element] for _, element in highs.index], axis=0).reset_index()


def _range_shares(survey: Survey, worths: np.ndarray, tangled: np.ndarray) -> np.ndarray:
    """(rows, elements) in percent, for rows of slots. NaN where nothing has an effect."""
    starts = survey.design.starts
    ranges = np.maximum.reduceat(worths, starts, axis=1) - np.minimum.reduceat(worths, starts, axis=1)
    ranges[:, tangled] = np.nan
    total = np.nansum(ranges, axis=1, keepdims=True)
    return 100 * ranges / np.where(total > 1e-9, total, np.nan)


def _partial_correlations(survey: Survey, fit: Regression, word: int) -> np.ndarray:
    """Of the rating with each element's category scores, holding the other elements' scores fixed."""
    counts = fit.form_counts[word]
    scores = survey.design.contributions(survey.forms, fit.worths[word])
    scores -= counts @ scores / counts.sum()
    products = (scores.T * counts) @ scores
    active = products.diagonal() > 1e-18
    # The rating regressed on the scores has slopes of one, so only each score's own share of variance matters.
    own = np.zeros(len(active))
    spread = np.sqrt(products.diagonal()[active])
    correlation = products[np.ix_(active, active)] / np.outer(spread, spread)
    own[active] = spread**2 / np.linalg.pinv(correlation, hermitian=True).diagonal()
    return np.sqrt(own / np.maximum(own + fit.summary["residual_squares"].iloc[word], 1e-300))


def importance(survey: Survey, fit: Regression, individual: bool = True) -> pd.DataFrame:
    """How much each element matters to each word, in three established senses.

    `pooled_share` is the element's share of the part-worths' ranges. `individual_share` is the mean of that share
    in each respondent's own model, so it stays large where people disagree about which level is better.
    """
    tangled, frames = survey.design.tangled(fit.unknown), []
    pooled = _range_shares(survey, fit.worths, tangled)
    for at, word in enumerate(survey.words):
        shares = np.full(len(tangled), np.nan)
        if individual:
            own, complete = individual_worths(survey, fit, at)
            shares = pd.DataFrame(_range_shares(survey, own[complete], tangled)).mean().to_numpy()
        frames.append(
            pd.DataFrame(
                {
                    "word": word,
                    "element": survey.design.elements,
                    "pooled_share": pooled[at],
                    "individual_share": shares,
                    "partial_correlation": np.where(tangled, np.nan, _partial_correlations(survey, fit, at)),
                }
            )
        )
    return pd.concat(frames, ignore_index=True)


def goodness_of_fit(fit: Regression) -> pd.DataFrame:
    """A row a word. `departure` is the standard deviation of products about the additive model."""
    summary = fit.summary
    total = summary["total_squares"].where(summary["total_squares"] > 1e-12)
    between = (total - summary["pure_squares"]).where(lambda squares: squares > 1e-12)
    explained = total - summary["residual_squares"]
    columns = {
        "ratings": summary["ratings"],
        "r_squared": explained / total,
        "r_squared_of_means": explained / between,
        "spare_products": summary["misfit_freedom"],
        "f_ratio": summary["misfit_ratio"],
        "p_value": summary["misfit_p"],
        "departure": (summary["misfit"] - summary["noise"]).clip(lower=0) ** 0.5,
    }
    return pd.DataFrame(columns).rename_axis("word").reset_index()


@dataclass(frozen=True)
class SemanticMap:
    """Products and words on the first two principal components of the products' mean ratings."""

    products: pd.DataFrame
    words: pd.DataFrame
    """Each word's correlation with the two components."""
    explained: np.ndarray


def semantic_map(survey: Survey, fit: Regression) -> SemanticMap | None:
    """None where there is no plane to draw: fewer than two words or three products."""
    if len(survey.words) < 2 or len(survey.forms) < 3:
        return None
    means = fit.form_means.T
    means = np.where(np.isnan(means), np.nanmean(means, axis=0), means)
    standard = Scaler.standard(means)(means)
    axes, explained = principal_axes(standard)
    scores = standard @ axes[:2].T
    return SemanticMap(
        products=pd.DataFrame(scores, index=survey.products, columns=["x", "y"]),
        words=pd.DataFrame(axes[:2].T * scores.std(axis=0), index=survey.words, columns=["x", "y"]),
        explained=explained[:2],
    )
