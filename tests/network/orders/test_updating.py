import pandas as pd
import pytest

from core.errors import InputError
from core.network import ProductNetwork


@pytest.fixture(scope="module")
def early(beds):
    return ProductNetwork.learn(beds[:800])


def test_a_misspelt_column_is_refused_by_name(early, beds):
    with pytest.raises(InputError, match="lack the column 'Bed material' but have 'Bed materal'"):
        early.update(beds[800:].rename(columns={"Bed material": "Bed materal"}))


def test_an_absent_column_and_an_unread_one_are_named(early, beds):
    notice = early.update(beds[800:].rename(columns={"Board": "Planks"})).notices_[-1]
    assert "lack 'Board'" in notice.text
    assert "not read: 'Planks'" in notice.text


def test_the_same_orders_are_not_counted_twice(early, beds):
    later = early.update(beds[800:900])
    assert later.n_rows_ == 900
    for again in (beds[800:900], beds[:800]):
        with pytest.raises(InputError, match="already learned from these"):
            later.update(again)


def test_an_export_that_overlaps_the_last_adds_only_its_new_orders(early, beds):
    overlapping, exact = early.update(beds[700:]), early.update(beds[800:])
    assert "100 of the 300 orders were left out" in overlapping.notices_[-1].text
    pd.testing.assert_frame_equal(overlapping.table("Board"), exact.table("Board"))
