import numpy as np
import pytest

from core import InputError
from core.formulas import parse

COLUMNS = {
    "water_kg": (),
    "Rod (mm)": (),
    "fly ash": (),
    "a-b": (),
    "a": (),
    "b": (),
    "Wood": ("Oak", "Red fir"),
}
VALUES = dict(zip(COLUMNS, np.array([[8.0], [3], [2], [7], [5], [np.nan], [1]]), strict=True))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2*water + Rod (mm)^2", 25),
        ("-rod**2 / Fly_Ash", -4.5),
        ("a-b - `a`", 2),
        ("max(a, 1e1, fly ash) × sqrt(water/2)", 20),
        ('3*(wood = "Red fir") + (wood == oak)', 3),
        ("1 if 2 < a < 4 or wood != red fir else cos(pi)", -1),
        ("a + b", np.nan),
        ("b > 1", np.nan),
        ("1 / (a - 5)", np.nan),
        ("9^9^9 + a", np.nan),
    ],
)
def test_a_formula_gives_its_arithmetic_also_once_its_names_are_in_full(text, value):
    formula = parse(text, COLUMNS)
    again = parse(formula.text, COLUMNS | {"water": (), "rod": ()})
    np.testing.assert_equal([formula(VALUES), again(VALUES)], [[value], [value]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2*watr + a", "2*▸watr"),
        ("2 a", "2 ▸a"),
        ("a * (b + 1", "a * ▸(b"),
        ("a +", "a +▸"),
        ("a + * b", "a + ▸* b"),
        ("0,5*a", "0▸,5"),
        ("a.real", "a▸.real"),
        ("open('x')", "no such function"),
        ("a[0]", "a▸[0]"),
        ("2*wood", "holds names"),
        ("wood = pine", "wood = ▸pine"),
        ("", "missing"),
        ("+".join("a" * 9000), "too long"),
    ],
    ids=lambda text: text[:12],
)
def test_a_bad_formula_is_refused_at_its_place(text, message):
    with pytest.raises(InputError) as error:
        parse(text, COLUMNS)
    assert message in str(error.value)
