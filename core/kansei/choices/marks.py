"""The frame of a choice table: which rows form a task, whose it is, and which row was chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.tables import (
    MOST_ALTERNATIVES,
    as_labels,
    equal_blocks,
    named_rows,
    place,
    row_numbers,
    task_numbers,
    yes_or_no,
)


@dataclass(frozen=True)
class TaskRows:
    """A table's rows, each with its task and its respondent, both counted from 0 in the order of the file."""

    table: pd.DataFrame
    task: np.ndarray
    person: np.ndarray
    naming: dict[str, str]
    """The columns that name the respondent and the task, by role."""

    @classmethod
    def of(
        cls, table: pd.DataFrame, respondent: str | None, task: str | None, chosen: str | None
    ) -> "TaskRows":
        """Without a `task` column, the tasks are blocks of one size, which `chosen` tells."""
        if not len(table):
            raise InputError("The survey has no rows. Add a row for each alternative of each task.")
        naming = {role: name for role, name in (("respondent", respondent), ("task", task)) if name}
        codes = {role: _codes(table[name], role) for role, name in naming.items()}
        if task:
            numbers = task_numbers(codes["task"], codes.get("respondent"))
        elif chosen:
            numbers = task_numbers(equal_blocks(yes_or_no(table[chosen]) == 1), codes.get("respondent"))
        else:
            raise InputError("No column says which rows form a task. Add one that numbers the tasks.")
        person = codes["respondent"] if respondent else _people(numbers, codes.get("task", numbers))
        return cls(table.set_axis(pd.Index(row_numbers(table), name="row")), numbers, person, naming)

    def take(self, rows: np.ndarray) -> "TaskRows":
        task, person = (pd.factorize(each[rows])[0] for each in (self.task, self.person))
        return TaskRows(self.table[rows], task, person, self.naming)

    def where(self, position: int) -> str:
        """Such as 'row 14 (respondent 3, task 2)'. It may name a person, so no stored notice holds it."""
        named = [
            f"{role} {as_labels(self.table[name].iloc[[position]]).iloc[0]}"
            for role, name in self.naming.items()
        ]
        return f"row {self.table.index[position]}" + (f" ({', '.join(named)})" if named else "")

    def refuse(self, faulty: np.ndarray, problem: str, remedy: str) -> None:
        """Name the first of the tasks in a mask, if there is any."""
        if faulty.any():
            others = f" Tasks with this fault: {faulty.sum():,}." if faulty.sum() > 1 else ""
            raise InputError(
                f"The task that starts at {self.where(int(faulty[self.task].argmax()))} {problem}.{others} {remedy}"
            )


def _codes(cells: pd.Series, role: str) -> np.ndarray:
    codes = pd.factorize(cells if cells.dtype.kind in "biuf" else as_labels(cells))[0]
    if (codes < 0).any():
        raise InputError(
            f"{place(cells, int(codes.argmin()))}: the {role} is missing. Fill it in on every row."
        )
    return codes


def _people(task: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """With nobody named, a task's number that comes up again starts the next person. If none does, all are one."""
    if task.max() == codes.max():
        return np.zeros_like(task)
    people, seen, person = [], set[int](), 0
    for code in codes[np.unique(task, return_index=True)[1]].tolist():
        if code in seen:
            seen, person = set(), person + 1
        seen.add(code)
        people.append(person)
    return np.array(people)[task]


def _marks(tasks: TaskRows, name: str, elements: Sequence[str]) -> np.ndarray:
    cells = tasks.table[name]
    marks = yes_or_no(cells, surely=True)
    named = named_rows(tasks.table.drop(columns=[*tasks.naming.values(), *elements]), name, tasks.task)
    # One 2 among the marks is a slip, not the number of an alternative.
    if named is not None and np.mean(np.bincount(tasks.task, marks) == 1) < 0.9:
        return named
    if np.isnan(marks).any():
        at = int(np.isnan(marks).argmax())
        raise InputError(
            f"Column '{name}', {tasks.where(at)}: expected a mark such as 1 or 0, found '{str(cells.iloc[at])[:60]}'. "
            "Mark the chosen row with 1, yes or x, or give its number on each row of the task."
        )
    return marks == 1


def answered(
    tasks: TaskRows, name: str, elements: Sequence[str]
) -> tuple[TaskRows, np.ndarray, list[Notice]]:
    """The tasks of those who took part, and a mask of the chosen rows: one in each task."""
    notices, filled = [], as_labels(tasks.table[name]).notna().to_numpy()
    if not filled.any():
        raise InputError(f"'{name}' has no answers yet. Mark the chosen row of each task with 1.")
    came = (np.bincount(tasks.person, filled) > 0)[tasks.person]
    if "respondent" in tasks.naming and not came.all():
        text = (
            f"Respondents who answered nothing are left out: {len(np.unique(tasks.person[~came])):,}, "
            f"the first in row {tasks.table.index[came.argmin()]}."
        )
        tasks, notices = tasks.take(came), [Notice("rows_left_out", text, "info")]
    sizes = np.bincount(tasks.task)
    tasks.refuse(sizes < 2, "has only that row", "Give each alternative a row, and check the columns' roles.")
    tasks.refuse(
        sizes > MOST_ALTERNATIVES,
        f"has more than the limit of {MOST_ALTERNATIVES} alternatives",
        "Check which columns are the respondent and the task.",
    )
    chosen = _marks(tasks, name, elements)
    counts = np.bincount(tasks.task, chosen)
    tasks.refuse(counts > 1, f"has several chosen rows in '{name}'", "Mark only one.")
    tasks.refuse(
        counts == 0,
        f"has no chosen row in '{name}'",
        "Mark one, or delete a task that was skipped. 'None of these' needs a row with empty elements.",
    )
    return tasks, chosen, notices
