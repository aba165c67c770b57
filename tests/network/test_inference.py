import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError


def test_posteriors_equal_enumeration(case):
    for evidence in ({}, case.evidence(1), case.evidence(3, soft=True), case.evidence(8)):
        for name, posterior in case.network.posteriors(evidence).items():
            assert list(posterior.values()) == pytest.approx(case.marginal(evidence, [name]), abs=1e-12)


def test_posteriors_equal_pgmpy(bed):
    from pgmpy.inference import VariableElimination

    evidence = {"Board": "single board", "Upper limb dysfunction": "yes"}
    theirs = VariableElimination(bed.to_pgmpy()).query(["Push rod"], evidence)
    for state, ours in bed.posteriors(evidence)["Push rod"].items():
        assert ours == pytest.approx(theirs.get_value(**{"Push rod": state}))


def test_top_equals_enumeration(case, layout):
    for count, answers, k in ((1, 2, 9), (3, 1, 4), (5, 3, 7), (6, 1, 1), (8, 2, 5), (2, 8, 3)):
        evidence = case.evidence(answers, soft=answers < 8)
        names = case.random.permutation(list(case.network.states))[:count].tolist()
        truth = case.marginal(evidence, names)
        top = case.network.top(evidence, names, k)
        assert top.attrs["exact"]
        assert top["probability"].tolist() == pytest.approx(np.sort(truth[truth > 0])[::-1][:k])
        assert not top.duplicated(names).any()
        for *states, probability in top.itertuples(index=False):
            assert truth[tuple(map("abcd".index, states))] == pytest.approx(probability)


def test_a_search_out_of_time_says_so_and_keeps_true_probabilities(handmade):
    random = np.random.default_rng(0)
    leaves = {f"leaf{at}": (["root"], random.uniform(0.4, 0.6, 2)) for at in range(30)}
    network = handmade(root=([], 0.5), **leaves)
    top = network.top({}, list(leaves), 40, seconds=0)
    assert not top.attrs["exact"]
    chances = np.array([chance for _, chance in leaves.values()])
    yes = (top[list(leaves)] == "yes").to_numpy()[..., None]
    assert top["probability"].tolist() == pytest.approx(
        np.where(yes, chances, 1 - chances).prod(axis=1).mean(axis=1)
    )


def test_complete_gives_the_jointly_most_probable_states(case):
    rows = [case.evidence(count) for count in (0, 1, 3, 5, 8)]
    completed = case.network.complete(pd.DataFrame(rows, columns=list(case.network.states)))
    for evidence, states in zip(rows, completed.itertuples(index=False), strict=True):
        given = case.given(evidence)
        assert given[tuple(map("abcd".index, states))] == pytest.approx(given.max())


def test_samples_follow_the_joint(case):
    drawn = case.network.sample(4000)
    codes = tuple(drawn[name].map("abcd".index) for name in drawn)
    assert (case.joint[codes] > 0).all()
    shares = np.zeros(case.joint.shape)
    np.add.at(shares, codes, 1 / 4000)
    assert np.einsum(shares, range(8), [1, 6]) == pytest.approx(case.marginal({}, ["n1", "n6"]), abs=0.03)


def test_impossible_answers_name_a_smallest_clash(case):
    for _ in range(10):
        evidence = {name: case.random.choice(states) for name, states in case.network.states.items()}
        if case.given(evidence).any():
            assert case.network.posteriors(evidence)["n0"][evidence["n0"]] == pytest.approx(1)
            continue
        with pytest.raises(InputError, match="impossible") as refusal:
            case.network.posteriors(evidence)
        named = [name for name in evidence if f"'{name}'" in str(refusal.value)]
        assert not case.given({name: evidence[name] for name in named}).any()
        for fewer in combinations(evidence, len(named) - 1):
            assert case.given({name: evidence[name] for name in fewer}).any()


def test_every_query_refuses_a_forbidden_pair(bed):
    clash = {"Bed material": "plastic", "Board": "double board"}
    network = bed.with_forbidden([tuple(clash.items())])
    for query in (network.posteriors, network.explain, network.top, network.next_questions):
        with pytest.raises(
            InputError, match=r"'Bed material' = 'plastic' and 'Board' = 'double board', because"
        ):
            query({"Incline angle": "large"} | clash)
    with pytest.raises(InputError, match=r"Row 2: .*impossible together"):
        network.complete(pd.DataFrame([{}, clash]))
    assert len(network.top({}, k=8)) == 6


def test_hedged_answers(handmade):
    network = handmade(rare=([], 0.02), usual=([], 0.9))
    assert network.posteriors({"rare": "probably yes"})["rare"]["yes"] == pytest.approx(0.8)
    assert network.posteriors({"usual": "probably yes"})["usual"]["yes"] == pytest.approx(36 / 37)
    assert network.posteriors({"rare": "Not no"}) == network.posteriors({"rare": ["yes"]})
    assert network.posteriors({"rare": None, "usual": np.nan}) == network.posteriors({})


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        ({"Colour": "red"}, "no node 'Colour'"),
        ({"Board": "triple"}, "no option 'triple'.*'single board'"),
        ({"Board": {"single board": -1}}, "must be 0 or more"),
        ({"Board": []}, "rules out every option"),
    ],
)
def test_bad_answers_are_named(bed, evidence, message):
    with pytest.raises(InputError, match=message):
        bed.posteriors(evidence)


def test_very_unlikely_answers_do_not_underflow(handmade):
    leaves = {f"leaf{at}": (["root"], [1e-4, 1e-8] if at % 2 else [1e-8, 1e-4]) for at in range(300)}
    network = handmade(root=([], 0.25), **leaves)
    assert network.posteriors(dict.fromkeys(leaves, "yes"))["root"]["yes"] == pytest.approx(0.25)
    assert network.top(dict.fromkeys(leaves, "yes"), ["root"])["probability"].tolist() == pytest.approx(
        [0.75, 0.25]
    )


def test_a_dense_network_is_refused_before_allocating(handmade):
    roots = {f"root{at}": ([], 0.5) for at in range(30)}
    links = {a + b: ([a, b], [[0.1, 0.2], [0.3, 0.4]]) for a, b in combinations(roots, 2)}
    tracemalloc.start()
    with pytest.raises(InputError, match="too dense"):
        handmade(**roots, **links)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
