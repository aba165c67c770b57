"""The designer's half of the page: from feelings to a form, and from a form to feelings."""

import numpy as np
import streamlit as st

from core.errors import InputError
from core.kansei import (
    Answer,
    Recommendation,
    describe_rules,
    form_answer,
    is_phone,
    most_segments,
    opening_wishes,
    phone_svg,
    recommendation,
    sections,
)
from core.study import Section
from pages.kansei_views import wishes
from pages.shared import show
from pages.shared.show import literal
from pages.shared.view import View

WISH, PICK = "Wish", "Pick a form"


def _best(view: View) -> Recommendation:
    asked = (wishes.wishes(view), *wishes.constraints(view))
    return view.memo("best", lambda: recommendation(view.model, *asked), *asked)


def _portrait(view: View, levels: dict[str, str]) -> None:
    """The phone's drawing, or for any other product a card."""
    lines = [f":gray[{literal(name)}] **{literal(level)}**" for name, level in levels.items()]
    if is_phone(view.model.survey_.design.levels):
        st.image(phone_svg(levels), width=160)
        st.markdown("  \n".join(f":small[{line}]" for line in lines))
    else:
        st.container(border=True, height=360 if len(lines) > 8 else "content").markdown("\n\n".join(lines))


def _form(view: View, answer: Answer, warning: str = "") -> None:
    """A form beside its profile."""
    result = sections.answer_section(view.model, answer)
    if result.figure is None or result.table is None:
        show.notices(result.notices)
        return
    picture, chart = st.columns([1, 3])
    with chart:
        show.chart(result.figure, "answer-chart")
        with st.container():
            if warning:
                st.warning(literal(warning))
        view.inputs.let_answer_paint()
        show.download(result.table, "profile", "profile")
    with picture:
        _portrait(view, answer.levels)


def _shown(view: View, best: Recommendation) -> tuple[list[str], int]:
    """The names of the best forms, and which of them is on show."""
    names = ["Best", *(f"Form {number}" for number in range(2, len(best.answers) + 1))]
    chosen = view.inputs.get("form", "Best")
    return names, names.index(chosen) if chosen in names else 0


def _recommendation(view: View) -> None:
    best = _best(view)
    names, at = _shown(view, best)
    answer = best.answers[at]
    show.headline(answer.headline)
    if best.advice is None:
        st.markdown("Move a slider to wish for a feeling.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        view.inputs.choice("form", "Form", names, "Best", st.pills, label_visibility="collapsed")
        notes = [notice.text for notice in answer.notices if notice.severity == "info"]
        st.caption(literal(" ".join(notes) or "The survey separates the best form from the others."))
    warnings = [notice.text for notice in answer.notices if notice.severity == "warning"]
    if len(warnings) > 1:
        warnings = [warnings[0], "Best forms lists more."]
    _form(view, answer, " ".join(warnings))


def _picked_form(view: View) -> np.ndarray:
    start = zip(view.model.schema_.columns, view.model.survey_.forms[0], strict=True)
    return np.array([view.inputs.value(column, level) for column, level in start], dtype=int)


def _picked(view: View) -> None:
    answer = form_answer(view.model, _picked_form(view))
    show.headline(answer.headline)
    _form(view, answer)


def present(view: View) -> Section:
    """The answer as it stands, for the report."""
    if view.inputs.get("mode", WISH) == PICK:
        return sections.answer_section(view.model, form_answer(view.model, _picked_form(view)))
    best = _best(view)
    return sections.answer_section(view.model, best.answers[_shown(view, best)[1]], best.rules)


def answer(view: View) -> None:
    """Inputs on the left, the form and its feelings on the right."""
    left, right = st.columns([2, 4], gap="medium")
    # A link carries the inputs of both modes.
    wishes.wishes(view), wishes.constraints(view), _picked_form(view), view.inputs.get("form", "Best")
    with left:
        tools = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with tools:
        mode = view.inputs.choice(
            "mode", "Start from", [WISH, PICK], WISH, st.segmented_control, label_visibility="collapsed"
        )
    with right:
        try:
            (_recommendation if mode == WISH else _picked)(view)
        except InputError as error:
            # The inputs must still be drawn, or the rule that caused this could not be released.
            show.error(error)
        show.notices(view.memo("doubts", lambda: view.study.validate(view.model).notices))
    if mode == PICK:
        with left:
            start = view.model.survey_.forms[0].astype(float).tolist()
            view.inputs.columns(view.model.schema_.columns, start, height=wishes.PANEL_HEIGHT + 50)
        return
    with tools:
        wishes.rule_editor(view)
        typed = view.typing()
    with left:
        wishes.sliders(view, typed)
        if rules := describe_rules(*wishes.constraints(view)):
            st.caption(literal(rules))
        opening = opening_wishes(view.model.survey_)
        view.offer_reset(
            {f"wish.{word}": opening.get(word) for word in view.model.survey_.words} | {"form": "Best"}
        )


def best_forms(view: View) -> None:
    """The best forms side by side."""
    advice, survey = _best(view).advice, view.model.survey_
    if advice is None:
        st.markdown("Wish for a feeling to see the best forms.")
        return
    show.notices([notice for notice in advice.notices if notice.severity == "warning"][1:])
    wide_names = {"_index": st.column_config.Column(width="medium")}
    show.table(sections.advice_table(view.model, advice), height="content", column_config=wide_names)
    show.download(advice.table(survey), "best forms", "best-forms")


def segments(view: View) -> None:
    """Groups of respondents with tastes of their own, and the best form for each."""
    survey = view.model.survey_
    options = ["As the data suggest", *map(str, range(2, most_segments(survey) + 1))]
    chosen = view.inputs.choice("tab.segments", "Number of segments", options, options[0], width=220)
    count = int(chosen) if chosen.isdigit() else None
    found = view.on_request(
        "segments",
        "Find segments",
        lambda progress: sections.segments_of(view.model, count),
        count,
        at_once=True,
    )
    if found is None:
        return
    results = [sections.segment_section(found, wishes.wishes(view), *wishes.constraints(view))]
    if not isinstance(found, str):
        results.append(sections.taste_section(found))
    show.sections(results, "segments")
