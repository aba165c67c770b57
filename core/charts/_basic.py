"""Heatmaps, convergence curves and intervals."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.charts._theme import (
    BAD,
    DASHES,
    LEGEND_BELOW,
    MAIN,
    MUTED,
    NEUTRAL,
    colour,
    faded,
    figure,
    plain,
    rows,
    ticks,
)
from core.charts._traces import bars, curve, dots, guide, spans, upright_line, words
from core.figure import Figure

_MOST_LABELLED_CELLS = 150


def heatmap(
    table: pd.DataFrame,
    title: str,
    scale: str,
    *,
    diverging: bool = False,
    digits: str = ".2f",
    height: int | None = None,
) -> Figure:
    """A table as colours. Its index and columns name the axes; `digits` is a d3 format such as '.0%'."""
    values = table.to_numpy(dtype=float)
    # Translucent ends keep the cells' text readable on either background.
    shades = [faded(BAD, 0.85), faded(MUTED, 0.05), faded(MAIN, 0.85)][0 if diverging else 1 :]
    trace = {
        "type": "heatmap",
        "z": values,
        "colorscale": [[at / (len(shades) - 1), shade] for at, shade in enumerate(shades)],
        "colorbar": {"title": {"text": plain(scale), "side": "right"}, "thickness": 12, "tickformat": digits},
        "hovertemplate": f"%{{text}}<br>{plain(scale)}: %{{z:{digits}}}<extra></extra>",
        "text": [
            [f"{plain(row, 40)}, {plain(column, 40)}" for column in table.columns] for row in table.index
        ],
        "xgap": 1,
        "ygap": 1,
    }
    if diverging:
        trace["zmid"] = 0
    labelled = (
        np.argwhere(np.isfinite(values))
        if values.size <= _MOST_LABELLED_CELLS
        else np.empty((0, 2), dtype=int)
    )
    spelling = digits.replace("~", "").replace("d", ".0f")
    texts = [re.sub(r"^-(?=[0.]+%?$)", "", format(values[row, at], spelling)) for row, at in labelled]
    across: dict[str, Any] = ticks(table.columns, max(10, 50 // max(table.shape[1], 1)), 3) | {"tickangle": 0}
    if (table.shape[1] > 6 and any(len(str(name)) > 3 for name in table.columns)) or "…" in "".join(
        across["ticktext"]
    ):
        across = ticks(table.columns) | {"tickangle": -40, "tickfont": {"size": 11}}
    return figure(
        [trace, words(labelled[:, 1], labelled[:, 0], texts)],
        title,
        table.columns.name or "",
        table.index.name or "",
        height=height or int(np.clip(170 + 22 * len(table), 280, 760)),
        xaxis=across | {"showgrid": False, "range": [-0.5, table.shape[1] - 0.5]},
        yaxis=rows(table.index, 40),
        showlegend=False,
    )


def by_iteration(curves: Mapping[str, Sequence[float] | np.ndarray]) -> pd.DataFrame:
    """Histories as a table for `convergence`."""
    table = pd.DataFrame(curves)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="Iteration"))


def convergence(curves: pd.DataFrame, title: str, y: str, *, log: bool = False, digits: str = "") -> Figure:
    """One line per column against the index, whose name labels the axis."""
    shades = [NEUTRAL if curves.shape[1] <= 2 else colour(at) for at in range(curves.shape[1])]
    traces = [
        curve(curves.index, values.astype(float), plain(name), shades[at], DASHES[at % len(DASHES)])
        for at, (name, values) in enumerate(curves.items())
    ]
    axis = {"type": "log" if log else "linear", "tickformat": digits}
    steps = {"dtick": 1} if len(curves) <= 10 else {}
    return figure(traces, title, curves.index.name, y, xaxis=steps, yaxis=axis, showlegend=len(traces) > 1)


def intervals(
    table: pd.DataFrame,
    title: str,
    x: str,
    *,
    colours: Sequence[str] | None = None,
    marks: Sequence[float] = (),
    digits: str = ".3~g",
    height: int | None = None,
) -> Figure:
    """A dot and a bar for each row. The first three columns are value, low and high; `marks` are limit lines."""
    value, low, high = table.iloc[:, :3].to_numpy(dtype=float).T
    trace = dots(
        value,
        np.arange(len(table)),
        shade=list(colours) if colours else MAIN,
        size=11,
        error_x=spans(value, low, high, cap=4),
        customdata=np.c_[low, high],
        hovertemplate=f"%{{x:{digits}}} (%{{customdata[0]:{digits}}} to %{{customdata[1]:{digits}}})<extra></extra>",
    )
    return figure(
        [trace],
        title,
        x,
        height=height or max(200, 110 + 30 * len(table)),
        xaxis={"tickformat": digits, "showgrid": True},
        yaxis=rows(table.index),
        shapes=list(map(upright_line, marks)),
    )


def ranked_bars(
    values: pd.Series,
    chosen: pd.Series,
    legend: tuple[str, str],
    title: str,
    x: str,
    cut: tuple[float, str] | None,
) -> Figure:
    """A bar for each entry of the index, grey unless it is `chosen`. `legend` names both kinds, and `cut` a line."""
    traces = [
        bars(values.where(chosen.to_numpy() == kind), shade, name=name)
        for kind, shade, name in zip((True, False), (MAIN, MUTED), legend, strict=True)
    ]
    if cut:
        traces.append(guide([cut[0]] * 2, [-0.5, len(values) - 0.5], cut[1]))
    height = max(300, 130 + 20 * len(values))
    return figure(
        traces, title, x, height=height, yaxis=rows(values.index, 40), barmode="overlay", legend=LEGEND_BELOW
    )
