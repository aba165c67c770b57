import io
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import KanseiModel, plan_survey
from core.kansei.forms.phone import PHONE_LEVELS
from core.kansei.study import STUDY
from core.study import Task
from core.tables import Schema, read_table, to_csv, to_excel


def elements(*sizes):
    return {f"e{at}": [f"l{level}" for level in range(size)] for at, size in enumerate(sizes)}


def test_the_phone_gets_the_papers_l8(phones):
    planned = plan_survey(PHONE_LEVELS).products[list(PHONE_LEVELS)]
    assert planned.to_numpy().tolist() == phones[list(PHONE_LEVELS)].head(8).to_numpy().tolist()


@pytest.mark.parametrize(
    ("sizes", "rows"),
    [
        ((2, 2, 2), 4),
        ((4, 2, 2, 2, 2), 8),
        ((3,) * 4, 9),
        ((2,) * 11, 12),
        ((3, 2, 2, 2, 2), 12),
        ((4,) * 5, 16),
        ((2, *(3,) * 7), 18),
        ((6, 3, 3, 3), 18),
        ((2,) * 19, 20),
        ((5,) * 6, 25),
        ((3,) * 13, 27),
        ((2,) * 27, 28),
        ((2, *(4,) * 9), 32),
        ((2,) * 11 + (3,) * 12, 36),
        ((2, *(5,) * 11), 50),
    ],
)
def test_the_standard_arrays_are_found(sizes, rows):
    plan = plan_survey(elements(*sizes))
    assert (len(plan.products), plan.orthogonal, plan.efficiency) == (rows, True, pytest.approx(1))
    codes = np.column_stack([pd.factorize(plan.products[name])[0] for name in elements(*sizes)])
    for a, b in combinations(range(len(sizes)), 2):
        counts = np.unique(codes[:, [a, b]], axis=0, return_counts=True)[1]
        assert counts.tolist() == [rows // (sizes[a] * sizes[b])] * (sizes[a] * sizes[b])


def test_a_small_design_is_as_efficient_as_the_best_of_all():
    wanted = elements(3, 2, 2)
    every = pd.DataFrame(product(*wanted.values()), columns=list(wanted))
    coded = pd.get_dummies(every, drop_first=True).assign(one=1).to_numpy(float)
    best = max(np.linalg.det(coded[list(rows)].T @ coded[list(rows)]) for rows in combinations(range(12), 7))
    chosen = coded[every.reset_index().merge(plan_survey(wanted, products=7).products)["index"]]
    assert np.linalg.det(chosen.T @ chosen) == pytest.approx(best)


def test_forbidden_pairs_never_appear():
    plan = plan_survey(
        elements(4, 3, 3, 2), forbidden=[(("e0", "l0"), ("e1", "l2")), (("e2", "l1"), ("e3", "l1"))]
    )
    assert plan.products.query("(e0 == 'l0' and e1 == 'l2') or (e2 == 'l1' and e3 == 'l1')").empty
    assert not plan.orthogonal
    assert plan.efficiency > 0.75


@pytest.mark.parametrize("save", [to_csv, to_excel])
def test_a_filled_questionnaire_is_read_back(save):
    wanted = {"Colour": ["Red", "Blue", "None"], "Buttons": [2, 4], "Finish": ["Matt", "Gloss"]}
    blank = plan_survey(wanted).questionnaire(["Plain–Elegant", "Light–Heavy"], respondents=12)
    noise = np.random.default_rng(0).integers(3, size=(2, len(blank)))
    blank["Plain–Elegant"], blank["Light–Heavy"] = 2 + 3 * (blank["Colour"] == "Red") + noise[0], 1 + noise[1]
    table = read_table(io.BytesIO(save(blank)))
    model = STUDY.fit(Task(table, STUDY.suggest_roles(table, Schema.infer(table), {})))
    assert (model.survey_.design.elements, model.survey_.respondents) == (list(wanted), 12)
    assert model.recommend({"Plain–Elegant": "high"})["Colour"].iloc[0] == "Red"


def test_the_wide_questionnaire_is_read_back():
    plan = plan_survey(elements(3, 2, 2))
    headings = plan.wide_questionnaire(["Plain–Elegant"]).columns
    answers = pd.DataFrame([np.where(plan.products["e1"] == "l0", 6, 2)] * 3, columns=headings)
    worths = KanseiModel().fit(answers, products=plan.products).part_worths_
    np.testing.assert_allclose(worths["estimate"], [0, 0, 0, 2, -2, 0, 0], atol=1e-9)


@pytest.mark.parametrize(
    ("wanted", "settings", "message"),
    [
        ({}, {}, "no form element"),
        ({"a": ["x"]}, {}, "two or more different levels"),
        (elements(3, 3), {"products": 4}, "between 5 and 9"),
        (
            elements(2, 2),
            {"forbidden": [(("e0", "l0"), ("e1", "l1")), (("e0", "l1"), ("e1", "l0"))]},
            "apart",
        ),
        (elements(*(2,) * 61), {}, "limit is 60"),
    ],
)
def test_impossible_plans_are_refused(wanted, settings, message):
    with pytest.raises(InputError, match=message):
        plan_survey(wanted, **settings)
