"""The layout that every page shares: the inputs stay in view, beside the answer and whichever view is open."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.errors import InputError
from core.study import B, M, Study
from pages import live
from pages.live.mount import mount
from pages.shared import (
    address,
    fits,
    look,
    readings,
    saving,
    show,
    story,
    tabs,
    toolbar,
    updating,
    upload,
    visitor,
)
from pages.shared.quoting import counter
from pages.shared.site import PAGES
from pages.shared.source import STORY, Source
from pages.shared.view import View

Draw = Callable[[View[M, B]], None]
"""A live part, or a function that draws with Streamlit and may call live parts among its widgets."""
_ROWS, _CHECKS = "Rows", "Checks"


@dataclass(frozen=True)
class Page(Generic[M, B]):
    """What is particular to one study's page."""

    study: Study[M, B]
    inputs: Draw[M, B]
    answer: live.Part[M, B]
    """The answer in a sentence, with its uncertainty and any warning that changes the decision."""
    views: Mapping[str, Draw[M, B] | Mapping[str, Draw[M, B]]]
    """At most five, to decide with, each whole or in parts. The first is the one to watch while dragging."""
    data: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    model: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    """The study's own parts of the Data and the Model tab. A presentation leaves out those of Data."""
    above: Mapping[str, Draw[M, B]] = field(default_factory=dict)
    """What the study adds to the top of "Data" or "Model"."""
    steps: Sequence[story.Step] = ()
    confirm: upload.Confirm | None = None
    """Draws the study's own questions about an upload."""
    customer: counter.Counter[M, B] | None = None
    """For a selling page, what the customer view shows beside the inputs."""
    lacks: Callable[[M], Collection[str]] = lambda _: ()
    """The views and parts that have nothing to show for a model."""


def render(page: Page[M, B]) -> None:
    """Draw a study's page."""
    place = PAGES[page.study.key]
    top = st.container(
        horizontal=True, vertical_alignment="center", horizontal_alignment="distribute", key="top"
    )
    naming, telling, tools = (
        top.container(horizontal=True, vertical_alignment="center", width="content") for _ in range(3)
    )
    with tools, st.container(key="present-switch", width="content"):
        look.switch()
    messages = st.container(key="messages")
    with (
        messages,
        st.spinner("Preparing the sample. The first start compiles the models, which takes a while."),
    ):
        source = address.resolve(page.study, visitor.workspace(page.study.key))
    customer = page.customer if counter.is_on(source.record.brief) else None
    title = (source.record.seller.name if customer else "") or source.record.title or place.title
    naming.title(show.literal(title), anchor=False, width="content")
    if source.record.versions:
        view: View[M, B] = View.of(source, presenting=look.presenting())
        if customer:
            with tools:
                counter.switch(view)
            with messages:
                show.notices(view.space.take_messages())
            rerun_on = _counter(page, customer, view)
        else:
            step = _tools(page, view, telling, tools)
            with messages:
                _messages(view, step)
            rerun_on = _workbench(page, view, step)
        with messages:
            about = {
                "study": page.study.key,
                "source": source.name,
                "presenting": view.presenting,
                "rerunOn": rerun_on,
            }
            mount("page", {"page": about | view.state(), "revision": source.read_at})
    else:
        _first_upload(page, source, tools, messages)
    fits.watch(source)


def _first_upload(page: Page[M, B], source: Source, tools: DeltaGenerator, messages: DeltaGenerator) -> None:
    with tools:
        toolbar.picker(source)
        saving.menu(source)
    with messages:
        show.notices(source.space.take_messages())
    upload.panel(source, page.confirm)


def _tools(
    page: Page[M, B], view: View[M, B], telling: DeltaGenerator, tools: DeltaGenerator
) -> story.Step | None:
    """Draw the list of sources, Undo and Save, or in a presentation the steps of the story."""
    source = view.source
    if view.presenting:
        with telling:
            own = source.name != STORY
            return story.tell(source, story.of_own(view) if own else page.steps)
    with tools:
        if page.customer:
            counter.switch(view)
        toolbar.undo(view, width="content")
        toolbar.picker(source)
        toolbar.upload_button(source)
        saving.menu(source)
    return None


def _messages(view: View[M, B], step: story.Step | None) -> None:
    show.notices(view.space.take_messages())
    toolbar.outdated(view.source)
    if notices := view.opened.brief_notices():
        with st.container(horizontal=True, vertical_alignment="center"):
            show.notices(notices)
            forget = partial(
                view.change, "forgetting settings", lambda brief: brief.applicable(view.opened.fitted)[0]
            )
            st.button("Forget them", on_click=forget)
    if step:
        story.narrate(view, step)


