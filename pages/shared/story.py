"""The presenter's guided story. Each step is a preset of the real page, in a draft of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.brief import Brief
from core.store.record import Record
from pages import live
from pages.live.mount import still
from pages.shared.site import PAGES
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
    """In Data or Model, words from the titles of the sections to show. By default the first charts are shown."""
    all_views: bool = False
    """Whether the presenter can choose among the page's views, in place of one `tab`."""


def of_own(view: View[Any, Any]) -> list[Step]:
    """A story about the user's own model, made from its record. Its steps leave the brief as it is."""
    record, version, validation = view.record, view.version, view.opened.checks.validation
    problem = record.notes[:400] or PAGES[view.study.key].question
    if problem[-1].isalnum():
        problem += "."
    asked = [f"{label} ({value})" for label, value in view.brief.describe(view.model)]
    columns = view.study.inputs(view.model).columns
    inputs = _some([column.name for column in columns])
    rows = f"It learned from {version.rows:,} rows" if version.rows else "It was read from a file"
    if validation:
        checked = f"It was tested on rows that its fit never saw. {validation.headline}."
    else:
        checked = "It has not been tested on rows that its fit never saw."
    return [
        Step("Problem", f"{problem} We start from {_some(asked)}." if asked else problem),
        Step("Data", f"{rows}, and its answers depend on {inputs}.", tab="Data"),
        Step("Method", f"This is version {version.number}, of {version.date[:10]}. {checked}", tab="Model"),
        Step(
            "Answer",
            "This is the answer to our brief. Change an input, and every view follows.",
            all_views=True,
        ),
        Step("Limits", _limits(view)),
    ]


def _some(items: list[str], most: int = 4) -> str:
    more = f", and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def _limits(view: View[Any, Any]) -> str:
    warnings = [notice.text for notice in view.opened.notices if notice.severity == "warning"]
    spans = [
        f"{column.name} from {column.show(column.low)} to {column.show(column.high)}"
        for column in view.study.inputs(view.model).columns
        if column.kind == "number"
    ]
    known = _some(spans, 3) if spans else "the options that appear in them"
    return " ".join([f"It knows only cases like those in its data: {known}.", *warnings[:2]])


@live.part
def _own_words(view: View[Any, Any]) -> live.Content:
    """They quote the brief, so they follow a drag."""
    steps = of_own(view)
    return _words(steps[_place(view.brief, steps)])


def _words(step: Step) -> live.Node:
    return live.node("p.narration", step.text)


def narrate(view: View[Any, Any], step: Step) -> None:
    """Draw what the presenter says."""
    if view.source.name == STORY:
        still(_words(step), "narration")
    else:
        _own_words(view)


def _titles(steps: Sequence[Step]) -> list[str]:
    return [f"{number}. {step.title}" for number, step in enumerate(steps, 1)]


def _place(brief: Brief[Any], steps: Sequence[Step]) -> int:
    titles, title = _titles(steps), brief.shown.get(_STEP)
    return titles.index(str(title)) if title in titles else 0


def tell(source: Source, steps: Sequence[Step]) -> Step:
    """Draw the choice of step, and return the one that the presenter is on."""
    titles = _titles(steps)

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
    place = _place(source.record.brief, steps)
    title = titles[place]
    if source.name == STORY and steps[0].brief and source.draft.read() is None:
        go(title)
        if source.draft.read():
            st.rerun()
    st.segmented_control(
        "Story", titles, required=True, label_visibility="collapsed", **bind("story", title, go)
    )
    if source.name == STORY:
        st.button("Reset", icon=":material/restart_alt:", type="tertiary", on_click=go, args=(titles[0],))
    return steps[place]
