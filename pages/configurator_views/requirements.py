"""The customer's requirements, and the recommendation for them."""

import numpy as np
import streamlit as st

from core import configurator
from core.configurator import Recommendation
from core.tables import spelled_out
from pages.shared.view import View


def _examples(view: View) -> dict[str, np.ndarray]:
    return view.memo("examples", lambda: configurator.example_customers(view.model))


def customer(view: View) -> np.ndarray:
    """The requirements as they stand, encoded."""
    start = next(iter(_examples(view).values()))
    columns = view.model.schema_.columns
    return np.array(
        [
            view.inputs.value(column, value, optional=True)
            for column, value in zip(columns, start, strict=True)
        ]
    )


def recommendation(view: View) -> Recommendation:
    """The answer for the requirements as they stand. The headline and every tab draw this one."""
    row = customer(view)
    return view.memo("recommendation", lambda: configurator.recommend(view.model, row), row.tobytes())


def draw(view: View) -> None:
    """The presets and a widget for each requirement."""
    schema, known, row = view.model.schema_, _examples(view), customer(view)
    matching = next(
        (name for name, values in known.items() if np.array_equal(values, row, equal_nan=True)), None
    )

    def apply() -> None:
        if (name := st.session_state["preset"]) is not None:
            view.inputs.set(dict(zip(schema.names, known[name], strict=True)))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.session_state["preset"] = matching
        st.selectbox(
            "Preset",
            list(known),
            None,
            key="preset",
            on_change=apply,
            placeholder="Start from a preset",
            label_visibility="collapsed",
        )
        typed = any(not column.levels for column in schema.columns) and view.typing()
    if key := spelled_out(level for column in schema.columns for level in column.levels):
        st.caption(key)
    order, start = configurator.by_influence(view.model), next(iter(known.values()))
    view.inputs.columns(
        [schema.columns[at] for at in order],
        start[order].tolist(),
        optional=True,
        typed=typed,
        show_stated=True,
        height=465,
    )
