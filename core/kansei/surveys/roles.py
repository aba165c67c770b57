"""Which column of a survey is the respondent, the product, a form element or a word.

Structure decides: what is fixed within a product describes its form, what is fixed within a respondent describes the
person, and what merely numbers rows describes nothing. Headings speak only where the structure is silent.
"""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.kansei.surveys import headings
from core.kansei.surveys.exports import METADATA, PRODUCT, QUANTITY, RANK, RESPONDENT, is_named, is_personal
from core.kansei.surveys.ratings import holds_ratings
from core.kansei.surveys.stacked import asked_of_each, seems_to_name_words
from core.study import Roles
from core.tables import FEW_VALUES

ROWS_EXAMINED = 20_000
MOST_PLANNED_LEVELS = 9
_ID = re.compile(r"(response )?id")
_ANSWER = re.compile(r"(rating|score|value|answer|response)s?")
_PERHAPS_WORD = re.compile(r"item|scale|dimension|measure|aspect|term|name|key")
_OCCASION = re.compile(
    r"(session|rep|repeat|replicat|trial|round|block|day|order|wave|time|visit|condition).*"
)


def suggest(table: pd.DataFrame, given: Roles) -> Roles:
    """Roles for a tidied survey's columns, around those that are `given`."""
    roles = _with_a_column_a_word(table, given)
    taken, used = ({name for names in each.values() for name in names} for each in (given, roles))
    if len(given.get("words", [])) > 1:
        return roles
    for name in table.columns:
        if name in taken or not _holds_levels(table[name].iloc[:ROWS_EXAMINED]):
            continue
        telling = seems_to_name_words(table[name])
        # What varies within a product is none of its elements, and would otherwise be averaged over.
        spare = name not in used and len(roles["words"]) == 1 and not is_named(name, _OCCASION)
        doubtful = (spare or is_named(name, _PERHAPS_WORD)) and not holds_ratings(table[name])
        stacked = _with_a_row_an_answer(table, name, given) if telling or doubtful else None
        if stacked and (telling or (stacked["product"] and stacked["respondent"])):
            return stacked | given
    return roles


def _with_a_row_an_answer(table: pd.DataFrame, naming: str, given: Roles) -> Roles | None:
    """The roles if a column names each row's word. The rows of any one word then are a survey of the usual kind."""
    head = table.iloc[:ROWS_EXAMINED]
    counters = [name for name in head if _numbers_rows(head, name, None)]
    kept = {name for names in given.values() for name in names}
    own = table[table[naming] == head[naming].mode().iloc[0]]
    roles = _with_a_column_a_word(own.drop(columns=list({naming, *counters} - kept)), given)
    rated = (
        roles["words"] if len(roles["words"]) == 1 else [n for n in roles["words"] if is_named(n, _ANSWER)]
    )
    if len(rated) != 1 or not asked_of_each(table, naming, roles):
        return None
    return roles | {"words": [name for name in table if name in (naming, *rated)]}


def _with_a_column_a_word(table: pd.DataFrame, given: Roles) -> Roles:
    taken = {name for names in given.values() for name in names}
    free = [name for name in table.columns if name not in taken]
    respondent = given["respondent"] if "respondent" in given else _respondent(table, free)
    table = _some_respondents(table, respondent)
    person = respondent[0] if respondent and _groups_rows(table[respondent[0]]) else None
    free = [name for name in free if name not in respondent and _may_describe_product(table, name, person)]

    blank = [name for name in free if table[name].isna().all()]
    numbers = [name for name in free if name not in blank and holds_ratings(table[name])]
    texts = [name for name in free if name not in numbers and table[name].nunique() > 1]
    levels = [name for name in texts if _holds_levels(table[name])]

    quantities = [name for name in numbers if _is_quantity(table, name, numbers, levels)]

    def around(words: list[str]) -> Roles:
        """The roles that follow if these columns are words."""
        others = [name for name in numbers if name not in words]
        forms = [*levels, *given.get("elements", [])]
        # A price of its own settles a product's form as its name does.
        naming = [name for name in texts + others if not is_named(name, QUANTITY)]
        product = given["product"] if "product" in given else _product(table, naming, forms, others)
        others = [name for name in others if name not in product and not _numbers_rows(table, name, person)]
        named = [name for name in levels if name not in product]
        measured = [name for name in others if name in quantities]
        others = [name for name in others if name not in quantities]
        elements = measured + _elements(table, named, others, words, person, next(iter(product), None))
        rated = [name for name in numbers if name in words or (name in others and name not in elements)]
        elements = [name for name in free if name in elements]
        return {"words": _without_metadata(rated), "elements": elements, "product": product}

    if person is None and headings.form_a_grid(numbers):
        roles = {"words": _without_metadata(numbers), "elements": [], "product": []}
    else:
        roles = around(headings.siblings(numbers) if person is None else [])
    if not roles["words"] and "words" not in given:
        # Every survey has a word: still blank in a questionnaire, or else after the elements that it rates.
        blank = _without_metadata(blank)
        roles = roles | {"words": blank} if blank else around((_without_metadata(numbers) or numbers)[-1:])
        roles["words"] = roles["words"] or numbers[-1:]
    return roles | {"respondent": respondent} | given


