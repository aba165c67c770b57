from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.network import ProductNetwork, advise, network_figure, reasons, verdict
from core.network.orders.wording import product_labels

BOTH = {"Upper limb dysfunction": "yes", "Lower limb dysfunction": "yes"}


def test_importance_follows_its_definition(case):
    evidence = case.evidence(3, soft=True)
    tests = case.network.explain(evidence)
    assert len(tests) == 3 * 5
    for row in tests.itertuples():
        rest = {name: answer for name, answer in evidence.items() if name != row.evidence}
        sets = (evidence, {}, rest, {row.evidence: evidence[row.evidence]})
        full, prior, without, alone = (case.marginal(given, [row.target]) for given in sets)
        effect = np.abs(full - prior).sum()
        if effect < 1e-9:
            assert (row.kind, row.direction) == ("no net effect", "neutral")
        else:
            assert row.necessity == pytest.approx(np.abs(full - without).sum() / effect, abs=1e-6)
            assert row.sufficiency == pytest.approx(1 - np.abs(full - alone).sum() / effect, abs=1e-6)


@pytest.mark.parametrize(
    ("chances", "kinds", "directions"),
    [
        ([[0.1, 0.1], [0.9, 0.9]], ["critical", "general"], ["supports", "neutral"]),
        ([[0.0, 0.0], [0.0, 1.0]], ["necessary", "necessary"], ["supports", "supports"]),
        ([[0.0, 1.0], [1.0, 1.0]], ["sufficient", "sufficient"], ["supports", "supports"]),
        ([[0.3, 0.1], [0.9, 0.7]], ["critical", "necessary"], ["supports", "opposes"]),
    ],
    ids=["one cause", "and", "or", "against"],
)
def test_kinds_and_directions(handmade, chances, kinds, directions):
    network = handmade(a=([], 0.5), b=([], 0.5), part=(["a", "b"], chances))
    tests = network.explain({"a": "yes", "b": "yes"})
    assert (tests["kind"].tolist(), tests["direction"].tolist()) == (kinds, directions)


def test_no_answers_need_no_explanation(bed):
    assert bed.explain({}).empty
    assert reasons(bed, {}, advise(bed, {})) == []


def test_next_questions_are_ranked_by_mutual_information(case):
    evidence = case.evidence(2)
    questions = case.network.next_questions(evidence)
    assert questions["bits"].is_monotonic_decreasing
    for question, bits in zip(questions["question"], questions["bits"], strict=True):
        expected = 0.0
        for other in set(case.network.states) - {question}:
            joint = case.marginal(evidence, [question, other])
            apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
            expected += joint[joint > 0] @ np.log2(joint[joint > 0] / apart[joint > 0])
        assert bits == pytest.approx(expected, abs=1e-6)


def test_a_conflict_needs_answers_that_pull_apart(bed):
    assert advise(bed, BOTH).conflicts == []
    evidence = {"Incline angle": "large", "Side-turning stability": "weak"}
    (conflict,) = advise(bed, evidence).conflicts
    assert (conflict.component, conflict.against) == ("Push rod", "Side-turning stability")
    before, after = (bed.posteriors(given)["Push rod"] for given in ({"Incline angle": "large"}, evidence))
    assert conflict.drop == pytest.approx(before[conflict.option] - after[conflict.option])


def test_credible_intervals_match_draws_from_the_posterior(bed):
    advice, random, drawn = advise(bed, BOTH), np.random.default_rng(0), []
    for _ in range(400):
        gammas = [random.gamma(node.table * node.support[..., None]) for node in bed.nodes]
        tables = [gamma / gamma.sum(axis=-1, keepdims=True) for gamma in gammas]
        network = ProductNetwork(
            [replace(node, table=table) for node, table in zip(bed.nodes, tables, strict=True)]
        )
        drawn.append(advice.products.merge(network.top(BOTH, k=8), how="left")["probability"])
    limits = np.quantile(drawn, [0.025, 0.975], axis=0).T
    assert advice.probabilities[["Low", "High"]].to_numpy() == pytest.approx(limits, abs=0.008)


def test_rare_answers_and_unsold_pairs_are_flagged():
    table = pd.DataFrame({"Frame": ["steel"] * 30 + ["wood"] * 4, "Rail": ["high"] * 30 + ["low"] * 4})
    network = ProductNetwork.learn(table)
    assert advise(network, {"Frame": "steel"}).notices == []
    assert advise(network, {"Frame": "wood"}).similar_orders == 4
    notices = advise(network, {"Frame": "wood", "Rail": "high"}).notices
    assert [notice.name for notice in notices] == ["few_similar_orders", "never_sold_together"]


def test_coded_products_are_named_by_how_they_differ():
    assert product_labels(pd.DataFrame({"v1": [1, 1], "v2": [0, 3]})) == ["Recommended", "with v2: 3"]


def test_reasons_name_the_weightiest_answer_first(bed):
    evidence = {"Lower limb dysfunction": "yes", "Incline angle": "large", "Side-turning stability": "strong"}
    sentences = reasons(bed, evidence, advise(bed, evidence))
    assert "matters most for Board: it makes 'double board' more likely by" in "".join(sentences[:2])
    assert sentences[-1].endswith("does not depend on 'Lower limb dysfunction: yes'.")


def test_nothing_is_left_to_ask_once_all_is_answered(bed):
    assert bed.next_questions({name: states[0] for name, states in bed.states.items()}).empty


def test_similar_orders_are_counted_as_a_comparison_of_every_row_counts_them(bed):
    network = ProductNetwork.learn(bed.sample(20_000), tiers=bed.tiers, edges=bed.edges)
    random = np.random.default_rng(0)
    asked = np.where(random.random((8, 40)) < 0.3, -1, random.integers(2, size=(8, 40)))
    expected = [((one == network.orders_.T) | (one < 0)).all(axis=1).sum() for one in asked.T]
    assert network.history.similar(asked).tolist() == expected


def test_facts_about_the_customer_never_conflict_with_each_other(bed):
    for upper in ("yes", "no"):
        for lower in ("yes", "no"):
            assert not advise(
                bed, {"Upper limb dysfunction": upper, "Lower limb dysfunction": lower}
            ).conflicts


def test_five_orders_do_not_show_that_two_options_are_never_sold_together():
    table = pd.DataFrame({"Frame": ["steel"] * 3 + ["wood"] * 2, "Rail": ["high"] * 3 + ["low"] * 2})
    notices = advise(ProductNetwork.learn(table), {"Frame": "wood", "Rail": "high"}).notices
    assert [notice.name for notice in notices] == ["few_similar_orders"]


def test_a_runner_up_with_half_the_share_is_not_about_as_likely():
    network = ProductNetwork.learn(pd.DataFrame({"Frame": ["steel"] * 4 + ["wood"] * 2}))
    assert verdict(advise(network, {}))[1].endswith("too few orders to be sure that it beats the runner-up.")


def test_the_drawing_shows_a_fourth_option_and_accounts_for_any_that_it_leaves_out():
    drives = [f"Premium comfort package with {part}" for part in ("keys", "touch", "remote", "voice")]
    network = ProductNetwork.learn(pd.DataFrame({"Drive": drives * 9, "Colour": list("abcdefghi") * 4}))
    labels = network_figure(network, advise(network, {})).data[7]["text"]
    assert (len(set(labels[:4])), len(labels), labels[-1]) == (4, 10, "4 others")
