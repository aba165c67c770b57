"""The home page's list of saved models."""

import streamlit as st

from core import studies
from core.errors import InputError
from core.store import library, readings
from pages.shared import show
from pages.shared.saving import save_asking_first
from pages.shared.site import PAGES
from pages.shared.view import SAVED


def shelf() -> None:
    """Every saved model with what can be done to it, and the means to import one."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Saved models", anchor=False)
        if st.button("Import a model", icon=":material/upload:"):
            _import()
    entries = library.entries()
    if not entries:
        st.caption(
            "None yet. Use Save on any page, and the model appears here and in that page's list of sources."
        )
    for entry in entries:
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            _row(entry)


def _row(entry: library.Entry) -> None:
    name, header = entry.name, entry.header
    if header is None or header.study not in PAGES:
        st.markdown(
            f"**{show.literal(name)}** {show.literal(entry.problem or 'belongs to no page of this version.')}",
            width="stretch",
        )
    else:
        page = PAGES[header.study]
        facts = (
            f"{page.title} · {header.rows:,} rows, {header.columns:,} columns · saved {header.saved[:10]} · "
            f"{header.score or 'Not validated'}"
        )
        st.markdown(f"**{show.literal(name)}**  \n:small[{show.literal(facts)}]", width="stretch")
    buttons = st.container(horizontal=True, width="content", gap="xsmall")
    if header and header.study in PAGES and buttons.button("Open", key=f"open-{name}", type="primary"):
        st.session_state.pop(f"source-{header.study}", None)
        st.switch_page(PAGES[header.study].script, query_params={"source": SAVED + name})
    buttons.download_button(
        "Download",
        lambda: library.locate(name).read_bytes(),
        f"{name}.dwm",
        key=f"download-{name}",
        on_click="ignore",
    )
    if buttons.button("Rename", key=f"rename-{name}"):
        _rename(name)
    if buttons.button("Delete", key=f"delete-{name}"):
        _delete(name)


@st.dialog("Rename a model")
def _rename(name: str) -> None:
    with st.form("rename", border=False):
        new_name = st.text_input("New name", name, max_chars=60).strip()
        st.caption("Links and API addresses with the old name stop working.")
        if st.form_submit_button("Rename it", type="primary"):
            try:
                if new_name != name:
                    library.rename(name, new_name)
                st.rerun()
            except (InputError, OSError) as error:
                show.error(error)


@st.dialog("Delete a model")
def _delete(name: str) -> None:
    try:
        count = readings.count(name)
        st.markdown(
            f"Delete **{show.literal(name)}**{f' and its {count:,} readings' if count else ''}? This cannot be undone."
        )
        if st.button("Delete it", type="primary"):
            library.delete(name)
            st.rerun()
    except (InputError, OSError) as error:
        show.error(error)


@st.dialog("Import a model")
def _import() -> None:
    file = st.file_uploader("A model file", "dwm")
    if file is None:
        return
    name = st.text_input("Name", file.name.rpartition(".")[0][:60], max_chars=60).strip()

    def checked() -> bytes:
        studies.load_model(file)
        return file.getvalue()

    if save_asking_first(name, checked, "replace-imported", submitted=st.button("Import it", type="primary")):
        st.rerun()
