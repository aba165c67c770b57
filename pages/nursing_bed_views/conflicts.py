"""Answers that pull against each other: the customer's choice, and the manufacturer's tally."""

import streamlit as st

from core.errors import InputError
from core.network import Advice, tally
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import UPLOAD, View


def _form(view: View) -> str:
    return "sample" if view.is_sample else tally.form_of(view.model)


def _private(view: View) -> list[tally.Kept]:
    """Nothing of an unsaved model is written to disk."""
    return view.space.choices.setdefault("kept-private", {}).setdefault(_form(view), [])


def _keep(view: View, kept: tally.Kept, accepted: set[tally.Kept]) -> None:
    if kept in accepted:
        return
    try:
        if view.source == UPLOAD:
            _private(view).append(kept)
        else:
            tally.record(_form(view), kept)
    except (InputError, OSError) as error:
        show.error(error)
    accepted.add(kept)


def offer(view: View, advice: Advice) -> None:
    """The strongest conflict that this customer has not yet accepted. Resetting the form starts a new customer."""
    accepted = view.space.choices.setdefault("kept-now", {}).setdefault(view.stamp, set())
    conflict = next((one for one in advice.conflicts if tally.entry(one) not in accepted), None)
    if conflict is None:
        if advice.conflicts:
            st.caption("Both answers are kept, and the conflict is tallied for the manufacturer.")
        return
    st.warning(literal(conflict.text))
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Keep both", on_click=_keep, args=(view, tally.entry(conflict), accepted))
        for at, name in enumerate((conflict.against, conflict.backing)):
            label = f"Withdraw {literal(name[:30])}"
            st.button(label, key=f"withdraw-{at}", on_click=view.inputs.set, args=({name: ""},))


def tab(view: View) -> None:
    kept = _private(view) if view.source == UPLOAD else tally.recorded(_form(view))
    lasts = (
        "Save the model to start a lasting tally."
        if view.source == UPLOAD
        else "All visitors add to this tally."
    )
    st.caption(
        f"Wishes that customers kept although they pull against each other point to gaps in the range. {lasts}"
    )
    if not kept:
        st.markdown("No customer has kept a conflict yet.")
        return
    show.table(table := tally.summary(kept))
    show.download(table, "kept conflicts", "numbers-conflicts")
