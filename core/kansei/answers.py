"""The study's answers as data. Page, tabs, report, batches and HTTP all draw them from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from core.brief import Cell, design_of, fits, spelled, values_of
from core.errors import InputError, Notice
from core.kansei.brief import KanseiBrief
from core.kansei.conjoint.prediction import Profiles
from core.kansei.forms.numbers import beyond_the_survey
from core.kansei.forms.wishes import Advice
from core.kansei.market.shares import CAVEAT, Standing, standing
from core.kansei.model import AnyModel, KanseiModel, choices_of
from core.kansei.sentences import how_sure, impression, lean, noun_for
from core.kansei.surveys.survey import Survey

MOST_NAMED = 3
BEST_FORMS = 5


@dataclass(frozen=True)
class Answer:
    """One form, how it will be rated and what it will win. It has no `profile` where no rating can be told."""

    headline: str
    detail: str = ""
    """How sure the headline is, or what to do about it."""
    name: str = ""
    """Its place among the best forms."""
    design: dict[str, Cell] = field(default_factory=dict)
    profile: Profiles | None = None
    ratings: dict[str, float] = field(default_factory=dict)
    wished: Mapping[str, float] = field(default_factory=dict)
    named: tuple[str, ...] = ()
    """The words that the headline speaks of."""
    notices: tuple[Notice, ...] = ()
    standing: Standing | None = None
    """Its share among the rivals, where people made choices."""

    @property
    def levels(self) -> dict[str, str]:
        """The form as text."""
        return {element: spelled(cell) for element, cell in self.design.items()}


@dataclass(frozen=True)
class Recommendation:
    """The best forms, best first. Without a wish or a form there is no `advice`, and the only answer says so."""

    answers: list[Answer]
    advice: Advice | None


def recommendation(model: KanseiModel, brief: KanseiBrief, count: int = BEST_FORMS) -> Recommendation:
    """The forms nearest to the wishes that keep the rules. They have no share yet."""
    if not brief.stated:
        idle = Answer(f"No {noun_for(model.survey_)} is wished for", "Move a slider to wish for one.")
        return Recommendation([idle], None)
    try:
        ruled = model if model.rules_ == brief.rules else model.with_rules(brief.rules)
        advice = ruled.advise(brief.stated, count, locked=brief.locked)
    except InputError as error:
        return Recommendation([Answer("No form keeps the rules", str(error))], None)
    answers = []
    for at, form in enumerate(advice.forms):
        name, design = f"Form {at + 1}" if at else "Best", design_of(model.schema_, form)
        answer = _told(
            model.survey_, name if at else "The best form", design, advice.profiles.take(at), advice.wished
        )
        answers.append(replace(answer, name=name, notices=advice.notices))
    return Recommendation(answers, advice)


def answer_to(model: AnyModel, brief: KanseiBrief, best: Recommendation | None = None) -> Answer:
    """The form on show. `best` is the brief's recommendation, if that is at hand."""
    if not isinstance(model, KanseiModel):
        answer = Answer("", design=brief.design)
    elif brief.picking:
        answer = _picked(model, brief.design)
    else:
        answers = (best or recommendation(model, brief)).answers
        answer = answers[brief.rank - 1 if 1 <= brief.rank <= len(answers) else 0]
    return with_share(model, brief, answer)


def with_share(model: AnyModel, brief: KanseiBrief, answer: Answer) -> Answer:
    """An answer about the whole product, which ends on its share, where people made choices."""
    choices = choices_of(model)
    if choices is None or not answer.design:
        return answer
    design = brief.design | answer.design
    ours = standing(choices, brief.market, design)
    if answer.profile is not None and ours.shares:
        headline, detail = f"{answer.headline} and {ours.clause}", f"{answer.detail} {CAVEAT}"
    elif ours.shares:
        headline, detail = f"This form {ours.clause}", f"{answer.detail or ours.detail} {CAVEAT}"
    else:
        headline = answer.headline or "No share can be told for this form"
        detail = f"{answer.detail} {ours.detail}".strip()
    notices = (*answer.notices, *ours.notices)
    return replace(answer, headline=headline, detail=detail, design=design, standing=ours, notices=notices)


def _picked(model: KanseiModel, design: dict[str, Cell]) -> Answer:
    """How a given form will be rated."""
    cannot = Answer("The survey cannot tell how this form would be rated", design=design)
    for column in model.schema_.columns:
        if not fits(column, design[column.name]):
            return replace(cannot, detail=f"Nobody rated a form with {column.name}: {design[column.name]}.")
    form = values_of(model.schema_, design)[None]
    profile = model.profiles(form)
    if np.isnan(profile.estimate).any():
        return replace(cannot, notices=tuple(each for each in model.notices_ if each.name == "confounded"))
    beyond, told = (
        beyond_the_survey(model.schema_, form)[0].strip(),
        _told(model.survey_, "This form", design, profile, {}),
    )
    return replace(told, notices=(Notice("beyond_the_survey", beyond),)) if beyond else told


def _told(
    survey: Survey, subject: str, design: dict[str, Cell], profile: Profiles, wished: Mapping[str, float]
) -> Answer:
    """An answer that speaks of the wished words, or else of the most marked ones."""
    estimate = profile.estimate[0]
    leaning = np.array([lean(*each) for each in zip(estimate, survey.scales, strict=True)])
    named = (sorted(map(survey.position, wished)) or np.argsort(-np.abs(leaning)).tolist())[:MOST_NAMED]
    return Answer(
        f"{subject} {' and '.join(impression(survey, profile, named))}",
        how_sure(survey, profile, named),
        design=design,
        profile=profile,
        ratings=dict(zip(survey.words, estimate.tolist(), strict=True)),
        wished=wished,
        named=tuple(survey.words[at] for at in named),
    )