def _respondent(table: pd.DataFrame, free: Sequence[str]) -> list[str]:
    head = table.iloc[:ROWS_EXAMINED]
    named = [name for name in free if is_named(name, RESPONDENT)] or [
        name
        for name in free
        if (is_personal(head[name]) or is_named(name, _ID)) and _groups_rows(table[name])
    ]
    if named:
        return named[:1]
    texts = [name for name in free if _holds_levels(head[name]) and not holds_ratings(head[name])]
    return [name for name in free[:-1] if _meets_each_form_once(head, name, texts)][:1]


def _meets_each_form_once(table: pd.DataFrame, name: str, texts: Sequence[str]) -> bool:
    """Whether a column has more values than an element would, each with equally many rows of different forms."""
    counts = table[name].value_counts()
    if len(counts) <= MOST_PLANNED_LEVELS or np.mean(counts == max(counts.median(), 2)) < 0.8:
        return False
    others = [text for text in texts if text != name]
    varying = [text for text in others if not _fixed_within(table, text, name)]
    if is_named(name, PRODUCT) or 2 * len(varying) <= len(others):
        return False
    in_blocks = (table[name] != table[name].shift()).sum() == len(counts)
    return bool(in_blocks or not table.duplicated([name, *varying]).any())


def _some_respondents(table: pd.DataFrame, respondent: Sequence[str]) -> pd.DataFrame:
    """Few enough rows to examine quickly, and all the rows of each respondent among them."""
    if len(table) <= ROWS_EXAMINED:
        return table
    unit = pd.factorize(table[respondent[0]])[0] if respondent else np.arange(len(table))
    drawn = np.random.default_rng(0).permutation(unit.max() + 2)[unit]
    return table[drawn <= np.partition(drawn, ROWS_EXAMINED)[ROWS_EXAMINED]]


def _may_describe_product(table: pd.DataFrame, name: str, person: str | None) -> bool:
    cells = table[name]
    if cells.dtype.kind == "M" or is_named(name, RESPONDENT) or is_personal(cells):
        return False
    return person is None or cells.isna().all() or not _fixed_within(table, name, person)


def _product(
    table: pd.DataFrame, candidates: Sequence[str], levels: Sequence[str], numbers: Sequence[str]
) -> list[str]:
    """The column whose value settles the form."""

    def names_products(name: str) -> bool:
        others = [other for other in levels if other != name]
        share = np.mean([_fixed_within(table, other, name) for other in others]) if others else 1
        if is_named(name, PRODUCT):
            return bool(share >= 0.5)
        if name in numbers and not (_groups_rows(table[name]) or _numbers_rows(table, name, None)):
            return False
        settled = [
            other
            for other in (*others, *numbers)
            if 1 < table[other].nunique() < table[name].nunique() and _fixed_within(table, other, name)
        ]
        return bool(share == 1 and len(settled) > 1)

    candidates = _without_metadata(candidates)
    named = [name for name in candidates if is_named(name, PRODUCT)]
    # A column that repeats says more than one that differs in every row, which settles everything.
    widest = sorted(candidates, key=lambda name: (not _groups_rows(table[name]), -table[name].nunique()))
    repeating = [name for name in widest if _groups_rows(table[name])]
    tried = [*named, *repeating[:3], *widest[len(repeating) :][:3]]
    return next(([name] for name in tried if names_products(name)), [])


