"""The answer and the views of it: the form on show, the best forms side by side, and each segment's own."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote

import streamlit as st

from core.kansei import (
    Answer,
    Recommendation,
    answer_to,
    is_phone,
    most_segments,
    phone_svg,
    recommendation,
    sections,
    segments_of,
)
from pages import live
from pages.kansei_views import KanseiView
from pages.shared.widgets import bind

_SUGGESTED = "As the data suggest"


def _best(view: KanseiView) -> Recommendation:
    brief = view.brief
    asked = (brief.wishes, brief.locked, brief.rules)
    return view.memo("best", partial(recommendation, view.model, brief), *asked)


def _on_show(view: KanseiView) -> Answer:
    return answer_to(view.model, view.brief, None if view.brief.picking else _best(view))


@live.part
def answer(view: KanseiView) -> live.Content:
    """How the form on show will feel, and how sure that is."""
    shown = _on_show(view)
    warnings = [notice for notice in shown.notices if notice.severity == "warning"]
    doubts = view.memo("doubts", lambda: view.study.validate(view.model).notices)
    return live.headline(shown.headline), live.caption(shown.detail), live.notices([*warnings[:1], *doubts])


def _picture(view: KanseiView, levels: dict[str, str], height: int) -> live.Node | None:
    if not is_phone(view.model.survey_.design.levels):
        return None
    source = f"data:image/svg+xml,{quote(phone_svg(levels))}"
    return live.node("img.portrait", src=source, alt=", ".join(levels.values()), style=f"height:{height}rem")


def _choose(view: KanseiView, rank: int) -> None:
    view.edit("the form on show", rank=rank, picking=False)


@live.part
def form(view: KanseiView) -> live.Content:
    """The form, what each of its levels adds, and its profile beside the wishes."""
    shown, ranks = _on_show(view), None
    result = sections.answer_section(view.model, shown)
    if result.figure is None or result.table is None:
        return live.facts(shown.levels.items())
    if not view.brief.picking:
        answers = _best(view).answers
        offered = {each.name: rank for rank, each in enumerate(answers, 1)}
        ranks = live.options("rank", "Form", offered, shown.name, partial(_choose, view), labelled=False)
    notes = " ".join(notice.text for notice in shown.notices if notice.severity == "info")
    parts = [
        _picture(view, shown.levels, 10 if view.presenting else 13),
        live.heading("The levels, and the points that each adds to a feeling"),
        live.table(sections.level_table(view.model, shown)),
    ]
    feeling = [live.chart(result.figure), live.download(result.table, "profile")]
    return live.row(ranks, live.caption(notes)), live.columns(parts, feeling)


def _cards(view: KanseiView, answers: Sequence[Answer], titles: Sequence[live.Content]) -> live.Node:
    """Forms side by side. Levels in which one differs from the first stand out."""
    cards, first = [], answers[0].levels
    for title, each in zip(titles, answers, strict=True):
        levels = [
            (name, level if level == first.get(name) else live.badge(level, "blue"))
            for name, level in each.levels.items()
        ]
        ratings = [(word, live.strong(f"{each.ratings[word]:.1f}")) for word in each.wished]
        cards.append(
            live.card(title, _picture(view, each.levels, 10), live.facts(levels), live.facts(ratings))
        )
    return live.node("div.forms", cards)


@live.part
def best_forms(view: KanseiView) -> live.Content:
    """The best forms side by side."""
    best = _best(view)
    if (advice := best.advice) is None:
        return live.text(f"{best.answers[0].headline}. {best.answers[0].detail}")
    warnings = [notice for notice in advice.notices if notice.severity == "warning"]
    titles = [
        live.button(
            each.name,
            partial(_choose, view, rank),
            look="primary" if rank == view.brief.rank and not view.brief.picking else "plain",
            hint="Make this the form on show",
        )
        for rank, each in enumerate(best.answers, 1)
    ]
    return (
        live.notices(warnings if view.brief.picking else warnings[1:]),
        _cards(view, best.answers, titles),
        live.row(
            live.caption("Marked levels differ from the best form's."),
            live.download(partial(advice.table, view.model.survey_), "best forms"),
        ),
        live.more(
            "Every word, and how the forms rank", live.table(sections.advice_table(view.model, advice))
        ),
    )


def _counts(view: KanseiView) -> tuple[list[str], str, int | None]:
    """The numbers of segments on offer, and the chosen one as a label and as a number."""
    offered = [_SUGGESTED, *map(str, range(2, most_segments(view.model.survey_) + 1))]
    chosen = view.shown("segments", offered, _SUGGESTED)
    return offered, chosen, None if chosen == _SUGGESTED else int(chosen)


def segments(view: KanseiView) -> None:
    """Find groups of respondents with tastes of their own."""
    model, (offered, chosen, count) = view.model, _counts(view)
    st.selectbox(
        "Groups of respondents with tastes of their own",
        offered,
        width=320,
        **bind(view.key("segments"), chosen, partial(view.show, "segments")),
    )
    found = view.on_request(
        "segments", "Find segments", lambda _: segments_of(model, count), count, at_once=True
    )
    if found is not None:
        view.memo("found segments", lambda: found, count)
        segment_forms(view)


@live.part
def segment_forms(view: KanseiView) -> live.Content:
    """Each segment's own best form for the wishes."""
    count = _counts(view)[2]
    found = view.memo("found segments", partial(segments_of, view.model, count), count)
    if isinstance(found, str):
        return live.text(found)
    answers = [recommendation(segment, view.brief, 1).answers[0] for segment in found]
    if idle := [each for each in answers if each.profile is None]:
        return live.text(f"{idle[0].headline}. {idle[0].detail}")
    titles = [
        live.heading(f"Segment {at} · {each.survey_.respondents:,} people")
        for at, each in enumerate(found, 1)
    ]
    tastes = view.memo("tastes", partial(sections.taste_section, found), count)
    return live.columns(_cards(view, answers, titles), live.section(tastes))
