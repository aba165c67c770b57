"""A few rules for when runs fail. One half of the runs suggests each, and the other half must confirm it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, stdtr

from core.quality.causes.search import Condition, Sensors, holding
from core.serial import autocorrelation, correlation_time
from core.tables import Schema
from core.validation import Splitter

MOST_RULES, FEWEST_FAILURES = 5, 8
# Each half puts up three suggestions at these one-sided levels, so noise yields a rule 2.4% of the time at most.
_LEVELS = (0.008, 0.003, 0.001)
_STRETCHES = 8
_BEAM = 5
_MOST_CELLS, _MOST_OF_AN_OUTCOME = 600_000, 10_000
_MOST_RIVALS = 4
_CLEAR = 6.6
"""The deviance that one more term has to win: chi-squared at 1%."""
Conditions = tuple[Condition, ...]


@dataclass(frozen=True)
class Split:
    """Runs and failures where a rule holds, and where it does not."""

    runs: int
    failures: int
    other_runs: int
    other_failures: int

    @classmethod
    def of(cls, inside: np.ndarray, failed: np.ndarray) -> "Split":
        return cls(*(int(each.sum()) for each in (inside, failed[inside], ~inside, failed[~inside])))

    @property
    def rate(self) -> float:
        return self.failures / max(self.runs, 1)

    @property
    def other_rate(self) -> float:
        return self.other_failures / max(self.other_runs, 1)


@dataclass(frozen=True)
class Companion:
    """A sensor that moves with one in a rule."""

    sensor: int
    of: int
    follows: bool
    """Whether the runs show that the rule's own sensor tells more. If not, either could be the one that matters."""


@dataclass(frozen=True)
class Rule:
    conditions: Conditions
    everywhere: Split
    confirmation: Split
    """On the runs that had no part in suggesting it."""
    avoided: float
    """The failures fewer if its runs had failed as often as others do that meet the same other rules."""
    companions: tuple[Companion, ...]


