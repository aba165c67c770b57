"""Add rows to a model, and tell whether they made it better."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from core.errors import InputError, Notice, quoted
from core.records.data import task_of, with_left_out
from core.records.fitting import version_of
from core.records.joining import joined
from core.records.opening import Opened
from core.records.reviews import reviews
from core.store import known_rows, readings
from core.store.record import Contest, Version
from core.study import TIME, B, M, Progress, Task, named, part_of, silent
from core.tables import Schema, typed_like, without_totals
from core.validation import Splitter, clustered_error
from core.wording import counted

_FOLDS = 3
_MOST_ROWS_FOR_ALL_FOLDS = 5_000
_FEWEST_TO_JUDGE = 5


def update(
    opened: Opened[M, B],
    cells: pd.DataFrame,
    source: str,
    progress: Progress = silent,
    *,
    all_new: bool = False,
) -> Version:
    """Fit on the version's rows and those `cells` that are new to it, with the same roles and options."""
    progress(0, "Reading the new rows")
    study, before = opened.study, task_of(opened)
    # Only a file's rows have row numbers, and only a file has totals.
    cells, totals = without_totals(cells) if cells.index.name == "row" else (cells, [])
    rows = joined(opened, before, cells, all_new=all_new)
    task, added = replace(before, table=rows.table), rows.added
    offered = added + rows.known + rows.corrected
    if rows.unmeasured and rows.known == offered:
        raise InputError(
            f"There is nothing to learn from {source}. {rows.unmeasured}. Fill that in, and update again."
        )
    if rows.known == offered:
        raise InputError(
            f"The model already has all {offered:,} rows of {source}, so there is nothing to add."
        )

    share = 1 / (1 + _FOLDS) if len(task.table) <= _MOST_ROWS_FOR_ALL_FOLDS else 1 / 2
    model = study.updated(opened.fitted, task, added, part_of(progress, 0, share))
    notices = [Notice("roles", study.describe_roles(task.roles), "info"), *totals, *rows.notices]
    if rows.unmeasured:
        notices.append(Notice("unmeasured_rows", f"Left out of {source}: {rows.unmeasured}."))
    if rows.known:
        text = f"The model already had {rows.known:,} of the {offered:,} rows of {source}. They count once."
        notices.append(Notice("known_rows", text))
    name = opened.version.data.table.name if opened.version.data.table else source
    done = [
        f"{verb} {counted(count, 'row')}"
        for verb, count in (("added", added), ("corrected", rows.corrected))
        if count
    ]
    version = version_of(study, model, task, name, *notices, *study.review(task))
    return replace(
        version,
        data=with_left_out(version.data, opened.version.data),
        change=f"{' and '.join(done).capitalize()} from {source}",
        contest=_contest(opened, task, added, part_of(progress, share, 1)) if added else None,
        last_reading=opened.version.last_reading,
        quotes=opened.version.quotes,
    )


def _later(version: Version, found: list[readings.Reading]) -> list[readings.Reading]:
    """Those that came after the last reading that a version was fitted on."""
    marks = [(reading.id, reading.received) for reading in found]
    return found[marks.index(version.last_reading) + 1 :] if version.last_reading in marks else found


def _cells(opened: Opened[M, B], task: Task, found: list[readings.Reading]) -> pd.DataFrame:
    """Readings as cells. A reading leaves out what it does not know, and without a time has that of its arrival."""
    cells = pd.DataFrame([reading.cells for reading in found], dtype=object)
    cells = cells.reindex(columns=cells.columns.union(opened.model.schema_.names, sort=False))
    if measured := opened.study.measured(opened.model):
        cells = cells.reindex(columns=cells.columns.union(measured.names, sort=False))
    time = task.column(TIME.name)
    if time and time not in cells and task.table[time].dtype.kind == "M":
        cells[time] = [reading.received for reading in found]
    return cells.astype("str").fillna("")


def unseen_readings(opened: Opened[M, B], name: str, last: int = -1) -> pd.DataFrame:
    """Of the `last` readings of a saved model, those that the version in use was not fitted on, as cells."""
    return unseen_among(opened, readings.listed(name, last=last))


def unseen_among(opened: Opened[M, B], found: list[readings.Reading]) -> pd.DataFrame:
    """The same of any readings, under their positions."""
    task, later = task_of(opened), _later(opened.version, found)
    cells = _cells(opened, task, later).set_axis(pd.RangeIndex(len(found) - len(later), len(found)))
    if cells.empty:
        return cells
    measured = opened.study.measured(opened.model)
    compared = task.table.columns.intersection(
        opened.model.schema_.names + (measured.names if measured else [])
    )
    old = task.table[compared]
    known = known_rows(old, typed_like(opened.study.completed(opened.fitted, cells), old, needed=()))
    return _reviewed_once(opened, cells[~known])


