"""The customer's requirements, and the recommendation for them."""

import numpy as np
import streamlit as st

from core import configurator
from core.brief import design_of
from core.configurator import Recommendation
from core.tables import spelled_out
from pages.configurator_views import View


def _examples(view: View) -> dict[str, np.ndarray]:
    return view.memo("examples", lambda: configurator.example_customers(view.model))


def customer(view: View) -> np.ndarray:
    """The requirements as they stand, encoded."""
    return view.brief.customer(view.model)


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

    def apply(name: str | None) -> None:
        if name is not None:
            view.put("the preset", "design", design_of(schema, known[name]))

    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Preset",
            list(known),
            None,
            placeholder="Start from a preset",
            label_visibility="collapsed",
            **view.inputs.bind("preset", matching, apply),
        )
        typed = any(not column.levels for column in schema.columns) and view.typing()
    if key := spelled_out(level for column in schema.columns for level in column.levels):
        st.caption(key)
    columns = [schema.columns[at] for at in configurator.by_influence(view.model)]
    view.inputs.columns(columns, [np.nan] * len(columns), optional=True, typed=typed, height=465)
