"""A page's inputs. They outlive their widgets and stand in the address, so a link shows what its sender saw."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from core.errors import InputError
from core.tables import Column
from pages.shared.show import literal

PREFIX = "in."
IN_TAB = "tab."
"""Starts the name of an input that is read only while its tab is open."""
UNSTATED = "not stated"
_MOVED = "input-moved"
_PAINT_SECONDS = 0.15
_MOST_WIDGETS = 30


def clear_address() -> None:
    """Take every input out of the address."""
    for name in [name for name in st.query_params if name.startswith(PREFIX) or name == "model"]:
        del st.query_params[name]


class Inputs:
    """The inputs for one model on one page. Values that the address gives and that do not fit go to `rejected`."""

    def __init__(self, page: str, stamp: str) -> None:
        kept = st.session_state.get(f"inputs-{page}")
        if kept is None or kept[0] != stamp:
            kept = st.session_state[f"inputs-{page}"] = (stamp, {}, {})
        self._scope: str = f"{page}-{stamp}"
        self._values: dict[str, Any] = kept[1]
        self.private: dict[str, Any] = kept[2]
        """What a page remembers beside its inputs. It is reset with them, and never stands in the address."""
        self._address = st.query_params.to_dict()
        self._wanted: dict[str, str | None] = {}
        self.rejected: list[str] = []

    def set(self, values: Mapping[str, Any]) -> None:
        """Change inputs from a callback, as a preset does. Columns take encoded values, NaN for unstated."""
        self._values.update(values)
        st.session_state[_MOVED] = True

    def forget(self, name: str) -> None:
        """Take one input out of the page and the address."""
        self._values.pop(name, None)
        self._address.pop(PREFIX + name, None)
        self._wanted[PREFIX + name] = None

    def reset(self) -> None:
        """Put every input back to its default, from a callback."""
        self._values.clear()
        self.private.clear()
        self._address.clear()
        clear_address()

    def get(
        self, name: str, default: Any, parse: Callable[[str], Any] = str, spell: Callable[[Any], str] = str
    ) -> Any:
        """An input's value, with no widget. `parse` reads it from the address, raising ValueError if it cannot."""
        given = self._address.get(PREFIX + name)
        if name not in self._values:
            self._values[name] = default
            if given is not None:
                try:
                    self._values[name] = parse(given)
                except ValueError:
                    self.rejected.append(f"{name} = {given[:40]}")
        text = spell(self._values[name])
        self._wanted[PREFIX + name] = None if text == spell(default) else text
        return self._values[name]

    def one_of(self, name: str, options: Sequence[str], default: str) -> str:
        """One of some texts, with no widget."""
        value = self.get(name, default, lambda text: options[list(options).index(text)])
        return value if value in options else default

    def amount(
        self, name: str, default: float | None, low: float | None = None, high: float | None = None
    ) -> float | None:
        """A number that is no column of the data, such as a limit, with no widget. None is an empty box."""

        def parse(text: str) -> float | None:
            if not text:
                return None
            value = float(text)
            if (
                not np.isfinite(value)
                or (low is not None and value < low)
                or (high is not None and value > high)
            ):
                raise ValueError(text)
            return value

        return self.get(name, default, parse, lambda number: "" if number is None else f"{number:.12g}")

    def reject_unknown(self) -> None:
        """Once the page is drawn, reject what the address names and nothing has read."""
        for name, given in self._address.items():
            own = name.removeprefix(PREFIX)
            if name != own and own not in self._values and not own.startswith(IN_TAB):
                self.rejected.append(f"{own[:60]} = {given[:40]}")
                self._wanted[name] = None

    def let_answer_paint(self) -> None:
        """After an input has moved, pause once. The browser paints what arrives together in one go."""
        if st.session_state.pop(_MOVED, False):
            time.sleep(_PAINT_SECONDS)

    def update_address(self) -> None:
        """Put the inputs that differ from their defaults in the address."""
        for name, wanted in self._wanted.items():
            if wanted is None:
                st.query_params.pop(name, None)
            elif wanted != st.query_params.get(name):
                st.query_params[name] = wanted

    def bind(
        self, name: str, shown: Any, decode: Callable[[Any], Any] = lambda value: value, kind: str = ""
    ) -> dict[str, Any]:
        """`key` and `on_change` for any widget that shows an input as `shown` and stores what `decode` makes of it."""
        key = f"{self._scope}-{kind}-{name}"
        if key not in st.session_state or st.session_state[key] != shown:
            st.session_state[key] = shown

        def store() -> None:
            # A browser that has just reconnected can send an option that is no longer on offer.
            with suppress(LookupError, ValueError):
                self.set({name: decode(st.session_state[key])})

        return {"key": key, "on_change": store}

    def choice(
        self,
        name: str,
        label: str,
        options: Sequence[str],
        default: str,
        widget: Callable[..., Any] = st.selectbox,
        **extra: Any,
    ) -> str:
        """One of some texts, from a select box, radio or segmented control."""
        value = self.one_of(name, options, default)
        widget(
            literal(label),
            options,
            **self.bind(name, value, lambda chosen: default if chosen is None else chosen),
            **extra,
        )
        return value

    def number(
        self,
        name: str,
        label: str,
        default: float | None,
        low: float | None = None,
        high: float | None = None,
        **extra: Any,
    ) -> float | None:
        """An `amount` in a box."""
        value = self.amount(name, default, low, high)
        st.number_input(literal(label), low, high, None, format="%g", **self.bind(name, value), **extra)
        return default if value is None else value

    def value(self, column: Column, default: float, *, optional: bool = False) -> float:
        """A column's encoded value, with no widget."""

        def parse(text: str) -> float:
            value, unseen = column.encode(pd.Series([text], dtype="str"))
            if unseen[0] or (np.isnan(value[0]) and not (optional and text == "")):
                raise InputError(text)
            return float(value[0])

        def spell(value: float) -> str:
            return "" if np.isnan(value) else column.show(value) if column.levels else f"{value:.12g}"

        return float(self.get(column.name, default, parse, spell))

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
        value, name, label = self.value(column, default, optional=optional), column.name, literal(column.name)
        if typed and not column.levels:
            cleared = np.nan if optional else default
            shown = None if np.isnan(value) else value
            binding = self.bind(name, shown, lambda number: cleared if number is None else number, "typed")
            step = 10.0 ** -min(column.digits, 12)
            st.number_input(
                label, value=None, step=step, format="%g", placeholder=unstated, **binding, **extra
            )
            return value
        # The present value keeps its exact digits even where it shows like one of the stops.
        stops = sorted(
            {*column.stops, *(extra_stop for extra_stop in (default, value) if not np.isnan(extra_stop))}
        )
        # A slider renders its stops as Markdown; a list does not.
        listed = column.kind == "named" or len(stops) + optional < 2
        spell = column.show if listed else lambda stop: literal(column.show(stop))
        options = ({unstated: np.nan} if optional else {}) | {spell(stop): stop for stop in stops}
        shown_as = unstated if np.isnan(value) else spell(value)
        options[shown_as] = value
        widget: Any = st.selectbox if listed else st.select_slider
        widget(label, list(options), **self.bind(name, shown_as, options.__getitem__), **extra)
        return value

    def columns(
        self,
        columns: Sequence[Column],
        defaults: Sequence[float],
        *,
        optional: bool = False,
        typed: bool = False,
        show_stated: bool = False,
        height: int = 410,
    ) -> np.ndarray:
        """A scrolling panel of widgets. Pass the most influential column first: of very many, only some are drawn.

        With `show_stated`, every input that has a value is drawn, and taking one out of sight leaves it unstated.
        """
        key, others = f"{self._scope}-more", [column.name for column in columns[_MOST_WIDGETS:]]
        if show_stated and others:
            stated = [
                column.name
                for column, default in zip(columns[_MOST_WIDGETS:], defaults[_MOST_WIDGETS:], strict=True)
                if not np.isnan(self.value(column, default, optional=True))
            ]
            st.session_state[key] = list(dict.fromkeys([*st.session_state.get(key, []), *stated]))

        def unstate_hidden() -> None:
            if show_stated:
                self.set(dict.fromkeys(set(others) - set(st.session_state[key]), np.nan))

        hidden = set(others) - set(st.session_state.get(key, []))
        with st.container(
            height=height if len(columns) > 5 else "content", border=True, gap="xsmall", key="inputs"
        ):
            values = [
                self.value(column, default, optional=optional)
                if column.name in hidden
                else self.column(column, default, optional=optional, typed=typed)
                for column, default in zip(columns, defaults, strict=True)
            ]
            if others:
                label = f"Add any of {len(others):,} less influential inputs"
                st.multiselect(label, others, key=key, on_change=unstate_hidden)
        return np.array(values)
