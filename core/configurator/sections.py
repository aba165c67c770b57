"""The report's answer, and the Data and Model tabs."""

import numpy as np
import pandas as pd

from core import charts
from core.configurator import figures
from core.configurator.brief import ConfiguratorBrief
from core.configurator.model import Configurator
from core.configurator.orders.explanation import by_influence, order_map, place_on_map
from core.study import Checks, Section, Validation
from core.svm import Tuning

_REGION_SIDE = 60
_LOSSES = {"error": "Error rate", "brier": "Brier score"}


def answer_section(model: Configurator, brief: ConfiguratorBrief) -> Section:
    """The recommendation, with a line for each of its parts."""
    row, answer = brief.customer(model), brief.recommendation(model)
    parts = model.options.parts[answer.ranking[0]] if answer.valid else []
    lines = [answer.detail, *(": ".join(filter(None, (part.module, part.counted))) for part in parts)]
    chart = figures.customer_map(order_map(model), model.class_names, place_on_map(model, row))
    chart = chart.with_layout(showlegend=True, margin={"autoexpand": True})
    return Section(answer.headline, answer.table, chart, "\n".join(lines), answer.notices)


def data_sections(model: Configurator) -> list[Section]:
    """The orders: their distributions, correlations and principal components."""
    order = by_influence(model)
    schema, values = model.schema_.select(np.array(model.schema_.names)[order]), model.values_[:, order]
    kept = None if model.svm_.space.axes is None else len(model.svm_.space.axes)
    return [
        charts.distribution_section(values, schema),
        charts.correlation_section(values, schema),
        charts.scree_section(model.orders_.shares, kept),
        _loadings(model),
        _regions(model),
    ]


def _loadings(model: Configurator) -> Section:
    labels = [
        name
        for column in model.schema_.columns
        for name in (
            [f"{column.name}: {level}" for level in column.levels] if column.expands else [column.name]
        )
    ]
    axes = model.orders_.axes[:5]
    table = pd.DataFrame(
        axes.T, labels, pd.Index(map(str, range(1, len(axes) + 1)), name="Principal component")
    )
    strongest = np.sort(np.argsort(-np.sum(axes**2, axis=0))[:20])
    title = "What each principal component is made of"
    return Section(title, table, charts.heatmap(table.iloc[strongest], title, "Loading", diverging=True))


def _regions(model: Configurator) -> Section:
    orders, past = order_map(model), model.orders_
    x, y = (
        np.linspace(orders[name].min() - 0.3, orders[name].max() + 0.3, _REGION_SIDE)
        for name in orders.columns[:2]
    )
    plane = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)[:, : len(past.axes)]
    winners = model.complete_probabilities(past.scaler.inverse(plane @ past.axes[:2])).argmax(axis=1)
    names = model.class_names
    chart = figures.regions(pd.DataFrame(winners.reshape(len(y), len(x)), y, x), names, orders)
    text = (
        f"The map shows {past.shares[:2].sum():.0%} of the variance. The shading holds the other components at their "
        "average, so an order can lie outside its scheme's region and still be recommended rightly."
    )
    return Section(
        "Decision regions",
        orders.assign(Scheme=np.array(names)[orders["y"]]).drop(columns="y"),
        chart,
        text,
    )


def model_sections(model: Configurator, checks: Checks) -> list[Section]:
    """Held-out scores, the search, and the comparison of methods."""
    search, validation = model.search_, checks.validation
    sections = [_convergence(model)]
    if validation:
        sections = [
            _accuracy(validation),
            charts.confusion_section(validation.tables["confusion"]),
            *sections,
            _landscape(validation.tables["landscape"], search),
            charts.reliability_section(validation.tables["reliability"]),
        ]
    if len(search.screening) > 1:
        text = "Each kernel's best cross-validated Brier score over a few settings. The lowest was searched further."
        sections.append(Section("Kernels tried", search.screening.sort_values("Brier score"), text=text))
    if checks.comparison:
        sections += _comparison(checks.comparison)
    return sections


def _accuracy(validation: Validation) -> Section:
    overall, summary = validation.tables["accuracy"], validation.tables["summary"].iloc[0]
    by_scheme = validation.tables["classes"].iloc[:, 2:].set_axis(overall.columns, axis=1)
    scores = pd.concat([overall, by_scheme])
    colours = [charts.MUTED] * len(overall) + [charts.colour(number) for number in range(len(by_scheme))]
    title = "Held-out accuracy, overall and for each scheme's orders"
    text = (
        f"{validation.headline} on {summary['Held-out rows']:,.0f} orders that neither the search nor the fit saw. "
        f"Mean confidence on them was {summary['Mean confidence']:.0%}. Bars are 95% intervals."
    )
    chart = charts.intervals(scores, title, "Share recommended rightly", colours=colours, digits=".0%")
    return Section(title, scores, chart, text, validation.notices)


def _convergence(model: Configurator) -> Section:
    search, vectors = model.search_, len(model.svm_.classifier.svm.vectors)
    curves = charts.by_iteration({"Best so far": search.history, "Swarm's mean": search.mean_history})
    title = f"Convergence of the {search.method.upper()} search"
    text = (
        f"{model.svm_.space.name}; C = {search.cost:.3g}, σ = {search.width:.3g}; {vectors:,} support vectors; "
        f"{search.evaluations:,} candidates scored. These values guide the search, so they flatter the model."
    )
    chart = charts.convergence(curves, title, f"{_LOSSES[search.loss]} (lower is better)")
    return Section(title, curves, chart, text)


def _landscape(losses: pd.DataFrame, search: Tuning) -> Section:
    text = (
        f"The fainter the ground, the lower the {_LOSSES[search.loss]}: from {losses.min(axis=None):.2f} to "
        f"{losses.max(axis=None):.2f}."
    )
    return Section("The swarm on the C-σ landscape", losses, figures.landscape(losses, search), text)


def _comparison(comparison: Validation) -> list[Section]:
    scores, curves = comparison.tables["accuracy"], comparison.tables["convergence"]
    compared, converged = "Methods compared on the same splits", "Convergence of the paper's five searches"
    muted = [charts.MUTED] * len(scores)
    chart = charts.intervals(
        scores, compared, "Held-out accuracy, with 95% interval", colours=muted, digits=".0%"
    )
    return [
        Section(compared, scores, chart, f"The paper's Table 7 on these orders. {comparison.headline}"),
        Section(
            converged, curves, charts.convergence(curves, converged, "Best 2-fold accuracy", digits=".0%")
        ),
    ]
