"""The requirements beside the recommended scheme."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import configurator
from pages.configurator_views import View, requirements
from pages.shared import show
from pages.shared.show import literal


def _scheme(view: View) -> DeltaGenerator:
    """Draw the scheme in a sentence, its probability and its modules. Returns the place kept for the map."""
    model, answer = view.model, requirements.recommendation(view)
    show.headline(answer.headline)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(literal(answer.detail))
        show.download(answer.table, "probabilities", "probabilities")
    with st.container():
        show.notices(answer.notices)
    left, right = st.columns(2)
    with left:
        show.chart(configurator.probability_bars(answer), "answer-chart")
    if model.catalogue_ is not None:
        scheme = answer.ranking[0]
        contents = view.memo("contents", lambda: configurator.contents(model.catalogue_, scheme), scheme)
        for kind, parts in contents.items():
            listed = " · ".join(
                f":gray[{literal(module)}]&nbsp;**{literal(part)}**" for module, part in parts
            )
            st.markdown(f":small[**{literal(kind)}** — {listed}]")
    return right


def draw(view: View) -> None:
    """Inputs on the left, the recommendation on the right."""
    left, right = st.columns([2, 4], gap="medium")
    # The answer goes first, because that is what the designer is waiting for.
    with right:
        place = _scheme(view)
    with left:
        requirements.draw(view)
    view.inputs.let_answer_paint()
    orders = view.memo("map", lambda: configurator.order_map(view.model))
    star = configurator.place_on_map(view.model, requirements.customer(view))
    with place:
        show.chart(configurator.customer_map(orders, view.model.class_names, star), "map")
