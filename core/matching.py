"""Which study a table is for. What its columns hold decides, and their names break ties."""

import re
from dataclasses import dataclass

import pandas as pd

from core.errors import InputError, quoted
from core.tables import Column, Schema, choice_columns, label_key, suggest_target

_PERSON = re.compile(r"\b(resp(ondent)?|participant|person|panell?ist|rater|judge|assessor|befragte\w*)\b")
_OPINION = re.compile(r"\b(rating|liking|rank|ranking|preference|appeal|bewertung)\b")
_GRADE = re.compile(
    r"grade|quality|qualität|fault|fail|defect|result|verdict|reject|scrap|ergebnis|güte|等级"
)
_FAILED = re.compile(r"fail(ed)?|nok|not ok|ng|n\.i\.o\.?|reject(ed)?|scrap|defective|rework")
_PACKAGE = re.compile(r"scheme|package|paket|bundle|\b(plan|tier|tariff|offer|bought|ordered)\b|方案")
_MONEY = re.compile(r"price|total|revenue|amount|preis|价格")
_FEWEST_ORDERS = 100
_MANY_CODES = 15


@dataclass(frozen=True)
class Match:
    """A study's key, and why it suits a table, in a sentence."""

    study: str
    reason: str


def match_study(table: pd.DataFrame) -> Match:
    """The likeliest study for a typed table. It imports none of them."""
    schema = Schema.infer(table)
    columns = list(schema.usable().columns)
    if len(columns) < 2:
        raise InputError(
            "A study needs a table of several rows, with at least two columns whose values vary. "
            f"This one has {quoted([column.name for column in columns]) or 'none'}."
        )
    return _survey(table, schema, columns) or _classes(schema, columns) or _other(table, schema, columns)


def _named(pattern: re.Pattern[str], column: Column) -> bool:
    return bool(pattern.search(re.sub(r"[_.]", " ", column.name.casefold())))


def _is_code(column: Column) -> bool:
    """Whether it holds a few whole numbers."""
    return column.kind == "number" and column.stepped and not column.digits


def _is_rating(column: Column) -> bool:
    return _is_code(column) and column.low >= -5 and column.high <= 10 and len(column.stops) > 2


def _share_a_scale(columns: list[Column]) -> bool:
    """Whether the columns are answered in the same few words."""
    words = {level for column in columns for level in column.levels}
    return all(2 * len(column.levels) > len(words) > 2 for column in columns)


def _survey(table: pd.DataFrame, schema: Schema, columns: list[Column]) -> Match | None:
    if found := choice_columns(table, {}):
        return Match(
            "kansei", f"'{found.chosen}' tells which row of each set was chosen, as in a choice survey."
        )
    ratings = [column for column in columns if _is_rating(column)]
    last, questions = columns[-1], [column for column in columns if "?" in column.name and column.stepped]
    alike = len(ratings) >= max(4, 0.8 * len(columns)) and last in ratings
    if len(questions) >= 4 and last in questions:
        return Match(
            "kansei", f"{len(questions)} columns are questions with a few answers each, as in a survey."
        )
    if alike and len({column.high for column in ratings}) <= 3 and min(each.high for each in ratings) >= 4:
        return Match("kansei", f"{len(ratings)} columns hold answers on one rating scale, as in a survey.")
    people = [column for column in schema.columns if _named(_PERSON, column)]
    if people and not _named(_PACKAGE, last) and last.kind in ("number", "ordered"):
        return Match(
            "kansei", f"Each row has a '{people[0].name}' and what they answered, such as '{last.name}'."
        )
    if _named(_OPINION, last) and all(column.stepped for column in columns[1:-1]):
        return Match("kansei", f"'{last.name}' rates products that are described by a few options each.")
    return None


def _classes(schema: Schema, columns: list[Column]) -> Match | None:
    target = next((schema[name] for name in suggest_target(schema, classes=True)), None)
    if target is None or not target.usable:
        return None
    others = [column for column in columns if column is not target]
    measured = [column for column in others if column.kind == "number" and not column.stepped]
    kinds, is_last = len(target.stops), target is columns[-1]
    sold = Match(
        "configurator", f"Each row ends in one of {kinds} options in '{target.name}', like a past order."
    )
    graded = Match(
        "quality", f"'{target.name}' sorts the rows into {kinds} grades, beside the readings of each run."
    )
    if _named(_PACKAGE, target):
        return Match(
            sold.study, f"'{target.name}' names one of {kinds} packages for each row, like a past order."
        )
    # A steel grade among the inputs of a measured response is no verdict.
    could_be_input = not is_last and columns[-1] in measured
    has_failures = any(_FAILED.fullmatch(label_key(level)) for level in target.levels)
    is_grade = _named(_GRADE, target) and (bool(target.levels) or (_is_code(target) and bool(measured)))
    if has_failures or (is_grade and not could_be_input):
        return graded
    if not (is_last and (target.levels or (kinds == 2 and len(measured) >= 3))):
        return None
    if len(measured) >= max(3, 0.75 * len(others)):
        return graded
    return sold if measured or len(others) < 3 or _share_a_scale(others) else None


def _other(table: pd.DataFrame, schema: Schema, columns: list[Column]) -> Match:
    numbers = [column for column in columns if column.kind == "number"]
    options = [column for column in columns if column.levels]
    codes = [column for column in numbers if _is_code(column)]
    if len(codes) >= _MANY_CODES and _is_code(columns[-1]) and len(table) >= _FEWEST_ORDERS:
        options += codes
    outcome = columns[-1] not in options and not _named(_MONEY, columns[-1])
    if not numbers or (len(options) >= 0.75 * len(columns) and not outcome):
        return Match(
            "network", f"{len(options)} columns each hold one of a few options, like configured orders."
        )
    response = next(iter(suggest_target(schema.usable(), classes=False)), numbers[-1].name)
    return Match("performance", f"'{response}' is a measured number, which the other columns may predict.")
