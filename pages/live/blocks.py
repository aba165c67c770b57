"""Text, notices, tables and downloads. Every string is shown as it is, so a user's words need no escaping."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from core.errors import Notice
from core.pictures import Drawing
from core.study import Section
from core.tables import to_csv
from pages.live.charts import chart
from pages.live.nodes import Content, Node, node

if TYPE_CHECKING:
    from pages.shared.view import View

Tone = Literal["green", "red", "orange", "blue", "gray"]
"""Green means good for the user, and nothing else."""
_MOST_ROWS = 200
_MOST_COLUMNS = 40


def text(*content: Content) -> Node:
    """A paragraph."""
    return node("p", content)


def strong(*content: Content) -> Node:
    """Words that stand out in a paragraph."""
    return node("strong", content)


def caption(*content: Content) -> Node:
    """Small print."""
    return node("p.caption", content)


def heading(*content: Content) -> Node:
    """The title of a group of inputs or of a card."""
    return node("h4", content)


def badge(label: str, tone: Tone = "gray") -> Node:
    """A word on a coloured ground."""
    return node(f"span.badge.{tone}", label)


def headline(title: str, badges: Mapping[str, Tone] | None = None) -> Node:
    """An answer's sentence. Screen readers announce it when it changes."""
    marks = [badge(label, tone) for label, tone in (badges or {}).items()]
    return node(
        "div.headline", node("h3", title), marks, key="headline", aria_live="polite", aria_atomic="true"
    )


def notices(found: Iterable[Notice]) -> list[Node]:
    """Warnings in boxes, and lesser notes in small print."""
    return [
        node("p.warning", notice.text, role="status")
        if notice.severity == "warning"
        else caption(notice.text)
        for notice in dict.fromkeys(found)
    ]


def listed(items: Iterable[Content]) -> Node:
    """A list with bullets."""
    return node("ul", [node("li", item) for item in items])


def facts(pairs: Iterable[tuple[str, Content]]) -> Node:
    """Labels with their values, in as many columns as fit."""
    return node("dl", [node("div", node("dt", label), node("dd", value)) for label, value in pairs])


def row(*content: Content) -> Node:
    """Small things side by side. They wrap."""
    return node("div.row", content)


def columns(*contents: Content, widths: Sequence[float] = ()) -> Node:
    """Large things side by side, or one above the other where the window is narrow."""
    shares = widths or [1] * len(contents)
    parts = [
        node("div.stack", each, style=f"flex-grow:{share}")
        for each, share in zip(contents, shares, strict=True)
    ]
    return node("div.columns", parts)


def card(*content: Content) -> Node:
    """A framed group."""
    return node("div.card", content)


def more(label: str, *content: Content) -> Node:
    """A group that is closed until it is asked for."""
    return node("details", node("summary", label), node("div.stack", content), key=f"more-{label}")


def picture(view: "View[Any, Any]", drawing: Drawing, alt: str, height: float) -> Node:
    """A picture of so many rem. A move sends only its address, at which this visitor alone finds it."""
    if drawing.media_type == "image/svg+xml":
        # Our own few lines, which change with the sentence instead of a moment later.
        source = drawing.uri()
    else:
        view.space.memos[f"picture-{drawing.key}"] = (None, drawing)
        source = f"/live/picture/{view.study.key}/{drawing.key}"
    return node("img.portrait", src=source, alt=alt, style=f"height:{height}rem")


