"""Groups of respondents with tastes of their own, and what each would like."""

from functools import partial

import streamlit as st

from core.kansei import (
    AnyModel,
    ChoiceModel,
    KanseiModel,
    choices_of,
    market,
    most_segments,
    people_in,
    ratings_of,
    recommendation,
    sections,
    segments_of,
)
from core.wording import percent
from pages import live
from pages.kansei_views import KanseiView, forms
from pages.kansei_views.pictures import portrait
from pages.shared.widgets import bind

_SUGGESTED = "As the data suggest"


def _surveys(view: KanseiView) -> dict[str, AnyModel]:
    found = {"Their ratings": ratings_of(view.model), "Their choices": choices_of(view.model)}
    return {name: model for name, model in found.items() if model}


def _counts(model: AnyModel) -> list[str]:
    return [_SUGGESTED, *map(str, range(2, most_segments(model) + 1))]


def _asked(view: KanseiView) -> tuple[str, int | None]:
    """The survey to group by, and the number of segments if the user has set one."""
    surveys = _surveys(view)
    survey = view.shown("segments by", list(surveys), next(iter(surveys)))
    count = view.shown("segments", _counts(surveys[survey]), _SUGGESTED)
    return survey, None if count == _SUGGESTED else int(count)


def tab(view: KanseiView) -> None:
    """Find the segments."""
    surveys, (survey, count) = _surveys(view), _asked(view)
    model = surveys[survey]
    with st.container(horizontal=True):
        binding = bind(view.key("segments"), str(count or _SUGGESTED), partial(view.show, "segments"))
        st.selectbox("Groups of respondents with tastes of their own", _counts(model), width=320, **binding)
        if len(surveys) > 1:
            binding = bind(view.key("segments-by"), survey, partial(view.show, "segments by"))
            st.segmented_control("Judged by", list(surveys), required=True, **binding)
    found = view.on_request(
        "segments", "Find segments", lambda _: segments_of(model, count), survey, count, at_once=True
    )
    if found is not None:
        view.memo("found segments", lambda: found, survey, count)
        cards(view)


@live.part
def cards(view: KanseiView) -> live.Content:
    """From ratings, each segment's best form for the wishes. From choices, what it likes and our share of it."""
    survey, count = _asked(view)
    found = view.memo("found segments", partial(segments_of, _surveys(view)[survey], count), survey, count)
    if isinstance(found, str):
        return live.text(found)
    titles = [live.heading(f"Segment {at} · {people_in(each):,} people") for at, each in enumerate(found, 1)]
    tastes = live.section(view.memo("tastes", partial(sections.taste_section, found), survey, count))
    if choosers := [each for each in found if isinstance(each, ChoiceModel)]:
        liked = view.memo("favourites", lambda: list(map(sections.favourite_form, choosers)), count)
        drawn = [_card(view, *each, liked[0]) for each in zip(titles, choosers, liked, strict=True)]
        return live.columns(
            [
                live.node("div.forms", drawn),
                live.caption("The levels that each likes best, and its share for the form on show."),
            ],
            tastes,
        )
    answers = [
        recommendation(each, view.brief, 1).answers[0] for each in found if isinstance(each, KanseiModel)
    ]
    if idle := [each for each in answers if each.profile is None]:
        return live.text(f"{idle[0].headline}. {idle[0].detail}")
    return live.columns(forms.cards(view, answers, titles), tastes)


def _card(
    view: KanseiView, title: live.Node, segment: ChoiceModel, liked: dict[str, str], first: dict[str, str]
) -> live.Node:
    ours = market.standing(segment, view.brief.market, forms.on_show(view).design)
    share = [("Form on show", live.strong(percent(ours.share)))] if ours.shares else []
    return live.card(title, portrait(view, liked, 10), forms.differences(liked, first), live.facts(share))
