"""A recommendation in the designer's words: its sentence, its chart and its table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.kansei import figures
from core.kansei.conjoint.prediction import Profiles
from core.kansei.forms.phone import is_phone
from core.kansei.forms.wishes import Advice, Wish
from core.kansei.model import KanseiModel
from core.kansei.surveys.survey import Survey
from core.study import Section

PHONE_WISHES: dict[str, Wish] = {"Plain–Elegant": "high", "Simple–Complex": 3.5}
MOST_NAMED = 3


def opening_wishes(survey: Survey) -> dict[str, Wish]:
    """The wishes that a page or report starts from."""
    if is_phone(survey.design.levels) and set(PHONE_WISHES) <= set(survey.words):
        return PHONE_WISHES
    return {survey.words[0]: "low" if survey.scales[0].low_word == "Best" else "high"}


def feelings(survey: Survey, estimate: np.ndarray, words: Iterable[str] | None = None) -> str:
    """Such as 'fairly Elegant (5.2), slightly Simple (3.4)': for some words, or else for the most marked ones."""
    lean = np.array(
        [(value - scale.low) / scale.span - 0.5 for value, scale in zip(estimate, survey.scales, strict=True)]
    )
    named = np.argsort(-np.abs(lean)) if words is None else [survey.words.index(word) for word in words]
    parts = []
    for at in named[:MOST_NAMED]:
        scale, word = survey.scales[at], survey.words[at]
        paired = scale.paired and abs(lean[at]) >= 0.04
        degree = ("slightly", "fairly", "very")[np.digitize(abs(lean[at]), (0.15, 0.3))]
        parts.append(
            f"{degree} {scale.ends[int(lean[at] > 0)]} ({estimate[at]:.1f})"
            if paired
            else f"{estimate[at]:.1f} on {word}"
        )
    return ", ".join(parts)


def profile_section(
    model: KanseiModel, profiles: Profiles, at: int, wished: Mapping[str, float] | None = None
) -> Section:
    """How one of some forms will feel, against the wish."""
    survey = model.survey_
    columns = {
        "Predicted": profiles.estimate[at],
        "Low": profiles.low[at],
        "High": profiles.high[at],
        "Wish": [(wished or {}).get(word, np.nan) for word in survey.words],
        "Measured": profiles.measured[at],
    }
    table = pd.DataFrame(columns, index=pd.Index(survey.words, name="Word"))
    position = profiles.surveyed[at]
    title = (
        f"{'A new form' if position < 0 else f'Surveyed as {survey.products[position]}'}: how it will feel"
    )
    height = max(min(190 + 20 * len(table), 290), 130 + 16 * len(table))
    return Section(title, table, figures.profile(table, survey.scales, title, height))


def with_limits(profiles: Profiles, form: int, word: int) -> str:
    """Such as '5.2 (4.8 to 5.6)'."""
    value, low, high = (each[form, word] for each in (profiles.estimate, profiles.low, profiles.high))
    return f"{value:.1f}" if np.isnan(low) else f"{value:.1f} ({low:.1f} to {high:.1f})"


def advice_table(model: KanseiModel, advice: Advice) -> pd.DataFrame:
    """The best forms side by side, as a designer reads them."""
    survey, forms = model.survey_, range(len(advice.forms))
    rows = [
        *survey.design.named(advice.forms).items(),
        *(
            (word, [with_limits(advice.profiles, form, at) for form in forms])
            for at, word in enumerate(survey.words)
        ),
        ("Gap from the wish", [f"{gap:.2f}" for gap in advice.distance]),
        ("Clearly behind the best", ["", *np.where(advice.separable[1:], "Yes", "No")]),
        ("Surveyed as", [survey.products[at] if at >= 0 else "" for at in advice.profiles.surveyed]),
    ]
    names, cells = zip(*rows, strict=True)
    return pd.DataFrame(list(cells), pd.Index(names), ["Best", *(f"Form {form + 1}" for form in forms[1:])])


def _described(survey: Survey, form: np.ndarray) -> str:
    return "; ".join(f"{name}: {each[0]}" for name, each in survey.design.named(form[None]).items()) + "."


def advice_section(model: KanseiModel, advice: Advice, at: int = 0) -> Section:
    """One of the best forms, with all that a report needs to stand alone."""
    survey, result = model.survey_, profile_section(model, advice.profiles, at, advice.wished)
    felt = feelings(survey, advice.profiles.estimate[at], advice.wished)
    title = f"{'The best form' if at == 0 else f'Form {at + 1}'} feels {felt}"
    return replace(result, title=title, text=_described(survey, advice.forms[at]), notices=advice.notices)


def form_section(model: KanseiModel, form: np.ndarray) -> Section:
    """How a given form will feel."""
    profiles, text = model.profiles(form[None]), _described(model.survey_, form)
    if np.isnan(profiles.estimate).any():
        notices = tuple(notice for notice in model.notices_ if notice.name == "confounded")
        return Section("The survey cannot tell how this form feels", text=text, notices=notices)
    title = f"This form feels {feelings(model.survey_, profiles.estimate[0])}"
    return replace(profile_section(model, profiles, 0), title=title, text=text)
