import numpy as np

from core.service._rows import as_table
from core.tables import Column, Schema


def test_an_empty_or_worded_column_leaves_the_others_as_numbers():
    rows = [{"Load": 0.1 + 0.2, "Wood": "Oak", "Serial": 2**60}, {"Load": None, "Wood": 5}]
    table = as_table(rows, ["Load", "Budget", "Wood", "Serial"])
    assert [dtype.kind for dtype in table.dtypes] == ["f", "f", "O", "O"]
    np.testing.assert_array_equal(table["Load"], [0.1 + 0.2, np.nan])
    assert table["Serial"].tolist() == [2**60, None]


def test_a_whole_number_is_named_as_it_was_sent():
    encoded = Schema((Column.of_levels("Size", [1, 2]),)).encode(
        as_table([{"Size": 2}, {"Size": 5}], ["Size"])
    )
    assert encoded.values[0, 0] == 1
    assert encoded.notices[1].startswith("'5' is not a known level")
