"""The recommendation. Page, tabs, batch, report and HTTP all draw it from `recommend_rows`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.configurator.model import Configurator
from core.configurator.orders.explanation import by_influence, typical_orders
from core.errors import Notice
from core.paths import SAMPLES
from core.preprocessing import Ranges
from core.tables import read_table
from core.validation import percent

CASE = SAMPLES / "air_conditioning"
_UNLIKE = "This customer is unlike every past order, so the recommendation is a guess. "
# A value this far past the range, as a share of the range, is news to the model.
_RANGE_SLACK = 0.1
_CLEAR_LEAD = 0.15
# As many as a page shows at first: what is out of sight stays unstated.
_MOST_PRESET = 30


@dataclass(frozen=True)
class Recommendations:
    """The answers for some customers, who are on the first axis of every array."""

    probabilities: np.ndarray
    ranking: np.ndarray
    """Class numbers, likeliest first."""
    unstated: np.ndarray
    cautions: np.ndarray
    """Why the answer should not be trusted; '' for most."""


@dataclass(frozen=True)
class Recommendation:
    """The answer for one customer. The schemes are in order, likeliest first."""

    ranking: np.ndarray
    """Their class numbers."""
    schemes: list[str]
    probabilities: np.ndarray
    stated: int
    unstated: int
    notices: tuple[Notice, ...]

    @property
    def headline(self) -> str:
        first, second = self.probabilities[:2]
        verdict = "fits best" if first - second >= _CLEAR_LEAD else "leads narrowly"
        return f"{self.schemes[0]} {verdict}: {percent(first)} likely"

    @property
    def detail(self) -> str:
        text = f"Runner-up: {self.schemes[1]}, {percent(self.probabilities[1])}."
        if self.stated and self.unstated:
            text += f" {self.unstated} unstated, averaged over similar past orders."
        return text

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame({"Scheme": self.schemes, "Probability": self.probabilities})


def recommend_rows(model: Configurator, values: np.ndarray) -> Recommendations:
    """The answers for encoded rows, in which NaN is unstated."""
    probabilities = model.probabilities(values)
    ranking = np.argsort(-probabilities, axis=1, kind="stable")
    return Recommendations(probabilities, ranking, np.isnan(values).sum(axis=1), _cautions(model, values))


def recommend(model: Configurator, row: np.ndarray) -> Recommendation:
    """`recommend_rows` for one row."""
    found, names = recommend_rows(model, row[None]), model.class_names
    ranking, unstated, caution = found.ranking[0], int(found.unstated[0]), found.cautions[0].strip()
    return Recommendation(
        ranking=ranking,
        schemes=[names[number] for number in ranking],
        probabilities=found.probabilities[0, ranking],
        stated=len(row) - unstated,
        unstated=unstated,
        notices=(Notice("caution", caution),) if caution else (),
    )


def answer_table(model: Configurator, rows: pd.DataFrame) -> pd.DataFrame:
    """`recommend_rows` for a table, as a batch and HTTP give it."""
    encoded = model.schema_.encode(rows)
    found = recommend_rows(model, encoded.values)
    first, second = found.ranking[:, :2].T
    each = np.arange(len(rows))
    answers = {
        "prediction": model.classes_[first],
        "probability": found.probabilities[each, first].round(4),
        "runner_up": model.classes_[second],
        "runner_up_probability": found.probabilities[each, second].round(4),
        "unstated": found.unstated,
        "notices": [note.strip() for note in encoded.notices + found.cautions],
    }
    return pd.DataFrame(answers, index=rows.index)


def _cautions(model: Configurator, values: np.ndarray) -> np.ndarray:
    orders, columns = model.orders_, model.schema_.columns
    notes = np.where(orders.known.is_novel(orders.scaler(model.one_hot(values))), _UNLIKE, "").astype(object)
    ranges = Ranges(*np.array([(column.low, column.high) for column in columns]).T)
    outside = ranges.widened(_RANGE_SLACK).outside(values)
    for at in np.flatnonzero(outside.any(axis=0)):
        column = columns[at]
        notes[outside[:, at]] += (
            f"'{column.name}' lies outside past orders ({column.show(column.low)} to {column.show(column.high)}). "
        )
    notes[np.isnan(values).all(axis=1)] = "No requirement is stated, so this is the best seller. "
    return notes


def example_customers(model: Configurator) -> dict[str, np.ndarray]:
    """Encoded customers to start from. The page and the report open on the first."""
    found, customers = {}, read_table(CASE / "customers.csv")
    if customers.columns[1:].tolist() == model.schema_.names:
        found = dict(zip(customers["Customer"], model.schema_.encode(customers).values, strict=True))
    typical, names = typical_orders(model), model.class_names
    typical[:, by_influence(model)[_MOST_PRESET:]] = np.nan
    for number in np.argsort(-model.class_shares_, kind="stable"):
        found[f"Typical of {names[number]}"] = typical[number]
    return found | {"Nothing stated": np.full(len(model.schema_.columns), np.nan)}
