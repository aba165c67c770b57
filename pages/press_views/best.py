"""The brief, and the best designs within it."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from core.errors import InputError, Notice
from core.performance import (
    BestDesigns,
    Bounds,
    Problem,
    best_designs,
    cost_of_caution,
    designs_table,
    doubts,
    figures,
    goal_values,
    judge,
    setting,
)
from core.study import Progress
from core.tables import Column
from core.wording import rounded
from pages import live
from pages.press_views import View, wishes
from pages.press_views.inputs import load, set_end
from pages.shared import work


def question(view: View) -> tuple[object, ...]:
    """All that a search depends on. It is not started again for a slider that it is free to move."""
    brief = view.brief
    return brief.settings(), brief.bounds, brief.locks, brief.problem(view.model).current.tobytes()


def finished(view: View, name: str, *depends_on: object) -> Any:
    """What a job of `View.on_request` has returned, or None."""
    job = work.find(view.space, name, (view.version.id, depends_on))
    return job.result if job and job.done and not (job.error or job.stopped) else None


def best(view: View) -> None:
    """The search starts by itself, and runs in the background because a wide model takes seconds."""
    place, problem = st.container(), view.brief.problem(view.model)

    def search(progress: Progress) -> BestDesigns | str:
        try:
            return best_designs(problem, 0, progress)
        except InputError as error:
            return str(error)

    view.on_request("best", "Search again", search, *question(view), at_once=True)
    with place:
        outcome(view)


def bound_boxes(view: View, column: Column) -> list[live.Content]:
    """A variable's lowest and highest value. An empty box stands for the end of the data."""
    if column.levels:
        return [None, None]
    ends = view.brief.bounds.get(column.name, Bounds())
    return [
        live.number_box(
            f"bound.{end}.{column.name}",
            f"{label} {column.name}",
            getattr(ends, end),
            partial(set_end, view, "bounds", column.name, end),
            column.show(getattr(column, end)),
        )
        for end, label in (("low", "Lowest"), ("high", "Highest"))
    ]


def _lock(view: View, name: str, locked: bool) -> None:
    view.change(
        f"the lock on {name}",
        lambda brief: replace(
            brief, locks=(*(each for each in brief.locks if each != name), *([name] if locked else []))
        ),
    )


def _card(view: View, problem: Problem, kind: str, design: np.ndarray) -> live.Node:
    """The goal's value, and each response against its limits."""
    judged, aim = judge(view.model, design), problem.aims[0]
    lines = []
    for name in judged.limits:
        (value, low, high), chance = judged.numbers(name), judged.probability(name)
        lines.append(
            f"{name}: {value} ({low} to {high})" + (f", {chance} likely within limits" if chance else "")
        )
    lines += [f"{name}: {text}" for name, text in judged.formulas().items() if name != aim.of]
    figure = [f"{aim.of} {rounded(each['prediction'][0])}" for each in goal_values(problem, design)]
    title = {
        "Sure": "Sure to work" if view.model.has_limits else "Best at its worst",
        "Bolder": "Bolder, to try",
    }
    button = live.button(
        f"Load the {kind.lower()} design",
        partial(load, view, design[0]),
        look="primary" if kind == "Sure" else "plain",
    )
    head = live.row(live.badge(title[kind], "green" if kind == "Sure" else "orange"), live.strong(figure))
    trial = live.button(
        "Try it",
        partial(view.change, "the trials", lambda brief: brief.starting(view.model, design)),
        key=f"try-{kind}",
        disabled=any(np.allclose(row, design[0]) for row in view.brief.pending(view.model)),
        hint="Put it among the trials under way, in Next trials",
    )
    return live.node(
        "div.card",
        head,
        live.node("div", [live.caption(line) for line in lines]),
        live.row(button, trial),
        style="flex:1 1 14rem;gap:.35rem",
    )


def _pick(view: View, designs: np.ndarray, point: Any) -> None:
    if type(point) not in (int, float) or point not in range(len(designs)):
        raise InputError("That design is no longer on the chart.")
    load(view, designs[int(point)])


def _trade_off(view: View, problem: Problem, kinds: dict[str, np.ndarray]) -> live.Content:
    designs = np.vstack(list(kinds.values()))
    fronts = view.memo(
        "fronts", lambda: {kind: goal_values(problem, rows) for kind, rows in kinds.items()}, question(view)
    )
    here = goal_values(problem, view.brief.values(view.model)[None])
    rows: list[list[live.Content]] = []
    for kind, goals in fronts.items():
        for at, design in enumerate(kinds[kind]):
            button = live.button(f"{kind} {at + 1}", partial(load, view, design), look="quiet")
            rows.append([button, *(rounded(each["prediction"][at]) for each in goals)])
    table = live.grid(["Design", *(str(each.columns.name) for each in here)], rows)
    if len(here) < 2:
        return table
    chart = live.chart(figures.trade_off_figure(fronts, here), partial(_pick, view, designs), key="trade-off")
    return [chart, live.more("These designs as a list", table)]


def _variables(view: View, kinds: dict[str, np.ndarray]) -> live.Node:
    model, rows = view.model, []
    design = view.brief.values(model)
    for at in [*model.free, *(each.column for each in model.dependents_)]:
        column = model.schema_.columns[at]
        lock = live.checkbox(
            f"lock.{column.name}",
            column.name,
            column.name in view.brief.locks,
            partial(_lock, view, column.name),
        )
        found = [live.strong(setting(column, each[0, at])) for each in kinds.values()]
        if at in model.free:
            rows.append([lock, *found, column.show(design[at]), *bound_boxes(view, column)])
        else:
            rows.append([f"{column.name} (set by the others)", *found, column.show(design[at]), None, None])
    return live.grid(["Tick to lock", *kinds, "Now", "Lowest", "Highest"], rows)


@live.part
def outcome(view: View) -> live.Content:
    """The brief beside what was found, and a row for each variable."""
    model, kinds = view.model, {}
    found: BestDesigns | str | None = finished(view, "best", *question(view))
    told: live.Content = live.caption("Searching…")
    if isinstance(found, str):
        told = live.node("p.error", found, role="alert")
    elif found:
        problem = view.brief.problem(model)
        kinds = found.kinds
        words = view.memo("caution", partial(cost_of_caution, problem, found), question(view))
        caution: live.Content = (
            live.text(words) if len(found.sure) else live.notices([Notice("unsure", words)])
        )
        files = [
            live.download(partial(designs_table, model, rows), f"{kind} design", kind)
            for kind, rows in kinds.items()
        ]
        if len(problem.aims) > 1:
            told, kinds = [_trade_off(view, problem, kinds), live.row(caution if words else None, files)], {}
        else:
            cards = [_card(view, problem, kind, rows) for kind, rows in kinds.items()]
            told = [
                live.node("div.row", cards, style="align-items:stretch"),
                live.row(caution if words else None, files),
            ]
        told = [told, live.notices(view.memo("doubts", partial(doubts, model, found), question(view)))]
    return live.columns(wishes.editor(view), [told, _variables(view, kinds)], widths=(1, 6))
