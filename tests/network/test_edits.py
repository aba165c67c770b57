"""What was set by hand outlasts new edges, refits and updates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core import records
from core.errors import InputError
from core.network import STUDY, NetworkBrief, ProductNetwork, edits_of
from core.rules import Rules
from tests.helpers import as_record, fitted, opened
from tests.network.edits import rows
from tests.records.test_lasting_work import cells

EDGES = [("Incline angle", "Board"), ("Board", "Push rod")]
BY_HAND = [[0.9, 0.1], [0.3, 0.7]]


@pytest.fixture(scope="module")
def edited():
    before = opened(fitted("network", rows(0)))
    network = before.fitted.with_edges(EDGES).with_table("Board", BY_HAND)
    return opened(records.adopt(before.record, records.revise(before, "Edited", network, edits_of(network))))


def updated(before, table):
    return opened(records.adopt(before.record, records.update(before, cells(table), "new.csv")))


def test_a_table_holds_for_every_state_of_a_new_parent_and_after_that_parent_goes(edited):
    wider = edited.fitted.with_edges([("Upper limb dysfunction", "Board"), *EDGES])
    assert wider.table("Board").to_numpy() == pytest.approx(np.array(BY_HAND * 2))
    assert wider.with_edges(EDGES).table("Board").to_numpy() == pytest.approx(np.array(BY_HAND))


def test_a_table_that_loses_a_parent_it_depends_on_is_named(edited):
    network = edited.fitted.with_edges(EDGES[1:])
    assert network.edited_ == ()
    assert "'Board' does not fit" in network.notices_[-1].text


def test_a_refit_and_an_update_repeat_edges_and_tables(edited):
    for network in (
        records.refit(edited, "Again", {"prior": 3.0}).estimator.value,
        updated(edited, rows(1)).model,
    ):
        assert sorted(network.edges) == sorted(EDGES)
        pd.testing.assert_frame_equal(network.table("Board"), edited.fitted.table("Board"))


def test_a_new_option_keeps_its_learned_share_beside_those_set_by_hand(edited):
    new = rows(1).assign(Board="folding board")
    table = updated(edited, new).model.table("Board")
    both = pd.concat([rows(0), new])
    assert table["folding board"].to_numpy() == pytest.approx(
        [
            (both["Board"][both["Incline angle"] == angle] == "folding board").mean()
            for (angle,) in table.index
        ],
        abs=0.01,
    )
    old = edited.fitted.table("Board")
    pd.testing.assert_frame_equal(
        table.loc[old.index, old.columns].apply(lambda row: row / row.sum(), axis=1), old
    )


def test_an_update_of_a_network_file_adds_to_what_it_has_learned_once(bed):
    network = ProductNetwork.from_bytes(bed.export("bed.bif"), "bed.bif")
    after = updated(opened(network), rows(1))
    pd.testing.assert_frame_equal(after.model.table("Board"), network.update(rows(1)).table("Board"))
    assert after.version.contest.scores
    with pytest.raises(InputError, match="already has all 80 rows"):
        updated(after, rows(1))
    assert updated(after, rows(2)).version.rows == 160


@pytest.mark.parametrize("from_python", [False, True])
def test_an_update_keeps_the_bands_that_answers_name(from_python):
    def orders(seed):
        width = np.random.default_rng(seed).uniform(10, 50 + 40 * seed, 90).round(1)
        return pd.DataFrame({"Width": width, "Frame": np.where(width > 30, "steel", "wood")})

    before = opened(ProductNetwork.learn(orders(0)) if from_python else fitted("network", orders(0)))
    after = updated(before, orders(1))
    cuts = before.model.nodes[0].cuts
    assert after.model.nodes[0].cuts == cuts
    widths = pd.concat([orders(0), orders(1)])["Width"]
    assert after.model.orders_[0].tolist() == np.searchsorted(cuts, widths, side="right").tolist()
    with pytest.raises(InputError, match="already has all 90 rows"):
        updated(after, orders(1))


def test_new_orders_may_lack_a_column_but_not_misspell_one_or_hedge(edited):
    notices = updated(edited, rows(1).drop(columns="Board")).version.notices
    assert any("lack 'Board'" in notice.text for notice in notices)
    with pytest.raises(InputError, match="but have 'Bed materal'"):
        updated(edited, rows(1).rename(columns={"Bed material": "Bed materal"}))
    with pytest.raises(InputError, match="not what was sold"):
        updated(edited, rows(1).assign(Board="not single board"))


def test_the_loss_is_that_of_the_product_given_the_other_answers(bed):
    table, parts = rows(3).head(3), bed.tiers["configuration"]
    losses = STUDY.losses(bed, replace(STUDY.sample(), table=table))["Log loss"]
    for (_, order), loss in zip(table.iterrows(), losses, strict=True):
        products = bed.top(order.drop(parts).to_dict(), k=8).set_index(parts)["probability"]
        assert loss == pytest.approx(-np.log(products[tuple(order[parts])]) / 3)


def test_a_brief_names_what_it_cannot_use(bed):
    pairs = ((("Board", "oak"), ("Bed material", "plastic")),)
    brief = NetworkBrief(
        {"Board": "NOT Single Board", "Push rod": "probably oak"}, rules=Rules.excluding(pairs)
    )
    usable, dropped = brief.applicable(bed)
    assert usable == NetworkBrief({"Board": "not single board"})
    assert dropped == ["Push rod = probably oak", "the rule 'Board: oak excludes Bed material: plastic'"]


def test_pairs_that_leave_no_product_do_not_stop_a_record_from_opening(bed):
    pairs = [(("Board", a), ("Push rod", b)) for a in bed.states["Board"] for b in bed.states["Push rod"]]
    assert "leave no product" in records.open_record(as_record(bed, rules=Rules.excluding(pairs))).dropped[0]


def test_a_kept_conflict_lapses_with_the_last_of_its_answers():
    brief = NetworkBrief({"A": "x", "B": "y"}, kept=(("A: x", "B: y", "C"),))
    assert brief.answering("A", None).answering("A", "x").kept
    assert not brief.answering("A", None).answering("B", "z").kept
