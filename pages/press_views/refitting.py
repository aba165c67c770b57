"""The tabs that lead to another model: planning experiments, putting rows back, and the other preset."""

from functools import partial

import pandas as pd
import streamlit as st
from pages.shared.drafts import edited

from core.errors import InputError
from core.performance import MOST_RUNS, figures, fill_gaps, plan_experiments, removed_rows
from pages.press_views.choosing import as_bounds, bounds_table
from pages.shared import show
from pages.shared.view import View

_GAPS, _BOUNDS = "Fill the gaps in the data", "From bounds alone"
_MOST_DRAWN = 1000


def plan(view: View) -> None:
    """A maximin Latin hypercube to download."""
    model, usual = view.model, bounds_table(view)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        with st.container(horizontal=True):
            how = view.inputs.choice("tab.plan", "Plan", [_GAPS, _BOUNDS], _GAPS, st.segmented_control)
            runs = int(
                st.number_input("Runs", 2, MOST_RUNS, 20, width=140, key="plan-runs", persist_state="session")
            )
        if how == _GAPS:
            bounds = as_bounds(edited(view, "gap-bounds", usual, disabled=["Variable"], height=285), usual)
        else:
            table = edited(view, "plan-bounds", usual, num_rows="dynamic", height=285).dropna(how="all")
            st.caption("Rename, add or delete rows to plan for any product.")
            if table["Variable"].isna().any() or table["Variable"].duplicated().any():
                raise InputError("Each row of the bounds needs a name of its own.")
            bounds = as_bounds(table, pd.DataFrame())
    make = (
        partial(fill_gaps, model, runs, bounds) if how == _GAPS else partial(plan_experiments, bounds, runs)
    )
    planned = view.memo("plan", make, how, runs, bounds)
    with right:
        names = [*bounds, *planned.columns.drop(list(bounds))]
        known = model.schema_.decode(model.designs[:_MOST_DRAWN]) if how == _GAPS else None
        show.chart(figures.plan_figure(planned, known, names[0], names[1 % len(names)]), "plan-chart")
        show.download(planned, "experiment plan", "plan-numbers", f"Download the {runs} runs")
    large = [name for name, values in planned.select_dtypes("number").items() if values.abs().min() >= 1000]
    marked = dict.fromkeys(large, st.column_config.NumberColumn(format="localized"))
    show.table(planned, exact=True, height=250, column_config=marked)


def put_back(view: View) -> None:
    """Choose removed rows to keep after all."""
    model = view.model
    options = sorted({*removed_rows(model).index.tolist(), *model.kept_rows})
    if options and not view.presenting:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            label, key = "Put removed rows back", f"put-back-{view.stamp}"
            keep = sorted(
                st.multiselect(label, options, model.kept_rows, key=key, placeholder="Row numbers", width=400)
            )
            if keep != model.kept_rows and st.button("Fit again"):
                view.revise(f"rows put back: {len(keep)}", partial(model.refitted, keep=keep))


def other_preset(view: View) -> None:
    """Switch between the default and the paper's method, each of which shows its own steps."""
    if view.presenting or view.model.first.is_small_experiment:
        return
    preset, label = (
        ("published", "Fit as published, to see each of the paper's steps")
        if view.model.first.preset == "default"
        else ("default", "Fit by the default method")
    )
    if st.button(label):
        view.revise(preset, partial(view.model.refitted, preset=preset))
