"""A figure on a page. Its title and legend are text of the page, so they wrap where Plotly's would overprint."""

import html
import re
from collections.abc import Callable
from typing import Any

import orjson

from core.charts import room_for
from core.figure import Figure
from pages.live.nodes import Node, node

# The style sheet swaps this colour for the theme's, so a chart follows a change of theme without being drawn again.
_TEXT = "#1D2733"
_RULE = "rgba(138,148,160,0.22)"
_AXIS = {
    "gridcolor": _RULE,
    "zerolinecolor": _RULE,
    "linecolor": _RULE,
    "ticklabelstandoff": 3,
    "title": {"standoff": 8, "font": {"size": 13}},
}
_LOOK = {
    "font": {"color": _TEXT, "size": 13, "family": '"Source Sans", sans-serif'},
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "xaxis": _AXIS,
    "yaxis": _AXIS,
    "dragmode": False,
}
_TITLE_HEIGHT = 32
_HALF_A_VIEW, _PANEL_WIDTH, _CELL_WIDTH, _COLOUR_BAR_WIDTH = 460, 195, 30, 80
_GLYPHS = {"square": "■", "diamond": "◆", "triangle": "▲", "star": "★", "cross": "✚", "x": "✕", "line": "❙"}


def chart(figure: Figure, on_click: Callable[[Any], object] | None = None, *, key: str | None = None) -> Node:
    """`on_click` gets the `customdata` of the point that was clicked, which it must check, and needs a `key`."""
    spec = figure.to_dict()
    layout = spec["layout"]
    title, entries = _as_text(layout.pop("title", {}).get("text", "")), _legend(spec["data"], layout)
    if title:
        margin = layout.setdefault("margin", {})
        margin["t"] = max(6, margin.get("t", 40) - _TITLE_HEIGHT)
        layout["height"] = layout.get("height", 340) - _TITLE_HEIGHT
    layout |= {"showlegend": False, "template": {"layout": _LOOK}}
    play = None
    if menus := layout.pop("updatemenus", None):
        spec["timing"] = menus[0]["buttons"][0]["args"][1]
        play = node("button.quiet", "▶ Play", type="button", data_play=True)
    drawing = node(
        "div.chart",
        handler=on_click,
        key=key,
        role="img",
        aria_label=title or None,
        style=f"height:{layout['height'] / 15:.2f}rem;min-width:{_least_width(spec['data'], layout) / 15:.0f}rem",
        chart=orjson.dumps(spec, _as_list, orjson.OPT_SERIALIZE_NUMPY).decode(),
    )
    return node(
        "figure",
        node("figcaption", title, play) if title else None,
        node("div.legend", entries) if entries else None,
        node("div.sideways", drawing),
    )


def is_wide(figure: Figure) -> bool:
    """Whether a chart needs more than half of a view."""
    return _least_width(figure.data, figure.layout) > _HALF_A_VIEW


def _least_width(traces: list[dict[str, Any]], layout: dict[str, Any]) -> float:
    """The pixels below which a chart's words would meet. In less room it scrolls sideways."""
    if "grid" in layout:
        return layout["grid"].get("columns", 1) * _PANEL_WIDTH
    across, upright, margin = (layout.get(name, {}) for name in ("xaxis", "yaxis", "margin"))
    left = max(margin.get("l", 0), room_for(upright.get("ticktext", ["0000"])))
    labels, has_cells = across.get("ticktext", []), any(trace["type"] == "heatmap" for trace in traces)
    each = room_for(labels) - 16 if across.get("tickangle") == 0 else 0
    plot = len(labels) * max(each, _CELL_WIDTH if has_cells else 0)
    title = room_for([across.get("title", {}).get("text", "")]) - 44
    return left + max(plot + (_COLOUR_BAR_WIDTH if has_cells else 0), title) + margin.get("r", 0)


def _as_list(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _as_text(marked_up: str) -> str:
    return html.unescape(re.sub("<[^>]*>", " ", marked_up)).strip()


def _legend(traces: list[dict[str, Any]], layout: dict[str, Any]) -> list[Node]:
    if not layout.get("showlegend", len(traces) > 1):
        return []
    listed = {
        trace["name"]: trace
        for trace in traces
        if trace.get("name") and trace.get("showlegend", trace["type"] not in ("heatmap", "contour"))
    }
    return [node("span", _swatch(trace), _as_text(name)) for name, trace in listed.items()]


def _swatch(trace: dict[str, Any]) -> Node:
    marker, line, mode = trace.get("marker", {}), trace.get("line", {}), trace.get("mode", "")
    if "markers" in mode:
        symbol = str(marker.get("symbol", "circle"))
        glyph, shade = (
            _GLYPHS.get(symbol.split("-")[0], "○" if "open" in symbol else "●"),
            marker.get("color"),
        )
    elif "lines" in mode:
        glyph, shade = "━" if line.get("dash", "solid") == "solid" else "┅", line.get("color")
    else:
        glyph, shade = "■", trace.get("fillcolor", marker.get("color"))
    visible = isinstance(shade, str) and shade != "white"
    return node("i", glyph, style=f"color:{shade}" if visible else None, aria_hidden="true")
