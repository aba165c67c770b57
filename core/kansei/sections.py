"""A model's results as titled tables with their charts, for the tabs and the report."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from core.charts import LEGEND_BELOW, convergence, heatmap, intervals, ticks
from core.errors import InputError
from core.kansei import figures
from core.kansei.answers import with_limits
from core.kansei.conjoint import analysis, kepso, panel
from core.kansei.conjoint.regression import FEWEST_CLUSTERS
from core.kansei.forms.design import Pair
from core.kansei.forms.wishes import Wish
from core.kansei.model import KanseiModel
from core.study import Progress, Section, silent

MOST_DRAWN_PRODUCTS = 40
MOST_DRAWN_TASTES = 8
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
        "F tests lack of fit: a small p says that products feel other than the sum of their parts. The departure is "
        "the size of that, in rating points. With few spare products, R² of the product means is high by design."
    )
    return Section(
        "Do the elements' effects add up?",
        table.set_index("Word").drop(columns="Ratings"),
        text=text,
    )


def map_section(model: KanseiModel) -> Section:
    title, space = (
        "Semantic map of products and words",
        analysis.semantic_map(model.survey_, model.regression_),
    )
    if space is None:
        return Section(title, text="A map needs at least two words and three products.")
    table = pd.concat([space.products.assign(Kind="Product"), space.words.assign(Kind="Word")])
    text = "Products near each other feel alike. Words whose lines run together were answered alike."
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
    return Section(
        title, table, heatmap(means.iloc[:MOST_DRAWN_PRODUCTS], title, "Mean rating", digits=".1f"), text
    )


def scales_section(model: KanseiModel) -> Section:
    survey = model.survey_
    table = pd.DataFrame(
        {
            "Scale": [scale.describe() for scale in survey.scales],
            "Answers": model.regression_.summary["ratings"],
        }
    )
    who = f" from {survey.respondents:,} respondents" if survey.identified and survey.respondents > 1 else ""
    text = f"{len(survey.form):,} ratings{who} cover {len(survey.forms):,} of {survey.design.combinations:,} forms."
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


def segments_of(model: KanseiModel, count: int | None) -> list[KanseiModel] | str:
    """The segments' models, or the reason why there are none."""
    if not model.survey_.identified or model.survey_.respondents < FEWEST_CLUSTERS:
        return f"Segments need at least {FEWEST_CLUSTERS} respondents' own answers."
    try:
        segments = model.segments(count)
    except InputError as error:
        return f"The segments cannot be fitted one by one. {error}"
    return segments if len(segments) > 1 else "Tastes vary about one centre: there are no distinct segments."


def segment_section(
    segments: list[KanseiModel] | str,
    wishes: Mapping[str, Wish],
    locked: Mapping[str, object] | None = None,
    forbidden: Iterable[Pair] = (),
) -> Section:
    """Each segment's own best form for the wishes."""
    title = "Each segment's best form"
    if isinstance(segments, str):
        return Section(title, text=segments)
    rules, columns = list(forbidden), {}
    for number, segment in enumerate(segments, 1):
        advice, survey = segment.advise(wishes, 1, locked=locked, forbidden=rules), segment.survey_

        columns[f"Segment {number} ({survey.respondents} people)"] = {
            name: levels[0] for name, levels in survey.design.named(advice.forms).items()
        } | {
            word: with_limits(advice.profiles, 0, at)
            for at, word in enumerate(survey.words)
            if word in advice.wished
        }
    text = "Segments are found and described on the same answers, so they look somewhat more distinct than they are."
    return Section(title, pd.DataFrame(columns).rename_axis("Element or word"), text=text)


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
    return Section(
        title, table, heatmap(table, title, "Part-worth", diverging=True).update_yaxes(ticks(table.index, 48))
    )


def convergence_section(model: KanseiModel, word: str, other_words: bool) -> Section:
    curves = kepso.convergence(model.survey_, word, other_words, random_state=model.random_state)
    title, least = f"The swarm's search for {word}", curves["Exact optimum"].iloc[0]
    arrivals = []
    for name in ("Centroid PSO", "Plain PSO"):
        near = curves.index[curves[name] <= least * (1 + kepso.NEAR) + 1e-12]
        arrivals.append(
            f"{name} after {near[0]} iterations" if len(near) else f"{name} not within {len(curves)}"
        )
    chart = convergence(curves, title, "Mean squared error (0–1 scale)", log=True)
    chart.update_layout(
        height=380,
        legend=LEGEND_BELOW,
        xaxis={"type": "log", "dtick": "D2", "tickformat": "d"},
        yaxis={"dtick": "D2", "tickformat": "~g"},
    )
    text = f"The median of 15 runs comes within 0.1% of least squares: {', '.join(arrivals)}."
    return Section(title, curves, chart, text)


def flight_section(model: KanseiModel, word: str, other_words: bool) -> Section:
    flight = kepso.flight(model.survey_, word, other_words, model.random_state)
    title = f"The swarm finds what each part adds to {word}"
    ends = np.column_stack([flight.places[-1].mean(axis=0), flight.exact])
    table = pd.DataFrame(ends, pd.Index(flight.names, name="Level"), ["Swarm's mean", "Exact optimum"])
    text = f"Each of the {kepso.PARTICLES} dots is a guess at all the part-worths. The two largest are drawn."
    return Section(title, table, figures.swarm(flight, title), text)


def stability_section(
    model: KanseiModel, word: str, other_words: bool, progress: Progress = silent
) -> Section:
    table = kepso.stability_table(model.survey_, word, other_words, model.random_state, progress)
    text = "The coefficient of variation is the paper's measure: the final errors' standard deviation over their mean."
    return Section(f"Stability of the swarm on {word}", table, text=text)


def paired_weight_section(model: KanseiModel, other_words: bool, progress: Progress = silent) -> Section:
    table = kepso.paired_weights(model.survey_, other_words, model.random_state, progress)
    title, scales = "Paired weights, as in the paper's Table IV", model.survey_.scales
    table.index = pd.Index(
        [level if name in model.survey_.words else f"{name}: {level}" for name, level in table.index],
        name="Input",
    )
    table.columns = pd.Index([scale.high_word for scale in scales], name="Target")
    table.columns = table.columns if table.columns.is_unique else pd.Index(model.survey_.words, name="Target")
    chart = heatmap(table, title, "Weight", diverging=True)
    text = "Above 0.5, an input speaks for the target." + (
        " Other words as inputs distort the effects of form, so recommendations never use them."
        if other_words
        else ""
    )
    return Section(title, table, chart.update_traces(zmid=0.5, selector={"type": "heatmap"}), text)


def validation_sections(model: KanseiModel) -> list[Section]:
    sections = []
    if validation := model.validation_:
        title, tables = "Products predicted from the other products", validation.tables
        chart = figures.held_out(tables["products"], title) if tables else None
        sections.append(
            Section(title, tables.get("errors"), chart, f"{validation.headline}.", validation.notices)
        )
    if comparison := model.comparison_:
        title, errors = "Error on held-out ratings", comparison.tables["errors"]
        text = "Other words help only where a product has been rated on them, which a new form has not."
        sections.append(
            Section(title, errors, intervals(errors, title, "Root mean square error, rating points"), text)
        )
        title = f"Stability of the swarm on {model.survey_.words[0]}"
        sections.append(Section(title, comparison.tables["stability"]))
    return sections
