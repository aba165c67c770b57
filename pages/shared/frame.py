"""The layout that every page shares: a heading with the source, inputs beside the answer, then tabs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

import streamlit as st

from core.errors import InputError
from core.study import B, M, Study
from pages.shared import address, fits, look, readings, saving, show, tabs, toolbar, updating, upload, visitor
from pages.shared.site import PAGES
from pages.shared.source import STORY, Source, said
from pages.shared.story import Step, tell
from pages.shared.view import View

Draw = Callable[[View[M, B]], None]


@dataclass(frozen=True)
class Page(Generic[M, B]):
    """What is particular to one study's page."""

    study: Study[M, B]
    answer: Draw[M, B]
    """Draws the inputs and the answer."""
    tabs: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    expert: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    """Tabs that a presentation leaves out."""
    above: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    """What the study adds to the top of the shared tabs, by their names."""
    story: Sequence[Step] = ()
    confirm: upload.Confirm | None = None
    """Draws the study's own questions about an upload."""


def render(page: Page[M, B]) -> None:
    """Draw a study's page."""
    source, step, messages = _heading(page)
    if not source.record.versions:
        with messages:
            show.notices(said())
        upload.panel(source, page.confirm)
    else:
        view: View[M, B] = View.of(source)
        with messages:
            show.notices(said())
            toolbar.outdated(source)
            _set_aside(view)
            if step:
                st.info(step.text)
        if step and step.tab:
            _step(page, replace(view, alone=True, focus=step.only), step, step.tab)
        else:
            _answer_and_tabs(page, view)
    fits.watch(source)


def _heading(page: Page[M, B]) -> tuple[Source, Step | None, Any]:
    """Draw the title and the tools. Returns the source, the story's step, and the place for messages."""
    key = page.study.key
    top = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
    naming, telling, tools = (
        top.container(horizontal=True, vertical_alignment="center", width="content") for _ in range(3)
    )
    naming.title(PAGES[key].title, anchor=False, width="content")
    with tools:
        look.switch()
    messages = st.container()
    with messages:
        source = address.resolve(page.study, visitor.workspace(key), has_story=bool(page.story))
    if source.name == STORY:
        with telling:
            return source, tell(source, page.story), messages
    naming.caption(PAGES[key].question, width="content")
    with tools:
        toolbar.picker(source)
        if not look.presenting():
            toolbar.undo(source)
            saving.menu(source)
    return source, None, messages


def _set_aside(view: View[M, B]) -> None:
    if notices := view.opened.brief_notices():
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notices(notices)
            forget = partial(
                view.change, "forgetting settings", lambda brief: brief.applicable(view.opened.fitted)[0]
            )
            st.button("Forget them", on_click=forget)


def _tabs(page: Page[M, B], view: View[M, B]) -> dict[str, Draw[M, B]]:
    found = {**page.tabs, **({} if view.presenting else page.expert)}
    found |= {"Data": partial(tabs.data, confirm=page.confirm), "Model": tabs.model}
    if not view.presenting:
        found |= {"Update": updating.tab, "Batch": tabs.batch}
        if view.study.measured(view.model):
            found["Readings"] = readings.tab
    return found | {"Method": tabs.method}


def _tab(page: Page[M, B], view: View[M, B], name: str) -> None:
    if name in page.above:
        _guarded(page.above[name], view)
    _guarded(_tabs(page, view)[name], view)


def _step(page: Page[M, B], view: View[M, B], step: Step, tab: str) -> None:
    if step.answered:
        _guarded(lambda view: show.headline(view.opened.highlight().title), view)
    _tab(page, view, tab)


def _answer_and_tabs(page: Page[M, B], view: View[M, B]) -> None:
    with st.container(key="answer"):
        _guarded(page.answer, view)
        if count := sum(notice.severity == "warning" for notice in view.version.notices):
            warnings = "1 warning" if count == 1 else f"{count} warnings"
            st.caption(f":material/warning: The Data tab has {warnings} about these rows.")
    view.inputs.let_answer_paint()
    names = list(_tabs(page, view))
    for tab, name in zip(st.tabs(names, key="tab", bind="query-params"), names, strict=True):
        if tab.open:
            with tab:
                _tab(page, view, name)


def _guarded(draw: Draw[M, B], view: View[M, B]) -> None:
    try:
        draw(view)
    except (InputError, OSError) as error:
        show.error(error)
