"""A model as one HTML file that needs no network and prints well."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it import MarkdownIt
from plotly.offline import get_plotlyjs

from core.errors import InputError, Notice
from core.records import Opened, open_record
from core.store.record import Record
from core.study import Section

_MOST_ROWS = 40
_MOST_COLUMNS = 12


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("core", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        corner=lambda table: table.iloc[:_MOST_ROWS, :_MOST_COLUMNS], html_table=_html_table
    )
    return environment.get_template("report.html.jinja")


def _html_table(table: pd.DataFrame) -> str:
    numbered = table.index.names == [None] and table.index.dtype.kind == "i"
    return table.to_html(index=not numbered, float_format="{:.4g}".format, na_rep="", border=0)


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
        version=f"Version {version.number} ({version.id}) of {version.date[:10]}. {version.change}.",
        brief=pd.DataFrame(opened.brief.describe(model), columns=["Setting", "Value"]),
        rows=version.rows,
        score=validation.headline if (validation := opened.checks.validation) else "Not validated",
        today=datetime.now(UTC).date(),
        answer=replace(answer, notices=(*answer.notices, *opened.brief_notices())),
        checks=(*opened.notices, *notices),
        data_sections=opened.sections("data"),
        model_sections=[Section("Settings", settings), *opened.sections("model"), *_history(record)],
        method=MarkdownIt("js-default").render(study.method),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")
