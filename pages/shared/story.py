"""The presenter's guided story. Each step is a preset of the real page, in a draft of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.store.record import Record
from pages.shared.source import STORY, Source
from pages.shared.view import View
from pages.shared.widgets import bind

_STEP = "story step"


@dataclass(frozen=True)
class Step:
    """One step on the sample."""

    title: str
    text: str
    brief: Mapping[str, Any] = field(default_factory=dict)
    """How the step's brief differs from the sample's, by field. A dict adds its entries to the sample's."""
    tab: str | None = None
    """The view, or the part of Data or Model, that the step shows. By default it is the page's first view."""
    only: tuple[str, ...] = ()
    """In Data or Model, words from the titles of the sections to show. By default all are shown."""


def of_own(view: View[Any, Any], question: str) -> list[Step]:
    """A story about the user's own model, made from its record. Its steps leave the brief as it is."""
    record, version = view.record, view.version
    asked = "; ".join(f"{label}: {value}" for label, value in view.brief.describe(view.model)[:4])
    warnings = [notice.text for notice in view.opened.notices if notice.severity == "warning"]
    checked = (
        f"On rows that the fit never saw: {validation.headline}."
        if (validation := view.opened.checks.validation)
        else "It has not been validated yet."
    )
    limits = (
        " ".join(warnings[:2]) or "It holds for cases like those in the data, and says so when one is not."
    )
    return [
        Step(
            "Problem",
            " ".join(filter(None, (f"{record.title or view.source.label}.", record.notes[:400] or question))),
        ),
        Step(
            "Data",
            f"The model learns from {version.rows:,} rows with {version.columns:,} inputs.",
            tab="Data",
        ),
        Step("Method", f"This is version {version.number}, of {version.date[:10]}. {checked}", tab="Model"),
        Step(
            "Answer",
            f"For {asked}. Change an input, and the answer follows."
            if asked
            else "The answer follows the inputs.",
        ),
        Step("Limits", limits),
    ]


def tell(source: Source, steps: Sequence[Step]) -> Step:
    """Draw the choice of step, and return the one that the presenter is on."""
    titles = [f"{number}. {step.title}" for number, step in enumerate(steps, 1)]

    def go(title: str) -> None:
        def turn(record: Record) -> Record:
            # The sample's story starts each step afresh. A user's own work is never reset.
            start = source.base if source.name == STORY and source.base else record
            assert start.brief
            brief = start.brief.put("shown", {_STEP: title})
            for name, value in steps[titles.index(title)].brief.items():
                brief = brief.put(name, value) if isinstance(value, dict) else replace(brief, **{name: value})
            return replace(start, brief=brief)

        source.change("", turn)

    assert source.record.brief
    title = source.record.brief.shown.get(_STEP)
    if title not in titles:
        title = titles[0]
        if source.name == STORY and steps[0].brief and source.draft.read() is None:
            go(title)
            if source.draft.read():
                st.rerun()
    st.segmented_control(
        "Story", titles, required=True, label_visibility="collapsed", **bind("story", title, go)
    )
    if source.name == STORY:
        st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=go, args=(titles[0],))
    return steps[titles.index(str(title))]
