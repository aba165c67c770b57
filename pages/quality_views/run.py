"""One run: its readings on the left, its grade and the evidence for it on the right."""

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import quality
from core.errors import InputError
from core.quality import NEW_RUNS, Runs
from core.study import Section
from core.tables import read_cells, read_table
from pages.shared import files, look, show
from pages.shared.show import literal
from pages.shared.view import View

RUN, RUNS = "review.run", "review.runs"
NEW, TRAINING = "New runs", "Training runs"
_SLOT = "runs"
_COLOURS = {"review": "orange", "bad": "red", "good": "green", "neutral": "blue"}
_MOST_RUNS, _MOST_LISTED = 50_000, 2_000


def choose_runs(view: View) -> tuple[Runs, str]:
    """Draw the choice of runs to review. Returns them, and a key that changes when they do."""
    model, uploaded = view.model, None
    bar = st.container(horizontal=True, vertical_alignment="center")
    if not view.presenting:
        with bar, look.menu("Load", "load-runs", 480, ":material/upload:")[0]:
            file = files.uploader(view.space, _SLOT, "New runs to review, with the model's sensor columns")
            try:
                if file is not None:
                    loaded, reading = files.read(view.space, _SLOT, file, read_cells)
                    show.notices(loaded.layout.notices)
                    key = f"{file.stamp} {reading}"
                    uploaded = view.memo("uploaded-runs", lambda: _observed(view, loaded.table), key), key
            except InputError as error:
                show.error(error)
        if file is not None and uploaded is None:
            st.error("The file of new runs cannot be used. Open Load to see why.")
    if uploaded is None and view.is_sample:
        uploaded = _sample_runs(view), NEW
    options = [NEW, TRAINING] if uploaded else [TRAINING]
    if _has_changed(view, "file", uploaded and uploaded[1]):
        view.inputs.set({RUNS: options[0]})
    with bar:
        chosen = view.inputs.choice(
            RUNS, "Runs", options, options[0], st.segmented_control, label_visibility="collapsed"
        )
    if uploaded and chosen == NEW:
        return uploaded
    return view.memo("training-runs", lambda: quality.training_runs(model)), TRAINING


def runs_in_use(view: View) -> Runs:
    """The runs chosen at the top of the page; the sample's new ones when a story step shows a tab alone."""
    return view.inputs.private.get("runs") or _sample_runs(view)


def _sample_runs(view: View) -> Runs:
    return view.memo("sample-runs", lambda: quality.new_runs(view.model, read_table(NEW_RUNS)))


def _observed(view: View, table: pd.DataFrame) -> Runs:
    if len(table) > _MOST_RUNS:
        raise InputError(
            f"The queue holds {_MOST_RUNS:,} runs, and the file has {len(table):,}. Use the Batch tab."
        )
    return quality.new_runs(view.model, table)


def _has_changed(view: View, name: str, value: object) -> bool:
    """Whether `value` differs from the last rerun's. A link or a story step starts afresh, and keeps its inputs."""
    changed = bool(view.inputs.private.get(name, value) != value)
    view.inputs.private[name] = value
    return changed


def _choose_run(view: View, runs: Runs) -> int:
    names = runs.names

    def known(name: str) -> str:
        if name not in names:
            raise ValueError(name)
        return name

    first = names[quality.least_sure(runs)]
    name = view.inputs.get(RUN, first, known)
    if name not in names:
        view.inputs.set({RUN: (name := first)})
    # Of very many runs, the list offers those that a reviewer is likeliest to want.
    listed = {*np.argsort(runs.masses.max(axis=1))[:_MOST_LISTED], names.get_loc(name)}
    st.selectbox("Run", names[sorted(listed)], label_visibility="collapsed", **view.inputs.bind(RUN, name))
    return int(names.get_loc(name))


@st.fragment
def answer(view: View) -> None:
    """A fragment, so that moving a reading leaves the tabs below alone."""
    model, schema = view.model, view.model.schema_
    left, right = st.columns([2, 5], gap="medium")
    with left:
        runs, key = choose_runs(view)
        row = st.container(horizontal=True, vertical_alignment="center")
    view.inputs.private["runs"] = runs
    if _has_changed(view, "listed", key):
        st.rerun()  # The queue lists these runs too.
    with row:
        at = _choose_run(view, runs)
        typed = view.typing()
    original = runs.readings[at]
    recorded = dict(zip(schema.names, original, strict=True))
    if _has_changed(view, "shown", (key, at)):
        view.inputs.set(recorded)
    readings = np.array(
        [view.inputs.value(column, recorded[column.name], optional=True) for column in schema.columns]
    )
    edited = not np.array_equal(readings, original, equal_nan=True)
    run = model.runs_from(runs.names[[at]], readings[None]) if edited else runs.only(at)
    view.inputs.private["run"] = run
    masses = quality.mass_table(model, run, 0)
    with right:
        _verdict(view, run, edited)
        evidence, sensors = st.columns([4, 5])
    with evidence:
        show.chart(quality.masses_figure(masses), "masses")
    with left:
        order = np.argsort(-model.novelty_.influence, kind="stable")
        columns = [schema.columns[number] for number in order]
        view.inputs.columns(columns, original[order].tolist(), optional=True, typed=typed, height=410)
        view.offer_reset(recorded)
    view.inputs.let_answer_paint()
    with right:
        _reasons(view, run, masses, sensors)
    view.inputs.update_address()  # A fragment's rerun never reaches the end of the page, where the frame does this.


def present(view: View) -> Section:
    """The run on show, for the report."""
    run = view.inputs.private.get("run")
    return view.study.highlight(view.model) if run is None else quality.run_section(view.model, run)


def _verdict(view: View, run: Runs, edited: bool) -> None:
    verdict = quality.verdict(view.model, run)
    badges = {literal(verdict.status): _COLOURS[verdict.tone]}
    show.headline(verdict.title, badges | ({"Readings changed": "gray"} if edited else {}))
    st.markdown(literal(verdict.text))
    with st.container():
        show.notices(verdict.notices)


def _reasons(view: View, run: Runs, masses: pd.DataFrame, sensors: DeltaGenerator) -> None:
    model = view.model
    standouts = quality.standouts(model, run.readings[0], 6)
    with sensors:
        show.chart(quality.standouts_figure(standouts), "standouts")
    steps = quality.fusion_steps(model, run, 0)
    show.table(steps, shares=steps.columns, row_height=28)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f"Conflict: **{run.conflict[0]:.0%}**",
            help="The share of the SVMs' joint mass that falls on different grades. "
            "It is high when they disagree, and also when they agree but are vague.",
            width="content",
        )
        for name, table in (("Masses", masses), ("Sensors", standouts), ("Steps", steps)):
            show.download(table, name, f"numbers-run-{name}", name)
