"""From a visitor's file to a fitted model: the preview, what was assumed, the settings and the Fit button."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from core import records, studies
from core.errors import InputError
from core.store import drafts
from core.store.record import Data, Record, Table
from core.study import ExtraTable, Option, Task
from core.tables import MOST_BYTES, Loaded
from pages.shared import columns, corrections, files, fits, show, work
from pages.shared.source import Source, choose
from pages.shared.widgets import bind

Result = TypeVar("Result")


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
    table, study = source.record.data.table, source.study
    asked = f"another-{source.name}"

    def want_another(wanted: bool) -> None:
        st.session_state[asked] = wanted

    def take_file(name: str, content: bytes) -> None:
        want_another(False)
        take(source, name, content)

    another = st.session_state.get(asked, False)
    if table is not None:
        name = table.name if table.is_file else f"The rows of version {source.record.version.number}"
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{show.literal(name)}**", width="content")
            st.button(
                "Keep this one" if another else "Choose another file",
                on_click=want_another,
                args=(not another,),
            )
    if table is None or another:
        suffixes = ", ".join((".dwm", *study.model_suffixes))
        label = f"A table (CSV, TSV, Excel or Parquet, up to {MOST_BYTES // 2**20} MB) or a model file ({suffixes})"
        files.uploader(source, "data", label, take_file)
        st.caption("Only this browser sees the file, and it stays on the machine that runs Designwise.")
        example = work.memo(source.space, "example", study.key, lambda: study.sample().table)
        show.download(
            example,
            f"synthetic {study.sample_name}",
            "example",
            "The synthetic sample, as an example of the layout",
        )
        return
    try:
        _prepare(source, table, confirm)
    except InputError as error:
        show.error(error)


def take(source: Source, name: str, content: bytes) -> None:
    """A table becomes the source's data. A model file becomes a draft of its own."""
    study, suffix = source.study, Path(name).suffix.lower()
    if suffix == ".dwm":
        file = io.BytesIO(content)
        file.name = name
        record = records.imported(file)
    elif suffix in study.model_suffixes:
        record = records.record_of(study.read_model(content, name), f"Read from {name}")
    else:
        source.change(
            "the upload", lambda old: replace(old, data=records.with_file(study, old.data, name, content))
        )
        return
    if record.study != study.key:
        raise InputError(
            f"'{name}' is a model for the {studies.study(record.study).title} page. Open it there."
        )
    draft = replace(source.draft, name=drafts.new_name())
    draft.change("", lambda _: replace(record, title=record.title or name), Record(study.key))
    choose(study.key, draft.name)


def _prepare(source: Source, table: Table, confirm: Confirm | None) -> None:
    study, data = source.study, source.record.data
    slot = files.Slot(
        source, "data", table, lambda record, new: replace(record, data=replace(record.data, table=new))
    )
    loaded = slot.read(table, with_columns=False)
    left, right = st.columns(2)
    with right:
        st.markdown(f"**{len(loaded.table):,} rows, {loaded.table.shape[1]:,} columns**")
        show.table(loaded.table.head(50).iloc[:, :100], exact=True, height=250)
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
        if not (extra.in_brief and source.record.brief) and (found := _extra(source, extra))
    }
    with st.expander("Expert settings"), st.container(horizontal=True):
        for option in study.options:
            if not (option.in_brief and source.record.brief):
                _option(source, option)

    chosen = [name for name in roles.get("inputs", []) if name in data.roles]
    make = partial(records.prepare, loaded, schema, roles, data.options, extras, chosen)
    prepared = work.memo(source.space, "prepared", data, make)
    with about_file:
        show.notices(prepared.notices)
    form = Form(source, data, prepared.task)
    if confirm:
        confirm(form)
    study.settings(form.task)
    show.notices(form.memo("review", partial(study.review, form.task)))
    if not fits.running(source):
        with st.container(horizontal=True, vertical_alignment="center"):
            # Not a callback, which would miss a setting that was typed just before the click.
            if st.button("Fit", type="primary", width=110):
                left_as = records.settled(study, data, form.task)
                fits.start(source, partial(records.fit, study, prepared, table.name), form=left_as)
            st.markdown(show.literal(study.describe_roles(roles)), width="stretch")


def _extra(source: Source, extra: ExtraTable) -> Loaded | None:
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
        table = slot.uploader(extra.help)
        return slot.read(table) if table else None


def _option(source: Source, option: Option) -> None:
    value = source.record.data.options.get(option.name, option.default)
    if not isinstance(value, bool | int | float | str):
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
