"""Which products to show: an orthogonal array where one is found, otherwise a D-efficient design."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import lcm

import numpy as np
import pandas as pd

from core.errors import InputError, Notice, quoted
from core.kansei.forms.design import Design
from core.kansei.plans.orthogonal import is_orthogonal, orthogonal_array, row_step
from core.kansei.plans.search import allowed_design, improve, orthonormal_coding, random_forms, tangled
from core.plans import d_efficiency
from core.rules import Forbidden

MOST_PRODUCTS = 400
MOST_QUESTIONNAIRE_ROWS = 200_000
USUAL_MOST_PRODUCTS = 36
SPARE_PRODUCTS = 3
PRODUCT, RESPONDENT = "Product", "Respondent"
HEADINGS = (PRODUCT, RESPONDENT)


@dataclass(frozen=True)
class Plan:
    """The products of a survey. `efficiency` is D-efficiency: 1 for an orthogonal array."""

    products: pd.DataFrame
    orthogonal: bool
    efficiency: float
    notices: tuple[Notice, ...]

    def questionnaire(
        self, words: Sequence[str], respondents: int = 30, random_state: int = 0
    ) -> pd.DataFrame:
        """A blank long table. Each respondent meets the products in another order, against order effects."""
        _check_words(words, [RESPONDENT, *self.products.columns])
        count = len(self.products)
        check_respondents(respondents, count)
        order = np.random.default_rng(random_state).permuted(
            np.tile(np.arange(count), (respondents, 1)), axis=1
        )
        blank = self.products.iloc[order.ravel()].reset_index(drop=True)
        blank.insert(0, RESPONDENT, np.repeat(np.arange(1, respondents + 1), count))
        return blank.reindex(columns=[*blank.columns, *words])

    def wide_questionnaire(self, words: Sequence[str]) -> pd.DataFrame:
        """The headings of a form with one grid of words for each product. It is read with `products`."""
        _check_words(words, [])
        return pd.DataFrame(columns=[f"{name} [{word}]" for name in self.products[PRODUCT] for word in words])


def check_respondents(respondents: int, rows_each: int) -> None:
    """Refuse a blank table that no spreadsheet would open in good time."""
    if not 1 <= respondents <= (most := MOST_QUESTIONNAIRE_ROWS // rows_each):
        raise InputError(
            f"A questionnaire of {rows_each} rows a person holds 1 to {most:,} respondents, not {respondents:,}."
        )


def _check_words(words: Sequence[str], taken: list[str]) -> None:
    if not words:
        raise InputError("A questionnaire needs at least one word, such as 'Liking' or 'Plain–Elegant'.")
    names = pd.Index([*taken, *words])
    if names.has_duplicates:
        raise InputError(f"{quoted(names[names.duplicated()])} would head two columns. Rename one of them.")


def _efficiency(design: Design, forms: np.ndarray) -> float:
    return d_efficiency(design.indicators(forms) @ orthonormal_coding(design))


def _improved(design: Design, forms: np.ndarray, clash: np.ndarray) -> np.ndarray:
    def is_new(row: int, form: np.ndarray) -> bool:
        return not (forms == form).all(axis=1).any()

    improve(design, forms, clash, is_new, 100 if design.parameters <= 60 else 15)
    return np.unique(forms, axis=0)


def _efficient(design: Design, rows: int, clash: np.ndarray, random: np.random.Generator) -> np.ndarray:
    tries = 1 if design.parameters > 60 else int(np.clip(300_000 // (rows * design.parameters**2), 8, 40))
    found = (_improved(design, random_forms(design, rows, clash, random), clash) for _ in range(tries))
    best = max(found, key=lambda each: _efficiency(design, each))
    if _efficiency(design, best) == 0:
        raise InputError(
            f"With these pairs forbidden, no {rows} products tell the effects of "
            f"{quoted(tangled(design, design.coded(best)))} apart. Allow a pair, or merge those elements into one."
        )
    return best


def _notices(design: Design, count: int, asked: int | None) -> tuple[Notice, ...]:
    notices, spare = [], count - design.parameters
    if asked is not None and count < asked:
        notices.append(Notice("fewer_products", f"Only {count} forms were found without a forbidden pair."))
    if spare < SPARE_PRODUCTS and count < design.combinations:
        text = (
            f"The part-worths leave {spare or 'none'} of these {count} products "
            "to check whether the elements' effects simply add up. More products give firmer intervals."
        )
        notices.append(Notice("few_spare_products", text, "info"))
    if asked is None and count > 2 * design.parameters:
        text = f"If {count} products are too many to rate, {design.parameters + SPARE_PRODUCTS} would do."
        notices.append(Notice("many_products", text, "info"))
    return tuple(notices)


def plan_survey(
    elements: Mapping[str, Sequence[object]],
    *,
    products: int | None = None,
    forbidden: Iterable[Forbidden] = (),
    random_state: int = 0,
) -> Plan:
    """Choose the products to survey.

    Without `products`, this is the smallest orthogonal array found of at most 36 products, or twice the number
    of free part-worths. Failing that, it is a D-efficient design with a few products to spare.
    """
    design, clash = allowed_design(elements, forbidden, HEADINGS)
    # An element with all its levels but one ruled out takes no part in the array.
    varied, random = design.sizes > 1, np.random.default_rng(random_state)
    sizes, needed = design.sizes[varied].tolist(), design.parameters
    most = min(design.combinations, MOST_PRODUCTS)
    if products is not None and not needed <= products <= most:
        raise InputError(
            f"These elements need between {needed} and {most} different products, not {products}."
        )

    step = row_step(sizes)
    counts = (
        [products] if products else range(step, min(max(2 * needed, USUAL_MOST_PRODUCTS), most) + 1, step)
    )
    arrays = (orthogonal_array(sizes, count, random) for count in ([] if clash.any() else counts))
    if (array := next((array for array in arrays if array is not None), None)) is not None:
        forms = np.zeros((len(array), len(varied)), dtype=int)
        forms[:, varied] = array
    else:
        # A multiple of every element's size lets each level appear equally often.
        enough = needed + SPARE_PRODUCTS
        balanced = enough + -enough % lcm(*sizes)
        count = products or min(balanced if balanced <= 1.5 * enough else enough, most)
        forms = _efficient(design, count, clash, random)

    names = [f"Product {number:0{len(str(len(forms)))}}" for number in range(1, len(forms) + 1)]
    return described(design, forms, names, products)


def described(design: Design, forms: np.ndarray, names: Sequence[str], asked: int | None) -> Plan:
    """The plan that shows these forms, where so many were `asked` for."""
    return Plan(
        products=pd.DataFrame({PRODUCT: names, **design.named(forms)}),
        orthogonal=is_orthogonal(forms, design.sizes.tolist()),
        efficiency=_efficiency(design, forms),
        notices=_notices(design, len(forms), asked),
    )