def _logistic(terms: Sequence[np.ndarray], failed: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The deviance, each run's log odds, and the terms' weights. A slight ridge keeps a perfect rule finite."""
    design = np.array([np.ones(len(failed)), *terms])
    ridge, weights = 0.02 * np.eye(len(design)), np.zeros(len(design))
    ridge[0, 0], weights[0] = 1e-9, np.log((failed.sum() + 0.5) / ((~failed).sum() + 0.5))
    for _ in range(40):
        chance = expit(weights @ design)
        curvature = (design * (chance * (1 - chance))) @ design.T + ridge
        step = np.linalg.solve(curvature, design @ (failed - chance) - ridge @ weights)
        weights += step / max(1, np.abs(step).max() / 2)
        if np.abs(step).max() < 1e-3:
            break
    odds = weights @ design
    return 2 * float(np.logaddexp(0, np.where(failed, -odds, odds)).sum()), odds, weights[1:]


class _Search:
    """Rules are taken one at a time, each for what it adds to a logistic regression on those before it."""

    def __init__(self, schema: Schema, values: np.ndarray, failed: np.ndarray, splitter: Splitter) -> None:
        self.sensors, self.values, self.failed = Sensors(schema, values), values, failed
        self.units, self.order = splitter.units, _in_time(splitter)
        self.allowed = np.ones(values.shape[1], dtype=bool)
        self.found: dict[Conditions, int] = {}
        """Each rule with the half that confirmed it."""
        self.companions: dict[int, list[Companion]] = {}
        self.second = 2 * np.log(40 * values.shape[1])
        """What a second condition has to win, being the best of so many."""

    def terms(self, rules: Sequence[Conditions]) -> list[np.ndarray]:
        """With its sensors' trends, or whatever follows a sensor would get the blame that a single cut leaves over."""
        trends = {each.sensor: each for rule in rules for each in rule if each.side != "is"}
        return [*(holding(rule, self.values) for rule in rules), *map(self.sensors.trend, trends.values())]

    def deviance(self, terms: Sequence[np.ndarray], rows: np.ndarray | slice = slice(None)) -> float:
        return _logistic([term[rows] for term in terms], self.failed[rows])[0]

    def tallies(self, terms: Sequence[np.ndarray], rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        odds = _logistic([term[rows] for term in terms], self.failed[rows])[1]
        return np.array([np.ones(len(odds)), self.failed[rows], expit(odds)])

    def suggestions(self, rows: np.ndarray, known: list[np.ndarray]) -> list[Conditions]:
        """The most promising rules on some rows, best first."""
        tallies, few = self.tallies(known, rows), rows
        if (step := len(rows) * len(self.allowed) // _MOST_CELLS) > 1:
            # Of a large table, every few runs stand for the rest, but rare failures all count.
            rare = self.failed[rows] & (self.failed.mean() < 0.1)
            kept = rare | (np.arange(len(rows)) % step == 0)
            tallies, few = (tallies * np.where(rare, 1, step))[:, kept], rows[kept]
        singles = self.sensors.best(few, tallies, self.allowed, _BEAM + MOST_RULES)
        scored: list[tuple[float, Conditions]] = [(gain, (each,)) for gain, each in singles]
        for alone, first in singles[:_BEAM]:
            for _, second in self.sensors.best(few, tallies, self._besides(first), 1, first):
                for gain, again in self.sensors.best(few, tallies, self._besides(second), 1, second):
                    if gain - self.second > alone and self._is_joint((again, second), known, rows):
                        scored.append((gain - self.second, (again, second)))
        rules = {_shape(rule): rule for _, rule in sorted(scored, key=lambda pair: pair[0])}
        ranked = dict.fromkeys(_shape(rule) for _, rule in sorted(scored, key=lambda pair: -pair[0]))
        taken = set(map(_shape, self.found))
        return [rules[shape] for shape in ranked if shape not in taken]

    def _besides(self, condition: Condition) -> np.ndarray:
        return self.allowed & (np.arange(len(self.allowed)) != condition.sensor)

    def _is_joint(self, pair: Conditions, known: list[np.ndarray], rows: np.ndarray | slice) -> bool:
        """Whether two conditions matter together, rather than each by itself."""
        apart = [each.holds(self.values) for each in pair]
        covered = np.any(
            [np.zeros_like(self.failed), *(holding(rule, self.values) for rule in self.found)], axis=0
        )
        # A second cause adds less where the first has struck already. That does not make "not the first" part of it.
        if any(
            2 * np.sum(covered & one & ~other) > np.sum(one & ~other) for one, other in (apart, apart[::-1])
        ):
            return False
        together = self.deviance([*known, holding(pair, self.values)], rows)
        return together < self.deviance([*known, *apart], rows) and all(
            together < self.deviance([*known, each], rows) - _CLEAR for each in apart
        )

    def p_value(self, rule: Conditions, known: list[np.ndarray], rows: np.ndarray) -> float:
        """One-sided, from a rule's likelihood ratio on some rows, allowing for runs that resemble each other."""
        inside, failed = holding(rule, self.values), self.failed
        before = self.deviance(known, rows)
        after, _, weights = _logistic([term[rows] for term in (*known, inside)], failed[rows])
        if weights[-1] <= 0:
            return 1.0
        # Within each outcome, so that a table that is sorted by its outcome does not look like a slow wander.
        exposure = inside - np.where(failed, inside[failed].mean(), inside[~failed].mean())
        residuals = failed - self.tallies(known)[2]
        dependence = _dependence(*(each[self.order] for each in (exposure, residuals, self.units)))
        # The dependence is an estimate, and rests on the few stretches that a slow sensor has had time for.
        stretches = len(rows) / correlation_time(exposure[self.order])
        freedom = max(stretches / 2, 1) / max(1 - 1 / dependence, 1e-3) ** 2
        return float(stdtr(freedom, -np.sqrt(max(before - after, 0) / dependence)))

    def confirmed(self, half: np.ndarray) -> Iterator[tuple[float, Conditions, int]]:
        """For each half, the first of its suggestions that the other half confirms."""
        known = self.terms(list(self.found))
        halves = [self.order[half[self.order] == each] for each in (0, 1)]
        for confirming in (1, 0):
            for rule, level in zip(self.suggestions(halves[1 - confirming], known), _LEVELS, strict=False):
                if self.p_value(rule, known, halves[confirming]) < level:
                    yield self.deviance([*known, holding(rule, self.values)]), rule, confirming
                    break

    def take(self, rule: Conditions, confirming: int) -> None:
        """Settle a confirmed rule on all runs: its round cuts, and which of the sensors that move together it names."""
        known = self.terms(list(self.found))
        tallies = self.tallies(known)
        rule = self._rounded(rule, tallies)
        if len(rule) == 2 and not self._is_joint(rule, known, slice(None)):
            alone = min(rule, key=lambda each: self.deviance([*known, each.holds(self.values)]))
            rule = self._rounded((alone,), tallies)
        for at in range(len(rule)):
            if rule[at].sensor not in self.companions:
                rule = self._among_companions(rule, at, known, tallies)
        self.found.setdefault(self._rounded(rule, tallies), confirming)

    def _rounded(self, rule: Conditions, tallies: np.ndarray) -> Conditions:
        for at in range(len(rule)):
            within = rule[1 - at] if len(rule) == 2 else None
            rule = _with(rule, at, self.sensors.rounded(rule[at], within, tallies))
        return rule

    def _among_companions(
        self, rule: Conditions, at: int, known: list[np.ndarray], tallies: np.ndarray
    ) -> Conditions:
        named = {each.sensor for each in rule} | set(self.companions)
        others = [
            each for each in self.sensors.companions(rule[at]) if self.allowed[each] and each not in named
        ]
        rivals, partner = {rule[at].sensor: rule}, rule[1 - at] if len(rule) == 2 else None
        among = np.isin(np.arange(len(self.allowed)), others)
        for _, each in self.sensors.best(np.arange(len(self.failed)), tallies, among, _MOST_RIVALS, partner):
            rivals.setdefault(each.sensor, self._rounded(_with(rule, at, each), tallies))
        deviances = {sensor: self.deviance([*known, *self.terms([each])]) for sensor, each in rivals.items()}
        chosen = min(deviances, key=deviances.__getitem__)
        others = [each for each in (rule[at].sensor, *others) if each != chosen]
        worst = max(deviances.values())
        self.companions[chosen] = [
            Companion(each, chosen, deviances.get(each, worst) > deviances[chosen] + _CLEAR)
            for each in others
        ]
        self.allowed[others] = False
        return rivals[chosen]

    def needed(self) -> list[Conditions]:
        """The rules that are still needed now that all are known."""
        inside = {rule: holding(rule, self.values) for rule in self.found}
        while len(inside) > 1:
            without = {
                rule: self.deviance([inside[each] for each in inside if each != rule]) for rule in inside
            }
            idlest = min(without, key=without.__getitem__)
            if without[idlest] > self.deviance(list(inside.values())) + _CLEAR:
                break
            del inside[idlest]
        return list(inside)


def _with(rule: Conditions, at: int, condition: Condition) -> Conditions:
    return (*rule[:at], condition, *rule[at + 1 :])


def _shape(rule: Conditions) -> frozenset[tuple[int, str, tuple[int, ...]]]:
    """What a rule says, wherever its cuts lie."""
    return frozenset((each.sensor, each.side, each.levels) for each in rule)


def _dependence(exposure: np.ndarray, residuals: np.ndarray, units: np.ndarray) -> float:
    """How many times more two series' chance covariance varies than if the runs were independent.

    Along time that is Bartlett's formula, and within groups the design effect.
    """
    lags = len(units) // 10
    serial = 2 * autocorrelation(exposure, lags) @ autocorrelation(residuals, lags) - 1
    sizes = np.bincount(units)
    if not (pairs := float(sizes @ (sizes - 1))):
        return max(1.0, serial)
    alike = [
        (np.sum(np.bincount(units, each) ** 2) - each @ each) / pairs / max(np.mean(each**2), 1e-12)
        for each in (exposure, residuals)
    ]
    return max(1.0, serial, 1 + pairs / len(units) * np.prod(np.clip(alike, 0, 1)))


def _in_time(splitter: Splitter) -> np.ndarray:
    return np.argsort(splitter.units if splitter.times is None else splitter.times, kind="stable")


def _halves(failed: np.ndarray, splitter: Splitter) -> np.ndarray:
    """0 or 1 for each run, in alternate stretches of time: a run's neighbour is too like it to confirm anything."""
    order = _in_time(splitter)
    weights = np.where(failed, 1 / failed.sum(), 1 / (~failed).sum())[order] / 2
    half = np.empty(len(weights), dtype=int)
    half[order] = ((np.cumsum(weights) - weights / 2) * _STRETCHES).astype(int) % 2
    return half[np.unique(splitter.units, return_index=True)[1]][splitter.units]


def _searched(failed: np.ndarray) -> np.ndarray:
    """The rows to search. Sampling by outcome keeps all of a rare one, and leaves odds ratios as they are."""
    random = np.random.default_rng(0)
    drawn = [random.permutation(np.flatnonzero(own))[:_MOST_OF_AN_OUTCOME] for own in (failed, ~failed)]
    return np.sort(np.concatenate(drawn))


def find_rules(schema: Schema, values: np.ndarray, failed: np.ndarray, splitter: Splitter) -> list[Rule]:
    """The confirmed rules for encoded runs, with most to gain first. Their figures count every run.

    There are none with fewer than `FEWEST_FAILURES` of either outcome.
    """
    if min(failed.sum(), (~failed).sum()) < FEWEST_FAILURES:
        return []
    half, some = _halves(failed, splitter.take(np.arange(len(failed)))), _searched(failed)
    if np.bincount(half, minlength=2).min() < FEWEST_FAILURES:
        return []
    search = _Search(schema, np.asfortranarray(values[some]), failed[some], splitter.take(some))
    for _ in range(MOST_RULES + 2):
        if not (confirmed := list(search.confirmed(half[some]))):
            break
        search.take(*min(confirmed, key=lambda each: each[0])[1:])

    inside = {rule: holding(rule, values) for rule in search.needed()}
    _, odds, weights = _logistic(list(inside.values()), failed)
    rules = []
    for (rule, runs), weight in zip(inside.items(), weights, strict=True):
        everywhere, confirming = Split.of(runs, failed), half == search.found[rule]
        avoided = float((expit(odds[runs]) - expit(odds[runs] - weight)).sum())
        companions = tuple(other for each in rule for other in search.companions.get(each.sensor, ()))
        if avoided > 0 and everywhere.rate > everywhere.other_rate:
            confirmation = Split.of(runs[confirming], failed[confirming])
            rules.append(Rule(rule, everywhere, confirmation, avoided, companions))
    return sorted(rules, key=lambda rule: -rule.avoided)[:MOST_RULES]
