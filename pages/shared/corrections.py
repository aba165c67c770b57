"""Controls that show a `Reading` and report a corrected one. They keep no state of their own."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import InputError
from core.tables import ENCODINGS, KINDS, SEPARATORS, Kind, Layout, Reading, Schema
from pages.shared.widgets import bind

OnChange = Callable[[Reading], None]
_AUTOMATIC = "Automatic"
_MOST_ORDERED = 50


def summary(layout: Layout) -> str:
    """What was assumed about a file, in a line."""
    if layout.sheet:
        assumed = [f"sheet '{layout.sheet}'"]
    elif layout.separator:
        assumed = [
            str(layout.encoding),
            f"{SEPARATORS.get(layout.separator, layout.separator)}-separated".lower(),
        ]
    else:
        return "Read as Parquet"
    assumed.append(f"header in row {layout.header_row}" if layout.header_row else "no header")
    if layout.decimal == ",":
        assumed.append("decimal comma")
    return f"Read as {', '.join(assumed)}"


def layout_controls(reading: Reading, sheets: tuple[str, ...], on_change: OnChange, key: str) -> None:
    """Sheet, or encoding and separator; decimal mark and header row."""

    def bound(name: str, empty: object = _AUTOMATIC) -> dict[str, Any]:
        def report(value: Any) -> None:
            # Only the decimal mark leaves the columns, and so their corrections, as they are.
            kept = reading if name == "decimal" else reading.layout_only()
            on_change(replace(kept, **{name: None if value == _AUTOMATIC else value}))  # type: ignore[arg-type]

        value = getattr(reading, name)
        return bind(f"{key}-{name}", empty if value is None else value, report) | {"width": 180}

    with st.container(horizontal=True):
        if sheets:
            st.selectbox("Sheet", [_AUTOMATIC, *sheets], **bound("sheet"))
        else:
            st.selectbox("Encoding", [_AUTOMATIC, *ENCODINGS], accept_new_options=True, **bound("encoding"))
            separators = {_AUTOMATIC: _AUTOMATIC} | SEPARATORS
            st.selectbox(
                "Separator", list(separators), format_func=separators.__getitem__, **bound("separator")
            )
        marks = {_AUTOMATIC: _AUTOMATIC, ".": "Point", ",": "Comma"}
        st.selectbox("Decimal mark", list(marks), format_func=marks.__getitem__, **bound("decimal"))
        st.number_input(
            "Header row (0 for none)", 0, 120, value=None, placeholder=_AUTOMATIC, **bound("header_row", None)
        )


def with_entry(entries: Mapping[str, Any], name: str, value: object) -> dict[str, Any]:
    """A copy with one entry set, or removed by None."""
    return {other: kept for other, kept in {**entries, name: value}.items() if kept is not None}


def with_kind(reading: Reading, name: str, kind: Kind | None) -> Reading:
    """A reading in which a column has this kind, or the one that is guessed."""
    as_names = kind in (None, "named", "ordered")
    return replace(
        reading,
        kinds=with_entry(reading.kinds, name, kind),
        orders=with_entry(reading.orders, name, None),
        text=tuple(other for other in reading.text if as_names or other != name),
    )


def column_controls(reading: Reading, table: pd.DataFrame, on_change: OnChange, key: str) -> None:
    """For the column chosen under `key`: its kind, missing codes, spellings and order. `table` is the typed one."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox(
            "Correct a column",
            table.columns,
            index=None,
            key=key,
            placeholder="Order, spelling, codes",
            width=220,
        )
        if name is None:
            return
        try:
            column = Schema.infer(table[[name]]).columns[0]
        except InputError:
            # The kind must stay on the page, or the correction that caused this could not be taken back.
            column = Schema.infer(table[[name]], {name: "text"}).columns[0]

        def set_kind(kind: Any) -> None:
            on_change(with_kind(reading, name, None if kind == _AUTOMATIC else kind))

        def set_codes(text: str) -> None:
            codes = tuple(code.strip() for code in text.split(";") if code.strip())
            on_change(replace(reading, missing=with_entry(reading.missing, name, codes or None)))

        def set_real(is_real: bool) -> None:
            on_change(replace(reading, missing=with_entry(reading.missing, name, () if is_real else None)))

        def set_as_written(as_written: bool) -> None:
            others = tuple(other for other in reading.text if other != name)
            text = (*others, name) if as_written else others
            on_change(replace(reading, text=text, orders=with_entry(reading.orders, name, None)))

        kind, codes = reading.kinds.get(name, _AUTOMATIC), reading.missing.get(name)
        st.selectbox("Kind", [_AUTOMATIC, *KINDS], width=140, **bind(f"{key}-kind", kind, set_kind))
        bound = bind(f"{key}-missing", "; ".join(codes or ()), set_codes)
        st.text_input("Codes for an empty cell", placeholder="Such as 9999; unknown", width=200, **bound)
        if column.kind == "number":
            is_real = codes is not None and not codes
            st.checkbox("-99 and -999 are real values", **bind(f"{key}-real", is_real, set_real))
        else:
            bound = bind(f"{key}-text", name in reading.text, set_as_written)
            st.checkbox("Keep as written (H7 is not h7)", **bound)
    if column.kind == "ordered" and len(column.levels) <= _MOST_ORDERED:
        order_key = f"{key}-order-{name}-{column.levels}"

        def set_order() -> None:
            if len(order := tuple(st.session_state[order_key])) == len(column.levels):
                on_change(replace(reading, orders=with_entry(reading.orders, name, order)))

        label = "Order, lowest first. To change it, remove levels and add them back in order."
        st.multiselect(label, column.levels, column.levels, key=order_key, on_change=set_order)
