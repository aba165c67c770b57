"""Save the model in use to the library, or download it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core import studies
from core.errors import InputError
from core.report import report
from core.store import library
from core.study import Section
from pages.shared import look, show
from pages.shared.view import SAVED, View


def save_asking_first(name: str, data: Callable[[], bytes], key: str, *, submitted: bool) -> bool:
    """Save once `submitted`, but ask before replacing. True once it is saved.

    Only the name waits for the answer, so what is saved is always what is chosen at that moment.
    """
    try:
        if submitted:
            st.session_state.pop(key, None)
            try:
                library.add(name, data())
                return True
            except library.NameTakenError:
                st.session_state[key] = name
        if st.session_state.get(key) == name:
            st.warning(f"A model named '{show.literal(name)}' exists. Replacing it cannot be undone.")
            if st.button("Replace it", key=f"{key}-replace"):
                library.add(name, data(), replace=True)
                del st.session_state[key]
                return True
    except (InputError, OSError) as error:
        show.error(error)
    return False


def menu(view: View, present: Callable[[View], Section] | None) -> None:
    """The Save button and what opens under it."""
    panel, is_open = look.menu("Save", f"save-{view.study.key}", 380, ":material/save:")
    if not is_open:
        return
    with panel:
        model = view.model
        st.caption(
            f"The file holds the model, its column names and levels, and data from the {model.n_rows_:,} rows it was "
            "fitted on. Everyone who can open this dashboard can use a saved model."
        )
        if model.validation_ is None:
            st.caption("It has no held-out score yet. The Model tab adds one.")
        with st.form(f"save-form-{view.stamp}", border=False):
            name = st.text_input(
                "Save as…", view.saved_name or "", max_chars=60, placeholder="A name"
            ).strip()
            submitted = st.form_submit_button("Save to the library", type="primary")
        data = partial(studies.model_bytes, model)
        if save_asking_first(name, data, f"replace-{view.stamp}", submitted=submitted):
            st.session_state[f"source-{view.study.key}"] = SAVED + name
            st.rerun()
        file_name = view.saved_name or view.study.key
        with st.container(horizontal=True):
            download = partial(st.download_button, on_click="ignore", icon=":material/download:")
            download("Model file", data, f"{file_name}.dwm")
            try:
                answer = present(view) if present else None
            except InputError as error:
                answer = Section("There is no recommendation for these inputs", text=str(error))
            download("Report", partial(report, model, view.name, answer), f"{file_name}.html", "text/html")
