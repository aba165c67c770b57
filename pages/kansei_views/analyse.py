"""The analyst's tabs: part-worths and importance, and the paper's swarm."""

from functools import partial

import streamlit as st

from core.kansei import RUNS, sections
from core.study import Progress, Section
from pages.shared import show
from pages.shared.view import View


def _word(view: View) -> str:
    words = view.model.survey_.words
    return view.inputs.choice("tab.word", "Word", words, words[1 if view.is_sample else 0], width=280)


def part_worths(view: View) -> None:
    """One word's part-worths with their intervals, and each element's importance."""
    measures = {name: measure for measure, (name, _) in sections.IMPORTANCE.items()}
    left, right = st.columns(2, border=True)
    with left:
        word = _word(view)
        show.section(
            view.memo("worths", partial(sections.part_worth_section, view.model, word), word), "worths"
        )
    with right:
        measure = measures[
            view.inputs.choice(
                "tab.importance", "Importance as", list(measures), next(iter(measures)), width=340
            )
        ]
        result = view.on_request(
            "importance",
            "Weigh the elements",
            lambda progress: sections.importance_section(view.model, measure),
            measure,
            at_once=True,
        )
        if result:
            show.section(result, "importance")


def swarm(view: View) -> None:
    """The flight, convergence, stability and Table IV, with or without the other words as inputs."""
    model, choices = view.model, ["Elements and the other words", "Elements only"]
    with st.container(horizontal=True):
        word = _word(view) if not view.alone else model.survey_.words[1]
        others = (
            len(model.survey_.words) > 1
            and not view.presenting
            and choices[0]
            == view.inputs.choice(
                "tab.inputs", "Inputs of the linear model", choices, choices[0], st.segmented_control
            )
        )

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
