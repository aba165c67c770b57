"""The rules of combination against plain enumeration, and their answers to bad masses."""

import itertools
import math
from collections import Counter

import numpy as np
import pytest

from core.errors import InputError
from core.quality import combine

RULES = ["dempster", "yager", "murphy"]


def enumerated(sources, frame, rule):
    """One case by the textbook: every choice of one set a source."""
    if rule == "murphy":
        average = {one: sum(source[one] for source in sources) / len(sources) for one in sources[0]}
        return enumerated([average] * len(sources), frame, "dempster")[0], enumerated(
            sources, frame, "yager"
        )[1]
    fused = Counter()
    for choice in itertools.product(*(source.items() for source in sources)):
        fused[frame.intersection(*(one for one, _ in choice))] += math.prod(mass for _, mass in choice)
    conflict = fused.pop(frozenset(), 0.0)
    if rule == "yager":
        fused[frame] += conflict
        return fused, conflict
    return {one: mass / (1 - conflict) for one, mass in fused.items()}, conflict


def random_evidence(seed):
    random = np.random.default_rng(seed)
    subsets = [frozenset(one) for size in range(1, 6) for one in itertools.combinations("abcde", size)]
    sets = [subsets[index] for index in random.choice(len(subsets), random.integers(2, 8), replace=False)]
    return random.dirichlet(np.ones(len(sets)), (3, random.integers(1, 5))), sets


@pytest.mark.parametrize("discounted", [False, True])
@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(20))
def test_rules_equal_enumeration(seed, rule, discounted):
    masses, sets = random_evidence(seed)
    frame = frozenset().union(*sets)
    trust = np.random.default_rng(seed).random(masses.shape[1]) if discounted else np.ones(masses.shape[1])
    result = combine(masses, sets, rule, reliability=trust if discounted else None)
    assert list(result.focal_sets[: len(sets)]) == sets
    for case, rows in enumerate(masses):
        sources = [
            Counter(dict(zip(sets, row * kept, strict=True))) for row, kept in zip(rows, trust, strict=True)
        ]
        for source, kept in zip(sources, trust, strict=True):
            source[frame] += 1 - kept
        truth, conflict = enumerated(sources, frame, rule)
        assert result.masses[case] == pytest.approx([truth.get(one, 0) for one in result.focal_sets])
        assert result.masses[case].sum() == pytest.approx(1)
        assert result.conflict[case] == pytest.approx(conflict)
        for column, grade in enumerate(result.grades):
            holding = {one: mass for one, mass in truth.items() if grade in one}
            assert result.belief()[case, column] == pytest.approx(truth.get(frozenset(grade), 0))
            assert result.plausibility()[case, column] == pytest.approx(sum(holding.values()))
            shared = sum(mass / len(one) for one, mass in holding.items())
            assert result.pignistic()[case, column] == pytest.approx(shared)


@pytest.mark.parametrize("rule", RULES)
def test_the_order_of_sources_does_not_matter(rule):
    masses = np.random.default_rng(0).dirichlet(np.ones(6), (50, 4))
    assert combine(masses[:, ::-1], rule=rule).masses == pytest.approx(combine(masses, rule=rule).masses)


def test_default_sets_are_each_grade_then_the_frame():
    result = combine([[[0.6, 0.1, 0.3], [0.0, 0.0, 1.0]]])
    assert result.focal_sets == ({0}, {1}, {0, 1})
    assert result.masses[0] == pytest.approx([0.6, 0.1, 0.3])


def test_belief_in_a_set_is_one_minus_the_plausibility_of_the_rest():
    result = combine(np.random.default_rng(1).dirichlet(np.ones(4), (9, 2)), [{1}, {1, 2}, {2, 3}, {3, 4}])
    assert result.belief([{1, 2}]) == pytest.approx(1 - result.plausibility([{3, 4}]))
    with pytest.raises(InputError, match="No focal set holds '7'"):
        result.belief([7])


