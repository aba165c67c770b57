"""The SVMs together: their masses, and Dempster's rule corrected for what they have in common."""

from dataclasses import dataclass

import numpy as np

from core.chunks import map_chunks
from core.quality.evidence.combination import Combination, combine
from core.quality.fusion.features import ROWS_AT_ONCE, Features
from core.quality.fusion.held_out import HeldOut, typical_runs
from core.quality.fusion.sources import Source, Training, fit_source
from core.store import stored
from core.study import Progress, part_of, silent
from core.tables import Schema
from core.validation import Splitter

_LARGEST_EXPONENT = 3.0
# Penalties, in units of log likelihood, that a few dozen runs cannot overrule but a thousand can.
_PULL_TO_EQUAL, _PULL_TO_AVERAGE = 10.0, 1.0


@dataclass(frozen=True)
class Recipe:
    """The settings that decide what is fitted, as opposed to what is accepted."""

    published: bool = False
    polynomial: bool = False
    particles: int = 6
    iterations: int = 5
    random_state: int | None = 0


@stored("quality.ensemble")
@dataclass(frozen=True)
class Ensemble:
    features: Features
    sources: tuple[Source, ...]
    exponents: np.ndarray
    """The power to which each source's masses are raised. All ones is plain Dempster."""

    @classmethod
    def fit(
        cls,
        readings: np.ndarray,
        schema: Schema,
        y: np.ndarray,
        splitter: Splitter,
        recipe: Recipe,
        progress: Progress = silent,
    ) -> tuple["Ensemble", HeldOut]:
        """Everything is learned from these runs alone. Every grade number from 0 up must be present."""
        progress(0, "Screening and scaling the sensors")
        features = Features.fit(readings, schema, published=recipe.published)
        inputs = map_chunks(features, readings, ROWS_AT_ONCE)
        training = Training.of(inputs, y, splitter, recipe.random_state)
        names = ["RBF", "Linear", "Sigmoid", *(["Polynomial"] if recipe.polynomial else [])]
        swarm = None if recipe.published else (recipe.particles, recipe.iterations)
        fitted = [
            fit_source(name, training, swarm, part_of(progress, at / len(names), (at + 1) / len(names)))
            for at, name in enumerate(names)
        ]
        rows, source_masses = training.held_out, np.stack([masses for _, masses in fitted], axis=1)
        counts, exponents = np.bincount(y), np.ones(len(names))
        if not recipe.published:
            typical = typical_runs(y[rows], counts)
            exponents = fit_exponents(source_masses[typical], y[rows][typical])
        masses = fuse(source_masses, exponents)
        held_out = HeldOut(rows, y[rows], splitter.units[rows], source_masses, masses, counts)
        return cls(features, tuple(source for source, _ in fitted), exponents), held_out

    @property
    def names(self) -> list[str]:
        return [source.name for source in self.sources]

    def source_masses(self, readings: np.ndarray) -> np.ndarray:
        """(runs, sources, grades)"""

        def masses(chunk: np.ndarray) -> np.ndarray:
            features = self.features(chunk)
            return np.stack([source.classifier.predict_proba(features) for source in self.sources], axis=1)

        return map_chunks(masses, readings, ROWS_AT_ONCE)


def dempster(source_masses: np.ndarray) -> Combination:
    """Dempster's rule where all mass lies on single grades."""
    return combine(source_masses, range(source_masses.shape[2]))


def fuse(source_masses: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Dempster's rule on masses raised to their source's exponent: (runs, grades)."""
    raised = source_masses ** exponents[:, None]
    return dempster(raised / raised.sum(axis=2, keepdims=True)).masses


def fit_exponents(source_masses: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The exponents with the least log loss on held-out masses.

    Dempster's rule multiplies masses, which counts evidence that the SVMs share once for each of them.
    Exponents that sum to one count it once, and are where a small table stays.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    runs, sources, count = source_masses.shape
    logs = np.log(source_masses)
    # Half a run's worth of doubt: a table without a single error does not prove that there will be none.
    doubt = 0.5 / runs
    targets = np.eye(count)[y] * (1 - doubt) + doubt / count

    def loss(exponents: np.ndarray) -> tuple[float, np.ndarray]:
        fused = log_softmax(exponents @ logs, axis=1)
        apart, excess = exponents - exponents.mean(), exponents.sum() - 1
        value = -np.sum(targets * fused) + _PULL_TO_EQUAL * apart @ apart + _PULL_TO_AVERAGE * excess**2
        slope = np.einsum("rsg,rg->s", logs, np.exp(fused) - targets)
        return value, slope + 2 * _PULL_TO_EQUAL * apart + 2 * _PULL_TO_AVERAGE * excess

    # The lower bound keeps the winner of a hopeless table at its commonest grade rather than at a tie.
    bounds = [(0.01, _LARGEST_EXPONENT)] * sources
    return minimize(loss, np.full(sources, 1 / sources), jac=True, bounds=bounds, method="L-BFGS-B").x
