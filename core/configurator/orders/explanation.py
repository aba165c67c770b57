"""Why one customer gets one scheme. Each function takes an encoded row, NaN where unstated, and returns a table."""

from decimal import Decimal

import numpy as np
import pandas as pd
from scipy.special import entr

from core.chunks import CACHED_CELLS, map_chunks
from core.configurator.model import MOST_COMPLETIONS, Configurator
from core.configurator.orders.changes import WhatIf
from core.preprocessing import varied_singly
from core.tables import Column

_MOST_EXAMINED = 30
_MOST_MOVES = 5
_BEAM = 3
_PROMISING_MOVES = 20
_COMPARISON_ORDERS = 24
_MOST_INCOMPLETE_ROWS = 160
_MAPPED_ORDERS = 400


def by_influence(model: Configurator) -> np.ndarray:
    """The columns' positions, most influential first."""
    return np.argsort(-model.importance_, kind="stable")


def _examined(model: Configurator, among: np.ndarray) -> np.ndarray:
    order = by_influence(model)
    return order[among[order]][:_MOST_EXAMINED]


def _tried(column: Column) -> np.ndarray:
    """The values of a column that are worth trying: all its levels, or a spread of its stops."""
    most = 20 if column.levels else 7
    stops = column.stops
    count = min(most, len(stops))
    return np.array([stops[round(at * (len(stops) - 1) / max(1, count - 1))] for at in range(count)])


def order_map(model: Configurator) -> pd.DataFrame:
    """Some past orders on the first two principal components, with their class numbers as `y`."""
    some = model.splitter_.sample(_MAPPED_ORDERS, model.y_)
    places = model.orders_.on_map(model.one_hot(model.values_[some]))
    return pd.DataFrame(places, columns=["Component 1", "Component 2"]).assign(y=model.y_[some])


def place_on_map(model: Configurator, row: np.ndarray) -> np.ndarray:
    """Where the customer lies on the map of past orders."""
    return model.orders_.on_map(model.one_hot(row[None]))[0]


