import numpy as np
import pandas as pd
import pytest

from core import Configurator, load_model
from core.configurator.study import CASE
from core.store import library
from sample_data.air_conditioning.generate import orders
from tests.helpers import model_bytes


@pytest.fixture
def history(tmp_path):
    table = orders(3).assign(Budget=range(1000, 1700, 7)).replace({"Scheme 1": "**Lite**"})
    table.to_csv(tmp_path / "history.csv", index=False, sep=";")
    return tmp_path / "history.csv"


def test_it_opens_on_the_hospital_with_its_modules(visit):
    page = visit("configurator")
    assert "Scheme 3 fits best" in page.text
    assert "Evaporator C3 (unnamed)" in page.text
    assert "differs from Scheme 3" in page.run("Runner-up").text


def test_presets_sliders_and_suggested_moves_change_the_answer(visit):
    page = visit("configurator").enter("Preset", "Typical of Scheme 4")
    assert page.headline.startswith("Scheme 4")
    page.clear("Safety").run("Why")
    assert "1 unstated" in page.text
    assert "Ask about Safety" in page.text
    page.enter("Fewest moves that reach", "Scheme 2").click("Make these moves")
    assert page.headline.startswith("Scheme 2")


def test_a_link_reproduces_the_answer_and_names_a_rejected_value(visit):
    sender = visit("configurator").drag("Simplicity", -1).clear("Comfort")
    receiver = visit("configurator", dict(sender.app.query_params))
    assert receiver.headline == sender.headline != visit("configurator").headline
    assert "Safety = loud does not fit" in visit("configurator", {"in.Safety": "loud"}).text


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"source": "saved:gone"}, "No saved model is named 'gone'"),
        ({"source": "upload", "model": "abc"}, "only its own browser"),
        ({"source": "elsewhere"}, "is unknown"),
    ],
)
def test_a_link_that_cannot_be_followed_says_why(visit, query, message):
    assert message in visit("configurator", query).text


def test_upload_fit_type_a_number_and_score_a_batch(visit, history):
    page = visit("configurator").fit(history)
    page.enter("Budget", 9000.0)
    assert "'Budget' lies outside past orders (1,000 to 1,693)" in page.text
    assert "on 100 orders that neither the search nor the fit saw" in page.run("Model").settle().text
    assert "100 rows scored" in page.run("Batch").upload(history).text
    assert "lacks 'Budget'" in page.click("Choose another file").upload(CASE / "customers.csv").text
    assert "Yours" not in str(visit("configurator").widget("selectbox", "Source").options)


def test_a_requirement_that_is_out_of_sight_is_unstated(visit, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 42))).add_prefix("Need ")
    model = Configurator(components=5).fit(table, np.where(table["Need 0"] > 3, "Plus", "Basic"))
    library.add("Wide", model_bytes(model))
    page = visit("configurator", {"source": "saved:Wide"})
    assert "12 unstated" in page.text
    drawn = [
        attributes["aria-label"] for _, _, attributes, _ in page.nodes() if attributes.get("type") == "range"
    ]
    page = visit("configurator", page.link | {f"in.{name}": "" for name in drawn})
    assert "No requirement is stated" in page.text

    hidden = next(name for name in table if name not in drawn)
    page = visit("configurator", page.link | {f"in.{hidden}": "2"})
    assert "41 unstated" in page.text
    assert page.value(hidden) == "2"


def test_a_bad_upload_leaves_a_page_that_takes_the_next(visit, history, tmp_path):
    (tmp_path / "empty.csv").write_text("")
    page = (
        visit("configurator")
        .set("selectbox", "Source", "Upload your own file…")
        .upload(tmp_path / "empty.csv")
    )
    assert "The file is empty" in page.text
    assert "100 rows, 14 columns" in page.click("Choose another file").upload(history).text


def test_a_saved_model_opens_from_a_link_and_from_its_file(visit, history):
    page = visit("configurator").fit(history)
    page.save("Spring")
    assert load_model(library.locate("Spring")).n_rows_ == 100
    link = dict(page.app.query_params)
    assert visit("configurator", link).headline == page.headline
    assert "a version that is not saved here" in visit("configurator", link | {"model": "older"}).text
    reopened = (
        visit("configurator")
        .set("selectbox", "Source", "Upload your own file…")
        .upload(library.locate("Spring"))
    )
    assert reopened.headline == page.headline


def test_a_budget_a_richer_scheme_and_insisting_on_a_blocked_one(visit):
    page = visit("configurator").enter("budget", 57_000)
    assert page.headline.startswith("Scheme 5 fits best within the budget")
    assert page.enter("budget", 56_000).headline == "Nothing fits the budget: Scheme 5 needs €395 more"
    page.enter("budget", "").click("choose:Scheme 2")
    assert "€62,820.00" in page.run("Quote").text
    page.run("Runner-up").click("choose:Scheme 1")
    assert "Change Environmental protection from H to MH." in page.text
    assert (
        "Scheme 1 cannot be offered, because Environmental protection: H requires" in page.run("Quote").text
    )
    assert "€52,515.00" in page.click("Make the changes").text


def test_uploaded_rules_and_prices_and_the_way_out_of_a_dead_end(visit, tmp_path):
    def file(text):
        (tmp_path / "terms.csv").write_text(text)
        return tmp_path / "terms.csv"

    page = visit("configurator").run("Rules and prices")
    assert (
        "row 3: 'Fan' has no option 'E9'"
        in page.upload(file("Node,Option,Price\nFan,E1,1\nFan,E9,2"), 1).text
    )
    heading = "Node,Option,Rule,Other node,Other option\n"
    assert (
        "leave no scheme to sell"
        in page.upload(file(heading + "Fan,E1,withdrawn,,\nFan,E2,withdrawn,,")).text
    )
    page.upload(file(heading + "Safety,L,requires,Fan,E1\nPart,A4,withdrawn,,"))
    assert "'Scheme: Scheme 4' can no longer be sold" in page.text
    assert "past orders break a rule" in page.text
    page.run("Package").click("insist:Safety=L")
    assert page.headline == "The rules leave no scheme for this customer"
    for view in ("Why", "Runner-up", "Quote"):
        assert not page.run(view).errors
    assert "Change Environmental protection from H to MH." in page.text
    assert page.click("Make the changes").headline.startswith("Scheme 1")
