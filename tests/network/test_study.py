from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.network import STUDY, ProductNetwork, advise, verdict
from core.network.validation import NETWORK, NEURAL, PUBLISHED, SELLER
from core.study import Checks
from core.tables import Schema


def test_roles_are_suggested_from_the_names(beds):
    assert STUDY.suggest_roles(beds, Schema.infer(beds), {}) == STUDY.sample().roles
    roles = STUDY.suggest_roles(beds, Schema.infer(beds), {"configuration": ["Board"]})
    assert roles["configuration"] == ["Board"]
    assert sorted(name for names in roles.values() for name in names) == sorted(beds.columns)


def test_a_batch_reports_each_faulty_row_and_answers_the_rest():
    pair = pd.DataFrame({"Node": ["Board"], "Option": ["double board"]})
    pair[["Other node", "Other option"]] = "Bed material", "plastic"
    network = STUDY.fit(replace(STUDY.sample(), extras={"forbidden": pair}))
    rows = pd.DataFrame(
        {"Board": ["double board", "oak", "", "n/a"], "Bed material": ["plastic", "", "", ""]}
    )
    answers = STUDY.answer(network, rows)
    assert answers["prediction"].isna().tolist() == [True, False, False, False]
    assert "impossible together" in answers["notices"][0]
    assert "'oak' is not an option" in answers["notices"][1]
    assert answers["notices"][2:].tolist() == ["", ""]
    best = network.top({}, ["Push rod", "Bed material", "Board"], 1)
    assert answers["probability"][1:].tolist() == pytest.approx([best["probability"][0]] * 3)
    assert answers["Board (completed)"][2] == best["Board"][0]
    assert STUDY.answer(network, rows[:0]).columns.equals(answers.columns)


def test_answers_raise_accuracy_above_the_best_seller(bed):
    checks = Checks(STUDY.validate(bed), STUDY.compare(bed))
    curves = checks.comparison.tables["curves"].set_index(["Method", "Questions answered"])
    for method in (NETWORK, PUBLISHED, NEURAL):
        assert curves["Low"][method, 5] > curves["High"][SELLER, 5]
    # The functions screen the customer off from the components.
    spare = checks.validation.tables["questions"].query("`Could be dropped`").index
    assert sorted(spare) == sorted(bed.tiers["customer"])
    assert sum(section.figure is not None for section in STUDY.sections(bed, "model", checks)) == 4


def test_validation_does_not_see_the_held_out_orders():
    """Noise that a dense network memorises must score as chance; repeats of it too, once they are grouped."""
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(150, 11))).add_prefix("v")
    table = pd.concat([table.assign(Buyer=table.index)] * 3, ignore_index=True)
    roles = {"customer": list(table.columns[:10]), "configuration": ["v10"]}
    edges = pd.DataFrame({"From": roles["customer"], "To": "v10"})
    accuracies = []
    for grouping in ({}, {"group": ["Buyer"]}):
        network = STUDY.fit(
            replace(STUDY.sample(), table=table, roles=roles | grouping, extras={"edges": edges})
        )
        accuracies.append(STUDY.validate(network).tables["components"]["Accuracy"]["v10"])
    assert accuracies[0] > 0.85
    assert accuracies[1] < 0.62


def test_a_network_from_a_file_says_that_it_is_not_validated(bed):
    network = ProductNetwork(bed.nodes)
    assert STUDY.validate(network).headline.startswith("Not validated")
    with pytest.raises(InputError, match="from a file"):
        STUDY.compare(network)


def test_progress_can_cancel_a_fit():
    def cancel(share, step):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        STUDY.fit(STUDY.sample(), cancel)


def test_a_misspelt_column_does_not_pass_for_an_open_question(bed):
    rows = pd.DataFrame({"Board": ["single board"], "Bed materal": ["plastic"], "Enquiry": ["E1"]})
    notice = STUDY.answer(bed, rows)["notices"][0]
    assert notice == "Column 'Bed materal' was not read; rename it if it means 'Bed material'."


def test_a_batch_offers_what_the_page_offers():
    model = STUDY.fit(STUDY.sample())
    components = [node.name for node in model.nodes if node.tier == "configuration"]
    rows = STUDY.sample().table.head(80)[model.schema_.names]
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.75)
    for (_, row), (_, answer) in zip(rows.iterrows(), STUDY.answer(model, rows).iterrows(), strict=True):
        best = model.top(row.dropna().to_dict(), components, k=1).iloc[0]
        assert [answer[f"{name} (completed)"] for name in components] == best[components].tolist()
        assert answer["probability"] == pytest.approx(best["probability"])


