"""Plans against the published catalogues and enumeration."""

from itertools import combinations, combinations_with_replacement, product

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.performance import box_behnken_plan, central_composite_plan, factorial_plan, optimal_plan


def coded(count):
    return {f"x{at}": (-1, 1) for at in range(count)}


def words(points, length):
    """How many products of so many columns never change sign."""
    return sum(abs(np.prod(each, axis=0).mean()) == 1 for each in combinations(points.T, length))


def quadratic(points):
    factors = np.c_[np.ones(len(points)), points].T
    return np.array([a * b for a, b in combinations_with_replacement(factors, 2)]).T


@pytest.mark.parametrize(
    ("factors", "runs", "pattern"),
    [
        (7, 8, [7, 7, 0]),
        (5, 16, [0, 0, 1]),
        (8, 16, [0, 14, 0]),
        (7, 32, [0, 1, 2]),
        (10, 32, [0, 10, 16]),
        (8, 64, [0, 0, 2]),
        (11, 128, [0, 0, 6]),
    ],
)
def test_fractions_have_the_word_lengths_of_minimum_aberration(factors, runs, pattern):
    points = factorial_plan(coded(factors), runs).to_numpy()
    assert (points.T @ points == runs * np.eye(factors)).all()
    assert [words(points, length) for length in (3, 4, 5)] == pattern


@pytest.mark.parametrize(
    ("factors", "blocks", "replicates"), [(3, 2, 1), (5, 4, 1), (6, 8, 1), (3, 3, 3), (3, 4, 2)]
)
def test_blocks_come_in_turn_and_hide_no_main_effect_or_interaction(factors, blocks, replicates):
    plan = factorial_plan(coded(factors), blocks=blocks, replicates=replicates, centre_points=1)
    assert plan["Block"].is_monotonic_increasing and plan["Block"].nunique() == blocks
    for _, block in plan.groupby("Block"):
        points = np.c_[np.ones(len(block)), block.drop(columns="Block")]
        assert not np.triu(points.T @ points, 1).any() and len(block) == 2**factors * replicates / blocks + 1


def test_a_full_factorial_takes_names_and_its_order_follows_the_seed():
    factors = {"Alloy": ["Brass", "Iron", "Tin"], "Heat": [150, 200.5]}
    plan = factorial_plan(factors)
    assert sorted(plan.itertuples(index=False, name=None)) == list(product(*factors.values()))
    assert plan.equals(factorial_plan(factors)) and not plan.equals(factorial_plan(factors, random_state=1))


@pytest.mark.parametrize("count", [3, 5, 7])
def test_response_surface_plans_estimate_a_quadratic_within_the_ranges(count):
    rotatable = central_composite_plan(coded(count), axial="rotatable").to_numpy()
    for points in (
        box_behnken_plan(coded(count)).to_numpy(),
        central_composite_plan(coded(count)).to_numpy(),
        rotatable,
    ):
        assert (
            np.linalg.matrix_rank(quadratic(points)) == quadratic(points).shape[1]
            and np.abs(points).max() == 1
        )
    first, second = rotatable.T[:2]
    assert np.sum(first**4) == pytest.approx(3 * np.sum(first**2 * second**2), rel=0.01)


def test_an_optimal_plan_under_a_limit_equals_enumeration():
    allowed = pd.DataFrame(product([-1, 0, 1], repeat=2), columns=["A", "B"]).query("A + B < 2")
    every = quadratic(allowed.to_numpy())[np.array(list(combinations_with_replacement(range(8), 7)))]
    matrix = quadratic(optimal_plan(allowed, 7).to_numpy())
    assert np.linalg.det(matrix.T @ matrix) == pytest.approx(
        np.linalg.det(every.transpose(0, 2, 1) @ every).max()
    )


def test_an_optimal_plan_for_a_mixture_is_the_simplex_lattice():
    blends = pd.DataFrame(product(range(0, 101, 10), repeat=3), columns=list("ABC")).query("A + B + C == 100")
    plan = optimal_plan(blends, 6)
    assert set(plan.to_numpy().ravel()) == {0, 50, 100} and not plan.duplicated().any()


@pytest.mark.parametrize(
    ("work", "message"),
    [
        (lambda: factorial_plan(coded(5), 12), "8, 16, 32 runs, not 12"),
        (lambda: factorial_plan(coded(12)), "not 4,096"),
        (lambda: factorial_plan(coded(7), 8, blocks=2), "hide a main effect"),
        (lambda: factorial_plan({"A": ["x", "y"], "B": [1, 2]}, centre_points=2), "'A' has names"),
        (lambda: factorial_plan({"A": [1, 1]}), "different levels"),
        (lambda: box_behnken_plan(coded(2)), "3 to 7 factors"),
        (lambda: optimal_plan(factorial_plan(coded(3)), 5), "7 coefficients"),
    ],
)
def test_impossible_plans_are_refused(work, message):
    with pytest.raises(InputError, match=message):
        work()
