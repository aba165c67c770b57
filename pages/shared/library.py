"""The home page's lists: saved models, the visitor's drafts, and models that can be restored."""

from collections.abc import Iterator
from datetime import UTC, datetime

import streamlit as st

from core import records, studies
from core.errors import InputError
from core.store import drafts, library, readings
from pages.shared import show, visitor
from pages.shared.saving import save_asking_first
from pages.shared.site import PAGES
from pages.shared.source import SAVED


def shelf() -> None:
    """The visitor's drafts, then every saved model with what can be done to it, and the means to import one."""
    _drafts()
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
    _earlier()


def open_page(study: str, source: str) -> None:
    """Go to a study's page, with this source."""
    st.switch_page(PAGES[study].script, query_params={"source": source})


def _unsaved(study: str) -> Iterator[tuple[str, str]]:
    """The name and label of each draft that holds rows which the library lacks."""
    for name, label in drafts.listed(visitor.identity(), study).items():
        if name.startswith(drafts.OWN):
            yield name, label
        elif name.startswith(SAVED):
            studies.study(study)  # Its classes are needed to read the draft.
            state = drafts.Draft(visitor.identity(), study, name).read()
            saved = library.saved_fits()
            if state and state.record.stamp != state.origin and state.record.current not in saved:
                yield name, f"{name.removeprefix(SAVED)}, version {state.record.version.number}"


def _drafts() -> None:
    own = [(study, name, label) for study in PAGES for name, label in _unsaved(study)]
    if own:
        st.subheader("Your drafts", anchor=False)
        st.caption(
            f"Only this browser sees them. Each is kept for {drafts.KEPT_DAYS} days after you last open it."
        )
    with st.container(horizontal=True):
        for study, name, label in own:
            with st.container(horizontal=True, vertical_alignment="center", border=True, width="content"):
                text = f"**{show.literal(label or 'A model')}**  \n:small[{PAGES[study].title}]"
                st.markdown(text, width="content")
                if st.button("Continue", key=f"continue-{study}-{name}"):
                    open_page(study, name)


def _earlier() -> None:
    if not (models := library.earlier()):
        return
    with st.expander(f"Replaced or deleted in the last {library.KEPT_DAYS} days"):
        for model in models:
            when = datetime.fromtimestamp(model.when, UTC)
            facts = f"{'deleted' if model.deleted else 'replaced'} {when:%Y-%m-%d %H:%M} UTC"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{show.literal(model.name)}** :small[{show.literal(facts)}]", width="stretch")
                try:
                    if st.button("Restore", key=f"restore-{model.path.parent.name}"):
                        library.restore(model)
                        st.rerun()
                    with st.popover("Remove"):
                        if st.button("Remove it for good", key=f"purge-{model.path.parent.name}"):
                            library.purge(model)
                            st.rerun()
                except (InputError, OSError) as error:
                    show.error(error)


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
        title = f" · {show.literal(header.title)}" if header.title else ""
        st.markdown(f"**{show.literal(name)}**{title}  \n:small[{show.literal(facts)}]", width="stretch")
    buttons = st.container(horizontal=True, width="content", gap="xsmall")
    if header and header.study in PAGES and buttons.button("Open", key=f"open-{name}", type="primary"):
        open_page(header.study, SAVED + name)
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
        st.caption("API addresses with the old name stop working. Links to its page follow it.")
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
            f"Delete **{show.literal(name)}**{f' and its {count:,} readings' if count else ''}? "
            f"It can be restored for {library.KEPT_DAYS} days."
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
        records.imported(file)
        return file.getvalue()

    if save_asking_first(name, checked, "replace-imported", submitted=st.button("Import it", type="primary")):
        st.rerun()
