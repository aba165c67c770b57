"""Controls. Each shows a value, and hands a checked new one to its callback. `key` is unique in its part."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from core.brief import spelled
from core.errors import InputError
from core.tables import Column
from pages.live.nodes import Content, Node, node

if TYPE_CHECKING:
    from pages.shared.view import View

Value = TypeVar("Value")
UNSTATED = "not stated"
_MOST_INPUTS = 30
_STALE = "That choice is no longer on offer."


def button(
    label: str,
    on_click: Callable[[], object],
    *,
    key: str | None = None,
    look: str = "plain",
    disabled: bool = False,
    hint: str | None = None,
    rerun: bool = False,
) -> Node:
    """`look` is 'plain', 'primary' or 'quiet'. With `rerun`, Streamlit draws the whole page again afterwards."""
    return node(
        f"button.{look}",
        label,
        type="button",
        key=key or f"button-{label}",
        handler=lambda _: on_click(),
        disabled=disabled,
        title=hint,
        data_rerun=rerun,
    )


def _one_of(offered: Mapping[str, Value], on_change: Callable[[Value], object], label: Any) -> None:
    if not isinstance(label, str) or label not in offered:
        raise InputError(_STALE)
    on_change(offered[label])


def _by_label(offered: Sequence[str] | Mapping[str, Any]) -> Mapping[str, Any]:
    return offered if isinstance(offered, Mapping) else {label: label for label in offered}


def select(
    key: str,
    label: str,
    offered: Sequence[str] | Mapping[str, Any],
    chosen: str | None,
    on_change: Callable[[Any], object],
    *,
    placeholder: str = "",
    blocked: Mapping[str, str] | None = None,
    notes: Mapping[str, str] | None = None,
    labelled: bool = True,
) -> Node:
    """A list of texts, or of labels with their values. `blocked` gives the reason for each that cannot be chosen.

    `notes` are a few words beside some of them, such as a price.
    """
    offered, reasons = _by_label(offered), blocked or {}
    asides = {**(notes or {}), **reasons}
    entries = [
        node(
            "option",
            f"{each} ({asides[each]})" if each in asides else each,
            value=each,
            disabled=each in reasons,
        )
        for each in offered
    ]
    if chosen not in offered:
        entries.insert(0, node("option", placeholder, value="", disabled=True))
    handler = partial(_one_of, offered, on_change)
    box = node(
        "select",
        entries,
        key=key,
        handler=handler,
        value=chosen if chosen in offered else "",
        aria_label=label,
    )
    return node("label.field", node("span", label) if labelled else None, box, key=f"field-{key}")


def options(
    key: str,
    label: str,
    offered: Sequence[str] | Mapping[str, Any],
    chosen: str | None,
    on_change: Callable[[Any], object],
    *,
    blocked: Mapping[str, str] | None = None,
    notes: Mapping[str, str] | None = None,
    labelled: bool = True,
) -> Node:
    """As `select`, for a few short options that are all in view and take one click."""
    offered, reasons = _by_label(offered), blocked or {}
    buttons = [
        node(
            "button",
            each,
            node("small", f" {notes[each]}") if notes and each in notes else None,
            type="button",
            key=f"{key}={each}",
            handler=partial(lambda value, _: on_change(value), value),
            aria_pressed=str(each == chosen).lower(),
            disabled=each in reasons,
            title=reasons.get(each),
        )
        for each, value in offered.items()
    ]
    group = node("div.options", buttons, role="group", aria_label=label)
    return node("div.field", node("span", label) if labelled else None, group, key=f"field-{key}")


def choice(
    view: "View[Any, Any]", name: str, label: str, offered: Sequence[str], default: str, **more: Any
) -> tuple[Node, str]:
    """A control for how the page is looked at, and the option that it stands on. `name` is ours, never a user's."""
    chosen = view.shown(name, offered, default)
    control = options if len(offered) <= 5 and sum(map(len, offered)) <= 48 else select
    return control(f"shown-{name}", label, offered, chosen, partial(view.show, name), **more), chosen


def checkbox(key: str, label: str, checked: bool, on_change: Callable[[bool], object]) -> Node:
    """On or off."""
    box = node(
        "input", type="checkbox", key=key, checked=checked, handler=lambda value: on_change(bool(value))
    )
    return node("label.check", box, label, key=f"field-{key}")


def text_box(
    key: str,
    label: str,
    value: str,
    on_change: Callable[[str], object],
    *,
    placeholder: str = "",
    labelled: bool = True,
) -> Node:
    """A line of text, handed over on Enter or when the focus leaves."""
    handler = lambda typed: on_change(str(typed)[:2000])  # noqa: E731
    box = node(
        "input", type="text", key=key, value=value, placeholder=placeholder, handler=handler, aria_label=label
    )
    return node("label.field", node("span", label) if labelled else None, box, key=f"field-{key}")


def _typed(label: str, on_change: Callable[[float | None], object], text: Any) -> None:
    try:
        value = None if text == "" else float(text)
    except (TypeError, ValueError):
        value = math.nan
    if value is not None and not math.isfinite(value):
        raise InputError(f"{label}: expected a number.")
    on_change(value)


