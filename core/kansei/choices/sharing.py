"""What a choice survey has in common with ratings of the same product: elements and levels, by name."""

from dataclasses import replace

from core.errors import InputError, Notice, quoted
from core.kansei.choices.tasks import Choices
from core.tables import Schema, find_column, label_key


def spelled_like(choices: Choices, rated: Schema) -> Choices:
    """The choices with the ratings' spelling of each name that differs only by case or spacing."""
    columns = []
    for column in choices.schema.columns:
        if name := find_column(column.name, rated.names, choices.schema.names):
            spellings = (
                {} if column.is_as_written else {label_key(level): level for level in rated[name].levels}
            )
            column = replace(
                column,
                name=name,
                levels=tuple(spellings.get(label_key(each), each) for each in column.levels),
            )
        columns.append(column)
    return replace(choices, schema=Schema(tuple(columns)))


def unshared_levels(rated: Schema, chosen: Schema) -> list[Notice]:
    """Names the levels that only one survey showed. Surveys that cannot be about one product are refused."""
    shared, lone = [name for name in rated.names if name in chosen.names], []
    if not shared:
        raise InputError(
            f"The ratings ({quoted(rated.names, 8)}) and the choices ({quoted(chosen.names, 8)}) have no element "
            "in common. Give the same elements the same headings in both tables."
        )
    for name in shared:
        ours, theirs = rated[name].levels, chosen[name].levels
        if (ours or theirs) and not set(ours) & set(theirs):
            raise InputError(
                f"'{name}' has {quoted(ours, 8) or 'numbers'} in the ratings, but {quoted(theirs, 8) or 'numbers'} in "
                "the choices. Spell its levels alike in both, or rename one of the columns."
            )
        lone += [f"{name}: {level}" for level in (*ours, *theirs) if (level in ours) != (level in theirs)]
    if not lone:
        return []
    text = f"Only one of the two surveys showed {quoted(lone, 6)}. "
    text += "A form with such a level has a rating or a share, not both."
    return [Notice("unshared_levels", text)]