def _workbench(page: Page[M, B], view: View[M, B], step: story.Step | None) -> str:
    """Draw the inputs, the answer and the open view. Returns the moves after which Streamlit has to run again."""
    with st.container(key="presenting" if step else "working"), st.container(key="workbench"):
        with st.container(key="inputs"):
            _guarded(page.inputs, view)
        with st.container(key="answer"):
            page.answer(view)
            if view.record.data.waiting:
                st.caption(
                    ":material/warning: This answer is from the earlier rows. Press **Fit** in the Data tab."
                )
            if count := sum(notice.severity == "warning" for notice in view.opened.notices):
                warnings = "1 warning" if count == 1 else f"{count} warnings"
                st.caption(f":material/warning: The Data tab has {warnings} about these rows.")
        with st.container(key="views"):
            name, draw = _open_step(page, view, step) if step else _open_tab(page, view)
    if isinstance(draw, live.Part) and isinstance(page.inputs, live.Part):
        return ""
    own = [*page.model, *(part for parts in _views(page).values() for part in parts)]
    return "move" if name in own and not isinstance(draw, live.Part) else "settings"


def _counter(page: Page[M, B], customer: counter.Counter[M, B], view: View[M, B]) -> str:
    """`_workbench` for a customer's eyes."""
    with st.container(key="workbench"):
        for key, draw in (
            ("inputs", page.inputs),
            ("answer", customer.headline),
            ("views", customer.product),
        ):
            with st.container(key=key):
                _guarded(draw, view)
    return ""


def _views(page: Page[M, B]) -> dict[str, Mapping[str, Draw[M, B]]]:
    return {name: draw if isinstance(draw, Mapping) else {name: draw} for name, draw in page.views.items()}


def _groups(page: Page[M, B], view: View[M, B]) -> dict[str, dict[str, Draw[M, B]]]:
    """The tabs, each with its parts."""

    def below(name: str, draw: Draw[M, B], view: View[M, B]) -> None:
        if name in page.above and not view.presenting:
            _guarded(page.above[name], view)
        draw(view)

    data: dict[str, Draw[M, B]] = {
        _ROWS: partial(below, "Data", partial(tabs.data, confirm=page.confirm)),
        "Update": updating.tab,
        "Batch": tabs.batch,
    }
    if view.study.measured(view.model):
        data["Readings"] = readings.tab
    groups: dict[str, Mapping[str, Draw[M, B]]] = _views(page) | {
        "Data": data | dict(page.data),
        "Model": {_CHECKS: partial(below, "Model", tabs.model), **page.model},
        "Method": {"Method": tabs.method},
    }
    lacking = page.lacks(view.model)
    return {
        tab: {name: draw for name, draw in parts.items() if name not in lacking}
        for tab, parts in groups.items()
        if tab not in lacking
    }


def _open_step(page: Page[M, B], view: View[M, B], step: story.Step) -> tuple[str, Draw[M, B]]:
    groups = _groups(page, view)
    parts = {name: draw for group in groups.values() for name, draw in group.items()}
    place, name = st.container(), step.tab or next(iter(groups))
    if step.all_views:
        place, name = _open_one([name for name in page.views if name in groups], "story-view")
    draw = parts.get(name) or next(iter(groups[name].values()))
    with place:
        _guarded(draw, replace(view, focus=step.only))
    return name, draw


def _open_tab(page: Page[M, B], view: View[M, B]) -> tuple[str, Draw[M, B]]:
    groups = _groups(page, view)
    if "tab" not in st.session_state:
        # A link may name a tab, or a part of one.
        for tab, parts in groups.items():
            if st.query_params.get("tab") in (tab, *parts):
                st.session_state["tab"], st.session_state[f"part-{tab}"] = tab, st.query_params["tab"]
    place, tab = _open_one(list(groups), "tab")
    name = next(iter(groups[tab]))
    if len(groups[tab]) > 1:
        with place:
            place, name = _open_one(list(groups[tab]), f"part-{tab}")
    address.name_tab("" if name == next(iter(groups)) else tab if name in (_ROWS, _CHECKS) else name)
    with place:
        _guarded(groups[tab][name], view)
    return name, groups[tab][name]


def _open_one(names: list[str], key: str) -> tuple[Any, str]:
    if st.session_state.get(key) not in names:
        st.session_state[key] = names[0]
    drawn = st.tabs(names, key=key, on_change="rerun")
    return next((tab, name) for tab, name in zip(drawn, names, strict=True) if tab.open)


def _guarded(draw: Draw[M, B], view: View[M, B]) -> None:
    try:
        draw(view)
    except (InputError, OSError) as error:
        show.error(error)
