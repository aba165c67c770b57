"""One mapper from the layouts that surveys come in to one long table.

A long table has a row for each respondent and product. A wide one, as Google Forms, Microsoft Forms and Qualtrics
export it, has a row for each respondent and a column for each product and word; a product table then gives
each product's form.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.surveys import headings
from core.kansei.surveys.scales import read_answers
from core.kansei.surveys.survey import Responses, is_personal
from core.study import Roles, check_columns
from core.tables import as_labels, find_column, label_key, place, row_numbers

_METADATA = re.compile(
    r"timestamp|(start|end|recorded|completion|last modified) ?(date|time)|status|response ?(type|id)|progress"
    r"|duration.*|finished|external ?(data )?reference|location ?(latitude|longitude)|distribution ?channel"
    r"|user ?language|score|total points|quiz feedback|(points|feedback) - .*|id|q_.*|column 1|unnamed: 0"
    r"|(your |what is your |how old .*)?(age|gender|sex|occupation|country)?\??"
)
_RESPONDENT = re.compile(
    r"(respondent|participant|subject|person|rater|judge|panell?ist|consumer|user|resp)s?( ?(id|no|number|#))?"
)
_PRODUCT = re.compile(
    r"(product|sample|stimulus|profile|specimen|item|concept|card|model)( ?(id|no|name|number))?"
)


def _plain(name: str) -> str:
    return label_key(name).replace("_", " ")


def tidied(table: pd.DataFrame) -> pd.DataFrame:
    """A respondent in every row of their block, and a Qualtrics table named by the question texts in its first row."""
    for name in (name for name in table.columns if _RESPONDENT.fullmatch(_plain(name))):
        # Merged cells leave each respondent named once, in a block's first row.
        named = table[name].notna().to_numpy()
        if (
            len(table)
            and named[0]
            and named.mean() <= 0.5
            and named.sum() > 1
            and table[name].dropna().is_unique
        ):
            blocks = np.diff(np.append(np.flatnonzero(named), len(table)))
            if np.mean(blocks == np.median(blocks)) >= 0.8:
                table = table.assign(**{name: table[name].ffill()})
    if len(table) > 1 and table.iloc[1].astype("str").str.startswith('{"ImportId"').any():
        texts = table.iloc[0].astype("str").fillna("")
        copy = texts.groupby(texts).cumcount() + 1
        return table.iloc[2:].set_axis(
            texts.where(copy == 1, texts + " (" + copy.astype("str") + ")"), axis=1
        )
    return table


def _holds_answers(cells: pd.Series) -> bool:
    """Whether most of a column reads as ratings, so that one mistyped cell is reported rather than skipped."""
    if cells.dtype.kind in "biufM":
        return cells.dtype.kind in "iuf"
    counts = cells.iloc[:2000].value_counts()
    for spellings in (counts.index, counts.index[counts > 0.02 * counts.sum()]):
        with suppress(InputError):
            (numbers,), labels = read_answers([pd.Series(spellings)])
            # 'Type 1' and 'Type 2', or '4 GB' and '8 GB', are levels: a scale's labels differ.
            return not np.isnan(numbers).all() and len(set(labels.values())) == len(labels)
    return bool(
        counts[counts.index.astype("str").str.fullmatch(r"\s*-?\d+([.,]\d+)?\s*")].sum() > 0.6 * counts.sum()
    )


def _fixed_within(table: pd.DataFrame, name: str, key: Sequence[str]) -> bool:
    """Whether a column nearly always has one value for each value of the key."""
    cells = table[[*key, name]].dropna().drop_duplicates()
    return len(cells) <= 1.2 * len(cells[list(key)].drop_duplicates())


def _same_for_all(table: pd.DataFrame, name: str, respondent: str) -> bool:
    """Whether nearly every respondent has each of a column's values equally often."""
    counts = table.groupby([respondent, name]).size().unstack(fill_value=0)
    return len(counts) > 2 and counts.value_counts(normalize=True).iloc[0] >= 0.8


