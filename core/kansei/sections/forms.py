"""The form on show and the best forms."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.brief import spelled, values_of
from core.charts import intervals
from core.figure import Figure
from core.kansei import figures
from core.kansei.answers import Answer
from core.kansei.brief import KanseiBrief
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.conjoint.prediction import Profiles
from core.kansei.forms.wishes import Advice
from core.kansei.market import shares_alone
from core.kansei.model import AnyModel, KanseiModel, choices_of, ratings_of
from core.kansei.sentences import has_feelings
from core.kansei.surveys.scales import feeling
from core.kansei.surveys.survey import Survey
from core.rules import Variables
from core.study import Section

MOST_DRAWN_CHANGES = 14


def answer_section(model: AnyModel, brief: KanseiBrief, answer: Answer) -> Section:
    """An answer with all that a report needs to stand alone. Its chart is of the ratings, or else of the share."""
    ratings, choices = ratings_of(model), choices_of(model)
    form = "; ".join(f"{element}: {level}" for element, level in answer.levels.items())
    text = f"{form}. {answer.detail}".strip() if form else answer.detail
    pictures = brief.pictures.captioned({answer.name or "The form": answer.design}) if form else ()
    section = Section(answer.headline, text=text, notices=answer.notices, pictures=pictures)
    if ratings and answer.profile:
        table, chart = _profile(ratings.survey_, answer, answer.profile)
        return replace(section, table=table, figure=chart)
    if choices and answer.standing and answer.standing.shares:
        table, title = _changes(choices, brief, answer), "The share if one element were changed"
        if len(table):
            largest = (table["Share"] - answer.standing.share).abs().rank(method="first", ascending=False)
            drawn, now = 100 * table[largest <= MOST_DRAWN_CHANGES], 100 * answer.standing.share
            chart = intervals(drawn, title, "Share (%); the line is ours", marks=[now], digits=".0f")
            return replace(section, table=table, figure=chart, shares=tuple(table.columns))
    return section


def _changes(choices: ChoiceModel, brief: KanseiBrief, answer: Answer) -> pd.DataFrame:
    """The share with each other level that the rules allow, and with each number at its surveyed ends."""
    schema, forms = choices.schema_, {}
    variables = Variables({column.name: column.levels for column in schema.columns if column.levels})
    barred = brief.rules.applicable(variables)[0].pairs(variables)
    for column in schema.columns:
        for cell in column.levels or (column.low, column.high):
            form = answer.design | {column.name: cell}
            clashes = (pair for pair in barred if (column.name, cell) in pair)
            if form != answer.design and not any(
                all(form[name] == level for name, level in pair) for pair in clashes
            ):
                forms[f"{column.name}: {cell if isinstance(cell, str) else column.show(cell)}"] = values_of(
                    schema, form
                )
    shares = shares_alone(choices, brief.market, np.reshape(list(forms.values()), (-1, len(schema.columns))))
    return pd.DataFrame(shares.T, pd.Index(list(forms), name="Change"), ["Share", "Low", "High"]).dropna()


def _profile(survey: Survey, answer: Answer, profile: Profiles) -> tuple[pd.DataFrame, Figure]:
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
    title = f"{name}: how it will {'feel' if has_feelings(survey) else 'be rated'}"
    return table, figures.profile(table, survey.scales, title, height)


def level_table(model: AnyModel, answer: Answer) -> pd.DataFrame:
    """A form's levels, and the points that each adds to the words that its answer speaks of."""
    rows, headings = (
        {element: [element, level] for element, level in answer.levels.items()},
        ["Element", "Level"],
    )
    if isinstance(model, KanseiModel) and answer.named:
        survey, design = model.survey_, model.survey_.design
        form = values_of(model.schema_, answer.design)[None]
        tangled = [
            design.elements[at] for group in design.confounded(model.regression_.unknown) for at in group
        ]
        for at in map(survey.position, answer.named):
            scale, added = (
                survey.scales[at],
                design.contributions(form, model.regression_.worths[at])[0].round(1),
            )
            headings.append(feeling(scale.high_word) if scale.paired else survey.words[at])
            points = {
                element: f"{worth:+.1f}".replace("-", "−") if worth else "0"
                for element, worth in zip(design.elements, added, strict=True)
                if element not in tangled
            }
            for element, row in rows.items():
                row.append(points.get(element, ""))
    return pd.DataFrame(list(rows.values()), columns=headings, dtype=object)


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
