import pandas as pd
import pytest

from core import InputError
from core.rules import allowed_tables, checked_pairs, pairs_in_table, pairs_in_text

VARIABLES = [("Frame", ["Oak", "Steel"]), ("Top", ["Glass", "Cork", "Slate"])]
PAIR = (("Top", "Slate"), ("Frame", "Oak"))


def locate(name, option):
    at = [name for name, _ in VARIABLES].index(name.title())
    return at, VARIABLES[at][1].index(option.title())


def test_a_table_and_a_line_give_the_same_pair():
    table = pd.DataFrame(
        [["Top", "Slate", "Frame", "Oak"]], columns=["node", "Option", "Other Node", "Other option"]
    )
    assert pairs_in_table(table) == pairs_in_text("\n Top: Slate + Frame : Oak\n") == [PAIR]


def test_a_pair_counts_once_however_it_is_written():
    assert checked_pairs([(("top", "slate"), ("frame", "oak")), PAIR[::-1]], locate, VARIABLES) == (PAIR,)
    with pytest.raises(InputError, match="belong to 'Top'"):
        checked_pairs([(("Top", "Cork"), ("Top", "Glass"))], locate, VARIABLES)


def test_only_the_forbidden_options_cannot_meet():
    tables = allowed_tables([PAIR, (("Frame", "Steel"), ("Top", "Cork"))], locate, [2, 3])
    assert {scope: table.tolist() for scope, table in tables.items()} == {
        (0, 1): [[True, True, False], [True, False, True]]
    }
