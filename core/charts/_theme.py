"""Colours that read on light and dark and without colour vision, and the frame of every chart."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import east_asian_width

from core.figure import Figure

# Classes take them in order. Most are Okabe and Ito's. None is green, which means good for the user.
PALETTE = (
    "#2B8CCB",
    "#E69F00",
    "#CC79A7",
    "#8F6A45",
    "#D55E00",
    "#56B4E9",
    "#A63D6B",
    "#8C6BB1",
    "#E8C547",
    "#5C6FD6",
)
MAIN, SECOND, GOOD, BAD, MUTED = PALETTE[0], PALETTE[1], "#009E73", PALETTE[4], "#8A94A0"
# For marks that stand for no class, on pages where classes have the palette.
NEUTRAL = "#6883A0"
DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
LEGEND_BELOW = {"orientation": "h", "x": 0, "yref": "container", "y": 0, "yanchor": "bottom"}


def colour(number: int) -> str:
    """The colour of a class or series."""
    return PALETTE[number % len(PALETTE)]


def faded(shade: str, opacity: float) -> str:
    """A '#rrggbb' colour through which the background shows."""
    return "rgba({},{},{},{})".format(*bytes.fromhex(shade[1:]), opacity)


def plain(text: object, most: int = 200) -> str:
    """A user's text, shortened, in a form that Plotly takes for neither markup, a template nor mathematics."""
    text = str(text)
    text = text if len(text) <= most else text[: most - 1] + "…"
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def wrapped(text: object, width: int, lines: int = 2) -> str:
    """`plain`, on a few lines."""
    parts = textwrap.wrap(str(text)[:200].replace("–", "– "), width, break_long_words=False) or [""]
    parts = [part.replace("– ", "–") for part in parts]
    return "<br>".join(
        plain(line, width) for line in [*parts[: lines - 1], " ".join(parts[lines - 1 :])] if line
    )


def shortened(labels: Iterable[object], most: int) -> list[str]:
    """Labels of at most this length. Those that begin alike lose their middle, and keep what tells them apart."""
    texts = [str(label) for label in labels]
    short = {text: text if len(text) <= most else text[: most - 1] + "…" for text in texts}
    alike: dict[str, list[str]] = {}
    for text, cut in short.items():
        alike.setdefault(cut, []).append(text)
    for group in (group for group in alike.values() if len(group) > 1 and most > 2):
        first, last = min(group), max(group)
        shared = first[: next((at for at, letter in enumerate(first) if letter != last[at]), len(first))]
        head = first[: most // 3].rstrip()
        room = most - len(head) - 1
        word = shared.rfind(" ") + 1
        start = word if word and len(shared) - word < room // 2 else max(1, len(shared) - room // 3)
        tails = shortened([text[start:] for text in group], room)
        short |= {text: f"{head}…{tail}" for text, tail in zip(group, tails, strict=True)}
    return [short[text] for text in texts]


def ticks(labels: Iterable[object], most: int = 32, lines: int = 1) -> dict[str, Any]:
    """An axis that names the positions 0, 1, 2... Labels that look like numbers or shorten alike stay apart."""
    labels = list(labels)
    text = [wrapped(label, most, lines) for label in labels] if lines > 1 else []
    if len(set(text)) < len(set(map(str, labels))):
        text = [plain(label) for label in shortened(labels, most)]
    step = -(-len(text) // 60) or 1
    return {
        "tickmode": "array",
        "tickvals": list(range(0, len(text), step)),
        "ticktext": text[::step],
        "zeroline": False,
    }


def rows(labels: Iterable[object], most: int = 32) -> dict[str, Any]:
    """An upright axis with a row for each label, the first on top."""
    labels = list(labels)
    return ticks(labels, most) | {"range": [len(labels) - 0.5, -0.5], "showgrid": False}


def figure(
    traces: Sequence[dict[str, Any]],
    title: str,
    x: str = "",
    y: str = "",
    *,
    height: int = 340,
    fixed_margin: dict[str, int] | None = None,
    **layout: Any,
) -> Figure:
    """A chart from traces given as nested dicts, each with its "type". Titles are escaped here.

    `layout` takes Plotly's layout keys, also as nested dicts. A chart that follows a slider should give
    `fixed_margin`: Plotly draws everything a second time to find margins itself.
    """
    axes = {
        name: {"title": {"text": plain(text)}, "automargin": fixed_margin is None, **layout.pop(name, {})}
        for name, text in (("xaxis", x), ("yaxis", y))
    }
    frame = {
        "title": {
            "text": plain(title),
            "font": {"size": 15},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 8},
        },
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40, "b": 10}
        | (fixed_margin | {"autoexpand": False} if fixed_margin else {}),
        "colorway": PALETTE,
    }
    return Figure(list(traces), frame | axes | layout)


def room_for(labels: Iterable[str]) -> int:
    """The margin, in pixels, that tick labels need. A wide letter, as in Chinese, counts double."""
    lines = (html.unescape(line) for label in labels for line in label.split("<br>"))
    widths = (sum(1 + (east_asian_width(letter) in "WF") for letter in line) for line in lines)
    return 24 + int(6.6 * max(widths, default=0))
