"""Filling in a batch of part-filled orders, each with its jointly most probable states."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from core.chunks import chunks
from core.errors import InputError
from core.network.inference.compiled import Inference
from core.network.inference.nodes import Node, number_in, only_state
from core.network.orders.encoding import Orders, read_orders
from core.network.orders.offers import Offers, Tariff
from core.prices import PriceList
from core.tables import place, row_numbers

_CHUNK_VALUES = 1 << 21
# A batch may hold thousands of impossible orders, so each gets a short search for its smallest clash.
_BRIEF_SEARCH_CELLS = 3e6
_SECONDS_EACH = 2.0


@dataclass(frozen=True)
class Completion:
    """`codes` is -1 throughout an impossible order. `problems` has a text for each order with a fault.

    `firm` has the codes of the answers that leave one state, and `exact` is False where a search was cut short.
    """

    given: Orders
    firm: np.ndarray
    exact: np.ndarray
    codes: np.ndarray
    probabilities: np.ndarray
    problems: dict[int, str]


def _soft_weights(
    inference: Inference, orders: Orders, table: pd.DataFrame, problems: dict[int, str] | None
) -> dict[int, np.ndarray]:
    """For each node, a row of weights for each of its cells that is no state, and last a row of ones."""
    weights = {}
    for at, (positions, values) in orders.others.items():
        node = inference.nodes[at]
        weights[at], unknown = np.ones((len(values) + 1, len(node.states))), []
        for which, value in enumerate(values):
            try:
                weights[at][which] = inference.weights(at, value)
            except InputError as error:
                if problems is None:
                    where = place(table[orders.columns[at]], int((positions == which).argmax()))
                    raise InputError(f"{where}: {error}") from None
                unknown.append(which)
        if problems is not None:
            for row in np.flatnonzero(np.isin(positions, unknown)).tolist():
                text = f"'{values[positions[row]]}' is not an option of '{node.name}' and counts as empty. "
                problems[row] = problems.get(row, "") + text
    return weights


def _answers(
    inference: Inference, orders: Orders, weights: dict[int, np.ndarray], row: int
) -> dict[str, object]:
    coded = zip(inference.nodes, orders.codes[:, row], strict=True)
    answers: dict[str, object] = {node.name: node.states[code] for node, code in coded if code >= 0}
    for at, (positions, values) in orders.others.items():
        if weights[at][positions[row]].min() < 1:
            answers[inference.nodes[at].name] = values[positions[row]]
    return answers


def _offers(
    inference: Inference, evidence: np.ndarray, codes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The orders completed around the product that the page offers, its probability, and whether it is exact.

    The page sums over open questions, so the product of the likeliest whole order need not be the likeliest product.
    """
    tree, components = inference.tree, inference.components
    exact = np.ones(evidence.shape[1], bool)
    if evidence.shape[1] == 0:
        return codes, np.empty(0), exact
    total = inference.log_mass(evidence)

    def with_products(products: np.ndarray, rows: np.ndarray | slice) -> np.ndarray:
        return evidence[:, rows] * tree.indicators(tree.stating(components, products))

    masses = inference.log_mass(with_products(codes[components], slice(None)))
    probabilities = np.exp(masses - total)
    asked = np.zeros(len(total), dtype=bool)
    for at in set(range(len(inference.nodes))) - set(components):
        asked |= np.count_nonzero(evidence[inference.spans[at]], axis=0) > 1
    # A product with over half the probability has no rival.
    doubtful = np.flatnonzero(asked & (probabilities < 0.501))
    if len(doubtful):
        _, first, which = np.unique(evidence[:, doubtful], axis=1, return_index=True, return_inverse=True)
        some = doubtful[first]
        products, settled = inference.likeliest_products.improved(
            evidence[:, some], codes[components][:, some], masses[some]
        )
        exact[doubtful] = settled[which]
        offered = with_products(products[:, which], doubtful)
        best = np.exp(inference.log_mass(offered) - total[doubtful])
        better = best >= probabilities[doubtful] * (1 - 1e-6)
        codes[:, doubtful[better]] = tree.assignments(inference.potentials, offered[:, better])[0]
        probabilities[doubtful[better]] = best[better]
    return codes, np.minimum(probabilities, 1.0), exact


def _searched(
    inference: Inference, prices: PriceList, likelihood: np.ndarray, budget: Decimal | None
) -> tuple[np.ndarray, float, bool]:
    """As `_offers` for one customer, by the search that the page makes."""
    components, likelihood = inference.components, inference.narrowed(likelihood)
    ranking = Offers(inference, prices, likelihood, components, _SECONDS_EACH).best(1, budget)
    fixed = inference.tree.stating(components, ranking.codes.T)
    offered = inference.narrowed(likelihood * inference.tree.indicators(fixed)[:, 0])
    codes = inference.tree.assignments(inference.potentials, offered[:, None])[0][:, 0]
    return codes, min(ranking.probabilities[0] / inference.valid_share(likelihood), 1.0), ranking.exact


