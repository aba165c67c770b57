from dataclasses import replace

import pandas as pd
import pytest

from core import records, samples
from core.network import HandTable, advise
from core.paths import SAMPLES
from core.rules import Rules
from tests.pages.selling import add_rule

CASE = SAMPLES / "nursing_bed"
CLASH = {"in.Incline angle": "large", "in.Side-turning stability": "weak"}
BY_HAND = HandTable(
    ("Lower limb dysfunction",), (("no", "yes"), ("small", "large")), ((0.9, 0.1), (0.2, 0.8))
)


def give(page, answers):
    for name, option in answers.items():
        page.click(f"{name}={option}")
    return page


def editing(page, part):
    return page.run("Edit").set("button_group", "What to change", part)


def typing(page, **fields):
    """What the editors store. The test's browser cannot type in them."""
    page.draft.change(
        "typing", lambda record: replace(record, brief=replace(record.brief, **fields)), sample().record
    )
    return page.run()


def sample():
    return samples.sample("network")


def times_kept(page):
    return [text for _, tag, _, text in page.run("Kept conflicts").nodes() if tag == "td"][3::4]


def test_answers_change_the_product_and_can_be_cleared(visit):
    page = visit("network")
    opening = page.text
    give(page, {"in.Upper limb dysfunction": "no", "in.Bed material": "stainless steel"})
    page.enter("Bed material: how sure", "not")
    best = sample().model.top({"Upper limb dysfunction": "no", "Bed material": "plastic"}).iloc[0]
    assert page.headline == f"Offer {', '.join(best[:3])} for €1,260"
    assert f"choice of {best['probability']:.0%}" in page.text
    assert page.restarted().record.brief.design["Bed material"] == "not stainless steel"
    assert page.click("Reset").text == opening


@pytest.mark.parametrize(
    "tab", ["Why", "Rules and prices", "Importance", "Probabilities", "Kept conflicts", "Edit"]
)
def test_every_tab_opens(visit, tab):
    assert not visit("network", CLASH).run(tab).errors


def test_a_link_takes_a_hedge_and_names_an_unknown_option(visit):
    page = visit("network", {"in.Board": "oak", "in.Bed material": "probably plastic"})
    assert "Board = oak does not fit" in page.text
    assert page.value("Bed material: how sure") == "probably"


def test_each_customer_who_keeps_a_conflict_counts_once(visit):
    page = visit("network", CLASH).click("Keep both")
    assert "pulls against" not in give(page.restarted(), {"in.Bed material": "plastic"}).text
    give(page.click("Reset"), CLASH).click("Keep both")
    visit("network", CLASH).click("Keep both")
    assert times_kept(visit("network")) == ["3"]


def test_the_tally_of_an_upload_is_private_lasts_and_reaches_the_saved_model(visit):
    page = give(visit("network").fit(CASE / "synthetic_orders.csv"), CLASH).click("Keep both").restarted()
    assert (times_kept(page), times_kept(visit("network"))) == (["1"], [])
    assert "Keep both" not in [text for *_, text in page.save("beds").nodes()]
    other = give(visit("network", {"source": "saved:beds"}).click("Reset"), CLASH).click("Keep both")
    assert times_kept(other) == times_kept(page) == ["2"]


def test_withdrawing_an_answer_ends_a_conflict(visit):
    page = visit("network", CLASH).click("Withdraw Incline angle")
    assert page.record.brief.design == {"Side-turning stability": "weak"}
    assert "pulls against" not in page.text


def test_a_rule_needs_no_fit_blocks_its_option_and_offers_the_fewest_changes(visit):
    page = visit("network").run("Rules and prices")
    add_rule(page, ("Board", "double board"), "excludes", ("Bed material", "plastic"))
    give(page, {"in.Bed material": "plastic"})
    assert "Not double board, because Board: double board excludes Bed material: plastic." in page.text
    assert "change Bed material to 'stainless steel'" in page.click("insist.in.Board=double board").text
    page.click("Make this change")
    assert page.record.brief.design == {"Bed material": "stainless steel", "Board": "double board"}
    assert len(page.record.versions) == 1


