"""What a designed experiment shows: effects, aliases, lack of fit and residuals."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtr, stdtrit

from core.performance.experiments.experiment import ZERO, Experiment, LeastSquares, beyond, span
from core.performance.experiments.terms import Term, term_name

BLOCKS = "the blocks"
_PARTLY_ALIASED = 0.3


@dataclass(frozen=True)
class Effect:
    """The change in the response from a term's low level to its high one, with a 95% interval.

    A square's is from the centre to either end, and a name's is its departure from the mean of all names.
    """

    term: str
    label: str
    coefficient: float
    """In coded units."""
    effect: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class TermTest:
    """Whether a term acts beside the model's other terms. For one outside the model: if it were added."""

    name: str
    variables: tuple[str, ...]
    in_model: bool
    p: float
    """NaN if the runs cannot tell it from the model's terms or the blocks."""
    size: float
    """The |t| that has this p-value on the model's degrees of freedom."""
    aliases: tuple[str, ...]
    """What the runs cannot tell it from at all."""
    partly: tuple[str, ...]
    """The terms outside the model that would pass for it in part."""


@dataclass(frozen=True)
class LackOfFit:
    """Whether the settings' means stray from the model by more than repeated runs differ."""

    squares: float
    freedom: int
    pure_squares: float
    pure_freedom: int
    f: float
    p: float


@dataclass(frozen=True)
class Analysis:
    """A least-squares fit of some terms. Arrays have an entry for each run, in the file's order."""

    effects: tuple[Effect, ...]
    terms: tuple[TermTest, ...]
    noise: float
    freedom: float
    by_lenth: bool
    r_squared: float
    lack_of_fit: LackOfFit | None
    blocks: int
    positions: np.ndarray
    fitted: np.ndarray
    residuals: np.ndarray
    studentised: np.ndarray
    """Each residual over its own standard error; NaN where the fit must pass through the run."""

    @property
    def critical_size(self) -> float:
        """The `TermTest.size` at which p is 0.05."""
        return float(stdtrit(self.freedom, 0.975))


def analyse(experiment: Experiment, terms: list[Term], positions: np.ndarray) -> Analysis:
    """`positions` are the runs' places in their table."""
    terms = experiment.estimable(terms)
    fit, y, order = experiment.fit(terms), experiment.y, np.argsort(positions)
    noise, freedom = experiment.noise(fit)
    room = np.where(fit.leverage < 1 - ZERO, 1 - fit.leverage, np.nan)
    return Analysis(
        effects=_effects(experiment, terms, fit),
        terms=_tests(experiment, terms, fit),
        noise=noise,
        freedom=freedom,
        by_lenth=not fit.freedom,
        r_squared=1 - fit.squares / (len(y) * y.var()),
        lack_of_fit=_lack_of_fit(experiment, fit),
        blocks=int(experiment.blocks.max()) + 1,
        positions=positions[order],
        fitted=(y - fit.residuals)[order],
        residuals=fit.residuals[order],
        studentised=(fit.residuals / noise / np.sqrt(room))[order],
    )


def _effects(experiment: Experiment, terms: list[Term], fit: LeastSquares) -> tuple[Effect, ...]:
    (noise, freedom), owners = experiment.noise(fit), experiment.inputs.owners
    columns, effects = experiment.inputs.schema.columns, []
    each_column = [(term, factors) for term in terms for factors in experiment.factors(term)]
    for at, (term, factors) in enumerate(each_column, 1):
        name, levels, per_coefficient = term_name(term, experiment.names), [], 1
        for factor in factors:
            column = columns[owners[factor]]
            if column.expands:
                levels.append(column.levels[factor - np.argmax(owners == owners[factor])])
                continue
            if len(set(term)) == len(term):
                per_coefficient = 2
            if len(term) == 1 and len(column.levels) == 2:
                levels.append(" → ".join(column.levels))
        coefficient, error = float(fit.coefficients[at]), noise * float(np.linalg.norm(fit.root[at]))
        half = float(stdtrit(freedom, 0.975)) * error
        low, effect, high = (per_coefficient * (coefficient + step) for step in (-half, 0, half))
        p = float(2 * stdtr(freedom, -abs(coefficient) / max(error, 1e-300)))
        label = f"{name} [{', '.join(levels)}]" if levels else name
        effects.append(Effect(name, label, coefficient, effect, low, high, p))
    return tuple(effects)


