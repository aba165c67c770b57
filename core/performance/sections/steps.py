"""The steps by which a kernel method was fitted: variables, bad rows, the swarm and the bootstrap."""

import numpy as np
import pandas as pd

from core import charts
from core.charts import BAD, LEGEND_BELOW, MAIN, MUTED, columns, dots, faded, guide
from core.performance.design.responses import PerformanceModel
from core.performance.model import IntervalRegressor
from core.performance.regression.outliers import LOF_LIMIT
from core.performance.regression.published import Bootstrapped
from core.study import Section

_MOST_BARS = 30
_MOST_POINTS = 1500
_LOG_AXIS = {"type": "log", "dtick": "D2", "tickformat": "~g", "minorloglabels": "complete"}


def step_sections(model: PerformanceModel, regressor: IntervalRegressor) -> list[Section]:
    """None for least squares, which takes no such steps."""
    if not len(regressor.steps_.information):
        return []
    sections = [_information(regressor), _thresholds(regressor), _outliers(regressor, model.row_numbers_)]
    if isinstance(regressor.predictor_, Bootstrapped):
        sections += _published_steps(model, regressor, regressor.predictor_)
    return [*sections, _convergence(regressor)]


def _information(regressor: IntervalRegressor) -> Section:
    table, threshold = (
        regressor.variables_.sort_values("information", ascending=False),
        regressor.steps_.threshold,
    )
    drawn, title = table.head(_MOST_BARS).reset_index(), "Mutual information with the response"
    text = (
        "Variables are tried for removal from the bottom up, and leave-one-out error decides. One that matters "
        "only together with another stays, however little it tells alone."
    )
    if threshold is not None:
        text = f"Variables with at least {threshold:.3g} nats are used."
    labels = [
        f"{name} ✓" if used else name for name, used in zip(drawn["variable"], drawn["used"], strict=True)
    ]
    information, cut = (
        drawn["information"].set_axis(labels),
        None if threshold is None else (threshold, "Threshold"),
    )
    chart = charts.ranked_bars(
        information, drawn["used"], ("Used", "Dropped"), title, "Kraskov's estimate (nats)", cut
    )
    return Section(title, table, chart, text)


def _thresholds(regressor: IntervalRegressor) -> Section:
    curve, title = regressor.steps_.thresholds, "Error at each threshold on mutual information"
    trace = dots(curve["threshold"], curve["error"], "Error", MAIN, customdata=curve["variables"].to_numpy())
    trace |= {"mode": "lines+markers", "hovertemplate": "%{customdata} variables: %{y:.3~g}<extra></extra>"}
    chart = charts.figure(
        [trace], title, "Threshold (nats)", "Leave-one-out MSE / variance", yaxis={"rangemode": "tozero"}
    )
    text = (
        "The lowest point sets the threshold."
        if regressor.steps_.threshold is not None
        else "What a threshold alone would cost."
    )
    return Section(title, curve.set_index("threshold"), chart, text)


def _outliers(regressor: IntervalRegressor, numbers: np.ndarray) -> Section:
    report, title = regressor.steps_.rows, "Local outlier factor of each row"
    report = report[report["removed"] | (np.arange(len(report)) < _MOST_POINTS)].sort_index()
    table = report.set_axis(pd.Index(numbers[report.index], name="Row"))[["lof", "residual", "removed"]]
    kept, removed = table[~table["removed"]], table[table["removed"]]
    traces = [
        dots(kept.index, kept["lof"], "Kept", faded(MAIN, 0.6), 6),
        dots(removed.index, removed["lof"], "Removed", BAD, symbol="x"),
        guide([table.index.min(), table.index.max()], [LOF_LIMIT] * 2, "Unusual above this"),
    ]
    chart = charts.figure(traces, title, "Row", "Local outlier factor", yaxis=_LOG_AXIS, legend=LEGEND_BELOW)
    text = (
        "Rows above the line are removed, a fifth of all at most."
        if regressor.preset == "published"
        else "A high factor only raises suspicion: a row is removed when the others contradict its response. "
        "Rows with a wild input leave before this step."
    )
    return Section(title, table, chart, text)


def _convergence(regressor: IntervalRegressor) -> Section:
    history, title = regressor.steps_.history, "PSO convergence"
    curve = charts.by_iteration({"Best error": history})
    text = (
        "The swarm tunes C and σ."
        if regressor.preset == "published"
        else "A short swarm finds the start. Marginal likelihood then gives each variable its own length scales."
    )
    return Section(title, curve, charts.convergence(curve, title, "Leave-one-out MSE / variance"), text)


def _published_steps(
    model: PerformanceModel, regressor: IntervalRegressor, predictor: Bootstrapped
) -> list[Section]:
    report, rows, names = regressor.steps_.rows, regressor.rows_, model.schema_.names
    report = report[
        ~report["removed"] & (report["fitted"] | (np.arange(len(report)) < _MOST_POINTS))
    ].sort_index()
    leading = np.argsort(-regressor.steps_.information, kind="stable")[:2]
    table = pd.DataFrame(
        {names[at]: rows.values[report.index, at] for at in leading}
        | {rows.name: rows.response[report.index]}
    )
    table, chosen = (
        table.set_axis(pd.Index(model.row_numbers_[report.index], name="Row")),
        report["fitted"].to_numpy(),
    )
    x, y = table.iloc[:, :2].to_numpy().T
    traces = [
        dots(x[chosen], y[chosen], "Selected", size=6),
        dots(x[~chosen], y[~chosen], "Not selected", MUTED, symbol="circle-open"),
    ]
    selection = "Training rows selected by maximin Latin hypercube"
    spread = charts.figure(traces, selection, *table.columns[:2], legend=LEGEND_BELOW)

    numeric = [
        names[at] for at in np.flatnonzero(regressor.steps_.used) if not model.schema_.columns[at].levels
    ]
    fitted = pd.DataFrame(rows.values[report.index[chosen]], columns=names)[numeric]
    z_scores = pd.DataFrame({"Mean": fitted.mean(), "Standard deviation": fitted.std(ddof=0)}).rename_axis(
        "Variable"
    )

    refits = predictor.scale.back(predictor.each_refit(regressor.inputs_(model.start_[None])[0])[0])
    counts, edges = np.histogram(refits, 30)
    drawn, resamples = (
        pd.DataFrame({"Refits": counts}, pd.Index((edges[1:] + edges[:-1]) / 2, name=rows.name)),
        "Bootstrap refits at the middle design",
    )
    return [
        Section(
            selection,
            table.assign(**{"Selected for training": chosen}),
            spread,
            f"{chosen.sum():,} rows train the model.",
        ),
        Section(
            "Z-scores", z_scores, text="Each variable is centred and scaled by the training rows' figures."
        ),
        Section(
            resamples,
            drawn,
            charts.figure([columns(drawn.index, counts)], resamples, rows.name, "Refits"),
            "Their variance and the noise make the t interval.",
        ),
    ]
