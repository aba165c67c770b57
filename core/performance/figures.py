"""Charts of a design and its surroundings. Each takes a table and only draws it."""

from typing import Any

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from core.charts import (
    BAD,
    DASHED,
    GOOD,
    LEGEND_ABOVE,
    LEGEND_BELOW,
    MAIN,
    MUTED,
    SECOND,
    band,
    columns,
    curve,
    dots,
    faded,
    figure,
    intervals,
    plain,
    spans,
    ticks,
    wrapped,
)
from core.performance.design.limits import CANNOT_TELL, FAILS, MEETS, Limits
from core.tables import Column, Schema

VERDICT_COLOURS = {MEETS: GOOD, FAILS: BAD, CANNOT_TELL: SECOND, "": MAIN}
_PANELS_ACROSS = 4
_HERE = {"size": 11, "color": MAIN, "line": {"color": "white", "width": 1.5}}


def _level_axis(column: Column) -> dict[str, Any]:
    return ticks(column.levels, 10) if column.levels else {}


def verdict_figure(
    judged: pd.DataFrame, response: str, limits: Limits, level: float, title: str = ""
) -> Figure:
    """One interval per row of `judged`, coloured by its `verdict`, which may be that over all limits."""
    labels = [
        f"{name}: {verdict}" if verdict and name else name or verdict
        for name, verdict in judged["verdict"].items()
    ]
    title = title or f"Prediction and {100 * level:g}% interval" + (
        " against the limit" if limits.ends else ""
    )
    colours = [VERDICT_COLOURS[verdict] for verdict in judged["verdict"]]
    table = judged[["prediction", "low", "high"]].set_axis(labels)
    return intervals(table, title, response, colours=colours, marks=limits.ends, digits=".4~g")


def gauge_figure(judged: pd.Series, response: str, limits: Limits, level: float, known: np.ndarray) -> Figure:
    """One design's interval against the limits, over the responses in the data, which keep the axis still."""
    counts, edges = np.histogram(known, 30)
    ends = [edges[0], edges[-1], judged["low"], judged["high"], *limits.ends]
    room = 0.04 * np.ptp(ends)
    left, right, shade = min(ends) - room, max(ends) + room, VERDICT_COLOURS[judged["verdict"]]
    traces = [
        columns(
            (edges[1:] + edges[:-1]) / 2,
            counts / counts.max(),
            faded(MUTED, 0.35),
            name="Designs in the data",
            customdata=counts,
            hovertemplate="%{customdata} designs<extra></extra>",
        ),
        dots(
            [judged["prediction"]],
            [1.3],
            f"This design, with its {100 * level:g}% interval",
            shade,
            13,
            error_x=spans([judged["prediction"]], [judged["low"]], [judged["high"]], shade, 3, 8),
            hovertemplate="%{x:.4~g}<extra></extra>",
        ),
    ]
    tall = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    shapes = [tall | {"type": "line", "x0": end, "x1": end, "line": DASHED} for end in limits.ends]
    if limits.ends:
        allowed = {"x0": max(limits.low, left), "x1": min(limits.high, right), "line": {"width": 0}}
        shapes.append(
            tall
            | allowed
            | {"type": "rect", "fillcolor": faded(GOOD, 0.1), "name": "Within limits", "showlegend": True}
        )
    return figure(
        traces,
        "This design among those in the data",
        response,
        height=270,
        xaxis={"range": [left, right]},
        yaxis={"visible": False, "range": [0, 1.6]},
        shapes=shapes,
        bargap=0.08,
        legend=LEGEND_ABOVE,
        fixed_margin={"t": 62, "b": 52},
    )


