import pytest

from core.wording import counted, round_step, unique_name


@pytest.mark.parametrize(("least", "step"), [(1, 1), (1.01, 2), (0.03, 0.05), (51, 100), (2e-7, 2e-7)])
def test_a_round_step_is_the_first_that_is_long_enough(least, step):
    assert round_step(least) == pytest.approx(step)


def test_counts_and_names():
    assert [counted(count, "row") for count in (0, 1, 2000)] == ["0 rows", "1 row", "2,000 rows"]
    assert [unique_name(name, {"A", "A (2)"}) for name in "AB"] == ["A (3)", "B"]