def number_box(
    key: str, label: str, value: float | None, on_change: Callable[[float | None], object], placeholder: str
) -> Node:
    """`number` without its visible label, as for a cell of a `grid`."""
    shown = spelled(None if value is None else float(f"{value:.10g}"))
    return node(
        "input",
        type="number",
        step="any",
        key=key,
        value=shown,
        placeholder=placeholder,
        aria_label=label,
        style=f"width:{max(5, len(shown or placeholder)) + 2}ch",
        handler=partial(_typed, label, on_change),
    )


def number(
    key: str,
    label: str,
    value: float | None,
    on_change: Callable[[float | None], object],
    *,
    placeholder: str = "",
) -> Node:
    """A box for any number. An empty box is None."""
    return node(
        "label.line",
        node("span", label),
        number_box(key, label, value, on_change, placeholder),
        key=f"field-{key}",
    )


@dataclass(frozen=True)
class Stops(Generic[Value]):
    """Where a slider rests, from left to right. They must not depend on its value, or they would move in a drag."""

    values: Sequence[Value]
    labels: Sequence[str]

    def nearest(self, value: Value) -> int:
        """The position of a value, or of the number that is nearest to it."""
        if value in self.values:
            return list(self.values).index(value)
        gaps = [abs(stop - value) if isinstance(stop, int | float) else math.inf for stop in self.values]  # type: ignore[operator]
        return gaps.index(min(gaps))


def slider(
    key: str,
    label: str,
    stops: Stops[Any],
    value: Any,
    on_change: Callable[[Any], object],
    *,
    typed: bool = False,
    unset: str | None = None,
) -> Node:
    """With `typed`, a box beside it takes any number. With `unset`, the words for None, it can be cleared."""

    def moved(position: Any) -> None:
        if type(position) is not int or not 0 <= position < len(stops.values):
            raise InputError(_STALE)
        on_change(stops.values[position])

    def entered(number: float | None) -> None:
        if number is not None or unset is not None:
            on_change(number)

    position = len(stops.values) // 2 if value is None else stops.nearest(value)
    words = (
        (unset or "") if value is None else stops.labels[position] if value in stops.values else f"{value:g}"
    )
    amount = value if isinstance(value, int | float) else None
    shown = number_box(f"{key}:typed", label, amount, entered, words) if typed else node("output", words)
    clear = None
    if unset is not None:
        clear = node(
            "button.clear",
            "×",
            type="button",
            key=f"{key}:clear",
            handler=lambda _: on_change(None),
            disabled=value is None,
            aria_label=f"{label}: {unset}",
            title=unset.capitalize(),
        )
    track = node(
        "input",
        type="range",
        key=key,
        handler=moved,
        min=0,
        max=len(stops.values) - 1,
        value=str(position),
        aria_label=label,
        aria_valuetext=words,
        data_unset=value is None,
    )
    return node(
        "div.slider.unset" if value is None else "div.slider",
        node("div.line", node("span", label), shown, clear),
        track,
        key=f"field-{key}",
    )


@lru_cache(maxsize=2048)
def _stops(column: Column) -> Stops[float]:
    return Stops(column.stops, [column.show(stop) for stop in column.stops])


def column_input(
    view: "View[Any, Any]",
    column: Column,
    value: float,
    *,
    optional: bool = False,
    blocked: Mapping[str, str] | None = None,
) -> Node:
    """The control that suits a column, for its encoded value in the design. NaN is not stated."""
    key, stated = f"in.{column.name}", not math.isnan(value)

    def move(new: float | None) -> None:
        view.move(column, math.nan if new is None else new)

    if column.kind != "named" and len(column.stops) > 1:
        unset = UNSTATED if optional else None
        return slider(
            key,
            column.name,
            _stops(column),
            value if stated else None,
            move,
            typed=not column.levels,
            unset=unset,
        )
    if not column.levels:
        return number(key, column.name, value if stated else None, move)
    unstated = UNSTATED
    while unstated in column.levels:
        unstated = f"({unstated})"
    offered = ({unstated: math.nan} if optional else {}) | dict(zip(column.levels, column.stops, strict=True))
    return select(
        key, column.name, offered, column.show(value) if stated else unstated, move, blocked=blocked
    )


def design_inputs(
    view: "View[Any, Any]",
    columns: Sequence[Column],
    values: Sequence[float] | np.ndarray,
    *,
    optional: bool = False,
    usual: Sequence[float] | np.ndarray | None = None,
    blocked: Mapping[str, Mapping[str, str]] | None = None,
) -> list[Content]:
    """Controls for columns, the most influential first. Of very many, the rest are offered in a list.

    One whose value is not its `usual` one (by default, not stated) is always drawn, so nothing is set out of sight.
    `blocked` has, by column, the levels that a list disables and why.
    """
    usual = np.full(len(columns), np.nan) if usual is None else np.asarray(usual)
    differs = (np.asarray(values) != usual) & ~(np.isnan(values) & np.isnan(usual))
    asked, drawn, others = view.brief.shown.get("further input"), [], []
    for at, (column, value) in enumerate(zip(columns, values, strict=True)):
        if at < _MOST_INPUTS or differs[at] or column.name == asked:
            reasons = (blocked or {}).get(column.name)
            drawn.append(column_input(view, column, float(value), optional=optional, blocked=reasons))
        else:
            others.append(column.name)
    if not others:
        return [drawn]
    label = f"Add one of {len(others):,} less influential inputs"
    return [drawn, select("further", label, others, None, partial(view.show, "further input"))]
