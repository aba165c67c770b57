import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from core import records
from core.network import itemised
from core.store.quotes import Book
from sample_data.air_conditioning.generate import orders
from tests.helpers import fitted, opened


@pytest.mark.parametrize("study", ["configurator", "network"])
def test_a_quote_is_issued_reopened_won_and_learned_from(visit, study):
    page = visit(study).save("Shop").run("Quote").enter("Quote for", "Ada <Ltd>").enter("Discount, %", 10)
    assert "expected 0 to 100" in page.enter("Discount, %", 150).refusals[0]
    file = page.click("Issue the quote").download("Download").decode()
    assert all(text in file for text in ("Q-00001", "Ada &lt;Ltd&gt;", "Discount, 10%", "Sample Supplies"))
    assert not any(word in file.casefold() for word in ("likely", "probab", "past order", "model"))

    other = visit(study, {"source": "saved:Shop"}).run("Quote")
    assert "Q-00002" in other.click("Issue the quote").text
    assert other.click("Q-00001").download("Download").decode() == file
    rows = other.enter("won", True).record.version.rows
    other.run("Update").click("Update with 1 row")
    assert other.record.version.rows == rows + 1
    assert not records.unseen_quotes(other.record.version, Book("Shop", study))


@pytest.mark.parametrize("study", ["configurator", "network"])
def test_the_customer_sees_a_price_and_nothing_of_the_analysts(visit, study):
    page = visit(study).set("toggle", "Customer view", True).restarted()
    assert not page.app.tabs
    assert not page.app.selectbox
    assert not any(word in page.text.casefold() for word in ("likely", "past", "typical"))
    page.enter("Quote for", "Ada").enter("budget", 60_000).click("Issue the quote").click("Next customer")
    assert (page.value("Quote for"), page.value("budget")) == ("", "")
    assert "Q-00001" not in page.text


def test_unsaved_quotes_are_private_and_move_with_the_logo_on_saving(visit, tmp_path):
    Image.new("RGB", (30, 10), "navy").save(tmp_path / "logo.jpg")
    (tmp_path / "logo.png").write_text("no picture")
    page = visit("configurator").run("Quote").set("text_input", "Seller's name", "Cool & Co")
    assert "not a whole PNG" in page.upload(tmp_path / "logo.png").text
    page.upload(tmp_path / "logo.jpg").click("Issue the quote")
    assert "Q-00001" not in visit("configurator").run("Quote").text
    page.save("Shop")
    assert records.saved("Shop").record.seller.name == "Cool & Co"
    assert Image.open(io.BytesIO(Book("Shop", "configurator").logo(1))).format == "PNG"


def test_a_won_quote_counts_even_if_it_equals_a_past_order(visit, tmp_path):
    table = orders(2).drop(columns="Order").head(50)
    table.assign(Total=table["Scheme"].str[-1] + "000").to_csv(tmp_path / "sales.csv", index=False)
    page = visit("configurator").fit(tmp_path / "sales.csv").run("Quote")
    assert "There is no price" in page.text
    page.run("Rules and prices").click("Use prices estimated from past totals").run("Quote")
    assert "An estimate" in page.click("Issue the quote").text
    page.enter("won", True).run("Update").click("Update with 1 row")
    assert page.record.version.rows == 51


def test_a_band_that_was_quoted_becomes_a_number_in_that_band():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"Age": random.uniform(20, 90, 200).round(1), "Use": random.choice(["in", "out"], 200)}
    )
    table["Frame"] = np.where(table["Age"] > 55, "low", "high")
    model = opened(fitted("network", table, configuration=["Frame"])).model
    node = model.inference.node("Age")
    for code, band in enumerate(node.states):
        order = itemised(model, {"Age": band, "Use": "probably in"}, {"Frame": "low"}).order
        assert np.searchsorted(node.cuts, float(order["Age"]), side="right") == code
        assert (order["Use"], order["Frame"]) == ("", "low")
