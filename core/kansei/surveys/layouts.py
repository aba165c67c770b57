"""One step from any layout of a survey to a long table of respondent, product, elements and words.

A long table has a row for each respondent and product, or for each of their answers. A wide one, as survey tools
export it, has a row a respondent and a column for each product and word; a product table then gives the forms.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.surveys import headings
from core.kansei.surveys.exports import tidied
from core.kansei.surveys.products import ProductTable
from core.kansei.surveys.stacked import unstacked, word_column
from core.study import Roles, check_columns
from core.tables import as_labels, choice_columns, find_columns, label_key, place, row_numbers


@dataclass(frozen=True)
class Responses:
    """A survey of any layout as one long table, before it is checked."""

    elements: pd.DataFrame
    words: dict[str, list[pd.Series]]
    """Each word's cells. Several columns of the file, which messages must name, follow one another."""
    rows: np.ndarray
    """The row of the file that each row came from."""
    respondent: pd.Series | None = None
    product: pd.Series | None = None
    notices: list[Notice] = field(default_factory=list)
    continuous: Sequence[str] | None = None
    """The elements that the user has named as continuous. None leaves it to their values."""


def gather(
    table: pd.DataFrame,
    roles: Roles,
    products: ProductTable | None = None,
    continuous: Sequence[str] | None = None,
) -> Responses:
    """The responses in a long table, a long table with a product table, or a wide table with a product table.

    A column of either table that is named as `continuous` is an element, whatever role was suggested for it.
    """
    table, notices = tidied(table)
    listed = [] if products is None else list(products.table.columns)
    if continuous:
        continuous = find_columns(continuous, list(dict.fromkeys([*table.columns, *listed])))
        roles = _with_elements(roles, [name for name in continuous if name not in listed])
        products = products and replace(products, continuous=[name for name in continuous if name in listed])
    _check_roles(table, roles)
    responses = _long(table, roles, None) if products is None else _with_products(table, roles, products)
    # A survey may ask about the 'Price' of products whose table has one too.
    words = {unused_name(word, responses.elements.columns): cells for word, cells in responses.words.items()}
    return replace(responses, words=words, notices=notices + responses.notices, continuous=continuous)


def _with_elements(roles: Roles, names: list[str]) -> Roles:
    others = {role: [name for name in columns if name not in names] for role, columns in roles.items()}
    return others | {"elements": list(dict.fromkeys([*roles.get("elements", []), *names]))}


def unused_name(name: str, taken: Collection[str]) -> str:
    """A name for another column."""
    return unused_name(f"{name} (survey)", taken) if name in taken else name


def _only(roles: Roles, role: str) -> str | None:
    return next(iter(roles.get(role, [])), None)


def _check_roles(table: pd.DataFrame, roles: Roles) -> None:
    names = [name for names in roles.values() for name in names]
    check_columns(table, names)
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{quoted(twice)} has two roles. A column is a word, an element, the respondent or the product."
        )
    if (choice := choice_columns(table.iloc[:2000], {})) and choice.chosen in names:
        raise InputError(
            f"This is a choice survey: column '{choice.chosen}' marks one chosen row in each set of alternatives. "
            "Give it the role 'Chosen' (--chosen), or in Python fit a ChoiceModel."
        )
    if not roles.get("words"):
        raise InputError(
            "No column holds ratings. Choose the columns with the respondents' answers as words."
        )


def _long(table: pd.DataFrame, roles: Roles, forms: pd.DataFrame | None) -> Responses:
    """`forms` has elements besides the table's own, by product."""
    respondent, product = _only(roles, "respondent"), _only(roles, "product")
    elements = table[roles.get("elements", [])]
    if forms is not None:
        joined = _joined(table[product], forms).set_axis(table.index)
        elements = pd.concat([joined, elements.drop(columns=forms.columns, errors="ignore")], axis=1)
    elif not elements.shape[1]:
        problem = "No column is a form element. Choose the columns that describe each product's form."
        if headings.form_a_grid(roles["words"]):
            problem = f"Columns such as {quoted(roles['words'], 2)} each rate one product."
        raise InputError(
            f"{problem} If a row is a respondent, add a product table with each product's name and form elements."
        )
    rows: np.ndarray | slice = slice(None)
    words, notices = {word: table[word] for word in roles["words"]}, []
    if naming := word_column(table, roles):
        rows, words = unstacked(table, roles, naming)
        text = f"Read with a row an answer: '{naming}' names the words {quoted(words, 8)}."
        notices.append(Notice("stacked_table", text, "info"))
    numbered = table.set_axis(pd.Index(row_numbers(table), name="row")).iloc[rows]
    return Responses(
        elements=elements.iloc[rows].set_axis(numbered.index),
        words={word: [cells] for word, cells in words.items()},
        rows=row_numbers(numbered),
        respondent=numbered[respondent] if respondent else None,
        product=numbered[product] if product else None,
        notices=notices,
    )


