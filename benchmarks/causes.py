"""Planted rules, rules on noise and drift alarms, on synthetic lines: python -m benchmarks.causes [PART ...]"""

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.special import expit

from benchmarks.timing import cpu_timed
from core import drift
from core.quality.causes.rules import Conditions, Rule, find_rules
from core.quality.causes.search import Condition, holding
from core.tables import Schema
from core.validation import Splitter

SENSORS, RUNS = 30, 2_000


def wandering(random: Generator, runs: int, sensors: int, lag_one: float) -> np.ndarray:
    """Standard normal series with this correlation between neighbours."""
    noise = random.normal(size=(runs, sensors))
    noise[1:] *= np.sqrt(1 - lag_one**2)
    return lfilter([1], [1, -lag_one], noise, axis=0)


def schema_of(values: np.ndarray) -> Schema:
    return Schema.infer(pd.DataFrame(values[:500]).add_prefix("Sensor "))


def line(random: Generator, runs: int = RUNS, sensors: int = SENSORS, lag_one: float = 0.0) -> np.ndarray:
    """Sensors in their own units, a third of them skewed. The last three follow the first three at 0.87."""
    scores = wandering(random, runs, sensors, lag_one)
    scores[:, -3:] = 0.87 * scores[:, :3] + 0.49 * scores[:, -3:]
    scores[:, 1::3] = np.exp(0.6 * scores[:, 1::3])
    return scores * 10 ** random.uniform(-1, 2, sensors) + random.uniform(0, 300, sensors)


def plant(random: Generator, values: np.ndarray) -> tuple[list[Conditions], np.ndarray]:
    """One to three rules, a third of them of two conditions. Each covers 8 to 20% of runs, of which 20 to 40% fail."""
    sensors, rules = iter(random.permutation(9).tolist()), []
    passing = np.full(len(values), 1 - random.uniform(0.01, 0.03))
    for _ in range(random.integers(1, 4)):
        size, cover, rule = 1 + (random.random() < 1 / 3), random.uniform(0.08, 0.2), []
        for sensor in (next(sensors) for _ in range(size)):
            side, share = random.choice(["above", "below"]), cover ** (1 / size)
            cut = np.quantile(values[:, sensor], share if side == "below" else 1 - share)
            rule.append(Condition(sensor, side, cut))
        passing *= 1 - random.uniform(0.2, 0.4) * holding(rule, values)
        rules.append(tuple(rule))
    return rules, random.random(len(values)) > passing


def same(planted: Conditions, found: Conditions, values: np.ndarray) -> bool:
    """The same sensors and sides, and at least 70% of the runs under either rule are under both."""
    ours, theirs = holding(found, values), holding(planted, values)
    sides = [{(each.sensor, each.side) for each in rule} for rule in (planted, found)]
    return sides[0] == sides[1] and (ours & theirs).sum() >= 0.7 * (ours | theirs).sum()


def rules_of(values: np.ndarray, failed: np.ndarray) -> list[Rule]:
    return find_rules(schema_of(values), values, failed, Splitter(np.arange(len(values))))


def planted(seed: int, lines: int) -> None:
    recovered, extra = [], 0
    for number in range(lines):
        random = np.random.default_rng([seed, number])
        values = line(random, lag_one=(0, 0.8)[number % 2])
        rules, failed = plant(random, values)
        found = [rule.conditions for rule in rules_of(values, failed)]
        recovered += [any(same(rule, each, values) for each in found) for rule in rules]
        guilty = {each.sensor for rule in rules for each in rule}
        extra += any(each.sensor not in guilty for rule in found for each in rule)
    print(f"Recovered {sum(recovered)} of {len(recovered)}; {extra} of {lines} lines name an innocent sensor")


