"""The boosted trees."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax

from core.errors import InputError
from core.quality.fusion.trees import Trees


def line(runs, seed):
    """Runs fail beyond a threshold of one sensor, or of the difference of two."""
    inputs = np.random.default_rng(seed).normal(size=(runs, 6))
    return inputs, np.select([inputs[:, 0] > 1, inputs[:, 1] - inputs[:, 2] > 1.2], [1, 2])


@pytest.fixture(scope="module")
def trees():
    return Trees.fit(*line(800, 0), np.arange(800) % 5, 0)[0]


def test_they_find_thresholds_and_differences(trees):
    inputs, y = line(2_000, 1)
    assert np.mean(trees.masses(inputs, inputs).argmax(axis=1) == y) > 0.975


def test_the_arrays_alone_give_the_masses(trees):
    run, scores = line(1, 2)[0], trees.start.copy()
    for pairs, cuts, leaves in zip(trees.pairs, trees.cuts, trees.leaves, strict=True):
        node = 0
        while node < len(pairs):
            first, second = run[0, pairs[node]]
            node = 2 * node + 1 + int(first + cuts[node, 0] * second > cuts[node, 1])
        scores += leaves[node - len(pairs)]
    assert trees.masses(run, run)[0] == pytest.approx(softmax(scores))


def test_held_out_masses_know_nothing_of_noise():
    inputs, y = line(400, 3)[0], np.random.default_rng(4).integers(2, size=400)
    masses = Trees.fit(inputs, y, np.arange(400) % 5, 0)[1]
    assert -np.log(masses[np.arange(400), y]).mean() == pytest.approx(np.log(2), abs=0.03)


def test_damaged_trees_are_refused(trees):
    with pytest.raises(InputError, match="damaged"):
        replace(trees, pairs=trees.pairs + 6).masses(*[line(1, 5)[0]] * 2)
    with pytest.raises(ValueError, match="damaged"):
        replace(trees, leaves=trees.leaves[1:])._reopened()
