"""The profiler: a panel for each response and variable.

Plotly's time goes by axes and traces, hardly by points. So all panels share one pair of axes and a few traces: a panel
is one unit wide, and heights are in pixels from the top.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from core.charts import GOOD, MAIN, MUTED, Trace, curve, dots, faded, figure, plain, room_for, words, wrapped
from core.figure import Figure
from core.performance.design.explore import Curve, Profiles
from core.performance.design.limits import Limits
from core.performance.figures.designs import VERDICT_COLOURS
from core.tables import Column
from core.wording import round_step

_WIDTH, _INSET = 0.93, 0.03
_NAME_HEIGHT, _LINE_HEIGHT, _ALL_PANELS_HEIGHT = 24, 17, 420
_MOST_NAMED_LEVELS = 4


def panels_across(profiles: Profiles) -> int:
    """Several responses take a row each. A single one may take two."""
    count = len(profiles.variables)
    return count if len(profiles.curves) > 1 or count <= 4 else -(-count // 2)


@dataclass(frozen=True)
class _Row:
    """The panels of one response, from `low` at their foot to `high` at their `top`."""

    top: float
    height: float
    low: float
    high: float

    def y(self, values: np.ndarray | list[float]) -> np.ndarray:
        shares = (np.clip(values, self.low, self.high) - self.low) / (self.high - self.low)
        return (self.top + self.height * (1 - shares)).round(1)

    def ticks(self) -> np.ndarray:
        step = round_step((self.high - self.low) / max(self.height / 22, 5))
        return step * np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1)


def _span(usual: tuple[float, float], curves: list[Curve], limits: Limits) -> tuple[float, float]:
    """The data's range, so that the scale stays still in a drag. It grows in steps for a curve or a near limit."""
    reach = usual[1] - usual[0]
    near = [end for end in limits.ends if usual[0] - reach <= end <= usual[1] + reach]
    shares = (np.concatenate([near, *(each.prediction for each in curves)]) - usual[0]) / reach
    below, above = (
        np.ceil(max(beyond, 0) / 0.15) * 0.15 + 0.06 for beyond in (-shares.min(), shares.max() - 1)
    )
    return usual[0] - below * reach, usual[1] + above * reach


class _Drawing:
    """Gathers the marks of all panels by their kind."""

    def __init__(self) -> None:
        self.points: dict[str, list[np.ndarray]] = defaultdict(list)
        self.texts: dict[str, list[tuple[float, float, str]]] = defaultdict(list)
        self.facts: list[np.ndarray] = []
        self.colours: list[str] = []

    def line(self, kind: str, x: np.ndarray | list[float], y: np.ndarray | list[float]) -> None:
        self.points[kind] += [np.array([x, y]), np.full((2, 1), np.nan)]

    def area(self, kind: str, x: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        self.line(kind, np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]]))

    def panel(self, left: int, row: _Row, each: Curve, column: Column, limits: Limits, colour: str) -> None:
        edges, x = left + np.array([0, _WIDTH]), _places(left, column, each.values)
        foot, top, middle = *row.y([row.low, row.high]), row.y(each.prediction)
        self.area("panel", edges, np.full(2, foot), np.full(2, top))
        if limits.ends:
            self.area("within", edges, row.y([limits.low] * 2), row.y([limits.high] * 2))
        for end in limits.ends:
            if row.low <= end <= row.high:
                self.line("limit", edges, row.y([end] * 2))
        low, high = row.y(each.low), row.y(each.high)
        if column.levels:
            for at, place in enumerate(x):
                ends = place + np.array([-0.3, 0.3]) / max(len(x), 3)
                self.area("band", ends, low[[at, at]], high[[at, at]])
                self.line("guess" if each.extrapolation[at] else "curve", ends, middle[[at, at]])
        else:
            self.area("band", x, low, high)
            self.line("curve", x, np.where(each.extrapolation, np.nan, middle))
            if each.extrapolation.any():
                self.line("guess", x, middle)
        self.line("cursor", [x[each.here]] * 2, [foot, top])
        self.points["here"].append(np.array([[x[each.here]], [middle[each.here]]]))
        self.colours.append(colour)
        self.points["hover"].append(np.array([x, middle]))
        self.facts.append(
            np.c_[np.full(len(x), each.variable), each.values, each.prediction, each.low, each.high]
        )

    def foot(self, left: int, y: float, each: Curve, column: Column, letters: int) -> None:
        """The name of a variable and its ends or levels. `letters` is as many as fit across a panel."""
        centre = left + _WIDTH / 2
        if not column.levels:
            self.texts["right"].append((left, y + 10, column.show(each.values[0])))
            self.texts["left"].append((left + _WIDTH, y + 10, column.show(each.values[-1])))
        elif len(column.levels) <= _MOST_NAMED_LEVELS and max(map(len, column.levels)) < letters / len(
            column.levels
        ):
            places = _places(left, column, each.values)
            self.texts["center"] += [
                (x, y + 10, plain(level)) for x, level in zip(places, column.levels, strict=True)
            ]
        else:
            self.texts["center"].append((centre, y + 10, plain(column.show(each.values[each.here]), letters)))
        name = wrapped(column.name, letters, 3)
        self.texts["names"].append((centre, y + 27 + _LINE_HEIGHT / 2 * name.count("<br>"), name))

    def traces(self, level: float) -> list[Trace]:
        at = {kind: np.hstack(parts) for kind, parts in self.points.items()}
        areas = [
            ("panel", "", faded(MUTED, 0.08)),
            ("within", "Within limits", faded(GOOD, 0.11)),
            ("band", f"{100 * level:g}% interval", faded(MAIN, 0.3)),
        ]
        lines = [
            ("limit", "", {"color": GOOD, "width": 1}),
            ("cursor", "", {"color": faded(MUTED, 0.7), "width": 1}),
            ("guess", "No data here", {"color": MAIN, "width": 2, "dash": "dot"}),
            ("curve", "Prediction", {"color": MAIN, "width": 2.5}),
        ]
        traces = [
            curve(at[kind][0], at[kind][1], name, mode="none", fill="toself", fillcolor=shade)
            for kind, name, shade in areas
            if kind in at
        ]
        traces += [
            curve(at[kind][0], at[kind][1], name, line=line) for kind, name, line in lines if kind in at
        ]
        marker = {"size": 11, "color": self.colours, "line": {"color": "white", "width": 1.5}}
        traces.append(dots(*at["here"], marker=marker))
        for kind, texts in self.texts.items():
            side, size = {"names": ("center", 13), "responses": ("right", 13)}.get(kind, (kind, 11))
            x, y, labels = zip(*texts, strict=True)
            traces.append(words(x, y, labels, side, size))
        traces = [trace | {"hoverinfo": "skip", "showlegend": bool(trace["name"])} for trace in traces]
        hover = "%{customdata[2]:,.4~r} (%{customdata[3]:,.4~r} to %{customdata[4]:,.4~r})<extra></extra>"
        unseen: Trace = {"line": {"width": 0}, "showlegend": False}
        return [*traces, curve(*at["hover"], customdata=np.vstack(self.facts), hovertemplate=hover, **unseen)]


