"""Typed, uploaded and kept designs against the limits."""

import io
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from core.brief import values_of
from core.performance import (
    CANNOT_TELL,
    FAILS,
    Candidate,
    Judgement,
    PerformanceBrief,
    candidates_of,
    figures,
    judge,
    read_candidates,
)
from core.tables import read_table
from pages import live
from pages.press_views import View
from pages.press_views.inputs import load
from pages.shared import files
from pages.shared.widgets import editor


def candidates(view: View) -> None:
    """The comparison, and below it the means to change the list."""
    comparison(view)
    if not view.presenting:
        st.markdown("**Change a cell, or add a row at the foot**")
        _editor(view)
        files.uploader(
            view.source, "candidates", "Or add candidates from a file, a row each", partial(_upload, view)
        )


def _add(view: View, new: Iterable[Candidate]) -> None:
    view.change("the new candidates", lambda brief: brief.with_candidates(new))


def _upload(view: View, name: str, content: bytes) -> None:
    _add(view, candidates_of(view.model, read_candidates(view.model, read_table(io.BytesIO(content)))))


@live.part
def comparison(view: View) -> live.Content:
    """Each candidate and the design on the sliders, with the verdict over all limits."""
    model, brief = view.model, view.brief
    name, listed = brief.response(model), brief.candidates
    designs = np.array([*(values_of(model.schema_, each.design) for each in listed), brief.values(model)])
    names = pd.Index(
        [*(each.name or f"Row {at}" for at, each in enumerate(listed, 1)), "This design"], name="Candidate"
    )
    found = judge(model, designs)
    title = ""
    if found.conditions or (len(found.responses) > 1 and model.has_limits):
        title = f"{100 * model.level_:g}% intervals, with each verdict over all limits"
    judged = found.of(name).assign(verdict=found.verdict).set_axis(names)
    chart = figures.verdict_figure(judged, name, model.limits[name], model.level_, title)
    table = live.table(
        _summary(found, name).set_axis(names), on_pick=lambda at: load(view, designs[at]), key="candidate"
    )
    keep = live.button(
        "Keep this design as a candidate",
        partial(_add, view, [Candidate("Design", brief.design)]),
        disabled=any(each.design == brief.design for each in listed),
    )
    notes = [
        live.caption(f"{label}: {text}")
        for label, text in zip(names[:-1], found.notices, strict=False)
        if text
    ]
    actions = live.row(
        keep,
        live.caption("Click a name to load it." if listed else None),
        live.download(partial(found.table, names), "candidates"),
    )
    return [live.columns(live.chart(chart), [table, actions]), notes]


def _summary(found: Judgement, response: str) -> pd.DataFrame:
    """The verdict over all limits and one response's numbers. Among several, those that stand in the way are named."""
    rows = []
    for at, verdict in enumerate(found.verdict):
        value, low, high = found.numbers(response, at)
        row = {
            "Verdict": verdict,
            "Because of": "",
            "Prediction": value,
            "Interval": f"{low} to {high}",
            "Chance": "",
        }
        if len(found.responses) == 1:
            row["Chance"] = found.probability(response, at)
        if verdict in (FAILS, CANNOT_TELL) and len(found.responses) + len(found.conditions) > 1:
            each = found.verdicts(at) | {text: verdicts[at] for text, verdicts in found.conditions.items()}
            row["Because of"] = ", ".join(name for name, own in each.items() if own == verdict)
        rows.append(
            row | {f"{name} " if name in row else name: text for name, text in found.formulas(at).items()}
        )
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def _editor(view: View) -> None:
    model, listed = view.model, view.brief.candidates
    # A variable that follows others shows only where a file states something else for it.
    following = [model.schema_.columns[each.column] for each in model.dependents_]
    columns = [model.schema_.columns[at] for at in model.free]
    columns += [column for column in following if any(column.name in each.design for each in listed)]
    # The table's columns go by position, so that no variable's name can meet ours.
    table = pd.DataFrame(
        {"name": pd.Series([each.name for each in listed], dtype="str")}
        | {
            f"variable {at}": pd.Series(
                [each.design.get(column.name) for each in listed], dtype="str" if column.levels else float
            )
            for at, column in enumerate(columns)
        }
    )
    settings = {"name": st.column_config.TextColumn("Candidate", pinned=True)} | {
        f"variable {at}": st.column_config.SelectboxColumn(column.name, options=column.levels)
        if column.levels
        else st.column_config.NumberColumn(column.name, format="plain")
        for at, column in enumerate(columns)
    }

    def store(edited: pd.DataFrame) -> None:
        typed = [
            Candidate(
                "" if pd.isna(name) else name,
                {column.name: cell for column, cell in zip(columns, cells, strict=True) if pd.notna(cell)},
            )
            for name, *cells in edited.itertuples(index=False)
        ]

        def make(brief: PerformanceBrief) -> PerformanceBrief:
            usable = brief.applicable(view.opened.fitted)[0].candidates
            return replace(
                brief, candidates=(*typed, *(each for each in brief.candidates if each not in usable))
            )

        view.change("the candidates", make)

    editor(view.key("candidates"), table, store, num_rows="dynamic", column_config=settings)
