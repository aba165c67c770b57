"""The survey itself: its products, words and respondents."""

import pandas as pd

from core.charts import heatmap
from core.kansei import figures
from core.kansei.conjoint import analysis, panel
from core.kansei.model import KanseiModel
from core.study import Section

MOST_DRAWN_PRODUCTS = 40


def map_section(model: KanseiModel) -> Section:
    title, space = (
        "Semantic map of products and words",
        analysis.semantic_map(model.survey_, model.regression_),
    )
    if space is None:
        return Section(title, text="A map needs at least two words and three products.")
    table = pd.concat([space.products.assign(Kind="Product"), space.words.assign(Kind="Word")])
    text = "Products near each other were rated alike. Words whose lines run together were answered alike."
    return Section(
        title, table.rename_axis("Name"), figures.semantic_map(space, model.survey_.scales, title), text
    )


def means_section(model: KanseiModel) -> Section:
    survey, title = model.survey_, "Each product's mean rating"
    means = pd.DataFrame(
        model.regression_.form_means.T,
        pd.Index(survey.products, name="Product"),
        pd.Index(survey.words, name="Word"),
    )
    table = pd.concat([pd.DataFrame(survey.design.named(survey.forms), means.index), means], axis=1)
    text = (
        f"The first {MOST_DRAWN_PRODUCTS} of {len(means):,} are drawn."
        if len(means) > MOST_DRAWN_PRODUCTS
        else ""
    )
    chart = heatmap(means.iloc[:MOST_DRAWN_PRODUCTS], title, "Mean rating", digits=".1f")
    # Where the cells hold their numbers, the words need the room that a colour bar would take.
    return Section(title, table, chart.with_first_trace(showscale=means.size > 100), text)


def scales_section(model: KanseiModel) -> Section:
    survey = model.survey_
    table = pd.DataFrame(
        {
            "Scale": [scale.describe() for scale in survey.scales],
            "Answers": model.regression_.summary["ratings"],
        }
    )
    who = f" from {survey.respondents:,} respondents" if survey.identified and survey.respondents > 1 else ""
    among = "" if survey.design.numbers else f" of {survey.design.combinations:,}"
    text = f"{len(survey.form):,} ratings{who} cover {len(survey.forms):,}{among} forms."
    return Section("Words and scales", table.rename_axis("Word"), text=text)


def agreement_section(model: KanseiModel) -> Section:
    title = "Agreement among respondents"
    table = panel.agreement(model.survey_).set_axis(["Word", "Two respondents", "The panel's means"], axis=1)
    if not model.survey_.identified or table["Two respondents"].isna().all():
        return Section(title, text="This needs several respondents who rated the same products.")
    text = "Intraclass correlations. Above 0.8 for the panel's means, another panel would order the products alike."
    return Section(title, table.set_index("Word"), text=text)


def suspicious_section(model: KanseiModel) -> Section:
    title = "Straight-lined and duplicate responses"
    table = panel.suspicious_responses(model.survey_).set_axis(["Respondent", "First row", "Finding"], axis=1)
    if table.empty:
        return Section(
            title, text="None found." if model.survey_.identified else "No column names the respondent."
        )
    text = "Respondents are numbered in the order of the file. These are kept; delete their rows to fit without them."
    return Section(title, table.set_index("Respondent"), text=text)