def _places(left: int, column: Column, values: np.ndarray) -> np.ndarray:
    if column.levels:
        return (left + _WIDTH * (values + 0.5) / len(values)).round(3)
    return (left + _INSET + (_WIDTH - 2 * _INSET) * (values - values[0]) / (np.ptp(values) or 1)).round(3)


def profiler_figure(
    profiles: Profiles, limits: Mapping[str, Limits], verdicts: Mapping[str, str], width: int = 930
) -> Figure:
    """A point's `customdata` starts with its variable's position in the schema and its encoded value.

    Names are wrapped for a chart of `width` pixels.
    """
    across, names, drawing = panels_across(profiles), list(profiles.curves), _Drawing()
    starts, several = range(0, len(profiles.variables), across), len(names) > 1
    letters = min(28, int(width / across / 7.6))
    breaks = max(wrapped(profiles.schema.names[at], letters, 3).count("<br>") for at in profiles.variables)
    foot = 48 + _LINE_HEIGHT * breaks
    # Each further response also takes a line of the answer above the chart.
    spare = _ALL_PANELS_HEIGHT - foot * len(starts) - ((_NAME_HEIGHT + 10) * len(names) if several else 0)
    height, y = float(np.clip(spare / len(starts) / len(names), 72, 280)), 8.0
    places: list[float] = []
    labels: list[str] = []
    for start in starts:
        for name, curves in profiles.curves.items():
            if several:
                drawing.texts["responses"].append((0, y + _NAME_HEIGHT / 2, f"<b>{plain(name, 70)}</b>"))
                y += _NAME_HEIGHT
            row = _Row(y, height, *_span(profiles.usual[name], curves, limits[name]))
            ticks = row.ticks()
            places += row.y(ticks).tolist()
            labels += [f"{tick + 0.0:,.10g}" for tick in ticks]
            for left, each in enumerate(curves[start : start + across]):
                column = profiles.schema.columns[each.variable]
                drawing.panel(left, row, each, column, limits[name], VERDICT_COLOURS[verdicts[name]])
                if name == names[-1]:
                    drawing.foot(left, y + height, each, column, letters)
            y += height
        y += foot
    side = {"tickmode": "array", "tickvals": places, "ticktext": labels, "tickfont": {"size": 11}}
    return figure(
        drawing.traces(profiles.level),
        f"{'Each response' if several else names[0]} as one variable moves and the others stay",
        height=int(y) + 44,
        fixed_margin={"l": room_for(labels) - 12, "r": 0, "t": 44, "b": 0},
        xaxis={"visible": False, "range": [-0.02, across - 1 + _WIDTH + 0.02], "fixedrange": True},
        yaxis=side | {"range": [y, 0], "showgrid": False, "zeroline": False, "fixedrange": True},
        hovermode="closest",
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 0.98, "yanchor": "bottom"},
    )
