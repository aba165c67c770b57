"""How well the model foresees products and respondents that it never saw."""

from functools import partial

import numpy as np
import pandas as pd

from core.errors import Notice, quoted
from core.kansei.conjoint import kepso
from core.kansei.conjoint.regression import by_product
from core.kansei.forms.design import invert
from core.kansei.model import KanseiModel
from core.kansei.surveys.survey import Survey
from core.study import Progress, Validation, part_of, silent
from core.validation import Splitter, cross_validate, mean_interval, score_table

FOLDS = 5
METHODS = (
    "Least squares (default)",
    "KE-PSO, elements only",
    "KE-PSO, with the other words",
    "Each product's mean",
    "One mean for all",
)


def _held_out_products(model: KanseiModel) -> pd.DataFrame:
    """Each product's mean rating as predicted from the others. Least squares gives these without refitting."""
    (survey, fit), frames = by_product(model.survey_, model.regression_), []
    coded = survey.design.coded(survey.forms)
    for word, counts, means in zip(survey.words, fit.form_counts, np.nan_to_num(fit.form_means), strict=True):
        inverse, totals = invert((coded.T * counts) @ coded)[0], counts * means
        spare = 1 - counts * ((coded @ inverse) * coded).sum(axis=1)
        # Without a product of full leverage, the others do not determine its prediction.
        known = (counts > 0) & (spare > 1e-6)
        gap = means - coded @ (inverse @ (totals @ coded))
        columns = {
            "word": word,
            "product": np.array(survey.products)[known],
            "measured": means[known],
            "predicted": means[known] - gap[known] / spare[known],
            "baseline": (totals.sum() - totals[known]) / (counts.sum() - counts[known]),
        }
        frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def validate(model: KanseiModel, progress: Progress = silent) -> Validation:
    """Leave out one product at a time: the design task is to foresee forms that nobody has rated."""
    progress(0, "Leaving out each product")
    held = _held_out_products(model)
    if held.empty:
        text = "Every product is needed to estimate the part-worths, so none can be held out."
        return Validation("Not validated: no spare product", {}, (Notice("no_spare_product", text),))
    squares = pd.DataFrame({name: (held[name] - held["measured"]) ** 2 for name in ("predicted", "baseline")})
    errors = squares.groupby(held["word"], sort=False).mean() ** 0.5
    overall, notices = squares.mean() ** 0.5, []
    if weak := errors.index[errors["predicted"] >= errors["baseline"]].tolist():
        text = f"For {quoted(weak)}, the model foresees a held-out product no better than the other products' mean."
        notices.append(Notice("no_better_than_mean", text))
    headline = f"Error of {overall['predicted']:.2f} points on held-out products (baseline {overall['baseline']:.2f})"
    errors.columns = ["Model", "Mean of the other products"]
    return Validation(headline, {"errors": errors.rename_axis("Word"), "products": held}, tuple(notices))


def _score_split(
    survey: Survey, random_state: int, train_rows: np.ndarray, test_rows: np.ndarray
) -> np.ndarray:
    """Each method's root mean square error on the test rows, in rating points, over all words."""
    train, test = survey.take(train_rows), survey.take(test_rows)
    learnt, truth, misses = kepso.unit_ratings(train), kepso.unit_ratings(test), []
    for at, (word, scale) in enumerate(zip(survey.words, survey.scales, strict=True)):
        if np.isnan(learnt[:, at]).all():
            continue
        alone, helped = (kepso.LinearProblem.of(train, word, others) for others in (False, True))
        by_form, overall = pd.Series(learnt[:, at]).groupby(train.form).mean(), np.nanmean(learnt[:, at])
        predictions = [
            alone.predict(test, alone.optimum()),
            alone.predict(test, alone.swarm_optimum(random_state)),
            helped.predict(test, helped.swarm_optimum(random_state)),
            by_form.reindex(test.form).fillna(overall).to_numpy(),
            np.full(len(test.form), overall),
        ]
        misses.append(scale.span * (np.array(predictions) - truth[:, at]))
    return np.sqrt(np.nanmean(np.hstack(misses) ** 2, axis=1))


def compare(model: KanseiModel, progress: Progress = silent) -> Validation:
    """Both presets and two baselines on held-out respondents, and the swarm's stability over 1,000 runs."""
    survey = model.survey_
    units = survey.respondent if survey.respondents > 1 else np.arange(len(survey.form))
    splits = Splitter(units).splits(FOLDS, random_state=model.random_state)
    score = partial(_score_split, survey, model.random_state)
    scores = np.transpose(
        cross_validate(score, splits, part_of(progress, 0, 0.3), "Scoring held-out respondents")
    )
    estimates = {
        name: mean_interval(each, 1 / len(splits)) for name, each in zip(METHODS, scores, strict=True)
    }
    errors = score_table(estimates, "Error")
    errors = errors if len(survey.words) > 1 else errors.drop(METHODS[2])
    headline = f"Error of {errors['Error'].iloc[0]:.2f} points on single held-out ratings"
    stability = kepso.stability_table(
        survey, survey.words[0], True, model.random_state, part_of(progress, 0.3, 1)
    )
    return Validation(headline, {"errors": errors, "stability": stability})
