"""What every study offers, so that pages, the command line and the service treat the five alike."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, cast

from core.errors import InputError, Notice, quoted

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from core.brief import Brief
    from core.figure import Figure
    from core.pictures import Drawing
    from core.tables import Kind, Schema

# Called with the share of the work done and the step under way. It raises to cancel the work.
Progress = Callable[[float, str], None]
Roles = dict[str, list[str]]
Tab = Literal["data", "model"]


def silent(share: float, step: str) -> None:
    """Progress that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The progress of a step that takes from `start` to `end` of a longer job."""
    return lambda share, step: progress(start + share * (end - start), step)


def named(progress: Progress, step: str) -> Progress:
    """Progress that tells of one step, whatever the steps inside it are called."""
    return lambda share, _: progress(share, step)


def check_columns(table: pd.DataFrame, names: list[str]) -> None:
    """Refuse names of columns that the table lacks."""
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(
            f"The table has no column {quoted(absent)}. Its columns are {quoted(table.columns, 30)}."
        )


@dataclass(frozen=True)
class Option:
    """A setting, declared once for its widget and its command-line flag. The default gives the type."""

    name: str
    label: str
    default: bool | int | float | str | tuple[()]
    help: str
    choices: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    in_brief: bool = False
    """Whether it only gives the brief its first value, and is changed without a fit from then on."""
    of_file: bool = False
    """Whether it speaks of one file, as row numbers do, and so is not carried over to another."""
    repeats: bool = False
    """Whether it is text in which ';' parts clauses, so that its flag may be given several times."""
    each: tuple[str, ...] = ()
    """For a flag that may be repeated, the names of its values. Its default is (), and a page sets it in the brief."""

    def check(self, value: Any) -> None:
        """Refuse a value that is not on offer."""
        if self.choices and value not in self.choices:
            raise InputError(f"{self.label} must be one of {quoted(self.choices, 10)}, not '{value}'.")
        if self.low is not None and self.high is not None and not self.low <= value <= self.high:
            raise InputError(f"{self.label} must lie between {self.low:g} and {self.high:g}, not {value}.")


@dataclass(frozen=True)
class Role:
    """A part that columns can play. Columns without a role are left out."""

    name: str
    label: str
    help: str
    many: bool = False
    required: bool = False
    tells_rows_apart: bool = True
    """False for a column that is renumbered when it is stored, such as the respondent."""
    optional_later: bool = False
    """Whether rows that are added later may lack the column."""


@dataclass(frozen=True)
class ExtraTable:
    """An optional table beside the main one, such as a catalogue."""

    name: str
    label: str
    help: str
    in_brief: bool = False
    """As for an `Option`."""
    headings: tuple[str, ...] = ()
    """The columns of its template. By default they are the model's inputs."""
    as_written: bool = False
    """Whether its cells stay text under the file's row numbers, because a column mixes names and numbers."""
    beside: str = ""
    """The role without which an upload has no use for it, and so does not offer it."""


PRESET = Option(
    "preset",
    "Method",
    "default",
    "The default, or the method as its paper states it.",
    ("default", "published"),
)
SEED = Option("seed", "Random seed", 0, "The same seed repeats a fit exactly.", low=0, high=2**31 - 2)
GROUP = Role(
    "group",
    "Group",
    "Rows that share this value are never split between training and testing.",
    optional_later=True,
)
TIME = Role("time", "Time", "Validation trains on earlier rows and tests on later ones.")
GROUP_NUMBER, TIME_NUMBER = "Group number", "Order in time"
"""What stands for those two columns among the rows of an estimator that kept only their values."""


@dataclass(frozen=True)
class Task:
    """Everything that a fit starts from. `kinds` holds the column kinds that the user corrected."""

    table: pd.DataFrame
    roles: Roles
    options: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)

    @property
    def played(self) -> list[str]:
        """The columns that have a role."""
        return [name for names in self.roles.values() for name in names]

    def column(self, role: str) -> str | None:
        """The column that plays a single-column role, if any does."""
        return next(iter(self.roles.get(role, [])), None)

    def values(self, role: str) -> pd.Series | None:
        """The cells of the column that plays a single-column role, if any does."""
        name = self.column(role)
        return None if name is None else self.table[name]

    def take(self, rows: Any) -> Task:
        """The same task on some of its rows, by position or by a mask."""
        return replace(self, table=self.table.iloc[rows])


