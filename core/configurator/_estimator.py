"""The scikit-learn classifier."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.configurator._orders import PastOrders
from core.configurator._spaces import Space, importance_by_fold, on_components, ranked, weighted
from core.configurator._tuning import Candidate, Rows, Tuning, tune
from core.errors import InputError, Notice
from core.estimator import Labelled, TableClassifier, explained_by_class
from core.store import stored
from core.study import Progress, part_of, silent
from core.svm import EXACT_ROWS, SVM, Calibration, Kernel, sharpness
from core.tables import Kind, Schema, as_frame, row_numbers
from core.validation import Splitter

TUNING_ROWS = 2_000
MOST_KEPT_ROWS = 100_000
MOST_EXPANDED_COLUMNS = 5_000
_CELLS_AT_ONCE = 2_000_000


@stored("configurator")
class Configurator(TableClassifier):
    """Recommends a scheme from a customer's requirements. An empty cell is a requirement left unstated.

    `components` is the number of principal components: "auto" lets cross-validation choose, None keeps the
    columns. `search` is a method of `core.swarm`. `published=True` keeps the paper's unscaled inputs, Gaussian
    kernel, bounds and accuracy as the search's goal.
    """

    orders_: PastOrders
    space_: Space
    search_: Tuning
    machine_: SVM
    calibration_: Calibration
    sharpness_: float
    class_shares_: np.ndarray
    importance_: np.ndarray
    values_: np.ndarray
    codes_: np.ndarray
    splitter_: Splitter
    order_names_: np.ndarray
    catalogue_: pd.DataFrame | None

    def __init__(
        self,
        *,
        components: int | str | None = "auto",
        search: str = "qpso",
        particles: int = 6,
        iterations: int = 5,
        folds: int = 5,
        published: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.components = components
        self.search = search
        self.particles = particles
        self.iterations = iterations
        self.folds = folds
        self.published = published
        self.random_state = random_state

    @classmethod
    def as_published(cls, **changes: Any) -> "Configurator":
        """The paper's PCA-QPSO-SVM: two components, 50 particles, 50 iterations and 2-fold accuracy."""
        return cls(components=2, particles=50, iterations=50, folds=2, published=True).set_params(**changes)

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        times: Any = None,
        kinds: Mapping[str, Kind] | None = None,
        progress: Progress = silent,
    ) -> "Configurator":
        """Learn from past orders. Rows that share a value of `groups` are never split between folds."""
        table = as_frame(X)
        data = Labelled.of(table, y, groups, times, kinds, "scheme")
        kept = self.fit_encoded(data.schema, data.values, data.classes, data.codes, data.splitter, progress)
        self._note_columns(table.columns)
        self.order_names_ = (table.index.to_numpy() if table.index.name else row_numbers(table))[
            data.rows[kept]
        ]
        self.notices_ = data.notices
        if self.n_rows_ > EXACT_ROWS:
            text = f"Tuned on {TUNING_ROWS:,} rows, then fitted on all {self.n_rows_:,} with an approximate kernel."
            self.notices_ += (Notice("approximate_kernel", text, "info"),)
        return self

    def fit_encoded(
        self,
        schema: Schema,
        values: np.ndarray,
        classes: np.ndarray,
        codes: np.ndarray,
        splitter: Splitter,
        progress: Progress = silent,
    ) -> np.ndarray:
        """Fit on encoded rows in which every class occurs, and return the numbers of the rows that are kept."""
        self._check_settings(schema)
        progress(0, "Preparing the orders")
        random = np.random.default_rng(self.random_state)
        seed = int(random.integers(2**31))
        wide, sources = schema.expand(values)
        orders, wide = PastOrders.learn(wide, np.bincount(sources)[sources] > 1, random)

        folds = splitter.folds(self.folds, codes, seed)
        some = splitter.sample(TUNING_ROWS, codes, seed)
        rows = Rows(wide[some], codes[some], folds[some], "error" if self.published else "brier")
        candidates, importance = self._candidates(orders, rows, seed)
        share = 0.9 if len(codes) <= TUNING_ROWS else 0.6
        chosen, search = tune(
            candidates, rows, self.search, self.particles, self.iterations, seed, part_of(progress, 0, share)
        )

        progress(share, "Calibrating")
        kernel = Kernel(chosen.space.family, float(chosen.space.gamma(np.array(search.width))))
        if len(codes) <= EXACT_ROWS:
            # The paper's two folds train on half the rows, which would make the probabilities too timid.
            folds = splitter.folds(5, codes, seed) if self.published else folds
            decisions, truth = (
                chosen.decisions(Rows(wide, codes, folds, "brier"), search.cost, search.width),
                codes,
            )
            machine = SVM.fit(kernel, search.cost, chosen.space(wide), codes)
        else:
            machine, held, decisions = SVM.fit_low_rank(
                kernel,
                chosen.space(wide),
                codes,
                splitter.folds(5, codes, seed),
                seed,
                part_of(progress, share, 1),
            )
            truth = codes[held]

        kept = splitter.sample(MOST_KEPT_ROWS, codes, seed)
        self.schema_, self.classes_, self.n_rows_, self.notices_ = schema, classes, len(codes), ()
        self.orders_, self.space_, self.search_, self.machine_ = orders, chosen.space, search, machine
        self.calibration_ = Calibration.fit(decisions, truth)
        self.sharpness_ = sharpness(self.calibration_.probabilities(decisions), truth)
        self.class_shares_, self.importance_ = (
            np.bincount(codes) / len(codes),
            np.bincount(sources, importance),
        )
        self.values_, self.codes_, self.splitter_ = values[kept], codes[kept], splitter.take(kept)
        self.catalogue_ = None
        self.validation_ = self.comparison_ = None
        return kept

    def _check_settings(self, schema: Schema) -> None:
        if self.components not in ("auto", None) and not (
            isinstance(self.components, int) and self.components > 0
        ):
            raise InputError(
                f"components must be 'auto', None or a whole number from 1, not {self.components!r}."
            )
        if self.folds < 2:
            raise InputError(f"Cross-validation needs at least 2 folds, not {self.folds}.")
        width = sum(schema.widths)
        if width > MOST_EXPANDED_COLUMNS:
            raise InputError(
                f"The requirements and their levels come to {width:,} columns; the limit is {MOST_EXPANDED_COLUMNS:,}. "
                "Leave out the named columns with the most levels."
            )

    def _candidates(self, orders: PastOrders, rows: Rows, seed: int) -> tuple[list[Candidate], np.ndarray]:
        """The spaces to choose among, and each expanded column's importance."""
        width = rows.wide.shape[1]
        weights = np.ones(width) if self.published else 1 / orders.scale
        gaussian = Space("Gaussian kernel", "gaussian", orders.centre, weights)
        if self.published or isinstance(self.components, int):
            count = 2 if self.components == "auto" else self.components
            spaces = on_components(gaussian, rows.wide, [count]) if isinstance(count, int) else [gaussian]
            explained = explained_by_class(rows.wide / orders.scale, rows.classes) + 1e-9
            return [Candidate(spaces[0])], explained / explained.sum()
        ranks = ranked(rows.wide)
        by_fold = importance_by_fold(ranks(rows.wide), rows.classes, rows.folds, seed)
        importance = by_fold.mean(axis=0)
        spaces = [gaussian, replace(gaussian, name="Laplacian kernel", family="laplacian"), ranks]
        if self.components == "auto" and width > 2:
            spaces += [
                cut
                for cut in on_components(gaussian, rows.wide, [2, 0.9])
                if len(cut(rows.wide[:1])[0]) < width
            ]
        stretched = [Candidate(weighted(space, importance), space, by_fold) for space in (ranks, gaussian)]
        return [*map(Candidate, spaces), *stretched], importance

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated probabilities, in the order of `classes_`."""
        return self.chances(self._encoded(X))

    def chances(self, values: np.ndarray) -> np.ndarray:
        """Probabilities for encoded rows, averaged over what similar orders said on the unstated requirements."""
        chances = np.tile(self.class_shares_, (len(values), 1))
        unstated = np.isnan(values).mean(axis=1)
        # The more is unstated, the more completions the average needs.
        for count, chosen in (
            (1, unstated == 0),
            (16, (unstated > 0) & (unstated <= 0.25)),
            (96, (unstated > 0.25) & (unstated < 1)),
        ):
            rows = np.flatnonzero(chosen)
            step = max(
                1, _CELLS_AT_ONCE // (count * max(len(self.orders_.centre), len(self.machine_.intercepts)))
            )
            for start in range(0, len(rows), step):
                some = rows[start : start + step]
                wide = self.schema_.expand(values[some])[0]
                if count == 1:
                    chances[some] = self.complete_chances(wide)
                else:
                    completed, weights = self.orders_.completions(wide, count)
                    each = self.complete_chances(completed.reshape(-1, wide.shape[1])).reshape(
                        *weights.shape, -1
                    )
                    chances[some] = np.einsum("rd,rdc->rc", weights, each)
        return chances

    def complete_chances(self, wide: np.ndarray) -> np.ndarray:
        """Probabilities for expanded rows without empty cells."""
        chances = (
            self.calibration_.probabilities(self.machine_.decisions(self.space_(wide))) ** self.sharpness_
        )
        # As if two more orders had been surprises: a hundred rows cannot vouch for 99.9%.
        return (self.n_rows_ * chances / chances.sum(axis=1, keepdims=True) + 2 / chances.shape[1]) / (
            self.n_rows_ + 2
        )
