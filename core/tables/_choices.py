"""Tables with a row an alternative, in which each set of rows has one that was chosen."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from core.tables._labels import label_key, name_words
from core.tables._numbers import BLANKS

MOST_ALTERNATIVES = 50
_FEWEST_TASKS = 10
_MOST_TRIED = 12
_ROWS_EXAMINED, _ROWS_SEARCHED = 2_000, 10_000
_CHOSEN = re.compile(
    r"(.* )?(choice|chosen|choose|selected|picked|bought|wahl|gewählt)( .*)?|response|answer"
)
_PLAINLY_CHOSEN = re.compile(r"(is |was )?(choice|chosen|selected|picked)")
_PERSON = re.compile(
    r"(.* )?(resp(ondent)?|participant|person|individual|subject|panell?ist|consumer|user|e ?mail|name)( .*)?|id"
)
_TASK = re.compile(r"(.* )?(task|ques(tion)?|set|scenario|situation|screen|obs|chid|choice (id|no))( .*)?")
_ALTERNATIVE = re.compile(r"(alt(ernative)?|concept|option|position)( ?(id|no|number|#))?")
_PLACE = re.compile(
    r"((alt(ernative)?|concept|option|product|card) ?)?(\d{1,2}|[a-z])|left|middle|right|none.*"
)
_YES = {"1", "true", "yes", "y", "x", "chosen", "selected", "ja", "oui", "wahr", "vrai", "✓", "✔"}
_NO = BLANKS | {"0", "false", "no", "n", "not chosen", "not selected", "nein", "non", "falsch", "faux", "-"}


@dataclass(frozen=True)
class ChoiceColumns:
    """The columns that say which row was chosen, in which task and by whom."""

    chosen: str
    task: str | None
    respondent: str | None


def _keys(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A number for each cell however it is spelt, and what each number stands for. An empty cell is ''."""
    codes, found = pd.factorize(cells)
    spelt = found.tolist()
    keys = [f"{cell:.15g}" for cell in spelt] if cells.dtype.kind in "iuf" else list(map(label_key, spelt))
    same, distinct = pd.factorize(np.array([*keys, ""], dtype=object))
    return same[codes], distinct.tolist()


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return pd.factorize(first * (second.max() + 1) + second)[0]


def _fixed(codes: np.ndarray, sets: np.ndarray) -> bool:
    """Whether nearly every set has one value throughout."""
    return bool(_joined(sets, codes).max() + 1 <= 1.05 * (sets.max() + 1))


def task_numbers(tasks: np.ndarray, people: np.ndarray | None) -> np.ndarray:
    """Each row's task, counted from 0 through the table, from the codes of its task and respondent columns."""
    if people is not None:
        return _joined(people, tasks)
    runs = np.cumsum(np.diff(tasks, prepend=tasks[0]) != 0)
    # With nobody named, numbers that start again for each person tell tasks apart only by their runs.
    return runs if 1.5 * (runs[-1] + 1) <= len(tasks) else pd.factorize(tasks)[0]


def equal_blocks(chosen: np.ndarray) -> np.ndarray:
    """Each row's task where no column numbers them, so that all must be of one size."""
    return np.arange(len(chosen)) // max(round(len(chosen) / max(chosen.sum(), 1)), 1)


def yes_or_no(cells: pd.Series, *, surely: bool = False) -> np.ndarray:
    """1 where a cell marks its row as chosen, 0 where it does not, and NaN for any other cell.

    With `surely`, two codes that are equally common stay unread: in pairs, either of 1 and 2 may mean yes.
    """
    codes, keys = _keys(cells)
    meaning = np.array([1 if key in _YES else 0 if key in _NO else np.nan for key in keys])
    counts = np.bincount(codes, minlength=len(keys))
    if np.count_nonzero(counts) == 2 and np.isnan(meaning[counts > 0]).any():
        # Of two other words, the one that is no 'no' marks the choice, or else the rarer one, or else a 'yes'.
        pair = np.flatnonzero(counts)
        shares = (counts[pair] / len(codes)).round(1)
        is_open = shares[0] == shares[1] and not any(keys[at] in (_YES | _NO) - {"1"} for at in pair)
        if not (surely and is_open):
            meaning[pair[np.lexsort((meaning[pair] != 1, shares, meaning[pair] == 0))]] = 1, 0
    return meaning[codes]


