"""The top of the page: a design's sliders beside its verdict."""

import numpy as np
import streamlit as st

from core.errors import InputError
from core.performance import CANNOT_TELL, FAILS, MEETS, judge, verdict_section
from core.study import Section
from pages.press_views import state
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import View

_BADGES = {
    MEETS: {"Within limits": "green"},
    FAILS: {"Out of limits": "red"},
    CANNOT_TELL: {"Needs a test": "orange"},
}


def present(view: View) -> Section:
    return verdict_section(view.model, judge(view.model, state.design(view)), state.response(view))


def answer(view: View) -> None:
    """The verdict goes first, because the designer is waiting for it. The controls stay even if it is refused."""
    left, right = st.columns([2, 4], gap="medium")
    controls = right.container()
    with right.container():
        try:
            _verdict(view)
        except InputError as error:
            show.error(error)
    with controls:
        _requirements(view)
    with left:
        _sliders(view)


def _verdict(view: View) -> None:
    judgement = judge(view.model, state.design(view))
    result = verdict_section(view.model, judgement, state.response(view))
    assert result.table is not None and result.figure is not None
    show.headline(result.title, _BADGES.get(judgement.verdict[0]) if view.model.has_limits else None)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("  \n".join(map(literal, result.text.splitlines())))
        show.download(result.table, "prediction", "prediction")
    with st.container():
        show.notices(result.notices)
    show.chart(result.figure, "answer-chart")


def _requirements(view: View) -> None:
    names, (offered, default) = list(view.model.regressors_), state.levels(view)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(names) > 1:
            view.inputs.choice(state.RESPONSE, "Response", names, names[0], width=200)
        column = view.memo("measured", lambda: view.model.measured)[state.response(view)]
        step = 10.0 ** np.floor(np.log10((column.high - column.low) / 20))
        for end in state.ENDS:
            name, saved = state.limit_input(view, state.response(view), end)
            view.inputs.number(name, end, saved, placeholder="none", step=step, width=160)
        view.inputs.choice(
            state.LEVEL, "Interval", list(offered), default, st.segmented_control, required=True
        )


def _sliders(view: View) -> None:
    model, columns = view.model, view.model.schema_.columns
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        typed = any(not column.levels for column in columns) and view.typing()
        view.offer_reset(dict(zip(model.schema_.names, model.start_, strict=True)))
    free = model.free
    view.inputs.columns([columns[at] for at in free], model.start_[free].tolist(), typed=typed, height=410)
    if model.dependents_:
        design = state.design(view)
        following = (
            f"{columns[each.column].name} {columns[each.column].show(design[each.column])}"
            for each in model.dependents_
        )
        st.caption(literal(f"Set by the others: {'; '.join(following)}."))
