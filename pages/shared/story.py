"""The presenter's guided story. Each step is a preset of the real page, in a draft of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pages.shared.source import Source

_STEP = "story step"


@dataclass(frozen=True)
class Step:
    """One step on the sample."""

    title: str
    text: str
    brief: Mapping[str, Any] = field(default_factory=dict)
    """How the step's brief differs from the sample's, by field. A dict adds its entries to the sample's."""
    tab: str | None = None
    """The tab that the step is about, which then fills the window. None shows the inputs and the answer."""
    only: tuple[str, ...] = ()
    """In the Data or Model tab, words from the titles of the sections to show. By default all are shown."""
    answered: bool = False
    """Whether the answer's sentence stands above the tab."""


def tell(source: Source, steps: Sequence[Step]) -> Step:
    """Draw the choice of step, and return the one that the presenter is on."""
    titles, sample = [f"{number}. {step.title}" for number, step in enumerate(steps, 1)], source.base
    assert sample and sample.brief and source.record.brief

    def go(title: str) -> None:
        assert sample.brief
        brief = sample.brief.put("shown", {_STEP: title})
        for name, value in steps[titles.index(title)].brief.items():
            brief = brief.put(name, value) if isinstance(value, dict) else replace(brief, **{name: value})
        source.change("the step", lambda _: replace(sample, brief=brief))

    def reset() -> None:
        go(titles[0])
        st.session_state.pop("tab", None)

    title = source.record.brief.shown.get(_STEP)
    if title not in titles:
        go(titles[0])
        st.rerun()
    st.session_state["story"] = title
    st.segmented_control(
        "Story",
        titles,
        required=True,
        key="story",
        on_change=lambda: go(st.session_state["story"]),
        label_visibility="collapsed",
    )
    st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=reset)
    return steps[titles.index(str(title))]
