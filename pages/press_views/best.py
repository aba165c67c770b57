"""The best design within the limits, bounds and locks."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core.errors import Notice
from core.performance import Aim, BestDesign, Bounds, best_design, caveats, judge
from core.study import Progress
from core.tables import Column
from pages import live
from pages.press_views import View
from pages.press_views.inputs import load, set_end
from pages.press_views.verdict import results
from pages.shared import work


def _question(view: View) -> tuple[object, ...]:
    """All that the search depends on. It is not started again for a slider that it is free to move."""
    brief = view.brief
    return brief.settings(), brief.aimed(view.model), brief.bounds, brief.locks, _start(view).tobytes()


def _start(view: View) -> np.ndarray:
    model, design = view.model, view.brief.values(view.model)
    searched = [at for at in model.acting if model.schema_.names[at] not in view.brief.locks]
    design[searched] = model.start_[searched]
    return model.follow(design)[0]


def _search(view: View) -> Callable[[Progress], BestDesign]:
    model, brief, start = view.model, view.brief, _start(view)
    box, aim = brief.box(model), brief.aimed(model)
    bounds = {name: box[name] for name in brief.bounds}
    bounds |= {name: (start[model.schema_.names.index(name)],) * 2 for name in brief.locks}
    return partial(best_design, model, aim.response, aim.goal, start, bounds, 0)


def best(view: View) -> None:
    """The search starts by itself, and runs in the background because a wide model takes seconds."""
    place = st.container()
    view.on_request("best", "Search again", _search(view), *_question(view), at_once=True)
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


def _aims(view: View) -> live.Node:
    model = view.model
    aim, names = view.brief.aimed(model), list(model.regressors_)
    aims = [*(Aim(name, goal) for name in names for goal in ("highest", "lowest")), Aim(names[0], "safest")]
    offered = {f"Aim for {each}": each for each in aims}
    return live.select(
        "aim", "Goal", offered, f"Aim for {aim}", lambda new: view.edit("the goal", aim=new), labelled=False
    )


@live.part
def outcome(view: View) -> live.Content:
    """The goal, what was found, and a row for each variable."""
    model, design = view.model, view.brief.values(view.model)
    job = work.find(view.space, "best", (view.version.id, _question(view)))
    found: BestDesign | None = job.result if job and job.done and not (job.error or job.stopped) else None
    told: live.Content = live.caption("The search follows when you let go.") if job is None else None
    actions: live.Content = None
    if found and not found.within_data:
        found, told = (
            None,
            live.notices(
                [
                    Notice(
                        "outside", "No design with these locks and bounds lies within the data. Loosen them."
                    )
                ]
            ),
        )
    elif found:
        judged = judge(model, found.design)
        title = live.heading("The best design found" + (" meets every limit" if model.has_limits else ""))
        closest = Notice("closest", "No design found is sure to meet every limit. This one comes closest.")
        others = [notice for notice in caveats(model, judged) if notice not in model.caveats]
        told = live.node(
            "div",
            title if found.meets_limits else live.notices([closest]),
            results(judged),
            live.notices(others),
        )
        table = pd.concat([model.schema_.decode(found.design), judged.table(pd.RangeIndex(1))], axis=1)
        actions = [
            live.button("Move the sliders there", partial(load, view, found.design), look="primary"),
            live.download(table, "best design"),
        ]
    rows = []
    for at in model.free:
        column = model.schema_.columns[at]
        lock = live.checkbox(
            f"lock.{column.name}",
            column.name,
            column.name in view.brief.locks,
            partial(_lock, view, column.name),
        )
        there = live.strong(column.show(found.design[at])) if found else None
        rows.append([lock, there, column.show(design[at]), *bound_boxes(view, column)])
    return [
        live.row(_aims(view), actions),
        told,
        live.grid(["Tick to lock at this design's value", "Best", "This design", "Lowest", "Highest"], rows),
        live.caption("Designs are judged by the bad end of their interval, and only where there is data."),
    ]
