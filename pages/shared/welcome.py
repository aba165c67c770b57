"""The top of the home page: a file is dropped, and goes to the page that suits it."""

from dataclasses import dataclass

import streamlit as st

from core import records
from core.errors import InputError
from core.matching import match_study
from core.store import Part
from core.store.drafts import Draft
from core.store.record import Data, Record, Table
from pages.shared import files, library, show, upload, visitor
from pages.shared.site import PAGES

_DROPPED, _REFUSED = "dropped", "refused-file"


@dataclass(frozen=True)
class _Dropped:
    """The file is a draft from the start, so a reload loses only the suggestion."""

    draft: Draft
    about: str = ""
    reason: str = ""
    """Empty for a model file, which leaves no choice of page."""


def own_file() -> None:
    """The place to drop a file, and then the job that is suggested for it."""
    dropped: _Dropped | None = st.session_state.get(_DROPPED)
    if dropped and not dropped.reason:
        _open(dropped.draft, dropped.draft.study)
    with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="welcome"):
        with st.container(gap=None):
            if dropped:
                _suggest(dropped)
            else:
                st.header("From your own tables to design decisions", anchor=False)
                st.markdown(
                    "Past orders, production runs, test results or a survey: drop the file as it was saved, "
                    "and Designwise suggests what to do with it."
                )
        with st.container(key="drop-home", gap="xsmall"):
            files.drop("home", "**Use another file**" if dropped else "**Use your own file**", _take)
            st.caption("CSV, Excel or Parquet, or a model or network file. Only this browser sees it.")
            if problem := st.session_state.pop(_REFUSED, None):
                show.error(problem)


def _take(name: str, content: bytes) -> None:
    st.session_state.pop(_DROPPED, None)
    try:
        if record := upload.model_in(name, content):
            st.session_state[_DROPPED] = _Dropped(upload.new_draft(visitor.identity(), record))
            return
    except (InputError, OSError) as error:
        st.session_state[_REFUSED] = str(error)
        return
    try:
        table = Table(name, Part.of(content))
        rows = records.read(table).table
        match = match_study(rows)
        draft = upload.new_draft(visitor.identity(), Record(match.study, Data(table)))
    except (InputError, OSError) as error:
        advice = "To say how a file is to be read, open a job below and press Upload."
        st.session_state[_REFUSED] = f"'{name}': {error} {advice}"
        return
    about = f"{name}: {len(rows):,} rows, {rows.shape[1]:,} columns"
    st.session_state[_DROPPED] = _Dropped(draft, about, match.reason)


def _suggest(dropped: _Dropped) -> None:
    suggested = dropped.draft.study
    st.markdown(f":material/description: {show.literal(dropped.about)}")
    with st.container(gap="xsmall"):
        st.header(f"Suggested: {PAGES[suggested].title}", anchor=False)
        st.markdown(show.literal(dropped.reason))
        if st.button(f"Open in {PAGES[suggested].title}", type="primary", icon=":material/arrow_forward:"):
            _open(dropped.draft, suggested)
        with st.container(horizontal=True, vertical_alignment="center", gap="small"):
            st.caption("Or:", width="content")
            for key, page in PAGES.items():
                if key != suggested and st.button(page.title, type="tertiary", help=page.row):
                    _open(dropped.draft, key)


def _open(draft: Draft, study: str) -> None:
    del st.session_state[_DROPPED]
    if study != draft.study and (state := draft.read()):
        try:
            moved = upload.new_draft(draft.visitor, Record(study, Data(state.record.data.table)))
            # Work that was done on it meanwhile, by way of the list of drafts, is not thrown away.
            if not state.undo:
                draft.discard()
        except (InputError, OSError) as error:
            st.session_state[_REFUSED] = str(error)
            return
        draft = moved
    library.open_page(study, draft.name)
