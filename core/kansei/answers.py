"""The study's answers as data. Page, tabs, report, batches and HTTP all draw them from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.brief import Cell, design_of, spelled, values_of
from core.errors import InputError, Notice
from core.kansei.brief import KanseiBrief
from core.kansei.conjoint.prediction import Profiles
from core.kansei.conjoint.regression import FEWEST_CLUSTERS
from core.kansei.forms.numbers import beyond_the_survey
from core.kansei.forms.wishes import Advice
from core.kansei.model import KanseiModel
from core.kansei.surveys.scales import feeling
from core.kansei.surveys.survey import Survey

MOST_NAMED = 3
BEST_FORMS = 5


@dataclass(frozen=True)
class Answer:
    """One form and how it will feel. It has no `profile` where there is nothing to tell."""

    headline: str
    detail: str = ""
    """How sure the headline is, or what to do about it."""
    name: str = ""
    """Its place among the best forms."""
    levels: dict[str, str] = field(default_factory=dict)
    """The form as text, and below as a brief holds it."""
    design: dict[str, Cell] = field(default_factory=dict)
    profile: Profiles | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    wished: Mapping[str, float] = field(default_factory=dict)
    named: tuple[str, ...] = ()
    """The words that the headline speaks of."""
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Recommendation:
    """The best forms, best first. Without a wish or a form there is no `advice`, and the only answer says so."""

    answers: list[Answer]
    advice: Advice | None


def recommendation(model: KanseiModel, brief: KanseiBrief, count: int = BEST_FORMS) -> Recommendation:
    """The forms nearest to the wishes that keep the rules."""
    if not brief.stated:
        return Recommendation([Answer("No feeling is wished for", "Move a slider to wish for one.")], None)
    try:
        advice = brief.apply(model).advise(brief.stated, count, locked=brief.locked)
    except InputError as error:
        return Recommendation([Answer("No form keeps the rules", str(error))], None)
    answers = []
    for at, form in enumerate(advice.forms):
        name = f"Form {at + 1}" if at else "Best"
        answer = _told(
            model.survey_, name if at else "The best form", form, advice.profiles.take(at), advice.wished
        )
        answers.append(replace(answer, name=name, notices=advice.notices))
    return Recommendation(answers, advice)


def answer_to(model: KanseiModel, brief: KanseiBrief, best: Recommendation | None = None) -> Answer:
    """The form on show. `best` is the brief's recommendation, if that is at hand."""
    if brief.picking:
        return form_answer(model, values_of(model.schema_, brief.design))
    answers = (best or recommendation(model, brief)).answers
    return answers[brief.rank - 1 if 1 <= brief.rank <= len(answers) else 0]


def form_answer(model: KanseiModel, form: np.ndarray) -> Answer:
    """How a given form will feel."""
    survey, profile = model.survey_, model.profiles(form[None])
    if np.isnan(profile.estimate).any():
        notices = tuple(notice for notice in model.notices_ if notice.name == "confounded")
        return Answer(
            "The survey cannot tell how this form feels",
            levels=_levels(survey, form),
            design=design_of(model.schema_, form),
            notices=notices,
        )
    beyond = beyond_the_survey(model.schema_, form[None])[0].strip()
    told = _told(survey, "This form", form, profile, {})
    return replace(told, notices=(Notice("beyond_the_survey", beyond),)) if beyond else told


def segments_of(model: KanseiModel, count: int | None) -> list[KanseiModel] | str:
    """The segments' models, or the reason why there are none."""
    if not model.survey_.identified or model.survey_.respondents < FEWEST_CLUSTERS:
        return f"Segments need at least {FEWEST_CLUSTERS} respondents' own answers."
    try:
        segments = model.segments(count)
    except InputError as error:
        return f"The segments cannot be fitted one by one. {error}"
    return segments if len(segments) > 1 else "Tastes vary about one centre: there are no distinct segments."


def batch_answers(model: KanseiModel, rows: pd.DataFrame) -> pd.DataFrame:
    """`prediction` is the rating where there is one word, and otherwise the whole profile as text."""
    encoded, words = model.schema_.encode(rows), model.survey_.words
    # A batch repeats few forms, and an incomplete one gets no answer.
    cells = pd.DataFrame(encoded.values)
    which = cells.groupby(list(cells.columns), sort=False, dropna=False).ngroup().to_numpy()
    forms = cells.drop_duplicates().to_numpy()
    complete, predicted = ~np.isnan(forms).any(axis=1), model.profiles(np.nan_to_num(forms))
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
        beyond_the_survey(model.schema_, forms),
    ).astype(object)
    table = pd.DataFrame(columns).take(which).set_axis(rows.index)
    return table.assign(notices=encoded.notices + reasons[which])


def _levels(survey: Survey, form: np.ndarray) -> dict[str, str]:
    return {element: spelled(cell) for element, cell in design_of(survey.design.schema, form).items()}


def _told(
    survey: Survey, subject: str, form: np.ndarray, profile: Profiles, wished: Mapping[str, float]
) -> Answer:
    """Such as 'feels fairly Elegant (5.2) and scores 4.1 on Liking': for the wished words, or the most marked ones."""
    estimate, low, high = profile.estimate[0], profile.low[0], profile.high[0]
    lean = np.array(
        [(value - scale.low) / scale.span - 0.5 for value, scale in zip(estimate, survey.scales, strict=True)]
    )
    named = (sorted(map(survey.position, wished)) or np.argsort(-np.abs(lean)).tolist())[:MOST_NAMED]
    felt, scored = [], []
    for at in named:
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
    impression = " and ".join(f"{verb} {', '.join(parts)}" for verb, parts in clauses.items() if parts)
    ranges = [
        f"{low[at]:.1f} to {high[at]:.1f} on {survey.words[at]}" for at in named if not np.isnan(low[at])
    ]
    detail = "The survey has too few ratings to say how sure this is."
    if ranges:
        detail = f"People like those surveyed would on average give it {', '.join(ranges)} (95% sure)."
    return Answer(
        f"{subject} {impression}",
        detail,
        levels=_levels(survey, form),
        design=design_of(survey.design.schema, form),
        profile=profile,
        ratings=dict(zip(survey.words, estimate.tolist(), strict=True)),
        wished=wished,
        named=tuple(survey.words[at] for at in named),
    )
