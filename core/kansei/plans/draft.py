"""A survey's plan as its author typed it, with the products that were chosen for it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pandas as pd

from core.kansei.plans.planning import (
    MOST_PRODUCTS,
    PRODUCT,
    Plan,
    checked_design,
    described,
    parse_elements,
    plan_survey,
    spell_elements,
)
from core.kansei.surveys.survey import Survey
from core.rules import pairs_in_text
from core.store import stored


@stored("kansei.plan")
@dataclass(frozen=True)
class DraftPlan:
    """The texts have an entry a line. The products are kept, because people may be rating them already."""

    elements: str = ""
    words: str = ""
    forbidden: str = ""
    size: int | None = None
    """How many products to show, or None for as few as will do."""
    respondents: int = 30
    products: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each product's level of each element, by its name."""

    @classmethod
    def of(cls, survey: Survey) -> Self:
        """The plan that a survey followed."""
        levels = {name: each for name, each in survey.design.levels.items() if len(each) > 1}
        products = {}
        if len(survey.forms) <= MOST_PRODUCTS:
            named = survey.design.named(survey.forms)
            for at, product in enumerate(survey.products):
                products[product] = {name: named[name][at] for name in levels}
        return cls(spell_elements(levels), "\n".join(survey.words), products=products)

    @property
    def word_list(self) -> list[str]:
        return [word.strip() for word in self.words.splitlines() if word.strip()]

    def product_table(self) -> pd.DataFrame:
        """A row a product, under its name."""
        return pd.DataFrame([{PRODUCT: name} | form for name, form in self.products.items()])

    def asked_in(self, table: pd.DataFrame) -> bool:
        """Whether a survey's headings name this plan's elements, or its products and words."""
        headings, forms = " ".join(map(str, table.columns)), list(self.products.values())
        if not forms:
            return False
        named = all(name in headings for name in self.products) or PRODUCT in table.columns
        return set(forms[0]) <= set(table.columns) or (
            named and any(word in headings for word in self.word_list)
        )

    def standing(self) -> Plan | None:
        """The plan of its products, or None if they no longer answer to what is typed."""
        elements, forms = parse_elements(self.elements), list(self.products.values())
        shown = {choice for form in forms for choice in form.items()}
        if (
            not forms
            or self.size not in (None, len(forms))
            or any(form.keys() != elements.keys() for form in forms)
            or shown != {(name, level) for name, levels in elements.items() for level in levels}
        ):
            return None
        design = checked_design(elements)
        numbers = np.array(
            [[levels.index(form[name]) for name, levels in elements.items()] for form in forms]
        )
        marks = design.indicators(numbers)
        if ((marks @ design.clashes(pairs_in_text(self.forbidden))) * marks).any():
            return None
        return described(design, numbers, list(self.products), self.size)

    def planned(self) -> Self:
        """A copy with products that are chosen afresh."""
        plan = plan_survey(
            parse_elements(self.elements), products=self.size, forbidden=pairs_in_text(self.forbidden)
        )
        products = plan.products.set_index(PRODUCT).to_dict("index")
        return replace(self, products=products, size=self.size and len(products))
