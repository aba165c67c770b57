"""Uploads that survive a reload, and how each is read."""

import io
from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from core.errors import InputError
from core.tables import Loaded, Reading, load_table, sheet_names
from pages.shared import corrections, show, work
from pages.shared.visitor import File, Workspace


def opened(file: File) -> io.BytesIO:
    """An upload as a binary file that knows its name."""
    stream = io.BytesIO(file.data)
    stream.name = file.name
    return stream


def _forget(space: Workspace, slot: str) -> None:
    space.files.pop(slot, None)
    space.memos.pop(f"table-{slot}", None)


def uploader(space: Workspace, slot: str, label: str) -> File | None:
    """The file in one of the visitor's slots, and the means to choose or remove it."""
    if file := space.files.get(slot):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":material/description: **{show.literal(file.name)}**", width="content")
            st.button("Choose another file", key=f"remove-{slot}", on_click=_forget, args=(space, slot))
        return file
    key = f"file-{id(space)}-{slot}"

    def keep() -> None:
        if (chosen := st.session_state[key]) is not None:
            space.files[slot] = File(chosen.name, chosen.getvalue())
            # Streamlit would otherwise hold every file that was ever chosen until the browser leaves.
            if (context := get_script_run_ctx()) and isinstance(
                context.uploaded_file_mgr, MemoryUploadedFileManager
            ):
                context.uploaded_file_mgr.remove_file(context.session_id, chosen.file_id)

    st.file_uploader(label, key=key, on_change=keep)
    return None


def correct(space: Workspace, slot: str, file: File, reading: Reading) -> None:
    """Read the file in a slot in another way from now on."""
    space.choices[f"reading-{slot}"] = (file.stamp, reading)


def read(
    space: Workspace, slot: str, file: File, reader: Callable[..., Loaded], *, with_columns: bool = True
) -> tuple[Loaded, Reading]:
    """A table read by `load_table` or `read_cells`, under a line that says what was assumed and lets it be changed.

    Without `with_columns`, the caller shows the controls for a typed table's columns elsewhere.
    """
    stamp, reading = space.choices.get(f"reading-{slot}", (None, None))
    reading = reading if stamp == file.stamp else Reading()
    on_change, key = partial(correct, space, slot, file), f"reading-{file.stamp}"
    try:
        with st.spinner("Reading the file"):
            loaded = work.memo(
                space, f"table-{slot}", (file.stamp, reading), lambda: reader(opened(file), reading)
            )
    except InputError:
        with st.expander("How the file is read", key=key):
            corrections.layout_controls(reading, sheet_names(file.data), on_change, key)
        raise
    with st.expander(show.literal(corrections.summary(loaded.layout)), key=key):
        corrections.layout_controls(reading, loaded.layout.sheets, on_change, key)
        if with_columns and reader is load_table:
            corrections.column_controls(reading, loaded.table, on_change, f"{key}-column")
    return loaded, reading
