"""Widgets that show a value of the record and change it. They hold nothing themselves."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.brief import Brief, Cell, cell_of, value_of
from core.tables import Column
from pages.shared.show import literal

UNSTATED = "not stated"
_MOVED = "input-moved"
_PAINT_SECONDS = 0.15
_MOST_WIDGETS = 30


def bind(key: str, shown: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """`key` and `on_change` for any widget that shows `shown` and hands what the user makes of it to `store`."""
    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown

    def changed() -> None:
        # A browser that has just reconnected can send an option that is no longer on offer.
        with suppress(LookupError):
            store(st.session_state[key])
        st.session_state[_MOVED] = True

    return {"key": key, "on_change": changed}


@dataclass
class _Editor:
    """Streamlit's editor shows `base` with its own edits on top, and starts again whenever `base` changes."""

    base: pd.DataFrame
    shows: pd.DataFrame | None
    """What the record held after the last edit. None until the page has been drawn since."""
    round: int = 0


def editor(
    key: str,
    table: pd.DataFrame,
    store: Callable[[pd.DataFrame], object],
    *,
    follows: bool = False,
    **options: Any,
) -> None:
    """An editable table that shows `table` and hands it to `store` after each edit, complete or not.

    The editor keeps its place while its own edits come back, and starts again on any other change, such as Undo.
    With `follows`, it also starts again when an edit comes back with other cells changed too.
    """
    table = table.reset_index(drop=True)
    state: _Editor = st.session_state.setdefault(f"editor-{key}", _Editor(table, table))
    hidden = f"{key}-{state.round}" not in st.session_state
    reshaped = not table.columns.equals(state.base.columns)
    if (
        hidden
        or reshaped
        or (state.shows is not None and not table.astype("str").equals(state.shows.astype("str")))
    ):
        state.base, state.round = table, state.round + 1
    state.shows, widget = table, f"{key}-{state.round}"

    def changed() -> None:
        edited = _edited(state.base, st.session_state[widget])
        state.shows = edited if follows else None
        store(edited)

    options = {"hide_index": True, "placeholder": "", **options}
    st.data_editor(state.base, key=widget, on_change=changed, **options)


def _edited(base: pd.DataFrame, edits: Any) -> pd.DataFrame:
    rows = base.astype(object).to_dict("records")
    for at, cells in edits["edited_rows"].items():
        rows[int(at)] |= cells
    kept = [row for at, row in enumerate(rows) if at not in edits["deleted_rows"]]
    table = pd.DataFrame([*kept, *edits["added_rows"]], columns=base.columns)
    return table.astype(dict.fromkeys(base.select_dtypes("number"), float))


class Inputs:
    """The widgets of one brief."""

    def __init__(
        self, scope: str, brief: Brief[Any], change: Callable[[str, Callable[[Any], Any]], None]
    ) -> None:
        self._scope, self._brief, self._change = scope, brief, change

    def bind(self, name: str, shown: Any, store: Callable[[Any], object]) -> dict[str, Any]:
        """`bind`, for the widget of this name. Start a name that holds a user's word with one of ours."""
        return bind(f"{self._scope}-{name}", shown, store)

    def editor(
        self, name: str, table: pd.DataFrame, store: Callable[[pd.DataFrame], object], **options: Any
    ) -> None:
        """`editor`, for the table of this name."""
        editor(f"{self._scope}-{name}", table, store, **options)

    def let_answer_paint(self) -> None:
        """After an input has moved, pause once. The browser paints what arrives together in one go."""
        if st.session_state.pop(_MOVED, False):
            time.sleep(_PAINT_SECONDS)

    def show(self, name: str, cell: Cell) -> None:
        """Change how the page is looked at, from a callback. That is no step to undo."""
        self._change("", lambda brief: brief.put("shown", {name: cell}))

    def shown(self, name: str, options: Sequence[str], default: str) -> str:
        """The option that a `choice` stands on, with no widget."""
        cell = self._brief.shown.get(name)
        return cell if isinstance(cell, str) and cell in options else default

    def choice(
        self,
        name: str,
        label: str,
        options: Sequence[str],
        default: str,
        widget: Callable[..., Any] = st.selectbox,
        **extra: Any,
    ) -> str:
        """A select box, radio or segmented control for how the page is looked at."""
        value = self.shown(name, options, default)
        widget(
            literal(label),
            options,
            **self.bind(f"shown-{name}", value, lambda new: self.show(name, new)),
            **extra,
        )
        return value

    def value(self, column: Column, default: float) -> float:
        """A column's encoded value in the design, with no widget."""
        design = self._brief.design
        return value_of(column, design[column.name]) if column.name in design else default

    def move(self, column: Column, value: float) -> None:
        """Change a column's value in the design, from a callback."""
        self._change(column.name, lambda brief: brief.put("design", {column.name: cell_of(column, value)}))

    def column(
        self,
        column: Column,
        default: float,
        *,
        optional: bool = False,
        typed: bool = False,
        unstated: str = UNSTATED,
        **extra: Any,
    ) -> float:
        """A widget that suits the column: a slider, a list of levels, or with `typed` a box for any number."""
        value, label = self.value(column, default), literal(column.name)
        if typed and not column.levels:
            cleared = np.nan if optional else default
            binding = self.bind(
                f"typed-{column.name}",
                None if np.isnan(value) else value,
                lambda number: self.move(column, cleared if number is None else number),
            )
            step = 10.0 ** -min(column.digits, 12)
            st.number_input(
                label, value=None, step=step, format="%g", placeholder=unstated, **binding, **extra
            )
            return value
        # The present value keeps its exact digits even where it shows like one of the stops.
        stops = sorted({*column.stops, *(stop for stop in (default, value) if not np.isnan(stop))})
        # A slider renders its stops as Markdown; a list does not.
        listed = column.kind == "named" or len(stops) + optional < 2
        spell = column.show if listed else lambda stop: literal(column.show(stop))
        while unstated in column.levels:
            unstated = f"({unstated})"
        options = ({unstated: np.nan} if optional else {}) | {spell(stop): stop for stop in stops}
        shown_as = unstated if np.isnan(value) else spell(value)
        options[shown_as] = value
        widget: Any = st.selectbox if listed else st.select_slider
        binding = self.bind(f"column-{column.name}", shown_as, lambda stop: self.move(column, options[stop]))
        widget(label, list(options), **binding, **extra)
        return value

    def columns(
        self,
        columns: Sequence[Column],
        defaults: Sequence[float],
        *,
        optional: bool = False,
        typed: bool = False,
        height: int = 410,
    ) -> np.ndarray:
        """A scrolling panel of widgets. Pass the most influential column first: of very many, only some are drawn.

        One that differs from its default is always drawn.
        """
        values = np.array(
            [self.value(column, default) for column, default in zip(columns, defaults, strict=True)]
        )
        usual = (values == defaults) | (np.isnan(values) & np.isnan(defaults))
        key = f"{self._scope}-more"
        others = [column.name for at, column in enumerate(columns) if at >= _MOST_WIDGETS]
        added = set(st.session_state.get(key, []))
        with st.container(
            height=height if len(columns) > 5 else "content", border=True, gap="xsmall", key="inputs"
        ):
            for at, (column, default) in enumerate(zip(columns, defaults, strict=True)):
                if at < _MOST_WIDGETS or column.name in added or not usual[at]:
                    self.column(column, default, optional=optional, typed=typed)
            if others:
                st.multiselect(f"Add any of {len(others):,} less influential inputs", others, key=key)
        return values
