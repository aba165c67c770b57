import io
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from core import InputError
from core.prices import PriceList, estimate_prices, find_total, read_prices
from core.rules import Variables
from core.tables import read_cells, to_csv

TABLE = Variables({"Frame": ["Oak", "Steel"], "Legs": [3, 4, "None"]})


def read(text):
    return read_prices(read_cells(io.BytesIO(text.encode())).table, TABLE)


def test_a_list_is_read_as_a_firm_writes_it_and_comes_back_from_its_download():
    prices = read(
        "Node;Option;Price;Quantity\nBase price;;1.200,10 €;\nframe;oak;0,10 €;3\nLegs;None;-5,00 €;1\n"
    )
    total = prices.total([("Frame", "Oak"), ("Legs", "None")])
    assert (total, prices.show(total)) == (Decimal("1195.40"), "€1,195.40")
    assert prices.total([("Frame", "Steel")]) is None
    assert read(to_csv(prices.table()).decode()) == prices


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Frame,Pine,5", "no option 'Pine'"),
        ("Frame,Steel,", "has no price"),
        ("Frame,Steel,ask", "expected a number"),
        ("Frame,Oak,6", "another price in row 2"),
        ("Legs,3,-6", "total negative"),
        ("Legs,3,$6", "one currency"),
    ],
)
def test_a_faulty_line_is_refused_by_its_row(row, message):
    with pytest.raises(InputError, match=f"row 3: .*{message}"):
        read(f"Node,Option,Price (EUR)\nFrame,Oak,5\n{row}\n")


def test_estimates_withstand_a_mistyped_total_and_leave_an_unsold_option_without_a_price():
    random = np.random.default_rng(0)
    codes = random.integers(0, 2, (2, 400))
    totals = 1000 + 300 * codes[0] + 50 * (1 - codes[1]) + random.normal(0, 10, 400)
    totals[0] *= 10
    prices = estimate_prices(TABLE, codes, pd.Series(totals), TABLE.options)
    assert [float(line.price) for line in prices] == pytest.approx([0, 300, 50, 0], abs=3)
    assert float(prices.base) == pytest.approx(1000, abs=3)


def test_a_budget_or_a_rating_is_not_the_price():
    table = pd.DataFrame(
        {"Budget (€)": [900, 800, 700, 650], "Price": [1, 2, 3, 5], "NetPrice": [40, 55, 61, 70]}
    )
    assert (find_total(table, list(table)), find_total(table, list(table)[:2])) == ("NetPrice", None)


def test_one_price_with_cents_does_not_give_every_amount_cents():
    prices = PriceList.of([], Decimal("4500.5"), "€")
    assert [prices.show(amount) for amount in (prices.base, Decimal("22000.00"))] == ["€4,500.50", "€22,000"]
