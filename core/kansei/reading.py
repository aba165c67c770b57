"""From a task's tables to its surveys, and from surveys back to the task that is kept beside a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.choices import roles as choice_roles
from core.kansei.choices.sharing import spelled_like, unshared_levels
from core.kansei.choices.stored import choice_task, choices_in, quantities_of, without_names
from core.kansei.choices.tasks import Choices
from core.kansei.surveys import roles as rating_roles
from core.kansei.surveys.encoding import encode
from core.kansei.surveys.exports import tidied
from core.kansei.surveys.layouts import gather
from core.kansei.surveys.products import ProductTable
from core.kansei.surveys.scales import Range, parse_range
from core.kansei.surveys.stored import long_task
from core.kansei.surveys.survey import Survey
from core.study import Roles, Task
from core.tables import Schema, find_column


# A flag spells these settings as text, and the page passes them as they are.
def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [name.strip() for name in names.split(";") if name.strip()] if isinstance(names, str) else names


def _by_word(text: str) -> dict[str, str]:
    entries = (entry.rpartition("=") for entry in _listed(text))
    return {word.strip(): value for word, _, value in entries}


def _ends(ends: str | Mapping[str, Sequence[str]]) -> Mapping[str, Sequence[str]]:
    if not isinstance(ends, str):
        return ends
    return {word: [end.strip() for end in pair.split(":")] for word, pair in _by_word(ends).items()}


def _scale(scale: str | Mapping[str, Range]) -> Range | Mapping[str, Range]:
    if not isinstance(scale, str):
        return scale
    if scale.strip() and "=" not in scale:
        return parse_range(scale)
    return {word: parse_range(ends) for word, ends in _by_word(scale).items()}


def suggest(table: pd.DataFrame, given: Roles) -> Roles:
    """Roles for a table of ratings or of choices, around those that are `given`."""
    table = tidied(table)[0]
    return choice_roles.suggest(table, given) or rating_roles.suggest(table, given)


def holds_choices(task: Task) -> bool:
    """Whether a task's main table is a choice survey."""
    return task.column("chosen") is not None


def product_table(task: Task) -> ProductTable | None:
    """The task's product table, if it has one, with what the user said about it."""
    if "products" not in task.extras:
        return None
    names, elements, order = (
        task.options.get(f"product_{name}", "") for name in ("names", "elements", "order")
    )
    return ProductTable(task.extras["products"], names, _listed(elements), _listed(order))


@dataclass(frozen=True)
class Surveys:
    """A task's ratings and its choices, of which one may be absent, and what was assumed in reading each."""

    ratings: Survey | None = None
    choices: Choices | None = None
    about_ratings: Sequence[Notice] = ()
    about_choices: Sequence[Notice] = ()

    @property
    def schemas(self) -> list[Schema]:
        """Each survey's elements."""
        return [
            each
            for each in (self.ratings and self.ratings.design.schema, self.choices and self.choices.schema)
            if each
        ]

    @property
    def quantities(self) -> list[str]:
        """The elements that are not levels."""
        return list(dict.fromkeys(name for schema in self.schemas for name in quantities_of(schema)))


def surveys_in(task: Task) -> Surveys:
    """Read and check all that people answered. An element that both surveys have is a quantity in both or neither."""
    choosing = _choice_part(task)
    rated = [] if holds_choices(task) else [*task.roles.get("elements", []), *task.extras.get("products", ())]
    chosen = choosing.roles.get("elements", []) if choosing else []

    def read(continuous: Sequence[str] | None) -> Surveys:
        def of(own: Sequence[str], others: Sequence[str]) -> list[str] | None:
            # A name that neither has goes to both, to be refused.
            kept = (
                name for name in continuous or () if find_column(name, own) or not find_column(name, others)
            )
            return None if continuous is None else list(kept)

        if choosing is None:
            ratings, notices = _ratings(task, of(rated, chosen))
            return Surveys(ratings, about_ratings=notices)
        if choosing is task:
            choices, notices = _choices(task, of(chosen, rated))
            return Surveys(choices=choices, about_choices=notices)
        ratings, notices = _ratings(task, of(rated, chosen))
        try:
            choices, about_choices = _choices(choosing, of(chosen, [*rated, *ratings.design.elements]))
        except InputError as error:
            raise InputError(f"In the choices: {error}") from error
        return Surveys(ratings, spelled_like(choices, ratings.design.schema), notices, about_choices)

    stated = task.options.get("continuous")
    if stated is None or isinstance(stated, str):
        found = read(_listed(stated or "") or None)
    else:
        # The page states these also for an element that is left out later.
        found = read([name for name in stated if find_column(name, [*rated, *chosen])])
    if found.ratings and found.choices:
        rated_as = {column.name: bool(column.levels) for column in found.ratings.design.schema.columns}
        # Where the ratings have levels, two values are no reason for a slope.
        two = [
            each.name
            for each in found.choices.schema.columns
            if rated_as.get(each.name) and len(each.stops) < 3
        ]
        if any(rated_as.get(each.name) == (not each.levels) for each in found.choices.schema.columns):
            found = read([name for name in found.quantities if name not in two])
        unshared_levels(*found.schemas)
    return found


def _choice_part(task: Task) -> Task | None:
    """The task itself if it holds choices, or else one for the table of choices beside it."""
    if holds_choices(task):
        if words := task.roles.get("words"):
            raise InputError(
                f"A table holds ratings or choices, but '{task.column('chosen')}' is 'Chosen' and {quoted(words)} "
                "is 'Word'. Give one of them another role."
            )
        if "choices" in task.extras:
            raise InputError("Both tables hold choices. Fit one of them, and add the other with Update.")
        return task
    if "choices" not in task.extras:
        return None
    if (roles := choice_roles.suggest(tidied(task.extras["choices"])[0], {})) is None:
        raise InputError(
            "In the choices: no column marks one chosen row in each task. Head the columns Respondent, Task and Chosen."
        )
    return Task(task.extras["choices"], roles)


def _ratings(task: Task, continuous: Sequence[str] | None) -> tuple[Survey, list[Notice]]:
    responses = gather(task.table, task.roles, product_table(task), continuous)
    scale, ends, best_rank = (task.options.get(name, "") for name in ("scale", "ends", "best_rank"))
    # The page states these for every word, also for one that is left out later.
    scale, ends = (
        {word: each[word] for word in responses.words if word in each} if isinstance(each, Mapping) else each
        for each in (scale, ends)
    )
    return encode(
        responses,
        scale=_scale(scale),
        ends=_ends(ends),
        best_rank=None if best_rank in ("", "ask") else best_rank,
    )


def _choices(task: Task, continuous: list[str] | None) -> tuple[Choices, list[Notice]]:
    choices, notices = choices_in(task, continuous)
    return without_names(choices, task), notices


def task_for(surveys: Surveys, respondent: str | None = None, product: str | None = None) -> Task:
    """The task that reads as these surveys again. The ratings' two columns keep their headings, if those are given."""
    if surveys.ratings is None:
        assert surveys.choices
        return choice_task(surveys.choices)
    task = long_task(surveys.ratings, respondent, product)
    if surveys.choices is None:
        return task
    extras = {"choices": choice_task(surveys.choices, own_headings=False).table}
    return replace(task, options={**task.options, "continuous": surveys.quantities}, extras=extras)
