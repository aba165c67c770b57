"""The Readings tab, with its alarms and control charts, and the alarms on the home page."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
import streamlit as st

from core import records
from core.drift import Baseline
from core.errors import InputError
from core.records import MOST_WATCHED, Health
from core.store import library, readings
from core.store.record import Table
from core.study import Section
from core.tables import read_cells
from pages.shared import files, fits, show, updating
from pages.shared.site import PAGES
from pages.shared.source import SAVED
from pages.shared.view import View
from pages.shared.widgets import bind

_SLOT = "readings"
_MOST_ALARMS = 4
_NO_OTHER = "Chart another input…"


def home_alarms() -> None:
    """A warning for each saved model whose line has drifted, with the way to its charts and to an update."""
    for entry in library.entries():
        # Its Readings tab says why a model's readings cannot be read.
        with suppress(InputError, OSError):
            if entry.header and entry.header.study in PAGES and (alerts := records.alerts(entry.name)):
                _home_alarm(entry.name, PAGES[entry.header.study].script, alerts)


def _home_alarm(name: str, script: Path, alerts: list[records.Alert]) -> None:
    more = f" And {len(alerts) - 2:,} more." if len(alerts) > 2 else ""
    text = show.literal(" ".join(alert.text for alert in alerts[:2]) + more)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(f"**Alarm on {show.literal(name)}.** {text}", icon=":material/notifications_active:")
        for label, tab in (("See the charts", "Readings"), ("Update", "Update")):
            if st.button(
                label, key=f"alarm-{tab}-{name}", type="primary" if tab == "Update" else "secondary"
            ):
                st.switch_page(script, query_params={"source": SAVED + name, "tab": tab})


def tab(view: View[Any, Any]) -> None:
    """A file of readings while one is being looked at, and otherwise those that the saved model has."""
    slot, name = files.Slot.working(view.source, _SLOT), view.source.saved_name
    if slot.table:
        _file(view, slot, slot.table)
        return
    if name:
        _live(view, name)
    else:
        st.markdown(
            "Drop in later rows to see whether the line has drifted. Once this model is saved, machines can send "
            "readings too, and an alarm shows on the home page."
        )
    template = pd.DataFrame(columns=view.opened.reading_schema.names)
    slot.uploader("Readings from a file: a row for each run, with its outcome if that is known", template)


def _baseline(view: View[Any, Any]) -> Baseline:
    name = view.source.saved_name
    return view.memo("baseline", partial(records.baseline_of, view.opened, name), name)


def _file(view: View[Any, Any], slot: files.Slot, table: Table) -> None:
    slot.uploader("")
    loaded = slot.read(table, read_cells)
    show.notices(loaded.layout.notices)
    rows = view.memo("file-readings", partial(records.as_readings, view.opened, loaded.table), table)

    def check() -> Health:
        found = [readings.Reading(0, "", cells) for cells in rows[-MOST_WATCHED:]]
        return records.health_of(view.opened, found, len(rows) - len(found) + 1, _baseline(view))

    def keep(name: str) -> None:
        records.add_file_of_readings(view.opened, name, rows)
        slot.keep("keeping the readings", None)

    def update() -> None:
        cells = records.measured_rows(view.opened, loaded.table)
        fits.start(view.source, partial(records.update, view.opened, cells, table.name), used_up=_SLOT)

    name = view.source.saved_name
    keeping = partial(view.source.attempt, partial(keep, name)) if name else None
    _draw(view, len(rows), check, table, update, keeping)


@st.fragment(run_every=3)
def _live(view: View[Any, Any], name: str) -> None:
    try:
        library.locate(name)
    except library.NoSuchModelError:
        st.rerun()  # The page says what has become of it.
    view = view.fresh()
    try:
        if count := readings.count(name):
            state = (name, count, readings.listed(name, last=1))
            update = partial(updating.start_from_readings, view)
            _draw(
                view, count, lambda: records.stored_health(view.opened, name, _baseline(view)), state, update
            )
            return
    except (InputError, OSError) as error:
        show.error(error)
        return
    st.markdown(
        "No readings yet. Drop in a file of them, or send rows to this address on the dashboard's port:"
    )
    st.code(f'POST /api/models/{quote(name)}/readings\n{{"rows": [{{"column": value, ...}}]}}', None)


def _draw(
    view: View[Any, Any],
    count: int,
    check: Callable[[], Health],
    state: object,
    update: Callable[[], None],
    keep: Callable[[], None] | None = None,
) -> None:
    def look() -> tuple[Health, int, list[Section]]:
        health = check()
        measured = len(records.measured_rows(view.opened, health.rows))
        return health, measured, view.study.against_readings(view.model, health.rows) if measured else []

    health, measured, scores = view.memo("readings", look, state, view.brief.settings())
    _alarms(health)
    asked = view.shown("charted", health.sensors, _NO_OTHER)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_counted(count, len(health.rows), measured), width="stretch")
        if len(health.rows):
            binding = bind(view.key("charted"), asked, partial(view.show, "charted"))
            st.selectbox(
                _NO_OTHER, [_NO_OTHER, *health.sensors], label_visibility="collapsed", width=190, **binding
            )
        if keep:
            st.button("Add them to the model's readings", type="primary", on_click=keep)
        elif name := view.source.saved_name:
            table = partial(readings.table, name)
            st.download_button(
                "Download", lambda: show.csv_bytes(table()), f"{name} readings.csv", on_click="ignore"
            )
        if measured and st.button("Update the model with them", disabled=fits.running(view.source)):
            update()
            st.session_state["part-Data"] = "Update"
            st.rerun()
    if len(health.rows):
        more = [asked] if asked in health.sensors else []
        charts = view.memo(
            "control-charts", partial(health.sections, *more), state, view.brief.settings(), asked
        )
        show.sections([*charts, *scores], "readings")


def _alarms(health: Health) -> None:
    active, ended = health.active, [alert for alert in health.alerts if alert.ended]
    for alert in active[:_MOST_ALARMS]:
        st.warning(show.literal(alert.text), icon=":material/notifications_active:")
    if len(active) > _MOST_ALARMS:
        others = ", ".join(alert.column for alert in active[_MOST_ALARMS:])
        st.warning(show.literal(f"There are also alarms on {others}."))
    if len(health.rows) and not active:
        st.success("No alarm: nothing has moved by more than chance.")
    for alert in ended[-_MOST_ALARMS:]:
        st.caption(show.literal(f"Ended: {alert.text}"))


def _counted(count: int, unseen: int, measured: int) -> str:
    text = f"{count:,} readings" + (
        f"; the last {MOST_WATCHED:,} are looked at." if count > MOST_WATCHED else "."
    )
    if seen := min(count, MOST_WATCHED) - unseen:
        text += f" {seen:,} are left out, as this version has taken them in or they repeat a reviewed run."
    if measured < unseen:
        text += f" {unseen - measured:,} have no outcome, so only their inputs are watched."
    return text
