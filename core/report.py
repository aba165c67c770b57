"""A model as one HTML file that needs no network and prints well."""

import html
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pandas as pd
from jinja2 import Template
from markdown_it import MarkdownIt
from plotly.io import to_html
from plotly.offline import get_plotlyjs

from core.charts import LEGEND_BELOW, room_for
from core.errors import InputError, Notice
from core.figure import Figure
from core.records import Opened, open_record
from core.store.record import Record
from core.study import Section
from core.templates import template

_MOST_ROWS = 40
_MOST_COLUMNS = 12
_WIDTH = 680
"""In pixels. It fits between the margins of A4 and of Letter."""
_TITLE_HEIGHT = 32


def _template() -> Template:
    return template(
        "report.html.jinja", corner=_corner, html_table=_html_table, chart=_chart, caption=_caption
    )


def _corner(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[:_MOST_ROWS, :_MOST_COLUMNS]


def _html_table(table: pd.DataFrame, shares: Collection[str] = ()) -> str:
    numbered = table.index.names == [None] and table.index.dtype.kind == "i"
    if table.index.nlevels == table.columns.nlevels == 1 and table.index.name:
        # pandas would give the index's name a line of its own.
        table = table.rename_axis(index=None, columns=table.index.name)
    formats = dict.fromkeys(shares, "{:.1%}".format)
    return table.to_html(index=not numbered, formatters=formats, float_format=_number, na_rep="", border=0)


def _number(value: float) -> str:
    return f"{value:,.0f}" if 1_000 <= abs(value) < 1e12 else f"{value:.4g}"


def _caption(figure: Figure) -> str:
    return html.unescape(re.sub("<[^>]*>", " ", figure.layout["title"]["text"])).strip()


def _chart(figure: Figure) -> str:
    """A figure for paper: without its title, which wraps better as text, and with room for its legend below."""
    spec = figure.to_dict()
    traces, layout = spec["data"], spec["layout"]
    margin, height = layout.setdefault("margin", {}), layout.get("height", 340)
    if layout.pop("title", {}).get("text"):
        margin["t"], height = max(6, margin.get("t", 40) - _TITLE_HEIGHT), height - _TITLE_HEIGHT
    names = [trace["name"] for trace in traces if trace.get("name") and trace.get("showlegend", True)]
    if names and layout.get("showlegend", len(traces) > 1):
        # Plotly gives each entry the width of the longest.
        abreast = max(1, _WIDTH // (room_for(names) + 30))
        room = 12 + 20 * -(-len(names) // abreast)
        margin["b"], height = margin.get("b", 10) + room, height + room
        layout["legend"] = LEGEND_BELOW
    layout.pop("updatemenus", None)
    layout |= {"width": _WIDTH, "height": height, "font": {"family": "system-ui, sans-serif", "size": 12}}
    return to_html(
        {"data": traces, "layout": layout},
        {"displayModeBar": False},
        full_html=False,
        include_plotlyjs=False,
        validate=False,
    )


def _history(record: Record) -> list[Section]:
    if len(record.versions) == 1:
        return []
    rows = [(each.number, each.date[:10], each.change, each.rows, each.score) for each in record.versions]
    table = pd.DataFrame(rows, columns=["Version", "Date", "Change", "Rows", "Held-out score"])
    return [Section("History", table, text=contest.text if (contest := record.version.contest) else "")]


def report(record: Record, name: str, *notices: Notice) -> bytes:
    """The report on a record's version in use, with the answer to its brief. `name` is what the model is called."""
    opened: Opened[Any, Any] = open_record(record)
    study, model, version = opened.study, opened.model, opened.version
    try:
        answer = opened.highlight()
    except InputError as error:
        answer = Section("There is no recommendation for these inputs", text=str(error))
    settings = pd.DataFrame(
        [(key, str(value)) for key, value in study.settings_of(model).items()], columns=["Setting", "Value"]
    )
    page = _template().render(
        name=name,
        study=study.title,
        title=record.title,
        notes=record.notes,
        version=version,
        stamp=record.stamp,
        brief=opened.brief.describe(model),
        width=_WIDTH,
        score=validation.headline if (validation := opened.checks.validation) else "",
        today=datetime.now(UTC).date(),
        answer=replace(answer, notices=(*answer.notices, *opened.brief_notices())),
        findings=study.findings(model, opened.brief),
        checks=(*opened.notices, *notices),
        data_sections=opened.sections("data"),
        model_sections=[*opened.sections("model"), Section("Settings", settings), *_history(record)],
        method=MarkdownIt("js-default").render(study.method),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")