@dataclass(frozen=True)
class Validation:
    """How a model did on rows that it never saw. `headline` is short, such as '84% accuracy (78 to 89%)'."""

    headline: str
    tables: dict[str, pd.DataFrame]
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class Checks:
    """What is known so far of how well a version does."""

    validation: Validation | None = None
    comparison: Validation | None = None


@dataclass(frozen=True)
class Section:
    """One titled result in a tab or report: its numbers, a chart of them if one helps, and plain text."""

    title: str
    table: pd.DataFrame | None = None
    figure: Figure | None = None
    text: str = ""
    notices: tuple[Notice, ...] = ()
    shares: tuple[str, ...] = ()
    """The table's columns to show as percentages."""
    wide: bool = False
    """Whether it needs the page's whole width."""
    pictures: tuple[tuple[str, Drawing], ...] = ()
    """For a report, each under its caption."""


@dataclass(frozen=True)
class Misses:
    """Which readings a model missed in one of the columns that it predicts."""

    column: str
    title: str
    """Of their chart."""
    kinds: dict[str, np.ndarray]
    """By the words that follow the column's name, such as 'was above its interval': 1, 0, or NaN if not measured."""
    expected: np.ndarray
    """Each reading's chance of a miss of one kind, if nothing has changed."""


class Model:
    """What every fitted model carries besides its own arrays. It is never changed after its fit."""

    schema_: Schema
    """The columns that `Study.answer` reads."""
    n_rows_: int
    notices_: tuple[Notice, ...]
    """What the fit did to the data or has to say about it."""


M = TypeVar("M", bound=Model)
B = TypeVar("B", bound="Brief[Any]")


