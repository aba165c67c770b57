"""The scikit-learn classifier."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from core.chunks import chunks
from core.configurator.orders.past import PastOrders
from core.configurator.schemes.catalogue import contents, read_catalogue
from core.configurator.schemes.options import Options
from core.configurator.schemes.pricing import estimated
from core.configurator.schemes.terms import Terms
from core.errors import InputError, Notice
from core.estimator import Labelled, TableClassifier, explained_by_class
from core.prices import PriceList, read_prices
from core.rules import Rules, read_rules
from core.store import stored
from core.study import PRESET, Progress, silent
from core.svm import EXACT_ROWS, TUNING_ROWS, SearchSettings, TunedSVM, Tuning
from core.tables import Kind, Schema, as_frame, row_numbers
from core.validation import Splitter

MOST_KEPT_ROWS = 100_000
MOST_EXPANDED_COLUMNS = 5_000
MOST_COMPLETIONS = 96
_CELLS_AT_ONCE = 2_000_000
_PRESETS = {
    "default": SearchSettings(),
    "published": SearchSettings(
        particles=50, iterations=50, folds=2, loss="error", components=2, bounds=((0.01, 15.0), (0.01, 15.0))
    ),
}
# Worked out when first needed, and kept apart because a fitted model is never changed.
_options: "WeakKeyDictionary[Configurator, Options]" = WeakKeyDictionary()
_terms: "WeakKeyDictionary[Configurator, Terms]" = WeakKeyDictionary()


def completions_for(unstated: np.ndarray) -> np.ndarray:
    """How many similar orders complete a row, by the share of it that is unstated: the more, the more."""
    return np.select([unstated == 0, unstated <= 0.25], [1, 16], MOST_COMPLETIONS)


@stored("configurator")
class Configurator(TableClassifier):
    """Recommends a scheme from a customer's requirements. An empty cell is a requirement left unstated.

    `preset="published"` is the paper's PCA-QPSO-SVM: unscaled inputs, two components, a Gaussian kernel, and 50
    particles for 50 iterations on 2-fold accuracy. `particles`, `iterations` and `folds` replace the preset's own.
    `components` is the number of principal components: "auto" leaves it to the preset, None keeps the columns.
    `search` is a method of `core.swarm`.
    """

    orders_: PastOrders
    svm_: TunedSVM
    class_shares_: np.ndarray
    importance_: np.ndarray
    values_: np.ndarray
    """The kept orders, encoded."""
    y_: np.ndarray
    """Their class numbers."""
    splitter_: Splitter
    order_names_: np.ndarray
    catalogue_: pd.DataFrame | None
    target_: str
    """What the column of schemes is called."""
    rules_: Rules
    prices_: PriceList
    estimates_: PriceList
    """The schemes' prices as the orders' totals tell them. They are only on offer."""

    def __init__(
        self,
        *,
        preset: str = "default",
        components: int | str | None = "auto",
        search: str = "qpso",
        particles: int | None = None,
        iterations: int | None = None,
        folds: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.preset = preset
        self.components = components
        self.search = search
        self.particles = particles
        self.iterations = iterations
        self.folds = folds
        self.random_state = random_state

    @classmethod
    def as_published(cls, **settings: Any) -> Self:
        """The paper's method."""
        return cls(preset="published", **settings)

    @property
    def search_(self) -> Tuning:
        """What the search for C and σ did."""
        return self.svm_.tuning

    def search_settings(self) -> SearchSettings:
        """The preset's settings, with those given in their place."""
        PRESET.check(self.preset)
        if self.components not in ("auto", None) and not (
            isinstance(self.components, int) and self.components > 0
        ):
            raise InputError(
                f"components must be 'auto', None or a whole number from 1, not {self.components!r}."
            )
        if self.folds is not None and self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        sizes = {"particles": self.particles, "iterations": self.iterations, "folds": self.folds}
        given: dict[str, Any] = {name: size for name, size in sizes.items() if size is not None}
        if self.components != "auto":
            given["components"] = self.components
        return replace(_PRESETS[self.preset], method=self.search, **given)

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        catalogue: pd.DataFrame | None = None,
        totals: Any = None,
        kinds: Mapping[str, Kind] | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Learn from past orders. Rows that share a value of `groups` are never split between folds.

        `catalogue` names each scheme's modules, and `totals` are what the orders cost.
        """
        table = as_frame(X)
        data = Labelled.of(table, y, groups, times, kinds, "scheme")
        parts, notices = (None, []) if catalogue is None else read_catalogue(catalogue, list(data.classes))
        self.fit_encoded(data.schema, data.values, data.y, data.splitter, progress)
        if self.n_rows_ > EXACT_ROWS:
            text = f"Tuned on {TUNING_ROWS:,} rows, then fitted on all {self.n_rows_:,} with an approximate kernel."
            notices.append(Notice("approximate_kernel", text, "info"))

        kept = data.splitter.sample(MOST_KEPT_ROWS, data.y, self.random_state)
        names = table.index.to_numpy() if table.index.name else row_numbers(table)
        self._note_columns(table.columns)
        self.values_, self.y_, self.splitter_ = data.values[kept], data.y[kept], data.splitter.take(kept)
        self.classes_, self.order_names_, self.catalogue_ = data.classes, names[data.rows[kept]], parts
        self.target_ = y.name if isinstance(y, pd.Series) and isinstance(y.name, str) and y.name else "Scheme"
        self.rules_, self.prices_, self.estimates_ = Rules(), PriceList(), PriceList()
        self.notices_ = (*data.notices, *notices)
        for worked_out in (_options, _terms):
            worked_out.pop(self, None)
        if totals is not None:
            self.estimates_ = estimated(self.options, data.y, pd.Series(totals).iloc[data.rows])
        return self

    @property
    def options(self) -> Options:
        """The schemes, their parts, and the names by which rules and prices know them."""
        if self not in _options:
            parts = contents(self.catalogue_, len(self.classes_))
            _options[self] = Options(self.target_, self.class_names, parts, self.schema_)
        return _options[self]

    @property
    def terms(self) -> Terms:
        """The rules and prices, ready to answer."""
        if self not in _terms:
            _terms[self] = Terms(self.options, self.schema_, self.rules_, self.prices_)
        return _terms[self]

    def with_rules(self, table: pd.DataFrame) -> Self:
        """A copy under the rules in a table with the columns Node, Option, Rule, Other node and Other option."""
        return self.with_terms(read_rules(table, self.options.for_rules), self.prices_)

    def with_prices(self, table: pd.DataFrame) -> Self:
        """A copy with the prices in a table with the columns Node, Option and Price."""
        return self.with_terms(self.rules_, read_prices(table, self.options.for_prices))

    def with_terms(self, rules: Rules, prices: PriceList) -> Self:
        """A cheap copy under other rules and prices, which are spelled as in `options`."""
        if (rules, prices) == (self.rules_, self.prices_):
            return self
        other, outdated = copy(self), self.terms.notices()
        _options[other], other.rules_, other.prices_ = self.options, rules, prices
        other.notices_ = (*(own for own in self.notices_ if own not in outdated), *other.terms.notices())
        return other

    def fit_encoded(
        self,
        schema: Schema,
        values: np.ndarray,
        y: np.ndarray,
        splitter: Splitter,
        progress: Progress = silent,
    ) -> Self:
        """Fit what `probabilities` needs, on encoded rows in which every class number occurs."""
        settings = self.search_settings()
        if (width := sum(schema.widths)) > MOST_EXPANDED_COLUMNS:
            raise InputError(
                f"The requirements and their levels come to {width:,} columns; the limit is {MOST_EXPANDED_COLUMNS:,}. "
                "Leave out the named columns with the most levels."
            )
        progress(0, "Preparing the orders")
        random = np.random.default_rng(self.random_state)
        seed = int(random.integers(2**31))
        X, sources = schema.expand(values)
        orders, X = PastOrders.learn(X, np.bincount(sources)[sources] > 1, random)
        scaler = replace(orders.scaler, scale=np.ones(width)) if self.preset == "published" else orders.scaler
        svm = TunedSVM.fit(X, y, scaler, splitter, settings, seed, progress)

        importance = svm.importance
        if importance is None:
            some = splitter.sample(TUNING_ROWS, y, seed)
            importance = explained_by_class(orders.scaler(X[some]), y[some]) + 1e-9
        self.schema_, self.n_rows_, self.orders_, self.svm_ = schema, len(y), orders, svm
        self.class_shares_ = np.bincount(y) / len(y)
        self.importance_ = np.bincount(sources, importance / importance.sum())
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, in the order of `classes_`. A scheme that the rules forbid has none."""
        probabilities = self.probabilities(values := self._encoded(X))
        return self.terms.conditioned(probabilities, values)[1] if self.rules_ else probabilities

    def predict(self, X: Any) -> np.ndarray:
        """The most probable scheme that the rules allow."""
        probabilities = self.predict_proba(X)
        if (stuck := ~probabilities.any(axis=1)).any():
            raise InputError(f"The rules leave no scheme for row {stuck.argmax() + 1}. Change a requirement.")
        return self.classes_[probabilities.argmax(axis=1)]

    def probabilities(self, values: np.ndarray) -> np.ndarray:
        """For encoded rows, whatever the rules, averaged over what similar orders said on what is unstated."""
        probabilities = np.tile(self.class_shares_, (len(values), 1))
        unstated = np.isnan(values).mean(axis=1)
        widest = max(len(self.orders_.scaler.centre), len(self.svm_.classifier.svm.intercepts))
        counts = completions_for(unstated)
        for count in np.unique(counts):
            rows = np.flatnonzero((counts == count) & (unstated < 1))
            for chunk in chunks(len(rows), _CELLS_AT_ONCE // (count * widest)):
                probabilities[rows[chunk]] = self._averaged(self.one_hot(values[rows[chunk]]), count)
        return probabilities

    def _averaged(self, X: np.ndarray, completions: int) -> np.ndarray:
        if completions == 1:
            return self.complete_probabilities(X)
        completed, weights = self.orders_.completions(X, completions)
        each = self.complete_probabilities(completed.reshape(-1, X.shape[1]))
        return np.einsum("rd,rdc->rc", weights, each.reshape(*weights.shape, -1))

    def complete_probabilities(self, X: np.ndarray) -> np.ndarray:
        """Probabilities for one-hot rows without empty cells."""
        # As if two more orders had been surprises: a hundred rows cannot vouch for 99.9%.
        surprises = 2 / len(self.class_shares_)
        return (self.n_rows_ * self.svm_.predict_proba(X) + surprises) / (self.n_rows_ + 2)

    def one_hot(self, values: np.ndarray) -> np.ndarray:
        """Encoded rows with a column for each level of a named requirement."""
        return self.schema_.expand(values)[0]
