"""Designs against their limits, a response surface, readings and plans."""

from typing import Any

import numpy as np
import pandas as pd

from core.charts import (
    BAD,
    GOOD,
    LEGEND_BELOW,
    MAIN,
    MUTED,
    SECOND,
    band,
    columns,
    dots,
    faded,
    figure,
    intervals,
    plain,
    ticks,
    upright_line,
)
from core.figure import Figure
from core.performance.design.limits import CANNOT_TELL, FAILS, MEETS, Limits
from core.tables import Column, Schema

VERDICT_COLOURS = {MEETS: GOOD, FAILS: BAD, CANNOT_TELL: SECOND, "": MAIN}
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
            "colorbar": {"thickness": 12},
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
        height=400,
        fixed_margin={"l": 80, "r": 95, "b": 48},
        xaxis={"showgrid": False, "zeroline": False} | _level_axis(schema[across]),
        yaxis={"showgrid": False, "zeroline": False} | _level_axis(schema[up]),
        legend=LEGEND_BELOW,
    )


def scatter_figure(shares: pd.Series, limits: Limits) -> Figure:
    """A histogram of built units against the limits."""
    x, response = shares.index.to_numpy(), str(shares.index.name)
    within = (limits.low < x) & (x < limits.high)
    traces = [
        columns(x, shares.where(chosen), shade, name=name, hovertemplate="%{x:.4~g}: %{y:.1%}<extra></extra>")
        for name, chosen, shade in (
            ("Within limits", within, faded(GOOD, 0.75)),
            ("Out of limits", ~within, BAD),
        )
    ]
    return figure(
        traces,
        f"{response} of built units",
        response,
        "Share of units",
        height=300,
        fixed_margin={"l": 58, "b": 46},
        yaxis={"tickformat": ".0%"},
        shapes=[upright_line(end) for end in limits.ends if abs(end - x.mean()) < 2 * np.ptp(x)],
        barmode="overlay",
        bargap=0.08,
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
