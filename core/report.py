"""A model as one HTML file that needs no network and prints well."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markdown_it import MarkdownIt
from plotly.offline import get_plotlyjs

from core import studies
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


def report(
    model: Any,
    name: str,
    answer: Section | None = None,
    *,
    title: str = "",
    notes: str = "",
    version: str = "",
    brief: pd.DataFrame | None = None,
) -> bytes:
    """The report on a model. `answer` is the present recommendation; by default, the one its page opens on.

    `title` heads it in place of the study and `name`, `version` is a line that says which fit this is, and
    `brief` lists what the answer was asked for. All are plain text.
    """
    study = studies.study_of(model)
    settings = pd.DataFrame(
        [(key, str(value)) for key, value in study.settings_of(model).items()], columns=["Setting", "Value"]
    )
    page = _template().render(
        name=name,
        study=study.title,
        title=title,
        notes=notes,
        version=version,
        brief=brief,
        rows=model.n_rows_,
        score=model.validation_.headline if model.validation_ else "Not validated",
        today=datetime.now(UTC).date(),
        answer=answer or study.highlight(model),
        checks=model.notices_,
        data_sections=study.sections(model, "data"),
        model_sections=[Section("Settings", settings), *study.sections(model, "model")],
        method=MarkdownIt("js-default").render(study.method),
        plotly=get_plotlyjs(),
    )
    return page.encode(errors="replace")
