"""The Readings tab: measured rows against a saved model's predictions, as they arrive."""

from typing import Any
from urllib.parse import quote

import streamlit as st

from core import records
from core.errors import InputError
from core.store import library, readings
from core.study import Section
from pages.shared import fits, show, updating
from pages.shared.view import View

_MOST_CHARTED = 20_000


def tab(view: View[Any, Any]) -> None:
    """The charts, or how to get readings."""
    if view.source.saved_name is None:
        st.markdown(
            "Save this model first. Machines can then send it measured rows, which are charted here as they arrive."
        )
    else:
        _live(view, view.source.saved_name)


@st.fragment(run_every=3)
def _live(view: View[Any, Any], name: str) -> None:
    try:
        library.locate(name)
    except library.NoSuchModelError:
        st.rerun()  # The page says what has become of it.
    try:
        count = readings.count(name)
        if count == 0:
            st.markdown(
                "No readings yet. Send rows with their measured values to this address on the dashboard's port:"
            )
            st.code(f'POST /api/models/{quote(name)}/readings\n{{"rows": [{{"column": value, ...}}]}}', None)
            return
        unseen, sections = view.memo(
            "readings", lambda: _scored(view, name), name, count, view.brief.settings()
        )
    except (InputError, OSError) as error:
        show.error(error)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_counted(count, unseen), width="content")
        st.download_button(
            "Download",
            lambda: show.csv_bytes(readings.table(name)),
            f"{name} readings.csv",
            on_click="ignore",
        )
        if unseen and st.button("Update the model with them", disabled=fits.running(view.source)):
            updating.start_from_readings(view)
            st.session_state["part-Data"] = "Update"
            st.rerun()
    show.sections(sections, "readings")


def _counted(count: int, unseen: int) -> str:
    text = f"{count:,} readings" + (
        f"; the last {_MOST_CHARTED:,} are looked at." if count > _MOST_CHARTED else "."
    )
    if seen := min(count, _MOST_CHARTED) - unseen:
        text += f" This version was fitted on {seen:,} of them, which cannot score it."
    return text


def _scored(view: View[Any, Any], name: str) -> tuple[int, list[Section]]:
    rows = records.unseen_readings(view.opened, name, _MOST_CHARTED)
    return len(rows), view.study.against_readings(view.model, rows) if len(rows) else []
