"""A questionnaire's answers as they arrive: how many, whether they are enough, and the ways to use them."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from core import records
from core.errors import InputError
from core.kansei import STUDY, questionnaires
from core.store import drafts, library
from core.store.questionnaires import Person, Questionnaire
from core.store.record import Record
from pages import live
from pages.kansei_views import KanseiView
from pages.live.mount import still
from pages.shared import fits, show, visitor
from pages.shared.source import SAVED, Source, choose
from pages.shared.widgets import bind

_FITTING = "fitting-answers"


def panel(view: KanseiView, asked: Questionnaire) -> None:
    """The counts, the best forms so far, the fit and the downloads."""
    _follow_fit(view)
    _refreshed(view, asked)


@st.fragment(run_every=3)
def _refreshed(view: KanseiView, asked: Questionnaire) -> None:
    """It draws itself again every few seconds, and computes only when something has arrived."""
    # Someone may watch for hours without a click, and their workspace must not be taken for an idle one.
    source = replace(view.source, space=visitor.workspace(STUDY.key))
    try:
        _panel(replace(view, source=source).fresh(), asked)
    except (InputError, OSError) as error:
        show.error(error)


def _panel(view: KanseiView, asked: Questionnaire) -> None:
    questions, status, brief = asked.questions, asked.status(), view.brief
    arrived = asked, status.started, status.answers
    everyone = view.memo("people", asked.people, arrived)
    flags = view.memo("flags", partial(questionnaires.flags_of, questions, everyone), arrived)
    counts = {"Started": status.started, "Finished": status.finished, "Flagged": len(flags)}
    with st.container(horizontal=True):
        for label, count in counts.items():
            st.metric(label, f"{count:,}", width=85)
        verdict = st.container()

    actions = st.container(horizontal=True, vertical_alignment="center")
    buttons = actions.container(horizontal=True, vertical_alignment="center", width="content")
    with actions:
        flagged = _including(
            view, "flagged", len(flags), True, "Speeders and straight-liners. 'People' lists them."
        )
        unfinished = _including(
            view, "unfinished", status.started - status.finished, False, "As far as they got."
        )
    people = [
        person
        for person in everyone
        if person.given and (person.finished or unfinished) and (flagged or person.number not in flags)
    ]
    if status.answers and not people:
        st.caption("Nobody is counted yet: everyone so far is unfinished or flagged.")
    with buttons:
        if st.button("Fit these answers", type="primary", disabled=not people):
            _fit(view, asked, people)
        tables = {
            "Ratings": questions.products
            and people
            and partial(questionnaires.ratings_table, questions, people),
            "Choices": questions.versions
            and people
            and partial(questionnaires.choices_table, questions, people),
            "People": everyone and partial(questionnaires.people_table, everyone, flags),
        }
        for name, table in tables.items():
            if table:
                show.download(table, f"{questions.title[:40]} {name}", f"answers-{name}", name)

    counted = asked, [person.number for person in people if person.finished]
    wanted = brief.stated, brief.rules, brief.locked

    def outlooks() -> dict[str, questionnaires.Outlook]:
        return questionnaires.outlooks(questions, people, questionnaires.frozen_brief(asked, brief))

    with verdict:
        still(_verdict(view.memo("outlooks", outlooks, counted, wanted)), "outlooks")


def _including(view: KanseiView, who: str, count: int, default: bool, hint: str) -> bool:
    name = f"with-{who}"
    included = view.shown(name, ("yes", "no"), "yes" if default else "no") == "yes"
    if count:
        state = bind(view.key(name), included, lambda ticked: view.show(name, "yes" if ticked else "no"))
        st.checkbox(f"Include the {who}", help=hint, **state)
    return included


def _verdict(outlooks: dict[str, questionnaires.Outlook]) -> live.Content:
    if not outlooks:
        return live.caption(
            f"Once {questionnaires.FEWEST_TO_TELL} people have finished, this tells how many more the best form needs."
        )
    slowest = max(outlooks.values(), key=lambda each: float("inf") if each.more is None else each.more)
    rows = [(aim, ", ".join(each.form.values()), each.text) for aim, each in outlooks.items()]
    return (
        live.node("div", live.heading(slowest.sentence), aria_live="polite"),
        live.table(pd.DataFrame(rows, columns=["For", "Best form so far", "Needs"])),
    )


def _model_of(view: KanseiView, asked: Questionnaire) -> Source:
    """Where its answers are fitted: in the model that came from them, else in a draft that is theirs alone."""
    fitted = asked.status().fits
    if any(map(view.record.find, fitted)):
        return view.source
    for entry in library.entries():
        if entry.header and fitted.intersection(entry.header.fits):
            return Source.of(STUDY, view.space, SAVED + entry.name)
    # The name stands in the page's address, so it must not give the key away.
    return Source.of(STUDY, view.space, drafts.OWN + hashlib.sha256(asked.key.encode()).hexdigest()[:8])


def _fit(view: KanseiView, asked: Questionnaire, people: Sequence[Person]) -> None:
    """Each fit starts from all the answers, and so counts nobody twice."""
    source, title = _model_of(view, asked), asked.questions.title
    task = questionnaires.task_of(asked.questions, people)
    if source.record.versions:
        task = replace(task, options={**source.record.version.data.options, **task.options})
    else:
        first = Record(STUDY.key, brief=questionnaires.frozen_brief(asked, view.brief), title=title)
        source.draft.change("", lambda _: first, Record(STUDY.key))
    fit = partial(records.fit, STUDY, records.Prepared(task, ()), f"the answers to '{title}'")
    asked.note_fit(version_id := secrets.token_hex(4))
    fits.start(source, lambda progress: replace(fit(progress), id=version_id))
    st.session_state[_FITTING] = source.name
    st.rerun()


def _follow_fit(view: KanseiView) -> None:
    """Stay here while a first fit runs, and then turn to its model."""
    if (name := st.session_state.get(_FITTING)) is None:
        return
    running = fits.running(Source.of(STUDY, view.space, name))
    source = Source.of(STUDY, view.space, name)
    if source.record.versions or not running:
        del st.session_state[_FITTING]
    if not source.record.versions:
        fits.watch(source)
    elif name != view.source.name:
        choose(STUDY.key, name)
        st.rerun()
