"""The marks that charts are made of, as the plain dicts that `figure` takes. `more` adds Plotly's own keys."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.utils import image_array_to_data_uri

from core.charts._theme import MAIN, MUTED, faded

Trace = dict[str, Any]
DASHED = {"color": MUTED, "dash": "dash", "width": 1.5}
STAR = {"symbol": "star", "size": 18, "color": "white", "line": {"color": "black", "width": 1.5}}


def _scatter(mode: str, x: ArrayLike, y: ArrayLike, name: str, more: Trace) -> Trace:
    return {"type": "scatter", "mode": mode, "x": np.asarray(x), "y": np.asarray(y), "name": name} | more


def dots(
    x: ArrayLike,
    y: ArrayLike,
    name: str = "",
    shade: str | Sequence[str] = MAIN,
    size: int = 9,
    symbol: str = "circle",
    **more: Any,
) -> Trace:
    return _scatter(
        "markers", x, y, name, {"marker": {"color": shade, "size": size, "symbol": symbol}} | more
    )


def curve(
    x: ArrayLike, y: ArrayLike, name: str = "", shade: str = MAIN, dash: str = "solid", **more: Any
) -> Trace:
    return _scatter("lines", x, y, name, {"line": {"color": shade, "dash": dash}} | more)


def guide(x: ArrayLike, y: ArrayLike, name: str = "") -> Trace:
    """A dashed line to compare with."""
    return curve(x, y, name, line=DASHED)


def upright_line(x: float) -> dict[str, Any]:
    """A layout shape: a dashed line up the whole plot, such as a limit."""
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": DASHED}


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike, **more: Any) -> Trace:
    """The shaded area of an interval along a curve."""
    look = {"fill": "toself", "fillcolor": faded(MAIN, 0.2), "hoverinfo": "skip"}
    return _scatter("none", np.r_[x, np.flip(x)], np.r_[low, np.flip(high)], "", look | more)


def words(
    x: ArrayLike, y: ArrayLike, text: Sequence[str], side: str = "center", size: int = 11, **more: Any
) -> Trace:
    """Texts that are already `plain`, each on one side of its place."""
    look = {"textposition": f"middle {side}", "textfont": {"size": size}, "hoverinfo": "skip"}
    return _scatter("text", x, y, "", {"text": list(text)} | look | more)


def bars(values: ArrayLike, shade: str | Sequence[str] = MAIN, **more: Any) -> Trace:
    """Bars to the right, one on each row of an axis made by `rows`."""
    x = np.asarray(values, dtype=float)
    return {
        "type": "bar",
        "orientation": "h",
        "x": x,
        "y": np.arange(len(x)),
        "marker": {"color": shade},
    } | more


def columns(x: ArrayLike, y: ArrayLike, shade: str | Sequence[str] = MAIN, **more: Any) -> Trace:
    """Upright bars."""
    return {"type": "bar", "x": np.asarray(x), "y": np.asarray(y), "marker": {"color": shade}} | more


def spans(
    value: ArrayLike, low: ArrayLike, high: ArrayLike, shade: str = MUTED, thickness: float = 2, cap: int = 0
) -> Trace:
    """Intervals around values, for a trace's `error_x` or `error_y`."""
    value, low, high = (np.asarray(each, dtype=float) for each in (value, low, high))
    return {
        "array": high - value,
        "arrayminus": value - low,
        "color": shade,
        "thickness": thickness,
        "width": cap,
    }


def backdrop(strengths: np.ndarray) -> dict[str, Any]:
    """A layout image that fills the plot with grey, at strengths from 0 to 1 on a grid that starts bottom left."""
    from scipy.ndimage import zoom

    opacity = zoom(strengths[::-1], 10, order=1)
    pixels = np.dstack([np.full((*opacity.shape, 3), list(bytes.fromhex(MUTED[1:]))), 255 * opacity])
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "sizex": 1, "sizey": 1, "sizing": "stretch"}
    return {"source": image_array_to_data_uri(pixels.astype(np.uint8)), "layer": "below"} | place
