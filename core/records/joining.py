"""Set later rows after those that a model has: which are new, which it knows, and which correct one of its own."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.records.opening import Opened
from core.store import known_rows, known_units, twin_rows
from core.study import GROUP, GROUP_NUMBER, TIME, TIME_NUMBER, B, M, Study, Task
from core.tables import Schema, as_labels, as_times, find_column, row_numbers, suggest_group, typed_like

_UNCHANGED_FOR_EACH_CORRECTED = 5


@dataclass(frozen=True)
class Joined:
    """The old rows under their old numbers, by which the user may have put some back, and then the `added` ones."""

    table: pd.DataFrame
    added: int
    known: int
    corrected: int
    unmeasured: str
    """Names the new rows that were left out for lack of a result. Empty if there are none."""
    notices: list[Notice]


def joined(opened: Opened[M, B], task: Task, cells: pd.DataFrame, *, all_new: bool = False) -> Joined:
    """A task's rows with the cells' rows, each once. With `all_new`, none is taken for a repeat."""
    study, count = opened.study, len(task.table)
    cells = _without_unreadable(task, study.completed(opened.fitted, cells))
    numbered, notices = _numbered_on(task, cells)
    time = task.column(TIME.name)
    may_lack_time = any(role.optional_later for role in study.roles if role.name == TIME.name)
    if may_lack_time and time and time not in numbered and not find_column(time, cells, task.table.columns):
        numbered[time] = np.repeat(_after(task.table[time]), len(cells))
        notices.append(Notice("times", f"The new rows have no '{time}', and count as the latest."))
    roles = {role: [name for name in names if name not in numbered] for role, names in task.roles.items()}
    table = study.appended(replace(task, roles=roles), cells)
    for name, numbers in numbered.items():
        table[name] = np.r_[task.table[name], numbers]
    old, new = table.iloc[:count], table.iloc[count:]
    renumbered = [task.column(role.name) for role in study.roles if not role.tells_rows_apart]
    telling = [name for name in table if name not in (*renumbered, *numbered) and new[name].notna().any()]
    if all_new:
        known, twins = np.zeros(len(new), dtype=bool), np.full(len(new), -1)
    elif (unit := study.unit_column(task)) and unit in renumbered:
        known, twins = known_units(old[telling], new[telling], old[unit], new[unit]), np.full(len(new), -1)
    else:
        known = known_rows(old[telling], new[telling])
        # Each export counts its rows afresh.
        lasting = [name for name in telling if not (name in _idle(task) and _counts_from_start(new[name]))]
        if lasting != telling:
            known = known | known_rows(old[lasting], new[lasting])
        twins = _corrections(study, task, old[lasting], new[lasting], known)

    corrects = twins >= 0
    if corrects.any():
        text = (
            f"Rows that the model had with another result: {quoted(row_numbers(cells)[corrects].tolist())}. "
            "The new results replace the old."
        )
        notices.append(Notice("corrected_rows", text))
    order = np.arange(len(table))
    order[twins[corrects]] = count + np.flatnonzero(corrects)
    for name in _outcomes(study, task) if corrects.any() else ():
        later = pd.Series(table[name].array[order], table.index)
        table[name] = later.where(later.notna(), table[name])
    is_new, unmeasured = ~known & ~corrects, ""
    if outcomes := _outcomes(study, task):
        lacking = is_new & new[outcomes].isna().all(axis=1).to_numpy()
        if numbers := row_numbers(cells)[lacking].tolist():
            rows = f"Row {numbers[0]} has" if len(numbers) == 1 else f"Rows {quoted(numbers)} have"
            is_new, unmeasured = is_new & ~lacking, f"{rows} no value for {quoted(outcomes)}"
    table = table[np.r_[np.ones(count, dtype=bool), is_new]]
    return Joined(table, int(is_new.sum()), int(known.sum()), int(corrects.sum()), unmeasured, notices)


def _after(times: pd.Series) -> np.ndarray:
    """The time of rows that state none, such as a run sheet's: now, or the next number."""
    if times.dtype.kind != "M":
        return np.array([times.max() + 1])
    latest = max(pd.Timestamp.now().floor("s"), times.max() + pd.Timedelta(seconds=1))
    return np.array([latest], dtype=times.dtype)


def _idle(task: Task) -> list[str]:
    played = set(task.played)
    return [name for name in task.table if name not in played]


def _outcomes(study: Study[M, B], task: Task) -> list[str]:
    return task.roles[study.roles[0].name] if "inputs" in task.roles else []


def _counts_from_start(cells: pd.Series) -> bool:
    return cells.dtype.kind in "if" and cells.min() in (0, 1) and bool((np.diff(cells) == 1).all())


def _without_unreadable(task: Task, cells: pd.DataFrame) -> pd.DataFrame:
    """A column without a role only helps to recognise rows, so a cell in it is no reason to refuse a file."""
    for name in _idle(task):
        if task.table[name].dtype.kind in "ifM" and (found := find_column(name, cells, task.table.columns)):
            try:
                typed_like(cells[[found]], task.table[[name]])
            except InputError:
                cells = cells.drop(columns=found)
    return cells


def _corrections(
    study: Study[M, B], task: Task, old: pd.DataFrame, new: pd.DataFrame, known: np.ndarray
) -> np.ndarray:
    """For each new row, the position of the old one whose result it corrects, or -1.

    A design that is run again also has the same settings and other results. But there most results differ, while a
    file that is exported again repeats most of its rows exactly.
    """
    outcomes, none = _outcomes(study, task), np.full(len(new), -1)
    settings = [name for name in old if name not in outcomes]
    if not (outcomes and settings and known.any()):
        return none
    twins = twin_rows(old[settings], new[settings])
    # Where the file holds a run twice, the second is a repeat of it.
    repeats = pd.Series(twins).duplicated(keep=False).to_numpy()
    has_result = new.filter(outcomes).notna().any(axis=1).to_numpy()
    twins = np.where(~known & ~repeats & has_result, twins, -1)
    return twins if known.sum() >= _UNCHANGED_FOR_EACH_CORRECTED * np.sum(twins >= 0) else none


def _numbered_on(task: Task, cells: pd.DataFrame) -> tuple[dict[str, np.ndarray], list[Notice]]:
    """Groups and times for later rows, where a model from Python or an old file knows its own only by number."""
    numbered, notices = {}, []
    spare = [name for name in cells if not find_column(name, task.table.columns)]
    if task.column(GROUP.name) == GROUP_NUMBER and GROUP_NUMBER not in cells:
        text = f"The new rows have no groups. To keep some together, add a column '{GROUP_NUMBER}'."
        for name in suggest_group(cells, Schema.infer(cells[spare])):
            codes = pd.factorize(as_labels(cells[name]))[0]
            numbered[GROUP_NUMBER] = np.where(codes < 0, np.nan, task.table[GROUP_NUMBER].max() + 1 + codes)
            text = f"The groups of the new rows are taken from '{name}'."
        notices.append(Notice("groups", text, "info" if numbered else "warning"))
    if task.column(TIME.name) == TIME_NUMBER and TIME_NUMBER not in cells:
        places, source = np.arange(len(cells)), "the file"
        for column in Schema.infer(cells[spare]).columns:
            if column.kind == "date":
                try:
                    places = np.unique(as_times(cells[column.name]), return_inverse=True)[1]
                except InputError:
                    continue
                source = f"'{column.name}'"
                break
        numbered[TIME_NUMBER] = task.table[TIME_NUMBER].max() + 1 + places
        notices.append(
            Notice("times", f"The new rows count as later than the old, in the order of {source}.", "info")
        )
    return numbered, notices
