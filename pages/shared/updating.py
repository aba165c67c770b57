"""The Update tab: add rows, see whether they helped, and choose among the versions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core import records
from core.store import readings
from core.store.record import MOST_VERSIONS, Contest, Version
from core.tables import read_cells
from core.wording import counted
from pages.shared import files, fits, show
from pages.shared.show import literal
from pages.shared.site import PAGES
from pages.shared.view import View
from pages.shared.widgets import bind, editor

_FILE, _TYPED, _READINGS, _WON = "From a file", "Typed in", "From readings", "Won quotes"
_MOST_TYPED_COLUMNS = 200


def tab(view: View[Any, Any]) -> None:
    """How the last update did, new rows, and the versions. Each has the whole width, for the sake of its table."""
    with st.container():
        latest = view.version if view.version.contest else view.record.versions[-1]
        if latest.contest:
            with st.container(border=True):
                _contest(view, latest, latest.contest)
    with st.container(border=True):
        ways = {_FILE: _from_file, _TYPED: _typed_in}
        if view.source.saved_name and readings.count(view.source.saved_name):
            ways = {_READINGS: _from_readings} | ways
        elif records.REVIEWED in view.record.files:
            ways[_READINGS] = _from_reviews
        if records.unseen_quotes(view.version, view.source.book):
            ways = {_WON: _from_quotes} | ways
        way = view.shown("update", list(ways), next(iter(ways)))
        binding = bind(view.key("update"), way, partial(view.show, "update"))
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown("**Add rows**", width="content")
            st.segmented_control(
                "New rows", list(ways), required=True, label_visibility="collapsed", **binding
            )
            st.caption("They are fitted together with the old rows. Roles, options and brief stay.")
        ways[way](view)
    with st.container(border=True):
        _history(view)


def start_from_readings(view: View[Any, Any]) -> None:
    """Update a saved model with its readings."""
    fits.start(view.source, partial(records.update_from_readings, view.opened, str(view.source.saved_name)))


def start_from_reviews(view: View[Any, Any]) -> None:
    """Update a model with the runs that were reviewed in this draft."""
    cells = records.unseen_reviews(view.opened)
    fits.start(view.source, partial(records.update, view.opened, cells, "the reviewed runs"))


def reviews_unseen(view: View[Any, Any]) -> int:
    """How many reviewed runs the version in use has not learned from."""
    reviewed = view.record.files.get(records.REVIEWED)
    return view.memo("unseen-reviews", lambda: len(records.unseen_reviews(view.opened)), reviewed)


def _button(view: View[Any, Any], rows: int, start: Callable[[], None]) -> None:
    label = f"Update with {counted(rows, 'row')}" if rows else "Update"
    # Not a callback, which would see a typed table as it was before its last edit.
    if st.button(label, key="update", type="primary", disabled=fits.running(view.source)):
        start()


def _start(view: View[Any, Any], slot: str, cells: pd.DataFrame, name: str) -> None:
    fits.start(view.source, partial(records.update, view.opened, cells, name), used_up=slot)


def _columns(view: View[Any, Any]) -> list[str]:
    return view.memo("update-columns", lambda: list(records.task_of(view.opened).table.columns))


def _from_file(view: View[Any, Any]) -> None:
    slot = files.Slot.working(view.source, "update")
    table = slot.uploader(PAGES[view.study.key].row, pd.DataFrame(columns=_columns(view)))
    if table is None:
        return
    loaded = slot.read(table, read_cells)
    show.notices(loaded.layout.notices)
    _button(view, len(loaded.table), partial(_start, view, "update", loaded.table, table.name))


def _typed_in(view: View[Any, Any]) -> None:
    names, kept = _columns(view), view.record.files.get("typed")
    if len(names) > _MOST_TYPED_COLUMNS:
        st.markdown(f"The model has {len(names):,} columns, too many to type. Use a file.")
        return
    typed = records.read(kept).table if kept else pd.DataFrame(index=[0])
    typed = typed.reindex(columns=names).astype("str")

    def store(edited: pd.DataFrame) -> None:
        table = records.rows_table("the typed rows", edited.astype("str"))
        view.source.change(
            "the typed rows", lambda record: replace(record, files=record.files | {"typed": table})
        )

    editor(view.key("typed-rows"), typed, store, num_rows="dynamic")
    cells = typed.fillna("").reset_index(drop=True)
    cells = cells[(cells != "").any(axis=1)]
    cells.index = pd.Index(cells.index + 1, name="row")
    # What a person types has no file around it to show the decimal mark.
    cells.attrs["decimal"] = (
        None if cells.apply(lambda column: column.str.contains(",")).any(axis=None) else "."
    )
    _button(view, len(cells), partial(_start, view, "typed", cells, "the typed rows"))


def _from_readings(view: View[Any, Any]) -> None:
    name = str(view.source.saved_name)
    unseen = view.memo("unseen", partial(records.unseen_readings, view.opened, name), readings.count(name))
    if count := len(records.measured_rows(view.opened, unseen)):
        _button(view, count, partial(start_from_readings, view))
    elif len(unseen):
        st.markdown("No new reading has its outcome yet, and the model learns only from rows that have one.")
    else:
        st.markdown("This version has been fitted on all the readings so far.")


def _from_quotes(view: View[Any, Any]) -> None:
    book = view.source.book
    orders = records.orders_of(view.opened, records.unseen_quotes(view.version, book))
    show.table(orders)
    job = partial(records.update_from_quotes, view.opened, book)
    _button(view, len(orders), partial(fits.start, view.source, job))


def _from_reviews(view: View[Any, Any]) -> None:
    if count := reviews_unseen(view):
        _button(view, count, partial(start_from_reviews, view))
    else:
        st.markdown("This version has been fitted on all the reviewed runs so far.")


def _use(view: View[Any, Any], version: Version) -> None:
    view.source.change(f"using version {version.number}", lambda record: records.using(record, version.id))


def _contest(view: View[Any, Any], version: Version, contest: Contest) -> None:
    st.markdown(f"**Version {version.number} against version {contest.rival}**")
    {"new": st.success, "old": st.warning, "neither": st.info}[contest.winner](literal(contest.text))
    if contest.scores:
        headings = [f"Version {contest.rival}", f"Version {version.number}", "Change, low", "Change, high"]
        scores = pd.DataFrame(
            list(contest.scores.values()), pd.Index(contest.scores, name="Lower is better"), headings
        )
        show.table(scores.replace([np.inf, -np.inf], np.nan))
        st.caption(
            "The change has a 95% interval. The new version was fitted again without the rows it was scored on."
        )
    rival = next((each for each in view.record.versions if each.number == contest.rival), None)
    with st.container(horizontal=True):
        for each in filter(None, (version, rival)):
            in_use = each.id == view.version.id
            label = f"Version {each.number} is in use" if in_use else f"Keep version {each.number} instead"
            st.button(label, key=f"keep-{each.number}", disabled=in_use, on_click=_use, args=(view, each))
    if view.source.saved_name and view.source.edited:
        st.caption("Others, and the API, get your choice once you save it.")


def _history(view: View[Any, Any]) -> None:
    st.markdown("**History**", help=f"The last {MOST_VERSIONS} versions are kept, and saved with the model.")
    for version in reversed(view.record.versions):
        with st.container(horizontal=True, vertical_alignment="center"):
            when = version.date[:16].replace("T", " ")
            facts = f"{when} UTC · {version.rows:,} rows · {version.score or 'Not validated'}"
            st.markdown(
                f"**{version.number}.** {literal(version.change)}  \n:small[{literal(facts)}]",
                width="stretch",
            )
            if version.id == view.version.id:
                st.badge("In use", color="blue")
            else:
                st.button("Use", key=f"use-{version.id}", on_click=_use, args=(view, version))
