"""The tabs that choose among designs: given candidates, or the best that a search finds."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from pages.shared.drafts import edited

from core.performance import (
    CANNOT_TELL,
    FAILS,
    MOST_CANDIDATES,
    BestDesign,
    Goal,
    Judgement,
    best_design,
    figures,
    judge,
    read_candidates,
)
from core.study import Progress
from core.tables import load_table
from pages.press_views import state
from pages.shared import files, show
from pages.shared.show import literal
from pages.shared.view import View

_GOALS: dict[str, Goal] = {"Highest": "highest", "Lowest": "lowest", "Widest margin to the limits": "safest"}


def candidates(view: View) -> None:
    """Typed or uploaded designs, as intervals against the limits."""
    model, schema, name = view.model, view.model.schema_, state.response(view)
    results, editing = st.container(), st.container()
    listed, file = (
        model.candidates_,
        files.uploader(view.space, "compared", "Or upload candidates, a row each"),
    )
    if file is not None:
        listed = read_candidates(model, files.read(view.space, "compared", file, load_table)[0].table)
    elif listed is None:
        listed = schema.decode(model.start_).set_axis(["Typical"])
    listed = schema.decode(model.without_implied(model.encode(listed).values)).set_axis(listed.index)
    label = "Candidate" + " " * sum(each.startswith("Candidate") for each in schema.names)
    # A variable that follows others shows only where a file states something else for it.
    stated = [each.column for each in model.dependents_ if listed.iloc[:, each.column].notna().any()]
    typed = [schema.columns[at] for at in (*model.free, *stated)]
    settings: dict[str, Any] = {
        column.name: st.column_config.SelectboxColumn(options=column.levels)
        for column in typed
        if column.levels
    }
    with editing:
        st.markdown("**Change a cell, or add a row at the foot**")
        table = listed[[column.name for column in typed]].rename_axis(label).reset_index()
        table = edited(
            view, "candidates", table, file and file.stamp, num_rows="dynamic", column_config=settings
        )
    table = table.dropna(how="all").head(MOST_CANDIDATES)
    judgement = judge(model, np.vstack([model.encode(table).values, state.design(view)]))
    labels = [str(cell) if pd.notna(cell) else f"Row {at}" for at, cell in enumerate(table[label], 1)]
    names = pd.Index([*labels, "This design"], name="Candidate")
    with results:
        left, right = st.columns(2)
        with left:
            judged = judgement.of(name).assign(verdict=judgement.verdict).set_axis(names)
            title = ""
            if len(judgement.responses) > 1 and model.has_limits:
                title = f"{100 * model.level_:g}% intervals, with each verdict over all limits"
            chart = figures.verdict_figure(judged, name, model.limits[name], model.level_, title)
            show.chart(chart, "candidates-chart")
        with right:
            show.table(_summary(judgement, name).set_axis(names))
            show.download(judgement.table(names), "candidates", "candidates-numbers")


def _summary(judgement: Judgement, response: str) -> pd.DataFrame:
    """The verdict over all limits and one response's numbers. Among several, those that stand in the way are named."""
    rows = []
    for at, verdict in enumerate(judgement.verdict):
        row = {"Verdict": verdict, "Because of": ""}
        row |= zip(("Prediction", "Low", "High"), judgement.numbers(response, at), strict=True)
        if len(judgement.responses) == 1:
            row["Probability"] = judgement.probability(response, at)
        elif verdict in (FAILS, CANNOT_TELL):
            causes = (
                name for name, results in judgement.responses.items() if results["verdict"][at] == verdict
            )
            row["Because of"] = ", ".join(causes)
        rows.append(row | {"Notices": judgement.notices[at]})
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def bounds_table(view: View) -> pd.DataFrame:
    """The range in the data of each numeric variable that can be set."""
    model = view.model
    numeric = [at for at in model.free if not model.schema_.columns[at].levels]
    return pd.DataFrame(
        [
            (model.schema_.names[at], np.nanmin(model.designs[:, at]), np.nanmax(model.designs[:, at]))
            for at in numeric
        ],
        columns=["Variable", "Lowest", "Highest"],
    )


def as_bounds(table: pd.DataFrame, usual: pd.DataFrame) -> dict[str, tuple[float, float]]:
    """An edited `bounds_table`, where an emptied cell takes its usual value."""
    return {
        name: (float(low), float(high)) for name, low, high in table.fillna(usual).itertuples(index=False)
    }


def best(view: View) -> None:
    """Search for the best design within bounds, with some variables locked."""
    model, name, current = view.model, state.response(view), state.design(view)
    left, right = st.columns(2, gap="medium")
    with left:
        ends = model.limits[name].ends
        default = list(_GOALS)[2 if len(ends) == 2 else int(np.isfinite(model.limits[name].high))]
        goal = _GOALS[
            view.inputs.choice("tab.goal", f"Aim for {name}", list(_GOALS), default, st.segmented_control)
        ]
        free = [model.schema_.names[at] for at in model.free]
        locked = st.multiselect(
            "Lock at this design's values", free, key=f"locked-{view.stamp}", persist_state="session"
        )
        usual = bounds_table(view)
        bounds = as_bounds(
            edited(
                view, "search-bounds", usual, disabled=["Variable"], height=min(285, 38 + 35 * len(usual))
            ),
            usual,
        )
        bounds |= {each: (current[model.schema_.names.index(each)],) * 2 for each in locked}

    def search(progress: Progress) -> BestDesign:
        return best_design(model, name, goal, current, bounds, progress=progress)

    with right:
        found = view.on_request("best", "Find the best design", search, name, goal, bounds, view.adjustment)
        if found is not None:
            _found(view, found, current)
        st.caption("Designs are judged by the bad end of their interval, and only where there is data.")


def _found(view: View, found: BestDesign, current: np.ndarray) -> None:
    model = view.model
    if not found.within_data:
        st.warning("No design with these locks and bounds lies within the data. Loosen them.")
        return
    if found.meets_limits:
        st.markdown("**The best design found**" + (" meets every limit." if model.has_limits else ""))
    else:
        st.warning("No design found is sure to meet every limit. This one comes closest.")
    for sentence in judge(model, found.design).sentences():
        st.markdown(literal(sentence))
    columns, order = model.schema_.columns, np.argsort(-model.influence, kind="stable")
    table = pd.DataFrame(
        [
            (columns[at].name, columns[at].show(current[at]), columns[at].show(found.design[at]))
            for at in order
        ],
        columns=["Variable", "This design", "Best"],
    )
    show.table(table, height=min(285, 38 + 35 * len(table)))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Move the sliders there", on_click=state.show_design, args=(view, found.design))
        show.download(model.schema_.decode(found.design), "best design", "best-numbers")
