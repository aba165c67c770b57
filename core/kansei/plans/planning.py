"""Which products to show: an orthogonal array where one is found, otherwise a D-efficient design."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import lcm

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, helmert

from core.errors import InputError, Notice, quoted
from core.kansei.forms.design import Design, invert, level_name
from core.kansei.plans.orthogonal import is_orthogonal, orthogonal_array, row_step
from core.plans import d_efficiency, exchange
from core.rules import Pair

MOST_PRODUCTS = 400
MOST_QUESTIONNAIRE_ROWS = 200_000
USUAL_MOST_PRODUCTS = 36
SPARE_PRODUCTS = 3
PRODUCT, RESPONDENT = "Product", "Respondent"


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
        if not 1 <= respondents <= MOST_QUESTIONNAIRE_ROWS // count:
            raise InputError(
                f"A questionnaire of {count} products holds 1 to {MOST_QUESTIONNAIRE_ROWS // count:,} "
                f"respondents, not {respondents:,}."
            )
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


def spell_elements(elements: Mapping[str, Sequence[str]]) -> str:
    """Elements as `parse_elements` reads them."""
    return "\n".join(
        f"{name}: {('; ' if ',' in ''.join(levels) else ', ').join(levels)}"
        for name, levels in elements.items()
    )


def parse_elements(text: str) -> dict[str, list[str]]:
    """Lines such as 'Shape: Line, Arc'. Semicolons separate levels that hold commas."""
    elements: dict[str, list[str]] = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, levels = map(str.strip, line.partition(":"))
        if not (name and colon) or name in elements:
            raise InputError(f"Write each element once, like 'Shape: Line, Arc', not '{line.strip()}'.")
        elements[name] = [
            level.strip() for level in levels.split(";" if ";" in levels else ",") if level.strip()
        ]
    return elements


def _check_words(words: Sequence[str], taken: list[str]) -> None:
    if not words:
        raise InputError("A questionnaire needs at least one word pair, such as 'Plain–Elegant'.")
    names = pd.Index([*taken, *words])
    if names.has_duplicates:
        raise InputError(f"{quoted(names[names.duplicated()])} would head two columns. Rename one of them.")


def _orthonormal_coding(design: Design) -> np.ndarray:
    """(slots, parameters), scaled so that an orthogonal array has X'X = rows · identity."""
    return block_diag([[1.0]], *(helmert(size).T * np.sqrt(size) for size in design.sizes))


def _efficiency(design: Design, forms: np.ndarray) -> float:
    return d_efficiency(design.indicators(forms) @ _orthonormal_coding(design))


def _random_forms(design: Design, rows: int, clash: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Distinct forms that break no rule; fewer than `rows` if no more turn up."""
    slots = np.zeros((max(20 * rows, 2000), 0), dtype=int)
    for element in range(len(design.sizes)):
        levels = np.arange(len(clash))[design.slots(element)]
        allowed = ~clash[:, levels][slots].any(axis=1) & ~clash[levels, levels]
        picked = levels[(random.random(allowed.shape) + allowed).argmax(axis=1)]
        slots = np.column_stack([slots, picked])[allowed.any(axis=1)]
    return random.permutation(np.unique(slots - design.starts, axis=0))[:rows]


def _exchange(design: Design, forms: np.ndarray, clash: np.ndarray) -> np.ndarray:
    """Coordinate exchange: give a product the one other level that most raises det(X'X), until none does."""
    coding, starts = _orthonormal_coding(design), design.starts
    owner = np.repeat(np.arange(len(starts)), design.sizes)
    slots, coded = forms + starts, design.indicators(forms) @ coding
    taken = {row.tobytes() for row in slots}

    def offers(row: int) -> tuple[np.ndarray, np.ndarray]:
        barred = clash[1:, slots[row]].any(axis=1) | clash.diagonal()[1:]
        return coded[row] + coding[1:] - coding[slots[row, owner]], barred

    def accept(row: int, offer: int) -> bool:
        new = slots[row].copy()
        new[owner[offer]] = offer + 1
        if new.tobytes() in taken:
            return False
        taken.symmetric_difference_update({slots[row].tobytes(), new.tobytes()})
        slots[row] = new
        return True

    exchange(coded, offers, accept, 100 if design.parameters <= 60 else 15)
    return np.unique(slots - starts, axis=0)


def _efficient(design: Design, rows: int, clash: np.ndarray, random: np.random.Generator) -> np.ndarray:
    tries = 1 if design.parameters > 60 else int(np.clip(300_000 // (rows * design.parameters**2), 8, 40))
    starts = [_random_forms(design, rows, clash, random) for _ in range(tries)]
    if not len(starts[0]):
        raise InputError("Every form holds a forbidden pair. Allow one of the pairs.")
    best = max(
        (_exchange(design, start, clash) for start in starts), key=lambda each: _efficiency(design, each)
    )
    if _efficiency(design, best) == 0:
        coded = design.coded(best)
        tangled = [
            design.elements[at] for group in design.confounded(invert(coded.T @ coded)[1]) for at in group
        ]
        raise InputError(
            f"With these pairs forbidden, no {rows} products tell the effects of {quoted(tangled)} apart. "
            "Allow a pair, or merge those elements into one."
        )
    return best


def checked_design(elements: Mapping[str, Sequence[object]]) -> Design:
    design = Design({name: [level_name(level) for level in levels] for name, levels in elements.items()})
    for name, levels in design.levels.items():
        if name in (PRODUCT, RESPONDENT):
            raise InputError(
                f"The questionnaire has its own column '{name}'. Give that element another name."
            )
        if len(levels) < 2 or len(set(levels)) < len(levels):
            raise InputError(
                f"'{name}' needs two or more different levels, but has {quoted(levels) or 'none'}."
            )
    return design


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
    forbidden: Iterable[Pair] = (),
    random_state: int = 0,
) -> Plan:
    """Choose the products to survey.

    Without `products`, this is the smallest orthogonal array found of at most 36 products, or twice the number
    of free part-worths. Failing that, it is a D-efficient design with a few products to spare.
    """
    design, random = checked_design(elements), np.random.default_rng(random_state)
    sizes, needed, clash = design.sizes.tolist(), design.parameters, design.clashes(forbidden)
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
    forms = next((array for array in arrays if array is not None), None)
    if forms is None:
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
