"""The list of a table's columns, in which the visitor corrects each one's kind and role."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from core import records
from core.errors import InputError
from core.store.record import LEFT_OUT, Record, Table
from core.study import Roles, Study
from core.tables import KINDS, Column, Schema
from pages.shared import corrections, show, work
from pages.shared.source import Source
from pages.shared.widgets import editor

_NO_ROLE = "Left out"


def _described(rows: pd.DataFrame) -> tuple[Schema, InputError | None]:
    try:
        return Schema.infer(rows), None
    except InputError as error:
        # The list must stay on the page, or the correction that caused this could not be taken back.
        return Schema.infer(rows, dict.fromkeys(rows.attrs["kinds"], "text")), error


def _values(column: Column) -> str:
    if column.levels:
        return (" < " if column.kind == "ordered" else ", ").join(column.levels[:12])
    return f"{column.show(column.low)} to {column.show(column.high)}" if column.stops else ""


def corrected_column(table: Table) -> str:
    """The key of the control that chooses a column to correct further."""
    return f"correct-{table.content.digest[:8]}"


def height(rows: pd.DataFrame) -> int:
    """Of the list and of the preview beside it, in pixels: a heading and some whole lines."""
    return 33 * (1 + min(max(rows.shape[1], 4), 8)) + 2


def draw(
    source: Source, table: Table, rows: pd.DataFrame, assigned: Mapping[str, str]
) -> tuple[Schema, Roles]:
    """The visitor's corrections are kept in the record, and the rest is suggested around them."""
    study = source.study
    schema, problem = work.memo(source.space, "schema", table, partial(_described, rows))
    try:
        suggest = partial(records.suggested_roles, study, rows, schema, assigned)
        roles = work.memo(source.space, "roles", (table, assigned), suggest)
    except InputError as error:
        roles, problem = records.by_role({name: assigned[name] for name in assigned if name in rows}), error
    # Always there, since an element that comes or goes above the list would send it back to its top.
    with st.container():
        if problem:
            show.error(problem)
    labels = {name: role.label for role in study.roles for name in roles.get(role.name, [])}
    listed = pd.DataFrame(
        {
            "Column": schema.names,
            "Kind": [table.reading.kinds.get(column.name, column.kind) for column in schema.columns],
            "Role": [labels.get(name, _NO_ROLE) for name in schema.names],
            "Values": list(map(_values, schema.columns)),
        }
    )

    def keep(edited: pd.DataFrame) -> None:
        kinds, parts = (
            (edited[edited[name] != listed[name]].set_index("Column")[name].to_dict())
            for name in ("Kind", "Role")
        )
        for name in kinds:
            # This opens the column's other controls, such as its order.
            st.session_state[corrected_column(table)] = name
        source.change("the columns", partial(_corrected, study, table, roles, kinds, parts))

    editor(
        f"columns-{source.name}",
        listed,
        keep,
        follows=True,
        height=height(rows),
        disabled=["Column", "Values"] if table.is_file else ["Column", "Kind", "Values"],
        column_config={
            "Kind": st.column_config.SelectboxColumn(options=KINDS, required=True, width=90),
            "Role": st.column_config.SelectboxColumn(
                options=[*(role.label for role in study.roles), _NO_ROLE], required=True
            ),
        },
    )
    return schema, roles


def _corrected(
    study: Study[Any, Any],
    table: Table,
    shown: Roles,
    kinds: dict[str, Any],
    labels: dict[str, str],
    record: Record,
) -> Record:
    reading, assigned, first = table.reading, dict(record.data.roles), study.roles[0].name
    for name, kind in kinds.items():
        reading = corrections.with_kind(reading, name, kind)
        assigned.pop(name, None)
    for name, label in labels.items():
        # What is predicted stays as it was shown, unless this very edit changes it.
        assigned |= {column: first for column in shown.get(first, []) if column not in assigned}
        role = next((role for role in study.roles if role.label == label), None)
        if role and not role.many:
            assigned = {column: played for column, played in assigned.items() if played != role.name}
        assigned[name] = role.name if role else LEFT_OUT
    return replace(record, data=replace(record.data, table=replace(table, reading=reading), roles=assigned))
