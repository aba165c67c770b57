import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from core import drift
from core.serial import autocorrelation, correlation_time
from core.study import Misses
from core.tables import Schema


def wandering(seed, runs, lag_one=0.0, sensors=10):
    noise = np.random.default_rng(seed).normal(size=(runs, sensors)) * np.sqrt(1 - lag_one**2)
    return lfilter([1], [1, -lag_one], noise, axis=0)


def alarms(known, later, timed=False):
    known, later = (pd.DataFrame(each).rename(columns=str) for each in (known, later))
    schema = Schema.infer(known)
    values = schema.encode(known).values
    outcomes = np.random.default_rng(0).normal(size=(len(known), 1))
    return drift.sensor_alarms(
        drift.Baseline.of(schema, values, outcomes, timed=timed), schema.encode(later).values
    )


def test_correlation_time_is_that_of_the_process():
    series = wandering(0, 50_000, 0.8, 1)[:, 0]
    assert autocorrelation(series, 2) == pytest.approx([1, 0.8, 0.64], abs=0.02)
    assert correlation_time(series) == pytest.approx(1.8 / 0.2, rel=0.15)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_shift_is_named_with_its_start(sign):
    later = wandering(1, 400)
    later[300:, 4] += sign
    later[::7, 4] = np.nan
    (alarm,) = alarms(wandering(0, 1_000), later)
    assert (alarm.column, alarm.end) == ("4", None)
    assert ("rose" if sign > 0 else "fell") in alarm.change
    assert abs(alarm.start - 300) < 15
    assert 300 < alarm.raised < 350


@pytest.mark.parametrize("lag_one", [0, 0.6, 0.95])
@pytest.mark.parametrize("order", ["in time", "shuffled", "sorted"])
def test_a_stable_line_is_quiet_however_its_training_rows_are_ordered(lag_one, order):
    known, later = np.split(np.exp(0.5 * wandering(2, 6_000, lag_one)), [3_000])
    orders = {"shuffled": np.random.default_rng(0).permutation(3_000), "sorted": known[:, 0].argsort()}
    assert alarms(known[orders.get(order, slice(None))], later) == []


def test_an_alarm_ends_when_the_sensor_is_back():
    later = wandering(1, 1_000)
    later[100:700, 2] += 2
    (alarm,) = alarms(wandering(0, 1_000), later)
    assert 700 < alarm.end < 780


def test_one_wild_reading_is_no_drift_but_a_stuck_sensor_is():
    known, later = wandering(0, 1_000, 0.9), wandering(1, 200, 0.9)
    later[50, 0], later[190:, 1] = 1e9, 50
    assert [alarm.column for alarm in alarms(known, later)] == ["1"]


def test_after_a_step_in_the_training_rows_the_later_level_is_the_usual_one():
    known, later = wandering(0, 1_500), wandering(1, 300)
    known[1_000:, 3] += 1.5
    assert [alarm.column for alarm in alarms(known, later)] == ["3"]
    later[:, 3] += 1.5
    assert alarms(known, later) == []


def test_a_change_in_the_mix_of_levels_is_named():
    random = np.random.default_rng(0)
    known, later = (
        {"Supplier": random.choice(["A", "B", "C"], 600, p=shares)}
        for shares in ([0.45, 0.45, 0.1], [0.3, 0.3, 0.4])
    )
    (alarm,) = alarms(known, later)
    assert alarm.change.startswith("The share of runs with Supplier C rose")


def test_hard_runs_raise_no_alarm_unless_they_are_missed_more_than_expected():
    random = np.random.default_rng(0)
    expected = np.r_[np.full(2_000, 0.02), np.full(2_000, 0.3)]

    def found(chances):
        missed = (random.random(4_000) < chances).astype(float)
        return drift.miss_alarms(Misses("Result", "", {"was missed": missed}, expected))

    assert found(expected) == []
    (alarm,) = found(np.where(np.arange(4_000) < 3_000, expected, 0.8))
    assert abs(alarm.start - 3_000) < 30
