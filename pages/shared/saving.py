"""Publish a draft to the library, download it, or give it up."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from core import records
from core.errors import InputError
from core.report import report
from core.store import library, record_bytes
from core.store.drafts import KEPT_DAYS
from core.store.record import Record
from core.wording import counted
from pages.shared import address, look, show
from pages.shared.source import SAMPLE, SAVED, Source, choose
from pages.shared.widgets import bind

_MOST_TITLE, _MOST_NOTES = 120, 5_000


def save_asking_first(
    name: str, data: Callable[[], bytes], key: str, *, submitted: bool, overtaken: bool = False
) -> bool:
    """Save once `submitted`, but ask before replacing. True once it is saved.

    Only the name waits for the answer, so what is saved is always what is chosen at that moment.
    `overtaken` says that the model has been saved again since this copy was taken of it.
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
            fact = f"A model named '{name}' exists."
            if overtaken:
                fact = f"'{name}' has been saved again since you began, and your copy lacks those changes."
            st.warning(
                f"{show.literal(fact)} If you replace it, the home page can restore it for {library.KEPT_DAYS} days."
            )
            if st.button("Replace it", key=f"{key}-replace"):
                library.add(name, data(), replace=True)
                del st.session_state[key]
                return True
    except (InputError, OSError) as error:
        show.error(error)
    return False


def menu(source: Source) -> None:
    """The Save button and what opens under it."""
    if not (source.record.versions or source.record.data.table):
        return
    panel, is_open = look.menu("Save", f"save-{source.study.key}", 400, ":material/save:")
    if is_open:
        with panel:
            if source.record.versions:
                _publish(source)
                _describe(source)
                _downloads(source)
            _give_up(source)


def _publish(source: Source) -> None:
    record = source.record
    # No form: its button is sent ahead of a note that was typed just before, which then cancels the run that saves.
    with st.container(horizontal=True, vertical_alignment="bottom", key="save-as"):
        name = st.text_input(
            "Save as…", source.saved_name or "", max_chars=60, placeholder="A name", key=f"name-{source.name}"
        ).strip()
        submitted = st.button("Save to the library", type="primary")
    data, overtaken = partial(record_bytes, record), source.overtaken and name == source.saved_name
    if save_asking_first(name, data, f"replace-{source.name}", submitted=submitted, overtaken=overtaken):
        name = library.locate(name).stem
        source.attempt(lambda: records.publish_reviews(name, records.reviews(record)))
        address.move(source, SAVED + name, record.stamp)
        # A score may have reached the draft since the page was drawn.
        if state := replace(source.draft, name=SAVED + name).read():
            records.keep_checks(state.record.find(record.current) or record.version)
        st.rerun()
    st.caption(
        f"Saves the brief and {counted(len(record.versions), 'version')}, with "
        "the rows they were fitted on. Everyone who can open this dashboard can use a saved model."
    )


def _describe(source: Source) -> None:
    def binding(field: str) -> dict[str, Any]:
        def store(text: Any) -> None:
            source.change(f"the {field}", lambda record: replace(record, **{field: text.strip()}))

        return bind(f"{source.name}-{field}", getattr(source.record, field), store)

    st.text_input("Title", max_chars=_MOST_TITLE, placeholder="Heads the report", **binding("title"))
    st.text_area("Notes", max_chars=_MOST_NOTES, height=80, **binding("notes"))


def _downloads(source: Source) -> None:
    def latest() -> Record:
        # A click can arrive together with the title that was typed before it.
        state = source.draft.read()
        return state.record.with_checks_of(*source.record.versions) if state else source.record

    file_name = source.saved_name or source.study.key
    with st.container(horizontal=True):
        download = partial(st.download_button, on_click="ignore", icon=":material/download:")
        download("Model file", lambda: record_bytes(latest()), f"{file_name}.dwm")
        download("Report", lambda: report(latest(), source.label), f"{file_name}.html", "text/html")


def _give_up(source: Source) -> None:
    def discard() -> None:
        source.attempt(source.draft.discard)
        choose(source.study.key, SAMPLE)

    if source.is_own:
        st.caption(
            f"Until you save, this is a draft that only this browser sees. It is kept for {KEPT_DAYS} days."
        )
        with st.expander("Discard this draft"):
            st.button("Discard it for good", on_click=discard)
    elif source.edited:
        label = "Go back to the original sample" if source.is_sample else "Go back to the saved model"
        st.button(label, icon=":material/history:", type="tertiary", on_click=source.go_back_to_base)
