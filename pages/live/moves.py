"""What the server does with a move: run the control's callback, then make the page's parts again."""

from importlib import import_module
from typing import Annotated, Any

from pydantic import BaseModel, Field

from core import studies
from core.errors import InputError, Notice
from pages.live.blocks import File
from pages.live.nodes import Handler
from pages.live.parts import PARTS, Part
from pages.shared import visitor
from pages.shared.site import PAGES
from pages.shared.source import Source
from pages.shared.view import View


class Place(BaseModel):
    """Which page a browser is on. Whose draft that is, only its cookie says."""

    study: Annotated[str, Field(pattern=f"^({'|'.join(PAGES)})$")]
    source: str
    presenting: bool = False


class Event(BaseModel):
    """A control's new value."""

    part: str
    key: str
    value: Any = None
    number: int = 0
    """Counts a browser tab's events, so that one that is sent again, or overtaken, does nothing."""


class Move(Place):
    """The events since the last answer, and the parts that are on the screen."""

    tab: str = Field("", max_length=64)
    events: list[Event] = Field([], max_length=200)
    parts: list[str] = Field([], max_length=20)


class PageOutdatedError(Exception):
    """Only drawing the whole page again can tell the visitor what has happened."""


def _view(who: str, place: Place) -> View[Any, Any]:
    source = Source.of(studies.study(place.study), visitor.workspace_of(who, place.study), place.source)
    if not source.record.versions:
        raise PageOutdatedError
    return View.of(source, presenting=place.presenting)


def _part(place: Place, name: str) -> Part[Any, Any]:
    own = PAGES[place.study].views
    if name not in PARTS:
        # After a restart, a move can arrive before Streamlit has run the page.
        import_module(f"{own}.page")
    if name not in PARTS or not name.startswith((own, "pages.shared")):
        raise PageOutdatedError
    return PARTS[name]


def _handler(who: str, place: Place, event: Event, *, fresh: bool = False) -> Handler:
    memos, name = visitor.workspace_of(who, place.study).memos, f"handlers-{event.part}"
    source, handlers = memos.get(name, (None, {}))
    if fresh or source != place.source or event.key not in handlers:
        _part(place, event.part).tree(_view(who, place))
        handlers = memos[name][1]
    if event.key not in handlers:
        raise InputError("That control is no longer on the page.")
    return handlers[event.key]


def answer(who: str, move: Move) -> dict[str, Any]:
    """Apply a visitor's events in order, and return the new trees."""
    space = visitor.workspace_of(who, move.study)
    with space.moving:
        for event in move.events:
            if event.number > space.last_events.get(move.tab, -1):
                try:
                    _handler(who, move, event)(event.value)
                except InputError as error:
                    space.messages.append(Notice("refused", str(error)))
                space.last_events[move.tab] = event.number
        view = _view(who, move)
        trees = {name: _part(move, name).tree(view) for name in move.parts}
    messages = [notice.text for notice in space.take_messages()]
    return {"revision": view.source.read_at, "trees": trees, "messages": messages} | view.state()


def download(who: str, place: Place, event: Event) -> File:
    """The file behind a link, for the record as it stands."""
    if not event.key.startswith("file-"):
        raise InputError("That is no download.")
    file = _handler(who, place, event, fresh=True)(None)
    assert isinstance(file, File)
    return file
