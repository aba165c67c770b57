"""The default: a Gaussian process with a length scale per variable, and intervals calibrated on held-out rows.

Its posterior mean solves the same linear system as the paper's LSSVR, with the noise variance as 1 / C. What differs
is that the settings are found by marginal likelihood.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from core.performance.preparation.information import mutual_information, threshold_curve
from core.performance.regression.forecast import Errors, Scale
from core.performance.regression.kernel import Kernel, Views
from core.performance.regression.outliers import (
    GROSS_LIMIT,
    LOF_LIMIT,
    local_outlier_factor,
    robust_scaler,
    wrong_responses,
)
from core.performance.regression.posterior import MOST_EXACT_ROWS, Posterior, fit_posterior
from core.performance.regression.training import Steps, Training, irreplaceable, row_report
from core.performance.regression.tuning import (
    Block,
    compact_blocks,
    drop_idle_inputs,
    left_out_errors,
    local_blocks,
    swarm_start,
    tune,
)
from core.store import stored
from core.study import Progress, part_of

_PILOT_ROWS = 300
_CURVE_ROWS = 150
_ENOUGH_ERRORS = 3000
_NEARLY_LINEAR = 0.8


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

    def centre(self, inputs: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        return self.posterior.centre(self.views(inputs, gaps))

    def predict(self, inputs: np.ndarray, gaps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centre, spread, factor = self.posterior.predict(self.views(inputs, gaps))
        return centre, spread ** self.powers[0] * factor ** self.powers[1]


class _Pilot:
    """Tunes on the first few hundred of some rows, and remembers where it stands."""

    def __init__(self, points: np.ndarray, response: np.ndarray, start: Kernel) -> None:
        self.points, self.response, self.start = points, response, start
        self.kernel, self.rows = start, np.zeros(0, dtype=int)

    def tuned_on(self, mask: np.ndarray) -> Kernel:
        rows = np.flatnonzero(mask)[:_PILOT_ROWS]
        if not np.array_equal(rows, self.rows):
            self.rows, self.kernel = rows, tune(self.kernel, [(self.points[rows], self.response[rows])])
        return self.kernel


def fit_gaussian_process(
    training: Training, trim: bool, seed: int, progress: Progress
) -> tuple[GaussianProcess, Steps]:
    """Screen the rows, tune, calibrate and drop idle variables."""
    views = Views.of(training.inputs)
    points, exact = views(training.inputs, training.gaps), len(training.response) <= MOST_EXACT_ROWS

    progress(0.0, "Looking for bad rows")
    lof = local_outlier_factor(np.column_stack([training.inputs, training.response]))
    suspect = trim & (lof > max(LOF_LIMIT, np.quantile(lof, 0.9)))
    scale, pilot, history = _begin(training, points, np.ones(len(points), dtype=bool), ~suspect, seed)
    residual = np.zeros(len(points))
    if trim:
        residual = wrong_responses(points, pilot.response, suspect, pilot.tuned_on, exact, seed)
        residual[training.protected | irreplaceable(training, residual > 0)] = 0
    kept, gross = residual == 0, residual > GROSS_LIMIT
    if gross[:_PILOT_ROWS].any() or (training.response[gross] <= 0).any():
        # The bad rows have had their say in the start and in the power, so both are found again.
        scale, pilot, history = _begin(training, points, ~gross, kept, seed)

    progress(0.2, "Tuning length scales")
    kernel, response = pilot.tuned_on(kept), pilot.response
    if kernel.power > _NEARLY_LINEAR:
        kernel = replace(kernel, powered=False)
    rows = np.flatnonzero(kept)
    pieces = [rows[at] for at in (compact_blocks if exact else local_blocks)(kernel, points[rows])]

    def blocks(among: np.ndarray) -> list[Block]:
        subsets = (piece[among[piece]] for piece in pieces)
        return [(points[subset], response[subset]) for subset in subsets if len(subset) > 1]

    kernel = tune(kernel, blocks(kept), part_of(progress, 0.2, 0.4))

    # Each fold tunes again without its rows: errors on rows that the tuning saw are too small.
    held_out = np.empty((3, 0))
    folds = np.unique(training.folds)
    for done, fold in enumerate(folds):
        progress(0.4 + 0.45 * done / len(folds), "Calibrating intervals")
        inside, held = kept & (training.folds != fold), ~gross & (training.folds == fold)
        held = np.flatnonzero(held)[:_ENOUGH_ERRORS]
        start = kernel if len(rows) > _PILOT_ROWS else replace(pilot.start, powered=kernel.powered)
        retuned = tune(start, blocks(inside)) if exact else kernel
        posterior = fit_posterior(retuned, points[inside], response[inside], exact, seed)
        centre, spread, factor = posterior.predict(points[held])
        held_out = np.hstack([held_out, [np.abs(retuned.transform(response[held]) - centre), spread, factor]])
        if held_out.shape[1] >= _ENOUGH_ERRORS:
            break
    powers, errors = _calibrated(*held_out)

    progress(0.85, "Choosing variables")
    owners, first = training.owners, rows[:_CURVE_ROWS]
    information = mutual_information(training.inputs[kept], owners, response[kept], seed)
    sample, variance = [(points[first], response[first])], kernel.transform(response[first]).var() or 1.0
    curve = threshold_curve(
        information,
        lambda used: np.mean(left_out_errors(replace(kernel, used=used[owners]), sample) ** 2) / variance,
    )
    least_telling_first = [owners == at for at in np.argsort(information, kind="stable")]
    kernel = drop_idle_inputs(kernel, blocks(kept), least_telling_first, part_of(progress, 0.85, 1))

    posterior = fit_posterior(kernel, points[kept], response[kept], exact, seed)
    if kernel.powered:
        scale = replace(scale, power=kernel.power)
    settings = {
        "Solve": "exact" if exact else "low rank with a local correction",
        "C": f"{1 / np.exp(kernel.parameters[2 * len(owners)]):.4g}",
        "Weight of the rough kernel": f"{kernel.blend:.3g}",
        "Power of the response": f"{kernel.power:.2f}",
    }
    used = np.bincount(owners, kernel.used) > 0
    steps = Steps(
        information,
        used,
        curve,
        None,
        row_report(lof, ~kept, residual=residual, gross=gross),
        history,
        settings,
    )
    return GaussianProcess(views, posterior, scale, errors, powers), steps


def _calibrated(errors: np.ndarray, spreads: np.ndarray, factors: np.ndarray) -> tuple[np.ndarray, Errors]:
    """The powers of spread and local factor that suit the held-out errors, and the errors under them.

    Even noise needs no local factor. The spread's power is fixed, since choosing it too costs coverage: it is
    under 1 for very few rows, whose folds disagree wildly about the noise.
    """
    powers = np.array([(min(1, len(errors) / 60), local) for local in np.linspace(0, 1, 5)])
    logs = powers @ np.log([spreads, factors])
    scaled = errors / np.exp(logs)
    best = np.argmin(np.log(scaled.mean(axis=1) + 1e-300) + logs.mean(axis=1))
    return powers[best], Errors(np.sort(scaled[best]))


def _begin(
    training: Training, points: np.ndarray, valid: np.ndarray, trusted: np.ndarray, seed: int
) -> tuple[Scale, _Pilot, np.ndarray]:
    """Scale the response and run the swarm. A positive response that spans a wide ratio may take a power."""
    values = training.response[valid]
    powered = values.min() > 0 and values.max() > 2 * values.min()
    if powered:
        scale = Scale(0.0, float(np.exp(np.log(values).mean())))
    else:
        scale = Scale(float(np.median(values)), float(robust_scaler(values).scale))
    response = scale.forward(training.response)
    start, history = swarm_start(points[trusted], response[trusted], len(training.owners), seed)
    return scale, _Pilot(points, response, replace(start, powered=bool(powered))), history
