"""A choice survey as it is kept beside its model: one table of numbered respondents, which later surveys extend."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice
from core.kansei.choices import roles as choice_roles
from core.kansei.choices.reading import read_choices
from core.kansei.choices.tasks import Choices
from core.kansei.surveys.exports import is_personal, tidied
from core.study import Task
from core.tables import Schema, append_rows, find_column
from core.wording import unique_name

HEADINGS = {"respondent": "Respondent", "task": "Task", "chosen": "Chosen"}
_OTHER_UNIT = 5
"""Numbers that are this many times the earlier ones, or this much smaller, are not on their scale."""


def choices_in(
    task: Task, continuous: list[str] | None = None, known: Schema | None = None
) -> tuple[Choices, list[Notice]]:
    """`read_choices` by a task's roles."""
    return read_choices(
        task.table,
        respondent=task.column("respondent"),
        task=task.column("task"),
        chosen=str(task.column("chosen")),
        elements=task.roles.get("elements", []),
        continuous=continuous,
        known=known,
    )


def without_names(choices: Choices, task: Task) -> Choices:
    """A saved model recognises its respondents by a digest of their numbers. That of a name could be guessed."""
    if (labels := task.values("respondent")) is None:
        return choices
    labels = labels.dropna().drop_duplicates().astype("str")
    return (
        choices.anonymous() if is_personal(labels) or not labels.str.fullmatch(r"\S*\d\S*").all() else choices
    )


def quantities_of(schema: Schema) -> list[str]:
    """The elements that are not levels."""
    return [column.name for column in schema.columns if not column.levels]


def choice_task(choices: Choices, *, own_headings: bool = True) -> Task:
    """The task that reads as these choices again. Tasks are numbered through the whole table."""
    columns = {
        column.name: pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), column.levels)
        if column.levels
        else values
        for column, values in zip(choices.schema.columns, choices.products.T, strict=True)
    }
    task = np.repeat(np.arange(len(choices.sizes)), choices.sizes)
    cells = {"respondent": choices.respondent[task] + 1, "task": task + 1, "chosen": np.zeros(len(task), int)}
    cells["chosen"][choices.chosen_rows] = 1
    if choices.respondents == 1 and "respondent" not in choices.columns:
        del cells["respondent"]
    headings = HEADINGS | (choices.columns if own_headings else {})
    roles = {role: [unique_name(headings[role], columns)] for role in cells}
    *frame, mark = ((roles[role][0], values) for role, values in cells.items())
    table = pd.DataFrame(dict([*frame, *columns.items(), mark]), pd.RangeIndex(1, len(task) + 1, name="row"))
    return Task(table, roles | {"elements": list(columns)}, {"continuous": quantities_of(choices.schema)})


def later_task(task: Task, cells: pd.DataFrame) -> Task | None:
    """A later table with the roles that it has in a survey like that of a `choice_task`. None if it has no choices."""
    table = tidied(cells)[0]
    found = {
        role: [column] for role in HEADINGS if (column := find_column(task.column(role) or "", table.columns))
    }
    roles = choice_roles.suggest(table, found | {"elements": task.roles["elements"]})
    if roles is None and "task" in found:
        raise InputError(f"The new survey needs the column '{task.column('chosen')}'. Add it.")
    return Task(cells, roles) if roles else None


def extended(task: Task, choices: Choices, cells: pd.DataFrame) -> pd.DataFrame:
    """The table of a `choice_task`, which reads as `choices`, followed by a later survey of the same elements."""
    if (new := later_task(task, cells)) is None:
        raise InputError(f"The new survey needs the column '{task.column('chosen')}'. Add it.")
    later, respondent = choices_in(new, known=choices.schema)[0], task.column("respondent")
    if respondent and later.respondents == 1 and "respondent" not in later.columns:
        raise InputError(f"The new survey needs the column '{respondent}'. Add it.")
    for column, values in zip(choices.schema.columns, later.products.T, strict=True):
        sizes = np.nanmax(np.abs(values), initial=0), max(abs(column.low), abs(column.high))
        if not column.levels and 0 < min(sizes) < max(sizes) / _OTHER_UNIT:
            raise InputError(
                f"In the new survey, '{column.name}' runs from {np.nanmin(values):g} to {np.nanmax(values):g}, but "
                f"before from {column.low:g} to {column.high:g}. Give it the same unit, or fit the new survey alone."
            )
    headings = {role: task.roles[role][0] for role in HEADINGS if role in task.roles}
    rows = choice_task(replace(later, columns=headings)).table
    for name in filter(None, (respondent, task.column("task"))):
        rows[name] += task.table[name].max()
    return append_rows(task.table, rows)
