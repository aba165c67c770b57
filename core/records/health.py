"""Whether a model's readings still look like the rows that it was fitted on, and taking in a file of them."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from core import drift
from core.errors import InputError
from core.records.data import task_of
from core.records.files import saved
from core.records.opening import Opened
from core.records.unseen import taken_in, unseen_among
from core.store import known_rows, library, readings
from core.study import TIME, B, M, Misses, Section
from core.tables import Schema, as_times, find_column, without_totals

MOST_WATCHED = 20_000
_CHARTED_SENSORS = 4
_MOST_CHARTED_ALARMS = 8


@dataclass(frozen=True)
class Alert:
    """An alarm as a user is told of it."""

    column: str
    since: str
    """The time of the reading at which it began: the reading's own if it has one, else that of its arrival."""
    text: str
    ended: bool


@dataclass(frozen=True)
class Health:
    """Readings that the version was not fitted on, and the alarms among them."""

    rows: pd.DataFrame
    """Their cells, oldest first, under their numbers."""
    alerts: tuple[Alert, ...]
    alarms: tuple[drift.Alarm, ...]
    baseline: drift.Baseline
    values: np.ndarray
    misses: tuple[Misses, ...]

    @property
    def active(self) -> list[Alert]:
        """The alarms that still stand."""
        return [alert for alert in self.alerts if not alert.ended]

    @property
    def sensors(self) -> list[str]:
        """The inputs that are watched, those that go most with the outcome first."""
        return list(dict.fromkeys(channel.column.name for channel in self.baseline.channels))

    def sections(self, *asked: str) -> list[Section]:
        """Control charts: of sensors that are `asked` for or have an alarm, of the error, and of those that matter."""
        numbers, channels = self.rows.index.to_numpy(), self.baseline.channels
        chosen = {channel.column.name: channel for channel in reversed(channels)}
        raised = [
            each.channel for each in sorted(self.alarms, key=lambda each: each.end is None) if each.channel
        ]
        chosen |= {channel.column.name: channel for channel in raised}
        first = dict.fromkeys([*asked, *(each.column.name for each in raised[::-1][:_MOST_CHARTED_ALARMS])])
        columns = dict(zip(self.baseline.schema.names, self.values.T, strict=True))

        def charted(names: list[str]) -> list[Section]:
            return [
                drift.sensor_section(chosen[name], chosen[name].series(columns[name]), numbers, self.alarms)
                for name in names
            ]

        return [
            *charted(list(first)),
            *(drift.miss_section(misses, numbers, self.alarms) for misses in self.misses),
            *charted([name for name in self.sensors[:_CHARTED_SENSORS] if name not in first]),
        ]


def baseline_of(opened: Opened[M, B], name: str | None = None) -> drift.Baseline:
    """What is usual, by the rows that the version in use was fitted on, and the readings that its update took in.

    Those without an outcome count too, or a line that grades only its reviewed runs could never move to a new level.
    """
    task, schema, measured = task_of(opened), opened.model.schema_, opened.study.measured(opened.model)
    task = task.take(~readings.chosen_in(task.table))
    if (times := task.values(TIME.name)) is not None:
        task = task.take(np.argsort(as_times(times), kind="stable"))
    outcomes = (
        measured.expand(measured.encode(task.table).values)[0] if measured else np.ones((len(task.table), 1))
    )
    values = schema.encode(task.table).values
    if name and opened.version.last_reading:
        rows = taken_in(opened, readings.listed(name, last=2 * MOST_WATCHED))
        if len(rows := rows[~readings.chosen_in(rows)]):
            later = schema.encode(opened.study.completed(opened.fitted, rows)).values
            later = later[~known_rows(pd.DataFrame(values), pd.DataFrame(later))]
            values = np.r_[values, later]
            outcomes = np.r_[outcomes, np.full((len(later), outcomes.shape[1]), np.nan)]
    return drift.Baseline.of(schema, values, outcomes, timed=times is not None)


def _time_column(opened: Opened[M, B], cells: pd.DataFrame) -> str | None:
    """The model's own, or else the first that holds dates."""
    own = next((name for name, role in opened.version.data.roles.items() if role == TIME.name), None)
    if found := own and find_column(own, cells.columns):
        return found
    for name in cells.columns.difference(opened.model.schema_.names, sort=False):
        stated = cells[name][cells[name].fillna("") != ""].head(50)
        if len(stated) and Schema.infer(stated.to_frame()).columns[0].kind == "date":
            return name
    return None


