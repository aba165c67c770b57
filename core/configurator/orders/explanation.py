"""Why one customer gets one scheme. Each function takes an encoded row, NaN where unstated, and returns a table."""

import numpy as np
import pandas as pd
from scipy.special import entr

from core.configurator.model import Configurator
from core.tables import Column

_MOST_EXAMINED = 30
_MOST_MOVES = 5
_BEAM = 3
_COMPARISON_ORDERS = 24
_MAPPED_ORDERS = 400


def by_influence(model: Configurator) -> np.ndarray:
    """The columns' positions, most influential first."""
    return np.argsort(-model.importance_, kind="stable")


def _changed(row: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Copies of a row, each with one column set to one value."""
    rows = np.tile(row, (len(columns), 1))
    rows[np.arange(len(columns)), columns] = values
    return rows


def _examined(model: Configurator, among: np.ndarray) -> np.ndarray:
    order = by_influence(model)
    return order[among[order]][:_MOST_EXAMINED]


def _tried(column: Column) -> np.ndarray:
    """The values of a column that are worth trying: all its levels, or a spread of its stops."""
    most = 20 if column.levels else 7
    return np.array(column.stops)[np.unique(np.linspace(0, len(column.stops) - 1, most).round().astype(int))]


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
    now = model.probabilities(row[None])[0, scheme]
    typical = np.sort(model.values_[:: max(1, len(model.values_) // 2000), columns], axis=0)
    changes = []
    for at, column in enumerate(columns):
        known = typical[~np.isnan(typical[:, at]), at]
        spread = (
            known[((np.arange(_COMPARISON_ORDERS) + 0.5) * len(known) / _COMPARISON_ORDERS).astype(int)]
            if len(known)
            else row[[column]]
        )
        values, counts = np.unique(spread, return_counts=True)
        others = model.probabilities(_changed(row, np.full(len(values), column), values))[:, scheme]
        changes.append(now - np.average(others, weights=counts))
    described = [model.schema_.columns[column] for column in columns]
    table = pd.DataFrame(
        {
            "Value": [column.show(value) for column, value in zip(described, row[columns], strict=True)],
            "Push": changes,
        },
        index=pd.Index([column.name for column in described], name="Requirement"),
    )
    return table.sort_values("Push", key=abs, ascending=False)


def fewest_moves(model: Configurator, row: np.ndarray, target: int) -> pd.DataFrame:
    """A short list of changes after which class `target` is recommended; empty if five are not enough.

    A beam search: every single move is tried, so one is found if it exists, but longer lists may not be shortest.
    """
    examined = _examined(model, np.ones(len(row), dtype=bool))
    tried = [_tried(model.schema_.columns[column]) for column in examined]
    columns, values = np.repeat(examined, [len(stops) for stops in tried]), np.concatenate(tried)
    spans = np.array([column.high - column.low or 1 for column in model.schema_.columns])

    def lead(probabilities: np.ndarray) -> np.ndarray:
        return np.log(probabilities[:, target]) - np.log(np.delete(probabilities, target, axis=1).max(axis=1))

    beam, reached = row[None], row
    for _ in range(_MOST_MOVES):
        rows = np.concatenate([_changed(start, columns, values) for start in beam])
        leads = lead(model.probabilities(rows))
        if (leads > 0).any():
            winners = rows[leads > 0]
            reached = winners[np.nansum(np.abs(winners - row) / spans, axis=1).argmin()]
            break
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
    completed, weights = (part[0] for part in model.orders_.completions(X, 96))
    probabilities = model.complete_probabilities(completed)
    overall, found = weights @ probabilities, {}
    for column in _examined(model, np.isnan(row)):
        cells = completed[:, sources == column]
        if cells.shape[1] > 1:
            answers = cells.argmax(axis=1)
        else:
            answers = np.searchsorted(np.quantile(cells, [0.2, 0.4, 0.6, 0.8]), cells[:, 0] - 1e-9)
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
    orders, stated = model.orders_, model.one_hot(row[None])[0]
    gaps = (model.one_hot(model.values_) - stated)[:, ~np.isnan(stated)] / orders.scaler.scale[
        ~np.isnan(stated)
    ]
    # A past order's empty cell is as far off as two random orders are.
    distances = np.sqrt(np.nan_to_num(gaps**2, nan=2.0).sum(axis=1) / max(1, gaps.shape[1]))
    nearest = np.argsort(distances, kind="stable")[:count]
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
