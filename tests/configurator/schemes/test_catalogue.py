import io

import pandas as pd
import pytest

from core import read_table
from core.charts import GOOD, colour, rows
from core.configurator.schemes.catalogue import as_table, contents, read_catalogue, side_by_side, titles
from core.errors import InputError
from core.tables import load_table

BILL = """Kit No,Kit Name,Item_ID,Item Description,Qty per kit,Unit
1,Bicycle,W-1,Wheel,2,pcs
1,Bicycle,C-1,Cable,1.5,m
2,Tricycle,W-1,Wheel,2,pcs
2,Tricycle,W-1,Wheel,1,pcs
2,Tricycle,B-1,Basket,1,pcs
"""


def read(text, schemes):
    return read_catalogue(load_table(io.BytesIO(text.encode())).table, schemes)[0]


def test_a_bill_of_materials_keeps_its_parts_and_quantities():
    catalogue = read(BILL, [1, 2])
    assert titles(catalogue, ["1", "2"]) == ["Bicycle (1)", "Tricycle (2)"]
    assert side_by_side(*contents(catalogue, 2)) == [
        ("Wheel", "W-1 × 2", "W-1 × 3"),
        ("Cable", "C-1 × 1.5", ""),
        ("Basket", "", "B-1"),
    ]
    assert read_catalogue(as_table(catalogue, ["1", "2"]), [1, 2])[0].equals(catalogue)


def test_what_a_column_holds_says_whether_it_names_the_scheme_or_the_part():
    by_name = contents(read(BILL, ["Bicycle", "Tricycle"]), 2)
    products = contents(read(BILL.replace("Item", "Product").replace("Kit Name", "Title"), [1, 2]), 2)
    assert by_name == products == contents(read(BILL, [1, 2]), 2)


@pytest.mark.parametrize("cell", ["", "-1", "some"])
def test_a_bad_quantity_names_its_row(cell):
    with pytest.raises(InputError, match="'Qty per kit', row 3"):
        read(BILL.replace("1.5", cell), [1, 2])


def test_a_row_per_scheme():
    wide = pd.DataFrame({"Fan": ["Axial", "Radial"], "Pump": ["Small", None], "Package": ["plus", "Basic"]})
    catalogue, notices = read_catalogue(wide, ["Basic", "Plus", "Max"])
    assert side_by_side(*contents(catalogue, 3)[:2]) == [("Fan", "Radial", "Axial"), ("Pump", "", "Small")]
    assert [notice.text for notice in notices] == ["The catalogue has no modules for 'Max'."]


def test_schemes_that_are_equal_as_numbers_are_never_merged(tmp_path):
    (path := tmp_path / "catalogue.csv").write_text("Scheme,Fan\n2.1,Axial\n2.10,Radial\n")
    with pytest.raises(InputError, match="Set its kind to named"):
        read_catalogue(pd.read_csv(path), ["2.1", "2.10"])
    catalogue, _ = read_catalogue(read_table(path, kinds={"Scheme": "named"}), ["2.1", "2.10"])
    assert contents(catalogue, 2)[1][0].label == "Radial"


def test_schemes_stay_apart_in_charts_and_none_is_green():
    names = [
        f"Heavy duty service package {region} with extended warranty {years}"
        for region in ("north", "south")
        for years in (1, 2, 10)
    ]
    labels = rows([*names, "Basic"], 22)["ticktext"]
    assert len(set(labels)) == 7
    assert max(map(len, labels)) <= 22
    for shade in map(colour, range(10)):
        red, green, blue = bytes.fromhex(shade[1:])
        assert shade != GOOD
        assert green < max(red, blue)
