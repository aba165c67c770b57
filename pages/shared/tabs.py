"""The tabs that every page has."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from core import records, studies
from core.store.record import Check
from core.study import Tab
from core.tables import Schema, find_column, read_cells, to_excel
from pages.shared import files, fits, show, upload, work
from pages.shared.view import View

_EXCEL_CELLS = 5_000_000


def _sections(view: View[Any, Any], tab: Tab) -> None:
    state = (view.version.validation, view.version.comparison, view.brief.settings())
    found = view.memo(f"{tab}-sections", partial(view.opened.sections, tab), state)
    if view.focus:
        found = [part for part in found if any(word in part.title for word in view.focus)]
    elif view.presenting:
        charts = [part for part in found if part.figure is not None] or found
        found = charts[:1] if any(part.wide for part in charts[:2]) else charts[:2]
    show.sections(found, tab)


def data(view: View[Any, Any], confirm: upload.Confirm | None) -> None:
    """The rows behind the model, and the way to other rows."""
    if not view.presenting:
        if not view.is_sample:
            _change(view, confirm)
        rows = "synthetic rows" if view.is_sample else "rows"
        st.markdown(f"Fitted on {view.version.rows:,} {rows}.")
        show.notices(view.opened.notices)
    _sections(view, "data")


def _change(view: View[Any, Any], confirm: upload.Confirm | None) -> None:
    key = f"change-{view.version.id}"
    if not upload.chooser(view.source, partial(st.session_state.__setitem__, key, True)):
        return
    table, waiting = view.record.data.table, view.record.data.waiting
    if waiting:
        st.info("This file has not been fitted yet. Check its columns and press Fit.")
    changing = st.expander("Columns and settings", waiting, key=key, on_change="rerun")
    if not changing.open:
        return
    if table is None and view.version.rows:
        data = records.starting_data(view.opened)
        view.source.change("", lambda record: replace(record, data=data))
    with changing:
        upload.form(view.fresh().source, confirm)


def _check(view: View[Any, Any], which: Check, label: str, *, at_once: bool = False) -> None:
    """A button for a check that has not been made, or its progress."""
    start = partial(fits.start_check, view.space, view.opened, which)
    if at_once and fits.find_check(view.space, view.version, which) is None:
        start()
    job = fits.find_check(view.space, view.version, which)
    if work.watch(job, which) and getattr(view.fresh().version, which):
        st.rerun()
    if job is None or job.done:
        st.button(label, key=f"start-{which}", on_click=start)


def model(view: View[Any, Any]) -> None:
    """How the model was found and how well it does."""
    if view.version.validation is None:
        _check(view, "validation", "Score on held-out rows", at_once=view.is_sample)
    _sections(view, "model")
    if view.version.comparison is None and not view.presenting:
        _check(view, "comparison", "Compare with the paper's method and baselines")


def batch(view: View[Any, Any]) -> None:
    """Answers for every row of a file."""
    slot = files.Slot.working(view.source, "batch")
    label = "A row is one case to answer, with the model's inputs as columns. It may have a name and other columns."
    file = slot.uploader(label, view.study.inputs(view.model).example())
    if file is None:
        st.caption("Your columns come back unchanged, followed by the answer and its uncertainty.")
        return
    loaded = slot.read(file, read_cells)
    show.notices(loaded.layout.notices)
    job = partial(studies.score, view.model, loaded.table)
    scored = view.on_request("batch", "Score", job, view.brief.settings(), file, at_once=True)
    if scored is None:
        return
    scored, name = scored.reset_index(drop=True), f"{Path(file.name).stem}-scored"
    with st.container(horizontal=True, vertical_alignment="center"):
        flagged = int((scored["notices"] != "").sum()) if "notices" in scored else 0
        st.markdown(f"{len(scored):,} rows scored; {flagged:,} with a notice.", width="content")
        st.download_button(
            "Download CSV",
            partial(show.csv_bytes, scored),
            f"{name}.csv",
            "text/csv",
            on_click="ignore",
            type="primary",
        )
        if scored.size <= _EXCEL_CELLS and len(scored) < 2**20:
            st.download_button("Download Excel", partial(to_excel, scored), f"{name}.xlsx", on_click="ignore")
    shown = _answers_first(scored, loaded.table, view.model.schema_)
    answers = scored.iloc[:, loaded.table.shape[1] :]
    wide = {"notices": st.column_config.TextColumn(width=380)} if flagged else {}
    show.table(shown, exact=True, column_config=show.rounded(answers) | wide)


def _answers_first(scored: pd.DataFrame, cells: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """For the screen: what names a row, its answer and its notices, and only then the details and the inputs."""
    own, answers = list(scored.columns[: cells.shape[1]]), list(scored.columns[cells.shape[1] :])
    inputs = {find_column(name, cells.columns) for name in schema.names}
    head = cells.head(100)
    names = [
        shown
        for shown, name in zip(own, cells.columns, strict=True)
        if name not in inputs and 2 * head[name].nunique() > len(head)
    ]
    notices = ["notices"] if "notices" in answers and (scored["notices"] != "").any() else []
    return scored[list(dict.fromkeys([*names[:1], answers[0], *notices, *answers, *own]))]


def method(view: View[Any, Any]) -> None:
    """The method in short."""
    with st.container(width=820):
        st.markdown(view.study.method)