def _with_products(table: pd.DataFrame, roles: Roles, products: ProductTable) -> Responses:
    """Long if a column says which product each row rates, and wide if the headings do."""
    forms, about_products = products.forms(table)
    names, respondent = forms.index.tolist(), _only(roles, "respondent")
    # Until the product table is at hand, a wide table's narrow ratings can pass for coded elements.
    rated = [name for name in table.columns if name in roles["words"] or name in roles.get("elements", [])]
    order = products.shown_order(names)
    layout, notices = _layout(rated, names, order)
    product = _product_column(table, roles, names)
    if product and 2 * headings.products_in(layout) > len(names):
        # Where headings name the products too, the column may only say which one each respondent owns.
        several_rows_each = respondent is not None and table[respondent].nunique() <= len(table) / 2
        a_row_each = len(table) == len(names) and table[product].is_unique
        product = product if several_rows_each or a_row_each else None
    elif not product and not layout:
        product = _only(roles, "product")
    if product is not None:
        others = {role: [name for name in columns if name != product] for role, columns in roles.items()}
        responses = _long(table, others | {"product": [product]}, forms)
        return replace(responses, notices=about_products + responses.notices)
    if not layout:
        raise InputError(
            f"No heading of the survey ({quoted(rated, 3)}) names a product of the product table "
            f"({quoted(names, 3)}). Head each column like '{names[0]} [Plain–Elegant]'."
        )
    if unmatched := [column for column in rated if column not in layout]:
        text = f"Left out, as they rate no listed product: {quoted(unmatched)}."
        notices.append(Notice("columns_left_out", text))
    shown = forms.loc[list(dict.fromkeys([*order, *names]))]
    return _wide(table, layout, respondent, shown, about_products + notices)


def _product_column(table: pd.DataFrame, roles: Roles, products: Sequence[str]) -> str | None:
    """The column that holds the product table's names. Any ratings can pass for products' numbers."""
    known, rated = set(map(label_key, products)), {*roles["words"], *roles.get("respondent", [])}
    unrated = [name for name in table.columns if name not in rated and table[name].dtype.kind not in "biufM"]
    for name in (*roles.get("product", []), *unrated):
        found = table[name].iloc[:2000].dropna().unique()
        if 2 * sum(label_key(cell) in known for cell in found) > len(found):
            return name
    return None


def _layout(
    columns: Sequence[str], products: Sequence[str], order: Sequence[str]
) -> tuple[headings.Rated, list[Notice]]:
    """By the products' names. Position counts only for repeated headings that have no names to go by."""
    by_name, by_order = headings.by_name(columns, products), headings.by_order(columns, order)
    # The number that a form adds to a repeated heading looks like a numbered product's name.
    numbered = all(name.isdigit() for name in products)
    if len(by_order) <= len(by_name) or (by_name and not numbered):
        return by_name, []
    text = (
        f"The headings name no product, so each word's columns are taken to rate {quoted(order, 12)}, in this order. "
        "If the survey showed them in another, set 'Order of the products' (--product-order)."
    )
    return by_order, [Notice("products_by_order", text)]


def _wide(
    table: pd.DataFrame,
    layout: headings.Rated,
    respondent: str | None,
    forms: pd.DataFrame,
    notices: list[Notice],
) -> Responses:
    products = forms.index.tolist()
    cells: dict[tuple[str, str], str] = {}
    spelling: dict[str, str] = {}
    for column, (product, word) in layout.items():
        word = spelling.setdefault(label_key(word), word)
        if cells.setdefault((product, word), column) != column:
            raise InputError(
                f"'{cells[product, word]}' and '{column}' both rate '{product}' on '{word}'. Leave one out."
            )
    shown = [product for product in products if any((product, word) in cells for word in spelling.values())]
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
        words={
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
