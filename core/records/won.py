"""Won quotes become orders."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from core.errors import InputError
from core.prices import PRICE_ROLE
from core.records.data import task_of
from core.records.opening import Opened
from core.records.updating import update
from core.store.quotes import Book, Issued
from core.store.record import Version
from core.study import TIME, B, M, Progress, silent


def unseen_quotes(version: Version, book: Book) -> list[Issued]:
    """The won quotes that a version was not fitted on."""
    seen = set(version.quotes)
    return [each for each in book.won() if _mark(each) not in seen]


def _mark(issued: Issued) -> str:
    # A model file can come from another installation, whose quotes have the same numbers.
    return f"{issued.quote.name} {issued.quote.date}"


def orders_of(opened: Opened[M, B], won: Sequence[Issued]) -> pd.DataFrame:
    """Quotes as rows of the version's table, in cells as written."""
    task = task_of(opened)
    table = task.table
    cells = pd.DataFrame([each.quote.offer.order for each in won], dtype=object).reindex(
        columns=table.columns
    )
    if (first := table.columns[0]) not in task.played and table[first].dtype.kind == "O":
        cells[first] = [each.quote.name for each in won]
    if price := task.column(PRICE_ROLE.name):
        cells[price] = [str(each.quote.total) for each in won]
    if time := task.column(TIME.name):
        # Where time is a count, such as a week's number, the order is as late as the latest.
        is_count = table[time].dtype.kind in "iuf"
        cells[time] = f"{table[time].max():.15g}" if is_count else [str(each.won)[:10] for each in won]
    cells = cells.astype("str").fillna("")
    cells.attrs["decimal"] = "."
    return cells


def update_from_quotes(opened: Opened[M, B], book: Book, progress: Progress = silent) -> Version:
    """`update` with the won quotes that are new to the version. Each is an order, even if it equals an earlier one."""
    won = unseen_quotes(opened.version, book)
    if not won:
        raise InputError("The model already has all its won quotes, so there is nothing to add.")
    version = update(opened, orders_of(opened, won), "won quotes", progress, all_new=True)
    return replace(version, quotes=(*version.quotes, *map(_mark, won)))
