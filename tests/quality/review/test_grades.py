"""Which grades are plainly failures."""

import pytest

from core.quality.review.grades import Grades


@pytest.mark.parametrize(
    ("column", "names", "failures"),
    [
        ("Result", ["fail", "pass"], (0,)),
        ("Result", ["Not OK", "OK"], (0,)),
        ("Result", ["Defective", "Non-defective"], (0,)),
        ("Result", ["good", "rework", "scrap"], (2,)),
        ("Type", ["No Failure", "Power Failure", "Tool Wear Failure"], (1, 2)),
        ("Machine failure", ["0", "1"], (1,)),
        ("Passed", ["False", "True"], (0,)),
        ("PassOrFail", ["0", "1"], ()),
        ("Grade", ["1", "2", "3"], ()),
        ("Fault", ["Bumps", "Other_Faults", "Stains"], ()),
        ("Taste", ["excellent", "good"], ()),
    ],
)
def test_failures_are_named_only_where_the_words_leave_no_doubt(column, names, failures):
    assert Grades(names, column).failures == failures
