"""The answer and the views of it: the form on show, and the best forms side by side."""

from collections.abc import Mapping, Sequence
from functools import partial

from core.kansei import (
    Answer,
    Recommendation,
    answer_to,
    noun_for,
    ratings_of,
    recommendation,
    sections,
    validate_ratings,
    with_share,
)
from core.wording import percent
from pages import live
from pages.kansei_views import KanseiView, ratings_in
from pages.kansei_views.pictures import portrait


def _best(view: KanseiView) -> Recommendation:
    brief = view.brief
    asked = (brief.wishes, brief.locked, brief.rules)
    return view.memo("best", partial(recommendation, ratings_in(view), brief), *asked)


def on_show(view: KanseiView) -> Answer:
    """Our product: the best form for the wishes, or the picked one."""
    brief = view.brief
    asked = (
        brief.wishes,
        brief.locked,
        brief.rules,
        brief.picking,
        brief.rank,
        brief.design,
        brief.market.rivals,
    )
    return view.memo(
        "on show", lambda: answer_to(view.model, brief, None if brief.picking else _best(view)), *asked
    )


@live.part
def answer(view: KanseiView) -> live.Content:
    """How the form on show will be rated and what it will win, and how sure that is."""
    shown, ratings = on_show(view), ratings_of(view.model)
    warnings = [notice for notice in shown.notices if notice.severity == "warning"]
    doubts = view.memo("doubts", lambda: validate_ratings(ratings).notices if ratings else ())
    return live.headline(shown.headline), live.caption(shown.detail), live.notices([*warnings[:1], *doubts])


def _choose(view: KanseiView, rank: int) -> None:
    view.edit("the form on show", rank=rank, picking=False)


@live.part
def form(view: KanseiView) -> live.Content:
    """The form and what each of its levels adds, beside its ratings or else its share with other levels."""
    shown, ranks = on_show(view), None
    result = sections.answer_section(view.model, view.brief, shown)
    if not shown.design:
        return None
    if not view.brief.picking:
        answers = _best(view).answers
        offered = {each.name: rank for rank, each in enumerate(answers, 1)}
        ranks = live.options("rank", "Form", offered, shown.name, partial(_choose, view), labelled=False)
    notes = " ".join(notice.text for notice in shown.notices if notice.severity == "info")
    heading = "The form"
    if shown.named:
        heading = f"The levels, and the points that each adds to a {noun_for(ratings_in(view).survey_)}"
    parts = [
        portrait(view, shown.design, 10 if view.presenting or shown.standing else 13),
        live.heading(heading),
        live.table(sections.level_table(view.model, shown)),
    ]
    if result.figure is None or result.table is None:
        return parts
    chart = [live.chart(result.figure), live.download(result.table, "profile" if shown.named else "shares")]
    both = live.columns(parts, chart, widths=(1, 1) if shown.named else (1, 3))
    return live.row(ranks, live.caption(notes)) if ranks or notes else None, both


def differences(levels: Mapping[str, str], first: Mapping[str, str]) -> live.Node:
    """A form's levels. Those in which it differs from the first stand out."""
    return live.facts(
        [
            (name, level if level == first.get(name) else live.badge(level, "blue"))
            for name, level in levels.items()
        ]
    )


def cards(view: KanseiView, answers: Sequence[Answer], titles: Sequence[live.Content]) -> live.Node:
    """Forms side by side, with their wished ratings and any share."""
    drawn = []
    for title, each in zip(titles, answers, strict=True):
        results = [(word, live.strong(f"{each.ratings[word]:.1f}")) for word in each.wished]
        if each.standing and each.standing.shares:
            results.append(("Share", live.strong(percent(each.standing.share))))
        levels = differences(each.levels, answers[0].levels)
        drawn.append(live.card(title, portrait(view, each.design, 10), levels, live.facts(results)))
    return live.node("div.forms", drawn)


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
        cards(view, [with_share(view.model, view.brief, each) for each in best.answers], titles),
        live.row(
            live.caption("Marked levels differ from the best form's."),
            live.download(partial(advice.table, ratings_in(view).survey_), "best forms"),
        ),
        live.more(
            "Every word, and how the forms rank", live.table(sections.advice_table(ratings_in(view), advice))
        ),
    )