def profile_figure(
    curves: pd.DataFrame, schema: Schema, design: np.ndarray, response: str, limits: Limits, level: float
) -> Figure:
    """A panel per variable on one response axis. The solid part of a curve is where there is data."""
    groups = curves.groupby("variable", sort=False)
    across = min(_PANELS_ACROSS, len(groups))
    down, inside = -(-len(groups) // across), curves[~curves["extrapolation"]]
    # Bands far outside the data would flatten every curve, so they alone may leave the frame.
    reach = np.r_[inside["low"], inside["high"], curves["prediction"], limits.ends]
    span = [reach.min() - 0.05 * np.ptp(reach), reach.max() + 0.05 * np.ptp(reach)]
    traces, shapes = [], []
    axes: dict[str, Any] = {}
    for at, (name, part) in enumerate(groups):
        suffix, column, x = str(at + 1) if at else "", schema[name], part["value"].to_numpy()
        middle, low, high = part[["prediction", "low", "high"]].to_numpy().T
        if column.levels:
            marks = [dots(x, middle, size=6, error_y=spans(middle, low, high, faded(MAIN, 0.5), cap=4))]
        else:
            marks = [band(x, low, high), curve(x, np.where(part["extrapolation"], np.nan, middle))]
            marks += [curve(x, middle, dash="dot", hoverinfo="skip")] if part["extrapolation"].any() else []
        here = x == design[schema.names.index(name)]
        marks.append(dots(x[here], middle[here], marker=_HERE))
        traces += [mark | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for mark in marks]
        line = {
            "type": "line",
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix}",
            "x0": 0,
            "x1": 1,
            "line": DASHED,
        }
        shapes += [line | {"y0": end, "y1": end} for end in limits.ends]
        title = {"text": wrapped(name, 28), "font": {"size": 12}, "standoff": 12}
        axes[f"xaxis{suffix}"] = {"title": title, "nticks": 5, "zeroline": False} | _level_axis(column)
        label = wrapped(response, 22) if at % across == 0 else ""
        axes[f"yaxis{suffix}"] = {
            "range": span,
            "title": {"text": label, "font": {"size": 12}},
            "showticklabels": bool(label),
            "zeroline": False,
        }
    grid = {"rows": down, "columns": across, "pattern": "independent", "xgap": 0.1, "ygap": 0.3}
    heading = f"Moving one variable at a time, with the {100 * level:g}% interval"
    return figure(traces, heading, height=90 + 190 * down, grid=grid, showlegend=False, shapes=shapes, **axes)


def surface_figure(
    grid: pd.DataFrame, schema: Schema, design: np.ndarray, response: str, limits: Limits
) -> Figure:
    """A response surface with the design on it and each limit as a contour."""
    across, up = str(grid.columns.name), str(grid.index.name)
    cells = {"x": grid.columns.to_numpy(), "y": grid.index.to_numpy(), "z": grid.to_numpy()}
    traces: list[dict[str, Any]] = [
        cells
        | {
            "type": "heatmap",
            "colorscale": [[0, faded(MAIN, 0.12)], [1, MAIN]],
            "colorbar": {"title": {"text": plain(response, 40), "side": "right"}, "thickness": 12},
            "hoverongaps": False,
            "hovertemplate": "%{x:.4~g}, %{y:.4~g}: %{z:.4~g}<extra></extra>",
        }
    ]
    traces += [
        cells
        | {
            "type": "contour",
            "name": f"Limit {end:,.12g}",
            "autocontour": False,
            "contours": {"start": end, "end": end, "size": 1, "coloring": "none"},
            "line": {"color": BAD, "dash": "dash", "width": 2},
            "connectgaps": False,
            "hoverinfo": "skip",
        }
        for end in limits.ends
    ]
    x, y = ([design[schema.names.index(name)]] for name in (across, up))
    traces.append(dots(x, y, "This design", marker=_HERE))
    return figure(
        traces,
        f"Predicted {response} over two variables",
        across,
        up,
        height=440,
        xaxis={"showgrid": False, "zeroline": False} | _level_axis(schema[across]),
        yaxis={"showgrid": False, "zeroline": False} | _level_axis(schema[up]),
        legend=LEGEND_BELOW,
    )


def readings_figure(table: pd.DataFrame, response: str, level: float) -> Figure:
    """Measured values in order of arrival, over the band that was predicted for each."""
    x, inside = table.index.to_numpy(), table["inside"].to_numpy()
    measured, low, high = table[["measured", "low", "high"]].to_numpy().T
    steps = (x[:, None] + [-0.5, 0.5]).ravel()
    traces = [
        band(steps, low.repeat(2), high.repeat(2), name=f"{100 * level:g}% interval"),
        dots(x[inside], measured[inside], "Inside", size=5),
        dots(x[~inside], measured[~inside], "Missed", BAD, symbol="x"),
    ]
    return figure(traces, f"Measured {response} against its prediction", "Reading", response)


def plan_figure(plan: pd.DataFrame, known: pd.DataFrame | None, across: str, up: str) -> Figure:
    """The planned runs over two variables, among the designs that exist."""
    traces = []
    for name, table, shade, size in (
        ("In the data", known, faded(MUTED, 0.5), 6),
        ("Planned", plan, MAIN, 10),
    ):
        if table is not None:
            x, y = (
                cells.to_numpy() if cells.dtype.kind in "fi" else [plain(cell) for cell in cells]
                for cells in (table[across], table[up])
            )
            traces.append(dots(x, y, name, shade, size))
    return figure(traces, "The planned runs, seen along two variables", across, up)
