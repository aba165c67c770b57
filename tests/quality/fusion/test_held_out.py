"""The runs that are kept from the SVMs."""

import numpy as np
import pytest

from core.quality.fusion.held_out import deal_folds, hold_out_once, typical_runs
from core.validation import Splitter


@pytest.mark.parametrize("size", [1, 4])
def test_a_large_table_holds_out_half_of_a_rare_grade_in_whole_groups(size):
    y = (np.random.default_rng(0).random(60_000) < 0.002).astype(int)
    splitter = Splitter(np.arange(len(y)) // size)
    train, held = hold_out_once(splitter, y, deal_folds(splitter, y, 0), 0)
    assert not set(splitter.units[train]) & set(splitter.units[held])
    assert len(held) == 5_000
    assert y[held].sum() == pytest.approx(y.sum() / 2, abs=2)
    assert y[held][typical_runs(y[held], np.bincount(y))].mean() == pytest.approx(y.mean(), rel=0.1)


def test_with_times_each_grades_latest_runs_are_held_out():
    random = np.random.default_rng(1)
    y, times = (random.random(1_000) < 0.05).astype(int), random.permutation(1_000).astype(float)
    splitter = Splitter(np.arange(1_000), times)
    train, held = hold_out_once(splitter, y, deal_folds(splitter, y, 0), 0)
    for grade in (0, 1):
        assert times[train][y[train] == grade].max() < times[held][y[held] == grade].min()
