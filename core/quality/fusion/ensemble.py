"""The sources together: their masses, and Dempster's rule corrected for what they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.chunks import map_chunks
from core.quality.evidence.combination import Combination, combine
from core.quality.fusion.features import ROWS_AT_ONCE, Features
from core.quality.fusion.held_out import HeldOut, held_shares
from core.quality.fusion.sources import Source, Training, fit_source, fit_tuned
from core.quality.fusion.trees import Trees
from core.store import stored
from core.study import Progress, part_of, silent
from core.svm import sharpened
from core.tables import Schema
from core.validation import Splitter

_LARGEST_EXPONENT = 3.0
# Penalties, in units of log likelihood, that a few dozen runs cannot overrule but a thousand can.
_PULL_TO_USUAL, _PULL_TO_AVERAGE = 5.0, 1.0
_LEAST_SAY = 0.05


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
    sources: tuple[Source | Trees, ...]
    exponents: np.ndarray
    """The power to which each source's masses are raised. All ones is plain Dempster."""
    idle: tuple[Source, ...] = ()
    """The paper's SVMs that earned no weight. They are kept only to be shown."""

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
        inputs = map_chunks(features.inputs, readings, ROWS_AT_ONCE)
        training = Training.of(features.components(inputs), y, splitter, recipe.random_state)
        rows, counts = training.held_out, np.bincount(y)
        names = ["RBF", "Linear", "Sigmoid", *(["Polynomial"] if recipe.polynomial else [])]
        swarm = None if recipe.published else (recipe.particles, recipe.iterations)
        end = 0.3 if swarm else 1.0
        papers = [
            fit_source(
                name, training, swarm, part_of(progress, end * at / len(names), end * (at + 1) / len(names))
            )
            for at, name in enumerate(names)
        ]
        fitted: list[tuple[Source | Trees, np.ndarray]] = [*papers]
        if swarm:
            tuned = fit_tuned(inputs, training, swarm, part_of(progress, end, 0.65))
            trees, masses = Trees.fit(
                inputs, y, training.folds, recipe.random_state, part_of(progress, 0.65, 1)
            )
            fitted = [tuned, (trees, masses[rows]), *papers]
        source_masses, exponents = np.stack([masses for _, masses in fitted], axis=1), np.ones(len(fitted))
        if swarm:
            exponents = _earned(source_masses, y[rows], 1 / held_shares(y[rows], counts)[y[rows]])
        heard = np.flatnonzero(exponents)
        idle = tuple(svm for (svm, _), say in zip(papers, exponents[-len(papers) :], strict=True) if not say)
        source_masses, exponents = source_masses[:, heard], exponents[heard]
        held_out = HeldOut(
            rows, y[rows], splitter.units[rows], source_masses, fuse(source_masses, exponents), counts
        )
        return cls(features, tuple(fitted[at][0] for at in heard), exponents, idle), held_out

    @property
    def names(self) -> list[str]:
        return [source.name for source in self.sources]

    @property
    def tried(self) -> list[Source | Trees]:
        """Every source that was fitted, whether or not it has a say."""
        return [*self.sources, *self.idle]

    def source_masses(self, readings: np.ndarray, sources: Sequence[Source | Trees] = ()) -> np.ndarray:
        """(runs, sources, grades), by default for the sources that are fused."""

        def masses(chunk: np.ndarray) -> np.ndarray:
            inputs = self.features.inputs(chunk)
            components = self.features.components(inputs)
            return np.stack([source.masses(inputs, components) for source in sources or self.sources], axis=1)

        return map_chunks(masses, readings, ROWS_AT_ONCE)


def dempster(source_masses: np.ndarray) -> Combination:
    """Dempster's rule where all mass lies on single grades."""
    return combine(source_masses, range(source_masses.shape[2]))


def fuse(source_masses: np.ndarray, exponents: np.ndarray) -> np.ndarray:
    """Dempster's rule on masses raised to their source's exponent: (runs, grades)."""
    return dempster(sharpened(source_masses, exponents[:, None])).masses


def _earned(source_masses: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Exponents that start from the first two sources in equal parts. Any other must earn a say, or gets 0."""
    usual = np.r_[0.5, 0.5, np.zeros(source_masses.shape[1] - 2)]
    heard = (fit_exponents(source_masses, y, usual, weights) >= _LEAST_SAY) | (usual > 0)
    exponents = np.zeros(len(usual))
    exponents[heard] = fit_exponents(source_masses[:, heard], y, usual[heard], weights)
    return exponents


def fit_exponents(
    source_masses: np.ndarray, y: np.ndarray, usual: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    """The exponents with the least log loss on held-out masses, in which each run counts by its weight.

    Dempster's rule multiplies masses, which counts evidence that the sources share once for each of them.
    The `usual` exponents sum to one and so count it once. They are where a small table stays.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    runs, sources, count = source_masses.shape
    logs, weight = np.log(source_masses), np.reshape(weights, (-1, 1))
    # Half a run's worth of doubt: a table without a single error does not prove that there will be none.
    doubt = 0.5 / runs
    targets = np.eye(count)[y] * (1 - doubt) + doubt / count

    def loss(exponents: np.ndarray) -> tuple[float, np.ndarray]:
        fused, excess = log_softmax(exponents @ logs, axis=1), exponents.sum() - 1
        apart = exponents - usual * exponents.sum()
        value = (
            -np.sum(weight * targets * fused) + _PULL_TO_USUAL * apart @ apart + _PULL_TO_AVERAGE * excess**2
        )
        slope = np.einsum("rsg,rg->s", logs, weight * (np.exp(fused) - targets))
        return value, slope + 2 * _PULL_TO_USUAL * (apart - apart @ usual) + 2 * _PULL_TO_AVERAGE * excess

    # The lower bound keeps the winner of a hopeless table at its commonest grade rather than at a tie.
    bounds = [(0.01, _LARGEST_EXPONENT)] * sources
    return minimize(loss, usual.clip(0.01), jac=True, bounds=bounds, method="L-BFGS-B").x
