"""The study's answers as data. Page, tabs, report, batches and HTTP all draw them from here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.brief import values_of
from core.errors import InputError, Notice
from core.kansei.brief import KanseiBrief
from core.kansei.conjoint.prediction import Profiles
from core.kansei.forms.wishes import Advice
from core.kansei.model import KanseiModel
from core.kansei.surveys.scales import feeling
from core.kansei.surveys.survey import Survey

MOST_NAMED = 3
BEST_FORMS = 5
NO_FORM = "No form keeps the rules"
NO_WISH = "No feeling is wished for"


@dataclass(frozen=True)
class Answer:
    """One form and how it will feel. It has no `profile` where there is nothing to tell."""

    headline: str
    levels: dict[str, str]
    profile: Profiles | None
    wished: Mapping[str, float]
    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class Recommendation:
    """The best forms, best first. Without a wish or a form there is no `advice`, and the only answer says so."""

    answers: list[Answer]
    advice: Advice | None


def recommendation(model: KanseiModel, brief: KanseiBrief, count: int = BEST_FORMS) -> Recommendation:
    """The forms nearest to the wishes that keep the rules."""
    if not brief.wishes:
        return Recommendation([Answer(NO_WISH, {}, None, {}, ())], None)
    try:
        advice = model.advise(brief.wishes, count, locked=brief.locked, forbidden=brief.forbidden)
    except InputError as error:
        return Recommendation([Answer(NO_FORM, {}, None, {}, (Notice("no_form", str(error)),))], None)
    survey, answers = model.survey_, []
    for at, form in enumerate(advice.forms):
        profile, name = advice.profiles.take(at), f"Form {at + 1}" if at else "The best form"
        headline = f"{name} {_impression(survey, profile.estimate[0], advice.wished)}"
        answers.append(Answer(headline, _levels(survey, form), profile, advice.wished, advice.notices))
    return Recommendation(answers, advice)


def answer_to(model: KanseiModel, brief: KanseiBrief, best: Recommendation | None = None) -> Answer:
    """The form on show. `best` is the brief's recommendation, if that is at hand."""
    if brief.picking:
        return form_answer(model, values_of(model.schema_, brief.design).astype(int))
    answers = (best or recommendation(model, brief)).answers
    return answers[brief.rank - 1 if 1 <= brief.rank <= len(answers) else 0]


def form_answer(model: KanseiModel, form: np.ndarray) -> Answer:
    """How a given form will feel."""
    survey, profile = model.survey_, model.profiles(form[None])
    if np.isnan(profile.estimate).any():
        notices = tuple(notice for notice in model.notices_ if notice.name == "confounded")
        return Answer("The survey cannot tell how this form feels", _levels(survey, form), None, {}, notices)
    return Answer(
        f"This form {_impression(survey, profile.estimate[0])}", _levels(survey, form), profile, {}, ()
    )


def batch_answers(model: KanseiModel, rows: pd.DataFrame) -> pd.DataFrame:
    """`prediction` is the rating where there is one word, and otherwise the whole profile as text."""
    encoded, words = model.schema_.encode(rows), model.survey_.words
    # A batch repeats few forms, and an incomplete one gets no answer.
    cells = pd.DataFrame(np.nan_to_num(encoded.values, nan=-1).astype(np.int16))
    which = cells.groupby(list(cells.columns), sort=False).ngroup().to_numpy()
    forms = cells.drop_duplicates().to_numpy()
    complete, predicted = (forms >= 0).all(axis=1), model.profiles(forms.clip(0))
    estimate, low, high = (
        np.where(complete[:, None], each, np.nan)
        for each in (predicted.estimate, predicted.low, predicted.high)
    )
    told = ~np.isnan(estimate[:, 0])
    if len(words) == 1:
        columns = {"prediction": estimate[:, 0], "low": low[:, 0], "high": high[:, 0]}
    else:
        texts = [
            "; ".join(f"{word} {value:.1f}" for word, value in zip(words, row, strict=True))
            for row in estimate.tolist()
        ]
        columns = {"prediction": pd.Series(texts, dtype="str").where(told)}
        for at, word in enumerate(words):
            columns |= {
                f"{word} {name}": each[:, at]
                for name, each in (("predicted", estimate), ("low", low), ("high", high))
            }
    columns["surveyed"] = complete & (predicted.surveyed >= 0)
    reasons = np.select(
        [~complete, ~told],
        [
            "A prediction needs a level of every element.",
            "The survey confounds these elements and never showed this combination.",
        ],
        "",
    ).astype(object)
    table = pd.DataFrame(columns).take(which).set_axis(rows.index)
    return table.assign(notices=encoded.notices + reasons[which])


def _levels(survey: Survey, form: np.ndarray) -> dict[str, str]:
    return {
        element: names[at] for (element, names), at in zip(survey.design.levels.items(), form, strict=True)
    }


def _impression(survey: Survey, estimate: np.ndarray, words: Iterable[str] | None = None) -> str:
    """Such as 'feels fairly Elegant (5.2) and scores 4.1 on Liking': for some words, or the most marked ones."""
    lean = np.array(
        [(value - scale.low) / scale.span - 0.5 for value, scale in zip(estimate, survey.scales, strict=True)]
    )
    named = np.argsort(-np.abs(lean)) if words is None else [survey.words.index(word) for word in words]
    felt, scored = [], []
    for at in named[:MOST_NAMED]:
        scale, word, value = survey.scales[at], survey.words[at], estimate[at]
        if not scale.paired:
            top = "" if scale.high_word.startswith("High ") else f" ({scale.describe()})"
            scored.append(f"{value:.1f} on {word}{top}")
        elif abs(lean[at]) < 0.04:
            felt.append(f"{value:.1f} on {word}")
        else:
            degree = ("slightly", "fairly", "very")[np.digitize(abs(lean[at]), (0.15, 0.3))]
            felt.append(f"{degree} {feeling(scale.ends[int(lean[at] > 0)])} ({value:.1f})")
    clauses = {"feels": felt, "scores": scored}
    return " and ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts)