def digits(values: pd.Series) -> str:
    """A format that gives a column's usual value three digits, and all its cells the same decimals."""
    sizes = np.abs(values.to_numpy(dtype=float))
    sizes = sizes[np.isfinite(sizes) & (sizes != 0)]
    if not (sizes % 1).any():
        return ",.0f"
    decimals = 2 - int(np.floor(np.log10(np.sort(sizes)[3 * len(sizes) // 4])))
    return f",.{max(decimals, 0)}f" if decimals <= 6 else ".2e"


def with_index(cells: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as columns, if that means anything."""
    if cells.index.names == [None] and cells.index.dtype.kind == "i":
        return cells
    return cells.rename_axis([name or "" for name in cells.index.names]).reset_index(allow_duplicates=True)


def table(
    cells: pd.DataFrame,
    *,
    exact: bool = False,
    shares: Collection[str] = (),
    on_pick: Callable[[int], object] | None = None,
    picked: int | None = None,
    key: str = "table",
) -> Node:
    """Results are rounded and `shares` are percentages. A user's own cells are shown `exact`.

    With `on_pick`, each row's first cell is a button, which hands over the row's position.
    """
    shown = with_index(cells.iloc[:_MOST_ROWS, :_MOST_COLUMNS])
    tags, texts = [], []
    for name, values in shown.items():
        form = ""
        if values.dtype.kind == "f":
            form = ".1%" if name in shares else ",.15g" if exact else digits(values)
        tags.append(".number" if values.dtype.kind in "iuf" else "")
        texts.append(["" if pd.isna(cell) is True else format(cell, form) for cell in values.tolist()])
    rows = []
    for at, (first, *others) in enumerate(zip(*texts, strict=True)):
        label: Content = first
        if on_pick:
            label = node(
                "button.quiet", first, type="button", key=f"{key}-{first}-{at}", handler=_picks(on_pick, at)
            )
        cells_of_row = [node(f"td{tag}", cell) for tag, cell in zip(tags, (label, *others), strict=True)]
        rows.append(node("tr.picked" if at == picked else "tr", cells_of_row))
    head = node(
        "tr",
        [node(f"th{tag}", str(name), scope="col") for tag, name in zip(tags, shown.columns, strict=True)],
    )
    whole = len(cells) <= _MOST_ROWS and cells.shape[1] <= _MOST_COLUMNS
    cut = None if whole else caption(f"A part of {len(cells):,} rows and {cells.shape[1]:,} columns.")
    return node("div.table", node("table", node("thead", head), node("tbody", rows)), cut, tabindex=0)


def grid(headings: Sequence[str], rows: Iterable[Sequence[Content]]) -> Node:
    """A table whose cells may be controls. All columns but the first stand to the right."""

    def line(tag: str, cells: Sequence[Content]) -> Node:
        return node("tr", [node(f"{tag}.number" if at else tag, cell) for at, cell in enumerate(cells)])

    body = node("tbody", [line("td", cells) for cells in rows])
    return node("div.table.grid", node("table", node("thead", line("th", headings)), body))


def _picks(on_pick: Callable[[int], object], at: int) -> Callable[[Any], object]:
    return lambda _: on_pick(at)


@dataclass(frozen=True)
class File:
    """What a download's handler returns."""

    name: str
    content: bytes


def file_button(label: str, name: str, make: Callable[[], bytes], *, primary: bool = False) -> Node:
    """A link that downloads `make()` as the file `name`."""
    tag = "a.button.primary" if primary else "a.quiet"
    return node(tag, f"↓ {label}", key=f"file-{name}", data_file=True, handler=lambda _: File(name, make()))


def csv_name(name: str) -> str:
    """A title as a file's name."""
    return re.sub(r"\W+", "-", name.lower()).strip("-")[:60] + ".csv"


def csv_bytes(cells: pd.DataFrame) -> bytes:
    """A download that Excel opens as UTF-8."""
    return "\ufeff".encode() + to_csv(with_index(cells))


def download(cells: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Numbers") -> Node:
    """A quiet link that downloads a table. Pass a function where making the table would slow a drag."""
    return file_button(label, csv_name(name), lambda: csv_bytes(cells() if callable(cells) else cells))


def section(result: Section) -> list[Content]:
    """One result: its chart or else its table, its text, and its numbers to download."""
    body: Content = heading(result.title)
    if result.figure is not None:
        body = chart(result.figure)
    elif result.table is not None:
        body = [body, table(result.table, shares=result.shares)]
    numbers = None if result.table is None else download(result.table, result.title)
    return [notices(result.notices), body, row(caption(result.text) if result.text else None, numbers)]
