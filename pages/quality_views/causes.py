"""The Causes view: the line's rules, what pushes the open run, and the smallest change that clears it."""

from dataclasses import replace
from functools import partial

from core import quality
from core.errors import InputError
from pages import live
from pages.quality_views import View
from pages.quality_views.run import open_run


def _grades(view: View) -> tuple[int, ...]:
    return quality.sought_grades(view.model, view.brief.sought)


def _sought(view: View) -> live.Content:
    names = view.model.class_names
    chosen = [names[grade] for grade in _grades(view)]

    def toggle(name: str, ticked: bool) -> None:
        grades = [each for each in names if (ticked if each == name else each in chosen)]
        if len(names) == 2:
            grades = [each for each in names if (each == name) == ticked]
        if not 0 < len(grades) < len(names):
            raise InputError("Tick at least one grade, and leave at least one.")
        view.edit("what counts as failing", sought=tuple(grades))

    boxes = [
        live.checkbox(
            f"sought.{name}", view.model.grades.heading(grade), name in chosen, partial(toggle, name)
        )
        for grade, name in enumerate(names)
    ]
    if view.model.grades.failures:
        return live.more("What counts as failing", live.row(boxes))
    return live.row(live.strong("Counts as failing"), boxes)


def _rules(view: View) -> live.Content:
    causes = quality.Causes.of(view.model, _grades(view))
    cards = [
        live.card(
            live.text(live.strong(causes.sentence(rule))),
            live.caption(f"{causes.detail(rule)} {causes.together(rule)}".strip()),
        )
        for rule in causes.rules
    ]
    numbers = live.download(causes.table, "causes") if causes.rules else None
    return [
        live.heading(causes.title),
        live.node("div.causes", cards) if cards else None,
        live.row(live.caption(causes.caveat), numbers),
    ]


def _adjustable(view: View) -> live.Content:
    marked = view.brief.adjustable

    def mark(name: str, adjustable: bool = True) -> None:
        def changed(brief: quality.QualityBrief) -> quality.QualityBrief:
            others = tuple(each for each in brief.adjustable if each != name)
            return replace(brief, adjustable=(*others, name) if adjustable else others)

        view.change(f"whether {name} is adjustable", changed)

    names = view.model.schema_.names
    others = [names[at] for at in view.model.novelty_.by_influence if names[at] not in marked]
    boxes = [live.checkbox(f"adjustable.{name}", name, True, partial(mark, name)) for name in marked]
    label = "Mark a setting as adjustable"
    adding = live.select("adjust", label, others, None, mark, placeholder=f"{label}…", labelled=False)
    return live.row(boxes, adding if others else None)


def _run(view: View) -> live.Content:
    grades, brief = _grades(view), view.brief
    explainer = view.memo("explainer", partial(quality.Explainer, view.model, grades), grades)
    run = open_run(view)
    state, readings = (grades, brief.run, brief.design), run.readings[0]
    chance, pushes = view.memo("pushes", partial(explainer.pushes, view.model, readings), state)
    mend = partial(explainer.remedy, view.model, readings, brief.adjustable)
    remedy = view.memo("remedy", mend, state, brief.adjustable, brief.settings())
    note = quality.pushes_note(chance, run, grades)
    trying = live.button(
        "Try it on the sliders", partial(view.put, "the suggested change", "design", remedy.changes)
    )
    return [
        live.chart(quality.pushes_figure(pushes, explainer.outcome)),
        live.row(live.caption(note), live.download(pushes, "what pushes this run")),
        live.heading("The smallest change"),
        live.text(remedy.text),
        live.row(trying) if remedy.changes else None,
        _adjustable(view),
    ]


@live.part
def draw(view: View) -> live.Content:
    """The whole line on the left, the open run on the right."""
    rules = view.memo("causes", partial(_rules, view), _grades(view))
    return live.columns([rules, _sought(view)], _run(view))
