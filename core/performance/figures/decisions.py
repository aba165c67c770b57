"""The trade-off between goals, and the best result so far."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from core.charts import MAIN, MUTED, SECOND, curve, dots, faded, figure, spans
from core.figure import Figure

_MOST_DRAWN = 1500
_HOVER = "%{x:.4~g}, %{y:.4~g}<extra></extra>"


def trade_off_figure(
    fronts: Mapping[str, Sequence[pd.DataFrame]], here: Sequence[pd.DataFrame] = ()
) -> Figure:
    """The first two goals, with intervals. A point's `customdata` is its position, counted through all fronts.

    `here` is the design on the page, where a click can load another.
    """
    traces, first = [], 0
    for name, (across, up, *_) in fronts.items():
        shade = MAIN if name == "Sure" else SECOND
        errors: dict[str, Any] = {
            f"error_{axis}": spans(each["prediction"], each["low"], each["high"], faded(shade, 0.35))
            for axis, each in (("x", across), ("y", up))
        }
        look = {"mode": "lines+markers", "line": {"color": shade, "width": 1}, "hovertemplate": _HOVER}
        places = list(range(first, first + len(across)))
        traces.append(
            dots(across["prediction"], up["prediction"], name, shade, 11, customdata=places, **errors) | look
        )
        first += len(across)
    if here:
        x, y = (each["prediction"] for each in here[:2])
        traces.append(dots(x, y, "This design", MUTED, 17, "circle-open", hoverinfo="skip"))
    names = [str(each.columns.name) for each in (across, up)]
    return figure(
        traces,
        "The trade-off: click a design to load it" if here else "The trade-off between the goals",
        *names,
        height=300,
        fixed_margin={"l": 62, "r": 8, "b": 46},
        hovermode="closest",
    )


def progress_figure(table: pd.DataFrame) -> Figure:
    """`best_so_far`: each trial's result, and the best that met every limit."""
    name, steps = str(table.columns.name), table["best"].ne(table["best"].shift()) & table["best"].notna()
    drawn = table[steps | (np.arange(len(table))[::-1] % (len(table) // _MOST_DRAWN + 1) == 0)]
    size, met, missed = 8 if len(drawn) < 100 else 4, drawn[drawn["meets"]], drawn[~drawn["meets"]]
    traces = [
        dots(missed.index, missed["value"], "Misses a limit", faded(MUTED, 0.35), size, hovertemplate=_HOVER),
        dots(met.index, met["value"], "Within limits", MAIN, size, hovertemplate=_HOVER),
        curve(
            drawn.index,
            drawn["best"],
            "Best so far",
            line={"color": SECOND, "shape": "hv"},
            hovertemplate=_HOVER,
        ),
    ]
    shown = [trace for trace in traces if len(trace["x"])]
    return figure(
        shown, "The best so far", "Trial", name, height=250, fixed_margin={"l": 62, "r": 8, "b": 42}
    )
