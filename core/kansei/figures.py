"""The Kansei charts. Each only draws numbers that were computed elsewhere."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.charts import (
    LEGEND_BELOW,
    MAIN,
    MUTED,
    SECOND,
    STAR,
    animated,
    curve,
    dots,
    faded,
    figure,
    guide,
    intervals,
    plain,
    room_for,
    rows,
    spans,
    ticks,
)
from core.figure import Figure
from core.kansei.conjoint.analysis import SemanticMap
from core.kansei.conjoint.kepso import Flight
from core.kansei.surveys.scales import Scale

MOST_NAMED_PRODUCTS = 30
MOST_DRAWN_POINTS = 3000


def profile(table: pd.DataFrame, scales: Sequence[Scale], title: str, height: int) -> Figure:
    """A semantic differential: a row a word, its two meanings at either side.

    `table` has the columns Predicted, Low, High, Wish and Measured.
    """
    y = np.arange(len(table))
    value, low, high = (table[name].to_numpy() for name in ("Predicted", "Low", "High"))
    traces = [
        dots(
            value,
            y,
            "Predicted, with its likely range",
            size=12,
            error_x=spans(value, low, high, faded(MAIN, 0.4), 8),
            customdata=np.c_[low, high],
            hovertemplate="%{x:.1f} (%{customdata[0]:.1f} to %{customdata[1]:.1f})<extra></extra>",
        ),
        # Plotly draws the right-hand axis only if a trace uses it.
        dots([np.nan], [np.nan], yaxis="y2", showlegend=False),
    ]
    for name, symbol, shade, size in (
        ("Wish", "diamond-open", SECOND, 13),
        ("Measured", "line-ns-open", MUTED, 16),
    ):
        if not np.isnan(marks := table[name].to_numpy()).all():
            marker = {"symbol": symbol, "color": shade, "size": size, "line": {"width": 2.5}}
            traces.append(
                dots(marks, y, name, marker=marker, hovertemplate=f"{name}: %{{x:.1f}}<extra></extra>")
            )
    ends = np.r_[
        [end for scale in scales for end in (scale.low, scale.high)], value, table["Wish"].to_numpy()
    ]
    lowest, highest = np.nanmin(ends), np.nanmax(ends)
    pad = 0.05 * (highest - lowest)
    lines = int(np.clip((height - 114) // (17 * len(scales)), 1, 4))
    left, right = (rows(y) | ticks([scale.ends[side] for scale in scales], 15, lines) for side in (0, 1))
    room = [room_for("<br>".join(side["ticktext"]).split("<br>")) for side in (left, right)]
    return figure(
        traces,
        title,
        "Mean rating",
        height=height,
        xaxis={
            "range": [lowest - pad, highest + pad],
            "showgrid": True,
            "zeroline": False,
            "nticks": 11,
        },
        yaxis=left | {"showgrid": True, "fixedrange": True},
        yaxis2=right | {"overlaying": "y", "side": "right", "automargin": False},
        legend=LEGEND_BELOW,
        showlegend=True,
        fixed_margin={"l": room[0], "r": room[1], "t": 34, "b": 80},
    )


def part_worths(table: pd.DataFrame, scale: Scale, title: str) -> Figure:
    """One word's part-worths: the thick bar is the respondents' share of the doubt, the thin one all of it."""
    named = table.set_axis(table["element"] + ": " + table["level"])
    axis = f"Points towards {scale.low_word} (−) or {scale.high_word} (+)"
    chart = intervals(named[["estimate", "low", "high"]], title, axis, marks=[0], digits=".2f")
    value, low, high = (table[name].to_numpy() for name in ("estimate", "panel_low", "panel_high"))
    thick = spans(value, low, high, faded(MAIN, 0.45), 8)
    panel = dots(value, np.arange(len(table)), size=11, error_x=thick, hoverinfo="skip")
    return Figure([*chart.data, panel], chart.layout | {"showlegend": False})


def semantic_map(space: SemanticMap, scales: Sequence[Scale], title: str) -> Figure:
    """Products as dots; each word as a line from its low to its high end."""
    products = space.products.iloc[:MOST_DRAWN_POINTS]
    reach = 1.6 * np.hypot(products["x"], products["y"]).max()
    # A name stands on the side of its dot that faces away from the nearest other dot.
    named = products.to_numpy()[:MOST_NAMED_PRODUCTS]
    away = named[:, None] - named
    away = away[np.arange(len(named)), np.hypot(*away.T).argsort(axis=0)[1]]
    sides = [f"{'top' if up > 0 else 'bottom'} {'right' if across > 0 else 'left'}" for across, up in away]
    tips = (
        np.repeat(space.words.to_numpy(), 3, axis=0) * np.tile([-reach, reach, np.nan], len(scales))[:, None]
    )
    traces = [
        curve(
            tips[:, 0],
            tips[:, 1],
            shade=faded(SECOND, 0.6),
            mode="lines+text",
            text=[f"<b>{plain(end, 18)}</b>" for scale in scales for end in (*scale.ends, "")],
            textposition=np.where(tips[:, 1] > 0, "top center", "bottom center").tolist(),
            hoverinfo="skip",
        ),
        dots(
            products["x"],
            products["y"],
            mode="markers+text" if len(products) <= MOST_NAMED_PRODUCTS else "markers",
            text=[plain(name, 24) for name in products.index],
            textposition=sides,
            textfont={"color": MAIN, "size": 11},
            hovertemplate="%{text}<extra></extra>",
        ),
    ]
    x, y = (f"Component {at} ({share:.0%} of the differences)" for at, share in enumerate(space.explained, 1))
    frame = {"range": [-1.15 * reach, 1.15 * reach], "zeroline": False, "showgrid": False}
    return figure(traces, title, x, y, height=420, xaxis=frame, yaxis=frame, showlegend=False)


def held_out(table: pd.DataFrame, title: str) -> Figure:
    """Each product's measured mean against its prediction from the other products."""
    table = table.iloc[:: -(-len(table) // MOST_DRAWN_POINTS)]
    ends = [table["measured"].min(), table["measured"].max()]
    names = [plain(text) for text in table["product"] + ", " + table["word"]]
    hover = "%{text}<br>measured %{x:.2f}, predicted %{y:.2f}<extra></extra>"
    marks = dots(
        table["measured"],
        table["predicted"],
        shade=faded(MAIN, 0.75),
        size=8,
        text=names,
        hovertemplate=hover,
    )
    traces = [guide(ends, ends), marks]
    return figure(traces, title, "Measured mean rating", "Predicted without the product", showlegend=False)


def swarm(flight: Flight, title: str) -> Figure:
    """The particles along two of the weights, from their start to their end. Play replays the flight."""
    traces = [
        dots(flight.places[0, :, 0], flight.places[0, :, 1], "Start", faded(MAIN, 0.6), symbol="circle-open"),
        dots(flight.exact[:1], flight.exact[1:], "Exact optimum", marker=STAR | {"size": 24}),
        dots(flight.places[-1, :, 0], flight.places[-1, :, 1], "Swarm"),
    ]
    reach = 1.05 * np.abs(flight.places).max()
    frame = {"range": [-reach, reach], "showgrid": False}
    x, y = (f"{name} (points)" for name in flight.names)
    chart = figure(traces, title, x, y, height=380, xaxis=frame, yaxis=frame, legend=LEGEND_BELOW)
    return animated(chart, 2, flight.places)
