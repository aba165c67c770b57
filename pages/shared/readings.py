"""The Readings tab: measured rows against a saved model's predictions, as they arrive."""

from functools import partial
from urllib.parse import quote

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.store import readings
from core.study import Section
from core.tables import to_csv
from pages.shared import show
from pages.shared.view import UPLOAD, View, choose_source
from pages.shared.visitor import File

_MOST_CHARTED = 20_000


def tab(view: View) -> None:
    """The charts, or how to get readings."""
    if view.saved_name is None:
        st.markdown(
            "Save this model first. Machines can then send it measured rows, which are charted here as they arrive."
        )
    else:
        _live(view, view.saved_name)


@st.fragment(run_every=3)
def _live(view: View, name: str) -> None:
    try:
        count = readings.count(name)
        if count == 0:
            st.markdown(
                "No readings yet. Send rows with their measured values to this address on the dashboard's port:"
            )
            st.code(f'POST /api/models/{quote(name)}/readings\n{{"rows": [{{"column": value, ...}}]}}', None)
            return
        sections = view.memo("readings", partial(_sections, view, name), count, view.adjustment)
    except (InputError, OSError) as error:
        show.error(error)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        charted = f"; the last {_MOST_CHARTED:,} are charted" if count > _MOST_CHARTED else ""
        st.markdown(f"{count:,} readings{charted}.", width="content")
        st.download_button(
            "Download",
            lambda: show.csv_bytes(readings.table(name)),
            f"{name} readings.csv",
            on_click="ignore",
        )
        if st.button("Fit a model to these readings"):
            view.space.files["data"] = File(f"{name} readings.csv", to_csv(readings.table(name)))
            st.session_state["tab"], st.session_state["change-upload"] = "Data", True
            choose_source(view.study.key, UPLOAD)
            st.rerun()
    show.sections(sections, "readings")


def _sections(view: View, name: str) -> list[Section]:
    measured = view.study.measured(view.model)
    names = view.model.schema_.names + (measured.names if measured else [])
    cells = [reading.cells for reading in readings.listed(name, last=_MOST_CHARTED)]
    rows = pd.DataFrame(cells, columns=names, dtype=object)
    return view.study.against_readings(view.model, rows.astype("str").fillna(""))