def _tests(experiment: Experiment, terms: list[Term], fit: LeastSquares) -> tuple[TermTest, ...]:
    offered = list(dict.fromkeys([*experiment.main_effects, *experiment.second_order, *terms]))
    names = {term: term_name(term, experiment.names) for term in offered}
    aliases, partly = _aliases(experiment, names)
    freedom, basis, tests = experiment.noise(fit)[1], span(experiment.matrix(terms, as_set=True)), []
    for term in offered:
        p = np.nan
        if term in terms:
            p = _p_value(experiment, fit, experiment.fit([each for each in terms if each != term]))
        elif span(beyond(basis, experiment.columns(term, True))).size:
            p = _p_value(experiment, experiment.fit([*terms, term]), fit)
        size = abs(float(stdtrit(freedom, max(p, 1e-100) / 2)))
        variables = tuple(experiment.names[at] for at in term)
        outside = tuple(names[other] for other in partly[term] if other not in terms)
        tests.append(TermTest(names[term], variables, term in terms, p, size, aliases[term], outside))
    return tuple(tests)


def _p_value(experiment: Experiment, richer: LeastSquares, simpler: LeastSquares) -> float:
    (noise, freedom), spent = experiment.noise(richer), simpler.freedom - richer.freedom
    if spent < 1:
        return np.nan
    return float(fdtrc(spent, freedom, max(simpler.squares - richer.squares, 0) / spent / noise**2))


def _aliases(
    experiment: Experiment, names: dict[Term, str]
) -> tuple[dict[Term, tuple[str, ...]], dict[Term, list[Term]]]:
    """For each term, the names of those that look exactly like it on the runs, and the terms that do in part."""

    def centred(columns: np.ndarray) -> np.ndarray:
        return span(columns - columns.mean(axis=0))

    terms = list(names)
    spans = [*(centred(experiment.columns(term, True)) for term in terms), centred(experiment.block_columns)]
    widths = np.array([each.shape[1] for each in spans])
    stacked, member = np.hstack(spans), np.repeat(np.eye(len(spans)), widths, axis=0)
    # The share of the narrower term that lies within the other: for single columns, their squared correlation.
    shared = member.T @ (stacked.T @ stacked) ** 2 @ member / np.maximum(np.minimum.outer(widths, widths), 1)
    np.fill_diagonal(shared, 0)
    labels, exact = [*names.values(), BLOCKS], shared > 1 - 1e-6
    partial = (~exact & (shared > _PARTLY_ALIASED**2))[:, :-1]
    return (
        {term: tuple(labels[other] for other in np.flatnonzero(exact[at])) for at, term in enumerate(terms)},
        {term: [terms[other] for other in np.flatnonzero(partial[at])] for at, term in enumerate(terms)},
    )


def _lack_of_fit(experiment: Experiment, fit: LeastSquares) -> LackOfFit | None:
    """None unless some setting was repeated within a block with differing results, and the model leaves room."""
    setting = np.unique(np.c_[experiment.settings, experiment.blocks], axis=0, return_inverse=True)[1]
    means = np.bincount(setting, experiment.y) / np.bincount(setting)
    pure, pure_freedom = float(np.sum((experiment.y - means[setting]) ** 2)), len(setting) - len(means)
    squares, freedom = max(fit.squares - pure, 0), fit.freedom - pure_freedom
    if freedom < 1 or pure <= (1e-7 * experiment.y.std()) ** 2:
        return None
    f = squares / freedom / (pure / pure_freedom)
    return LackOfFit(squares, freedom, pure, pure_freedom, f, float(fdtrc(freedom, pure_freedom, f)))
