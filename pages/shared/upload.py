"""From a visitor's file to a fitted model: the preview, what was assumed, the settings and the Fit button."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from core import records, studies
from core.errors import InputError
from core.store import drafts
from core.store.record import Data, Record, Table
from core.study import ExtraTable, Option, Task
from core.tables import Loaded, load_table, read_cells
from pages.shared import columns, corrections, files, fits, show, work
from pages.shared.site import PAGES
from pages.shared.source import Source, choose
from pages.shared.widgets import bind

Result = TypeVar("Result")
# These are known to be tables without importing the study that reads network files.
_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


@dataclass(frozen=True)
class Form:
    """The upload as it stands, for a study's own questions about it."""

    source: Source
    data: Data
    task: Task

    def memo(self, name: str, make: Callable[[], Result]) -> Result:
        """`make()`, kept until the data or its settings change."""
        return work.memo(self.source.space, name, self.data, make)

    def set_options(self, what: str, **options: Any) -> None:
        """Change options of the fit, from a callback. They must be plain values."""
        _set_options(self.source, what, options)


Confirm = Callable[[Form], None]


def _set_options(source: Source, what: str, options: dict[str, Any]) -> None:
    source.change(
        what, lambda record: replace(record, data=replace(record.data, options=record.data.options | options))
    )


def panel(source: Source, confirm: Confirm | None) -> None:
    """Everything between choosing a file and having its model."""
    if chooser(source):
        form(source, confirm)