def alternative_column(table: pd.DataFrame, sets: np.ndarray) -> str | None:
    """The column that numbers or letters the alternatives of each set."""
    places = pd.Series(sets).groupby(sets).cumcount().to_numpy()
    in_order = 1.05 * (sets.max() + 1) >= np.count_nonzero(np.diff(sets))
    for name in sorted(table.columns, key=lambda name: not _ALTERNATIVE.fullmatch(name_words(name))):
        if table[name].iloc[:_ROWS_EXAMINED].nunique() > MOST_ALTERNATIVES:
            continue
        codes, keys = _keys(table[name])
        if _joined(sets, codes).max() + 1 < 0.98 * len(sets):
            continue
        if not all(_PLACE.fullmatch(key) for key in keys if key):
            continue
        counts = {key for key in keys if key.isdigit()} <= set(map(str, range(places.max() + 2)))
        # An element's codes can differ within each set too, but they do not keep their places.
        keeps_places = not in_order or _joined(places, codes).max() <= places.max() + 1
        if _ALTERNATIVE.fullmatch(name_words(name)) or (counts and keeps_places):
            return name
    return None


def named_rows(table: pd.DataFrame, chosen: str, sets: np.ndarray) -> np.ndarray | None:
    """The chosen rows, if a column names each set's chosen alternative, on all its rows or on one."""
    codes, keys = _keys(table[chosen])
    stated = ~np.isin(codes, [at for at, key in enumerate(keys) if key in BLANKS or key == "0"])
    used = {keys[at] for at in np.unique(codes[stated])}
    if len(used) < 2 or not stated.any() or not _fixed(codes[stated], pd.factorize(sets[stated])[0]):
        return None
    if alternative := alternative_column(table.drop(columns=chosen), sets):
        own, names = _keys(table[alternative])
    else:
        own = pd.Series(sets).groupby(sets).cumcount().to_numpy()
        names = [str(place + 1) for place in range(own.max() + 1)]
    if len(used & set(names)) < 2:
        return None
    wanted = np.array([names.index(key) if key in names else len(names) for key in keys])[codes]
    width = len(names) + 1
    return np.isin(sets * width + own, (sets * width + wanted)[stated])


def _share_with_one(chosen: np.ndarray, sets: np.ndarray, *, of_answered: bool = False) -> float:
    """The share of the sets that have exactly one chosen row."""
    marks = np.bincount(sets, chosen)
    return float(np.sum(marks == 1) / max(np.count_nonzero(marks) if of_answered else len(marks), 1))


