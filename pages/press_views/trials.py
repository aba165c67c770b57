"""The loop: choose trials, print their sheet, enter the results, and update."""

import io
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core import records
from core.brief import values_of
from core.errors import InputError, Notice
from core.performance import (
    PerformanceBrief,
    PerformanceModel,
    Plan,
    Problem,
    Trial,
    best_so_far,
    broken_by,
    figures,
    judge,
    numbered,
    outlook,
    planned,
    printable,
    read_designs,
    run_sheet,
    setting,
    suggest,
)
from core.store.record import Table
from core.study import Progress
from core.tables import read_cells
from core.wording import rounded
from pages import live
from pages.live.blocks import csv_bytes
from pages.press_views import View, plans
from pages.press_views.best import finished, question
from pages.shared import files, fits
from pages.shared.source import Source

_MOST_DRAWN, _MOST_TYPED = 1000, 60


@dataclass(frozen=True)
class _Proposal:
    """Runs to make, or the reason why there are none. `designs` are the runs encoded, if they are this product's."""

    runs: pd.DataFrame | None
    designs: np.ndarray | None = None
    notices: tuple[Notice, ...] = ()
    outlook: str = ""


def _numbered(runs: pd.DataFrame, model: PerformanceModel, waiting: int) -> pd.DataFrame:
    """On from the data's rows, so that a filled-in sheet is never taken for a correction of earlier runs."""
    return numbered(runs, len(model.row_numbers_) + waiting + 1)


def _propose(
    problem: Problem, plan: Plan, pending: np.ndarray, listed: Table | np.ndarray, progress: Progress
) -> _Proposal:
    model = problem.model
    try:
        if plan.kind not in ("goal", "list"):
            runs = planned(problem, plan)
            own = {*model.schema_.names} <= {*runs.columns} and not model.encode(runs).unseen.any()
            runs = _numbered(runs, model, len(pending)) if own else runs
            breaks = "; ".join(broken_by(problem, runs))
            text = f"This kind of plan cannot keep to {breaks}. An optimal plan can."
            return _Proposal(
                runs, model.encode(runs).values if own else None, (Notice("breaks", text),) if breaks else ()
            )
        candidates = None
        if plan.kind == "list":
            candidates = (
                read_designs(model, records.read(listed, read_cells).table)
                if isinstance(listed, Table)
                else listed
            )
            if not len(candidates):
                raise InputError("Upload a list of candidates below, or add some under Candidates.")
        found = suggest(problem, plan.count, pending, candidates, progress=progress)
    except InputError as error:
        return _Proposal(None, notices=(Notice("no_plan", str(error)),))
    runs = _numbered(model.schema_.decode(found.designs), model, len(pending))
    if candidates is not None:
        runs.insert(0, "Place in the list", found.chosen + 1, allow_duplicates=True)
    return _Proposal(runs, found.designs, outlook=outlook(found))


def _question(view: View) -> tuple[object, ...]:
    brief = view.brief
    listed = (view.record.files.get("pool"), brief.candidates) if brief.plan.kind == "list" else None
    return *question(view), brief.plan, [each.design for each in brief.trials], listed


def trials(view: View) -> None:
    """The trials are chosen in the background, and again whenever the brief changes."""
    model, brief, place = view.model, view.brief, st.container()
    kept = model.reconcile(
        np.reshape(
            [values_of(model.schema_, each.design) for each in brief.candidates], (-1, len(model.start_))
        )
    )[0]
    job = partial(
        _propose, brief.problem(model), brief.plan, brief.pending(model), view.record.files.get("pool", kept)
    )
    # On a thread: it takes under a second, and a worker would have to import this page.
    view.on_request("trials", "Choose again", job, *_question(view), at_once=True, quick=True)
    with place:
        loop(view)
    if view.presenting:
        return
    if brief.plan.kind == "list":
        files.Slot.working(view.source, "pool").uploader("The list to choose from, a row a design")
    files.uploader(view.source, "results", "Upload results: the run sheet, filled in", partial(_upload, view))


def _upload(view: View, name: str, content: bytes) -> None:
    cells = read_cells(io.BytesIO(content)).table
    measured = ~np.isnan(view.model.measured.encode(cells).values).all(axis=1)
    if not measured.any():
        raise InputError(f"No row of {name} has a result yet.")
    fits.start(view.source, partial(records.update, view.opened, cells[measured], name))


def _sheet_buttons(view: View, runs: pd.DataFrame, name: str) -> live.Content:
    brief = view.brief
    title = f"Run sheet: {view.record.title}" if view.record.title else "Run sheet"
    lines = [f"Goal: {'; '.join(map(str, brief.goals))}."] if brief.goals else []
    return [
        live.file_button("Sheet to print", f"{name}.html", partial(printable, runs, title, lines)),
        live.file_button(f"Download the {len(runs)} runs", f"{name}.csv", partial(csv_bytes, runs)),
    ]


def _change_trial(
    view: View, trial: Trial, at: int, response: str | None, value: float | None = None
) -> None:
    """Set one result of the brief's trial number `at` or, without a response, remove the trial."""

    def make(brief: PerformanceBrief) -> PerformanceBrief:
        listed = list(brief.trials)
        for place, each in enumerate(listed):
            if place == at and each.design == trial.design:
                results = {
                    name: cell
                    for name, cell in (each.results | {response or "": value}).items()
                    if cell is not None
                }
                listed[place : place + 1] = [replace(each, results=results)] if response else []
                break
        return replace(brief, trials=tuple(listed))

    view.change("the trials", make)


