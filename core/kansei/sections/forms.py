"""The best forms, for everyone and for each segment."""

import numpy as np
import pandas as pd

from core.brief import spelled, values_of
from core.kansei import figures
from core.kansei.answers import Answer
from core.kansei.conjoint.prediction import Profiles
from core.kansei.forms.wishes import Advice
from core.kansei.model import KanseiModel
from core.kansei.surveys.scales import feeling
from core.study import Section

MOST_DRAWN_TASTES = 8


def answer_section(model: KanseiModel, answer: Answer) -> Section:
    """An answer with all that a report needs to stand alone."""
    survey, profile = model.survey_, answer.profile
    form = "; ".join(f"{element}: {level}" for element, level in answer.levels.items())
    text = f"{form}. {answer.detail}".strip() if form else answer.detail
    if profile is None:
        return Section(answer.headline, text=text, notices=answer.notices)
    columns = {
        "Predicted": profile.estimate[0],
        "Low": profile.low[0],
        "High": profile.high[0],
        "Wish": [answer.wished.get(word, np.nan) for word in survey.words],
        "Measured": profile.measured[0],
    }
    table, position = pd.DataFrame(columns, index=pd.Index(survey.words, name="Word")), profile.surveyed[0]
    name = "A new form" if position < 0 else f"Surveyed as {survey.products[position]}"
    height = max(min(170 + 52 * len(table), 420), 130 + 18 * len(table))
    chart = figures.profile(table, survey.scales, f"{name}: how it will feel", height)
    return Section(answer.headline, table, chart, text, answer.notices)


def level_table(model: KanseiModel, answer: Answer) -> pd.DataFrame:
    """A form's levels, and the points that each adds to the words that its answer speaks of."""
    survey, design = model.survey_, model.survey_.design
    form = values_of(model.schema_, answer.design)[None]
    tangled = [at for group in design.confounded(model.regression_.unknown) for at in group]
    rows, headings = [list(choice) for choice in answer.levels.items()], ["Element", "Level"]
    for at in map(survey.position, answer.named):
        scale = survey.scales[at]
        headings.append(feeling(scale.high_word) if scale.paired else survey.words[at])
        for element, worth in enumerate(design.contributions(form, model.regression_.worths[at])[0].round(1)):
            points = f"{worth:+.1f}".replace("-", "−") if worth else "0"
            rows[element].append("" if element in tangled else points)
    return pd.DataFrame(rows, columns=headings, dtype=object)


def _with_limits(profiles: Profiles, form: int, word: int) -> str:
    """Such as '5.2 (4.8 to 5.6)'."""
    value, low, high = (each[form, word] for each in (profiles.estimate, profiles.low, profiles.high))
    return f"{value:.1f}" if np.isnan(low) else f"{value:.1f} ({low:.1f} to {high:.1f})"


def advice_table(model: KanseiModel, advice: Advice) -> pd.DataFrame:
    """The best forms side by side, as a designer reads them."""
    survey, forms = model.survey_, range(len(advice.forms))
    rows = [
        *((name, list(map(spelled, cells))) for name, cells in survey.design.named(advice.forms).items()),
        *(
            (word, [_with_limits(advice.profiles, form, at) for form in forms])
            for at, word in enumerate(survey.words)
        ),
        ("Gap from the wish", [f"{gap:.2f}" for gap in advice.distance]),
        ("Clearly behind the best", ["", *np.where(advice.separable[1:], "Yes", "No")]),
        ("Surveyed as", [survey.products[at] if at >= 0 else "" for at in advice.profiles.surveyed]),
    ]
    names, cells = zip(*rows, strict=True)
    return pd.DataFrame(list(cells), pd.Index(names), ["Best", *(f"Form {form + 1}" for form in forms[1:])])


def taste_section(segments: list[KanseiModel]) -> Section:
    """The part-worths on which the segments differ most."""
    survey, worths, title = segments[0].survey_, segments[0].part_worths_, "Where the segments differ most"
    table = pd.DataFrame(
        {f"Segment {at}": each.part_worths_["estimate"] for at, each in enumerate(segments, 1)}
    )
    spread = (
        (table.max(axis=1) - table.min(axis=1)).round(9).dropna().sort_values(ascending=False, kind="stable")
    )
    # One level speaks for an element: the second of two only mirrors the first.
    shown = worths.loc[spread.index].drop_duplicates(["word", "element"]).head(MOST_DRAWN_TASTES)
    ends = {word: scale.high_word for word, scale in zip(survey.words, survey.scales, strict=True)}
    table = table.loc[shown.index].set_axis(
        pd.Index(
            shown["element"] + ": " + shown["level"] + ", " + shown["word"].map(ends),
            name="Level and feeling",
        )
    )
    text = (
        "The points that a level adds to a feeling. Segments are found and described on the same answers, so they "
        "look somewhat more distinct than they are."
    )
    return Section(title, table, text=text)
