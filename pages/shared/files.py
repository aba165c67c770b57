"""Uploads, which go straight into the draft, and how each is read."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core import records
from core.errors import InputError
from core.store import Part
from core.store.record import Record, Table
from core.tables import Loaded, Reading, load_table, sheet_names
from pages.shared import corrections, show, work
from pages.shared.corrections import with_entry
from pages.shared.source import Source


def uploader(source: Source, key: str, label: str, take: Callable[[str, bytes], object]) -> None:
    """A place to drop a file into a source. `label` says what a row should be."""
    drop(key, label, lambda name, content: source.attempt(lambda: take(name, content)))


def drop(key: str, label: str, take: Callable[[str, bytes], object]) -> None:
    """A place to drop a file, whose name and contents are handed to `take`."""
    drop_many(key, label, lambda chosen: take(*chosen[0]), many=False)


def drop_many(
    key: str, label: str, take: Callable[[list[tuple[str, bytes]]], object], *, many: bool = True
) -> None:
    """A place to drop files, whose names and contents are handed to `take` together."""
    widget = f"file-{key}-{st.session_state.get('uploads', 0)}"

    def keep() -> None:
        if not (value := st.session_state[widget]):
            return
        chosen = value if many else [value]
        st.session_state["uploads"] = st.session_state.get("uploads", 0) + 1
        take([(file.name, file.getvalue()) for file in chosen])
        # Streamlit would otherwise hold every file that was ever chosen until the browser leaves.
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            for file in chosen:
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=widget, on_change=keep, accept_multiple_files=many)


@dataclass(frozen=True)
class Slot:
    """A place in the record for one table."""

    source: Source
    name: str
    table: Table | None
    put: Callable[[Record, Table | None], Record]

    @classmethod
    def working(cls, source: Source, name: str) -> "Slot":
        """For a file that the user works through, such as a batch. It is never published."""

        def put(record: Record, table: Table | None) -> Record:
            return replace(record, files=with_entry(record.files, name, table))

        return cls(source, name, source.record.files.get(name), put)

    @classmethod
    def extra(cls, source: Source, name: str) -> "Slot":
        """For a table beside the main one, such as a catalogue."""

        def put(record: Record, table: Table | None) -> Record:
            return replace(
                record,
                data=replace(record.data, extras=with_entry(record.data.extras, name, table)),
            )

        return cls(source, f"extra-{name}", source.record.data.extras.get(name), put)

    def keep(self, what: str, table: Table | None) -> None:
        """Put a table here, or empty the place, from a callback."""
        self.source.change(what, lambda record: self.put(record, table))

    def uploader(self, label: str, template: pd.DataFrame | None = None) -> Table | None:
        """The table, and the means to choose or remove it. `label` says what a row should be."""
        if self.table is None:
            uploader(
                self.source,
                self.name,
                label,
                lambda name, data: self.keep("the upload", Table(name, Part.of(data))),
            )
            if template is not None:
                name = self.name.removeprefix("extra-")
                show.download(template, f"{name} template", f"template-{self.name}", "A template")
            return None
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{show.literal(self.table.name)}**", width="content")
            st.button(
                "Choose another file",
                key=f"remove-{self.name}",
                on_click=self.keep,
                args=("removing the file", None),
            )
        return self.table

    def correct(self, reading: Reading) -> None:
        """Read the file in another way from now on."""
        if self.table:
            self.keep("how the file is read", replace(self.table, reading=reading))

    def loaded(self, table: Table, reader: Callable[..., Loaded] = load_table) -> Loaded:
        """The table through `load_table` or `read_cells`, with no widget."""
        return work.memo(self.source.space, f"table-{self.name}", table, lambda: records.read(table, reader))

    def read(
        self, table: Table, reader: Callable[..., Loaded] = load_table, *, with_columns: bool = True
    ) -> Loaded:
        """`loaded`, under a line that says what was assumed and lets it be changed.

        Without `with_columns`, the caller shows the controls for a typed table's columns elsewhere.
        """
        key, reading = f"reading-{self.name}-{table.content.digest[:8]}", table.reading
        try:
            with st.spinner("Reading the file"):
                loaded = self.loaded(table, reader)
        except InputError:
            with st.expander("How the file is read", key=key):
                corrections.layout_controls(reading, sheet_names(table.content.value), self.correct, key)
            if reading != reading.layout_only():
                st.button(
                    "Forget the corrections to its columns",
                    on_click=self.correct,
                    args=(reading.layout_only(),),
                )
            raise
        if table.is_file:
            with st.expander(show.literal(corrections.summary(loaded.layout)), key=key):
                corrections.layout_controls(reading, loaded.layout.sheets, self.correct, key)
                if with_columns and reader is load_table:
                    corrections.column_controls(reading, loaded.table, self.correct, f"{key}-column")
        return loaded