def test_a_budget_gives_the_cheapest_bed_and_the_shortfall_and_leaves_with_the_customer(visit):
    page = visit("network").enter("budget", 1000)
    assert page.headline == "Offer lead screw nut, plastic, single board for €1,260"
    assert "€260 over it" in page.text
    assert page.click("Reset").record.brief.budget is None


def test_an_alternative_becomes_the_offer_and_a_cleared_price_leaves_no_total(visit):
    page = visit("network")
    other = advise(sample().model, {}).cheaper or advise(sample().model, {}).richer
    assert page.click("Choose").headline.endswith(f"€{other.price:,}")
    part = f"Board: {advise(sample().model, page.record.brief.answers).product['Board']}"
    page.run("Rules and prices").enter(f"price:{part}", "")
    assert f"no price for '{part}'" in page.text


def test_keeping_both_again_after_undo_counts_once_and_the_next_customer_counts_again(visit):
    page = visit("network", CLASH).click("Keep both")
    page.draft.undo()
    assert times_kept(page.run().click("Keep both")) == ["1"]
    give(page.click("Reset"), CLASH)
    assert times_kept(page.click("Keep both")) == ["2"]


def test_a_typed_table_waits_through_a_restart_and_then_outlasts_a_new_edge_and_an_update(visit):
    page = typing(visit("network"), typed_tables={"Incline angle": BY_HAND})
    page = editing(page, "Probability tables").set("selectbox", "Node", "Incline angle").run("Why")
    page = page.restarted().run("Edit")
    assert page.app.dataframe[0].value["then 0"].tolist() == [0.9, 0.2]
    edges = (*sample().model.edges, ("Upper limb dysfunction", "Incline angle"))
    editing(typing(page.click("Use this table"), typed_edges=edges), "Edges").click("Use these edges")
    page.run("Update").upload(CASE / "synthetic_enquiries.csv").click("Update with 40 rows")
    after = records.open_record(page.record)
    assert (after.version.rows, after.brief.typed_tables, after.brief.typed_edges) == (1040, {}, None)
    assert after.model.table("Incline angle")["small"].tolist() == pytest.approx([0.9, 0.2] * 2)


def test_edges_that_cost_a_table_set_by_hand_say_so_first(visit):
    page = editing(typing(visit("network"), typed_tables={"Incline angle": BY_HAND}), "Probability tables")
    page.set("selectbox", "Node", "Incline angle").click("Use this table")
    editing(typing(page, typed_edges=()), "Edges").click("Use these edges and give up that table")
    assert records.open_record(page.record).model.edited_ == ()


def test_a_refit_keeps_the_tiers(visit):
    page = editing(typing(visit("network"), typed_tiers={"Safety protection": "configuration"}), "Tiers")
    page.click("Use them and learn the edges again")
    again = records.refit(records.open_record(page.record), "Again", {}).estimator.value
    assert "Safety protection" in again.tiers["configuration"]


def test_a_network_file_opens_without_intervals_and_takes_orders(visit, tmp_path):
    sample().model.with_rules(Rules()).write(path := tmp_path / "bed.xdsl")
    page = visit("network").set("selectbox", "Source", "Upload your own file…").upload(path)
    assert "It is the choice of 24% of such customers" in page.text
    page.run("Update").upload(CASE / "synthetic_enquiries.csv").click("Update with 40 rows")
    assert page.record.version.rows == 40


def test_a_wide_history_draws_every_answered_question(visit, tmp_path):
    orders = pd.read_csv(CASE / "synthetic_orders.csv").head(200).replace("plastic", "don't know")
    wide = pd.concat([orders.add_prefix(f"**{copy}** ") for copy in range(7)], axis=1)
    wide.to_csv(path := tmp_path / "wide.csv", index=False)
    page = visit("network").fit(path)
    assert page.headline == "Offer this choice of 21 components"
    page.enter("further", "**6** Board").click("in.**6** Board=single board").enter("further", "**5** Board")
    assert page.value("**6** Board: how sure") == "surely"


def test_what_one_customer_insisted_on_is_not_put_to_the_next(visit):
    needs = {"in.Upper limb dysfunction": "yes"}
    page = give(visit("network"), needs).click("Insist")
    assert "To have" in page.text
    assert "To have" not in give(page.click("Reset"), needs).text
