"""Thresholds, and the choice of one for the accuracy that a user needs."""

import numpy as np
import pytest
from scipy.stats import binomtest

from core.quality import Thresholds
from core.quality.review.policy import Policy, acceptance_curve, accuracy_floor, confidence_for, grade_limit


def calibrated_runs(seed, count):
    random = np.random.default_rng(seed)
    confidence = random.uniform(0.4, 1, count)
    return confidence, random.random(count) < confidence


def test_each_threshold_fails_its_own_runs():
    masses = np.array([[0.9, 0.08, 0.02], [0.55, 0.05, 0.4], [0.7, 0.15, 0.15]])
    failed = Thresholds(lead=0.34, rest=0.06, confidence=0.5).failures(masses)
    assert {test: runs.tolist() for test, runs in failed.items()} == {
        "confidence": [False, False, False],
        "lead": [False, True, False],
        "rest": [False, False, True],
    }
    assert Policy(Thresholds()).accepts(np.array([[0.5, 0.5], [1.0, 0.0]])).all()


@pytest.mark.parametrize(("right", "runs"), [(0, 5), (7, 10), (29, 29), (950, 1000)])
def test_the_floor_is_the_exact_one_sided_bound(right, runs):
    exact = binomtest(right, runs, alternative="greater").proportion_ci(0.95).low
    assert accuracy_floor(np.array(right), np.array(runs)) == pytest.approx(exact)


def test_every_point_of_the_curve_is_what_its_threshold_gives():
    confidence, right = calibrated_runs(0, 300)
    confidence, eligible = confidence.round(2), np.arange(300) % 7 > 0
    curve = acceptance_curve(confidence, right, eligible)
    assert len(curve) == len(set(confidence[eligible]))
    for point in curve.itertuples():
        accepted = eligible & (confidence > point.threshold)
        assert (point.share, point.accuracy) == pytest.approx((accepted.mean(), right[accepted].mean()))


def test_the_chosen_threshold_gives_the_accuracy_on_new_runs():
    thresholds = [
        confidence_for(acceptance_curve(*calibrated_runs(seed, 1000), np.ones(1000, bool)), 0.85)
        for seed in range(200)
    ]
    # Confidence is uniform and calibrated, so runs above t are right (t + 1) / 2 of the time.
    true_accuracy = (np.array(thresholds) + 1) / 2
    assert np.mean(true_accuracy >= 0.85) >= 0.9
    assert true_accuracy.mean() < 0.9


@pytest.mark.parametrize(("runs", "rank"), [(9, 1), (18, 1), (19, 2), (99, 10), (100, 10)])
def test_a_grades_limit_is_the_conformal_order_statistic(runs, rank):
    masses = np.random.default_rng(0).random(runs)
    assert grade_limit(masses, np.arange(runs), 0.9) == (np.sort(masses)[rank - 1], True)


@pytest.mark.parametrize("copies", [1, 7])
def test_at_most_a_tenth_of_new_runs_fall_below_the_limit_also_in_groups(copies):
    # Masses are uniform, so a limit is the share of new runs that fall below it.
    units = np.repeat(np.arange(25), copies)
    limits = [
        grade_limit(np.random.default_rng(seed).random(25)[units], units, 0.9)[0] for seed in range(500)
    ]
    assert 0.06 < np.mean(limits) <= 0.1


def test_a_grade_too_rare_gets_its_lowest_mass():
    assert grade_limit(np.array([0.4, 0.02, 0.3]), np.arange(3), 0.9) == (0.02, False)
    assert grade_limit(np.repeat([0.4, 0.02, 0.3], 20), np.repeat(np.arange(3), 20), 0.9) == (0.02, False)
    assert grade_limit(np.empty(0), np.empty(0, dtype=int), 0.9) == (0, False)


def test_too_few_runs_cannot_promise_a_high_accuracy():
    everything = np.ones(20, bool)
    assert confidence_for(acceptance_curve(np.linspace(0.9, 1, 20), everything, everything), 0.99) is None
    assert confidence_for(acceptance_curve(np.ones(20), everything, ~everything), 0.5) is None
