"""A finished chart made small or moving."""

import numpy as np

from core.charts._theme import MUTED
from core.figure import Figure


def thumbnail(chart: Figure, height: int = 150) -> Figure:
    """A chart's shapes and colours alone, for a place too small for its words."""
    spec = chart.to_dict()
    layout = {name: value for name, value in spec["layout"].items() if name not in ("annotations", "title")}
    for name in [name for name in layout if name.startswith(("xaxis", "yaxis"))]:
        layout[name] |= {
            "title": {"text": ""},
            "showticklabels": False,
            "automargin": False,
            "showline": False,
        }
    traces = [trace for trace in spec["data"] if trace.get("mode") != "text"]
    for trace in traces:
        for name in ("text", "texttemplate", "zmax"):
            trace.pop(name, None)
        if trace["type"] in ("heatmap", "contour"):
            trace["showscale"] = False
    layout |= {"height": height, "showlegend": False, "margin": dict.fromkeys("lrtb", 4)}
    return Figure(traces, layout)


def animated(chart: Figure, trace: int, flight: np.ndarray) -> Figure:
    """The chart with a Play button that flies a trace's points through `flight`, (steps, points, 2).

    Plotly wipes out heatmaps and contours when it animates, so a ground must be a `backdrop`.
    """
    pace = min(900, 5000 // len(flight))
    frames = [{"data": [{"x": x, "y": y}], "traces": [trace]} for x, y in flight.transpose(0, 2, 1).tolist()]
    timing = {
        "frame": {"duration": pace, "redraw": False},
        "transition": {"duration": pace, "easing": "linear"},
    }
    button = {"label": "▶ Play", "method": "animate", "args": [None, timing | {"mode": "immediate"}]}
    menu = {"type": "buttons", "buttons": [button], "x": 0, "xanchor": "left", "y": 1, "yanchor": "top"}
    look = {"showactive": False, "bgcolor": "#F1F4F7", "bordercolor": MUTED, "font": {"color": "#1D2733"}}
    return Figure(chart.data, chart.layout | {"updatemenus": [menu | look]}, tuple(frames))
