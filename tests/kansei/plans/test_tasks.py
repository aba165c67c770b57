import io
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.kansei import ChoiceModel, DraftPlan, plan_choices
from core.tables import read_table, to_excel


def elements(*sizes):
    return {f"e{at}": [f"l{level}" for level in range(size)] for at, size in enumerate(sizes)}


def d_error(forms, sizes):
    """Of the logit with equal part-worths, from its textbook information in dummy coding."""
    tasks = forms.reshape(-1, *forms.shape[-2:])
    x = np.concatenate([np.eye(size)[tasks[..., at], 1:] for at, size in enumerate(sizes)], axis=-1)
    p = np.full(tasks.shape[1], 1 / tasks.shape[1])
    information = np.einsum("tja,jk,tkb->ab", x, np.diag(p) - np.outer(p, p), x)
    return max(np.linalg.det(information), 1e-300) ** (-1 / len(information))


@pytest.mark.parametrize(
    ("sizes", "alternatives", "tasks"), [((2, 2, 2), 2, 3), ((3, 2), 2, 4), ((3, 2), 3, 2)]
)
def test_a_small_plan_is_the_best_of_all(sizes, alternatives, tasks):
    possible = list(combinations(product(*map(range, sizes)), alternatives))
    best = min(d_error(np.array(each), sizes) for each in combinations(possible, tasks))
    plan = plan_choices(elements(*sizes), alternatives=alternatives, tasks=tasks, versions=1)
    assert d_error(plan.forms, sizes) == pytest.approx(best)


@pytest.mark.parametrize("alternatives", [2, 3, 4])
def test_tasks_are_efficient_balanced_and_all_different(alternatives):
    sizes, random = (2, 3, 4, 5), np.random.default_rng(0)
    plan = plan_choices(elements(*sizes), alternatives=alternatives)
    chance = min(d_error(random.integers(sizes, size=plan.forms.shape), sizes) for _ in range(50))
    assert d_error(plan.forms, sizes) < 0.87 * chance
    assert 0.9 < plan.efficiency <= 1
    for at in range(len(sizes)):
        counts = np.bincount(plan.forms[..., at].ravel())
        assert np.ptp(counts) <= 0.15 * counts.mean()
    overlapping = [len(set(task[:, -1])) < alternatives for version in plan.forms for task in version]
    assert 0 < np.mean(overlapping) < 0.35
    for version in plan.forms:
        tasks = {frozenset(map(tuple, task)) for task in version}
        assert (len(tasks), set(map(len, tasks))) == (10, {alternatives})


def test_forbidden_pairs_are_never_offered():
    forbidden = [(("e0", "l0"), ("e1", "l2")), ("e2", "l1")]
    tasks = plan_choices(elements(3, 3, 3), forbidden=forbidden).tasks
    assert tasks.query("(e0 == 'l0' and e1 == 'l2') or e2 == 'l1'").empty


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ((2, 2), {}, "only 4 different tasks"),
        ((5, 5, 5), {"versions": 1, "tasks": 3}, "12 part-worths"),
        ((3, 3), {"alternatives": 9}, "expected 2 to 8"),
        (
            (2, 2, 5),
            {"forbidden": [(("e0", "l0"), ("e1", "l1")), (("e0", "l1"), ("e1", "l0"))]},
            "'e0', 'e1' apart",
        ),
    ],
)
def test_what_cannot_be_planned_is_explained(sizes, options, message):
    with pytest.raises(InputError, match=message):
        plan_choices(elements(*sizes), **options)


def test_the_filled_table_gives_the_precision_that_was_promised():
    sizes, people, random = (3, 3, 2), 120, np.random.default_rng(0)
    plan = plan_choices(elements(*sizes), none=True)
    table = plan.questionnaire(people)
    utility = pd.Series(random.gumbel(size=len(table)))
    for name, size in zip(plan.elements, sizes, strict=True):
        tastes, level = random.normal(size=(people, size)), table[name].str[1:].astype(float)
        utility += tastes[table["Respondent"] - 1, level.fillna(0).astype(int)] * level.notna()
    table.loc[utility.groupby([table["Respondent"], table["Task"]]).idxmax(), "Chosen"] = 1
    model = ChoiceModel().fit(
        read_table(io.BytesIO(to_excel(table))),
        respondent="Respondent",
        task="Task",
        chosen="Chosen",
        elements=plan.elements,
    )
    assert model.choices_.offers_none
    draws = model.share_draws(np.array([[0.0, 0, 0], [1, 0, 0]]))
    margin = 1.96 * np.std(draws[:, 0] / draws[:, :2].sum(axis=1))
    assert margin == pytest.approx(plan.precision(people).margins["e0"], rel=0.25)
    assert max(plan.precision(plan.precision(people).needed).margins.values()) == pytest.approx(
        0.049, abs=0.001
    )


def test_tasks_and_products_stand_until_their_own_settings_change():
    text, price = "Shape: Tall, Round, Square\nLid: Tin, Cork", "Price: $900, $1,200"
    plan = DraftPlan(text, asks="both", choice_elements=price, versions=2).planned()
    assert "Price" not in plan.product_table()
    reworded = replace(plan, none=True, respondents=9, elements="Lid: Cork, Tin\nShape: Tall, Round, Square")
    assert reworded.choice_plan().tasks_of(1) == plan.choice_plan().tasks_of(1)
    for change in (
        {"tasks_each": 8},
        {"choice_elements": price + ", $5"},
        {"forbidden": "Price: $900 + Lid: Tin"},
    ):
        changed = replace(plan, **change)
        assert changed.outdated
        again = changed.planned()
        assert (again.outdated, again.products) == (False, plan.products)
    assert replace(plan, size=5).planned().tasks == plan.tasks