def noise(seed: int, lines: int) -> None:
    for name, lag_one in (("independent runs", 0.0), ("sensors that wander, failures in bursts", 0.95)):
        claimed = 0
        for number in range(lines):
            random = np.random.default_rng([seed, number, 1])
            chance = expit(-3.2 + 1.2 * wandering(random, RUNS, 1, lag_one)[:, 0])
            claimed += bool(rules_of(line(random, lag_one=lag_one), random.random(RUNS) < chance))
        print(f"Noise, {name}: a rule on {claimed} of {lines} lines")


def _standing(baseline: drift.Baseline, readings: np.ndarray, name: str, runs: int) -> list[drift.Alarm]:
    found = drift.sensor_alarms(baseline, readings[: 200 + runs])
    return [each for each in found if each.column == name and each.end is None]


def _baseline(values: np.ndarray) -> drift.Baseline:
    return drift.Baseline.of(schema_of(values), values, values[:, :1], timed=True)


def shifts(seed: int, lines: int) -> None:
    """One deviation, after 200 stable readings."""
    for lag_one in (0, 0.3, 0.5, 0.8):
        delays, starts = [], []
        for number in range(lines // 4):
            random = np.random.default_rng([seed, number, 2])
            values, moved = wandering(random, RUNS + 800, SENSORS, lag_one), random.integers(SENSORS)
            baseline, readings = _baseline(values[:RUNS]), values[RUNS:]
            readings[200:, moved] += random.choice([-1, 1])

            named = partial(_standing, baseline, readings, f"Sensor {moved}")
            # What all the readings show is a first guess. It counts once the readings up to then show it too.
            runs = min([each.raised - 199 for each in named(600)], default=600)
            while runs < 600 and not named(runs):
                runs += 1
            delays.append(runs)
            starts += [abs(each.start - 200) for each in named(runs)]
        print(
            f"Shift, lag-one correlation {lag_one}: named after {np.median(delays):.0f} runs (median), "
            f"{np.quantile(delays, 0.9):.0f} (90%); its start is off by {np.median(starts):.0f}"
        )


def stable(seed: int, lines: int) -> None:
    def hidden(random: Generator, runs: int) -> np.ndarray:
        return 0.55 * wandering(random, runs, SENSORS, 0.98) + 0.84 * random.normal(size=(runs, SENSORS))

    def lagged(lag_one: float) -> Callable[[Generator, int], np.ndarray]:
        return lambda random, runs: wandering(random, runs, SENSORS, lag_one)

    cases = {
        "independent": (lagged(0), RUNS, False),
        "lag-one 0.5": (lagged(0.5), RUNS, False),
        "lag-one 0.8": (lagged(0.8), RUNS, False),
        "lag-one 0.95": (lagged(0.95), RUNS, False),
        "skewed, lag-one 0.8": (lambda random, runs: np.exp(lagged(0.8)(random, runs)), RUNS, False),
        "slow wander under noise": (hidden, RUNS, False),
        "lag-one 0.8, training rows shuffled": (lagged(0.8), RUNS, True),
        "independent, 200 training rows": (lagged(0), 200, False),
        "lag-one 0.8, 200 training rows": (lagged(0.8), 200, False),
    }
    for name, (make, rows, shuffled) in cases.items():
        alarms = 0
        for number in range(count := lines // 4):
            random = np.random.default_rng([seed, number, 3])
            values = make(random, rows + 10_000)
            known = random.permutation(values[:rows]) if shuffled else values[:rows]
            alarms += len(drift.sensor_alarms(_baseline(known), values[rows:]))
        print(f"Stable, {name}: {alarms / count:.2f} false alarms in 10,000 runs ({alarms} in all)")


def sizes(seed: int, _: int) -> None:
    for runs, sensors in ((2_000, 30), (10_000, 30), (100_000, 30), (1_500, 600)):
        random = np.random.default_rng(seed)
        values = line(random, runs, sensors)
        seconds = cpu_timed(partial(rules_of, values, plant(random, values)[1]))[0]
        print(f"{runs:,} runs of {sensors} sensors: rules in {seconds:.2f} CPU s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, noise, shifts, stable, sizes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lines", type=int, default=100)
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.seed, arguments.lines)
