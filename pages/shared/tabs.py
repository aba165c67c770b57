"""The tabs that every page has."""

from functools import partial
from pathlib import Path

import streamlit as st

from core import samples, studies
from core.errors import InputError
from core.study import Progress, Tab, Validation
from core.tables import read_cells, to_excel
from pages.shared import files, show, upload, work
from pages.shared.view import UPLOAD, View, choose_source

_EXCEL_CELLS = 5_000_000


def _sections(view: View, tab: Tab, *depends_on: object) -> None:
    found = view.memo(f"{tab}-sections", partial(view.study.sections, view.model, tab), *depends_on)
    show.sections([part for part in found if any(word in part.title for word in view.focus or [""])], tab)


def data(view: View, confirm: upload.Confirm | None) -> None:
    """The rows behind the model, and the way to other rows."""
    model = view.model
    if view.source == UPLOAD:
        changing = st.expander(
            "Change the file, its columns or the settings", key="change-upload", on_change="rerun"
        )
        if changing.open:
            with changing:
                upload.panel(view.study, view.space, confirm)
    if not view.focus:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"Fitted on {model.n_rows_:,} {'synthetic rows' if view.is_sample else 'rows'}.",
                width="content",
            )
            if view.source != UPLOAD and not view.presenting:
                own = (view.study.key, UPLOAD)
                st.button("Use your own file", icon=":material/upload:", on_click=choose_source, args=own)
        show.notices(model.notices_)
    _sections(view, "data")


def validation_job(view: View, progress: Progress) -> Validation:
    """Validate the model in use, which keeps the result."""
    if view.is_sample:
        return samples.sample_validation(view.study.key, progress)
    view.unadjusted.validation_ = view.study.validate(view.unadjusted, progress)
    return view.unadjusted.validation_


def model(view: View) -> None:
    """How the model was found and how well it does."""
    fitted = view.model

    def compare(progress: Progress) -> Validation:
        view.unadjusted.comparison_ = view.study.compare(view.unadjusted, progress)
        return view.unadjusted.comparison_

    # A model that was read again from its file has lost the results of earlier jobs.
    for name, attribute in (("validate", "validation_"), ("compare", "comparison_")):
        job = work.find(view.space, name, (view.stamp, ()))
        if job and job.result and getattr(view.unadjusted, attribute) is None:
            setattr(view.unadjusted, attribute, job.result)
    validate = partial(validation_job, view)
    if fitted.validation_ is None and view.on_request(
        "validate", "Score on held-out rows", validate, at_once=view.is_sample
    ):
        st.rerun()
    state = (fitted.validation_ is None, fitted.comparison_ is None, view.adjustment)
    _sections(view, "model", state)
    label = "Compare with the paper's method and baselines"
    if fitted.comparison_ is None and not view.presenting and view.on_request("compare", label, compare):
        st.rerun()


def batch(view: View) -> None:
    """Answers for every row of a file."""
    file = files.uploader(
        view.space, "batch", "A table with the model's columns (CSV, TSV, Excel or Parquet)"
    )
    if file is None:
        st.caption("Your columns come back unchanged, followed by the answer and its uncertainty.")
        show.download(
            view.model.schema_.example(), "batch template", "template", "A template with one typical row"
        )
        return
    try:
        loaded, reading = files.read(view.space, "batch", file, read_cells)
    except InputError as error:
        show.error(error)
        return
    show.notices(loaded.layout.notices)
    job = partial(studies.score, view.model, loaded.table)
    scored = view.on_request("batch", "Score", job, view.adjustment, file.stamp, reading, at_once=True)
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
    inputs = loaded.table.shape[1]
    show.table(scored.iloc[:, [*range(inputs, scored.shape[1]), *range(inputs)]], exact=True)


def method(view: View) -> None:
    """The method in short."""
    with st.container(width=820):
        st.markdown(view.study.method)
