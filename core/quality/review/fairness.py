"""Accuracy when only some runs have been graded, and those were picked because the model doubted them."""

from dataclasses import dataclass

import numpy as np

from core.quality.model import FusionClassifier
from core.validation import Estimate

_PRIOR_RUNS = 10


@dataclass(frozen=True)
class Sampled:
    """For each of some runs: the model's confidence, whether it was accepted, and 1 if right, 0 if wrong or NaN."""

    confidence: np.ndarray
    accepted: np.ndarray
    right: np.ndarray

    @classmethod
    def held_out(cls, model: FusionClassifier) -> "Sampled":
        held = model.held_out_
        masses, y = held.masses[held.typical], held.y[held.typical]
        return cls(masses.max(axis=1), model.policy_.accepts(masses), 1.0 * (masses.argmax(axis=1) == y))

    def take(self, rows: np.ndarray) -> "Sampled":
        return Sampled(self.confidence[rows], self.accepted[rows], self.right[rows])

    @property
    def graded(self) -> "Sampled":
        return self.take(~np.isnan(self.right))


def fair_accuracy(model: FusionClassifier, sample: Sampled, line: Sampled) -> Estimate:
    """The accuracy on all of the `line`'s runs, from a `sample` that need not be fair.

    A run without a grade counts by its confidence, corrected by how far that was off on the graded runs of its
    kind, accepted or reviewed. A few of those cannot overrule what the held-out runs showed.
    """
    right, variance, held = float(np.nansum(line.right)), 0.0, Sampled.held_out(model)
    for kind in (True, False):
        unknown = line.confidence[(line.accepted == kind) & np.isnan(line.right)]
        if len(unknown) == 0:
            continue
        seen, before = (runs.take(runs.accepted == kind) for runs in (sample.graded, held))
        usual = np.sum(before.right - before.confidence) / (len(before.right) + 1)
        count = len(seen.right) + _PRIOR_RUNS
        off = (np.sum(seen.right - seen.confidence) + _PRIOR_RUNS * usual) / count
        share = float(np.clip(unknown.mean() + off, 0, 1))
        spread = max(share * (1 - share), np.sum((seen.right - seen.confidence) ** 2) / count, 0.01)
        right += share * len(unknown)
        variance += spread * (len(unknown) ** 2 / count + len(unknown))
    value, reach = right / len(line.right), 1.96 * np.sqrt(variance) / len(line.right)
    return Estimate(value, max(value - reach, 0.0), min(value + reach, 1.0))


def accuracy_text(model: FusionClassifier, sample: Sampled, line: Sampled, which: str) -> str:
    """The plain count, the fair estimate for the runs that `which` names, and what the spot checks show."""
    graded = sample.graded
    text = f"The model had {graded.right.sum():,.0f} of {len(graded.right):,} graded runs right."
    if np.isnan(line.right).any():
        text += (
            f" Reviewed runs are its hardest; allowing for that, accuracy on {which} is about "
            f"{fair_accuracy(model, sample, line).percent()}."
        )
    if len(checks := graded.right[graded.accepted]):
        return f"{text} Of those that it accepted, {checks.sum():,.0f} of {len(checks):,} checked were right."
    if line.accepted.any():
        return f"{text} No run that it accepted has been checked, so a miss would not show."
    return text
