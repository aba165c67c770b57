"""Outcomes that a person records on a page. They are readings, which a draft holds until its model has a name."""

from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from core.records.data import read, rows_table
from core.store import library
from core.store.record import Record

REVIEWED = "reviewed"


def reviews(record: Record) -> pd.DataFrame:
    """The rows as text, oldest first, each under the name by which its page knows it."""
    kept = record.files.get(REVIEWED)
    return read(kept).table if kept else pd.DataFrame()


def with_reviews(record: Record, rows: pd.DataFrame) -> Record:
    """The record with these in place of its reviewed rows."""
    table = rows_table("the reviewed runs", rows.astype("str").fillna("").rename_axis(None))
    return replace(record, files=record.files | {REVIEWED: table})


def publish_reviews(name: str, rows: pd.DataFrame, withdrawn: Iterable[dict[str, str]] = ()) -> None:
    """Make reviewed rows readings of a saved model, unless they are so already."""
    if len(rows) or withdrawn:
        library.amend_readings(name, map(_stated, withdrawn), map(_stated, rows.to_dict("records")))


def _stated(cells: dict[str, str]) -> dict[str, str]:
    return {name: cell for name, cell in sorted(cells.items()) if cell}
