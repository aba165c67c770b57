"""The default: a Gaussian process with a length scale per variable, and intervals calibrated on held-out rows.

Its posterior mean solves the same linear system as the paper's LSSVR, with the noise variance as 1 / C. What differs
is that the settings are found by marginal likelihood.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from core.performance.preparation.information import mutual_information, threshold_curve
from core.performance.regression.averaging import MOST_SAMPLED_ROWS, REACH
from core.performance.regression.forecast import FEWEST_CALIBRATED, Errors, Scale
from core.performance.regression.kernel import Views
from core.performance.regression.outliers import (
    GROSS_LIMIT,
    LOF_LIMIT,
    local_outlier_factor,
    robust_scaler,
    wrong_responses,
)
from core.performance.regression.posterior import MOST_EXACT_ROWS, Posterior, fit_posterior
from core.performance.regression.search import PILOT_ROWS, Averaging, Search, Tuning
from core.performance.regression.training import Steps, Training, irreplaceable, row_report
from core.performance.regression.tuning import drop_idle_inputs, left_out_errors, swarm_start
from core.store import stored
from core.study import Progress, part_of

# Beyond either, the likeliest length scales overfit and are slow to find.
_MOST_TUNED_INPUTS, _ROWS_PER_INPUT = 120, 8
_CURVE_ROWS = 150
_ENOUGH_ERRORS = 3000


@stored("performance.gaussian_process")
@dataclass(frozen=True)
class GaussianProcess:
    """The default predictor."""

    views: Views
    posterior: Posterior
    scale: Scale
    errors: Errors
    powers: np.ndarray
    """How far the kernel's spread and the nearby residuals each scale an interval, from 0 to 1."""
    kind: str = "calibrated interval"

    @property
    def is_averaged(self) -> bool:
        """Whether it has slopes, whose uncertainty already widens an interval outside the data."""
        return self.posterior.kernel.linear > 0

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return self.posterior.centre(self.views(inputs, gaps))

    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centre, spread, factor = self.posterior.predict(self.views(inputs, gaps))
        return centre, spread ** self.powers[0] * factor ** self.powers[1]


def fit_gaussian_process(
    training: Training, trim: bool, seed: int, progress: Progress
) -> tuple[GaussianProcess, Steps]:
    """Screen the rows, find the kernel, calibrate and drop idle variables."""
    count, owners = len(training.response), training.owners
    averaged = count <= MOST_SAMPLED_ROWS or len(owners) > min(_MOST_TUNED_INPUTS, count / _ROWS_PER_INPUT)
    views = Views.of(training.inputs, REACH if averaged else np.inf)
    points, exact = views(training.inputs, training.gaps), count <= MOST_EXACT_ROWS

    def begin(valid: np.ndarray, trusted: np.ndarray) -> tuple[Scale, Search, np.ndarray]:
        scale, powered = response_scale(training.response[valid])
        response = scale.forward(training.response)
        start, history = swarm_start(points[trusted], response[trusted], len(owners), seed)
        kind = Averaging if averaged else Tuning
        return scale, kind(points, response, replace(start, powered=powered), seed), history

    progress(0.0, "Looking for bad rows")
    lof = local_outlier_factor(np.column_stack([training.inputs, training.response]))
    trim = trim and count >= FEWEST_CALIBRATED
    suspect = trim & (lof > max(LOF_LIMIT, np.quantile(lof, 0.9)))
    scale, search, history = begin(np.ones(count, dtype=bool), ~suspect)
    residual = np.zeros(count)
    if trim:
        residual = wrong_responses(points, search.response, suspect, search.roughly, exact, seed)
        residual[training.protected | irreplaceable(training, residual > 0)] = 0
    kept, gross = residual == 0, residual > GROSS_LIMIT
    if gross[:PILOT_ROWS].any() or (training.response[gross] <= 0).any():
        # The bad rows have had their say in the start and in the power, so both are found again.
        scale, search, history = begin(~gross, kept)

    progress(0.2, "Tuning length scales")
    kernel, response = search.fully(kept, part_of(progress, 0.2, 0.4)), search.response
    held_out = _held_out(search, kept, ~gross, training.folds, part_of(progress, 0.4, 0.85))
    powers, errors = search.calibrated(*held_out)

    progress(0.85, "Choosing variables")
    information = mutual_information(training.inputs[kept], owners, response[kept], seed)
    first = np.flatnonzero(kept)[:_CURVE_ROWS]
    sample, variance = [(points[first], response[first])], kernel.transform(response[first]).var() or 1.0
    curve = threshold_curve(
        information,
        lambda used: np.mean(left_out_errors(replace(kernel, used=used[owners]), sample) ** 2) / variance,
    )
    least_telling_first = (owners == at for at in np.argsort(information, kind="stable"))
    doubted = [variable for variable in least_telling_first if search.doubts(variable)]
    kernel = drop_idle_inputs(kernel, search.blocks(kept), doubted, part_of(progress, 0.85, 1))

    posterior = fit_posterior(kernel, points[kept], response[kept], exact, seed)
    if kernel.powered:
        scale = replace(scale, power=kernel.power)
    settings = {
        "Kernel settings": "averaged over their posterior" if averaged else "the likeliest",
        "Solve": "exact" if exact else "low rank with a local correction",
        "C": f"{1 / np.exp(kernel.parameters[2 * len(owners)]):.4g}",
        "Weight of the rough kernel": f"{kernel.blend:.3g}",
        "Power of the response": f"{kernel.power:.2f}",
    }
    used = np.bincount(owners, kernel.used) > 0
    report = row_report(lof, ~kept, residual=residual, gross=gross)
    kind = "calibrated interval" if count >= FEWEST_CALIBRATED else "t interval from a Gaussian process"
    process = GaussianProcess(views, posterior, scale, errors, powers, kind)
    return process, Steps(information, used, curve, None, report, history, settings)


def _held_out(
    search: Search, kept: np.ndarray, counted: np.ndarray, folds: np.ndarray, progress: Progress
) -> np.ndarray:
    """Three rows: each held-out row's absolute error, its standard error, and the local factor."""
    points, response, held_out = search.points, search.response, np.empty((3, 0))
    if len(points) < FEWEST_CALIBRATED:
        return held_out
    numbers = np.unique(folds)
    for done, fold in enumerate(numbers):
        progress(done / len(numbers), "Calibrating intervals")
        inside, held = kept & (folds != fold), np.flatnonzero(counted & (folds == fold))[:_ENOUGH_ERRORS]
        kernel = search.for_fold(inside)
        exact = len(points) <= MOST_EXACT_ROWS
        posterior = fit_posterior(kernel, points[inside], response[inside], exact, search.seed)
        centre, spread, factor = posterior.predict(points[held])
        held_out = np.hstack([held_out, [np.abs(kernel.transform(response[held]) - centre), spread, factor]])
        if held_out.shape[1] >= _ENOUGH_ERRORS:
            break
    return held_out


def response_scale(values: np.ndarray) -> tuple[Scale, bool]:
    """The response's scale, and whether it may take a power: a positive one that spans a wide ratio may."""
    if values.min() > 0 and values.max() > 2 * values.min():
        return Scale(0.0, float(np.exp(np.log(values).mean()))), True
    return Scale(float(np.median(values)), float(robust_scaler(values).scale)), False
