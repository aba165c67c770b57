"""The record that a page works on: the sample, a saved model or an upload, as the visitor has edited it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from core import records, samples
from core.errors import InputError, Notice
from core.store.drafts import OWN, Draft, State
from core.store.quotes import Book
from core.store.record import Record
from core.study import Study
from pages.shared.visitor import Workspace

SAMPLE, STORY, SAVED = "sample", "story", "saved:"
UPLOAD = "upload"
"""Asks for a new draft of the visitor's own."""


@dataclass(frozen=True)
class Source:
    """A draft, and the record that it is a copy of. Until the first edit there is only the latter."""

    study: Study[Any, Any]
    space: Workspace
    draft: Draft
    base: Record | None
    """The sample or the saved model as it stands now. None for an upload, or a model that has been deleted."""
    state: State
    read_at: int
    """In microseconds. Of two drawings of a page, the one that was read later is the newer."""

    @classmethod
    def of(cls, study: Study[Any, Any], space: Workspace, name: str) -> "Source":
        """The source of this name, read afresh."""
        draft, base = Draft(space.visitor, study.key, name), _base(study, name)
        read_at = time.time_ns() // 1000
        state = draft.read()
        if state is None:
            state = State(base, base.stamp) if base else State(Record(study.key), "")
        elif base:
            state = replace(state, record=state.record.with_checks_of(*base.versions))
        return cls(study, space, draft, base, state, read_at)

    @property
    def name(self) -> str:
        """What the address and the list of sources know it by."""
        return self.draft.name

    @property
    def record(self) -> Record:
        """The visitor's work as it stood when the page was drawn."""
        return self.state.record

    @property
    def is_sample(self) -> bool:
        """Whether it began as the synthetic case."""
        return self.name in (SAMPLE, STORY)

    @property
    def is_own(self) -> bool:
        """Whether only this visitor can see it."""
        return self.name.startswith(OWN)

    @property
    def saved_name(self) -> str | None:
        """The model's name in the library, if it is there."""
        return self.name.removeprefix(SAVED) if self.name.startswith(SAVED) and self.base else None

    @property
    def book(self) -> Book:
        """Its quotes. Those of a saved model are shared by all who use it."""
        return Book(self.saved_name or self.draft.book, self.study.key)

    @property
    def edited(self) -> bool:
        """Whether it has changes that are not saved."""
        return self.record.stamp != self.state.origin

    @property
    def overtaken(self) -> bool:
        """Whether the saved model has been replaced since this copy was taken of it."""
        return bool(self.saved_name and self.base and self.state.origin != self.base.stamp)

    @property
    def label(self) -> str:
        """What to call the model."""
        if self.is_sample:
            return f"{self.study.sample_name} (synthetic)"
        if self.name.startswith(SAVED):
            return self.name.removeprefix(SAVED)
        return self.record.title or (self.record.data.table.name if self.record.data.table else "Model")

    def change(self, what: str, make: Callable[[Record], Record]) -> None:
        """Change the draft as it stands by now. `what` names the step for Undo, such as "the limits"."""
        self.attempt(lambda: self.draft.change(what, make, self.record))

    def go_back_to_base(self) -> None:
        """Give up the edits, in a step that can be undone. Files such as a batch stay."""
        if base := self.base:
            make = lambda record: replace(base, files=record.files)  # noqa: E731
            self.attempt(lambda: self.draft.change("going back", make, origin=base.stamp))

    def attempt(self, write: Callable[[], object]) -> None:
        """Write from a callback, where an error would have no place on the page."""
        try:
            write()
        except (InputError, OSError) as error:
            self.space.messages.append(
                Notice(
                    "not_kept",
                    str(error) if isinstance(error, InputError) else f"The change could not be kept: {error}",
                )
            )


def _base(study: Study[Any, Any], name: str) -> Record | None:
    if name in (SAMPLE, STORY):
        return samples.sample(study.key).record
    if not name.startswith(SAVED):
        return None
    try:
        record = records.saved(name.removeprefix(SAVED)).record
    except InputError:
        return None
    return record if record.study == study.key else None


def chosen(study_key: str) -> str | None:
    """The name of the source that this browser tab has chosen on a page, if it has been there."""
    return st.session_state.get(f"source-{study_key}")


def choose(study_key: str, name: str) -> None:
    """Switch a page to another source."""
    st.session_state[f"source-{study_key}"] = name