def _reviewed_once(opened: Opened[M, B], cells: pd.DataFrame) -> pd.DataFrame:
    """Without the reviewed runs that have also arrived, with the same grade, among all the others."""
    chosen, measured = readings.chosen_in(cells), opened.study.measured(opened.model)
    if measured is None or not chosen.any():
        return cells
    schema = Schema((*opened.model.schema_.columns, *measured.columns))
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


def _contest(opened: Opened[M, B], task: Task, added: int, progress: Progress) -> Contest:
    """The old version never saw the new rows. The new one is fitted again without those that it is scored on."""
    study, first, rival = opened.study, len(task.table) - added, opened.version.number
    new = task.take(slice(first, None))
    if added == 1:
        return Contest(rival, "neither", "One new row cannot tell the two versions apart.")
    units = Splitter.of(np.arange(added)[:, None], new.values(study.unit_role)).units
    if units.max() == 0:
        units = np.arange(added)
    folds = _folds(new, units, all_of_them=len(task.table) <= _MOST_ROWS_FOR_ALL_FOLDS)
    old_losses, new_losses = [], []
    try:
        for at, held_out in enumerate(folds):
            step = f"Comparing the versions on new rows, part {at + 1} of {len(folds)}"
            rest = task.take(np.setdiff1d(np.arange(len(task.table)), first + held_out))
            own = named(part_of(progress, at / len(folds), (at + 1) / len(folds)), step)
            model = study.updated(opened.fitted, rest, added - len(held_out), own)
            old_losses.append(study.losses(opened.model, new.take(held_out)))
            new_losses.append(
                study.losses(opened.brief.applicable(model)[0].apply(model), new.take(held_out))
            )
    except InputError as error:
        return Contest(rival, "neither", f"The two versions could not be compared. {error}")
    return _judged(rival, pd.concat(old_losses), pd.concat(new_losses), units[np.concatenate(folds)])


def _folds(new: Task, units: np.ndarray, *, all_of_them: bool) -> list[np.ndarray]:
    """Positions among the new rows that are held out in turn. With times, only the latest are."""
    times = Splitter.of(units[:, None], None, new.values(TIME.name)).times
    if times is not None and (later := times > np.quantile(times, 0.5, method="lower")).any():
        return [np.flatnonzero(later)]
    fold = Splitter(units).folds(_FOLDS)
    return [np.flatnonzero(fold == at) for at in np.unique(fold)[: None if all_of_them else 1]]


def _judged(rival: int, old: pd.DataFrame, new: pd.DataFrame, units: np.ndarray) -> Contest:
    """A paired t interval of the change in each loss, in which the rows of one unit count together."""
    scores: dict[str, tuple[float, float, float, float]] = {}
    rows = count = 0
    for measure in old.columns.intersection(new.columns):
        before, after = old[measure].to_numpy(dtype=float), new[measure].to_numpy(dtype=float)
        scored = np.isfinite(before) & np.isfinite(after)
        if not scored.any():
            continue
        change, unit = (after - before)[scored], pd.factorize(units[scored])[0]
        clusters, reach = unit.max() + 1, np.inf
        if clusters > 1:
            error = clustered_error(change, unit) * np.sqrt(clusters / (clusters - 1))
            reach = stdtrit(clusters - 1, 0.975) * error
        if not scores:
            rows, count = len(change), clusters
        means = before[scored].mean(), after[scored].mean(), change.mean() - reach, change.mean() + reach
        scores[str(measure)] = (float(means[0]), float(means[1]), float(means[2]), float(means[3]))
    if not scores:
        return Contest(rival, "neither", "None of the new rows can be scored by both versions.")
    measure, (was, now, low, high) = next(iter(scores.items()))
    facts = f"On {counted(rows, 'new row')} that neither saw, {measure[0].lower()}{measure[1:]} "
    facts += f"went from {was:.3g} to {now:.3g}."
    if count < _FEWEST_TO_JUDGE:
        return Contest(
            rival,
            "neither",
            f"There are too few new rows or groups to tell the versions apart. {facts}",
            scores,
        )
    if high < 0:
        return Contest(rival, "new", f"The new version is better, by more than chance. {facts}", scores)
    if low > 0:
        return Contest(rival, "old", f"The new version is worse, by more than chance. {facts}", scores)
    return Contest(rival, "neither", f"The versions differ by no more than chance. {facts}", scores)
