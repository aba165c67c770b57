"""A choice survey's parts of the Data and Model tabs."""

import numpy as np
import pandas as pd

from core import charts
from core.kansei.choices import worths
from core.kansei.choices.estimator import ChoiceModel
from core.kansei.choices.posterior import FEWEST_EFFECTIVE, MOST_R_HAT, convergence, has_converged
from core.kansei.choices.tasks import is_none
from core.kansei.willingness import willingness_sections
from core.study import Checks, Section, Validation
from core.tables import FEW_VALUES
from core.validation import share_interval
from core.wording import counted

_MOST_TRACES = 6


def data_sections(model: ChoiceModel) -> list[Section]:
    """What was shown and chosen, before any model."""
    return [_counts_section(model), _positions_section(model)]


def model_sections(model: ChoiceModel, checks: Checks) -> list[Section]:
    """Part-worths, held-out choices, and the sampler's convergence."""
    sections = [_worths_section(model), _importance_section(model), *willingness_sections(model)]
    if checks.validation and checks.validation.tables:
        text = "Each person's part-worths were learnt from their other tasks."
        sections.append(_hits_section("Held-out choices of the same people", checks.validation, text))
        sections.append(charts.reliability_section(checks.validation.tables["reliability"]))
    if checks.comparison and checks.comparison.tables:
        text = "Nobody's own tastes are known here, so a plain logit is expected to come close."
        sections.append(_hits_section("Choices of held-out people", checks.comparison, text))
    if model.posterior_.iterations:
        sections += [_trace_section(model), _convergence_section(model)]
    return [*sections, _plain_section(model)]


def _labels(pairs: pd.MultiIndex) -> pd.Index:
    return pd.Index([f"{element}: {level}" if element else level for element, level in pairs], name="Level")


def _counts_section(model: ChoiceModel) -> Section:
    choices, rows = model.choices_, {}
    people = np.repeat(choices.respondent, choices.sizes) if model.posterior_.iterations else None
    chosen = np.zeros(len(choices.products), dtype=bool)
    chosen[choices.chosen_rows] = True

    def count(element: str, level: str, shown: np.ndarray) -> None:
        if shown.any():
            units = None if people is None else people[shown]
            rows[element, level] = (*share_interval(chosen[shown], units), int(shown.sum()))

    for column, values in zip(choices.schema.columns, choices.products.T, strict=True):
        distinct = np.unique(values[~np.isnan(values)])
        if column.levels or len(distinct) <= FEW_VALUES:
            for value in distinct:
                count(column.name, column.show(value), values == value)
            continue
        for quarter in np.array_split(distinct, 4):
            low, high = quarter[[0, -1]]
            count(
                column.name, f"{column.show(low)} to {column.show(high)}", (values >= low) & (values <= high)
            )
    count("", worths.NONE, is_none(choices.products))
    table = pd.DataFrame(
        rows.values(), _labels(pd.MultiIndex.from_tuples(rows)), ["Chosen", "Low", "High", "Shown"]
    )
    title = "How often each level was chosen when it was shown"
    chart = charts.intervals(table, title, "Share of the times shown", marks=[chosen.mean()], digits=".0%")
    text = f"{counted(len(choices.sizes), 'task')}. The dashed line is what choosing at random would give."
    return Section(title, table, chart, text, shares=("Chosen", "Low", "High"))


def _positions_section(model: ChoiceModel) -> Section:
    choices = model.choices_
    picks = pd.Series(choices.chosen + 1).groupby(choices.respondent)
    alike = int(((picks.nunique() == 1) & (picks.size() >= 6)).sum())
    shares = np.bincount(choices.chosen, minlength=choices.sizes.max()) / len(choices.chosen)
    table = pd.DataFrame({"Chosen": shares}, pd.RangeIndex(1, len(shares) + 1, name="Row of the task"))
    text = (
        "Where alternatives are shuffled, their rows are chosen about equally often, apart from 'none of these'. "
        f"Of {counted(choices.respondents, 'respondent')}, {alike:,} chose the same row in six or more tasks and never "
        "another."
    )
    return Section("Did the position decide?", table, text=text, shares=("Chosen",))