def chooser(source: Source, on_file: Callable[[], object] = lambda: None) -> bool:
    """The file's name and the way to another. False while a file is being asked for."""
    table, asked = source.record.data.table, f"another-{source.name}"

    def want_another(wanted: bool) -> None:
        st.session_state[asked] = wanted

    def take_file(name: str, content: bytes) -> None:
        want_another(False)
        _take(source, name, content)
        on_file()

    another, has_rows = st.session_state.get(asked, False), bool(table or source.record.versions)
    if has_rows:
        name = (
            table.name if table and table.is_file else f"The rows of version {source.record.version.number}"
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{show.literal(name)}**", width="content")
            label = "Keep this one" if another else "Choose another file"
            st.button(label, on_click=want_another, args=(not another,))
    if another or not has_rows:
        _ask(source, take_file)
    return has_rows and not another


def _ask(source: Source, take: Callable[[str, bytes], None]) -> None:
    study = source.study
    with st.container(key="drop-data"):
        files.uploader(source, "data", f"**{PAGES[study.key].row}**", take)
    kept = "The model's columns keep their roles, and your brief stays. " if source.record.versions else ""
    st.caption(
        f"{kept}CSV, TSV, Excel or Parquet, or a model file ({', '.join(('.dwm', *study.model_suffixes))}). "
        "Only this browser sees it, and it stays on the machine that runs Designwise."
    )
    example = work.memo(source.space, "example", study.key, lambda: study.sample().table)
    if not source.record.versions:
        st.markdown("**For example, these synthetic rows**")
        show.table(example.head(5), exact=True)
    show.download(example, f"synthetic {study.sample_name}", "example", "A template, with synthetic rows")


def form(source: Source, confirm: Confirm | None) -> None:
    """How the file is read, its columns, the settings and the Fit button."""
    if table := source.record.data.table:
        try:
            _prepare(source, table, confirm)
        except InputError as error:
            show.error(error)


def model_in(name: str, content: bytes) -> Record | None:
    """The record in a model file or a network file. None for any other file."""
    suffix = Path(name).suffix.lower()
    if suffix == ".dwm":
        file = io.BytesIO(content)
        file.name = name
        record = records.imported(file)
    elif suffix not in _TABLE_SUFFIXES and suffix in (network := studies.study("network")).model_suffixes:
        record = records.record_of(network.read_model(content, name), f"Read from {name}")
    else:
        return None
    return replace(record, title=record.title or Path(name).stem)


def new_draft(visitor: str, record: Record) -> drafts.Draft:
    """Keep a record as a draft of the visitor's own."""
    draft = drafts.Draft(visitor, record.study, drafts.new_name())
    draft.change("", lambda _: record, Record(record.study))
    return draft


def _take(source: Source, name: str, content: bytes) -> None:
    """A table becomes the source's data. A model file becomes a draft of its own."""
    study = source.study
    if (record := model_in(name, content)) is None:
        source.change(
            "the upload", lambda old: replace(old, data=records.with_file(study, old.data, name, content))
        )
    elif record.study == study.key:
        choose(study.key, new_draft(source.space.visitor, record).name)
    else:
        raise InputError(
            f"'{name}' is a model for the page '{PAGES[record.study].title}'. Open it there, or on the home page."
        )


def _prepare(source: Source, table: Table, confirm: Confirm | None) -> None:
    study, data = source.study, source.record.data
    slot = files.Slot(
        source, "data", table, lambda record, new: replace(record, data=replace(record.data, table=new))
    )
    loaded = slot.read(table, with_columns=False)
    left, right = st.columns([3, 2])
    with right:
        st.markdown(f"**{len(loaded.table):,} rows, {loaded.table.shape[1]:,} columns**")
        show.table(loaded.table.head(50).iloc[:, :100], exact=True, height=columns.height(loaded.table))
    with left:
        st.markdown("**Check each column's kind and role**")
        schema, roles = columns.draw(source, table, loaded.table, data.roles)
    if table.is_file:
        corrections.column_controls(
            table.reading, loaded.table, slot.correct, columns.corrected_column(table)
        )
    about_file = st.container()
    extras = {
        extra.name: found
        for extra in study.extras
        if not (extra.in_brief and source.record.brief)
        and (not extra.beside or roles.get(extra.beside) or extra.name in data.extras)
        and (found := _extra(source, extra, roles.get("inputs", [])))
    }
    with st.expander("Expert settings"), st.container(horizontal=True):
        for option in study.options:
            if not (option.in_brief and source.record.brief):
                _option(source, option)

    chosen = [name for name in roles.get("inputs", []) if name in data.roles]
    make = partial(records.prepare, loaded, schema, roles, data.options, extras, chosen, study.as_written)
    prepared = work.memo(source.space, "prepared", data, make)
    with about_file:
        show.notices(prepared.notices)
    asked = Form(source, data, prepared.task)
    if confirm:
        confirm(asked)
    study.settings(asked.task)
    show.notices(asked.memo("review", partial(study.review, asked.task)))
    if not fits.running(source):
        with st.container(horizontal=True, vertical_alignment="center"):
            # Not a callback, which would miss a setting that was typed just before the click.
            if st.button("Fit", type="primary", width=110):
                left_as = records.settled(study, data, asked.task)
                fits.start(source, partial(records.fit, study, prepared, table.name), form=left_as)
            st.markdown(show.literal(study.describe_roles(roles)), width="stretch")


def _extra(source: Source, extra: ExtraTable, inputs: list[str]) -> Loaded | None:
    slot, record = files.Slot.extra(source, extra.name), source.record
    earlier = record.version.data.extras.get(extra.name) if record.versions and not slot.table else None
    with st.expander(f"{extra.label} (optional)", expanded=bool(slot.table or earlier)):
        if earlier:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(
                    f"Version {record.version.number} had one. It is not used unless you say that it still holds."
                )
                st.button(
                    "Use it again", key=f"again-{extra.name}", on_click=slot.keep, args=(extra.label, earlier)
                )
        table = slot.uploader(extra.help, pd.DataFrame(columns=extra.headings or inputs))
        return slot.read(table, read_cells if extra.as_written else load_table) if table else None


def _option(source: Source, option: Option) -> None:
    value = source.record.data.options.get(option.name, option.default)
    if isinstance(option.default, tuple) or not isinstance(value, bool | int | float | str):
        return  # The study's own questions have set it.
    key = f"option-{source.name}-{option.name}"
    common = bind(key, value, lambda new: _set_options(source, option.label, {option.name: new}))
    common["help"] = option.help
    if isinstance(option.default, bool):
        st.checkbox(option.label, **common)
    elif option.choices:
        st.selectbox(option.label, option.choices, width=200, **common)
    elif isinstance(option.default, str):
        st.text_input(option.label, width=300, **common)
    else:
        low, high = (
            None if bound is None else type(option.default)(bound) for bound in (option.low, option.high)
        )
        step = 1 if isinstance(option.default, int) else 0.01
        st.number_input(option.label, low, high, step=step, width=200, **common)
