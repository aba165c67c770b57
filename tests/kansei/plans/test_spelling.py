import numpy as np
import pytest

from core.errors import InputError
from core.kansei import DraftPlan
from core.kansei.plans.spelling import parse_elements, parse_forbidden, spell_elements


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("800 W, 1,500 W", "800 W|1,500 W"),
        ("1,500 W", "1,500 W"),
        ("800 W,1,500 W,2,000 W", "800 W|1,500 W|2,000 W"),
        ("$1,200, $1,500", "$1,200|$1,500"),
        ("$1,200.50,$1,250,000", "$1,200.50|$1,250,000"),
        ("1.200,50 €, 1.500,00 €", "1.200,50 €|1.500,00 €"),
        ("1,5 l; 2,0 l", "1,5 l|2,0 l"),
        ("1,5 l, 2,0 l", "1,5 l|2,0 l"),
        ("10,20,30", "10|20|30"),
        ("100,200,300", "100|200|300"),
        ("50,100,150", "50|100|150"),
        ("64,128 GB", "64|128 GB"),
        ("0.5,1.5,2", "0.5|1.5|2"),
        ("1,500,2,000", "1,500|2,000"),
        ("500,1,000,1,500", "500|1,000|1,500"),
        ("10,20,30, none", "10|20|30|none"),
        ("4:3, 16:9,", "4:3|16:9"),
        ("A++, A + B", "A++|A + B"),
        ('5", 6.5"', '5"|6.5"'),
        ("Red (dark, matt), Blue", "Red (dark, matt)|Blue"),
        ('"Red; dark", Blue', "Red; dark|Blue"),
    ],
)
def test_levels_are_read_as_people_write_them(text, levels):
    assert parse_elements(f"X: {text}") == {"X": levels.split("|")}


def test_what_is_spelled_reads_back_the_same():
    random = np.random.default_rng(0)

    def name():
        return "".join(random.choice(list('a105 ,;:+"()\\\n.é'), random.integers(1, 7))).strip() or "a"

    for _ in range(2000):
        elements = {name(): [name() for _ in range(random.integers(1, 4))] for _ in range(2)}
        assert parse_elements(spell_elements(elements)) == elements


def test_forbidden_levels_may_hold_colons_and_plus_signs():
    elements = {"Screen": ["4:3", "16:9"], "Port": ["USB + HDMI", "USB", "A+"]}
    text = "Screen: 4:3 + Port: USB + HDMI\nport:a+ + screen : 16:9\nPort: USB"
    assert parse_forbidden(text, elements) == [
        (("Screen", "4:3"), ("Port", "USB + HDMI")),
        (("Port", "A+"), ("Screen", "16:9")),
        (("Port", "USB"), ("Port", "USB")),
    ]
    for line, message in [
        ("Port: VGA", "no level 'VGA'"),
        ("Lid: Tin", "no element 'Lid'"),
        ("USB", "Write a"),
    ]:
        with pytest.raises(InputError, match=message):
            parse_forbidden(line, elements)


@pytest.mark.parametrize(
    ("levels", "message"), [("Cork, N/A", "'N/A' of 'Lid'"), ("red, Red, Tin", "as one")]
)
def test_levels_that_an_upload_would_not_read_back_are_refused(levels, message):
    with pytest.raises(InputError, match=message):
        DraftPlan(f"Lid: {levels}\nJar: Low, High").planned()


def test_a_level_that_is_ruled_out_is_never_shown():
    text = "Shape: Tall, Round, Square\nLid: Tin, Cork\nGlass: Clear, Brown\nCap: Red, Blue"
    draft = DraftPlan(
        text, forbidden="Shape: Tall\nLid: Tin", asks="both", tasks_each=4, versions=2
    ).planned()
    assert draft.standing().orthogonal
    for table in (draft.product_table(), draft.choice_plan().tasks):
        assert (set(table["Shape"]), set(table["Lid"])) == ({"Round", "Square"}, {"Cork"})
    with pytest.raises(InputError, match="Every level of 'Lid'"):
        DraftPlan(text, forbidden="Lid: Tin\nLid: Cork").planned()
