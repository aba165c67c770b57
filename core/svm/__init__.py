"""One-against-one SVMs: kernels, fast scoring of candidate settings, calibration and the fitted classifier."""

from core.svm._calibration import (
    Calibration,
    brier,
    cross_calibrated,
    log_loss,
    loss_of,
    sharpened,
    sharpness,
    votes,
)
from core.svm._classifier import EXACT_ROWS, SVM, CalibratedSVM
from core.svm._kernels import Kernel
from core.svm._search import CrossValidation
from core.svm._spaces import Sample, Space
from core.svm._tuned import TUNING_ROWS, SearchSettings, TunedSVM, Tuning, tune

__all__ = [
    "EXACT_ROWS",
    "SVM",
    "TUNING_ROWS",
    "CalibratedSVM",
    "Calibration",
    "CrossValidation",
    "Kernel",
    "Sample",
    "SearchSettings",
    "Space",
    "TunedSVM",
    "Tuning",
    "brier",
    "cross_calibrated",
    "log_loss",
    "loss_of",
    "sharpened",
    "sharpness",
    "tune",
    "votes",
]
