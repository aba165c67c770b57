"""How well the model foresees choices that it never saw."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from core.errors import Notice
from core.kansei.choices.chain import MEAN_VARIANCE
from core.kansei.choices.coding import Coding
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.logit import fit_logit, probabilities
from core.kansei.choices.tasks import Choices
from core.study import Progress, Validation, silent
from core.validation import Splitter, clustered_error, cross_validate, reliability, share_interval

FOLDS = 5
OURS, PLAIN, CHANCE = "Hierarchical Bayes", "Plain logit", "Chance"
# These many held-out tasks fix a hit rate to about two points, so further fits would add little.
_ENOUGH_TASKS = 2_000


def _scores(probability: np.ndarray, choices: Choices) -> pd.DataFrame:
    """A row a task. Alternatives that tie for the first place share the hit."""
    given = probability[choices.chosen_rows]
    top = np.maximum.reduceat(probability, choices.starts)
    tied = np.add.reduceat(probability >= np.repeat(top, choices.sizes) - 1e-9, choices.starts)
    return pd.DataFrame({"loss": -np.log(given), "hit": (given >= top - 1e-9) / tied, "confidence": top})


def losses(model: ChoiceModel, choices: Choices) -> pd.DataFrame:
    """A row a task, for choices that are encoded by the model's schema. Everyone counts as a stranger."""
    strangers = np.zeros(len(choices.sizes), np.uint64)
    scores = _scores(model.probabilities(choices.products, choices.sizes, strangers), choices)
    return pd.DataFrame({"Log loss": scores["loss"], "Share of choices missed": 1 - scores["hit"]})


def _score_split(
    model: ChoiceModel, choices: Choices, train_tasks: np.ndarray, test_tasks: np.ndarray
) -> pd.DataFrame:
    train, test = choices.take(train_tasks), choices.take(test_tasks)
    fitted = ChoiceModel(straight=model.straight, random_state=model.random_state).fit_choices(train)
    coding = Coding.of(choices)
    plain = fit_logit(coding.matrix(train.products), train, MEAN_VARIANCE).weights
    predicted = {
        OURS: fitted.probabilities(test.products, test.sizes, test.keys[test.respondent]),
        PLAIN: probabilities(coding.matrix(test.products) @ plain, test.sizes),
        CHANCE: np.repeat(1 / test.sizes, test.sizes),
    }
    people = choices.respondent[test_tasks]
    return pd.concat({name: _scores(each, test).assign(person=people) for name, each in predicted.items()})


def _held_out(model: ChoiceModel, units: np.ndarray, progress: Progress, step: str) -> pd.DataFrame:
    """Each method's scores on held-out units, under its name. Each person's units are spread over the folds."""
    choices = replace(model.choices_, keys=np.arange(1, model.choices_.respondents + 1, dtype=np.uint64))
    splits = Splitter(units).splits(FOLDS, classes=choices.respondent, random_state=model.random_state)
    enough = np.searchsorted(np.cumsum([len(test) for _, test in splits]), _ENOUGH_TASKS) + 1
    # The rows go to a worker, but not the model's draws.
    settings = ChoiceModel(straight=model.straight, random_state=model.random_state)
    scores = cross_validate(partial(_score_split, settings, choices), splits[:enough], progress, step)
    return pd.concat(scores).droplevel(1)


def _summary(scores: pd.DataFrame) -> pd.DataFrame:
    rows = {
        name: (*share_interval(own["hit"], own["person"].to_numpy()), own["loss"].mean())
        for name, own in scores.groupby(level=0, sort=False)
    }
    columns = ["Hit rate", "Low", "High", "Log loss"]
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="Method"), columns)


def validate(model: ChoiceModel, progress: Progress = silent) -> Validation:
    """Hold out a fifth of each person's tasks."""
    tasks = len(model.choices_.sizes)
    if tasks < 2 * FOLDS:
        return Validation("Not validated: too few tasks", {})
    scores = _held_out(model, np.arange(tasks), progress, "Predicting held-out choices")
    summary, ours, notices = _summary(scores), scores.loc[OURS], []
    people = ours["person"].to_numpy() if model.choices_.respondents > 1 else np.arange(len(ours))
    gain = scores.loc[CHANCE, "loss"].to_numpy() - ours["loss"].to_numpy()
    if gain.mean() <= 2 * clustered_error(gain, people):
        text = "The model foresees held-out choices no better than chance, so do not rely on its shares."
        notices.append(Notice("no_better_than_chance", text))
    hits = share_interval(ours["hit"], people)
    tables = {
        "scores": summary,
        "reliability": reliability(ours["confidence"].to_numpy(), ours["hit"].to_numpy(), people),
    }
    headline = f"{hits.percent()} of held-out choices foreseen (chance {summary.at[CHANCE, 'Hit rate']:.0%})"
    return Validation(headline, tables, tuple(notices))


def compare(model: ChoiceModel, progress: Progress = silent) -> Validation:
    """Hold out whole respondents, whose own tastes the model then cannot know."""
    choices = model.choices_
    if choices.respondents < FOLDS:
        return Validation("Not compared: too few respondents", {})
    summary = _summary(_held_out(model, choices.respondent, progress, "Predicting held-out respondents"))
    return Validation(
        f"{summary.at[OURS, 'Hit rate']:.0%} of new people's choices foreseen", {"scores": summary}
    )
