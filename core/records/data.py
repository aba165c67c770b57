"""From a record's data to a task, and what a version keeps of a task."""

import io
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from core.errors import InputError, Notice
from core.records.opening import Opened
from core.store import Part
from core.store.record import LEFT_OUT, Data, Table
from core.study import B, M, Roles, Study, Task
from core.tables import (
    Layout,
    Loaded,
    Reading,
    Schema,
    checked,
    confirmed_kinds,
    load_table,
    review_table,
    stream_cells,
)


def read(table: Table, reader: Callable[..., Loaded] = load_table) -> Loaded:
    """A stored table's rows, through `load_table` or `read_cells` if they are still a file."""
    content = table.content.value
    return (
        reader(io.BytesIO(content), table.reading)
        if isinstance(content, bytes)
        else Loaded(content, Layout())
    )


def rows_table(name: str, rows: pd.DataFrame, reading: Reading | None = None) -> Table:
    """A table of rows that have been read already."""
    return Table(name, Part.of(rows), reading or Reading(), is_file=False)


def by_role(roles: Mapping[str, str]) -> Roles:
    """The columns of each role, from each column's role."""
    found: Roles = {}
    for name, role in roles.items():
        if role != LEFT_OUT:
            found.setdefault(role, []).append(name)
    return found


def _by_column(roles: Roles) -> dict[str, str]:
    return {name: role for role, names in roles.items() for name in names}


def suggested_roles(
    study: Study[M, B], table: pd.DataFrame, schema: Schema, assigned: Mapping[str, str]
) -> Roles:
    """The roles that are `assigned` to columns, and a suggestion for the other columns."""
    assigned = {name: role for name, role in assigned.items() if name in table.columns}
    if len(assigned) == table.shape[1]:
        return by_role(assigned)
    settled = [role.name for role in study.roles if not role.many or role is study.roles[0]]
    given = {role: names for role, names in by_role(assigned).items() if role in settled}
    offered = [name for name in table.columns if assigned.get(name) != LEFT_OUT]
    played = _by_column(study.suggest_roles(table[offered], schema.select(offered), given)) | assigned
    return by_role({name: played[name] for name in table.columns if name in played})


@dataclass(frozen=True)
class Prepared:
    """A task as it will be fitted, and what was noticed about its tables."""

    task: Task
    notices: tuple[Notice, ...]


def prepare(
    loaded: Loaded,
    schema: Schema,
    roles: Roles,
    options: Mapping[str, Any],
    extras: Mapping[str, Loaded],
    chosen_inputs: Sequence[str] = (),
    as_written: Collection[str] = (),
) -> Prepared:
    """`chosen_inputs` are those that the user chose, which are never taken for row numbers.

    The extras named in `as_written` are cells that their study reads itself.
    """
    notices, tables = [*loaded.layout.notices, *review_table(loaded.table, schema)], {}
    for name, extra in extras.items():
        try:
            tables[name] = extra.table if name in as_written else checked(extra)
        except InputError as error:
            raise InputError(f"In the {name}: {error}") from error
        notices += [replace(notice, text=f"In the {name}: {notice.text}") for notice in extra.layout.notices]
    kinds = confirmed_kinds(loaded.table, schema, chosen_inputs)
    return Prepared(Task(loaded.table, roles, options, tables, kinds), tuple(notices))


def settled(study: Study[M, B], data: Data, task: Task) -> Data:
    """The data once its task is fitted: every column has its role, and what starts the brief lives there now."""
    in_brief = {option.name for option in study.options if option.in_brief}
    in_brief |= {extra.name for extra in study.extras if extra.in_brief}
    played = _by_column(task.roles)
    return Data(
        data.table,
        played | {name: LEFT_OUT for name in task.table.columns if name not in played},
        {name: value for name, value in task.options.items() if name not in in_brief},
        {name: table for name, table in data.extras.items() if name not in in_brief},
    )


def data_of(study: Study[M, B], task: Task, name: str) -> Data:
    """What a version keeps of its task, whose table is called `name`."""
    whole, task = settled(study, Data(), task), study.kept(task)
    kinds = {column: kind for column, kind in task.kinds.items() if column in task.table.columns}
    labels = {extra.name: extra.label for extra in study.extras}
    extras = {extra: rows_table(labels[extra], table) for extra, table in task.extras.items()}
    data = Data(rows_table(name, task.table, Reading(kinds=kinds)), extras=extras)
    return with_left_out(settled(study, data, task), whole)


def with_left_out(data: Data, earlier: Data) -> Data:
    """The cells of a column that was left out are not kept, but its name is, so that it stays out of the next file."""
    left_out = [name for name, role in earlier.roles.items() if role == LEFT_OUT and name not in data.roles]
    return replace(data, roles=data.roles | dict.fromkeys(left_out, LEFT_OUT))


def task_of(opened: Opened[M, B]) -> Task:
    """The task that the version in use was fitted on."""
    data = opened.version.data
    if data.table is None:
        task = opened.study.kept(opened.study.task_of(opened.fitted))
        return replace(task, options={**task.options, **data.options})
    extras = {name: read(extra).table for name, extra in data.extras.items()}
    return Task(read(data.table).table, by_role(data.roles), data.options, extras, data.table.reading.kinds)


def starting_data(opened: Opened[M, B]) -> Data:
    """The version's data. For a model from Python or an old file, it comes out of the model."""
    data = opened.version.data
    return data if data.table else data_of(opened.study, task_of(opened), "the model's own rows")


def with_file(study: Study[M, B], data: Data, name: str, content: bytes) -> Data:
    """The data with another file. What was settled about columns is carried over by name.

    Extra tables belonged to the old file, and so do some options.
    """
    old, columns = data.table.reading if data.table else Reading(), _columns_in(content) if data.table else []
    reading = Reading(
        kinds={column: kind for column, kind in old.kinds.items() if column in columns},
        orders={column: levels for column, levels in old.orders.items() if column in columns},
        text=tuple(column for column in old.text if column in columns),
        missing={column: codes for column, codes in old.missing.items() if column in columns},
    )
    of_file = {option.name for option in study.options if option.of_file}
    options = {option: value for option, value in data.options.items() if option not in of_file}
    return Data(Table(name, Part.of(content), reading), data.roles, options, waiting=True)


def _columns_in(content: bytes) -> list[str]:
    try:
        with stream_cells(io.BytesIO(content)) as (_, pieces):
            return list(next(pieces).columns)
    except InputError:
        # The page shows this once it reads the file, with the means to read it otherwise.
        return []