def pushes(model: Configurator, row: np.ndarray, scheme: int) -> pd.DataFrame:
    """How much each stated value raises the probability of class `scheme` above past customers' values."""
    columns = _examined(model, ~np.isnan(row))
    typical = np.sort(model.values_[:: max(1, len(model.values_) // 500), columns], axis=0)
    count = _COMPARISON_ORDERS
    if np.isnan(row).any():
        count = min(count, _MOST_INCOMPLETE_ROWS // max(1, len(columns)))
    rows, weights = [row[None]], []
    for column, cells in zip(columns, typical.T, strict=True):
        known = cells[~np.isnan(cells)] if not np.isnan(cells[0]) else row[[column]]
        values, counts = np.unique(
            known[((np.arange(count) + 0.5) * len(known) / count).astype(int)], return_counts=True
        )
        rows.append(varied_singly(row, np.full(len(values), column), values))
        weights.append(counts / count)
    ends = np.cumsum([len(part) for part in rows])
    found = WhatIf(model, row, scheme, ends[-1]).probabilities(np.concatenate(rows))[:, scheme]
    changes = [
        found[0] - part @ weight for part, weight in zip(np.split(found, ends[:-1])[1:], weights, strict=True)
    ]
    described = [model.schema_.columns[column] for column in columns]
    table = pd.DataFrame(
        {
            "Value": [column.show(value) for column, value in zip(described, row[columns], strict=True)],
            "Push": changes,
        },
        index=pd.Index([column.name for column in described], name="Requirement"),
    )
    return table.sort_values("Push", key=abs, ascending=False)


def _promising(columns: np.ndarray, values: np.ndarray, leads: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best moves, every column's best before any column's second best."""
    order = np.argsort(-leads, kind="stable")
    earlier = np.tril(columns[order, None] == columns[order]).sum(axis=1)
    kept = order[np.argsort(earlier, kind="stable")[:_PROMISING_MOVES]]
    return columns[kept], values[kept]


def fewest_moves(
    model: Configurator, row: np.ndarray, target: int, budget: Decimal | None = None
) -> pd.DataFrame:
    """A short list of changes after which class `target` is recommended; empty if five are not enough.

    A beam search: every single move is tried, then combinations of the best, so a list may not be the shortest.
    """
    examined = _examined(model, np.ones(len(row), dtype=bool))
    tried = [_tried(model.schema_.columns[column]) for column in examined]
    columns, values = np.repeat(examined, [len(stops) for stops in tried]), np.concatenate(tried)
    spans = np.array([column.high - column.low or 1 for column in model.schema_.columns])

    def lead(probabilities: np.ndarray, rows: np.ndarray) -> np.ndarray:
        on_offer = model.terms.rank(
            probabilities, rows, None if budget is None else [budget] * len(rows)
        ).affordable
        # A scheme that is not on offer is far behind, but can still be seen to come nearer.
        scores = np.log(probabilities) - 100 * ~on_offer
        return np.minimum(
            scores[:, target] - np.delete(scores, target, axis=1).max(axis=1), scores[:, target] + 100
        )

    what_if = WhatIf(model, row, target, len(columns))
    beam, reached = row[None], row
    for _ in range(_MOST_MOVES):
        rows = np.concatenate([varied_singly(start, columns, values) for start in beam])
        leads = lead(what_if.probabilities(rows), rows)
        winners = rows[leads > 0]
        winners = winners[np.nansum(np.abs(winners - row) / spans, axis=1).argsort(kind="stable")]
        if len(winners) and not what_if.is_exact:
            # The smallest change, or else the surest, if the model itself agrees.
            winners = np.array([winners[0], rows[leads.argmax()]])
            winners = winners[lead(model.probabilities(winners), winners) > 0]
        if len(winners):
            reached = winners[0]
            break
        if len(beam) == 1:
            columns, values = _promising(columns, values, leads)
        beam = rows[np.unique(-leads.round(9), return_index=True)[1][:_BEAM]]
    moved = np.flatnonzero((reached != row) & ~np.isnan(reached))
    moves = [
        (column.name, column.show(row[at]), column.show(reached[at]), at, reached[at])
        for at in moved
        for column in [model.schema_.columns[at]]
    ]
    return pd.DataFrame(moves, columns=["Requirement", "From", "To", "column", "value"])


def worth_asking(model: Configurator, row: np.ndarray) -> pd.DataFrame:
    """For each unstated requirement: the doubt its answer should remove, and its probability of changing the scheme."""
    X, sources = model.schema_.expand(row[None])
    completed, weights = (part[0] for part in model.orders_.completions(X, MOST_COMPLETIONS))
    probabilities = model.complete_probabilities(completed)
    overall, found = weights @ probabilities, {}
    fifths = np.arange(1, 5) * (len(completed) - 1) // 5
    for column in _examined(model, np.isnan(row)):
        cells = completed[:, sources == column]
        if cells.shape[1] > 1:
            answers = cells.argmax(axis=1)
        else:
            answers = np.searchsorted(np.sort(cells[:, 0])[fifths], cells[:, 0] - 1e-9)
        answers = np.unique(answers, return_inverse=True)[1]
        joint = (np.eye(answers.max() + 1)[answers] * weights[:, None]).T @ probabilities
        likely = joint.sum(axis=1)
        information = entr(overall).sum() + entr(likely).sum() - entr(joint).sum()
        found[model.schema_.names[column]] = (
            information / np.log(2),
            likely[joint.argmax(axis=1) != overall.argmax()].sum(),
        )
    table = pd.DataFrame.from_dict(found, orient="index", columns=["Bits", "Changes the scheme"])
    return table.rename_axis("Requirement").sort_values("Bits", ascending=False)


def similar_orders(model: Configurator, row: np.ndarray, count: int = 8) -> pd.DataFrame:
    """The past orders nearest on the stated requirements. Distance is in standard deviations per requirement."""
    stated, widths = np.flatnonzero(~np.isnan(row)), np.array(model.schema_.widths)
    scales, widths = model.orders_.scaler.scale[np.cumsum(widths) - 1][stated], widths[stated]
    named = np.flatnonzero(widths > 1)

    def squares(orders: np.ndarray) -> np.ndarray:
        gaps = orders.take(stated, axis=1) - row[stated]
        # Two levels of a named requirement differ in two of its one-hot columns.
        gaps[:, named] = np.sign(gaps[:, named]) * np.sqrt(2)
        # A past order's empty cell is as far off as two random orders are.
        np.copyto(gaps, np.sqrt(2.0 * widths) * scales, where=np.isnan(gaps))
        return (gaps / scales) ** 2 @ np.ones(len(stated))

    distances = np.sqrt(
        map_chunks(squares, model.values_, CACHED_CELLS // (8 * len(row))) / max(1, widths.sum())
    )
    close = np.flatnonzero(
        distances <= np.partition(distances, min(count, len(distances) - 1))[: count + 1].max()
    )
    nearest = close[np.argsort(distances[close], kind="stable")[:count]]
    about = {
        "Order": model.order_names_[nearest],
        "Scheme": model.classes_[model.y_[nearest]],
        "Distance": distances[nearest],
    }
    requirements = model.schema_.decode(model.values_[nearest]).iloc[:, by_influence(model)]
    requirements = requirements.rename(columns={name: f"{name} (requirement)" for name in about})
    return pd.concat([pd.DataFrame(about), requirements], axis=1)


def typical_orders(model: Configurator) -> np.ndarray:
    """For each class number, the real order nearest the middle of that scheme's orders."""
    points, typical = model.orders_.scaler(model.one_hot(model.values_)), []
    for number in range(len(model.classes_)):
        members = np.flatnonzero(model.y_ == number)
        gaps = points[members] - np.nan_to_num(points[members]).mean(axis=0)
        typical.append(members[np.nan_to_num(gaps**2, nan=4.0).sum(axis=1).argmin()])
    return model.values_[typical]
