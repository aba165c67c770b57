"""A small designed experiment: least squares with t intervals, where too few rows exist to calibrate on."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from core.errors import InputError
from core.performance.regression.forecast import Errors, Scale
from core.performance.regression.training import Steps, Training, row_report
from core.preprocessing import Scaler
from core.store import stored

_SIGNIFICANCE = 0.05
EXACT_FIT = (
    "The fit passes through every run exactly, so the runs show no noise. The interval allows at most for the "
    "rounding of the readings. Unless they come from a formula, repeat a few runs."
)


@stored("performance.polynomial")
@dataclass(frozen=True)
class Polynomial:
    """y = Σ βₜ termₜ(x), where a term is a product of two of (1, x₁, x₂, ...)."""

    scaler: Scaler
    terms: np.ndarray
    coefficients: np.ndarray
    root: np.ndarray
    """R with R R' = (X'X)⁻¹."""
    residual_deviation: float
    scale: Scale
    errors: Errors
    kind: str

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return self.predict(inputs, gaps)[0]

    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        design = _design(self.scaler(inputs), self.terms)
        leverage = ((design @ self.root) ** 2).sum(axis=1)
        return design @ self.coefficients, self.residual_deviation * np.sqrt(1 + leverage)


def _design(points: np.ndarray, terms: np.ndarray) -> np.ndarray:
    factors = np.column_stack([np.ones(len(points)), points])
    return factors[:, terms[:, 0]] * factors[:, terms[:, 1]]


def fit_polynomial(training: Training) -> tuple[Polynomial, Steps]:
    """A linear fit, with the squares or the interactions or both where an F test asks for them."""
    inputs, rows = training.inputs, len(training.response)
    scaler = Scaler.standard(inputs)
    scale = Scale(float(training.response.mean()), float(training.response.std()))
    points, targets = scaler(inputs), scale.forward(training.response)

    def fitted(terms: list[tuple[int, int]], name: str) -> Polynomial:
        design = _design(points, np.array(terms))
        left, values, right = np.linalg.svd(design, full_matrices=False)
        rank = int((values > 1e-8 * values[0]).sum())
        root = right[:rank].T / values[:rank]
        coefficients = root @ left[:, :rank].T @ targets
        spread = max(np.linalg.norm(targets - design @ coefficients) / np.sqrt(max(rows - rank, 1)), 1e-12)
        errors, kind = Errors(freedom=rows - rank), f"t interval from a {name}"
        return Polynomial(scaler, np.array(terms), coefficients, root, float(spread), scale, errors, kind)

    factors = range(1, inputs.shape[1] + 1)
    linear = [(0, 0), *((0, at) for at in factors)]
    best = fitted(linear, "linear fit")
    if best.errors.freedom < 1:
        variables = training.owners.max() + 1
        named = int((np.bincount(training.owners) > 1).sum())
        raise InputError(
            f"{rows} distinct rows leave no degree of freedom for an interval over {variables} variables. "
            f"That needs at least {len(linear) - named + 1} rows: add runs or leave variables out."
        )
    squares = [(at, at) for at in factors if len(np.unique(inputs[:, at - 1])) > 2]
    pairs = [(a, b) for a in factors for b in factors if training.owners[a - 1] < training.owners[b - 1]]
    for terms, name in (
        (squares, "quadratic fit without interactions"),
        (pairs, "linear fit with interactions"),
        (squares + pairs, "quadratic fit"),
    ):
        richer = fitted(linear + terms, name)
        if _is_better(richer, best):
            best = richer
    if is_exact(targets, best.centre(inputs, training.gaps)):
        # Readings that agree to the last digit still differ by their rounding, which is uniform over one step.
        rounding = _last_digit(training.response) / np.sqrt(12) / scale.unit
        best = replace(best, residual_deviation=max(best.residual_deviation, float(rounding)))

    nothing, variables = np.zeros(0), int(training.owners.max()) + 1
    report = row_report(np.full(rows, np.nan), np.zeros(rows, dtype=bool))
    settings = {"Degrees of freedom": f"{best.errors.freedom:g}"}
    return best, Steps(
        nothing, np.ones(variables, dtype=bool), pd.DataFrame(), None, report, nothing, settings
    )


def is_exact(response: np.ndarray, fitted: np.ndarray) -> bool:
    """Whether a fit leaves no residual beyond that of arithmetic."""
    return bool(np.abs(response - fitted).max() <= 1e-7 * response.std())


def _last_digit(response: np.ndarray) -> float:
    """The step of the last decimal that any reading uses: 1 for whole numbers."""
    texts = (
        np.format_float_positional(value, 12, fractional=False, trim="-") for value in np.unique(response)
    )
    return 10.0 ** -max(len(text.partition(".")[2]) for text in texts)


def _is_better(richer: Polynomial, simpler: Polynomial) -> bool:
    freedom, spent = richer.errors.freedom, simpler.errors.freedom - richer.errors.freedom
    variance, before = richer.residual_deviation**2, simpler.residual_deviation**2
    if freedom < 1 or spent <= 0:
        return freedom >= 1 and variance < before / 2
    gained = max(before * simpler.errors.freedom - variance * freedom, 0)
    # One or two degrees of freedom can fit well by luck, so they must show more.
    return bool(fdtrc(spent, freedom, gained / spent / variance) < _SIGNIFICANCE * min(freedom / 3, 1) ** 2)
