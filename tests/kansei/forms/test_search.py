from itertools import product

import numpy as np
import pandas as pd
import pytest

from benchmarks.kansei_surveys import generate
from core.errors import InputError
from core.kansei import KanseiModel
from core.kansei.forms.design import Design
from core.kansei.forms.search import Space, nearest


def space_of(design, forbidden=()):
    clash = design.clashes(forbidden)
    unit = np.eye(len(clash))
    return Space.build([unit[:1], *(unit[design.slots(at)] for at in range(len(design.sizes)))], clash)


def designed(effects, noise=0.05):
    """A model of two-level elements a, b, c, where `effects` gives each word's push from 'on'."""
    table = pd.DataFrame(product(range(20), *[["off", "on"]] * 3), columns=["who", *"abc"])
    signs = np.where(table[list("abc")] == "on", 1, -1)
    for word, pushes in effects.items():
        table[word] = np.random.default_rng(0).normal(4 + signs @ pushes, noise).clip(1, 7)
    return KanseiModel().fit(table, elements=list("abc"), words=list(effects), respondent="who", scale=(1, 7))


@pytest.mark.parametrize("seed", range(25))
def test_the_search_equals_enumeration(seed):
    random = np.random.default_rng(seed)
    design = Design({f"e{at}": list("abcde"[: random.integers(2, 5)]) for at in range(7)})
    forbidden = [
        [(f"e{at}", random.choice(list("ab"))) for at in random.choice(7, 2, False)] for _ in range(seed % 4)
    ]
    marks = design.indicators(np.array(list(product(*map(range, design.sizes)))))
    for (first, level), (second, other) in forbidden:
        slots = [
            design.starts[int(name[1])] + "ab".index(each) for name, each in ((first, level), (second, other))
        ]
        marks = marks[marks[:, slots].sum(axis=1) < 2]
    worths = random.normal(size=(1 + seed % 6, marks.shape[1]))
    target = random.normal(0, 4, len(worths))
    found, finished = nearest(space_of(design, forbidden), worths, target, 8)
    assert finished
    np.testing.assert_array_equal(
        found, marks[np.argsort(((marks @ worths.T - target) ** 2).sum(axis=1))[:8]]
    )


def test_a_planted_form_is_found_among_sixteen_million():
    random = np.random.default_rng(0)
    design = Design({f"e{at}": list("abcd") for at in range(12)})
    planted, worths = design.indicators(random.integers(4, size=(1, 12))), random.normal(size=(5, 49))
    found, finished = nearest(space_of(design), worths, worths @ planted[0], 5)
    assert finished
    np.testing.assert_array_equal(found[0], planted[0])


def test_a_stopped_search_says_so_and_still_answers():
    design = Design({f"e{at}": list("abcde") for at in range(40)})
    worths = np.random.default_rng(0).normal(size=(3, 201))
    found, finished = nearest(space_of(design), worths, np.zeros(3), 5, budget=1_000_000)
    assert not finished
    assert np.linalg.norm(found @ worths.T, axis=1).max() < 0.3


def test_as_high_as_possible_goes_past_the_end_of_the_scale():
    survey = generate(0, (4,) * 5, words=1)
    survey.table["w0"] = (3 * survey.table["w0"] - 6).round().clip(1, 7)
    model = survey.fit()
    best, tops = (
        model.recommend({"w0": "high"}).iloc[0],
        model.part_worths_.groupby("element")["estimate"].max(),
    )
    assert best["w0"] == pytest.approx(model.intercepts_["w0"] + tops.sum())
    assert best["w0"] > 7


def test_locks_and_forbidden_pairs_bind():
    model = designed({"warm": [1, 0.6, 0.3]})

    def best(**rules):
        return model.recommend({"warm": "high"}, **rules).iloc[0, :3].tolist()

    assert best() == ["on", "on", "on"]
    assert best(locked={"a": "off"}) == ["off", "on", "on"]
    assert best(forbidden=[(("a", "on"), ("b", "on"))]) == ["on", "off", "on"]
    with pytest.raises(InputError, match="No form meets"):
        best(locked={"a": "on", "b": "on"}, forbidden=[(("a", "on"), ("b", "on"))])


def test_only_opposed_wishes_are_said_to_conflict():
    model = designed({"warm": [1, 0.5, 0], "cool": [-1, -0.4, 0], "bold": [0, 0, 1]})

    def notices(**wishes):
        return {notice.name for notice in model.advise(wishes).notices}

    assert "wishes_conflict" in notices(warm="high", cool="high")
    assert "wishes_conflict" not in notices(warm="high", cool="low", bold="high")
    assert "out_of_reach" in notices(bold=7)


def test_forms_that_differ_in_an_idle_element_are_not_separated():
    table = designed({"warm": [1, 0.5, 0]}, noise=0.3).recommend({"warm": "high"}, k=4)
    assert table["separable"].tolist() == [False, False, True, True]
    assert "cannot separate the best form from form 2." in table.attrs["notices"][-1]


@pytest.mark.parametrize(
    ("wishes", "rules", "message"),
    [
        ({"cold": 3}, {}, "no word 'cold'"),
        ({"warm": None}, {}, "Every word is free"),
        ({"warm": "hot"}, {}, "must be a rating"),
        ({"warm": float("nan")}, {}, "must be a rating"),
        ({"warm": 3}, {"k": 0}, "Ask for 1 to"),
        ({"warm": 3}, {"locked": {"a": "half"}}, "no level 'half'"),
    ],
)
def test_unusable_wishes_are_refused(wishes, rules, message):
    with pytest.raises(InputError, match=message):
        designed({"warm": [1, 0.5, 0]}).recommend(wishes, **rules)
