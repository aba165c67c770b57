"""When a fused grade is accepted, and which thresholds follow from an accuracy, from costs or from a budget."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from core.quality.fusion.held_out import HeldOut
from core.store import stored
from core.validation import clustered_error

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
    if units is None:
        return 1.0
    if not right.var():
        return len(np.unique(units)) / len(units)
    independent = float(right.var()) / len(right)
    return independent / max(independent, clustered_error(right, units) ** 2)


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


def grade_limit(masses: np.ndarray, units: np.ndarray, accuracy: float) -> tuple[float, bool]:
    """The mass that `accuracy` of a grade's new runs will reach for it, and whether its runs can vouch for that.

    `masses` are what the grade's own held-out runs were given. This is class-conditional conformal prediction: a
    new run falls below the k-th lowest of n with a probability of at most k / (n + 1).
    """
    if len(masses) == 0:
        return 0.0, False
    # Runs that fall low together count as one.
    together = 1 / _worth_of_a_run(masses <= np.quantile(masses, 1 - accuracy), units)
    rank = int(np.floor((1 - accuracy) * (len(masses) + together) - together + 1 + 1e-9))
    return float(np.sort(masses)[max(rank, 1) - 1]), rank >= 1


def risks(masses: np.ndarray, costs: ArrayLike) -> np.ndarray:
    """The expected cost of accepting each run's likeliest grade, given what a miss of each grade costs."""
    stakes = masses * costs
    stakes[np.arange(len(masses)), masses.argmax(axis=1)] = 0
    return stakes.sum(axis=1)


@stored("quality.policy")
@dataclass(frozen=True)
class Policy:
    """Which runs go to a person, judged by their fused masses."""

    thresholds: Thresholds
    critical: tuple[int, ...] = ()
    """Grade numbers. A run with `critical_chance` or more of one goes to review, however sure its grade."""
    critical_chance: float = 0.05
    accuracy: float | None = None
    """What the thresholds were chosen to give, unless they were set by hand."""
    limits: tuple[float, ...] = ()
    """For each grade, the mass from which a run is not accepted as any other."""
    too_rare: tuple[int, ...] = ()
    """The grades with too few runs for their limits to promise `accuracy`."""
    costs: tuple[float, ...] = ()
    """For each grade, the reviews that it costs to accept a run of it as another."""
    most_risk: float = 1.0
    """A run whose expected cost is higher goes to review. Without a budget, this is what a review costs."""
    budget: float | None = None
    """The share of runs to review that `most_risk` was chosen to give."""

    @property
    def out_of_reach(self) -> bool:
        return self.accuracy is not None and self.thresholds.confidence == 1

    def rivals(self, masses: np.ndarray) -> np.ndarray:
        """(runs, grades): the grades besides a run's best that reach their limits."""
        reached = masses >= (self.limits or np.inf)
        reached[np.arange(len(masses)), masses.argmax(axis=1)] = False
        return reached

    def failures(self, masses: np.ndarray) -> dict[str, np.ndarray]:
        """For each test, the runs that fail it."""
        return {
            "critical": np.any(masses[:, list(self.critical)] >= self.critical_chance, axis=1),
            "rival": np.any(self.rivals(masses), axis=1),
            "risk": risks(masses, self.costs or 0.0) > self.most_risk,
            **self.thresholds.failures(masses),
        }

    def accepts(self, masses: np.ndarray) -> np.ndarray:
        return ~np.any(list(self.failures(masses).values()), axis=0)

    def with_confidence(self, confidence: float) -> "Policy":
        return replace(self, thresholds=replace(self.thresholds, confidence=confidence))

    def curve(self, held: HeldOut) -> pd.DataFrame:
        """What every confidence threshold would give, with the other tests as they are."""
        typical = held.typical
        masses, eligible = held.masses[typical], self.with_confidence(0).accepts(held.masses[typical])
        right = masses.argmax(axis=1) == held.y[typical]
        return acceptance_curve(masses.max(axis=1), right, eligible, held.units[typical])

    def within(self, budget: float, held: HeldOut) -> "Policy":
        """This policy with reviews for the riskiest runs, as many as `budget` has left after the critical ones."""
        masses = held.masses[held.typical]
        others = np.sort(risks(masses, self.costs)[~self.failures(masses)["critical"]])
        passed = len(masses) - int(budget * len(masses) + 1e-9)
        if passed == 0:
            return replace(self, budget=budget, most_risk=-1.0)
        spare = passed < len(others)
        return replace(self, budget=budget, most_risk=float(others[passed - 1] if spare else max(self.costs)))

    def reaching(self, accuracy: float, held: HeldOut, unguarded: Collection[int] = ()) -> "Policy":
        """This policy with the thresholds that give `accuracy`, over accepted runs and for each grade.

        If no confidence gives it, nothing is accepted. The `unguarded` grades get no limit.
        """
        found = [
            (np.inf, False)
            if grade in unguarded
            else grade_limit(held.masses[held.y == grade, grade], held.units[held.y == grade], accuracy)
            for grade in range(len(held.counts))
        ]
        policy = replace(
            self,
            accuracy=accuracy,
            limits=tuple(limit for limit, _ in found),
            too_rare=tuple(grade for grade, (_, vouched) in enumerate(found) if not vouched),
        )
        confidence = confidence_for(policy.curve(held), accuracy)
        return policy.with_confidence(1.0 if confidence is None else confidence)