class _Search:
    """The ways to group a table's rows, each worked out once."""

    def __init__(self, table: pd.DataFrame, given: Mapping[str, Sequence[str]]) -> None:
        self.table, self.given = table, given
        self.codes = cache(lambda name: pd.factorize(table[name])[0] + 1)
        self.sets = cache(self._sets)
        self.taken = {name for names in given.values() for name in names}

    def is_called(self, name: str, pattern: re.Pattern[str]) -> bool:
        is_person = pattern is _PERSON and self.is_called(name, _TASK)
        return not is_person and pattern.fullmatch(name_words(name)) is not None

    def is_sure(self, name: str) -> bool:
        """Whether the user or its heading says that a column tells the choices."""
        return name in self.taken or self.is_called(name, _CHOSEN)

    def candidates(self, role: str, pattern: re.Pattern[str], others: Sequence[str]) -> list[str]:
        if self.given.get(role):
            return list(self.given[role][:1])
        free = [name for name in others if name not in self.taken]
        return sorted(free, key=lambda name: not self.is_called(name, pattern))[:_MOST_TRIED]

    def _sets(self, person: str | None, task: str) -> np.ndarray | None:
        sets = task_numbers(self.codes(task), self.codes(person) if person else None)
        return sets if 1.9 <= len(sets) / (sets.max() + 1) <= MOST_ALTERNATIVES else None

    def groupings(self, chosen: str) -> Iterator[tuple[str | None, str, np.ndarray]]:
        names = [name for name in self.table.columns if name != chosen]
        people, tasks = self.candidates("respondent", _PERSON, names), self.candidates("task", _TASK, names)
        pairs = [*itertools.product(people, tasks), *((None, task) for task in tasks)]

        def unlikeliness(pair: tuple[str | None, str]) -> tuple[int, int]:
            person, task = pair
            named = self.is_called(task, _TASK) + bool(person and self.is_called(person, _PERSON))
            return -named, -(self.codes(person).max() if person else 0)

        for person, task in sorted(pairs, key=unlikeliness):
            most = self.codes(task).max() * (self.codes(person).max() if person else len(self.table))
            if person == task or most * MOST_ALTERNATIVES < len(self.table):
                continue
            if (sets := self.sets(person, task)) is not None and (
                not person or self.is_person(person, task, sets)
            ):
                yield person, task, sets

    def is_person(self, name: str, task: str, sets: np.ndarray) -> bool:
        """Beside task numbers that run on, a column that is fixed within them may be an age or a version."""
        if self.given.get("respondent") or self.is_called(name, _PERSON):
            return True
        count, alone = self.codes(name).max(), self.sets(None, task)
        if count > sets.max() or self.is_called(name, _TASK) or self.is_called(task, _PERSON):
            return False
        if alone is None or alone.max() != sets.max():
            return alone is None or not _fixed(self.codes(name), alone)
        in_blocks = np.count_nonzero(np.diff(self.codes(name))) < count
        restarts = self.codes(task).max() <= sets.max()
        return bool(in_blocks or (count >= _FEWEST_TASKS and not restarts))

    def is_planned(self, name: str, chosen: np.ndarray, task: str, sets: np.ndarray) -> bool:
        """Whether a column marks the same product for everyone, as a level in a plan of ratings does."""
        others = [other for other in self.table.columns[: 2 * _MOST_TRIED] if other != name]
        varying = [other for other in others if not _fixed(self.codes(other), sets)]
        tasks = pd.factorize(self.codes(task)[chosen])[0]
        tasks = tasks if 3 * (tasks.max() + 1) <= len(tasks) else np.zeros_like(tasks)
        return len(varying) < 2 or any(_fixed(self.codes(other)[chosen], tasks) for other in varying)

    def around(self, name: str) -> ChoiceColumns | None:
        """The choice table in which this column tells the choices, if there is one."""
        head, is_last = self.table[name].iloc[:_ROWS_EXAMINED], name == self.table.columns[-1]
        sure = self.is_sure(name)
        if head.nunique() > MOST_ALTERNATIVES:
            return None
        codes, keys = _keys(head)
        plain = np.isin(codes, [at for at, key in enumerate(keys) if key in _YES or key in _NO]).mean() > 0.95
        if not (sure or plain or (is_last and all(_PLACE.fullmatch(key) for key in keys if key))):
            return None
        marks = yes_or_no(self.table[name])
        marked = marks == 1 if np.isnan(marks).mean() < 0.05 and (marks == 1).any() else None
        for person, task, sets in self.groupings(name):
            vouched = sure and (task in self.taken or self.is_called(task, _TASK))
            if not sure and (sets.max() < _FEWEST_TASKS or self.is_called(task, _PERSON)):
                continue
            chosen = marked
            if not plain and (marked is None or _share_with_one(marked, sets) < 0.9):
                # Without a heading to say so, a number that is fixed within sets may be anything, such as an age.
                believed = vouched or (
                    _fixed(self.codes(name), sets)
                    and alternative_column(self.table.drop(columns=[name, task]), sets)
                )
                chosen = named_rows(self.table, name, sets) if believed else None
                if person and not vouched and _fixed(self.codes(name), self.codes(person) - 1):
                    continue
            if chosen is None:
                continue
            if vouched and _share_with_one(chosen, sets, of_answered=True) >= 0.75:
                return ChoiceColumns(name, task, person)
            if _share_with_one(chosen, sets) >= 0.85 and not self.is_planned(name, chosen, task, sets):
                return ChoiceColumns(name, task, person)
        if marked is not None and (found := self.without_tasks(name, marked, sure)):
            return found
        # Headings as plain as 'Task' and 'Chosen' make a choice table, however faulty its marks are.
        if plain and (name in self.taken or _PLAINLY_CHOSEN.fullmatch(name_words(name))):
            for person, task, _ in itertools.islice(self.groupings(name), 1):
                if self.is_called(task, _TASK):
                    return ChoiceColumns(name, task, person)
        return None

    def without_tasks(self, name: str, chosen: np.ndarray, sure: bool) -> ChoiceColumns | None:
        sets = equal_blocks(chosen)
        size, places = np.sum(sets == 0), pd.Series(sets).groupby(sets).cumcount().to_numpy()[chosen]
        # Any balanced option can fall one to a pair, and a factor in a planned experiment alternates in one way.
        if not (2 if sure else 3) <= size <= _MOST_TRIED or sets.max() < 2 * _FEWEST_TASKS:
            return None
        if _share_with_one(chosen, sets) < 0.95 or any(
            np.array_equal(places[period:], places[:-period]) for period in range(1, _MOST_TRIED)
        ):
            return None
        people = self.candidates("respondent", _PERSON, self.table.columns.drop(name))[:1]
        named = (each for each in people if each in self.taken or self.is_called(each, _PERSON))
        return ChoiceColumns(
            name, None, next((each for each in named if _fixed(self.codes(each), sets)), None)
        )


def choice_columns(table: pd.DataFrame, given: Mapping[str, Sequence[str]]) -> ChoiceColumns | None:
    """The columns of a choice table, around those that are `given` by role. None for any other table."""
    if len(table) < 4 or table.shape[1] < 2:
        return None
    search = _Search(table.iloc[:_ROWS_SEARCHED], given)
    names = search.candidates("chosen", _CHOSEN, list(dict.fromkeys([table.columns[-1], *table.columns])))
    found = next(filter(None, map(search.around, names)), None)
    if found or len(table) <= _ROWS_SEARCHED:
        return found
    # In a shuffled table only the whole shows the sets, which is too slow to try for every column.
    likely = [name for name in names[:1] if search.is_sure(name) or search.table[name].nunique() <= 2]
    return next(filter(None, map(_Search(table, given).around, likely)), None)
