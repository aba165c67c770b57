"""The configurator's charts. Each scheme has one colour throughout."""

import numpy as np
import pandas as pd

from core.charts import (
    LEGEND_BELOW,
    MUTED,
    STAR,
    Trace,
    animated,
    backdrop,
    bars,
    colour,
    dots,
    faded,
    figure,
    plain,
    room_for,
    rows,
    shortened,
)
from core.configurator.answers import Recommendation
from core.figure import Figure
from core.svm import Tuning
from core.wording import percent

_MOST_BARS = 6
_SWARM = "#8C6BB1"
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "pentagon")


def _order_traces(orders: pd.DataFrame, names: list[str]) -> list[Trace]:
    places, y = orders[["Component 1", "Component 2"]].to_numpy(np.float32), orders["y"].to_numpy()
    return [
        dots(
            places[y == number, 0],
            places[y == number, 1],
            plain(name),
            faded(colour(number), 0.75),
            6,
            _SYMBOLS[number % len(_SYMBOLS)],
            hoverinfo="name",
            hoverlabel={"namelength": -1},
        )
        for number, name in enumerate(shortened(names, 24))
    ]


def probability_bars(answer: Recommendation, height: int = 270) -> Figure:
    """The likeliest schemes."""
    probabilities = answer.probabilities[:_MOST_BARS]
    schemes = rows(shortened(answer.schemes, 22)[:_MOST_BARS])
    return figure(
        [
            bars(
                probabilities,
                [colour(number) for number in answer.ranking[:_MOST_BARS]],
                text=[
                    percent(share) if at < answer.valid else "ruled out"
                    for at, share in enumerate(probabilities)
                ],
                textposition="outside",
                cliponaxis=False,
                hoverinfo="skip",
            )
        ],
        "Probability of each scheme",
        height=height,
        xaxis={"range": [0, 1.01], "tickformat": ".0%", "tickvals": [0, 0.5, 1]},
        yaxis=schemes,
        fixed_margin={"l": room_for(schemes["ticktext"]), "r": 60, "b": 24},
    )


def customer_map(orders: pd.DataFrame, names: list[str], place: np.ndarray, height: int = 270) -> Figure:
    """The customer's place among past orders."""
    customer = dots(place[:1], place[1:], "This customer", marker=STAR, hoverinfo="skip")
    bare = {"showticklabels": False, "zeroline": False, "showgrid": False}
    frame = {"showline": True, "mirror": True, "linecolor": faded(MUTED, 0.5)}
    return figure(
        [*_order_traces(orders, names), customer],
        "This customer (★) among past orders: closer is more alike",
        height=height,
        showlegend=False,
        xaxis=bare | frame,
        yaxis=bare | frame,
        fixed_margin={"b": 4},
    )


def push_bars(table: pd.DataFrame, answer: Recommendation) -> Figure:
    """Bars to the right favour the recommended scheme."""
    shades = [colour(answer.ranking[0]) if push > 0 else MUTED for push in table["Push"]]
    trace = bars(100 * table["Push"], shades, hovertemplate="%{x:+.1f} points<extra></extra>")
    labels = [f"{name}: {value}" for name, value in table["Value"].items()]
    return figure(
        [trace],
        f"Each requirement's push towards {answer.schemes[0]}",
        "Percentage points",
        height=110 + 24 * len(table),
        yaxis=rows(labels, 40),
    )


def regions(winners: pd.DataFrame, names: list[str], orders: pd.DataFrame) -> Figure:
    """The scheme recommended at each point of the map, under the past orders."""
    steps = [
        [(number + end) / len(names), faded(colour(number), 0.22)]
        for number in range(len(names))
        for end in (0, 1)
    ]
    ground = {
        "type": "heatmap",
        "x": winners.columns.to_numpy(),
        "y": winners.index.to_numpy(),
        "z": winners.to_numpy(),
        "zmin": -0.5,
        "zmax": len(names) - 0.5,
        "colorscale": steps,
        "showscale": False,
        "hoverinfo": "skip",
    }
    flat = {"zeroline": False, "showgrid": False}
    traces = [ground, *_order_traces(orders, names)]
    return figure(
        traces,
        "Decision regions",
        "Principal component 1",
        "Principal component 2",
        height=400,
        xaxis=flat,
        yaxis=flat,
    )


def landscape(losses: pd.DataFrame, search: Tuning) -> Figure:
    """The swarm over the loss that it was minimising. Play replays its flight."""
    # The square root shows the slopes near the bottom, where the swarm spends its time.
    least, most = losses.min(axis=None), losses.max(axis=None)
    ground = backdrop(0.8 * np.sqrt((losses.to_numpy() - least) / (most - least or 1)))
    swarm = [
        dots(
            search.positions[0, :, 0],
            search.positions[0, :, 1],
            "Start",
            _SWARM,
            symbol="circle-open",
            cliponaxis=False,
        ),
        dots(search.positions[-1, :, 0], search.positions[-1, :, 1], "Swarm", _SWARM, 11, cliponaxis=False),
        dots([search.cost], [search.width], "Chosen", marker=STAR, cliponaxis=False),
    ]
    linear = search.loss == "error"
    limits = (search.bounds if linear else np.log10(search.bounds)).tolist()
    axis = {
        "type": "linear" if linear else "log",
        "showgrid": False,
        "tickformat": "~g",
        "minorloglabels": "complete",
        "dtick": None if linear else "D2",
    }
    chart = figure(
        swarm,
        "The swarm on the C-σ landscape",
        "Penalty C",
        "Kernel width σ",
        height=380,
        xaxis=axis | {"range": limits[0]},
        yaxis=axis | {"range": limits[1]},
        legend=LEGEND_BELOW,
        images=[ground],
    )
    return animated(chart, 1, search.positions)
