"""`IntervalRegressor`: a table in, predictions with intervals out."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from core.errors import InputError, Notice, quoted
from core.estimator import TableEstimator
from core.performance.experiments.aliases import Aliases
from core.performance.experiments.analysis import Analysis, analyse
from core.performance.experiments.experiment import Experiment
from core.performance.preparation.domain import Domain
from core.performance.preparation.inputs import Inputs
from core.performance.preparation.rows import Rows, block_numbers
from core.performance.regression.assessment import Assessment
from core.performance.regression.averaging import MOST_SAMPLED_ROWS
from core.performance.regression.choice import least_squares, plainer_if_as_good, terms_of
from core.performance.regression.forecast import FEWEST_CALIBRATED, Forecast
from core.performance.regression.gaussian_process import GaussianProcess, fit_gaussian_process
from core.performance.regression.latent import Latent
from core.performance.regression.outliers import stray_cells
from core.performance.regression.polynomial import EXACT_FIT, Polynomial, is_exact
from core.performance.regression.published import fit_published
from core.performance.regression.reporting import removed_table, row_notices, total_effects
from core.performance.regression.training import Predictor, Steps, Training
from core.store import stored
from core.study import PRESET, Progress, silent
from core.tables import Schema, as_frame, as_numbers, row_counters
from core.validation import Splitter, one_blas_thread

_FOLDS = 5
_EFFECT_ROWS = 64
_EXPERIMENT_ROWS = 2000
# One whole range beyond the data adds an error of this many times the variable's effect inside it.
_PER_RANGE = 6.0


@stored("performance.regressor")
class IntervalRegressor(RegressorMixin, TableEstimator):
    """Gaussian process regression with prediction intervals.

    The process's mean is the paper's least-squares support vector regression (LSSVR), with its settings found
    by marginal likelihood. A designed experiment is fitted by least squares, unless it is large and the process
    predicts it better. Its `terms` are chosen from the data, or given as in 'Temp; Speed; Temp * Speed; Speed^2',
    and `analysis_` holds its effects.

    Inputs may be numbers, ordered levels or names, with empty cells. After `fit`, `removed_` lists the rows
    left out with their reasons, `variables_` gives each variable's information and effect, and
    `interval_kind_` says how the intervals are made.
    """

    rows_: Rows
    inputs_: Inputs
    predictor_: Predictor
    steps_: Steps
    domain_: Domain
    effects_: np.ndarray
    variation_: float
    removed_: pd.DataFrame

    def __init__(
        self, preset: str = "default", *, remove_outliers: bool = True, terms: str = "", random_state: int = 0
    ) -> None:
        self.preset = preset
        self.remove_outliers = remove_outliers
        self.terms = terms
        self.random_state = random_state

    @classmethod
    def as_published(cls, **settings: Any) -> IntervalRegressor:
        """The paper's method: one RBF width, bootstrap refits and t intervals."""
        return cls("published", **settings)

    def fit(
        self, X: Any, y: Any, groups: Any = None, *, keep: Sequence[int] = (), blocks: Any = None
    ) -> IntervalRegressor:
        """Intervals are calibrated for new `groups`, if given. Rows at the positions in `keep` are never removed.

        `blocks` names each run's day or batch, whose shifts an experiment's analysis then allows for.
        """
        table = as_frame(X)
        if np.asarray(y).squeeze().shape != (len(table),) and len(table) != 1:
            raise InputError(
                f"There are {len(table):,} rows, so y needs {len(table):,} numbers, one per row."
            )
        response = y if isinstance(y, pd.Series) else pd.Series(np.asarray(y).ravel(), name="y")
        described = Schema.infer(table)
        counters = row_counters(table, described, response)
        schema = described.without({"counters": counters}).usable()
        values = schema.encode(table).values
        splitter, name = Splitter.of(values, groups), "y" if response.name is None else str(response.name)
        self.fit_encoded(
            Rows(
                schema,
                values,
                name,
                as_numbers(response),
                splitter.units,
                None,
                tuple(keep),
                block_numbers(blocks, len(table)),
            )
        )
        self._note_columns(table.columns)
        self.notices_ += tuple(described.left_out())
        if counters:
            text = f"Not used as inputs (they only number the rows): {quoted(counters)}."
            self.notices_ += (Notice("row_counters", text, "info"),)
        return self

    @one_blas_thread()
    def fit_encoded(self, data: Rows, progress: Progress = silent) -> IntervalRegressor:
        """`fit` for rows that are already encoded."""
        schema, values, response = data.schema, data.values, data.response
        PRESET.check(self.preset)
        seed = (
            int(np.random.default_rng().integers(2**31)) if self.random_state is None else self.random_state
        )
        rows, twins = data.distinct(seed)
        protected = np.isin(rows, twins[list(data.keep)])
        stray = np.zeros((len(rows), len(schema.columns)), dtype=bool)
        if self.remove_outliers and self.preset == "default" and len(rows) > FEWEST_CALIBRATED + 5:
            numeric = np.flatnonzero([not column.levels for column in schema.columns])
            stray[:, numeric] = (
                stray_cells(values[np.ix_(rows, numeric)], response[rows]) & ~protected[:, None]
            )
        sound = ~stray.any(axis=1)
        reasons = {
            row: f"'{schema.names[at]}' is {schema.columns[at].show(values[row, at])}, far from every other row"
            for row, at in zip(rows[~sound], stray[~sound].argmax(axis=1), strict=True)
        }
        rows, protected = rows[sound], protected[sound]

        self.rows_, self.schema_, self.inputs_ = data, schema, Inputs.of(schema, values[rows])
        self._note_columns(schema.names)
        inputs, gaps = self.inputs_(values[rows])
        # Replicates with equal readings add to a t interval's degrees of freedom, but give nothing to calibrate on.
        first = rows[:_EXPERIMENT_ROWS]
        small = len(np.unique(np.c_[inputs[: len(first)], response[first]], axis=0)) < FEWEST_CALIBRATED
        if self.terms.strip() or (small and self._experiment(rows).is_designed):
            self.predictor_, self.steps_ = least_squares(self._experiment(rows), self.terms)
        else:
            folds = data.splitter.take(rows).folds(_FOLDS, random_state=seed)
            training = Training(inputs, self.inputs_.owners, gaps, response[rows], protected, folds)
            recipe = fit_gaussian_process if self.preset == "default" or small else fit_published
            self.predictor_, self.steps_ = recipe(training, self.remove_outliers, seed, progress)
        if isinstance(self.predictor_, GaussianProcess) and len(rows) <= MOST_SAMPLED_ROWS:
            experiment = self._experiment(rows[~self.steps_.rows["removed"]])
            self.predictor_, self.steps_ = plainer_if_as_good(experiment, self.predictor_, self.steps_)
        self.steps_.rows.index = pd.Index(rows, name="position")

        kept = ~self.steps_.rows["removed"].to_numpy()
        if reasons or not kept.all():
            self.schema_ = data.described_by(rows[kept])
        self.domain_ = Domain.of(inputs[kept], holes=not (small or self.is_small_experiment))
        self.effects_ = total_effects(
            self.predictor_,
            self.steps_,
            self.inputs_.owners,
            inputs[kept][:_EFFECT_ROWS],
            gaps[kept][:_EFFECT_ROWS],
        )
        self.variation_ = float(self.predictor_.scale.forward(response[rows[kept]]).std())
        for cached in ("_aliases", "_fits_exactly", "_latent", "_analysis", "_measured"):
            self.__dict__.pop(cached, None)
        self.n_rows_ = int(np.isfinite(response).sum())
        self.removed_ = removed_table(self.steps_, self.expected, reasons, data, twins)
        self.notices_ = (*row_notices(self.removed_, response, twins), *self.caveats)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The predicted response for each row."""
        return self.expected(self._encoded(X))

    def predict_interval(self, X: Any, level: float = 0.95) -> np.ndarray:
        """(rows, 2): bounds that hold a new measurement with probability `level`."""
        return self.assess(self._encoded(X)).forecast.interval(level)

    def extrapolates(self, X: Any) -> np.ndarray:
        """Whether each row lies outside the data, or where an experiment's runs leave the answer open."""
        return self.assess(self._encoded(X)).extrapolation

    def extrapolation_reasons(self, X: Any) -> list[str]:
        """Why each row `extrapolates`, or ''."""
        return [text.strip() for text in self.assess(self._encoded(X)).reasons()]

    def expected(self, values: np.ndarray) -> np.ndarray:
        """`predict` for encoded rows."""
        return self.predictor_.scale.back(self.predictor_.centre(*self.inputs_(values)))

    @one_blas_thread()
    def assess(self, values: np.ndarray) -> Assessment:
        """The forecast for encoded rows, widened where they leave the data or lack a value."""
        predictor, owners = self.predictor_, self.inputs_.owners
        inputs, gaps = self.inputs_(values)
        forecast = Forecast(*predictor.predict(inputs, gaps), predictor.errors, predictor.scale)
        empty = np.isnan(values)
        beyond = self.domain_.beyond_range(inputs) @ (owners[:, None] == np.arange(values.shape[1])) * ~empty
        jointly = self.domain_.beyond_jointly(inputs)

        # No row shows what happens outside, so the widening is a rule of thumb. It starts gently, as a
        # sample's range falls short of the true one, and the more so the fewer its rows.
        eased = beyond**2 / (beyond + 0.05 + 8 / len(self.steps_.rows))
        distance = np.linalg.norm(beyond, axis=1)
        if isinstance(predictor, GaussianProcess) and predictor.is_averaged:
            # Its slopes' own uncertainty already grows with distance.
            eased, distance = np.log1p(eased), 0 * distance
        variance = ((_PER_RANGE * self.effects_ * eased) ** 2).sum(axis=1) + (self.variation_ * jointly) ** 2
        learned = self.inputs_.often_empty & isinstance(predictor, GaussianProcess)
        variance += (empty & ~learned) @ self.effects_**2
        factor = 1 + np.minimum(distance + jointly, 10)

        doubt = self._aliases.doubt(inputs, empty[:, owners])
        aliased = doubt.material
        # The doubt is about the largest error, so a 90% interval should reach a little beyond it.
        variance += np.where(aliased.any(axis=1), doubt.size**2 / 2, 0)
        forecast = forecast.widened(factor, np.sqrt(variance))
        return Assessment(forecast, beyond > 0, jointly, aliased, self._aliases, self.schema_, self._measured)

    def separable(self, values: np.ndarray, count: int) -> np.ndarray:
        """For designs that each take `count` values in turn: whether the runs show the mean change to each."""
        doubt = self._aliases.doubt(self.inputs_(values)[0], np.isnan(values)[:, self.inputs_.owners])
        return doubt.contrasts(count).material.sum(axis=1) == 0

    @cached_property
    def _measured(self) -> tuple[float, float]:
        response = self.rows_.response[self._sound_rows]
        return float(response.min()), float(response.max())

    @cached_property
    def _aliases(self) -> Aliases:
        rows = self._sound_rows[:_EXPERIMENT_ROWS]
        values, predictor = self.rows_.values[rows], self.predictor_

        def usual_error() -> float:
            spread = np.median(predictor.predict(*self.inputs_(values[:_EFFECT_ROWS]))[1])
            return float(spread * predictor.errors.multiplier(0.68))

        return Aliases.of(
            self.inputs_, values, predictor.scale.forward(self.rows_.response[rows]), usual_error
        )

    @property
    def _sound_rows(self) -> np.ndarray:
        """The positions of the rows that were fitted, in random order."""
        return self.steps_.rows.index[~self.steps_.rows["removed"]].to_numpy()

    def _experiment(self, rows: np.ndarray) -> Experiment:
        runs = self.rows_.take(rows)
        return Experiment.of(self.inputs_, runs.values, runs.response, runs.blocks)

    @property
    def analysis_(self) -> Analysis | None:
        """Effects, aliases, lack of fit and residuals; None unless it is a designed experiment or has `terms`."""
        return self._analysis

    @cached_property
    @one_blas_thread()
    def _analysis(self) -> Analysis | None:
        rows = self._sound_rows
        if len(rows) > _EXPERIMENT_ROWS and not self.terms.strip():
            return None
        experiment = self._experiment(rows)
        if not (experiment.is_designed or self.terms.strip()):
            return None
        return analyse(experiment, terms_of(experiment, self.terms), rows)

    @property
    def latent(self) -> Latent:
        """The response without noise as a Gaussian process: the fit's own, or a quick one beside another fit."""
        return self._latent

    @cached_property
    def _latent(self) -> Latent:
        values, response = self.rows_.values[self._sound_rows], self.rows_.response[self._sound_rows]
        if isinstance(self.predictor_, GaussianProcess):
            return Latent.of(self.inputs_, self.predictor_, values, response)
        return Latent.fit(self.rows_.schema, values, response, self.random_state or 0)

    @property
    def interval_kind_(self) -> str:
        return self.predictor_.kind

    @property
    def is_small_experiment(self) -> bool:
        return isinstance(self.predictor_, Polynomial)

    @property
    def sound_responses(self) -> np.ndarray:
        """Each row's response, or NaN where the row was removed."""
        removed = np.isin(np.arange(len(self.rows_.response)), self.removed_.index)
        return np.where(removed, np.nan, self.rows_.response)

    @property
    def variables_(self) -> pd.DataFrame:
        """Per variable: mutual `information` in nats, `effect` in response deviations, and whether it is `used`."""
        information = self.steps_.information if len(self.steps_.information) else np.nan
        columns = {
            "information": information,
            "effect": self.effects_ / self.variation_,
            "used": self.steps_.used,
        }
        return pd.DataFrame(columns, index=pd.Index(self.schema_.names, name="variable"))

    @property
    def caveats(self) -> list[Notice]:
        """What every interval of this fit must be read with."""
        few = f"Fewer than {FEWEST_CALIBRATED} distinct rows cannot calibrate an interval. "
        if not self.is_small_experiment:
            text = f"{few}This is a {self.interval_kind_}, and holds only if the response is smooth."
            return [Notice("small_experiment", text)] if self.predictor_.errors.sizes is None else []
        is_few = len(self.steps_.rows) < FEWEST_CALIBRATED
        text = (
            f"{few if is_few else ''}This is a {self.interval_kind_} (degrees of freedom: "
            f"{self.predictor_.errors.freedom:.3g}), and holds only if the response has that form."
        )
        exact = [Notice("exact_fit", EXACT_FIT)] if self._fits_exactly else []
        return [Notice("small_experiment", text, "warning" if is_few else "info"), *exact]

    @cached_property
    def _fits_exactly(self) -> bool:
        rows = self._sound_rows[:_EXPERIMENT_ROWS]
        exact = is_exact(self.rows_.response[rows], self.expected(self.rows_.values[rows]))
        return exact and "Lenth" not in self.interval_kind_
