"""The analyst's parts of the Model tab: part-worths and importance, and the paper's swarm."""

from functools import partial

import streamlit as st

from core.kansei import RUNS, sections
from core.study import Progress, Section
from pages import live
from pages.kansei_views import KanseiView, ratings_in
from pages.shared import show

_MEASURES = {name: measure for measure, (name, _) in sections.IMPORTANCE.items()}
_INPUTS = ["Elements and the other words", "Elements only"]


def _word(view: KanseiView) -> tuple[live.Node, str]:
    words = ratings_in(view).survey_.words
    return live.choice(view, "word", "Word", words, [*view.brief.stated, *words][0])


@live.part
def part_worths(view: KanseiView) -> live.Content:
    """One word's part-worths with their intervals, and each element's importance."""
    words, word = _word(view)
    measures, name = live.choice(view, "importance", "Importance as", list(_MEASURES), next(iter(_MEASURES)))
    worths = view.memo("worths", partial(sections.part_worth_section, ratings_in(view), word), word)
    importance = view.memo(
        "importance", partial(sections.importance_section, ratings_in(view), _MEASURES[name]), name
    )
    return live.columns([words, live.section(worths)], [measures, live.section(importance)])


@live.part
def swarm_settings(view: KanseiView) -> live.Content:
    inputs = live.choice(view, "inputs", "Inputs of the linear model", _INPUTS, _INPUTS[0])[0]
    return live.row(_word(view)[0], inputs if len(ratings_in(view).survey_.words) > 1 else None)


def swarm(view: KanseiView) -> None:
    """The flight, convergence, stability and Table IV, with or without the other words as inputs."""
    model, word, others = ratings_in(view), _word(view)[1], False
    if not view.presenting:
        swarm_settings(view)
        others = len(model.survey_.words) > 1 and view.shown("inputs", _INPUTS, _INPUTS[0]) == _INPUTS[0]

    def search(progress: Progress) -> list[Section]:
        return [
            sections.flight_section(model, word, others),
            sections.convergence_section(model, word, others),
        ]

    show.sections(
        view.on_request("swarms", "Fly the swarms", search, word, others, at_once=True) or [], "swarms"
    )
    if view.presenting:
        return
    left, right = (column.container(border=True) for column in st.columns(2))
    with left:
        job = partial(sections.paired_weight_section, model, others)
        if weights := view.on_request("paired", "Find the paired weights", job, others, at_once=True):
            show.section(weights, "paired")
    with right:
        job = partial(sections.stability_section, model, word, others)
        if stable := view.on_request("stability", f"Test stability over {RUNS:,} runs", job, word, others):
            show.section(stable, "stability")