def complete_orders(
    inference: Inference,
    table: pd.DataFrame,
    *,
    lenient: bool,
    prices: PriceList | None = None,
    budgets: Sequence[Decimal | None] | None = None,
) -> Completion:
    """If `lenient`, faulty orders are described and each order gets the page's offer; otherwise a fault raises."""
    tree, orders = inference.tree, read_orders(inference.nodes, table)
    problems: dict[int, str] = {}
    weights = _soft_weights(inference, orders, table, problems if lenient else None)
    codes, probabilities = np.empty_like(orders.codes), np.full(len(table), np.nan)
    firm, exact = orders.codes.copy(), np.ones(len(table), bool)
    for at, (positions, _) in orders.others.items():
        firm[at] = np.maximum(firm[at], only_state(weights[at])[positions])

    def give_up(row: int, reason: object) -> None:
        if not lenient:
            raise InputError(f"Row {row_numbers(table)[row]}: {reason}") from None
        codes[:, row], probabilities[row] = -1, np.nan
        problems[row] = f"{problems.get(row, '')}{reason} "

    refusals: dict[str, str] = {}
    components, prices = inference.components, prices or PriceList()
    tariff, budgets = Tariff(inference, prices, components), budgets or [None] * len(table)
    most = np.array([np.inf if budget is None else tariff.most(budget) for budget in budgets])
    searches: dict[tuple[bytes, float], tuple[np.ndarray, float, bool]] = {}
    for rows in chunks(len(table), _CHUNK_VALUES // tree.states):
        evidence = tree.indicators(orders.codes[:, rows])
        if weights:
            evidence = evidence.astype(float)
            for at, (positions, _) in orders.others.items():
                evidence[inference.spans[at]] *= weights[at][positions[rows]].T
        codes[:, rows], is_possible = inference.likeliest_products.orders(evidence)
        for at in np.flatnonzero(is_possible).tolist() if inference.loose_nodes else ():
            is_possible[at] = not inference.validity.against(inference.allowed(evidence[:, at]))
        for row in (rows.start + np.flatnonzero(~is_possible)).tolist():
            answers = _answers(inference, orders, weights, row)
            if (key := repr(answers)) not in refusals:
                refusals[key] = str(
                    inference.refusal(answers, _BRIEF_SEARCH_CELLS) if lenient else inference.refusal(answers)
                )
            give_up(row, refusals[key])
        possible = np.flatnonzero(is_possible)
        at_rows = rows.start + possible
        if not inference.loose_nodes:
            if lenient:
                codes[:, at_rows], probabilities[at_rows], exact[at_rows] = _offers(
                    inference, evidence[:, possible], codes[:, at_rows]
                )
            # The likeliest product of all is also the likeliest within any budget that it meets.
            at_rows = at_rows[tariff.units(codes[components][:, at_rows].T) > most[at_rows]]
        for row in at_rows.tolist():
            likelihood = evidence[:, row - rows.start].astype(float)
            try:
                if (search := (likelihood.tobytes(), most[row])) not in searches:
                    searches[search] = _searched(inference, prices, likelihood, budgets[row])
                codes[:, row], probabilities[row], exact[row] = searches[search]
            except InputError as error:
                give_up(row, error)
    return Completion(orders, firm, exact, codes, probabilities, problems)


def filled_table(inference: Inference, table: pd.DataFrame) -> pd.DataFrame:
    """The table with its open cells settled, and a column added for each node that it lacks."""
    completion = complete_orders(inference, table, lenient=False)
    columns = {name: cells.array for name, cells in table.items()}
    for at, node in enumerate(inference.nodes):
        name, is_open = completion.given.columns[at], completion.given.codes[at] < 0
        if not is_open.any() and name is not None:
            continue
        if name is None or is_open.all():
            columns[node.name if name is None else name] = node.decode(completion.codes[at])
        else:
            columns[name] = _merged(columns[name], node, completion.codes[at], is_open)
    return pd.DataFrame(columns, index=table.index)


def _merged(cells: Any, node: Node, codes: np.ndarray, is_open: np.ndarray) -> Any:
    """The states where a cell is open and the user's own cell elsewhere, in the column's type if it can hold them."""
    states = node.decode(codes)
    if cells.dtype == states.dtype == "str" and cells.isna().sum() == is_open.sum():
        return cells.fillna(states)
    # A network file spells every state as text, even where the user's column holds numbers.
    if cells.dtype.kind in "iuf" and states.dtype == "str":
        numbers = [number_in(state) for state in node.states]
        states = states if None in numbers else np.array(numbers)[codes]
    merged = np.where(is_open, np.asarray(states, dtype=object), np.asarray(cells, dtype=object))
    if isinstance(cells.dtype, pd.CategoricalDtype):
        categories = cells.categories.union(pd.unique(merged[is_open]), sort=False)
        return pd.Categorical(merged, categories, cells.ordered)
    kinds = cells.dtype.kind + states.dtype.kind
    if cells.dtype == "str" or kinds in ("ii", "ff", "fi", "bb"):
        return pd.array(merged, dtype=cells.dtype)
    return pd.Series(merged).infer_objects().array
