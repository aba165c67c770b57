"""The product table: which of its columns names the products, and which are their form elements."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.surveys import headings
from core.kansei.surveys.exports import PRODUCT, is_named, is_personal
from core.tables import as_labels, find_column, label_key, place


@dataclass(frozen=True)
class ProductTable:
    """A row a product. What is not given is worked out."""

    table: pd.DataFrame
    names: str = ""
    """The column that names the products."""
    elements: Sequence[str] = ()
    order: Sequence[str] = ()
    """The products as the survey showed them, for headings that name none."""
    continuous: Sequence[str] = ()
    """Columns that are elements besides those given or worked out."""

    def forms(self, survey: pd.DataFrame) -> tuple[pd.DataFrame, list[Notice]]:
        """The elements, indexed by the names that the survey uses, and a notice of that choice."""
        if self.table.empty or self.table.shape[1] < 2:
            raise InputError(
                "The product table needs a column of product names, then a column for each form element."
            )
        key = self._column(self.names) if self.names else self._naming_column(survey)
        names = as_labels(self.table[key])
        if (wrong := (names.isna() | names.duplicated()).to_numpy()).any():
            raise InputError(
                f"Product table, {place(names, int(wrong.argmax()))}: each product needs a name of its own."
            )
        others = [name for name in self.table.columns if name != key]
        chosen = list(dict.fromkeys(map(self._column, self.elements)))
        elements = chosen or [name for name in others if _is_element(self.table[name])] or others
        elements = list(dict.fromkeys([*elements, *self.continuous]))
        text = (
            f"In the product table, '{key}' names the products, and the elements are {quoted(elements, 12)}."
        )
        if unused := [name for name in others if name not in elements]:
            text += f" Left out: {quoted(unused, 12)}."
        forms = self.table[elements].set_axis(pd.Index(names, name=key))
        return forms, [Notice("product_table", text, "info")]

    def shown_order(self, products: Sequence[str]) -> list[str]:
        """The products in the survey's order: the table's own, unless another is given."""
        known = {label_key(name): name for name in products}
        order = [known.get(label_key(name), "") for name in self.order]
        if "" in order or len(set(order)) < len(order):
            raise InputError(
                f"The order of the products must name each one once, as the product table does: {quoted(products, 12)}."
            )
        return order or list(products)

    def _column(self, name: str) -> str:
        if (found := find_column(name, self.table.columns)) is None:
            raise InputError(
                f"The product table has no column '{name}'. Its columns are {quoted(self.table.columns, 30)}."
            )
        return found

    def _naming_column(self, survey: pd.DataFrame) -> str:
        """Of the columns in which every product differs, the one whose values the survey uses."""
        distinct = [name for name, cells in self.table.items() if cells.nunique() == len(cells)]

        def evidence(name: str) -> tuple[bool, bool, bool, int]:
            names = as_labels(self.table[name]).dropna().tolist()
            rated = headings.products_in(headings.by_name(list(survey.columns), names))
            # Numbers turn up in any survey's headings, so they prove less than words do.
            worded = self.table[name].dtype.kind not in "iuf"
            shared = find_column(name, survey.columns) is not None
            return worded and rated > 1, shared, is_named(name, PRODUCT), rated

        # Where names repeat by mistake, the message should be about their column.
        named = [name for name in self.table.columns if is_named(name, PRODUCT)]
        candidates = distinct or named or list(self.table.columns[:1])
        return max(candidates, key=evidence) if len(candidates) > 1 else candidates[0]


def _is_element(cells: pd.Series) -> bool:
    """A plan gives every product a level, and shows levels again and again. Notes, codes and prices do neither."""
    counts = cells.value_counts()
    recurring = counts[counts > 1].sum()
    return (
        len(counts) > 1
        and recurring > len(cells) / 2
        and cells.count() > 0.75 * len(cells)
        and not is_personal(cells)
    )
