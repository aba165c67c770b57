"""From a visitor's file to a fitted model: the preview, what was assumed, the settings and the Fit button."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core import studies
from core.errors import InputError, Notice
from core.study import Option, Progress, Study, Task
from core.tables import (
    KINDS,
    MOST_BYTES,
    Column,
    Reading,
    Schema,
    checked,
    confirmed_kinds,
    load_table,
    review_table,
)
from pages.shared import corrections, files, show, work
from pages.shared.view import UPLOAD, choose_source
from pages.shared.visitor import File, Workspace

Confirm = Callable[[Task], dict[str, Any]]
_LEFT_OUT = "Left out"


def panel(study: Study, space: Workspace, confirm: Confirm | None) -> None:
    """Everything between choosing a file and having its model."""
    suffixes = ", ".join((".dwm", *study.model_suffixes))
    label = (
        f"A table (CSV, TSV, Excel or Parquet, up to {MOST_BYTES // 2**20} MB) or a model file ({suffixes})"
    )
    file = files.uploader(space, "data", label)
    if file is None:
        st.caption("Only this browser sees the file, and it stays on the machine that runs Designwise.")
        example = work.memo(space, "example", study.key, lambda: study.sample().table)
        show.download(
            example,
            f"synthetic {study.sample_name}",
            "example",
            "The synthetic sample, as an example of the layout",
        )
        return
    try:
        if Path(file.name).suffix.lower() in (".dwm", *study.model_suffixes):
            _open_model(study, space, file)
        else:
            _prepare(study, space, file, confirm)
    except InputError as error:
        show.error(error)


def _open_model(study: Study, space: Workspace, file: File) -> None:
    def read() -> Any:
        if file.name.lower().endswith(".dwm"):
            return studies.load_model(files.opened(file))
        return study.read_model(file.data, file.name)

    model = work.memo(space, "opened", file.stamp, read)
    if (owner := studies.study_of(model)) is not study:
        raise InputError(f"'{file.name}' is a model for the {owner.title} page. Open it there.")
    del space.files["data"]
    space.adopt(model, file.name)
    choose_source(study.key, UPLOAD)
    st.rerun()


def _prepare(study: Study, space: Workspace, file: File, confirm: Confirm | None) -> None:
    loaded, reading = files.read(space, "data", file, load_table, with_columns=False)
    table_key = (file.stamp, reading)
    left, right = st.columns(2)
    with right:
        st.markdown(f"**{len(loaded.table):,} rows, {loaded.table.shape[1]:,} columns**")
        show.table(loaded.table.head(50).iloc[:, :100], exact=True, height=250)
    with left:
        st.markdown("**Check each column's kind and role**")
        task, schema = _columns(study, space, file, loaded.table, reading)
    correct = partial(files.correct, space, "data", file)
    corrections.column_controls(reading, loaded.table, correct, f"correct-{file.stamp}")
    roles_key = (table_key, task.roles, task.kinds)
    about_file = loaded.layout.notices + work.memo(
        space, "table-review", roles_key, partial(review_table, loaded.table, schema)
    )
    show.notices(about_file)

    extras, extras_key = {}, []
    for extra in study.extras:
        with st.expander(f"{extra.label} (optional)", expanded=extra.name in space.files):
            if extra_file := files.uploader(space, extra.name, extra.help):
                extra_table, extra_reading = files.read(space, extra.name, extra_file, load_table)
                show.notices(extra_table.layout.notices)
                extras_key.append((extra_file.stamp, extra_reading))
                extras[extra.name] = work.memo(
                    space, extra.name, extras_key[-1], partial(checked, extra_table)
                )
    with st.expander("Expert settings"), st.container(horizontal=True):
        options = {option.name: _option(space, option) for option in study.options}
    task = replace(task, options=options, extras=extras)
    if confirm:
        task = replace(task, options=options | confirm(task))
    findings: list[Notice] = work.memo(
        space, "review", (roles_key, task.options, extras_key), lambda: studies.review(study, task)
    )
    show.notices(findings)

    def fit(progress: Progress) -> tuple[Any, str, bool]:
        space.choices["fitting"] = file.stamp
        return studies.fit(study, task, about_file, progress), file.name, False

    job = work.find(space, "fit", None)
    if job is None or job.done:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Fit", type="primary", width=110, on_click=work.start, args=(space, "fit", None, fit))
            st.markdown(show.literal(study.describe_roles(task.roles)), width="stretch")


def watch_fit(space: Workspace) -> None:
    """The progress of a fit, at the foot of the window so that it shows wherever the visitor has gone since."""
    if job := work.find(space, "fit", None):
        with st.bottom:
            ended = job.done
            if work.watch(job, "fit"):
                st.rerun()
        if ended:
            del space.jobs["fit"]


def collect_fit(study: Study, space: Workspace) -> None:
    """Switch to the model of a fit that has just finished."""
    job = work.find(space, "fit", None)
    if job is not None and job.done and job.result is not None:
        del space.jobs["fit"]
        model, name, revises = job.result
        space.adopt(model, name, revises=revises)
        choose_source(study.key, UPLOAD)
        st.session_state[f"fitted-{study.key}"] = True
        # Whoever has gone on to another file during the fit keeps its form in view.
        file, fitted = space.files.get("data"), space.choices.pop("fitting", None)
        st.session_state["change-upload"] = moved_on = bool(fitted and (file is None or file.stamp != fitted))
        if moved_on:
            st.session_state["tab"] = "Data"


def _described(table: pd.DataFrame) -> tuple[Schema, InputError | None]:
    try:
        return Schema.infer(table), None
    except InputError as error:
        # The list must stay on the page, or the correction that caused this could not be taken back.
        return Schema.infer(table, dict.fromkeys(table.attrs["kinds"], "text")), error


def _values(column: Column) -> str:
    if column.levels:
        return (" < " if column.kind == "ordered" else ", ").join(column.levels[:12])
    return f"{column.show(column.low)} to {column.show(column.high)}" if column.stops else ""


def _columns(
    study: Study, space: Workspace, file: File, table: pd.DataFrame, reading: Reading
) -> tuple[Task, Schema]:
    """An editable list of the columns. The visitor's corrections are kept, and the rest is suggested around them."""
    if space.choices.get("table") != (layout_key := (file.stamp, reading.layout_only())):
        space.choices.update(table=layout_key, roles={}, edits=0)
    chosen, names = space.choices["roles"], {role.label: role.name for role in study.roles}
    schema, problem = work.memo(space, "schema", (file.stamp, reading), partial(_described, table))

    def suggest() -> dict[str, str]:
        single = {
            role.name: [name for name, label in chosen.items() if label == role.label]
            for role in study.roles
            if not role.many
        }
        given = {role: columns for role, columns in single.items() if columns}
        suggested = study.suggest_roles(table, schema, given)
        return {name: role.label for role in study.roles for name in suggested.get(role.name, [])} | chosen

    try:
        labels = work.memo(space, "roles", (file.stamp, reading, dict(chosen)), suggest)
    except InputError as error:
        labels, problem = chosen, error
    if problem:
        show.error(problem)
    rows = pd.DataFrame(
        {
            "Column": schema.names,
            "Kind": [reading.kinds.get(column.name, column.kind) for column in schema.columns],
            "Role": [labels.get(name, _LEFT_OUT) for name in schema.names],
            "Values": list(map(_values, schema.columns)),
        }
    )
    key = f"columns-{file.stamp}-{space.choices['edits']}"

    def keep_edits() -> None:
        corrected = reading
        for at, edit in st.session_state[key]["edited_rows"].items():
            name = schema.names[int(at)]
            if "Kind" in edit:
                corrected = corrections.with_kind(corrected, name, edit["Kind"])
                # This opens the column's other controls, such as its order.
                st.session_state[f"correct-{file.stamp}"] = name
            if "Role" in edit:
                if any(role.label == edit["Role"] and not role.many for role in study.roles):
                    for other in [other for other, label in chosen.items() if label == edit["Role"]]:
                        del chosen[other]
                chosen[name] = edit["Role"]
        files.correct(space, "data", file, corrected)
        space.choices["edits"] += 1

    st.data_editor(
        rows,
        key=key,
        on_change=keep_edits,
        hide_index=True,
        height=250,
        disabled=["Column", "Values"],
        column_config={
            "Kind": st.column_config.SelectboxColumn(options=KINDS, required=True),
            "Role": st.column_config.SelectboxColumn(options=[*names, _LEFT_OUT], required=True),
        },
    )
    roles = {name: rows["Column"][rows["Role"] == label].tolist() for label, name in names.items()}
    kinds = confirmed_kinds(table, schema, [name for name in roles.get("inputs", []) if name in chosen])
    return Task(table, {name: columns for name, columns in roles.items() if columns}, kinds=kinds), schema


def _option(space: Workspace, option: Option) -> Any:
    key, kept = f"option-{id(space)}-{option.name}", space.choices.setdefault("options", {})
    st.session_state.setdefault(key, kept.get(option.name, option.default))
    common: dict[str, Any] = {"key": key, "help": option.help}
    if isinstance(option.default, bool):
        kept[option.name] = st.checkbox(option.label, **common)
    elif option.choices:
        kept[option.name] = st.selectbox(option.label, option.choices, width=200, **common)
    elif isinstance(option.default, str):
        kept[option.name] = st.text_input(option.label, width=300, **common)
    else:
        low, high = (
            None if bound is None else type(option.default)(bound) for bound in (option.low, option.high)
        )
        step = 1 if isinstance(option.default, int) else 0.01
        kept[option.name] = st.number_input(option.label, low, high, step=step, width=200, **common)
    return kept[option.name]