@pytest.mark.parametrize("branches", [100, 0])
def test_a_batch_offers_the_product_that_enumeration_finds(case, branches, monkeypatch):
    monkeypatch.setattr("core.network.inference.likeliest._MOST_BRANCHES", branches)
    components = [f"n{at}" for at in sorted(case.random.permutation(8)[:5])]
    nodes = [
        replace(node, tier=node.tier if node.name in components else "customer")
        for node in case.network.nodes
    ]
    network = ProductNetwork(nodes).with_forbidden(case.network.forbidden)
    asked = [case.evidence(count) for count in (0, 1, 1, 2, 2, 3, 4)]
    answers = STUDY.answer(network, pd.DataFrame(asked, columns=list(network.states)))
    for evidence, (_, answer) in zip(asked, answers.iterrows(), strict=True):
        products = case.marginal(evidence, components)
        offered = tuple("abcd".index(answer[f"{name} (completed)"]) for name in components)
        assert answer["probability"] == pytest.approx(products[offered])
        assert products[offered] == pytest.approx(products.max())


@pytest.mark.parametrize("branches", [100, 0])
def test_a_batch_breaks_ties_as_the_page_does(case, branches, monkeypatch):
    monkeypatch.setattr("core.network.inference.likeliest._MOST_BRANCHES", branches)
    nodes = []
    for at, node in enumerate(case.network.nodes):
        coarse = case.random.integers(1, 3, node.table.shape)
        tier = "customer" if at % 3 == 1 else "configuration"
        nodes.append(replace(node, table=coarse / coarse.sum(axis=-1, keepdims=True), tier=tier))
    network = ProductNetwork(nodes)
    asked = [case.evidence(count) for count in (0, 1, 2, 3, 4)] + [
        dict.fromkeys(network.tiers["customer"], "a")
    ]
    answers = STUDY.answer(network, pd.DataFrame(asked, columns=list(network.states)))
    for evidence, offered in zip(asked, answers["prediction"], strict=True):
        best = advise(network, evidence).products.iloc[0]
        assert offered == "; ".join(f"{name}: {state}" for name, state in best.items())


def test_a_tie_is_called_one(handmade):
    assert "just as likely" in verdict(advise(handmade(A=([], 0.5)), {}))[1]
    assert "runner-up" not in verdict(advise(handmade(A=([], 0.6)), {}))[1]


def test_hedged_answers_and_forbidden_pairs_give_one_answer_with_the_same_notices(beds):
    network = STUDY.fit(replace(STUDY.sample(), table=beds[:60], extras={}))
    network = network.with_forbidden([(("Bed material", "stainless steel"), ("Board", "double board"))])
    random, asked = np.random.default_rng(0), []
    for _ in range(40):
        nodes = [network.nodes[at] for at in random.permutation(7)[:4]]
        hedges = random.choice(["", "not ", "probably "], 4)
        asked.append(
            {
                node.name: f"{hedge}{random.choice(node.states)}"
                for node, hedge in zip(nodes, hedges, strict=True)
            }
        )
    answers = STUDY.answer(network, pd.DataFrame(asked))
    for evidence, (_, answer) in zip(asked, answers.iterrows(), strict=True):
        advice = advise(network, evidence)
        best = advice.products.iloc[0]
        assert answer["prediction"] == "; ".join(f"{name}: {state}" for name, state in best.items())
        assert answer["probability"] == pytest.approx(advice.probabilities["Probability"][0])
        assert answer["notices"] == " ".join(notice.text for notice in advice.notices)
    assert 0 < (answers["notices"] != "").sum() < len(answers)


def test_the_seed_and_the_preset_reach_the_network():
    network = STUDY.fit(replace(STUDY.sample(), extras={}, options={"seed": 7, "preset": "published"}))
    assert (network.recipe_.random_state, network.recipe_.prior) == (7, 0)


def test_a_batch_column_is_suggested_as_the_group(beds):
    table = beds.assign(Batch=[f"B{at // 50:03}" for at in range(len(beds))])
    assert STUDY.suggest_roles(table, Schema.infer(table), {}) == STUDY.sample().roles | {"group": ["Batch"]}
