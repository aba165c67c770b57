"""The readings that a version has not learned from, and the update with them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, quoted
from core.records.data import task_of
from core.records.opening import Opened
from core.records.reviews import reviews
from core.records.updating import update
from core.store import known_rows, readings
from core.store.record import Version
from core.study import TIME, B, M, Progress, Task, silent
from core.tables import typed_like


def _later(version: Version, found: list[readings.Reading]) -> list[readings.Reading]:
    """Those that came after the last reading that a version was fitted on."""
    marks = [(reading.id, reading.received) for reading in found]
    return found[marks.index(version.last_reading) + 1 :] if version.last_reading in marks else found


def _cells(opened: Opened[M, B], task: Task, found: list[readings.Reading]) -> pd.DataFrame:
    """Readings as cells. A reading leaves out what it does not know, and without a time has that of its arrival."""
    cells = pd.DataFrame([reading.cells for reading in found], dtype=object)
    cells = cells.reindex(columns=cells.columns.union(opened.reading_schema.names, sort=False))
    time = task.column(TIME.name)
    if time and time not in cells and task.table[time].dtype.kind == "M":
        cells[time] = [reading.received for reading in found]
    return cells.astype("str").fillna("")


def unseen_readings(opened: Opened[M, B], name: str) -> pd.DataFrame:
    """The readings of a saved model that the version in use was not fitted on, as cells."""
    return unseen_among(opened, readings.listed(name))


def unseen_among(opened: Opened[M, B], found: list[readings.Reading]) -> pd.DataFrame:
    """The same of any readings, under their positions."""
    task, later = task_of(opened), _later(opened.version, found)
    cells = _cells(opened, task, later).set_axis(pd.RangeIndex(len(found) - len(later), len(found)))
    if cells.empty:
        return cells
    old = task.table[task.table.columns.intersection(opened.reading_schema.names)]
    known = known_rows(old, typed_like(opened.study.completed(opened.fitted, cells), old, needed=()))
    return _reviewed_once(opened, cells[~known])


def _reviewed_once(opened: Opened[M, B], cells: pd.DataFrame) -> pd.DataFrame:
    """Without the reviewed runs that have also arrived, with the same grade, among all the others."""
    chosen, measured = readings.chosen_in(cells), opened.study.measured(opened.model)
    if measured is None or not chosen.any():
        return cells
    schema = opened.reading_schema
    values = pd.DataFrame(schema.encode(cells).values, columns=schema.names)
    return cells.drop(cells.index[chosen][known_rows(values[~chosen], values[chosen])])


def taken_in(opened: Opened[M, B], found: list[readings.Reading]) -> pd.DataFrame:
    """Those that had arrived when the version was updated from its readings, with an outcome or without, as cells."""
    return _cells(opened, task_of(opened), found[: len(found) - len(_later(opened.version, found))])


def measured_rows(opened: Opened[M, B], cells: pd.DataFrame) -> pd.DataFrame:
    """The readings that have an outcome. The others show drift, but teach nothing."""
    measured = opened.study.measured(opened.model)
    if measured is None or cells.empty:
        return cells
    outcomes = measured.encode(cells, absent="empty")
    return cells[(~np.isnan(outcomes.values) | outcomes.unseen).any(axis=1)]


def unseen_reviews(opened: Opened[M, B]) -> pd.DataFrame:
    """The same for the rows that were reviewed in this draft."""
    rows = reviews(opened.record).to_dict("records")
    return unseen_among(opened, [readings.Reading(0, "", cells) for cells in rows])


def update_from_readings(opened: Opened[M, B], name: str, progress: Progress = silent) -> Version:
    """`update` with the readings of a saved model that have arrived since the version last took any."""
    found = _later(opened.version, readings.listed(name))
    if not found:
        raise InputError("The model already has all its readings, so there is nothing to add.")
    cells = measured_rows(opened, _reviewed_once(opened, _cells(opened, task_of(opened), found)))
    if cells.empty and (measured := opened.study.measured(opened.model)):
        raise InputError(
            f"No new reading has {quoted(measured.names)}, which an update needs. Send rows that do."
        )
    version = update(opened, cells, "the readings", progress)
    return replace(version, last_reading=(found[-1].id, found[-1].received))