def _update(view: View) -> None:
    """From the draft as it stands, since the last result may arrive together with the click."""
    view = View.of(Source.of(view.study, view.space, view.source.name))
    model, waiting = view.model, view.brief.under_way(view.model)
    typed = [at for at, trial in enumerate(waiting) if trial.results]
    if not typed:
        raise InputError("Type a result beside a trial first.")
    cells = run_sheet(model, view.brief.pending(model)[typed])
    for name in model.regressors_:
        cells[name] = [waiting[at].results.get(name, np.nan) for at in typed]
    cells = cells.astype("str").fillna("")
    cells.attrs["decimal"] = "."
    fits.start(view.source, partial(records.update, view.opened, cells, "the trials"))


def _under_way(view: View) -> live.Content:
    model, brief = view.model, view.brief
    if not (waiting := brief.under_way(model)):
        return None
    designs = brief.pending(model)
    sheet = _numbered(run_sheet(model, designs), model, 0)
    rows: list[list[live.Content]] = []
    for number, (trial, design) in enumerate(zip(waiting[:_MOST_TYPED], designs, strict=False), 1):
        change = partial(
            _change_trial, view, trial, next(at for at, each in enumerate(brief.trials) if each is trial)
        )
        boxes = [
            live.number_box(
                f"result.{number}.{name}",
                f"{name} of run {number}",
                trial.results.get(name),
                partial(change, name),
                "",
            )
            for name in model.regressors_
        ]
        cross = live.button(
            "×", partial(change, None), key=f"drop.{number}", look="clear", hint="Remove this trial"
        )
        cells = map(setting, model.schema_.columns, design)
        rows.append([live.node("span.line", cross, str(sheet.index[number - 1])), *boxes, *cells])
    actions = live.row(
        live.heading("Under way: type the results"),
        live.button(
            "Update with the results",
            partial(_update, view),
            look="primary",
            rerun=True,
            disabled=fits.running(view.source),
        ),
        _sheet_buttons(view, sheet, "trials-under-way"),
        live.button("Remove all", partial(view.edit, "the trials", trials=()), look="quiet"),
    )
    more = live.caption(f"The first {_MOST_TYPED} of {len(waiting)}.") if len(waiting) > _MOST_TYPED else None
    return [actions, live.grid(["Run", *model.regressors_, *model.schema_.names], rows), more]


def _expected(view: View, runs: pd.DataFrame, designs: np.ndarray) -> pd.DataFrame:
    """The runs, led by their formulas and predictions."""
    judged = judge(view.model, designs)
    rows = [
        judged.formulas(at) | {f"Expected {name}": judged.numbers(name, at)[0] for name in judged.responses}
        for at in range(len(runs))
    ]
    return pd.concat([pd.DataFrame(rows, runs.index), runs], axis=1)


def _chart(view: View, proposal: _Proposal | None) -> live.Content:
    model, brief = view.model, view.brief
    if brief.plan.kind in ("goal", "list"):
        table = view.memo("best so far", partial(best_so_far, brief.problem(model)), question(view))
        best = table["best"].iloc[-1]
        words = "No trial has met every limit yet."
        if not np.isnan(best):
            place = f"trial {table['best'].eq(best).idxmax():,} of {len(table):,}"
            words = f"The best so far is {table.columns.name} {rounded(best)}, in {place}."
        told = [live.text(live.strong(words)), live.text(proposal.outlook if proposal else None)]
        chart = view.memo("progress", lambda: live.chart(figures.progress_figure(table)), question(view))
        return live.columns(
            chart, [told, plans.ranges(view), live.download(table, "best so far")], widths=(6, 1)
        )
    if proposal is None or proposal.runs is None:
        return plans.ranges(view)
    runs, known = proposal.runs, None
    if proposal.designs is not None:
        known = view.memo("known", partial(model.schema_.decode, model.designs[:_MOST_DRAWN]))
    order = runs.columns if known is None else [model.schema_.names[at] for at in model.free]
    names = [name for name in order if runs[name].nunique() > 1 and name != "Block"] or list(order)
    return live.columns(
        live.chart(figures.plan_figure(runs, known, names[0], names[1 % len(names)])), plans.ranges(view)
    )


@live.part
def loop(view: View) -> live.Content:
    """Trials under way come first, since their results are what the page waits for."""
    model, proposal = view.model, finished(view, "trials", *_question(view))
    actions: live.Content = None
    table: live.Content = live.caption("Choosing…") if proposal is None else None
    if proposal and (runs := proposal.runs) is not None:
        sheet, shown, designs, start = runs, runs, proposal.designs, None
        if designs is not None:
            sheet = runs.assign(**dict.fromkeys(model.regressors_, np.nan))
            begin = partial(view.change, "the trials", lambda brief: brief.starting(model, designs))
            start = live.button(
                "Start these trials", begin, look="plain" if view.brief.under_way(model) else "primary"
            )
            if proposal.outlook:
                shown = view.memo("expected", partial(_expected, view, runs, designs), _question(view))
        actions = [start, _sheet_buttons(view, sheet, "run-sheet")]
        table = live.table(shown, exact=True)
    parts = [table, _chart(view, proposal)]
    return [
        _under_way(view),
        live.row(plans.controls(view), actions),
        live.notices(proposal.notices if proposal else ()),
        parts if view.brief.plan.kind in ("goal", "list") else parts[::-1],
    ]
