"""The runs at hand, and those of them that go to a person."""

from contextlib import suppress
from functools import partial

import streamlit as st

from core import quality
from core.errors import InputError
from core.quality import NEW_RUNS, OpenRun, Runs
from core.store import Part
from core.store.record import Table
from core.tables import read_cells, read_table
from pages import live
from pages.quality_views import View, reviewing, run
from pages.shared import files, look, show

NEW, TRAINING = "New runs", "Training runs"
_RUNS = "runs"
_MOST_RUNS, _MOST_LISTED = 50_000, 200


def _slot(view: View) -> files.Slot:
    return files.Slot.working(view.source, _RUNS)


def _uploaded(view: View, file: Table) -> Runs | str:
    """The file's runs, or why it has none. A refusal is remembered too, so that a drag never reads the file."""

    def observe() -> Runs | str:
        try:
            table = _slot(view).loaded(file, read_cells).table
            if len(table) > _MOST_RUNS:
                return f"The queue holds {_MOST_RUNS:,} runs, and the file has {len(table):,}. Use Batch, under Data."
            return quality.new_runs(view.model, table)
        except InputError as error:
            return str(error)

    return view.memo("uploaded runs", observe, file)


def _offered(view: View) -> dict[str, Runs]:
    """The sets of runs to choose from. The first is in use until the user chooses."""
    offered = {TRAINING: view.memo("training runs", partial(quality.training_runs, view.model))}
    if (file := _slot(view).table) and isinstance(uploaded := _uploaded(view, file), Runs):
        return {NEW: uploaded} | offered
    if view.is_sample:
        with suppress(InputError):  # Refitted on other columns, it no longer reads the sample's runs.
            offered[NEW] = view.memo(
                "sample runs", lambda: quality.new_runs(view.model, read_table(NEW_RUNS))
            )
    return offered


def _in_use(view: View) -> tuple[str, Runs]:
    offered = _offered(view)
    name = view.shown(_RUNS, list(offered), next(iter(offered)))
    return name, offered[name]


def _open(view: View, runs: Runs, name: str) -> None:
    if name not in runs.names:
        raise InputError(f"There is no run '{name}' among these {len(runs.names):,}. Check its name.")
    chosen = OpenRun.of(view.model, runs, int(runs.names.get_loc(name)))
    view.change("opening a run", lambda brief: brief.opening(chosen))


def _use(view: View, name: str, runs: Runs) -> None:
    view.show(_RUNS, name)
    waiting = reviewing.Desk.of(view, runs, name, object()).waiting
    _open(view, runs, waiting[0] if len(waiting) else runs.names[quality.least_sure(runs.masses)])


def chooser(view: View) -> live.Content:
    """The list of runs, or a box for a name where they are too many."""
    runs, name = _in_use(view)[1], view.brief.run.name
    opening = partial(_open, view, runs)
    if len(runs.names) <= _MOST_LISTED:
        control = live.select(
            "run", "Run", runs.names.tolist(), name, opening, placeholder=name, labelled=False
        )
    else:
        control = live.text_box("run", "Its name", name, lambda typed: opening(typed.strip()))
    reset = partial(view.edit, "Reset", design={})
    return [
        control,
        live.button("Reset its readings", reset, look="quiet", disabled=not view.brief.changes()),
    ]


@live.part
def choice(view: View) -> live.Content:
    """Which runs the queue and the list hold."""
    offered = {name: partial(_use, view, name, runs) for name, runs in _offered(view).items()}
    return live.options(_RUNS, "Runs", offered, _in_use(view)[0], lambda use: use(), labelled=False)


@live.part
def queue(view: View) -> live.Content:
    """The runs to review, and the open one beside them."""
    name, runs = _in_use(view)
    desk = reviewing.Desk.of(view, runs, name, _slot(view).table)
    return live.columns(
        reviewing.listing(view, desk),
        [
            reviewing.grading(view, desk),
            reviewing.progress(view, desk),
            run.chances(view),
            run.standouts(view, 3),
        ],
    )


def _load(view: View) -> None:
    slot = _slot(view)

    def take(name: str, data: bytes) -> None:
        slot.keep("the upload", file := Table(name, Part.of(data)))
        if isinstance(runs := _uploaded(view, file), Runs):
            _use(view, NEW, runs)

    if slot.table is None:
        files.uploader(view.source, _RUNS, "A row a run, with the model's sensor columns", take)
        show.download(view.model.schema_.example(), "runs template", "runs-template", "A template")
        return
    slot.uploader("")
    with suppress(InputError):  # `draw` shows it, also while this menu is closed.
        show.notices(slot.read(slot.table, read_cells).layout.notices)


def draw(view: View) -> None:
    """The view, with the means to load a file of new runs."""
    with st.container(horizontal=True, vertical_alignment="center"):
        choice(view, width="content")
        if not view.presenting:
            with look.menu("Load new runs", "load-runs", 480, ":material/upload:")[0]:
                _load(view)
    if (file := _slot(view).table) and isinstance(problem := _uploaded(view, file), str):
        show.error(f"{file.name} cannot be used. {problem}")
    queue(view)