def _worths_section(model: ChoiceModel) -> Section:
    found = model.part_worths(slopes=False).set_index(["element", "level"])
    table = found.set_axis(_labels(found.index)).set_axis(
        ["Part-worth", "Low", "High", "Between people"], axis=1
    )
    title = "What each level adds to the chance of being chosen"
    text = (
        "The average person's part-worths, with 95% intervals. A gap of 0.7 doubles the odds. 'Between people' is the "
        "standard deviation of people's own part-worths. A number is shown at its ends, or wherever its line bends."
    )
    return Section(title, table, charts.intervals(table, title, "Log odds", marks=[0], digits=".2f"), text)


def _importance_section(model: ChoiceModel) -> Section:
    own = model.individual_part_worths(slopes=False).T.drop(index="", level="element", errors="ignore")
    by_element = own.groupby(level="element", sort=False)
    ranges = by_element.max() - by_element.min()
    shares = (ranges / ranges.sum()).mean(axis=1).sort_values(ascending=False).rename_axis("Element")
    title = "Importance in choosing"
    chart = charts.figure(
        [charts.bars(shares, hovertemplate="%{x:.0%}<extra></extra>")],
        title,
        "Mean of each respondent's own shares",
        height=max(200, 110 + 30 * len(shares)),
        xaxis={"tickformat": ".0%"},
        yaxis=charts.rows(shares.index),
    )
    text = "The range of an element's part-worths, as a share of all ranges. It grows with the range that was surveyed."
    return Section(title, shares.to_frame("Importance"), chart, text, shares=("Importance",))


def _hits_section(title: str, check: Validation, text: str) -> Section:
    table = check.tables["scores"]
    chart = charts.intervals(table, title, "Hit rate: the likeliest alternative was chosen", digits=".0%")
    return Section(
        title, table, chart, f"{check.headline}. {text}", check.notices, ("Hit rate", "Low", "High")
    )


def _traces(model: ChoiceModel) -> tuple[pd.Index, np.ndarray]:
    """The levels, and their mean part-worths as (chains, draws, levels)."""
    draws = model.worth_draws(slopes=False)
    return _labels(draws.index), draws.to_numpy().T.reshape(*model.posterior_.means.shape[:2], -1)


def _trace_section(model: ChoiceModel) -> Section:
    (labels, draws), title = _traces(model), "The sampler's chains"
    order = np.argsort(draws.mean(axis=(0, 1)))
    shown = order[np.unique(np.linspace(0, len(order) - 1, _MOST_TRACES).round().astype(int))]
    iterations = np.linspace(0, model.posterior_.iterations, draws.shape[1] + 1)[1:].astype(int)
    traces, columns = [], {}
    for number, at in enumerate(shown):
        for chain, values in enumerate(draws[:, :, at]):
            shade = charts.faded(charts.colour(number), 0.4 if chain else 1)
            traces.append(
                charts.curve(iterations, values, charts.plain(labels[at], 30), shade, showlegend=not chain)
            )
            columns[f"{labels[at]}, chain {chain + 1}"] = values
    chart = charts.figure(traces, title, "Iteration after the warm-up", "Mean part-worth")
    text = "Two chains start apart; the second is drawn paler. They have converged if they mix, and neither drifts."
    return Section(title, pd.DataFrame(columns, pd.Index(iterations, name="Iteration")), chart, text)


def _convergence_section(model: ChoiceModel) -> Section:
    labels, draws = _traces(model)
    table = pd.DataFrame(dict(zip(("R-hat", "Effective draws"), convergence(draws), strict=True)), labels)
    verdict = "Yes" if has_converged(model.posterior_.sampled_means) else "Not fully"
    text = (
        f"{verdict}, after {model.posterior_.iterations:,} iterations of each chain. R-hat compares the chains' halves "
        f"and should be about {MOST_R_HAT} at most. About {FEWEST_EFFECTIVE} effective draws are enough for intervals."
    )
    return Section("Has the sampler converged?", table.round({"Effective draws": 0}), text=text)


def _plain_section(model: ChoiceModel) -> Section:
    plain = model.plain_logit()
    table = plain.set_index(["element", "level"])
    table = table.set_axis(_labels(table.index)).set_axis(["Coefficient", "Standard error"], axis=1)
    text = (
        f"One taste for everyone and every number a straight line, by maximum likelihood (log likelihood "
        f"{plain.attrs['log_likelihood']:,.2f}). It is here to compare with other programs. Its errors treat a "
        "person's tasks as independent."
    )
    return Section("Plain logit", table, text=text)
