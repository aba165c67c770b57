"""A designed experiment's predictor: least squares on its terms, with t intervals."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag

from core.performance.experiments.experiment import Experiment, LeastSquares
from core.performance.experiments.terms import Term
from core.performance.regression.forecast import Errors, Scale
from core.preprocessing import Scaler
from core.store import stored

EXACT_FIT = (
    "The fit passes through every run exactly, so the runs show no noise. The interval allows at most for the "
    "rounding of the readings. Unless they come from a formula, repeat a few runs."
)


@stored("performance.polynomial")
@dataclass(frozen=True)
class Polynomial:
    """y = Σ βₜ termₜ(x), where a term is a product of some of (1, x₁, x₂, ...)."""

    scaler: Scaler
    terms: np.ndarray
    coefficients: np.ndarray
    root: np.ndarray
    """R with R R' = (X'X)⁻¹."""
    residual_deviation: float
    scale: Scale
    errors: Errors
    kind: str
    between_blocks: float = 0.0
    """The variance of blocks. A prediction is for the average block, and a new run falls in one like those seen."""

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return self.predict(inputs, gaps)[0]

    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        matrix = _products(self.scaler(inputs), self.terms)
        leverage = ((matrix @ self.root) ** 2).sum(axis=1)
        return matrix @ self.coefficients, np.sqrt(
            self.residual_deviation**2 * (1 + leverage) + self.between_blocks
        )


def _products(points: np.ndarray, terms: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(points)), points])[:, terms].prod(axis=2)


def fit_polynomial(
    experiment: Experiment, terms: dict[Term, list[tuple[Term, float]]], searched: int
) -> Polynomial:
    """Each term comes with those that share its effect equally, itself included, and their signs.

    Terms that were picked for fitting well leave too small a residual, so each of the `searched` ones costs a
    second degree of freedom.
    """
    order, blocks = max(2, *map(len, terms)), experiment.allowance
    factors, ties = [np.zeros((1, order), dtype=int)], [np.ones((1, 1))]
    for sharing in terms.values():
        own = [np.pad(experiment.factors(term) + 1, ((0, 0), (order - len(term), 0))) for term, _ in sharing]
        factors += own
        ties.append(np.vstack([sign * np.eye(len(own[0])) for _, sign in sharing]) / len(sharing))
    products, tie = np.vstack(factors), block_diag(*ties)

    scale = Scale(float(experiment.y.mean()), float(experiment.y.std()))
    fit = LeastSquares.of(np.c_[_products(experiment.coded, products) @ tie, blocks], experiment.y)
    fit = replace(fit, freedom=fit.freedom - min(searched, fit.freedom // 3))
    (noise, freedom), width = experiment.noise(fit), tie.shape[1]
    coefficients = tie @ fit.coefficients[:width]
    coefficients[0] -= scale.offset

    # What the blocks differ by beyond their estimates' own noise.
    excess = np.sum(fit.coefficients[width:] ** 2) - noise**2 * np.sum(fit.root[width:] ** 2)
    between = max(excess, 0) / (blocks.shape[1] + 1)
    return Polynomial(
        experiment.coding,
        products,
        coefficients / scale.unit,
        tie @ fit.root[:width],
        noise / scale.unit,
        scale,
        Errors(freedom=freedom),
        f"t interval from a {_form(list(terms))}" + ("" if fit.freedom else " by Lenth's method"),
        float(between) / scale.unit**2,
    )


def _form(terms: list[Term]) -> str:
    interacts = any(len(set(term)) > 1 for term in terms)
    if any(len(set(term)) < len(term) for term in terms):
        return "quadratic fit" if interacts else "quadratic fit without interactions"
    return "linear fit with interactions" if interacts else "linear fit"


def is_exact(response: np.ndarray, fitted: np.ndarray) -> bool:
    """Whether a fit leaves no residual beyond that of arithmetic."""
    return bool(np.abs(response - fitted).max() <= 1e-7 * response.std())
