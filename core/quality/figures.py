"""The study's own charts. Each only draws a table."""

from typing import Any

import numpy as np
import pandas as pd

from core.charts import (
    BAD,
    LEGEND_BELOW,
    MAIN,
    MUTED,
    SECOND,
    bars,
    colour,
    curve,
    dots,
    faded,
    figure,
    guide,
    heatmap,
    plain,
    room_for,
    rows,
    spans,
    ticks,
    words,
)
from core.figure import Figure
from core.quality.review.costs import ALL, NONE, PER, YOURS, Costs, amount
from core.quality.review.trade_off import TradeOff
from core.wording import percent

_MOST_POINTS = 150
_MOST_GRADES = 8
_RULE_SHADES = (MAIN, SECOND, colour(2))


def _frame(labels: pd.Index, right: int = 20) -> dict[str, Any]:
    """The size, margins and upright axis for a bar a label. A long label takes two lines."""
    axis = rows(labels) | ticks(labels, 26, 2)
    row = 36 if any("<br>" in text for text in axis["ticktext"]) else 24
    margin = {"l": room_for(axis["ticktext"]), "r": right, "b": 46}
    return {"yaxis": axis, "height": 90 + row * max(len(labels), 3), "fixed_margin": margin}


def chances_figure(chances: pd.DataFrame) -> Figure:
    """A bar for each of the likeliest grades, with a mark below which it is ruled out."""
    shown = chances.iloc[np.sort(np.argsort(-chances["Chance"].to_numpy(), kind="stable")[:_MOST_GRADES])]
    chance, limits = shown.to_numpy().T
    places = np.arange(len(shown))
    shades = np.where(places == chance.argmax(), MAIN, faded(MUTED, 0.5)).tolist()
    traces = [
        bars(chance, shades, showlegend=False, hovertemplate="%{x:.1%}<extra></extra>"),
        words(
            np.full(len(shown), 1.02),
            places,
            list(map(percent, chance)),
            "right",
            13,
            cliponaxis=False,
            showlegend=False,
        ),
    ]
    if not np.isnan(limits).all():
        hover = "Ruled out below %{x:.2%}<extra></extra>"
        traces.append(dots(limits, places, "Ruled out below this", SECOND, 9, "diamond", hovertemplate=hover))
    return figure(
        traces,
        "How likely each grade is",
        xaxis={"range": [-0.02, 1.02], "tickformat": ".0%", "tickvals": [0, 0.5, 1]},
        **_frame(shown.index, 62),
        showlegend=True,
        legend=LEGEND_BELOW,
    )


def masses_figure(masses: pd.DataFrame) -> Figure:
    chart = heatmap(
        masses.rename_axis(None),
        "Each source's belief (mass), and their fusion",
        "Mass",
        digits=".0%",
        height=270,
    )
    # The scale stops short of its darkest shade, on which the numbers are hard to read.
    chart = chart.with_first_trace(zmin=0, zmax=1.4, showscale=False)
    if sum(map(len, masses.columns)) > 30:
        chart = chart.with_layout(xaxis={"tickangle": -35})
    else:  # Margins that Plotly need not measure save it a second drawing on every slider move.
        chart = chart.with_layout(
            xaxis={"automargin": False, "tickangle": 0},
            yaxis={"automargin": False},
            margin={"l": room_for(masses.index), "b": 52},
        )
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": MUTED, "width": 2}}
    return chart.with_layout(shapes=[rule | {"y0": len(masses) - 1.5, "y1": len(masses) - 1.5}])


def standouts_figure(standouts: pd.DataFrame) -> Figure:
    reach = 1.1 * max(standouts["Standard deviations"].abs().max(), 0.5) if len(standouts) else 1.0
    deviations = standouts["Standard deviations"].to_numpy(dtype=float)
    hover = [f"Typical: {plain(typical, 40)}" for typical in standouts["Typical"]]
    # Each reading stands across the zero line from its bar.
    readings = words(
        np.zeros(len(deviations)),
        np.arange(len(deviations)),
        [f"\u00a0{plain(reading, 12)}\u00a0" for reading in standouts["Reading"]],
        textposition=["middle left" if deviation > 0 else "middle right" for deviation in deviations],
    )
    return figure(
        [bars(deviations, hovertext=hover, hoverinfo="text"), readings],
        "The readings that most set this run apart",
        "Deviations from usual",
        xaxis={"range": [-reach, reach], "nticks": 5},
        showlegend=False,
        **_frame(standouts.index),
    )


