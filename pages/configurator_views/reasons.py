"""The tabs that explain the recommendation."""

import numpy as np
import streamlit as st

from core import configurator
from core.brief import design_of
from core.configurator import Recommendation
from core.validation import percent
from pages.configurator_views import View
from pages.configurator_views.requirements import customer, recommendation
from pages.shared import show
from pages.shared.show import literal

_MOST_PUSHES = 12


def runner_up(view: View) -> None:
    """How the two likeliest schemes differ."""
    model, answer = view.model, recommendation(view)
    if model.catalogue_ is None:
        st.markdown(
            "Upload a catalogue with the orders to see each scheme's modules and how the runner-up differs."
        )
        return
    first, second = answer.ranking[:2]
    best, runner_up = answer.schemes[:2]
    modules = view.memo(
        "modules", lambda: configurator.side_by_side(model.catalogue_, first, second), first, second
    )
    differing = modules[modules["first"] != modules["second"]]
    st.markdown(literal(f"{runner_up} differs from {best} in {len(differing)} of {len(modules)} modules."))
    headings = {"first": f"Recommended: {best}", "second": f"Runner-up: {runner_up}"}
    show.table(differing.rename(columns=headings), height="content")
    show.download(differing.rename(columns=headings), "runner-up", "numbers-runner-up")


def why(view: View) -> None:
    """What pushes the answer, what would change it, and what to ask next."""
    row, answer = customer(view), recommendation(view)
    left, right = st.columns(2, border=True)
    with left:
        _pushes(view, row, answer)
    with right:
        _next_question(view, row)
        _moves(view, row, answer)


def _pushes(view: View, row: np.ndarray, answer: Recommendation) -> None:
    pushes = configurator.pushes(view.model, row, answer.ranking[0])
    if pushes.empty:
        st.markdown("State a requirement to see its push.")
        return
    show.chart(configurator.push_bars(pushes.head(_MOST_PUSHES), answer), "pushes")
    show.download(pushes, "pushes", "numbers-pushes")


def _next_question(view: View, row: np.ndarray) -> None:
    st.markdown("**Worth asking next**")
    questions = configurator.worth_asking(view.model, row)
    if questions.empty:
        hint = "" if view.alone else " Move a slider fully left to leave it open."
        st.markdown(f"Every requirement is stated.{hint}")
        return
    st.markdown(
        f"Ask about **{literal(questions.index[0])}**. It says most about the scheme; "
        f"the chance that its answer changes the recommendation is {percent(questions['Changes the scheme'].iloc[0])}."
    )


def _moves(view: View, row: np.ndarray, answer: Recommendation) -> None:
    target = view.inputs.choice(
        "reach", "Fewest moves that reach", answer.schemes[1:], answer.schemes[1], width=300
    )
    moves = configurator.fewest_moves(view.model, row, answer.ranking[answer.schemes.index(target)])
    if moves.empty:
        st.markdown("No way was found in five moves.")
        return
    show.table(moves[["Requirement", "From", "To"]])
    changes = design_of(view.model.schema_.select(moves["Requirement"]), moves["value"])
    st.button("Make these moves", on_click=view.put, args=("the moves", "design", changes))


def similar(view: View) -> None:
    """The past orders most like this customer."""
    if not recommendation(view).stated:
        st.markdown("State a requirement to see the past orders most like this customer.")
        return
    st.caption("Distance is the typical gap on the stated requirements, in standard deviations.")
    orders = configurator.similar_orders(view.model, customer(view))
    show.table(orders, exact=True, column_config={"Distance": st.column_config.NumberColumn(format="%.2f")})
    show.download(orders, "similar orders", "numbers-similar")
