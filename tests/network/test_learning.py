import runpy

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.network import ProductNetwork
from core.network.learning import structure
from core.network.learning.parameters import expected_counts
from core.paths import SAMPLES

GENERATOR = runpy.run_path(str(SAMPLES / "nursing_bed" / "generate.py"))
TRUE_EDGES = {(parent, name) for name, (_, parents, _) in GENERATOR["MODEL"].items() for parent in parents}


def with_gaps(table, share):
    return table.mask(np.random.default_rng(1).random(table.shape) < share)


def test_the_sample_is_what_its_generator_writes(tmp_path):
    GENERATOR["main"](tmp_path)
    for name in ("synthetic_orders.csv", "synthetic_enquiries.csv"):
        assert (tmp_path / name).read_text() == (SAMPLES / "nursing_bed" / name).read_text()


@pytest.mark.parametrize("empty", [0.0, 0.2])
def test_the_search_finds_the_generating_edges(bed, empty):
    table = with_gaps(GENERATOR["orders"](3000, np.random.default_rng(5)), empty)
    assert set(ProductNetwork.learn(table, tiers=bed.tiers).edges) == TRUE_EDGES


def test_the_search_keeps_the_tree_within_budget(beds, monkeypatch):
    monkeypatch.setattr(structure, "TREE_BUDGET", 30)
    network = ProductNetwork.learn(beds)
    assert network.edges
    assert network.inference.tree.cells <= 30


def test_the_score_is_pgmpys_bdeu(bed, beds):
    from pgmpy.structure_score import BDeu

    theirs = BDeu(beds.astype(object), equivalent_sample_size=1).local_score(
        "Board", tuple(beds.columns[[2, 4]])
    )
    assert structure.BDeu(bed.orders_, [2] * 8).local_score(7, (2, 4)) == pytest.approx(theirs)


def test_tables_are_counts_plus_the_prior(beds):
    counts = pd.crosstab(beds["Incline angle"], beds["Board"])
    for learn, added in ((ProductNetwork.as_published, 0), (ProductNetwork.learn, 0.25)):
        table = learn(beds, edges=[("Incline angle", "Board")]).table("Board")
        expected = (counts + added).div((counts + added).sum(axis=1), axis=0)
        assert table.to_numpy() == pytest.approx(expected.loc[table.index.get_level_values(0), table.columns])


def test_expected_counts_equal_enumeration(case):
    inference, rows = case.network.inference, [case.evidence(count) for count in (0, 2, 5)]
    codes = np.array([["abcd".find(row.get(node.name, "?")) for row in rows] for node in inference.nodes])
    counts, _ = expected_counts(inference.tree, inference.tables, codes, np.array([1.0, 2.0, 3.0]))
    for node, ours in zip(inference.nodes, counts, strict=False):
        family = [*node.parents, node.name]
        assert ours == pytest.approx(
            sum(weight * case.marginal(row, family) for weight, row in enumerate(rows, 1))
        )


def test_em_climbs_and_undoes_the_bias_of_dropping_rows():
    random = np.random.default_rng(0)
    large = random.random(6000) < 0.5
    table = pd.DataFrame(
        {"Large": large, "Motor": np.where(large ^ (random.random(6000) < 0.1), "yes", "no")}
    )
    table.loc[large & (random.random(6000) < 0.7), "Motor"] = None
    network = ProductNetwork.learn(table, edges=[("Motor", "Large")])
    assert (np.diff(network.em_history_) > -1e-12).all()
    assert network.posteriors({})["Motor"]["yes"] == pytest.approx(0.5, abs=0.02)


def test_updating_equals_learning_from_all_orders(bed, beds):
    first = ProductNetwork.learn(beds[:300], tiers=bed.tiers, edges=bed.edges)
    updated = first.update(beds[300:][beds.columns[::-1]])
    assert (first.n_rows_, updated.n_rows_) == (300, 1000)
    for ours, whole in zip(updated.nodes, bed.nodes, strict=True):
        assert ours.table == pytest.approx(whole.table)
        assert ours.support == pytest.approx(whole.support)


def test_an_update_can_bring_a_new_option(bed, beds):
    updated = bed.update(beds[:250].assign(**{"Incline angle": "upright"}))
    assert updated.posteriors({})["Incline angle"]["upright"] == pytest.approx(0.2, abs=0.01)
    assert "upright" in updated.notices_[-1].text
    with pytest.raises(InputError, match="row 1: 'not small' is not what was sold"):
        bed.update(beds[:5].assign(**{"Incline angle": "not small"}))


