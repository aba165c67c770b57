"""The answer and the views of it: the form on show, the best forms side by side, and each segment's own."""

from functools import partial
from urllib.parse import quote

from core.kansei import (
    Answer,
    Recommendation,
    answer_to,
    is_phone,
    most_segments,
    phone_svg,
    recommendation,
    sections,
)
from pages import live
from pages.kansei_views import KanseiView
from pages.shared import show

_SUGGESTED = "As the data suggest"


def _best(view: KanseiView) -> Recommendation:
    brief = view.brief
    asked = (brief.wishes, brief.locked, brief.forbidden)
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
    return live.node("img", src=source, alt=", ".join(levels.values()), style=f"height:{height}rem")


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
    picture = _picture(view, shown.levels, 17)
    centred = picture and live.node("div", picture, style="text-align:center")
    feeling = [live.chart(result.figure), live.download(result.table, "profile")]
    return (
        live.row(ranks, live.caption(notes)),
        live.columns([centred, live.table(sections.level_table(view.model, shown))], feeling, widths=(2, 3)),
    )


@live.part
def best_forms(view: KanseiView) -> live.Content:
    """The best forms side by side."""
    best = _best(view)
    if (advice := best.advice) is None:
        return live.text(f"{best.answers[0].headline}. {best.answers[0].detail}")
    warnings = [notice for notice in advice.notices if notice.severity == "warning"]
    table = sections.advice_table(view.model, advice)
    return (
        live.notices(warnings if view.brief.picking else warnings[1:]),
        live.table(table),
        live.download(partial(advice.table, view.model.survey_), "best forms"),
    )


def _counts(view: KanseiView) -> list[str]:
    return [_SUGGESTED, *map(str, range(2, most_segments(view.model.survey_) + 1))]


@live.part
def segment_count(view: KanseiView) -> live.Content:
    return live.choice(
        view, "segments", "Groups of respondents with tastes of their own", _counts(view), _SUGGESTED
    )[0]


def segments(view: KanseiView) -> None:
    """The best form for each group of respondents."""
    segment_count(view)
    chosen = view.shown("segments", _counts(view), _SUGGESTED)
    model, count = view.model, None if chosen == _SUGGESTED else int(chosen)
    found = view.on_request(
        "segments", "Find segments", lambda _: sections.segments_of(model, count), count, at_once=True
    )
    if found is None:
        return
    results = [sections.segment_section(found, view.brief)]
    if not isinstance(found, str):
        results.append(sections.taste_section(found))
    show.sections(results, "segments")
