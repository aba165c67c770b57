"""Choose an experiment's terms from its data. Main effects stay; interactions and squares must show that they act."""

from __future__ import annotations

import numpy as np
from scipy.linalg import orth
from scipy.special import fdtrc

from core.performance.experiments.experiment import ZERO, Experiment, beyond, span
from core.performance.experiments.terms import Term, in_order

SIGNIFICANCE = 0.05
# With this many degrees of freedom beyond all terms, the noise is known whichever are chosen.
_ENOUGH_FREEDOM = 3
_MOST_STEPS = 40
_LEAST_HEREDITY = 0.03
# An alias that heredity makes this many times less likely takes no share of an effect. That needs two active
# factors against none.
_DECISIVE = 6.0


def heredity(experiment: Experiment) -> dict[Term, float]:
    """How plausible each second-order term is, up to 1: factors that act alone are the likely ones to interact.

    A factor whose best setting is near the centre has a square but no main effect, so squares count in full.
    """
    slopes = experiment.fit(experiment.main_effects).coefficients[1:]
    owners = experiment.inputs.owners
    sizes = np.array(
        [np.abs(slopes[: len(owners)][owners == at]).max() for at in range(len(experiment.names))]
    )
    shares = np.maximum(sizes / max(sizes.max(), 1e-300), _LEAST_HEREDITY).round(9)
    return {
        (a, b): 1.0 if a == b else float(np.sqrt(shares[a] * shares[b])) for a, b in experiment.second_order
    }


def choose_terms(experiment: Experiment) -> list[Term]:
    """Add the strongest term in turn, keep all up to the last that is evident, and drop what is then idle.

    Going on past a weak step matters: large terms that are still left out make every other look like noise.
    """
    mains, weights = experiment.main_effects, heredity(experiment)
    least = (1e-7 * experiment.y.std()) ** 2
    whole = experiment.fit(experiment.estimable([*mains, *weights]))
    known = whole.freedom >= _ENOUGH_FREEDOM

    def chance(gain: np.ndarray, spent: np.ndarray, squares: np.ndarray, freedom: np.ndarray) -> np.ndarray:
        """The p-value of a gain in the sum of squares, against what is then left or else the known noise."""
        if known:
            squares, freedom = np.array(whole.squares), np.array(whole.freedom)
        return fdtrc(spent, freedom, gain / spent / np.maximum(squares / freedom, least))

    basis = orth(experiment.matrix(mains, as_set=True), ZERO)
    rest = {term: beyond(basis, experiment.columns(term, True)) for term in weights}
    path: list[Term] = []
    evident, residuals, freedom = 0, beyond(basis, experiment.y), len(basis) - basis.shape[1]
    while len(path) < _MOST_STEPS:
        spans = {term: new for term, columns in rest.items() if 0 < (new := span(columns)).shape[1] < freedom}
        if not spans:
            break
        gain = np.array([np.sum((residuals @ new) ** 2) for new in spans.values()])
        spent, prior = np.array([(new.shape[1], weights[term]) for term, new in spans.items()]).T
        p = chance(gain, spent, np.maximum(residuals @ residuals - gain, 0), freedom - spent)
        best = int(np.argmin(np.log(np.maximum(p, 1e-300) / prior).round(6)))
        path.append(list(spans)[best])
        residuals, freedom = beyond(spans[path[-1]], residuals), freedom - int(spent[best])
        rest = {term: beyond(spans[path[-1]], rest[term]) for term in spans}
        # Where the choice also decides what counts as noise, the best of many terms must show more, and more
        # still on the last few degrees of freedom, which can fit well by luck.
        share = 1.0 if known else prior[best] / prior.sum() * min(freedom / 3, 1) ** 2
        if p[best] < SIGNIFICANCE * share:
            evident = len(path)

    chosen = path[:evident]
    for term in reversed(path[:evident]):
        fit, without = (
            experiment.fit([*mains, *(each for each in chosen if each != left)]) for left in (None, term)
        )
        more = np.array(
            [without.squares - fit.squares, without.freedom - fit.freedom, fit.squares, fit.freedom]
        )
        if not chance(*more) < SIGNIFICANCE:
            chosen.remove(term)
    kinds = {len(set(term)) for term in chosen}
    if known and 1 in kinds and len(experiment.estimable([*mains, *weights])) == len(mains) + len(weights):
        # A response surface is read between its runs, where a small term that was dropped would be missed. So
        # squares come and go together, and so do its interactions.
        chosen = [term for term in weights if len(set(term)) in kinds]
    return in_order([*mains, *chosen])


def rivals(experiment: Experiment, terms: list[Term]) -> dict[Term, list[tuple[Term, float]]]:
    """For each term, itself and the aliases that are about as plausible, each with its sign. They share its effect."""
    weights, basis = heredity(experiment), orth(experiment.matrix(experiment.main_effects, as_set=True), ZERO)
    rest = {term: beyond(basis, experiment.columns(term, True)) for term in weights}
    found = {term: [(term, 1.0)] for term in terms}
    for term in (each for each in terms if each in rest and rest[each].shape[1] == 1):
        for other, columns in rest.items():
            if other not in found and columns.shape[1] == 1 and _DECISIVE * weights[other] > weights[term]:
                found[term] += [
                    (other, sign) for sign in (1.0, -1.0) if np.allclose(sign * columns, rest[term])
                ]
    return found
