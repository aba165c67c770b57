"""What a page's own code is handed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar, cast

import streamlit as st

from core import records
from core.brief import Cell, cell_of
from core.records import Opened
from core.store.record import Record, Version
from core.study import B, M, Progress, Study
from core.tables import Column
from pages.shared import address, fits, work
from pages.shared.source import Source
from pages.shared.visitor import Workspace

Result = TypeVar("Result")


@dataclass(frozen=True)
class View(Generic[M, B]):
    """The model and the brief as they stood when the page was drawn, and the ways to change them.

    Widgets hold no truth: each shows a value of the brief, and its callback changes the brief.
    """

    source: Source
    opened: Opened[M, B]
    presenting: bool = False
    """Whether the presentation switch is on, which hides expert controls."""
    focus: tuple[str, ...] = ()
    """Words from the titles of the sections that a story's step is about."""

    @classmethod
    def of(cls, source: Source, *, presenting: bool = False) -> "View[Any, Any]":
        """The view of a source that has a version."""
        before = source.space.memos.get("opened", (None, None))[1]
        opened: Opened[Any, Any] = records.open_record(source.record, before)
        source.space.memos["opened"] = (None, opened)
        return View(source, opened, presenting)

    def fresh(self) -> "View[M, B]":
        """The view as it stands now. A fragment starts with this, because it is run again with its old arguments."""
        source = Source.of(self.study, self.space, self.source.name)
        if not source.record.versions:
            st.rerun()
        return replace(View.of(source, presenting=self.presenting), focus=self.focus)

    def state(self) -> dict[str, Any]:
        """What the browser needs to keep the address right, and to see that Streamlit's parts are out of date."""
        base = self.source.base
        return {
            "address": address.parameters(self.source),
            "version": f"{self.version.id} {base.stamp if base else ''}",
            "settings": str(hash(repr(self.brief.settings()))),
        }

    @property
    def study(self) -> Study[M, B]:
        """The page's study."""
        return self.opened.study

    @property
    def model(self) -> M:
        """The version in use, under the brief."""
        return self.opened.model

    @property
    def brief(self) -> B:
        """As much of the brief as applies to this version."""
        return self.opened.brief

    @property
    def record(self) -> Record:
        """All of the visitor's work on this source."""
        return self.opened.record

    @property
    def version(self) -> Version:
        """The version in use."""
        return self.opened.version

    @property
    def space(self) -> Workspace:
        """The visitor's jobs and remembered results."""
        return self.source.space

    @property
    def is_sample(self) -> bool:
        """Whether this is the synthetic case, for which a page may have presets or drawings."""
        return self.source.is_sample

    def change(self, what: str, make: Callable[[B], B]) -> None:
        """Change the whole brief as it stands by now, from a callback. `what` names the step for Undo."""
        self.source.change(what, lambda record: replace(record, brief=make(cast(B, record.brief))))

    def edit(self, what: str, **fields: Any) -> None:
        """`change` some fields."""
        self.change(what, lambda brief: replace(brief, **fields))

    def put(self, what: str, field: str, entries: Mapping[str, Any]) -> None:
        """`change` some entries of a field that is a dict."""
        self.change(what, lambda brief: brief.put(field, entries))

    def move(self, column: Column, value: float) -> None:
        """`change` a column's encoded value in the design. NaN is not stated."""
        self.put(column.name, "design", {column.name: cell_of(column, value)})

    def show(self, name: str, cell: Cell) -> None:
        """`change` how the page is looked at. That is no step to undo. `name` is ours, never a user's."""
        self.put("", "shown", {name: cell})

    def shown(self, name: str, offered: Sequence[str], default: str) -> str:
        """The option that was last given to `show`, if it is still on offer."""
        cell = self.brief.shown.get(name)
        return cell if isinstance(cell, str) and cell in offered else default

    def key(self, name: str) -> str:
        """A key for one of Streamlit's widgets, which another source does not share."""
        return f"{self.study.key}-{self.source.name}-{name}"

    def memo(self, name: str, make: Callable[[], Result], *depends_on: object) -> Result:
        """`make()`, kept until the version or anything in `depends_on` changes. Pass arrays as bytes.

        What reads a setting through `model` depends on `brief.settings()`.
        """
        return work.memo(self.space, name, (self.version.id, depends_on), make)

    def on_request(
        self,
        name: str,
        label: str,
        job: Callable[[Progress], Any],
        *depends_on: object,
        at_once: bool = False,
        quick: bool = False,
    ) -> Any:
        """A button for long work, with progress and Stop. None until this version and `depends_on` have a result."""
        return work.on_request(
            self.space, name, (self.version.id, depends_on), label, job, at_once=at_once, quick=quick
        )

    def refit(self, change: str, **options: Any) -> None:
        """Fit the same rows again in the background, with other options. `change` goes in the history."""
        fits.start(self.source, partial(records.refit, self.opened, change, options))

    def revise(self, change: str, make: Callable[[M, Progress], M], **options: Any) -> None:
        """As `refit`, where `make` gives the new model from the fitted one. Later fits get the `options`."""
        opened = self.opened
        fits.start(
            self.source,
            lambda progress: records.revise(opened, change, make(opened.fitted, progress), options),
        )