def test_measures_are_binned_and_codes_are_not():
    random = np.random.default_rng(0)
    weight = random.uniform(40, 140, 800)
    table = pd.DataFrame({"Weight": weight, "Heavy": weight > 115, "Paint": random.integers(-1, 30, 800)})
    network = ProductNetwork.learn(table)
    assert (len(network.states["Weight"]), network.states["Paint"]) == (4, tuple(range(-1, 30)))
    assert network.posteriors({"Weight": 135})["Heavy"][True] > 0.85
    completed = network.complete(pd.DataFrame({"Weight": ["50.5", None, "139"], "Heavy": [None, True, None]}))
    assert completed["Heavy"].tolist() == [False, True, True]
    assert completed["Weight"].tolist() == ["50.5", network.states["Weight"][-1], "139"]


def test_complete_leaves_given_cells_and_other_columns_alone(bed):
    table = pd.DataFrame(
        {"Note": ["=1+1", None], "board": [" Single Board", "not single board"]}, index=[7, 7]
    )
    completed = bed.complete(table)
    pd.testing.assert_series_equal(completed["Note"], table["Note"])
    assert completed["board"].tolist() == [" Single Board", "double board"]
    assert completed.shape == (2, 9)
    with pytest.raises(InputError, match=r"Column 'Board', row 2: .*no option 'oak'"):
        bed.complete(pd.DataFrame({"Board": [None, "oak"]}))


@pytest.mark.parametrize("dtype", ["float64", "Int64", "category", "object"])
def test_complete_keeps_numbers_as_numbers(dtype):
    network = ProductNetwork.learn(pd.DataFrame({"Doors": [2, 4, 4] * 20, "Seats": [2, 5, 5] * 20}))
    completed = network.complete(pd.DataFrame({"Doors": [2, None], "Seats": [None, 5]}).astype(dtype))
    assert completed.to_numpy().tolist() == [[2, 2], [4, 5]]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"edges": [("Board", "Push rod"), ("Push rod", "Board")]}, "form a loop"),
        ({"edges": [("Board", "Colour")]}, "no node 'Colour'"),
        ({"tiers": [["Incline angle"], ["Board"]], "edges": [("Board", "Incline angle")]}, "runs backward"),
        ({"tiers": {"buyer": ["Board"]}}, "'buyer' is not a tier"),
        ({"tiers": {"Board": "customer"}}, "nothing to recommend"),
        ({"tiers": {"Colour": "customer"}}, "no column 'Colour'"),
        ({"prior": -1}, "prior must be"),
    ],
)
def test_bad_settings_are_named(beds, settings, message):
    with pytest.raises(InputError, match=message):
        ProductNetwork.learn(beds, **settings)


def test_too_many_parents_are_refused():
    table = pd.DataFrame(np.random.default_rng(0).integers(4, size=(50, 30))).add_prefix("v")
    with pytest.raises(InputError, match="'v0' has 29 parents"):
        ProductNetwork.learn(table, edges=[(name, "v0") for name in table.columns[1:]])


def test_edits_return_a_new_network(bed):
    edited = bed.with_table("Upper limb dysfunction", [[0.1, 0.9]]).with_edges(bed.edges[:-1])
    assert edited.posteriors({})["Upper limb dysfunction"]["yes"] == pytest.approx(0.9)
    assert (len(edited.edges), bed.edited_) == (len(bed.edges) - 1, ())
    with pytest.raises(InputError, match=r"row 1: .* sum to 1"):
        bed.with_table("Upper limb dysfunction", [[0.5, 0.9]])
    with pytest.raises(InputError, match="runs backward"):
        bed.with_tiers({"Board": "customer"})


def test_reversing_an_edge_without_orders_keeps_the_distribution(handmade):
    network = handmade(a=([], 0.3), b=(["a"], [0.2, 0.9]))
    pd.testing.assert_frame_equal(network.with_edges([("b", "a")]).top({}), network.top({}))


def test_numbers_in_text_follow_the_files_decimal_mark():
    network = ProductNetwork.learn(pd.DataFrame({"Width": [0.9, 1.2] * 30, "Load": [120, 1500] * 30}))
    cells = pd.DataFrame({"Width": ["1,2", "", "not 1.2"], "Load": ["", "1.500", ""]})
    cells.attrs["decimal"] = ","
    assert network.complete(cells).to_numpy().tolist() == [["1,2", "1500"], ["1.2", "1.500"], ["0.9", "120"]]


def test_a_column_that_depends_on_nothing_is_pointed_out(beds):
    (notice,) = ProductNetwork.learn(beds.assign(Batch=np.arange(1000) % 4)).notices_
    assert (notice.name, "'Batch'" in notice.text) == ("unlinked", True)
