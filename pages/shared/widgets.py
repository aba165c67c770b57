"""Streamlit widgets that show a value of the record and change it. They hold nothing themselves."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st


def bind(key: str, shown: Any, store: Callable[[Any], object]) -> dict[str, Any]:
    """`key` and `on_change` for any widget that shows `shown` and hands what the user makes of it to `store`."""
    if key not in st.session_state or st.session_state[key] != shown:
        st.session_state[key] = shown

    def changed() -> None:
        # A browser that has just reconnected can send an option that is no longer on offer.
        with suppress(LookupError):
            store(st.session_state[key])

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
    With `follows`, an edit may come back with other cells changed too, and they are shown in place.
    """
    table = table.reset_index(drop=True)
    state: _Editor = st.session_state.setdefault(f"editor-{key}", _Editor(table, table))
    hidden = f"{key}-{state.round}" not in st.session_state
    reshaped = not table.columns.equals(state.base.columns)
    if follows and not (hidden or reshaped) and len(table) == len(state.base):
        state.base, state.shows = table, _edited(table, st.session_state[f"{key}-{state.round}"])
    if hidden or reshaped or (state.shows is not None and not _same(table, state.shows)):
        state.base, state.round = table, state.round + 1
    state.shows, widget = table, f"{key}-{state.round}"

    def changed() -> None:
        edited = _edited(state.base, st.session_state[widget])
        state.shows = edited if follows else None
        store(edited)

    options = {"hide_index": True, "placeholder": "", **options}
    st.data_editor(state.base, key=widget, on_change=changed, **options)


def _same(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    return one.astype("str").equals(other.astype("str"))


def _edited(base: pd.DataFrame, edits: Any) -> pd.DataFrame:
    rows = base.astype(object).to_dict("records")
    for at, cells in edits["edited_rows"].items():
        rows[int(at)] |= cells
    kept = [row for at, row in enumerate(rows) if at not in edits["deleted_rows"]]
    table = pd.DataFrame([*kept, *edits["added_rows"]], columns=base.columns)
    return table.astype(dict.fromkeys(base.select_dtypes("number"), float))
