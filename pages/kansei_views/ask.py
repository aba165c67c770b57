"""The step that opens a questionnaire: its link and QR code, and closing it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.errors import InputError, Notice
from core.kansei import questionnaires
from core.service import address_in, link_to
from core.store.questionnaires import Questionnaire, Status, listed
from core.store.questions import Questions
from core.wording import counted, unique_name
from pages import live
from pages.kansei_views import KanseiView, ask_answers
from pages.kansei_views.plan import bound, up_to_date
from pages.live.mount import still
from pages.shared import show, work
from pages.shared.widgets import bind

_OPENING = "open-questionnaire"


def step(view: KanseiView) -> None:
    """One of the visitor's questionnaires, or the form that opens another."""
    # A saved model brings along the questionnaires that it was fitted on, as it does its quotes.
    saved = view.source.base.versions if view.source.saved_name and view.source.base else ()
    found = {each: each.status() for each in listed(view.space.visitor, [version.id for version in saved])}
    place = view.key("questionnaire")
    if st.session_state.get(place, "") not in (*found, None):
        fitted = (each for each, status in found.items() if any(map(view.record.find, status.fits)))
        st.session_state[place] = next(fitted, next(iter(found), None))
    asked = st.session_state[place]

    def turn_to(other: Questionnaire | None) -> None:
        st.session_state[place] = other

    if found:
        with st.container(horizontal=True, vertical_alignment="center"):
            _picker(view, found, asked, turn_to)
            if asked:
                _manage(view, asked, found[asked])
                st.button(
                    "New questionnaire",
                    icon=":material/add:",
                    type="tertiary",
                    on_click=turn_to,
                    args=(None,),
                )
    if asked:
        _link(view, asked, found[asked])
        ask_answers.panel(view, asked)
    elif up_to_date(view) and (opened := _new(view)):
        turn_to(opened)
        st.rerun()


def _picker(
    view: KanseiView,
    found: dict[Questionnaire, Status],
    asked: Questionnaire | None,
    turn_to: Callable[[Questionnaire | None], None],
) -> None:
    offered: dict[str, Questionnaire] = {}
    for each, status in found.items():
        offered[unique_name(f"{each.questions.title} ({status.opened})", offered)] = each
    current = next((label for label, each in offered.items() if each == asked), None)
    st.selectbox(
        "Questionnaire",
        list(offered),
        0 if asked else None,
        placeholder="Your earlier questionnaires",
        label_visibility="collapsed",
        width=330,
        **bind(view.key("questionnaires"), current, lambda label: turn_to(offered.get(label))),
    )


def _asks(questions: Questions) -> str:
    parts = []
    if questions.products:
        parts.append(
            f"rates {counted(len(questions.products), 'product')} on {counted(len(questions.words), 'scale')}"
        )
    if questions.tasks:
        parts.append(f"makes {counted(questions.tasks, 'choice')}")
    return " and ".join(parts)


def _new(view: KanseiView) -> Questionnaire | None:
    """The form, and the questionnaire once it is open. Drawing its pictures can take a while."""
    made_of = view.brief.plan_for(view.model), view.brief.pictures
    questions, drawings = view.memo("questions", partial(questionnaires.questions_of, *made_of), made_of)
    pictured = (
        "with pictures" if all(card.picture for card in questions.every_card) else "some with a picture"
    )
    with st.container(width=620):
        st.text_input("Title", max_chars=questionnaires.MOST_TITLE, **bound(view, "title"))
        st.text_area(
            "Introduction",
            max_chars=questionnaires.MOST_INTRODUCTION,
            placeholder="Who is asking, and what for. People read this before they start.",
            **bound(view, "introduction"),
        )
        st.caption(
            f"Each person {_asks(questions)}, {pictured if drawings else 'without pictures'}. Opening fixes the "
            "questions and pictures: later changes to the plan need a new questionnaire."
        )
        # Not a callback, which would miss a title that was typed just before the click.
        if st.button("Open the questionnaire", type="primary"):
            opening = partial(questionnaires.open_questionnaire, view.space.visitor, *made_of)
            work.start(view.space, _OPENING, None, opening)
        job = work.find(view.space, _OPENING, None)
        ended = job is not None and job.wait(0.5)
        opened = work.watch(job, _OPENING)
    if ended or opened:
        view.space.jobs.pop(_OPENING, None)
    return job.result if job and opened else None


def _manage(view: KanseiView, asked: Questionnaire, status: Status) -> None:
    switch = partial(view.source.attempt, partial(asked.set_open, not status.is_open))
    st.button("Close it" if status.is_open else "Reopen it", on_click=switch)
    if status.made_by(view.space.visitor) and st.button("Delete"):
        _delete(asked)


@st.dialog("Delete a questionnaire")
def _delete(asked: Questionnaire) -> None:
    try:
        st.markdown(
            f"Delete **{show.literal(asked.questions.title)}**, with the answers of "
            f"{counted(asked.status().started, 'respondent')}? Its link stops working, and this cannot be undone. "
            "Models that were fitted on it stay."
        )
        if st.button("Delete it for good", type="primary"):
            asked.delete()
            st.rerun()
    except (InputError, OSError) as error:
        show.error(error)


def _link(view: KanseiView, asked: Questionnaire, status: Status) -> None:
    if not status.is_open:
        st.info("It is closed. Whoever opens the link is told so.")
        return
    listening = st.get_option("server.address")
    link = link_to(asked.key, st.context.url or "http://localhost", listening, status.address)

    def correct(text: str) -> None:
        view.source.attempt(lambda: asked.set_address(text.strip() and address_in(text)))

    band = st.container(horizontal=True, vertical_alignment="center")
    band.image(link.qr_code(8), width=140)
    with band.container(gap="xsmall"):
        st.code(link.url, language=None, wrap_lines=True)
        if link.warning:
            still(live.notices([Notice("unreachable", link.warning)]), "unreachable")
        with st.container(horizontal=True):
            st.link_button(
                "Preview", f"{link.path}?preview=0", icon=":material/open_in_new:", type="tertiary"
            )
            st.download_button(
                "QR code for print",
                partial(link.qr_code, 40),
                "questionnaire.png",
                "image/png",
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
            )
            with st.popover("Correct the address", type="tertiary"):
                address = bind(view.key("questionnaire-address"), link.address, correct)
                st.text_input("Address that people can reach", **address)
                st.caption("Empty it to have it worked out again.")
