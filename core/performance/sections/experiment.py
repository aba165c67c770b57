"""A designed experiment's analysis, drawn: which effects stand out, what is aliased, and how well the model fits."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from core import charts
from core.charts import dots, guide
from core.errors import Notice
from core.performance.experiments.analysis import Analysis, TermTest
from core.performance.experiments.selection import SIGNIFICANCE
from core.study import Section

_MOST_BARS = 20


def p_text(p: float) -> str:
    if np.isnan(p):
        return "aliased"
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def experiment_sections(analysis: Analysis, response: str, row_numbers: np.ndarray) -> list[Section]:
    sections = [
        _pareto(analysis, response),
        _effects(analysis, response),
        _aliases(analysis),
        _lack_of_fit(analysis),
    ]
    return [section for section in sections if section] + _residuals(analysis, response, row_numbers)


def _distinct(analysis: Analysis) -> list[TermTest]:
    """One term of each set of aliases, the model's own first."""
    terms, seen = [], set[str]()
    for term in sorted(analysis.terms, key=lambda each: not each.in_model):
        if term.in_model or term.name not in seen:
            terms.append(term)
            seen.update(term.aliases)
    return terms


def _pareto(analysis: Analysis, response: str) -> Section:
    terms = sorted(
        (term for term in _distinct(analysis) if np.isfinite(term.size)), key=lambda term: -term.size
    )
    table = pd.DataFrame(
        [(term.size, term.p, term.in_model) for term in terms],
        pd.Index([term.name for term in terms], name="Term"),
        ["|t|", "p", "In the model"],
    )
    drawn, title = table.head(_MOST_BARS), f"What acts on {response}"
    labels = [f"{term.name} *" if term.aliases else term.name for term in terms[:_MOST_BARS]]
    chart = charts.ranked_bars(
        drawn["|t|"].set_axis(labels),
        drawn["In the model"],
        ("In the model", "Left out"),
        title,
        "Effect over its standard error, |t|",
        (analysis.critical_size, "p = 0.05"),
    )
    text = "A Pareto chart: a bar past the line is unlikely to be noise."
    if any(term.aliases for term in terms[:_MOST_BARS]):
        text += " * stands for its aliases too."
    return Section(title, table, chart, text)


def _effects(analysis: Analysis, response: str) -> Section:
    table = pd.DataFrame(
        [(each.effect, each.low, each.high, p_text(each.p)) for each in analysis.effects],
        pd.Index([each.label for each in analysis.effects], name="Term"),
        ["Effect", "Low", "High", "p"],
    )
    source = f"{analysis.freedom:g} degrees of freedom; R² {analysis.r_squared:.3f}"
    if analysis.by_lenth:
        source = "no runs are left over, so it comes from the small effects, by Lenth's method"
    text = (
        f"The change in {response} from a term's low level to its high one, or for a square from the centre to "
        f"either end, with 95% intervals. The noise of one run is {analysis.noise:.3g} ({source})."
    )
    if analysis.blocks > 1:
        text += f" The {analysis.blocks} blocks are allowed for."
    if analysis.lack_of_fit is None:
        text += " Testing for lack of fit would take repeated runs, and more settings than terms."
    return Section("Effects", table, text=text)


def _aliases(analysis: Analysis) -> Section | None:
    rows = {
        term.name: (", ".join(term.aliases), ", ".join(term.partly) if term.in_model else "")
        for term in _distinct(analysis)
        if term.aliases or (term.partly and term.in_model)
    }
    if not rows:
        return None
    table = pd.DataFrame.from_dict(rows, "index", columns=["Cannot be told from", "Partly mixed with"])
    text = (
        "An effect of one of these terms could as well be its alias's. Of aliased interactions, the one whose "
        "factors act most is named. Only further runs can settle it."
    )
    return Section("Aliases", table.loc[:, (table != "").any()].rename_axis("Term"), text=text, wide=True)


def _lack_of_fit(analysis: Analysis) -> Section | None:
    test, title = analysis.lack_of_fit, "Lack of fit"
    if test is None:
        return None
    table = pd.DataFrame(
        {
            "Sum of squares": [test.squares, test.pure_squares],
            "Degrees of freedom": [test.freedom, test.pure_freedom],
        },
        pd.Index([title, "Pure error"], name="Source"),
    )
    figures = f"(F = {test.f:.3g}, p-value {p_text(test.p)})"
    if test.p >= SIGNIFICANCE:
        return Section(title, table, text=f"The model misses by no more than repeated runs differ {figures}.")
    text = f"The model misses by more than repeated runs differ {figures}. A term is missing."
    return Section(title, table, notices=(Notice("lack_of_fit", text),))


def _residuals(analysis: Analysis, response: str, row_numbers: np.ndarray) -> list[Section]:
    table = pd.DataFrame(
        {"Fitted": analysis.fitted, "Residual": analysis.residuals, "Studentised": analysis.studentised},
        pd.Index(row_numbers[analysis.positions], name="Row"),
    ).dropna()
    if table.empty:
        return []
    table["Normal score"] = ndtri((table["Studentised"].rank(method="first") - 0.375) / (len(table) + 0.25))
    hover = {
        "customdata": table.index.to_numpy(),
        "hovertemplate": "Row %{customdata}: %{y:.2f}<extra></extra>",
    }

    def plot(title: str, x: pd.Series | pd.Index, axis: str, slope: float, text: str) -> Section:
        ends = np.array([x.min(), x.max()])
        traces = [dots(x, table["Studentised"], size=7, **hover), guide(ends, slope * ends)]
        return Section(
            title, table, charts.figure(traces, title, axis, "Studentised residual", showlegend=False), text
        )

    return [
        plot(
            "Residuals against fitted values",
            table["Fitted"],
            f"Fitted {response}",
            0,
            "A bend points at a missing term, and a funnel at uneven noise.",
        ),
        plot(
            "Normal plot of residuals",
            table["Normal score"],
            "Normal score",
            1,
            "Normal noise follows the line. A point far off it is a suspect run.",
        ),
        plot(
            "Residuals in the file's order",
            table.index,
            "Row",
            0,
            "If the rows are in run order, a slope shows a drift.",
        ),
    ]
