"""The paper's Tables 6 to 9 and its eight decisions, from the masses in its Table 5."""

import numpy as np
import pandas as pd
import pytest

from core.paths import SAMPLES
from core.quality import PUBLISHED_THRESHOLDS, combine
from core.quality.review.policy import Policy

TABLE_5 = pd.read_csv(SAMPLES / "stringer_line" / "paper_table5.csv").iloc[:, 2:].to_numpy().reshape(8, 3, 5)
# For each sample, the engineer's grade and the rival grade that the paper sets against it.
PAIRS = [(5, 4), (2, 3), (2, 1), (2, 3), (3, 2), (3, 5), (2, 3), (3, 5)]
# The paper computes its "m(Θ)" as a third exclusive hypothesis, not as the whole frame.
HYPOTHESES = ["engineer's grade", "rival", "any other"]
TABLE_9 = [
    [0.6880, 0.2993, 0.0127],
    [0.6453, 0.3005, 0.0541],
    [0.8400, 0.1561, 0.0039],
    [0.8212, 0.1775, 0.0013],
    [0.3371, 0.0439, 0.6190],
    [0.8624, 0.1306, 0.0070],
    [0.7529, 0.2384, 0.0087],
    [0.8663, 0.1297, 0.0040],
]


def printed(values):
    return pytest.approx(np.array(values), abs=2e-4)


def framed(sample):
    pair = TABLE_5[sample][:, np.subtract(PAIRS[sample], 1)]
    return np.column_stack([pair, TABLE_5[sample].sum(axis=1) - pair.sum(axis=1)])


def test_table_6():
    assert framed(0) == printed(
        [[0.2868, 0.6266, 0.0867], [0.4852, 0.2480, 0.2669], [0.6663, 0.2597, 0.0740]]
    )


def test_tables_7_and_8():
    rbf, linear, sigmoid = framed(0)
    first = combine([[rbf, linear]], HYPOTHESES).masses[0]
    assert first == printed([0.4380, 0.4892, 0.0728])
    assert combine([[first, sigmoid]], HYPOTHESES).masses[0] == printed([0.6880, 0.2993, 0.0127])


@pytest.mark.parametrize("sample", [0, 1, 2, 3, 4, 6, 7])
def test_table_9(sample):
    assert combine([framed(sample)], HYPOTHESES).masses[0] == printed(TABLE_9[sample])


def test_table_9s_sixth_row_follows_only_with_two_sigmoid_masses_swapped():
    masses = framed(5)
    assert combine([masses], HYPOTHESES).masses[0] == printed([0.7286, 0.2622, 0.0092])
    masses[2, [0, 1]] = masses[2, [1, 0]]
    assert combine([masses], HYPOTHESES).masses[0] == printed(TABLE_9[5])


def test_the_eight_decisions_follow_without_the_true_grade():
    fused = combine(TABLE_5, [1, 2, 3, 4, 5]).masses
    decisions = np.where(Policy(PUBLISHED_THRESHOLDS).accepts(fused), fused.argmax(axis=1) + 1, None)
    assert decisions.tolist() == [5, 2, 2, 2, None, 3, 2, 3]
    assert fused.max(axis=1) == printed([0.6929, 0.6773, 0.8426, 0.8222, 0.6009, 0.7348, 0.7588, 0.8694])