class Study(ABC, Generic[M, B]):
    """One of the five methods, from a user's table to answers and charts. `M` is its model and `B` its brief."""

    key: str
    title: str
    sample_name: str
    method: str
    """A short account in Markdown, with the citation."""
    brief: type[B]
    roles: tuple[Role, ...]
    """The command line offers each as a flag. The first is what `--target` sets."""
    options: tuple[Option, ...] = (PRESET,)
    extras: tuple[ExtraTable, ...] = ()
    model_suffixes: tuple[str, ...] = ()
    """Foreign model files that `read_model` opens, such as '.bif'."""

    @abstractmethod
    def sample(self) -> Task:
        """The synthetic case that the page opens on."""

    @abstractmethod
    def suggest_roles(self, table: pd.DataFrame, schema: Schema, given: Roles) -> Roles:
        """Roles for a table: those `given` by the user as they are, and a suggestion for the others."""

    @abstractmethod
    def fit(self, task: Task, progress: Progress = silent) -> M:
        """A `Model`. It keeps the rows that `validate` and `compare` need, so a saved one can do both."""

    @abstractmethod
    def validate(self, model: M, progress: Progress = silent) -> Validation:
        """Refit the model's settings on parts of its rows and score them on the rest."""

    @abstractmethod
    def compare(self, model: M, progress: Progress = silent) -> Validation:
        """Score both presets and the baselines on the same splits. Slower than `validate`."""

    @abstractmethod
    def answer(self, model: M, rows: pd.DataFrame) -> pd.DataFrame:
        """For each row, under its index: `prediction`, then its uncertainty, then `notices` as text.

        Cells may be text as a file spells them; `model.schema_.encode` reads them. A row's answer does not
        depend on the other rows, because large batches arrive in pieces.
        """

    @abstractmethod
    def sections(self, model: M, tab: Tab, checks: Checks) -> list[Section]:
        """A tab's results, including those of the checks that have been made."""

    @abstractmethod
    def highlight(self, model: M, brief: B) -> Section:
        """The answer to the brief: its sentence as the title, its chart, and its caveats as notices."""

    @abstractmethod
    def task_of(self, model: M) -> Task:
        """The rows that a model keeps, with its roles and options. It serves where no table was stored beside it."""

    @abstractmethod
    def losses(self, model: M, task: Task) -> pd.DataFrame:
        """How badly a model predicts each row, by one or two measures in the user's words. The first decides.

        A row that cannot be scored has NaN. Nothing is fitted.
        """

    def findings(self, model: M, brief: B) -> list[Section]:
        """What else a report tells the one who decides, before its appendix."""
        return []

    def restated(self, model: M, validation: Validation) -> Validation:
        """A validation as it holds for this model, whose brief may have changed since it was made."""
        return validation

    def model_of(self, estimator: Model) -> M:
        """An estimator that was fitted in Python, in the form that the other methods take."""
        return cast(M, estimator)

    def kept(self, task: Task) -> Task:
        """What is stored beside a fit: the columns that have a role, and the first if it names the rows."""
        import pandas as pd

        from core.tables import Schema, row_numbers

        used = set(task.played)
        if Schema.infer(task.table.iloc[:, :2], task.kinds).columns[0].kind == "id":
            used.add(task.table.columns[0])
        table = task.table[[name for name in task.table.columns if name in used]]
        return replace(task, table=table.set_axis(pd.Index(row_numbers(table), name="row")))

    def unit_column(self, task: Task) -> str | None:
        """The column whose rows are held out together, and are known or new together."""
        return task.column(GROUP.name)

    def with_other_kind(self, model: M, task: Task, cells: pd.DataFrame) -> Task | None:
        """The task with later rows as a table of their own, if they are of a kind that the model has none of."""
        return None

    def part_for(self, model: M, cells: pd.DataFrame) -> Task | None:
        """The task of an extra table, if later rows continue that one and not the main table."""
        return None

    def completed(self, model: M, cells: pd.DataFrame) -> pd.DataFrame:
        """Later rows with the cells filled in that the model lets them leave out."""
        return cells

    def appended(self, task: Task, cells: pd.DataFrame) -> pd.DataFrame:
        """A `kept` task's table, followed by rows of cells as written, which get the same meanings."""
        from core.tables import append_rows

        needed = [
            name for role in self.roles if not role.optional_later for name in task.roles.get(role.name, [])
        ]
        return append_rows(task.table, cells, needed)

    def updated(self, model: M, task: Task, added: int, progress: Progress = silent) -> M:
        """The next version of a model. The last `added` rows of the task are new to it."""
        return self.fit(task, progress)

    def settings_of(self, model: M) -> dict[str, Any]:
        """What a model was fitted with. By scikit-learn's convention, fitted attributes end in an underscore."""
        return {name: value for name, value in vars(model).items() if "_" not in (name[0], name[-1])}

    @property
    def as_written(self) -> list[str]:
        """The extra tables whose cells stay text."""
        return [extra.name for extra in self.extras if extra.as_written]

    def inputs(self, model: M) -> Schema:
        """The columns that a brief's design can name."""
        return model.schema_

    def also_reads(self, model: M) -> list[str]:
        """The columns beyond `model.schema_` that `answer` reads if a batch has them, such as a budget."""
        return []

    def measured(self, model: M) -> Schema | None:
        """The columns that a reading measures, for a study whose predictions can be checked as rows arrive."""
        return None

    def against_readings(self, model: M, rows: pd.DataFrame) -> list[Section]:
        """Measured rows, oldest first, against the model's predictions for them."""
        return []

    def misses(self, model: M, rows: pd.DataFrame) -> list[Misses]:
        """For each `measured` column, where readings went against the model."""
        return []

    def describe_roles(self, roles: Roles) -> str:
        """Which columns play which part, in a line."""
        return " ".join(
            f"{role.label}: {quoted(roles[role.name], 12)}." for role in self.roles if roles.get(role.name)
        )

    def review(self, task: Task) -> list[Notice]:
        """What the user should know about a table and its roles before fitting. `settings` has accepted them."""
        return []

    def read_model(self, data: bytes, name: str) -> M:
        """A model from a file with one of `model_suffixes`."""
        raise InputError(f"'{name}' is not a model file of this study. Choose a .dwm file.")

    def with_extras(self, model: M, extras: Mapping[str, pd.DataFrame]) -> M:
        """A model with those of some extra tables that need no fit, as one from `read_model` takes them."""
        return model

    def settings(self, task: Task) -> dict[str, Any]:
        """The task's options over the defaults, once its roles and options are known to be usable."""
        check_columns(task.table, task.played)
        played: dict[str, str] = {}
        for role in self.roles:
            names = task.roles.get(role.name, [])
            if role.required and not names:
                raise InputError(f"No column has the role '{role.label}'. {role.help}")
            if len(names) > 1 and not role.many:
                raise InputError(f"Only one column can be the '{role.label}', but {quoted(names)} are.")
            for name in names:
                if played.setdefault(name, role.label) != role.label:
                    raise InputError(
                        f"Column '{name}' is both '{played[name]}' and '{role.label}'. Choose one."
                    )
        settings = {option.name: task.options.get(option.name, option.default) for option in self.options}
        for option in self.options:
            option.check(settings[option.name])
        return settings