def test_zadehs_paradox():
    doctors, illnesses = [[[0.99, 0, 0.01], [0, 0.99, 0.01]]], ["meningitis", "concussion", "tumour"]
    assert combine(doctors, illnesses).masses[0] == pytest.approx([0, 0, 1])
    assert combine(doctors, illnesses, "yager").masses[0] == pytest.approx([0, 0, 0.0001, 0.9999])
    assert combine(doctors, illnesses, "murphy").masses[0] == pytest.approx(
        [0.4999, 0.4999, 0.0002], abs=1e-5
    )


@pytest.mark.parametrize(
    ("rule", "expected"), [("dempster", [0, 0, 1]), ("yager", [0, 0, 1]), ("murphy", [0.5, 0.5, 0])]
)
def test_total_conflict_has_a_clear_result(rule, expected):
    result = combine([[[1, 0, 0], [0, 1, 0]], [[1, 0, 0], [1, 0, 0]]], rule=rule)
    assert result.masses.tolist() == [expected, [1, 0, 0]]
    assert result.conflict.tolist() == [1, 0]
    assert result.total_conflict.tolist() == [True, False]


def test_total_conflict_adds_the_frame_to_sets_that_lack_it():
    result = combine([[[1, 0], [0, 1], [0.5, 0.5]]], ["pass", "fail"])
    assert result.focal_sets[-1] == {"pass", "fail"}
    assert result.masses.tolist() == [[0, 0, 1]]


def test_many_sources_do_not_underflow():
    sources = [[0.999, 0.001, 0]] * 400 + [[0.001, 0.999, 0]] * 401
    result = combine([sources])
    assert result.masses[0] == pytest.approx([0.001, 0.999, 0])
    assert not result.total_conflict[0]


def test_a_large_batch_equals_its_cases_and_is_left_unchanged():
    masses = np.random.default_rng(2).dirichlet(np.ones(6), (30_000, 3))
    before = masses.copy()
    whole = combine(masses, rule="murphy", reliability=[1, 0.5, 0.9])
    assert np.array_equal(masses, before)
    assert whole.masses[-5:] == pytest.approx(
        combine(masses[-5:], rule="murphy", reliability=[1, 0.5, 0.9]).masses
    )
    assert combine(masses[:0]).masses.shape == (0, 6)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ([1.2, -0.2, 0], r"negative \(-0.2\)"),
        ([0.5, 0.3, 0], "sum to 0.8"),
        ([60, 30, 10], "sum to 100"),
        ([np.nan, 0.5, 0.5], "empty or infinite"),
    ],
)
def test_bad_masses_name_their_case_and_source(row, cause):
    masses = np.full((50_000, 2, 3), 1 / 3)
    masses[40_000, 1] = row
    with pytest.raises(InputError, match=rf"Case 40001, source 2 .*{cause}"):
        combine(masses)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"masses": [[0.5, 0.5, 0]]}, "For a single case"),
        ({"masses": [[[1, 0, 0], [1, 0]]]}, "same sets"),
        ({"rule": "vote"}, "no rule 'vote'"),
        ({"focal_sets": [1, 2]}, "2 focal sets but 3 masses"),
        ({"focal_sets": [1, 2, set()]}, "set 3 is empty"),
        ({"focal_sets": [1, 2, {1}]}, "sets 1 and 3 are the same"),
        ({"reliability": [1, 1.5]}, "source 2.*found 1.5"),
        ({"reliability": [1, 1, 1]}, "each of the 2 sources"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        combine(**{"masses": np.full((1, 2, 3), 1 / 3), **arguments})


def test_an_explosion_of_sets_is_refused():
    sets = [set(range(20)) - {grade} for grade in range(20)]
    with pytest.raises(InputError, match="more than 4,096 ways"):
        combine(np.full((1, 8, 20), 0.05), sets)
