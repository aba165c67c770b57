"""When a fused grade is accepted, and which confidence gives the accuracy that a user needs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from core.store import stored

BOUND_LEVEL = 0.95


@stored("quality.thresholds")
@dataclass(frozen=True)
class Thresholds:
    """The paper's three tests. At these defaults each lets every run pass."""

    lead: float = 0.0  # ε1: the best grade's mass must exceed the second's by more than this.
    rest: float = 1.0  # ε2: the mass outside those two must stay under this.
    confidence: float = 0.0  # ε3: the best grade's mass must exceed this.

    def failures(self, masses: np.ndarray) -> dict[str, np.ndarray]:
        """For each test, the runs that fail it."""
        ordered = np.sort(masses.clip(max=1), axis=1)
        best, second = ordered[:, -1], ordered[:, -2]
        return {
            "confidence": best <= self.confidence,
            "lead": (best - second <= self.lead) & (self.lead > 0),
            "rest": ordered[:, :-2].sum(axis=1) >= self.rest,
        }


PUBLISHED_THRESHOLDS = Thresholds(lead=0.34, rest=0.06, confidence=0.6)


def accuracy_floor(right: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """The one-sided Clopper-Pearson lower bound on an accuracy of `right` in `runs`."""
    return np.where(right > 0, betaincinv(np.maximum(right, 1e-9), runs - right + 1, 1 - BOUND_LEVEL), 0.0)


def _worth_of_a_run(right: np.ndarray, units: np.ndarray | None) -> float:
    """One over the design effect: under 1 as far as the runs of one unit are right or wrong together."""
    misses = right - right.mean()
    if units is None or not misses.any():
        return 1.0 if units is None else len(np.unique(units)) / len(units)
    return float(misses @ misses / max(misses @ misses, np.sum(np.bincount(units, misses) ** 2)))


def acceptance_curve(
    confidence: np.ndarray, right: np.ndarray, eligible: np.ndarray, units: np.ndarray | None = None
) -> pd.DataFrame:
    """Accuracy against share accepted, a row for each confidence threshold, from strict to lax.

    `eligible` marks the runs that pass every other test. Runs of equal confidence enter together, as no
    threshold can part them. `units` numbers the groups or duplicates, whose runs prove less than others.
    """
    order = np.flatnonzero(eligible)[np.argsort(-confidence[eligible], kind="stable")]
    ranked = confidence[order]
    below = np.append(ranked[1:], -np.inf)[: len(ranked)]
    cuts = np.flatnonzero(ranked > below)
    accepted, hits = cuts + 1, np.cumsum(right[order])[cuts]
    worth = _worth_of_a_run(right, units)
    return pd.DataFrame(
        {
            # Just under the last run accepted: nothing is known about less confident ones.
            "threshold": np.nextafter(ranked[cuts], 0.0),
            "accepted": accepted,
            "share": accepted / len(confidence),
            "accuracy": hits / accepted,
            "floor": accuracy_floor(worth * hits, worth * accepted),
        }
    )


def confidence_for(curve: pd.DataFrame, accuracy: float) -> float | None:
    """The laxest threshold whose accuracy floor reaches `accuracy`, or None if the data cannot give it."""
    reaching = curve["threshold"][curve["floor"] >= accuracy]
    return float(reaching.iloc[-1]) if len(reaching) else None


@stored("quality.policy")
@dataclass(frozen=True)
class Policy:
    """Which runs go to a person, judged by their fused masses."""

    thresholds: Thresholds
    critical: tuple[int, ...] = ()
    """Grade numbers. A run with `critical_chance` or more of one goes to review, however sure its grade."""
    critical_chance: float = 0.05

    def failures(self, masses: np.ndarray) -> dict[str, np.ndarray]:
        at_risk = np.asarray((masses[:, list(self.critical)] >= self.critical_chance).any(axis=1))
        return {"critical": at_risk, **self.thresholds.failures(masses)}

    def accepts(self, masses: np.ndarray) -> np.ndarray:
        return ~np.any(list(self.failures(masses).values()), axis=0)

    def with_confidence(self, confidence: float) -> "Policy":
        return replace(self, thresholds=replace(self.thresholds, confidence=confidence))

    def curve(self, masses: np.ndarray, grades: np.ndarray, units: np.ndarray) -> pd.DataFrame:
        """What every confidence threshold would give on graded runs, with the other tests as they are."""
        eligible = self.with_confidence(0).accepts(masses)
        return acceptance_curve(masses.max(axis=1), masses.argmax(axis=1) == grades, eligible, units)

    def reaching(
        self, accuracy: float, masses: np.ndarray, grades: np.ndarray, units: np.ndarray
    ) -> "Policy":
        """This policy with the confidence that gives `accuracy`. If none does, it accepts nothing."""
        confidence = confidence_for(self.curve(masses, grades, units), accuracy)
        return self.with_confidence(1.0 if confidence is None else confidence)
