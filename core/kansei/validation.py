"""How well the model foresees products and respondents that it never saw."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.errors import Notice, quoted
from core.kansei.choices import validation as of_choices
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.stored import choices_in
from core.kansei.conjoint import kepso
from core.kansei.conjoint.regression import by_product
from core.kansei.forms.design import invert
from core.kansei.model import AnyModel, KanseiModel, choices_of, ratings_of
from core.kansei.reading import holds_choices
from core.kansei.surveys.survey import Survey
from core.study import Progress, Task, Validation, part_of, silent
from core.validation import Splitter, cross_validate, mean_interval, score_table

FOLDS = 5
_CHOICES, _HEADLINES = "choices_", "headlines"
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


def validate_ratings(model: KanseiModel, progress: Progress = silent) -> Validation:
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


def _compare_ratings(model: KanseiModel, progress: Progress) -> Validation:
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


def validate(model: AnyModel, progress: Progress = silent) -> Validation:
    """Held-out products for ratings, and held-out tasks for choices."""
    return _of_each(model, validate_ratings, of_choices.validate, progress)


def compare(model: AnyModel, progress: Progress = silent) -> Validation:
    """Each survey's model beside its rivals."""
    return _of_each(model, _compare_ratings, of_choices.compare, progress)


def _of_each(
    model: AnyModel,
    for_ratings: Callable[[KanseiModel, Progress], Validation],
    for_choices: Callable[[ChoiceModel, Progress], Validation],
    progress: Progress,
) -> Validation:
    """A version holds one result, so that of two surveys is joined here and `parted` for their sections."""
    if isinstance(model, ChoiceModel):
        return for_choices(model, progress)
    if model.choices_ is None:
        return for_ratings(model, progress)
    rated, chosen = (
        for_ratings(model, part_of(progress, 0, 0.3)),
        for_choices(model.choices_, part_of(progress, 0.3, 1)),
    )
    tables = {_CHOICES + name: table for name, table in chosen.tables.items()}
    tables[_HEADLINES] = pd.DataFrame({"headline": [rated.headline, chosen.headline]})
    notices = tuple(replace(notice, name=_CHOICES + notice.name) for notice in chosen.notices)
    return Validation(f"{rated.headline}. {chosen.headline}", rated.tables | tables, rated.notices + notices)


def parted(both: Validation | None) -> tuple[Validation | None, Validation | None]:
    """The ratings' and the choices' part of a result for a model that has both."""
    if both is None:
        return None, None

    def part(of_choices: bool) -> Validation:
        tables = {
            name.removeprefix(_CHOICES): table
            for name, table in both.tables.items()
            if name.startswith(_CHOICES) == of_choices and name != _HEADLINES
        }
        notices = tuple(each for each in both.notices if each.name.startswith(_CHOICES) == of_choices)
        return Validation(both.tables[_HEADLINES]["headline"].iloc[int(of_choices)], tables, notices)

    return part(False), part(True)


def losses(model: AnyModel, task: Task) -> pd.DataFrame:
    """For each row of later ratings, or on the chosen row of each later task, of people whom the model never met."""
    ratings, choices = ratings_of(model), choices_of(model)
    if choices and holds_choices(task):
        later = choices_in(task, known=choices.schema_)[0]
        by_task = of_choices.losses(choices, later).set_axis(task.table.index[later.chosen_rows])
        return by_task.reindex(task.table.index)
    assert ratings
    forms = ratings.schema_.encode(task.table).values
    predicted = ratings.profiles(np.nan_to_num(forms)).estimate
    predicted[np.isnan(forms).any(axis=1)] = np.nan
    errors = task.table[task.roles["words"]] - predicted
    return pd.DataFrame(
        {"Squared error": (errors**2).mean(axis=1), "Error in points": errors.abs().mean(axis=1)}
    )