def health_of(
    opened: Opened[M, B], found: list[readings.Reading], first: int, baseline: drift.Baseline
) -> Health:
    """Of some readings, oldest first, the earliest of which has the number `first`."""
    cells = unseen_among(opened, found)
    rows = cells.set_axis(cells.index + first)
    if rows.empty:
        return Health(rows, (), (), baseline, np.empty((0, len(baseline.schema.columns))), ())
    values = baseline.schema.encode(opened.study.completed(opened.fitted, rows)).values
    # A run that was picked out for review has unusual readings as a matter of course.
    values[readings.chosen_in(rows)] = np.nan
    misses = opened.study.misses(opened.model, rows)
    alarms = [
        *drift.sensor_alarms(baseline, values),
        *(one for each in misses for one in drift.miss_alarms(each)),
    ]
    time, alerts = _time_column(opened, rows) if alarms else None, []
    for alarm in alarms:
        number = int(rows.index[alarm.start])
        since = (rows[time].iloc[alarm.start] if time else "") or found[number - first].received
        place = f"reading {number:,} ({since})" if since else f"reading {number:,}"
        when = f"since {place}" if alarm.end is None else f"from {place} to reading {rows.index[alarm.end]:,}"
        alerts.append(Alert(alarm.column, since, f"{alarm.change}, {when}.", alarm.end is not None))
    return Health(rows, tuple(alerts), tuple(alarms), baseline, values, tuple(misses))


def stored_health(opened: Opened[M, B], name: str, baseline: drift.Baseline) -> Health:
    """Of a saved model's latest readings."""
    count, found = readings.count(name), readings.listed(name, last=MOST_WATCHED)
    return health_of(opened, found, max(count - len(found), 0) + 1, baseline)


def alerts(name: str) -> list[Alert]:
    """The alarms that stand for a saved model. They are worked out again only when it or its readings change."""
    path = library.locate(name)
    if not (latest := readings.listed(path.stem, last=1)):
        return []
    state = (readings.count(path.stem), repr(latest))
    return list(_alerts(path.stem, (path, library.file_stamp(path)), state))


@lru_cache(maxsize=256)
def _alerts(name: str, file: object, state: object) -> tuple[Alert, ...]:
    opened = saved(name)
    if opened.study.measured(opened.model) is None:
        return ()
    return tuple(stored_health(opened, name, _saved_baseline(name, file)).active)


@lru_cache(maxsize=8)
def _saved_baseline(name: str, file: object) -> drift.Baseline:
    return baseline_of(saved(name), name)


def as_readings(opened: Opened[M, B], cells: pd.DataFrame) -> list[dict[str, Any]]:
    """A file's rows as a machine would send them, oldest first: the model's columns, and the time if there is one."""
    cells = opened.study.completed(opened.fitted, without_totals(cells)[0])
    if cells.empty:
        raise InputError("The file has no rows. Give it a row for each reading.")
    opened.model.schema_.encode(cells)
    columns = {column.name: column for column in opened.reading_schema.columns}
    names, time = [*columns, *task_of(opened).table.columns, readings.CHOSEN], _time_column(opened, cells)
    kept = {}
    for name in dict.fromkeys([*names, *filter(None, [time])]):
        if written := find_column(name, cells.columns, names):
            # A reading has no file around it to tell its decimal mark.
            is_number = name in columns and not columns[name].levels
            kept[name] = (
                columns[name].numbers(cells[written]) if is_number else cells[written].astype("str").array
            )
    table = pd.DataFrame(kept)
    if time:
        # Where a time is missing or its day could be its month, the file's own order stands.
        with suppress(InputError):
            table = table.iloc[np.argsort(as_times(cells[time]), kind="stable")]
    return [
        {name: cell for name, cell in row.items() if cell != "" and not pd.isna(cell)}
        for row in table.to_dict("records")
    ]


def add_file_of_readings(opened: Opened[M, B], name: str, rows: list[dict[str, Any]]) -> int:
    """Store those `as_readings` that a saved model does not have, since exports overlap. Returns how many."""
    schema = opened.reading_schema

    def encoded(cells: list[dict[str, Any]]) -> pd.DataFrame:
        table = pd.DataFrame(cells, columns=schema.names, dtype=object)
        return pd.DataFrame(schema.encode(table).values, columns=schema.names)

    if earlier := [each.cells for each in readings.listed(name) if readings.CHOSEN not in each.cells]:
        rows = [
            row
            for row, known in zip(rows, known_rows(encoded(earlier), encoded(rows)), strict=True)
            if not known
        ]
    if rows:
        library.add_readings(name, rows)
    return len(rows)