def trade_off_figure(trade: TradeOff) -> Figure:
    some = trade.curve.iloc[::-1].iloc[:: max(1, len(trade.curve) // _MOST_POINTS)]
    hover = {
        "customdata": some["threshold"].to_numpy(),
        "hovertemplate": "%{y:.1%} on the %{x:.0%} of runs above confidence %{customdata:.3f}<extra></extra>",
    }
    traces = [
        curve(some["share"], some["accuracy"], "Accuracy", **hover),
        curve(some["share"], some["floor"], "95% lower bound", dash="dot", **hover),
    ]
    if trade.needed is not None:
        traces.append(guide([0, 1], [trade.needed] * 2, "Needed"))
    if (share := 1 - trade.outcome.reviewed) > 0:
        text = "%{y:.1%} on %{x:.0%} of runs<extra></extra>"
        traces.append(
            dots([share], [trade.outcome.accuracy.value], "Your settings", SECOND, 13, hovertemplate=text)
        )
    lowest = min([*some["accuracy"], trade.needed or 1])
    return figure(
        traces,
        "Accuracy against share graded without review",
        "Share of held-out runs graded without review",
        "Accuracy of those grades",
        height=300,
        fixed_margin={"l": 64, "b": 52},
        xaxis={"tickformat": ".0%", "range": [0, 1.02]},
        yaxis={"tickformat": ".0%", "range": [max(0, lowest - 0.12), 1.01]},
        legend={"x": 0.01, "y": 0.02},
    )


def cost_figure(costs: Costs) -> Figure:
    """A bar for the user's policy, for inspecting all and for inspecting none, each with its interval."""
    table = costs.policies
    cost, low, high = table[["Cost", "Low", "High"]].to_numpy().T
    shades = [MAIN if name == YOURS else faded(MUTED, 0.5) for name in table.index]
    labels = [f"\u00a0{amount(each)}" for each in cost]
    return figure(
        [
            bars(
                cost, shades, error_x=spans(cost, low, high, cap=4), hovertemplate="%{x:,.1f}<extra></extra>"
            ),
            words(high, np.arange(len(cost)), labels, "right", 13, cliponaxis=False),
        ],
        f"Cost per {PER} runs, in reviews",
        xaxis={"range": [0, 1.05 * high.max()], "nticks": 5},
        showlegend=False,
        **_frame(table.index, 44),
    )


def cost_curve_figure(costs: Costs) -> Figure:
    """The cost of every budget, with the user's policy on it."""
    yours, none = costs.policies.loc[YOURS], costs.cost(NONE).value
    hover = "%{x:.1f} reviews cost %{y:,.1f} in all<extra></extra>"
    interval = spans([yours["Cost"]], [yours["Low"]], [yours["High"]], SECOND, cap=4)
    return figure(
        [
            curve(costs.curve["Reviews"], costs.curve["Cost"], "Riskiest runs first", hovertemplate=hover),
            dots([0], [none], NONE, MUTED, 11, "square", hovertemplate=hover),
            dots([PER], [PER], ALL, MUTED, 11, "diamond", hovertemplate=hover),
            dots(
                [yours["Reviews"]], [yours["Cost"]], YOURS, SECOND, 13, error_y=interval, hovertemplate=hover
            ),
        ],
        "What reviews and misses cost together",
        f"Reviews per {PER} runs",
        "Cost, in reviews",
        height=300,
        fixed_margin={"l": 64, "b": 52},
        xaxis={"range": [-0.02 * PER, 1.02 * PER]},
        yaxis={"range": [0, 1.1 * max(PER, none, yours["High"], costs.curve["Cost"].max())]},
        legend=LEGEND_BELOW,
    )


def fate_figure(fates: pd.DataFrame, title: str) -> Figure:
    """Stacked shares of three columns of counts: graded rightly, reviewed, graded wrongly."""
    totals = fates.sum(axis=1).clip(lower=1)
    text = "%{customdata} runs (%{x:.0%})"
    traces = [
        bars(counts / totals, shade, name=name, customdata=counts.to_numpy(), hovertemplate=text)
        for (name, counts), shade in zip(fates.items(), (MAIN, faded(MUTED, 0.5), BAD), strict=True)
    ]
    return figure(
        traces,
        title,
        barmode="stack",
        xaxis={"tickformat": ".0%", "range": [0, 1]},
        **_frame(fates.index),
        legend=LEGEND_BELOW | {"traceorder": "normal"},
    )


def rules_figure(intervals: pd.DataFrame) -> Figure:
    """A bar from belief to plausibility for each rule and grade, with a mark at the pignistic probability."""
    grades, traces = intervals.index.unique("Grade"), []
    for at, (rule, table) in enumerate(intervals.groupby("Rule", sort=False)):
        belief, chance, plausibility = table[["Belief", "Probability", "Plausibility"]].to_numpy().T
        traces.append(
            dots(
                chance,
                np.arange(len(grades)) + 0.24 * (at - 1),
                rule,
                _RULE_SHADES[at],
                10,
                ("circle", "square", "diamond")[at],
                error_x=spans(chance, belief, plausibility, _RULE_SHADES[at], 3),
                customdata=np.c_[belief, plausibility],
                hovertemplate="%{x:.3f} (belief %{customdata[0]:.3f}, plausibility %{customdata[1]:.3f})",
            )
        )
    return figure(
        traces,
        "Belief to plausibility under each rule",
        "Support, with a mark at the pignistic probability",
        "Grade",
        height=int(np.clip(110 + 40 * len(grades), 240, 900)),
        xaxis={"range": [-0.02, 1.02], "showgrid": True},
        yaxis=rows(grades),
        legend=LEGEND_BELOW,
    )
