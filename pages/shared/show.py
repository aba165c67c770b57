"""Put text, notices, tables and charts on a page. A user's words stay words."""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import pandas as pd
import streamlit as st

from core.errors import Notice
from core.figure import Figure
from core.study import Section
from pages import live
from pages.live.blocks import csv_bytes, csv_name, digits
from pages.live.charts import is_wide
from pages.live.mount import still
from pages.shared import look

_MOST_SHOWN_ROWS = 1_000
_MOST_SHOWN_COLUMNS = 100
# Screen readers get the backslashes too, so marks that mean nothing inside a word are left alone there.
_MARKUP = re.compile(
    r"[\\`*{}\[\]<>|~$&]|^[#+-]|(?<![^\W_])_|_(?![^\W_])|(?<=-)-|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)


@lru_cache(maxsize=8192, typed=True)
def literal(text: Hashable) -> str:
    """Text that Markdown shows as it is. Use it on every name and cell in a label, caption or message."""
    # Backslashes do not stop bare links, addresses and :shortcodes:, so an invisible joiner breaks those.
    joined = re.sub(
        r"(:(?=[^\s\d])|:(?=\d+:)|@|\bwww)", "\\1\u2060", " ".join(str(text).split()), flags=re.IGNORECASE
    )
    return _MARKUP.sub(r"\\\g<0>", joined)


def error(problem: object) -> None:
    """A message about input that cannot be used."""
    st.error(literal(str(problem)))


def notices(found: Iterable[Notice]) -> None:
    """Warnings in boxes, and lesser notes in small print."""
    for notice in dict.fromkeys(found):
        (st.warning if notice.severity == "warning" else st.caption)(literal(notice.text))


def chart(figure: Figure, key: str) -> None:
    """A chart. `key` tells it from an identical one on the same page."""
    still(live.chart(figure), key, playing=look.presenting())


def rounded(cells: pd.DataFrame) -> dict[str, Any]:
    """A table's `column_config` that shows its fractions to as many digits as tell them apart."""
    return {
        str(name): st.column_config.NumberColumn(format=f"%{digits(values.head(_MOST_SHOWN_ROWS))}")
        for name, values in cells.items()
        if values.dtype.kind == "f"
    }


def table(cells: pd.DataFrame, *, exact: bool = False, shares: Collection[str] = (), **options: Any) -> None:
    """A table, cut short if it is large. Its index shows if it means anything.

    Results are rounded and `shares` are percentages. A user's own cells are shown `exact`.
    """
    shown = cells.iloc[:_MOST_SHOWN_ROWS, :_MOST_SHOWN_COLUMNS]
    config = {} if exact else rounded(shown)
    for name in shown.columns.intersection(list(shares)):
        shown[name], config[str(name)] = 100 * shown[name], st.column_config.NumberColumn(format="%.1f%%")
    options["column_config"] = config | options.get("column_config", {})
    meaningless = shown.index.names == [None] and shown.index.dtype.kind == "i"
    st.dataframe(shown, **({"hide_index": meaningless, "placeholder": ""} | options))
    if shown.shape != cells.shape:
        st.caption(
            f"Showing {len(shown):,} of {len(cells):,} rows and {shown.shape[1]:,} of {cells.shape[1]:,} columns."
        )


def download(
    cells: pd.DataFrame | Callable[[], pd.DataFrame], name: str, key: str, label: str = "Numbers"
) -> None:
    """A quiet button that downloads a table as `name`.csv."""
    st.download_button(
        label,
        lambda: csv_bytes(cells() if callable(cells) else cells),
        csv_name(name),
        "text/csv",
        key=key,
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def section(result: Section, key: str) -> None:
    """One result: its chart or else its table, its text, and its numbers to download."""
    notices(result.notices)
    if result.figure is not None:
        chart(result.figure, f"chart-{key}")
    else:
        st.markdown(f"**{literal(result.title)}**")
        if result.table is not None:
            table(result.table, shares=result.shares)
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.text:
            st.caption(literal(result.text))
        if result.table is not None:
            download(result.table, result.title, f"numbers-{key}")


def sections(results: Sequence[Section], key: str) -> None:
    """Results in cards, two abreast. A wide one, or one left over, has its row to itself."""
    rows: list[list[int]] = []
    half_full: list[int] = []
    for at, result in enumerate(results):
        wide = result.wide or (result.figure is not None and is_wide(result.figure))
        if half_full and not wide:
            half_full.append(at)
            half_full = []
        else:
            rows.append([at])
            half_full = half_full if wide else rows[-1]
    for row in rows:
        for column, at in zip(st.columns(len(row)), row, strict=True):
            with column.container(border=True, height="stretch"):
                section(results[at], f"{key}-{at}")
