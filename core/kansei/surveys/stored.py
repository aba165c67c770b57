"""A survey as it is kept beside its model: one long table of numbered respondents, which later surveys extend."""

import re
from dataclasses import replace
from typing import Any

import pandas as pd

from core.errors import InputError, quoted
from core.kansei.surveys.encoding import encode, unnamed
from core.kansei.surveys.exports import tidied
from core.kansei.surveys.layouts import Responses, gather, unused_name
from core.kansei.surveys.products import ProductTable
from core.kansei.surveys.rankings import best_rank_of
from core.kansei.surveys.roles import suggest
from core.kansei.surveys.scales import Scale, ends_of, ranges_of
from core.kansei.surveys.stacked import word_column
from core.kansei.surveys.survey import Survey
from core.study import Roles, Task
from core.tables import append_rows, find_column, find_columns, label_key


def long_task(survey: Survey, respondent: str | None = None, product: str | None = None) -> Task:
    """The task that reads as this survey again. Its options hold what the numbers alone would not tell."""
    design, columns = survey.design, {}
    for at, (element, levels) in enumerate(design.levels.items()):
        values = survey.forms[survey.form, at]
        is_number = element in design.numbers
        columns[element] = values if is_number else pd.Categorical.from_codes(values.astype(int), levels)
    roles: Roles = {"elements": design.elements, "words": []}
    for word, ratings in zip(survey.words, survey.ratings.T, strict=True):
        roles["words"].append(unused_name(word, columns))
        columns[roles["words"][-1]] = ratings
    names = [None if name == unnamed(at) else name for at, name in enumerate(survey.products)]
    named: dict[str, Any] = {}
    if any(names):
        roles["product"] = [unused_name(product or "Product", columns)]
        named[roles["product"][0]] = pd.Categorical(names)[survey.form]
    if survey.identified:
        roles["respondent"] = [unused_name(respondent or "Respondent", [*columns, *named])]
        named = {roles["respondent"][0]: survey.respondent + 1} | named

    options: dict[str, Any] = {"scale": {}, "ends": {}, "best_rank": best_rank_of(survey)}
    options["continuous"] = list(design.numbers)
    guessed = ranges_of(survey.ratings, [{}] * len(survey.words))
    for word, scale, guess in zip(roles["words"], survey.scales, guessed, strict=True):
        if (scale.low, scale.high) != guess and not scale.ranks:
            options["scale"][word] = [scale.low, scale.high]
        if not (scale.ranks or _as_headed(word, scale)):
            options["ends"][word] = list(scale.ends)
    table = pd.DataFrame(named | columns, pd.RangeIndex(1, len(survey.form) + 1, name="row"))
    return Task(table, roles, {name: value for name, value in options.items() if value})


def _as_headed(word: str, scale: Scale) -> bool:
    return scale.ends == ends_of(word, {}, scale.low, scale.high)


def extended(task: Task, survey: Survey, cells: pd.DataFrame) -> pd.DataFrame:
    """The table of a `long_task`, which reads as `survey`, followed by a later survey of any layout."""
    responses = _later_responses(task, survey, cells)
    found = dict(zip(survey.words, find_columns(survey.words, list(responses.words)), strict=True))
    scales = dict(zip(survey.words, survey.scales, strict=True))
    words = {word: responses.words[name] for word, name in found.items()}
    later, _ = encode(
        replace(responses, words=words, continuous=list(survey.design.numbers)),
        scale={word: (scale.low, scale.high) for word, scale in scales.items() if not scale.ranks},
    )
    for (word, scale), new in zip(scales.items(), later.scales, strict=True):
        if new.ends == scale.ends[::-1] and not _as_headed(word, new):
            raise InputError(
                f"In the new survey, '{word}' runs the other way ({new.describe()}). Reverse its answers."
            )
    if survey.identified and not later.identified:
        raise InputError(f"The new survey needs the column '{task.column('respondent')}'. Add it.")
    rows = long_task(later, task.column("respondent"), task.column("product")).table
    if respondent := task.column("respondent"):
        rows[respondent] += task.table[respondent].max()
    return append_rows(task.table, rows, needed=())


def _later_responses(task: Task, survey: Survey, cells: pd.DataFrame) -> Responses:
    """A survey that does not describe its products rates those that are known already."""
    table = tidied(cells)[0]
    found = {
        role: [column for name in names if (column := find_column(name, table.columns, task.table.columns))]
        for role, names in task.roles.items()
    }
    roles = suggest(table, {role: names for role, names in found.items() if names})
    is_long = found["words"] or word_column(table, roles)
    if is_long and found["elements"]:
        own = find_columns(task.roles["elements"], table.columns)
        responses = gather(table, roles | {"elements": own})
        return replace(responses, elements=responses.elements.set_axis(task.roles["elements"], axis=1))
    if is_long:
        roles["elements"] = []
    names = [
        (name, at)
        for at, alike in enumerate(survey.products)
        for name in alike.removesuffix(" / …").split(" / ")
    ]
    forms = pd.DataFrame(survey.design.named(survey.forms[[at for _, at in names]]))
    key = unused_name("Product", forms.columns)

    def rating(products: list[str]) -> Responses:
        listed = forms.assign(**{key: products})
        return gather(table, roles, ProductTable(listed, key, survey.design.elements))

    try:
        responses = rating([name for name, _ in names])
    except InputError:
        # Products that a survey only numbers are called 'Product 1' and so on.
        responses = rating([re.sub(r"^Product (?=\d+$)", "", name) for name, _ in names])
    if len(names) > len(survey.products) and any(n.name == "products_by_order" for n in responses.notices):
        raise InputError(
            "Some products have the same form, so their order is not known. Name them in the headings."
        )
    used = {cells.name for columns in responses.words.values() for cells in columns}
    if not is_long and (
        strangers := [
            name
            for name in roles["words"]
            if name not in used and any(label_key(word) in label_key(name) for word in survey.words)
        ]
    ):
        raise InputError(
            f"{quoted(strangers, 3)} rates a product that the model does not know. For new products, add a table "
            "with a row for each respondent and product, and a column for each form element."
        )
    return responses