def suggest(table: pd.DataFrame, given: Roles) -> Roles:
    """Roles for a survey's columns. Names, addresses and an export's metadata get none but 'respondent'."""
    table, taken = table.iloc[:20_000], {name for names in given.values() for name in names}
    free = [name for name in table.columns if name not in taken]
    personal = [name for name in free if is_personal(table[name])]
    repeating = [
        name for name in free if 2 * table[name].nunique() <= len(table) and table[name].notna().any()
    ]
    named = [name for name in free if _RESPONDENT.fullmatch(_plain(name))]
    named += [name for name in repeating if name in personal or _plain(name) in ("id", "response id")]
    respondent = given.get("respondent", named[:1])
    free = [
        name
        for name in free
        if name not in personal + named + respondent and not _METADATA.fullmatch(_plain(name))
    ]
    empty = [name for name in free if table[name].isna().all()]
    answers = [name for name in free if name not in empty and _holds_answers(table[name])]
    texts = [
        name
        for name in free
        if name not in answers and table[name].dtype.kind != "M" and table[name].nunique() > 1
    ]
    # Products can be numbered, in a column that says all that the named elements say.
    numbered = [
        name
        for name in answers
        if min(len(texts), len(answers)) > 1
        and name in repeating
        and all(_fixed_within(table, text, [name]) for text in texts)
    ]
    widest = max(texts + numbered, key=lambda name: table[name].nunique(), default=None)
    named = [name for name in free if _PRODUCT.fullmatch(_plain(name))]
    if widest and not named:
        others = [*texts, *answers, *given.get("elements", [])]
        fixed = [name for name in others if name != widest and _fixed_within(table, name, [widest])]
        if set(texts) <= {widest, *fixed} and sum(table[name].nunique() > 1 for name in fixed) > 1:
            named.append(widest)
    product = given.get("product", named[:1])
    answers, texts = ([name for name in names if name not in product] for names in (answers, texts))

    many = bool(respondent) and 1 < table[respondent[0]].nunique() <= len(table) / 2
    # What never changes within a respondent describes the person; what never changes within a product, its form.
    about_person = {name for name in answers + texts if many and _fixed_within(table, name, respondent)}
    if product and 2 * table[product[0]].nunique() <= len(table):
        coded = [name for name in answers if _fixed_within(table, name, product)]
        texts = [name for name in texts if _fixed_within(table, name, product)]
    else:
        coded = [name for name in answers[:-1] if 1 < table[name].nunique() <= 3 and (many or product)]
        # Where all saw the same forms, a later column whose values differ from person to person holds ratings.
        if shared := [name for name in texts + coded if many and _same_for_all(table, name, respondent[0])]:
            coded = [name for name in coded if free.index(name) <= max(map(free.index, shared))]
    coded = coded if len(coded) < len(answers) or empty else []
    elements = [
        name for name in free if name in texts + coded and table[name].nunique() <= max(len(table) / 2, 2)
    ]
    suggested = {
        "words": [name for name in answers if name not in coded and name not in about_person] or empty,
        "elements": [name for name in elements if name not in about_person],
        "respondent": respondent,
        "product": product,
    }
    return suggested | given


def _product_table(products: pd.DataFrame, key: str | None, elements: Sequence[str]) -> pd.DataFrame:
    """The chosen elements, indexed by product name."""
    if products.empty or products.shape[1] < 2:
        raise InputError(
            "The product table needs a column of product names, then a column for each form element."
        )
    named = [name for name in products.columns if _PRODUCT.fullmatch(_plain(name))]
    key = (key and find_column(key, products.columns)) or next(iter(named), products.columns[0])
    names = as_labels(products[key])
    if (wrong := (names.isna() | names.duplicated()).to_numpy()).any():
        raise InputError(
            f"Product table, {place(names, int(wrong.argmax()))}: each product needs a name of its own."
        )
    # A column in which every product differs describes the products; it cannot be an element beside others.
    others = [name for name in products.columns if name != key]
    shared = [name for name in others if 0 < products[name].nunique() < len(products)] or others
    return products[[name for name in elements if name in others] or shared].set_axis(pd.Index(names))