def _elements(
    table: pd.DataFrame,
    levels: list[str],
    numbers: list[str],
    words: list[str],
    person: str | None,
    product: str | None,
) -> list[str]:
    """The columns whose values a plan set, rather than a respondent."""
    if product and _groups_rows(table[product]):
        return [name for name in levels + numbers if _fixed_within(table, name, product)]
    if person and (shared := [name for name in levels + numbers if _same_for_all(table, name, person)]):
        # All saw the same forms, so the numbers that differ from person to person are their ratings.
        ranks = table[shared].select_dtypes("number").groupby(table[person]).rank()
        ranked = [name for name in ranks if (ranks[name] == table[name]).mean() > 0.8]
        return levels + [name for name in numbers if name in shared and name not in ranked]
    coded: list[str] = []
    stepped = not all(_spaced(table[name]) for name in numbers + words)
    for at, name in enumerate(numbers):
        counts = table[name].value_counts()
        if len(counts) > MOST_PLANNED_LEVELS or not _groups_rows(table[name]):
            continue
        # Codes come before the ratings, and are few or equally frequent.
        among_levels = any(table.columns.get_loc(name) < table.columns.get_loc(level) for level in levels)
        starts_low = table[name].dtype.kind not in "iuf" or table[name].min() <= 1
        few = len(counts) <= 3 and (among_levels or ((person or product) and starts_low))
        if (stepped and _spaced(table[name])) or (at == len(coded) and (few or counts.max() == counts.min())):
            coded.append(name)
    # With a row for each respondent, nothing but its heading tells a person's gender from a product's.
    return levels + coded if person or product else _without_metadata(levels + coded)


def _is_quantity(table: pd.DataFrame, name: str, numbers: Sequence[str], levels: Sequence[str]) -> bool:
    """Whether a column of numbers is a price or the like, which may vary from row to row just as ratings do.

    Its values are unlike those of the last column of ratings. Without a telling heading, they must be far off.
    """
    cells, rated = (
        table[name],
        [other for other in numbers if other != name and not is_named(other, QUANTITY)],
    )
    if cells.dtype.kind not in "iuf" or cells.nunique() <= 3 or not rated or is_named(name, METADATA):
        return False
    ratings, place = pd.to_numeric(table[rated[-1]], errors="coerce"), table.columns.get_loc
    short = not ratings.median() > 10
    if is_named(name, QUANTITY):
        finer = (cells % 1 > 0).any() and not (ratings % 1 > 0).any()
        unlike = short or cells.max() > 100 or cells.std() < ratings.std() / 2
        return bool(finer or (cells.median() > 10 and unlike))
    among_levels = any(place(name) < place(level) for level in levels)
    far_off = cells.median() > (10 if short and among_levels else 100) > ratings.median()
    return bool(far_off and cells.nunique() > FEW_VALUES and place(name) < place(rated[-1]))


def _without_metadata(names: Sequence[str]) -> list[str]:
    return [name for name in names if not is_named(name, METADATA)]


def _holds_levels(cells: pd.Series) -> bool:
    """Whether a column is mostly filled with values that recur, unlike comments."""
    return 1 < cells.nunique() <= max(len(cells) / 2, 2) and cells.notna().mean() > 0.5


def _groups_rows(cells: pd.Series) -> bool:
    return 1 < cells.nunique() <= cells.count() / 2


def _fixed_within(table: pd.DataFrame, name: str, key: str) -> bool:
    """Whether a column nearly always has one value for each value of the key."""
    pairs = table[[key, name]].dropna().drop_duplicates()
    return len(pairs) <= 1.2 * pairs[key].nunique()


def _same_for_all(table: pd.DataFrame, name: str, person: str) -> bool:
    """Whether nearly every respondent has each of a column's values equally often."""
    if table[name].nunique() > 2 * len(table) / table[person].nunique():
        return False
    counts = table.groupby([person, name]).size().unstack(fill_value=0)
    return len(counts) > 2 and counts.value_counts(normalize=True).iloc[0] >= 0.8


def _numbers_rows(table: pd.DataFrame, name: str, person: str | None) -> bool:
    """Whether a column counts the table's rows or each respondent's. The first column may do so in any order."""
    if table[name].dtype.kind not in "iuf" or is_named(name, RANK):
        return False
    if name == table.columns[0] and np.array_equal(np.sort(table[name]), np.arange(1, len(table) + 1)):
        return True
    steps = table[name].groupby(table[person]).diff() if person else table[name].diff()
    return bool((steps.dropna() == 1).all()) and table[name].nunique() > 3


def _spaced(cells: pd.Series) -> bool:
    """Whether numbers lie further apart than the steps of a rating scale, as prices and sizes do."""
    return cells.dtype.kind in "iuf" and bool((np.diff(np.unique(cells.dropna())) > 1).all())
