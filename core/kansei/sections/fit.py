"""The fitted model: part-worths, importance, lack of fit and validation."""

import pandas as pd

from core.charts import heatmap, intervals
from core.kansei import figures
from core.kansei.conjoint import analysis
from core.kansei.model import KanseiModel
from core.study import Checks, Section

IMPORTANCE = {
    "pooled_share": (
        "Share of the panel's part-worth ranges",
        "How far each element moves the panel's mean rating, as a share of all elements together.",
    ),
    "individual_share": (
        "Mean of each respondent's own shares",
        "The same share in each respondent's own model, averaged. It is large where people disagree on a level.",
    ),
    "partial_correlation": (
        "Partial correlation",
        "Quantification Theory I's measure: how closely ratings follow an element, the others held fixed.",
    ),
}


def part_worth_section(model: KanseiModel, word: str) -> Section:
    table = model.part_worths().query("word == @word").drop(columns="word")
    title, scale = f"What each level adds to {word}", model.survey_.scales[model.survey_.words.index(word)]
    text = f"The average form rates {model.intercepts_[word]:.2f}. Bars are 95% intervals."
    if (table["high"] > table["panel_high"] + 1e-9).any():
        text += " The thick part reflects the respondents; the thin part adds that products depart from the model."
    for slope in model.slopes().query("word == @word").dropna(subset="estimate").itertuples():
        limits = "" if pd.isna(slope.low) else f" ({slope.low:.3g} to {slope.high:.3g})"
        text += (
            f" {slope.element} is a straight line between its ends: 1 more adds {slope.estimate:.3g}{limits}."
        )
    named = table.set_axis(
        [
            "Element",
            "Level",
            "Part-worth",
            "Low",
            "High",
            "Respondents' error",
            "Respondents' low",
            "Respondents' high",
        ],
        axis=1,
    )
    return Section(title, named.set_index("Element"), figures.part_worths(table, scale, title), text)


def _by_word(model: KanseiModel, values: pd.Series, index: pd.Index) -> pd.DataFrame:
    words = pd.Index(model.survey_.words, name="Word")
    return pd.DataFrame(values.to_numpy().reshape(len(words), -1).T, index=index, columns=words)


def worth_overview_section(model: KanseiModel) -> Section:
    worths, title = model.part_worths_, "Part-worths of every level on every word"
    levels = (worths["element"] + ": " + worths["level"])[worths["word"] == model.survey_.words[0]]
    grid = _by_word(model, worths["estimate"], pd.Index(levels, name="Level"))
    table = worths.rename(columns=str.capitalize).set_index("Word")
    return Section(title, table, heatmap(grid, title, "Rating points", diverging=True))


def importance_section(model: KanseiModel, measure: str = "pooled_share") -> Section:
    name, text = IMPORTANCE[measure]
    title = f"Importance: {name.lower()}"
    measures = analysis.importance(model.survey_, model.regression_, individual=measure == "individual_share")
    table = _by_word(model, measures[measure], pd.Index(model.survey_.design.elements, name="Element"))
    if table.isna().all(axis=None):
        return Section(
            title, text="The survey has too few ratings from each respondent, or too few products, for this."
        )
    label, digits = ("Percent", ".0f") if measure.endswith("share") else ("Correlation", ".2f")
    return Section(
        title,
        table,
        heatmap(table, title, label, digits=digits, height=min(240 + 28 * len(table), 900)),
        text,
    )


def fit_section(model: KanseiModel) -> Section:
    table = model.goodness_of_fit().set_axis(
        ["Word", "Ratings", "R²", "R², means", "Spare", "F", "p", "Departure"], axis=1
    )
    text = (
        "F tests lack of fit: a small p says that ratings are other than the sum of the parts. The departure is "
        "the size of that, in rating points. With few spare products, R² of the product means is high by design."
    )
    return Section(
        "Do the elements' effects add up?",
        table.set_index("Word").drop(columns="Ratings"),
        text=text,
    )


def validation_sections(model: KanseiModel, checks: Checks) -> list[Section]:
    sections = []
    if validation := checks.validation:
        title, tables = "Products predicted from the other products", validation.tables
        chart = figures.held_out(tables["products"], title) if tables else None
        sections.append(
            Section(title, tables.get("errors"), chart, f"{validation.headline}.", validation.notices)
        )
    if comparison := checks.comparison:
        title, errors = "Error on held-out ratings", comparison.tables["errors"]
        text = "Other words help only where a product has been rated on them, which a new form has not."
        sections.append(
            Section(title, errors, intervals(errors, title, "Root mean square error, rating points"), text)
        )
        title = f"Stability of the swarm on {model.survey_.words[0]}"
        sections.append(Section(title, comparison.tables["stability"]))
    return sections