def _wide(
    table: pd.DataFrame, columns: Sequence[str], respondent: str | None, forms: pd.DataFrame
) -> Responses:
    products, notices = forms.index.tolist(), []
    layout, in_order = headings.by_name(columns, products), headings.by_order(columns, products)
    if len(in_order) > len(layout):
        layout = in_order
        text = (
            "The headings name no product, so each word's columns are matched to the product table's rows in order: "
            f"'{next(iter(layout))}' rates '{products[0]}'. Check that the survey showed them in that order."
        )
        notices.append(Notice("products_by_order", text))
    if not layout:
        raise InputError(
            f"No heading of the survey ({quoted(columns, 3)}) names a product of the product table "
            f"({quoted(products, 3)}). Head each column like '{products[0]} [Plain–Elegant]'. For a Qualtrics "
            "export, choose its second row as the header."
        )
    cells: dict[tuple[str, str], str] = {}
    spelling: dict[str, str] = {}
    for column, (product, word) in layout.items():
        word = spelling.setdefault(label_key(word), word)
        if cells.setdefault((product, word), column) != column:
            raise InputError(
                f"'{cells[product, word]}' and '{column}' both rate '{product}' on '{word}'. Leave one out."
            )
    shown = [product for product in products if any((product, word) in cells for word in spelling.values())]
    if unmatched := [column for column in columns if column not in layout]:
        notices.append(
            Notice("columns_left_out", f"Left out, as they rate no listed product: {quoted(unmatched)}.")
        )
    if unrated := [product for product in products if product not in shown]:
        notices.append(Notice("products_left_out", f"No column rates {quoted(unrated)}."))
    text = f"Read as a wide table: {len(layout)} columns rate {len(shown)} products on {quoted(spelling.values(), 8)}."
    notices.append(Notice("wide_table", text, "info"))

    blank = pd.Series(np.nan, index=table.index)
    person = pd.Series(np.arange(len(table)))
    if respondent:
        # Each row is somebody's answers, even where the form did not ask who they are.
        person = as_labels(table[respondent]).reset_index(drop=True).fillna("row " + person.astype("str"))
    return Responses(
        elements=forms.loc[shown].iloc[np.repeat(np.arange(len(shown)), len(table))],
        answers={
            word: [table[cells[product, word]] if (product, word) in cells else blank for product in shown]
            for word in spelling.values()
        },
        rows=np.tile(row_numbers(table), len(shown)),
        respondent=pd.concat([person] * len(shown)),
        product=pd.Series(np.repeat(shown, len(table))),
        notices=notices,
    )


def _joined(cells: pd.Series, forms: pd.DataFrame) -> pd.DataFrame:
    codes, found = pd.factorize(cells.astype("str").fillna(""))
    rows = forms.index.map(label_key).get_indexer([label_key(name) for name in found])[codes]
    if (rows < 0).any():
        at = int(rows.argmin())
        raise InputError(
            f"{place(cells, at)}: the product table has no product '{cells.iloc[at]}'. Add it there."
        )
    return forms.iloc[rows]


def gather(
    table: pd.DataFrame,
    elements: Sequence[str],
    words: Sequence[str],
    respondent: str | None,
    product: str | None,
    products: pd.DataFrame | None,
) -> Responses:
    """The responses in a long table, a long table with a product table, or a wide table with a product table."""
    listed = [] if products is None else list(products.columns)
    wanted = [
        *words,
        *(name for name in elements if name not in listed),
        *filter(None, [respondent, product]),
    ]
    check_columns(table, wanted)
    if twice := [name for name, count in Counter(wanted).items() if count > 1]:
        raise InputError(
            f"{quoted(twice)} has two roles. A column is a word, an element, the respondent or the product."
        )
    if not words:
        raise InputError(
            "No column holds ratings. Choose the columns with the respondents' answers as words."
        )
    if products is None:
        if headings.form_a_grid(words):
            raise InputError(
                f"Columns such as {quoted(words, 2)} each rate one product. For such a survey, add a product table "
                "with each product's name and form elements."
            )
        if not elements:
            raise InputError(
                "No column is a form element. Choose the columns that describe each product's form or, for a "
                "survey with one row per respondent, add a product table."
            )
        forms = table[list(elements)]
    else:
        forms = _product_table(products, product, elements)
        known = set(forms.index.map(label_key))
        # A wide table's comments can pass for product names until the product table is at hand.
        if product and table[product].is_unique and known.isdisjoint(map(label_key, table[product])):
            product = None
        if product is None:
            naming = (
                name
                for name in table.columns
                if name not in [*words, respondent] and find_column(name, listed)
            )
            product = (
                next((name for name in naming if label_key(table[name].iloc[0]) in known), None)
                if len(table)
                else None
            )
        if product is None:
            return _wide(table, words, respondent, forms)
        forms = _joined(table[product], forms)
    return Responses(
        elements=forms,
        answers={word: [table[word]] for word in words},
        rows=row_numbers(table),
        respondent=table[respondent] if respondent else None,
        product=table[product] if product else None,
    )
