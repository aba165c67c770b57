import io

import pandas as pd
import pytest

from core import samples
from core.kansei import market
from tests.kansei.market.surveys import KETTLES, choice_table


@pytest.fixture
def file(tmp_path):
    def written(table, name):
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return written


def downloaded(page, label="Numbers"):
    return pd.read_csv(io.BytesIO(page.download(label)))


def test_edited_rivals_give_the_models_shares_and_outlast_a_link_and_a_restart(visit):
    page = visit("kansei").run("Shares").click("+ Add a rival").enter("Name of New rival", "<b>Ours</b>")
    page.enter("Price of <b>Ours</b>", 199).enter("Keys of Rival Slim", "Irregular").click(
        "remove Rival Basic"
    )
    assert "needs a name" in page.enter("Name of Rival Flip", "Rival Slim").refusals[0]
    table, choices = downloaded(page.enter("Price", 300)), samples.sample("kansei").model.choices_
    assert table["Product"].tolist() == [
        "Our product",
        "Rival Slim",
        "Rival Flip",
        "<b>Ours</b>",
        "None of these",
    ]
    assert table["Price"].tolist()[:4:3] == [300, 199] and table["Keys"][1] == "Irregular"
    assert table["Share"].to_numpy() == pytest.approx(choices.shares(table)["share"])
    assert f"wins {table['Share'][0]:.0%}" in page.headline and page.text.count("not a sales forecast") == 1
    for other in (visit("kansei", page.link), page.restarted()):
        assert downloaded(other.run("Shares")).equals(table)


def test_the_best_price_is_one_click_and_leaves_the_wishes_in_charge(visit):
    page = visit("kansei").run("Shares").enter("Price", 340).click("Use the best price")
    curve = downloaded(page, "file-our-profit-per-1-000-people.csv")
    assert float(page.value("Price")) == curve["Price"][curve["Profit"].idxmax()]
    assert not page.record.brief.picking


def test_a_found_form_becomes_the_one_on_show(visit):
    page = visit("kansei").run("Most share or profit").settle().enter("keep", False).settle()
    model, found = samples.sample("kansei").model, downloaded(page)
    assert found["profit"][0] == pytest.approx(market.best_forms(model)["profit"][0])
    assert f"wins {found['share'][0]:.0%}" in page.click("Show").headline
    assert float(page.value("Price")) == found["Price"][0]


def test_costs_and_the_price_decide_whether_there_is_a_profit(visit):
    page = visit("kansei").run("Costs").enter("Cost of Keys: Regular", "")
    assert "Profit needs a cost for 'Keys: Regular'" in page.run("Shares").text
    page.run("Costs").enter("Cost of Keys: Regular", 0).enter("People in the market", 50_000)
    assert "Our profit per 50,000 people" in page.run("Shares").text
    assert (
        "no profit to tell"
        in page.run("Costs").enter("The element that is the price", "None").run("Shares").text
    )


def test_uploaded_rivals_outlast_a_survey_that_lacks_their_level(visit, file):
    survey = choice_table(people=15)
    page = visit("kansei").fit(file(survey, "choices.csv"))
    assert "3 example rivals" in page.headline
    rivals = downloaded(page.run("Rivals"), "A template, with these rivals").assign(Rival=list("ABC"))
    page.upload(file(rivals.assign(Body=["Steel", "Wood", "Glass"]), "rivals.csv"))
    assert "Column 'Body', row 3 of the rivals" in page.text and "3 example rivals" in page.headline
    page.upload(file(rivals.assign(Body=["Steel", "Glass", "Glass"]), "rivals.csv"))
    assert "against 3 rivals" in page.headline

    fewer = choice_table(KETTLES | {"Body": ["Glass", "Plastic"]}, people=15)
    page.run("Rows").click("Choose another file").upload(file(fewer, "fewer.csv")).click("Fit").run("Shares")
    assert "Body = Steel of the rival 'A'" in page.text
    assert page.enter("Price of A", 25).record.brief.market.rivals["A"]["Body"] == "Steel"
