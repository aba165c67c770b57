"""From a run's readings to the sources' inputs: screening, scaling and principal components."""

from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.preprocessing import Scaler
from core.store import stored
from core.tables import Schema

ROWS_AT_ONCE = 20_000
_MOST_ROWS = 20_000  # Enough to settle medians and components.
_MOST_LEVELS = 30
_MOST_COMPONENTS = 300
_VARIANCE_KEPT = 0.999
_PUBLISHED_SHARE = 57 / 86  # The paper keeps 57 components of 86 features, and gives no rule.
_FARTHEST = 50.0  # Beyond this many deviations a reading is a fault code such as 9999, not a measurement.


@stored("quality.scaling")
@dataclass(frozen=True)
class Scaling:
    """One input for each varying number or ordered column, and one for each common level of a named column."""

    columns: np.ndarray
    levels: np.ndarray
    """The level that each input indicates, or -1 where it is the column's value."""
    scaler: Scaler
    """A level's centre is its share of the runs."""

    @classmethod
    def fit(cls, readings: np.ndarray, schema: Schema) -> "Scaling":
        inputs = []
        for at, column in enumerate(schema.columns):
            cells = readings[~np.isnan(readings[:, at]), at]
            if len(cells) == 0 or cells.min() == cells.max():
                continue
            if column.kind == "named":
                counts = np.bincount(cells.astype(int))
                common = np.argsort(-counts, kind="stable")[:_MOST_LEVELS]
                inputs += [(at, level, counts[level] / len(cells), 1.0) for level in common if counts[level]]
            else:
                robust = Scaler.robust(cells)
                inputs.append((at, -1, float(robust.centre), float(robust.scale)))
        if not inputs:
            raise InputError(
                "No sensor varies from run to run, so there is nothing to grade by. Add sensors."
            )
        columns, levels, centre, scale = map(np.array, zip(*inputs, strict=True))
        return cls(columns, levels, Scaler(centre, scale))

    def deviations(self, readings: np.ndarray) -> np.ndarray:
        """How far each input lies from its centre, in robust standard deviations. NaN where unread."""
        inputs = readings[:, self.columns]
        named = self.levels >= 0
        inputs[:, named] = np.where(
            np.isnan(inputs[:, named]), np.nan, inputs[:, named] == self.levels[named]
        )
        return self.scaler(inputs)

    def softened(self, readings: np.ndarray) -> np.ndarray:
        """Deviations with their tails drawn in, so that one wild sensor cannot outvote the others."""
        return np.arcsinh(self.deviations(readings).clip(-_FARTHEST, _FARTHEST))


@stored("quality.features")
@dataclass(frozen=True)
class Features:
    """Scaled inputs times `projection`, plus `offset`. An empty reading counts as a typical one."""

    scaling: Scaling
    published: bool
    projection: np.ndarray
    offset: np.ndarray
    variance_shares: np.ndarray

    @classmethod
    def fit(cls, readings: np.ndarray, schema: Schema, *, published: bool) -> "Features":
        from sklearn.decomposition import PCA  # Answering from a saved model should not wait for this import.

        if len(readings) > _MOST_ROWS:
            readings = readings[np.random.default_rng(0).choice(len(readings), _MOST_ROWS, replace=False)]
        scaling = Scaling.fit(readings, schema)
        inputs = _inputs(scaling, readings, published)
        weights = np.ones(inputs.shape[1])
        if not published:
            weights = np.divide(1, inputs.std(axis=0), out=weights, where=scaling.levels < 0)
        pca = PCA(min(_MOST_COMPONENTS, *inputs.shape), random_state=0).fit(inputs * weights)
        shares = pca.explained_variance_ratio_
        if published:
            rank = int(np.sum(shares > 1e-14))
            kept = min(rank, int(np.ceil(_PUBLISHED_SHARE * inputs.shape[1])))
        else:
            kept = int(np.searchsorted(np.cumsum(shares), _VARIANCE_KEPT)) + 1
        projection = weights[:, None] * pca.components_[:kept].T
        scores = inputs @ projection
        # By default the mean squared length is one, so that one range of C and γ suits every table.
        origin, unit = (
            (scores.min(axis=0), np.ptp(scores, axis=0))
            if published
            else (scores.mean(axis=0), np.sqrt(scores.var(axis=0).sum()))
        )
        return cls(scaling, published, projection / unit, -origin / unit, shares)

    def __call__(self, readings: np.ndarray) -> np.ndarray:
        return self.components(self.inputs(readings))

    def inputs(self, readings: np.ndarray) -> np.ndarray:
        """The sensors, scaled and complete."""
        return _inputs(self.scaling, readings, self.published)

    def components(self, inputs: np.ndarray) -> np.ndarray:
        scores = inputs @ self.projection + self.offset
        return scores.clip(0, 1) if self.published else scores


def _inputs(scaling: Scaling, readings: np.ndarray, published: bool) -> np.ndarray:
    # The paper runs PCA on the readings in their own units.
    inputs = scaling.deviations(readings) * scaling.scaler.scale if published else scaling.softened(readings)
    return np.nan_to_num(inputs, copy=False).clip(-1e100, 1e100)  # Their squares must stay finite.
