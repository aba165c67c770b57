"""Which columns of a choice table are the respondent, the task, the chosen mark and the form elements."""

import re

import numpy as np
import pandas as pd

from core.errors import InputError
from core.kansei.choices.marks import TaskRows
from core.kansei.choices.reading import none_rows
from core.kansei.surveys.exports import PRODUCT, is_named, is_personal
from core.study import Roles, Task
from core.tables import Schema, alternative_column, choice_columns

_TASKS_EXAMINED = 3_000
_ANSWER = re.compile(r"rating|liking|score|rank(ing)?|preference|confidence|certainty")
_NONE_FLAG = re.compile(r"(is )?(none|no ?choice|opt ?out|outside)( ?(option|alt|good|asc))?")


def suggest(table: pd.DataFrame, given: Roles) -> Roles | None:
    """Roles for a tidied choice table, around those that are `given`. None for a table of ratings."""
    if given.get("words") and not given.get("chosen"):
        # `--target` names the words, and for choices it is the mark that is predicted.
        found = choice_columns(table.iloc[:_TASKS_EXAMINED], {})
        if found is None or [found.chosen] != given["words"]:
            return None
        given = given | {"words": [], "chosen": [found.chosen]}
    if found := choice_columns(table, given):
        named = {"chosen": found.chosen, "task": found.task, "respondent": found.respondent}
        roles = {role: [name] for role, name in named.items() if name} | given
    elif given.get("chosen"):
        roles = dict(given)
    else:
        return None
    return {"elements": _elements(table, roles)} | roles if "elements" not in roles else roles


def _elements(table: pd.DataFrame, roles: Roles) -> list[str]:
    """The columns in which the alternatives of a task differ, but for their number."""
    taken = {name for names in roles.values() for name in names}
    free = [name for name in table.columns if name not in taken and not is_named(name, _NONE_FLAG)]
    named = Task(table, roles).column
    try:
        task = TaskRows.of(table, named("respondent"), named("task"), named("chosen")).task
    except InputError:
        # Reading the table says what is wrong.
        return free
    some, task = table.loc[task < _TASKS_EXAMINED, free], task[task < _TASKS_EXAMINED]
    free = [
        column.name
        for column in Schema.infer(some).columns
        if column.usable and not is_personal(some[column.name]) and _varies_within(some[column.name], task)
    ]
    # Names that the user has vouched for are levels, even where they are numbers that keep their places.
    number = alternative_column(some[free].select_dtypes(exclude="category"), task)
    free = [name for name in free if name != number and not _counts_rows(some[name])]
    free = [name for name in free if not (_names_products(some[free], name) or _is_answer(some[name]))]
    products = ~none_rows(some[free]) if free else np.ones(len(some), dtype=bool)
    return [name for name in free if _varies_within(some.loc[products, name], task[products])]


def _names_products(table: pd.DataFrame, name: str) -> bool:
    """Whether a column such as 'Profile ID' only stands for the combination of the others."""
    codes = table[name].nunique(dropna=False)
    return table.shape[1] > 2 and is_named(name, PRODUCT) and codes == len(table.drop_duplicates())


def _is_answer(cells: pd.Series) -> bool:
    """A survey shows its levels about equally often, as it would a shop's star rating. People's answers pile up."""
    counts = cells.value_counts()
    return is_named(str(cells.name), _ANSWER) and bool(counts.max() > 2 * counts.min())


def _varies_within(cells: pd.Series, task: np.ndarray) -> bool:
    return bool((cells.groupby(task).nunique() > 1).mean() > 0.02)


def _counts_rows(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iu" and cells.is_unique and np.ptp(cells) < 2 * len(cells)
