"""The tabs about the neighbourhood of the current design: rules, profiler, surface and tolerances."""

import numpy as np
import pandas as pd
import streamlit as st
from pages.shared.drafts import edited

from core.performance import design_rules, figures, out_of_specification, profile, shown, surface
from core.validation import percent
from pages.press_views import state
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import View

_MOST_PANELS = 12


def profiler(view: View) -> None:
    """A curve per variable through the design."""
    model, name, design = view.model, state.response(view), state.design(view)
    acting = [at for at in model.free if model.influence[at] > 0] or model.free
    curves = profile(model, name, design, acting[:_MOST_PANELS])
    show.chart(
        figures.profile_figure(curves, model.schema_, design, name, model.limits[name], model.level_),
        "profile",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        idle = [model.schema_.names[at] for at in model.free if at not in acting]
        notes = []
        if idle:
            notes.append(f"No effect was found for {', '.join(idle)}.")
        if len(acting) > _MOST_PANELS:
            notes.append(f"The {_MOST_PANELS} most influential variables are drawn.")
        if curves["extrapolation"].any():
            notes.append("The data do not support a dotted curve.")
        st.caption(literal(" ".join(notes)))
        show.download(curves, "profile", "profile-numbers")


def rules_in_words(view: View) -> None:
    """What to raise and lower. As the tab that the page opens on, it has no chart to slow the sliders down."""
    model, name = view.model, state.response(view)
    limits = model.limits[name]
    higher = bool(np.isfinite(limits.low) or not limits.ends)
    rules = view.memo("rules", lambda: design_rules(model, name, higher), name, higher)
    st.markdown(f"**To {'raise' if higher else 'lower'} {literal(name)}**")
    lines, verb = [], "adds" if higher else "takes off"
    for rule, start, end, gain, consistent in rules.itertuples(index=False):
        size = f" Going from {start} to {end} {verb} about {shown(gain, gain)}."
        lines.append(f"{rule}.{size}" if consistent else f"{rule}.")
    st.markdown("\n".join(f"- {literal(line)}" for line in lines) or "No variable has a clear effect.")
    st.caption("Averages over the designs in the data. They show association; an experiment shows cause.")


def response_surface(view: View) -> None:
    """A heatmap over any two variables."""
    model, name, design = view.model, state.response(view), state.design(view)
    free = [model.schema_.names[at] for at in model.free]
    if len(free) < 2:
        st.markdown("A surface needs two variables that can be set. The profiler shows this model's one.")
        return
    left, right = st.columns([1, 3])
    with left:
        across = view.inputs.choice("tab.across", "Across", free, free[0])
        others = [other for other in free if other != across]
        up = view.inputs.choice("tab.up", "Up", others, others[0])
        st.caption("The other variables stay as in this design. The data do not support blank cells.")
        grid = surface(model, name, design, *map(model.schema_.names.index, (across, up)))
        show.download(grid, "response surface", "surface-numbers")
    with right:
        show.chart(figures.surface_figure(grid, model.schema_, design, name, model.limits[name]), "surface")


def tolerances(view: View) -> None:
    """The share of built units that would miss a limit."""
    model = view.model
    columns = [model.schema_.columns[at] for at in model.free if not model.schema_.columns[at].levels]
    if not columns:
        st.markdown("Tolerances apply to numeric variables, and this model has none.")
        return
    left, right = st.columns(2)
    with left:
        examples = [float(f"{0.05 * (column.high - column.low):.1g}") * view.is_sample for column in columns]
        table = pd.DataFrame({"Variable": [column.name for column in columns], "Tolerance (±)": examples})
        settings = {"Tolerance (±)": st.column_config.NumberColumn(min_value=0.0)}
        table = edited(
            view,
            "tolerances",
            table,
            disabled=["Variable"],
            column_config=settings,
            height=min(320, 38 + 35 * len(table)),
        )
    with right:
        given = dict(zip(table["Variable"], table["Tolerance (±)"].fillna(0.0), strict=True))
        scatter = out_of_specification(model, state.design(view), given)
        st.markdown(f"#### Out of specification: {scatter.in_words(scatter.share)} of units")
        st.markdown(f"Built exactly as designed, it would be {scatter.in_words(scatter.at_nominal)}.")
        if len(scatter.by_response) > 1:
            st.markdown(
                "\n".join(
                    f"- {literal(name)}: {scatter.in_words(share)}"
                    for name, share in scatter.by_response.items()
                )
            )
        if scatter.extrapolated > 0.01:
            st.warning(
                f"These figures are a guess for the units that fall outside the data: {percent(scatter.extrapolated)}."
            )
        st.caption(
            "Each variable scatters normally and independently, with its tolerance as three standard deviations. "
            "The model's own uncertainty is included, and the responses' errors count as independent."
        )
