"""The network as cards in columns by tier, each with its posterior as bars and its prior as ticks."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np

from core.charts import MAIN, MUTED, SECOND, Trace, curve, dots, faded, figure, plain, words
from core.figure import Figure
from core.network.answers import Advice
from core.network.inference.nodes import TIERS
from core.network.model import ProductNetwork
from core.network.orders.wording import option_groups

_SMALL_NETWORK = 12
_MOST_NODES_IN_FULL = 30
_COLUMNS = 6
_LINE = 17  # Heights are in pixels; a column is one unit wide.
_GAP = 12
_HEADING = 22


@dataclass(frozen=True)
class _Card:
    left: float
    right: float
    top: float
    bottom: float

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def _lay_out(network: ProductNetwork, lines: int) -> tuple[dict[int, _Card], dict[str, float], int, int]:
    """Each node's card, the centre of each tier, and the drawing's width and height."""
    tiers = {tier: own for tier in TIERS if (own := network.inference.tier(tier))}
    count = len(network.nodes)
    deepest = 4 if count <= _SMALL_NETWORK else ceil(count / _COLUMNS)
    while sum(ceil(len(own) / deepest) for own in tiers.values()) > _COLUMNS:
        deepest += 1
    columns: list[np.ndarray] = []
    centres = {}
    for tier, own in tiers.items():
        parts = np.array_split(own, ceil(len(own) / deepest))
        centres[tier] = len(columns) + len(parts) / 2
        columns += parts
    pitches = [_LINE * (min(size, lines) + 1) + 6 + _GAP for size in network.inference.tree.sizes]
    heights = [sum(pitches[at] for at in column) for column in columns]
    cards = {}
    for left, column in enumerate(columns):
        top = _HEADING + (max(heights) - heights[left]) / 2
        for at in column.tolist():
            cards[at] = _Card(left + 0.09, left + 0.91, top, top + pitches[at] - _GAP)
            top += pitches[at]
    return cards, centres, len(columns), _HEADING + max(heights) - _GAP + 2


def _edge(source: _Card, target: _Card) -> tuple[list[Any], list[Any]]:
    if source.left == target.left:
        bulge = source.left - 0.06
        ends = source.middle + 8, target.middle - 8
        return [source.left, bulge, bulge, target.left, np.nan], [ends[0], *ends, ends[1], np.nan]
    start, end = (source.right, target.left) if source.left < target.left else (source.left, target.right)
    # Arrows from different heights land apart.
    landing = target.middle + float(np.clip((source.middle - target.middle) / 6, -14, 14))
    return [start, start, start, end, np.nan], [source.middle] * 3 + [landing, np.nan]


def _boxes(boxes: list[tuple[float, float, float, float]], fill: str, outline: str | None = None) -> Trace:
    x = [x for left, right, _, _ in boxes for x in (left, right, right, left, left, np.nan)]
    y = [y for _, _, top, bottom in boxes for y in (top, top, bottom, bottom, top, np.nan)]
    edge = {"color": outline or fill, "width": 1 if outline else 0}
    return curve(x, y, fill="toself", fillcolor=fill, line=edge, hoverinfo="skip")


def _texts(items: list[tuple[float, float, str]], side: str, size: int = 11, **more: Any) -> Trace:
    x, y, text = zip(*items, strict=True)
    return words(x, y, text, side, size, **more)


def _short(name: str, most: int) -> str:
    """Long names often begin alike, so the middle goes."""
    return plain(name if len(name) <= most else f"{name[: most // 3]}…{name[most // 3 + 1 - most :]}")


def network_figure(network: ProductNetwork, advice: Advice) -> Figure:
    """A node with more states than its card has lines sums the rarest in its last; pointing at it lists more."""
    inference, small = network.inference, len(network.nodes) <= _SMALL_NETWORK
    lines = 6 if len(network.nodes) <= _MOST_NODES_IN_FULL else 2
    cards, centres, width, height = _lay_out(network, lines)
    letters = 26 if small and width <= 3 else 20
    names, states, shares, marks, hovers = [], [], [], [], []
    frames: dict[bool, list[Any]] = {True: [], False: []}
    bars: dict[bool, list[Any]] = {True: [], False: []}
    for at, node in enumerate(network.nodes):
        card, answered = cards[at], at in advice.answered
        after, before = advice.posterior[inference.spans[at]], inference.prior[inference.spans[at]]
        likeliest = np.argsort(-after, kind="stable")
        left, right = card.left + 0.025, card.right - 0.025
        reach = 0.79 * (right - left)  # The rest is for the percentage.
        frames[answered].append((card.left, card.right, card.top, card.bottom))
        names.append((left, card.top + 11, f"<b>{_short(node.name, letters)}</b>"))
        listed = (
            f"{plain(node.states[code], 40)}: {after[code]:.1%} (before: {before[code]:.1%})"
            for code in likeliest[:8]
        )
        hovers.append("<br>".join([f"<b>{plain(node.name, 60)}</b>", *listed]))
        for line, (label, codes) in enumerate(option_groups(node, after, lines), start=1):
            y, share = card.top + 11 + _LINE * line, after[codes].sum()
            bars[answered].append((left, left + share * reach, y - 7, y + 7))
            marks.append((left + before[codes].sum() * reach, y + 7))
            states.append((left + 0.01, y, _short(label, letters - 4)))
            shares.append((right, y, f"{share:.0%}"))
    edges = [_edge(cards[inference.positions[a]], cards[inference.positions[b]]) for a, b in network.edges]
    ink = faded(MUTED, 0.9 if small else 0.2)
    heads = {"symbol": "arrow", "angleref": "previous", "color": ink, "size": [0, 0, 0, 9, 0] * len(edges)}
    arrows = curve(
        [x for xs, _ in edges for x in xs],
        [y for _, ys in edges for y in ys],
        mode="lines+markers",
        line={"color": ink, "width": 1},
        marker=heads | {"opacity": 1, "line": {"width": 0}},
        hoverinfo="skip",
    )
    ticks = dots([x for x, _ in marks], [y for _, y in marks], "", MUTED, 7, "triangle-up", hoverinfo="skip")
    traces = [
        arrows,
        _boxes(frames[False], faded(MUTED, 0.07), faded(MUTED, 0.6)),
        _boxes(frames[True], faded(SECOND, 0.07), SECOND),
        _boxes(bars[False], faded(MAIN, 0.35)),
        _boxes(bars[True], faded(SECOND, 0.4)),
        ticks,
        _texts(names, "right", hoverinfo="text", hovertext=hovers),
        _texts(states, "right"),
        _texts(shares, "left"),
        _texts([(x, 9, tier.capitalize()) for tier, x in centres.items()], "center", 12),
    ]
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        traces,
        "Each option's probability now (bar) and before any answer (▲)",
        height=height + 32,
        xaxis=hidden | {"range": [0, width]},
        yaxis=hidden | {"range": [height, 0]},
        margin={"l": 0, "r": 0, "t": 30, "b": 2},
        showlegend=False,
        hoverdistance=120,
    )
