"""A plan of trials to download."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.performance import Bounds, PerformanceBrief, figures, fill_gaps, plan_experiments
from pages import live
from pages.live.blocks import csv_bytes
from pages.press_views import View
from pages.press_views.best import bound_boxes

_KINDS = {"Fill the gaps in the data": "gaps", "From bounds alone": "factors"}
_MOST_DRAWN = 1000
Factors = tuple[tuple[str, Bounds], ...]


def _edit(view: View, **fields: Any) -> None:
    view.change("the plan", lambda brief: replace(brief, plan=replace(brief.plan, **fields)))


def _factors(view: View) -> Factors:
    """Those that the user listed or, until they do, the model's."""
    own = tuple((name, Bounds(*ends)) for name, ends in view.brief.box(view.model).items())
    return view.brief.plan.factors or own


def _change_factor(view: View, at: int, part: str, value: Any) -> None:
    """Change a factor's name or one of its ends. The row after the last is a new factor, and no name removes one."""

    def make(brief: PerformanceBrief) -> PerformanceBrief:
        factors = list(brief.plan.factors or _factors(view))
        name, ends = factors[at] if at < len(factors) else ("", Bounds())
        changed = (value.strip(), ends) if part == "name" else (name, replace(ends, **{part: value}))
        factors[at : at + 1] = [changed] if changed[0] else []
        return replace(brief, plan=replace(brief.plan, factors=tuple(factors)))

    view.change("the plan", make)


def _factor_rows(view: View) -> list[list[live.Content]]:
    rows: list[list[live.Content]] = []
    for at, (name, ends) in enumerate([*_factors(view), ("", Bounds())]):
        change = partial(_change_factor, view, at)
        box = live.text_box(
            f"factor.{at}",
            f"Variable {at + 1}",
            name,
            partial(change, "name"),
            placeholder="Add a variable",
            labelled=False,
        )
        numbers = [
            live.number_box(
                f"factor.{end}.{at}", f"{label} {name}", getattr(ends, end), partial(change, end), ""
            )
            if name
            else None
            for end, label in (("low", "Lowest"), ("high", "Highest"))
        ]
        rows.append([box, *numbers])
    return rows


def _planned(view: View) -> pd.DataFrame:
    model, plan = view.model, view.brief.plan
    if plan.kind == "gaps":
        return fill_gaps(model, plan.runs, view.brief.box(model))
    bounds = {name: ends.within(np.nan, np.nan) for name, ends in _factors(view)}
    if len(bounds) < len(_factors(view)):
        raise InputError("Each variable needs a name of its own.")
    if lacking := [name for name, ends in bounds.items() if np.isnan(ends).any()]:
        raise InputError(f"Give '{lacking[0]}' a lowest and a highest value.")
    return plan_experiments(bounds, plan.runs)


@live.part
def trials(view: View) -> live.Content:
    """A maximin Latin hypercube, beside its bounds."""
    model, plan = view.model, view.brief.plan
    chosen = next(label for label, kind in _KINDS.items() if kind == plan.kind)
    controls = [
        live.options("plan", "Plan", _KINDS, chosen, lambda kind: _edit(view, kind=kind), labelled=False),
        live.number("runs", "Runs", plan.runs, lambda runs: _edit(view, runs=round(runs or plan.runs))),
    ]
    if plan.kind == "gaps":
        columns = (model.schema_.columns[at] for at in model.free)
        rows = [[each.name, *bound_boxes(view, each)] for each in columns if not each.levels]
        note = "The best design keeps to these bounds too."
    else:
        rows, note = (
            _factor_rows(view),
            "Rename or add variables to plan for any product. An empty name removes one.",
        )
    bounds = [live.grid(["Variable", "Lowest", "Highest"], rows), live.caption(note)] if rows else None
    try:
        planned = view.memo("plan", partial(_planned, view), plan, view.brief.bounds)
    except InputError as error:
        return [live.row(controls), live.columns(live.notices([Notice("no_plan", str(error))]), bounds)]
    names, known = list(planned.columns), None
    if plan.kind == "gaps":
        names = [model.schema_.names[at] for at in model.free]
        known = view.memo("known", partial(model.schema_.decode, model.designs[:_MOST_DRAWN]))
    chart = live.chart(figures.plan_figure(planned, known, names[0], names[1 % len(names)]))
    download = live.file_button(
        f"Download the {plan.runs} runs",
        "experiment-plan.csv",
        partial(csv_bytes, planned),
        primary=True,
    )
    return [live.row(controls, download), live.columns(chart, bounds), live.table(planned, exact=True)]
